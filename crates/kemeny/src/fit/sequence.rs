//! Following one sequence from its start to its end, or to an absorbing state.

use serde::{Deserialize, Serialize};

use super::counts::Record;
use super::endings::Endings;
use super::follow_up::{Absorbed, FollowUp};
use super::grams::EMPTY;
use super::plan::MAX_ORDER;
use super::subjects::Subject;
use super::tallies::Place;
use super::{Counts, END, START};
use crate::Result;

/// The time of a sequence that has had no record.
pub(super) const NEVER: i64 = i64::MIN;

/// How far a sequence has been counted. Beside it go its contexts: the recent past of each of its `lag` strands.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cursor {
    /// The time of the latest record, as the reader of the sequence keeps it.
    pub time: i64,
    /// The weight and the state of the latest record that had a state.
    weight: f64,
    state: u32,
    /// How many states there were, and how many since the last break.
    length: u32,
    stretch: u32,
    /// The strand that the next record belongs to.
    strand: u8,
    subject: Subject,
    is_absorbed: bool,
    /// Whether a break has come since the latest state. One that no state follows is only padding.
    pub is_interrupted: bool,
}

impl Cursor {
    pub fn new(subject: Subject) -> Self {
        Self {
            time: NEVER,
            weight: 0.0,
            state: 0,
            length: 0,
            stretch: 0,
            strand: 0,
            subject,
            is_absorbed: false,
            is_interrupted: false,
        }
    }

    #[inline(always)]
    fn has_begun(&self) -> bool {
        self.length > 0
    }

    /// The state of the latest record, unless that is missing.
    #[inline(always)]
    pub fn state(&self) -> Option<u32> {
        (self.has_begun() && !self.is_interrupted).then_some(self.state)
    }

    #[inline(always)]
    pub fn interrupt(&mut self) {
        self.is_interrupted = self.has_begun();
    }

    #[inline(always)]
    fn advance(&mut self, lag: usize) {
        self.strand = if usize::from(self.strand) + 1 == lag { 0 } else { self.strand + 1 };
    }

    #[inline(always)]
    fn record(&self, place: Place) -> Record {
        Record { place, subject: Some(self.subject), is_first_strand: self.strand == 0, times: 1.0 }
    }
}

/// How many records there were, and the sum of their weights.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Amount {
    pub records: u64,
    pub weight: f64,
}

impl Amount {
    #[inline]
    pub fn add(&mut self, weight: f64) {
        self.merge(Self { records: u64::from(weight > 0.0), weight });
    }

    #[inline]
    fn merge(&mut self, other: Self) {
        self.records += other.records;
        self.weight += other.weight;
    }
}

/// What is known of the sequences as wholes.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Sequences {
    pub seen: Amount,
    pub endings: Endings,
    /// The records that came after an absorbing state.
    pub left_out: Amount,
    /// The weight of the steps from a known state that a gap or a missing state hid.
    pub hidden: f64,
    pub follow_up: FollowUp,
}

impl Sequences {
    /// The lists have our number for each of the other's states, runs and groups.
    pub fn merge(&mut self, other: &Self, states: &[u32], runs: &[u32], groups: &[u32]) {
        self.seen.merge(other.seen);
        self.left_out.merge(other.left_out);
        self.hidden += other.hidden;
        self.endings.merge(&other.endings, states);
        self.follow_up.merge(&other.follow_up, states, runs, groups);
    }
}

