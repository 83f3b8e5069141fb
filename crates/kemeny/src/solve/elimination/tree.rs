//! The plan of an elimination: which states go together in a front, and which fronts feed which.

use std::ops::Range;

use super::symbolic::{Columns, NONE};
use super::{ALWAYS_DENSE, Graph, Keep, ordering};
use crate::groups::{Groups, inverse};
use crate::{Result, Settings, memory};

/// From this many multiplications for each link, nested dissection saves more than it costs.
const DISSECTION_WORK: f64 = 1e5;

/// Fronts are numbered so that each comes after its children. A *place* is a position in the order of elimination.
pub(super) struct Tree {
    /// The block's states, by place. Leaves that were peeled off are not among them.
    order: Vec<u32>,
    /// The inverse of `order`.
    places: Vec<u32>,
    /// The first place of each front, and the end of the last.
    starts: Vec<u32>,
    /// For each front, the later places that its pivots touch, in increasing order.
    borders: Groups<u32>,
    parents: Vec<u32>,
    children: Groups<u32>,
    /// For each place, the later places that it touches before any fill.
    links: Groups<u32>,
    work: f64,
}

impl Tree {
    /// One dense front for these states of a block of `block_size`.
    pub fn single_front(order: Vec<u32>, block_size: usize) -> Self {
        let mut no_list = Groups::default();
        no_list.push([]);
        Self {
            places: inverse(&order, block_size),
            starts: vec![0, order.len() as u32],
            borders: no_list.clone(),
            parents: vec![NONE],
            children: no_list,
            links: Groups::default(),
            work: (order.len() as f64).powi(3) / 3.0,
            order,
        }
    }

    /// Plans the elimination of the `core` states of a connected graph.
    pub fn new(graph: Graph, core: Vec<u32>, settings: &Settings) -> Result<Self> {
        let block_size = graph.len();
        if core.len() <= ALWAYS_DENSE {
            return Ok(Self::single_front(core, block_size));
        }
        settings.progress("ordering", 0.0)?;
        let graph = graph.among(&core);
        let mut columns = Columns::new(&graph, &ordering::minimum_degree(&graph)?);
        if columns.work() > DISSECTION_WORK * graph.lists().items().len() as f64 {
            settings.progress("ordering", 0.2)?;
            let dissected = ordering::nested_dissection(&graph).map(|order| Columns::new(&graph, &order));
            columns = dissected.filter(|dissected| dissected.work() < columns.work()).unwrap_or(columns);
        }
        settings.progress("ordering", 1.0)?;
        memory::require(8.0 * columns.entry_count(), || format!("eliminating {block_size} states"))?;

        let (order, starts) = columns.into_fronts();
        let places = inverse(&order, order.len());
        let mut links = Groups::with_capacity(order.len(), graph.lists().items().len() / 2);
        for (place, &state) in (0..).zip(&order) {
            let touched = graph.neighbours(state as usize).iter().map(|&other| places[other as usize]);
            links.push(touched.filter(|&other| other > place));
        }
        let order: Vec<u32> = order.into_iter().map(|state| core[state as usize]).collect();
        let (borders, parents) = borders_and_parents(&starts, &links);
        let children =
            (0..).zip(&parents).filter(|&(_, &parent)| parent != NONE).map(|(child, &parent)| (parent as usize, child));
        let children = Groups::by_key(parents.len(), children);
        let mut tree =
            Self { places: inverse(&order, block_size), order, starts, borders, parents, children, links, work: 0.0 };
        tree.work = tree.shapes().map(|(pivots, border)| ((pivots + border).powi(3) - border.powi(3)) / 3.0).sum();
        Ok(tree)
    }

    /// Each front's numbers of pivots and of border states.
    fn shapes(&self) -> impl Iterator<Item = (f64, f64)> {
        (0..self.front_count()).map(|front| (self.pivots(front).len() as f64, self.border(front).len() as f64))
    }

