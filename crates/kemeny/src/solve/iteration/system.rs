//! A block's equations, laid out so that each unknown gathers from the others.

use rayon::prelude::*;

use crate::chain::Matrix;
use crate::solve::{Block, Side};
use crate::{Result, Scalar, memory};

/// Rows up to this long are added up term by term.
const SHORT_ROW: usize = 64;

/// `totals[i] · x[i] = b[i] + Σ weights[i][j] · x[j]`, with no weight on the diagonal.
pub(crate) struct System {
    pub(super) weights: Matrix<f64>,
    /// Each state's chance of moving.
    pub(super) totals: Vec<f64>,
    /// The block's state at each place, unless they keep their order.
    order: Option<Vec<u32>>,
    /// The most by which rounding can move a row's sum over its total, relative to the sizes of its terms.
    pub(super) rounding: f64,
}

impl System {
    pub fn new(block: Block<f64>, side: Side, order: Option<Vec<u32>>) -> Result<Self> {
        let size = block.len();
        memory::require(20.0 * block.entry_count() as f64 + 100.0 * size as f64, || {
            format!("iterating on {size} states")
        })?;
        let state = |place: usize| order.as_ref().map_or(place, |order| order[place] as usize);
        let totals = (0..size)
            .into_par_iter()
            .with_min_len(1 << 12)
            .map(|place| chance_of_moving(block, state(place)))
            .collect();
        let weights = match (&order, side) {
            (None, Side::Left) => Matrix::from_columns(size, |from| block.inner(from)),
            (None, Side::Right) => {
                Matrix::from_rows((0..size).map(|from| block.inner(from).map(|(to, &weight)| (to, weight))))
            }
            (Some(order), _) => {
                let places = crate::groups::inverse(order, size);
                let gathered = Matrix::from_columns(size, |place| {
                    block.inner(state(place)).map(|(to, weight)| (places[to] as usize, weight))
                });
                if side == Side::Left { gathered } else { gathered.transposed() }
            }
        };
        let gathering = additions((0..size).map(|row| weights.pattern().span(row).len()).max().unwrap_or(0));
        Ok(Self { weights, totals, order, rounding: rounding(gathering + totalling(block)) })
    }

    pub(super) fn len(&self) -> usize {
        self.totals.len()
    }

    /// From the block's order to this system's.
    pub(super) fn arrange<T: Copy>(&self, values: &[T]) -> Vec<T> {
        self.order
            .as_ref()
            .map_or_else(|| values.to_vec(), |order| order.iter().map(|&state| values[state as usize]).collect())
    }

    /// From this system's order to the block's.
    pub(super) fn restore<T: Copy>(&self, values: Vec<T>) -> Vec<T> {
        let Some(order) = &self.order else { return values };
        let mut restored = values.clone();
        for (&state, value) in order.iter().zip(values) {
            restored[state as usize] = value;
        }
        restored
    }
}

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
pub(super) fn add_up(count: usize, of_span: impl Fn(std::ops::Range<usize>) -> f64) -> f64 {
    if count <= SHORT_ROW {
        return of_span(0..count);
    }
    f64::sum((0..count).step_by(SHORT_ROW).map(|first| of_span(first..count.min(first + SHORT_ROW))))
}

/// The most additions that a term of [`add_up`] passes through.
pub(super) fn additions(count: usize) -> usize {
    let runs = count / SHORT_ROW;
    count.min(SHORT_ROW) + runs.min(128) + (runs >> 7).min(128) + (runs >> 14)
}

/// The relative error of so many additions, and of the few products and quotients around them.
pub(super) fn rounding(additions: usize) -> f64 {
    (additions + 10) as f64 * f64::EPSILON / 2.0
}
