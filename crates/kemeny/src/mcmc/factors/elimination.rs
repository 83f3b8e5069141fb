//! Summing variables out one at a time, which gives the total weight and, backwards, exact draws.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rayon::prelude::*;

use super::Factor;
use crate::mcmc::{Sampler, Samples, Sampling, Totals};
use crate::random::{Random, pick};
use crate::{Result, Scalar, Settings, Wide, memory};

/// The cheapest of a few orders, with the entries that it takes, unless those are more than `most`.
pub(super) fn order<T>(sizes: &[usize], factors: &[Factor<T>], most: f64) -> Option<(Vec<usize>, f64)> {
    let mut linked = vec![BTreeSet::new(); sizes.len()];
    factors.iter().for_each(|Factor { variables, .. }| {
        variables
            .iter()
            .for_each(|&variable| linked[variable].extend(variables.iter().filter(|&&other| other != variable)))
    });
    // Least fill first, with ties broken in several ways; and the given order, which suits a grid.
    let attempt = |way: u64| {
        let (mut linked, mut order, mut entries): (Vec<BTreeSet<usize>>, _, _) = (linked.clone(), Vec::new(), 0.0);
        let score = |variable: usize, linked: &[BTreeSet<usize>]| {
            let near = &linked[variable];
            let fill = || {
                if near.len() > 40 {
                    usize::MAX
                } else {
                    near.iter()
                        .map(|&other| {
                            near.len() - 1 - near.iter().filter(|third| linked[other].contains(third)).count()
                        })
                        .sum()
                }
            };
            Reverse(if way == 0 {
                (0, 0, variable)
            } else {
                (
                    fill(),
                    (variable as u64 + way).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(7 * way as u32),
                    variable,
                )
            })
        };
        let (mut heap, mut is_gone): (BinaryHeap<_>, _) =
            ((0..sizes.len()).map(|variable| score(variable, &linked)).collect(), vec![false; sizes.len()]);
        while let Some(entry @ Reverse((_, _, variable))) = heap.pop() {
            if is_gone[variable] {
                continue;
            }
            if let Some(fresh) = Some(score(variable, &linked)).filter(|fresh| *fresh < entry) {
                heap.push(fresh);
                continue;
            }
            let near = std::mem::take(&mut linked[variable]);
            entries += near.iter().chain([&variable]).map(|&other| sizes[other] as f64).product::<f64>();
            if entries > most {
                return None;
            }
            for &other in &near {
                linked[other].remove(&variable);
                linked[other].extend(near.iter().filter(|&&third| third != other));
            }
            heap.extend(near.iter().map(|&other| score(other, &linked)));
            is_gone[variable] = true;
            order.push(variable);
        }
        Some((order, entries))
    };
    let ways = if sizes.len() <= 500 { 32 } else { 2 };
    (0..ways).into_par_iter().filter_map(attempt).collect::<Vec<_>>().into_iter().min_by(|a, b| a.1.total_cmp(&b.1))
}

/// Each variable in the order of elimination, with the factors of which it was the first to go.
pub(super) struct Buckets<T> {
    sizes: Vec<usize>,
    buckets: Vec<(usize, Vec<Factor<T>>)>,
    pub total: T,
}

impl<T: Scalar> Buckets<T> {
    pub fn new(sizes: &[usize], mut factors: Vec<Factor<T>>, order: Vec<usize>, settings: &Settings) -> Result<Self> {
        let places =
            crate::groups::inverse(&order.iter().map(|&variable| variable as u32).collect::<Vec<_>>(), sizes.len());
        let (mut buckets, mut total) =
            (order.into_iter().map(|variable| (variable, Vec::new())).collect::<Vec<_>>(), T::ONE);
        for place in 0..=buckets.len() {
            for factor in factors.drain(..) {
                match factor.variables.iter().map(|&variable| places[variable]).min() {
                    Some(first) => buckets[first as usize].1.push(factor),
                    None => total = total * factor.table[0].clone(),
                }
            }
            settings.progress("eliminating", place as f64 / buckets.len() as f64)?;
            factors.extend(buckets.get(place).map(|(variable, bucket)| sum_out(sizes, *variable, bucket)).transpose()?);
        }
        Ok(Self { sizes: sizes.into(), buckets, total })
    }
}

