//! Metropolis–Hastings, tempering, annealing and Gibbs, for any type of state.
//!
//! The sources are Metropolis and others (1953) and Hastings (1970), Geyer (1991) for tempering, and Geman and Geman
//! (1984) for the Gibbs sampler.

use std::fmt;

use super::{Sampler, Scan, Totals};
use crate::error::invalid;
use crate::random::{Random, uniform};
use crate::{Result, Settings};

/// A law known up to a factor, with a way of proposing moves.
pub trait Target: Sync {
    /// What is sampled.
    type State: Clone + Send;

    /// The logarithm of a state's weight; minus infinity if it is impossible.
    fn log_weight(&self, state: &Self::State) -> Result<f64>;

    /// A next state, and the logarithm of the chance of proposing the way back over that of this move: 0 if they are equal.
    fn propose(&self, state: &Self::State, random: &mut Random) -> Result<(Self::State, f64)>;

    /// The figures whose means are wanted.
    fn observe(&self, state: &Self::State) -> Result<Vec<f64>>;

    /// The log-weight of each state, for a target that weighs many faster at once.
    fn log_weights(&self, states: &[Self::State]) -> Result<Vec<f64>> {
        states.iter().map(|state| self.log_weight(state)).collect()
    }

    /// A proposal from each state, for a target that makes many faster at once.
    fn proposals(&self, states: &[Self::State], random: &mut Random) -> Result<Vec<(Self::State, f64)>> {
        states.iter().map(|state| self.propose(state, random)).collect()
    }
}

#[inline]
pub(super) fn accepts(log_ratio: f64, random: &mut Random) -> bool {
    log_ratio >= 0.0 || (log_ratio > -745.0 && uniform(random) < log_ratio.exp())
}

/// Chains that each make one proposal a sweep at each inverse temperature, and then try to swap neighbouring ones.
pub struct Metropolis<'a, T: Target> {
    target: &'a T,
    betas: Vec<f64>,
    /// By chain, and then by temperature.
    states: Vec<T::State>,
    weights: Vec<f64>,
    figures: Vec<Vec<f64>>,
    parity: usize,
}

impl<T: Target> fmt::Debug for Metropolis<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Metropolis")
            .field("betas", &self.betas)
            .field("log_weights", &self.weights)
            .finish_non_exhaustive()
    }
}

impl<'a, T: Target> Metropolis<'a, T> {
    /// One chain for each start. `betas` begins with 1, and is only that unless the chains are tempered.
    ///
    /// # Errors
    /// If `betas` does not fall from 1 and stay above 0, or a start has weight 0. Any error of the target is passed on.
    pub fn new(target: &'a T, starts: Vec<T::State>, betas: &[f64]) -> Result<Self> {
        if betas.first() != Some(&1.0) || !betas.is_sorted_by(|a, b| a > b && *b > 0.0) {
            invalid!("the inverse temperatures must fall from 1 and stay above 0");
        }
        let states: Vec<T::State> = starts.iter().flat_map(|start| vec![start.clone(); betas.len()]).collect();
        let weights = checked(target.log_weights(&states)?, states.len())?;
        if weights.contains(&f64::NEG_INFINITY) {
            invalid!("a chain starts in a state of weight 0");
        }
        Ok(Self { target, betas: betas.into(), states, weights, figures: vec![Vec::new(); starts.len()], parity: 0 })
    }

    fn sweep(&mut self, random: &mut Random) -> Result<()> {
        let (proposed, corrections): (Vec<_>, Vec<f64>) =
            self.target.proposals(&self.states, random)?.into_iter().unzip();
        let weights = checked(self.target.log_weights(&proposed)?, self.states.len())?;
        let rungs = self.betas.len();
        for (at, ((state, weight), correction)) in
            proposed.into_iter().zip(weights).zip(checked(corrections, self.states.len())?).enumerate()
        {
            if accepts(self.betas[at % rungs] * (weight - self.weights[at]) + correction, random) {
                self.states[at] = state;
                self.weights[at] = weight;
            }
        }
        self.parity ^= 1;
        for at in (0..self.states.len()).filter(|at| at % rungs % 2 == self.parity && at % rungs + 1 < rungs) {
            if accepts(
                (self.betas[at % rungs] - self.betas[at % rungs + 1]) * (self.weights[at + 1] - self.weights[at]),
                random,
            ) {
                self.states.swap(at, at + 1);
                self.weights.swap(at, at + 1);
            }
        }
        Ok(())
    }
}

