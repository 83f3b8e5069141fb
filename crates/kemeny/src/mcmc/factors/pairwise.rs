//! Gibbs updates of binary variables that interact in pairs, for eight chains at once.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use super::energies::State;
use super::{FactorGraph, modes, scaling};
use crate::Result;
use crate::groups::Groups;
use crate::mcmc::{Diagnosed, Sampler, Samples, Sampling, Scan, Totals};
use crate::random::{Lanes, Random, below};
use crate::vector::vectorised;

const LANES: usize = 8;
/// Random numbers are drawn for so many sites at a time.
const RUN: usize = 32;

/// The log-odds of a 1 are a variable's field plus its couplings to the neighbours that are 1.
pub(super) struct Pairwise<'a> {
    sizes: &'a [usize],
    fields: Vec<f64>,
    couplings: Groups<(u32, f64)>,
    scan: Scan,
}

/// The logarithm of a normal positive double, without a branch or a call, so that it is vectorised.
#[inline(always)]
fn ln(x: f64) -> f64 {
    const MANTISSA: u64 = (1 << 52) - 1;
    // x is 2^exponent times a number within √2 of 1, whose logarithm is twice the inverse tanh of `ratio`.
    let bits = x.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64::from_bits(bits >> 52 | ((1u64 << 52) as f64).to_bits()) - ((1u64 << 52) + 1023) as f64;
    let near_one = f64::from_bits((bits & MANTISSA) + FRAC_1_SQRT_2.to_bits());
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let square = ratio * ratio;
    let fourth = ratio * ratio * (ratio * ratio);
    let alternate = |first: f64| {
        [12.0, 8.0, 4.0, 0.0].into_iter().fold(2.0 / (first + 16.0), |sum, more| sum * fourth + 2.0 / (first + more))
    };
    exponent * LN_2 + ratio * (alternate(1.0) + square * alternate(3.0))
}

impl<'a> Pairwise<'a> {
    pub fn new(model: &'a FactorGraph, scan: Scan) -> Option<Self> {
        let field = |&size: &usize| match size {
            1 => Some(f64::NEG_INFINITY),
            _ => (size == 2).then_some(0.0),
        };
        let mut fields: Vec<f64> = model.sizes.iter().map(field).collect::<Option<_>>()?;
        let mut links = Vec::new();
        for factor in &model.factors {
            match (&factor.variables[..], &factor.map(|&weight| scaling::ln(weight)).table[..]) {
                (_, logs) if logs.contains(&f64::NEG_INFINITY) => return None,
                ([], _) => {}
                (&[only], [off, on]) => fields[only] += on - off,
                (&[first, second], [neither, later, earlier, both]) => {
                    (fields[first], fields[second]) =
                        (fields[first] + earlier - neither, fields[second] + later - neither);
                    links.extend(
                        [(first, second), (second, first)]
                            .map(|(own, other)| (own, (other as u32, both - earlier - later + neither))),
                    );
                }
                _ => return None,
            }
        }
        Some(Self { sizes: &model.sizes, couplings: Groups::by_key(fields.len(), links.iter().copied()), fields, scan })
    }

    pub fn sample(&self, modes: &[State], sampling: &Sampling) -> Result<Samples> {
        let mut samples = sampling.run(2 * LANES, LANES, |first, lanes, random| {
            let mut values = vec![[0.0; LANES]; self.sizes.len()];
            for lane in 0..LANES {
                let start = modes::start(first + lane, self.sizes, modes);
                for (site, values) in values.iter_mut().enumerate() {
                    values[lane] = match &start {
                        Some(start) => start[site].into(),
                        None => below(self.sizes[site], random) as f64,
                    };
                }
            }
            Ok(Chains {
                model: self,
                values,
                ones: vec![[0.0; LANES]; self.sizes.len()],
                lanes,
                random: Lanes::new(random),
            })
        })?;
        let both = |(one, &size): (&Diagnosed, &usize)| {
            [Diagnosed { estimate: crate::Estimate { mean: 1.0 - one.estimate.mean, ..one.estimate }, ..*one }, *one]
                .into_iter()
                .take(size)
        };
        samples.figures = samples.figures.iter().zip(self.sizes).flat_map(both).collect();
        Ok(samples)
    }
}

struct Chains<'a> {
    model: &'a Pairwise<'a>,
    values: Vec<[f64; LANES]>,
    ones: Vec<[f64; LANES]>,
    lanes: usize,
    random: Lanes,
}

impl Sampler for Chains<'_> {
    fn bytes(&self) -> usize {
        size_of_val(&self.values[..]) + size_of_val(&self.ones[..])
    }

    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()> {
        let size = self.model.fields.len();
        let Self { model, values, ones, random: lanes, .. } = &mut *self;
        vectorised(
            #[inline(always)]
            || {
                let mut levels = [[0.0; LANES]; RUN];
                for _ in 0..sweeps {
                    for first in (0..size).step_by(RUN) {
                        // A 1 needs log-odds above a logistic number. Drawn ahead, those do not wait for any neighbour.
                        let levels = &mut levels[..RUN.min(size - first)];
                        for levels in &mut *levels {
                            *levels = lanes.uniform();
                        }
                        for level in levels.as_flattened_mut() {
                            let chance = *level + f64::EPSILON / 2.0;
                            *level = ln(chance / (1.0 - chance));
                        }
                        for (turn, levels) in (first..).zip(levels) {
                            let site = model.scan.site(turn, size, random);
                            let mut odds = [model.fields[site]; LANES];
                            for &(other, coupling) in model.couplings.get(site) {
                                let other = values[other as usize];
                                for lane in 0..LANES {
                                    odds[lane] += coupling * other[lane];
                                }
                            }
                            values[site] =
                                std::array::from_fn(|lane| if odds[lane] > levels[lane] { 1.0 } else { 0.0 });
                        }
                    }
                    ones.as_flattened_mut()
                        .iter_mut()
                        .zip(values.as_flattened())
                        .for_each(|(count, value)| *count += value);
                }
            },
        );
        for (sums, ones) in totals.indicators(size).chunks_mut(self.lanes).zip(&mut self.ones) {
            for (sum, count) in sums.iter_mut().zip(std::mem::take(ones)) {
                *sum += count;
            }
        }
        Ok(())
    }

    fn draw(&self, lane: usize) -> Vec<f64> {
        self.values.iter().map(|values| values[lane]).collect()
    }
}

#[test]
fn the_vectorised_logarithm_is_accurate() {
    let values = (-40_000..40_000).map(|thousandths| (f64::from(thousandths) / 1000.0).exp());
    assert!(values.into_iter().all(|x| (ln(x) - x.ln()).abs() <= 1e-15 * x.ln().abs()));
}
