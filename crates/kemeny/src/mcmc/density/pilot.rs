//! Fitting a mixture to a surface, before any draw counts towards an answer.
//!
//! The bumps start at the peaks. Rounds of importance sampling then refit them by weighted EM, and add one where the
//! weight is greatest.

use rayon::prelude::*;

use super::divergence::{FRINGE_SHARE, diverges, endless_ridge};
use super::ellipsoid::Ellipsoid;
use super::function::SignedLog;
use super::mixture::{Mixture, log_sum};
use super::modes::{Mode, find_modes};
use super::space::{Point, Surface};
use crate::error::invalid;
use crate::groups::highest;
use crate::random::{Random, stream};
use crate::{Error, Result};

/// The pilot's streams are numbered from here, apart from those that give the answer.
const FIRST_STREAM: u64 = 1 << 48;
const BLOCK: usize = 1024;
const STARTS: usize = 64;
const STARTS_FOR_A_TERM: usize = 8;
/// The search gives up if the function is 0 in this many blocks of broad draws.
const SEARCHED_BLOCKS: usize = 1024;
const MAX_MODES: usize = 48;
/// A peak is left out if the logarithm of its mass is this far below the greatest.
const NEGLIGIBLE: f64 = 40.0;
const ROUNDS: usize = 16;
/// Adapting stops once the effective draws are this share of all.
const GOOD_EFFICIENCY: f64 = 0.5;

/// Draws from a mixture, each with the surface's value over the mixture's density.
pub(crate) struct Weighted {
    pub points: Vec<Point>,
    pub weights: Vec<SignedLog>,
}

impl Weighted {
    pub fn draw(surface: Surface, mixture: &Mixture, count: usize, random: &mut Random) -> Result<Self> {
        let points: Vec<Point> = (0..count).map(|_| mixture.draw(random)).collect();
        let mut weights = surface.at_draws(&points)?;
        for (weight, point) in weights.iter_mut().zip(&points) {
            if weight.log.is_finite() {
                weight.log -= mixture.log_density(point);
            }
        }
        Ok(Self { points, weights })
    }

    /// The logarithm of the integral of the surface's size.
    pub fn log_mass(&self) -> f64 {
        log_sum(&self.weights.iter().map(|weight| weight.log).collect::<Vec<_>>()) - (self.points.len() as f64).ln()
    }

    /// Each draw's share of the total size.
    pub fn shares(&self) -> Vec<f64> {
        let log_total = (self.log_mass() + (self.points.len() as f64).ln()).max(f64::MIN);
        self.weights.iter().map(|weight| (weight.log - log_total).exp()).collect()
    }
}

/// Kish's effective number of draws with these weights.
fn effective_draws(weights: &[f64]) -> f64 {
    weights.iter().sum::<f64>().powi(2)
        / weights.iter().map(|weight| weight * weight).sum::<f64>().max(f64::MIN_POSITIVE)
}

/// The points with the greatest scores, best first.
pub(super) fn best_points(points: &[Point], scores: &[f64], count: usize) -> Vec<Point> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    let best_first = |&a: &usize, &b: &usize| scores[b].total_cmp(&scores[a]).then(a.cmp(&b));
    if count < order.len() {
        order.select_nth_unstable_by(count, best_first);
        order.truncate(count);
    }
    order.sort_by(best_first);
    order.into_iter().map(|index| points[index].clone()).collect()
}

/// A fitted mixture, and fresh draws from it.
pub(crate) struct Pilot {
    pub mixture: Mixture,
    pub draws: Weighted,
}

