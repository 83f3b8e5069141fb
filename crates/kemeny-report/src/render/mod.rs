//! Answers in each medium.

mod csv;
mod html;
mod json;
mod picture;
mod text;

pub use csv::write_csv;
pub use html::{fragment, report};
pub use json::write_json;
pub use picture::plot;
pub use text::{Extent, plain, write_text};
