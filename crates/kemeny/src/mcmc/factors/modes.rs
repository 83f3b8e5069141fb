//! Searching for local optima, so that chains also start in modes that a random start would never find.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::Factor;
use super::energies::{Energies, Energy, State};
use crate::Result;
use crate::groups::highest;
use crate::mcmc::clock::Clock;
use crate::random::stream;

/// The table entries that the search may look at. A run of fixed length asked for little work, and gets less.
const SEARCH_WORK: usize = 20_000_000;
const FIXED_RUN_WORK: usize = 200_000;
/// The most optima that are handed on as starts.
const KEPT: usize = 4;
const MOST_CLIMBING_SWEEPS: usize = 50;
/// A gain in log-weight below this may be rounding.
const LEAST_GAIN: f64 = 1e-9;
const UNSET: u32 = u32::MAX;

/// Where a search for an optimum begins.
#[derive(Clone, Copy)]
enum Origin {
    /// Every variable at this value, as far as it has one.
    Level(usize),
    /// One variable at one value, and the others set greedily outwards from it. A mode that pays only once many
    /// variables agree is hidden by the factors of single variables, so some searches leave those out.
    Seed { variable: usize, value: u32, uses_fields: bool },
}

/// The heaviest possible state that is found, and then a few other optima that lie far from it and from each other.
pub(super) fn find(model: &Energies, clock: &Clock) -> Result<Vec<State>> {
    let optimum = |origin: Origin| {
        clock.check("searching for modes", 0.0)?;
        let values = match origin {
            Origin::Level(value) => model.sizes.iter().map(|size| (value % size) as u32).collect(),
            Origin::Seed { variable, value, uses_fields } => grow(model, variable, value, uses_fields),
        };
        Ok(climb(model, values))
    };
    let mut optima = origins(model, clock).into_par_iter().map(optimum).collect::<Result<Vec<State>>>()?;
    optima.sort_by(|a, b| b.energy.at(1.0).total_cmp(&a.energy.at(1.0)));
    let mut best = optima[0].values.clone();
    for other in &optima[1..] {
        clock.check("searching for modes", 1.0)?;
        adopt_better_parts(model, &mut best, &other.values);
    }
    optima.insert(0, climb(model, best));
    optima.retain(|state| state.energy.is_possible());
    Ok(spread_out(optima))
}

/// Each level and each value of each variable, or a random choice of them if they would cost too much.
fn origins(model: &Energies, clock: &Clock) -> Vec<Origin> {
    let values: usize = model.sizes.iter().sum();
    let entries: usize = model.factors.iter().map(|factor| factor.table.len() * factor.variables.len()).sum();
    let (work, least) = if clock.sampling.sweeps.is_some() { (FIXED_RUN_WORK, 1) } else { (SEARCH_WORK, 4) };
    let most = (work / (2 * (entries + values))).max(least);

    let random = &mut stream(clock.sampling.seed, u64::MAX - 1);
    let mut seeds = Vec::with_capacity(values);
    for (variable, &size) in model.sizes.iter().enumerate() {
        seeds.extend((0..size as u32).map(|value| (variable, value)));
    }
    let mut origins = Vec::new();
    for &mut (variable, value) in seeds.partial_shuffle(random, most).0 {
        origins.extend([false, true].map(|uses_fields| Origin::Seed { variable, value, uses_fields }));
    }
    let levels = model.sizes.iter().copied().max().unwrap_or(1);
    origins.extend((0..levels.min(most - 1)).map(Origin::Level));
    origins
}

/// Sets the variables in turn, nearest to the seed first, each to the value that promises the most weight.
fn grow(model: &Energies, seed: usize, value: u32, uses_fields: bool) -> Vec<u32> {
    let mut values = vec![UNSET; model.sizes.len()];
    values[seed] = value;
    let mut is_queued = vec![false; values.len()];
    let mut queue = std::collections::VecDeque::new();
    let mut promises = Vec::new();
    for start in (seed..values.len()).chain(0..seed) {
        if !std::mem::replace(&mut is_queued[start], true) {
            queue.push_back(start);
        }
        while let Some(variable) = queue.pop_front() {
            if values[variable] == UNSET {
                promises.clear();
                for value in 0..model.sizes[variable] as u32 {
                    values[variable] = value;
                    let factors = model.factors_of(variable).filter(|factor| uses_fields || factor.variables.len() > 1);
                    promises.push(factors.map(|factor| best_entry(model.sizes, factor, &values, 0, 0)).sum::<f64>());
                }
                values[variable] = highest(0..promises.len(), |value| promises[value]) as u32;
            }
            for &other in model.factors_of(variable).flat_map(|factor| &factor.variables) {
                if !std::mem::replace(&mut is_queued[other], true) {
                    queue.push_back(other);
                }
            }
        }
    }
    values
}