impl Counts {
    /// Counts one sequence of labels.
    pub fn add_labels<'a>(&mut self, labels: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let states: Vec<_> = labels.into_iter().map(|label| Some(self.state(label))).collect();
        self.add_sequence(&states, 1.0, None)
    }

    /// Counts one sequence with a weight. It runs from its first state to its last, and a missing one between breaks it.
    pub fn add_sequence(&mut self, states: &[Option<u32>], weight: f64, group: Option<u32>) -> Result<()> {
        self.add_walk(self.next_subject(), states, weight, group)
    }

    /// Counts one sequence as [`Self::add_sequence`] does, under an id. What is found of the differences between
    /// subjects then does not depend on their order.
    pub fn add_subject(&mut self, id: &str, states: &[Option<u32>], weight: f64, group: Option<u32>) -> Result<()> {
        self.description.has_ids = true;
        self.add_walk(Subject::named(id), states, weight, group)
    }

    pub(super) fn next_subject(&self) -> Subject {
        Subject::numbered(self.sequences.seen.records)
    }

    fn add_walk(&mut self, subject: Subject, states: &[Option<u32>], weight: f64, group: Option<u32>) -> Result<()> {
        let Some(last) = states.iter().rposition(Option::is_some).filter(|_| weight > 0.0) else { return Ok(()) };
        let mut cursor = Cursor::new(subject);
        let contexts = &mut [EMPTY; MAX_ORDER][..self.plan.lag];
        for (time, &state) in (0..).zip(states) {
            self.observe(&mut cursor, contexts, state, Place { time, group, weight }, 1)?;
        }
        self.close(&mut cursor, contexts, last as i64, group)
    }

    /// Counts a sequence's next record, which comes `gap` after the one before.
    #[inline(always)]
    pub(super) fn observe(
        &mut self,
        cursor: &mut Cursor,
        contexts: &mut [u32],
        state: Option<u32>,
        mut place: Place,
        gap: u64,
    ) -> Result<()> {
        let Some(state) = state else {
            cursor.interrupt();
            return Ok(());
        };
        if cursor.is_absorbed {
            self.sequences.left_out.add(place.weight);
            return Ok(());
        }
        if cursor.is_interrupted {
            self.resume(cursor, contexts);
        }
        if self.plan.adds_ends() {
            if cursor.has_begun() {
                // The step to the end has no time of arrival, so every step goes by its time of departure.
                place.time = place.time.saturating_sub_unsigned(gap);
            } else {
                self.open(cursor, contexts, place)?;
            }
        }
        let strand = usize::from(cursor.strand);
        contexts[strand] = self.count(contexts[strand], state, cursor.record(place))?;
        cursor.length = cursor.length.saturating_add(1);
        cursor.stretch = cursor.stretch.saturating_add(1);
        cursor.weight = place.weight;
        cursor.state = state;
        if self.is_absorbing[state as usize] {
            self.absorb(cursor, contexts, place, gap);
        }
        cursor.advance(contexts.len());
        Ok(())
    }

    /// Goes on after a break, which no step crosses.
    #[inline(never)]
    fn resume(&mut self, cursor: &mut Cursor, contexts: &mut [u32]) {
        contexts.fill(EMPTY);
        self.sequences.hidden += cursor.weight;
        self.cut_off(cursor);
        cursor.is_interrupted = false;
    }

    fn cut_off(&mut self, cursor: &mut Cursor) {
        let length = std::mem::take(&mut cursor.stretch);
        if self.plan.lag > 1 {
            self.sequences.follow_up.cut_off(length, cursor.weight);
        }
    }

    /// The start is repeated to fill a whole history, so that a chain of any order has one state to start from.
    #[inline(never)]
    fn open(&mut self, cursor: &mut Cursor, contexts: &mut [u32], place: Place) -> Result<()> {
        let start = self.index(START);
        for _ in 1..self.plan.order {
            contexts[0] = self.grams.extend(contexts[0], start);
        }
        contexts[0] = self.count(contexts[0], start, cursor.record(place))?;
        cursor.advance(contexts.len());
        Ok(())
    }

    #[inline(never)]
    fn absorb(&mut self, cursor: &mut Cursor, contexts: &[u32], place: Place, gap: u64) {
        cursor.is_absorbed = true;
        let (earlier, later) = contexts.split_at(cursor.strand.into());
        let contexts: Vec<u32> = later[1..].iter().chain(earlier).copied().collect();
        if !contexts.is_empty() {
            let Cursor { state, stretch, subject, .. } = *cursor;
            self.sequences.follow_up.absorb(Absorbed { contexts, state, length: stretch, place, gap, subject });
        }
    }

    /// Ends a sequence whose last state was at this time.
    #[inline]
    pub(super) fn close(
        &mut self,
        cursor: &mut Cursor,
        contexts: &mut [u32],
        time: i64,
        group: Option<u32>,
    ) -> Result<()> {
        if !cursor.has_begun() {
            return Ok(());
        }
        self.sequences.seen.add(cursor.weight);
        if cursor.is_absorbed {
            return Ok(());
        }
        self.sequences.endings.add(cursor.state, time, cursor.length, cursor.weight);
        if self.plan.adds_ends() {
            let end = self.index(END);
            cursor.is_interrupted = false;
            self.observe(cursor, contexts, Some(end), Place { time, group, weight: cursor.weight }, 0)?;
        } else {
            self.cut_off(cursor);
        }
        Ok(())
    }
}
