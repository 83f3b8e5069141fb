//! The values of expressions. Rounding decides none of them: what cannot be settled is a fault.

use std::cell::Cell;
use std::cmp::Ordering;

use kemeny::{Fraction, Number, Scalar, Wide};

use crate::arithmetic::{ACCURACY, Interval, Precision, Rounded};
use crate::node::Node;

pub(crate) const UNSETTLED: &str = "this is so near to 0 or to a tie that 385 digits cannot settle it; \
    if it is exactly that, write it without the irrational terms that cancel";
pub(crate) const UNDERFLOW: &str = "a number is below the range of floating point; use `exact`";
const OVERFLOW: &str = "a number is above the range of floating point; use `exact`";
pub(crate) const IRRATIONAL: &str = "this has no value in fractions; leave out `exact`";

/// The advice when fractions were not asked for, but were tried because rounding could have decided a property.
pub(crate) const ASK_FOR_RARE_EVENT: &str = "ask for a rare event itself, not for 1 less its opposite";

/// Arithmetic on computed figures may magnify their relative error by this factor.
pub(crate) const MAX_LOSS: f64 = 1e3;

/// What expressions are evaluated in. A fault is noted, and evaluation goes on with 0.
#[derive(Default)]
pub(crate) struct Frame<'a> {
    pub state: &'a [u64],
    pub index: usize,
    pub arguments: &'a [f64],
    /// The relative error of computed figures, by which comparisons are judged.
    pub figure_error: f64,
    /// The precision of an evaluation that is under way. Conditions within it keep to that precision, since trying
    /// each again at every level would take exponential time.
    pub precision: Option<Precision>,
    pub fault: Cell<Option<&'static str>>,
}

impl<'a> Frame<'a> {
    pub fn at(state: &'a [u64], index: usize) -> Self {
        Self { state, index, ..Self::default() }
    }

    #[cold]
    pub fn fail<T>(&self, fault: &'static str, value: T) -> T {
        self.fault.set(self.fault.get().or(Some(fault)));
        value
    }

    /// The first result that more digits give.
    #[cold]
    fn refine<T>(&self, attempt: impl Fn(&Frame, Precision) -> Option<T>) -> Option<T> {
        if let Some(precision) = self.precision {
            return attempt(self, precision).or_else(|| self.fail(UNSETTLED, None));
        }
        for precision in Precision::ALL {
            let frame = Frame { precision: Some(precision), fault: Cell::default(), ..*self };
            let result = attempt(&frame, precision);
            match frame.fault.get() {
                None if result.is_some() => return result,
                None | Some(UNSETTLED) => {}
                Some(fault) => return self.fail(fault, None),
            }
        }
        self.fail(UNSETTLED, None)
    }
}

/// The value of a real, to within [`ACCURACY`].
pub(crate) enum Value {
    Finite(Wide),
    /// An infinity or NaN.
    NotFinite(f64),
}

impl Node {
    #[inline(always)]
    pub fn holds(&self, frame: &Frame) -> bool {
        self.whole(frame) != 0
    }

    #[inline(always)]
    pub fn whole(&self, frame: &Frame) -> i64 {
        match self {
            Self::Whole(value) => *value,
            Self::Variable(slot) => slot.get(frame.state),
            Self::Is(slot, value) => (slot.get(frame.state) == *value).into(),
            _ => self.compound(frame),
        }
    }

