//! Counting a log in which the events of many sequences are interleaved.

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::counts::Place;
use super::grams::EMPTY;
use super::held::{BUCKETS, Held};
use super::{Clock, Counts, Gaps, Spacing};
use crate::Result;

const NEVER: i64 = i64::MIN;
/// A sequence's past is asked for so many events before it is needed.
const AHEAD: usize = 16;
/// Held events are counted in so many parts, whatever the number of threads.
const PARTS: usize = 4;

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

/// What a log has shown so far.
#[derive(Clone)]
pub struct Tally {
    /// What has been counted.
    pub counts: Counts,
    /// The gaps between the events counted.
    pub gaps: Gaps,
    /// How many gaps broke a sequence.
    pub breaks: u64,
    clock: Option<Clock>,
    spacing: Option<Spacing>,
}

impl Tally {
    /// Counts an event, given its sequence's last time and contexts. Returns false if it is earlier than that.
    #[inline(always)]
    fn count(&mut self, event: Event, group: Option<u32>, last: &mut i64, contexts: &mut [u32]) -> Result<bool> {
        let time = if self.clock.is_some() { event.time } else { (*last).max(-1) + 1 };
        let (last, position) =
            (std::mem::replace(last, time), |time| self.clock.map_or(time, |clock| clock.position(time)));
        if last != NEVER && self.clock.is_some() {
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
        self.counts
            .observe(contexts, event.state, Place { time: position(time), group, weight: event.weight })
            .map(|()| true)
    }
}

/// Counts events as they come, or holds them all to be sorted by time.
pub struct EventLog {
    /// It is whole after [`Self::finish`].
    pub tally: Tally,
    /// The group of each sequence, if there are groups.
    pub groups: Vec<u32>,
    /// By sequence.
    last_times: Vec<i64>,
    contexts: Vec<u32>,
    held: Option<Held>,
}

impl EventLog {
    /// Without a clock, events are in order. Without a spacing, no gap breaks a sequence.
    pub fn new(mut counts: Counts, clock: Option<Clock>, spacing: Option<Spacing>, must_sort: bool) -> Self {
        counts.clock = clock.unwrap_or(Clock::Whole);
        let tally = Tally { gaps: Gaps::new(counts.clock), counts, breaks: 0, clock, spacing };
        let (groups, last_times, contexts) = Default::default();
        Self { tally, groups, last_times, contexts, held: must_sort.then(Held::default) }
    }

    /// Whether events may come in any order.
    pub fn sorts(&self) -> bool {
        self.held.is_some()
    }

    /// Returns false at an event that is earlier than its sequence's last, unless the log sorts.
    pub fn add(&mut self, events: &[Event]) -> Result<bool> {
        if let Some(held) = &mut self.held {
            return held.add(events).map(|()| true);
        }
        let (lag, newest) = (self.tally.counts.plan.lag, events.iter().map(|event| event.sequence as usize + 1).max());
        let sequences = self.last_times.len().max(newest.unwrap_or(0));
        self.last_times.resize(sequences, NEVER);
        self.contexts.resize(sequences * lag, EMPTY);
        for (rank, &event) in events.iter().enumerate() {
            if let Some(later) = events.get(rank + AHEAD) {
                prefetch_index(&self.last_times, later.sequence as usize);
                prefetch_index(&self.contexts, later.sequence as usize * lag);
            }
            let sequence = event.sequence as usize;
            let (last, contexts) = (&mut self.last_times[sequence], &mut self.contexts[sequence * lag..][..lag]);
            if !self.tally.count(event, self.groups.get(sequence).copied(), last, contexts)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Counts any events that were held. Those at the same time keep their order.
    pub fn finish(&mut self) -> Result<()> {
        let Some(held) = self.held.take() else { return Ok(()) };
        let count_part = |part: usize| {
            let mut tally = self.tally.clone();
            let (mut current, mut last, mut contexts) = (None, NEVER, vec![EMPTY; tally.counts.plan.lag]);
            for bucket in (part..BUCKETS).step_by(PARTS) {
                held.each_sorted(bucket, |event| {
                    if current.replace(event.sequence) != Some(event.sequence) {
                        last = NEVER;
                        contexts.fill(EMPTY);
                    }
                    tally
                        .count(event, self.groups.get(event.sequence as usize).copied(), &mut last, &mut contexts)
                        .map(drop)
                })?;
            }
            Ok(tally)
        };
        for part in (0..PARTS).into_par_iter().map(count_part).collect::<Result<Vec<Tally>>>()? {
            self.tally.counts.merge(&part.counts)?;
            (self.tally.gaps, self.tally.breaks) = (self.tally.gaps.merge(part.gaps), self.tally.breaks + part.breaks);
        }
        Ok(())
    }
}
