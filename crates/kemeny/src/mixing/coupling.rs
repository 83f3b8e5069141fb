//! When two independent copies of a chain first meet.
//!
//! The chance that they have not met bounds the distance between their laws (Levin, Peres and Wilmer, 2009).

use std::fmt;

use rayon::prelude::*;

use crate::chain::{Matrix, either};
use crate::settings::WorstBound;
use crate::statistics::Moments;
use crate::{
    Accuracy, Chain, Draft, Entry, Error, Estimate, Forecast, Number, Passage, Result, Rules, Scalar, Simulator, Wide,
};

/// The chain of pairs is solved up to this size of the chain itself.
const SOLVED_TRANSITIONS: usize = 3000;
const SOLVED_STATES: usize = 400;
/// How many pairs are simulated for a larger chain.
const PAIRS: u64 = 10_000;
/// A simulated pair is followed for at most this many steps.
const MAX_STEPS: u64 = 100_000;

/// A figure that is solved for where the chain is small, and estimated otherwise.
#[derive(Debug, Clone, PartialEq)]
pub enum Meeting {
    /// The figure, solved for on the chain of pairs.
    Solved(Number),
    /// An estimate from simulated pairs.
    Estimated(Estimate),
    /// Some simulated pairs had not met when they were given up, or a rare pair may never meet.
    Unknown,
}

/// The time at which two independent copies of a chain first meet, as [`Chain::couple`] finds it.
pub struct Coupling {
    way: Way,
    /// The relative error of any figure that was iterated.
    bound: WorstBound,
}

impl fmt::Debug for Coupling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Coupling").field("is_simulated", &matches!(self.way, Way::Simulated(_))).finish_non_exhaustive()
    }
}

enum Way {
    /// The chain of pairs, which begins in its first state; and the state of having met, if it can be reached.
    Pairs(Chain, Option<usize>),
    Simulated(Sample),
}

/// Simulated pairs.
pub(super) struct Sample {
    pub chain: Chain,
    pub starts: [usize; 2],
    /// Each pair's first meeting, or nothing for a pair that did not meet within the limit.
    pub meetings: Vec<Option<Met>>,
}

/// When and where a simulated pair first met.
#[derive(Clone, Copy)]
pub(super) struct Met {
    pub step: u64,
    pub state: usize,
}

impl Sample {
    fn all_met(&self) -> bool {
        self.meetings.iter().all(Option::is_some)
    }

    fn mean(&self) -> Result<Meeting> {
        if !self.all_met() {
            return Ok(Meeting::Unknown);
        }
        let seen = average(self.meetings.iter().flatten().map(|met| met.step as f64));
        Ok(match self.unseen_wait(seen.mean)? {
            Some(wait) => Meeting::Estimated(Estimate { standard_error: seen.standard_error + wait, ..seen }),
            None => Meeting::Unknown,
        })
    }

    /// The share of the pairs whose meeting time passes a test.
    fn share(&self, holds: impl Fn(Option<u64>) -> bool) -> Meeting {
        let share = average(self.meetings.iter().map(|met| f64::from(holds(met.map(|met| met.step)))));
        Meeting::Estimated(share.as_share_of(self.meetings.len() as f64))
    }
}

/// Two states in increasing order, or nothing once they have met.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Pair(Option<(usize, usize)>);

impl Pair {
    fn of(a: usize, b: usize) -> Self {
        Self((a != b).then_some((a.min(b), a.max(b))))
    }
}

impl std::fmt::Display for Pair {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}", self.0)
    }
}

impl Chain {
    /// Two independent copies from two states. The seed is for a chain too large to solve for pairs.
    ///
    /// # Errors
    /// If a start is not a state, or a state has no way out. [`Error::Fractions`] if a chain of fractions is too large
    /// to solve for pairs.
    pub fn couple(&self, start: usize, other: usize, seed: u64) -> Result<Coupling> {
        self.states().mask(&[start, other])?;
        self.require_no_dead_ends()?;
        if self.transition_count() <= SOLVED_TRANSITIONS && self.size() <= SOLVED_STATES {
            let (pairs, met) = either!(&self.matrix, matrix => pairs(matrix, Pair::of(start, other)))?;
            return Ok(Coupling {
                way: Way::Pairs(pairs.with_settings(self.settings.clone()), met),
                bound: WorstBound::default(),
            });
        }
        if self.is_exact() {
            return Err(Error::Fractions { reason: "pairs of so large a chain are simulated".into() });
        }
        let simulator = |state: usize| Simulator::new(std::slice::from_ref(self), &state.into(), MAX_STEPS, &[], seed);
        let first = simulator(start)?;
        let second = simulator(other)?;
        let meet = |pair: u64| {
            self.settings.progress("simulating", pair as f64 / PAIRS as f64)?;
            let mut steps = (0..).zip(first.path(2 * pair).zip(second.path(2 * pair + 1)));
            Ok(steps.find(|(_, (a, b))| a == b).map(|(step, (state, _))| Met { step, state }))
        };
        let meetings = (0..PAIRS).into_par_iter().map(meet).collect::<Result<_>>()?;
        Ok(Coupling {
            way: Way::Simulated(Sample { chain: self.clone(), starts: [start, other], meetings }),
            bound: WorstBound::default(),
        })
    }
}

