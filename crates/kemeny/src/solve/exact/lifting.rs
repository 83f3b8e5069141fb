//! Finding a rational solution's digits in base p, each from one solve modulo p.

use dashu_base::{DivRem, RemEuclid};
use dashu_int::{IBig, UBig};

use super::reconstruct::reconstruct;
use super::residue::Residue;
use crate::chain::Matrix;
use crate::solve::elimination::{Factors, Keep};
use crate::solve::{Block, Side};
use crate::structure::Component;
use crate::{Error, Result, Settings, memory};

/// Enough for numerators and denominators of 100,000 decimal digits each.
const MAX_LIFTS: usize = 11_000;

/// The matrix D − W, in whole numbers.
pub(super) struct WholeSystem {
    /// W, with one more state that takes each row's exit mass.
    weights: Matrix<UBig>,
    /// D: the sums of the rows.
    totals: Vec<UBig>,
}

impl WholeSystem {
    pub fn new(weights: Matrix<UBig>) -> Self {
        let totals = (0..weights.size() - 1).map(|row| weights.values(row).iter().sum()).collect();
        Self { weights, totals }
    }

    fn len(&self) -> usize {
        self.totals.len()
    }

    /// Takes (D − W)x, or its transpose, from `b`.
    fn subtract_product(&self, side: Side, x: &[UBig], b: &mut [IBig]) {
        let mut gains = vec![UBig::ZERO; self.len()];
        for from in 0..self.len() {
            for (to, weight) in self.weights.row(from).filter(|&(to, _)| to < self.len()) {
                let (source, sink) = if side == Side::Right { (to, from) } else { (from, to) };
                gains[sink] += weight * &x[source];
            }
        }
        for (((b, gain), total), x) in b.iter_mut().zip(gains).zip(&self.totals).zip(x) {
            *b += IBig::from(gain) - total * x;
        }
    }
}

/// A system's factors modulo one prime.
pub(super) struct Lifter<const GAP: u64>(Factors<Residue<GAP>>);

impl<const GAP: u64> Lifter<GAP> {
    pub fn new(system: &WholeSystem, settings: &Settings) -> Result<Self> {
        let matrix = system.weights.with_values(system.weights.all_values().iter().map(Residue::of).collect());
        let identity: Vec<u32> = (0..matrix.size() as u32).collect();
        let block = Block { matrix: &matrix, component: Component::leading(&identity, system.len()) };
        Ok(Self(Factors::new(block, Keep::Both, settings)?))
    }

    /// The numerators of the solution and their common denominator, or `None` if the prime divides a pivot.
    pub fn solve(
        &self,
        system: &WholeSystem,
        side: Side,
        b: &[UBig],
        settings: &Settings,
    ) -> Result<Option<(Vec<UBig>, UBig)>> {
        let prime = IBig::from(Residue::<GAP>::PRIME);
        let mut residual: Vec<IBig> = b.iter().cloned().map(IBig::from).collect();
        let mut digits: Vec<Vec<u64>> = Vec::new();
        let mut next_attempt = 1;
        while digits.len() < MAX_LIFTS {
            settings.progress("finding fractions", digits.len() as f64 / next_attempt as f64)?;
            let mut digit: Vec<Residue<GAP>> =
                residual.iter().map(|value| Residue::of(&value.rem_euclid(&prime))).collect();
            self.0.solve(side, &mut digit);
            system.subtract_product(side, &digit.iter().map(|digit| digit.0.into()).collect::<Vec<_>>(), &mut residual);
            for value in &mut residual {
                let remainder;
                (*value, remainder) = std::mem::take(value).div_rem(&prime);
                if !remainder.is_zero() {
                    return Ok(None);
                }
            }
            digits.push(digit.into_iter().map(|digit| digit.0).collect());
            if digits.len() < next_attempt {
                continue;
            }
            if let Some((x, denominator)) = reconstruct(&digits, Residue::<GAP>::PRIME) {
                let mut left_over: Vec<IBig> = b.iter().map(|value| (value * &denominator).into()).collect();
                system.subtract_product(side, &x, &mut left_over);
                if left_over.iter().all(IBig::is_zero) {
                    return Ok(Some((x, denominator)));
                }
            }
            next_attempt = (next_attempt + 1 + next_attempt / 3).min(MAX_LIFTS);
            memory::require(24.0 * (next_attempt * system.len()) as f64, || {
                format!("solving {} states in fractions", system.len())
            })?;
        }
        Err(Error::Fractions { reason: "the fractions have more than 100,000 digits".into() })
    }
}
