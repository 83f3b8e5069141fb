//! The figures that matter for a chain of its kind.

use super::{Absorption, Stationary, Table};
use crate::{Accuracy, Chain, Classes, Number, Result};

/// Kemeny's constant comes unasked up to this many recurrent states, in floating point and in fractions.
const KEMENY_STATES: usize = 1000;
const KEMENY_STATES_EXACT: usize = 30;
/// The table of absorption comes unasked up to this many transient states times closed classes.
const ABSORPTION_ENTRIES: usize = 10_000_000;

/// The summary of a chain, from [`Chain::analyze`].
#[derive(Debug)]
pub struct Overview {
    /// The chain itself.
    pub chain: Chain,
    /// Its classes.
    pub classes: Classes,
    /// The long run within each closed class.
    pub stationary: Stationary,
    /// Kemeny's constant, for a small irreducible chain.
    pub kemeny_constant: Option<Number>,
    /// The way into the closed classes, if any state is transient.
    pub absorption: Option<Absorption>,
    /// [`Absorption::probability`], unless the table would be huge.
    pub absorption_probability: Option<Table>,
}

impl Chain {
    /// What kind of chain this is, and the figures that suit that kind.
    ///
    /// # Errors
    /// [`Error::DeadEnds`](crate::Error::DeadEnds) if a state has no way out. It may also fail as
    /// [any long job](crate#errors) can.
    pub fn analyze(&self) -> Result<Overview> {
        let classes = self.classes()?;
        let stationary = self.stationary()?;
        let most_states = if self.is_exact() { KEMENY_STATES_EXACT } else { KEMENY_STATES };
        let is_small = self.size() <= most_states;
        let kemeny_constant =
            (classes.is_irreducible() && is_small).then(|| stationary.kemeny_constant()).transpose()?;
        let transient = self.size() - classes.closed().map(|class| class.size()).sum::<usize>();
        let absorption = (transient > 0).then(|| self.absorb()).transpose()?;
        let is_affordable = transient.saturating_mul(classes.closed().len()) <= ABSORPTION_ENTRIES;
        let absorption_probability =
            absorption.as_ref().filter(|_| is_affordable).map(Absorption::probability).transpose()?;
        Ok(Overview { chain: self.clone(), classes, stationary, kemeny_constant, absorption, absorption_probability })
    }
}

impl Overview {
    /// How the figures were computed.
    pub fn accuracy(&self) -> Accuracy {
        let absorption = self.absorption.as_ref().map_or(0.0, |absorption| absorption.accuracy().bound());
        Accuracy::of(self.chain.is_exact(), self.stationary.accuracy().bound().max(absorption))
    }
}
