//! The partition function by annealed importance sampling, checked by annealing backwards from the modes.
//!
//! A path that ends in a mode carries about the mode's weight over the chance of reaching it. Paths that are run
//! backwards from the mode show that weight. If it dwarfs the estimate, the forward paths may all have missed the mode.
//!
//! Annealed importance sampling is due to Neal (2001).

use std::f64::consts::LN_10;

use rayon::prelude::*;

use super::energies::{Energies, State};
use super::modes;
use crate::mcmc::Count;
use crate::mcmc::clock::Clock;
use crate::mcmc::counting::Weighed;
use crate::random::{Random, stream};
use crate::{Error, Result};

const FIRST_STEPS: usize = 16;
const PATHS_AT_ONCE: usize = 8;
/// The share of the time that forward paths may take. The rest is kept for the check.
const FORWARD_SHARE: f64 = 0.8;
const BACKWARD_PATHS: usize = 5;
/// A typical backward path may outweigh the estimate this many times, and by no more than this share of the number
/// of forward paths.
const GREATEST_RATIO: f64 = 50.0;
const GREATEST_SHARE: f64 = 0.05;

fn beta(step: usize, steps: usize) -> f64 {
    (step as f64 / steps as f64).powi(2)
}

/// What a path gains in log-weight as it cools to this step's temperature.
fn gain(state: &State, step: usize, steps: usize) -> f64 {
    state.energy.at(beta(step, steps)) - state.energy.at(beta(step - 1, steps))
}

/// The logarithm of the number of states, which is the total weight at infinite temperature.
fn log_states(model: &Energies) -> f64 {
    model.sizes.iter().map(|&size| (size as f64).ln()).sum()
}

pub(super) fn count(model: &Energies, clock: &Clock) -> Result<Count> {
    let modes = modes::find(model, clock)?;
    let sampling = clock.remaining(FORWARD_SHARE);
    let Weighed { count, effort: steps, draws: paths } =
        sampling.count(Some(FIRST_STEPS), |steps, random, is_late| {
            let mut logs = Vec::new();
            for _ in 0..PATHS_AT_ONCE {
                logs.extend(forward(model, steps, random, is_late, clock)?);
            }
            Ok(logs)
        })?;

    let allowed = count.log10.mean * LN_10 + GREATEST_RATIO.min(GREATEST_SHARE * paths as f64).ln();
    for (number, mode) in modes.iter().enumerate() {
        let path = |path: usize| {
            let random = &mut stream(sampling.seed, u64::MAX - 2 - (number * BACKWARD_PATHS + path) as u64);
            backward(model, mode.clone(), steps, random, clock)
        };
        let mut logs = (0..BACKWARD_PATHS).into_par_iter().map(path).collect::<Result<Vec<f64>>>()?;
        logs.sort_by(f64::total_cmp);
        if logs[BACKWARD_PATHS / 2] > allowed {
            return Err(Error::Limit(format!(
                "the model has a mode that annealing seldom or never reaches, so its estimate of 10^{:.3} may be far \
                 too low; one state of that mode alone weighs 10^{:.3}",
                count.log10.mean,
                mode.energy.at(1.0) / LN_10
            )));
        }
    }
    Ok(count)
}

/// The log-weight of a path that cools from a random state, unless the time runs out first.
fn forward(
    model: &Energies,
    steps: usize,
    random: &mut Random,
    is_late: &dyn Fn() -> bool,
    clock: &Clock,
) -> Result<Option<f64>> {
    let mut state = model.random_state(random);
    let mut log = log_states(model);
    for step in 1..steps {
        if is_late() {
            return Ok(None);
        }
        clock.sampling.settings.progress("counting", 0.0)?;
        log += gain(&state, step, steps);
        model.sweep(&mut state, beta(step, steps), random);
    }
    Ok(Some(if state.energy.is_possible() { log + gain(&state, steps, steps) } else { f64::NEG_INFINITY }))
}

/// The log-weight that a path would have had, if it had been run forwards to this mode.
fn backward(model: &Energies, mut state: State, steps: usize, random: &mut Random, clock: &Clock) -> Result<f64> {
    // The peak is heavier than the typical states of its mode, so the path first settles among those.
    for _ in 0..steps / 4 {
        clock.check("checking the count against the modes", 0.0)?;
        model.sweep(&mut state, 1.0, random);
    }
    let mut log = log_states(model);
    for step in (1..=steps).rev() {
        clock.check("checking the count against the modes", 0.5)?;
        model.sweep(&mut state, beta(step, steps), random);
        log += gain(&state, step, steps);
    }
    Ok(log)
}
