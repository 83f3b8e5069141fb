//! Any block's solution, to a proved relative error in every entry, however clustered or stiff the chain is.
//!
//! Every problem is put as the stationary law of a [`Network`]. For x = b + xQ, one more state stands for the outside: it
//! takes what leaves the block, and gives b. For x = b + Qx, each equation is multiplied by its state's mean number of
//! visits, which makes it a problem of the first kind for the chain run backwards.

mod affinity;
mod anderson;
mod balance;
mod cycle;
mod network;
mod partition;
mod proof;

use super::{Budget, Proved, relative_to_truth};
use crate::chain::Matrix;
use crate::groups::inverse;
use crate::lazy::Lazy;
use crate::solve::{Block, Side};
use crate::{Result, Wide, memory};
use network::{Compensated, Network, Real};

/// Solves for right-hand sides aim so many times below the tolerance, for the sake of variances and other differences.
const RESERVE: f64 = 40.0;

/// What is kept of a block between right-hand sides.
pub(crate) struct Multilevel {
    /// The block's state at each place of the networks, and the inverse of that.
    states: Vec<u32>,
    places: Vec<u32>,
    /// A multiple of the mean visits to each place when one path starts from each, and last the multiple.
    visits: Lazy<Proved>,
}

/// A block with the state that stands for the outside, unless the block is closed. All is by place.
struct Problem<'a> {
    block: Block<'a, f64>,
    /// For the chain run backwards, the multiple of each equation.
    visits: Option<&'a [Wide]>,
    /// The rates from the outside and to it.
    entries: &'a [Wide],
    exits: &'a [Wide],
}

impl Multilevel {
    /// `order` is one in which neighbours are close.
    pub fn new(size: usize, order: Option<Vec<u32>>) -> Self {
        let states = order.unwrap_or_else(|| (0..size as u32).collect());
        Self { places: inverse(&states, size), states, visits: Lazy::default() }
    }

    /// A multiple of the stationary law of a closed block. `start` is any guess at it, and `aim` the bound to stop at.
    pub fn balance(&self, block: Block<f64>, start: Option<&[Wide]>, aim: f64, mut budget: Budget) -> Result<Proved> {
        let start = start.map(|start| self.by_place(start));
        let problem = Problem { block, visits: None, entries: &[], exits: &[] };
        let law = self.law(&problem, start.as_deref(), aim / 2.2, &mut budget)?;
        Ok(Proved { x: self.by_state(&law.x, Wide::ONE), bound: relative_to_truth(2.0 * law.bound, 1.0) })
    }

    /// Finds what all solves on one side share, so that they can then run side by side.
    pub fn prepare(&self, block: Block<f64>, side: Side, mut budget: Budget) -> Result<Option<&Proved>> {
        let visits = || {
            let entries = vec![Wide::ONE; block.len()];
            let problem = Problem { block, visits: None, entries: &entries, exits: &self.exits(block) };
            self.law(&problem, None, budget.settings.tolerance / RESERVE, &mut budget)
        };
        (side == Side::Right).then(|| self.visits.get_or_try(visits)).transpose()
    }

    /// The solution for a right-hand side that is not all zero.
    pub fn solve(&self, block: Block<f64>, side: Side, b: &[Wide], mut budget: Budget) -> Result<Proved> {
        let size = block.len();
        let visits = self.prepare(block, side, budget.clone())?;
        // The error in the visits counts once in the backward chain's rates, and once in the chain that they are exact for.
        let inherited = visits.map_or(0.0, |visits| 2.0 * visits.bound);
        if 2.0 * inherited > budget.settings.tolerance {
            return Ok(Proved { x: Vec::new(), bound: relative_to_truth(2.0 * inherited, 1.0) });
        }
        let mut entries = self.by_place(b);
        for (entry, &visits) in entries.iter_mut().zip(visits.iter().flat_map(|visits| &visits.x)) {
            *entry = *entry * visits;
        }
        let scale = entries[crate::groups::highest(0..size, |place| entries[place])];
        for entry in &mut entries {
            *entry = *entry / scale;
        }
        let exits = visits.map_or_else(|| self.exits(block), |visits| vec![visits.x[size]; size]);
        let problem = Problem { block, visits: visits.map(|visits| &visits.x[..]), entries: &entries, exits: &exits };
        let law = self.law(&problem, None, budget.settings.tolerance / RESERVE, &mut budget)?;
        let bound = relative_to_truth(2.0 * (law.bound + inherited), 1.0);
        Ok(Proved { x: self.by_state(&law.x, scale / law.x[size]), bound })
    }

