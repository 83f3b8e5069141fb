//! Where a chain begins.

use super::per_state;
use crate::error::invalid;
use crate::{Number, Precision, Result, Scalar, States};

/// A state, or a distribution over states.
#[derive(Debug, Clone, PartialEq)]
pub enum Start {
    /// This state, for certain.
    State(usize),
    /// A probability for each state. They must sum to 1, or to 100, but for rounding.
    Law(Vec<Number>),
}

impl From<usize> for Start {
    fn from(state: usize) -> Self {
        Self::State(state)
    }
}

fn check_sum(chances: impl Iterator<Item = f64>) -> Result<Option<String>> {
    crate::chain::check_law("the distribution", chances, Precision::Double)
}

impl Start {
    /// What to tell the user if this is a law that is rescaled because rounding has moved its sum.
    pub fn notice(&self) -> Option<String> {
        let Self::Law(numbers) = self else { return None };
        // A sum that rounding does not explain is an error wherever the law is used.
        check_sum(numbers.iter().map(Number::to_f64)).ok().flatten()
    }

    /// Checks the start against a chain's states, as every analysis does when it first uses it.
    ///
    /// # Errors
    /// If there is no such state, or the law has the wrong length, a negative chance, or a sum that is not 1.
    pub fn check(&self, states: &States) -> Result<()> {
        self.weights::<crate::Wide>(states).map(drop)
    }

    /// The states that have a chance, in order, with their chances.
    pub(crate) fn weights<T: Scalar>(&self, states: &States) -> Result<Vec<(usize, T)>> {
        let numbers = match self {
            Self::State(state) => {
                states.check(*state)?;
                return Ok(vec![(*state, T::ONE)]);
            }
            Self::Law(numbers) => numbers,
        };
        let values: Vec<T> = per_state(states, numbers, "initial distribution")?;
        let weights: Vec<(usize, T)> = values.into_iter().enumerate().filter(|(_, weight)| !weight.is_zero()).collect();
        if let Some((state, weight)) = weights.iter().find(|(_, weight)| *weight < T::ZERO) {
            invalid!(
                "the initial probability of state '{}' is {}, which is negative",
                states.label(*state),
                weight.to_f64()
            );
        }
        let total = T::sum(weights.iter().map(|(_, weight)| weight.clone()));
        check_sum(weights.iter().map(|(_, weight)| weight.to_f64()))?;
        Ok(weights.into_iter().map(|(state, weight)| (state, weight / total.clone())).collect())
    }

    /// A probability for each state.
    pub(crate) fn law<T: Scalar>(&self, states: &States) -> Result<Vec<T>> {
        Ok(scattered(self.weights(states)?, states.len()))
    }
}

/// A vector of `size` entries that is zero but for these.
fn scattered<T: Scalar>(weights: Vec<(usize, T)>, size: usize) -> Vec<T> {
    let mut law = vec![T::ZERO; size];
    for (state, weight) in weights {
        law[state] = weight;
    }
    law
}
