//! Whether a function of the chain is a fair game, its value at a stop, and the chain given that it hits.
//!
//! Conditioning on a hit is the h-transform of Doob (1957).

use std::sync::Arc;

use super::passage_time::{Fate, PassageTime};
use super::{Figures, Hitting, Passage, per_state};
use crate::chain::{Matrix, either, map_mode};
use crate::error::invalid;
use crate::solve::Solve;
use crate::{Chain, Entry, Error, Fraction, Number, Result, Scalar, States};

/// In floating point, a drift this small beside the mean size of a step is none.
const NO_DRIFT: f64 = 1e-12;
/// A smaller one is not even reported.
const ROUNDING: f64 = 1e-15;
/// A drift this small beside the mean size of a step has lost digits, and is added up again in fractions.
const CANCELLED: f64 = 1e-3;

/// Which way a function of the chain tends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fairness {
    /// Neither way, in any state.
    Martingale,
    /// Never down.
    Submartingale,
    /// Never up.
    Supermartingale,
    /// Up in some states and down in others.
    Neither,
}

/// How a function of the state changes on average in one step, as [`Chain::drift`] finds it.
#[derive(Debug)]
pub struct Drift {
    /// Which way the function tends, over all states.
    pub kind: Fairness,
    /// The mean change in one step, from each state.
    pub drift: Figures,
}

impl Chain {
    /// The states' labels as numbers.
    pub fn label_values(&self) -> Result<Vec<Number>> {
        let value = |label: &str| {
            label.parse().or_else(|_| invalid!("the label '{label}' is no number, so the states need `values`"))
        };
        self.states().labels().map(|label| value(&label)).collect()
    }

    /// Whether `values` make a martingale.
    ///
    /// # Errors
    /// Unless `values` has one finite number for each state, and every state has a way out.
    pub fn drift(&self, values: &[Number]) -> Result<Drift> {
        self.require_no_dead_ends()?;
        either!(&self.matrix, matrix => drift(matrix, self.states(), values))
    }

    /// The chain given that it makes a passage (Doob's transform), on the states that can. It stays in the target.
    /// Where the chances of the passage are iterated, each of its own is within the tolerance.
    ///
    /// # Errors
    /// If [`Chain::hit`] refuses the passage. It may also fail as [any long job](crate#errors) can.
    pub fn conditioned(&self, passage: &Passage) -> Result<Self> {
        let passage = &Passage { returning: false, ..passage.clone() };
        let hitting = self.hit(passage)?;
        let chances = hitting.probability()?;
        let kept: Vec<usize> = (0..self.size()).filter(|&state| !chances.get(state).is_zero()).collect();
        let stopped = self.stopped_at(&passage.target)?;
        let states = self.states().select(&kept);
        let mut matrix = map_mode!(&stopped.matrix, matrix => tilted(&matrix.select(&kept), &kept, &chances)?);
        if hitting.accuracy().bound() > 0.0 {
            either!(&mut matrix, matrix => crate::chain::normalize(matrix, &states))?;
        }
        Ok(Self::new(states, matrix).with_settings(self.settings.clone()))
    }
}

fn tilted<E: Entry>(matrix: &Matrix<E>, states: &[usize], chances: &Figures) -> Result<Matrix<E>> {
    let chance = |at: u32| E::Value::from_number(&chances.get(states[at as usize])).unwrap_or(Scalar::ONE);
    let entries = matrix.edges().map(|edge| {
        let tilted = edge.weight.value() * chance(edge.to) / chance(edge.from);
        E::from_number(&tilted.at_most_one().to_number()).filter(|entry| !entry.is_zero())
    });
    let lost =
        || Error::Limit("a chance of the conditioned chain is below the range of floating point; use `exact`".into());
    Ok(matrix.with_values(entries.collect::<Option<_>>().ok_or_else(lost)?))
}

fn drift<E: Entry>(matrix: &Matrix<E>, states: &States, values: &[Number]) -> Result<Drift> {
    // Values are subtracted in fractions, so that adding a constant to them all changes nothing.
    let values: Vec<Fraction> = per_state(states, values, "value")?;
    let rounded = |value: Fraction| E::Value::from_number(&value.into()).unwrap_or(Scalar::ZERO);
    let of_state = |from: usize| {
        let change = |to: usize| &values[to] - &values[from];
        let terms: Vec<E::Value> = matrix.row(from).map(|(to, chance)| chance.value() * rounded(change(to))).collect();
        let step_size = E::Value::sum(terms.iter().map(Scalar::size));
        let drift = E::Value::sum(terms);
        if E::EXACT || drift.is_zero() {
            return (drift, true);
        }
        let share = (drift.size() / step_size).to_f64();
        if share <= ROUNDING {
            return (Scalar::ZERO, false);
        }
        if share > CANCELLED {
            return (drift, true);
        }
        let decimal = |chance: &E| Fraction::from_number(&chance.to_number()).unwrap_or_default();
        let exact = Fraction::sum(matrix.row(from).map(|(to, chance)| decimal(chance) * change(to)));
        (rounded(exact), share > NO_DRIFT)
    };
    let (drifts, counts): (Vec<E::Value>, Vec<bool>) = (0..matrix.size()).map(of_state).unzip();
    let counted = || drifts.iter().zip(&counts).filter(|(_, counts)| **counts).map(|(drift, _)| drift);
    let rises = counted().any(|drift| *drift > Scalar::ZERO);
    let falls = counted().any(|drift| *drift < Scalar::ZERO);
    let kind = match (rises, falls) {
        (false, false) => Fairness::Martingale,
        (true, false) => Fairness::Submartingale,
        (false, true) => Fairness::Supermartingale,
        (true, true) => Fairness::Neither,
    };
    Ok(Drift { kind, drift: Figures::of_values(states, drifts) })
}

impl Hitting {
    /// The mean of `values` at the hit, by starting state: the harmonic function with those values on the target. It
    /// is undefined where the target may be missed.
    pub fn value_at_hit(&self, values: &[Number]) -> Result<Figures> {
        fn at_hit<E: Solve>(time: &Arc<PassageTime<E>>, values: &[Number]) -> Result<Figures> {
            let values: Vec<E::Value> = per_state(time.chain.states(), values, "value")?;
            let at_target = |(state, &fate): (usize, &Fate)| {
                if fate == Fate::Target { values[state].clone() } else { Scalar::ZERO }
            };
            let given = time.fates.iter().enumerate().map(at_target).collect();
            let means = time.solver.solve_signed(given, |state| time.fates[state] == Fate::Certain)?;
            Ok(time.where_certain(Arc::new(means), Number::Undefined))
        }
        either!(&self.time, time => at_hit(time, values))
    }
}
