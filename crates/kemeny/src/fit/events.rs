//! Counting a log in which the events of many sequences are interleaved.

use std::fmt;

use foldhash::HashMap;
use prefetch_index::prefetch_index_nta;
use rayon::prelude::*;

use super::grams::EMPTY;
use super::held::{BUCKETS, Held};
use super::sequence::{Cursor, NEVER};
use super::subjects::Subject;
use super::tallies::Place;
use super::{Clock, Counts, Gaps, Spacing};
use crate::{Labels, Result};

/// A sequence's past is asked for so many events before it is needed.
const AHEAD: usize = 16;
/// Held events are counted in so many parts, whatever the number of threads.
const PARTS: usize = 4;

/// One row of a log.
#[derive(Debug, Clone, Copy)]
pub struct Event {
    /// Sequences are numbered from 0, as they are met.
    pub sequence: u32,
    /// The state's index, as [`Counts::state`] gives it. A missing state breaks the sequence.
    pub state: Option<u32>,
    /// Ignored if the log has no clock.
    pub time: i64,
    /// How often the step into this event counts.
    pub weight: f64,
}

/// What a log has shown so far.
#[derive(Debug, Clone)]
pub struct Tally {
    /// What has been counted.
    pub counts: Counts,
    /// The gaps between the events counted.
    pub gaps: Gaps,
    /// How many gaps broke a sequence.
    pub breaks: u64,
    clock: Option<Clock>,
    spacing: Option<Spacing>,
    /// For sequences that have had a missing state, the time of the state before the latest run of them.
    last_known: HashMap<u32, i64>,
}

impl Tally {
    #[inline(always)]
    fn position(&self, time: i64) -> i64 {
        self.clock.map_or(time, |clock| clock.position(time))
    }

    /// Counts an event. Returns false if it is earlier than its sequence's last.
    #[inline(always)]
    fn count(&mut self, event: Event, group: Option<u32>, cursor: &mut Cursor, contexts: &mut [u32]) -> Result<bool> {
        let time = if self.clock.is_some() { event.time } else { cursor.time.max(-1) + 1 };
        let later = self.position(time);
        let mut earlier = later;
        if cursor.time != NEVER {
            if time < cursor.time {
                return Ok(false);
            }
            earlier = self.position(cursor.time);
            if event.state.is_none() && !cursor.is_interrupted {
                self.last_known.insert(event.sequence, earlier);
            }
            if self.clock.is_some() {
                self.gaps.note(earlier, later);
            }
            if self.spacing.is_some_and(|spacing| !spacing.joins(earlier, later)) {
                self.breaks += 1;
                cursor.interrupt();
            }
        }
        cursor.time = time;
        let place = Place { time: later, group, weight: event.weight };
        self.counts.observe(cursor, contexts, event.state, place, later.abs_diff(earlier))?;
        Ok(true)
    }

    fn close(&mut self, sequence: u32, group: Option<u32>, cursor: &mut Cursor, contexts: &mut [u32]) -> Result<()> {
        let last_known = self.last_known.remove(&sequence).filter(|_| cursor.is_interrupted);
        self.counts.close(cursor, contexts, last_known.unwrap_or_else(|| self.position(cursor.time)), group)
    }
}

/// Counts events as they come, or holds them all to be sorted by time.
pub struct EventLog {
    /// What has been counted so far, which is complete after [`Self::finish`].
    pub tally: Tally,
    /// The group of each sequence, if there are groups.
    pub groups: Vec<u32>,
    /// By sequence, for those that have been named.
    subjects: Vec<Subject>,
    /// By sequence, unless events are held.
    cursors: Vec<Cursor>,
    contexts: Vec<u32>,
    held: Option<Held>,
}

impl fmt::Debug for EventLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventLog").field("subjects", &self.subjects.len()).finish_non_exhaustive()
    }
}

