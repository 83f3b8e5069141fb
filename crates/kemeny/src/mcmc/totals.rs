//! What the sweeps of one batch add up to.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What is known of the values that a figure takes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Kind {
    /// It can only be 0 or 1.
    Event,
    /// It has been nothing else so far.
    ZeroOrOne,
    Number,
}

/// What the sweeps of one batch add up to.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Totals {
    lanes: usize,
    /// By figure, and then by chain.
    pub(super) sums: Vec<f64>,
    /// By figure, as are the kinds. There are none of either if the figures are all indicators.
    pub(super) squares: Vec<f64>,
    pub(super) kinds: Vec<Kind>,
    /// By chain, if there is a witness.
    pub(super) witness: Vec<f64>,
    pub(super) witness_squares: f64,
    /// Whether some chain was outside the target's support.
    pub(super) is_outside_support: bool,
}

impl fmt::Debug for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Totals").field("lanes", &self.lanes).field("sums", &self.sums).finish_non_exhaustive()
    }
}

impl Totals {
    pub(super) fn new(lanes: usize) -> Self {
        Self { lanes, ..Self::default() }
    }

    /// Adds one chain's figure, for so many sweeps.
    #[inline]
    pub fn add(&mut self, figure: usize, lane: usize, value: f64, sweeps: f64) {
        let kind = if value == 0.0 || value == 1.0 { Kind::ZeroOrOne } else { Kind::Number };
        self.add_of_kind(kind, figure, lane, value, sweeps);
    }

    /// Adds whether something happened in one chain, for so many sweeps. Such a figure gets an error even if the event
    /// never happens.
    #[inline]
    pub fn add_event(&mut self, figure: usize, lane: usize, happened: bool, sweeps: f64) {
        self.add_of_kind(Kind::Event, figure, lane, happened.into(), sweeps);
    }

    #[inline]
    fn add_of_kind(&mut self, kind: Kind, figure: usize, lane: usize, value: f64, sweeps: f64) {
        if figure >= self.squares.len() {
            self.squares.resize(figure + 1, 0.0);
            self.kinds.resize(figure + 1, Kind::Event);
            self.indicators(figure + 1);
        }
        self.sums[figure * self.lanes + lane] += value * sweeps;
        self.squares[figure] += value * value * sweeps;
        self.kinds[figure] = self.kinds[figure].max(kind);
    }

    /// Adds a number that shows where a chain is, such as its log-weight. It is not reported, but the chains must agree
    /// on it, which catches a slow chain whose figures happen to look settled.
    #[inline]
    pub fn add_witness(&mut self, lane: usize, value: f64, sweeps: f64) {
        self.witness.resize(self.lanes, 0.0);
        self.witness[lane] += value * sweeps;
        self.witness_squares += value * value * sweeps;
    }

    /// The sums of this many figures that are 0 or 1, by figure and then by chain.
    pub fn indicators(&mut self, figures: usize) -> &mut [f64] {
        self.sums.resize(figures * self.lanes, 0.0);
        &mut self.sums
    }

    pub(super) fn merge(&mut self, other: &Self) {
        let lists =
            [(&mut self.sums, &other.sums), (&mut self.squares, &other.squares), (&mut self.witness, &other.witness)];
        for (sum, more) in lists.into_iter().flat_map(|(sums, more)| sums.iter_mut().zip(more)) {
            *sum += more;
        }
        for (kind, &other) in self.kinds.iter_mut().zip(&other.kinds) {
            *kind = other.max(*kind);
        }
        self.witness_squares += other.witness_squares;
        self.is_outside_support |= other.is_outside_support;
    }
}
