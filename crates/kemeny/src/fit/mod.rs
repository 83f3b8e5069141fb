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

mod attribution;
mod clock;
mod contingency;
mod counts;
mod estimate;
mod events;
mod grams;
mod held;
mod integers;
mod posterior;
mod saved;
mod score;
mod selection;

pub use attribution::{Attribution, CONVERTED, LOST, START};
pub use clock::{Clock, Gaps, Spacing, Step};
pub use contingency::{Test, TestMethod};
pub use counts::{Counts, Plan};
pub use estimate::{Fit, FitOptions};
pub use events::{Event, EventLog, Tally};
pub use posterior::Posterior;
pub use score::Score;
pub use selection::OrderScore;
