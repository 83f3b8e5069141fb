//! The stationary law of a chain that mixes fast, by stepping it.
//!
//! With one state pinned, I − Q is an M-matrix, whose inverse has no negative entry (Berman and Plemmons, 1979). Any w
//! with w(I − Q) ≥ |residual| + rounding therefore bounds the error of every entry.
//!
//! Pinning a state would make stepping stall, so the law x is stepped unpinned. Beside it, in the same passes over the
//! matrix, goes the solution v of Poisson's equation with a source at every state and one sink. Taking a multiple of x
//! from v makes it vanish at the sink, and that is the w of the proof for the chain pinned there.

use rayon::prelude::*;

use super::sums::{chance_of_moving, rounding, totalling};
use super::tiles::{Pair, Tiles};
use super::{Budget, Proved, larger, relative_to_truth};
use crate::groups::highest;
use crate::solve::Block;
use crate::vector::vectorised;
use crate::{Result, Scalar};

/// Enough to tell where the flow is largest.
const WARM_UP: usize = 2;
/// Stepping is given up unless the residual shrinks this much in [`WINDOW`] sweeps.
const LEAST_GAIN: f64 = 0.3;
const WINDOW: usize = 8;
/// Below this a flow's terms could underflow unnoticed.
const LEAST_FLOW: f64 = 1e-200;
const BANDS: usize = 16;
const DENSE_CHUNK: usize = 64;

/// The law of a closed block. Sweeps go on until the bound is within `aim`, or they gain too little.
pub(crate) fn balance(block: Block<f64>, aim: f64, budget: &mut Budget) -> Result<Proved> {
    let size = block.len();
    let flows = Flows::new(block)?;
    let mut now = vec![[1.0, 0.0]; size];
    let mut next = vec![[0.0; 2]; size];
    let mut sources = vec![0.0; size];
    let mut sink = 0;
    let mut residuals = Vec::new();
    // Using each band's new values at once converges sooner, but only a sweep of one iterate proves anything.
    let mut bands = if block.is_full() { 1 } else { BANDS };
    loop {
        if residuals.len() == WARM_UP {
            sources = now.iter().zip(&flows.totals).map(|([x, _], total)| x * total).collect();
            sink = highest(0..size, |state| sources[state]);
            sources[sink] -= f64::sum(sources.iter().copied());
        }
        let mut survey = Survey::EMPTY;
        let width = size.div_ceil(bands).next_multiple_of(flows.strip());
        for first in (0..size).step_by(width) {
            let band = first..size.min(first + width);
            let count = width.min(size - first);
            survey = survey.merge(flows.sweep(&now, first, &mut next[..count], &sources, sink));
            if bands > 1 {
                let strips = now[band].par_chunks_mut(flows.strip()).zip(next[..count].par_chunks(flows.strip()));
                strips.for_each(|(now, next)| now.copy_from_slice(next));
            }
        }
        let bound = survey.bound(now[sink], flows.rounding);
        let is_stuck =
            residuals.len().checked_sub(WINDOW).is_some_and(|before| survey.residual > LEAST_GAIN * residuals[before]);
        let is_spent = is_stuck || !survey.residual.is_finite() || !budget.allows(1, survey.residual)?;
        let is_done = bound <= aim || is_spent || (survey.residual <= flows.rounding && bound.is_finite());
        if is_done && bands == 1 {
            let x = if survey.residual.is_finite() { now.iter().map(|&[x, _]| x.into()).collect() } else { Vec::new() };
            return Ok(Proved { x, bound });
        }
        residuals.push(survey.residual);
        if bands == 1 {
            std::mem::swap(&mut now, &mut next);
        } else if is_done || bound <= 4.0 * aim {
            bands = 1;
        }
    }
}

/// What a sweep shows of the iterate that it started from. All is relative to each state's x or flow.
#[derive(Clone, Copy)]
struct Survey {
    residual: f64,
    /// The negative of the least that v puts into any state but the sink.
    shortfall: f64,
    /// The largest v, and the largest size of v.
    highest: f64,
    largest: f64,
}

