//! Chains with infinitely many states, each by its own theory.

mod laws;
mod ratio;

pub use ratio::Ratio;

pub(crate) use laws::binomial;
