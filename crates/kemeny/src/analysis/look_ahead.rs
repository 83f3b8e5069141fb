//! The means of what is to come, for every starting state at once.

use rayon::prelude::*;

use super::powers::{MAX_COST, check_growth, step_cost};
use super::{Figures, Passage, per_state};
use crate::chain::{Matrix, either};
use crate::error::invalid;
use crate::{Accuracy, Chain, Entry, Error, Number, Result, Scalar};

/// The most states for which many steps are taken by doubling.
const MAX_DOUBLED: usize = 200;
/// Past this, the exponent of a vanishing chance could overflow.
const MAX_DOUBLED_STEPS: u64 = 1 << 50;
/// With fewer states than this, a step is taken on one thread.
const PARALLEL_STATES: usize = 1 << 12;
/// Doubling is used where single steps would cost more than this many products of dense matrices.
const DOUBLING_PRODUCTS: f64 = 64.0;

/// Takes `values` back by 1, 2, 4, … steps at a time. Rows are rescaled, so that rounding does not compound.
fn by_doubling<T: Scalar>(mut rows: Vec<Vec<T>>, mut earned: Vec<T>, mut values: Vec<T>, steps: u64) -> Vec<T> {
    for bit in 0..64 - steps.leading_zeros() {
        let back = |later: &[T]| {
            let mean = |row: &[T]| T::sum(row.iter().zip(later).map(|(chance, value)| chance.clone() * value.clone()));
            rows.iter().zip(&earned).map(|(row, earned)| earned.clone() + mean(row)).collect()
        };
        if steps >> bit & 1 == 1 {
            values = back(&values);
        }
        earned = back(&earned);
        let squared = |row: &Vec<T>| {
            let entry =
                |to: usize| T::sum(row.iter().zip(&rows).map(|(chance, next)| chance.clone() * next[to].clone()));
            let row: Vec<T> = (0..rows.len()).map(entry).collect();
            let total = T::sum(row.iter().cloned());
            row.into_iter().map(|chance| chance / total.clone()).collect()
        };
        rows = rows.par_iter().map(squared).collect();
    }
    values
}

/// A figure for each state, with how far the figures can be trusted.
#[derive(Debug, Clone)]
pub struct Computed {
    /// The figure for a start in each state.
    pub figures: Figures,
    /// How the figures were computed.
    pub accuracy: Accuracy,
}

impl Chain {
    /// The mean of `values` after so many steps, and of the total of `rewards` before then. States among `stops` keep
    /// their values.
    ///
    /// # Errors
    /// [`Error::DeadEnds`] if a state has no way out. It may also fail as
    /// [any long job](crate#errors) can.
    pub fn look_ahead(
        &self,
        values: &Figures,
        rewards: Option<&Figures>,
        steps: u64,
        stops: &[usize],
    ) -> Result<Figures> {
        self.require_no_dead_ends()?;
        either!(&self.matrix, matrix => self.step_back(matrix, values, rewards, steps, &self.states().mask(stops)?))
    }

