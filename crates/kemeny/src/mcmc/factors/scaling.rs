//! Keeping tables of doubles within range, so that elimination needs [`Wide`] only for extreme weights.

use super::Factor;
use crate::{Fraction, Scalar, Wide};

/// Doubles keep all their digits within this many powers of two from 1, with room for a sum of 2^46 terms.
pub(super) const SAFE_SPAN: f64 = 960.0;
/// A table whose bound passes this is measured and scaled again.
const LOOSE_SPAN: f64 = 150.0;

/// A number type that elimination computes in.
pub(super) trait Weight: Scalar {
    /// Whether a product can leave the type's range.
    const IS_BOUNDED: bool = false;

    /// Scales a table so that it lies round 1, and returns the power of two by which it was divided.
    fn centre(_table: &mut Bounded<Self>) -> i64 {
        0
    }
}

impl Weight for Wide {}

impl Weight for Fraction {}

impl Weight for f64 {
    const IS_BOUNDED: bool = true;

    fn centre(table: &mut Bounded<f64>) -> i64 {
        let mut least = f64::INFINITY;
        let mut most = 0.0;
        for &weight in table.factor.table.iter().filter(|&&weight| weight > 0.0) {
            least = least.min(weight);
            most = weight.max(most);
        }
        if most == 0.0 {
            table.span = 0.0;
            return 0;
        }
        let exponent = ((least.log2() + most.log2()) / 2.0).round().clamp(-SAFE_SPAN, SAFE_SPAN);
        let scale = 2f64.powi(-exponent as i32);
        for weight in &mut table.factor.table {
            *weight *= scale;
        }
        table.span = (most.log2() - exponent).max(exponent - least.log2());
        exponent as i64
    }
}

/// A factor whose positive entries lie within `span` powers of two from 1.
pub(super) struct Bounded<T> {
    pub factor: Factor<T>,
    pub span: f64,
}

impl<T: Weight> Bounded<T> {
    /// Centres the table if its bound has grown loose, and returns the power of two by which it was divided.
    pub fn tighten(&mut self) -> i64 {
        if self.span > LOOSE_SPAN { T::centre(self) } else { 0 }
    }
}

/// The factors in doubles, unless some weight is beyond them.
pub(super) fn in_doubles(factors: &[Factor<Wide>]) -> Option<Vec<Factor<f64>>> {
    let fits = |weight: &Wide| weight.is_zero() || weight.to_f64().is_normal();
    let all_fit = factors.iter().flat_map(|factor| &factor.table).all(fits);
    all_fit.then(|| factors.iter().map(|factor| factor.map(|weight| weight.to_f64())).collect())
}

/// The natural logarithm of a weight of any size.
pub(super) fn ln(weight: Wide) -> f64 {
    let (mantissa, exponent) = weight.binary_parts();
    mantissa.ln() + exponent as f64 * std::f64::consts::LN_2
}

/// The exponential of a number, even where a double would overflow or vanish.
pub(super) fn exp(log: f64) -> Wide {
    if log.exp().is_normal() {
        return log.exp().into();
    }
    let root = exp(log / 2.0);
    root * root
}
