//! Numbers that are kept as fractions while those are short, and otherwise between bounds.

use std::cmp::Ordering;

use dashu_base::{NthRoot, UnsignedAbs};
use kemeny::{Fraction, Scalar, Wide};

use super::bounds::Bounds;
use super::{ACCURACY, Function, Operator, Rounded};

/// Roots and logarithms are tested for being fractions with denominators up to this.
const MAX_ROOT: usize = 64;

/// How much work an evaluation may do.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Precision {
    /// The bits of each bound. Without them, only fractions are found.
    bits: Option<usize>,
    /// The longest fractions that are computed with.
    fraction_bits: usize,
}

impl Precision {
    pub const COARSE: Self = Self { bits: Some(128), fraction_bits: 256 };
    /// 385 digits, which resolve a difference from 1 down to the least double.
    pub const FINE: Self = Self { bits: Some(1280), fraction_bits: 4096 };
    pub const EXACT: Self = Self { bits: None, fraction_bits: 340_000 };
    /// In the order in which they are tried.
    pub const ALL: [Self; 3] = [Self::COARSE, Self::FINE, Self::EXACT];
}

/// What is known for certain about a real.
#[derive(Debug, Clone)]
pub(crate) enum Interval {
    Exact(Fraction),
    Between(Bounds),
    /// An infinity or NaN, as from a division by what is exactly 0.
    NotFinite(f64),
    /// Nothing, at this precision.
    Unknown,
}

/// The root of a fraction that is not negative, if that is a fraction too.
fn exact_root(value: &Fraction, degree: usize) -> Option<Fraction> {
    let above = NthRoot::nth_root(&value.numerator().unsigned_abs(), degree);
    let root = Fraction::from_parts(above.into(), NthRoot::nth_root(value.denominator(), degree));
    (root.pow(degree as _) == *value).then_some(root)
}

/// A power of a fraction other than 0, if it is a fraction that is short enough.
fn exact_power(base: &Fraction, exponent: &Fraction, precision: Precision) -> Option<Fraction> {
    let count = i64::try_from(exponent.numerator()).ok()?;
    let degree = usize::try_from(exponent.denominator()).ok().filter(|&degree| degree <= MAX_ROOT)?;
    if degree > 1 && *base < Fraction::ZERO {
        return None;
    }
    let root = if degree == 1 { base.clone() } else { exact_root(base, degree)? };
    if root.bits() == 1 {
        // Powers of 1 and −1 never grow.
        return Some(if count % 2 == 0 { Fraction::ONE } else { root });
    }
    if (root.bits() as u64).saturating_mul(count.unsigned_abs()) > precision.fraction_bits as u64 {
        return None;
    }
    let power = root.pow(count.unsigned_abs() as _);
    Some(if count < 0 { Fraction::ONE / power } else { power })
}

/// The logarithm of a positive fraction to a positive base, if it is a simple fraction.
fn exact_log(value: &Fraction, base: &Fraction, precision: Precision) -> Option<Fraction> {
    let log10 = |x: &Fraction| {
        let (digits, exponent) = Wide::from(x).scientific();
        digits.log10() + exponent as f64
    };
    let guess = log10(value) / log10(base);
    let scaled = |degree: usize| guess * degree as f64;
    let degree = (1..=MAX_ROOT).find(|&degree| (scaled(degree) - scaled(degree).round()).abs() < 1e-6)?;
    let log = Fraction::from(scaled(degree).round() as i64) / Fraction::from(degree);
    (exact_power(base, &log, precision)? == *value).then_some(log)
}

impl From<Option<Bounds>> for Interval {
    fn from(bounds: Option<Bounds>) -> Self {
        bounds.map_or(Self::Unknown, Self::Between)
    }
}

impl Interval {
    pub fn whole(value: i64) -> Self {
        Self::Exact(value.into())
    }

    pub fn pi() -> Self {
        Precision::FINE.bits.and_then(Bounds::pi).into()
    }

    /// A computed figure, which has this relative error.
    pub fn around(value: Wide, error: f64) -> Self {
        if value.is_zero() {
            return Self::whole(0);
        }
        let bounds = || {
            let margin = Bounds::of_wide(value * error.into())?.either_sign();
            Bounds::of_wide(value)?.plus(&margin, Precision::COARSE.bits?)
        };
        bounds().into()
    }

