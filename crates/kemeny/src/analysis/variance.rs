//! The variance of a passage time, which cannot be had without subtracting.
//!
//! The second moment less the squared mean cancels where the time is nearly fixed. Adding up the spread of the means
//! at each step cancels where the means are huge and close together. The two rarely fail in the same place, so each
//! state takes the one whose estimated error is smaller.

use super::passage_time::{Fate, PassageTime, average};
use crate::solve::Solve;
use crate::{Error, Result, Scalar};

/// The most by which the second moment may exceed the variance that is taken from it.
const MAX_CANCELLATION: u64 = 32;
/// A variance is refused unless it is this many times its estimated error.
const LEAST_PRECISION: u64 = 1_000_000;

/// The variance from each state that must hit the target, and zero elsewhere; and the bound of any iteration.
pub(super) fn of_time<E: Solve>(time: &PassageTime<E>) -> Result<(Vec<E::Value>, f64)> {
    let mean = time.mean()?;
    let is_certain = |state: usize| time.fates[state] == Fate::Certain;
    let twice_less_one = |state: usize| {
        if is_certain(state) { mean[state].clone() + mean[state].clone() - Scalar::ONE } else { Scalar::ZERO }
    };
    let second_moment = time.solve_for(Fate::Certain, (0..mean.len()).map(twice_less_one).collect())?;
    let by_moments = |state: usize| second_moment[state].clone() - mean[state].clone() * mean[state].clone();
    let mut variance: Vec<E::Value> = (0..mean.len()).map(by_moments).collect();
    if E::EXACT {
        return Ok((variance, 0.0));
    }
    // Differences of iterated means are not to be trusted, so those states keep the first formula, and its bound.
    let is_iterated = leads_to_iteration(time);
    let cancellation = |state: usize| (second_moment[state].clone() / variance[state].clone()).to_f64();
    let iterated = (0..mean.len()).filter(|&state| is_certain(state) && is_iterated[state]).map(cancellation);
    let worst = iterated.fold(0.0, |worst: f64, ratio| if ratio > 0.0 { worst.max(ratio) } else { f64::INFINITY });
    let bound = amplified(worst, 6.0 * time.solver.bound());

    let keeps_digits =
        |(variance, moment): (&E::Value, &E::Value)| variance.clone() * Scalar::from_count(MAX_CANCELLATION) >= *moment;
    let is_sound: Vec<bool> = variance
        .iter()
        .zip(&second_moment)
        .zip(&is_iterated)
        .map(|(pair, &is_iterated)| is_iterated || keeps_digits(pair))
        .collect();
    if !is_sound.contains(&false) {
        return Ok((variance, bound));
    }
    let matrix = time.solver.matrix();
    let fixed = fixed_times(time);
    let mut is_redone = vec![false; mean.len()];
    let mut errors = vec![E::Value::ZERO; mean.len()];
    // A spread adds up those of the later states, so each of them needs its error too.
    let is_eliminated = |state: usize| is_certain(state) && !is_iterated[state];
    for (_, block) in time.solver.blocks().filter(|(_, block)| is_eliminated(block.state(0))) {
        for state in block.component.states() {
            is_redone[state] = fixed[state].is_none();
            let next = matrix.row(state).map(|(to, chance)| (to, chance.value()));
            (variance[state], errors[state]) =
                if is_redone[state] { spread(next, mean) } else { (Scalar::ZERO, Scalar::ZERO) };
        }
    }
    time.solver.solve(&mut variance, |state| is_redone[state])?;
    time.solver.solve(&mut errors, |state| is_redone[state])?;
    for state in (0..mean.len()).filter(|&state| is_redone[state]) {
        let mut error = second_moment[state].clone() * rounding();
        if is_sound[state] || error < errors[state] {
            variance[state] = by_moments(state);
        } else {
            error = errors[state].clone();
        }
        check_error(&variance[state], error)?;
    }
    Ok((variance, bound))
}

