//! Interval arithmetic on long binary floats. Each operation takes a number of bits, and rounds outwards.

use std::cell::RefCell;

use dashu_base::{BitTest, UnsignedAbs};
use dashu_float::round::Round;
use dashu_float::round::mode::{Down, HalfEven, Up};
use dashu_float::{ConstCache, Context, FBig, FpResult, Repr};
use kemeny::{Fraction, Wide};

use super::Function;

type Float = Repr<2>;

/// No bound lies outside 2^±this, so exponents cannot overflow.
const MAX_EXPONENT: isize = 1 << 56;
/// The exponential is taken of numbers up to 2^this in size.
const MAX_EXP_ARGUMENT: isize = 50;
/// Sines, cosines, integer parts and fractions are taken of numbers up to 2^this, past which they cost too much.
const MAX_EXPANDED: isize = 40_000;

thread_local! {
    /// π and ln 2, which the functions would otherwise compute afresh at every call.
    static CONSTANTS: RefCell<ConstCache> = const { RefCell::new(ConstCache::new()) };
}

/// A number lies from `low` to `high`. An operation gives nothing if it cannot bound its result.
#[derive(Debug, Clone)]
pub(crate) struct Bounds {
    pub low: Float,
    pub high: Float,
}

/// The least n for which the size is below 2^n, or 0 for zero.
fn magnitude(x: &Float) -> isize {
    if x.significand().is_zero() { 0 } else { x.exponent() + x.significand().unsigned_abs().bit_len() as isize }
}

fn finite<R: Round>(result: FpResult<FBig<R, 2>>) -> Option<Float> {
    let value = result.ok()?.value().into_repr();
    (value.is_finite() && magnitude(&value).abs() < MAX_EXPONENT).then_some(value)
}

fn to_wide(x: &Float) -> Wide {
    let dropped = x.significand().unsigned_abs().bit_len().saturating_sub(128);
    let leading = (x.significand() >> dropped).to_f64().value();
    Wide::from(leading).times_power_of_two(x.exponent() as i64 + dropped as i64)
}

fn to_fraction(x: &Float) -> Option<Fraction> {
    if x.significand().is_zero() {
        return Some(Fraction::ZERO);
    }
    if magnitude(x).abs() > MAX_EXPANDED {
        return None;
    }
    let digits = Fraction::from(x.significand().clone());
    let scale = Fraction::from(2).pow(x.exponent().unsigned_abs() as _);
    Some(if x.exponent() < 0 { digits / scale } else { digits * scale })
}

impl Bounds {
    fn point(x: Float) -> Self {
        Self { low: x.clone(), high: x }
    }

    pub fn of_wide(value: Wide) -> Option<Self> {
        let (mantissa, exponent) = value.binary_parts();
        let (digits, shift) = Float::try_from(mantissa).ok()?.into_parts();
        let x = if value.is_zero() { Float::zero() } else { Float::new(digits, shift + exponent as isize) };
        (magnitude(&x).abs() < MAX_EXPONENT).then(|| Self::point(x))
    }

    pub fn of_fraction(value: &Fraction, bits: usize) -> Option<Self> {
        let above = Float::from(value.numerator().clone());
        let below = Float::from(value.denominator().clone());
        Some(Self {
            low: finite(Context::<Down>::new(bits).div(&above, &below))?,
            high: finite(Context::<Up>::new(bits).div(&above, &below))?,
        })
    }

    pub fn pi(bits: usize) -> Option<Self> {
        Self::around(Context::<HalfEven>::new(bits).pi::<2>(None).value().into_repr(), bits)
    }

    /// Bounds on a number of which `x` is the rounding to so many bits.
    fn around(x: Float, bits: usize) -> Option<Self> {
        let margin = Float::new(x.significand().unsigned_abs().into(), x.exponent() + 2 - bits as isize);
        Self::point(x).widened(&margin, bits)
    }

    fn widened(&self, margin: &Float, bits: usize) -> Option<Self> {
        self.plus(&Self { low: -margin.clone(), high: margin.clone() }, bits)
    }

    /// From −1 to 1, times this number's size.
    pub fn either_sign(&self) -> Self {
        let size = self.high.clone().max(-self.low.clone());
        Self { low: -size.clone(), high: size }
    }

    pub fn is_point(&self) -> bool {
        self.low == self.high
    }

    pub fn is_positive(&self) -> bool {
        self.low.significand().signum() == 1.into()
    }

    pub fn is_negative(&self) -> bool {
        self.high.significand().signum() == (-1).into()
    }

    /// The middle and the distance from it to either end.
    pub fn middle_and_radius(&self) -> (Wide, Wide) {
        let context = Context::<Up>::new(128);
        let half = |result| finite(result).map(|x| to_wide(&x) / 2.0.into());
        let middle = half(context.add(&self.low, &self.high));
        let radius = half(context.sub(&self.high, &self.low));
        // Only at the very ends of the range can these fail, and then the bounds count as wide open.
        middle.zip(radius).unwrap_or((Wide::ZERO, Wide::ONE))
    }

