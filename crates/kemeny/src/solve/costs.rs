//! Predicting what each method would cost, from one breadth-first search.
//!
//! The most states that part the earlier levels from the later ones stand for the separator that elimination must make
//! dense. Costs are nominal seconds, and never measured, so that the choice is
//! the same on every machine.

use super::Block;

const SECONDS_PER_MULTIPLICATION: f64 = 2.5e-11;
/// Ordering and assembling, for each state.
const SECONDS_PER_STATE: f64 = 7e-7;
/// One pass over one entry.
const SECONDS_PER_ENTRY: f64 = 1.2e-9;
/// The passes that multilevel iteration usually takes for one solve, and the most that it may take.
const USUAL_PASSES: f64 = 200.0;
const MOST_PASSES: f64 = 20_000.0;
/// Each level of the search past so many takes about two more passes, as a law with drift is slow to find its shape.
const DEEP: usize = 150;
/// Elimination that is quicker than this is not worth a look for anything else.
const NEGLIGIBLE: f64 = 0.01;
/// No smaller block costs more than that.
pub(super) const LEAST_ITERATED: usize = 1000;
/// A search with no more levels than this suggests a chain that mixes fast.
const SHALLOW: usize = 40;
/// A level this wide, this early, settles the matter.
const VAST: usize = 50_000;
/// A block with more than this share of its entries filled is costed as dense.
const DENSE_SHARE: f64 = 0.1;

pub(super) struct Costs {
    pub elimination: f64,
    pass: f64,
    levels: usize,
    /// The states level by level, which keeps neighbours close. A chain that mixes fast has no such order.
    pub order: Option<Vec<u32>>,
}

impl Costs {
    pub fn of(block: Block<f64>) -> Self {
        let size = block.len();
        let entries = block.entry_count() as f64;
        let dense = (size as f64).powi(3) / 3.0 * SECONDS_PER_MULTIPLICATION;
        let pass = (entries + 2.0 * size as f64) * SECONDS_PER_ENTRY;
        if entries > DENSE_SHARE * (size as f64).powi(2) {
            return Self { elimination: dense, pass, levels: 1, order: None };
        }
        // Hubs are eliminated last at little cost, and would hide the shape of the rest.
        let is_hub = |state: usize| block.matrix.pattern().span(block.state(state)).len() > 10 * size.isqrt();
        let mut parents = vec![u32::MAX; size];
        let mut order = Vec::with_capacity(size);
        // A tree, even with loops and a hub, has at most five entries a state.
        let mut cycles = block.entry_count().saturating_sub(5 * size);
        let mut done = 0;
        let mut levels = 0;
        let mut widest = 0;
        // Where each level ends in the order, and for each state the last level that leads to it.
        let mut ends = Vec::new();
        let mut last_sources = vec![0; size];
        let mut roots = 0..size;
        while done < size && (widest.min(cycles) < VAST || levels > SHALLOW) {
            if done == order.len() {
                let root = roots.find(|&state| parents[state] == u32::MAX).expect("a state is still to be seen");
                parents[root] = root as u32;
                order.push(root as u32);
            }
            let end = order.len();
            for at in done..end {
                let from = order[at];
                if is_hub(from as usize) {
                    continue;
                }
                for (to, _) in block.inner(from as usize) {
                    last_sources[to] = levels as u32;
                    if parents[to] == u32::MAX {
                        parents[to] = from;
                        order.push(to as u32);
                    } else if parents[from as usize] != to as u32 && !is_hub(to) {
                        cycles += 1;
                    }
                }
            }
            widest = widest.max(order.len() - end);
            levels += 1;
            done = end;
            ends.push(end);
        }
        // A cut by levels is seldom the narrowest.
        let separator = widest.max(widest_cut(&order, &ends, &last_sources) / 2).min(cycles) as f64;
        let sparse = 15.0 * separator.powi(3) * SECONDS_PER_MULTIPLICATION + size as f64 * SECONDS_PER_STATE;
        Self { elimination: sparse.min(dense), pass, levels, order: (levels > SHALLOW).then_some(order) }
    }

    /// How many passes of plain stepping are worth a try before anything else.
    pub fn sweeps(&self, is_full: bool) -> usize {
        let (expected, pass) = if is_full { (10.0, self.pass / 3.0) } else { (30.0, self.pass) };
        let pays = self.levels <= SHALLOW && self.elimination > NEGLIGIBLE.max(2.0 * expected * pass);
        if pays { (self.elimination / 2.0 / pass).min(400.0) as usize } else { 0 }
    }

    /// Whether so many solves by multilevel iteration would cost less than elimination.
    pub fn favour_iteration(&self, solves: usize) -> bool {
        let passes = USUAL_PASSES + 2.0 * self.levels.saturating_sub(DEEP) as f64;
        self.elimination > NEGLIGIBLE.max(solves as f64 * passes * self.pass)
    }

    /// After how many passes a solve is given up.
    pub fn passes(&self, may_eliminate: bool) -> usize {
        let worth = if may_eliminate { USUAL_PASSES + 2.0 * self.elimination / self.pass } else { MOST_PASSES };
        worth.min(MOST_PASSES) as usize
    }
}

/// The most states that are in one level, or are in an earlier one and are entered from a later one.
fn widest_cut(order: &[u32], ends: &[usize], last_sources: &[u32]) -> usize {
    let mut leaving = vec![0; ends.len() + 1];
    let mut width = 0;
    let mut widest = 0;
    let mut start = 0;
    for (level, &end) in ends.iter().enumerate() {
        for &state in &order[start..end] {
            leaving[(level + 1).max(last_sources[state as usize] as usize)] += 1;
        }
        width = width + (end - start) - leaving[level];
        widest = widest.max(width);
        start = end;
    }
    widest
}
