//! Loads within a capacity: their law at a fixed inverse temperature, the best one, and how many there are.

mod exact;

use rayon::prelude::*;

use super::clock::Clock;
use super::engine::accepts;
use super::{Count, Diagnosed, Sampler, Samples, Sampling, Scan, Totals, kernel};
use crate::error::invalid;
use crate::random::{Random, below, stream, uniform};
use crate::solve::common_denominator;
use crate::{Chain, Error, Estimate, Fraction, Result, Scalar};

/// How many independent runs of annealing search for the best load.
const ANNEALINGS: u64 = 8;
/// The most items that are tried, over all greedy loads.
const GREEDY_WORK: usize = 10_000_000;
/// A sampled count may lie so many powers of ten below its bound.
const MAX_HEADROOM: f64 = 4.0;
/// The bits of a weight in whole units, which leaves room for sums in a `u128`.
const WEIGHT_BITS: u32 = 96;
/// The temperatures of one run of annealing.
const STAGES: u32 = 200;
/// The first inverse temperature of annealing, in units of one over the items' mean value.
const FIRST_BETA: f64 = 5.0;
/// The factor by which the inverse temperature rises over a run.
const COOLING: f64 = 400.0;
/// The moves at each temperature, for each item.
const MOVES_PER_ITEM: usize = 200;
/// The most moves at each temperature, however many items there are.
const MOST_MOVES: usize = 25_000;

/// Items with weights and values. Weights are held as whole multiples of one unit, so that no load fits by rounding.
#[derive(Debug)]
pub struct Knapsack {
    weights: Vec<u128>,
    capacity: u128,
    unit: Fraction,
    values: Vec<f64>,
}

/// Some of the items.
#[derive(Debug, Clone, PartialEq)]
pub struct Load {
    /// The indices of the items in the load, from 0.
    pub items: Vec<usize>,
    /// The total value of the load.
    pub value: f64,
    /// The total weight of the load.
    pub weight: f64,
}

/// The best load that [`Knapsack::solve`] found, and what is known of better ones.
#[derive(Debug, Clone)]
pub struct Solution {
    /// The most valuable load that was found.
    pub best: Load,
    /// Whether it is proved that no load is worth more.
    pub is_optimal: bool,
    /// The best value if items could be cut.
    pub upper_bound: f64,
    /// The mean value, if there was a beta.
    pub samples: Option<Samples>,
}

#[derive(Clone)]
struct Packing<'a> {
    model: &'a Knapsack,
    is_in: Vec<bool>,
    weight: u128,
    value: f64,
}

impl Packing<'_> {
    #[inline]
    fn flip(&mut self, item: usize) {
        let weight = self.model.weights[item];
        let value = self.model.values[item];
        self.is_in[item] ^= true;
        if self.is_in[item] {
            self.weight += weight;
            self.value += value;
        } else {
            self.weight -= weight;
            self.value -= value;
        }
    }

    fn load(&self) -> Load {
        let items: Vec<usize> = (0..self.is_in.len()).filter(|&item| self.is_in[item]).collect();
        let value = items.iter().fold(0.0, |sum, &item| sum + self.model.values[item]);
        Load { items, value, weight: Scalar::to_f64(&(Fraction::from(self.weight) * &self.model.unit)) }
    }
}

impl Knapsack {
    /// A knapsack of this capacity, and items with these weights and values.
    ///
    /// # Errors
    /// If the weights and values differ in number, a value is not finite, a weight or the capacity is negative, or the
    /// weights span more than 28 digits.
    pub fn new(weights: &[Fraction], values: Vec<f64>, capacity: &Fraction) -> Result<Self> {
        if weights.is_empty()
            || weights.len() != values.len()
            || !values.iter().all(|value| value.is_finite())
            || weights.iter().chain([capacity]).any(|weight| *weight < Fraction::ZERO)
        {
            invalid!("each item needs a weight and a finite value, and no weight or capacity may be negative");
        }
        let (wholes, denominator) = common_denominator(weights.iter().chain([capacity]));
        let wholes: Option<Vec<u128>> = wholes
            .into_iter()
            .map(|whole| u128::try_from(whole).ok().filter(|whole| *whole < 1 << WEIGHT_BITS))
            .collect();
        let mut weights = wholes.ok_or_else(|| Error::Limit("the weights span more than 28 digits".into()))?;
        Ok(Self { capacity: weights.pop().unwrap_or(0), weights, unit: Fraction::ONE / denominator, values })
    }

