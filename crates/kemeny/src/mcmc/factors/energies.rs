//! Gibbs updates of any factor graph, at any temperature.
//!
//! An impossible entry counts as a violation, which a hot chain may commit and the coldest may not. So heat crosses
//! impossible states as it does unlikely ones.
//!
//! The Gibbs sampler is due to Geman and Geman (1984).

use std::ops::{Add, Sub};

use super::scaling::ln;
use super::table::touching;
use super::{Factor, FactorGraph};
use crate::groups::Groups;
use crate::mcmc::Scan;
use crate::random::{Random, below, pick};

/// What a violation takes off the log-weight in a heated chain, and at the target's own temperature.
const HOT_PENALTY: f64 = 16.0;
const COLD_PENALTY: f64 = 1e9;

/// The logarithm of the positive terms of a weight, and the number of terms that are 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Energy {
    log: f64,
    violations: f64,
}

impl Energy {
    /// The log-weight at an inverse temperature.
    pub fn at(self, beta: f64) -> f64 {
        let penalty = if beta == 1.0 { COLD_PENALTY } else { HOT_PENALTY };
        beta * (self.log - self.violations * penalty)
    }

    pub fn is_possible(self) -> bool {
        self.violations == 0.0
    }
}

impl Add for Energy {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { log: self.log + other.log, violations: self.violations + other.violations }
    }
}

impl Sub for Energy {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { log: self.log - other.log, violations: self.violations - other.violations }
    }
}

#[derive(Clone)]
pub(super) struct State {
    pub values: Vec<u32>,
    pub energy: Energy,
}

/// A model in logarithms.
pub(super) struct Energies<'a> {
    pub sizes: &'a [usize],
    pub factors: Vec<Factor<Energy>>,
    touching: Groups<u32>,
    scan: Scan,
}

impl<'a> Energies<'a> {
    pub fn new(model: &'a FactorGraph, scan: Scan) -> Self {
        let energy = |weight: &crate::Wide| {
            if weight.is_zero() {
                Energy { log: 0.0, violations: 1.0 }
            } else {
                Energy { log: ln(*weight), violations: 0.0 }
            }
        };
        let factors: Vec<_> = model.factors.iter().map(|factor| factor.map(energy)).collect();
        Self { sizes: &model.sizes, touching: touching(model.sizes.len(), &factors), factors, scan }
    }

    /// The factors that a variable is in.
    pub fn factors_of(&self, variable: usize) -> impl Iterator<Item = &Factor<Energy>> {
        self.touching.get(variable).iter().map(|&number| &self.factors[number as usize])
    }

    pub fn state(&self, values: Vec<u32>) -> State {
        let energy = self.factors.iter().fold(Energy::default(), |sum, factor| sum + *factor.at(self.sizes, &values));
        State { values, energy }
    }

    pub fn random_state(&self, random: &mut Random) -> State {
        self.state(self.sizes.iter().map(|&size| below(size, random) as u32).collect())
    }

    /// Fills in the energy of a variable's factors at each of its values, given the other variables.
    #[inline]
    pub fn conditional(&self, values: &[u32], variable: usize, energies: &mut Vec<Energy>) {
        energies.clear();
        energies.resize(self.sizes[variable], Energy::default());
        for factor in self.factors_of(variable) {
            let stride = factor.stride(self.sizes, variable);
            let first = factor.index(self.sizes, values) - stride * values[variable] as usize;
            for (value, energy) in energies.iter_mut().enumerate() {
                *energy = *energy + factor.table[first + value * stride];
            }
        }
    }

    pub fn sweep(&self, State { values, energy }: &mut State, beta: f64, random: &mut Random) {
        let mut energies = Vec::new();
        let mut weights = Vec::new();
        for turn in 0..values.len() {
            let site = self.scan.site(turn, values.len(), random);
            self.conditional(values, site, &mut energies);
            let top = energies.iter().map(|energy| energy.at(beta)).fold(f64::MIN, f64::max);
            weights.clear();
            weights.extend(energies.iter().map(|energy| (energy.at(beta) - top).exp()));
            let chosen = pick(&weights, random);
            *energy = *energy + (energies[chosen] - energies[values[site] as usize]);
            values[site] = chosen as u32;
        }
    }
}
