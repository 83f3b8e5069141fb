//! Expressions with their names resolved and their types checked, ready to be evaluated.

use std::cell::Cell;
use std::cmp::Ordering;
use std::sync::Arc;

use kemeny::{Entry, Figures, Fraction, Number, Scalar};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Type {
    Bool,
    Whole,
    Real,
}

/// Where a variable lies in a packed state.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Slot {
    pub word: u32,
    pub shift: u32,
    pub mask: u64,
    pub low: i64,
}

impl Slot {
    #[inline(always)]
    pub fn offset(self, state: &[u64]) -> u64 {
        state[self.word as usize] >> self.shift & self.mask
    }

    #[inline(always)]
    pub fn get(self, state: &[u64]) -> i64 {
        self.offset(state) as i64 + self.low
    }

    #[inline(always)]
    pub fn set(self, state: &mut [u64], value: i64) {
        state[self.word as usize] ^= (self.offset(state) ^ (value - self.low) as u64) << self.shift;
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Modulo,
    Min,
    Max,
    Log,
}

/// Booleans and integers are evaluated by [`Node::whole`], and a boolean is 0 or 1.
#[derive(Debug, Clone)]
pub(crate) enum Node {
    Whole(i64),
    /// With the fraction, if it is rational.
    Real(f64, Option<Arc<Fraction>>),
    Variable(Slot),
    /// Whether a variable has a value.
    Is(Slot, i64),
    /// A formula's real argument.
    Argument(usize),
    /// The result of a property, by state.
    Holds(Arc<[bool]>),
    Figures(Figures),
    Not(Box<Node>),
    All(Vec<Node>),
    Any(Vec<Node>),
    /// Whether they are less, equal or greater makes it true; and whether they are real.
    Compare([bool; 3], bool, Box<[Node; 2]>),
    /// Pairs of a condition and its value, and then the last value.
    Choose(Vec<Node>),
    Run(Box<Node>, Vec<(Operator, Node)>),
    /// An integer as a real.
    Widen(Box<Node>),
    Floor(Box<Node>),
    Function(fn(f64) -> f64, Box<Node>),
}

/// What expressions are evaluated in. A fault is noted, and evaluation goes on with 0.
#[derive(Default)]
pub(crate) struct Frame<'a> {
    pub state: &'a [u64],
    pub index: usize,
    pub arguments: &'a [f64],
    pub fault: Cell<Option<&'static str>>,
}

impl<'a> Frame<'a> {
    pub fn at(state: &'a [u64], index: usize) -> Self {
        Self { state, index, ..Self::default() }
    }

    #[cold]
    fn fail<T>(&self, fault: &'static str, value: T) -> T {
        self.fault.set(self.fault.get().or(Some(fault)));
        value
    }
}

/// The arithmetic of reals.
pub(crate) trait Real: Entry {
    fn constant(float: f64, exact: Option<&Fraction>) -> Option<Self>;
    fn whole(value: i64) -> Self;
    fn floor(&self) -> Option<i64>;
    fn power(self, exponent: Self) -> Option<Self>;
}

impl Real for f64 {
    #[inline(always)]
    fn constant(float: f64, _: Option<&Fraction>) -> Option<Self> {
        Some(float)
    }

    #[inline(always)]
    fn whole(value: i64) -> Self {
        value as f64
    }

    fn floor(&self) -> Option<i64> {
        (self.abs() < 9e18).then(|| f64::floor(*self) as i64)
    }

    #[inline]
    fn power(self, exponent: Self) -> Option<Self> {
        Some(if exponent == 2.0 { self * self } else { self.powf(exponent) })
    }
}

impl Real for Fraction {
    fn constant(_: f64, exact: Option<&Fraction>) -> Option<Self> {
        exact.cloned()
    }

    fn whole(value: i64) -> Self {
        value.into()
    }

    fn floor(&self) -> Option<i64> {
        Fraction::floor(self).try_into().ok()
    }

    fn power(self, exponent: Self) -> Option<Self> {
        let count = Real::floor(&exponent)
            .filter(|count| exponent.is_int() && (self.bits() as u64).saturating_mul(count.unsigned_abs()) < 300_000)?;
        let power = self.pow(count.unsigned_abs() as _);
        if count >= 0 { Some(power) } else { (!power.is_zero()).then(|| Self::ONE / power) }
    }
}

/// A comparison or a rounding that is this near to a tie is made in fractions.
const NEAR: f64 = 1e-9;
const IRRATIONAL: &str = "this has no value in fractions; leave out --exact";

impl Operator {
    #[inline(always)]
    fn on_wholes(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Power => a.checked_pow(b.try_into().ok()?),
            Self::Modulo => a.checked_rem_euclid(b),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::Divide | Self::Log => None,
        }
    }

    #[inline(always)]
    pub fn on_reals<E: Real>(self, a: E, b: E) -> Option<E> {
        let value = match self {
            Self::Add => Some(a + b),
            Self::Subtract => Some(a - b),
            Self::Multiply => Some(a * b),
            Self::Divide => (!E::EXACT || !b.is_zero()).then(|| a / b),
            Self::Power => a.power(b),
            Self::Min | Self::Max => Some(match a.partial_cmp(&b) {
                Some(order) if order.is_lt() == (self == Self::Min) => a,
                Some(_) => b,
                None => a + b,
            }),
            Self::Log => {
                let log = a.to_f64().ln() / b.to_f64().ln();
                let whole = E::whole(log.round() as i64);
                let is_whole = (log - log.round()).abs() < NEAR && b.power(whole.clone()) == Some(a);
                if is_whole { Some(whole) } else { E::constant(log, None) }
            }
            Self::Modulo => None,
        };
        value.filter(|value| value.bits() < 300_000)
    }
}

