//! Distances from dense powers of the matrix.
//!
//! Rows are held as their deviations from the stationary law. A power is squared as a stochastic matrix, which keeps
//! rare transitions, until it is close to the limit; and from there as a deviation, which keeps small distances.

use rayon::prelude::*;

use crate::analysis::powers::{dense_product, divide, product_cost, rescale, row_sum, step_cost};
use crate::chain::Matrix;
use crate::vector::vectorised;
use crate::{Error, Result, Settings, memory};

const CLOSE: f64 = 0.05;
const MAX_RUNGS: usize = 900;
/// Rows take sparse steps side by side, so many at a time.
const LANES: usize = 32;

pub(super) struct Ladder {
    /// The matrix by columns, unless the first rung is one step.
    inflows: Matrix<f64>,
    law: Vec<f64>,
    /// The deviation of the one start, if there is one.
    start: Option<Vec<f64>>,
    /// Rung k is the power `base` · 2^k. Fewer steps than `base` are taken one by one.
    base: f64,
    rungs: Vec<Vec<f64>>,
    /// Whether the top rung is a deviation, and whether any may be.
    is_deviation: bool,
    converges: bool,
    settings: Settings,
}

fn distance(row: &[f64]) -> f64 {
    (row_sum(row, f64::abs) / 2.0).min(1.0)
}

impl Ladder {
    pub fn new(
        matrix: &Matrix<f64>,
        law: Vec<f64>,
        start: Option<Vec<f64>>,
        converges: bool,
        settings: &Settings,
    ) -> Result<Self> {
        let size = matrix.size();
        memory::require(32.0 * (size * size) as f64, || format!("powers of a matrix of {size} states"))?;
        // Side by side, a row's step costs an eighth of what it does alone.
        let base = (8.0 * product_cost(size) / (size as f64 * step_cost(matrix))).log2().floor().clamp(0.0, 8.0).exp2();
        let base = if size < 4 * LANES { 1.0 } else { base };
        let start = start.map(|start| start.iter().zip(&law).map(|(chance, share)| chance - share).collect());
        let rungs = if base == 1.0 { vec![matrix.to_dense().into()] } else { Vec::new() };
        let mut ladder = Self {
            inflows: if base == 1.0 { Matrix::from_rows::<[_; 0]>([]) } else { matrix.transposed() },
            law,
            start,
            base,
            rungs,
            is_deviation: false,
            converges,
            settings: settings.clone(),
        };
        if base == 1.0 {
            ladder.settle_top();
        }
        Ok(ladder)
    }

    fn size(&self) -> usize {
        self.law.len()
    }

    fn identity(&self) -> Vec<f64> {
        let mut rows = vec![0.0; self.size() * self.size()];
        rows.iter_mut().step_by(self.size() + 1).for_each(|entry| *entry = 1.0);
        rows
    }

    /// Takes from each row the multiple of the law that makes it sum to zero.
    fn deviate(&self, rows: &mut [f64]) {
        self.each_row(rows).for_each(|row| {
            let total = row_sum(row, |entry| entry);
            for (entry, share) in row.iter_mut().zip(&self.law) {
                *entry -= total * share;
            }
        });
    }

