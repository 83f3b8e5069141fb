//! Bounds on the mixing time from the worst start, where trying every start would cost too much.

use super::lanczos::{Ritz, extremes};
use super::large_gap::multiply;
use super::positivity::doeblin_rounds;
use super::{Mixing, floats};
use crate::analysis::powers::{PATIENCE, step_cost};
use crate::groups::highest;
use crate::{Result, Start, Wide};

/// A chance below this is taken as 0, before it can become subnormal.
const NEGLIGIBLE: f64 = 1e-300;
/// Doeblin's bound is not improved further once a column's least entry has this share of its limit.
const NEAR_LIMIT: f64 = 0.8;
/// The relative error that is allowed for in a column's least entry.
const ROUNDING: f64 = 1e-9;
/// The relative error that is allowed for in a relaxation time, or in the logarithm of a norm.
const SPECTRAL_ERROR: f64 = 1e-3;
/// The most steps of Lanczos's method for the norm of one power.
const NORM_STEPS: usize = 60;

impl Mixing {
    /// The relaxation time, unless it is unknown or infinite.
    fn relaxation(&self) -> Result<Option<f64>> {
        Ok(self.spectrum()?.gap.ok().map(|gap| (Wide::ONE / gap).to_f64()).filter(|time| time.is_finite()))
    }

    /// The distance after t steps is at least half the second modulus to the power t (Levin, Peres and Wilmer, 2009,
    /// theorem 12.5).
    pub(super) fn least_time(&self, epsilon: f64) -> Result<f64> {
        let by_relaxation = |time: f64| (time * (1.0 - SPECTRAL_ERROR) - 1.0).max(0.0) * -(2.0 * epsilon).ln();
        Ok(self.relaxation()?.map_or(0.0, by_relaxation).max(0.0).floor())
    }

    pub(super) fn most_time(&self, epsilon: f64) -> Result<f64> {
        let shares = self.stationary.shares();
        let law: Vec<Wide> = (0..shares.len()).filter_map(|state| shares.get(state).to_wide()).collect();
        if self.stationary.classes().is_irreducible() && self.converges() {
            // The distance is at most the norm of the power, apart from the limit, over twice the root of the least share.
            let (digits, exponent) = law[highest(0..law.len(), |state| -law[state])].scientific();
            let needed_decay = -(2.0 * epsilon).ln() - (digits.ln() + exponent as f64 * 10f64.ln()) / 2.0;
            let time = match self.relaxation()? {
                Some(time) if self.stationary.is_reversible()? => (time * (1.0 + SPECTRAL_ERROR) * needed_decay).ceil(),
                _ => self.bound_by_norms(&law, needed_decay)?,
            };
            if time.is_finite() {
                return Ok(time.max(1.0));
            }
        }
        let likeliest = highest(0..law.len(), |state| law[state]);
        self.bound_by_column(likeliest, law[likeliest].to_f64(), epsilon)
    }

    /// The steps in which the logarithm of that norm falls by so much, from the norms of a few powers (Fill, 1991).
    fn bound_by_norms(&self, law: &[Wide], needed_decay: f64) -> Result<f64> {
        let scale = |from: usize, to: usize, chance: &f64| ((law[from] / law[to]).sqrt() * (*chance).into()).to_f64();
        let matrix = floats(&self.chain).map_entries(scale);
        let transposed = matrix.transposed();
        let roots: Vec<f64> = law.iter().map(|share| share.sqrt().to_f64()).collect();
        let mut best = f64::INFINITY;
        let is_affordable = |&power: &usize| (2 * power * NORM_STEPS) as f64 * step_cost(&matrix) <= PATIENCE;
        for power in std::iter::successors(Some(1), |power| Some(4 * power)).take_while(is_affordable) {
            let there_and_back = |vector: &[f64]| {
                let mut vector = vector.to_vec();
                for step in 0..2 * power {
                    self.chain.settings().progress("bounding", 0.0)?;
                    vector = multiply(if step < power { &matrix } else { &transposed }, &vector);
                }
                Ok(vector)
            };
            let is_enough = |[_, (value, error)]: [Ritz; 2]| error <= 0.01 * value * -value.ln();
            let found = extremes(&roots, NORM_STEPS, there_and_back, is_enough)?;
            let Some([_, (value, error)]) = found.filter(|&ends| is_enough(ends)) else { continue };
            let decay = -(value + error + 10.0 * self.accuracy().bound()).ln() / 2.0 * (1.0 - SPECTRAL_ERROR);
            if decay > 0.0 {
                best = best.min((needed_decay / decay).ceil() * power as f64);
            }
            if decay > 1.0 {
                break;
            }
        }
        Ok(best)
    }

    /// Doeblin's bound, from one column of the first power in which that column is everywhere near its limit.
    fn bound_by_column(&self, state: usize, share: f64, epsilon: f64) -> Result<f64> {
        let matrix = floats(&self.chain);
        let mut best = f64::INFINITY;
        let mut column = Start::State(state).law::<f64>(self.chain.states())?;
        for steps in 1..=(PATIENCE / 4.0 / step_cost(&matrix)) as u64 {
            self.chain.settings().progress("bounding", 0.0)?;
            column = multiply(&matrix, &column);
            for entry in column.iter_mut().filter(|entry| **entry < NEGLIGIBLE) {
                *entry = 0.0;
            }
            let least = column.iter().copied().fold(1.0, f64::min) * (1.0 - ROUNDING);
            best = best.min(doeblin_rounds(least, epsilon) * steps as f64);
            if least > NEAR_LIMIT * share {
                break;
            }
        }
        Ok(best)
    }
}
