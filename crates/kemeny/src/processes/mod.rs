//! Chains with infinitely many states, each by its own theory, and Monte Carlo integration.

mod birth_death;
mod branching;
mod gosper;
mod integral;
mod laws;
mod offspring;
mod polynomial;
mod price;
mod ratio;
mod walk;

use rayon::prelude::*;

pub use birth_death::{BirthDeath, Equilibrium, ExactEquilibrium, Exit, Span, exit};
pub use branching::{Branching, Criticality, Fate};
pub use integral::integrate;
pub use offspring::Offspring;
pub use price::{Factors, OptionPrices, OptionValue, PriceTree, Quote};
pub use ratio::Ratio;
pub use walk::{FirstPassage, Walk};

use crate::random::{Random, stream};
use crate::{Error, Result, Settings, memory};

/// Progress is reported after about this many values of paths.
const VALUES_PER_REPORT: usize = 1 << 16;

/// Whether a chain comes back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recurrence {
    /// For certain, in a finite mean time.
    Positive,
    /// For certain, in an infinite mean time.
    Null,
    /// Perhaps never.
    Transient,
    /// Nothing could be proved.
    Undecided,
}

/// The mean and variance of a random number.
#[derive(Debug, Clone, PartialEq)]
pub struct Moments<T> {
    /// The mean.
    pub mean: T,
    /// The variance.
    pub variance: T,
}

/// How many paths to simulate.
#[derive(Debug, Clone)]
pub struct Paths {
    /// How many paths are drawn.
    pub count: usize,
    /// Each path depends only on this seed and its own number.
    pub seed: u64,
    /// The settings whose monitor receives progress, and may cancel.
    pub settings: Settings,
}

impl Paths {
    /// The paths one after another, each of `length` values.
    fn fill(&self, length: usize, path: impl Fn(&mut [f64], &mut Random) + Sync) -> Result<Vec<f64>> {
        memory::require(8.0 * self.count as f64 * length as f64, || "the array of paths".into())?;
        let mut values = vec![0.0; self.count * length];
        values.par_chunks_mut(length).enumerate().try_for_each(|(index, values)| {
            path(values, &mut stream(self.seed, index as u64));
            if index % (1 + VALUES_PER_REPORT / length) == 0 {
                self.settings.progress("simulating", index as f64 / self.count as f64)
            } else {
                Ok(())
            }
        })?;
        Ok(values)
    }
}

fn check_limit(count: usize, most: usize, what: &str) -> Result<()> {
    if count > most { Err(Error::Limit(format!("the limit is {most} {what}, not {count}"))) } else { Ok(()) }
}
