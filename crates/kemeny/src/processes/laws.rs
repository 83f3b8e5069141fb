//! Laws on the whole numbers.

use crate::{Fraction, Scalar, Wide};

/// A power by squaring.
pub(super) fn power<T: Clone>(base: &T, exponent: u64, one: T, product: impl Fn(&T, &T) -> T) -> T {
    (0..64 - exponent.leading_zeros()).rev().fold(one, |so_far, bit| {
        let square = product(&so_far, &so_far);
        if exponent >> bit & 1 == 1 { product(&square, base) } else { square }
    })
}

pub(super) fn raised<T: Scalar>(base: &T, exponent: u64) -> T {
    power(base, exponent, T::ONE, |a, b| a.clone() * b.clone())
}

/// The law of a sum, as far as the first of the two laws goes.
pub(super) fn convolved(first: &[f64], second: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; first.len()];
    for (shift, chance) in second.iter().enumerate().take(first.len()).filter(|(_, chance)| **chance > 0.0) {
        for (sum, other) in sums[shift..].iter_mut().zip(first) {
            *sum += chance * other;
        }
    }
    sums
}

/// A fraction in any arithmetic.
pub(super) fn scalar<T: Scalar>(value: &Fraction) -> T {
    T::from_number(&value.clone().into()).unwrap_or(T::ZERO)
}

/// The logarithm of a positive fraction, which keeps its digits near 1 and has no limit of range.
pub(super) fn ln(value: &Fraction) -> f64 {
    let excess = Scalar::to_f64(&(value - Fraction::ONE));
    let (digits, exponent) = Wide::from(value).scientific();
    if excess.abs() < 0.5 { excess.ln_1p() } else { digits.ln() + exponent as f64 * std::f64::consts::LN_10 }
}

/// An exponential without a limit of range.
pub(super) fn exp(log: f64) -> Wide {
    let rounds = (log / 512.0).trunc();
    if log == f64::NEG_INFINITY {
        Wide::ZERO
    } else {
        raised(&Wide::from(512f64.copysign(log).exp()), rounds.abs() as u64) * (log - 512.0 * rounds).exp().into()
    }
}
