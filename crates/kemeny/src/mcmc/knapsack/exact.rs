//! The best load, the number of loads and their partition function, by dynamic programming where that is cheap.
//!
//! See Martello and Toth (1990) for the recursion over weights.

use dashu_base::Gcd;
use dashu_int::UBig;

use super::{Knapsack, Load};
use crate::mcmc::clock::Clock;
use crate::vector::vectorised;
use crate::{Result, memory};

/// The most items times capacities for the best load, and the most capacities.
const MAX_CELLS: u128 = 2_000_000_000;
const MAX_CAPACITY: u128 = 50_000_000;
/// The most different weights of loads that totals are kept for, and the most of those times items.
const MAX_SUMS: usize = 2_000_000;
const MAX_ADDITIONS: usize = 100_000_000;

/// Some loads under the weights e^(β · value).
#[derive(Clone, Copy)]
pub(super) struct Ensemble {
    /// The natural logarithm of their total weight.
    pub log_total: f64,
    pub mean_value: f64,
}

impl Ensemble {
    fn join(&mut self, other: &Self) {
        let (larger, smaller) = if self.log_total >= other.log_total { (*self, *other) } else { (*other, *self) };
        let ratio = (smaller.log_total - larger.log_total).exp();
        self.log_total = larger.log_total + ratio.ln_1p();
        self.mean_value = (larger.mean_value + ratio * smaller.mean_value) / (1.0 + ratio);
    }
}

impl Knapsack {
    /// The most valuable load, unless proving it would cost too much.
    pub(super) fn optimum(&self, clock: &Clock) -> Result<Option<Load>> {
        let items = self.by_density();
        let weights = || items.iter().map(|&item| self.weights[item]);
        let unit = weights().filter(|&weight| weight > 0).reduce(|a, b| a.gcd(b)).unwrap_or(1);
        let capacity = self.capacity.min(weights().sum()) / unit;
        if capacity > MAX_CAPACITY || capacity * items.len() as u128 > MAX_CELLS {
            return Ok(None);
        }
        let size = capacity as usize + 1;
        memory::require(size as f64 * (16.0 + items.len() as f64 / 8.0), || "finding the best load".into())?;
        let weight_of = |item: usize| (self.weights[item] / unit) as usize;
        // For each room, the best value so far; and for each item, a bit for each room beyond its weight that takes it.
        let mut best = vec![0.0; size];
        let mut next = best.clone();
        let mut taken: Vec<Vec<u64>> = Vec::new();
        for &item in &items {
            clock.check("packing", taken.len() as f64 / items.len() as f64)?;
            let weight = weight_of(item);
            next[..weight].copy_from_slice(&best[..weight]);
            taken.push(vectorised(
                #[inline(always)]
                || add_item(&best, weight, self.values[item], &mut next[weight..]),
            ));
            std::mem::swap(&mut best, &mut next);
        }
        let mut room = size - 1;
        let mut chosen = Vec::new();
        for (&item, bits) in items.iter().zip(&taken).rev() {
            if let Some(left) = room.checked_sub(weight_of(item))
                && bits[left / 64] >> (left % 64) & 1 == 1
            {
                chosen.push(item);
                room = left;
            }
        }
        Ok(Some(self.packed(chosen.into_iter()).load()))
    }

    pub(super) fn count_exactly(&self, clock: &Clock) -> Result<Option<UBig>> {
        self.total(UBig::ONE, |count, _| count.clone(), |count, more| *count += more, clock)
    }

    pub(super) fn ensemble(&self, beta: f64, clock: &Clock) -> Result<Option<Ensemble>> {
        let with_item = |loads: &Ensemble, item: usize| Ensemble {
            log_total: loads.log_total + beta * self.values[item],
            mean_value: loads.mean_value + self.values[item],
        };
        self.total(Ensemble { log_total: 0.0, mean_value: 0.0 }, with_item, Ensemble::join, clock)
    }

    /// A total over all loads, kept for each weight that a load can have. Nothing if there are too many of those.
    fn total<T>(
        &self,
        empty: T,
        with_item: impl Fn(&T, usize) -> T,
        join: impl Fn(&mut T, &T),
        clock: &Clock,
    ) -> Result<Option<T>> {
        let mut by_weight = vec![(0, empty)];
        let mut work = 0;
        for (item, &weight) in self.weights.iter().enumerate() {
            clock.check("adding up the loads", item as f64 / self.weights.len() as f64)?;
            let fitting = by_weight.iter().take_while(|(sum, _)| sum + weight <= self.capacity);
            let heavier: Vec<(u128, T)> = fitting.map(|(sum, loads)| (sum + weight, with_item(loads, item))).collect();
            by_weight.extend(heavier);
            // Sorting two runs that are in order only merges them.
            by_weight.sort_by_key(|(sum, _)| *sum);
            by_weight
                .dedup_by(|later, earlier| (later.0 == earlier.0).then(|| join(&mut earlier.1, &later.1)).is_some());
            work += by_weight.len();
            let least_to_come = by_weight.len() * (self.weights.len() - item - 1);
            if work + least_to_come > MAX_ADDITIONS || by_weight.len() > MAX_SUMS {
                return Ok(None);
            }
        }
        Ok(by_weight.into_iter().map(|(_, loads)| loads).reduce(|mut all, loads| {
            join(&mut all, &loads);
            all
        }))
    }
}

/// Fills in the best value of each room from the item's weight on, and returns a bit for each that takes the item.
#[inline(always)]
fn add_item(best: &[f64], weight: usize, value: f64, next: &mut [f64]) -> Vec<u64> {
    let mut taken = vec![0; next.len().div_ceil(64)];
    let runs = next.chunks_mut(64).zip(best[weight..].chunks(64)).zip(best.chunks(64));
    for (bits, ((next, without), lighter)) in taken.iter_mut().zip(runs) {
        for (bit, ((next, &without), lighter)) in next.iter_mut().zip(without).zip(lighter).enumerate() {
            let with = lighter + value;
            *next = if with > without { with } else { without };
            *bits |= u64::from(with > without) << bit;
        }
    }
    taken
}
