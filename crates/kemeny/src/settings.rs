//! How work is done, as opposed to what is asked.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::{Error, Result};

/// The one hook through which long work shows progress and is stopped. It is called from any thread, and often.
pub trait Monitor: Send + Sync {
    /// `done` is the finished share of `stage`, from 0 to 1. Breaking ends the work with [`Error::Cancelled`].
    fn progress(&self, stage: &'static str, done: f64) -> ControlFlow<()>;
}

/// Set on a chain by [`Chain::with_settings`](crate::Chain::with_settings).
#[derive(Clone, Default)]
pub struct Settings {
    /// Receives progress, and may cancel.
    pub monitor: Option<Arc<dyn Monitor>>,
}

impl Settings {
    pub(crate) fn progress(&self, stage: &'static str, done: f64) -> Result<()> {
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
}
