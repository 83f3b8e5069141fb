//! A chain as the moves into each of its states.

use std::ops::Range;

use crate::{Scalar, Wide};

/// A network with fewer moves than this is not worth waking another thread for.
const PARALLEL_MOVES: usize = 50_000;
/// Rows up to this long are added up term by term.
const SHORT_ROW: usize = 64;
/// The share of its value that a state keeps in a sweep. Without it, errors go round a nearly closed cycle for ever.
const LAZINESS: f64 = 0.2;
/// A value that is so many times too large keeps none, or a steep law would take many sweeps to fall.
const FAR: f64 = 4.0;

/// What iteration computes in: doubles while they have the range, and otherwise [`Wide`].
pub(super) trait Real: Scalar + Copy + From<f64> + Into<Wide> {
    fn from_wide(value: Wide) -> Self;

    /// Whether the value is positive, and its product with any other such value keeps all its digits.
    fn is_in_range(self) -> bool;
}

impl Real for f64 {
    #[inline]
    fn from_wide(value: Wide) -> Self {
        value.to_f64()
    }

    #[inline]
    fn is_in_range(self) -> bool {
        (1e-140..1e140).contains(&self)
    }
}

impl Real for Wide {
    #[inline]
    fn from_wide(value: Wide) -> Self {
        value
    }

    #[inline]
    fn is_in_range(self) -> bool {
        self.mantissa() > 0.0 && self.mantissa().is_finite()
    }
}

/// A sum that carries the errors of its additions along (Ogita, Rump and Oishi, 2005). After n terms it errs by one
/// rounding of the sum, and n² squared roundings of the terms' sizes.
#[derive(Clone, Copy)]
pub(super) struct Compensated<T> {
    sum: T,
    error: T,
}

impl<T: Real> Compensated<T> {
    pub const ZERO: Self = Self { sum: T::ZERO, error: T::ZERO };

    #[inline(always)]
    pub fn add(&mut self, term: T) {
        let sum = self.sum + term;
        let added = sum - self.sum;
        self.error += (self.sum - (sum - added)) + (term - added);
        self.sum = sum;
    }

    pub fn merge(&mut self, other: Self) {
        self.add(other.sum);
        self.error += other.error;
    }

    #[inline(always)]
    pub fn value(self) -> T {
        self.sum + self.error
    }
}

/// An irreducible chain, with rates that need not sum to 1 and no move from a state to itself. A law x gives each move
/// the flow `x[source] · rate`, and is stationary if as much flows into each state as out of it.
pub(super) struct Network<T> {
    /// Where the moves into each state begin, and where the last state's end.
    pub starts: Vec<usize>,
    pub sources: Vec<u32>,
    pub rates: Vec<T>,
    /// The total rate out of each state.
    pub totals: Vec<T>,
}

impl<T: Real> Network<T> {
    pub fn new(starts: Vec<usize>, sources: Vec<u32>, rates: Vec<T>) -> Self {
        let mut network = Self { starts, sources, rates, totals: Vec::new() };
        network.update_totals();
        network
    }

    pub fn update_totals(&mut self) {
        let mut totals = vec![Compensated::ZERO; self.len()];
        for (&source, &rate) in self.sources.iter().zip(&self.rates) {
            totals[source as usize].add(rate);
        }
        self.totals = totals.into_iter().map(Compensated::value).collect();
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn move_count(&self) -> usize {
        self.sources.len()
    }

    pub fn is_large(&self) -> bool {
        self.move_count() >= PARALLEL_MOVES
    }

    #[inline(always)]
    pub fn span(&self, state: usize) -> Range<usize> {
        self.starts[state]..self.starts[state + 1]
    }

    /// The source and the flow of some moves.
    #[inline(always)]
    pub fn flows<'a>(&'a self, moves: Range<usize>, x: &'a [T]) -> impl Iterator<Item = (usize, T)> + Clone {
        let flow = |(&source, &rate): (&u32, &T)| (source as usize, rate * x[source as usize]);
        self.sources[moves.clone()].iter().zip(&self.rates[moves]).map(flow)
    }

    /// Does some work for two runs of states, which have half of the moves each. The runs do not depend on the number of
    /// threads, and so neither does any result.
    pub fn in_halves<R: Send>(&self, work: impl Fn(Range<usize>) -> R + Sync) -> [R; 2] {
        let middle = self.middle();
        if self.is_large() {
            rayon::join(|| work(0..middle), || work(middle..self.len())).into()
        } else {
            [work(0..middle), work(middle..self.len())]
        }
    }

    fn middle(&self) -> usize {
        self.starts.partition_point(|&start| start < self.move_count() / 2)
    }

    /// Gauss–Seidel sweeps, forwards and backwards in turn. They only average, so every entry stays positive however
    /// small.
    /// In a large network, each half works on its own copy, and sees the other's changes after the sweep.
    pub fn relax(&self, x: &mut [T], copy: &mut Vec<T>, turns: Range<usize>) {
        for turn in turns {
            let is_backward = turn % 2 == 1;
            if !self.is_large() {
                self.sweep(x, 0..self.len(), is_backward);
                continue;
            }
            let middle = self.middle();
            x.clone_into(copy);
            rayon::join(|| self.sweep(x, 0..middle, is_backward), || self.sweep(copy, middle..self.len(), is_backward));
            x[middle..].copy_from_slice(&copy[middle..]);
        }
    }

    fn sweep(&self, x: &mut [T], states: Range<usize>, is_backward: bool) {
        for turn in states.clone() {
            let state = if is_backward { states.end - 1 - (turn - states.start) } else { turn };
            let balanced = self.inflow(state, x) * (T::ONE / self.totals[state]);
            let is_far_above = x[state] > balanced * FAR.into();
            x[state] = if is_far_above { balanced } else { balanced + (x[state] - balanced) * LAZINESS.into() };
        }
    }

    #[inline(always)]
    fn inflow(&self, state: usize, x: &[T]) -> T {
        let moves = self.span(state);
        if moves.len() <= SHORT_ROW {
            return self.flows(moves, x).fold(T::ZERO, |sum, (_, flow)| sum + flow);
        }
        let mut inflow = Compensated::ZERO;
        for first in moves.clone().step_by(SHORT_ROW / 4) {
            let run = first..moves.end.min(first + SHORT_ROW / 4);
            inflow.add(self.flows(run, x).fold(T::ZERO, |sum, (_, flow)| sum + flow));
        }
        inflow.value()
    }
}