/// The greatest log-weight among a factor's entries that agree with the variables that are set. Its variables before
/// `position` have already been folded into `index`.
fn best_entry(sizes: &[usize], factor: &Factor<Energy>, values: &[u32], position: usize, index: usize) -> f64 {
    let Some(&variable) = factor.variables.get(position) else { return factor.table[index].at(1.0) };
    let with = |value: usize| best_entry(sizes, factor, values, position + 1, index * sizes[variable] + value);
    if values[variable] == UNSET {
        (0..sizes[variable]).map(with).fold(f64::MIN, f64::max)
    } else {
        with(values[variable] as usize)
    }
}

/// Changes one variable at a time while that gains weight.
fn climb(model: &Energies, mut values: Vec<u32>) -> State {
    let mut energies = Vec::new();
    let mut is_stale = vec![true; values.len()];
    for _ in 0..MOST_CLIMBING_SWEEPS {
        for variable in 0..values.len() {
            if !std::mem::take(&mut is_stale[variable]) {
                continue;
            }
            model.conditional(&values, variable, &mut energies);
            let best = highest(0..energies.len(), |value| energies[value].at(1.0));
            if (energies[best] - energies[values[variable] as usize]).at(1.0) > LEAST_GAIN {
                values[variable] = best as u32;
                for &other in model.factors_of(variable).flat_map(|factor| &factor.variables) {
                    is_stale[other] = other != variable;
                }
            }
        }
        if !is_stale.contains(&true) {
            break;
        }
    }
    model.state(values)
}

/// Takes over each connected patch in which the other state differs and is heavier. In a large model, a good patch
/// would otherwise be lost among the faults of the state that holds it.
fn adopt_better_parts(model: &Energies, best: &mut [u32], other: &[u32]) {
    let mut is_seen = vec![false; best.len()];
    let mut energies = Vec::new();
    for start in 0..best.len() {
        if is_seen[start] || best[start] == other[start] {
            continue;
        }
        is_seen[start] = true;
        let mut waiting = vec![start];
        let mut replaced = Vec::new();
        let mut gain = Energy::default();
        while let Some(variable) = waiting.pop() {
            model.conditional(best, variable, &mut energies);
            gain = gain + (energies[other[variable] as usize] - energies[best[variable] as usize]);
            replaced.push((variable, std::mem::replace(&mut best[variable], other[variable])));
            for &next in model.factors_of(variable).flat_map(|factor| &factor.variables) {
                if best[next] != other[next] && !std::mem::replace(&mut is_seen[next], true) {
                    waiting.push(next);
                }
            }
        }
        if gain.at(1.0) <= LEAST_GAIN {
            for (variable, value) in replaced {
                best[variable] = value;
            }
        }
    }
}

/// From optima that are sorted by weight, picks each time the heaviest of those that are far from all picked so far.
fn spread_out(optima: Vec<State>) -> Vec<State> {
    let mut picked = Vec::new();
    let mut distances = vec![usize::MAX; optima.len()];
    while picked.len() < KEPT {
        let farthest = distances.iter().copied().max().unwrap_or(0);
        let Some(next) = distances.iter().position(|&distance| distance > farthest / 2) else { break };
        for (distance, state) in distances.iter_mut().zip(&optima) {
            let differences = state.values.iter().zip(&optima[next].values).filter(|(a, b)| a != b).count();
            *distance = differences.min(*distance);
        }
        picked.push(optima[next].clone());
    }
    picked
}

/// Where a chain starts, unless at random. Of every four chains, one starts at a mode, one with all variables at the
/// same value, and two at random.
pub(super) fn start(chain: usize, sizes: &[usize], modes: &[State]) -> Option<Vec<u32>> {
    let round = chain / 4;
    match chain % 4 {
        0 if !modes.is_empty() => Some(modes[round % modes.len()].values.clone()),
        2 => Some(sizes.iter().map(|size| (round % size) as u32).collect()),
        _ => None,
    }
}
