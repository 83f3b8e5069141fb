//! Kemeny's commands. Each is one struct of options, which the command line, Python and Rust all fill in and run.
//!
//! ```
//! use kemeny_commands::commands::hit::{Hit, PassageOptions};
//! use kemeny_commands::{Command, Context};
//!
//! let chain = kemeny::Chain::from_rows(&[[0.75, 0.25], [0.5, 0.5]])?;
//! let hit = Hit { chain: chain.into(), passage: PassageOptions::to(["1"]), ..Hit::default() };
//! let answer = hit.run(&Context::default())?;
//! assert_eq!(answer.get("mean")?.to_string(), "0: 4, 1: 0");
//! # Ok::<(), kemeny_io::Error>(())
//! ```

mod account;
mod command;
pub mod commands;
mod context;
mod fitted;
pub mod inputs;
mod intervals;
mod key;
mod options;
pub mod spelling;
mod units;
mod words;

pub use command::{Command, Definition, Output, Request, Returns};
pub use commands::definitions;
pub use context::{Common, Context, Notice, Solver};
pub use intervals::Uncertainty;
pub use key::{Key, Shape};
pub use options::{Argument, Arguments, Given, Kind, Options, Parameter, Place};
