//! One time limit for all the stages of a job.

use std::time::Instant;

use crate::mcmc::Sampling;
use crate::{Error, Result};

pub(super) struct Clock<'a> {
    pub sampling: &'a Sampling,
    start: Instant,
}

impl<'a> Clock<'a> {
    pub fn start(sampling: &'a Sampling) -> Result<Self> {
        // A limit that makes no sense is refused here, even if no chain is ever run.
        _ = sampling.deadline()?;
        Ok(Self { sampling, start: Instant::now() })
    }

    /// Reports progress, and fails once the time is up.
    pub fn check(&self, stage: &'static str, done: f64) -> Result<()> {
        let seconds = self.sampling.max_time;
        if self.sampling.is_timed() && self.start.elapsed().as_secs_f64() > seconds {
            return Err(Error::Limit(format!("after {seconds} s the run was still {stage}; raise `max_time`")));
        }
        self.sampling.settings.progress(stage, done)
    }

    /// The job's options, limited to this share of the time that is left. That is rounded, since messages quote it.
    pub fn remaining(&self, share: f64) -> Sampling {
        let spent = (10.0 * self.start.elapsed().as_secs_f64()).floor() / 10.0;
        let milliseconds = (1000.0 * share * (self.sampling.max_time - spent)).round().max(1.0);
        Sampling { max_time: milliseconds / 1000.0, ..self.sampling.clone() }
    }
}
