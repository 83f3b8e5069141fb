//! Visits to each state in batches, in memory that does not grow with the paths or their length.

use rayon::prelude::*;

use super::{STRETCH, Simulator};
use crate::statistics::correlation_time;
use crate::{Estimate, Result, memory};

const MOST_BATCHES: usize = 256;
const LEAST_BATCHES: usize = 32;
/// Batches must be worth this many independent ones for their spread to be trusted.
const LEAST_EFFECTIVE: f64 = 8.0;
/// A spread is too small just when the run lacks its rarest outcome, so the furthest batch is counted again, with this
/// factor. For a rare count that comes near the exact Poisson limit.
const FURTHEST_AGAIN: f64 = 1.5;

/// Each batch holds some whole paths, or one stretch of a path.
pub(super) struct Batches {
    /// By batch, and then by state.
    visits: Vec<Vec<u64>>,
    lengths: Vec<f64>,
    /// By batch, how many of its paths stopped.
    stopped: Vec<f64>,
    are_stretches: bool,
}

impl Simulator {
    pub(super) fn batches(&self, paths: u64, are_stretches: bool) -> Result<Batches> {
        let size = self.states().len();
        let most = ((1 << 24) / size).clamp(LEAST_BATCHES, MOST_BATCHES) as u64;
        memory::require(8.0 * (most as usize * size) as f64, || format!("counting visits to {size} states"))?;
        let groups = paths.min(most);
        let cuts = if are_stretches { (most / paths).clamp(1, self.steps.max(1)) } else { 1 };
        let stretch = (self.steps / cuts).saturating_add(1);
        let of_group = |group: u64| {
            let mut batches = vec![(vec![0u64; size], 0.0); (self.steps / stretch + 1) as usize];
            let mut work = 0;
            for path in (group..paths).step_by(groups as usize) {
                let mut states = self.path(path);
                let mut last = 0;
                for (visits, _) in &mut batches {
                    for state in states.by_ref().take(stretch as usize) {
                        visits[state] += 1;
                        last = state;
                        work += 1;
                        if work % STRETCH == 0 {
                            let done =
                                if paths > 1 { group as f64 / groups as f64 } else { work as f64 / self.steps as f64 };
                            self.settings().progress("simulating", done)?;
                        }
                    }
                }
                batches[0].1 += f64::from(self.is_stop[last]);
            }
            Ok(batches)
        };
        let by_group: Vec<_> = (0..groups).into_par_iter().map(of_group).collect::<Result<_>>()?;
        let (visits, stopped): (Vec<Vec<u64>>, Vec<f64>) = by_group.into_iter().flatten().unzip();
        let lengths = visits.iter().map(|visits| visits.iter().sum::<u64>() as f64).collect();
        Ok(Batches { visits, lengths, stopped, are_stretches })
    }
}

impl Batches {
    /// How many states all the paths have, those at step 0 included.
    pub fn length(&self) -> f64 {
        self.lengths.iter().sum()
    }

    /// How many paths stopped.
    pub fn stopped(&self) -> f64 {
        self.stopped.iter().sum()
    }

    pub fn share(&self, state: usize) -> Estimate {
        self.ratio(self.visits.iter().map(|visits| visits[state] as f64).collect(), &self.lengths)
    }

    pub fn mean(&self, values: &[f64]) -> Estimate {
        let total = |visits: &Vec<u64>| visits.iter().zip(values).map(|(&count, value)| count as f64 * value).sum();
        self.ratio(self.visits.iter().map(total).collect(), &self.lengths)
    }

    /// The mean number of steps of a path, if all stopped.
    pub fn stopping_time(&self) -> Estimate {
        self.ratio(
            self.lengths.iter().zip(&self.stopped).map(|(length, paths)| length - paths).collect(),
            &self.stopped,
        )
    }

    /// The sum of `totals` over that of `sizes`. Its error is NaN if the batches are too few, or too alike.
    fn ratio(&self, totals: Vec<f64>, sizes: &[f64]) -> Estimate {
        let count = totals.len() as f64;
        let size: f64 = sizes.iter().sum();
        let mean = totals.iter().sum::<f64>() / size;
        let residuals: Vec<f64> = totals.iter().zip(sizes).map(|(total, size)| total - mean * size).collect();
        let product = |lag: usize| residuals.iter().zip(&residuals[lag..]).map(|(a, b)| a * b).sum::<f64>();
        let squares = product(0);
        let mut time = 1.0;
        if self.are_stretches && squares > 0.0 {
            time = correlation_time(totals.len(), |lag| product(lag) / squares).max(1.0);
        }
        let furthest = residuals.iter().fold(0.0, |most: f64, residual| most.max(residual.abs()));
        let variance = (squares + (FURTHEST_AGAIN * furthest).powi(2)) * time * count / (count - time);
        Estimate {
            mean,
            standard_error: if count / time >= LEAST_EFFECTIVE { variance.sqrt() / size } else { f64::NAN },
        }
    }
}