fn pairs<E: Entry>(matrix: &Matrix<E>, start: Pair) -> Result<(Chain, Option<usize>)> {
    let step = |pair: &Pair| {
        let Some((a, b)) = pair.0 else { return Ok(vec![Ok((Pair(None), E::ONE))]) };
        let both = |(x, p): (usize, &E), (y, q): (usize, &E)| match p.clone() * q.clone() {
            chance if chance.is_zero() => {
                Err(Error::Limit("a pair's chance is below the range of floating point; use `exact`".into()))
            }
            chance => Ok((Pair::of(x, y), chance)),
        };
        Ok::<_, Error>(matrix.row(a).flat_map(|first| matrix.row(b).map(move |second| both(first, second))).collect())
    };
    let (draft, found) = Draft::explore([start], usize::MAX, step)?;
    let chain = draft.build(&Rules { normalize: true, ..Rules::default() })?.chain;
    let met = found.iter().position(|pair| pair.0.is_none());
    Ok((chain, met))
}

fn average(values: impl Iterator<Item = f64>) -> Estimate {
    Moments::of(&values.collect::<Vec<_>>()).estimate()
}

impl Coupling {
    /// The mean meeting time: infinite if they may never meet. From simulated pairs it is unknown if one did not meet in
    /// 1e5 steps, or if the chain's classes or period could keep a rare pair apart.
    pub fn mean(&self) -> Result<Meeting> {
        Ok(match &self.way {
            Way::Pairs(pairs, Some(met)) => {
                let hitting = pairs.hit(&Passage::to([*met]))?;
                let mean = hitting.mean()?.get(0);
                self.bound.note(hitting.accuracy().bound());
                Meeting::Solved(mean)
            }
            Way::Pairs(_, None) => Meeting::Solved(Number::Infinite),
            Way::Simulated(sample) => sample.mean()?,
        })
    }

    /// The chance that they have not met by a step, which bounds the distance between their laws then.
    pub fn apart(&self, steps: u64) -> Result<Meeting> {
        Ok(match &self.way {
            Way::Pairs(pairs, met) => {
                let forecast = Forecast::new(std::slice::from_ref(pairs))?;
                let law = forecast.distribution(&0.into(), steps)?;
                self.bound.note(forecast.accuracy().bound());
                let chances = law.entries().filter(|(state, _)| Some(*state) != *met).map(|(_, chance)| chance);
                Meeting::Solved(if pairs.is_exact() {
                    total::<crate::Fraction>(chances)
                } else {
                    total::<Wide>(chances)
                })
            }
            Way::Simulated(sample) if steps > MAX_STEPS && !sample.all_met() => Meeting::Unknown,
            Way::Simulated(sample) => sample.share(|time| time.is_none_or(|time| time > steps)),
        })
    }

    /// The chance of first meeting at each step from 0 to `horizon`.
    pub fn law(&self, horizon: usize) -> Result<Vec<Meeting>> {
        if horizon as u64 > MAX_STEPS {
            return Err(Error::Limit(format!("the law of the meeting time is listed for at most {MAX_STEPS} steps")));
        }
        Ok(match &self.way {
            Way::Pairs(pairs, Some(met)) => {
                let law = pairs.hit(&Passage::to([*met]))?.first_passage(&0.into(), horizon)?;
                law.into_iter().map(Meeting::Solved).collect()
            }
            Way::Pairs(_, None) => vec![Meeting::Solved(0.0.into()); horizon + 1],
            Way::Simulated(sample) => {
                (0..=horizon as u64).map(|step| sample.share(|time| time == Some(step))).collect()
            }
        })
    }

    /// How the figures so far were solved for, unless they are estimates.
    pub fn accuracy(&self) -> Option<Accuracy> {
        if let Way::Pairs(pairs, _) = &self.way { Some(Accuracy::of(pairs.is_exact(), self.bound.get())) } else { None }
    }
}

fn total<T: Scalar>(chances: impl Iterator<Item = Number>) -> Number {
    T::sum(chances.filter_map(|chance| T::from_number(&chance))).at_most_one().to_number()
}
