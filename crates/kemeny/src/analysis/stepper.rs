//! Taking many steps with one matrix.
//!
//! Moves are kept by the strip of states that they enter, so that each thread writes only its own states. On a lattice or
//! a queue the moves into a strip lie on a few diagonals, which vector instructions take whole.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use super::powers::Evolve;
use crate::chain::Matrix;
use crate::memory;
use crate::vector::vectorised;

/// With fewer entries or steps than this, the rows are read as they lie.
const LEAST_ENTRIES: usize = 4000;
const LEAST_STEPS: u64 = 16;
/// The states of a strip, whose sums fit the nearest cache.
const WIDTH: usize = 1 << 11;
/// A strip is kept by diagonals if it has no more than so many, and a third of their entries are moves.
const MOST_DIAGONALS: usize = 32;
/// A step that costs less than so many entries of rows is not worth waking other threads for.
const PARALLEL_COST: usize = 30_000;
/// How many entries of diagonals cost as much as one of a row.
const DIAGONAL_SPEED: usize = 4;

pub(crate) struct Stepper<'a, E> {
    matrix: &'a Matrix<E>,
    /// None if the rows are read as they lie.
    strips: Vec<Strip<E>>,
    is_parallel: bool,
}

struct Strip<E> {
    /// From the first state that leads into the strip to the last.
    sources: Range<usize>,
    moves: Moves<E>,
}

enum Moves<E> {
    /// Some rows of the transposed matrix.
    Rows(Matrix<E>, Range<usize>),
    Diagonals(Vec<Diagonal<E>>),
}

/// The chances of moving from each of a run of states to each of a run in the strip.
struct Diagonal<E> {
    first_source: usize,
    first_place: usize,
    chances: Vec<E>,
}

impl<'a, E: Evolve> Stepper<'a, E> {
    /// For at most so many steps.
    pub fn new(matrix: &'a Matrix<E>, steps: u64) -> Self {
        let size = matrix.size();
        let entries = matrix.pattern().entry_count();
        let is_worthwhile =
            !E::EXACT && !matrix.pattern().is_full() && entries >= LEAST_ENTRIES && steps >= LEAST_STEPS;
        if !is_worthwhile || memory::require(36.0 * entries as f64, String::new).is_err() {
            return Self { matrix, strips: Vec::new(), is_parallel: false };
        }
        let moves_in = matrix.transposed();
        let strip = |first: usize| Strip::new(&moves_in, first..size.min(first + WIDTH));
        let strips: Vec<Strip<E>> = (0..size).into_par_iter().step_by(WIDTH).map(strip).collect();
        let is_parallel = strips.iter().map(Strip::cost).sum::<usize>() >= PARALLEL_COST;
        Self { matrix, strips, is_parallel }
    }

    /// The distribution one step later.
    pub fn step(&self, law: &[E]) -> Vec<E> {
        if self.strips.is_empty() {
            return E::step(self.matrix, law);
        }
        let first_occupied = law.iter().position(|mass| !mass.is_zero()).unwrap_or(0);
        let last_occupied = law.iter().rposition(|mass| !mass.is_zero()).unwrap_or(0);
        let step = |(next, strip): (&mut [E], &Strip<E>)| {
            if strip.sources.start <= last_occupied && first_occupied < strip.sources.end {
                strip.step(law, next);
            }
        };
        let mut next = vec![E::ZERO; law.len()];
        if self.is_parallel {
            next.par_chunks_mut(WIDTH).zip(&self.strips).for_each(step);
        } else {
            next.chunks_mut(WIDTH).zip(&self.strips).for_each(step);
        }
        next
    }
}

impl<E: Evolve> Strip<E> {
    fn new(moves_in: &Matrix<E>, states: Range<usize>) -> Self {
        let sources = || states.clone().flat_map(|state| moves_in.pattern().row(state)).map(|&from| from as usize);
        let sources = sources().min().unwrap_or(0)..sources().max().map_or(0, |last| last + 1);
        let diagonals = diagonals(moves_in, states.clone());
        Self { sources, moves: diagonals.map_or_else(|| Moves::Rows(moves_in.clone(), states), Moves::Diagonals) }
    }

    fn cost(&self) -> usize {
        match &self.moves {
            Moves::Rows(moves_in, states) => states.clone().map(|state| moves_in.values(state).len()).sum(),
            Moves::Diagonals(all) => all.iter().map(|diagonal| diagonal.chances.len()).sum::<usize>() / DIAGONAL_SPEED,
        }
    }

    /// Adds to `next` what flows into the strip. Either way, each sum is in the order of its sources.
    fn step(&self, law: &[E], next: &mut [E]) {
        vectorised(
            #[inline(always)]
            || {
                match &self.moves {
                    Moves::Rows(moves_in, states) => {
                        for (state, sum) in states.clone().zip(next.iter_mut()) {
                            for (from, chance) in moves_in.row(state) {
                                *sum += law[from].clone() * chance.clone();
                            }
                        }
                    }
                    Moves::Diagonals(diagonals) => {
                        for Diagonal { first_source, first_place, chances } in diagonals {
                            let terms = law[*first_source..].iter().zip(chances);
                            for (sum, (mass, chance)) in next[*first_place..].iter_mut().zip(terms) {
                                *sum += mass.clone() * chance.clone();
                            }
                        }
                    }
                }
                // Masses too small to be accurate would only be slow.
                for mass in next {
                    *mass = if mass.to_f64() < f64::MIN_POSITIVE { E::ZERO } else { mass.clone() };
                }
            },
        );
    }
}

/// The moves into some states by diagonals, if that pays.
fn diagonals<E: Evolve>(moves_in: &Matrix<E>, states: Range<usize>) -> Option<Vec<Diagonal<E>>> {
    let mut by_offset: BTreeMap<isize, Diagonal<E>> = BTreeMap::new();
    let mut moves = 0;
    for (place, state) in states.enumerate() {
        for (from, chance) in moves_in.row(state) {
            let new = || Diagonal { first_source: from, first_place: place, chances: Vec::new() };
            let diagonal = by_offset.entry(from as isize - state as isize).or_insert_with(new);
            diagonal.chances.resize(place - diagonal.first_place, E::ZERO);
            diagonal.chances.push(chance.clone());
            moves += 1;
            if by_offset.len() > MOST_DIAGONALS {
                return None;
            }
        }
    }
    let entries: usize = by_offset.values().map(|diagonal| diagonal.chances.len()).sum();
    (entries <= 3 * moves).then(|| by_offset.into_values().collect())
}
