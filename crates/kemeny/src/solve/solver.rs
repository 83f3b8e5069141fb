//! Solving block by block, in topological order.

use rayon::prelude::*;

use super::float::may_iterate;
use super::{Block, Side, Solve};
use crate::chain::Matrix;
use crate::lazy::Lazy;
use crate::number::check_digits;
use crate::number::net;
use crate::settings::WorstBound;
use crate::structure::Components;
use crate::{Result, Scalar, Settings};

/// With fewer states than this, factoring blocks one after another is quicker than waking other threads.
const PARALLEL_STATES: usize = 512;

/// A block's factors, and the worst bound of its solves so far.
type Factored<E> = (<E as Solve>::Factors, WorstBound);

/// The chain restricted to some of its states. Blocks are factored when first needed, and the factors kept.
///
/// Vectors are indexed by the chain's states. Their entries for the states that are not solved for are boundary values.
pub(crate) struct Solver<E: Solve> {
    matrix: Matrix<E>,
    components: Components,
    factors: Vec<Lazy<Box<Factored<E>>>>,
    /// The blocks that may be iterated.
    large: Vec<usize>,
    /// With the tolerance of one block.
    settings: Settings,
}

impl<E: Solve> Solver<E> {
    /// Each solve is kept within the tolerance, given exact right-hand sides.
    pub fn new(matrix: &Matrix<E>, included: impl Fn(usize) -> bool, settings: &Settings) -> Self {
        let components = Components::new(matrix.pattern(), included, |_, _| ());
        let factors = (0..components.count()).map(|_| Lazy::default()).collect();
        let large: Vec<usize> =
            (0..components.count()).filter(|&index| may_iterate(components.get(index).len(), settings)).collect();
        Self { matrix: matrix.clone(), components, factors, settings: settings.shared_among(large.len()), large }
    }

    /// The relative error that iteration may have added in any one solve so far; 0 if nothing was iterated. Since
    /// nothing is negative, a solution's relative error is at most this and that of its right-hand side.
    pub fn bound(&self) -> f64 {
        self.large.iter().fold(0.0, |sum, &index| sum + self.bound_of(index))
    }

    /// The relative error that iteration may have added in one block; 0 if it was not iterated.
    pub fn bound_of(&self, index: usize) -> f64 {
        self.factors[index].get().map_or(0.0, |prepared| prepared.1.get())
    }

    pub fn matrix(&self) -> &Matrix<E> {
        &self.matrix
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The blocks with their indices, each after those that it leads to.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = (usize, Block<'_, E>)> {
        (0..self.components.count()).map(|index| (index, self.block(index)))
    }

    #[inline]
    fn block(&self, index: usize) -> Block<'_, E> {
        Block { matrix: &self.matrix, component: self.components.get(index) }
    }

    /// Solves x = b + Px on the `wanted` states, where `x` holds b. They must make up whole blocks that can be left.
    pub fn solve(&self, x: &mut [E::Value], wanted: impl Fn(usize) -> bool + Sync) -> Result<()> {
        self.factor_ahead(&wanted)?;
        let mut local = Vec::new();
        for (index, block) in self.blocks().filter(|(_, block)| wanted(block.state(0))) {
            local.extend((0..block.len()).map(|from| {
                let beyond = block.outer(from).map(|(to, probability)| probability.value() * x[to].clone());
                x[block.state(from)].clone() + Scalar::sum(beyond)
            }));
            self.solve_block(index, Side::Right, &mut local)?;
            block.component.states().zip(local.drain(..)).for_each(|(state, value)| x[state] = value);
        }
        Ok(())
    }

