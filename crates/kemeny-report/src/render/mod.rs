//! Answers in each medium.

mod csv;
mod json;
mod text;

pub use csv::write_csv;
pub use json::write_json;
pub use text::{Extent, plain, write_text};
