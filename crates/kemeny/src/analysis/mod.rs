//! The questions that a chain answers.

mod absorption;
mod figures;
mod forecast;
mod hitting;
mod look_ahead;
mod martingale;
mod overview;
mod passage_time;
pub(crate) mod powers;
mod quantile;
mod reversal;
mod sparse_product;
mod start;
mod stationary;
pub(crate) mod stepper;
mod time_law;
mod variance;
mod visits;

pub use absorption::Absorption;
pub use figures::{Figures, Table};
pub use forecast::Forecast;
pub use hitting::{Hitting, Outcome, Passage};
pub use look_ahead::Computed;
pub use martingale::{Drift, Fairness};
pub use overview::Overview;
pub use start::Start;
pub use stationary::Stationary;

use crate::chain::Matrix;
use crate::error::invalid;
use crate::{Entry, Number, Result, Scalar, States};

/// The mean of `values` one step after `state`.
fn after_one_step<E: Entry>(matrix: &Matrix<E>, state: usize, values: &[E::Value]) -> E::Value {
    Scalar::sum(matrix.row(state).map(|(to, probability)| probability.value() * values[to].clone()))
}

/// One finite number for each state, in the arithmetic at hand. `what` names them in an error.
pub(crate) fn per_state<T: Scalar>(states: &States, numbers: &[Number], what: &str) -> Result<Vec<T>> {
    if numbers.len() != states.len() {
        invalid!("the chain has {} states, but the {what} has {} values", states.len(), numbers.len());
    }
    let convert = |(state, number): (usize, &Number)| match T::from_number(number) {
        Some(value) => Ok(value),
        None => invalid!("the {what} of state '{}' is not a finite number", states.label(state)),
    };
    numbers.iter().enumerate().map(convert).collect()
}
