//! Data that one unchanging chain could have given, for tests that compare parts of the data.
//!
//! Shuffling the transitions among the parts would be simpler, but takes each part's visits to a state as given. In a
//! chain that lingers they are not: a part has few visits just when it leaves soon. With sparse counts, that raises
//! the statistic by several standard deviations.

use foldhash::HashMap;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use rand_distr::{Distribution, Exp1};

use super::Fit;
use super::contingency::Cell;
use super::tallies::Tallies;
use crate::Edge;
use crate::chain::Matrix;
use crate::groups::Groups;
use crate::random::{Random, below};
use crate::simulate::Alias;

/// The pooled estimate, whose sequences stop and begin as those of the data did.
pub(super) struct Walks {
    /// From history to history.
    counts: Matrix<f64>,
    totals: Vec<f64>,
    /// How many sequences begin in each history.
    starts: Vec<f64>,
    /// The chance that a sequence that arrives in each history goes on from it.
    goes_on: Vec<f64>,
}

impl Walks {
    pub fn new(fit: &Fit, tallies: &Tallies) -> Self {
        let grams = &fit.data.grams;
        let rows = &fit.layout.rows;
        let size = fit.histories().len();
        let seen = grams.totals(&tallies.by_run, 0);
        let mut starts = vec![0.0; size];
        let mut arrivals = vec![0.0; size];
        let mut edges = Vec::new();
        for &run in &grams.transitions {
            let from = rows[grams[run].prefix as usize];
            let to = rows[grams[run].suffix as usize];
            // A transition that follows another is counted within a longer run.
            starts[from as usize] += tallies.by_run.get(run as usize).unwrap_or(&0.0);
            arrivals[to as usize] += seen[run as usize];
            edges.push(Edge { from, to, weight: seen[run as usize] });
        }
        let counts = Matrix::from_edges(size, edges.into_iter());
        let totals: Vec<f64> = counts.map_rows(|row| row.iter().sum());
        let goes_on = |row: usize| {
            if arrivals[row] > 0.0 { ((totals[row] - starts[row]) / arrivals[row]).clamp(0.0, 1.0) } else { 0.0 }
        };
        Self { goes_on: (0..size).map(goes_on).collect(), counts, totals, starts }
    }

    /// The chance of this move, after which the sequence goes on.
    fn onward(&self, from: usize, to: usize) -> f64 {
        self.counts.get(from, to).map_or(0.0, |count| count / self.totals[from] * self.goes_on[to])
    }

    /// The chance that a sequence goes on from a history again within two steps.
    pub fn lingering(&self, row: usize) -> f64 {
        let back = |to: usize| if to == row { 1.0 } else { self.onward(to, row) };
        self.counts.row(row).map(|(to, _)| self.onward(row, to) * back(to)).sum()
    }

    /// Where each stay in a history leads, once for every stay that was seen. One that ends its sequence leads to itself.
    fn exits(&self) -> Groups<u32> {
        let mut exits = Groups::with_capacity(self.totals.len(), 0);
        for from in 0..self.totals.len() {
            exits.push(self.counts.row(from).flat_map(|(to, &count)| {
                let times = if to == from { count * (1.0 - self.goes_on[from]) } else { count };
                std::iter::repeat_n(to as u32, times.round() as usize)
            }));
        }
        exits
    }

    /// How many random moves one draw takes.
    pub fn cost(&self) -> f64 {
        (0..self.totals.len()).map(|row| self.totals[row] * (1.0 - self.onward(row, row))).sum()
    }

    /// Draws counts by history, part and next history, with about so many transitions in each part.
    ///
    /// The walk takes each exit once, in a random order, so that the pooled counts are as sparse as those of the data.
    /// The length of each stay is geometric.
    pub fn draw(&self, part_sizes: &[f64], random: &mut Random) -> Vec<Cell> {
        let size = self.totals.len();
        let mut exits = self.exits();
        let mut exits_left: Vec<usize> = (0..size).map(|row| exits.get(row).len()).collect();
        let leaving_rates: Vec<f64> =
            (0..size).map(|row| -(-(exits_left[row] as f64) / self.totals[row]).ln_1p()).collect();
        let starts = Alias::new(1, |_| self.starts.iter().copied().enumerate());
        let mut spare: Vec<usize> = (0..size).collect();
        spare.shuffle(random);
        // The last sequence of each part ends with it.
        let ends_within_parts = (1.0 - part_sizes.len() as f64 / self.starts.iter().sum::<f64>()).max(0.0);

        let mut parts = Parts { sizes: part_sizes, part: 0, filled: 0.0, cells: HashMap::default() };
        let mut from = starts.draw(0, random.next_u64()) as usize;
        loop {
            while exits_left[from] == 0 {
                let Some(&other) = spare.last() else { return parts.cells.into_iter().collect() };
                from = other;
                spare.pop_if(|other| exits_left[*other] == 0);
            }
            let wait: f64 = Exp1.sample(random);
            parts.add(from, from, (wait / leaving_rates[from]).floor());
            let own = &mut exits.get_mut(from)[..exits_left[from]];
            exits_left[from] -= 1;
            own.swap(below(own.len(), random), exits_left[from]);
            let to = own[exits_left[from]] as usize;
            parts.add(from, to, 1.0);
            let may_end = to == from || !random.random_bool(self.goes_on[to]);
            let ends = exits_left[to] == 0 || (may_end && random.random_bool(ends_within_parts));
            from = if ends { starts.draw(0, random.next_u64()) as usize } else { to };
        }
    }
}

/// Fills the parts in turn. The last takes whatever is left.
struct Parts<'a> {
    sizes: &'a [f64],
    part: usize,
    filled: f64,
    cells: HashMap<[u32; 3], f64>,
}

impl Parts<'_> {
    fn add(&mut self, from: usize, to: usize, mut count: f64) {
        while count > 0.0 {
            let is_last = self.part + 1 == self.sizes.len();
            let taken = if is_last { count } else { count.min(self.sizes[self.part] - self.filled) };
            *self.cells.entry([from, self.part, to].map(|index| index as u32)).or_default() += taken;
            self.filled += taken;
            count -= taken;
            if count > 0.0 {
                self.part += 1;
                self.filled = 0.0;
            }
        }
    }
}
