//! What lets one piece of code compute in floating point and in fractions.

use std::fmt::Debug;
use std::ops::{Add, AddAssign, Div, Mul, Sub};

use dashu_base::BitTest;

use super::text::{parse_double, parse_fraction};
use super::{Fraction, Number, NumberFault, Wide};

/// A number type that analyses compute in: [`f64`], [`Wide`] or [`Fraction`].
pub trait Scalar:
    Clone
    + Debug
    + PartialOrd
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + AddAssign
    + 'static
{
    /// Whether arithmetic is free of rounding.
    const EXACT: bool;
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;

    /// `None` unless the number is finite. A fraction takes a double by its shortest decimal form.
    fn from_number(number: &Number) -> Option<Self>;

    /// The value as a figure of a result.
    fn to_number(&self) -> Number;

    /// The nearest double.
    fn to_f64(&self) -> f64;

    /// A whole number.
    fn from_count(count: u64) -> Self;

    /// Whether the value is exactly zero.
    #[inline]
    fn is_zero(&self) -> bool {
        *self == Self::ZERO
    }

    /// The absolute value.
    #[inline]
    fn size(&self) -> Self {
        if *self < Self::ZERO { Self::ZERO - self.clone() } else { self.clone() }
    }

    /// The length of a fraction in bits, and 0 for a float.
    fn bits(&self) -> usize {
        0
    }

    /// A computed probability, which rounding may have taken just past 1.
    #[inline]
    fn at_most_one(self) -> Self {
        if self > Self::ONE { Self::ONE } else { self }
    }

    /// The sum, in runs of 128, so that rounding does not pile up over millions of terms.
    #[inline]
    fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        let mut levels = [Self::ZERO; 3];
        for (index, term) in terms.into_iter().enumerate() {
            levels[0] += term;
            if index % 128 == 127 {
                let run = std::mem::replace(&mut levels[0], Self::ZERO);
                levels[1] += run;
                if index % (128 * 128) == 128 * 128 - 1 {
                    let run = std::mem::replace(&mut levels[1], Self::ZERO);
                    levels[2] += run;
                }
            }
        }
        let [low, middle, high] = levels;
        low + middle + high
    }
}

/// A number type that a chain holds its probabilities in: [`f64`] or [`Fraction`].
pub trait Entry: Scalar {
    /// The type of results, which may lie far outside the range of the probabilities.
    type Value: Scalar;

    /// The entry in the type of results.
    fn value(&self) -> Self::Value;

    /// Reads a decimal (`0.25`, `2.5e-1`), a fraction (`1/4`) or a percentage (`25%`).
    fn parse(text: &str) -> Result<Self, NumberFault>;
}

impl Scalar for f64 {
    const EXACT: bool = false;
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    fn from_number(number: &Number) -> Option<Self> {
        Some(number.to_f64()).filter(|value| value.is_finite())
    }

    #[inline]
    fn to_number(&self) -> Number {
        (*self).into()
    }

    #[inline]
    fn to_f64(&self) -> f64 {
        *self
    }

    fn from_count(count: u64) -> Self {
        count as f64
    }
}

impl Entry for f64 {
    type Value = Wide;

    #[inline(always)]
    fn value(&self) -> Wide {
        (*self).into()
    }

    #[inline]
    fn parse(text: &str) -> Result<Self, NumberFault> {
        parse_double(text)
    }
}

impl Scalar for Wide {
    const EXACT: bool = false;
    const ZERO: Self = Wide::ZERO;
    const ONE: Self = Wide::ONE;

    fn from_number(number: &Number) -> Option<Self> {
        match number {
            Number::Float(value) => Some(*value),
            Number::Exact(value) => Some((&**value).into()),
            Number::Infinite | Number::Undefined => None,
        }
    }

    #[inline]
    fn to_number(&self) -> Number {
        Number::Float(*self)
    }

    #[inline]
    fn to_f64(&self) -> f64 {
        Wide::to_f64(*self)
    }

    fn from_count(count: u64) -> Self {
        (count as f64).into()
    }
}

impl Scalar for Fraction {
    const EXACT: bool = true;
    const ZERO: Self = Fraction::ZERO;
    const ONE: Self = Fraction::ONE;

    fn from_number(number: &Number) -> Option<Self> {
        match number {
            Number::Float(value) => parse_fraction(&value.to_string()).ok(),
            Number::Exact(value) => Some((**value).clone()),
            Number::Infinite | Number::Undefined => None,
        }
    }

    fn to_number(&self) -> Number {
        self.clone().into()
    }

    fn to_f64(&self) -> f64 {
        Fraction::to_f64(self).value()
    }

    fn from_count(count: u64) -> Self {
        count.into()
    }

    fn bits(&self) -> usize {
        self.denominator().bit_len().max(self.numerator().bit_len())
    }
}

impl Entry for Fraction {
    type Value = Fraction;

    fn value(&self) -> Fraction {
        self.clone()
    }

    fn parse(text: &str) -> Result<Self, NumberFault> {
        parse_fraction(text)
    }
}
