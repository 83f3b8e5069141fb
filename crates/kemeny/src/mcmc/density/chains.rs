//! Independent Metropolis-Hastings chains on a density, moved side by side so that it is evaluated in batches.

use super::function::Function;
use super::mixture::{Mixture, normals};
use super::pilot::Pilot;
use super::space::{Point, Space, Surface};
use crate::Result;
use crate::error::invalid;
use crate::mcmc::{Sampler, Totals};
use crate::random::{Random, below, pick, uniform};

pub(super) struct Chains<'a> {
    surface: Surface<'a>,
    mixture: &'a Mixture,
    figures: &'a [&'a dyn Function],
    points: Vec<Point>,
    heights: Vec<f64>,
}

/// The values of a figure at points where the density is not 0.
pub(super) fn observe(figure: &dyn Function, columns: &[Vec<f64>]) -> Result<Vec<f64>> {
    let values = figure.values(columns)?;
    if let Some(row) = values.iter().position(|value| !value.is_finite()) {
        let place: Vec<f64> = columns.iter().map(|column| column[row]).collect();
        invalid!("an observed formula is {} at {place:?}, and must be finite", values[row]);
    }
    Ok(values)
}

impl<'a> Chains<'a> {
    pub fn new(
        surface: Surface<'a>,
        pilot: &'a Pilot,
        figures: &'a [&'a dyn Function],
        count: usize,
        random: &mut Random,
    ) -> Result<Self> {
        // Square roots spread the starts more widely than the density, so that chains that are stuck will disagree.
        let chances: Vec<f64> = pilot.draws.shares().into_iter().map(f64::sqrt).collect();
        let points: Vec<Point> = (0..count).map(|_| pilot.draws.points[pick(&chances, random)].clone()).collect();
        let heights = surface.heights(&points)?;
        Ok(Self { surface, mixture: &pilot.mixture, figures, points, heights })
    }

    /// Moves each chain to its proposal or leaves it, where `log_bias` is the proposal's density up to a symmetric factor.
    fn decide(&mut self, proposals: Vec<Point>, log_bias: impl Fn(&[f64]) -> f64, random: &mut Random) -> Result<()> {
        let values = self.surface.at_draws(&proposals)?;
        for (lane, (proposal, value)) in proposals.into_iter().zip(values).enumerate() {
            if !value.log.is_finite() {
                continue;
            }
            let log_ratio = value.log - self.heights[lane] + log_bias(&self.points[lane]) - log_bias(&proposal);
            if uniform(random) < log_ratio.exp() {
                self.points[lane] = proposal;
                self.heights[lane] = value.log;
            }
        }
        Ok(())
    }

    /// A jump to a fresh draw from the mixture, a step in all variables, and a step in one.
    fn sweep(&mut self, random: &mut Random) -> Result<()> {
        let mixture = self.mixture;
        let size = self.surface.space.dimension();
        let jumps = self.points.iter().map(|_| mixture.draw(random)).collect();
        self.decide(jumps, |point| mixture.log_density(point), random)?;

        // The shape and length of a step do not depend on where the chain is, which keeps it symmetric.
        let step = |point: &Point| {
            let scale = 3.0 / (size as f64).sqrt() * (-3.0 * uniform(random).powi(2)).exp();
            mixture.pick_bump(random).step(point, &normals(size, random), scale)
        };
        let steps = self.points.iter().map(step).collect();
        self.decide(steps, |_| 0.0, random)?;

        // The gap between two bumps carries one variable from well to well, where there are too many wells to list.
        let slide = |point: &Point| {
            let axis = below(size, random);
            let from = mixture.pick_bump(random);
            let to = mixture.pick_bump(random);
            let noise = normals(1, random)[0] * from.width(axis) * (5.0 * uniform(random) - 2.5).exp();
            let way = if uniform(random) < 0.5 { 1.0 } else { -1.0 };
            let mut point = point.clone();
            point[axis] += way * (to.centre[axis] - from.centre[axis]) + noise;
            point
        };
        let slides = self.points.iter().map(slide).collect();
        self.decide(slides, |_| 0.0, random)
    }

    /// Adds the figures, and after them a bounded measure of each variable. The run must converge in those too, or a
    /// figure that is blind to where a chain is stuck could pass.
    fn record(&self, space: &Space, totals: &mut Totals) -> Result<()> {
        let columns = space.columns(&self.points).columns;
        for (index, figure) in self.figures.iter().enumerate() {
            let is_event = figure.is_event();
            for (lane, value) in observe(*figure, &columns)?.into_iter().enumerate() {
                if is_event {
                    totals.add_event(index, lane, value == 1.0, 1.0);
                } else {
                    totals.add(index, lane, value, 1.0);
                }
            }
        }
        let bump = &self.mixture.bumps[0];
        for axis in 0..space.dimension() {
            let width = bump.width(axis);
            for (lane, point) in self.points.iter().enumerate() {
                let offset = point[axis] - bump.centre[axis];
                totals.add(self.figures.len() + axis, lane, offset / (3.0 * width + offset.abs()), 1.0);
            }
        }
        Ok(())
    }
}

impl Sampler for Chains<'_> {
    fn has_finite_variance(&self) -> bool {
        true
    }

    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()> {
        for _ in 0..sweeps {
            self.sweep(random)?;
            self.record(self.surface.space, totals)?;
        }
        Ok(())
    }

    fn draw(&self, lane: usize) -> Vec<f64> {
        self.surface.space.values(&self.points[lane])
    }
}
