//! A block's moves, sorted so that stepping it waits little for memory.
//!
//! On a random graph nearly every move misses the cache, whether it is fetched by row or by column. So moves are kept by
//! the strip of states that they enter, whose sums fit the cache, and within a strip by the state left, so that the
//! iterate is read in order.

use rayon::prelude::*;

use crate::groups::Groups;
use crate::solve::Block;
use crate::{Result, memory};

/// A state's x and v, which share a cache line.
pub(super) type Pair = [f64; 2];

const MOST_WIDTH: usize = 1 << 15;
const LEAST_STRIPS: usize = 32;
/// An entry of the iterate is asked for so many moves before it is needed.
const AHEAD: usize = 16;
const ROWS: usize = 1 << 16;
/// A strip in which some state has more terms than this carries the errors of its sums along.
const FEW_TERMS: u32 = 64;

/// Its ends count from its tile's corner.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Move {
    from: u16,
    to: u16,
    chance: f64,
}

pub(super) struct Tiles {
    /// The states of a strip.
    pub width: usize,

    /// For each run of [`ROWS`] rows, its moves by strip.
    runs: Vec<Groups<Move>>,
    /// For each strip, the most moves into one state.
    most_terms: Vec<u32>,
}

impl Tiles {
    pub fn new(block: Block<f64>) -> Result<Self> {
        let size = block.len();
        memory::require(12.0 * block.entry_count() as f64 + 64.0 * size as f64, || {
            format!("iterating on {size} states")
        })?;
        let width = size.div_ceil(LEAST_STRIPS).next_power_of_two().min(MOST_WIDTH);
        let strips = size.div_ceil(width);
        let shift = width.ilog2();
        let run = |first: usize| {
            let moves = move |from: usize| {
                let place = move |to: usize, chance| Move {
                    from: (from - first) as u16,
                    to: (to & (width - 1)) as u16,
                    chance,
                };
                block.inner(from).map(move |(to, &chance)| (to >> shift, place(to, chance)))
            };
            Groups::by_key(strips, (first..size.min(first + ROWS)).flat_map(moves))
        };
        let runs: Vec<_> = (0..size).into_par_iter().step_by(ROWS).map(run).collect();
        let most_terms = |strip: usize| {
            let mut terms = vec![0; width];
            runs.iter().flat_map(|run| run.get(strip)).for_each(|step| terms[usize::from(step.to)] += 1);
            terms.into_iter().max().unwrap_or(0)
        };
        Ok(Self { width, most_terms: (0..strips).into_par_iter().map(most_terms).collect(), runs })
    }

    /// As many plain additions would err no less than any sum of [`Self::inflows`] does.
    pub fn additions(&self) -> usize {
        let most = self.most_terms.iter().copied().max().unwrap_or(0);
        // A compensated sum of n terms errs by one rounding and n² squared ones (Ogita, Rump and Oishi, 2005).
        most.min(FEW_TERMS) as usize + (f64::from(most).powi(2) * f64::EPSILON) as usize
    }

    #[inline(always)]
    fn each_term(&self, strip: usize, now: &[Pair], mut add: impl FnMut(usize, Pair)) {
        for (run, now) in self.runs.iter().zip(now.chunks(ROWS)) {
            let moves = run.get(strip);
            for (index, &Move { from, to, chance }) in moves.iter().enumerate() {
                if let Some(later) = moves.get(index + AHEAD) {
                    prefetch_index::prefetch_index(now, later.from.into());
                }
                add(to.into(), now[usize::from(from)].map(|value| chance * value));
            }
        }
    }

    /// What the other states send to each state of a strip.
    pub fn inflows(&self, strip: usize, now: &[Pair], sums: &mut [Pair]) {
        sums.fill([0.0; 2]);
        if self.most_terms[strip] <= FEW_TERMS {
            return self.each_term(strip, now, |to, term| sums[to] = [0, 1].map(|lane| sums[to][lane] + term[lane]));
        }
        let mut errors = vec![[0.0; 2]; sums.len()];
        self.each_term(strip, now, |to, terms| {
            for ((sum, error), term) in sums[to].iter_mut().zip(&mut errors[to]).zip(terms) {
                let before = std::mem::replace(sum, *sum + term);
                let added = *sum - before;
                *error += (before - (*sum - added)) + (term - added);
            }
        });
        sums.as_flattened_mut().iter_mut().zip(errors.as_flattened()).for_each(|(sum, error)| *sum += error);
    }
}
