//! Gibbs updates of any factor graph, at any temperature.
//!
//! An impossible entry counts as a violation, which a hot chain may commit and the coldest may not. So tempering crosses
//! impossible states as it does unlikely ones.

use super::elimination::tally;
use super::{Factor, FactorGraph};
use crate::Result;
use crate::groups::Groups;
use crate::mcmc::engine::accepts;
use crate::mcmc::{Count, Sampler, Samples, Sampling, Scan, Totals};
use crate::random::{Random, below, pick, stream};
use crate::statistics::Moments;

/// What a violation takes off the log-weight, just short of the target's temperature and at it.
const PENALTY: [f64; 2] = [16.0, 1e9];
const MAX_RUNGS: usize = 200;

/// A log-weight, and a number of violations.
type Energy = [f64; 2];

fn log_weight([log, violations]: Energy, beta: f64) -> f64 {
    beta * (log - violations * PENALTY[usize::from(beta == 1.0)])
}

pub(super) struct Energies<'a> {
    sizes: &'a [usize],
    offsets: Vec<usize>,
    factors: Vec<Factor<Energy>>,
    touching: Groups<u32>,
    scan: Scan,
}

#[derive(Clone)]
struct State {
    values: Vec<u32>,
    energy: Energy,
}

impl<'a> Energies<'a> {
    pub fn new(model: &'a FactorGraph, scan: Scan) -> Self {
        let factors: Vec<_> = model
            .factors
            .iter()
            .map(|factor| factor.map(|&weight| if weight > 0.0 { [weight.ln(), 0.0] } else { [0.0, 1.0] }))
            .collect();
        let touching = Groups::by_key(
            model.sizes.len(),
            (0..)
                .zip(&factors)
                .flat_map(|(rank, factor)| factor.variables.iter().map(move |&variable| (variable, rank))),
        );
        Self { sizes: &model.sizes, offsets: model.offsets(), factors, touching, scan }
    }

    fn energy<'b>(&self, factors: impl Iterator<Item = &'b Factor<Energy>>, values: &[u32]) -> Energy {
        factors
            .map(|factor| factor.at(self.sizes, values))
            .fold([0.0; 2], |sum, more| [sum[0] + more[0], sum[1] + more[1]])
    }

    /// With every variable at one value, or else at random.
    fn start(&self, value: Option<usize>, random: &mut Random) -> State {
        let values: Vec<u32> = self
            .sizes
            .iter()
            .map(|&size| value.map_or_else(|| below(size, random), |value| value % size) as u32)
            .collect();
        State { energy: self.energy(self.factors.iter(), &values), values }
    }

    fn sweep(&self, State { values, energy }: &mut State, beta: f64, random: &mut Random) {
        let (mut energies, mut weights) = (Vec::new(), Vec::new());
        for turn in 0..values.len() {
            let site = self.scan.site(turn, values.len(), random);
            let before = values[site] as usize;
            energies.clear();
            energies.extend((0..self.sizes[site] as u32).map(|value| {
                values[site] = value;
                self.energy(self.touching.get(site).iter().map(|&rank| &self.factors[rank as usize]), values)
            }));
            let top = energies.iter().map(|&energy| log_weight(energy, beta)).fold(f64::MIN, f64::max);
            weights.clear();
            weights.extend(energies.iter().map(|&energy| (log_weight(energy, beta) - top).exp()));
            let after = pick(&weights, random);
            values[site] = after as u32;
            (0..2).for_each(|part| energy[part] += energies[after][part] - energies[before][part]);
        }
    }

    /// Inverse temperatures from 1 down to 0, each as far from the next as lets about half the swaps through.
    fn ladder(&self, sampling: &Sampling) -> Result<Vec<f64>> {
        let (random, mut betas) = (&mut stream(sampling.seed, u64::MAX), vec![0.0]);
        let mut state = self.start(None, random);
        while let Some(&beta) = betas.last().filter(|&&beta| beta < 1.0) {
            sampling.settings.progress("choosing temperatures", beta)?;
            let logs: Vec<f64> = (0..80)
                .map(|_| {
                    self.sweep(&mut state, beta, random);
                    log_weight(state.energy, 0.5)
                })
                .skip(20)
                .collect();
            betas.push(
                (beta + (0.5 / Moments::of(&logs).variance().sqrt()).clamp(1.0 / MAX_RUNGS as f64, 0.2)).min(1.0),
            );
        }
        betas.reverse();
        Ok(betas)
    }

    pub fn sample(&self, sampling: &Sampling, is_tempered: bool) -> Result<Samples> {
        let betas = if is_tempered { self.ladder(sampling)? } else { vec![1.0] };
        sampling.run(if is_tempered { 4 } else { 16 }, 1, |chain, _, random| {
            let states = betas
                .iter()
                .map(|_| self.start((chain % 4 < 2).then_some(chain / 4 * 2 + chain % 2), random))
                .collect();
            Ok(Ladder { model: self, betas: &betas, states, parity: 0 })
        })
    }

    pub fn count(&self, sampling: &Sampling) -> Result<Count> {
        let anneal = |steps: usize, random: &mut Random| {
            let (mut state, mut log, mut before) =
                (self.start(None, random), self.sizes.iter().map(|&size| (size as f64).ln()).sum::<f64>(), 0.0);
            for beta in (1..=steps).map(|step| (step as f64 / steps as f64).powi(2)) {
                sampling.settings.progress("counting", 0.0)?;
                log += log_weight(state.energy, beta) - log_weight(state.energy, std::mem::replace(&mut before, beta));
                self.sweep(&mut state, beta, random);
            }
            Ok(if log < -PENALTY[1] / 2.0 { f64::NEG_INFINITY } else { log })
        };
        sampling.count(Some(16), |steps, random| (0..8).map(|_| anneal(steps, random)).collect())
    }
}

struct Ladder<'a> {
    model: &'a Energies<'a>,
    betas: &'a [f64],
    states: Vec<State>,
    parity: usize,
}

impl Sampler for Ladder<'_> {
    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()> {
        for _ in 0..sweeps {
            self.states.iter_mut().zip(self.betas).for_each(|(state, &beta)| self.model.sweep(state, beta, random));
            self.parity ^= 1;
            for cold in (self.parity..self.betas.len() - 1).step_by(2) {
                let gain = |state: &State| {
                    log_weight(state.energy, self.betas[cold]) - log_weight(state.energy, self.betas[cold + 1])
                };
                if accepts(gain(&self.states[cold + 1]) - gain(&self.states[cold]), random) {
                    self.states.swap(cold, cold + 1);
                }
            }
            tally(&self.states[0].values, &self.model.offsets, totals);
            totals.is_astray |= self.states[0].energy[1] > 0.0;
        }
        Ok(())
    }

    fn draw(&self, _: usize) -> Vec<f64> {
        self.states[0].values.iter().map(|&value| value.into()).collect()
    }
}
