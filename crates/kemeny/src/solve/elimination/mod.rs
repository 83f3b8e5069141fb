//! Elimination without subtraction (Grassmann, Taksar and Heyman, 1985).
//!
//! Removing a state reroutes the paths through it, which only adds to other entries. Its pivot is the sum of what
//! remains in its row, exit included, so the diagonal is never needed. The result is I − Q = (D − L)(I − U), with D, L
//! and U all non-negative, and solving with those factors only adds as well. No digits cancel, whatever the condition
//! of the system; the one danger is underflow, which [`arithmetic`] deals with.

mod arithmetic;
mod banded;
mod dense;
mod front;
mod graph;
mod inverse;
mod lanes;
mod leaves;
mod multifrontal;
mod ordering;
pub(super) mod small;
mod symbolic;
mod tree;

pub(crate) use arithmetic::{Arithmetic, Field};
use arithmetic::{Fast, Full, Mixed, View};
pub(crate) use dense::add_product;
use front::{Front, Sweep};
use graph::Graph;
use leaves::Leaves;
use tree::Tree;

use super::{Block, Side};
use crate::{Result, Settings};

/// Up to this size, one dense front costs less than looking for sparsity.
const ALWAYS_DENSE: usize = 40;
/// A block with more than this share of its entries fills in almost wholly.
const DENSE_SHARE: f64 = 0.1;

/// Which factors will be used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keep {
    Both,
    /// Enough for [`Factors::balance`].
    Lower,
}

/// The factors of one block: first its leaves, then a tree of dense fronts.
pub(crate) struct Factors<A: Arithmetic> {
    leaves: Leaves<A>,
    tree: Tree,
    fronts: Vec<Mixed<Front<A::Fast>, Front<A>>>,
    /// The least non-zero entry of the fronts, or 0 if any of them needed the full range.
    smallest: f64,
}

impl<A: Arithmetic> Factors<A> {
    pub fn new(block: Block<A::Fast>, keep: Keep, settings: &Settings) -> Result<Self> {
        let size = block.len();
        let exit = |from| A::widen(block.outer(from).fold(A::Fast::ZERO, |sum, (_, &value)| sum + value));
        let mut exits: Vec<A> = (0..size).map(exit).collect();
        let is_dense = size <= ALWAYS_DENSE || block.entry_count() as f64 > DENSE_SHARE * (size as f64).powi(2);
        let (leaves, tree) = if is_dense {
            (Leaves::none(), Tree::single_front((0..size as u32).collect(), size))
        } else {
            let graph = Graph::of(block);
            let (leaves, core) = Leaves::peel(block, &graph, &mut exits);
            (leaves, Tree::new(graph, core, settings)?)
        };
        tree.require_memory(keep)?;
        let (fronts, smallest) = multifrontal::factor(block, &exits, &tree, keep, settings)?;
        Ok(Self { leaves, tree, fronts, smallest })
    }

    fn size(&self) -> usize {
        self.leaves.len() + self.tree.order().len()
    }

    /// Replaces b by x.
    pub fn solve(&self, side: Side, x: &mut [A]) {
        self.leaves.forward(side, x);
        self.sweep_core(&[Sweep::Forward(side), Sweep::Backward(side)], x);
        self.leaves.backward(side, x);
    }

    /// A multiple of the stationary law of a closed block, whose last pivot is empty and counts as 1.
    pub fn balance(&self) -> Vec<A> {
        let mut x = vec![A::ZERO; self.size()];
        x[self.tree.last_state()] = A::ONE;
        self.sweep_core(&[Sweep::Backward(Side::Left)], &mut x);
        self.leaves.backward(Side::Left, &mut x);
        x
    }

    /// Sweeps in the fast type, and again in the full one unless that is shown to have lost nothing.
    fn sweep_core(&self, sweeps: &[Sweep], x: &mut [A]) {
        let order = || self.tree.order().iter().map(|&state| state as usize);
        let is_safe = |values: &[A::Fast]| A::products_are_safe(self.smallest, A::smallest(values));
        if self.smallest > 0.0 && order().all(|state| x[state].fits()) {
            let mut fast: Vec<A::Fast> = order().map(|state| x[state].narrow()).collect();
            let mut run = |&sweep: &Sweep| {
                self.sweep::<Fast>(sweep, &mut fast);
                is_safe(&fast)
            };
            if sweeps.iter().all(&mut run) {
                return order().zip(fast).for_each(|(state, value)| x[state] = A::widen(value));
            }
        }
        let mut full: Vec<A> = order().map(|state| x[state]).collect();
        for &sweep in sweeps.iter() {
            self.sweep::<Full>(sweep, &mut full);
        }
        order().zip(full).for_each(|(state, value)| x[state] = value);
    }

    /// One pass over the fronts. `x` is in the order of elimination.
    #[inline(always)]
    fn sweep<V: View<A>>(&self, sweep: Sweep, x: &mut [V::Number]) {
        let mut at_border = Vec::new();
        for turn in 0..self.fronts.len() {
            let index = if matches!(sweep, Sweep::Forward(_)) { turn } else { self.fronts.len() - 1 - turn };
            let border = self.tree.border(index);
            at_border.clear();
            at_border.extend(border.iter().map(|&place| x[place as usize]));
            let at_pivots = &mut x[self.tree.pivots(index)];
            match &self.fronts[index] {
                Mixed::Fast(front) => front.sweep(sweep, at_pivots, &mut at_border, V::of_fast),
                Mixed::Full(front) => front.sweep(sweep, at_pivots, &mut at_border, V::of_full),
            }
            if matches!(sweep, Sweep::Forward(_)) {
                for (&place, &value) in border.iter().zip(&at_border) {
                    x[place as usize] = value;
                }
            }
        }
    }
}
