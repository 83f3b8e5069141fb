//! What is counted, and what the user declares about the states.

use crate::error::invalid;
use crate::{Ends, Result};

/// The most for an order or a lag.
pub(super) const MAX_ORDER: usize = 100;

/// The state before every sequence, where ends are added.
pub const START: &str = "(start)";
/// The state after every such sequence.
pub const END: &str = "(end)";
/// The end of a journey that converts.
pub const CONVERTED: &str = "(converted)";
/// The end of a journey that does not.
pub const LOST: &str = "(lost)";

/// Whether a state is one that we add to the data.
pub(super) fn is_added(label: &str) -> bool {
    [START, END, CONVERTED, LOST].contains(&label)
}

/// What is counted.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Plan {
    /// How many past states the next one depends on.
    pub order: usize,
    /// The highest order that AIC and BIC compare. It is at least one above `order`.
    pub max_order: usize,
    /// How many observations make one step.
    pub lag: usize,
    /// Keep a table for each time.
    pub by_time: bool,
    /// What the end of a sequence means. A chain needs this where ending clearly depends on the state.
    pub ends: Option<Ends>,
    /// States that are never left. A sequence's records after one of them are left out.
    pub absorbing: Vec<String>,
    /// All the states, in order. If there are none, the data decide.
    pub states: Vec<String>,
}

impl Default for Plan {
    fn default() -> Self {
        Self { order: 1, max_order: 0, lag: 1, by_time: false, ends: None, absorbing: Vec::new(), states: Vec::new() }
    }
}

impl Plan {
    pub(super) fn checked(self) -> Result<Self> {
        for (name, value) in [("order", self.order), ("lag", self.lag), ("highest order", self.max_order.max(1))] {
            if !(1..=MAX_ORDER).contains(&value) {
                invalid!("the {name} is from 1 to {MAX_ORDER}, not {value}");
            }
        }
        let mut declared = foldhash::HashSet::default();
        for label in &self.states {
            if label.is_empty() {
                invalid!("`states` has an empty name");
            }
            if !declared.insert(label) {
                invalid!("`states` names '{label}' twice");
            }
        }
        Ok(Self { max_order: self.max_order.max(self.order + 1), ..self })
    }

    pub(super) fn adds_ends(&self) -> bool {
        self.ends == Some(Ends::Add)
    }

    pub(super) fn absorbs(&self, label: &str) -> bool {
        (is_added(label) && label != START) || self.absorbing.iter().any(|own| own == label)
    }
}
