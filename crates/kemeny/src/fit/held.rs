//! The events of a log that is out of order. Sequences are dealt onto shelves, each of which is sorted within the cache.

use rayon::prelude::*;

use super::Event;
use super::subjects::Subject;
use crate::groups::Groups;
use crate::{Error, Result, memory};

/// A shelf for each kind of subject, so that a shelf adds to the counts of only one.
pub(super) const SHELVES: usize = 256;
const MISSING: u32 = u32::MAX;
/// A sequence this long is sorted by all threads.
const LONG: usize = 1 << 16;

#[derive(Clone, Copy, Default)]
struct Row {
    time: i64,
    /// Its sequence's index on the shelf while it is held, and its own index there while it is sorted.
    number: u32,
    state: u32,
}

/// Where a sequence's events are held.
#[derive(Clone, Copy)]
struct Place {
    shelf: u32,
    index: u32,
}

pub(super) struct Held {
    /// Each batch's events by shelf, and their weights unless all are 1.
    batches: Vec<(Groups<Row>, Option<Groups<f64>>)>,
    count: usize,
    /// By sequence.
    places: Vec<Place>,
    /// By shelf.
    sequences: Vec<Vec<u32>>,
    reverses_ties: bool,
}

/// The events of one shelf, by sequence.
pub(super) struct Shelf {
    rows: Groups<Row>,
    /// By the rows' numbers, unless all are 1.
    weights: Vec<f64>,
    reverses_ties: bool,
}

impl Held {
    pub fn new(reverses_ties: bool) -> Self {
        Self { batches: Vec::new(), count: 0, places: Vec::new(), sequences: vec![Vec::new(); SHELVES], reverses_ties }
    }

    /// `subjects` has the subject of each sequence so far.
    pub fn add(&mut self, events: &[Event], subjects: &[Subject]) -> Result<()> {
        let before = self.count;
        self.count += events.len();
        if self.count > u32::MAX as usize {
            return Err(Error::Limit("at most 4e9 events are sorted; sort the file by time first".into()));
        }
        if self.count.leading_zeros() < before.leading_zeros() {
            memory::require(32.0 * self.count as f64, || "sorting the events by time".into())?;
        }
        for (sequence, subject) in subjects.iter().enumerate().skip(self.places.len()) {
            let shelf = subject.kind();
            self.places.push(Place { shelf: shelf as u32, index: self.sequences[shelf].len() as u32 });
            self.sequences[shelf].push(sequence as u32);
        }
        let places: Vec<Place> = events.iter().map(|event| self.places[event.sequence as usize]).collect();
        let rows = places.iter().zip(events).map(|(place, event)| {
            (place.shelf as usize, Row { time: event.time, number: place.index, state: event.state.unwrap_or(MISSING) })
        });
        let weights = places.iter().zip(events).map(|(place, event)| (place.shelf as usize, event.weight));
        let is_weighted = events.iter().any(|event| event.weight != 1.0);
        self.batches.push((Groups::by_key(SHELVES, rows), is_weighted.then(|| Groups::by_key(SHELVES, weights))));
        Ok(())
    }

    /// The sequences on a shelf, in the order of their indices there.
    pub fn sequences(&self, shelf: usize) -> &[u32] {
        &self.sequences[shelf]
    }

    /// A shelf's events, in the order of their arrival within each sequence.
    pub fn shelf(&self, shelf: usize) -> Shelf {
        // The parts lie far apart, so all are asked for before any is read.
        let parts: Vec<&[Row]> = self.batches.iter().map(|(rows, _)| rows.get(shelf)).collect();
        for part in parts.iter() {
            (0..part.len()).step_by(4).for_each(|at| prefetch_index::prefetch_index(part, at));
        }
        let mut weights = Vec::new();
        if self.batches.iter().any(|(_, weights)| weights.is_some()) {
            for (rows, own) in &self.batches {
                weights.extend((0..rows.get(shelf).len()).map(|at| own.as_ref().map_or(1.0, |own| own.get(shelf)[at])));
            }
        }
        let rows = parts.concat();
        let numbered = (0..).zip(&rows).map(|(number, row)| (row.number as usize, Row { number, ..*row }));
        let rows = Groups::by_key(self.sequences[shelf].len(), numbered);
        Shelf { rows, weights, reverses_ties: self.reverses_ties }
    }
}

impl Shelf {
    /// Sorts the sequence with this index by time. Returns how many of its events came after a later one.
    #[inline]
    pub fn sort(&mut self, index: usize) -> u64 {
        let rows = self.rows.get_mut(index);
        let falls = rows.array_windows().filter(|[first, second]| second.time < first.time).count();
        let flip = if self.reverses_ties { u32::MAX } else { 0 };
        let order = |row: &Row| (i128::from(row.time) << 32) | i128::from(row.number ^ flip);
        if rows.len() < LONG {
            rows.sort_unstable_by_key(order)
        } else {
            rows.par_sort_unstable_by_key(order)
        }
        falls as u64
    }

    /// The events of the sequence with this index.
    #[inline]
    pub fn events(&self, index: usize, sequence: u32) -> impl Iterator<Item = Event> {
        self.rows.get(index).iter().map(move |&Row { time, number, state }| Event {
            sequence,
            state: Some(state).filter(|&state| state != MISSING),
            time,
            weight: self.weights.get(number as usize).copied().unwrap_or(1.0),
        })
    }
}
