//! The variance of a passage time, which cannot be had without subtracting.
//!
//! The second moment less the squared mean cancels where the time is nearly fixed. Adding up the spread of the means
//! at each step cancels where the means are huge and close together. The two rarely fail in the same place, so each
//! state takes the first unless that loses digits.

use super::passage_time::{Fate, PassageTime};
use crate::solve::Solve;
use crate::{Result, Scalar};

/// The most by which the second moment may exceed the variance that is taken from it.
const MAX_CANCELLATION: u64 = 32;

/// The variance from each state that must hit the target, and zero elsewhere.
pub(super) fn of_time<E: Solve>(time: &PassageTime<E>) -> Result<Vec<E::Value>> {
    let mean = time.mean()?;
    let is_certain = |state: usize| time.fates[state] == Fate::Certain;
    let twice_less_one = |state: usize| match is_certain(state) {
        true => mean[state].clone() + mean[state].clone() - Scalar::ONE,
        false => Scalar::ZERO,
    };
    let second_moment = time.solve_for(Fate::Certain, (0..mean.len()).map(twice_less_one).collect())?;
    let by_moments = |state: usize| second_moment[state].clone() - mean[state].clone() * mean[state].clone();
    let mut variance: Vec<E::Value> = (0..mean.len()).map(by_moments).collect();
    if E::EXACT {
        return Ok(variance);
    }

    let keeps_digits =
        |(variance, moment): (&E::Value, &E::Value)| variance.clone() * Scalar::from_count(MAX_CANCELLATION) >= *moment;
    let is_sound: Vec<bool> = variance.iter().zip(&second_moment).map(keeps_digits).collect();
    if !is_sound.contains(&false) {
        return Ok(variance);
    }
    let (matrix, fixed) = (time.solver.matrix(), fixed_times(time));
    let mut is_redone = vec![false; mean.len()];
    for (_, block) in time.solver.blocks().filter(|(_, block)| block.component.states().any(|state| !is_sound[state])) {
        for state in block.component.states() {
            is_redone[state] = fixed[state].is_none();
            let next = matrix.row(state).map(|(to, chance)| (to, chance.value()));
            variance[state] = if is_redone[state] { spread(next, mean) } else { Scalar::ZERO };
        }
    }
    time.solver.solve(&mut variance, |state| is_redone[state])?;
    (0..mean.len())
        .filter(|&state| is_redone[state] && is_sound[state])
        .for_each(|state| variance[state] = by_moments(state));
    Ok(variance)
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

/// The variance of `values` under a law. They are measured from the likeliest one, whose rounding then drops out.
pub(super) fn spread<T: Scalar>(law: impl Iterator<Item = (usize, T)> + Clone, values: &[T]) -> T {
    let Some((likeliest, _)) = law.clone().reduce(|best, other| if other.1 > best.1 { other } else { best }) else {
        return T::ZERO;
    };
    let offsets = law.map(|(state, chance)| (values[state].clone() - values[likeliest].clone(), chance));
    let centre = T::sum(offsets.clone().map(|(offset, chance)| offset * chance));
    T::sum(offsets.map(|(offset, chance)| {
        let deviation = offset - centre.clone();
        deviation.clone() * deviation * chance
    }))
}