    /// The two ends as fractions, unless those would be too long.
    pub fn to_fractions(&self) -> Option<[Fraction; 2]> {
        Some([to_fraction(&self.low)?, to_fraction(&self.high)?])
    }

    pub fn negated(&self) -> Self {
        Self { low: -self.high.clone(), high: -self.low.clone() }
    }

    pub fn plus(&self, other: &Self, bits: usize) -> Option<Self> {
        Some(Self {
            low: finite(Context::<Down>::new(bits).add(&self.low, &other.low))?,
            high: finite(Context::<Up>::new(bits).add(&self.high, &other.high))?,
        })
    }

    pub fn times(&self, other: &Self, bits: usize) -> Option<Self> {
        let product = |a: &Float, b: &Float| finite(Context::<Down>::new(bits).mul(a, b));
        let product_up = |a: &Float, b: &Float| finite(Context::<Up>::new(bits).mul(a, b));
        if self.is_positive() && other.is_positive() {
            return Some(Self { low: product(&self.low, &other.low)?, high: product_up(&self.high, &other.high)? });
        }
        let mut low = product(&self.low, &other.low)?;
        let mut high = low.clone();
        for a in [&self.low, &self.high] {
            for b in [&other.low, &other.high] {
                low = low.min(product(a, b)?);
                high = high.max(product_up(a, b)?);
            }
        }
        Some(Self { low, high })
    }

    pub fn over(&self, other: &Self, bits: usize) -> Option<Self> {
        if !other.is_positive() && !other.is_negative() {
            return None;
        }
        let inverse = Self {
            low: finite(Context::<Down>::new(bits).inv(&other.high))?,
            high: finite(Context::<Up>::new(bits).inv(&other.low))?,
        };
        self.times(&inverse, bits)
    }

    /// A whole power, by squaring.
    pub fn raised(&self, exponent: i64, bits: usize) -> Option<Self> {
        let one = Self::point(Float::one());
        let count = exponent.unsigned_abs();
        let mut power = one.clone();
        for bit in (0..u64::BITS - count.leading_zeros()).rev() {
            power = power.times(&power, bits)?;
            if count >> bit & 1 == 1 {
                power = power.times(self, bits)?;
            }
        }
        if exponent < 0 { one.over(&power, bits) } else { Some(power) }
    }

    pub fn min(&self, other: &Self) -> Self {
        Self { low: (&self.low).min(&other.low).clone(), high: (&self.high).min(&other.high).clone() }
    }

    pub fn max(&self, other: &Self) -> Self {
        self.negated().min(&other.negated()).negated()
    }

    pub fn call(&self, function: Function, bits: usize) -> Option<Self> {
        let at = |x: &Float| Self::at_point(function, x, bits);
        match function {
            Function::Tan => self.call(Function::Sin, bits)?.over(&self.call(Function::Cos, bits)?, bits),
            // Their slopes are at most 1.
            Function::Sin | Function::Cos => {
                at(&self.low)?.widened(&finite(Context::<Up>::new(bits).sub(&self.high, &self.low))?, bits)
            }
            _ if self.is_point() => at(&self.low),
            // The others increase.
            _ => Some(Self { low: at(&self.low)?.low, high: at(&self.high)?.high }),
        }
    }

    fn at_point(function: Function, x: &Float, bits: usize) -> Option<Self> {
        let context = Context::<HalfEven>::new(bits);
        let is_tiny = magnitude(x) < -(bits as isize);
        let rounded = match function {
            // The first term of the series has all the bits.
            Function::Exp | Function::Cos if is_tiny => Float::one(),
            Function::Sin | Function::Atan if is_tiny => x.clone(),
            Function::Exp if magnitude(x) > MAX_EXP_ARGUMENT => {
                let is_negative = *x < Float::zero();
                let ceiling = Float::new(1.into(), -(1 << MAX_EXP_ARGUMENT));
                return is_negative.then(|| Self { low: Float::zero(), high: ceiling });
            }
            Function::Sin | Function::Cos | Function::Atan if magnitude(x) > MAX_EXPANDED => return None,
            Function::Exp => finite(CONSTANTS.with_borrow_mut(|constants| context.exp(x, Some(constants))))?,
            Function::Ln => finite(CONSTANTS.with_borrow_mut(|constants| context.ln(x, Some(constants))))?,
            Function::Sqrt => finite(context.sqrt(x))?,
            Function::Sin => finite(CONSTANTS.with_borrow_mut(|constants| context.sin(x, Some(constants))))?,
            Function::Cos => finite(CONSTANTS.with_borrow_mut(|constants| context.cos(x, Some(constants))))?,
            Function::Atan => finite(CONSTANTS.with_borrow_mut(|constants| context.atan(x, Some(constants))))?,
            Function::Tan => return None,
        };
        Self::around(rounded, bits)
    }
}
