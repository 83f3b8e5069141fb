//! The events of a log that is out of order. Sequences are dealt into buckets, each of which is sorted within the cache.

use rayon::prelude::*;

use super::Event;
use crate::groups::Groups;
use crate::{Error, Result, memory};

pub(super) const BUCKETS: usize = 256;
const MISSING: u32 = u32::MAX;
/// A sequence this long is sorted by all threads.
const LONG: usize = 1 << 16;

#[derive(Clone, Copy, Default)]
struct Row {
    time: i64,
    /// The sequence while it is held, and its index in its bucket while it is sorted.
    number: u32,
    state: u32,
}

#[derive(Default)]
pub(super) struct Held {
    /// Each batch's events by bucket, and their weights unless all are 1.
    batches: Vec<(Groups<Row>, Option<Groups<f64>>)>,
    count: usize,
    sequences: usize,
}

impl Held {
    pub fn add(&mut self, events: &[Event]) -> Result<()> {
        let before = self.count;
        self.count += events.len();
        if self.count > u32::MAX as usize {
            return Err(Error::Limit("at most 4e9 events are sorted; sort the file by time first".into()));
        }
        if self.count.leading_zeros() < before.leading_zeros() {
            memory::require(32.0 * self.count as f64, || "sorting the events by time".into())?;
        }
        self.sequences = events.iter().fold(self.sequences, |count, event| count.max(event.sequence as usize + 1));
        let dealt = || events.iter().map(|event| (event.sequence as usize % BUCKETS, event));
        let row =
            |event: &Event| Row { time: event.time, number: event.sequence, state: event.state.unwrap_or(MISSING) };
        let weights = || Groups::by_key(BUCKETS, dealt().map(|(bucket, event)| (bucket, event.weight)));
        self.batches.push((
            Groups::by_key(BUCKETS, dealt().map(|(bucket, event)| (bucket, row(event)))),
            events.iter().any(|event| event.weight != 1.0).then(weights),
        ));
        Ok(())
    }

    /// Visits a bucket's sequences in turn, each in the order of time and then of arrival.
    #[inline]
    pub fn each_sorted(&self, bucket: usize, mut visit: impl FnMut(Event) -> Result<()>) -> Result<()> {
        // The parts lie far apart, so all are asked for before any is read.
        let parts: Vec<&[Row]> = self.batches.iter().map(|(rows, _)| rows.get(bucket)).collect();
        for part in parts.iter() {
            (0..part.len()).step_by(4).for_each(|at| prefetch_index::prefetch_index(part, at));
        }
        let mut weights = Vec::new();
        if self.batches.iter().any(|(_, weights)| weights.is_some()) {
            for (rows, own) in &self.batches {
                weights
                    .extend((0..rows.get(bucket).len()).map(|at| own.as_ref().map_or(1.0, |own| own.get(bucket)[at])));
            }
        }
        let count = self.sequences.div_ceil(BUCKETS);
        let ranked = parts
            .iter()
            .copied()
            .flatten()
            .enumerate()
            .map(|(index, row)| (row.number as usize / BUCKETS, Row { number: index as u32, ..*row }));
        let mut sequences = Groups::by_key(count, ranked);
        for own in 0..count {
            let rows = sequences.get_mut(own);
            let order = |row: &Row| (i128::from(row.time) << 32) | i128::from(row.number);
            if rows.len() < LONG {
                rows.sort_unstable_by_key(order)
            } else {
                rows.par_sort_unstable_by_key(order)
            }
            for &mut Row { time, number, state } in rows {
                let sequence = (own * BUCKETS + bucket) as u32;
                let weight = weights.get(number as usize).copied().unwrap_or(1.0);
                visit(Event { sequence, state: Some(state).filter(|&state| state != MISSING), time, weight })?;
            }
        }
        Ok(())
    }
}