fn sum_out<T: Scalar>(sizes: &[usize], gone: usize, factors: &[Factor<T>]) -> Result<Factor<T>> {
    const RUN: usize = 1 << 12;
    let variables: Vec<usize> = factors
        .iter()
        .flat_map(|factor| factor.variables.iter().copied())
        .filter(|&variable| variable != gone)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let stride = |factor: &Factor<T>, variable: usize| {
        factor
            .variables
            .iter()
            .position(|&own| own == variable)
            .map_or(0, |at| factor.variables[at + 1..].iter().map(|&later| sizes[later]).product())
    };
    let strides = |variable: usize| factors.iter().map(|factor| stride(factor, variable)).collect::<Vec<usize>>();
    let (digits, own): (Vec<(usize, Vec<usize>)>, _) =
        (variables.iter().rev().map(|&variable| (sizes[variable], strides(variable))).collect(), strides(gone));
    let entries: usize = digits.iter().map(|(size, _)| size).product();
    memory::require((entries * size_of::<T>()) as f64, || "a table of the elimination".into())?;
    let mut table = vec![T::ZERO; entries];
    table.par_chunks_mut(RUN).enumerate().for_each(|(run, table)| {
        let (mut left, mut places) = (run * RUN, vec![0; factors.len()]);
        let mut values: Vec<usize> = digits
            .iter()
            .map(|(size, strides)| {
                let value = left % size;
                left /= size;
                places.iter_mut().zip(strides).for_each(|(place, stride)| *place += value * stride);
                value
            })
            .collect();
        for entry in table {
            for value in 0..sizes[gone] {
                let terms = factors
                    .iter()
                    .zip(places.iter().zip(&own))
                    .map(|(factor, (place, stride))| factor.table[place + value * stride].clone());
                *entry += terms.reduce(T::mul).unwrap_or(T::ONE);
            }
            for (value, (size, strides)) in values.iter_mut().zip(&digits) {
                *value = if *value + 1 == *size { 0 } else { *value + 1 };
                places
                    .iter_mut()
                    .zip(strides)
                    .for_each(|(place, stride)| *place = *place + stride - if *value == 0 { size * stride } else { 0 });
                if *value > 0 {
                    break;
                }
            }
        }
    });
    Ok(Factor { variables, table })
}

impl Buckets<Wide> {
    pub fn draw(&self, values: &mut [u32], random: &mut Random) {
        let (mut weights, mut shares) = (Vec::new(), Vec::new());
        for (variable, factors) in self.buckets.iter().rev() {
            weights.extend((0..self.sizes[*variable] as u32).map(|value| {
                values[*variable] = value;
                factors.iter().fold(Wide::ONE, |weight, factor| weight * *factor.at(&self.sizes, values))
            }));
            let total = Wide::sum(weights.iter().copied());
            shares.clear();
            shares.extend(weights.drain(..).map(|weight| (weight / total).to_f64()));
            values[*variable] = pick(&shares, random) as u32;
        }
    }

    pub fn sample(&self, offsets: &[usize], sampling: &Sampling) -> Result<Samples> {
        sampling.run(16, 1, |_, _, _| Ok(Exact { buckets: self, offsets, values: vec![0; self.sizes.len()] }))
    }
}

struct Exact<'a> {
    buckets: &'a Buckets<Wide>,
    offsets: &'a [usize],
    values: Vec<u32>,
}

/// Counts each variable's value.
pub(super) fn tally(values: &[u32], offsets: &[usize], totals: &mut Totals) {
    let counts = totals.indicators(offsets[values.len()]);
    values.iter().zip(offsets).for_each(|(&value, offset)| counts[offset + value as usize] += 1.0);
}

impl Sampler for Exact<'_> {
    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()> {
        for _ in 0..sweeps {
            self.buckets.draw(&mut self.values, random);
            tally(&self.values, self.offsets, totals);
        }
        Ok(())
    }

    fn draw(&self, _: usize) -> Vec<f64> {
        self.values.iter().map(|&value| value.into()).collect()
    }

    fn is_exact(&self) -> bool {
        true
    }
}
