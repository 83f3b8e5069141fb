//! Gibbs updates of binary variables that interact in pairs, for eight chains at once.

use super::FactorGraph;
use crate::Result;
use crate::groups::Groups;
use crate::mcmc::{Diagnosed, Sampler, Samples, Sampling, Scan, Totals};
use crate::random::{Lanes, Random, below};

const LANES: usize = 8;

/// The log-odds of a 1 are a variable's field plus its couplings to the neighbours that are 1.
pub(super) struct Pairwise<'a> {
    sizes: &'a [usize],
    fields: Vec<f64>,
    couplings: Groups<(u32, f64)>,
    scan: Scan,
}

/// To a double's precision, without a branch or a call, so that it is vectorised.
#[inline(always)]
fn exp(x: f64) -> f64 {
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
    let x = if x < -700.0 { -700.0 } else { x };
    let x = if x > 700.0 { 700.0 } else { x };
    let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * LN_2[0] - (shifted - ROUNDER) * LN_2[1];
    // A Padé approximant, as its even and odd parts.
    let square = rest * rest;
    let (even, odd) = (
        665_280.0 + square * (75_600.0 + square * (840.0 + square)),
        rest * (332_640.0 + square * (10_080.0 + square * 42.0)),
    );
    (even + odd) / (even - odd) * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

impl<'a> Pairwise<'a> {
    pub fn new(model: &'a FactorGraph, scan: Scan) -> Option<Self> {
        let field = |&size: &usize| match size {
            1 => Some(f64::NEG_INFINITY),
            _ => (size == 2).then_some(0.0),
        };
        let (mut fields, mut links): (Vec<f64>, _) =
            (model.sizes.iter().map(field).collect::<Option<_>>()?, Vec::new());
        for factor in &model.factors {
            match (&factor.variables[..], &factor.map(|weight| weight.ln()).table[..]) {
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

    pub fn sample(&self, sampling: &Sampling) -> Result<Samples> {
        let mut samples = sampling.run(2 * LANES, LANES, |_, lanes, random| {
            let values = self
                .sizes
                .iter()
                .map(|&size| {
                    std::array::from_fn(|lane| (if lane % 4 < 2 { lane % 2 } else { below(2, random) } % size) as f64)
                })
                .collect();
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
    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()> {
        let (size, Self { model, values, ones, random: lanes, .. }) = (self.model.fields.len(), &mut *self);
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for _ in 0..sweeps {
                    for turn in 0..size {
                        let site = model.scan.site(turn, size, random);
                        let (mut odds, numbers) = ([model.fields[site]; LANES], lanes.uniform());
                        for &(other, coupling) in model.couplings.get(site) {
                            let other = values[other as usize];
                            (0..LANES).for_each(|lane| odds[lane] += coupling * other[lane]);
                        }
                        (0..LANES).for_each(|lane| {
                            odds[lane] = if (1.0 - numbers[lane]) * (1.0 + exp(-odds[lane])) <= 1.0 { 1.0 } else { 0.0 }
                        });
                        values[site] = odds;
                    }
                    ones.as_flattened_mut()
                        .iter_mut()
                        .zip(values.as_flattened())
                        .for_each(|(count, value)| *count += value);
                }
            },
        );
        for (sums, ones) in totals.indicators(size).chunks_mut(self.lanes).zip(&mut self.ones) {
            sums.iter_mut().zip(std::mem::take(ones)).for_each(|(sum, count)| *sum += count);
        }
        Ok(())
    }

    fn draw(&self, lane: usize) -> Vec<f64> {
        self.values.iter().map(|values| values[lane]).collect()
    }
}

#[test]
fn the_vectorised_exponential_is_accurate() {
    assert!((-6990..6990).map(|tenths| f64::from(tenths) / 10.0).all(|x| (exp(x) / x.exp() - 1.0).abs() < 2e-15));
}