    /// Tries doubles first. The bound is on the perturbation of the rates, which can move a ratio of entries twice as far.
    fn law(&self, problem: &Problem, start: Option<&[Wide]>, aim: f64, budget: &mut Budget) -> Result<Proved> {
        let unproved = |bound: f64| Proved { x: vec![Wide::ONE; self.states.len() + 1], bound };
        let rounding = proof::rounding(self.states.len());
        if rounding > budget.settings.tolerance {
            return Ok(unproved(rounding));
        }
        if let Some(law) = self.law_in::<f64>(problem, start, aim, budget)? {
            return Ok(law);
        }
        Ok(self.law_in::<Wide>(problem, None, aim, budget)?.unwrap_or_else(|| unproved(f64::INFINITY)))
    }

    fn law_in<T: Real>(
        &self,
        problem: &Problem,
        start: Option<&[Wide]>,
        aim: f64,
        budget: &mut Budget,
    ) -> Result<Option<Proved>> {
        let Problem { block, visits, .. } = *problem;
        let size = block.len();
        let bytes = (3.5 * block.entry_count() as f64 + 20.0 * size as f64) * size_of::<T>() as f64;
        memory::require(bytes, || format!("iterating on {size} states"))?;
        let moves_out = |place: usize| {
            block.inner(self.states[place] as usize).map(|(to, chance)| (self.places[to] as usize, chance))
        };
        let network = match visits {
            Some(visits) => problem.network(|place| {
                let visits = T::from_wide(visits[place]);
                moves_out(place).map(move |(source, &chance)| (source, visits * chance.into()))
            }),
            None => {
                let moves_in = Matrix::from_columns(size, moves_out);
                problem.network(|place| moves_in.row(place).map(|(source, &chance)| (source, chance.into())))
            }
        };
        let x = match start {
            Some(start) => start.iter().map(|&x| T::from_wide(x)).collect(),
            None => network.totals.iter().map(|&total| T::ONE / total).collect(),
        };
        balance::balance(&network, x, aim, budget)
    }

    fn exits(&self, block: Block<f64>) -> Vec<Wide> {
        let exit = |&state: &u32| {
            let mut exit = Compensated::ZERO;
            block.outer(state as usize).for_each(|(_, &chance)| exit.add(chance));
            exit.value().into()
        };
        self.states.iter().map(exit).collect()
    }

    fn by_place(&self, values: &[Wide]) -> Vec<Wide> {
        self.states.iter().map(|&state| values[state as usize]).collect()
    }

    fn by_state(&self, values: &[Wide], factor: Wide) -> Vec<Wide> {
        self.places.iter().map(|&place| values[place as usize] * factor).collect()
    }
}

impl Problem<'_> {
    /// Given the moves into each place from the others.
    fn network<T: Real, Moves: Iterator<Item = (usize, T)>>(&self, moves_in: impl Fn(usize) -> Moves) -> Network<T> {
        let outside = self.block.len();
        let most_moves = self.block.entry_count() + self.entries.len() + self.exits.len();
        let mut starts = vec![0];
        let mut sources = Vec::with_capacity(most_moves);
        let mut rates = Vec::with_capacity(most_moves);
        for place in 0..outside {
            let entry = self.entries.get(place).filter(|entry| !entry.is_zero());
            moves_in(place).chain(entry.map(|&entry| (outside, T::from_wide(entry)))).for_each(|(source, rate)| {
                sources.push(source as u32);
                rates.push(rate);
            });
            starts.push(sources.len());
        }
        if !self.exits.is_empty() {
            for (source, &exit) in (0..).zip(self.exits).filter(|(_, exit)| !exit.is_zero()) {
                sources.push(source);
                rates.push(T::from_wide(exit));
            }
            starts.push(sources.len());
        }
        Network::new(starts, sources, rates)
    }
}
