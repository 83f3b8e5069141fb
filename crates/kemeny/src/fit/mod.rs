//! From observed sequences to a chain, with intervals and tests.
//!
//! ```
//! use kemeny::fit::{Counts, FitOptions, Plan};
//!
//! let mut counts = Counts::new(Plan::default())?;
//! counts.add_labels(["dry", "dry", "wet", "dry", "wet"])?;
//! let fit = counts.fit(&FitOptions::default())?;
//! assert_eq!(fit.transition().row(0).at("wet")?.to_f64(), 2.0 / 3.0);
//! # Ok::<(), kemeny::Error>(())
//! ```

mod assumptions;
mod attribution;
mod clock;
mod contingency;
mod counts;
mod differences;
mod endings;
mod estimate;
mod events;
mod follow_up;
mod gaps;
mod grams;
mod held;
mod integers;
mod layout;
mod longest;
mod margins;
mod orders;
mod periods;
mod plan;
mod posterior;
mod precision;
mod saved;
mod score;
mod sequence;
mod subjects;
mod successors;
mod suitability;
mod tallies;
mod variants;
mod walks;

pub use attribution::Attribution;
pub use clock::{Clock, Spacing, Step, Ties, Timing};
pub use contingency::{Test, TestMethod};
pub use counts::Counts;
pub use estimate::{Fit, FitOptions, Weighting};
pub use events::{Event, EventLog, Tally};
pub use gaps::Gaps;
pub use orders::OrderScore;
pub use plan::{CONVERTED, END, LOST, Plan, START};
pub use posterior::{Intervals, Posterior};
pub use score::{Score, Scores};
pub use suitability::Changes;
pub use variants::Variants;

/// The level of an interval, unless another is asked for.
pub const USUAL_LEVEL: f64 = 0.95;
