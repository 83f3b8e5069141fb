//! Numbering labels as they are met.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use super::States;
use crate::Result;

/// Whole numbers below this are looked up in an array, which is quicker than hashing them.
const DIRECT: u64 = 1 << 24;

/// Gives each distinct label the next index. All labels share one string.
#[derive(Debug, Default, Clone)]
pub struct Labels {
    text: String,
    ends: Vec<usize>,
    /// One more than the index of each small number, or 0.
    direct: Vec<u32>,
    hashes_all: bool,
    hashed: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
}

impl Labels {
    /// For a short life, which an array of all small numbers would not repay.
    pub fn transient() -> Self {
        Self { hashes_all: true, ..Self::default() }
    }

    /// The label's index, which is new if the label is.
    #[inline]
    pub fn index(&mut self, label: &str) -> u32 {
        let next = self.ends.len() as u32;
        match if self.hashes_all { None } else { States::plain_number(label) } {
            Some(number @ ..DIRECT) => {
                if self.direct.len() <= number as usize {
                    self.direct.resize((number as usize + 1).next_power_of_two(), 0);
                }
                match &mut self.direct[number as usize] {
                    slot @ 0 => *slot = next + 1,
                    known => return *known - 1,
                }
            }
            _ => {
                let (get, hash) =
                    (|index: u32| slice(&self.text, &self.ends, index as usize), self.hasher.hash_one(label));
                if let Some(&known) = self.hashed.find(hash, |&index| get(index) == label) {
                    return known;
                }
                self.hashed.insert_unique(hash, next, |&index| self.hasher.hash_one(get(index)));
            }
        }
        self.text.push_str(label);
        self.ends.push(self.text.len());
        next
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
        slice(&self.text, &self.ends, index)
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

#[inline]
fn slice<'a>(text: &'a str, ends: &[usize], index: usize) -> &'a str {
    &text[index.checked_sub(1).map_or(0, |before| ends[before])..ends[index]]
}
