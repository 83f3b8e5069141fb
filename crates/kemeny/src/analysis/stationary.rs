//! The long run: stationary laws, and what follows from them.
//!
//! Return times and Kemeny's constant follow Kemeny and Snell (1960), and the entropy rate Shannon (1948).

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Figures, Start, per_state, reversal};
use crate::chain::{Matrix, Mode, either, map_mode};
use crate::error::invalid;
use crate::lazy::Lazy;
use crate::number::net;
use crate::settings::WorstBound;
use crate::solve::{Block, Solve, Solver};
use crate::{Accuracy, Chain, Class, Classes, Fraction, Number, Result, Scalar, Settings, States};

/// With fewer states than this, closed classes are solved one after another.
const PARALLEL_STATES: usize = 512;
/// Above this, a chance's logarithm is taken from the rest of its row.
const NEAR_ONE: f64 = 0.75;

/// A chain's stationary laws, one for each closed class, from [`Chain::stationary`].
pub struct Stationary {
    laws: Mode<Laws<f64>, Laws<Fraction>>,
    is_reversible: Lazy<bool>,
    kemeny_constant: Lazy<Number>,
}

impl fmt::Debug for Stationary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stationary")
            .field("closed_classes", &self.classes().closed().len())
            .field("accuracy", &self.accuracy())
            .finish_non_exhaustive()
    }
}

impl Chain {
    /// The stationary law of each closed class.
    ///
    /// # Errors
    /// [`Error::DeadEnds`](crate::Error::DeadEnds) if a state has no way out. It may also fail as
    /// [any long job](crate#errors) can.
    ///
    /// # Examples
    /// ```
    /// let chain = kemeny::Chain::from_rows(&[[0.75, 0.25], [0.5, 0.5]])?;
    /// let law = chain.stationary()?.distribution()?.to_vec();
    /// // The flows each way balance: 0.25 · 2/3 = 0.5 · 1/3.
    /// assert!((law[0] - 2.0 / 3.0).abs() < 1e-14);
    /// # Ok::<(), kemeny::Error>(())
    /// ```
    pub fn stationary(&self) -> Result<Stationary> {
        let classes = self.classes()?;
        let laws = map_mode!(&self.matrix, matrix => Laws::new(matrix, classes, &self.settings)?);
        Ok(Stationary { laws, is_reversible: Lazy::default(), kemeny_constant: Lazy::default() })
    }
}

impl Stationary {
    /// The chain's classes. Results by closed class follow [`Classes::closed`].
    pub fn classes(&self) -> &Classes {
        either!(&self.laws, laws => &laws.classes)
    }

    /// Whether there is one closed class, and so one stationary law.
    pub fn is_unique(&self) -> bool {
        self.classes().closed().len() == 1
    }

    /// The stationary law.
    ///
    /// # Errors
    /// If the chain has several closed classes, and so several laws. [`Self::distributions`] gives them all.
    pub fn distribution(&self) -> Result<Figures> {
        if !self.is_unique() {
            let count = self.classes().closed().len();
            invalid!("the chain has {count} closed classes, each with its own stationary law: see the distributions");
        }
        Ok(self.distribution_of(0))
    }

    /// The stationary law of the closed class of this index.
    pub fn distribution_of(&self, index: usize) -> Figures {
        either!(&self.laws, laws => laws.on_class(self.classes().get_closed(index), None))
    }

