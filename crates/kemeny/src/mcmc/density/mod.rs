//! Sampling a density of real variables on a box whose sides may be infinite.
//!
//! A pilot finds the density's peaks and fits a mixture to them. The chains then start, and their proposals stay fixed.
//! Integration shares the pilot.

mod chains;
mod divergence;
mod ellipsoid;
mod function;
mod mixture;
mod modes;
mod pilot;
mod space;

use std::fmt;

use rayon::prelude::*;

pub use function::{Function, SignedLog};
pub(crate) use pilot::{Pilot, Weighted};
pub(crate) use space::{Space, Surface, check_sides};

use super::clock::Clock;
use super::{Samples, Sampling};
use crate::error::invalid;
use crate::{Error, Result};
use chains::{Chains, observe};
use divergence::diverges;
use ellipsoid::dot;
use function::{Exponential, Moment};
use modes::find_modes;
use pilot::best_points;
use space::Point;

const CHAINS: usize = 16;
const LANES: usize = 8;

/// A density, known up to a constant factor.
///
/// ```
/// use kemeny::mcmc::{Density, Sampling};
///
/// let log_gamma = |columns: &[Vec<f64>]| Ok(columns[0].iter().map(|x| 2.0 * x.ln() - x).collect());
/// let x = |columns: &[Vec<f64>]| Ok(columns[0].clone());
/// let density = Density { function: &log_gamma, is_log: true, sides: &[(0.0, f64::INFINITY)] };
/// let mean = density.sample(&[&x], &Sampling::default())?.figures[0].estimate;
/// assert!((mean.mean - 3.0).abs() < 4.0 * mean.standard_error);
/// # Ok::<(), kemeny::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Density<'a> {
    /// The density, or its logarithm.
    pub function: &'a dyn Function,
    /// Whether the function is the logarithm.
    pub is_log: bool,
    /// The low and high end of each variable, which may be infinite.
    pub sides: &'a [(f64, f64)],
}

impl fmt::Debug for Density<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Density").field("is_log", &self.is_log).field("sides", &self.sides).finish_non_exhaustive()
    }
}

impl Density<'_> {
    /// The means of some figures. It fails if the density cannot be normalised, or a figure has no mean or variance.
    pub fn sample(&self, figures: &[&dyn Function], sampling: &Sampling) -> Result<Samples> {
        if figures.is_empty() {
            invalid!("there is no figure to observe");
        }
        let clock = Clock::start(sampling)?;
        let check_in = || clock.check("adapting its proposals", 0.0);
        let space = Space::new(self.sides)?;
        let exponential = Exponential(self.function);
        let function = if self.is_log { &exponential } else { self.function };
        let surface = Surface { function, space: &space, is_density: true, check_in: &check_in };
        let pilot = Pilot::run(surface, sampling.seed)?;
        let draws = Weighty::of(&pilot, &space);
        let variances: Vec<Result<f64>> =
            figures.par_iter().enumerate().map(|(index, figure)| variance(surface, &draws, *figure, index)).collect();
        let variances = variances.into_iter().collect::<Result<Vec<f64>>>()?;

        let surface = Surface { check_in: &|| Ok(()), ..surface };
        let mut samples = clock
            .remaining(1.0)
            .run(CHAINS, LANES, |_, count, random| Chains::new(surface, &pilot, figures, count, random))?;

        let least_ess = samples.figures.iter().fold(f64::INFINITY, |least, figure| least.min(figure.ess));
        samples.figures.truncate(figures.len());
        for (figure, variance) in samples.figures.iter_mut().zip(variances) {
            // The pilot draws far more of the tails and the light modes than the chains do. If it saw much more
            // variance there, then the chains have not yet seen enough to judge their own error.
            let ess = if figure.ess.is_finite() { figure.ess } else { least_ess };
            let error = (variance / ess).sqrt();
            if error > 1.1 * figure.estimate.standard_error.max(0.0) {
                figure.estimate.standard_error = error;
            }
        }
        Ok(samples)
    }
}

/// The pilot's draws that have any weight to speak of.
struct Weighty {
    points: Vec<Point>,
    shares: Vec<f64>,
    /// The variables' values at those points.
    columns: Vec<Vec<f64>>,
    log_mass: f64,
}

impl Weighty {
    fn of(pilot: &Pilot, space: &Space) -> Self {
        let draws = pilot.draws.points.iter().zip(pilot.draws.shares()).filter(|(_, share)| *share > 1e-100);
        let (points, shares): (Vec<_>, Vec<f64>) = draws.map(|(point, share)| (point.clone(), share)).unzip();
        Self { columns: space.columns(&points).columns, points, shares, log_mass: pilot.draws.log_mass() }
    }
}

/// A figure's variance by the pilot's draws. It fails if that is not finite.
fn variance(surface: Surface, draws: &Weighty, figure: &dyn Function, index: usize) -> Result<f64> {
    let Weighty { points, shares, columns, log_mass } = draws;
    let sizes = figure.logs(columns)?;
    let place_of_divergence = |power: f64| {
        let moment = Moment { density: surface.function, figure, power };
        let of_moment = Surface { function: &moment, ..surface };
        let terms: Vec<f64> = sizes.iter().zip(shares).map(|(size, share)| share.ln() + power * size.log).collect();
        let modes = find_modes(of_moment, best_points(points, &terms, 4))?;
        diverges(of_moment, &modes, log_mass + mixture::log_sum(&terms))
    };
    if let Some(place) = place_of_divergence(2.0)? {
        let fault = match place_of_divergence(1.0)? {
            Some(_) => "has no mean",
            None => "has no finite variance, so its mean has no standard error",
        };
        return Err(Error::Limit(format!(
            "figure {} {fault}: see its size near {place:?}. Give `observe` a bounded formula, such as a chance",
            index + 1
        )));
    }
    let values = observe(figure, columns)?;
    let mean = dot(&values, shares);
    let variance: f64 = values.iter().zip(shares).map(|(value, share)| (share.sqrt() * (value - mean)).powi(2)).sum();
    if !variance.is_finite() {
        invalid!("figure {} is too large for floating point", index + 1);
    }
    Ok(variance)
}