    fn bounds(&self, precision: Precision) -> Option<Bounds> {
        match self {
            Self::Exact(value) => Bounds::of_fraction(value, precision.bits?),
            Self::Between(bounds) => Some(bounds.clone()),
            Self::NotFinite(_) | Self::Unknown => None,
        }
    }

    /// How it compares with 0, if that is known.
    fn sign(&self) -> Option<Ordering> {
        match self {
            Self::Exact(value) => Some(value.cmp(&Fraction::ZERO)),
            Self::Between(bounds) if bounds.is_positive() => Some(Ordering::Greater),
            Self::Between(bounds) if bounds.is_negative() => Some(Ordering::Less),
            Self::Between(bounds) if bounds.is_point() => Some(Ordering::Equal),
            Self::NotFinite(value) => value.partial_cmp(&0.0),
            Self::Between(_) | Self::Unknown => None,
        }
    }

    pub fn is_nan(&self) -> bool {
        matches!(self, Self::NotFinite(value) if value.is_nan())
    }

    /// How the two compare, or nothing if that is not known or either is NaN.
    pub fn order(&self, other: &Self, precision: Precision) -> Option<Ordering> {
        match (self, other) {
            (Self::Exact(a), Self::Exact(b)) => Some(a.cmp(b)),
            (Self::NotFinite(a), Self::NotFinite(b)) => a.partial_cmp(b),
            _ => self.apply(Operator::Subtract, other, precision).sign(),
        }
    }

    /// The ends as fractions, which are equal if the value is exact.
    pub fn to_fractions(&self) -> Option<[Fraction; 2]> {
        match self {
            Self::Exact(value) => Some([value.clone(), value.clone()]),
            Self::Between(bounds) => bounds.to_fractions(),
            Self::NotFinite(_) | Self::Unknown => None,
        }
    }

    /// The greatest whole number that is not above it, if that is known.
    pub fn floor(&self) -> Option<Fraction> {
        if let Self::Between(bounds) = self
            && bounds.is_positive()
            && self.order(&Self::whole(1), Precision::COARSE) == Some(Ordering::Less)
        {
            // It may be too small to write as a fraction.
            return Some(Fraction::ZERO);
        }
        let [low, high] = self.to_fractions()?;
        (low.floor() == high.floor()).then(|| low.floor().into())
    }

    /// A finite value, if it is known well enough.
    pub fn accurate(&self) -> Option<Wide> {
        match self {
            Self::Exact(value) => Some(value.into()),
            Self::Between(bounds) => {
                let (middle, radius) = bounds.middle_and_radius();
                (radius <= middle.abs() * ACCURACY.into()).then_some(middle)
            }
            Self::NotFinite(_) | Self::Unknown => None,
        }
    }

    /// The nearest double, with its error.
    pub fn rounded(&self) -> Rounded {
        match self {
            Self::Exact(exact) => {
                let value = Scalar::to_f64(exact);
                let is_exact = Fraction::try_from(value).is_ok_and(|double| double == *exact);
                if is_exact { Rounded::exact(value) } else { Rounded::nearest(value) }
            }
            Self::Between(bounds) => {
                let (middle, radius) = bounds.middle_and_radius();
                let nearest = Rounded::nearest(middle.to_f64());
                Rounded { error: nearest.error + radius.to_f64(), ..nearest }
            }
            Self::NotFinite(value) => Rounded::nearest(*value),
            Self::Unknown => Rounded::nearest(f64::NAN),
        }
    }

    /// A double that does as this number would beside an infinity, or where a result is not finite.
    fn stand_in(&self, precision: Precision) -> Option<f64> {
        let sign = match self {
            Self::NotFinite(value) => return Some(*value),
            _ => f64::from(self.sign()? as i8),
        };
        // Beyond the sign, only which side of 1 the size lies on can matter.
        let size = match self.order(&Self::whole(sign as i64), precision) {
            Some(Ordering::Equal) => 1.0,
            Some(order) if order.is_gt() == (sign > 0.0) => 2.5,
            _ => 0.5,
        };
        Some(sign * size)
    }

    /// The result of an operation on stand-ins, which holds for the real operands if it is 0, 1 or not finite.
    fn of_stand_ins(result: Option<f64>) -> Self {
        match result {
            Some(value) if !value.is_finite() => Self::NotFinite(value),
            Some(value) if value == 0.0 || value == 1.0 => Self::whole(value as i64),
            _ => Self::Unknown,
        }
    }

