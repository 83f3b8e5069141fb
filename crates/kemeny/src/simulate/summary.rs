//! Shares of time and stopping times, with errors that allow for what the paths did not see.

use rayon::prelude::*;

use super::Simulator;
use super::batches::Batches;
use super::long_run::Averages;
use super::path_variance::PathVariance;
use super::reached::{Reached, Subchain};
use crate::analysis::per_state;
use crate::error::invalid;
use crate::statistics::Z_95;
use crate::{Error, Estimate, Number, Passage, Result};

/// With this many paths, their spread shows the error. With fewer, the chain itself must.
const MANY_PATHS: u64 = 32;
/// A chain is solved beside its simulation up to this many transitions, and for each state's error up to this many states.
const SOLVED_TRANSITIONS: usize = 1 << 19;
const SOLVED_STATES: usize = 300;
/// The exact variances of paths may visit this many transitions, or as many as the simulation did.
const LEAST_WORK: f64 = 1e7;
/// A path stands for the long run only if its start accounts for less than this share of it.
const MOST_BURN_IN: f64 = 0.05;
/// The errors of a large chain's shares stand only if this share of them hold the long run.
const LEAST_COVERED: f64 = 0.92;
/// What so many paths would be expected to show is missed by all of them one time in 40.
const UNSEEN_PATHS: f64 = 3.69;

const SEVERAL_ENDS: &str = "a path ends in one of several closed classes, and so few paths cannot show how often; take \
                            32 paths or more";
const TOO_SHORT: &str = "the paths are too short to stand for the long run; take more steps, or 32 paths or more";
const UNSOLVED: &str = "so few paths cannot show their own error, and the chain could not be solved to give it; take 32 \
                        paths or more";
const TOO_FEW: &str = "paths that stop must number 8 or more to show their own error";

/// The estimates that [`Simulator::summary`] takes from many paths.
#[derive(Debug)]
pub struct Summary {
    /// Each state's share of all steps, step 0 included.
    pub occupation: Vec<Estimate>,
    /// The mean of the rewards over those steps.
    pub mean_reward: Option<Estimate>,
    /// The share of paths that stopped, if any state is a stop.
    pub stopped: Option<Estimate>,
    /// The mean step at which paths stopped, if all did.
    pub stopping_time: Option<Estimate>,
    /// Whether the errors are distances from the long run. Otherwise they are from the mean over all paths of this length.
    pub is_long_run: bool,
    /// Why the errors of the shares and the reward are NaN, if they are.
    pub no_errors_because: Option<&'static str>,
}

