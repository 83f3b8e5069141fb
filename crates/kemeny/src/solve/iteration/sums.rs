//! Adding up rows, with a known bound on the rounding.

use crate::Scalar;
use crate::solve::Block;

/// Rows up to this long are added up term by term.
const SHORT_ROW: usize = 64;

pub(super) fn chance_of_moving(block: Block<f64>, from: usize) -> f64 {
    let state = block.state(from);
    let values = block.matrix.values(state);
    let diagonal = block.matrix.pattern().row(state).binary_search(&(state as u32));
    let (before, after) = diagonal.map_or((values, &[][..]), |at| (&values[..at], &values[at + 1..]));
    let sum = |part: &[f64]| add_up(part.len(), |span| part[span].iter().sum());
    sum(before) + sum(after)
}

/// The most additions in [`chance_of_moving`].
pub(super) fn totalling(block: Block<f64>) -> usize {
    additions(block.component.states().map(|state| block.matrix.pattern().span(state).len()).max().unwrap_or(0))
}

/// The sum of `count` terms, given that of any span, with no more roundings in a row than [`additions`] says.
#[inline(always)]
fn add_up(count: usize, of_span: impl Fn(std::ops::Range<usize>) -> f64) -> f64 {
    if count <= SHORT_ROW {
        return of_span(0..count);
    }
    f64::sum((0..count).step_by(SHORT_ROW).map(|first| of_span(first..count.min(first + SHORT_ROW))))
}

/// The most additions that a term of [`add_up`] passes through.
fn additions(count: usize) -> usize {
    let runs = count / SHORT_ROW;
    count.min(SHORT_ROW) + runs.min(128) + (runs >> 7).min(128) + (runs >> 14)
}

/// The relative error of so many additions, and of the few products and quotients around them.
pub(super) fn rounding(additions: usize) -> f64 {
    (additions + 10) as f64 * f64::EPSILON / 2.0
}
