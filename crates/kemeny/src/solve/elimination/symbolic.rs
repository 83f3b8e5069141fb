//! What an order of elimination costs, found in time proportional to the graph and not to its fill.

use super::Graph;
use crate::groups::inverse;

/// No state, place or front.
pub(super) const NONE: u32 = u32::MAX;

/// A child joins its parent's front if that adds no more than this share of zeros, or few enough in all to cost less
/// than a front of its own does.
const ZERO_SHARE: f64 = 0.08;
const FREE_ZEROS: f64 = 96.0;

/// The elimination tree of an order, rearranged so that each subtree is contiguous and ends in its root.
pub(super) struct Columns {
    order: Vec<u32>,
    /// By place: the first later place that it touches once fill is counted.
    parents: Vec<u32>,
    /// By place: how many later places it touches.
    counts: Vec<u32>,
}

impl Columns {
    pub fn new(graph: &Graph, order: &[u32]) -> Self {
        let parents = elimination_tree(graph, order);
        let (new_places, subtree_sizes) = postorder(&parents);
        let mut columns = Self { order: vec![0; order.len()], parents: vec![NONE; order.len()], counts: Vec::new() };
        let mut first_descendants = vec![0; order.len()];
        for (old, &new) in new_places.iter().enumerate() {
            columns.order[new as usize] = order[old];
            columns.parents[new as usize] = new_places.get(parents[old] as usize).copied().unwrap_or(NONE);
            first_descendants[new as usize] = new + 1 - subtree_sizes[old];
        }
        columns.counts = columns.count_fill(graph, &first_descendants);
        columns
    }

    /// The entries of one triangular factor.
    pub fn entry_count(&self) -> f64 {
        self.counts.iter().map(|&count| f64::from(count)).sum()
    }

    /// The multiplications of factoring.
    pub fn work(&self) -> f64 {
        self.counts.iter().map(|&count| f64::from(count).powi(2)).sum()
    }

    /// The method of Gilbert, Ng and Peyton (1994). The places that touch a later place form a subtree below it. Giving
    /// +1 to that subtree's leaves and −1 where their paths meet makes each count a sum over descendants.
    fn count_fill(&self, graph: &Graph, first_descendants: &[u32]) -> Vec<u32> {
        let size = self.order.len();
        let places = inverse(&self.order, size);
        let mut weights = vec![0i32; size];
        let mut last_neighbours = vec![NONE; size];
        let mut finished_into: Vec<u32> = (0..size as u32).collect();
        for (place, &state) in (0..).zip(&self.order) {
            let touched = graph.neighbours(state as usize).iter().map(|&other| places[other as usize]);
            for later in touched.filter(|&later| later > place) {
                match std::mem::replace(&mut last_neighbours[later as usize], place) {
                    NONE => {
                        weights[place as usize] += 1;
                        weights[later as usize] -= 1;
                    }
                    previous if previous < first_descendants[place as usize] => {
                        weights[place as usize] += 1;
                        weights[find_root(&mut finished_into, previous) as usize] -= 1;
                    }
                    _ => {}
                }
            }
            finished_into[place as usize] = self.parents[place as usize].min(size as u32 - 1);
        }
        for (place, &parent) in self.parents.iter().enumerate().filter(|&(_, &parent)| parent != NONE) {
            weights[parent as usize] += weights[place];
        }
        weights.into_iter().map(|count| count as u32).collect()
    }

    /// Gathers places into fronts. Returns the final order, and the first place of each front with the end of the last.
    pub fn into_fronts(self) -> (Vec<u32>, Vec<u32>) {
        let size = self.order.len();
        // Indexed by a front's last place: its pivots, and its entries that are not zeros of merging.
        let mut pivots = vec![1u32; size];
        let mut entries: Vec<f64> = self.counts.iter().map(|&count| f64::from(count) + 1.0).collect();
        let mut last_places: Vec<u32> = (0..size as u32).collect();
        for (child, &parent) in self.parents.iter().enumerate().filter(|&(_, &parent)| parent != NONE) {
            let parent = parent as usize;
            let stored = |pivots: u32, place: usize| {
                f64::from(pivots) * (f64::from(pivots + 1) / 2.0 + f64::from(self.counts[place]))
            };
            let merged = stored(pivots[child] + pivots[parent], parent);
            let added = merged - stored(pivots[child], child) - stored(pivots[parent], parent);
            if added == 0.0 || merged - entries[child] - entries[parent] <= FREE_ZEROS + ZERO_SHARE * merged {
                pivots[parent] += pivots[child];
                entries[parent] += entries[child];
                last_places[child] = parent as u32;
            }
        }
        for place in (0..size).rev() {
            last_places[place] = last_places[last_places[place] as usize];
        }

        let mut starts = vec![0];
        let mut next_places = vec![0; size];
        for last in (0..size).filter(|&place| last_places[place] as usize == place) {
            next_places[last] = starts[starts.len() - 1];
            starts.push(next_places[last] + pivots[last]);
        }
        let mut order = vec![0; size];
        for (&last, &state) in last_places.iter().zip(&self.order) {
            order[next_places[last as usize] as usize] = state;
            next_places[last as usize] += 1;
        }
        (order, starts)
    }
}

/// Liu's method: each place adopts the current roots of its earlier neighbours' subtrees.
fn elimination_tree(graph: &Graph, order: &[u32]) -> Vec<u32> {
    let places = inverse(order, order.len());
    let mut parents = vec![NONE; order.len()];
    let mut ancestors = vec![NONE; order.len()];
    for (place, &state) in (0..).zip(order) {
        for mut earlier in graph.neighbours(state as usize).iter().map(|&other| places[other as usize]) {
            while earlier < place {
                let next = std::mem::replace(&mut ancestors[earlier as usize], place);
                if next == NONE {
                    parents[earlier as usize] = place;
                }
                earlier = next;
            }
        }
    }
    parents
}

/// Each place's new place, and the size of its subtree. Parents come after their children, so two passes do.
fn postorder(parents: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let size = parents.len();
    let mut sizes = vec![1; size + 1];
    let parent = |place: usize| (parents[place] as usize).min(size);
    for place in 0..size {
        sizes[parent(place)] += sizes[place];
    }
    let mut new_places = vec![0; size];
    let mut free_ends = vec![size as u32; size + 1];
    for place in (0..size).rev() {
        new_places[place] = free_ends[parent(place)] - 1;
        free_ends[parent(place)] -= sizes[place];
        free_ends[place] = new_places[place];
    }
    (new_places, sizes)
}

fn find_root(links: &mut [u32], mut place: u32) -> u32 {
    while links[place as usize] != place {
        links[place as usize] = links[links[place as usize] as usize];
        place = links[place as usize];
    }
    place
}