impl Simulator {
    /// Estimates from so many paths. With 32 or more, or with stops, the errors come from the spread between paths.
    /// Fewer are taken to stand for the long run, and the chain itself says how far from it they may be.
    ///
    /// # Errors
    /// If `paths` is 0, or `rewards` does not have one finite number for each state. It may also fail as
    /// [any long job](crate#errors) can.
    ///
    /// # Examples
    /// ```
    /// use kemeny::{Chain, Simulator};
    ///
    /// // Nine steps make ten states, of which every other one is state 0.
    /// let seesaw = Chain::from_rows(&[[0.0, 1.0], [1.0, 0.0]])?;
    /// let summary = Simulator::new(&[seesaw], &0.into(), 9, &[], 1)?.summary(100, None)?;
    /// assert!((summary.occupation[0].mean - 0.5).abs() < 1e-12);
    /// # Ok::<(), kemeny::Error>(())
    /// ```
    pub fn summary(&self, paths: u64, rewards: Option<&[Number]>) -> Result<Summary> {
        if paths == 0 {
            invalid!("a summary needs at least one path");
        }
        let rewards: Option<Vec<f64>> =
            rewards.map(|rewards| per_state(self.states(), rewards, "reward")).transpose()?;
        let has_stops = self.is_stop.contains(&true);
        crate::random::check_paths(paths, self.steps, has_stops)?;
        let is_long_run = !has_stops && paths < MANY_PATHS;
        let batches = self.batches(paths, is_long_run)?;
        let stopped = Estimate::exact(batches.stopped() / paths as f64).as_share_of(paths as f64);
        let states = (0..self.states().len()).into_par_iter().with_min_len(256);
        let mut summary = Summary {
            occupation: states.map(|state| batches.share(state)).collect(),
            mean_reward: rewards.as_ref().map(|rewards| batches.mean(rewards)),
            stopped: has_stops.then_some(stopped),
            stopping_time: (stopped.mean == 1.0).then(|| batches.stopping_time()),
            is_long_run,
            no_errors_because: None,
        };

        let reached = Reached::new(&self.chains, &self.start_law, self.steps);
        let is_small = reached.transitions <= SOLVED_TRANSITIONS;
        let subchain = is_small.then(|| reached.chain(&self.chains, &self.start_law));
        let subchain = subchain.as_ref();
        let run = Run { simulator: self, paths: paths as f64, batches: &batches, rewards: rewards.as_deref(), reached };
        if is_long_run {
            let judged = subchain.map(|subchain| run.judge_long_run(subchain, &mut summary));
            summary.no_errors_because = if_solved(judged)?.unwrap_or(Some(UNSOLVED));
        } else {
            if subchain.and_then(|subchain| run.raise_to_exact(subchain, &mut summary)).is_none() {
                run.allow_for_unseen(subchain.filter(|_| !has_stops), &mut summary)?;
            }
            summary.no_errors_because = summary.occupation[0].standard_error.is_nan().then_some(TOO_FEW);
        }
        if let Some(time) = &mut summary.stopping_time {
            let variance = if_solved(subchain.map(|subchain| run.variance_of_stop(subchain)))?;
            if let Some(variance) = variance.filter(|variance| variance.is_finite()) {
                time.standard_error = (variance / paths as f64).sqrt();
            }
        }
        if summary.no_errors_because.is_some() {
            for estimate in summary.occupation.iter_mut().chain(&mut summary.mean_reward) {
                estimate.standard_error = f64::NAN;
            }
        }
        Ok(summary)
    }
}

/// A simulation does not fail because its chain cannot be solved.
fn if_solved<T>(outcome: Option<Result<T>>) -> Result<Option<T>> {
    match outcome {
        Some(Err(Error::Cancelled)) => Err(Error::Cancelled),
        outcome => Ok(outcome.and_then(Result::ok)),
    }
}

struct Run<'a> {
    simulator: &'a Simulator,
    reached: Reached,
    paths: f64,
    batches: &'a Batches,
    rewards: Option<&'a [f64]>,
}

