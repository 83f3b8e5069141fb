//! Which moves join states whose errors go together.
//!
//! A sweep replaces each state's relative error by the mean of those of its sources, weighted by their flows. Random
//! errors that have been swept a few times are nearly equal within a cluster, and differ across a bridge between
//! clusters, however large the bridge's flow is. This is the algebraic distance of Ron, Safro and Brandt (2011).

use rand::RngExt;

use super::network::{Network, Real};

/// Each of two threads sweeps so many vectors of errors side by side.
const LANES: usize = 4;
/// Smaller shares of an inflow would only make the arithmetic slow.
const LEAST_SHARE: f32 = 1e-12;
/// Squared distances below this are rounding.
const LEAST_DISTANCE: f32 = 1e-14;
/// How many moves the usual distance is told from.
const SAMPLE: usize = 1000;

/// For each move, a factor from 0 to 1 that is small if its ends are much further apart than those of most moves.
pub(super) fn affinities<T: Real>(network: &Network<T>, x: &[T], sweeps: usize) -> Vec<f32> {
    let shares = network.in_halves(|states| {
        let mut shares = Vec::with_capacity(network.starts[states.end] - network.starts[states.start]);
        for state in states {
            let flows = network.flows(network.span(state), x).map(|(_, flow)| flow);
            let per_inflow = T::ONE / flows.clone().fold(T::ZERO, T::add);
            shares.extend(flows.map(|flow| ((flow * per_inflow).to_f64() as f32).max(LEAST_SHARE)));
        }
        shares
    });
    let shares = shares.concat();
    let errors = network.in_halves(|states| swept_errors(network, &shares, states.start as u64, sweeps));
    drop(shares);

    let distances = network.in_halves(|states| {
        let mut distances = Vec::with_capacity(network.starts[states.end] - network.starts[states.start]);
        for state in states {
            let distance = |source: usize, errors: &[[f32; LANES]]| -> f32 {
                errors[source].iter().zip(errors[state]).map(|(theirs, own)| (theirs - own).powi(2)).sum()
            };
            let sources = network.sources[network.span(state)].iter().map(|&source| source as usize);
            distances.extend(sources.map(|source| distance(source, &errors[0]) + distance(source, &errors[1])));
        }
        distances
    });
    let mut distances = distances.concat();
    let mut sample: Vec<f32> = distances.iter().step_by(distances.len() / SAMPLE + 1).copied().collect();
    sample.sort_unstable_by(f32::total_cmp);
    let usual = (sample[sample.len() / 2] / 2.0).max(LEAST_DISTANCE);
    for distance in &mut distances {
        *distance = usual / (usual + *distance);
    }
    distances
}

fn swept_errors<T: Real>(network: &Network<T>, shares: &[f32], seed: u64, sweeps: usize) -> Vec<[f32; LANES]> {
    let mut random = crate::random::stream(seed, 0);
    let mut errors: Vec<[f32; LANES]> =
        (0..network.len()).map(|_| std::array::from_fn(|_| random.random::<f32>() - 0.5)).collect();
    for sweep in 0..sweeps {
        let average = |state: usize| {
            let moves = network.span(state);
            let mut mean = [0.0; LANES];
            for (&source, share) in network.sources[moves.clone()].iter().zip(&shares[moves]) {
                for (mean, error) in mean.iter_mut().zip(errors[source as usize]) {
                    *mean += share * error;
                }
            }
            errors[state] = mean;
        };
        if sweep % 2 == 1 { (0..network.len()).rev().for_each(average) } else { (0..network.len()).for_each(average) }
    }
    errors
}
