//! Options: how they are described, and how they are read from what a front end was given.

mod argument;
mod parameter;

use std::any::Any;
use std::fmt::Display;

pub use argument::Argument;
use kemeny::{Error, OptionFault, Result};
pub use kemeny_derive::Options;
pub use parameter::{Kind, Parameter, Place};

/// A struct whose fields are options. It is derived.
pub trait Options: Default {
    /// What the struct is for, in one line.
    const ABOUT: &'static str;

    /// A description of each option, in the order in which [`Self::read`] takes them.
    fn parameters() -> Vec<Parameter>;

    /// The struct, with a default for each option that was left out.
    ///
    /// # Errors
    /// [`Error::Option`] if an option cannot take its value.
    fn read(arguments: &mut Arguments) -> Result<Self>;
}

/// What a user gave for one option.
#[derive(Debug)]
pub enum Given {
    /// Text, which is yet to be parsed.
    Text(String),
    /// The items of an option that takes several.
    List(Vec<Given>),
    /// A value of the option's own type, or of its items' type.
    Value(Box<dyn Any>),
}

impl Given {
    /// A value that needs no parsing.
    pub fn value(value: impl Any) -> Self {
        Self::Value(Box::new(value))
    }
}

/// What was given for each option in turn.
#[derive(Debug, Default)]
pub struct Arguments(std::vec::IntoIter<Option<Given>>);

impl From<Vec<Option<Given>>> for Arguments {
    fn from(given: Vec<Option<Given>>) -> Self {
        Self(given.into_iter())
    }
}

impl Arguments {
    pub(crate) fn take<T: Argument>(&mut self, name: &'static str) -> Result<Option<T>> {
        self.0.next().flatten().map(T::read).transpose().map_err(|fault| Error::Option { name, fault })
    }

    pub(crate) fn take_or<T: Argument>(&mut self, name: &'static str, default: impl Display) -> Result<T> {
        let given = self.0.next().flatten().unwrap_or_else(|| Given::Text(default.to_string()));
        T::read(given).map_err(|fault| Error::Option { name, fault })
    }
}

/// Fails unless an option's value is valid.
pub(crate) fn check(is_valid: bool, name: &'static str, value: impl Display, reason: &str) -> Result<()> {
    if is_valid {
        return Ok(());
    }
    Err(Error::Option { name, fault: OptionFault::Value { value: value.to_string(), reason: reason.into() } })
}

/// The error for an option that was given without any of these others.
pub(crate) fn needs(name: &'static str, others: &'static [&'static str]) -> Error {
    Error::Option { name, fault: OptionFault::Needs(others) }
}

/// The error for an option that must be given, unless one of these others is.
pub(crate) fn missing(name: &'static str, others: &'static [&'static str]) -> Error {
    Error::Option { name, fault: OptionFault::MissingWith(others) }
}

/// The error for two options that were given together.
pub(crate) fn conflict(name: &'static str, other: &'static str) -> Error {
    Error::Option { name, fault: OptionFault::Conflicts(other) }
}
