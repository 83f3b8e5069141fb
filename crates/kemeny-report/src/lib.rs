//! What every front end shows of a result.
//!
//! Each function in [`answers`] asks the core a question and returns an [`Answer`]: named values, which are the JSON
//! keys and the Python attributes, and a [`Page`] of sentences and tables for a person.
//!
//! ```
//! let chain = kemeny::Chain::from_rows(&[[0.75, 0.25], [0.5, 0.5]])?;
//! let answer = kemeny_report::answers::analyze(&chain)?;
//! assert_eq!(answer.get("return_time")?.to_string(), "0: 1.5, 1: 3");
//! assert!(kemeny_report::render::plot(&answer)?.starts_with("<svg"));
//! # Ok::<(), kemeny::Error>(())
//! ```

mod answer;
pub mod answers;
mod page;
mod pictures;
pub mod render;
mod value;

pub use answer::Answer;
pub use page::{Grid, Page, Part};
pub use value::{List, Value};