impl Survey {
    const EMPTY: Self = Self { residual: 0.0, shortfall: f64::NEG_INFINITY, highest: f64::NEG_INFINITY, largest: 0.0 };

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self {
            residual: larger(self.residual, other.residual),
            shortfall: larger(self.shortfall, other.shortfall),
            highest: larger(self.highest, other.highest),
            largest: larger(self.largest, other.largest),
        }
    }

    fn bound(self, [x, v]: Pair, rounding: f64) -> f64 {
        let residual = self.residual + rounding * (2.0 + self.residual);
        let shift = v / x;
        let margin = -self.shortfall - shift.abs() * residual - rounding * self.largest * (2.0 + residual);
        if margin > 0.0 { relative_to_truth(residual * (self.highest - shift) / margin, 2.0) } else { f64::INFINITY }
    }
}

struct Flows<'a> {
    block: Block<'a, f64>,
    /// A matrix with no zero entry has none, and is read where it lies.
    tiles: Option<Tiles>,
    /// Each state's chance of moving.
    totals: Vec<f64>,
    rounding: f64,
}

impl<'a> Flows<'a> {
    fn new(block: Block<'a, f64>) -> Result<Self> {
        let tiles = (!block.is_full()).then(|| Tiles::new(block)).transpose()?;
        let totals = (0..block.len()).into_par_iter().map(|from| chance_of_moving(block, from)).collect();
        let gathering = tiles.as_ref().map_or(DENSE_CHUNK + block.len() / DENSE_CHUNK, Tiles::additions);
        Ok(Self { block, tiles, totals, rounding: rounding(gathering + totalling(block)) })
    }

    /// How many states one thread steps at a time.
    fn strip(&self) -> usize {
        self.tiles.as_ref().map_or(1 << 10, |tiles| tiles.width)
    }

    /// Steps the states from `first` on, as many as `next` holds.
    fn sweep(&self, now: &[Pair], first: usize, next: &mut [Pair], sources: &[f64], sink: usize) -> Survey {
        let parts = if self.tiles.is_none() { dense_inflows(self.block, now) } else { Vec::new() };
        let totals = &self.totals;
        let width = self.strip();
        let of_strip = |(strip, next): (usize, &mut [Pair])| {
            let states = first + strip * width..first + strip * width + next.len();
            match &self.tiles {
                Some(tiles) => tiles.inflows(states.start / width, now, next),
                None => next.iter_mut().zip(states.clone()).for_each(|(next, state)| {
                    *next = parts.iter().fold([0.0; 2], |[x, v], part| [x + part[0][state], v + part[1][state]]);
                }),
            }
            next.iter_mut().zip(states).fold(Survey::EMPTY, |survey, (next, state)| {
                let [x, v] = now[state];
                let [x_in, v_in] = *next;
                let total = totals[state];
                let per_flow = if x * total > LEAST_FLOW { 1.0 / (x * total) } else { f64::NAN };
                let height = v * total * per_flow;
                *next = [x_in / total, (v_in + sources[state]) / total];
                let shortfall = if state == sink { f64::NEG_INFINITY } else { v_in * per_flow - height };
                survey.merge(Survey {
                    residual: (x_in * per_flow - 1.0).abs(),
                    shortfall,
                    highest: height,
                    largest: height.abs(),
                })
            })
        };
        next.par_chunks_mut(width).enumerate().map(of_strip).reduce(|| Survey::EMPTY, Survey::merge)
    }
}

/// What each run of rows sends to every state, of x and of v.
fn dense_inflows(block: Block<f64>, now: &[Pair]) -> Vec<[Vec<f64>; 2]> {
    let of_rows = |(chunk, now): (usize, &[Pair])| {
        let mut x_in = vec![0.0; block.len()];
        let mut v_in = vec![0.0; block.len()];
        vectorised(
            #[inline(always)]
            || {
                for (from, &[x, v]) in (chunk * DENSE_CHUNK..).zip(now) {
                    let own = (x_in[from], v_in[from]);
                    for ((x_in, v_in), weight) in x_in.iter_mut().zip(&mut v_in).zip(block.matrix.values(from)) {
                        (*x_in, *v_in) = (*x_in + x * weight, *v_in + v * weight);
                    }
                    (x_in[from], v_in[from]) = own;
                }
            },
        );
        [x_in, v_in]
    };
    now.par_chunks(DENSE_CHUNK).enumerate().map(of_rows).collect()
}
