//! Dividing a network's states into sets, within which sweeps soon make the relative errors equal.
//!
//! A set is a state with its strong neighbours (Vaněk, Mandel and Brezina, 1996). On a graph that is like a random one,
//! such sets have almost as many moves between them as the states had, so they are joined again and again.

use super::network::{Network, Real};
use crate::groups::Groups;

/// A move is strong for a state if it has this share of the strength of the state's strongest move.
const STRONG: f64 = 0.25;
/// Sets are joined until there are so many times fewer moves between them than between the states.
const SHRINKING: usize = 3;
/// A set into which less than this share of its states' inflow comes from outside is a cluster, and is not joined.
const OPEN: f64 = 0.3;
const NONE: u32 = u32::MAX;

pub(super) struct Partition {
    /// The set of each state.
    pub sets: Vec<u32>,
    /// For each move, 0 if it stays within a set, and otherwise 1 more than the index of its move between the sets.
    pub slots: Vec<u32>,
}

/// A partition, and a network between its sets whose rates are still to be filled in. The strength of a move is its flow
/// times its affinity. Sets are not joined once there are only `few`.
pub(super) fn partition<T: Real>(
    network: &Network<T>,
    x: &[T],
    affinities: &[f32],
    few: usize,
) -> (Partition, Network<T>) {
    let strengths = |state: usize| {
        let moves = network.span(state);
        let flows = network.flows(moves.clone(), x).zip(&affinities[moves]);
        flows.map(|((source, flow), &affinity)| (source, flow * f64::from(affinity).into()))
    };
    let sets = neighbourhoods(strengths, &vec![true; network.len()]);
    let mut lumped = lump(network, strengths, sets);
    while SHRINKING * lumped.network.move_count() > network.move_count() && lumped.network.len() > few {
        let coarse = &lumped.network;
        let ones = vec![T::ONE; coarse.len()];
        let strengths = |set: usize| coarse.flows(coarse.span(set), &ones);
        let is_open = |set: usize| {
            let entering = strengths(set).fold(T::ZERO, |sum, (_, strength)| sum + strength);
            entering >= (entering + lumped.within[set]) * OPEN.into()
        };
        let sets = neighbourhoods(strengths, &(0..coarse.len()).map(is_open).collect::<Vec<_>>());
        let count = sets.iter().max().map_or(0, |&last| last as usize + 1);
        if count == 1 || 10 * count > 9 * coarse.len() {
            break;
        }
        let joined = lump(coarse, strengths, sets);
        lumped = lumped.joined_as(joined);
    }
    (lumped.partition, lumped.network)
}

/// The set of each state, given the sources and strengths of the moves into it. A state that `may_join` no other is a set.
fn neighbourhoods<T: Real, Moves: Iterator<Item = (usize, T)>>(
    strengths: impl Fn(usize) -> Moves + Sync,
    may_join: &[bool],
) -> Vec<u32> {
    let size = may_join.len();
    let strongest =
        |state: usize| strengths(state).fold((0, T::ZERO), |best, other| if other.1 > best.1 { other } else { best });
    let least: Vec<T> = (0..size).map(|state| strongest(state).1 * STRONG.into()).collect();
    let mut sets = vec![NONE; size];
    let mut count = 0;
    let mut new_set = || {
        count += 1;
        count - 1
    };

    // A move must be strong for both ends, or a state on the ridge between two wells would join them.
    let mut neighbours = Vec::new();
    'states: for state in 0..size {
        if !may_join[state] {
            sets[state] = new_set();
        }
        if sets[state] != NONE {
            continue;
        }
        neighbours.clear();
        for (source, strength) in strengths(state) {
            if strength >= least[state] && strength >= least[source] && may_join[source] {
                if sets[source] != NONE {
                    continue 'states;
                }
                neighbours.push(source);
            }
        }
        if !neighbours.is_empty() {
            sets[state] = new_set();
            for &neighbour in &neighbours {
                sets[neighbour] = sets[state];
            }
        }
    }

    // The rest join a set that is next to them if there is one, and otherwise follow their strongest move.
    let cores = sets.clone();
    for state in (0..size).filter(|&state| cores[state] == NONE) {
        let mut best = least[state];
        for (source, strength) in strengths(state) {
            if strength >= best && cores[source] != NONE {
                best = strength;
                sets[state] = cores[source];
            }
        }
    }
    for state in 0..size {
        if sets[state] == NONE {
            let (source, _) = strongest(state);
            if sets[source] == NONE {
                sets[source] = new_set();
            }
            sets[state] = sets[source];
        }
    }
    sets
}

struct Lumped<T> {
    partition: Partition,
    /// Its rates are the total strengths between the sets.
    network: Network<T>,
    /// The total strength within each set.
    within: Vec<T>,
}

fn lump<T: Real, Moves: Iterator<Item = (usize, T)>>(
    network: &Network<T>,
    strengths: impl Fn(usize) -> Moves,
    sets: Vec<u32>,
) -> Lumped<T> {
    let count = sets.iter().max().map_or(0, |&last| last as usize + 1);
    let members = Groups::by_key(count, sets.iter().map(|&set| set as usize).zip(0u32..));
    let mut slots = vec![0; network.move_count()];
    let mut within = vec![T::ZERO; count];
    let mut coarse = Network { starts: vec![0], sources: Vec::new(), rates: Vec::new(), totals: Vec::new() };
    let mut latest_slots = vec![0; count];
    for (set, within) in within.iter_mut().enumerate() {
        let earlier_moves = coarse.move_count() as u32;
        for &state in members.get(set) {
            for (slot, (source, strength)) in
                slots[network.span(state as usize)].iter_mut().zip(strengths(state as usize))
            {
                let from = sets[source] as usize;
                if from == set {
                    *within += strength;
                    continue;
                }
                if latest_slots[from] <= earlier_moves {
                    coarse.sources.push(from as u32);
                    coarse.rates.push(T::ZERO);
                    latest_slots[from] = coarse.move_count() as u32;
                }
                *slot = latest_slots[from];
                coarse.rates[*slot as usize - 1] += strength;
            }
        }
        coarse.starts.push(coarse.move_count());
    }
    Lumped { partition: Partition { sets, slots }, network: coarse, within }
}

impl<T: Real> Lumped<T> {
    /// These sets, joined as a lumping of their network joins them.
    fn joined_as(mut self, mut joined: Self) -> Self {
        for (&set, within) in joined.partition.sets.iter().zip(self.within) {
            joined.within[set as usize] += within;
        }
        for set in &mut self.partition.sets {
            *set = joined.partition.sets[*set as usize];
        }
        for slot in self.partition.slots.iter_mut().filter(|slot| **slot > 0) {
            *slot = joined.partition.slots[*slot as usize - 1];
        }
        Self { partition: self.partition, ..joined }
    }
}
