//! Numbering packed states as they are met.

/// Open addressing, at most half full. A slot has the top of the hash and one more than the index, or is 0.
pub(crate) struct StateTable {
    words: usize,
    states: Vec<u64>,
    slots: Vec<u64>,
}

#[inline]
pub(crate) fn hash(state: &[u64]) -> u32 {
    let mix = |hash: u64, word: &u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    (state.iter().fold(0x243f_6a88_85a3_08d3, mix).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
}

impl StateTable {
    pub fn new(words: usize) -> Self {
        Self { words, states: Vec::new(), slots: vec![0; 64] }
    }

    pub fn len(&self) -> usize {
        self.states.len() / self.words
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u64] {
        &self.states[index * self.words..][..self.words]
    }

    /// Homes are in the order of the hashes, so growing the table walks through memory in order.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 32) as usize
    }

    /// Asks for the slots of these hashes, so that their cache misses overlap.
    #[inline]
    pub fn warm(&self, hashes: &[u32]) {
        for &hash in hashes.iter() {
            prefetch_index::prefetch_index(&self.slots, self.home(hash));
        }
    }

    /// The state's index, or else the free slot where it belongs.
    #[inline]
    pub fn find(&self, state: &[u64], hash: u32) -> Result<u32, usize> {
        let mut at = self.home(hash);
        loop {
            match self.slots[at] {
                0 => return Err(at),
                slot if (slot >> 32) as u32 == hash
                    && self.get(slot as u32 as usize - 1).iter().zip(state).all(|(a, b)| a == b) =>
                {
                    return Ok(slot as u32 - 1);
                }
                _ => at = (at + 1) & (self.slots.len() - 1),
            }
        }
    }

    #[inline]
    pub fn index(&mut self, state: &[u64], hash: u32) -> u32 {
        self.find(state, hash).unwrap_or_else(|at| {
            self.states.extend_from_slice(state);
            let count = self.len();
            self.slots[at] = u64::from(hash) << 32 | count as u64;
            if 2 * count > self.slots.len() {
                self.grow();
            }
            count as u32 - 1
        })
    }

    fn grow(&mut self) {
        let larger = vec![0; 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot != 0) {
            let mut at = self.home((slot >> 32) as u32);
            while self.slots[at] != 0 {
                at = (at + 1) & (self.slots.len() - 1);
            }
            self.slots[at] = slot;
        }
    }
}
