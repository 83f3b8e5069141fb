//! Following one sequence from its start to its end, or to an absorbing state.

use serde::{Deserialize, Serialize};

use super::counts::Record;
use super::endings::Endings;
use super::grams::EMPTY;
use super::plan::MAX_ORDER;
use super::subjects::Subject;
use super::tallies::Place;
use super::{Counts, END, START};
use crate::Result;

const MISSING: u32 = u32::MAX;

/// How far a sequence has been counted. Beside it go its contexts: the recent past of each of its `lag` strands.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cursor {
    /// The time of the latest record, as the reader of the sequence keeps it.
    pub time: i64,
    /// The weight and the state of that record.
    weight: f64,
    state: u32,
    length: u32,
    /// The strand that the next record belongs to.
    strand: u8,
    subject: Subject,
    is_absorbed: bool,
}

impl Cursor {
    pub fn new(subject: Subject) -> Self {
        Self { time: 0, weight: 0.0, state: MISSING, length: 0, strand: 0, subject, is_absorbed: false }
    }

    #[inline(always)]
    pub fn has_begun(&self) -> bool {
        self.length > 0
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
    absorbed: Vec<Absorbed>,
}

/// At a lag, a sequence that was absorbed while its other strands had a step under way.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Absorbed {
    /// Of the strands that were due 1, 2, … observations later.
    contexts: Vec<u32>,
    state: u32,
    place: Place,
    /// The time since the observation before.
    gap: u64,
    subject: Subject,
}

impl Sequences {
    /// The lists have our number for each of the other's states, runs and groups.
    pub fn merge(&mut self, other: &Self, states: &[u32], runs: &[u32], groups: &[u32]) {
        self.seen.merge(other.seen);
        self.left_out.merge(other.left_out);
        self.endings.merge(&other.endings, states);
        self.absorbed.extend(other.absorbed.iter().map(|absorbed| Absorbed {
            contexts: absorbed.contexts.iter().map(|&run| runs[run as usize]).collect(),
            state: states[absorbed.state as usize],
            place: Place { group: absorbed.place.group.map(|group| groups[group as usize]), ..absorbed.place },
            ..*absorbed
        }));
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

    /// The same for a sequence with an id. What is found of the differences between subjects then does not depend on
    /// their order.
    pub fn add_subject(&mut self, id: &str, states: &[Option<u32>], weight: f64, group: Option<u32>) -> Result<()> {
        self.description.has_ids = true;
        self.add_walk(Subject::named(id), states, weight, group)
    }

    pub(super) fn next_subject(&self) -> Subject {
        Subject::numbered(self.sequences.seen.records)
    }

    fn add_walk(&mut self, subject: Subject, states: &[Option<u32>], weight: f64, group: Option<u32>) -> Result<()> {
        let (Some(first), Some(last), true) =
            (states.iter().position(Option::is_some), states.iter().rposition(Option::is_some), weight > 0.0)
        else {
            return Ok(());
        };
        let mut cursor = Cursor::new(subject);
        let contexts = &mut [EMPTY; MAX_ORDER][..self.plan.lag];
        for (time, &state) in (first as i64..).zip(&states[first..=last]) {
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
        place: Place,
        gap: u64,
    ) -> Result<()> {
        if cursor.is_absorbed {
            self.sequences.left_out.add(if state.is_some() { place.weight } else { 0.0 });
            return Ok(());
        }
        if !cursor.has_begun() && self.plan.adds_ends() {
            self.open(cursor, contexts, place)?;
        }
        cursor.length = cursor.length.saturating_add(1);
        cursor.weight = place.weight;
        cursor.state = state.unwrap_or(MISSING);
        if let Some(state) = state {
            let strand = usize::from(cursor.strand);
            contexts[strand] = self.count(contexts[strand], state, cursor.record(place))?;
            if self.is_absorbing[state as usize] {
                self.absorb(cursor, contexts, place, gap);
            }
        } else {
            contexts.fill(EMPTY);
        }
        cursor.advance(contexts.len());
        Ok(())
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
            self.sequences.absorbed.push(Absorbed {
                contexts,
                state: cursor.state,
                place,
                gap,
                subject: cursor.subject,
            });
        }
    }

    /// Ends a sequence whose last record was at this time.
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
        if cursor.is_absorbed || cursor.state == MISSING {
            return Ok(());
        }
        self.sequences.endings.add(cursor.state, time, cursor.length, cursor.weight);
        if self.plan.adds_ends() {
            let end = self.index(END);
            self.observe(cursor, contexts, Some(end), Place { time, group, weight: cursor.weight }, 0)?;
        }
        Ok(())
    }

    /// Finishes the steps that were under way when their sequences were absorbed. Without them, a step of 12 months
    /// would count only the defaults of its last month.
    ///
    /// A sequence that is not absorbed shows such a step only if its record lasts. So that both kinds weigh the same,
    /// a step is left out if it ends after the data, and otherwise counts by the chance that a record lasts so long.
    pub(super) fn finish_absorbed(&mut self) {
        let absorbed = std::mem::take(&mut self.sequences.absorbed);
        let endings = &self.sequences.endings;
        let mut last_time = None;
        let mut dropout = 0.0;
        if !self.plan.adds_ends() && !absorbed.is_empty() {
            last_time = endings.latest.mark.filter(|&last| absorbed.iter().all(|own| own.place.time <= last));
            let early: f64 = (0..self.labels.len() as u32).map(|state| endings.early(state)).sum();
            dropout = early / self.all.by_run.iter().sum::<f64>();
        }
        for Absorbed { contexts, state, place, gap, subject } in absorbed {
            let steps_left = last_time.map_or(f64::INFINITY, |last| last.abs_diff(place.time) as f64 / gap as f64);
            for (steps, context) in (1..).zip(contexts) {
                if context == EMPTY || f64::from(steps) > steps_left.round() {
                    continue;
                }
                let run = self.grams.extend(context, state);
                let gram = self.grams[run];
                let lasting = (1.0 - dropout).powi(steps);
                let time = place.time.saturating_add((gap as i64).saturating_mul(steps.into()));
                self.all.add(run, gram.transition, Place { time, weight: place.weight * lasting, ..place });
                self.design.add_to_subjects(run, gram, Some(subject), place.weight, lasting);
            }
        }
    }
}
