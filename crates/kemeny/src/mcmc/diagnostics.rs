//! Effective sample sizes and R-hat (Vehtari, Gelman, Simpson, Carpenter and Bürkner, 2021).

use crate::error::invalid;
use crate::statistics::{Moments, correlation_time, normal_quantile};
use crate::{Estimate, Result, Wide};

/// An estimate with what says whether to trust it. Both are NaN for a figure that never varied.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Diagnosed {
    /// The mean, and a standard error that allows for correlation.
    pub estimate: Estimate,
    /// How many independent draws would give that error.
    pub ess: f64,
    /// Close to 1 if the halves of all chains agree.
    pub r_hat: f64,
}

impl Diagnosed {
    /// A figure that was worked out, and not sampled.
    pub(super) fn exact(mean: f64) -> Self {
        Self { estimate: Estimate::exact(mean), ess: f64::NAN, r_hat: f64::NAN }
    }

    /// A chance that was worked out. One that is too small for a double keeps an error, so that it does not pass for
    /// impossible.
    pub(super) fn computed(chance: Wide) -> Self {
        let mut figure = Self::exact(chance.to_f64());
        if !chance.is_zero() && !figure.estimate.mean.is_normal() {
            figure.estimate.standard_error = f64::MIN_POSITIVE;
        }
        figure
    }
}

/// How well some chains agree and how many independent draws they are worth, as [`diagnose`] finds it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Diagnostics {
    /// The R-hat of the split chains, rank-normalised and folded.
    pub r_hat: f64,
    /// The effective sample size for the mean.
    pub ess_mean: f64,
    /// The effective sample size for the middle of the law.
    pub ess_bulk: f64,
    /// The lesser of those for the 5% and 95% quantiles.
    pub ess_tail: f64,
}

/// Chains of one length, each cut in two.
pub(super) struct Halves {
    values: Vec<f64>,
    length: usize,
}

/// The diagnostics of some chains of one length.
///
/// # Errors
/// If the chains differ in length, or a draw is not finite.
pub fn diagnose(chains: &[Vec<f64>]) -> Result<Diagnostics> {
    if chains.iter().any(|chain| chain.len() != chains[0].len()) {
        invalid!("the chains must all have the same length");
    }
    if let Some(draw) = chains.iter().flatten().find(|draw| !draw.is_finite()) {
        invalid!("every draw must be finite, and one is {draw}");
    }
    Ok(Halves::of(chains.iter().map(Vec::as_slice)).diagnostics())
}

/// From the mean variance within chains of this length, and the variance of their means.
pub(super) fn r_hat(within: f64, between: f64, length: f64) -> f64 {
    (1.0 - 1.0 / length + between / within).sqrt()
}

impl Halves {
    pub fn of<'a>(chains: impl Iterator<Item = &'a [f64]>) -> Self {
        let mut values = Vec::new();
        let mut length = 1;
        for chain in chains.filter(|chain| chain.len() > 1) {
            length = chain.len() / 2;
            values.extend([&chain[..length], &chain[chain.len() - length..]].into_iter().flatten());
        }
        Self { values, length }
    }

    fn map(&self, map: impl Fn(f64) -> f64) -> Self {
        Self { values: self.values.iter().map(|&value| map(value)).collect(), length: self.length }
    }

    fn quantiles<const N: usize>(&self, levels: [f64; N]) -> [f64; N] {
        let mut sorted = self.values.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let at = |place: f64| sorted.get(place as usize).copied().unwrap_or(f64::NAN);
        levels.map(|level| {
            let place = level * sorted.len().saturating_sub(1) as f64;
            at(place) + place.fract() * (at(place.ceil()) - at(place))
        })
    }

    fn normal_scores(&self) -> Self {
        let mut order: Vec<(f64, usize)> = self.values.iter().copied().zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut values = vec![0.0; order.len()];
        let mut below = 0.0;
        for ties in order.chunk_by(|a, b| a.0 == b.0) {
            let score = normal_quantile((below + (ties.len() + 1) as f64 / 2.0 - 0.375) / (order.len() as f64 + 0.25));
            for &(_, at) in ties.iter() {
                values[at] = score;
            }
            below += ties.len() as f64;
        }
        Self { values, length: self.length }
    }

    /// The mean variance within the halves, and the variance of their means.
    pub fn variances(&self) -> (f64, f64) {
        let (means, within): (Vec<f64>, Vec<f64>) =
            self.values.chunks(self.length).map(Moments::of).map(|half| (half.mean, half.variance())).unzip();
        (Moments::of(&within).mean, Moments::of(&means).variance())
    }

    fn r_hat(&self) -> f64 {
        let (within, between) = self.variances();
        r_hat(within, between, self.length as f64)
    }

    pub fn diagnostics(&self) -> Diagnostics {
        let [low, median, high] = self.quantiles([0.05, 0.5, 0.95]);
        let ess_below = |quantile: f64| self.map(|value| f64::from(value <= quantile)).ess();
        let scores = self.normal_scores();
        let folded = self.map(|value| (value - median).abs()).normal_scores();
        Diagnostics {
            r_hat: scores.r_hat().max(folded.r_hat()),
            ess_mean: self.ess(),
            ess_bulk: scores.ess(),
            ess_tail: ess_below(low).min(ess_below(high)),
        }
    }

    pub fn ess(&self) -> f64 {
        let (within, between) = self.variances();
        let count = self.values.len() as f64;
        let pooled = within * (1.0 - 1.0 / self.length as f64) + between;
        let centred: Vec<f64> = self
            .values
            .chunks(self.length)
            .flat_map(|half| {
                let mean = Moments::of(half).mean;
                half.iter().map(move |value| value - mean)
            })
            .collect();
        let covariance = |lag: usize| {
            centred
                .chunks(self.length)
                .map(|half| half.iter().zip(&half[lag..]).map(|(a, b)| a * b).sum::<f64>())
                .sum::<f64>()
                / count
        };
        let time = correlation_time(self.length, |lag| 1.0 - (within - covariance(lag)) / pooled);
        if self.length < 4 || time.is_nan() { f64::NAN } else { count / time.max(1.0 / count.log10()) }
    }
}
