//! The types that options have, and how each is read from text.

use std::any::Any;
use std::fmt::Display;
use std::path::PathBuf;

use kemeny::fit::{Step, Ties, Weighting};
use kemeny::mcmc::{Moves, Scan};
use kemeny::{DeadEnds, Ends, Entry, Fraction, Number, OptionFault, Unseen};
use kemeny_io::{DecimalMark, Encoding, IdScope, Layout, Separator, Shape, Totals};

use super::{Given, Kind};
use crate::Solver;

/// The type of an option.
pub trait Argument: Any + Sized {
    /// What a user gives for it.
    const KIND: Kind;
    /// Whether a user gives several of those.
    const IS_LIST: bool = false;

    /// The value that a text stands for, or the reason why there is none.
    fn parse(text: &str) -> Result<Self, String>;

    /// The value that a text stands for, or a fault that quotes the text.
    fn read_text(text: &str) -> Result<Self, OptionFault> {
        Self::parse(text).map_err(|reason| OptionFault::Value { value: format!("'{text}'"), reason })
    }

    /// The value of what a front end was given.
    fn read(given: Given) -> Result<Self, OptionFault> {
        let wrong_type = || OptionFault::Value { value: "that".into(), reason: "it has the wrong type".into() };
        match given {
            Given::Text(text) => Self::read_text(&text),
            Given::Value(value) => value.downcast().map(|value| *value).map_err(|_| wrong_type()),
            Given::List(_) => Err(wrong_type()),
        }
    }
}

impl<T: Argument> Argument for Option<T> {
    const KIND: Kind = T::KIND;
    const IS_LIST: bool = T::IS_LIST;

    fn parse(text: &str) -> Result<Self, String> {
        T::parse(text).map(Some)
    }

    fn read(given: Given) -> Result<Self, OptionFault> {
        T::read(given).map(Some)
    }
}

impl<T: Argument> Argument for Vec<T> {
    const KIND: Kind = T::KIND;
    const IS_LIST: bool = true;

    fn parse(text: &str) -> Result<Self, String> {
        Ok(vec![T::parse(text)?])
    }

    fn read(given: Given) -> Result<Self, OptionFault> {
        match given {
            Given::List(items) => items.into_iter().map(T::read).collect(),
            single => Ok(vec![T::read(single)?]),
        }
    }
}

fn from_str<T: std::str::FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: T::Err| error.to_string())
}

fn number(text: &str) -> Result<Number, String> {
    text.parse().map_err(|fault| format!("it {fault}"))
}

/// A whole number, which may be written `1e9` or `1_000`.
fn whole<T: std::str::FromStr>(text: &str, range: &str) -> Result<T, String> {
    let spelled_out = || number(&text.replace('_', "")).ok()?.to_string().parse().ok();
    text.parse().ok().or_else(spelled_out).ok_or_else(|| format!("it must be a whole number {range}"))
}

fn interval(text: &str) -> Result<[i64; 2], String> {
    let (low, high) = text.split_once(':').ok_or("it is two whole numbers, as in -3:5")?;
    Ok([i64::parse(low.trim())?, i64::parse(high.trim())?])
}

/// Each line gives a type, its kind, and the function that parses it.
macro_rules! arguments {
    ($($type:ty: $kind:expr, $parse:expr;)*) => {$(
        impl Argument for $type {
            const KIND: Kind = $kind;

            fn parse(text: &str) -> Result<Self, String> {
                $parse(text)
            }
        }
    )*};
}

arguments! {
    bool: Kind::Flag, from_str;
    usize: Kind::Count, |text| whole(text, "from 0 to 1e19");
    u64: Kind::Count, |text| whole(text, "from 0 to 1e19");
    i64: Kind::Integer, |text| whole(text, "from -9e18 to 9e18");
    f64: Kind::Float, |text| from_str(text).or_else(|_| number(text).map(|number| number.to_f64()));
    Number: Kind::Number, number;
    Fraction: Kind::Number, |text| <Fraction as Entry>::parse(text).map_err(|fault| format!("it {fault}"));
    [i64; 2]: Kind::Joined(":"), interval;
    String: Kind::Text, from_str;
    PathBuf: Kind::File, from_str;
    Step: Kind::Label, from_str;
    Solver: Kind::Choice(&["elimination", "iteration", "exact"]), from_str;
    DeadEnds: Kind::Choice(&["absorb", "restart", "drop"]), from_str;
    Layout: Kind::Choice(&["edges", "both", "top", "left", "bare"]), from_str;
    DecimalMark: Kind::Choice(&["point", "comma"]), from_str;
    Separator: Kind::Text, from_str;
    Encoding: Kind::Text, from_str;
    Totals: Kind::Choice(&["keep", "drop"]), from_str;
    IdScope: Kind::Choice(&["file", "group"]), from_str;
    Ties: Kind::Choice(&["file", "reverse", "once"]), from_str;
    Shape: Kind::Choice(&["matrix", "edges"]), from_str;
    Ends: Kind::Choice(&["add", "ignore"]), from_str;
    Unseen: Kind::Choice(&["possible", "impossible"]), from_str;
    Weighting: Kind::Choice(&["repeats", "survey"]), from_str;
    Scan: Kind::Choice(&["systematic", "random"]), from_str;
    Moves: Kind::Choice(&["exact", "block", "sites", "tempering"]), from_str;
}