    /// The stationary law of each closed class.
    pub fn distributions(&self) -> impl ExactSizeIterator<Item = Figures> + '_ {
        (0..self.classes().closed().len()).map(|index| self.distribution_of(index))
    }

    /// Each state's share of the time spent in its own closed class; zero for a transient one.
    pub fn shares(&self) -> Figures {
        either!(&self.laws, laws => Figures::of_values(laws.states(), laws.shares.clone()))
    }

    /// The mean time to return to each state: infinite for a transient one.
    pub fn return_time(&self) -> Figures {
        either!(&self.laws, laws => laws.return_time())
    }

    /// The mean number of visits to each state between two visits to a recurrent `state`.
    ///
    /// # Errors
    /// If `state` is transient, or is not a state of the chain.
    pub fn visits_per_cycle(&self, state: usize) -> Result<Figures> {
        let states = self.classes().states();
        states.check(state)?;
        let class = self.classes().of(state);
        if !class.is_recurrent() {
            invalid!("state '{}' is transient, so a cycle from it may never end", states.label(state));
        }
        Ok(either!(&self.laws, laws => laws.on_class(class, Some(state))))
    }

    /// The long-run share of time in each state, from a start.
    ///
    /// # Errors
    /// If `start` is not a state or a law on the chain's states. It may also fail as [any long job](crate#errors) can.
    pub fn long_run(&self, start: &Start) -> Result<Figures> {
        either!(&self.laws, laws => Ok(Figures::of_values(laws.states(), laws.long_run(start)?)))
    }

    /// The long-run reward per step in each closed class, given the reward of each state.
    pub fn mean_rewards(&self, rewards: &[Number]) -> Result<Vec<Number>> {
        either!(&self.laws, laws => laws.mean_rewards(rewards))
    }

    /// The long-run reward per step. Without a start it is undefined where there are several closed classes.
    pub fn mean_reward(&self, rewards: &[Number], start: Option<&Start>) -> Result<Number> {
        match start {
            Some(start) => either!(&self.laws, laws => laws.mean_reward_from(start, rewards)),
            None => Ok(only(self.mean_rewards(rewards)?)),
        }
    }

    /// Whether every closed class is in detailed balance.
    pub fn is_reversible(&self) -> Result<bool> {
        self.is_reversible.get_or_try(|| Ok(either!(&self.laws, laws => reversal::is_balanced(laws)))).copied()
    }

    /// The entropy rate of each closed class, in bits per step. It is a float even for a chain of fractions.
    pub fn entropy_rates(&self) -> Vec<Number> {
        self.classes().closed().map(|class| either!(&self.laws, laws => laws.entropy_rate(class))).collect()
    }

    /// The entropy rate in bits per step; undefined where there are several closed classes.
    pub fn entropy_rate(&self) -> Number {
        if self.is_unique() { only(self.entropy_rates()) } else { Number::Undefined }
    }

    /// Kemeny's constant of the closed class: the mean time from any of its states to one drawn from the stationary
    /// law. It is undefined where there are several closed classes, and always found by elimination.
    pub fn kemeny_constant(&self) -> Result<Number> {
        let compute = || {
            if self.is_unique() { either!(&self.laws, laws => laws.kemeny_constant()) } else { Ok(Number::Undefined) }
        };
        self.kemeny_constant.get_or_try(compute).cloned()
    }

    /// How the figures were computed.
    pub fn accuracy(&self) -> Accuracy {
        Accuracy::of(
            matches!(self.laws, Mode::Exact(_)),
            either!(&self.laws, laws => laws.bound + laws.arrival_bound.get()),
        )
    }
}

fn only(numbers: Vec<Number>) -> Number {
    <[Number; 1]>::try_from(numbers).map_or(Number::Undefined, |[number]| number)
}

pub(super) struct Laws<E: Solve> {
    pub matrix: Matrix<E>,
    pub classes: Classes,
    /// Each state's share of its own closed class, and zero for transient states.
    pub shares: Arc<Vec<E::Value>>,
    /// The relative error of the shares, if any were iterated.
    pub bound: f64,
    /// The relative error of the chances of reaching each class, if any were iterated.
    arrival_bound: WorstBound,
    pub settings: Settings,
}

impl<E: Solve> Laws<E> {
    pub fn new(matrix: &Matrix<E>, classes: Classes, settings: &Settings) -> Result<Self> {
        // The rest of the tolerance is for the way into the classes.
        let worst = WorstBound::default();
        let within = settings.shared_among(if classes.is_irreducible() { 1 } else { 2 });
        let law_of = |index: usize| {
            let block = Block { matrix, component: classes.get_closed(index).component() };
            let (mut law, bound) =
                if block.len() == 1 { (vec![E::Value::ONE], 0.0) } else { E::balance(block, &within)? };
            worst.note(bound);
            let total = E::Value::sum(law.iter().cloned());
            for share in law.iter_mut() {
                *share = share.clone() / total.clone();
            }
            Ok(law)
        };
        let indices = 0..classes.closed().len();
        let shares = if classes.is_irreducible() {
            law_of(0)?
        } else {
            let laws: Vec<_> = if matrix.size() < PARALLEL_STATES {
                indices.map(law_of).collect::<Result<_>>()?
            } else {
                indices.into_par_iter().map(law_of).collect::<Result<_>>()?
            };
            let mut shares = vec![E::Value::ZERO; matrix.size()];
            let states = classes.closed().flat_map(|class| class.states());
            states.zip(laws.into_iter().flatten()).for_each(|(state, share)| shares[state] = share);
            shares
        };
        let shares = Arc::new(shares);
        let bound = worst.get();
        let settings = settings.clone();
        Ok(Self { matrix: matrix.clone(), classes, shares, bound, arrival_bound: WorstBound::default(), settings })
    }

    pub fn states(&self) -> &States {
        self.classes.states()
    }

    pub fn is_recurrent(&self, state: usize) -> bool {
        !self.shares[state].is_zero()
    }

