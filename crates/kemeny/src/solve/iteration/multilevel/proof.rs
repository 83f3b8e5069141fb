//! A proved bound on the relative error of any positive vector, as a stationary law.
//!
//! The vector's flows leave a small surplus at each state. Sending the surpluses along a spanning tree of large flows
//! balances them all, so the vector is exactly stationary for rates that differ on the tree alone. By the Markov chain
//! tree theorem, a stationary law is a sum of products of distinct rates, so the relative changes of the rates add up to
//! a bound (O'Cinneide, 1993). The bound does not depend on how slowly the chain mixes.
//!
//! The tree is grown in rounds (Borůvka, 1926). Each part of the network takes the largest flow into it from another
//! part, and passes its surplus on along that.

use super::network::{Compensated, Network, Real};

/// Where rounding could have hidden this much of the bound, the surpluses are added up afresh.
const MOST_DOUBT: f64 = 1e-11;
/// A part whose link is so many times smaller than one that leads to it is a root, and waits for a better link.
const NARROWING: f64 = 16.0;
/// Covers the rounding in adding up the bound itself.
const MARGIN: f64 = 1.001;
const UNSEEN: u32 = u32::MAX;
const ON_PATH: u32 = u32::MAX - 1;

/// A move between two parts.
#[derive(Clone, Copy)]
struct Link<T> {
    flow: T,
    from: u32,
    to: u32,
}

/// How much more flows into a part than out of it, and the most by which rounding has changed that.
#[derive(Clone, Copy)]
struct Surplus<T> {
    value: T,
    error: T,
}

/// A sum of relative changes to the network's rates that make `x` exactly stationary.
pub(super) fn perturbation<T: Real>(network: &Network<T>, x: &[T]) -> f64 {
    let mut parts: Vec<u32> = (0..network.len() as u32).collect();
    // The sum of relative changes that sends a unit of flow between a state and the root of its part.
    let mut distances = vec![T::ZERO; network.len()];
    let mut surpluses = surpluses(network, x, &parts, network.len());
    let mut perturbation = 0.0;
    while surpluses.len() > 1 {
        let count = surpluses.len();
        let links = largest_links(network, x, &parts, count);
        if !links.iter().all(|link| link.flow > T::ZERO) {
            return f64::INFINITY;
        }
        let length = |link: &Link<T>| T::ONE / link.flow + distances[link.from as usize] + distances[link.to as usize];
        let lengths: Vec<T> = links.iter().map(length).collect();
        let mut parents: Vec<u32> = links.iter().map(|link| parts[link.from as usize]).collect();
        for link in &links {
            let parent = parts[link.from as usize];
            if link.flow > links[parent as usize].flow * NARROWING.into() {
                parents[parent as usize] = parent;
            }
        }
        let forest = Forest::new(parents);
        let mut depths = vec![T::ZERO; count];
        for &part in &forest.branches {
            depths[part as usize] = depths[forest.parents[part as usize] as usize] + lengths[part as usize];
        }

        let doubt: f64 = surpluses.iter().zip(&depths).map(|(surplus, &depth)| (surplus.error * depth).to_f64()).sum();
        if doubt > MOST_DOUBT && count < network.len() {
            surpluses = self::surpluses(network, x, &parts, count);
        }
        for &part in forest.branches.iter().rev() {
            let Surplus { value, error } = surpluses[part as usize];
            perturbation += ((value.size() + error) * lengths[part as usize]).to_f64();
            let parent = &mut surpluses[forest.parents[part as usize] as usize];
            parent.value += value;
            parent.error += error + parent.value.size() * f64::EPSILON.into();
        }

        surpluses = forest.roots.iter().map(|&root| surpluses[root as usize]).collect();
        for (part, distance) in parts.iter_mut().zip(&mut distances) {
            *distance += depths[*part as usize];
            *part = forest.trees[*part as usize];
        }
    }
    MARGIN * perturbation + rounding(network.len())
}

/// Room for each flow to have been rounded four times. A product in the theorem has only one rate for each state.
pub(super) fn rounding(states: usize) -> f64 {
    2.0 * states as f64 * f64::EPSILON
}

/// The flows into and out of a part.
#[derive(Clone, Copy)]
struct Tally<T> {
    net: Compensated<T>,
    gross: T,
    count: u32,
}

impl<T: Real> Tally<T> {
    #[inline(always)]
    fn add(&mut self, signed_flow: T, flow: T) {
        self.net.add(signed_flow);
        self.gross += flow;
        self.count += 1;
    }

    fn surplus_with(mut self, other: Self) -> Surplus<T> {
        self.net.merge(other.net);
        let value = self.net.value();
        let roundings = f64::from(self.count + other.count + 2) * f64::EPSILON;
        let error = value.size() * f64::EPSILON.into() + (self.gross + other.gross) * (roundings * roundings).into();
        Surplus { value, error }
    }
}

/// Only the flows between parts are added, so that the rounding of larger flows within them does not count.
fn surpluses<T: Real>(network: &Network<T>, x: &[T], parts: &[u32], count: usize) -> Vec<Surplus<T>> {
    let [first, second] = network.in_halves(|states| {
        let mut tallies = vec![Tally { net: Compensated::ZERO, gross: T::ZERO, count: 0 }; count];
        for state in states {
            let part = parts[state] as usize;
            let mut own = tallies[part];
            for (source, flow) in network.flows(network.span(state), x) {
                if parts[source] as usize != part {
                    own.add(flow, flow);
                    tallies[parts[source] as usize].add(T::ZERO - flow, flow);
                }
            }
            tallies[part] = own;
        }
        tallies
    });
    first.into_iter().zip(second).map(|(first, second)| first.surplus_with(second)).collect()
}

/// For each part, the largest flow into it from another.
fn largest_links<T: Real>(network: &Network<T>, x: &[T], parts: &[u32], count: usize) -> Vec<Link<T>> {
    let [first, second] = network.in_halves(|states| {
        let mut links = vec![Link { flow: T::ZERO, from: 0, to: 0 }; count];
        for state in states {
            let part = parts[state];
            let mut best = links[part as usize];
            for (source, flow) in network.flows(network.span(state), x) {
                if (flow > best.flow) & (parts[source] != part) {
                    best = Link { flow, from: source as u32, to: state as u32 };
                }
            }
            links[part as usize] = best;
        }
        links
    });
    first.into_iter().zip(second).map(|(first, second)| if second.flow > first.flow { second } else { first }).collect()
}

/// The trees that come of giving each part a parent, and cutting each cycle once.
struct Forest {
    parents: Vec<u32>,
    roots: Vec<u32>,
    /// The other parts, each after its parent.
    branches: Vec<u32>,
    /// For each part, the index of its root.
    trees: Vec<u32>,
}

impl Forest {
    fn new(parents: Vec<u32>) -> Self {
        let mut roots = Vec::new();
        let mut branches = Vec::with_capacity(parents.len());
        let mut trees = vec![UNSEEN; parents.len()];
        let mut path = Vec::new();
        for first in 0..parents.len() {
            let mut part = first;
            while trees[part] == UNSEEN {
                trees[part] = ON_PATH;
                path.push(part as u32);
                part = parents[part] as usize;
            }
            let mut tree = trees[part];
            if tree == ON_PATH {
                let root = path.pop().expect("the path has come back to itself");
                tree = roots.len() as u32;
                trees[root as usize] = tree;
                roots.push(root);
            }
            while let Some(part) = path.pop() {
                trees[part as usize] = tree;
                branches.push(part);
            }
        }
        Self { parents, roots, branches, trees }
    }
}
