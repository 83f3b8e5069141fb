//! Whole numbers modulo a prime just below 2⁶¹.

use std::ops::{Add, Mul};

use dashu_int::UBig;

use crate::solve::elimination::{Arithmetic, Field};

/// A residue modulo 2⁶¹ − `GAP`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Residue<const GAP: u64>(pub u64);

impl<const GAP: u64> Residue<GAP> {
    pub const PRIME: u64 = (1 << 61) - GAP;

    pub fn of(value: &UBig) -> Self {
        Self(value % Self::PRIME)
    }

    /// 2⁶¹ is `GAP` modulo the prime, so the high bits fold onto the low ones.
    #[inline]
    fn fold(value: u128) -> u128 {
        (value >> 61) * u128::from(GAP) + (value & ((1 << 61) - 1))
    }

    /// From a value below twice the prime.
    #[inline]
    fn reduced(value: u64) -> Self {
        Self(value.min(value.wrapping_sub(Self::PRIME)))
    }
}

impl<const GAP: u64> Add for Residue<GAP> {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::reduced(self.0 + other.0)
    }
}

impl<const GAP: u64> Mul for Residue<GAP> {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::reduced(Self::fold(Self::fold(u128::from(self.0) * u128::from(other.0))) as u64)
    }
}

impl<const GAP: u64> Field for Residue<GAP> {
    const ZERO: Self = Self(0);
    const ONE: Self = Self(1);

    /// The inverse, by Fermat's little theorem.
    fn divisor(self) -> Self {
        let exponent = Self::PRIME - 2;
        (0..61)
            .rev()
            .fold(Self::ONE, |power, bit| if exponent >> bit & 1 == 1 { power * power * self } else { power * power })
    }

    #[inline]
    fn over(self, divisor: Self) -> Self {
        self * divisor
    }
}

/// Residues do not underflow, so the fast type is the full one.
impl<const GAP: u64> Arithmetic for Residue<GAP> {
    type Fast = Self;

    fn widen(fast: Self) -> Self {
        fast
    }

    fn fits(self) -> bool {
        true
    }

    fn narrow(self) -> Self {
        self
    }

    fn smallest(_: &[Self]) -> f64 {
        1.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Miller–Rabin, which these bases decide for every 64-bit number.
    fn is_prime<const GAP: u64>() -> bool {
        let last = Residue::<GAP>::PRIME - 1;
        let power = |base: Residue<GAP>, exponent: u64| {
            (0..61).rev().fold(Residue::ONE, |power, bit| {
                power * power * if exponent >> bit & 1 == 1 { base } else { Residue::ONE }
            })
        };
        [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37].map(Residue).into_iter().all(|base| {
            let twos = last.trailing_zeros();
            power(base, last >> twos).0 == 1 || (1..=twos).any(|shift| power(base, last >> shift).0 == last)
        })
    }

    #[test]
    fn the_moduli_are_prime() {
        assert!(is_prime::<31>() && is_prime::<45>() && !is_prime::<33>());
    }
}
