//! Chains to test on.

use kemeny::{Chain, Draft, Edge, Entry, Fraction, Rules, States};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub type Random = Xoshiro256PlusPlus;

pub fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn from_weights<E: Entry>(size: usize, edges: impl IntoIterator<Item = (usize, usize, E)>) -> Chain {
    let edges: Vec<Edge<E>> = edges.into_iter().map(|(from, to, weight)| Edge::new(from, to, weight)).collect();
    let draft = Draft::from_edges(States::numbered(size), edges.iter().cloned()).unwrap();
    draft.build(&Rules { normalize: true, ..Rules::default() }).unwrap().chain
}

/// From rows such as `"1/2 1/2; 0 1"`.
pub fn parsed<E: Entry>(rows: &str) -> Chain {
    let entries = rows.split([' ', ';']).filter(|text| !text.is_empty()).map(|text| E::parse(text).unwrap()).collect();
    let draft = Draft::from_dense(States::numbered(rows.split(';').count()), entries).unwrap();
    draft.build(&Rules::default()).unwrap().chain
}

pub fn shuffled(size: usize, seed: u64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..size).collect();
    order.shuffle(&mut random(seed));
    order
}

#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Dense,
    Sparse,
    Grid,
    Tree,
    Periodic,
    /// Several classes, some of them closed.
    Reducible,
    Acyclic,
    Hub,
}

impl Shape {
    pub const ALL: [Self; 8] =
        [Self::Dense, Self::Sparse, Self::Grid, Self::Tree, Self::Periodic, Self::Reducible, Self::Acyclic, Self::Hub];

    fn links(self, size: usize, random: &mut Random) -> Vec<(usize, usize)> {
        let mut links = Vec::new();
        let width = size.isqrt().max(1);
        for from in 0..size {
            let mut any = |range: std::ops::Range<usize>| random.random_range(range);
            match self {
                Self::Dense => links.extend((0..size).map(|to| (from, to))),
                Self::Sparse => links.extend([(from, (from + 1) % size), (from, any(0..size)), (from, from)]),
                Self::Grid => {
                    let near = [from + 1, from + width, from.wrapping_sub(1), from.wrapping_sub(width), from];
                    links.extend(near.into_iter().filter(|&to| to < size).map(|to| (from, to)));
                }
                Self::Tree => {
                    let parent = any(0..from.max(1));
                    links.extend([(from, parent), (parent, from)]);
                }
                Self::Periodic => links.extend([0, 3 * any(0..size)].map(|skip| (from, (from + 1 + skip) % size))),
                Self::Reducible => {
                    let group = size.div_ceil(4);
                    let first = from - from % size.div_ceil(4);
                    let end = size.min(first + group);
                    links.extend([(from, first + (from + 1 - first) % (end - first)), (from, any(first..end))]);
                    links.extend((first >= 2 * group && any(0..3) == 0).then(|| (from, any(0..first))));
                }
                Self::Acyclic if from < 2 => links.push((from, from)),
                Self::Acyclic => links.extend([(from, any(0..from)), (from, any(0..from)), (from, from - 1)]),
                Self::Hub => links.extend([(0, from), (from, 0), (from, (from + 1) % size)]),
            }
        }
        links
    }

    /// The same chain in floating point and in fractions, in shuffled order, with weights from 1 to 10^−`decades`.
    pub fn twins(self, size: usize, decades: u32, seed: u64) -> (Chain, Chain) {
        let random = &mut random(seed);
        let order = shuffled(size, seed);
        let links = self.links(size, random);
        let mut weight = || format!("{}e-{}", random.random_range(1..10), random.random_range(1..=decades));
        let weights: Vec<String> = links.iter().map(|_| weight()).collect();
        let edges = || links.iter().zip(&weights).map(|(&(from, to), weight)| (order[from], order[to], weight));
        (
            from_weights(size, edges().map(|(from, to, weight)| (from, to, f64::parse(weight).unwrap()))),
            from_weights(size, edges().map(|(from, to, weight)| (from, to, Fraction::parse(weight).unwrap()))),
        )
    }
}
