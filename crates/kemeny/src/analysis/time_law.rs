//! The law of a passage time.

use super::Start;
use super::passage_time::{Fate, PassageTime};
use super::powers::{Evolve, MAX_COST, check_growth, step_cost};
use super::stepper::Stepper;
use crate::chain::Matrix;
use crate::{Edge, Error, Number, Result, Scalar, memory};

/// The longest law that is listed.
const MAX_LENGTH: usize = 10_000_000;

/// The chain stopped at its first hit or once it can no longer hit.
pub(super) struct Stopped<E> {
    /// On the live states that the start leads to, then [`Self::hit`], then one state for a miss.
    pub matrix: Matrix<E>,
    pub law: Vec<E>,
    pub hit: usize,
}

impl<E: Evolve> Stopped<E> {
    pub fn new(time: &PassageTime<E>, start: &Start) -> Result<Self> {
        let mut is_reached = vec![false; time.fates.len()];
        let mut open = Vec::new();
        open.extend(time.origins::<E>(start)?.iter().map(|(origin, _)| *origin));
        while let Some(state) = open.pop() {
            if time.fates[state].is_live() && !std::mem::replace(&mut is_reached[state], true) {
                open.extend(time.solver.matrix().row(state).map(|(to, _)| to).filter(|&to| !is_reached[to]));
            }
        }
        let live = || (0..time.fates.len()).filter(|&state| is_reached[state]);
        let hit = live().count();
        let mut index: Vec<usize> = time.fates.iter().map(|&fate| hit + usize::from(fate != Fate::Target)).collect();
        for (position, state) in live().enumerate() {
            index[state] = position;
        }
        let matrix = time.solver.matrix();
        let index = &index;
        let moves = live().flat_map(|from| {
            matrix.row(from).map(move |(to, chance)| Edge::new(index[from], index[to], chance.clone()))
        });
        let stays = [hit, hit + 1].map(|end| Edge::new(end, end, E::ONE));
        let mut law = vec![E::ZERO; hit + 2];
        for (origin, weight) in time.origins(start)? {
            law[index[origin]] += weight;
        }
        Ok(Self { matrix: Matrix::from_edges(hit + 2, moves.chain(stays)), law, hit })
    }
}

pub(super) fn check_length(length: usize, what: &str) -> Result<()> {
    if length > MAX_LENGTH {
        return Err(Error::Limit(format!("{what} is listed for at most {MAX_LENGTH} values, not {length}")));
    }
    memory::require_list(length, what)
}

/// Each time that a law of fractions has doubled in length, fails unless there is room for it to double again.
pub(super) fn require_fractions(law: &[Number], last: usize) -> Result<()> {
    if !law.len().is_power_of_two() || !matches!(law[0], Number::Exact(_)) {
        return Ok(());
    }
    let bits = |chance: &Number| if let Number::Exact(chance) = chance { Scalar::bits(&**chance) } else { 0 };
    // A fraction has two parts, and by then each may be twice as long.
    let bytes_each = 100.0 + law.iter().map(bits).max().unwrap_or(0) as f64 / 2.0;
    let coming = law.len().min(last + 1 - law.len());
    memory::require(bytes_each * coming as f64, || format!("listing a law of fractions past {} values", law.len()))
}

/// Fails if a law of fractions, listed so far, would grow too long by entry `last`.
pub(super) fn check_fractions(law: &[Number], last: usize) -> Result<()> {
    match law.last() {
        Some(Number::Exact(chance)) => check_growth(std::slice::from_ref(&**chance), law.len() as f64, last as f64),
        _ => Ok(()),
    }
}

pub(super) fn first_passage<E: Evolve>(time: &PassageTime<E>, start: &Start, horizon: usize) -> Result<Vec<Number>> {
    check_length(horizon, "the first-passage law")?;
    let Stopped { matrix, mut law, hit } = Stopped::new(time, start)?;
    if step_cost(&matrix) * horizon as f64 > MAX_COST {
        return Err(Error::Limit(format!(
            "a horizon of {horizon} on {hit} states is past the limit of 1e12 operations"
        )));
    }
    let stepper = Stepper::new(&matrix, horizon as u64);
    let mut chances = Vec::with_capacity(horizon + 1);
    loop {
        chances.push(std::mem::replace(&mut law[hit], E::ZERO).to_number());
        if chances.len() > horizon {
            return Ok(chances);
        }
        check_growth(&law, chances.len() as f64, horizon as f64)?;
        require_fractions(&chances, horizon)?;
        time.solver.settings().progress("stepping", chances.len() as f64 / horizon as f64)?;
        law = stepper.step(&law);
    }
}
