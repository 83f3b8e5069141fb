//! Streams of random numbers that depend on the seed and a number, and never on the thread.

use std::hash::{BuildHasher, RandomState};

use rand::{Rng, SeedableRng};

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
