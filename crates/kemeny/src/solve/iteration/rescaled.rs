//! Any block's solution, to a relative error in every entry.
//!
//! A Krylov method is accurate only next to the largest entry, so each round divides the system by the last iterate.
//! The unknowns are then all near 1, and the iterate itself can span any range.

use rayon::prelude::*;

use super::bicgstab::Preconditioned;
use super::system::add_up;
use super::{Budget, Proved, System, larger, relative_to_truth};
use crate::chain::Matrix;
use crate::{Result, Scalar, Wide};

/// Smoothing passes before the first round, which find the rough size of each entry.
const FIRST_SMOOTHING: usize = 4;
/// A pass in [`Wide`] costs about as many as this in doubles.
const WIDE_PASSES: usize = 4;
/// How far a round is trusted to shrink an entry. Below that it finds only noise.
const LEAST_FACTOR: f64 = 1e-9;
/// Rounds this close to the end must each gain, or rounding has the upper hand.
const NEARLY_DONE: f64 = 1e-9;

/// Solves for `b`, or without one for the law of a closed block. The bound is infinite if nothing could be proved.
pub(crate) fn solve(system: &System, b: Option<&[Wide]>, budget: &mut Budget) -> Result<Proved> {
    let is_closed = b.is_none();
    let b = b.map_or_else(|| vec![Wide::ZERO; system.len()], |b| system.arrange(b));
    let mut x = vec![if is_closed { Wide::ONE } else { Wide::ZERO }; system.len()];
    let mut passes = 0;
    while (passes < FIRST_SMOOTHING || x.contains(&Wide::ZERO)) && budget.allows(2 * WIDE_PASSES, 1.0)? {
        smooth(system, &b, &mut x);
        passes += 1;
    }
    let mut last = f64::INFINITY;
    let mut bound = f64::INFINITY;
    while !x.contains(&Wide::ZERO) {
        let flow = |place: usize| x[place] * system.totals[place].into();
        let pin = is_closed.then(|| crate::groups::highest(0..x.len(), flow));
        let (matrix, residuals) = rescale(system, &b, &x, pin);
        let residual = residuals.iter().fold(0.0, |most, residual| larger(most, residual.abs()));
        if !residual.is_finite() || !budget.allows(2 * WIDE_PASSES, residual)? {
            break;
        }
        let solver = Preconditioned::new(&matrix);
        if residual <= system.rounding || (residual < NEARLY_DONE && residual > last / 4.0) {
            let reach = reach(&matrix, &solver, system.rounding, budget)?;
            bound = relative_to_truth(
                (residual + system.rounding * (2.0 + residual)) * reach,
                if is_closed { 2.0 } else { 1.0 },
            );
            break;
        }
        last = residual;
        let change = solver.solve(residuals, (1e-12 * residual).max(system.rounding / 8.0), budget)?;
        let is_rough = change.iter().any(|change| !(-0.999..1e300).contains(change));
        for (x, change) in x.iter_mut().zip(change).filter(|(_, change)| change.is_finite()) {
            *x = if is_rough { *x * (1.0 + change).abs().max(LEAST_FACTOR).into() } else { *x + *x * change.into() };
        }
        if is_rough {
            smooth(system, &b, &mut x);
        }
    }
    Ok(Proved { x: system.restore(x), bound })
}

/// Gauss–Seidel, forwards and back. It adds only, so every entry stays positive however small.
fn smooth(system: &System, b: &[Wide], x: &mut [Wide]) {
    for place in (0..x.len()).chain((0..x.len()).rev()) {
        let gathered = system.weights.row(place).fold(b[place], |sum, (other, &weight)| sum + x[other] * weight.into());
        x[place] = gathered / system.totals[place].into();
    }
}

/// The matrix M of y = c + My, where y is the solution over `x`, and each row's residual at y = 1. A pinned entry is
/// right by definition.
fn rescale(system: &System, b: &[Wide], x: &[Wide], pin: Option<usize>) -> (Matrix<f64>, Vec<f64>) {
    let flow = |place: usize| x[place] * system.totals[place].into();
    let matrix = system.weights.map_entries(|place, other, &weight| {
        if Some(place) == pin { 0.0 } else { (x[other] * weight.into() / flow(place)).to_f64() }
    });
    let residual = |place: usize| {
        let row = matrix.values(place);
        if Some(place) == pin {
            0.0
        } else {
            add_up(row.len(), |span| row[span].iter().sum()) + (b[place] / flow(place)).to_f64() - 1.0
        }
    };
    let residuals = (0..x.len()).into_par_iter().with_min_len(1 << 12).map(residual).collect();
    (matrix, residuals)
}

/// A proved bound on the largest entry of (I − M)⁻¹ 1, which is how much a residual can grow into an error.
fn reach(matrix: &Matrix<f64>, solver: &Preconditioned, rounding: f64, budget: &mut Budget) -> Result<f64> {
    const GOOD_MARGIN: f64 = 0.5;
    let mut w = vec![0.0; matrix.size()];
    let mut missing = vec![1.0; matrix.size()];
    let mut best = f64::INFINITY;
    for _ in 0..4 {
        for (w, change) in w.iter_mut().zip(solver.solve(missing, 0.2, budget)?) {
            *w = (*w + change).max(0.0);
        }
        let gathered = |place: usize| {
            let others = matrix.pattern().row(place);
            let weights = matrix.values(place);
            add_up(others.len(), |span| {
                others[span.clone()].iter().zip(&weights[span]).map(|(&other, weight)| weight * w[other as usize]).sum()
            })
        };
        let gathered: Vec<f64> = (0..w.len()).into_par_iter().with_min_len(1 << 12).map(gathered).collect();
        let margin = -w
            .iter()
            .zip(&gathered)
            .fold(f64::NEG_INFINITY, |most, (w, gathered)| larger(most, gathered - w + rounding * (w + gathered)));
        if margin > 0.0 {
            best = best.min(w.iter().copied().fold(0.0, larger) / margin);
        }
        if margin > GOOD_MARGIN {
            break;
        }
        missing = w.iter().zip(gathered).map(|(w, gathered)| f64::ONE - w + gathered).collect();
    }
    Ok(best)
}