impl Pilot {
    /// Fails if the surface has no finite integral.
    pub fn run(surface: Surface, seed: u64) -> Result<Self> {
        let modes = search(surface, &mut stream(seed, FIRST_STREAM))?;
        let draw = |mixture: Mixture, round: usize| -> Result<Self> {
            let blocks = 8 + surface.space.dimension() / 2;
            let of_block = |block: usize| {
                let mut random = stream(seed, FIRST_STREAM + (1 + round * blocks + block) as u64);
                Weighted::draw(surface, &mixture, BLOCK, &mut random)
            };
            let mut draws = Weighted { points: Vec::new(), weights: Vec::new() };
            for block in (0..blocks).into_par_iter().map(of_block).collect::<Vec<_>>() {
                let block = block?;
                draws.points.extend(block.points);
                draws.weights.extend(block.weights);
            }
            Ok(Self { mixture, draws })
        };
        let mut pilot = draw(first_mixture(surface, &modes), 0)?;
        refuse_at(surface, diverges(surface, &modes, pilot.draws.log_mass())?)?;
        refuse_at(surface, endless_ridge(surface, &modes)?)?;
        for round in 1..=ROUNDS {
            let efficiency = effective_draws(&pilot.draws.shares()) / pilot.draws.points.len() as f64;
            if efficiency > GOOD_EFFICIENCY && round > 1 {
                break;
            }
            // The last rounds only refit, so that no bump is left as it was first guessed.
            let may_grow = efficiency < GOOD_EFFICIENCY && (2..ROUNDS - 2).contains(&round);
            pilot = draw(pilot.refit(surface, may_grow), round)?;
        }
        if pilot.draws.log_mass() == f64::NEG_INFINITY {
            return Err(Error::Limit(
                "the function is 0 at almost all draws; narrow the box to where it is not".into(),
            ));
        }
        let in_fringe =
            |(point, share): &(&Point, f64)| *share > FRINGE_SHARE / 100.0 && surface.space.is_in_fringe(point);
        let fringe: Vec<_> = pilot.draws.points.iter().zip(pilot.draws.shares()).filter(in_fringe).collect();
        if fringe.iter().map(|(_, share)| share).sum::<f64>() > 10.0 * FRINGE_SHARE {
            refuse_at(surface, Some(surface.space.values(fringe[0].0)))?;
        }
        Ok(pilot)
    }

    /// One step of EM. Each bump's old shape counts as some draws, so that a few heavy draws cannot collapse it.
    fn refit(&self, surface: Surface, may_grow: bool) -> Mixture {
        let points = &self.draws.points;
        let shares = self.draws.shares();
        let split = |(point, &share): (&Point, &f64)| -> Vec<f64> {
            if share == 0.0 {
                return vec![0.0; self.mixture.bumps.len()];
            }
            let terms = self.mixture.log_terms(point);
            let total = log_sum(&terms);
            terms.iter().map(|term| share * (term - total).exp()).collect()
        };
        let splits: Vec<Vec<f64>> = points.par_iter().zip(&shares).map(split).collect();
        let refitted = |(index, bump): (usize, &Ellipsoid)| {
            let weights: Vec<f64> = splits.iter().map(|split| split[index]).collect();
            (refit_bump(bump, points, &weights).unwrap_or_else(|| bump.clone()), weights.iter().sum::<f64>())
        };
        let (mut bumps, mut masses): (Vec<_>, Vec<_>) = self.mixture.bumps.par_iter().enumerate().map(refitted).unzip();
        if may_grow {
            let heaviest = highest(0..shares.len(), |draw| shares[draw]);
            let nearest = highest(0..bumps.len(), |bump| splits[heaviest][bump]);
            bumps.push(bumps[nearest].moved(points[heaviest].clone(), 0.8));
            masses.push(shares[heaviest].max(0.05));
        }
        Mixture::new(surface.space, bumps, &masses)
    }
}

/// Fails if there is a place where the integral diverges.
fn refuse_at(surface: Surface, place: Option<Vec<f64>>) -> Result<()> {
    let Some(place) = place else { return Ok(()) };
    let fault = if surface.is_density { "the density cannot be normalised" } else { "the integral diverges" };
    Err(Error::Limit(format!(
        "{fault}, or too much of it lies where draws in floating point cannot reach: see the function's size near \
         {place:?}. Put any pole at an end of the box, narrow the box, or change the variables"
    )))
}