    fn step_back<E: Entry>(
        &self,
        matrix: &Matrix<E>,
        values: &Figures,
        rewards: Option<&Figures>,
        steps: u64,
        is_stop: &[bool],
    ) -> Result<Figures> {
        let convert = |figures: &Figures| per_state::<E::Value>(self.states(), &figures.to_numbers(), "value");
        let mut now = convert(values)?;
        let rewards = rewards.map(convert).transpose()?;
        let size = now.len();
        let stepping_cost = steps as f64 * self.transition_count() as f64;
        let doubling_cost = DOUBLING_PRODUCTS * (size as f64).powi(3);
        if !E::EXACT && size <= MAX_DOUBLED && steps < MAX_DOUBLED_STEPS && stepping_cost > doubling_cost {
            let unit = |one: usize| {
                (0..size).map(|state| Scalar::from_count((state == one).into())).collect::<Vec<E::Value>>()
            };
            let row = |from: usize| {
                if is_stop[from] {
                    unit(from)
                } else {
                    (0..size).map(|to| super::after_one_step(matrix, from, &unit(to))).collect()
                }
            };
            let earned = |state: usize| {
                rewards.as_ref().filter(|_| !is_stop[state]).map_or(Scalar::ZERO, |rewards| rewards[state].clone())
            };
            let values = by_doubling((0..size).map(row).collect(), (0..size).map(earned).collect(), now, steps);
            return Ok(Figures::of_values(self.states(), values));
        }
        for step in 0..steps {
            if step as f64 * step_cost(matrix) > MAX_COST / 20.0 {
                return Err(Error::Limit(format!(
                    "{steps} steps of {} states are past the limit of 5e10 operations",
                    self.size()
                )));
            }
            self.settings.progress("stepping", step as f64 / steps as f64)?;
            check_growth(&now, step as f64, steps as f64)?;
            let earned = |state: usize| rewards.as_ref().map_or(Scalar::ZERO, |rewards| rewards[state].clone());
            let before = |state: usize| {
                if is_stop[state] {
                    now[state].clone()
                } else {
                    earned(state) + super::after_one_step(matrix, state, &now)
                }
            };
            let next: Vec<E::Value> = if now.len() < PARALLEL_STATES {
                (0..now.len()).map(before).collect()
            } else {
                (0..now.len()).into_par_iter().with_min_len(1 << 10).map(before).collect()
            };
            if std::mem::replace(&mut now, next) == now {
                break;
            }
        }
        Ok(Figures::of_values(self.states(), now))
    }

    /// The long-run mean of `values` a step, from each state.
    ///
    /// # Errors
    /// If a value is not finite, or a state has no way out. It may also fail as [any long job](crate#errors) can.
    pub fn long_run_average(&self, values: &Figures) -> Result<Computed> {
        let halved = self.with_settings(self.settings.shared_among(2));
        let stationary = halved.stationary()?;
        let mut ends = vec![Number::from(0.0); self.size()];
        for (class, mean) in stationary.classes().closed().zip(stationary.mean_rewards(&values.to_numbers())?) {
            for state in class.states() {
                ends[state] = mean.clone();
            }
        }
        let hitting = halved.hit(&Passage::to(stationary.classes().closed().flat_map(|class| class.states())))?;
        let figures = hitting.value_at_hit(&ends)?;
        let bound = stationary.accuracy().bound() + hitting.accuracy().bound();
        Ok(Computed { figures, accuracy: Accuracy::of(self.is_exact(), bound) })
    }

    /// The mean total of `rewards` over all time, from each state.
    ///
    /// # Errors
    /// If a reward in a closed class is negative, or a state has no way out. It may also fail as
    /// [any long job](crate#errors) can.
    pub fn total_reward(&self, rewards: &Figures) -> Result<Computed> {
        let classes = self.classes()?;
        if classes.closed().flat_map(|class| class.states()).any(|state| rewards.get(state).to_f64() < 0.0) {
            invalid!("a total over all time is not defined where a closed class has a negative reward");
        }
        let idle = classes.closed().filter(|class| class.states().all(|state| rewards.get(state).is_zero()));
        let passage = Passage::to(idle.flat_map(|class| class.states()));
        if passage.target.is_empty() {
            let figures = Figures::new(self.states(), |_| Number::Infinite);
            return Ok(Computed { figures, accuracy: Accuracy::of(self.is_exact(), 0.0) });
        }
        let hitting = self.hit(&passage)?;
        let totals = hitting.reward(&rewards.to_numbers())?;
        // A path that misses the idle classes gains for ever, whatever it lost on the way.
        let total = move |state| match totals.get(state) {
            Number::Undefined => Number::Infinite,
            total => total,
        };
        Ok(Computed { figures: Figures::new(self.states(), total), accuracy: hitting.accuracy() })
    }
}
