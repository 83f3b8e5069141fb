//! Real arithmetic that knows its own error.
//!
//! An expression is first evaluated in doubles, beside a bound on its rounding error. Where that bound leaves a value or
//! a comparison open, it is evaluated again in intervals of more digits, and last in long fractions.

mod bounds;
mod interval;
mod operations;
mod rounded;

pub(crate) use interval::{Interval, Precision};
pub(crate) use operations::{Function, Operator};
pub(crate) use rounded::Rounded;

/// The relative error that the value of an expression may have.
pub(crate) const ACCURACY: f64 = 1e-14;
