//! A result as named values and a page, and those in each medium. It computes nothing itself.
//!
//! A [`Builder`] gathers an [`Answer`] from one of the core's results. The answer's values are the JSON keys and the Python
//! attributes, its [`Page`] has sentences and tables for a person, and [`render`] writes either.
//!
//! ```
//! use kemeny_report::{Builder, Page};
//!
//! let chain = kemeny::Chain::from_rows(&[[0.75, 0.25], [0.5, 0.5]])?;
//! let mut answer = Builder::new(chain.stationary()?);
//! answer.add("return_time", |stationary| Ok(stationary.return_time()));
//! let answer = answer.finish("Stationary", |_, _| Ok(Page::saying("The chain has one stationary law.")));
//! assert_eq!(answer.get("return_time")?.to_string(), "0: 1.5, 1: 3");
//! # Ok::<(), kemeny::Error>(())
//! ```

mod answer;
mod page;
pub mod pictures;
pub mod render;
mod value;

pub use answer::{Answer, Builder};
pub use page::{Grid, Page, Part};
pub use value::{List, Value, percent};
