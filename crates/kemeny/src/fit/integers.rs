//! Counting sequences of whole numbers. Where they take few values, runs of three are counted in a plain array.

use foldhash::HashMap;
use rayon::prelude::*;

use super::counts::Place;
use super::grams::EMPTY;
use super::{Counts, Plan};
use crate::{Result, Settings};

/// The array has the cube of this many cells at most.
const MOST_VALUES: i64 = 128;
/// A sequence is shared among threads in parts of this length, which an array of `u32` can count.
const PART: usize = 1 << 23;
const LONG: usize = 1 << 17;

impl Counts {
    /// Counts a sequence whose states are labelled by these numbers.
    pub fn add_integers<T: Copy + Into<i64> + Sync>(&mut self, sequence: &[T], settings: &Settings) -> Result<()> {
        if sequence.len() >= LONG && self.plan == (Plan { max_order: 2, ..Plan::default() }) {
            // A sample nearly always shows the range, which saves a pass.
            for stride in [sequence.len() / 4096, 1] {
                let values = (0..sequence.len() / stride)
                    .into_par_iter()
                    .map(|at| sequence[at * stride].into())
                    .map(|value| (value, value));
                let (least, most) = values.reduce(|| (i64::MAX, i64::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)));
                if most.saturating_sub(least) < MOST_VALUES
                    && self.add_few(sequence, least, (most - least) as usize + 1)?
                {
                    return Ok(());
                }
            }
        }
        let (mut known, mut contexts) = (HashMap::default(), vec![EMPTY; self.plan.lag]);
        for (time, &value) in (0..).zip(sequence) {
            let state = *known.entry(value.into()).or_insert_with_key(|value| self.state(&value.to_string()));
            self.observe(&mut contexts, Some(state), Place { time, group: None, weight: 1.0 })?;
            if time % (1 << 20) == 1 << 19 {
                settings.progress("counting", time as f64 / sequence.len() as f64)?;
            }
        }
        Ok(())
    }

    /// Counts nothing, and says so, if a value is outside the range.
    fn add_few<T: Copy + Into<i64> + Sync>(&mut self, sequence: &[T], least: i64, range: usize) -> Result<bool> {
        let middle = sequence.len().div_ceil(2);
        let halves = [2..middle, middle..sequence.len()];
        let count_half = |half: std::ops::Range<usize>| {
            let parts = half.clone().into_par_iter().step_by(PART);
            let tables = parts.map(|first| triples(&sequence[first - 2..half.end.min(first + PART)], least, range));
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
        let opening = [0, 1].map(|at| Some(state(self, (sequence[at].into() - least) as usize)));
        self.add_sequence(&opening, 1.0, None)?;
        for (table, half) in [early, late].into_iter().zip(halves) {
            for (pair, weights) in
                table.chunks(range).enumerate().filter(|(_, weights)| weights.iter().any(|&count| count > 0.0))
            {
                let states = [pair / range, pair % range].map(|at| state(self, at));
                let context = states.into_iter().fold(EMPTY, |gram, state| self.grams.extend(gram, state));
                for (third, &weight) in weights.iter().enumerate().filter(|&(_, &count)| count > 0.0) {
                    let third = state(self, third);
                    self.count(context, third, Place { time: half.start as i64, group: None, weight })?;
                }
            }
        }
        Ok(true)
    }
}

/// Cells are found a run at a time in a loop that is vectorised, and counted in a second.
fn triples<T: Copy + Into<i64>>(values: &[T], least: i64, range: usize) -> Option<Vec<u32>> {
    const RUN: usize = 256;
    let (mut table, mut cells) = (vec![0; range.pow(3)], [0u32; RUN]);
    for first in (2..values.len()).step_by(RUN) {
        let run = &values[first - 2..values.len().min(first + RUN)];
        let largest = pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                let offset = |value: T| value.into().wrapping_sub(least) as u64;
                for (cell, ((&a, &b), &c)) in cells.iter_mut().zip(run.iter().zip(&run[1..]).zip(&run[2..])) {
                    *cell = [b, c].into_iter().fold(offset(a) as u32, |cell, next| {
                        cell.wrapping_mul(range as u32).wrapping_add(offset(next) as u32)
                    });
                }
                run.iter().fold(0, |most, &value| offset(value).max(most))
            },
        );
        if largest >= range as u64 {
            return None;
        }
        // Later values arrive while these are counted.
        for (at, cells) in (first + 4 * RUN..).step_by(8).zip(cells[..run.len() - 2].chunks(8)) {
            prefetch_index::prefetch_index(values, at);
            cells.iter().for_each(|&cell| table[cell as usize] += 1);
        }
    }
    Some(table)
}
