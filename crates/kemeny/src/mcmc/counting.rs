//! The size of a state space, or a partition function.

use rayon::prelude::*;

use super::clock::Clock;
use super::{Sampler, Sampling, Totals};
use crate::random::{Random, stream};
use crate::statistics::Moments;
use crate::{Error, Estimate, Fraction, Number, Result, Wide};

/// The standard error that is aimed at, in the decimal logarithm.
const GOAL: f64 = 0.003;
/// Weights that are worth fewer draws than this do not show their own spread.
const LEAST_EFFECTIVE: f64 = 100.0;
/// The streams of weights that are drawn side by side.
const STREAMS_PER_ROUND: u64 = 4;
/// While there is time, sampling goes on until the weights are worth this many draws.
const AMPLE_EFFECTIVE: f64 = 10.0 * LEAST_EFFECTIVE;
/// Above this relative variance of the first weights, the effort is doubled and they are thrown away.
const EARLY_SPREAD: f64 = 1.0;
/// The relative variance that is tolerated once there are [`MANY_WEIGHTS`] to lose.
const LATE_SPREAD: f64 = 5.0;
/// From this many weights on, starting again is costly.
const MANY_WEIGHTS: f64 = 500.0;

/// How many states there are, or their total weight.
#[derive(Debug, Clone, PartialEq)]
pub struct Count {
    /// Its decimal logarithm.
    pub log10: Estimate,
    /// The count itself, where it is known exactly.
    pub exact: Option<Fraction>,
    /// Whether the error is at most 0.003.
    pub converged: bool,
}

impl Count {
    pub(super) fn known(total: &Number) -> Self {
        let (digits, exponent) = total.to_wide().filter(|total| !total.is_zero()).map_or((0.0, 0), Wide::scientific);
        let exact = if let Number::Exact(total) = total { Some((**total).clone()) } else { None };
        Self { log10: Estimate::exact(digits.log10() + exponent as f64), exact, converged: true }
    }
}

/// A count by importance sampling, and what it rests on.
pub(super) struct Weighed {
    pub count: Count,
    pub effort: usize,
    pub draws: usize,
}

impl Sampling {
    /// By importance sampling. `weigh` gives some independent log-weights whose mean weight is the count. If it takes
    /// `effort`, the weights are made more even by doubling that, which pays until their relative variance is about 1.
    /// It is also told whether the time is up, and may then give fewer.
    pub(super) fn count(
        &self,
        mut effort: Option<usize>,
        weigh: impl Fn(usize, &mut Random, &dyn Fn() -> bool) -> Result<Vec<f64>> + Sync,
    ) -> Result<Weighed> {
        let is_late = self.deadline()?;
        let mut logs = Vec::new();
        let mut streams = 0;
        loop {
            let round = (streams..streams + STREAMS_PER_ROUND)
                .into_par_iter()
                .map(|number| weigh(effort.unwrap_or(0), &mut stream(self.seed, number), &is_late));
            logs.extend(round.collect::<Result<Vec<_>>>()?.concat());
            streams += STREAMS_PER_ROUND;
            // Judging costs a pass over the weights, so it is done less and less often.
            if streams % (STREAMS_PER_ROUND * (streams / 64).next_power_of_two()) != 0 && !is_late() {
                continue;
            }
            let top = logs.iter().copied().fold(f64::MIN, f64::max);
            let weights = Moments::of(&logs.iter().map(|log| (log - top).exp()).collect::<Vec<_>>());
            let spread = weights.variance() / weights.mean.powi(2);
            let error = weights.estimate().standard_error / weights.mean / std::f64::consts::LN_10;
            let effective = weights.count / (1.0 + spread);
            self.settings.progress("counting", (GOAL / error).powi(2).min(1.0))?;
            let log10 = Estimate { mean: (top + weights.mean.ln()) / std::f64::consts::LN_10, standard_error: error };
            let is_late = is_late();
            let is_precise = error <= GOAL && effective >= AMPLE_EFFECTIVE;
            if effective >= LEAST_EFFECTIVE && (is_late || is_precise) {
                let count = Count { log10, exact: None, converged: error <= GOAL };
                return Ok(Weighed { count, effort: effort.unwrap_or(0), draws: logs.len() });
            }
            if is_late {
                return Err(Error::Limit(format!(
                    "after {} s the weights were too uneven to give an honest error; raise `max_time`",
                    self.max_time
                )));
            }
            let most_spread = if weights.count < MANY_WEIGHTS { EARLY_SPREAD } else { LATE_SPREAD };
            if let Some(effort) = &mut effort
                && (spread.is_nan() || spread > most_spread)
            {
                *effort *= 2;
                logs = Vec::new();
            }
        }
    }

    /// One over the frequency of a state of weight 1, which suits only a tiny space.
    pub(super) fn count_by_frequency<S: Sampler>(
        &self,
        state: &[f64],
        make: impl Fn(usize, &mut Random) -> Result<S> + Sync,
    ) -> Result<Count> {
        let clock = Clock::start(self)?;
        let run = |ess| {
            Sampling { ess, ..clock.remaining(1.0) }.run(8, 1, |chain, _, random| {
                Ok(Visits { sampler: make(chain, random)?, state, others: Totals::default() })
            })
        };
        let mut share = run(self.ess)?.figures[0].estimate;
        let relative = |share: Estimate| share.standard_error / share.mean / std::f64::consts::LN_10;
        if share.mean > 0.0 && relative(share) > GOAL && self.sweeps.is_none() {
            // The effective draws that would meet the goal, with a fifth to spare.
            let needed = 1.2 * (1.0 / share.mean - 1.0).max(0.1) / (GOAL * std::f64::consts::LN_10).powi(2);
            share = run(needed)?.figures[0].estimate;
        }
        if share.mean == 0.0 {
            return Err(Error::Limit("the state was never seen, so the space is too large for `by_frequency`".into()));
        }
        Ok(Count {
            log10: Estimate { mean: -share.mean.log10(), standard_error: relative(share) },
            exact: None,
            converged: relative(share) <= GOAL,
        })
    }
}

struct Visits<'a, S> {
    sampler: S,
    state: &'a [f64],
    others: Totals,
}

impl<S: Sampler> Sampler for Visits<'_, S> {
    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()> {
        self.others.clone_from(totals);
        for _ in 0..sweeps {
            self.sampler.advance(1, random, &mut self.others)?;
            totals.indicators(1)[0] += f64::from(u8::from(self.sampler.draw(0) == self.state));
        }
        Ok(())
    }
}