    pub fn apply(&self, operator: Operator, other: &Self, precision: Precision) -> Self {
        let by_stand_ins = || {
            let operands = self.stand_in(precision).zip(other.stand_in(precision));
            Self::of_stand_ins(operands.map(|(a, b)| operator.on_doubles(a, b)))
        };
        if matches!(self, Self::Unknown) || matches!(other, Self::Unknown) {
            return Self::Unknown;
        }
        if matches!(operator, Operator::Min | Operator::Max)
            && let Some(order) = self.order(other, precision)
        {
            return if order.is_lt() == (operator == Operator::Min) { self.clone() } else { other.clone() };
        }
        let is_infinite = matches!(self, Self::NotFinite(_)) || matches!(other, Self::NotFinite(_));
        if is_infinite || (operator == Operator::Divide && other.sign() == Some(Ordering::Equal)) {
            return by_stand_ins();
        }
        if let (Self::Exact(a), Self::Exact(b)) = (self, other)
            && a.bits().max(b.bits()) <= precision.fraction_bits
        {
            let exact = match operator {
                Operator::Add => Some(a + b),
                Operator::Subtract => Some(a - b),
                Operator::Multiply => Some(a * b),
                Operator::Divide => Some(a / b),
                Operator::Power if !a.is_zero() => exact_power(a, b, precision),
                Operator::Log if *a > Fraction::ZERO && *b > Fraction::ZERO => exact_log(a, b, precision),
                _ => None,
            };
            if let Some(exact) = exact {
                return Self::Exact(exact);
            }
        }
        match operator {
            Operator::Power if self.sign() == Some(Ordering::Equal) => by_stand_ins(),
            Operator::Power => self.power(other, precision),
            Operator::Log => {
                let base = other.call(Function::Ln, precision);
                self.call(Function::Ln, precision).apply(Operator::Divide, &base, precision)
            }
            _ => self.apply_to_bounds(operator, other, precision).into(),
        }
    }

    fn apply_to_bounds(&self, operator: Operator, other: &Self, precision: Precision) -> Option<Bounds> {
        let bits = precision.bits?;
        let a = self.bounds(precision)?;
        let b = other.bounds(precision)?;
        match operator {
            Operator::Add => a.plus(&b, bits),
            Operator::Subtract => a.plus(&b.negated(), bits),
            Operator::Multiply => a.times(&b, bits),
            Operator::Divide => a.over(&b, bits),
            Operator::Min => Some(a.min(&b)),
            Operator::Max => Some(a.max(&b)),
            Operator::Power | Operator::Log | Operator::Modulo => None,
        }
    }

    fn power(&self, exponent: &Self, precision: Precision) -> Self {
        let is_negative = self.sign() == Some(Ordering::Less);
        match exponent {
            Self::Exact(count)
                if count.is_int()
                    && let Ok(count) = i64::try_from(count.numerator()) =>
            {
                let power = || self.bounds(precision)?.raised(count, precision.bits?);
                power().into()
            }
            Self::Exact(ratio) if is_negative && !ratio.is_int() => Self::NotFinite(f64::NAN),
            _ if is_negative => Self::Unknown,
            _ => {
                let log = self.call(Function::Ln, precision).apply(Operator::Multiply, exponent, precision);
                log.call(Function::Exp, precision)
            }
        }
    }

    pub fn call(&self, function: Function, precision: Precision) -> Self {
        let is_outside_domain =
            matches!(function, Function::Ln | Function::Sqrt) && self.sign() == Some(Ordering::Less);
        if is_outside_domain || self.sign() == Some(Ordering::Equal) {
            return Self::of_stand_ins(self.stand_in(precision).map(|x| function.on_double(x)));
        }
        match (self, function) {
            (Self::NotFinite(x), Function::Atan) if !x.is_nan() => {
                Self::pi().apply(Operator::Divide, &Self::whole(2 * x.signum() as i64), precision)
            }
            (Self::NotFinite(x), _) => Self::of_stand_ins(Some(function.on_double(*x))),
            (Self::Exact(x), Function::Ln) if *x == Fraction::ONE => Self::whole(0),
            (Self::Exact(x), Function::Sqrt) if let Some(root) = exact_root(x, 2) => Self::Exact(root),
            _ => {
                let bounds = || self.bounds(precision)?.call(function, precision.bits?);
                bounds().into()
            }
        }
    }
}
