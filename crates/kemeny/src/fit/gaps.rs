//! What the gaps between a log's events say about its step and its order.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::clock::{UNITS, Unit};
use super::saved::{pairs, sorted};
use super::{Clock, Spacing};
use crate::error::invalid;
use crate::{Result, StepLength};

/// A log with more different spans than this is no panel of a few waves.
const MOST_SPANS: usize = 1024;
/// So many different sizes of gap are counted. Another that comes twice running takes the place of the rarest.
const MOST_SIZES: usize = 1024;
/// A gap that does not divide all the others must occur this often to be the step, and not a coincidence.
const CONVINCING_GAPS: u64 = 5;
/// A series needs so many equal gaps for two states at one time to be a contradiction, and not two events.
const REGULAR_GAPS: u64 = 3;
/// Fewer rows out of order than this are stragglers, and do not make a log shuffled.
const STRAGGLERS: u64 = 10;

/// The gaps of a log.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Gaps {
    clock: Clock,
    /// How many gaps are above zero.
    pub count: u64,
    /// How many events have the time of the one before.
    pub ties: u64,
    /// How many of those have another state than the one before, so that their order matters.
    pub tied_changes: u64,
    /// How many events came after a later one of their sequence.
    pub falls: u64,
    /// For each unit, the gaps that are a whole number of it.
    sizes: [Sizes; 3],
    /// How many gaps run from each time to each other, until there are too many kinds.
    #[serde(with = "pairs")]
    spans: HashMap<(i64, i64), u64>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Sizes {
    count: u64,
    #[serde(with = "pairs")]
    by_size: HashMap<u64, u64>,
    /// The latest size for which there was no room.
    passed_over: u64,
}

impl Sizes {
    #[inline]
    fn note(&mut self, size: u64) {
        self.count += 1;
        if let Some(count) = self.by_size.get_mut(&size) {
            *count += 1;
        } else if self.by_size.len() < MOST_SIZES {
            self.by_size.insert(size, 1);
        } else if std::mem::replace(&mut self.passed_over, size) == size {
            let rarest = self.by_size.iter().map(|(&size, &count)| (count, size)).min();
            self.by_size.remove(&rarest.map_or(0, |(_, size)| size));
            self.by_size.insert(size, 2);
        }
    }

    fn count_of(&self, is_counted: impl Fn(u64) -> bool) -> u64 {
        self.by_size.iter().filter(|&(&size, _)| is_counted(size)).map(|(_, count)| count).sum()
    }
}

impl Gaps {
    pub(super) fn new(clock: Clock) -> Self {
        Self {
            clock,
            count: 0,
            ties: 0,
            tied_changes: 0,
            falls: 0,
            sizes: Default::default(),
            spans: HashMap::default(),
        }
    }

    /// Notes a gap above zero.
    #[inline]
    pub(super) fn note(&mut self, earlier: i64, later: i64) {
        self.count += 1;
        for (sizes, unit) in self.sizes.iter_mut().zip(UNITS) {
            if let Some(size) = self.clock.gap(unit, earlier, later) {
                sizes.note(size);
            }
        }
        if self.spans.len() <= MOST_SPANS {
            *self.spans.entry((earlier, later)).or_default() += 1;
        }
    }