    /// Solves x = b + Px for b of both signs. Gains and losses are totalled apart, so that the one subtraction comes
    /// last.
    pub fn solve_signed(&self, b: Vec<E::Value>, wanted: impl Fn(usize) -> bool + Sync) -> Result<Vec<E::Value>> {
        let parts = b
            .into_iter()
            .map(|value| if value < Scalar::ZERO { (Scalar::ZERO, value.size()) } else { (value, Scalar::ZERO) });
        let (mut gains, mut losses): (Vec<E::Value>, Vec<E::Value>) = parts.unzip();
        self.solve(&mut gains, &wanted)?;
        if losses.iter().any(|loss| !loss.is_zero()) {
            self.solve(&mut losses, &wanted)?;
        }
        Ok(gains.into_iter().zip(losses).map(|(gain, loss)| net(gain, loss, self.bound())).collect())
    }

    /// Solves x = b + xP, where `x` holds b. Every block that b leads to must have a way out. The states left out
    /// gain what flows into them.
    pub fn solve_transposed(&self, x: &mut [E::Value]) -> Result<()> {
        let mut local = Vec::new();
        for (index, block) in self.blocks().rev() {
            local.extend(block.component.states().map(|state| x[state].clone()));
            self.solve_block(index, Side::Left, &mut local)?;
            for (from, value) in local.drain(..).enumerate().filter(|(_, value)| !value.is_zero()) {
                block.outer(from).for_each(|(to, probability)| x[to] += value.clone() * probability.value());
                x[block.state(from)] = value;
            }
        }
        Ok(())
    }

    /// Replaces b by x within one block, for right-hand sides that lie one after another. None may be all zero.
    pub fn solve_block_for_each(&self, index: usize, side: Side, columns: &mut [E::Value]) -> Result<()> {
        let size = self.block(index).len();
        if size == 1 {
            let way_out = self.way_out(index);
            for value in columns.iter_mut() {
                *value = value.clone() / way_out.clone();
            }
            return Ok(());
        }
        let (factors, worst) = self.factors(index)?;
        worst.note(E::solve(factors, self.block(index), side, columns, &self.settings)?);
        Ok(())
    }

    /// Replaces b by x within one block.
    fn solve_block(&self, index: usize, side: Side, x: &mut [E::Value]) -> Result<()> {
        match x {
            _ if x.iter().all(Scalar::is_zero) => {}
            [only] => {
                *only = only.clone() / self.way_out(index);
                if E::EXACT {
                    check_digits(only.bits())?;
                    self.settings.progress("solving", index as f64 / self.components.count() as f64)?;
                }
            }
            _ => self.solve_block_for_each(index, side, x)?,
        }
        Ok(())
    }

    /// The trace of (I − Q)⁻¹. Every block must have a way out.
    pub fn inverse_trace(&self) -> Result<E::Value> {
        let of_block = |(index, block): (usize, Block<E>)| match block.len() {
            1 => Ok(E::Value::ONE / self.way_out(index)),
            _ => E::inverse_diagonal(&self.factors(index)?.0, block, &self.settings).map(Scalar::sum),
        };
        Ok(Scalar::sum(self.blocks().map(of_block).collect::<Result<Vec<_>>>()?))
    }

    /// The chance of leaving a block of one state.
    fn way_out(&self, index: usize) -> E::Value {
        E::sum(self.block(index).outer(0).map(|(_, probability)| probability.clone())).value()
    }

    fn factors(&self, index: usize) -> Result<&Factored<E>> {
        Ok(self.factors[index].get_or_try(|| {
            E::factor(self.block(index), &self.settings).map(|factors| Box::new((factors, WorstBound::default())))
        })?)
    }

    /// Blocks must be solved in order, but can be factored at the same time.
    fn factor_ahead(&self, wanted: &(impl Fn(usize) -> bool + Sync)) -> Result<()> {
        if self.components.count() < 2 || self.matrix.size() < PARALLEL_STATES {
            return Ok(());
        }
        (0..self.components.count())
            .into_par_iter()
            .filter(|&index| self.block(index).len() > 1 && wanted(self.block(index).state(0)))
            .try_for_each(|index| self.factors(index).map(drop))
    }
}
