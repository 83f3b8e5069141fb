//! Where the chain is after some steps.

use std::fmt;

use super::powers::{self, Evolve, MAX_COST, PATIENCE, check_growth, product_cost, step_cost};
use super::stationary::Laws;
use super::stepper::Stepper;
use super::{Figures, Start, Table};
use crate::chain::{Matrix, Mode, either};
use crate::error::invalid;
use crate::settings::WorstBound;
use crate::{Accuracy, Chain, Error, Fraction, Number, Result, Scalar, Settings};

/// From this cost of stepping, it pays to find the stationary laws and watch for arrival at them.
const WATCHED_COST: f64 = 1e9;
/// A law this close to its limit has arrived. It never moves further away, so its distance bounds the error.
const SETTLED: f64 = 1e-9;
/// A distance below this is within the rounding of elimination.
const ROUNDING: f64 = 1e-12;
/// A law within an iterated limit's bound of it is within twice that of the true limit, and stays so. The limit's own
/// error makes three, and one more covers their products.
const LIMIT_ERRORS: f64 = 4.0;
/// Up to this many steps in fractions are all taken singly.
const EXACT_STEPS: u64 = 100_000;
/// Before squaring in fractions, this many single steps show whether the fractions grow.
const EXACT_TRIAL_STEPS: u64 = 256;
/// The steps between two looks at whether the law has reached its limit.
const WATCH_INTERVAL: u64 = 64;

/// One chain, or several on the same states that apply in turn, over and over.
///
/// ```
/// use kemeny::{Chain, Forecast};
///
/// let day = Chain::from_rows(&[[0.5, 0.5], [0.0, 1.0]])?;
/// let night = Chain::from_rows(&[[1.0, 0.0], [0.25, 0.75]])?;
/// let after_two = Forecast::new(&[day, night])?.distribution(&0.into(), 2)?;
/// assert_eq!(after_two.to_vec(), [0.625, 0.375]);
/// # Ok::<(), kemeny::Error>(())
/// ```
pub struct Forecast {
    /// The chains in turn, each reordered to have its states as the first one does.
    pub(crate) chains: Vec<Chain>,
    matrices: Mode<Vec<Matrix<f64>>, Vec<Matrix<Fraction>>>,
    /// The relative error of any limit that was iterated.
    bound: WorstBound,
}

impl fmt::Debug for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Forecast").field("chains", &self.chains).finish_non_exhaustive()
    }
}

impl Chain {
    /// The distribution after `steps` steps. [`Forecast`] has the n-step matrix, paths, and chains that alternate.
    ///
    /// # Errors
    /// If `start` is not a state or a law on the chain's states. [`Error::DeadEnds`] if a state with no way out can be
    /// reached with a step still to take. It may also fail as [any long job](crate#errors) can.
    pub fn forecast(&self, start: &Start, steps: u64) -> Result<Figures> {
        Forecast::new(std::slice::from_ref(self))?.distribution(start, steps)
    }
}

impl Forecast {
    /// A forecast for chains that apply in turn. Their states are matched by label, and results follow the first
    /// chain's order.
    ///
    /// # Errors
    /// If there is no chain, the chains have different states, or only some of them are in fractions.
    pub fn new(chains: &[Chain]) -> Result<Self> {
        let Some((first, others)) = chains.split_first() else { invalid!("a forecast needs a chain") };
        let mut chains = vec![first.clone()];
        for (other, number) in others.iter().zip(2..) {
            let lacks = |one: &Chain, all: &Chain| {
                all.states().labels().find(|label| one.states().position(label).is_none()).map(String::from)
            };
            if let Some(label) = lacks(other, first).or_else(|| lacks(first, other)) {
                invalid!(
                    "chains that apply in turn need the same states, but '{label}' is in only one of chains 1 and {number}"
                );
            }
            let order: Vec<usize> =
                first.states().labels().filter_map(|label| other.states().position(&label)).collect();
            chains.push(other.reordered(&order)?);
        }
        let mut floats = Vec::new();
        let mut fractions = Vec::new();
        for chain in &chains {
            match &chain.matrix {
                Mode::Float(matrix) => floats.push(matrix.clone()),
                Mode::Exact(matrix) => fractions.push(matrix.clone()),
            }
        }
        let matrices = match (floats.is_empty(), fractions.is_empty()) {
            (_, true) => Mode::Float(floats),
            (true, _) => Mode::Exact(fractions),
            _ => invalid!("chains that apply in turn must all be exact, or none"),
        };
        Ok(Self { chains, matrices, bound: WorstBound::default() })
    }

    /// The first chain, whose states the results have.
    pub fn chain(&self) -> &Chain {
        &self.chains[0]
    }

