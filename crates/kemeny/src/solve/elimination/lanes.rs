//! Solving for several right-hand sides in one pass over the factors.

use std::ops::{Add, Mul};

use rayon::prelude::*;

use super::arithmetic::View;
use super::front::Sweep;
use super::{Arithmetic, Factors, Field};
use crate::solve::Side;
use crate::vector::vectorised;
use crate::{Result, Settings, Wide};

const LANES: usize = 8;
/// With fewer entries than this in all, one right-hand side after another is quicker.
const LEAST_ENTRIES: usize = 512;

/// One state's value for each of several right-hand sides.
#[derive(Clone, Copy, PartialEq)]
struct Lanes([f64; LANES]);

impl Lanes {
    #[inline(always)]
    fn with(mut self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..LANES {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }
}

impl Add for Lanes {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.with(other, f64::add)
    }
}

impl Mul for Lanes {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.with(other, f64::mul)
    }
}

impl Field for Lanes {
    const ZERO: Self = Self([0.0; LANES]);
    const ONE: Self = Self([1.0; LANES]);

    #[inline(always)]
    fn over(self, divisor: Self) -> Self {
        self.with(divisor, f64::over)
    }
}

impl View<Wide> for Lanes {
    type Number = Self;

    #[inline(always)]
    fn of_fast(value: f64) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    fn of_full(value: Wide) -> Self {
        Self([value.narrow(); LANES])
    }
}

impl Factors<Wide> {
    /// Replaces each b by its x, for right-hand sides that lie one after another.
    pub fn solve_each(&self, side: Side, columns: &mut [Wide], settings: &Settings) -> Result<()> {
        let size = self.size();
        if columns.len() == size || columns.len() < LEAST_ENTRIES {
            columns.chunks_mut(size).for_each(|x| self.solve(side, x));
            return settings.progress("solving", 1.0);
        }
        columns.par_chunks_mut(LANES * size).try_for_each(|columns| {
            columns.chunks_mut(size).for_each(|x| self.leaves.forward(side, x));
            let sweeps = [Sweep::Forward(side), Sweep::Backward(side)];
            if !self.sweep_lanes(sweeps, columns) {
                columns.chunks_mut(size).for_each(|x| self.sweep_core(&sweeps, x));
            }
            columns.chunks_mut(size).for_each(|x| self.leaves.backward(side, x));
            settings.progress("solving", 0.0)
        })
    }

    /// Returns false, and changes nothing, if doubles may have lost digits.
    fn sweep_lanes(&self, sweeps: [Sweep; 2], columns: &mut [Wide]) -> bool {
        let size = self.size();
        if self.smallest == 0.0 || !columns.iter().all(|value| value.fits()) {
            return false;
        }
        let mut x = vec![Lanes::ZERO; self.tree.order().len()];
        for state in 0..size {
            let Some(place) = self.tree.place(state) else { continue };
            for (lane, column) in x[place].0.iter_mut().zip(columns.chunks(size)) {
                *lane = column[state].narrow();
            }
        }
        for sweep in sweeps {
            vectorised(
                #[inline(always)]
                || self.sweep::<Lanes>(sweep, &mut x),
            );
            let is_safe = |run: &[Lanes]| {
                let values: Vec<f64> = run.iter().flat_map(|lanes| lanes.0).collect();
                Wide::products_are_safe(self.smallest, Wide::smallest(&values))
            };
            if !x.chunks(1 << 10).all(is_safe) {
                return false;
            }
        }
        for state in 0..size {
            let Some(place) = self.tree.place(state) else { continue };
            for (lane, column) in x[place].0.into_iter().zip(columns.chunks_mut(size)) {
                column[state] = lane.into();
            }
        }
        true
    }
}
