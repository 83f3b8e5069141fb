//! Numbering labels as they are met.

use std::hash::BuildHasher;

use prefetch_index::prefetch_index;

use super::States;
use crate::Result;

/// A label's bytes and length if it is short, and otherwise its hash. The second part is never 0.
type Key = (u64, u32);
/// A key and its index, or zeros.
type Slot = (u64, u32, u32);
const SHORT: usize = 11;
/// A slot is asked for so many look-ups before it is needed.
const AHEAD: usize = 24;
/// Up to this many slots, few are filled, since a collision costs more than the room.
const ROOMY: usize = 1 << 11;

/// Gives each distinct label the next index. All labels share one string, and a short one is found in one cache line.
#[derive(Debug, Clone)]
pub struct Labels {
    text: String,
    ends: Vec<usize>,
    /// Open addressing, at most half full.
    slots: Vec<Slot>,
    hasher: foldhash::fast::RandomState,
}

impl Default for Labels {
    fn default() -> Self {
        Self { text: String::new(), ends: Vec::new(), slots: vec![Default::default(); 16], hasher: Default::default() }
    }
}

impl Labels {
    #[inline(always)]
    fn key(&self, label: &str) -> Key {
        let bytes = label.as_bytes();
        let word = |at: usize| u32::from_le_bytes(*bytes[at..].first_chunk().expect("the length allows it"));
        let pair = |a: u32, b: u32| u64::from(a) << 32 | u64::from(b);
        let length = (bytes.len() as u32 + 1) << 24;
        match bytes.len() {
            count @ 4..=8 => (pair(word(0), word(count - 4)), length),
            0 => (0, length),
            count @ 1..4 => (u32::from_le_bytes([bytes[0], bytes[count / 2], bytes[count - 1], 0]).into(), length),
            count @ 9..=SHORT => (pair(word(0), word(4)), word(count - 4) >> 8 | length),
            _ => (self.hasher.hash_one(label), u32::MAX),
        }
    }

    #[inline(always)]
    fn hash(&self, key: Key) -> usize {
        (self.hasher.hash_one(key).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize
    }

    /// The label's index, which is new if the label is.
    #[inline(always)]
    pub fn index(&mut self, label: &str) -> u32 {
        let key = self.key(label);
        self.find(key, self.hash(key), label)
    }

    /// The index of each label, which is quicker than one by one where there are many.
    pub fn index_all(&mut self, labels: &[&str]) -> Vec<u32> {
        let keys: Vec<(Key, usize)> =
            labels.iter().map(|label| self.key(label)).map(|key| (key, self.hash(key))).collect();
        let index = |(position, (&(key, hash), label))| {
            if let Some((_, hash)) = keys.get::<usize>(position) {
                prefetch_index(&self.slots, hash & (self.slots.len() - 1));
            }
            self.find(key, hash, label)
        };
        (AHEAD..).zip(keys.iter().zip(labels.iter().copied())).map(index).collect()
    }

    #[inline(always)]
    fn find(&mut self, key: Key, hash: usize, label: &str) -> u32 {
        let mut at = hash & (self.slots.len() - 1);
        loop {
            match self.slots[at] {
                (head, tail, index)
                    if (head, tail) == key && (label.len() <= SHORT || self.get(index as usize) == label) =>
                {
                    return index;
                }
                (_, 0, _) => return self.insert(at, key, label),
                _ => at = (at + 1) & (self.slots.len() - 1),
            }
        }
    }

    #[inline(never)]
    fn insert(&mut self, at: usize, key: Key, label: &str) -> u32 {
        self.slots[at] = (key.0, key.1, self.len() as u32);
        self.text.push_str(label);
        self.ends.push(self.text.len());
        if 16 * self.len() > if self.slots.len() < ROOMY { 1 } else { 8 } * self.slots.len() {
            let larger = vec![Default::default(); 2 * self.slots.len()];
            for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot.1 != 0) {
                let home = self.hash((slot.0, slot.1)) & (self.slots.len() - 1);
                let free = (home..self.slots.len()).chain(0..home).find(|&at| self.slots[at].1 == 0);
                self.slots[free.expect("the table is far from full")] = slot;
            }
        }
        self.len() as u32 - 1
    }

    /// How many distinct labels have been met.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether none has.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The label with this index.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    /// The labels in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The labels as a chain's states.
    pub fn to_states(&self) -> Result<States> {
        match self.iter().map(States::plain_number).collect() {
            Some(numbers) => States::with_numbers(numbers),
            None => States::labelled(self.iter()),
        }
    }
}