    /// Adds the gaps of another part of the same log.
    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.ties += other.ties;
        self.tied_changes += other.tied_changes;
        self.falls += other.falls;
        for (ours, theirs) in self.sizes.iter_mut().zip(&other.sizes) {
            ours.count += theirs.count;
            for (&size, count) in &theirs.by_size {
                *ours.by_size.entry(size).or_default() += count;
            }
        }
        for (&span, count) in &other.spans {
            *self.spans.entry(span).or_default() += count;
        }
    }

    /// The least of the commonest gaps in a unit, and how many there are of it.
    fn commonest_in(&self, unit: Unit) -> (Spacing, u64) {
        let sizes = &self.sizes[unit as usize];
        let size = sorted(&sizes.by_size).into_iter().rev().max_by_key(|&(_, count)| count).map_or(0, |(size, _)| size);
        let spacing = Spacing { clock: self.clock, unit, size, allows_ties: true };
        (spacing, sizes.count_of(|size| spacing.is_size(size)))
    }

    /// The commonest gap, in the largest unit that serves as well as any, and how many there are of it.
    fn commonest(&self) -> (Spacing, u64) {
        let by_unit = UNITS.into_iter().rev().map(|unit| self.commonest_in(unit));
        by_unit.max_by_key(|&(_, count)| count).expect("there are units")
    }

    /// A series has few records at the same time as the one before.
    fn has_few_ties(&self) -> bool {
        10 * self.ties < self.count
    }

    /// The step of a regular series that has other gaps too.
    ///
    /// # Errors
    /// If the series is only partly regular.
    pub fn settle(&self) -> Result<Option<Spacing>> {
        let (spacing, equal) = self.commonest();
        if equal == self.count {
            return Ok(None);
        }
        let multiples = self.sizes[spacing.unit as usize].count_of(|size| size.is_multiple_of(spacing.size));
        if 2 * equal < self.count || (multiples < self.count && equal < CONVINCING_GAPS) {
            self.refuse_uneven_waves()?;
            return Ok(None);
        }
        if 10 * equal < 9 * self.count {
            self.refuse_uneven_waves()?;
            invalid!(
                "{equal} of the {} gaps in time are {spacing}, and the others differ. Use `step={spacing}` if another \
                 gap breaks a sequence, or `step=any` if none does",
                self.count
            );
        }
        Ok(Some(spacing))
    }

    /// A panel's ids share a few times, and mostly go from one of them to the next.
    fn refuse_uneven_waves(&self) -> Result<()> {
        if self.spans.len() > MOST_SPANS || !self.has_few_ties() {
            return Ok(());
        }
        let mut waves: Vec<i64> = self.spans.keys().flat_map(|&(earlier, later)| [earlier, later]).collect();
        waves.sort_unstable();
        waves.dedup();
        let to_next_wave: u64 = waves.array_windows().filter_map(|&[a, b]| self.spans.get(&(a, b))).sum();
        if 2 * to_next_wave < self.count || to_next_wave < 2 * (waves.len() as u64 - 1) {
            return Ok(());
        }
        let fits_all = |&unit: &Unit| self.sizes[unit as usize].count == self.count;
        let (commonest, _) = self.commonest_in(UNITS.into_iter().find(fits_all).unwrap_or(Unit::Ticks));
        if waves.array_windows().all(|&[a, b]| commonest.joins(a, b)) {
            return Ok(());
        }
        let shown: Vec<String> = waves.iter().take(6).map(|&wave| self.clock.show(wave)).collect();
        invalid!(
            "the ids share {} times ({}{}) that are unevenly spaced, so the steps of this panel differ in length. Use \
             `step={commonest}` to count only the gaps of that length, or `step=any` if each gap is one step",
            waves.len(),
            shown.join(", "),
            if waves.len() > shown.len() { ", …" } else { "" },
        )
    }

    /// The step, if the log is a regular series in which some time has two records.
    pub fn step_despite_ties(&self) -> Option<Spacing> {
        let (spacing, equal) = self.commonest();
        let is_regular = equal > 0 && 10 * equal >= 9 * self.count;
        let has_repeats = self.ties > self.tied_changes;
        (is_regular && self.ties > 0 && (has_repeats || equal >= REGULAR_GAPS)).then_some(spacing)
    }

    /// Fails if the order of the rows cannot be trusted to give the order of events at the same time.
    pub fn check_order_of_ties(&self) -> Result<()> {
        let is_newest_first = self.falls > 0 && 10 * self.falls >= 9 * self.count;
        let is_shuffled = self.falls >= STRAGGLERS && 4 * self.falls >= self.count;
        let do_ties_matter = 100 * self.tied_changes >= self.count;
        if self.tied_changes > 0 && (is_newest_first || (is_shuffled && do_ties_matter)) {
            invalid!(
                "the rows are not oldest first, and {} of them have the time of another state in their sequence, so \
                 their order is unknown. Use `ties=reverse` if the later of two such events is written first, or \
                 `ties=file` if the earlier is",
                self.tied_changes
            );
        }
        Ok(())
    }

    /// What one step is, if the gaps that break a sequence are those other than `spacing`. Nothing if there are no gaps.
    pub fn step(&self, spacing: Option<Spacing>) -> Option<StepLength> {
        if let Some(stated) = spacing.filter(|spacing| !spacing.allows_ties) {
            return Some(stated.length());
        }
        let (commonest, equal) = self.commonest();
        let regular = spacing.or((equal == self.count).then_some(commonest)).filter(|_| self.has_few_ties());
        (self.count + self.ties > 0).then(|| regular.map_or(StepLength::EVENT, |spacing| spacing.length()))
    }
}
