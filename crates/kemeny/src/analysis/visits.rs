//! How many steps the chain spends in a set.

use std::sync::Arc;

use super::passage_time::{Fate, PassageTime, average};
use super::{Figures, Start, after_one_step, time_law};
use crate::solve::{Solve, Solver};
use crate::{Number, Result, Scalar};

/// What the graph alone says of the mean number of visits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    Zero,
    Finite,
    Infinite,
}

pub(super) fn mean<E: Solve>(time: &Arc<PassageTime<E>>) -> Result<Figures> {
    let fates = &time.fates;
    time.chain.require_rows(|state| fates[state] != Fate::Avoided)?;
    let solver = Solver::new(time.solver.matrix(), |state| fates[state] != Fate::Avoided, time.chain.settings());
    let mut extents = vec![Extent::Zero; fates.len()];
    for (_, block) in solver.blocks() {
        let has_target = block.component.states().any(|state| fates[state] == Fate::Target);
        let extent = match (block.exits().map(|state| extents[state]).max(), has_target) {
            (None, true) => Extent::Infinite,
            (Some(beyond), true) => beyond.max(Extent::Finite),
            (beyond, false) => beyond.unwrap_or(Extent::Zero),
        };
        for state in block.component.states() {
            extents[state] = extent;
        }
    }
    let mut visits = time.indicator(|fate| fate == Fate::Target);
    solver.solve(&mut visits, |state| extents[state] == Extent::Finite)?;
    time.amplified.note(solver.bound());
    Ok(time.figures(move |origin, _| match extents[origin] {
        Extent::Infinite => Number::Infinite,
        _ => visits[origin].to_number(),
    }))
}

/// The chance of k visits from a target state is that of k − 1 after one step, and the other states take the mean of
/// that over where they hit. Each k so costs one solve, and nothing is subtracted.
pub(super) fn law<E: Solve>(time: &PassageTime<E>, start: &Start, most: usize) -> Result<(Vec<Number>, f64)> {
    time_law::check_length(most, "the law of visits")?;
    let fates = &time.fates;
    let origins = time.origins(start)?;
    time.chain.require_rows(|state| fates[state] != Fate::Avoided)?;
    let mut chances = time.miss()?;
    let mut law = Vec::with_capacity(most + 1);
    law.push(average(&origins, &chances).to_number());
    while law.len() <= most {
        time.solver.settings().progress("counting visits", law.len() as f64 / most as f64)?;
        let at_target = |state: usize| match fates[state] {
            Fate::Target => after_one_step(time.solver.matrix(), state, &chances),
            _ => Scalar::ZERO,
        };
        chances = (0..fates.len()).map(at_target).collect();
        time.solver.solve(&mut chances, |state| fates[state].is_live())?;
        law.push(average(&origins, &chances).to_number());
        time_law::check_fractions(&law, most)?;
        time_law::require_fractions(&law, most)?;
    }
    Ok((law, (most + 2) as f64 * time.solver.bound()))
}
