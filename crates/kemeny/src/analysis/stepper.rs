//! Taking many steps with one matrix.

use rayon::prelude::*;

use super::powers::Evolve;
use crate::chain::Matrix;
use crate::memory;

/// With fewer entries or steps than this, one thread reads the rows as they lie.
const LEAST_ENTRIES: usize = 40_000;
const LEAST_STEPS: u64 = 16;
/// How many runs of states the threads share out.
const STRIPS: usize = 64;

pub(crate) struct Stepper<'a, E> {
    matrix: &'a Matrix<E>,
    gathering: Option<Gathering<E>>,
}

/// The moves by the state that they enter, so that each thread writes only its own states.
struct Gathering<E> {
    moves_in: Matrix<E>,
    width: usize,
    /// For each strip of that width, the first and the last state that lead into it.
    sources: Vec<(usize, usize)>,
}

impl<'a, E: Evolve> Stepper<'a, E> {
    /// For at most so many steps.
    pub fn new(matrix: &'a Matrix<E>, steps: u64) -> Self {
        let entries = matrix.pattern().entry_count();
        let is_worthwhile =
            !E::EXACT && !matrix.pattern().is_full() && entries >= LEAST_ENTRIES && steps >= LEAST_STEPS;
        let has_room = || memory::require(12.0 * entries as f64, String::new).is_ok();
        Self { matrix, gathering: (is_worthwhile && has_room()).then(|| Gathering::new(matrix)) }
    }

    /// The distribution one step later.
    pub fn step(&self, law: &[E]) -> Vec<E> {
        match &self.gathering {
            Some(gathering) => gathering.step(law),
            None => E::step(self.matrix, law),
        }
    }
}

impl<E: Evolve> Gathering<E> {
    fn new(matrix: &Matrix<E>) -> Self {
        let moves_in = matrix.transposed();
        let size = matrix.size();
        let width = size.div_ceil(STRIPS);
        let sources = |first: usize| {
            let rows = (first..size.min(first + width)).map(|state| moves_in.pattern().row(state));
            let ends = rows.filter_map(|row| Some((*row.first()? as usize, *row.last()? as usize)));
            ends.fold((size, 0), |(least, most), (first, last)| (least.min(first), most.max(last)))
        };
        Self { sources: (0..size).step_by(width).map(sources).collect(), width, moves_in }
    }

    fn step(&self, law: &[E]) -> Vec<E> {
        let first_occupied = law.iter().position(|mass| !mass.is_zero()).unwrap_or(0);
        let last_occupied = law.iter().rposition(|mass| !mass.is_zero()).unwrap_or(0);
        let mut next = vec![E::ZERO; law.len()];
        next.par_chunks_mut(self.width).enumerate().for_each(|(strip, next)| {
            let (first_source, last_source) = self.sources[strip];
            if last_source < first_occupied || first_source > last_occupied {
                return;
            }
            for (state, next) in (strip * self.width..).zip(next) {
                let mut sum = E::ZERO;
                for (from, chance) in self.moves_in.row(state) {
                    sum += law[from].clone() * chance.clone();
                }
                // Masses too small to be accurate would only be slow.
                *next = if sum.to_f64() < f64::MIN_POSITIVE { E::ZERO } else { sum };
            }
        });
        next
    }
}
