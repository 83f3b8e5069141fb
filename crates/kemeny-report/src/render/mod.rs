//! Answers in each medium.

mod csv;
mod html;
mod json;
mod text;

pub use csv::write_csv;
pub use html::{fragment, plot, report, save};
pub use json::write_json;
pub use text::{Extent, plain, write_text};
