//! Where each state of a fitted chain could lead, whether or not it was seen to.

use super::START;
use crate::{Error, Fitted, Labels, Result, States, Unseen};

/// Intervals take a solve for each state that can come next.
const MOST_NEXT_STATES: usize = 5000;

/// Nothing leads to the start. At a higher order, a history leads only to those that continue it.
pub(super) struct Successors<'a> {
    states: &'a States,
    has_histories: bool,
    /// For each state that can come next, the first history that ends in it.
    stand_ins: Vec<usize>,
}

impl<'a> Successors<'a> {
    /// The possible next states, or nothing if only the transitions that were seen are possible.
    pub fn new(states: &'a States, fitted: &Fitted) -> Result<Option<Self>> {
        if fitted.unseen == Unseen::Impossible {
            return Ok(None);
        }
        let has_histories = fitted.order > Some(1);
        let mut last_states = Labels::default();
        let mut stand_ins = Vec::new();
        for (state, label) in states.labels().enumerate() {
            let last = if has_histories { last_state(&label) } else { &label };
            if last != START && last_states.index(last) as usize == stand_ins.len() {
                stand_ins.push(state);
            }
        }
        if stand_ins.len() > MOST_NEXT_STATES {
            return Err(Error::Limit(format!(
                "intervals allow for unseen transitions among at most {MOST_NEXT_STATES} states, not {}; fit with \
                 `unseen=impossible` if there are none",
                stand_ins.len()
            )));
        }
        Ok(Some(Self { states, has_histories, stand_ins }))
    }

    /// How many choices each state has.
    pub fn width(&self) -> usize {
        self.stand_ins.len()
    }

    /// A history that was never seen has no row, so another that ends in the same state stands in for it.
    pub fn next(&self, from: usize, choice: usize) -> Option<usize> {
        let stand_in = self.stand_ins[choice];
        if !self.has_histories {
            return Some(stand_in);
        }
        let history = self.states.label(from);
        let (_, recent) = history.split_once(" > ")?;
        self.states.position(&format!("{recent} > {}", last_state(&self.states.label(stand_in)))).or(Some(stand_in))
    }
}

fn last_state(history: &str) -> &str {
    history.rsplit_once(" > ").map_or(history, |(_, last)| last)
}