    pub fn require_memory(&self, keep: Keep) -> Result<()> {
        let sides = if keep == Keep::Both { 2.0 } else { 1.0 };
        let kept: f64 = self.shapes().map(|(pivots, border)| pivots * (pivots + sides * border)).sum();
        let update = |&child: &u32| (self.border(child as usize).len() as f64).powi(2);
        let waiting = (0..self.front_count()).map(|front| self.children(front).iter().map(update).sum());
        let largest_updates = waiting.fold(0.0, f64::max);
        memory::require(8.0 * (kept + 2.0 * largest_updates), || format!("eliminating {} states", self.places.len()))
    }

    /// The number of multiplications in factoring.
    pub fn work(&self) -> f64 {
        self.work
    }

    pub fn order(&self) -> &[u32] {
        &self.order
    }

    pub fn last_state(&self) -> usize {
        self.order[self.order.len() - 1] as usize
    }

    #[inline]
    pub fn place(&self, state: usize) -> Option<usize> {
        Some(self.places[state]).filter(|&place| place != NONE).map(|place| place as usize)
    }

    pub fn front_count(&self) -> usize {
        self.parents.len()
    }

    #[inline]
    pub fn pivots(&self, front: usize) -> Range<usize> {
        self.starts[front] as usize..self.starts[front + 1] as usize
    }

    #[inline]
    pub fn border(&self, front: usize) -> &[u32] {
        self.borders.get(front)
    }

    pub fn parent(&self, front: usize) -> Option<usize> {
        Some(self.parents[front]).filter(|&parent| parent != NONE).map(|parent| parent as usize)
    }

    pub fn children(&self, front: usize) -> &[u32] {
        self.children.get(front)
    }

    /// The states that a front's pivot touches and that go after it, each with its row in the front.
    #[inline]
    pub fn later_neighbours(&self, front: usize, pivot: usize) -> impl Iterator<Item = (usize, usize)> {
        let pivots = self.pivots(front);
        let border = self.border(front);
        self.links.get(pivots.start + pivot).iter().map(move |&place| {
            let row = match place as usize {
                place if place < pivots.end => place - pivots.start,
                _ => pivots.len() + border.partition_point(|&other| other < place),
            };
            (self.order[place as usize] as usize, row)
        })
    }

    /// Sets `rows` to the rows of the parent's front that a child's border states have.
    pub fn places_in_parent(&self, child: usize, rows: &mut Vec<u32>) {
        let parent = self.parents[child] as usize;
        let pivots = self.pivots(parent);
        let border = self.border(parent);
        let mut at = 0;
        rows.clear();
        rows.extend(self.border(child).iter().map(|&place| {
            if (place as usize) < pivots.end {
                return place - pivots.start as u32;
            }
            while border[at] < place {
                at += 1;
            }
            (pivots.len() + at) as u32
        }));
    }
}

/// A front's border is what its pivots touch and what its children's borders hold. Its parent has the first of those.
fn borders_and_parents(starts: &[u32], links: &Groups<u32>) -> (Groups<u32>, Vec<u32>) {
    let count = starts.len() - 1;
    let mut front_of = vec![0; links.count()];
    for (front, span) in (0..).zip(starts.windows(2)) {
        front_of[span[0] as usize..span[1] as usize].fill(front);
    }
    let mut borders = Groups::default();
    let mut parents = Vec::with_capacity(count);
    let mut last_child = vec![NONE; count];
    let mut earlier_sibling = vec![NONE; count];
    let mut seen_by = vec![NONE; links.count()];
    let mut border: Vec<u32> = Vec::new();
    for front in 0..count {
        let first = starts[front];
        let end = starts[front + 1];
        let children =
            std::iter::successors(Some(last_child[front]), |&child| earlier_sibling.get(child as usize).copied());
        let inherited = children.take_while(|&child| child != NONE).map(|child| borders.get(child as usize));
        for places in inherited.chain((first..end).map(|place| links.get(place as usize))) {
            let is_new = |&place: &u32| place >= end && std::mem::replace(&mut seen_by[place as usize], first) != first;
            border.extend(places.iter().copied().filter(is_new));
        }
        // The children's borders are sorted runs, which the stable sort merges.
        border.sort();
        let parent = border.first().map_or(NONE, |&place| front_of[place as usize]);
        if parent != NONE {
            earlier_sibling[front] = std::mem::replace(&mut last_child[parent as usize], front as u32);
        }
        parents.push(parent);
        borders.push(border.drain(..));
    }
    (borders, parents)
}
