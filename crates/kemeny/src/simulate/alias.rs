//! Drawing from any row of a matrix in constant time, by the alias method (Walker, 1977; Vose, 1991).

use rayon::prelude::*;

use crate::Scalar;
use crate::chain::Matrix;
use crate::groups::cut;
use crate::random::{split, threshold};

/// Fewer slots than this are filled on one thread.
const PARALLEL_SLOTS: usize = 1 << 14;

/// One of a row's equally likely slots, which is shared between two outcomes.
#[derive(Clone, Copy, Default)]
struct Slot {
    threshold: u64,
    outcomes: [u32; 2],
}

/// One 64-bit word decides a draw, so a probability is off by at most about 1e-19 and its own rounding.
pub(crate) struct Alias {
    starts: Vec<usize>,
    slots: Vec<Slot>,
    /// The length of every row, if they are alike. A draw then need not wait for the row to pick its slot.
    width: Option<usize>,
}

/// A slot, and the fraction that picks one of its outcomes.
pub(super) type Ticket = (usize, u64);

impl Alias {
    /// `row` gives outcomes and their weights. An empty row draws its own number.
    pub fn new<R: ExactSizeIterator<Item = (usize, f64)>>(rows: usize, row: impl Fn(usize) -> R + Sync) -> Self {
        let lengths = || (0..rows).map(|index| row(index).len().max(1));
        let mut starts = vec![0];
        lengths().for_each(|length| starts.push(starts[starts.len() - 1] + length));
        let mut slots = vec![Slot::default(); starts[rows]];
        let least = if slots.len() < PARALLEL_SLOTS { rows.max(1) } else { 1 };
        cut(&mut slots, lengths()).into_par_iter().with_min_len(least).enumerate().for_each(|(index, slots)| {
            slots[0].outcomes = [index as u32; 2];
            fill(slots, row(index));
        });
        let width = lengths().next().filter(|&first| lengths().all(|length| length == first));
        Self { starts, slots, width }
    }

    pub fn of_matrix<E: Scalar>(matrix: &Matrix<E>) -> Self {
        Self::new(matrix.size(), |from| {
            matrix
                .pattern()
                .row(from)
                .iter()
                .zip(matrix.values(from))
                .map(|(&to, chance)| (to as usize, chance.to_f64()))
        })
    }

    #[inline(always)]
    pub fn draw(&self, row: u32, word: u64) -> u32 {
        self.redeem(self.ticket(row, word))
    }

    #[inline(always)]
    pub(super) fn ticket(&self, row: u32, word: u64) -> Ticket {
        let row = row as usize;
        let (first, (slot, fraction)) = match self.width {
            Some(width) => (row * width, split(word, width)),
            None => (self.starts[row], split(word, self.starts[row + 1] - self.starts[row])),
        };
        (first + slot, fraction)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, (slot, _): Ticket) {
        prefetch_index::prefetch_index(&self.slots, slot);
    }

    #[inline(always)]
    pub(super) fn redeem(&self, (slot, fraction): Ticket) -> u32 {
        let slot = self.slots[slot];
        std::hint::select_unpredictable(fraction < slot.threshold, slot.outcomes[0], slot.outcomes[1])
    }
}

/// A small outcome's slot is set from its own weight alone, so it keeps its digits.
fn fill(slots: &mut [Slot], row: impl Iterator<Item = (usize, f64)>) {
    let mut shares: Vec<f64> = slots
        .iter_mut()
        .zip(row)
        .map(|(slot, (outcome, weight))| {
            slot.outcomes = [outcome as u32; 2];
            weight
        })
        .collect();
    let scale = shares.len() as f64 / shares.iter().sum::<f64>();
    for share in shares.iter_mut() {
        *share *= scale;
    }
    let (mut small, mut large): (Vec<usize>, Vec<usize>) = (0..shares.len()).partition(|&at| shares[at] < 1.0);
    while let (Some(lacking), Some(&giving)) = (small.pop(), large.last()) {
        slots[lacking] = Slot {
            threshold: threshold(shares[lacking]),
            outcomes: [slots[lacking].outcomes[0], slots[giving].outcomes[0]],
        };
        shares[giving] = (shares[giving] - 1.0) + shares[lacking];
        if shares[giving] < 1.0 {
            small.extend(large.pop());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_outcome_keeps_its_probability() {
        let weights = [0.3, 1e-12, 0.7 - 1e-12];
        let alias = Alias::new(1, |_| weights.into_iter().enumerate());
        let mut words = [0u128; 3];
        for slot in &alias.slots {
            words[slot.outcomes[0] as usize] += u128::from(slot.threshold);
            words[slot.outcomes[1] as usize] += (1 << 64) - u128::from(slot.threshold);
        }
        for (words, weight) in words.into_iter().zip(weights) {
            assert!((words as f64 / 3.0 / 64f64.exp2() / weight - 1.0).abs() < 1e-7);
        }
    }
}
