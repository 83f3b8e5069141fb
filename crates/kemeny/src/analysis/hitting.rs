//! Questions about reaching a set of states.

use std::fmt;
use std::sync::Arc;

use super::passage_time::PassageTime;
use super::{Figures, Start, quantile, time_law, visits};
use crate::chain::{Mode, either, map_mode};
use crate::error::invalid;
use crate::{Accuracy, Chain, Fraction, Number, Result, States};

/// What is to be reached.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Passage {
    /// The states to reach.
    pub target: Vec<usize>,
    /// States that count as a miss if they come first.
    pub avoid: Vec<usize>,
    /// Count from step 1, so that starting in the target is not yet a hit, nor starting in `avoid` a miss.
    pub returning: bool,
}

impl Passage {
    /// The first time in these states, counting from step 0.
    pub fn to(target: impl IntoIterator<Item = usize>) -> Self {
        Self { target: target.into_iter().collect(), ..Self::default() }
    }

    /// This passage, counted as a miss if any of these states comes first.
    pub fn avoiding(self, avoid: impl IntoIterator<Item = usize>) -> Self {
        Self { avoid: avoid.into_iter().collect(), ..self }
    }

    /// This passage counted from step 1, so that a start in the target must return to it.
    pub fn returning(self) -> Self {
        Self { returning: true, ..self }
    }
}

/// The chance and time of a hit, from one start.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    /// The chance of a hit.
    pub probability: Number,
    /// The mean time; infinite if the target may be missed.
    pub mean: Number,
    /// The variance of the time; infinite if the target may be missed.
    pub variance: Number,
    /// The mean time given a hit; undefined if there can be none.
    pub conditional_mean: Number,
}

/// The figures of a [`Passage`], from [`Chain::hit`]. Each is computed when asked for, and the moments are kept.
pub struct Hitting {
    pub(super) time: Mode<Arc<PassageTime<f64>>, Arc<PassageTime<Fraction>>>,
}

impl fmt::Debug for Hitting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hitting").field("passage", &self.passage()).finish_non_exhaustive()
    }
}

impl Chain {
    /// Whether and when the chain reaches a set of states.
    ///
    /// # Errors
    /// If the target is empty, or the passage names a state that the chain lacks or that is both to be reached and
    /// avoided. [`Error::DeadEnds`](crate::Error::DeadEnds) if a state has no way out, unless the passage stops there.
    ///
    /// # Examples
    /// ```
    /// use kemeny::{Chain, Passage};
    ///
    /// let chain = Chain::from_rows(&[[0.75, 0.25], [0.5, 0.5]])?;
    /// let mean = chain.hit(&Passage::to([1]))?.mean()?;
    /// // State 0 is left with a chance of a quarter at each step.
    /// assert!((mean.get(0).to_f64() - 4.0).abs() < 1e-14);
    /// # Ok::<(), kemeny::Error>(())
    /// ```
    pub fn hit(&self, passage: &Passage) -> Result<Hitting> {
        if passage.target.is_empty() {
            invalid!("the target has no states");
        }
        for &state in passage.target.iter().chain(&passage.avoid) {
            self.states().check(state)?;
        }
        let time = map_mode!(&self.matrix, matrix => Arc::new(PassageTime::new(self, matrix, passage)?));
        Ok(Hitting { time })
    }
}

impl Hitting {
    /// The passage that these figures describe.
    pub fn passage(&self) -> &Passage {
        either!(&self.time, time => &time.passage)
    }

    /// The chain's states.
    pub fn states(&self) -> &States {
        either!(&self.time, time => time.chain.states())
    }

    /// The chance of a hit, by starting state.
    pub fn probability(&self) -> Result<Figures> {
        either!(&self.time, time => time.probability_figures())
    }

    /// The chance of no hit, which keeps its digits where a hit is nearly certain.
    pub fn miss_probability(&self) -> Result<Figures> {
        either!(&self.time, time => time.miss_figures())
    }

    /// The mean time, by starting state; infinite where the target may be missed.
    pub fn mean(&self) -> Result<Figures> {
        either!(&self.time, time => Ok(time.where_certain(time.mean()?.clone(), Number::Infinite)))
    }

    /// The variance of the time, by starting state; infinite where the target may be missed.
    pub fn variance(&self) -> Result<Figures> {
        either!(&self.time, time => Ok(time.where_certain(time.variance()?.clone(), Number::Infinite)))
    }

    /// The mean time given a hit, by starting state; undefined where there can be none.
    pub fn conditional_mean(&self) -> Result<Figures> {
        either!(&self.time, time => time.conditional_mean_figures())
    }

    /// The mean total of `rewards` over the steps before the hit, by starting state. Where the target may be missed it
    /// is infinite, like the mean time; or undefined, if any reward is negative.
    pub fn reward(&self, rewards: &[Number]) -> Result<Figures> {
        either!(&self.time, time => time.reward(rewards))
    }

    /// The figures from one state or distribution.
    pub fn from_start(&self, start: &Start) -> Result<Outcome> {
        either!(&self.time, time => time.outcome(start))
    }

    /// The chance of a first hit at each step from 0 to `horizon`.
    ///
    /// # Errors
    /// If `start` is not a state or a law on the chain's states. [`Error::Limit`](crate::Error::Limit) if `horizon` is
    /// above ten million, or the steps would take over 1e12 operations.
    pub fn first_passage(&self, start: &Start, horizon: usize) -> Result<Vec<Number>> {
        either!(&self.time, time => time_law::first_passage(time, start, horizon))
    }

    /// The least number of steps by which the chance of a hit reaches `level`; infinite if it never does.
    ///
    /// # Errors
    /// If `level` is not from 0 to 1, or in floating point is within rounding of the chance of ever hitting. It may
    /// also fail as [any long job](crate#errors) can.
    pub fn quantile(&self, start: &Start, level: &Number) -> Result<Number> {
        either!(&self.time, time => quantile::quantile(time, start, level))
    }

    /// The mean number of steps ever spent in the target (before any avoided state), by starting state.
    pub fn mean_visits(&self) -> Result<Figures> {
        either!(&self.time, time => visits::mean(time))
    }

    /// The chance of spending exactly 0, 1, … `most` steps in the target, before any avoided state.
    pub fn visit_law(&self, start: &Start, most: usize) -> Result<Vec<Number>> {
        either!(&self.time, time => time.proved("the law of visits", |time| visits::law(time, start, most)))
    }

    /// How the figures that have been asked for so far were computed.
    pub fn accuracy(&self) -> Accuracy {
        Accuracy::of(matches!(self.time, Mode::Exact(_)), either!(&self.time, time => time.bound()))
    }
}
