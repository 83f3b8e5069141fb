//! Ladders of replicas at several temperatures, which swap their states. A ladder of one rung is plain Gibbs sampling.
//!
//! The replicas of a ladder depend on each other, so a whole ladder is one chain, and its figures are its coldest rung's.
//!
//! This is parallel tempering (Geyer, 1991; Hukushima and Nemoto, 1996).

use super::energies::{Energies, State};
use super::{modes, tally};
use crate::Result;
use crate::mcmc::clock::Clock;
use crate::mcmc::engine::accepts;
use crate::mcmc::{Sampler, Samples, Sampling, Totals};
use crate::random::{Random, stream};
use crate::statistics::Moments;

/// There are enough ladders for the spread between them to measure the error.
const LADDERS: usize = 16;
/// The least and the greatest gap between inverse temperatures.
const LEAST_GAP: f64 = 0.005;
const GREATEST_GAP: f64 = 0.2;
/// The sweeps that settle a chain at a new temperature, and those that then measure its energy's spread.
const SETTLING_SWEEPS: usize = 20;
const MEASURING_SWEEPS: usize = 60;

/// Inverse temperatures from 1 down to 0, each as far from the next as lets about half the swaps through.
pub(super) fn temperatures(model: &Energies, clock: &Clock) -> Result<Vec<f64>> {
    let random = &mut stream(clock.sampling.seed, u64::MAX);
    let mut state = model.random_state(random);
    let mut beta = 0.0;
    let mut betas = vec![beta];
    while beta < 1.0 {
        let mut logs = Vec::new();
        for _ in 0..SETTLING_SWEEPS + MEASURING_SWEEPS {
            clock.check("choosing temperatures", beta)?;
            model.sweep(&mut state, beta, random);
            logs.push(state.energy.at(0.5));
        }
        let spread = Moments::of(&logs[SETTLING_SWEEPS..]).variance().sqrt();
        beta = (beta + (0.5 / spread).clamp(LEAST_GAP, GREATEST_GAP)).min(1.0);
        betas.push(beta);
    }
    betas.reverse();
    Ok(betas)
}

pub(super) fn sample(
    model: &Energies,
    betas: &[f64],
    modes: &[State],
    offsets: &[usize],
    sampling: &Sampling,
) -> Result<Samples> {
    sampling.run(LADDERS, 1, |chain, _, random| {
        let states = match modes::start(chain, model.sizes, modes) {
            Some(values) => vec![model.state(values); betas.len()],
            None => betas.iter().map(|_| model.random_state(random)).collect(),
        };
        Ok(Ladder { model, betas, offsets, states, parity: 0 })
    })
}

struct Ladder<'a> {
    model: &'a Energies<'a>,
    betas: &'a [f64],
    offsets: &'a [usize],
    states: Vec<State>,
    /// Whether the even or the odd pairs of rungs tried to swap last.
    parity: usize,
}

impl Sampler for Ladder<'_> {
    fn bytes(&self) -> usize {
        self.states.iter().map(|state| size_of::<State>() + size_of_val(&state.values[..])).sum()
    }

    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()> {
        for _ in 0..sweeps {
            for (state, &beta) in self.states.iter_mut().zip(self.betas) {
                self.model.sweep(state, beta, random);
            }
            self.parity ^= 1;
            for cold in (self.parity..self.betas.len() - 1).step_by(2) {
                let gain = |state: &State| state.energy.at(self.betas[cold]) - state.energy.at(self.betas[cold + 1]);
                if accepts(gain(&self.states[cold + 1]) - gain(&self.states[cold]), random) {
                    self.states.swap(cold, cold + 1);
                }
            }
            tally(&self.states[0].values, self.offsets, totals);
            totals.is_outside_support |= !self.states[0].energy.is_possible();
        }
        Ok(())
    }

    fn is_tempered(&self) -> bool {
        self.betas.len() > 1
    }

    fn draw(&self, _: usize) -> Vec<f64> {
        self.states[0].values.iter().map(|&value| value.into()).collect()
    }
}
