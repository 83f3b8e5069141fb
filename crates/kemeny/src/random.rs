//! Streams of random numbers that depend on the seed and a number, and never on the thread.

use std::hash::{BuildHasher, RandomState};

use rand::{Rng, SeedableRng};

use crate::{Error, Result, Wide};

/// No job makes more steps, points or sweeps than this, which take one core some hours at the very least.
const MAX_DRAWS: f64 = 1e13;

/// The generator behind everything random. Its output is fixed across releases.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// The stream of this number under a seed.
pub fn stream(seed: u64, number: u64) -> Random {
    Random::seed_from_u64(rand_xoshiro::SplitMix64::seed_from_u64(seed).next_u64() ^ number)
}

/// A fresh seed, short enough to type again.
pub fn draw_seed() -> u64 {
    RandomState::new().hash_one(0) >> 32
}

/// A chance as the count of 64-bit words that lie below it.
pub(crate) fn threshold(chance: f64) -> u64 {
    (chance * 18_446_744_073_709_551_616.0) as u64
}

/// Splits a random word into a number below `count` and a fraction, as a word, that is left for further use.
#[inline(always)]
pub(crate) fn split(word: u64, count: usize) -> (usize, u64) {
    let product = u128::from(word) * count as u128;
    ((product >> 64) as usize, product as u64)
}

/// A number below `count`.
#[inline(always)]
pub(crate) fn below(count: usize, random: &mut Random) -> usize {
    split(random.next_u64(), count).0
}

/// A number from 0 up to 1.
#[inline(always)]
pub(crate) fn uniform(random: &mut Random) -> f64 {
    rand::RngExt::random(random)
}

/// An index, with a chance in proportion to its weight.
#[inline]
pub fn pick(weights: &[f64], random: &mut Random) -> usize {
    let mut left = uniform(random) * weights.iter().sum::<f64>();
    let passes = |weight: &f64| {
        left -= weight;
        left < 0.0
    };
    weights.iter().position(passes).or_else(|| weights.iter().rposition(|&weight| weight > 0.0)).unwrap_or(0)
}

/// Eight generators of the same kind side by side, which the processor steps at once.
pub(crate) struct Lanes([[u64; 8]; 4]);

impl Lanes {
    pub fn new(random: &mut Random) -> Self {
        Self(std::array::from_fn(|_| std::array::from_fn(|_| random.next_u64())))
    }

    /// Numbers from 0 up to 1.
    #[inline(always)]
    pub fn uniform(&mut self) -> [f64; 8] {
        let [a, b, c, d] = &mut self.0;
        let mut numbers = [0.0; 8];
        for lane in 0..8 {
            let word = a[lane].wrapping_add(d[lane]).rotate_left(23).wrapping_add(a[lane]);
            let shifted = b[lane] << 17;
            c[lane] ^= a[lane];
            d[lane] ^= b[lane];
            b[lane] ^= c[lane];
            a[lane] ^= d[lane];
            c[lane] ^= shifted;
            d[lane] = d[lane].rotate_left(45);
            numbers[lane] = f64::from_bits(word >> 12 | 1f64.to_bits()) - 1.0;
        }
        numbers
    }
}

/// Fails with [`Error::Limit`] if a job would make over 1e13 draws, which `what` names.
pub fn check_draws(count: f64, what: &str) -> Result<()> {
    if count > MAX_DRAWS {
        let count = Wide::from(count).rounded(6);
        return Err(Error::Limit(format!("the limit is {MAX_DRAWS:e} {what}, not {count}")));
    }
    Ok(())
}

/// The same for paths of at most so many steps. Those that may stop early count only once each.
pub fn check_paths(paths: u64, steps: u64, may_stop: bool) -> Result<()> {
    check_draws(paths as f64, "paths")?;
    if may_stop {
        return Ok(());
    }
    check_draws(paths.max(1) as f64 * steps as f64, "steps of all paths together")
}
