//! The cheap route for paths and trees: a state with one neighbour is eliminated with no fill and no front.

use super::dense::divisor_of;
use super::{Arithmetic, Field, Graph};
use crate::solve::{Block, Side};

/// The leaves, in the order in which they were taken off.
pub(super) struct Leaves<A: Arithmetic>(Vec<Leaf<A>>);

struct Leaf<A: Arithmetic> {
    state: u32,
    parent: u32,
    to_parent: A::Fast,
    from_parent: A::Fast,
    divisor: A,
}

impl<A: Arithmetic> Leaves<A> {
    pub fn none() -> Self {
        Self(Vec::new())
    }

    /// Takes off leaves while there are any, passing their exit mass inwards. Returns also the states that remain.
    pub fn peel(block: Block<A::Fast>, graph: &Graph, exits: &mut [A]) -> (Self, Vec<u32>) {
        // With one neighbour left, the exclusive or of the remaining neighbours is that neighbour.
        let summary =
            |state| graph.neighbours(state).iter().fold((0, 0), |(degree, mix), other| (degree + 1, mix ^ other));
        let mut remaining: Vec<(u32, u32)> = (0..graph.len()).map(summary).collect();
        let mut leaves = Vec::with_capacity(graph.len());
        let mut last_parent = 0;
        for mut state in 0..graph.len() {
            while let (1, parent) = remaining[state] {
                let entry = |from, to| block.get(from, to).copied().unwrap_or(A::Fast::ZERO);
                last_parent = parent as usize;
                let to_parent = entry(state, last_parent);
                let from_parent = entry(last_parent, state);
                let divisor = divisor_of(A::widen(to_parent) + exits[state]);
                exits[last_parent] = exits[last_parent] + A::widen(from_parent) * exits[state].over(divisor);
                leaves.push(Leaf { state: state as u32, parent, to_parent, from_parent, divisor });
                remaining[state].0 = 0;
                remaining[last_parent] = (remaining[last_parent].0 - 1, remaining[last_parent].1 ^ state as u32);
                state = last_parent;
            }
        }
        leaves.shrink_to_fit();
        let core = match graph.len() - leaves.len() {
            1 => vec![last_parent as u32],
            _ => (0..).zip(&remaining).filter(|(_, (degree, _))| *degree > 0).map(|(state, _)| state).collect(),
        };
        (Self(leaves), core)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Passes each leaf's part of b on to its parent.
    pub fn forward(&self, side: Side, x: &mut [A]) {
        for leaf in &self.0 {
            let share = leaf.share(if side == Side::Right { leaf.from_parent } else { leaf.to_parent });
            x[leaf.parent as usize] = x[leaf.parent as usize] + share * x[leaf.state as usize];
        }
    }

    /// Finds each leaf's value from its parent's.
    pub fn backward(&self, side: Side, x: &mut [A]) {
        for leaf in self.0.iter().rev() {
            let share = leaf.share(if side == Side::Right { leaf.to_parent } else { leaf.from_parent });
            x[leaf.state as usize] = x[leaf.state as usize].over(leaf.divisor) + share * x[leaf.parent as usize];
        }
    }

    /// Extends the diagonal of the inverse from the other states to the leaves.
    pub fn extend_inverse_diagonal(&self, diagonal: &mut [A]) {
        for leaf in self.0.iter().rev() {
            let through_parent =
                leaf.share(leaf.to_parent) * diagonal[leaf.parent as usize] * leaf.share(leaf.from_parent);
            diagonal[leaf.state as usize] = A::ONE.over(leaf.divisor) + through_parent;
        }
    }
}

impl<A: Arithmetic> Leaf<A> {
    #[inline]
    fn share(&self, entry: A::Fast) -> A {
        A::widen(entry).over(self.divisor)
    }
}