impl EventLog {
    /// An empty log. Without a clock, events are in order. Without a spacing, no gap breaks a sequence.
    pub fn new(mut counts: Counts, clock: Option<Clock>, spacing: Option<Spacing>, must_sort: bool) -> Self {
        counts.clock = clock.unwrap_or(Clock::Whole);
        let tally =
            Tally { gaps: Gaps::new(counts.clock), counts, breaks: 0, clock, spacing, last_known: HashMap::default() };
        let (groups, subjects, cursors, contexts) = Default::default();
        Self { tally, groups, subjects, cursors, contexts, held: must_sort.then(Held::default) }
    }

    /// Whether events may come in any order.
    pub fn sorts(&self) -> bool {
        self.held.is_some()
    }

    /// Gives the ids of all sequences met so far, before their events. What is found of the differences between
    /// subjects then does not depend on the order of the rows.
    pub fn name_sequences(&mut self, ids: &Labels) {
        self.tally.counts.description.has_ids = true;
        self.subjects.extend((self.subjects.len()..ids.len()).map(|sequence| Subject::named(ids.get(sequence))));
    }

    fn cursor(&self, sequence: usize) -> Cursor {
        Cursor::new(self.subjects.get(sequence).copied().unwrap_or_else(|| Subject::numbered(sequence as u64)))
    }

    /// Returns false at an event that is earlier than its sequence's last, unless the log sorts.
    pub fn add(&mut self, events: &[Event]) -> Result<bool> {
        if let Some(held) = &mut self.held {
            held.add(events)?;
            return Ok(true);
        }
        let lag = self.tally.counts.plan.lag;
        let sequences = events.iter().map(|event| event.sequence as usize + 1).max().unwrap_or(0);
        for sequence in self.cursors.len()..sequences {
            self.cursors.push(self.cursor(sequence));
        }
        self.contexts.resize(self.cursors.len() * lag, EMPTY);
        for (index, &event) in events.iter().enumerate() {
            if let Some(later) = events.get(index + AHEAD) {
                prefetch_index_nta(&self.cursors, later.sequence as usize);
                prefetch_index_nta(&self.contexts, later.sequence as usize * lag);
            }
            let sequence = event.sequence as usize;
            let contexts = &mut self.contexts[sequence * lag..][..lag];
            if !self.tally.count(event, self.groups.get(sequence).copied(), &mut self.cursors[sequence], contexts)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Counts any events that were held, and ends every sequence. Events at the same time keep their order.
    pub fn finish(&mut self) -> Result<()> {
        if let Some(held) = self.held.take() {
            let parts: Vec<Tally> =
                (0..PARTS).into_par_iter().map(|part| self.count_part(&held, part)).collect::<Result<_>>()?;
            for part in parts {
                self.tally.counts.merge(&part.counts)?;
                self.tally.gaps = part.gaps.merge(self.tally.gaps.clone());
                self.tally.breaks += part.breaks;
            }
        }
        let contexts = self.contexts.chunks_mut(self.tally.counts.plan.lag);
        for (sequence, (mut cursor, contexts)) in self.cursors.drain(..).zip(contexts).enumerate() {
            self.tally.close(sequence as u32, self.groups.get(sequence).copied(), &mut cursor, contexts)?;
        }
        if self.tally.clock.is_some() {
            self.tally.counts.description.step = self.tally.gaps.step(self.tally.spacing);
        }
        Ok(())
    }

    fn count_part(&self, held: &Held, part: usize) -> Result<Tally> {
        let mut tally = self.tally.clone();
        let mut contexts = vec![EMPTY; tally.counts.plan.lag];
        let mut current = u32::MAX;
        let mut group = None;
        let mut cursor = Cursor::new(Subject::default());
        for bucket in (part..BUCKETS).step_by(PARTS) {
            held.each_sorted(bucket, |event| {
                if event.sequence != current {
                    tally.close(current, group, &mut cursor, &mut contexts)?;
                    current = event.sequence;
                    group = self.groups.get(event.sequence as usize).copied();
                    cursor = self.cursor(event.sequence as usize);
                    contexts.fill(EMPTY);
                }
                tally.count(event, group, &mut cursor, &mut contexts).map(drop)
            })?;
        }
        tally.close(current, group, &mut cursor, &mut contexts)?;
        Ok(tally)
    }
}
