//! All that a fit needs of the data, in memory that follows the states and not the rows.

use foldhash::HashMap;

use super::Clock;
use super::grams::{EMPTY, Grams};
use crate::error::invalid;
use crate::{Labels, Result, memory};

/// The most for an order or a lag.
const MAX_ORDER: usize = 100;
/// Times are kept apart until there are this many counts by time. They are then pooled into no fewer than 8 periods.
const TIME_CELLS: usize = 1 << 14;
const PERIODS: u64 = 16;

/// What is counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Plan {
    /// How many past states the next one depends on.
    pub order: usize,
    /// The highest order that AIC and BIC compare. It is at least one above `order`.
    pub max_order: usize,
    /// How many observations make one step.
    pub lag: usize,
    /// Keep a table for each time.
    pub by_time: bool,
}

impl Default for Plan {
    fn default() -> Self {
        Self { order: 1, max_order: 0, lag: 1, by_time: false }
    }
}

/// Counts of transitions. Files and partitions can be counted apart, and [merged](Self::merge).
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
#[serde(into = "super::saved::Saved", try_from = "super::saved::Saved")]
pub struct Counts {
    pub(super) plan: Plan,
    pub(super) labels: Labels,
    pub(super) groups: Labels,
    pub(super) grams: Grams,
    /// Transitions by their run and their period, which is the time of arrival without its low `shift` bits.
    pub(super) by_period: HashMap<(u32, i64), f64>,
    pub(super) clock: Clock,
    pub(super) shift: u32,
    pub(super) times: (i64, i64),
    pub(super) by_group: HashMap<(u32, u32), f64>,
}

/// Where a sequence stands.
#[derive(Debug, Clone, Copy)]
pub(super) struct Place {
    pub time: i64,
    pub group: Option<u32>,
    pub weight: f64,
}

impl Counts {
    /// No counts yet.
    pub fn new(plan: Plan) -> Result<Self> {
        for (name, value) in [("order", plan.order), ("lag", plan.lag), ("highest order", plan.max_order.max(1))] {
            if !(1..=MAX_ORDER).contains(&value) {
                invalid!("the {name} is from 1 to {MAX_ORDER}, not {value}");
            }
        }
        let (plan, times) = (Plan { max_order: plan.max_order.max(plan.order + 1), ..plan }, (i64::MAX, i64::MIN));
        let (labels, groups, grams, by_period, by_group) = Default::default();
        Ok(Self { plan, labels, groups, grams, by_period, clock: Clock::Whole, shift: 0, times, by_group })
    }

    /// The index of the state with this label. States keep the order of these calls, unless all are numbers.
    #[inline]
    pub fn state(&mut self, label: &str) -> u32 {
        self.labels.index(label)
    }

    /// What is counted.
    pub fn plan(&self) -> Plan {
        self.plan
    }

    /// How many groups there are.
    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// The labels met so far.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The index of the group with this label.
    pub fn group(&mut self, label: &str) -> u32 {
        self.groups.index(label)
    }

