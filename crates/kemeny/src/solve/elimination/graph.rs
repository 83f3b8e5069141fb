//! Which states of a block touch, in either direction.

use crate::groups::Groups;
use crate::solve::Block;

/// An undirected graph without loops. Each state's neighbours increase.
#[derive(Default)]
pub(super) struct Graph(Groups<u32>);

impl Graph {
    pub fn of<E>(block: Block<E>) -> Self {
        let size = block.len();
        let sources =
            Groups::by_key(size, (0..size).flat_map(|from| block.inner(from).map(move |(to, _)| (to, from as u32))));
        let mut neighbours = Groups::with_capacity(size, 2 * sources.items().len());
        let mut merged = Vec::new();
        for state in 0..size {
            let mut sources = sources.get(state);
            for target in block.inner(state).map(|(to, _)| to as u32) {
                while let [source, later @ ..] = sources
                    && *source <= target
                {
                    merged.extend(Some(*source).filter(|&source| source < target));
                    sources = later;
                }
                merged.push(target);
            }
            neighbours.push(merged.drain(..).chain(sources.iter().copied()));
        }
        Self(neighbours)
    }

    /// The graph among `kept`, an increasing list of states, which are numbered afresh.
    pub fn among(self, kept: &[u32]) -> Self {
        if kept.len() == self.len() {
            return self;
        }
        let mut index = vec![None; self.len()];
        for (new, &old) in (0..).zip(kept) {
            index[old as usize] = Some(new);
        }
        let mut neighbours = Groups::default();
        for &state in kept {
            neighbours.push(self.neighbours(state as usize).iter().filter_map(|&other| index[other as usize]));
        }
        Self(neighbours)
    }

    pub fn len(&self) -> usize {
        self.0.count()
    }

    #[inline]
    pub fn neighbours(&self, state: usize) -> &[u32] {
        self.0.get(state)
    }

    pub fn lists(&self) -> &Groups<u32> {
        &self.0
    }
}