    /// The distribution after `steps` steps.
    ///
    /// # Errors
    /// If `start` is not a state or a law on the chain's states. [`Error::DeadEnds`] if a state with no way out can be
    /// reached with a step still to take. It may also fail as [any long job](crate#errors) can.
    pub fn distribution(&self, start: &Start, steps: u64) -> Result<Figures> {
        let states = self.chain().states();
        let origins = start.weights::<crate::Wide>(states)?.into_iter().map(|(state, _)| state).collect();
        self.require_rows(origins, steps)?;
        either!(&self.matrices, matrices => Ok(Figures::of_values(states, self.evolve(matrices, start.law(states)?, steps)?)))
    }

    /// For each starting state, the distribution after `steps` steps.
    ///
    /// # Errors
    /// [`Error::DeadEnds`] if a state has no way out and `steps` is above 0. It may also fail as
    /// [any long job](crate#errors) can.
    pub fn matrix(&self, steps: u64) -> Result<Table> {
        self.require_rows((0..self.chain().size()).collect(), steps)?;
        either!(&self.matrices, matrices => self.power(matrices, steps))
    }

    /// The chance of following a path, given its first state.
    ///
    /// # Errors
    /// If the path is empty or names a state that the chain lacks. [`Error::DeadEnds`] if it leaves a state with no way
    /// out.
    pub fn path_probability(&self, path: &[usize]) -> Result<Number> {
        if path.is_empty() {
            invalid!("a path needs at least one state");
        }
        for &state in path {
            self.chain().states().check(state)?;
        }
        for (&state, chain) in path[..path.len() - 1].iter().zip(self.chains.iter().cycle()) {
            if chain.pattern().row(state).is_empty() {
                chain.require_rows(|other| other == state)?;
            }
        }
        Ok(either!(&self.matrices, matrices => along(matrices, path)))
    }

    /// How the figures that have been asked for so far were computed.
    pub fn accuracy(&self) -> Accuracy {
        Accuracy::of(self.chain().is_exact(), self.bound.get())
    }

