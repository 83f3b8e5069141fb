//! How work is done, as opposed to what is asked.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::invalid;
use crate::{Error, Result};

/// The one hook through which long work shows progress and is stopped. It is called from any thread, and often.
pub trait Monitor: Send + Sync {
    /// `done` is the finished share of `stage`, from 0 to 1. Breaking ends the work with [`Error::Cancelled`].
    fn progress(&self, stage: &'static str, done: f64) -> ControlFlow<()>;
}

/// A way of solving in floating point.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Direct, and without subtraction.
    Elimination,
    /// With a proved bound on the error. It fails where none can be proved.
    Iteration,
}

impl std::str::FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "elimination" => Ok(Self::Elimination),
            "iteration" => Ok(Self::Iteration),
            _ => invalid!("the method is elimination or iteration, or exact for fractions, not '{name}'"),
        }
    }
}

/// How a chain's equations are solved and watched. [`Chain::with_settings`](crate::Chain::with_settings) applies them.
#[derive(Clone)]
pub struct Settings {
    /// The method for every block. Without one, each block takes the method of lower predicted cost, and is eliminated
    /// if iteration falls short.
    pub method: Option<Method>,
    /// The relative error that iteration must prove for every figure.
    pub tolerance: f64,
    /// Receives progress, and may cancel.
    pub monitor: Option<Arc<dyn Monitor>>,
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings")
            .field("method", &self.method)
            .field("tolerance", &self.tolerance)
            .field("has_monitor", &self.monitor.is_some())
            .finish_non_exhaustive()
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { method: None, tolerance: 1e-6, monitor: None }
    }
}

impl Settings {
    /// What `solve_directly` gives in place of an iteration that fell short, unless iteration was asked for.
    pub(crate) fn in_place_of_iteration<T>(
        &self,
        failure: &str,
        solve_directly: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if self.method.is_some() {
            return Err(Error::Limit(format!("{failure}; leave out `method`, or raise `tolerance`")));
        }
        solve_directly().map_err(|error| match error {
            Error::Memory { .. } | Error::Limit(_) => Error::Limit(format!("{failure}; and {error}")),
            other => other,
        })
    }

    /// These settings with another method and tolerance, where those are given.
    pub fn with(mut self, method: Option<Method>, tolerance: Option<f64>) -> Result<Self> {
        self.method = method.or(self.method);
        self.tolerance = tolerance.unwrap_or(self.tolerance);
        if !(f64::MIN_POSITIVE..=0.01).contains(&self.tolerance) {
            invalid!("the tolerance is a relative error above 0 and at most 0.01, not {}", self.tolerance);
        }
        Ok(self)
    }

    /// For one of `parts` solves whose errors add up.
    pub(crate) fn shared_among(&self, parts: usize) -> Self {
        Self { tolerance: self.tolerance / parts.max(1) as f64, ..self.clone() }
    }

    pub(crate) fn eliminating(&self) -> Self {
        Self { method: Some(Method::Elimination), ..self.clone() }
    }

    /// Reports to the monitor, and fails if that cancels.
    pub fn progress(&self, stage: &'static str, done: f64) -> Result<()> {
        match self.monitor.as_ref().map(|monitor| monitor.progress(stage, done)) {
            Some(ControlFlow::Break(())) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }
}

/// How a result was computed, which says how far it can be trusted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Accuracy {
    /// In fractions, with no error.
    Exact,
    /// Without subtraction, so that rounding alone limits each entry.
    Elimination,
    /// By iteration, at least in part.
    Iteration {
        /// The proved relative error of every figure computed so far.
        bound: f64,
    },
}

impl Accuracy {
    /// From a bound that is 0 unless something was iterated.
    pub(crate) fn of(is_exact: bool, bound: f64) -> Self {
        if is_exact {
            Self::Exact
        } else if bound > 0.0 {
            Self::Iteration { bound }
        } else {
            Self::Elimination
        }
    }

    /// The bound of iteration, or 0.
    pub fn bound(self) -> f64 {
        if let Self::Iteration { bound } = self { bound } else { 0.0 }
    }
}

/// The largest of the bounds noted so far, from any thread.
#[derive(Default)]
pub(crate) struct WorstBound(AtomicU64);

impl WorstBound {
    pub fn note(&self, bound: f64) {
        // Numbers that are not negative are ordered as their bits are.
        self.0.fetch_max(bound.abs().to_bits(), Ordering::Relaxed);
    }

    pub fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Ordering::Relaxed))
    }
}
