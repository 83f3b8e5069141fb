//! Doubles with a running bound on their error.

use std::cmp::Ordering;

use super::{ACCURACY, Function, Operator};

/// The relative error of one correctly rounded operation.
const UNIT: f64 = f64::EPSILON / 2.0;
/// The relative error allowed to the system's exponentials, logarithms and trigonometry.
const LIBRARY: f64 = 2.0 * f64::EPSILON;
/// A function's slope bounds its change only while the argument's error is this small beside the scale of its bends.
const LINEAR: f64 = 1e-4;
/// A double below this size fits in an `i64`.
const MAX_INTEGER: f64 = 9e18;

/// The true value is within `error` of `value`. An error that is infinite or NaN settles nothing.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rounded {
    pub value: f64,
    pub error: f64,
}

impl Rounded {
    #[inline(always)]
    pub fn exact(value: f64) -> Self {
        Self { value, error: 0.0 }
    }

    /// A value with a relative error of its own, on top of one that it inherits. It may have underflowed.
    #[inline(always)]
    pub fn inexact(value: f64, relative: f64, inherited: f64) -> Self {
        Self { value, error: inherited + relative * value.abs() + f64::MIN_POSITIVE }
    }

    /// The double that is nearest to some number.
    #[inline(always)]
    pub fn nearest(value: f64) -> Self {
        Self::inexact(value, UNIT, 0.0)
    }

    #[inline(always)]
    pub fn whole(value: i64) -> Self {
        if value.unsigned_abs() <= 1 << 53 { Self::exact(value as f64) } else { Self::nearest(value as f64) }
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.value == 0.0 && self.error == 0.0
    }

    #[inline(always)]
    pub fn is_accurate(self) -> bool {
        self.value.is_finite() && self.error <= ACCURACY * self.value.abs()
    }

    /// How the two compare, or nothing if their errors could change that.
    #[inline]
    pub fn order(self, other: Self) -> Option<Ordering> {
        let error = self.error + other.error;
        let is_clear = error == 0.0 || (self.value - other.value).abs() > 2.0 * error;
        if is_clear { self.value.partial_cmp(&other.value) } else { None }
    }

    /// The floor, or nothing if the error could change it.
    pub fn floor(self) -> Option<i64> {
        let is_clear = self.error == 0.0 || (self.value - self.value.round()).abs() > 2.0 * self.error;
        (is_clear && self.value.abs() < MAX_INTEGER).then(|| self.value.floor() as i64)
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        // Knuth's two-sum gives the rounding error itself, so that an exact sum stays exact.
        let value = self.value + other.value;
        let part = value - self.value;
        let rounding = (self.value - (value - part)) + (other.value - part);
        Self { value, error: self.error + other.error + rounding.abs() }
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        let value = self.value * other.value;
        let inherited = self.value.abs() * other.error + (other.value.abs() + other.error) * self.error;
        if inherited == 0.0 && value == 0.0 && (self.is_zero() || other.is_zero()) {
            return Self::exact(0.0);
        }
        Self::inexact(value, UNIT, inherited)
    }

    #[inline(always)]
    fn over(self, other: Self) -> Self {
        let value = self.value / other.value;
        let least_divisor = (other.value.abs() - other.error).max(0.0);
        if self.is_zero() && least_divisor > 0.0 {
            return Self::exact(0.0);
        }
        Self::inexact(value, UNIT, (self.error + value.abs() * other.error) / least_divisor)
    }

    fn power(self, exponent: Self) -> Self {
        let value = Operator::Power.on_doubles(self.value, exponent.value);
        if exponent.is_zero() || (self.is_zero() && exponent.value > exponent.error) {
            return Self::exact(value);
        }
        let base_error = self.error / self.value.abs();
        let mut log_error = exponent.value.abs() * base_error;
        if exponent.error != 0.0 {
            // This is NaN for a negative base, whose powers depend on whether the exponent is whole.
            log_error += self.value.ln().abs() * exponent.error;
        }
        let is_linear = base_error < LINEAR && log_error < LINEAR;
        Self::inexact(value, LIBRARY, if is_linear { 1.01 * log_error * value.abs() } else { f64::INFINITY })
    }

    #[inline(always)]
    pub fn apply(self, operator: Operator, other: Self) -> Self {
        let value = || operator.on_doubles(self.value, other.value);
        match operator {
            Operator::Add => self.plus(other),
            Operator::Subtract => self.plus(Self { value: -other.value, ..other }),
            Operator::Multiply => self.times(other),
            Operator::Divide => self.over(other),
            Operator::Power => self.power(other),
            Operator::Min | Operator::Max => match self.order(other) {
                Some(order) if order.is_lt() == (operator == Operator::Min) => self,
                Some(_) => other,
                None => Self { value: value(), error: self.error + other.error },
            },
            Operator::Log | Operator::Modulo => {
                let quotient = self.call(Function::Ln).over(other.call(Function::Ln));
                Self { value: value(), error: quotient.error + (value() - quotient.value).abs() }
            }
        }
    }

    pub fn call(self, function: Function) -> Self {
        let value = function.on_double(self.value);
        let size = self.value.abs();
        let (slope, scale) = match function {
            Function::Exp => (value, 1.0),
            Function::Ln => (1.0 / size, size),
            Function::Sqrt => (0.5 / value, size),
            Function::Sin | Function::Cos | Function::Atan => (1.0, f64::INFINITY),
            Function::Tan => (1.0 + value * value, 1.0 / (1.0 + value.abs())),
        };
        let inherited = if self.error < LINEAR * scale { 1.01 * slope * self.error } else { f64::INFINITY };
        Self::inexact(value, LIBRARY, inherited)
    }
}
