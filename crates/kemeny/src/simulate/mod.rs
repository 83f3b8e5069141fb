//! Paths of a chain, and estimates from them.

mod alias;
mod batches;
mod long_run;
mod path_variance;
mod reached;
mod summary;

use std::fmt;
use std::sync::Arc;

use rand::Rng;
use rayon::prelude::*;

pub(crate) use alias::Alias;
pub use summary::Summary;

use crate::random::{Random, stream};
use crate::{Chain, Forecast, Result, Settings, Start, States, StepLength, memory};

/// This many paths take their steps side by side, so that their cache misses overlap.
const LANES: usize = 32;
/// Progress is reported after this many steps of a path.
const STRETCH: usize = 1 << 16;

/// Draws paths of at most so many steps. Path i is the same however many are drawn, and on however many threads.
///
/// ```
/// use kemeny::{Chain, Simulator};
///
/// let coin = Chain::from_rows(&[[0.5, 0.5], [0.5, 0.5]])?;
/// let simulator = Simulator::new(&[coin], &0.into(), 1000, &[], 7)?;
/// assert!(simulator.path_until(0, |past| past.ends_with(&[1, 1, 1])).len() > 3);
/// # Ok::<(), kemeny::Error>(())
/// ```
pub struct Simulator {
    /// The alias tables of each chain, in turn.
    tables: Vec<Arc<Alias>>,
    start: Alias,
    is_stop: Vec<bool>,
    steps: u64,
    seed: u64,
    /// The chains in turn, with the stops made absorbing.
    chains: Vec<Chain>,
    start_law: Vec<(usize, f64)>,
    step_length: Option<StepLength>,
}

impl fmt::Debug for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulator")
            .field("chains", &self.chains)
            .field("steps", &self.steps)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

impl Simulator {
    /// A simulator of chains that apply in turn. A path ends at its first state among `until`.
    ///
    /// # Errors
    /// If [`Forecast::new`] refuses the chains, `start` or `until` does not fit their states, or a path can reach a
    /// state with no way out while it has a step to take.
    pub fn new(chains: &[Chain], start: &Start, steps: u64, until: &[usize], seed: u64) -> Result<Self> {
        let aligned = Forecast::new(chains)?.chains;
        let stopped = Forecast::new(&aligned.iter().map(|chain| chain.stopped_at(until)).collect::<Result<Vec<_>>>()?)?;
        let chain = stopped.chain().clone();
        let weights = start.weights::<f64>(aligned[0].states())?;
        stopped.require_rows(weights.iter().map(|(state, _)| *state).collect(), steps)?;
        let entries: usize = chains.iter().map(Chain::transition_count).sum();
        memory::require(16.0 * entries as f64, || "the tables for simulating".into())?;
        // No lock is held while a table is made, since that waits on the thread pool.
        let table = |chain: &Chain| {
            let make = || Arc::new(crate::chain::either!(&chain.matrix, matrix => Alias::of_matrix(matrix)));
            let table = chain.kept.alias.get().cloned().unwrap_or_else(make);
            chain.kept.alias.get_or_init(|| table).clone()
        };
        let tables = stopped.chains.iter().map(table).collect();
        let start = Alias::new(1, |_| weights.iter().copied());
        let is_stop = chain.states().mask(until)?;
        let step_length = StepLength::shared_by(chains);
        Ok(Self { tables, start, is_stop, steps, seed, chains: stopped.chains, start_law: weights, step_length })
    }

    /// The states that paths go through.
    pub fn states(&self) -> &States {
        self.chains[0].states()
    }

    /// The most steps of a path.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// What one step stands for, if the chains say.
    pub fn step_length(&self) -> Option<StepLength> {
        self.step_length
    }

    /// The seed of all paths.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The settings of the first chain, whose monitor receives progress.
    pub fn settings(&self) -> &Settings {
        self.chains[0].settings()
    }

    fn begin(&self, path: u64) -> (Random, u32) {
        let mut random = stream(self.seed, path);
        let state = self.start.draw(0, random.next_u64());
        (random, state)
    }

    /// The states of one path, from step 0.
    #[inline]
    pub fn path(&self, path: u64) -> impl Iterator<Item = usize> + '_ {
        let (mut random, first) = self.begin(path);
        let mut tables = self.tables.iter().cycle();
        let mut left = self.steps;
        let next = move |&state: &u32| {
            left = left.checked_sub(1).filter(|_| !self.is_stop[state as usize])?;
            Some(tables.next()?.draw(state, random.next_u64()))
        };
        std::iter::successors(Some(first), next).map(|state| state as usize)
    }

    /// One path, which also ends once `rule` holds of its past.
    pub fn path_until(&self, path: u64, mut rule: impl FnMut(&[usize]) -> bool) -> Vec<usize> {
        let mut past = Vec::new();
        for state in self.path(path) {
            past.push(state);
            if rule(&past) {
                break;
            }
        }
        past
    }

    /// Fills rows of `steps` + 1 states with the paths from number `first` on. A path that stops stays where it is.
    pub fn fill(&self, first: u64, rows: &mut [u32]) -> Result<()> {
        let length = self.steps as usize + 1;
        let lanes = if rows.len() / length >= 2 * LANES { LANES } else { 1 };
        let count = rows.len().div_ceil(length * lanes);
        rows.par_chunks_mut(length * lanes).enumerate().try_for_each(|(group, rows)| {
            let first = first + (group * lanes) as u64;
            let done = (count > 1).then_some(group as f64 / count as f64);
            if rows.len() == length * LANES {
                return self.fill_side_by_side::<LANES>(first, rows, done);
            }
            (first..)
                .zip(rows.chunks_mut(length))
                .try_for_each(|(path, row)| self.fill_side_by_side::<1>(path, row, done))
        })
    }

    fn fill_side_by_side<const N: usize>(&self, first: u64, rows: &mut [u32], done: Option<f64>) -> Result<()> {
        let length = rows.len() / N;
        let mut tables = self.tables.iter().cycle();
        let mut paths: [(Random, u32); N] = std::array::from_fn(|lane| self.begin(first + lane as u64));
        for stretch in (0..length).step_by(STRETCH) {
            self.settings().progress("simulating", done.unwrap_or(stretch as f64 / length as f64))?;
            for (step, table) in (stretch..length.min(stretch + STRETCH)).zip(&mut tables) {
                let mut tickets = [(0, 0); N];
                for (lane, (random, state)) in paths.iter_mut().enumerate() {
                    rows[lane * length + step] = *state;
                    tickets[lane] = table.ticket(*state, random.next_u64());
                    if N > 1 {
                        table.prefetch(tickets[lane]);
                    }
                }
                for ((_, state), ticket) in paths.iter_mut().zip(tickets) {
                    *state = table.redeem(ticket);
                }
            }
        }
        Ok(())
    }
}
