//! Expressions with their names resolved and their types checked, ready to be evaluated.

use std::sync::Arc;

use kemeny::{Figures, Fraction};

use crate::arithmetic::{Function, Interval, Operator, Rounded};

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

/// Booleans and integers are evaluated by [`Node::whole`], and a boolean is 0 or 1.
#[derive(Debug, Clone)]
pub(crate) enum Node {
    Whole(i64),
    /// A constant as a double, and in all the digits that are known of it.
    Real(Rounded, Arc<Interval>),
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
    Function(Function, Box<Node>),
}

impl Node {
    pub fn real(value: Interval) -> Self {
        Self::Real(value.rounded(), Arc::new(value))
    }

    pub fn exact(value: Fraction) -> Self {
        Self::real(Interval::Exact(value))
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

    /// Whether it or any part of it passes a test.
    pub fn contains(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.contains(test))
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Whole(_) | Self::Real(..))
    }

    /// Adds the variables that are read.
    pub fn slots(&self, found: &mut Vec<Slot>) {
        match self {
            Self::Variable(slot) | Self::Is(slot, _) if !found.contains(slot) => found.push(*slot),
            _ => {
                for child in self.children() {
                    child.slots(found);
                }
            }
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
