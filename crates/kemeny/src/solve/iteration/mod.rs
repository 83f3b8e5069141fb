//! Iteration that proves its own error.
//!
//! Nothing here stops because an iterate stopped moving. It stops when a bound on the relative error of every entry has
//! been checked, or gives up.

mod multilevel;
mod sums;
mod sweeps;
mod tiles;

pub(super) use multilevel::Multilevel;
pub(super) use sweeps::balance;

use crate::{Result, Settings, Wide};

/// A solution, and a bound on the relative error of each entry.
pub(super) struct Proved {
    pub x: Vec<Wide>,
    pub bound: f64,
}

/// The passes over the matrix that iteration may still make.
#[derive(Clone)]
pub(super) struct Budget<'a> {
    passes: usize,
    used: usize,
    settings: &'a Settings,
}

impl<'a> Budget<'a> {
    pub fn new(passes: usize, settings: &'a Settings) -> Self {
        Self { passes, used: 0, settings }
    }

    fn spend(&mut self, passes: usize) {
        self.used += passes;
    }

    /// Whether these passes may be made. Progress is the share of a double's digits that the `residual` has gained.
    fn allows(&mut self, passes: usize, residual: f64) -> Result<bool> {
        self.spend(passes);
        self.settings.progress("iterating", (-residual.log10() / 15.0).clamp(0.0, 1.0))?;
        Ok(self.used <= self.passes)
    }
}

/// From a bound relative to the computed entries to one that is relative to the true ones. The ratio of two entries,
/// which is what a stationary law keeps, takes it twice.
fn relative_to_truth(bound: f64, times: f64) -> f64 {
    if (0.0..0.25).contains(&bound) { times * bound / (1.0 - bound) + SUMMING } else { f64::INFINITY }
}

/// Covers the rounding of whatever sums and ratios are taken of a solution afterwards.
const SUMMING: f64 = 1e-13;

/// The larger of two numbers, or NaN if either is.
#[inline]
fn larger(a: f64, b: f64) -> f64 {
    if a > b || a.is_nan() { a } else { b }
}
