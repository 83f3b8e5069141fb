//! Shares of time and stopping times, in memory that does not grow with the paths or their length.

use rayon::prelude::*;

use super::{STRETCH, Simulator};
use crate::analysis::per_state;
use crate::error::invalid;
use crate::statistics::{Moments, correlation_time};
use crate::{Estimate, Number, Result, memory};

/// Steps are counted in batches.
const MOST_BATCHES: usize = 256;
const LEAST_BATCHES: usize = 32;
/// Batches of one path must be worth this many independent ones for their spread to be trusted.
const LEAST_EFFECTIVE: f64 = 8.0;

/// From [`Simulator::summary`].
pub struct Summary {
    /// Each state's share of all steps, step 0 included.
    pub occupation: Vec<Estimate>,
    /// The mean of the rewards over those steps.
    pub mean_reward: Option<Estimate>,
    /// The share of paths that stopped, if any state is a stop.
    pub stopped: Option<Estimate>,
    /// The mean step at which they did, if all did.
    pub stopping_time: Option<Estimate>,
}

impl Simulator {
    /// Estimates from so many paths. Many paths are independent of each other. Few are cut into batches, whose
    /// correlation the standard errors allow for; those are NaN where a path is too short to show its variation.
    pub fn summary(&self, paths: u64, rewards: Option<&[Number]>) -> Result<Summary> {
        if paths == 0 {
            invalid!("a summary needs at least one path");
        }
        let (size, has_stops) = (self.chain.size(), self.is_stop.contains(&true));
        let rewards: Option<Vec<f64>> =
            rewards.map(|rewards| per_state(self.states(), rewards, "reward")).transpose()?;
        let most = ((1 << 24) / size).clamp(LEAST_BATCHES, MOST_BATCHES) as u64;
        memory::require(8.0 * (most as usize * size) as f64, || format!("counting visits to {size} states"))?;
        let groups = paths.min(most);
        let cuts = if has_stops || paths >= LEAST_BATCHES as u64 { 1 } else { (most / paths).min(self.steps.max(1)) };
        let batch_length = (self.steps / cuts).saturating_add(1);
        let of_group = |group: u64| {
            let (mut batches, mut times, mut work) =
                (vec![vec![0u64; size]; (self.steps / batch_length + 1) as usize], Moments::default(), 0);
            for path in (group..paths).step_by(groups as usize) {
                let (mut states, mut last, mut length) = (self.path(path), 0, 0u64);
                for visits in &mut batches {
                    for state in states.by_ref().take(batch_length as usize) {
                        visits[state] += 1;
                        (last, length, work) = (state, length + 1, work + 1);
                        if work % STRETCH == 0 {
                            let done = if paths > 1 {
                                group as f64 / groups as f64
                            } else {
                                length as f64 / self.steps as f64
                            };
                            self.settings().progress("simulating", done)?;
                        }
                    }
                }
                if self.is_stop[last] {
                    times.add((length - 1) as f64);
                }
            }
            Ok((batches, times))
        };
        let parts: Vec<(Vec<Vec<u64>>, Moments)> = (0..groups).into_par_iter().map(of_group).collect::<Result<_>>()?;
        let times = parts.iter().fold(Moments::default(), |all, part| all.merge(part.1));
        let batches: Vec<&Vec<u64>> = parts.iter().flat_map(|part| &part.0).collect();
        let lengths: Vec<f64> = batches.iter().map(|visits| visits.iter().sum::<u64>() as f64).collect();
        let is_stuck = |state: usize| {
            self.chain.pattern().row(state).len() > 1
                && batches.iter().zip(&lengths).all(|(visits, &length)| visits[state] as f64 == length)
        };
        let shows_nothing = cuts > 1 && (0..size).any(is_stuck);
        let average = |total: &dyn Fn(&[u64]) -> f64| {
            let estimate = ratio(&batches.iter().map(|visits| total(visits)).collect::<Vec<_>>(), &lengths, cuts > 1);
            if shows_nothing { Estimate { standard_error: f64::NAN, ..estimate } } else { estimate }
        };
        let (share, draws) = (times.count / paths as f64, paths.max(batches.len() as u64) as f64);
        Ok(Summary {
            occupation: (0..size)
                .into_par_iter()
                .with_min_len(256)
                .map(|state| average(&|visits| visits[state] as f64).as_share_of(draws))
                .collect(),
            mean_reward: rewards.map(|rewards| {
                average(&|visits| visits.iter().zip(&rewards).map(|(&count, reward)| count as f64 * reward).sum())
            }),
            stopped: has_stops.then(|| {
                Estimate { mean: share, standard_error: (share * (1.0 - share) / (paths - 1) as f64).sqrt() }
                    .as_share_of(draws)
            }),
            stopping_time: (share == 1.0).then(|| times.estimate()),
        })
    }
}

/// The sum of `totals` over that of `lengths`.
fn ratio(totals: &[f64], lengths: &[f64], is_correlated: bool) -> Estimate {
    let (count, length) = (totals.len() as f64, lengths.iter().sum::<f64>());
    let mean = totals.iter().sum::<f64>() / length;
    let residuals: Vec<f64> = totals.iter().zip(lengths).map(|(total, length)| total - mean * length).collect();
    let product = |lag: usize| residuals.iter().zip(&residuals[lag..]).map(|(a, b)| a * b).sum::<f64>();
    let squares = product(0);
    let time = if is_correlated && squares > 0.0 {
        correlation_time(totals.len(), |lag| product(lag) / squares).max(1.0)
    } else {
        1.0
    };
    let is_trusted = !is_correlated || count / time >= LEAST_EFFECTIVE;
    Estimate {
        mean,
        standard_error: if is_trusted { (squares * time * count / (count - time)).sqrt() / length } else { f64::NAN },
    }
}
