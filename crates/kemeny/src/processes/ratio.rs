//! Ratios of polynomials, whose growth can be compared exactly.

use super::polynomial::{MAX_DEGREE, Polynomial, product, shifted, sum, trimmed, value_at};
use crate::Fraction;

/// A rational function of k. Operations give nothing past degree 200, or on a division by zero.
#[derive(Debug, Clone)]
pub struct Ratio(pub(super) Polynomial, pub(super) Polynomial);

impl Ratio {
    /// A number.
    pub fn constant(value: Fraction) -> Self {
        Self(trimmed(vec![value]), vec![Fraction::ONE])
    }

    /// The variable.
    pub fn k() -> Self {
        Self(vec![Fraction::ZERO, Fraction::ONE], vec![Fraction::ONE])
    }

    /// This, and `factor` times the other.
    pub fn plus(&self, other: &Self, factor: i32) -> Option<Self> {
        let above = sum(&product(&self.0, &other.1)?, &product(&other.0, &self.1)?, &factor.into());
        Some(Self(above, product(&self.1, &other.1)?))
    }

    /// This, times a power of the other.
    pub fn times(&self, other: &Self, power: i32) -> Option<Self> {
        let (above, below) = if power < 0 { (&other.1, &other.0) } else { (&other.0, &other.1) };
        if power.unsigned_abs() as usize > MAX_DEGREE || below.is_empty() {
            return None;
        }
        (0..power.unsigned_abs())
            .try_fold(self.clone(), |so_far, _| Some(Self(product(&so_far.0, above)?, product(&so_far.1, below)?)))
    }

    /// The function of k + `by`.
    pub(super) fn shifted(&self, by: usize) -> Self {
        Self(shifted(&self.0, by as i64), shifted(&self.1, by as i64))
    }

    /// Its value, unless k is a root of the denominator.
    pub(super) fn at(&self, k: usize) -> Option<Fraction> {
        let below = value_at(&self.1, k);
        (!below.is_zero()).then(|| value_at(&self.0, k) / below)
    }

    /// Its sign for large k, and a k from which it certainly has that sign, if there is one below about a million.
    pub(super) fn final_sign(&self) -> (i32, Option<usize>) {
        let sign = |terms: &Polynomial| terms.last().map_or(0, |lead| if *lead > Fraction::ZERO { 1 } else { -1 });
        let is_steady = |terms: &Polynomial| {
            terms.first().is_none_or(|first| !first.is_zero())
                && terms.iter().all(|term| term * Fraction::from(sign(terms)) >= Fraction::ZERO)
        };
        let holds_from =
            |from: &usize| Some(self.shifted(*from)).is_some_and(|later| is_steady(&later.0) && is_steady(&later.1));
        (sign(&self.0) * sign(&self.1), (0..=20).map(|power| 1 << power).find(holds_from))
    }

    /// The limit for large k; nothing if it grows without bound.
    pub(super) fn limit(&self) -> Option<Fraction> {
        (self.0.len() <= self.1.len())
            .then(|| self.0.get(self.1.len() - 1).map_or(Fraction::ZERO, |lead| lead / &self.1[self.1.len() - 1]))
    }
}
