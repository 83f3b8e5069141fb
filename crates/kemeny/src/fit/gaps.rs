//! What the gaps between a log's events say about its step.

use dashu_base::Gcd;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::clock::{UNITS, Unit};
use super::saved::{pairs, sorted};
use super::{Clock, Spacing};
use crate::error::invalid;
use crate::{Result, StepLength};

/// A log with more different spans than this is no panel of a few waves.
const MOST_SPANS: usize = 1024;

/// The gaps of a log. The commonest one makes the step only if it divides all others, and so is the least.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Gaps {
    clock: Clock,
    /// How many gaps are above zero, and how many are zero.
    count: u64,
    ties: u64,
    /// By unit, while every gap is a whole number of it: the gaps' common divisor, and how many equal it.
    divisors: [Option<(u64, u64)>; 3],
    /// How many gaps run from each time to each other, until there are too many kinds.
    #[serde(with = "pairs")]
    spans: HashMap<(i64, i64), u64>,
}

impl Gaps {
    pub(super) fn new(clock: Clock) -> Self {
        Self { clock, count: 0, ties: 0, divisors: [Some((0, 0)); 3], spans: HashMap::default() }
    }

    #[inline]
    pub(super) fn note(&mut self, earlier: i64, later: i64) {
        if earlier == later {
            self.ties += 1;
            return;
        }
        self.count += 1;
        for (slot, unit) in self.divisors.iter_mut().zip(UNITS) {
            *slot = slot.and_then(|known| Some(join(known, (self.clock.gap(unit, earlier, later)?, 1))));
        }
        if self.spans.len() <= MOST_SPANS {
            *self.spans.entry((earlier, later)).or_default() += 1;
        }
    }

    /// The gaps of two parts of one log.
    pub fn merge(mut self, other: Self) -> Self {
        self.divisors = std::array::from_fn(|unit| Some(join(self.divisors[unit]?, other.divisors[unit]?)));
        self.count += other.count;
        self.ties += other.ties;
        for (span, count) in other.spans {
            *self.spans.entry(span).or_default() += count;
        }
        self
    }

    /// The gaps' common divisor in the largest unit that they all fit, and how many equal it.
    fn divisor(&self) -> (Spacing, u64) {
        let found = UNITS.into_iter().zip(self.divisors).find_map(|(unit, found)| Some((unit, found?)));
        let (unit, (size, equal)) = found.unwrap_or((Unit::Ticks, (0, 0)));
        (Spacing { clock: self.clock, unit, size, allows_ties: true }, equal)
    }

    /// A series has few records at the same time as the one before.
    fn has_few_ties(&self) -> bool {
        10 * self.ties < self.count
    }

    /// The step of a regular series that has longer gaps too. It is an error if the series is only partly regular.
    pub fn settle(&self) -> Result<Option<Spacing>> {
        let (spacing, equal) = self.divisor();
        if equal == self.count {
            return Ok(None);
        }
        if 2 * equal < self.count {
            self.refuse_uneven_waves(spacing)?;
            return Ok(None);
        }
        if 10 * equal < 9 * self.count {
            invalid!(
                "{equal} of the {} gaps in time are {spacing}, and the others are longer. Use `step={spacing}` if a longer \
                 gap breaks a sequence, or `step=any` if none does",
                self.count
            );
        }
        Ok(Some(spacing))
    }

    /// A panel's ids share a few times, and mostly go from one of them to the next.
    fn refuse_uneven_waves(&self, divisor: Spacing) -> Result<()> {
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
        let mut by_size = HashMap::<u64, u64>::default();
        for (&(earlier, later), count) in &self.spans {
            *by_size.entry(self.clock.gap(divisor.unit, earlier, later).unwrap_or(0)).or_default() += count;
        }
        let commonest = sorted(&by_size).into_iter().rev().max_by_key(|&(_, count)| count).map_or(0, |(size, _)| size);
        let shown: Vec<String> = waves.iter().take(6).map(|&wave| self.clock.show(wave)).collect();
        invalid!(
            "the ids share {} times ({}{}) that are unevenly spaced, so the steps of this panel differ in length. Use \
             `step={}` to count only the gaps of that length, or `step=any` if each gap is one step",
            waves.len(),
            shown.join(", "),
            if waves.len() > shown.len() { ", …" } else { "" },
            Spacing { size: commonest, ..divisor }
        )
    }

    /// What one step is, if the gaps that break a sequence are those other than `spacing`. Nothing if there are no gaps.
    pub fn step(&self, spacing: Option<Spacing>) -> Option<StepLength> {
        if let Some(stated) = spacing.filter(|spacing| !spacing.allows_ties) {
            return Some(stated.length());
        }
        let (divisor, equal) = self.divisor();
        let regular = spacing.or((equal == self.count).then_some(divisor)).filter(|_| self.has_few_ties());
        (self.count + self.ties > 0).then(|| regular.map_or(StepLength::EVENT, |spacing| spacing.length()))
    }
}

#[inline]
fn join(first: (u64, u64), second: (u64, u64)) -> (u64, u64) {
    let divisor = if second.0.is_multiple_of(first.0) { first.0 } else { first.0.gcd(second.0) };
    let equal = |(gap, count): (u64, u64)| if gap == divisor { count } else { 0 };
    (divisor, equal(first) + equal(second))
}
