//! Counting a log in which the events of many sequences are interleaved.

use std::fmt;

use foldhash::HashMap;
use prefetch_index::prefetch_index_nta;
use rayon::prelude::*;

use super::grams::EMPTY;
use super::held::{Held, SHELVES};
use super::sequence::{Cursor, NEVER};
use super::subjects::Subject;
use super::tallies::Place;
use super::{Clock, Counts, Gaps, Ties, Timing};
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
    /// How many records were left out as repeats of the one before.
    pub repeats: u64,
    /// The sequence and time of some event that has the time of the one before.
    pub tie: Option<(u32, i64)>,
    timing: Option<Timing>,
    /// For sequences that have had a missing state, the time of the state before the latest run of them.
    last_known: HashMap<u32, i64>,
}

impl Tally {
    #[inline(always)]
    fn position(&self, time: i64) -> i64 {
        self.timing.map_or(time, |timing| timing.clock.position(time))
    }

    /// Counts an event. Returns false if it is earlier than its sequence's last.
    #[inline(always)]
    fn count(&mut self, event: Event, group: Option<u32>, cursor: &mut Cursor, contexts: &mut [u32]) -> Result<bool> {
        let time = if self.timing.is_some() { event.time } else { cursor.time.max(-1) + 1 };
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
            if let Some(timing) = self.timing {
                if earlier != later {
                    self.gaps.note(earlier, later);
                } else if timing.drops_repeats() && event.state == cursor.state() {
                    self.repeats += 1;
                    return Ok(true);
                } else {
                    self.gaps.ties += 1;
                    self.gaps.tied_changes += u64::from(event.state != cursor.state());
                    self.tie.get_or_insert((event.sequence, time));
                }
                if timing.spacing.is_some_and(|spacing| !spacing.joins(earlier, later)) {
                    self.breaks += 1;
                    cursor.interrupt();
                }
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

    fn merge(&mut self, other: &Self) -> Result<()> {
        self.gaps.merge(&other.gaps);
        self.breaks += other.breaks;
        self.repeats += other.repeats;
        self.tie = self.tie.into_iter().chain(other.tie).min();
        self.counts.merge(&other.counts)
    }
}

/// Counts events as they come, or holds them all to be sorted by time.
pub struct EventLog {
    /// What has been counted so far, which is complete after [`Self::finish`].
    pub tally: Tally,
    /// The group of each sequence, if there are groups.
    pub groups: Vec<u32>,
    /// By sequence.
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
    /// An empty log. Without times, events are in order.
    pub fn new(mut counts: Counts, timing: Option<Timing>, must_sort: bool) -> Self {
        counts.clock = timing.map_or(Clock::Whole, |timing| timing.clock);
        let reverses_ties = timing.is_some_and(|timing| timing.ties == Ties::Reverse);
        let gaps = Gaps::new(counts.clock);
        Self {
            tally: Tally { counts, gaps, breaks: 0, repeats: 0, tie: None, timing, last_known: HashMap::default() },
            groups: Vec::new(),
            subjects: Vec::new(),
            cursors: Vec::new(),
            contexts: Vec::new(),
            held: (must_sort || reverses_ties).then(|| Held::new(reverses_ties)),
        }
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

    /// Returns false at an event that is earlier than its sequence's last, unless the log sorts.
    pub fn add(&mut self, events: &[Event]) -> Result<bool> {
        let sequences = events.iter().map(|event| event.sequence as usize + 1).max().unwrap_or(0);
        self.subjects.extend((self.subjects.len() as u64..sequences as u64).map(Subject::numbered));
        if let Some(held) = &mut self.held {
            held.add(events, &self.subjects)?;
            return Ok(true);
        }
        let lag = self.tally.counts.plan.lag;
        self.cursors.extend(self.subjects[self.cursors.len()..].iter().copied().map(Cursor::new));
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

    /// Counts any events that were held, and ends every sequence.
    pub fn finish(&mut self) -> Result<()> {
        if let Some(held) = self.held.take() {
            let parts: Vec<Tally> =
                (0..PARTS).into_par_iter().map(|part| self.count_part(&held, part)).collect::<Result<_>>()?;
            for part in parts {
                self.tally.merge(&part)?;
            }
        }
        let contexts = self.contexts.chunks_mut(self.tally.counts.plan.lag);
        for (sequence, (mut cursor, contexts)) in self.cursors.drain(..).zip(contexts).enumerate() {
            self.tally.close(sequence as u32, self.groups.get(sequence).copied(), &mut cursor, contexts)?;
        }
        Ok(())
    }

    fn count_part(&self, held: &Held, part: usize) -> Result<Tally> {
        let mut tally = self.tally.clone();
        let mut contexts = vec![EMPTY; tally.counts.plan.lag];
        for shelf in (part..SHELVES).step_by(PARTS) {
            let mut sorted = held.shelf(shelf);
            for (index, &sequence) in held.sequences(shelf).iter().enumerate() {
                let group = self.groups.get(sequence as usize).copied();
                let mut cursor = Cursor::new(self.subjects[sequence as usize]);
                contexts.fill(EMPTY);
                tally.gaps.falls += sorted.sort(index);
                for event in sorted.events(index, sequence) {
                    tally.count(event, group, &mut cursor, &mut contexts)?;
                }
                tally.close(sequence, group, &mut cursor, &mut contexts)?;
            }
        }
        Ok(tally)
    }
}