    /// Counts one sequence of labels.
    pub fn add_labels<'a>(&mut self, labels: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let states: Vec<_> = labels.into_iter().map(|label| Some(self.state(label))).collect();
        self.add_sequence(&states, 1.0, None)
    }

    /// Counts one sequence `weight` times. A missing state breaks it.
    pub fn add_sequence(&mut self, states: &[Option<u32>], weight: f64, group: Option<u32>) -> Result<()> {
        if weight <= 0.0 {
            return Ok(());
        }
        let contexts = &mut [EMPTY; MAX_ORDER][..self.plan.lag];
        for (time, &state) in (0..).zip(states) {
            self.observe(contexts, state, Place { time, group, weight })?;
        }
        Ok(())
    }

    /// Counts a transition that was seen so often, with nothing known of what came before.
    pub fn add_transition(&mut self, from: u32, to: u32, count: f64, group: Option<u32>) -> Result<()> {
        if self.plan.order > 1 || self.plan.lag > 1 {
            invalid!("counts of single steps allow no --order or --lag");
        }
        let context = self.grams.extend(EMPTY, from);
        if count > 0.0 { self.count(context, to, Place { time: 0, group, weight: count }).map(drop) } else { Ok(()) }
    }

    /// `contexts` holds the recent past of each of a sequence's `lag` strands, beginning with the one now due.
    #[inline]
    pub(super) fn observe(&mut self, contexts: &mut [u32], state: Option<u32>, place: Place) -> Result<()> {
        match state {
            Some(state) => contexts[0] = self.count(contexts[0], state, place)?,
            None => contexts.fill(EMPTY),
        }
        if contexts.len() > 1 {
            contexts.rotate_left(1);
        }
        Ok(())
    }

    /// Returns the next context.
    #[inline(always)]
    pub(super) fn count(&mut self, context: u32, state: u32, place: Place) -> Result<u32> {
        if self.grams.all.len() == self.grams.all.capacity() {
            memory::require(200.0 * self.grams.all.len() as f64, || {
                "counting so many different runs of states".into()
            })?;
        }
        let gram = self.grams.extend(context, state);
        self.grams.all[gram as usize].count += place.weight;
        let length = self.grams[gram].length as usize;
        if length > self.plan.order {
            let mut transition = gram;
            for _ in self.plan.order + 1..length {
                transition = self.grams[transition].suffix;
            }
            self.times = (self.times.0.min(place.time), self.times.1.max(place.time));
            *self.by_period.entry((transition, place.time >> self.shift)).or_default() += place.weight;
            if let Some(group) = place.group {
                *self.by_group.entry((transition, group)).or_default() += place.weight;
            }
            self.pool_times();
        }
        Ok(if length > self.plan.max_order { self.grams[gram].suffix } else { gram })
    }

    /// The outcome depends on what was counted, and not on the order in which it was.
    #[inline]
    fn pool_times(&mut self) {
        while self.by_period.len() > TIME_CELLS
            && (self.times.1 >> self.shift).abs_diff(self.times.0 >> self.shift) >= PERIODS
            && !self.plan.by_time
        {
            self.widen_periods(self.shift + 1);
        }
    }

    #[cold]
    fn widen_periods(&mut self, shift: u32) {
        let mut cells: Vec<_> = self.by_period.drain().collect();
        // Sums of fractional weights depend on their order.
        if cells.iter().any(|(_, count)| count.fract() != 0.0) {
            cells.sort_unstable_by_key(|&(cell, _)| cell);
        }
        for ((gram, period), count) in cells {
            *self.by_period.entry((gram, period >> (shift - self.shift))).or_default() += count;
        }
        self.shift = shift;
    }

    /// Adds the counts of other sequences. States and groups are matched by label.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if self.plan != other.plan {
            invalid!("only counts of the same order and lag can be joined");
        }
        if self.by_period.is_empty() {
            self.clock = other.clock;
        } else if self.clock != other.clock && !other.by_period.is_empty() {
            invalid!("only counts whose times are of one kind can be joined");
        }
        let states: Vec<u32> = other.labels.iter().map(|label| self.state(label)).collect();
        let groups: Vec<u32> = other.groups.iter().map(|label| self.group(label)).collect();
        let mut grams = vec![EMPTY];
        for gram in &other.grams.all[1..] {
            let ours = self.grams.extend(grams[gram.prefix as usize], states[gram.last as usize]);
            self.grams.all[ours as usize].count += gram.count;
            grams.push(ours);
        }
        self.widen_periods(self.shift.max(other.shift));
        self.times = (self.times.0.min(other.times.0), self.times.1.max(other.times.1));
        for ((gram, period), count) in sorted(&other.by_period) {
            *self.by_period.entry((grams[gram as usize], period >> (self.shift - other.shift))).or_default() += count;
        }
        for (&(gram, group), count) in &other.by_group {
            *self.by_group.entry((grams[gram as usize], groups[group as usize])).or_default() += count;
        }
        self.pool_times();
        Ok(())
    }
}

pub(super) fn sorted<K: Copy + Ord>(cells: &HashMap<K, f64>) -> Vec<(K, f64)> {
    let mut cells: Vec<_> = cells.iter().map(|(&key, &count)| (key, count)).collect();
    cells.sort_unstable_by_key(|&(key, _)| key);
    cells
}
