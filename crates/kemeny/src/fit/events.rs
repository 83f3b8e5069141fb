//! Counting a log in which the events of many sequences are interleaved.

use rayon::prelude::*;

use super::counts::Place;
use super::grams::EMPTY;
use super::{Clock, Counts, Gaps, Spacing};
use crate::{Result, memory};

const MISSING: u32 = u32::MAX;
const NEVER: i64 = i64::MIN;

/// One row of a log.
#[derive(Debug, Clone, Copy)]
pub struct Event {
    /// Sequences are numbered from 0, as they are met.
    pub sequence: u32,
    /// From [`Counts::state`]. A missing state breaks the sequence.
    pub state: Option<u32>,
    /// Ignored if the log has no clock.
    pub time: i64,
    /// How often the step into this event counts.
    pub weight: f64,
}

#[derive(Clone, Copy)]
struct Held {
    time: i64,
    sequence: u32,
    state: u32,
}

/// Counts events as they come, or holds them all to be sorted by time.
pub struct EventLog {
    /// What has been counted.
    pub counts: Counts,
    /// The group of each sequence, if there are groups.
    pub groups: Vec<u32>,
    /// The gaps between the events counted.
    pub gaps: Gaps,
    /// How many gaps broke a sequence.
    pub breaks: u64,
    clock: Option<Clock>,
    spacing: Option<Spacing>,
    /// By sequence.
    last_times: Vec<i64>,
    contexts: Vec<u32>,
    /// The events, and their weights unless all are 1.
    held: Option<(Vec<Held>, Vec<f64>)>,
}

impl EventLog {
    /// Without a clock, events are in order. Without a spacing, no gap breaks a sequence.
    pub fn new(counts: Counts, clock: Option<Clock>, spacing: Option<Spacing>, must_sort: bool) -> Self {
        let (gaps, held) = (Gaps::new(clock.unwrap_or(Clock::Whole)), must_sort.then(Default::default));
        let (groups, last_times, contexts) = Default::default();
        Self { counts, groups, gaps, breaks: 0, clock, spacing, last_times, contexts, held }
    }

    /// Whether events may come in any order.
    pub fn sorts(&self) -> bool {
        self.held.is_some()
    }

    /// Returns false at an event that is earlier than its sequence's last, unless the log sorts.
    pub fn add(&mut self, events: &[Event]) -> Result<bool> {
        let Some((held, weights)) = &mut self.held else {
            for batch in events.chunks(64) {
                // Reading ahead lets the cache misses overlap.
                let recent = |sequence: usize| {
                    Some(self.last_times.get(sequence)? ^ i64::from(self.contexts[sequence * self.counts.plan.lag]))
                };
                std::hint::black_box(
                    batch.iter().fold(0, |mix, event| mix ^ recent(event.sequence as usize).unwrap_or(0)),
                );
                for &event in batch {
                    if !self.count(event)? {
                        return Ok(false);
                    }
                }
            }
            return Ok(true);
        };
        if held.len() + events.len() > held.capacity() {
            memory::require(32.0 * held.len() as f64, || "sorting the events by time".into())?;
        }
        if !weights.is_empty() || events.iter().any(|event| event.weight != 1.0) {
            weights.resize(held.len(), 1.0);
            weights.extend(events.iter().map(|event| event.weight));
        }
        held.extend(events.iter().map(|event| Held {
            time: event.time,
            sequence: event.sequence,
            state: event.state.unwrap_or(MISSING),
        }));
        Ok(true)
    }

    #[inline]
    fn count(&mut self, event: Event) -> Result<bool> {
        let (sequence, lag) = (event.sequence as usize, self.counts.plan.lag);
        if sequence >= self.last_times.len() {
            self.last_times.resize(sequence + 1, NEVER);
            self.contexts.resize((sequence + 1) * lag, EMPTY);
        }
        let (contexts, last) = (
            &mut self.contexts[sequence * lag..][..lag],
            Some(self.last_times[sequence]).filter(|&last| last != NEVER),
        );
        let time = if self.clock.is_some() { event.time } else { last.map_or(0, |last| last + 1) };
        let position = |time| self.clock.map_or(time, |clock| clock.position(time));
        self.last_times[sequence] = time;
        if let Some(last) = last.filter(|_| self.clock.is_some()) {
            if time < last {
                return Ok(false);
            }
            if position(time) > position(last) {
                self.gaps.note(position(last), position(time));
            }
            if self.spacing.is_some_and(|spacing| !spacing.joins(position(last), position(time))) {
                self.breaks += 1;
                contexts.fill(EMPTY);
            }
        }
        let place = Place { time: position(time), group: self.groups.get(sequence).copied(), weight: event.weight };
        self.counts.observe(contexts, event.state, place).map(|()| true)
    }

    /// Counts any events that were held. Those at the same time keep their order.
    pub fn finish(&mut self) -> Result<()> {
        const RUN: usize = 1 << 16;
        self.counts.clock = self.clock.unwrap_or(Clock::Whole);
        let Some((held, weights)) = self.held.take() else { return Ok(()) };
        if held.len() > u32::MAX as usize {
            return Err(crate::Error::Limit("at most 4e9 events are sorted; sort the file by time first".into()));
        }
        let sequences = held.iter().map(|event| event.sequence as usize + 1).max().unwrap_or(0);
        let rows = crate::groups::Groups::by_key(
            sequences,
            (0..).zip(&held).map(|(row, event)| (event.sequence as usize, row)),
        );
        let mut cuts: Vec<usize> = rows.starts().to_vec();
        cuts.dedup_by(|later, earlier| *later < held.len() && *later - *earlier < RUN);
        let sorted = |span: &[usize]| {
            let mut run: Vec<(Held, u32)> =
                rows.items()[span[0]..span[1]].iter().map(|&row: &u32| (held[row as usize], row)).collect();
            run.chunk_by_mut(|a, b| a.0.sequence == b.0.sequence)
                .for_each(|events| events.sort_unstable_by_key(|(event, row)| (event.time, *row)));
            run
        };
        // Each batch of runs is counted while the next is sorted.
        let (spans, mut ready) = (cuts.windows(2).collect::<Vec<_>>(), Vec::<Vec<(Held, u32)>>::new());
        for batch in spans.chunks(8).chain([&[][..]]) {
            let count = || {
                ready.iter().flatten().try_for_each(|&(Held { time, sequence, state }, row)| {
                    let weight = weights.get(row as usize).copied().unwrap_or(1.0);
                    self.count(Event { sequence, state: Some(state).filter(|&state| state != MISSING), time, weight })
                        .map(drop)
                })
            };
            let (counted, next) = rayon::join(count, || batch.par_iter().map(|span| sorted(span)).collect());
            counted?;
            ready = next;
        }
        Ok(())
    }
}