impl Run<'_> {
    /// Sets the errors from the chain, or says why there are none.
    fn judge_long_run(&self, subchain: &Subchain, summary: &mut Summary) -> Result<Option<&'static str>> {
        let reached = &self.reached;
        let chain = &subchain.chain;
        if chain.classes()?.closed().len() > 1 {
            return Ok(Some(SEVERAL_ENDS));
        }
        let stationary = chain.stationary()?.distribution()?.to_vec();
        let shares = reached.gather(&stationary, summary.occupation.len());
        let averages = Averages::new(subchain, stationary)?;
        let length = self.batches.length() / self.paths;
        if !(..=MOST_BURN_IN * length).contains(&averages.burn_in()) {
            return Ok(Some(TOO_SHORT));
        }
        let error = |values: Vec<f64>| averages.error(&values, self.paths, length);
        if let (Some(estimate), Some(rewards)) = (&mut summary.mean_reward, self.rewards) {
            estimate.standard_error = error(reached.spread(|state| rewards[state]))?;
        }

        let is_reached = reached.gather(&vec![1.0; reached.len()], shares.len());
        let mut covered = Vec::new();
        for (state, estimate) in summary.occupation.iter_mut().enumerate().filter(|(state, _)| is_reached[*state] > 0.0)
        {
            if reached.len() <= SOLVED_STATES {
                estimate.standard_error = error(reached.spread(|other| f64::from(other == state)))?;
            } else {
                // No state's visits vary much less than independent ones, and a transient state's are all excess.
                let independent = (shares[state] / self.batches.length()).sqrt();
                let least = if shares[state] > 0.0 { independent } else { estimate.mean };
                estimate.standard_error = estimate.standard_error.max(least);
                covered.push((estimate.mean - shares[state]).abs() <= Z_95 * estimate.standard_error);
            }
        }
        let is_typical = covered.iter().filter(|&&holds| holds).count() as f64 >= LEAST_COVERED * covered.len() as f64;
        let says_something = summary.occupation.iter().all(|share| share.standard_error <= 0.5);
        Ok((!is_typical || !says_something).then_some(TOO_SHORT))
    }

    fn variance_of_stop(&self, subchain: &Subchain) -> Result<f64> {
        let stops = Passage::to(self.reached.among(|state| self.simulator.is_stop[state]));
        Ok(subchain.chain.hit(&stops)?.from_start(&subchain.start())?.variance.to_f64())
    }

    /// Raises each error to that which the chain's own variances give. Nothing changes if they would cost too much.
    fn raise_to_exact(&self, subchain: &Subchain, summary: &mut Summary) -> Option<()> {
        if self.reached.len() > SOLVED_STATES {
            return None;
        }
        let mut variance = PathVariance {
            matrix: &subchain.matrix,
            start: &subchain.law,
            is_stop: self.reached.spread(|state| self.simulator.is_stop[state]),
            steps: self.simulator.steps,
            work_left: LEAST_WORK.max(self.batches.length()),
        };
        let mut raised = |estimate: Estimate, value: &dyn Fn(usize) -> f64| {
            let of_path = variance.of(&self.reached.spread(|state| value(state) - estimate.mean))?;
            let exact = (self.paths * of_path).sqrt() / self.batches.length();
            // An error that the paths could not give stays NaN.
            Some(if exact > estimate.standard_error {
                Estimate { standard_error: exact, ..estimate }
            } else {
                estimate
            })
        };
        let mut occupation = summary.occupation.clone();
        for state in self.reached.possible_states() {
            occupation[state] = raised(summary.occupation[state], &|other| f64::from(other == state))?;
        }
        if let (Some(estimate), Some(rewards)) = (summary.mean_reward, self.rewards) {
            summary.mean_reward = Some(raised(estimate, &|state| rewards[state])?);
        }
        summary.occupation = occupation;
        Some(())
    }

    /// Adds to each error what the states that no path reached could change.
    fn allow_for_unseen(&self, subchain: Option<&Subchain>, summary: &mut Summary) -> Result<()> {
        let reached = &self.reached;
        let mut is_unseen = vec![false; summary.occupation.len()];
        for state in reached.possible_states() {
            is_unseen[state] = summary.occupation[state].mean == 0.0;
        }
        if !is_unseen.contains(&true) {
            return Ok(());
        }
        let share_in_long_run = |subchain: &Subchain| {
            let law = subchain.chain.stationary()?.long_run(&subchain.start())?;
            let shares: Vec<Number> = reached.among(|state| is_unseen[state]).map(|pair| law.get(pair)).collect();
            let has_transient = shares.iter().any(Number::is_zero);
            Ok(if has_transient { 1.0 } else { shares.iter().map(Number::to_f64).sum() })
        };
        let most = if_solved(subchain.map(share_in_long_run))?.unwrap_or(1.0) + UNSEEN_PATHS / self.batches.length();
        let missed = most.min(UNSEEN_PATHS / self.paths).min(1.0) / Z_95;
        for (estimate, &is_unseen) in summary.occupation.iter_mut().zip(&is_unseen) {
            estimate.standard_error =
                estimate.standard_error.hypot(missed * if is_unseen { 1.0 } else { estimate.mean });
        }
        if let (Some(estimate), Some(rewards)) = (&mut summary.mean_reward, self.rewards) {
            let unseen = rewards.iter().zip(&is_unseen).filter(|(_, is_unseen)| **is_unseen);
            let furthest = unseen.map(|(reward, _)| (reward - estimate.mean).abs()).fold(0.0, f64::max);
            estimate.standard_error = estimate.standard_error.hypot(missed * furthest);
        }
        Ok(())
    }
}
