//! Carrying the uncertainty of a fitted chain into the figures derived from it.

use std::cmp::Ordering;
use std::ops::Range;

use rayon::prelude::*;

use super::Variants;
use super::variants::{ESTIMATE, FILLED};
use crate::error::invalid;
use crate::random::check_draws;
use crate::statistics::check_level;
use crate::{Chain, Number, Result, memory};

/// Figures this close, relative to their size, differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// How intervals are found. Each starts from the quantiles of a figure over chains drawn from the Dirichlet law of the
/// counts, and is widened for what those draws cannot show: see [`Variants`].
#[derive(Debug, Clone, Copy)]
pub struct Posterior {
    /// How often an interval is to hold the truth.
    pub level: f64,
    /// How many chains are drawn.
    pub draws: usize,
    /// The seed from which the chains are drawn.
    pub seed: u64,
}

/// An interval for each of several figures, in their order.
#[derive(Debug, Clone, PartialEq)]
pub struct Intervals {
    /// The lower end of each interval.
    pub lower: Vec<Number>,
    /// The upper end of each interval.
    pub upper: Vec<Number>,
}

impl Posterior {
    /// 999 draws, or enough to leave five beyond each end of an interval, up to 99,999.
    pub fn usual_draws(level: f64) -> usize {
        (10.0 / (1.0 - level)).round().clamp(1e3, 1e5) as usize - 1
    }

    /// The lower and upper end of an interval for each number that `figures` takes from a chain.
    ///
    /// # Errors
    /// If the chain was not fitted to data, the level is not between 0 and 1, the draws are too few for that level, or
    /// `figures` fails.
    pub fn intervals(
        &self,
        chain: &Chain,
        figures: impl Fn(&Chain) -> Result<Vec<Number>> + Sync,
    ) -> Result<Intervals> {
        let variants = self.variants(chain, None)?;
        variants.ends(&variants.figures(0..variants.count(), figures)?)
    }

    /// The rank of the draw at each end of an interval, counted from 1 and from the outside.
    pub(super) fn tail_rank(&self) -> Result<usize> {
        check_level(self.level)?;
        check_draws(self.draws as f64, "draws")?;
        match ((1.0 - self.level) / 2.0 * (self.draws + 1) as f64 + 1e-9) as usize {
            0 => invalid!("{} draws are too few for a level of {}; raise `draws`", self.draws, self.level),
            rank => Ok(rank),
        }
    }
}

impl Variants {
    /// The numbers that `figures` takes from each of these variants.
    pub fn figures(
        &self,
        indices: Range<usize>,
        figures: impl Fn(&Chain) -> Result<Vec<Number>> + Sync,
    ) -> Result<Vec<Vec<Number>>> {
        let count = figures(&self.get(ESTIMATE))?.len();
        memory::require(24.0 * (count as f64 + 4.0) * indices.len() as f64, || {
            format!("{} draws of {count} figures", indices.len())
        })?;
        let of_variant = |index: usize| {
            self.settings().progress("drawing chains", index as f64 / self.count() as f64)?;
            figures(&self.get(index))
        };
        indices.into_par_iter().map(of_variant).collect()
    }

    /// The lower and upper end of each figure's interval, given the figures of all the variants. A figure that the
    /// estimate leaves undefined has no interval.
    pub fn ends(&self, variants: &[Vec<Number>]) -> Result<Intervals> {
        if variants.len() != self.count() || variants.iter().any(|figures| figures.len() != variants[0].len()) {
            invalid!("intervals need the same figures from each of {} variants", self.count());
        }
        let rank = self.posterior.tail_rank()?;
        let ends = |at: usize| {
            let sorted = |indices: Range<usize>| {
                let figures = variants[indices].iter().map(|figures| &figures[at]);
                let mut defined: Vec<&Number> = figures.filter(|&figure| *figure != Number::Undefined).collect();
                defined.sort_by(|a, b| order(a, b));
                defined
            };
            let spread = Spread {
                estimate: &variants[ESTIMATE][at],
                filled: &variants[FILLED][at],
                draws: sorted(self.draws()),
                probes: sorted(self.probes()),
                subject_draws: sorted(self.subject_draws()),
            };
            (spread.end(Ordering::Less, rank), spread.end(Ordering::Greater, rank))
        };
        let (lower, upper) = (0..variants[0].len()).into_par_iter().map(ends).unzip();
        Ok(Intervals { lower, upper })
    }
}

