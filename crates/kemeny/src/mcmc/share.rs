//! Sharing a run of fixed length among processes.

use std::sync::{Arc, OnceLock};

use super::driver::History;

/// Which of a run's chains move here. It applies only where the sweeps are fixed, since chains otherwise decide
/// together when to stop.
#[derive(Clone, Default)]
pub enum Share {
    /// All of them.
    #[default]
    All,
    /// One of several parts. The run puts it in `made`, and ends as cancelled.
    Part {
        /// From 0.
        rank: usize,
        /// How many parts there are.
        of: usize,
        /// What this one made.
        made: Arc<OnceLock<Part>>,
    },
    /// None: these are all the parts, in order.
    Made(Arc<[Part]>),
}

/// What some chains did after burn-in.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Part {
    pub(super) histories: Vec<History>,
    /// The sweeps in a batch.
    pub(super) length: u64,
    pub(super) burn_in: u64,
}