/// The relative error that a mean is taken to have.
fn rounding<T: Scalar>() -> T {
    if T::EXACT { T::ZERO } else { T::ONE / T::from_count(1 << 50) }
}

fn check_error<T: Scalar>(variance: &T, error: T) -> Result<()> {
    if error * T::from_count(LEAST_PRECISION) > *variance {
        return Err(Error::Limit(
            "the variance is too small beside the squared mean for floating point; use `exact`".into(),
        ));
    }
    Ok(())
}

/// The relative error of a difference that is `cancellation` times smaller than its terms.
fn amplified(cancellation: f64, error: f64) -> f64 {
    match cancellation * error {
        _ if error == 0.0 => 0.0,
        bound if bound < 0.5 => bound / (1.0 - bound),
        _ => f64::INFINITY,
    }
}

fn leads_to_iteration<E: Solve>(time: &PassageTime<E>) -> Vec<bool> {
    let mut leads = vec![false; time.fates.len()];
    if time.solver.bound() == 0.0 {
        return leads;
    }
    for (index, block) in time.solver.blocks() {
        let does = time.solver.bound_of(index) > 0.0 || block.exits().any(|state| leads[state]);
        for state in block.component.states() {
            leads[state] = does;
        }
    }
    leads
}

/// The variance from a distribution over origins that must hit the target, and the bound of any iteration.
pub(super) fn from_origins<E: Solve>(time: &PassageTime<E>, origins: &[(usize, E::Value)]) -> Result<(E::Value, f64)> {
    let mean = time.mean()?;
    let (between, error) = spread(origins.iter().cloned(), mean);
    let variance = average(origins, time.variance()?) + between;
    if origins.len() == 1 || variance.is_zero() {
        return Ok((variance, 0.0));
    }
    check_error(&variance, error)?;
    // An error e in the means moves their spread s by at most 2 e √s + e².
    let squares = E::Value::sum(
        origins.iter().map(|(origin, chance)| chance.clone() * mean[*origin].clone() * mean[*origin].clone()),
    );
    let moved = amplified((squares / variance.clone()).to_f64().sqrt(), 3.0 * time.solver.bound());
    Ok((variance, time.amplified.get() + moved))
}

/// The time from each state whose paths all have one length, so that its variance is exactly zero.
fn fixed_times<E: Solve>(time: &PassageTime<E>) -> Vec<Option<u32>> {
    let mut fixed: Vec<Option<u32>> = time.fates.iter().map(|&fate| (fate == Fate::Target).then_some(0)).collect();
    for (_, block) in time.solver.blocks().filter(|(_, block)| block.len() == 1) {
        let next = time.solver.matrix().pattern().row(block.state(0));
        let first = fixed[next[0] as usize];
        if next.iter().all(|&state| fixed[state as usize] == first) {
            fixed[block.state(0)] = first.map(|steps| steps + 1);
        }
    }
    fixed
}

/// The variance of `values` under a law, and its error. They are measured from the likeliest one, whose rounding then
/// drops out.
fn spread<T: Scalar>(law: impl Iterator<Item = (usize, T)> + Clone, values: &[T]) -> (T, T) {
    let Some((likeliest, _)) = law.clone().reduce(|best, other| if other.1 > best.1 { other } else { best }) else {
        return (T::ZERO, T::ZERO);
    };
    let offset = |state: usize| values[state].clone() - values[likeliest].clone();
    let centre = T::sum(law.clone().map(|(state, chance)| offset(state) * chance));
    let deviation = |state: usize| offset(state) - centre.clone();
    let error = |(state, chance): (usize, T)| {
        let slip = values[state].clone() * rounding();
        let size = deviation(state).size();
        (size.clone() + size + slip.clone()) * slip * chance
    };
    let errors = law.clone().filter(|(state, _)| *state != likeliest).map(error);
    (T::sum(law.map(|(state, chance)| deviation(state) * deviation(state) * chance)), T::sum(errors))
}