/// Whether rounding could have put these in the wrong order.
fn are_near<E: Real>(a: &E, b: &E) -> bool {
    !E::EXACT && (a.to_f64() - b.to_f64()).abs() <= NEAR * a.to_f64().abs().max(1.0)
}

impl Node {
    #[inline(always)]
    pub fn holds<E: Real>(&self, frame: &Frame) -> bool {
        self.whole::<E>(frame) != 0
    }

    #[inline(always)]
    pub fn whole<E: Real>(&self, frame: &Frame) -> i64 {
        match self {
            Self::Whole(value) => *value,
            Self::Variable(slot) => slot.get(frame.state),
            Self::Is(slot, value) => (slot.get(frame.state) == *value).into(),
            _ => self.compound::<E>(frame),
        }
    }

    pub fn chosen<'a, E: Real>(parts: &'a [Self], frame: &Frame) -> &'a Self {
        parts.chunks_exact(2).find(|pair| pair[0].holds::<E>(frame)).map_or(&parts[parts.len() - 1], |pair| &pair[1])
    }

    fn compound<E: Real>(&self, frame: &Frame) -> i64 {
        match self {
            Self::Holds(holds) => holds[frame.index].into(),
            Self::Not(inner) => 1 - inner.whole::<E>(frame),
            Self::All(parts) => parts.iter().all(|part| part.holds::<E>(frame)).into(),
            Self::Any(parts) => parts.iter().any(|part| part.holds::<E>(frame)).into(),
            Self::Compare(outcomes, are_real, pair) => {
                let order = if *are_real {
                    let (a, b) = (pair[0].real::<E>(frame), pair[1].real::<E>(frame));
                    let exactly = || Some(pair[0].exactly(frame)?.cmp(&pair[1].exactly(frame)?));
                    are_near(&a, &b).then(exactly).flatten().or_else(|| a.partial_cmp(&b))
                } else {
                    Some(pair[0].whole::<E>(frame).cmp(&pair[1].whole::<E>(frame)))
                };
                order.map_or(outcomes[0] && outcomes[2], |order: Ordering| outcomes[(order as i8 + 1) as usize]).into()
            }
            Self::Choose(parts) => Self::chosen::<E>(parts, frame).whole::<E>(frame),
            Self::Run(first, rest) => rest.iter().fold(first.whole::<E>(frame), |value, (operator, next)| {
                operator.on_wholes(value, next.whole::<E>(frame)).unwrap_or_else(|| {
                    frame.fail("an integer overflows, or has a negative exponent or a modulus of 0", 0)
                })
            }),
            Self::Floor(inner) => {
                let value = inner.real::<E>(frame);
                let exact = are_near(&value, &E::whole(value.to_f64().round() as i64)).then(|| inner.exactly(frame));
                exact
                    .flatten()
                    .map_or_else(|| value.floor(), |exact| Real::floor(&exact))
                    .unwrap_or_else(|| frame.fail("this is too large to round", 0))
            }
            _ => frame.fail("this is not an integer", 0),
        }
    }

    pub fn real<E: Real>(&self, frame: &Frame) -> E {
        let value = match self {
            Self::Real(float, exact) => E::constant(*float, exact.as_deref()),
            Self::Argument(rank) => E::constant(frame.arguments[*rank], None),
            Self::Figures(figures) => match figures.get(frame.index) {
                Number::Exact(exact) => E::constant(Scalar::to_f64(&*exact), Some(&exact)),
                other => E::constant(other.to_f64(), None),
            },
            Self::Choose(parts) => Some(Self::chosen::<E>(parts, frame).real(frame)),
            Self::Run(first, rest) => rest
                .iter()
                .try_fold(first.real::<E>(frame), |value, (operator, next)| operator.on_reals(value, next.real(frame))),
            Self::Widen(inner) => Some(E::whole(inner.whole::<E>(frame))),
            Self::Function(function, inner) => E::constant(function(inner.real::<E>(frame).to_f64()), None),
            _ => None,
        };
        value.unwrap_or_else(|| frame.fail(IRRATIONAL, E::ZERO))
    }

    /// The value in fractions, if it has one.
    #[cold]
    pub fn exactly(&self, frame: &Frame) -> Option<Fraction> {
        let frame = Frame { fault: Cell::default(), ..*frame };
        Some(self.real(&frame)).filter(|_| frame.fault.get().is_none())
    }

    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::Not(inner) | Self::Widen(inner) | Self::Floor(inner) | Self::Function(_, inner) => vec![inner],
            Self::All(parts) | Self::Any(parts) | Self::Choose(parts) => parts.iter().collect(),
            Self::Compare(_, _, pair) => pair.iter().collect(),
            Self::Run(first, rest) => [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Whole(_) | Self::Real(..))
    }

    /// Adds the variables that are read.
    pub fn slots(&self, found: &mut Vec<Slot>) {
        match self {
            Self::Variable(slot) | Self::Is(slot, _) if !found.contains(slot) => found.push(*slot),
            _ => self.children().into_iter().for_each(|child| child.slots(found)),
        }
    }

    /// The conditions that must all hold.
    pub fn conjuncts(self) -> Vec<Self> {
        match self {
            Self::All(parts) => parts.into_iter().flat_map(Self::conjuncts).collect(),
            Self::Whole(1) => Vec::new(),
            other => vec![other],
        }
    }
}
