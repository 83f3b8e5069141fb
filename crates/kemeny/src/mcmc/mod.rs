//! Markov chain Monte Carlo that chooses its own run length, and says when it cannot be trusted.
//!
//! A [`Sampler`] makes sweeps, and [`Sampling::run`] owns the chains, their streams, burn-in and diagnostics.
//!
//! ```
//! use kemeny::mcmc::{Metropolis, Sampling, Target};
//! use kemeny::random::Random;
//! use rand::RngExt;
//!
//! struct Normal;
//! impl Target for Normal {
//!     type State = f64;
//!     fn log_weight(&self, x: &f64) -> kemeny::Result<f64> { Ok(-x * x / 2.0) }
//!     fn propose(&self, x: &f64, random: &mut Random) -> kemeny::Result<(f64, f64)> {
//!         Ok((x + random.random_range(-2.0..2.0), 0.0))
//!     }
//!     fn observe(&self, x: &f64) -> kemeny::Result<Vec<f64>> { Ok(vec![x * x]) }
//! }
//! let samples = Sampling::default().run(8, 1, |chain, _, _| Metropolis::new(&Normal, vec![chain as f64], &[1.0]))?;
//! let square = samples.figures[0].estimate;
//! assert!((square.mean - 1.0).abs() < 4.0 * square.standard_error);
//! # Ok::<(), kemeny::Error>(())
//! ```

mod clock;
mod counting;
pub(crate) mod density;
mod diagnostics;
mod driver;
mod engine;
mod factors;
mod graph;
mod hard_core;
mod kernel;
mod knapsack;
mod margins;
mod totals;
mod verdict;
mod weights;

pub use counting::Count;
pub use density::{Density, Function, SignedLog};
pub use diagnostics::{Diagnosed, Diagnostics, diagnose};
pub use driver::{Sampler, Samples, Sampling, Scan};
pub use engine::{Annealed, Cooling, Gibbs, Metropolis, Target, anneal};
pub use factors::{Factor, FactorGraph, Marginals, Moves, Variable};
pub use graph::Graph;
pub use hard_core::HardCore;
pub use knapsack::{Knapsack, Load, Solution};
pub use margins::{BinaryTable, Measure, Statistic, rasch};
pub use totals::Totals;
pub use weights::{Proposal, Weights};
