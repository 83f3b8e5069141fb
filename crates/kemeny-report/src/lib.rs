//! What every front end shows of a result.
//!
//! Each function in [`answers`] asks the core a question and returns an [`Answer`]: named values, which are the JSON
//! keys and the Python attributes, and a [`Page`] of sentences and tables for a person.

mod answer;
pub mod answers;
mod page;
mod pictures;
pub mod render;
mod value;

pub use answer::Answer;
pub use page::{Grid, Page, Part};
pub use value::{List, Value};