fn order(a: &Number, b: &Number) -> Ordering {
    let key = |number: &Number| (number.to_wide().is_none(), number.to_wide());
    key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal)
}

/// What the variants show of one figure. Each list is in increasing order.
struct Spread<'a> {
    estimate: &'a Number,
    filled: &'a Number,
    draws: Vec<&'a Number>,
    probes: Vec<&'a Number>,
    subject_draws: Vec<&'a Number>,
}

impl<'a> Spread<'a> {
    /// The lower or the upper end of the interval, given the rank of the draw that marks it.
    fn end(&self, direction: Ordering, rank: usize) -> Number {
        let from_outside = |figures: &[&'a Number], rank: usize| {
            let at = if direction == Ordering::Less { Some(rank - 1) } else { figures.len().checked_sub(rank) };
            figures.get(at?).copied()
        };
        let further = |best: &'a Number, other: Option<&'a Number>| {
            other.filter(|&other| *other != Number::Undefined && order(other, best) == direction).unwrap_or(best)
        };
        let Some(quantile) = from_outside(&self.draws, rank).filter(|_| *self.estimate != Number::Undefined) else {
            return Number::Undefined;
        };
        let quantile = further(quantile, from_outside(&self.subject_draws, rank));
        let probed = further(self.estimate, from_outside(&self.probes, 1));
        let filled = further(self.estimate, Some(self.filled));
        let hull = further(further(probed, Some(quantile)), Some(filled));
        let Some(scale) = Scale::new(self.estimate, hull) else { return hull.clone() };

        let sampling = scale.distance(quantile);
        // For a single rare count, adding these in squares comes very near the exact Poisson limit.
        let with_probes = sampling.max(0.0).hypot(scale.distance(probed));
        // A curved figure has a bias, which moves the draws from the estimate as it moved the estimate from the truth.
        // What was never seen adds to it.
        let bias = scale.distance(self.draws[self.draws.len() / 2]);
        let without_bias = sampling - 2.0 * bias + scale.distance(filled);
        let distance = with_probes.max(without_bias);
        if distance > scale.distance(hull) { scale.figure(distance) } else { hull.clone() }
    }
}

/// Measures distances from an estimate in one direction. Where 0 or 1 lies ahead, it is infinitely far, so that no
/// interval is widened past the range of a chance or a time.
struct Scale {
    estimate: f64,
    sign: f64,
    limit: Option<f64>,
}

impl Scale {
    /// Nothing unless a double holds both figures, and they differ.
    fn new(estimate: &Number, furthest: &Number) -> Option<Self> {
        let double = |figure: &Number| Some(figure.to_f64()).filter(|value| value.is_normal() || figure.is_zero());
        let estimate = double(estimate)?;
        let furthest = double(furthest)?;
        let sign = (furthest - estimate).signum();
        let limits = if sign > 0.0 { [0.0, 1.0] } else { [1.0, 0.0] };
        let limit = limits.into_iter().find(|limit| sign * (limit - furthest) >= -ROUNDING * limit);
        let is_apart = |other: f64| (furthest - other).abs() > ROUNDING * other.abs();
        (is_apart(estimate) && limit.is_none_or(is_apart)).then_some(Self { estimate, sign, limit })
    }

    fn distance(&self, figure: &Number) -> f64 {
        let figure = figure.to_f64();
        match self.limit {
            Some(limit) => ((figure - self.estimate) / (limit - figure)).ln_1p(),
            None => self.sign * (figure - self.estimate),
        }
    }

    fn figure(&self, distance: f64) -> Number {
        match self.limit {
            Some(limit) => self.estimate * (-distance).exp() - limit * (-distance).exp_m1(),
            None => self.estimate + self.sign * distance,
        }
        .into()
    }
}
