//! Everything that can go wrong, said so that the user can act on it.

use crate::memory::Bytes;

/// The result of any fallible call in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why there is no answer. Messages name options as the command line spells them.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input or the question makes no sense.
    #[error("{0}")]
    Invalid(String),

    /// One row of the matrix is at fault.
    #[error("{message}")]
    Row {
        /// The row's index, by which a reader finds its line.
        state: usize,
        /// The fault and the way out.
        message: String,
    },

    /// A model or formula is at fault.
    #[error("{message}\n{excerpt}")]
    Source {
        /// The file, the line and the fault.
        message: String,
        /// That line, above a caret.
        excerpt: String,
    },

    /// No state has this label.
    #[error("there is no state '{label}'{}", .nearest.as_ref().map(|n| format!("; did you mean '{n}'?")).unwrap_or_default())]
    UnknownState {
        /// The label as given.
        label: String,
        /// The most similar label of the chain.
        nearest: Option<String>,
    },

    /// The answer depends on where states with no way out lead.
    #[error(
        "no way out of {states}. Say what happens there: `dead_ends=absorb` (stay), \
         `dead_ends=restart` (jump to any state) or `dead_ends=drop` (remove)"
    )]
    DeadEnds {
        /// The first few of them, quoted.
        states: String,
    },

    /// The job does not fit in memory.
    #[error("{job} needs about {needed} of memory, and {available} is available")]
    Memory {
        /// What was to be done.
        job: String,
        /// The estimate.
        needed: Bytes,
        /// What the system would give.
        available: Bytes,
    },

    /// The job is past a stated limit.
    #[error("{0}")]
    Limit(String),

    /// The [`Monitor`](crate::Monitor) asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// Returns early with [`Error::Invalid`].
macro_rules! invalid {
    ($($message:tt)*) => {
        return Err($crate::Error::Invalid(format!($($message)*)))
    };
}
pub(crate) use invalid;

impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}
