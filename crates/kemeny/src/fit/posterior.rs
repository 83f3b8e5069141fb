//! Carrying the uncertainty of a fitted chain into the figures derived from it.

use rand_distr::{Distribution, Gamma};
use rayon::prelude::*;

use crate::chain::{Mode, either};
use crate::error::invalid;
use crate::random::stream;
use crate::statistics::check_level;
use crate::{Chain, Number, Result, Scalar, memory};

/// How intervals are found: each row of the chain is drawn from the Dirichlet law of its counts. Transitions that
/// were never seen stay impossible, so every draw has the same classes.
#[derive(Debug, Clone, Copy)]
pub struct Posterior {
    /// The share of the draws that an interval holds.
    pub level: f64,
    /// How many chains are drawn.
    pub draws: usize,
    /// Their seed.
    pub seed: u64,
}

impl Posterior {
    /// 999 draws, or enough to leave five beyond each end of an interval, up to 99,999.
    pub fn usual_draws(level: f64) -> usize {
        (10.0 / (1.0 - level)).round().clamp(1e3, 1e5) as usize - 1
    }

    /// The chain of one draw. Rows without counts stay as they are.
    pub fn draw(&self, chain: &Chain, draw: usize) -> Result<Chain> {
        let Some(totals) = chain.row_totals() else { invalid!("intervals need a fitted chain, saved as .json") };
        let (random, mut values) = (&mut stream(self.seed, draw as u64), Vec::with_capacity(chain.transition_count()));
        for (state, total) in totals.iter().enumerate() {
            let weight =
                |chance: f64| Gamma::new(chance * total, 1.0).map_or(chance, |law| law.sample(random).max(1e-290));
            let row: Vec<f64> = chain.transitions(state).map(|(_, chance)| chance.to_f64()).map(weight).collect();
            let sum = f64::sum(row.iter().copied());
            values.extend(row.iter().map(|weight| weight / sum));
        }
        let matrix = Mode::Float(either!(&chain.matrix, matrix => matrix.with_values(values)));
        Ok(Chain::new(chain.states().clone(), matrix).with_settings(chain.settings().clone()))
    }

    /// The numbers that `figures` takes from each of these draws.
    pub fn figures(
        &self,
        chain: &Chain,
        draws: std::ops::Range<usize>,
        figures: impl Fn(&Chain) -> Result<Vec<Number>> + Sync,
    ) -> Result<Vec<Vec<Number>>> {
        let count = figures(&self.draw(chain, 0)?)?.len();
        memory::require(24.0 * (count as f64 + 4.0) * draws.len() as f64, || {
            format!("{} draws of {count} figures", draws.len())
        })?;
        let of_draw = |draw: usize| {
            chain.settings().progress("drawing chains", draw as f64 / self.draws as f64)?;
            figures(&self.draw(chain, draw)?)
        };
        draws.into_par_iter().map(of_draw).collect()
    }

    /// The lower and upper end of an interval for each number that `figures` takes from a chain.
    pub fn intervals(
        &self,
        chain: &Chain,
        figures: impl Fn(&Chain) -> Result<Vec<Number>> + Sync,
    ) -> Result<[Vec<Number>; 2]> {
        self.ends(&self.figures(chain, 0..self.draws, figures)?)
    }

    /// The same, from the figures of all the draws.
    pub fn ends(&self, draws: &[Vec<Number>]) -> Result<[Vec<Number>; 2]> {
        check_level(self.level)?;
        let (tail, count) = ((1.0 - self.level) / 2.0 * (draws.len() + 1) as f64, draws.first().map_or(0, Vec::len));
        if tail < 1.0 - 1e-9 {
            invalid!("{} draws are too few for a level of {}; raise --draws", draws.len(), self.level);
        }
        let rank = (tail + 1e-9) as usize;
        let ends = |at: usize| {
            let mut values: Vec<&Number> = draws.iter().map(|draw| &draw[at]).collect();
            let key = |number: &Number| (number.to_wide().is_none(), number.to_wide());
            values.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
            (values[rank - 1].clone(), values[draws.len() - rank].clone())
        };
        Ok(<[_; 2]>::from((0..count).into_par_iter().map(ends).unzip::<_, _, Vec<_>, Vec<_>>()))
    }
}
