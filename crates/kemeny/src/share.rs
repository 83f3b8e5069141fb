//! Sharing independent work among processes.
//!
//! Each worker runs the whole job with a [`Share::Part`], and so makes only its part of the work. The job is then run once
//! more with [`Share::Made`], and gives just what it would have given alone.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Which of a job's independent pieces, such as paths, draws or chains, are made here.
#[derive(Debug, Clone, Default)]
pub enum Share {
    /// Every piece is made here.
    #[default]
    All,
    /// Only the pieces of one part are made here.
    Part(Part),
    /// No piece is made here: these are the results of all the parts that had any, in order.
    Made(Arc<[Vec<u8>]>),
}

/// One of several parts of a job, and the place for what it makes.
#[derive(Debug, Clone)]
pub struct Part {
    index: usize,
    count: usize,
    made: Arc<OnceLock<Vec<u8>>>,
}

impl Part {
    /// The part with this `index`, from 0, among `count` parts.
    pub fn new(index: usize, count: usize) -> Self {
        Self { index, count, made: Arc::default() }
    }

    /// What the part made, once the job has run.
    pub fn made(&self) -> Option<&[u8]> {
        self.made.get().map(Vec::as_slice)
    }
}

impl Share {
    /// What `make` gives for each span of the `pieces` that is known here: all of them, or a worker's own.
    ///
    /// # Errors
    /// [`Error::EmptyPart`] if there are too few pieces for this part to have any, and any error of `make`.
    ///
    /// # Panics
    /// If one part is used twice. Work within a piece must use [`Share::All`].
    pub fn spans<T: Serialize + DeserializeOwned>(
        &self,
        pieces: usize,
        make: impl FnOnce(Range<usize>) -> Result<T>,
    ) -> Result<Vec<T>> {
        match self {
            Self::All => Ok(vec![make(0..pieces)?]),
            Self::Part(Part { index, count, made }) => {
                let span = pieces * index / count..pieces * (index + 1) / count;
                if span.is_empty() {
                    return Err(Error::EmptyPart);
                }
                let own = make(span)?;
                let is_first = made.set(postcard::to_vec(&own).map_err(damaged)?).is_ok();
                assert!(is_first, "a job shares out only one kind of piece");
                Ok(vec![own])
            }
            Self::Made(parts) => parts.iter().map(|part| postcard::from_bytes(part).map_err(damaged)).collect(),
        }
    }
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("a part of the work is damaged: {error}"))
}
