//! Solving block by block, in topological order.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::float::may_iterate;
use super::{Block, Side, Solve};
use crate::chain::Matrix;
use crate::lazy::Lazy;
use crate::number::check_digits;
use crate::number::net;
use crate::settings::WorstBound;
use crate::structure::Components;
use crate::{Method, Result, Scalar, Settings};

/// With fewer states than this, factoring blocks one after another is quicker than waking other threads.
const PARALLEL_STATES: usize = 512;

/// Smaller chains are factored again sooner than their factors could be found.
const LEAST_KEPT: usize = 100;

/// The chain restricted to some of its states. Blocks are factored when first needed, and the factors kept.
///
/// Vectors are indexed by the chain's states. Their entries for the states that are not solved for are boundary values.
pub(crate) struct Solver<E: Solve> {
    matrix: Matrix<E>,
    blocks: Arc<Blocks<E>>,
    /// The blocks that may be iterated, in increasing order, each with the worst bound of its solves so far.
    large: Vec<(usize, WorstBound)>,
    /// With the tolerance of one block.
    settings: Settings,
}

struct Blocks<E: Solve> {
    components: Components,
    factors: Vec<Lazy<Box<E::Factors>>>,
}

impl<E: Solve> Blocks<E> {
    fn new(matrix: &Matrix<E>, included: impl Fn(usize) -> bool) -> Arc<Self> {
        let components = Components::new(matrix.pattern(), included, |_, _| ());
        Arc::new(Self { factors: (0..components.count()).map(|_| Lazy::default()).collect(), components })
    }
}

/// The blocks of the latest solver for one matrix, with all that they depend on.
#[derive(Default)]
pub(crate) struct KeptFactors(Mutex<Option<(Problem, Arc<dyn Any + Send + Sync>)>>);

#[derive(PartialEq)]
struct Problem {
    included: Vec<bool>,
    method: Option<Method>,
    tolerance: f64,
}

impl<E: Solve> Solver<E> {
    /// Each solve is kept within the tolerance, given exact right-hand sides.
    pub fn new(matrix: &Matrix<E>, included: impl Fn(usize) -> bool, settings: &Settings) -> Self {
        Self::of_blocks(matrix, Blocks::new(matrix, included), settings)
    }

    /// As [`Self::new`], with the factors of the matrix's latest solver if that was for the same problem.
    pub fn kept(matrix: &Matrix<E>, included: impl Fn(usize) -> bool, settings: &Settings, kept: &KeptFactors) -> Self {
        if matrix.size() < LEAST_KEPT {
            return Self::new(matrix, included, settings);
        }
        let problem = Problem {
            included: (0..matrix.size()).map(&included).collect(),
            method: settings.method,
            tolerance: settings.tolerance,
        };
        let mut latest = kept.0.lock().unwrap_or_else(PoisonError::into_inner);
        let same = latest.take().filter(|(own, _)| *own == problem).and_then(|(_, blocks)| blocks.downcast().ok());
        let blocks = same.unwrap_or_else(|| Blocks::new(matrix, included));
        *latest = Some((problem, blocks.clone()));
        Self::of_blocks(matrix, blocks, settings)
    }

    fn of_blocks(matrix: &Matrix<E>, blocks: Arc<Blocks<E>>, settings: &Settings) -> Self {
        let is_large = |&index: &usize| may_iterate(blocks.components.get(index).len(), settings);
        let large: Vec<_> =
            (0..blocks.factors.len()).filter(is_large).map(|index| (index, WorstBound::default())).collect();
        Self { matrix: matrix.clone(), blocks, settings: settings.shared_among(large.len()), large }
    }

    /// The relative error that iteration may have added in any one solve so far; 0 if nothing was iterated. Since
    /// nothing is negative, a solution's relative error is at most this and that of its right-hand side.
    pub fn bound(&self) -> f64 {
        self.large.iter().fold(0.0, |sum, (_, worst)| sum + worst.get())
    }

    /// The relative error that iteration may have added in one block; 0 if it was not iterated.
    pub fn bound_of(&self, index: usize) -> f64 {
        self.worst_bound(index).map_or(0.0, WorstBound::get)
    }

    fn worst_bound(&self, index: usize) -> Option<&WorstBound> {
        self.large.binary_search_by_key(&index, |&(own, _)| own).ok().map(|at| &self.large[at].1)
    }

    pub fn matrix(&self) -> &Matrix<E> {
        &self.matrix
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The blocks with their indices, each after those that it leads to.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = (usize, Block<'_, E>)> {
        (0..self.blocks.components.count()).map(|index| (index, self.block(index)))
    }

    #[inline]
    fn block(&self, index: usize) -> Block<'_, E> {
        Block { matrix: &self.matrix, component: self.blocks.components.get(index) }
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
        let bound = E::solve(self.factors(index)?, self.block(index), side, columns, &self.settings)?;
        if let Some(worst) = self.worst_bound(index) {
            worst.note(bound);
        }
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
                    self.settings.progress("solving", index as f64 / self.blocks.components.count() as f64)?;
                }
            }
            _ => self.solve_block_for_each(index, side, x)?,
        }
        Ok(())
    }

    /// The diagonal of (I − Q)⁻¹, and zero for the states left out. Every block must have a way out.
    pub fn inverse_diagonal(&self) -> Result<Vec<E::Value>> {
        let mut diagonal = vec![E::Value::ZERO; self.matrix.size()];
        for (index, block) in self.blocks() {
            if block.len() == 1 {
                diagonal[block.state(0)] = E::Value::ONE / self.way_out(index);
                continue;
            }
            let own = E::inverse_diagonal(self.factors(index)?, block, &self.settings)?;
            for (state, visits) in block.component.states().zip(own) {
                diagonal[state] = visits;
            }
        }
        Ok(diagonal)
    }

    /// The chance of leaving a block of one state.
    fn way_out(&self, index: usize) -> E::Value {
        E::sum(self.block(index).outer(0).map(|(_, probability)| probability.clone())).value()
    }

    fn factors(&self, index: usize) -> Result<&E::Factors> {
        Ok(self.blocks.factors[index].get_or_try(|| E::factor(self.block(index), &self.settings).map(Box::new))?)
    }

    /// Blocks must be solved in order, but can be factored at the same time.
    fn factor_ahead(&self, wanted: &(impl Fn(usize) -> bool + Sync)) -> Result<()> {
        if self.blocks.components.count() < 2 || self.matrix.size() < PARALLEL_STATES {
            return Ok(());
        }
        (0..self.blocks.components.count())
            .into_par_iter()
            .filter(|&index| self.block(index).len() > 1 && wanted(self.block(index).state(0)))
            .try_for_each(|index| self.factors(index).map(drop))
    }
}
