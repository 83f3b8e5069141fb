//! What the chain itself says of one path's averages, which a path that has not seen all of it cannot show.
//!
//! See Meyn and Tweedie (1993) for Poisson's equation and the variance of an average.

use super::reached::Subchain;
use crate::solve::Solver;
use crate::{Result, Scalar, Wide};

/// How averages along a path approach their limits, in a chain with one closed class.
pub(super) struct Averages {
    /// Stops at the likeliest state.
    solver: Solver<f64>,
    pin: usize,
    start: Vec<f64>,
    stationary: Vec<f64>,
    /// The mean time to the pin.
    times: Vec<f64>,
    /// How many more visits an endless path makes to each state than one that starts in the stationary law.
    excess_visits: Vec<f64>,
}

impl Averages {
    pub fn new(Subchain { chain, matrix, law }: &Subchain, stationary: Vec<f64>) -> Result<Self> {
        let start = law.clone();
        let pin = crate::groups::highest(0..chain.size(), |state| stationary[state]);
        let solver = Solver::new(matrix, |state| state != pin, chain.settings());
        let visits_before_pin = |law: &[f64]| -> Result<Vec<f64>> {
            let mut visits: Vec<Wide> = law.iter().map(|&chance| chance.into()).collect();
            solver.solve_transposed(&mut visits)?;
            visits[pin] = Wide::ZERO;
            Ok(visits.into_iter().map(Wide::to_f64).collect())
        };
        let from_start = visits_before_pin(&start)?;
        let from_limit = visits_before_pin(&stationary)?;
        let longer = from_start.iter().sum::<f64>() - from_limit.iter().sum::<f64>();
        let excess_visits =
            (0..chain.size()).map(|state| from_start[state] - from_limit[state] - longer * stationary[state]).collect();
        let mut averages = Self { solver, pin, start, stationary, times: Vec::new(), excess_visits };
        averages.times = averages.total_until_pin(&vec![1.0; chain.size()])?;
        Ok(averages)
    }

    fn total_until_pin(&self, values: &[f64]) -> Result<Vec<f64>> {
        let mut values: Vec<Wide> = values.iter().map(|&value| value.into()).collect();
        values[self.pin] = Wide::ZERO;
        Ok(self.solver.solve_signed(values, |_| true)?.into_iter().map(Wide::to_f64).collect())
    }

    /// About how many steps a path spends as it does only because of where it began.
    pub fn burn_in(&self) -> f64 {
        self.excess_visits.iter().map(|visits| visits.abs()).sum::<f64>() / 2.0
    }

    /// The root mean square distance between the long-run mean of `values` and their mean along so many paths.
    ///
    /// With h the solution of Poisson's equation, a path's total is h at its start, less h at its end, plus a martingale
    /// whose steps have the variance of h after one move.
    pub fn error(&self, values: &[f64], paths: f64, length: f64) -> Result<f64> {
        let mean = weighted(&self.stationary, values);
        let totals = self.total_until_pin(values)?;
        let h: Vec<f64> = totals.iter().zip(&self.times).map(|(total, time)| total - mean * time).collect();
        let matrix = self.solver.matrix();
        let of_move = |from: usize| variance(matrix.row(from).map(|(to, &chance)| (chance, h[to])));
        let moves: Vec<f64> = (0..h.len()).map(of_move).collect();
        let martingale = length * weighted(&self.stationary, &moves) + weighted(&self.excess_visits, &moves);
        let of_law = |law: &[f64]| variance(law.iter().copied().zip(h.iter().copied()));
        let of_total = martingale.max(0.0) + of_law(&self.start) + of_law(&self.stationary);
        Ok((of_total / paths).sqrt().hypot(weighted(&self.excess_visits, values)) / length)
    }
}

pub(super) fn weighted(weights: &[f64], values: &[f64]) -> f64 {
    f64::sum(weights.iter().zip(values).map(|(weight, value)| weight * value))
}

/// Given each value after its chance.
pub(super) fn variance(law: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let mean: f64 = law.clone().map(|(chance, value)| chance * value).sum();
    law.map(|(chance, value)| chance * (value - mean).powi(2)).sum()
}
