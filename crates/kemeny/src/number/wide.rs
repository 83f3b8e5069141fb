//! Doubles that neither overflow nor underflow.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::UBig;

use super::Fraction;

const BAND_BITS: i32 = 960;
const BAND: f64 = power_of_two(BAND_BITS);
const INVERSE_BAND: f64 = power_of_two(-BAND_BITS);
const HIGH: f64 = power_of_two(BAND_BITS / 2);
const LOW: f64 = power_of_two(-BAND_BITS / 2);

const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// A finite number with a double's precision and a far larger range: `mantissa` × 2^(960 × `band`).
///
/// The mantissa's size stays within 2^±480, so the product of two is an ordinary double. Everyday values all lie in
/// band 0, where an operation costs one more comparison than it does on doubles.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Wide {
    mantissa: f64,
    band: i64,
}

impl Wide {
    /// Zero lies below every band, so that addition needs no case for it.
    pub const ZERO: Self = Self { mantissa: 0.0, band: i64::MIN / 4 };
    /// One.
    pub const ONE: Self = Self { mantissa: 1.0, band: 0 };

    #[inline(always)]
    pub(crate) fn in_band(mantissa: f64, band: i64) -> Self {
        let size = mantissa.abs();
        if (LOW..HIGH).contains(&size) {
            Self { mantissa, band }
        } else if size == 0.0 {
            Self::ZERO
        } else if size < LOW {
            Self { mantissa: mantissa * BAND, band: band - 1 }
        } else {
            Self { mantissa: mantissa * INVERSE_BAND, band: band + 1 }
        }
    }

    pub(crate) fn mantissa(self) -> f64 {
        self.mantissa
    }

    pub(crate) fn band(self) -> i64 {
        self.band
    }

    /// Whether the value is exactly zero.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.mantissa == 0.0
    }

    /// The size, without the sign.
    #[inline]
    pub fn abs(self) -> Self {
        Self { mantissa: self.mantissa.abs(), ..self }
    }

    /// The nearest double, which is zero or infinite outside a double's range.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.band {
            0 => self.mantissa,
            1 => self.mantissa * BAND,
            -1 => self.mantissa * INVERSE_BAND,
            2.. => self.mantissa * f64::INFINITY,
            _ => 0.0,
        }
    }

    /// The square root of a value that is not negative.
    pub(crate) fn sqrt(self) -> Self {
        let odd = if self.band & 1 == 1 { HIGH } else { 1.0 };
        Self::in_band(self.mantissa.sqrt() * odd, self.band >> 1)
    }

    /// The value as `digits` × 10^`exponent`, with `digits` from 1 to 10 in size.
    pub fn scientific(self) -> (f64, i64) {
        if self.is_zero() {
            return (0.0, 0);
        }
        let log = self.mantissa.abs().log10() + self.band as f64 * BAND.log10();
        let exponent = log.floor() as i64;
        let power = power_of_ten(exponent.unsigned_abs());
        match if exponent < 0 { self * power } else { self / power }.to_f64() {
            digits if digits.abs() >= 10.0 => (digits / 10.0, exponent + 1),
            digits if digits.abs() < 1.0 => (digits * 10.0, exponent - 1),
            digits => (digits, exponent),
        }
    }

    /// The value to so many significant digits, with an exponent only where it is very large or small.
    pub fn rounded(self, digits: usize) -> String {
        let (leading, exponent) = if self.band == 0 { (self.mantissa, 0) } else { self.scientific() };
        let text = format!("{leading:.*e}", digits - 1);
        let (leading, shift) = text.split_once('e').expect("the format has an exponent");
        let trimmed = |text: &str| {
            if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
        };
        match exponent + shift.parse::<i64>().expect("an exponent is a whole number") {
            exponent if (-4..digits as i64).contains(&exponent) => {
                trimmed(&format!("{:.*}", (digits as i64 - 1 - exponent) as usize, self.mantissa))
            }
            exponent => format!("{}e{exponent}", trimmed(leading)),
        }
    }

    /// The value as `mantissa` × 2^`exponent`, with no rounding.
    pub fn binary_parts(self) -> (f64, i64) {
        if self.is_zero() { (0.0, 0) } else { (self.mantissa, self.band * i64::from(BAND_BITS)) }
    }

    /// The value times 2^`exponent`, with no rounding.
    pub fn times_power_of_two(self, exponent: i64) -> Self {
        let bands = (exponent + i64::from(BAND_BITS / 2)).div_euclid(BAND_BITS.into());
        let rest = exponent - bands * i64::from(BAND_BITS);
        Self::in_band(self.mantissa * power_of_two(rest as i32), self.band + bands)
    }

    /// `value` × 2^`exponent`.
    fn from_scaled_integer(value: &UBig, exponent: i64) -> Self {
        let dropped = value.bit_len().saturating_sub(128);
        Self::from((value >> dropped).to_f64().value()).times_power_of_two(exponent + dropped as i64)
    }
}

