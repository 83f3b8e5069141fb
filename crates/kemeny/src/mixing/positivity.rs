//! When the powers of the matrix lose their zeros, and Doeblin's bound from there.
//!
//! See Stroock (2005) for Doeblin's theory.

use rayon::prelude::*;

use super::{DENSE_STATES, Mixing, TIE, check_epsilon};
use crate::{Number, Result};

/// Which entries are not zero: a row of bits for each state.
type Bits = Vec<Vec<u64>>;

fn product(first: &Bits, second: &Bits) -> Bits {
    let row = |through: &Vec<u64>| {
        let mut reached = vec![0; through.len()];
        for (index, state) in (0..second.len()).filter(|state| through[state / 64] >> (state % 64) & 1 == 1).enumerate()
        {
            for (word, more) in reached.iter_mut().zip(&second[state]) {
                *word |= more;
            }
            if index % 32 == 31 && ones(&reached) == second.len() {
                break;
            }
        }
        reached
    };
    first.par_iter().with_min_len(64).map(row).collect()
}

fn ones(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

/// The least t with (1 − δ)^t ≤ ε.
pub(super) fn doeblin_rounds(delta: f64, epsilon: f64) -> f64 {
    if delta > 0.0 {
        let rounds = epsilon.ln() / (-delta.min(1.0)).ln_1p();
        (rounds * (1.0 - TIE)).ceil().max(1.0)
    } else {
        f64::INFINITY
    }
}

/// (1 − δ)^t, as an upper bound: it stops at the least double, and never underflows to 0.
pub(super) fn decay_bound(delta: f64, rounds: u64) -> f64 {
    if rounds == 0 {
        return 1.0;
    }
    (rounds as f64 * (-delta.min(1.0)).ln_1p()).exp().max(f64::MIN_POSITIVE)
}

/// Doeblin's condition: in so many steps, the laws from all starts have at least this much in common.
#[derive(Debug, Clone, Copy)]
pub struct Doeblin {
    /// The power of the matrix.
    pub steps: u64,
    /// The sum of its columns' least entries, less the most that rounding can have added.
    pub overlap: f64,
}

impl Doeblin {
    /// The bound on the distance at a step.
    pub fn bound(self, at: u64) -> f64 {
        decay_bound(self.overlap, at / self.steps)
    }
}

impl Mixing {
    /// The least power with at least this many columns free of zeros, of which there must be one.
    fn least_power(&self, columns: usize) -> Result<u64> {
        let size = self.chain.size();
        let holds = |bits: &Bits| {
            let every_column = vec![u64::MAX; size.div_ceil(64)];
            let in_all_rows =
                bits.iter().fold(every_column, |all, row| all.iter().zip(row).map(|(a, b)| a & b).collect());
            ones(&in_all_rows) >= columns
        };
        let mut edges = vec![vec![0; size.div_ceil(64)]; size];
        for (from, row) in edges.iter_mut().enumerate() {
            for &to in self.chain.pattern().row(from) {
                row[to as usize / 64] |= 1 << (to % 64);
            }
        }
        let mut powers = vec![edges];
        while let Some(top) = powers.last().filter(|top| !holds(top)) {
            self.chain.settings().progress("squaring", 0.0)?;
            powers.push(product(top, top));
        }
        let mut short: Option<Bits> = None;
        let mut steps: u64 = 0;
        for (bit, power) in powers.iter().enumerate().rev().skip(1) {
            let later = short.as_ref().map_or_else(|| power.clone(), |short| product(power, short));
            if !holds(&later) {
                short = Some(later);
                steps += 1 << bit;
            }
        }
        Ok(steps + 1)
    }

    /// The least power with no zero entry: infinite unless the chain is ergodic, and undefined above 4,000 states.
    pub fn positive_power(&self) -> Result<Number> {
        Ok(match self.chain.size() {
            _ if !self.stationary.classes().is_ergodic() => Number::Infinite,
            size @ ..=DENSE_STATES => (self.least_power(size)? as f64).into(),
            _ => Number::Undefined,
        })
    }

    /// The least power with a column free of zeros, and the sum δ of its columns' minima. Each such number of steps
    /// takes the share δ off the distance. There is none if the chain does not converge, or above 4,000 states.
    pub fn doeblin(&self) -> Result<Option<Doeblin>> {
        if !self.converges() || self.chain.size() > DENSE_STATES {
            return Ok(None);
        }
        let steps = self.least_power(1)?;
        let size = self.chain.size();
        let power = self.float_forecast()?.matrix(steps)?;
        let least =
            |least: Vec<f64>, row: usize| least.iter().zip(power.row(row).to_vec()).map(|(a, b)| a.min(b)).collect();
        let overlap: f64 = (0..size).fold(vec![1.0; size], least).iter().sum();
        // An overlap of 1 − 1e-40 rounds to 1, which would put the bound at 0.
        let rounding = (size + 2) as f64 * steps as f64 * f64::EPSILON;
        Ok(Some(Doeblin { steps, overlap: overlap.min(1.0) * (1.0 - rounding) }))
    }

    /// The steps after which Doeblin's bound on the distance is within `epsilon`.
    pub fn doeblin_steps(&self, epsilon: &Number) -> Result<Number> {
        let epsilon = check_epsilon(epsilon)?;
        let steps_of = |Doeblin { steps, overlap }| steps as f64 * doeblin_rounds(overlap, epsilon);
        let steps = self.doeblin()?.map(steps_of).filter(|steps| steps.is_finite());
        Ok(if self.converges() { steps.unwrap_or(f64::NAN).into() } else { Number::Infinite })
    }
}
