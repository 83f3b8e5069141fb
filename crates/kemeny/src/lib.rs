//! Discrete-time Markov chains, analysed to full relative accuracy or in fractions.
//!
//! Build a [`Chain`] and ask it questions. Each answer is a struct whose figures are computed when first read.
//!
//! ```
//! use kemeny::{Chain, Passage};
//!
//! // A machine wears out and fails only very rarely.
//! let chain = Chain::from_rows(&[
//!     [1.0 - 2e-12, 2e-12, 0.0],
//!     [0.1, 0.9 - 1e-12, 1e-12],
//!     [0.0, 0.0, 1.0],
//! ])?;
//! let time_to_failure = chain.hit(&Passage::to([2]))?.mean()?.get(0).to_f64();
//! assert!((time_to_failure / 5.00000000015e22 - 1.0).abs() < 1e-14);
//! # Ok::<(), kemeny::Error>(())
//! ```
//!
//! # Errors
//!
//! Each entry point lists the faults in its input that it refuses. Any long job may also fail with:
//!
//! - [`Error::Memory`], if it would not fit in memory;
//! - [`Error::Limit`], if it is past a stated limit, or iteration cannot prove its tolerance;
//! - [`Error::Fractions`], if it is done in fractions and they grow too long;
//! - [`Error::Cancelled`], if the [`Monitor`] of its [`Settings`] stops it.
//!
//! Figures are computed when first read, so these errors can come from reading one too.

mod analysis;
mod chain;
mod error;
pub mod fit;
mod groups;
mod lazy;
pub mod mcmc;
pub mod memory;
pub mod message;
mod mixing;
pub mod models;
mod number;
mod pattern;
pub mod processes;
pub mod random;
mod settings;
mod share;
mod simulate;
mod solve;
mod states;
mod statistics;
mod structure;
mod vector;

pub use analysis::{
    Absorption, Computed, Drift, Fairness, Figures, Forecast, Hitting, Outcome, Overview, Passage, Start, Stationary,
    Table,
};
pub use chain::{
    Built, Chain, DeadEnds, Draft, Edge, Ends, Fitted, Precision, Replicate, Rules, StepLength, StepUnit, Unseen,
};
pub use error::{Error, OptionFault, Result};
pub use mixing::{
    Coupling, Doeblin, EntrywiseGap, Meeting, Mixing, MixingTime, Spectrum, distance_between, total_variation,
};
pub use number::{Digits, Entry, Fraction, Number, NumberFault, Scalar, Wide};
pub use settings::{Accuracy, Method, Monitor, Settings};
pub use share::{Part, Share};
pub use simulate::{Simulator, Summary};
pub use states::{Described, Labels, States};
pub use statistics::Estimate;
pub use structure::{Class, Classes};
