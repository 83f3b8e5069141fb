//! Counting sequences of whole numbers. Where they take few values, their runs are counted in a plain array.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Counts;
use super::counts::Record;
use super::grams::EMPTY;
use super::sequence::Cursor;
use super::tallies::Place;
use crate::vector::vectorised;
use crate::{Result, Settings};

const MOST_CELLS: usize = 1 << 22;
/// A sequence is shared among threads in parts of this length, which an array of `u32` can count.
const PART: usize = 1 << 23;
const STRETCH: usize = 256;
const LONG: usize = 1 << 17;

/// An array with a cell for each run of `length` values from `least` on.
#[derive(Clone, Copy)]
struct Runs {
    least: i64,
    range: usize,
    length: usize,
}

impl Counts {
    /// Counts a sequence whose states are labelled by these numbers.
    pub fn add_integers<T: Copy + Into<i64> + Sync>(&mut self, sequence: &[T], settings: &Settings) -> Result<()> {
        let plan = &self.plan;
        if sequence.len() >= LONG && plan.lag == 1 && !plan.by_time && !plan.adds_ends() && plan.absorbing.is_empty() {
            // A sample nearly always shows the range, which saves a pass.
            for stride in [sequence.len() / 4096, 1] {
                let values = (0..sequence.len() / stride)
                    .into_par_iter()
                    .map(|at| sequence[at * stride].into())
                    .map(|value| (value, value));
                let (least, most) = values.reduce(|| (i64::MAX, i64::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)));
                let runs = Runs {
                    least,
                    range: most.abs_diff(least).saturating_add(1) as usize,
                    length: self.plan.max_order + 1,
                };
                if runs.cells() > MOST_CELLS {
                    break;
                }
                if self.add_few(sequence, runs)? {
                    return Ok(());
                }
            }
        }
        let mut known = HashMap::default();
        let mut cursor = Cursor::new(self.next_subject());
        let mut contexts = vec![EMPTY; self.plan.lag];
        for (time, &value) in (0..).zip(sequence) {
            let state = *known.entry(value.into()).or_insert_with_key(|value| self.state(&value.to_string()));
            self.observe(&mut cursor, &mut contexts, Some(state), Place { time, group: None, weight: 1.0 }, 1)?;
            if time % (1 << 20) == 1 << 19 {
                settings.progress("counting", time as f64 / sequence.len() as f64)?;
            }
        }
        self.close(&mut cursor, &mut contexts, sequence.len() as i64 - 1, None)
    }

    /// Counts nothing, and says so, if a value is outside the range.
    fn add_few<T: Copy + Into<i64> + Sync>(&mut self, sequence: &[T], runs: Runs) -> Result<bool> {
        let Runs { least, range, .. } = runs;
        let past = runs.length - 1;
        let middle = (sequence.len() + self.plan.order) / 2;
        let halves = [past..middle, middle..sequence.len()];
        let count_half = |half: std::ops::Range<usize>| {
            let parts = half.clone().into_par_iter().step_by(PART);
            let tables = parts.map(|first| runs.count(&sequence[first - past..half.end.min(first + PART)]));
            let widened = tables.map(|table| Some(table?.into_iter().map(f64::from).collect::<Vec<_>>()));
            widened.reduce_with(|a, b| Some(a?.iter().zip(b?).map(|(a, b)| a + b).collect()))?
        };
        let (Some(early), Some(late)) = rayon::join(|| count_half(halves[0].clone()), || count_half(halves[1].clone()))
        else {
            return Ok(false);
        };
        let mut states = vec![None; range];
        let mut state = |counts: &mut Self, offset: usize| {
            *states[offset].get_or_insert_with(|| counts.state(&(least + offset as i64).to_string()))
        };
        let subject = Some(self.next_subject());
        let record = |time: usize, times: f64| Record {
            place: Place { time: time as i64, group: None, weight: 1.0 },
            subject,
            is_first_strand: true,
            times,
        };
        let mut context = EMPTY;
        for (time, &value) in sequence[..past].iter().enumerate() {
            let opening = state(self, (value.into() - least) as usize);
            context = self.count(context, opening, record(time, 1.0))?;
        }
        for (table, half) in [early, late].into_iter().zip(halves) {
            for (history, weights) in
                table.chunks(range).enumerate().filter(|(_, row)| row.iter().any(|&count| count > 0.0))
            {
                let context = (0..past as u32).rev().fold(EMPTY, |gram, digit| {
                    let state = state(self, history / range.pow(digit) % range);
                    self.grams.extend(gram, state)
                });
                for (next, &weight) in weights.iter().enumerate().filter(|&(_, &count)| count > 0.0) {
                    let next = state(self, next);
                    self.count(context, next, record(half.start, weight))?;
                }
            }
        }
        let last = sequence.len() - 1;
        let last_state = state(self, (sequence[last].into() - least) as usize);
        self.sequences.seen.add(1.0);
        self.sequences.endings.add(last_state, last as i64, u32::try_from(sequence.len()).unwrap_or(u32::MAX), 1.0);
        Ok(true)
    }
}

impl Runs {
    fn cells(self) -> usize {
        self.range.saturating_pow(self.length as u32)
    }

    /// The cell of the run that begins at each value. Returns false if a value is outside the range.
    #[inline(always)]
    fn find_cells<T: Copy + Into<i64>>(self, values: &[T], cells: &mut [u32; STRETCH]) -> bool {
        let offset = move |value: T| value.into().wrapping_sub(self.least) as u64;
        *cells = [0; STRETCH];
        for later in 0..self.length {
            for (cell, &value) in cells.iter_mut().zip(&values[later..]) {
                *cell = cell.wrapping_mul(self.range as u32).wrapping_add(offset(value) as u32);
            }
        }
        values.iter().fold(0, |most, &value| offset(value).max(most)) < self.range as u64
    }

    /// Cells are found a stretch at a time in loops that are vectorised, and counted in another.
    fn count<T: Copy + Into<i64>>(self, values: &[T]) -> Option<Vec<u32>> {
        let mut table = vec![0; self.cells()];
        let mut cells = [0; STRETCH];
        for first in (0..values.len() + 1 - self.length).step_by(STRETCH) {
            let stretch = &values[first..values.len().min(first + STRETCH + self.length - 1)];
            if !vectorised(
                #[inline(always)]
                || self.find_cells(stretch, &mut cells),
            ) {
                return None;
            }
            // Later values arrive while these are counted.
            for (at, cells) in
                (first + 4 * STRETCH..).step_by(8).zip(cells[..stretch.len() + 1 - self.length].chunks(8))
            {
                prefetch_index::prefetch_index(values, at);
                for &cell in cells.iter() {
                    table[cell as usize] += 1;
                }
            }
        }
        Some(table)
    }
}
