//! Independent exact draws from a model that has been eliminated.

use super::elimination::Buckets;
use super::tally;
use crate::mcmc::{Sampler, Samples, Sampling, Totals};
use crate::random::Random;
use crate::{Result, Wide};

const CHAINS: usize = 16;

struct Block<'a> {
    buckets: &'a Buckets<'a, Wide>,
    offsets: &'a [usize],
    values: Vec<u32>,
}

pub(super) fn sample(buckets: &Buckets<Wide>, offsets: &[usize], sampling: &Sampling) -> Result<Samples> {
    sampling.run(CHAINS, 1, |_, _, _| Ok(Block { buckets, offsets, values: vec![0; offsets.len() - 1] }))
}

impl Sampler for Block<'_> {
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
