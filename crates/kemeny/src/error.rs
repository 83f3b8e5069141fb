//! Everything that can go wrong, said so that the user can act on it.

use crate::memory::Bytes;

/// The result of any fallible call in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why there is no answer. Messages name options between backticks, as [`message`](crate::message) describes.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input or the question makes no sense.
    #[error("{0}")]
    Invalid(String),

    /// An option is missing, has a value that it cannot take, or does not go with the others.
    #[error("`{name}` {fault}")]
    Option {
        /// The option's name, with underscores between words.
        name: &'static str,
        /// What is wrong with it.
        fault: OptionFault,
    },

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
        /// The line at fault, above a caret that marks the place.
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

    /// The job is past what can be done in fractions, though floating point may do it.
    #[error("{reason}; leave out `exact`")]
    Fractions {
        /// The limit that was met, without advice.
        reason: String,
    },

    /// The [`Monitor`](crate::Monitor) asked to stop.
    #[error("cancelled")]
    Cancelled,

    /// The job has too few pieces for this [`Part`](crate::Part) to get any.
    #[error("this part of the job has no work")]
    EmptyPart,
}

/// What is wrong with an option.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum OptionFault {
    /// It must be given.
    #[error("is needed")]
    Missing,
    /// Either it or one of these others must be given.
    #[error("or `{}` is needed", .0.join("` or `"))]
    MissingWith(&'static [&'static str]),
    /// It may be given only with one of these others.
    #[error("needs `{}`", .0.join("` or `"))]
    Needs(&'static [&'static str]),
    /// It may not be given with this other one.
    #[error("cannot go with `{0}`")]
    Conflicts(&'static str),
    /// It cannot take this value.
    #[error("cannot be {value}: {reason}")]
    Value {
        /// The value as it was given.
        value: String,
        /// What is wrong with the value.
        reason: String,
    },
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
