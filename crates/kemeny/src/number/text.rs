//! Numbers as they are written.

use dashu_int::{IBig, UBig};

use super::Fraction;

/// Bounds the cost of reading one number exactly.
const MAX_EXPONENT: i32 = 10_000;
const MAX_LENGTH: usize = 1_000_000;

/// Why a piece of text gives no number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum NumberFault {
    /// It is not a decimal, a fraction or a percentage.
    #[error("is not a number")]
    Malformed,
    /// A double would hold it as zero or as infinity.
    #[error("is outside the range of floating point (1e-308 to 1e308); `exact` reads it")]
    OutOfRange,
    /// It is past what is read even in fractions.
    #[error("is past the limits of a number: an exponent of 10000, or a million digits")]
    TooLong,
}

/// A decimal, split at its point and its exponent.
struct Decimal<'a> {
    negative: bool,
    whole: &'a str,
    decimals: &'a str,
    /// The power of ten of the last digit.
    last_place: i32,
}

impl<'a> Decimal<'a> {
    #[inline]
    fn split(text: &'a str) -> Result<Self, NumberFault> {
        let leading_digits = |text: &'a str| text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let (text, percent) = text.strip_suffix('%').map_or((text, 0), |rest| (rest.trim_end(), 2));
        let (whole, rest) = leading_digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (decimals, rest) = rest.strip_prefix('.').map_or(("", rest), leading_digits);
        let exponent: i64 = match rest.strip_prefix(['e', 'E']) {
            _ if whole.is_empty() && decimals.is_empty() => return Err(NumberFault::Malformed),
            Some(exponent) => exponent.parse().map_err(|_| NumberFault::Malformed)?,
            None if rest.is_empty() => 0,
            None => return Err(NumberFault::Malformed),
        };
        if exponent.unsigned_abs() > MAX_EXPONENT as u64 || text.len() > MAX_LENGTH {
            return Err(NumberFault::TooLong);
        }
        let last_place = exponent as i32 - decimals.len() as i32 - percent;
        Ok(Self { negative: text.starts_with('-'), whole, decimals, last_place })
    }

    #[inline]
    fn significant_digits(&self) -> usize {
        match self.whole.trim_start_matches('0').len() {
            0 => self.decimals.trim_start_matches('0').len(),
            whole => whole + self.decimals.len(),
        }
    }

    fn to_fraction(&self) -> Result<Fraction, NumberFault> {
        let digits: IBig = [self.whole, self.decimals].concat().parse().map_err(|_| NumberFault::Malformed)?;
        let digits = if self.negative { -digits } else { digits };
        let power = UBig::from(10u8).pow(self.last_place.unsigned_abs() as usize);
        Ok(if self.last_place < 0 { Fraction::from_parts(digits, power) } else { (digits * power).into() })
    }
}

pub(super) fn parse_fraction(text: &str) -> Result<Fraction, NumberFault> {
    let Some((above, below)) = text.split_once('/') else {
        return Decimal::split(text)?.to_fraction();
    };
    let below = Decimal::split(below.trim_start())?.to_fraction()?;
    if below.is_zero() {
        return Err(NumberFault::Malformed);
    }
    Ok(Decimal::split(above.trim_end())?.to_fraction()? / below)
}

#[inline]
pub(super) fn parse_double(text: &str) -> Result<f64, NumberFault> {
    match fast_float2::parse::<f64, _>(text) {
        Ok(value) if value.is_finite() && value != 0.0 => Ok(value),
        Ok(_) if Decimal::split(text)?.significant_digits() == 0 => Ok(0.0),
        _ => {
            if let Some((Ok(above), Ok(below @ 1..))) =
                text.split_once('/').map(|(a, b)| (a.parse::<u32>(), b.parse::<u32>()))
            {
                return Ok(f64::from(above) / f64::from(below));
            }
            let exact = parse_fraction(text)?;
            let nearest = exact.to_f64().value();
            let in_range = nearest.is_finite() && (nearest != 0.0 || exact.is_zero());
            in_range.then_some(nearest).ok_or(NumberFault::OutOfRange)
        }
    }
}

/// How finely a table's numbers are written, which says how far rounding can have moved a row's sum.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Digits {
    finest_place: i32,
    most_significant: i32,
    has_fractions: bool,
}

impl Default for Digits {
    fn default() -> Self {
        Self { finest_place: 0, most_significant: 1, has_fractions: false }
    }
}

impl Digits {
    /// Takes account of one more number.
    #[inline]
    pub fn note(&mut self, text: &str) {
        match Decimal::split(text) {
            Ok(decimal) => {
                self.finest_place = self.finest_place.min(decimal.last_place);
                self.most_significant = self.most_significant.max(decimal.significant_digits() as i32);
            }
            Err(_) => self.has_fractions = true,
        }
    }

    /// The digits of two parts of one table.
    pub fn merge(self, other: Self) -> Self {
        Self {
            finest_place: self.finest_place.min(other.finest_place),
            most_significant: self.most_significant.max(other.most_significant),
            has_fractions: self.has_fractions || other.has_fractions,
        }
    }

    /// Whether any number is written as a fraction.
    pub fn has_fractions(&self) -> bool {
        self.has_fractions
    }

    /// The most by which rounding can have moved a positive entry.
    pub(crate) fn half_unit(&self, entry: f64) -> f64 {
        if self.has_fractions && self.finest_place == 0 {
            return 0.0;
        }
        let last_significant = entry.log10().floor() as i32 + 1 - self.most_significant;
        0.5 * 10f64.powi(self.finest_place.max(last_significant))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_quarter() {
        for text in ["0.25", ".25", "+0.250", "2.5E-01", "25%", "25 %", "1/4", "1 / 4", "0.5/2"] {
            assert_eq!(parse_double(text), Ok(0.25), "{text}");
            assert_eq!(parse_fraction(text).unwrap().to_string(), "1/4", "{text}");
        }
    }

    #[test]
    fn faults_are_told_apart() {
        for text in ["", ".", "nan", "inf", "1/0", "1e", "1.2.3", "0x10", "1_000", "%", "1/2/3"] {
            assert_eq!(parse_double(text), Err(NumberFault::Malformed), "{text}");
        }
        assert_eq!(parse_double("1e-400"), Err(NumberFault::OutOfRange));
        assert_eq!(parse_double("1e400"), Err(NumberFault::OutOfRange));
        assert_eq!(parse_fraction("1e999999999"), Err(NumberFault::TooLong));
    }
}
