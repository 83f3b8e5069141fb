//! What a fitted chain remembers of its data.

use serde::{Deserialize, Serialize};

use super::StepLength;
use crate::error::invalid;
use crate::groups::inverse;
use crate::{Error, Result, States};

/// What the end of a sequence means.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ends {
    /// The process finished there. Each sequence gets the states `(start)` and `(end)`.
    Add,
    /// Only the record stopped.
    Ignore,
}

impl std::str::FromStr for Ends {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "add" => Ok(Self::Add),
            "ignore" => Ok(Self::Ignore),
            _ => invalid!("the choice for the ends of sequences is add or ignore, not '{name}'"),
        }
    }
}

/// Whether a transition that was never seen can happen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unseen {
    /// It can, and intervals allow for it.
    #[default]
    Possible,
    /// It cannot.
    Impossible,
}

impl std::str::FromStr for Unseen {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "possible" => Ok(Self::Possible),
            "impossible" => Ok(Self::Impossible),
            _ => invalid!("unseen transitions are possible or impossible, not '{name}'"),
        }
    }
}

/// One random group of subjects' part in the counts: a state left, a state entered and a signed count.
pub type Replicate = Vec<(u32, u32, f64)>;

/// What intervals, units and scores need to know of the data behind a chain.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fitted {
    /// How many transitions each row was estimated from. A row with none was declared, and is taken as known.
    pub row_totals: Vec<f64>,
    /// How many independent transitions those are worth, where a lag or survey weights make it another number.
    pub effective_totals: Option<Vec<f64>>,
    /// How the counts vary between subjects, where they clearly differ.
    pub replicates: Vec<Replicate>,
    /// Whether transitions that were never seen can happen.
    pub unseen: Unseen,
    /// What one step is, lag included.
    pub step: Option<StepLength>,
    /// How many past states make each state of the chain.
    pub order: Option<usize>,
    /// How many observations make one step.
    pub lag: Option<usize>,
    /// What the ends of sequences were declared to mean.
    pub ends: Option<Ends>,
    /// The states that were declared absorbing.
    pub absorbing: Vec<String>,
    /// The count that was added to every cell.
    pub prior: f64,
}

impl Fitted {
    /// How many independent transitions a row is worth.
    pub fn effective_total(&self, state: usize) -> f64 {
        self.effective_totals.as_ref().unwrap_or(&self.row_totals)[state]
    }

    pub(super) fn check(&self, states: &States) -> Result<()> {
        let size = states.len();
        let is_total = |total: &f64| *total == 0.0 || (1e-300..1e300).contains(total);
        for totals in [Some(&self.row_totals), self.effective_totals.as_ref()].into_iter().flatten() {
            if totals.len() != size || !totals.iter().all(is_total) {
                invalid!("there must be a total of 0 or more for each of the {size} states");
            }
        }
        if (0..size).any(|state| (self.row_totals[state] == 0.0) != (self.effective_total(state) == 0.0)) {
            invalid!("a row has an effective total just if it has a total");
        }
        let is_history = |order: usize| states.labels().all(|label| label.matches(" > ").count() + 1 >= order);
        if self.order == Some(0)
            || self.lag == Some(0)
            || self.order.is_some_and(|order| order > 1 && !is_history(order))
        {
            invalid!("the order and the lag are at least 1, and each state's label is a history of that order");
        }
        for &(from, to, count) in self.replicates.iter().flatten() {
            if from.max(to) as usize >= size || !count.is_finite() {
                invalid!("a replicate has the entry [{from}, {to}, {count}], which does not fit {size} states");
            }
        }
        Ok(())
    }

    /// The record for these states in this order, each of which keeps a share of its transitions.
    pub(super) fn select(&self, states: &[usize], kept_share: impl Fn(usize) -> f64) -> Self {
        let select_totals = |totals: &Vec<f64>| states.iter().map(|&state| totals[state] * kept_share(state)).collect();
        let places = inverse(&states.iter().map(|&state| state as u32).collect::<Vec<_>>(), self.row_totals.len());
        let select_entries = |replicate: &Replicate| {
            let moved = replicate.iter().map(|&(from, to, count)| (places[from as usize], places[to as usize], count));
            moved.filter(|&(from, to, _)| from != u32::MAX && to != u32::MAX).collect()
        };
        Self {
            row_totals: select_totals(&self.row_totals),
            effective_totals: self.effective_totals.as_ref().map(select_totals),
            replicates: self.replicates.iter().map(select_entries).collect(),
            absorbing: self.absorbing.clone(),
            ..*self
        }
    }
}