fn refit_bump(bump: &Ellipsoid, points: &[Point], weights: &[f64]) -> Option<Ellipsoid> {
    let size = bump.centre.len();
    let total: f64 = weights.iter().sum();
    let effective = effective_draws(weights);
    let trust = effective / (effective + 5.0 + 3.0 * size as f64);
    let mut shift = vec![0.0; size];
    let mut covariance: Vec<Vec<f64>> =
        (0..size).map(|row| (0..=row).map(|column| (1.0 - trust) * bump.covariance(row, column)).collect()).collect();
    for (point, weight) in points.iter().zip(weights).filter(|(_, weight)| **weight > 1e-12 * total) {
        // Outliers are pulled in, since a heavy tail may have no covariance.
        let pull = ((size as f64 * 3.0 + 12.0) / bump.squared_distance(point)).min(1.0).sqrt();
        let offset: Vec<f64> = point.iter().zip(&bump.centre).map(|(place, centre)| pull * (place - centre)).collect();
        for (axis, row) in covariance.iter_mut().enumerate() {
            let weighted = trust * weight / total * offset[axis];
            shift[axis] += weighted;
            for (entry, other) in row.iter_mut().zip(&offset) {
                *entry += weighted * other;
            }
        }
    }
    for (row, own) in covariance.iter_mut().zip(&shift) {
        for (entry, other) in row.iter_mut().zip(&shift) {
            *entry -= own * other;
        }
    }
    Ellipsoid::new(bump.centre.iter().zip(&shift).map(|(centre, shift)| centre + shift).collect(), &covariance)
}

/// At least one peak, heaviest first.
fn search(surface: Surface, random: &mut Random) -> Result<Vec<Mode>> {
    let mut points = Vec::new();
    let mut heights = Vec::new();
    for searched in 0..SEARCHED_BLOCKS {
        let block: Vec<Point> = (0..BLOCK).map(|_| surface.space.broad_draw(random)).collect();
        for (value, point) in surface.at_draws(&block)?.into_iter().zip(block) {
            if value.log.is_finite() {
                points.push(point);
                heights.push(value.log);
            }
        }
        if points.len() >= 2 * BLOCK || (points.len() >= STARTS && searched >= 16) {
            break;
        }
    }
    if points.is_empty() {
        invalid!("the function was 0 at all draws; narrow the box to where it is not");
    }
    // The highest draws may all lie on one peak, so most starts are taken as they came.
    let mut starts = best_points(&points, &heights, STARTS / 4);
    starts.extend(points.iter().take(STARTS - STARTS / 4).cloned());
    let mut modes_of_terms = Vec::new();
    for term in surface.function.terms() {
        let of_term = Surface { function: &*term, ..surface };
        let found = find_modes(of_term, best_points(&points, &of_term.heights(&points)?, STARTS_FOR_A_TERM))?;
        starts.extend(found.iter().map(|mode| mode.shape.centre.clone()));
        modes_of_terms.extend(found);
    }
    let mut modes = find_modes(surface, starts)?;
    // A term's own shape shows a wide peak that lies under a narrow one.
    for Mode { shape, .. } in modes_of_terms {
        let inside = shape.step(&shape.centre, &vec![1.0; shape.centre.len()], 1.0);
        let height = surface.heights(&[inside])?[0] + shape.centre.len() as f64 / 2.0;
        let mode = Mode { shape, height };
        if height.is_finite() && !modes.iter().any(|known| known.resembles(&mode)) {
            modes.push(mode);
        }
    }
    modes.sort_by(|a, b| b.log_mass().total_cmp(&a.log_mass()));
    Ok(modes)
}

fn first_mixture(surface: Surface, modes: &[Mode]) -> Mixture {
    let top = modes[0].log_mass();
    let kept = modes.iter().filter(|mode| top - mode.log_mass() <= NEGLIGIBLE).take(MAX_MODES);
    let shape = |mode: &Mode| {
        // A pole has no width of its own.
        let centre = &mode.shape.centre;
        if mode.is_pole() { Ellipsoid::upright(centre.clone(), &vec![1.0; centre.len()]) } else { mode.shape.clone() }
    };
    let (bumps, masses): (Vec<_>, Vec<_>) = kept.map(|mode| (shape(mode), (mode.log_mass() - top).exp())).unzip();
    Mixture::new(surface.space, bumps, &masses)
}