/// Squares in 192 bits: in doubles the error would grow with the exponent.
fn power_of_ten(exponent: u64) -> Wide {
    let mut value = UBig::ONE;
    let mut shift = 0;
    for bit in (0..u64::BITS - exponent.leading_zeros()).rev() {
        value = value.sqr() * if exponent >> bit & 1 == 1 { 10u8 } else { 1 };
        let dropped = value.bit_len().saturating_sub(192);
        value >>= dropped;
        shift = 2 * shift + dropped as i64;
    }
    Wide::from_scaled_integer(&value, shift)
}

impl From<f64> for Wide {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self::in_band(value, 0)
    }
}

impl From<&Fraction> for Wide {
    fn from(value: &Fraction) -> Self {
        let nearest = value.to_f64().value();
        if nearest.is_normal() || value.is_zero() {
            return nearest.into();
        }
        let size = Self::from_scaled_integer(&value.numerator().unsigned_abs(), 0)
            / Self::from_scaled_integer(value.denominator(), 0);
        if *value < Fraction::ZERO { -size } else { size }
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        match self.band - other.band {
            0 => Self::in_band(self.mantissa + other.mantissa, self.band),
            1 => Self::in_band(self.mantissa + other.mantissa * INVERSE_BAND, self.band),
            -1 => Self::in_band(self.mantissa * INVERSE_BAND + other.mantissa, other.band),
            2.. => self,
            _ => other,
        }
    }
}

impl AddAssign for Wide {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Neg for Wide {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::in_band(-self.mantissa, self.band)
    }
}

impl Sub for Wide {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl Mul for Wide {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::in_band(self.mantissa * other.mantissa, self.band + other.band)
    }
}

impl Div for Wide {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        Self::in_band(self.mantissa / other.mantissa, self.band - other.band)
    }
}

impl PartialOrd for Wide {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match self.band.cmp(&other.band) {
            Ordering::Equal => self.mantissa.partial_cmp(&other.mantissa),
            Ordering::Greater => self.mantissa.partial_cmp(&0.0),
            Ordering::Less => 0f64.partial_cmp(&other.mantissa),
        }
    }
}

impl fmt::Display for Wide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nearest = self.to_f64();
        if nearest.is_normal() || self.is_zero() {
            return f.write_str(zmij::Buffer::new().format(nearest));
        }
        let (digits, exponent) = self.scientific();
        write!(f, "{digits}e{exponent}")
    }
}

impl fmt::Debug for Wide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Entry;

    fn wide(text: &str) -> Wide {
        Wide::from(&Fraction::parse(text).unwrap())
    }

    #[test]
    fn arithmetic_and_order_agree_with_fractions_in_every_band() {
        let texts =
            ["0", "1", "-3.7", "2e144", "4e144", "3e-145", "-4e-145", "7e-310", "1.5e400", "-9e-700", "3e-1500"];
        for (a, b) in texts.iter().flat_map(|a| texts.iter().map(move |b| (a, b))) {
            let x = Fraction::parse(a).unwrap();
            let y = Fraction::parse(b).unwrap();
            let mut pairs =
                vec![(wide(a) + wide(b), &x + &y), (wide(a) - wide(b), &x - &y), (wide(a) * wide(b), &x * &y)];
            if !y.is_zero() {
                pairs.push((wide(a) / wide(b), &x / &y));
            }
            for (got, want) in pairs {
                let want = Wide::from(&want);
                assert!((got - want).abs() <= want.abs() * 2e-15.into(), "{a}, {b}: {got} is not {want}");
            }
            assert_eq!(wide(a).partial_cmp(&wide(b)), x.partial_cmp(&y), "{a}, {b}");
        }
    }

    #[test]
    fn six_digits_are_shown() {
        let texts = ["0", "100", "0.12345678", "999999.5", "0.0001", "-1.5e-5", "0.99999999", "4.0160004e360"];
        assert_eq!(
            texts.map(|text| wide(text).rounded(6)),
            ["0", "100", "0.123457", "1e6", "0.0001", "-1.5e-5", "1", "4.016e360"]
        );
    }

    #[test]
    fn decimal_digits_survive_any_exponent() {
        for exponent in [-4000, -400, 0, 360, 4000] {
            let (digits, found) = wide(&format!("4.016e{exponent}")).scientific();
            assert_eq!(found, exponent);
            assert!((digits - 4.016).abs() < 4e-15);
        }
    }
}