    /// Fails if the chain can be in a dead end with a step still to take.
    pub(crate) fn require_rows(&self, mut frontier: Vec<usize>, steps: u64) -> Result<()> {
        if self.chains.iter().all(|chain| chain.dead_ends().next().is_none()) {
            return Ok(());
        }
        let mut seen = vec![vec![false; self.chain().size()]; self.chains.len()];
        for (_, (turn, chain)) in (0..steps).zip(self.chains.iter().enumerate().cycle()) {
            frontier.retain(|&state| !std::mem::replace(&mut seen[turn][state], true));
            if frontier.iter().any(|&state| chain.pattern().row(state).is_empty()) {
                return chain.require_rows(|state| seen[turn][state]);
            }
            frontier =
                frontier.iter().flat_map(|&state| chain.pattern().row(state)).map(|&next| next as usize).collect();
            if frontier.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Takes single steps, or squares the matrix of a whole round, whichever is cheaper.
    fn evolve<E: Evolve>(&self, matrices: &[Matrix<E>], mut law: Vec<E>, steps: u64) -> Result<Vec<E>> {
        let settings = self.chain().settings();
        let turns = matrices.len() as u64;
        let per_step = matrices.iter().map(step_cost).sum::<f64>() / turns as f64;
        let stepping = per_step * steps as f64;
        let squaring = product_cost(law.len()) * ((steps as f64).log2().max(0.0) + turns as f64);
        let single_steps = if E::EXACT && steps <= EXACT_STEPS {
            // Fractions that grow are cheaper step by step, and the first steps show whether they do.
            steps
        } else if E::EXACT {
            EXACT_TRIAL_STEPS
        } else if stepping <= squaring.min(MAX_COST) {
            steps
        } else {
            ((squaring / 8.0).min(PATIENCE) / per_step) as u64
        };
        let single_steps = if single_steps < steps { single_steps - single_steps % turns } else { steps };
        let is_watched = !E::EXACT
            && turns == 1
            && stepping.min(squaring) > WATCHED_COST
            && self.chain().dead_ends().next().is_none();
        let mut limits = None;
        let steppers: Vec<Stepper<E>> =
            matrices.iter().map(|matrix| Stepper::new(matrix, single_steps / turns)).collect();
        for (done, stepper) in (1..=single_steps).zip(steppers.iter().cycle()) {
            law = stepper.step(&law);
            check_growth(&law, done as f64, steps as f64)?;
            settings.progress("stepping", done as f64 / single_steps as f64)?;
            let is_due = is_watched && done % WATCH_INTERVAL == 0;
            if is_due && done <= steps / 2 && per_step * done as f64 > WATCHED_COST / 8.0 {
                if limits.is_none() {
                    limits = Some(self.limits(&matrices[0])?);
                }
                if let Some(Some(laws)) = &limits
                    && let Some((limit, distance)) = settled(laws, &law, steps - done)
                {
                    self.bound.note((LIMIT_ERRORS * laws.bound).max(if distance > ROUNDING { distance } else { 0.0 }));
                    return Ok(limit);
                }
            }
        }
        if single_steps < steps {
            if squaring > MAX_COST {
                return Err(Error::Limit(format!(
                    "{steps} steps of a chain of {} states are past the limit of 1e12 operations, and after {single_steps} \
                     steps it was not yet at its long run; the stationary command with `start` gives that",
                    law.len()
                )));
            }
            by_squaring(matrices, steps - single_steps, settings, |matrix| {
                law = E::step(matrix, &law);
                Ok(())
            })?;
        }
        let total = E::sum(law.iter().cloned());
        Ok(law.into_iter().map(|chance| chance / total.clone()).collect())
    }

    /// The stationary laws, unless they cannot be had, which need not stop the stepping.
    fn limits<E: Evolve>(&self, matrix: &Matrix<E>) -> Result<Option<Laws<E>>> {
        let settings = self.chain().settings().shared_among(LIMIT_ERRORS as usize);
        match Laws::new(matrix, self.chain().classes()?, &settings) {
            Err(Error::Limit(_) | Error::Memory { .. }) => Ok(None),
            laws => laws.map(Some),
        }
    }

    fn power<E: Evolve>(&self, matrices: &[Matrix<E>], steps: u64) -> Result<Table> {
        let size = self.chain().size();
        let settings = self.chain().settings();
        let mut power: Option<Matrix<E>> = None;
        by_squaring(matrices, steps, settings, |matrix| {
            power = Some(power.as_ref().map_or(Ok(matrix.clone()), |power| E::product(power, matrix, settings))?);
            Ok(())
        })?;
        let power = power.unwrap_or_else(|| Matrix::from_rows((0..size).map(|state| [(state, E::ONE)])));
        Ok(Table::of_matrix(self.chain().states(), self.chain().states(), power))
    }
}

/// Hands `apply` a short series of matrices that together make `steps` steps.
fn by_squaring<E: Evolve>(
    matrices: &[Matrix<E>],
    steps: u64,
    settings: &Settings,
    mut apply: impl FnMut(&Matrix<E>) -> Result<()>,
) -> Result<()> {
    let rounds = steps / matrices.len() as u64;
    let rest = steps % matrices.len() as u64;
    if let Some(top_bit) = rounds.checked_ilog2() {
        let mut power =
            matrices[1..].iter().try_fold(matrices[0].clone(), |round, next| E::product(&round, next, settings))?;
        for bit in 0..=top_bit {
            if rounds >> bit & 1 == 1 {
                apply(&power)?;
            }
            if bit < top_bit {
                power = powers::square(&power, bit, top_bit - bit - 1, settings)?;
            }
        }
    }
    matrices[..rest as usize].iter().try_for_each(apply)
}

/// The law `left` steps on, if nothing remains to happen but the turning of the cyclic classes; and the largest
/// relative distance of an entry from it.
fn settled<E: Evolve>(laws: &Laws<E>, law: &[E], left: u64) -> Option<(Vec<E>, f64)> {
    const NEGLIGIBLE: f64 = 1e-300;
    let mut distance: f64 = 0.0;
    let tolerance = if laws.bound > 0.0 { laws.bound } else { SETTLED };
    let mut limit = vec![E::ZERO; law.len()];
    for class in laws.classes.iter() {
        let period = class.period().unwrap_or(1);
        let mut masses = vec![0.0; period];
        for (states, mass) in class.cyclic_classes().iter().zip(&mut masses) {
            *mass = f64::sum(states.iter().map(|&state| law[state].to_f64()));
        }
        let turn = (left % period as u64) as usize;
        for state in class.states() {
            let share = laws.shares[state].to_f64() * period as f64;
            let phase = class.phase(state);
            let now = share * masses[phase];
            if (law[state].to_f64() - now).abs() > tolerance * now + NEGLIGIBLE {
                return None;
            }
            distance = distance.max(((law[state].to_f64() - now).abs() - NEGLIGIBLE) / now);
            limit[state] = E::from_number(&(share * masses[(phase + period - turn) % period]).into())?;
        }
    }
    let total = E::sum(limit.iter().cloned());
    Some((limit.into_iter().map(|chance| chance / total.clone()).collect(), distance))
}

fn along<E: Evolve>(matrices: &[Matrix<E>], path: &[usize]) -> Number {
    let chance = |(pair, matrix): (&[usize], &Matrix<E>)| matrix.get(pair[0], pair[1]).map_or(Scalar::ZERO, E::value);
    path.windows(2)
        .zip(matrices.iter().cycle())
        .map(chance)
        .fold(E::Value::ONE, |product, chance| product * chance)
        .to_number()
}