    /// A class's law, or its multiple that is 1 at `unit`.
    fn on_class(&self, class: Class, unit: Option<usize>) -> Figures {
        let shares = self.shares.clone();
        let structure = self.classes.structure.clone();
        let index = class.index();
        let figure = move |state| match (structure.components.get(index).local(state), unit) {
            (None, _) => E::Value::ZERO.to_number(),
            (Some(_), None) => shares[state].to_number(),
            (Some(_), Some(unit)) => (shares[state].clone() / shares[unit].clone()).to_number(),
        };
        Figures::new(self.states(), figure).within(class.component().members)
    }

    fn return_time(&self) -> Figures {
        let shares = self.shares.clone();
        Figures::new(self.states(), move |state| match &shares[state] {
            share if share.is_zero() => Number::Infinite,
            share => (E::Value::ONE / share.clone()).to_number(),
        })
    }

    fn long_run(&self, start: &Start) -> Result<Vec<E::Value>> {
        let mut law = start.law(self.states())?;
        if self.classes.closed().len() == 1 {
            return Ok(self.shares.to_vec());
        }
        let solver = Solver::new(&self.matrix, |state| !self.is_recurrent(state), &self.settings.shared_among(4));
        solver.solve_transposed(&mut law)?;
        self.arrival_bound.note(2.0 * solver.bound());
        for class in self.classes.iter() {
            let arrived = E::Value::sum(class.states().map(|state| law[state].clone()));
            for state in class.states() {
                law[state] = arrived.clone() * self.shares[state].clone();
            }
        }
        Ok(law)
    }

    fn mean_rewards(&self, rewards: &[Number]) -> Result<Vec<Number>> {
        let rewards = per_state(self.states(), rewards, "reward")?;
        Ok(self.classes.closed().map(|class| self.mean_of(class.states(), &self.shares, &rewards)).collect())
    }

    fn mean_reward_from(&self, start: &Start, rewards: &[Number]) -> Result<Number> {
        let rewards = per_state(self.states(), rewards, "reward")?;
        Ok(self.mean_of(0..rewards.len(), &self.long_run(start)?, &rewards))
    }

    fn mean_of(
        &self,
        states: impl Iterator<Item = usize> + Clone,
        shares: &[E::Value],
        rewards: &[E::Value],
    ) -> Number {
        let is_loss = |state: &usize| rewards[*state] < Scalar::ZERO;
        let gains = weighted_sum(states.clone().filter(|state| !is_loss(state)), shares, rewards);
        let losses = weighted_sum(states.filter(is_loss), shares, rewards).size();
        net(gains, losses, self.bound + self.arrival_bound.get()).to_number()
    }

    fn entropy_rate(&self, class: Class) -> Number {
        let entropy = |state: usize| {
            let chances = self.matrix.values(state).iter().map(E::to_f64).filter(|&chance| chance > 0.0);
            // A chance near 1 has lost the digits that its logarithm needs, but the rest of the row still has them.
            let log = |chance: f64| {
                if chance > NEAR_ONE {
                    (-f64::sum(chances.clone().filter(|&other| other < chance))).ln_1p()
                } else {
                    chance.ln()
                }
            };
            let nats = f64::sum(chances.clone().map(|chance| -chance * log(chance)));
            self.shares[state].to_number().to_wide().map(|share| share * (nats / std::f64::consts::LN_2).into())
        };
        crate::Wide::sum(class.states().filter_map(entropy)).to_number()
    }

    /// With one state pinned, the constant is the trace of (I − Q)⁻¹ less the stationary mean time to the pin. That
    /// time is at most the constant over the pin's share, so the likeliest state cancels least.
    fn kemeny_constant(&self) -> Result<Number> {
        let settings = self.settings.eliminating();
        if self.bound > 0.0 {
            return Self::new(&self.matrix, self.classes.clone(), &settings)?.kemeny_constant();
        }
        let class = self.classes.get_closed(0);
        let pin = crate::groups::highest(class.states(), |state| &self.shares[state]);
        let is_free = |state: usize| state != pin && self.is_recurrent(state);
        let solver = Solver::new(&self.matrix, is_free, &settings);
        let mut times: Vec<E::Value> =
            (0..self.matrix.size()).map(|state| Scalar::from_count(is_free(state).into())).collect();
        solver.solve(&mut times, |_| true)?;
        Ok((E::Value::sum(solver.inverse_diagonal()?) - weighted_sum(class.states(), &self.shares, &times)).to_number())
    }
}

fn weighted_sum<T: Scalar>(states: impl Iterator<Item = usize>, weights: &[T], values: &[T]) -> T {
    T::sum(states.map(|state| weights[state].clone() * values[state].clone()))
}
