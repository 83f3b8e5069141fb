//! The box that a function is integrated or sampled on.

use kemeny::Scalar;
use kemeny_prism::Formula;

use crate::{Argument, Kind};

/// A variable and its range.
#[derive(Debug, Clone)]
pub struct Side {
    /// The variable.
    pub name: String,
    /// The low end, which may be minus infinity.
    pub low: f64,
    /// The high end, which may be infinity.
    pub high: f64,
}

impl Argument for Side {
    const KIND: Kind = Kind::Region;

    fn parse(text: &str) -> Result<Self, String> {
        let usage = "it is like x=0:1 or x=-inf:inf";
        let (name, range) = text.split_once('=').ok_or(usage)?;
        let (low, high) = range.split_once(':').ok_or(usage)?;
        Ok(Self { name: name.trim().into(), low: end(low)?, high: end(high)? })
    }
}

/// A number, an infinity, or a constant formula such as `pi/2`.
fn end(text: &str) -> Result<f64, String> {
    if let Ok(number) = text.trim().parse() {
        return Ok(number);
    }
    let value = Formula::in_reals(text, &[]).and_then(|formula| formula.at(0, false));
    value.map(|value| Scalar::to_f64(&value)).map_err(|error| error.to_string())
}

pub(crate) fn names_and_ranges(sides: Vec<Side>) -> (Vec<String>, Vec<(f64, f64)>) {
    sides.into_iter().map(|side| (side.name, (side.low, side.high))).unzip()
}