    /// How many items there are.
    pub fn item_count(&self) -> usize {
        self.values.len()
    }

    /// Takes each of these items that still fits.
    fn packed(&self, items: impl Iterator<Item = usize>) -> Packing<'_> {
        let mut packing = Packing { model: self, is_in: vec![false; self.values.len()], weight: 0, value: 0.0 };
        items.for_each(|item| {
            if !packing.is_in[item] && packing.weight + self.weights[item] <= self.capacity {
                packing.flip(item)
            }
        });
        packing
    }

    /// The useful items, by falling value for their weight.
    fn by_density(&self) -> Vec<usize> {
        let mut items: Vec<usize> = (0..self.values.len())
            .filter(|&item| self.values[item] > 0.0 && self.weights[item] <= self.capacity)
            .collect();
        let density = |item: usize| self.values[item] / self.weights[item] as f64;
        items.sort_by(|&a, &b| density(b).total_cmp(&density(a)));
        items
    }

    /// The best value if items could be cut.
    pub fn upper_bound(&self) -> f64 {
        let mut room = self.capacity;
        let mut total = 0.0;
        for item in self.by_density() {
            let taken = self.weights[item].min(room);
            room -= taken;
            let share = if taken == self.weights[item] { 1.0 } else { taken as f64 / self.weights[item] as f64 };
            total += self.values[item] * share;
        }
        total
    }

    /// The best load, proved where that is cheap, and with `beta` the mean value where a load has the weight
    /// e^(`beta` · value). That mean is exact where it is cheap, unless chains or draws are asked for.
    ///
    /// # Errors
    /// If draws are asked for without `beta`. [`Error::Limit`] if the time runs out before the
    /// diagnostics pass.
    pub fn solve(&self, beta: Option<f64>, scan: Scan, sampling: &Sampling) -> Result<Solution> {
        let clock = Clock::start(sampling)?;
        if beta.is_none() && sampling.keep_draws {
            invalid!("there are draws only with `beta`");
        }
        let optimum = self.optimum(&clock)?;
        let is_optimal = optimum.is_some();
        let best = optimum.map_or_else(|| self.anneal(&clock), Ok)?;
        let samples = beta.map(|beta| self.mean_value(beta, scan, &best, &clock)).transpose()?;
        Ok(Solution { upper_bound: self.upper_bound().max(best.value), best, is_optimal, samples })
    }

    /// The mean value where a load has the weight e^(`beta` · value), as [`Self::solve`] finds it.
    ///
    /// # Errors
    /// If [`Sampling::run`] fails, as when the time runs out before the diagnostics pass.
    pub fn sample(&self, beta: f64, scan: Scan, sampling: &Sampling) -> Result<Samples> {
        Ok(self.solve(Some(beta), scan, sampling)?.samples.expect("a beta brings a mean value"))
    }

    fn mean_value(&self, beta: f64, scan: Scan, best: &Load, clock: &Clock) -> Result<Samples> {
        self.check(beta)?;
        if !clock.sampling.wants_draws()
            && let Some(loads) = self.ensemble(beta, clock)?
        {
            return Ok(Samples::exact(vec![Diagnosed::exact(loads.mean_value)], clock.sampling.seed));
        }
        // Chains start at the best load too, so that they disagree if the others cannot reach it.
        clock.remaining(1.0).run(16, 1, |chain, _, random| {
            let size = self.values.len();
            let start = match chain % 4 {
                0 => self.packed(best.items.iter().copied()),
                1 => self.packed(0..0),
                2 => self.packed(self.by_density().into_iter()),
                _ => self.packed((0..size).map(|_| below(size, random))),
            };
            Ok(Walker::new(start, beta, scan))
        })
    }

    /// The best greedy load that begins with one of the most valuable items, which the dense ones might crowd out.
    fn best_greedy(&self) -> Packing<'_> {
        let by_density = self.by_density();
        let mut by_value = by_density.clone();
        by_value.sort_by(|&a, &b| self.values[b].total_cmp(&self.values[a]));
        let mut best = self.packed(by_density.iter().copied());
        for &first in by_value.iter().take(GREEDY_WORK / self.values.len() + 1) {
            for rest in [&by_density, &by_value] {
                let packing = self.packed(std::iter::once(first).chain(rest.iter().copied()));
                if packing.value > best.value {
                    best = packing;
                }
            }
        }
        best
    }

    /// The best load that annealing finds. Each move flips up to three items, mostly near the greedy load's edge.
    fn anneal(&self, clock: &Clock) -> Result<Load> {
        let items = self.by_density();
        let greedy = self.packed(items.iter().copied());
        let Some(edge) = items.iter().position(|&item| !greedy.is_in[item]) else { return Ok(greedy.load()) };

        let scale = items.iter().map(|&item| self.values[item]).sum::<f64>() / items.len() as f64;
        let anneal = |run: u64| {
            let random = &mut stream(clock.sampling.seed, u64::MAX - run);
            let mut now = greedy.clone();
            let mut best = greedy.clone();
            for stage in 0..STAGES {
                let done = f64::from(stage) / f64::from(STAGES);
                clock.check("annealing", done)?;
                let beta = FIRST_BETA / scale * COOLING.powf(done);
                for _ in 0..(MOVES_PER_ITEM * items.len()).min(MOST_MOVES) {
                    let reach = [items.len(), 40, 10][below(3, random)];
                    let near = &items[edge.saturating_sub(reach)..items.len().min(edge + reach)];
                    let flips = [(); 3].map(|()| near[below(near.len(), random)]);
                    let before = now.value;
                    let flips = &flips[below(3, random)..];
                    for &item in flips {
                        now.flip(item);
                    }
                    if now.weight > self.capacity || !accepts(beta * (now.value - before), random) {
                        for &item in flips {
                            now.flip(item);
                        }
                        now.value = before;
                    } else if now.value > best.value {
                        best.clone_from(&now);
                    }
                }
            }
            Ok(best.load())
        };
        let mut loads: Vec<Load> = (0..ANNEALINGS).into_par_iter().map(anneal).collect::<Result<_>>()?;
        loads.push(self.best_greedy().load());
        Ok(loads.into_iter().fold(greedy.load(), |best, load| if load.value > best.value { load } else { best }))
    }

    fn check(&self, beta: f64) -> Result<()> {
        if !self.values.iter().map(|value| (beta * value).abs()).sum::<f64>().is_finite() {
            invalid!("beta must be finite, and so must its products with the values");
        }
        Ok(())
    }

    /// The transition matrix of one sweep, with each e^(`beta` · value) as a double.
    pub fn kernel(&self, beta: f64, scan: Scan) -> Result<Chain> {
        let items: Vec<usize> = (0..self.values.len()).collect();
        let odds = self.values.iter().map(|value| Fraction::from_number(&(beta * value).exp().into()));
        let Some(odds) = odds.collect::<Option<Vec<_>>>() else { invalid!("beta is too large for a kernel") };
        kernel::of_sites(vec![vec![0; items.len()]], &items, scan, |state, site| {
            let weight: u128 =
                items.iter().filter(|&&item| item == site || state[item] == 1).map(|&item| self.weights[item]).sum();
            vec![Fraction::ONE, if weight <= self.capacity { odds[site].clone() } else { Fraction::ZERO }]
        })
    }

    /// The number of loads: exactly where they have few different weights, and otherwise by importance sampling.
    ///
    /// # Errors
    /// [`Error::Limit`] if the time runs out while the weights are too uneven for an honest error,
    /// or if `by_frequency` never sees the state that it counts.
    pub fn count(&self, sampling: &Sampling, by_frequency: bool) -> Result<Count> {
        if by_frequency {
            return sampling.count_by_frequency(&vec![0.0; self.values.len()], |chain, random| {
                let size = self.values.len();
                let start = self.packed((0..size * (chain % 2)).map(|_| below(size, random)));
                Ok(Walker::new(start, 0.0, Scan::Systematic))
            });
        }
        let clock = Clock::start(sampling)?;
        if let Some(count) = self.count_exactly(&clock)? {
            return Ok(Count::known(&Fraction::from(count).into()));
        }
        self.count_by_tilting(0.0, &clock.remaining(1.0))
    }

    /// The sum over loads of e^(`beta` · value), found as the count is.
    pub fn partition_function(&self, beta: f64, sampling: &Sampling) -> Result<Count> {
        self.check(beta)?;
        let clock = Clock::start(sampling)?;
        let Some(loads) = self.ensemble(beta, &clock)? else {
            return self.count_by_tilting(beta, &clock.remaining(1.0));
        };
        Ok(Count { log10: Estimate::exact(loads.log_total / std::f64::consts::LN_10), exact: None, converged: true })
    }

    /// Importance sampling, in which items are taken independently, at odds that make the mean weight the capacity.
    fn count_by_tilting(&self, beta: f64, sampling: &Sampling) -> Result<Count> {
        let items: Vec<usize> = (0..self.values.len()).filter(|&item| self.weights[item] <= self.capacity).collect();
        let share = |weight: u128| weight as f64 / self.capacity as f64;
        let log_odds = |item: usize, tilt: f64| beta * self.values[item] - tilt * share(self.weights[item]);
        let chance = |item: usize, tilt: f64| 1.0 / (1.0 + (-log_odds(item, tilt)).exp());
        let mut tilt = 0.0;
        let mut step: f64 = items.iter().map(|&item| 1.0 + (beta * self.values[item]).abs()).sum();
        // Bisection finds the tilt at which the mean weight is the capacity.
        for _ in 0..64 {
            if items.iter().map(|&item| share(self.weights[item]) * chance(item, tilt + step)).sum::<f64>() > 1.0 {
                tilt += step;
            }
            step /= 2.0;
        }
        let chances: Vec<f64> = items.iter().map(|&item| chance(item, tilt)).collect();
        let log_of_one_plus = |log: f64| log.max(0.0) + (-log.abs()).exp().ln_1p();
        let normaliser: f64 = items.iter().map(|&item| log_of_one_plus(log_odds(item, tilt))).sum();
        let weigh = |random: &mut Random| {
            let taken = items.iter().zip(&chances).filter(|(_, chance)| uniform(random) < **chance);
            let weight: u128 = taken.map(|(&item, _)| self.weights[item]).sum();
            if weight > self.capacity { f64::NEG_INFINITY } else { normaliser + tilt * share(weight) }
        };
        let count = sampling.count(None, |_, random, _| Ok((0..1000).map(|_| weigh(random)).collect()))?.count;
        // No draw can weigh more than a full load. If the mean is far below that, unseen draws may make most of it.
        let headroom = (normaliser + tilt) / std::f64::consts::LN_10 - count.log10.mean;
        if headroom > MAX_HEADROOM {
            return Err(Error::Limit(
                "the loads have too many different weights to add up, and too uneven chances to sample; round the weights"
                    .into(),
            ));
        }
        Ok(count)
    }
}