    fn chosen<'a>(parts: &'a [Self], frame: &Frame) -> &'a Self {
        let (cases, _) = parts.as_chunks();
        cases.iter().find(|[condition, _]| condition.holds(frame)).map_or(&parts[parts.len() - 1], |[_, value]| value)
    }

    fn compound(&self, frame: &Frame) -> i64 {
        match self {
            Self::Holds(holds) => holds[frame.index].into(),
            Self::Not(inner) => 1 - inner.whole(frame),
            Self::All(parts) => parts.iter().all(|part| part.holds(frame)).into(),
            Self::Any(parts) => parts.iter().any(|part| part.holds(frame)).into(),
            Self::Compare(outcomes, are_real, pair) => {
                let order = if *are_real {
                    pair[0].order(&pair[1], frame)
                } else {
                    Some(pair[0].whole(frame).cmp(&pair[1].whole(frame)))
                };
                order.map_or(outcomes[0] && outcomes[2], |order| outcomes[(order as i8 + 1) as usize]).into()
            }
            Self::Choose(parts) => Self::chosen(parts, frame).whole(frame),
            Self::Run(first, rest) => rest.iter().fold(first.whole(frame), |value, (operator, next)| {
                operator.on_wholes(value, next.whole(frame)).unwrap_or_else(|| {
                    frame.fail("an integer overflows, or has a negative exponent or a modulus of 0", 0)
                })
            }),
            Self::Floor(inner) => inner.floor(frame).unwrap_or_else(|| frame.fail("this is too large to round", 0)),
            _ => frame.fail("this is not an integer", 0),
        }
    }

    /// How two reals compare. Nothing if either is NaN.
    #[inline(never)]
    fn order(&self, other: &Self, frame: &Frame) -> Option<Ordering> {
        if frame.precision.is_none()
            && let Some(order) = self.compared(frame).order(other.compared(frame))
        {
            return Some(order);
        }
        let attempt = |frame: &Frame, precision| {
            let a = self.interval(frame, frame.figure_error, precision);
            let b = other.interval(frame, frame.figure_error, precision);
            if a.is_nan() || b.is_nan() { Some(None) } else { a.order(&b, precision).map(Some) }
        };
        frame.refine(attempt).flatten()
    }

    #[inline(never)]
    fn floor(&self, frame: &Frame) -> Option<i64> {
        if frame.precision.is_none()
            && let Some(floor) = self.compared(frame).floor()
        {
            return Some(floor);
        }
        let attempt = |frame: &Frame, precision| match self.interval(frame, frame.figure_error, precision) {
            Interval::NotFinite(_) => Some(None),
            interval => interval.floor().map(|floor| floor.numerator().try_into().ok()),
        };
        frame.refine(attempt).flatten()
    }

    /// A real in doubles, as it is compared or rounded.
    fn compared(&self, frame: &Frame) -> Rounded {
        let rounded = self.rounded(frame, frame.figure_error);
        // Real arguments are random points of an integral, to which ties add nothing.
        if frame.arguments.is_empty() { rounded } else { Rounded::exact(rounded.value) }
    }

    /// A real in doubles, if computed figures have this relative error.
    #[inline(always)]
    pub fn rounded(&self, frame: &Frame, figure_error: f64) -> Rounded {
        match self {
            Self::Real(rounded, _) => *rounded,
            _ => self.rounded_compound(frame, figure_error),
        }
    }

    fn rounded_compound(&self, frame: &Frame, figure_error: f64) -> Rounded {
        match self {
            Self::Argument(index) => Rounded::exact(frame.arguments[*index]),
            Self::Figures(figures) => match figures.get(frame.index) {
                figure if figure.is_zero() => Rounded::exact(0.0),
                Number::Float(figure) => Rounded::inexact(figure.to_f64(), figure_error, 0.0),
                figure => Rounded::nearest(figure.to_f64()),
            },
            Self::Choose(parts) => Self::chosen(parts, frame).rounded(frame, figure_error),
            Self::Run(first, rest) => {
                let mut value = first.rounded(frame, figure_error);
                for (operator, next) in rest {
                    value = value.apply(*operator, next.rounded(frame, figure_error));
                }
                value
            }
            Self::Widen(inner) => Rounded::whole(inner.whole(frame)),
            Self::Function(function, inner) => inner.rounded(frame, figure_error).call(*function),
            _ => frame.fail("this is not a number", Rounded::exact(0.0)),
        }
    }

    /// A real at a precision, if computed figures have this relative error.
    pub fn interval(&self, frame: &Frame, figure_error: f64, precision: Precision) -> Interval {
        let of = |node: &Self| node.interval(frame, figure_error, precision);
        let of_number = |number: Number, error: f64| match number {
            Number::Exact(exact) => Interval::Exact((*exact).clone()),
            Number::Float(value) => Interval::around(value, error),
            other => Interval::NotFinite(other.to_f64()),
        };
        match self {
            Self::Real(_, interval) => (**interval).clone(),
            Self::Argument(index) => of_number(frame.arguments[*index].into(), 0.0),
            Self::Figures(figures) => of_number(figures.get(frame.index), figure_error),
            Self::Choose(parts) => of(Self::chosen(parts, frame)),
            Self::Run(first, rest) => {
                let mut value = of(first);
                for (operator, next) in rest {
                    value = value.apply(*operator, &of(next), precision);
                }
                value
            }
            Self::Widen(inner) => Interval::whole(inner.whole(frame)),
            Self::Function(function, inner) => of(inner).call(*function, precision),
            _ => Interval::Unknown,
        }
    }

    /// A real in floating point, with any exponent.
    pub fn value(&self, frame: &Frame) -> Value {
        // With this error, figures use up the whole accuracy just where they lose too much of their own.
        let figure_error = ACCURACY / MAX_LOSS;
        let rounded = self.rounded(frame, figure_error);
        if rounded.is_accurate() {
            return Value::Finite(rounded.value.into());
        }
        let attempt = |frame: &Frame, precision| match self.interval(frame, figure_error, precision) {
            Interval::NotFinite(value) => Some(Value::NotFinite(value)),
            interval => interval.accurate().map(Value::Finite),
        };
        frame.refine(attempt).unwrap_or(Value::Finite(Wide::ZERO))
    }

    /// A real as a double. A finite value outside a double's range is a fault.
    pub fn double(&self, frame: &Frame) -> f64 {
        match self.value(frame) {
            Value::NotFinite(value) => value,
            Value::Finite(value) if value.is_zero() || value.to_f64().is_normal() => value.to_f64(),
            Value::Finite(value) => frame.fail(if value.abs() < Scalar::ONE { UNDERFLOW } else { OVERFLOW }, 0.0),
        }
    }

    /// A real as a fraction. It is a fault if there is none.
    pub fn fraction(&self, frame: &Frame) -> Fraction {
        match self.interval(frame, 0.0, Precision::EXACT) {
            Interval::Exact(value) => value,
            _ => frame.fail(IRRATIONAL, Fraction::ZERO),
        }
    }
}
