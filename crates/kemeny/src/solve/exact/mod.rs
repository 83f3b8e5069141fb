//! Solving a block in fractions: eliminate once modulo a prime, then lift the solution digit by digit (Dixon, 1982).
//!
//! No fraction is reduced until the end, and the answer is checked against the equations before it is returned.

mod lifting;
mod reconstruct;
mod residue;

use dashu_base::{Gcd, UnsignedAbs};
use dashu_int::UBig;
use rayon::prelude::*;

use super::{Block, Side, Solve};
use crate::chain::Matrix;
use crate::lazy::Lazy;
use crate::{Error, Fraction, Result, Settings};
use lifting::{Lifter, WholeSystem};

/// Fewer fractions than this are reduced on one thread.
const PARALLEL_FRACTIONS: usize = 64;

/// A block's equations in whole numbers, with their factors. The second prime is for the rare block with a pivot
/// that the first divides.
pub(crate) struct Lifting {
    system: WholeSystem,
    /// What each row was multiplied by.
    scales: Vec<UBig>,
    first: Lifter<31>,
    second: Lazy<Lifter<45>>,
}

impl Lifting {
    /// `pin` is extra exit mass for the first state.
    fn new(block: Block<Fraction>, pin: u8, settings: &Settings) -> Result<Self> {
        let size = block.len();
        let mut scales = Vec::with_capacity(size);
        let rows = (0..size).map(|from| {
            let mut exit = block.outer(from).fold(Fraction::ZERO, |sum, (_, probability)| sum + probability);
            exit += Fraction::from(if from == 0 { pin } else { 0 });
            let row = block.inner(from).chain([(size, &exit)]);
            let (weights, scale) = common_denominator(row.clone().map(|(_, value)| value));
            scales.push(scale);
            row.map(|(to, _)| to).zip(weights).collect::<Vec<_>>()
        });
        let system = WholeSystem::new(Matrix::from_rows(rows.chain([Vec::new()])));
        Ok(Self { first: Lifter::new(&system, settings)?, second: Lazy::default(), system, scales })
    }

    /// The numerators of x, and their common denominator.
    fn solve(&self, side: Side, b: &[Fraction], settings: &Settings) -> Result<(Vec<UBig>, UBig)> {
        let scale =
            |values: &mut [UBig]| values.iter_mut().zip(&self.scales).for_each(|(value, scale)| *value *= scale);
        let (mut b, b_denominator) = common_denominator(b.iter());
        if side == Side::Right {
            scale(&mut b);
        }
        let mut solution = self.first.solve(&self.system, side, &b, settings)?;
        if solution.is_none() {
            solution = self.second.get_or_try(|| Lifter::new(&self.system, settings))?.solve(
                &self.system,
                side,
                &b,
                settings,
            )?;
        }
        let (mut x, denominator) = solution.ok_or_else(|| {
            Error::Limit(
                "fractions are found modulo 2^61 - 31 or 2^61 - 45, and each divides a pivot of this chain".into(),
            )
        })?;
        if side == Side::Left {
            scale(&mut x);
        }
        Ok((x, denominator * b_denominator))
    }
}

impl Solve for Fraction {
    type Factors = Lifting;

    fn factor(block: Block<Self>, settings: &Settings) -> Result<Lifting> {
        Lifting::new(block, 0, settings)
    }

    fn solve(
        factors: &Lifting,
        block: Block<Self>,
        side: Side,
        columns: &mut [Self],
        settings: &Settings,
    ) -> Result<f64> {
        let solve = |x: &mut [Self]| {
            let (numerators, denominator) = factors.solve(side, x, settings)?;
            let reduce = |(value, numerator): (&mut Self, UBig)| {
                *value = Self::from_parts(numerator.into(), denominator.clone());
            };
            if x.len() < PARALLEL_FRACTIONS {
                x.iter_mut().zip(numerators).for_each(reduce);
            } else {
                x.par_iter_mut().zip(numerators).for_each(reduce);
            }
            Ok(())
        };
        if columns.len() < PARALLEL_FRACTIONS {
            columns.chunks_mut(block.len()).try_for_each(solve).map(|()| 0.0)
        } else {
            columns.par_chunks_mut(block.len()).try_for_each(solve).map(|()| 0.0)
        }
    }

    fn inverse_diagonal(factors: &Lifting, _: Block<Self>, settings: &Settings) -> Result<Vec<Self>> {
        let size = factors.scales.len();
        let entry = |state: usize| {
            let (mut column, denominator) = factors.solve(Side::Right, &unit(size, state), settings)?;
            Ok(Self::from_parts(column.swap_remove(state).into(), denominator))
        };
        (0..size).into_par_iter().map(entry).collect()
    }

    /// With one more unit of exit at the first state, and one unit put in there, that state's value is 1 and every
    /// other balance is undisturbed.
    fn balance(block: Block<Self>, settings: &Settings) -> Result<(Vec<Self>, f64)> {
        let (numerators, _) = Lifting::new(block, 1, settings)?.solve(Side::Left, &unit(block.len(), 0), settings)?;
        Ok((numerators.into_iter().map(Self::from).collect(), 0.0))
    }
}

fn unit(size: usize, state: usize) -> Vec<Fraction> {
    (0..size).map(|other| u8::from(other == state).into()).collect()
}

/// Non-negative fractions as whole numbers over their least common denominator.
pub(crate) fn common_denominator<'a>(values: impl Iterator<Item = &'a Fraction> + Clone) -> (Vec<UBig>, UBig) {
    let mut common = UBig::ONE;
    for denominator in values.clone().map(Fraction::denominator) {
        if !(&common % denominator).is_zero() {
            common *= denominator / (&common).gcd(denominator);
        }
    }
    (values.map(|value| value.numerator().unsigned_abs() * (&common / value.denominator())).collect(), common)
}