struct Walker<'a> {
    packing: Packing<'a>,
    scan: Scan,
    chances: Vec<f64>,
}

impl<'a> Walker<'a> {
    fn new(packing: Packing<'a>, beta: f64, scan: Scan) -> Self {
        let chances = packing.model.values.iter().map(|value| 1.0 / (1.0 + (-beta * value).exp())).collect();
        Self { packing, scan, chances }
    }
}

impl Sampler for Walker<'_> {
    fn bytes(&self) -> usize {
        // The packing takes less than the chances do.
        2 * size_of_val(&self.chances[..])
    }

    fn has_finite_variance(&self) -> bool {
        true
    }

    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()> {
        let model = self.packing.model;
        let size = self.chances.len();
        for _ in 0..sweeps {
            for turn in 0..size {
                let item = self.scan.site(turn, size, random);
                let fits = self.packing.is_in[item] || self.packing.weight + model.weights[item] <= model.capacity;
                if fits && (uniform(random) < self.chances[item]) != self.packing.is_in[item] {
                    self.packing.flip(item);
                }
            }
            let items = self.packing.is_in.iter().zip(&model.values);
            let value = items.map(|(&is_in, value)| f64::from(u8::from(is_in)) * value).sum();
            totals.add(0, 0, value, 1.0);
        }
        Ok(())
    }

    fn draw(&self, _: usize) -> Vec<f64> {
        self.packing.is_in.iter().map(|&is_in| u8::from(is_in).into()).collect()
    }
}
