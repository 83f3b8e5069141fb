//! One strongly connected part of a matrix.

use crate::chain::Matrix;
use crate::structure::Component;

/// The rows of a component's states. The diagonal is never read: a row is its moves to other states.
pub(crate) struct Block<'a, E> {
    pub matrix: &'a Matrix<E>,
    pub component: Component<'a>,
}

impl<E> Clone for Block<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Block<'_, E> {}

impl<'a, E> Block<'a, E> {
    pub fn len(self) -> usize {
        self.component.len()
    }

    /// The chain's index of one of the block's states.
    #[inline]
    pub fn state(self, local: usize) -> usize {
        self.component.members[local] as usize
    }

    /// Whether the block is the whole matrix, so that its states keep their numbers and nothing leaves it.
    #[inline]
    pub fn is_whole(self) -> bool {
        self.len() == self.matrix.size()
    }

    /// Whether the block is the whole of a matrix that has no zero entry.
    pub fn is_full(self) -> bool {
        self.is_whole() && self.matrix.pattern().is_full()
    }

    /// The moves to other states of the block, in increasing order of their numbers in the block.
    #[inline]
    pub fn inner(self, from: usize) -> impl Iterator<Item = (usize, &'a E)> + Clone {
        let is_whole = self.is_whole();
        self.matrix.row(self.state(from)).filter_map(move |(to, value)| {
            let to = if is_whole { to } else { self.component.local(to)? };
            (to != from).then_some((to, value))
        })
    }

    /// The moves out of the block, by the chain's indices.
    #[inline]
    pub fn outer(self, from: usize) -> impl Iterator<Item = (usize, &'a E)> + Clone {
        let candidates = if self.is_whole() { 0 } else { usize::MAX };
        self.matrix.row(self.state(from)).take(candidates).filter(move |&(to, _)| self.component.local(to).is_none())
    }

    /// Every move out of the block, by the state entered.
    pub fn exits(self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).flat_map(move |from| self.outer(from)).map(|(to, _)| to)
    }

    #[inline]
    pub fn get(self, from: usize, to: usize) -> Option<&'a E> {
        self.matrix.get(self.state(from), self.state(to))
    }

    /// The number of entries in the block's rows.
    pub fn entry_count(self) -> usize {
        if self.is_whole() {
            return self.matrix.pattern().entry_count();
        }
        self.component.states().map(|state| self.matrix.pattern().span(state).len()).sum()
    }
}
