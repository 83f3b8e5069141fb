//! What a run's batches show, and whether that is enough.

use rayon::prelude::*;

use super::diagnostics::Halves;
use super::driver::History;
use super::{Diagnosed, Samples, Sampling};
use crate::Estimate;
use crate::statistics::Moments;

const MAX_R_HAT: f64 = 1.01;
/// With up to this many figures, R-hat is rank-normalised.
const RANKED_FIGURES: usize = 8;

impl Sampling {
    pub(super) fn shortfall(&self, figures: &[Diagnosed]) -> Option<String> {
        let (r_hat, ess) = figures.iter().fold((1.0, f64::INFINITY), |(r_hat, ess): (f64, f64), figure| {
            (r_hat.max(figure.r_hat), ess.min(figure.ess))
        });
        match () {
            () if r_hat > MAX_R_HAT => {
                Some(format!("they disagree, with an R-hat of {r_hat:.3}, and may be trapped in different modes"))
            }
            () if ess < self.ess => Some(format!("they gave {ess:.0} effective draws of the {} needed", self.ess)),
            () if figures.iter().any(|figure| figure.estimate.standard_error.is_nan()) => {
                Some("nothing varied enough to judge by".into())
            }
            () => None,
        }
    }

    pub(super) fn assess(&self, groups: &[&History], skipped: usize, length: u64, burn_in: u64) -> Samples {
        let (first, scale) = (&groups[0].batches[skipped..], 1.0 / length as f64);
        let (count, are_indicators) = (first[0].sums.len() / groups[0].lanes, first[0].squares.is_empty());
        let series = |figure: usize| -> Vec<Vec<f64>> {
            let of_lane = |group: &History, lane| {
                group.batches[skipped..].iter().map(|batch| batch.sums[figure * group.lanes + lane] * scale).collect()
            };
            groups.iter().flat_map(|group| (0..group.lanes).map(move |lane| of_lane(group, lane))).collect()
        };
        let diagnosed = |figure: usize| {
            let series = series(figure);
            let (all, halves) = (Moments::of(&series.concat()), Halves::of(series.iter().map(Vec::as_slice)));
            let squares = || {
                groups
                    .iter()
                    .flat_map(|group| &group.batches[skipped..])
                    .map(|batch| batch.squares[figure])
                    .sum::<f64>()
                    * scale
                    / all.count
            };
            // The variance of single draws, which is at least that of their batches.
            let variance = if length == 1 {
                0.0
            } else if are_indicators {
                all.mean * (1.0 - all.mean)
            } else {
                squares() - all.mean * all.mean
            }
            .max(all.variance());
            if all.squares == 0.0 && first.len() >= 8 {
                return Diagnosed { estimate: Estimate::exact(all.mean), ess: f64::NAN, r_hat: f64::NAN };
            }
            let (error, between) = (all.variance() / halves.ess(), halves.variances().1);
            let r_hat = match count <= RANKED_FIGURES && !are_indicators {
                true => halves.ranked_r_hat(),
                false => (variance / (variance - between).max(0.0)).sqrt(),
            };
            Diagnosed {
                estimate: Estimate { mean: all.mean, standard_error: error.sqrt() },
                ess: variance / error,
                r_hat,
            }
        };
        let mut figures: Vec<Diagnosed> = (0..count).into_par_iter().map(diagnosed).collect();
        // An event that was never seen may still have a chance of about one in the effective draws.
        let (least, draws) = (
            figures.iter().fold(f64::INFINITY, |least, figure| least.min(figure.ess)),
            (series(0).len() * first.len()) as f64 * length as f64,
        );
        for figure in figures.iter_mut().filter(|figure| figure.estimate.standard_error == 0.0) {
            if are_indicators {
                (figure.ess, figure.estimate.standard_error) = (least.min(draws), 1.0 / least.min(draws));
            } else if least.is_infinite() && draws < 10.0 * self.ess {
                figure.estimate.standard_error = f64::NAN;
            }
        }
        let is_astray = groups.iter().any(|group| group.batches[skipped..].iter().any(|batch| batch.is_astray));
        let draws_of =
            |group: &History, lane: usize| group.draws.iter().skip(skipped).map(|draws| draws[lane].clone()).collect();
        Samples {
            converged: !is_astray && self.shortfall(&figures).is_none(),
            figures,
            sweeps: burn_in + first.len() as u64 * length,
            burn_in,
            thinning: length,
            trace: series(0),
            draws: groups.iter().flat_map(|group| (0..group.lanes).map(move |lane| draws_of(group, lane))).collect(),
            seed: self.seed,
        }
    }
}

impl Samples {
    /// The correlation of the trace with itself, at each lag up to so many batches.
    pub fn autocorrelation(&self, most: usize) -> Vec<f64> {
        let mean = Moments::of(&self.trace.concat()).mean;
        let covariance = |lag: usize| {
            self.trace
                .iter()
                .flat_map(|trace| trace.iter().zip(&trace[lag..]))
                .map(|(a, b)| (a - mean) * (b - mean))
                .sum::<f64>()
        };
        (0..=most.min(self.trace[0].len() / 2)).map(|lag| covariance(lag) / covariance(0)).collect()
    }
}
