//! Laws on the whole numbers.

use crate::Scalar;

/// The chances of 0 to `trials` successes at these odds, built outwards from the likeliest so that none overflows. In
/// doubles, those below 1e-300 are zero.
pub(crate) fn binomial<T: Scalar>(trials: usize, success: T, failure: T) -> Vec<T> {
    let count = |count: usize| T::from_count(count as u64);
    let likeliest =
        (((trials + 1) as f64 * (success.clone() / (success.clone() + failure.clone())).to_f64()) as usize).min(trials);
    let is_narrow = size_of::<T>() == size_of::<f64>();
    let kept = |weight: T| if is_narrow && weight.to_f64() < 1e-300 { T::ZERO } else { weight };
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