fn checked(logs: Vec<f64>, count: usize) -> Result<Vec<f64>> {
    if logs.len() != count || logs.iter().any(|log| log.is_nan() || *log == f64::INFINITY) {
        invalid!("each of the {count} states needs one logarithm, which is a number or minus infinity");
    }
    Ok(logs)
}

impl<T: Target> Sampler for Metropolis<'_, T> {
    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()> {
        for _ in 0..sweeps {
            self.sweep(random)?;
            for (lane, state) in self.states.iter().step_by(self.betas.len()).enumerate() {
                self.figures[lane] = self.target.observe(state)?;
                for (figure, &value) in self.figures[lane].iter().enumerate() {
                    totals.add(figure, lane, value, 1.0);
                }
                totals.add_witness(lane, self.weights[lane * self.betas.len()], 1.0);
            }
        }
        Ok(())
    }

    fn is_tempered(&self) -> bool {
        self.betas.len() > 1
    }

    fn draw(&self, lane: usize) -> Vec<f64> {
        self.figures[lane].clone()
    }
}

/// A schedule on which the inverse temperature moves geometrically from one value to another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cooling {
    /// The inverse temperature of the first step.
    pub first_beta: f64,
    /// The inverse temperature that the last steps approach.
    pub last_beta: f64,
    /// How many proposals are made.
    pub steps: u64,
}

/// The heaviest state that [`anneal`] met.
#[derive(Debug, Clone, PartialEq)]
pub struct Annealed<S> {
    /// The state.
    pub state: S,
    /// The logarithm of the state's weight.
    pub log_weight: f64,
}

/// Searches for the heaviest state by simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983).
///
/// # Errors
/// If an inverse temperature is not above 0, or `start` has weight 0. Any error of the target is passed on.
pub fn anneal<T: Target>(
    target: &T,
    start: T::State,
    cooling: Cooling,
    random: &mut Random,
    settings: &Settings,
) -> Result<Annealed<T::State>> {
    let Cooling { first_beta, last_beta, steps } = cooling;
    if !(first_beta > 0.0 && last_beta > 0.0) {
        invalid!("inverse temperatures are above 0");
    }
    let mut chain = Metropolis::new(target, vec![start], &[1.0])?;
    let mut best = Annealed { state: chain.states[0].clone(), log_weight: chain.weights[0] };
    for step in 0..steps {
        let done = step as f64 / steps as f64;
        settings.progress("annealing", done)?;
        chain.betas[0] = first_beta * (last_beta / first_beta).powf(done);
        chain.sweep(random)?;
        if chain.weights[0] > best.log_weight {
            best = Annealed { state: chain.states[0].clone(), log_weight: chain.weights[0] };
        }
    }
    Ok(best)
}

/// One chain that redraws each site from its law given the rest.
pub struct Gibbs<S, U, O> {
    /// The chain's present state.
    pub state: S,
    /// How many sites there are.
    pub sites: usize,
    /// The order in which the sites are redrawn.
    pub scan: Scan,
    /// Redraws one site.
    pub update: U,
    /// The figures whose means are wanted.
    pub observe: O,
}

impl<S, U, O> fmt::Debug for Gibbs<S, U, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gibbs").field("sites", &self.sites).field("scan", &self.scan).finish_non_exhaustive()
    }
}

impl<S: Send, U, O> Sampler for Gibbs<S, U, O>
where
    U: FnMut(&mut S, usize, &mut Random) -> Result<()> + Send,
    O: Fn(&S) -> Result<Vec<f64>> + Send,
{
    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()> {
        for _ in 0..sweeps {
            for turn in 0..self.sites {
                (self.update)(&mut self.state, self.scan.site(turn, self.sites, random), random)?;
            }
            for (figure, value) in (self.observe)(&self.state)?.into_iter().enumerate() {
                totals.add(figure, 0, value, 1.0);
            }
        }
        Ok(())
    }

    fn draw(&self, _: usize) -> Vec<f64> {
        (self.observe)(&self.state).unwrap_or_default()
    }
}
