//! Ruling out the values that evidence and zeros forbid, which shrinks the tables and cuts links.
//!
//! This is arc consistency (Mackworth, 1977).

use std::collections::VecDeque;

use super::Factor;
use super::table::touching;
use crate::Wide;

/// Clears the values that some factor gives no weight, until none is left to clear (arc consistency).
/// Returns false if that leaves no state.
pub(super) fn propagate(sizes: &[usize], factors: &[Factor<Wide>], is_possible: &mut [Vec<bool>]) -> bool {
    let has_zeros: Vec<bool> = factors.iter().map(|factor| factor.table.contains(&Wide::ZERO)).collect();
    let mut queue: VecDeque<usize> = (0..factors.len()).filter(|&number| has_zeros[number]).collect();
    if queue.is_empty() {
        return true;
    }
    let touching = touching(sizes.len(), factors);
    let mut is_queued = has_zeros.clone();
    while let Some(number) = queue.pop_front() {
        let Some(supported) = supported_values(sizes, &factors[number], is_possible) else { return false };
        for (&variable, supported) in factors[number].variables.iter().zip(supported) {
            if supported == is_possible[variable] {
                continue;
            }
            is_possible[variable] = supported;
            for other in touching.get(variable).iter().map(|&other| other as usize) {
                if has_zeros[other] && !std::mem::replace(&mut is_queued[other], true) {
                    queue.push_back(other);
                }
            }
        }
        is_queued[number] = false;
    }
    true
}

/// For each of a factor's variables, the values that are in some positive entry of possible values, if there is one.
fn supported_values(sizes: &[usize], factor: &Factor<Wide>, is_possible: &[Vec<bool>]) -> Option<Vec<Vec<bool>>> {
    let variables = &factor.variables;
    let mut supported: Vec<_> = variables.iter().map(|&variable| vec![false; sizes[variable]]).collect();
    let mut values = vec![0; variables.len()];
    let mut has_entry = false;
    for weight in &factor.table {
        if !weight.is_zero() && variables.iter().zip(&values).all(|(&variable, &value)| is_possible[variable][value]) {
            has_entry = true;
            for (supported, &value) in supported.iter_mut().zip(&values) {
                supported[value] = true;
            }
        }
        for (value, &variable) in values.iter_mut().zip(variables).rev() {
            *value += 1;
            if *value < sizes[variable] {
                break;
            }
            *value = 0;
        }
    }
    has_entry.then_some(supported)
}

/// A factor on the values that remain, without the variables that then make no difference to it.
pub(super) fn restrict(
    mut factor: Factor<Wide>,
    full_sizes: &[usize],
    sizes: &[usize],
    remaining: &[Vec<u32>],
) -> Factor<Wide> {
    if factor.variables.iter().any(|&variable| sizes[variable] < full_sizes[variable]) {
        let mut places = vec![0];
        for &variable in &factor.variables {
            let steps = |&place: &usize| {
                remaining[variable].iter().map(move |&value| place * full_sizes[variable] + value as usize)
            };
            places = places.iter().flat_map(steps).collect();
        }
        factor.table = places.into_iter().map(|place| factor.table[place]).collect();
    }
    for position in (0..factor.variables.len()).rev() {
        let variable = factor.variables[position];
        let stride = factor.stride(sizes, variable);
        let runs = || factor.table.chunks(stride * sizes[variable]);
        if runs().all(|run| run.chunks(stride).all(|slice| slice == &run[..stride])) {
            factor.table = runs().flat_map(|run| &run[..stride]).copied().collect();
            factor.variables.remove(position);
        }
    }
    factor
}