    fn each_row<'a>(&self, rows: &'a mut [f64]) -> impl ParallelIterator<Item = &'a mut [f64]> + use<'a> {
        rows.par_chunks_mut(self.size()).with_min_len(64)
    }

    fn span(&self, rung: usize) -> f64 {
        self.base * (rung as f64).exp2()
    }

    fn require_powers(&self, count: usize) -> Result<()> {
        let bytes = 8.0 * (self.size() * self.size()) as f64;
        let held = bytes * self.rungs.len() as f64;
        memory::require_more(bytes * count as f64, held, || "another power of the matrix".into())
    }

    fn climb(&mut self) -> Result<()> {
        if self.rungs.len() >= MAX_RUNGS {
            return Err(Error::Limit("the mixing time is above 1e270 steps, the most that are searched".into()));
        }
        self.require_powers(2)?;
        let next = self
            .rungs
            .last()
            .map_or_else(|| self.stepped(self.identity(), self.base as usize), |top| self.product(top, top))?;
        self.rungs.push(next);
        self.settle_top();
        Ok(())
    }

    /// Rescales the top rung, and makes it a deviation once it is close to the limit.
    fn settle_top(&mut self) {
        let Some(mut top) = self.rungs.pop() else { return };
        let size = self.size();
        self.each_row(&mut top).for_each(|row| if self.is_deviation { divide(row, 1.0) } else { rescale(row) });
        if self.is_deviation
            || (self.converges && top.chunks(size).all(|row| super::total_variation(row, &self.law) < CLOSE))
        {
            self.deviate(&mut top);
            self.is_deviation = true;
        }
        self.rungs.push(top);
    }

    fn product(&self, rows: &[f64], power: &[f64]) -> Result<Vec<f64>> {
        dense_product(rows, power, self.size(), &self.settings)
    }

    fn stepped(&self, mut rows: Vec<f64>, steps: usize) -> Result<Vec<f64>> {
        let size = self.size();
        rows.par_chunks_mut(LANES * size).try_for_each(|rows| {
            let mut now = vec![[0.0; LANES]; size];
            let mut next = vec![[0.0; LANES]; size];
            for (lane, row) in rows.chunks(size).enumerate() {
                for (lanes, &entry) in now.iter_mut().zip(row) {
                    lanes[lane] = entry;
                }
            }
            for _ in 0..steps {
                vectorised(
                    #[inline(always)]
                    || {
                        for (state, sums) in next.iter_mut().enumerate() {
                            let mut lanes = [0.0; LANES];
                            for (from, &chance) in self.inflows.row(state) {
                                for (sum, entry) in lanes.iter_mut().zip(&now[from]) {
                                    *sum += chance * entry;
                                }
                            }
                            *sums = lanes;
                        }
                    },
                );
                std::mem::swap(&mut now, &mut next);
            }
            for (lane, row) in rows.chunks_mut(size).enumerate() {
                for (entry, lanes) in row.iter_mut().zip(&now) {
                    *entry = lanes[lane];
                }
            }
            self.settings.progress("stepping", 0.0)
        })?;
        Ok(rows)
    }

    /// Moves deviations on by the longest part of `steps` that takes one operation. Returns that part too.
    fn stride(&self, rows: Vec<f64>, steps: f64) -> Result<(Vec<f64>, f64)> {
        let (mut rows, taken) = match (0..self.rungs.len()).rfind(|&rung| self.span(rung) <= steps) {
            Some(rung) => (self.product(&rows, &self.rungs[rung])?, self.span(rung)),
            // Rounding leaves a trace of the law in a row, which must go before the row shrinks past it.
            None => (self.stepped(rows, steps.min(16.0) as usize)?, steps.min(16.0)),
        };
        self.deviate(&mut rows);
        Ok((rows, taken))
    }

    /// The worst distance and the largest entry's gap at each of these increasing times.
    pub fn distances(&mut self, times: &[u64]) -> Result<Vec<(f64, f64)>> {
        let mut rows = self.start.clone().unwrap_or_else(|| self.identity());
        let mut now = 0;
        self.deviate(&mut rows);
        let at = |&time: &u64| {
            while now < time {
                // A double holds the leading digits of the gap exactly.
                let gap = ((time - now) >> 11 << 11).max((time - now) & 0x7ff) as f64;
                while self.span(self.rungs.len()) <= gap / 2.0 {
                    self.climb()?;
                }
                let taken;
                (rows, taken) = self.stride(std::mem::take(&mut rows), gap)?;
                now += taken as u64;
            }
            Ok((
                rows.chunks(self.size()).map(distance).fold(0.0, f64::max),
                rows.iter().fold(0.0, |most: f64, gap| most.max(gap.abs())),
            ))
        };
        times.iter().map(at).collect()
    }

    /// The steps that one deviation needs to come within the level, unless they are more than `most` top rungs.
    fn steps_of(&self, row: &[f64], level: f64, most: usize) -> Result<Option<f64>> {
        let mut row = row.to_vec();
        let mut steps = 0.0;
        let top = self.rungs.len().checked_sub(1).map_or(self.base, |rung| self.span(rung));
        let mut span = top;
        while span >= 1.0 {
            let (later, taken) = self.stride(row.clone(), span)?;
            if distance(&later) <= level {
                span = taken / 2.0;
                continue;
            }
            if span == top && steps + taken >= most as f64 * top {
                return Ok(None);
            }
            row = later;
            steps += taken;
            span = if span < top && taken == span { span / 2.0 } else { span };
        }
        Ok(Some(steps + 1.0))
    }

    /// The mixing time, and the row that needs it. No row's distance ever grows, so the worst row's time is found
    /// alone, and the others are moved on to it only for as long as they are above the level.
    pub fn time(&mut self, level: f64) -> Result<(f64, usize)> {
        let size = self.size();
        let mut rows = self.start.clone().unwrap_or_else(|| self.identity());
        let mut now = 0.0;
        self.deviate(&mut rows);
        let mut names: Vec<usize> = (0..rows.len() / size).collect();
        let mut worst = 0;
        let mut left = 0.0;
        loop {
            let distances: Vec<f64> = rows.par_chunks(size).with_min_len(64).map(distance).collect();
            let kept: Vec<usize> = (0..names.len()).filter(|&row| distances[row] > level).collect();
            let Some(&furthest) = kept.iter().rev().max_by(|&&a, &&b| distances[a].total_cmp(&distances[b])) else {
                return Ok((now + left, worst));
            };
            if left == 0.0 {
                // With one row, many strides cost less than a square does.
                let most = if kept.len() == 1 { size.div_ceil(16).max(2) } else { 2 };
                let Some(steps) = self.steps_of(&rows[furthest * size..][..size], level, most)? else {
                    self.climb()?;
                    if names.len() == size && self.start.is_none() && now < self.span(self.rungs.len() - 1) {
                        // The new rung is every row at once.
                        self.require_powers(1)?;
                        let mut top = self.rungs[self.rungs.len() - 1].clone();
                        self.deviate(&mut top);
                        if top.chunks(size).any(|row| distance(row) > level) {
                            rows = top;
                            now = self.span(self.rungs.len() - 1);
                        }
                    }
                    continue;
                };
                worst = names[furthest];
                left = steps;
            }
            if kept.iter().all(|&row| names[row] == worst) || left + now == now {
                return Ok((now + left, worst));
            }
            let moving = kept.iter().enumerate().filter(|(place, row)| place != *row);
            moving.for_each(|(place, &row)| rows.copy_within(row * size..(row + 1) * size, place * size));
            rows.truncate(kept.len() * size);
            let (moved, steps) = self.stride(rows, left)?;
            rows = moved;
            names = kept.iter().map(|&row| names[row]).collect();
            now += steps;
            left -= steps;
        }
    }
}
