//! Recovering fractions from their leading digits in base p.
//!
//! This is rational reconstruction (Wang, 1981).

use dashu_base::{DivRem, SquareRoot};
use dashu_int::UBig;

/// Non-negative numerators and one denominator that agree with the digits, if all are small enough to be the only such.
/// `digits[k][i]` is entry i's coefficient of `prime`ᵏ.
pub(super) fn reconstruct(digits: &[Vec<u64>], prime: u64) -> Option<(Vec<UBig>, UBig)> {
    let modulus = UBig::from(prime).pow(digits.len());
    let bound = (&modulus >> 1).sqrt();
    let mut denominator = UBig::ONE;
    // Entries mostly share a denominator, so after the first few each costs one product and no Euclid.
    let mut found: Vec<(UBig, UBig)> = Vec::new();
    for entry in 0..digits[0].len() {
        let value = digits.iter().rev().fold(UBig::ZERO, |value, digit| value * prime + digit[entry]);
        let (numerator, factor) = small_fraction(value * &denominator % &modulus, &modulus, &bound)?;
        denominator *= &factor;
        if denominator > bound {
            return None;
        }
        found.push((numerator, factor));
    }
    let mut later_factors = UBig::ONE;
    for (numerator, factor) in found.iter_mut().rev() {
        *numerator *= &later_factors;
        later_factors *= &*factor;
    }
    Some((found.into_iter().map(|(numerator, _)| numerator).collect(), denominator))
}

/// The non-negative fraction with a numerator within `bound` that equals `value` modulo `modulus`, by Euclid's
/// algorithm stopped halfway.
fn small_fraction(value: UBig, modulus: &UBig, bound: &UBig) -> Option<(UBig, UBig)> {
    let mut larger = modulus.clone();
    let mut smaller = value;
    let mut earlier = UBig::ZERO;
    let mut factor = UBig::ONE;
    let mut is_positive = true;
    while smaller > *bound {
        let (quotient, remainder) = larger.div_rem(&smaller);
        (larger, smaller) = (smaller, remainder);
        earlier += quotient * &factor;
        std::mem::swap(&mut earlier, &mut factor);
        is_positive = !is_positive;
    }
    is_positive.then_some((smaller, factor))
}
