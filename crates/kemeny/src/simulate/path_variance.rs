//! The variance of a total along one path, found from the chain. Paths that were drawn may all have missed what makes it.

use super::long_run::{variance, weighted};
use crate::chain::Matrix;

/// Once the means gain the same from every state, to this part of the values' range, later steps only repeat the last.
const SETTLED: f64 = 1e-9;

pub(super) struct PathVariance<'a> {
    pub matrix: &'a Matrix<f64>,
    pub start: &'a [f64],
    pub is_stop: Vec<bool>,
    pub steps: u64,
    /// How many more transitions may be visited, for all totals together.
    pub work_left: f64,
}

impl PathVariance<'_> {
    /// The variance of the sum of `values` over a path's states, by recursion on the steps that are left. Nothing if the
    /// work runs out.
    pub fn of(&mut self, values: &[f64]) -> Option<f64> {
        let size = values.len();
        let mut means = values.to_vec();
        let mut variances = vec![0.0; size];
        let mut next_means = means.clone();
        let mut next_variances = variances.clone();
        let mut gain_in_variance = 0.0;
        for steps_left in (0..self.steps).rev() {
            self.work_left -= self.matrix.all_values().len() as f64;
            if self.work_left < 0.0 {
                return None;
            }
            for from in (0..size).filter(|&from| !self.is_stop[from]) {
                let moves = self.matrix.row(from);
                let after_move = |values: &[f64]| moves.clone().map(|(to, chance)| chance * values[to]).sum::<f64>();
                next_means[from] = values[from] + after_move(&means);
                next_variances[from] =
                    after_move(&variances) + variance(moves.clone().map(|(to, &chance)| (chance, means[to])));
            }
            let gains = next_means.iter().zip(&means).map(|(next, mean)| next - mean);
            let is_settled = range(gains) <= SETTLED * range(values.iter().copied());
            std::mem::swap(&mut means, &mut next_means);
            std::mem::swap(&mut variances, &mut next_variances);
            if is_settled {
                let last_gain = weighted(self.start, &variances) - weighted(self.start, &next_variances);
                gain_in_variance =
                    if self.is_stop.contains(&true) { 0.0 } else { last_gain.max(0.0) * steps_left as f64 };
                break;
            }
        }
        Some(
            weighted(self.start, &variances)
                + gain_in_variance
                + variance(self.start.iter().copied().zip(means.iter().copied())),
        )
    }
}

fn range(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().fold(f64::NEG_INFINITY, f64::max) - values.fold(f64::INFINITY, f64::min)
}
