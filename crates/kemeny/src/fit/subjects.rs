//! How the counts vary from one sequence to another, in memory that does not grow with the sequences.
//!
//! Each sequence, or subject, adds its transitions to one of a fixed number of buckets, with a random sign. The squares
//! of a bucket's residuals then have the same mean as the sum of the squares of its subjects' own, which is what a
//! cluster-robust (sandwich) variance needs.
//!
//! See Liang and Zeger (1986) for that variance.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::saved::{pairs, sorted};
use super::tallies::grown;

pub(super) const BUCKETS: usize = 128;
/// The first so many transitions are counted without hashing.
const DENSE_CELLS: u32 = 1 << 14;

/// A sequence's bucket in the low seven bits, and its sign in the top one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject(u8);

impl Subject {
    /// The subject with this id, wherever in the data it comes.
    pub fn named(id: &str) -> Self {
        // FNV-1a, which unlike the tables' hasher is the same in every process.
        let hash = id
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        Self(scrambled(hash))
    }

    /// The subject of a sequence that has no id. Such sequences take the buckets in turn.
    pub(super) fn numbered(number: u64) -> Self {
        Self((number % BUCKETS as u64) as u8 | scrambled(number) & 0x80)
    }

    /// One of 256 kinds, each of which adds to one bucket.
    #[inline(always)]
    pub(super) fn kind(self) -> usize {
        self.0.into()
    }

    #[inline(always)]
    fn bucket(self) -> usize {
        usize::from(self.0) % BUCKETS
    }

    #[inline(always)]
    fn signed(self, count: f64) -> f64 {
        f64::from_bits(count.to_bits() ^ u64::from(self.0 >> 7) << 63)
    }
}

/// Eight bits that depend on all of these, by the last steps of SplitMix64.
fn scrambled(bits: u64) -> u8 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 56) as u8
}

/// Signed counts by bucket and by the transition's index.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Subjects {
    dense: Vec<Vec<f64>>,
    #[serde(with = "pairs")]
    sparse: HashMap<(u32, u32), f64>,
}

impl Subjects {
    #[inline(always)]
    pub fn add(&mut self, subject: Subject, cell: u32, count: f64) {
        *self.entry(subject.bucket(), cell) += subject.signed(count);
    }

    #[inline(always)]
    fn entry(&mut self, bucket: usize, cell: u32) -> &mut f64 {
        if cell >= DENSE_CELLS {
            return self.sparse.entry((bucket as u32, cell)).or_default();
        }
        if bucket >= self.dense.len() {
            self.dense.resize(bucket + 1, Vec::new());
        }
        grown(&mut self.dense[bucket], cell)
    }

    /// How many counts are hashed.
    pub fn size(&self) -> usize {
        self.sparse.len()
    }

    /// Each bucket, transition and count that is not zero.
    pub fn entries(&self) -> Vec<((u32, u32), f64)> {
        let mut entries = sorted(&self.sparse);
        for (bucket, counts) in (0..).zip(&self.dense) {
            entries.extend((0..).zip(counts).map(|(cell, &count)| ((bucket, cell), count)));
        }
        entries.retain(|&(_, count)| count != 0.0);
        entries
    }

    /// `cells` has our index for each of the other's transitions. Its buckets are moved on by that of `offset`, and
    /// take its sign, so that sequences without ids in two parts do not share their numbers.
    pub fn merge(&mut self, other: &Self, cells: &[u32], offset: Subject) {
        for ((bucket, cell), count) in other.entries() {
            *self.entry((bucket as usize + offset.bucket()) % BUCKETS, cells[cell as usize]) += offset.signed(count);
        }
    }
}
