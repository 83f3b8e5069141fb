//! The part of a chain that paths can reach, as a chain of its own.

use crate::chain::{Matrix, Mode};
use crate::{Chain, Settings, Start, States};

/// The states that paths can reach, each paired with the chain whose turn it is there.
pub(super) struct Reached {
    /// Each pair's state and turn, nearest to the start first.
    pairs: Vec<(u32, u32)>,
    /// The index of each pair, by turn and then by state.
    indices: Vec<u32>,
    /// How many pairs lie within the steps of a path.
    within_steps: usize,
    pub transitions: usize,
}

impl Reached {
    pub fn new(chains: &[Chain], start: &[(usize, f64)], steps: u64) -> Self {
        let size = chains[0].size();
        let mut pairs: Vec<(u32, u32)> = start.iter().map(|&(state, _)| (state as u32, 0)).collect();
        let mut indices = vec![u32::MAX; size * chains.len()];
        for (index, &(state, _)) in (0..).zip(start) {
            indices[state] = index;
        }
        let mut within_steps = 0;
        let mut transitions = 0;
        let mut frontier = 0..pairs.len();
        for step in 0.. {
            if frontier.is_empty() {
                break;
            }
            if step <= steps {
                within_steps = frontier.end;
            }
            for index in frontier.clone() {
                let (state, turn) = pairs[index];
                let next_turn = (turn as usize + 1) % chains.len();
                for &to in chains[turn as usize].pattern().row(state as usize) {
                    let known = &mut indices[next_turn * size + to as usize];
                    if *known == u32::MAX {
                        *known = pairs.len() as u32;
                        pairs.push((to, next_turn as u32));
                    }
                    transitions += 1;
                }
            }
            frontier = frontier.end..pairs.len();
        }
        Self { pairs, indices, within_steps, transitions }
    }

    /// The states that a path can be in, perhaps more than once each.
    pub fn possible_states(&self) -> impl Iterator<Item = usize> {
        self.pairs[..self.within_steps].iter().map(|&(state, _)| state as usize)
    }

    pub fn len(&self) -> usize {
        self.pairs.len()
    }

    /// The pairs whose states pass a test.
    pub fn among(&self, test: impl Fn(usize) -> bool) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(move |&index| test(self.pairs[index].0 as usize))
    }

    /// One chain on the pairs.
    pub fn chain(&self, chains: &[Chain], start: &[(usize, f64)]) -> Subchain {
        let row = |&(state, turn): &(u32, u32)| {
            let next = (turn as usize + 1) % chains.len() * chains[0].size();
            let moves = chains[turn as usize].transitions(state as usize);
            let mut row: Vec<(usize, f64)> = moves
                .map(|(to, chance)| (self.indices[next + to] as usize, chance.to_f64().max(f64::MIN_POSITIVE)))
                .collect();
            row.sort_unstable_by_key(|&(to, _)| to);
            row
        };
        let matrix = Matrix::from_rows(self.pairs.iter().map(row));
        let mut law: Vec<f64> = start.iter().map(|&(_, chance)| chance).collect();
        law.resize(self.len(), 0.0);
        // A standard error needs few digits, however they are found.
        let settings = Settings { monitor: chains[0].settings().monitor.clone(), ..Settings::default() };
        let chain = Chain::new(States::numbered(self.len()), Mode::Float(matrix.clone())).with_settings(settings);
        Subchain { chain, matrix, law }
    }

    /// A value for each pair, from that of its state.
    pub fn spread<T>(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        self.pairs.iter().map(|&(state, _)| value(state as usize)).collect()
    }

    /// A total for each of so many states, from the values of its pairs.
    pub fn gather(&self, values: &[f64], size: usize) -> Vec<f64> {
        let mut totals = vec![0.0; size];
        for (&(state, _), value) in self.pairs.iter().zip(values) {
            totals[state as usize] += value;
        }
        totals
    }
}

/// The chain on the pairs of state and turn that paths can reach, as [`Reached::chain`] builds it.
pub(super) struct Subchain {
    pub chain: Chain,
    pub matrix: Matrix<f64>,
    /// Where paths start.
    pub law: Vec<f64>,
}

impl Subchain {
    pub fn start(&self) -> Start {
        Start::Law(self.law.iter().map(|&chance| chance.into()).collect())
    }
}
