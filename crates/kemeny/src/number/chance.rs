//! Chances that the named chains and the unbounded processes share.

use crate::error::invalid;
use crate::{Fraction, Result, Scalar};

/// Chances that were rounded may sum to this much more than 1.
const ROUNDING: f64 = 1e-15;
/// Fractions of fewer bits than this were written exactly, and are not rounded doubles.
const UNROUNDED_BITS: usize = 40;
/// In doubles, a weight below this is taken as 0.
const NEGLIGIBLE: f64 = 1e-300;

pub(crate) fn check_chance(name: &str, chance: &Fraction) -> Result<()> {
    if !(Fraction::ZERO..=Fraction::ONE).contains(chance) {
        invalid!("{name} is a probability from 0 to 1, not {}", Scalar::to_f64(chance));
    }
    Ok(())
}

/// Returns the chance of staying. Formulas that are not rational may overshoot 1 by their rounding.
pub(crate) fn check_step(k: usize, up: &Fraction, down: &Fraction) -> Result<Fraction> {
    let stay = Fraction::ONE - up - down;
    let is_past_rounding = || Scalar::to_f64(&stay) < -ROUNDING || up.bits().max(down.bits()) < UNROUNDED_BITS;
    if *up < Fraction::ZERO || *down < Fraction::ZERO || (stay < Fraction::ZERO && is_past_rounding()) {
        invalid!(
            "at k = {k}, up is {} and down is {}; they must be 0 or more, and add up to at most 1",
            Scalar::to_f64(up),
            Scalar::to_f64(down)
        );
    }
    Ok(stay.max(Fraction::ZERO))
}

/// The chances of 0 to `trials` successes at these odds, built outwards from the likeliest so that none overflows. In
/// doubles, those below 1e-300 are zero.
pub(crate) fn binomial<T: Scalar>(trials: usize, success: T, failure: T) -> Vec<T> {
    let count = |count: usize| T::from_count(count as u64);
    let chance = (success.clone() / (success.clone() + failure.clone())).to_f64();
    let likeliest = (((trials + 1) as f64 * chance) as usize).min(trials);
    let is_narrow = size_of::<T>() == size_of::<f64>();
    let kept = |weight: T| if is_narrow && weight.to_f64() < NEGLIGIBLE { T::ZERO } else { weight };
    let mut weights = vec![T::ZERO; trials + 1];
    weights[likeliest] = T::ONE;
    for k in likeliest..trials {
        weights[k + 1] =
            kept(weights[k].clone() * (count(trials - k) * success.clone()) / (count(k + 1) * failure.clone()));
    }
    for k in (0..likeliest).rev() {
        weights[k] =
            kept(weights[k + 1].clone() * (count(k + 1) * failure.clone()) / (count(trials - k) * success.clone()));
    }
    let total = T::sum(weights.iter().cloned());
    weights.into_iter().map(|weight| weight / total.clone()).collect()
}
