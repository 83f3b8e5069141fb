//! The kinds of number that chains and results hold.

mod chance;
mod scalar;
mod text;
mod wide;

use std::fmt;
use std::sync::Arc;

pub(crate) use chance::{binomial, check_chance, check_step};
pub use scalar::{Entry, Scalar};
pub use text::{Digits, NumberFault};
pub use wide::Wide;

/// A difference above this share of its terms' total is kept as it is.
const MILD_CANCELLATION: f64 = 1e-3;
/// A difference this many times its error is kept as it is.
const CLEAR_OF_ERROR: f64 = 1e6;

/// A rational number of any size.
pub type Fraction = dashu_ratio::RBig;

/// The longest fraction of a result, which has 100,000 digits.
pub(crate) const MAX_BITS: usize = 332_200;

/// Fails for a fraction of more than [`MAX_BITS`].
pub(crate) fn check_digits(bits: usize) -> crate::Result<()> {
    if bits > MAX_BITS {
        return Err(crate::Error::Fractions { reason: "the fractions would have more than 100,000 digits".into() });
    }
    Ok(())
}

/// Gains less losses, each of which has a relative error of 1e-12 or of `bound`. Where they cancel so far that fewer than
/// six digits are left, the others are rounded away, so that a fair game is worth 0 and not noise.
pub(crate) fn net<T: Scalar>(gains: T, losses: T, bound: f64) -> T {
    let net = gains.clone() - losses.clone();
    let size = net.to_f64().abs();
    let total = gains.to_f64() + losses.to_f64();
    let error = bound.max(1e-12) * total;
    if T::EXACT || !error.is_normal() || size > MILD_CANCELLATION * total || size > CLEAR_OF_ERROR * error {
        return net;
    }
    let place = 10f64.powf(error.log10().ceil());
    T::from_number(&((net.to_f64() / place).round() * place + 0.0).into()).unwrap_or(net)
}

/// One figure of a result.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Number {
    /// A finite value with a double's precision and any exponent.
    Float(Wide),
    /// A finite value with no error.
    Exact(#[serde(with = "as_text")] Arc<Fraction>),
    /// Positive infinity, such as the mean time to a set that may be missed.
    Infinite,
    /// No value, such as the mean time given a hit that cannot happen.
    Undefined,
}

/// Stores a fraction as its digits.
mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use super::{Arc, Fraction};

    pub fn serialize<S: Serializer>(fraction: &Fraction, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(fraction)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Fraction>, D::Error> {
        String::deserialize(deserializer)?.parse().map(Arc::new).map_err(de::Error::custom)
    }
}

impl Number {
    /// A fraction as it is if `exact`, and otherwise rounded.
    pub fn of(value: Fraction, exact: bool) -> Self {
        if exact { value.into() } else { Self::Float((&value).into()) }
    }

    /// The nearest double: infinite above a double's range, zero below it, and NaN where undefined.
    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Float(value) => value.to_f64(),
            Self::Exact(value) => Scalar::to_f64(&**value),
            Self::Infinite => f64::INFINITY,
            Self::Undefined => f64::NAN,
        }
    }

    /// The value with a double's precision, if it is finite.
    pub fn to_wide(&self) -> Option<Wide> {
        Wide::from_number(self)
    }

    /// This number in floating point.
    pub fn into_float(self) -> Self {
        self.to_wide().map_or(self, Self::Float)
    }

    /// Whether the value is exactly zero, and not merely too small for a double.
    pub fn is_zero(&self) -> bool {
        match self {
            Self::Float(value) => value.is_zero(),
            Self::Exact(value) => value.is_zero(),
            Self::Infinite | Self::Undefined => false,
        }
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        match value {
            f64::INFINITY => Self::Infinite,
            _ if value.is_finite() => Self::Float(value.into()),
            _ => Self::Undefined,
        }
    }
}

impl From<Fraction> for Number {
    fn from(value: Fraction) -> Self {
        Self::Exact(Arc::new(value))
    }
}

impl std::str::FromStr for Number {
    type Err = NumberFault;

    /// Reads a decimal, a fraction or a percentage, exactly.
    fn from_str(text: &str) -> Result<Self, NumberFault> {
        Fraction::parse(text).map(Self::from)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Float(value) => value.fmt(f),
            Self::Exact(value) => value.fmt(f),
            Self::Infinite => f.write_str("inf"),
            Self::Undefined => f.write_str("undefined"),
        }
    }
}
