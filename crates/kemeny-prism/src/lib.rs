//! Discrete-time chains written in the PRISM language, their properties, and formulas on their own.
//!
//! ```
//! use kemeny_prism::{Model, Text};
//!
//! let text = "dtmc module coin x : [0..2]; [] x=0 -> 1/3 : (x'=1) + 2/3 : (x'=2); endmodule";
//! let model = Model::new(&Text::new("coin", text), &[], &[Text::new("property", "P=? [ F x=1 ]")])?;
//! let results = model.check(true, &Default::default())?.results;
//! assert_eq!(results[0].value.to_string(), "1/3");
//! # Ok::<(), kemeny::Error>(())
//! ```

mod arithmetic;
mod build;
mod check;
mod columns;
mod compile;
mod evaluate;
mod expression;
mod formula;
mod model;
mod moves;
mod node;
mod paths;
mod program;
mod property;
mod quantity;
mod rescaled;
mod table;
mod terms;
mod text;
mod tokens;

pub use check::{Checked, Found, Printed, Verdict};
pub use formula::{Formula, birth_death, step_chances};
pub use model::Model;
pub use paths::Simulation;
pub use text::Text;
