//! Chains with infinitely many states, each by its own theory.

mod laws;

pub(crate) use laws::binomial;
