//! Functions of several real variables, which are evaluated at many points at once.

use crate::Result;
use crate::error::invalid;

/// A real number as its sign and the logarithm of its size, which neither overflows nor underflows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SignedLog {
    /// 1 or -1.
    pub sign: f64,
    /// Minus infinity for 0, and NaN for no number.
    pub log: f64,
}

impl SignedLog {
    /// The number 0.
    pub const ZERO: Self = Self::exp(f64::NEG_INFINITY);

    /// The positive number with this logarithm.
    pub const fn exp(log: f64) -> Self {
        Self { sign: 1.0, log }
    }

    /// The same number as this double.
    pub fn of(value: f64) -> Self {
        Self { sign: if value < 0.0 { -1.0 } else { 1.0 }, log: value.abs().ln() }
    }

    /// The nearest double.
    pub fn value(self) -> f64 {
        self.sign * self.log.exp()
    }

    /// The sum of two numbers.
    pub fn plus(self, other: Self) -> Self {
        let (larger, smaller) = if self.log >= other.log { (self, other) } else { (other, self) };
        if smaller.log == f64::NEG_INFINITY {
            return larger;
        }
        let gap = smaller.log - larger.log;
        let change = if larger.sign == smaller.sign { gap.exp().ln_1p() } else { (-gap.exp_m1()).ln() };
        Self { sign: larger.sign, log: larger.log + change }
    }
}

/// What is integrated, sampled or averaged. Any closure from `&[Vec<f64>]` to `Result<Vec<f64>>` is one.
pub trait Function: Sync {
    /// Its values at many points, given a column for each variable.
    fn values(&self, columns: &[Vec<f64>]) -> Result<Vec<f64>>;

    /// The same as logarithms. A peak is found from further away if these go on where the values underflow.
    fn logs(&self, columns: &[Vec<f64>]) -> Result<Vec<SignedLog>> {
        Ok(self.values(columns)?.into_iter().map(SignedLog::of).collect())
    }

    /// Terms of the function that may have peaks of their own, which the other terms would hide from a search.
    fn terms(&self) -> Vec<Box<dyn Function>> {
        Vec::new()
    }

    /// Whether it can only be 0 or 1. The chance of such an event has an error even if the event is never seen.
    fn is_event(&self) -> bool {
        false
    }
}

impl<F: Fn(&[Vec<f64>]) -> Result<Vec<f64>> + Sync> Function for F {
    fn values(&self, columns: &[Vec<f64>]) -> Result<Vec<f64>> {
        let values = self(columns)?;
        if values.len() != columns[0].len() {
            invalid!("the function gave {} values for {} points", values.len(), columns[0].len());
        }
        Ok(values)
    }
}

/// The exponential of a function.
pub(super) struct Exponential<'a>(pub &'a dyn Function);

impl Function for Exponential<'_> {
    fn values(&self, columns: &[Vec<f64>]) -> Result<Vec<f64>> {
        Ok(self.0.values(columns)?.into_iter().map(f64::exp).collect())
    }

    fn logs(&self, columns: &[Vec<f64>]) -> Result<Vec<SignedLog>> {
        Ok(self.0.values(columns)?.into_iter().map(SignedLog::exp).collect())
    }

    fn terms(&self) -> Vec<Box<dyn Function>> {
        self.0.terms()
    }
}

/// A density times a power of a figure, whose integral is a moment of that figure.
pub(super) struct Moment<'a> {
    pub density: &'a dyn Function,
    pub figure: &'a dyn Function,
    pub power: f64,
}

impl Function for Moment<'_> {
    fn values(&self, columns: &[Vec<f64>]) -> Result<Vec<f64>> {
        Ok(self.logs(columns)?.into_iter().map(SignedLog::value).collect())
    }

    fn logs(&self, columns: &[Vec<f64>]) -> Result<Vec<SignedLog>> {
        let pairs = self.density.logs(columns)?.into_iter().zip(self.figure.logs(columns)?);
        Ok(pairs.map(|(density, figure)| SignedLog::exp(density.log + self.power * figure.log)).collect())
    }
}
