//! What commands work on. Each input is a file, or a value that the caller already has.

mod assignments;
mod chain;
mod data;
mod models;
mod origin;
mod region;
mod values;

use std::path::PathBuf;

pub use assignments::{Assignment, Constants};
pub use chain::{ChainInput, ChainOptions, RuleOptions, TableOptions};
pub use data::{Data, DataOptions};
use kemeny::OptionFault;
pub(crate) use models::MODELS;
pub use origin::Origin;
pub(crate) use origin::prism_text;
pub use region::Side;
pub(crate) use region::names_and_ranges;
pub use values::{StartOptions, Values};
pub(crate) use values::{find_all, states_of};

use crate::{Argument, Given, Kind};

/// A file's name, or what would have been read from it.
#[derive(Debug, Clone)]
pub enum Input<T> {
    /// The name of a file, or `-` for standard input.
    File(PathBuf),
    /// The value itself.
    Given(T),
}

impl<T> Default for Input<T> {
    fn default() -> Self {
        Self::File(PathBuf::new())
    }
}

/// What an [`Input`] may hold.
pub trait Contents: 'static {
    /// What a user gives for it.
    const KIND: Kind;
}

impl<T: Contents> Argument for Input<T> {
    const KIND: Kind = T::KIND;

    fn parse(text: &str) -> Result<Self, String> {
        Ok(Self::File(text.into()))
    }

    fn read(given: Given) -> Result<Self, OptionFault> {
        match given {
            Given::Value(value) => match value.downcast() {
                Ok(contents) => Ok(Self::Given(*contents)),
                Err(other) => PathBuf::read(Given::Value(other)).map(Self::File),
            },
            other => PathBuf::read(other).map(Self::File),
        }
    }
}

/// A formula or a name, or else the caller's own function.
#[derive(Clone)]
pub enum TextOr<F> {
    /// The formula or the name.
    Text(String),
    /// The function.
    Function(F),
}

impl<F> Default for TextOr<F> {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

impl<F> std::fmt::Debug for TextOr<F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if let Self::Text(text) = self { text } else { "a function" })
    }
}

impl<F: 'static> Argument for TextOr<F> {
    const KIND: Kind = Kind::Text;

    fn parse(text: &str) -> Result<Self, String> {
        Ok(Self::Text(text.into()))
    }
}
