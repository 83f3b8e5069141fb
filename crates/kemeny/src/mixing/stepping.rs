//! Distances by single steps, for fractions and for chains too large for dense powers.

use rayon::prelude::*;

use super::{Mixing, MixingTime, TIE, total_variation};
use crate::analysis::powers::{Evolve, PATIENCE, check_growth, step_cost};
use crate::analysis::stepper::Stepper;
use crate::chain::Matrix;
use crate::{Error, Number, Result, Start};

/// The most multiply-adds for all starts together.
const ALL_STARTS: f64 = 3.0 * PATIENCE;

impl Mixing {
    /// Tells `goes_on` the distance at each step from 0, until it says no. Returns the last step, and false if `cost` ran out.
    fn walk<E: Evolve>(
        &self,
        matrix: &Matrix<E>,
        limit: &[E],
        start: &Start,
        cost: f64,
        mut goes_on: impl FnMut(u64, E) -> bool,
    ) -> Result<(u64, bool)> {
        let mut law = start.law::<E>(self.chain.states())?;
        let mut spent = 0.0;
        // A walk that may cost less is one of many, which keep the threads busy.
        let stepper = Stepper::new(matrix, if cost < ALL_STARTS { 0 } else { u64::MAX });
        for step in 0.. {
            if !goes_on(step, total_variation(&law, limit)) || spent > cost {
                return Ok((step, spent <= cost));
            }
            let slowdown = if E::EXACT {
                let bits = law.iter().map(E::bits).max().unwrap_or(0) as f64;
                100.0 + (bits / 16.0).powi(2)
            } else {
                1.0
            };
            spent += step_cost(matrix) * slowdown;
            check_growth(&law, 0.0, 0.0)?;
            self.chain.settings().progress("stepping", spent / cost)?;
            law = stepper.step(&law);
        }
        unreachable!("the cost ends the walk")
    }

    fn too_costly(&self, steps: u64) -> Error {
        let reason = format!("{} states allow no more than about {steps} single steps", self.chain.size());
        if self.chain.is_exact() {
            Error::Fractions { reason }
        } else {
            Error::Limit(format!("{reason}; one `start` costs least"))
        }
    }

    pub(super) fn time_by_steps<E: Evolve>(&self, matrix: &Matrix<E>, epsilon: &Number) -> Result<MixingTime> {
        self.check_above_noise(epsilon)?;
        let level = if E::EXACT { epsilon.clone() } else { (epsilon.to_f64() * (1.0 + TIE)).into() };
        let level = E::from_number(&level).unwrap_or(E::ONE);
        let limit = self.law::<E>()?;
        let size = matrix.size();
        let time = |start: &Start, cost| self.walk(matrix, &limit, start, cost, |_, distance| distance > level);
        let slowest = |starts: Vec<usize>, cost: f64| {
            let of_start = |state: usize| Ok((time(&state.into(), cost)?, std::cmp::Reverse(state)));
            let times = starts.into_par_iter().map(of_start).collect::<Result<Vec<_>>>()?;
            let are_all_done = times.iter().all(|((_, is_done), _)| *is_done);
            let ((steps, _), std::cmp::Reverse(worst)) = times.into_iter().max().unwrap_or_default();
            Ok::<_, Error>((are_all_done, steps, worst))
        };
        let count = |steps: u64| Number::from(steps as f64);
        if let Some(start) = &self.start {
            let (steps, is_done) = time(start, ALL_STARTS)?;
            return Ok(if is_done {
                MixingTime::Known(count(steps), None)
            } else {
                MixingTime::Between(count(steps), Number::Infinite)
            });
        }
        let by_share = |a: &usize, b: &usize| limit[*a].partial_cmp(&limit[*b]).unwrap_or(std::cmp::Ordering::Equal);
        let rarest = (0..size).min_by(by_share).unwrap_or(0);
        let least = if E::EXACT { 0.0 } else { self.least_time(epsilon.to_f64())? };
        let (is_done, lower, _) = if least * step_cost(matrix) < PATIENCE / 4.0 {
            slowest(vec![rarest, 0, size / 2, size - 1], PATIENCE / 4.0)?
        } else {
            (false, 0, 0)
        };
        if is_done && (E::EXACT || lower as f64 * step_cost(matrix) * size as f64 <= ALL_STARTS) {
            let (is_done, steps, worst) = slowest((0..size).collect(), 4.0 * ALL_STARTS / size as f64)?;
            if is_done {
                return Ok(MixingTime::Known(count(steps), Some(worst)));
            }
        }
        if E::EXACT {
            return Err(self.too_costly(lower));
        }
        Ok(MixingTime::Between(least.max(lower as f64).into(), self.most_time(epsilon.to_f64())?.into()))
    }

    pub(super) fn distances_by_steps<E: Evolve>(&self, matrix: &Matrix<E>, times: &[u64]) -> Result<Vec<Number>> {
        let limit = self.law::<E>()?;
        let starts: Vec<Start> =
            self.start.clone().map_or_else(|| (0..matrix.size()).map(Start::State).collect(), |start| vec![start]);
        let cost = ALL_STARTS / starts.len() as f64;
        let of_start = |start: &Start| {
            let mut found = Vec::new();
            let (steps, _) = self.walk(matrix, &limit, start, cost, |step, distance| {
                found.resize(times.partition_point(|&time| time <= step), distance);
                found.len() < times.len()
            })?;
            if found.len() == times.len() { Ok(found) } else { Err(self.too_costly(steps)) }
        };
        let larger = |a: Vec<E>, b: Vec<E>| Ok(a.into_iter().zip(b).map(|(a, b)| if a > b { a } else { b }).collect());
        let worst = starts.par_iter().map(of_start).try_reduce(|| vec![E::ZERO; times.len()], larger)?;
        Ok(worst.iter().map(|distance| self.unless_noise(distance)).collect())
    }
}
