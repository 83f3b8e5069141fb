//! Transitions by when they happened, in bounded memory.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::saved::{pairs, sorted};

/// Times are kept apart until there are this many counts by time.
const TIME_CELLS: usize = 1 << 14;
/// Pooling stops at this many periods that hold anything, so that a stray date does not merge all the others.
const PERIODS: usize = 16;
/// So many periods of the first so many runs can be counted without hashing.
const SLOTS: usize = 32;
const SLOTTED_RUNS: usize = 1 << 15;

/// A period is a time without its low `shift` bits. What is pooled depends on what was counted, and not on its order.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Periods {
    /// By the transition's run and the period of its arrival.
    #[serde(rename = "by_period", with = "pairs")]
    cells: HashMap<(u32, i64), f64>,
    shift: u32,
    /// Whether every time keeps its own counts.
    #[serde(default)]
    pub is_unpooled: bool,
    /// Pooling is tried again once there are more cells than this.
    #[serde(skip)]
    room: usize,
    #[serde(skip)]
    pending: Pending,
}

/// Single counts that have not been entered among the cells yet. A period has one slot, unless another has taken it.
#[derive(Debug, Clone, Default)]
struct Pending {
    periods: [Option<i64>; SLOTS],
    /// By run and slot.
    counts: Vec<[u16; SLOTS]>,
}

impl Pending {
    /// Returns false if there is no room.
    #[inline(always)]
    fn add(&mut self, run: usize, period: i64) -> bool {
        let slot = period as usize % SLOTS;
        if run >= SLOTTED_RUNS || *self.periods[slot].get_or_insert(period) != period {
            return false;
        }
        if run >= self.counts.len() {
            self.counts.resize(run + 1, [0; SLOTS]);
        }
        let count = &mut self.counts[run][slot];
        count.checked_add(1).map(|sum| *count = sum).is_some()
    }

    fn cells(&self) -> impl Iterator<Item = ((u32, i64), f64)> {
        (0..).zip(&self.counts).flat_map(move |(run, counts)| {
            let filled = self.periods.iter().zip(counts).filter(|&(_, &count)| count > 0);
            filled.filter_map(move |(&period, &count)| Some(((run, period?), count.into())))
        })
    }
}

/// The period that parts the transitions most nearly into halves.
pub(super) struct Halves {
    pub last_early: i64,
    /// The share of the transitions on the smaller side.
    pub smaller_share: f64,
    /// The first and last time of the period that holds the median, if it pools several.
    pub middle: Option<[i64; 2]>,
}

impl Periods {
    pub fn new(is_unpooled: bool) -> Self {
        Self { is_unpooled, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty() && self.pending.counts.is_empty()
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline(always)]
    pub fn add(&mut self, transition: u32, time: i64, count: f64) {
        let period = time >> self.shift;
        if count == 1.0 && self.pending.add(transition as usize, period) {
            return;
        }
        *self.cells.entry((transition, period)).or_default() += count;
        if self.cells.len() > self.room {
            self.pool();
        }
    }

    fn enter_pending(&mut self) {
        for (cell, count) in std::mem::take(&mut self.pending).cells() {
            *self.cells.entry(cell).or_default() += count;
        }
    }

    /// Enters all counts, and widens the periods as far as is needed. It must come before they are read.
    #[cold]
    pub fn pool(&mut self) {
        self.enter_pending();
        while !self.is_unpooled && self.cells.len() > TIME_CELLS && self.has_many_periods() {
            self.widen(self.shift + 1);
        }
        self.room = TIME_CELLS.max(self.cells.len() / 4 * 5);
    }

    fn has_many_periods(&self) -> bool {
        let mut periods = HashSet::default();
        self.cells.keys().any(|&(_, period)| periods.insert(period) && periods.len() > PERIODS)
    }

    fn widen(&mut self, shift: u32) {
        let mut cells: Vec<_> = self.cells.drain().collect();
        // Sums of fractional weights depend on their order.
        if cells.iter().any(|(_, count)| count.fract() != 0.0) {
            cells.sort_unstable_by_key(|&(cell, _)| cell);
        }
        for ((transition, period), count) in cells {
            *self.cells.entry((transition, period >> (shift - self.shift))).or_default() += count;
        }
        self.shift = shift;
    }

    /// `runs` has our number for each of the other's runs.
    pub fn merge(&mut self, other: &Self, runs: &[u32]) {
        self.enter_pending();
        if other.shift > self.shift {
            self.widen(other.shift);
        }
        for ((transition, period), count) in sorted(&other.cells).into_iter().chain(other.pending.cells()) {
            let cell = (runs[transition as usize], period >> (self.shift - other.shift));
            *self.cells.entry(cell).or_default() += count;
        }
        self.pool();
    }

    /// Each transition's run, period and count, in order of time.
    pub fn in_order(&self) -> Vec<((u32, i64), f64)> {
        let mut cells: Vec<_> = self.cells.iter().map(|(&cell, &count)| (cell, count)).collect();
        cells.sort_unstable_by_key(|&((run, period), _)| (period, run));
        cells
    }

    /// The halves of the runs that are compared. Nothing if none of those was counted.
    pub fn halves(&self, is_compared: impl Fn(u32) -> bool) -> Option<Halves> {
        let mut so_far = 0.0;
        let mut running_totals = Vec::new();
        let mut cells = self.in_order();
        cells.retain(|&((run, _), _)| is_compared(run));
        for period in cells.chunk_by(|a, b| a.0.1 == b.0.1) {
            so_far += period.iter().map(|(_, count)| count).sum::<f64>();
            running_totals.push((period[0].0.1, so_far));
        }
        let half = so_far / 2.0;
        let &(last_early, early) =
            running_totals.iter().min_by(|a, b| (a.1 - half).abs().total_cmp(&(b.1 - half).abs()))?;
        let &(median, _) = running_totals.iter().find(|&&(_, total)| total >= half)?;
        let first = median << self.shift;
        Some(Halves {
            last_early,
            smaller_share: early.min(so_far - early) / so_far,
            middle: (self.shift > 0).then(|| [first, first.saturating_add((1 << self.shift) - 1)]),
        })
    }
}
