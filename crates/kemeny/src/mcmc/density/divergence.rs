//! Signs that a surface has no finite integral: a pole that holds mass, or a tail or ridge that does not fall.
//!
//! Random draws seldom go far enough to show these, so tails are followed along rays to the limits of floating point.

use super::mixture::{log_sum, normals};
use super::modes::{Mode, find_modes};
use super::space::{Point, Surface};
use crate::Result;
use crate::groups::highest;
use crate::random::stream;

/// The most mass that may lie in the fringe of the box, as a share of a ray's or of the whole.
pub(super) const FRINGE_SHARE: f64 = 3e-4;
/// The most that may lie within rounding of a pole, as a share of the whole.
const POLE_SHARE: f64 = 1e-5;
/// A tail that holds a smaller share than this may be rounding noise.
const NOISE_SHARE: f64 = 1e-9;
/// Near a pole, 1/r^p has a finite integral if p is below the dimension, and a finite variance if below half of it.
const STEEPEST_FOR_A_MEAN: f64 = 0.97;
const STEEPEST_FOR_A_VARIANCE: f64 = 0.45;
const POLES_OF_A_SHEET: usize = 4;
const SLANTED_RAYS: usize = 8;
/// Each leap along a ridge goes this many times as far as the last.
const LEAP: f64 = 300.0;

/// The variables' values at a place where the integral diverges, if one is found.
pub(super) fn diverges(surface: Surface, modes: &[Mode], log_mass: f64) -> Result<Option<Vec<f64>>> {
    if let Some(pole) = modes.iter().find(|mode| mode.is_pole() && mode.log_mass() > log_mass + POLE_SHARE.ln()) {
        return Ok(Some(surface.space.values(&pole.shape.centre)));
    }
    let poles: Vec<&Mode> = modes.iter().filter(|mode| mode.is_pole()).collect();
    // Climbs end at many different poles where these form a line or a sheet.
    let dimension = if poles.len() >= POLES_OF_A_SHEET { 1 } else { surface.space.dimension() };
    let steepest = if surface.is_density { STEEPEST_FOR_A_MEAN } else { STEEPEST_FOR_A_VARIANCE };
    for pole in poles {
        if order(surface, pole)? > steepest * dimension as f64 {
            return Ok(Some(surface.space.values(&pole.shape.centre)));
        }
    }
    let Some(Mode { shape, .. }) = modes.first() else { return Ok(None) };
    let size = shape.centre.len();
    let origin = vec![0.0; size];
    // Each ray has a direction, and the dimension of the integral that it is a part of.
    let mut rays = Vec::new();
    for axis in 0..size {
        for way in [1.0, -1.0] {
            let mut direction = origin.clone();
            direction[axis] = way * shape.width(axis);
            rays.push((direction, 1));
        }
    }
    if size > 1 {
        let mut random = stream(0, 0);
        rays.extend((0..SLANTED_RAYS).map(|_| (shape.step(&origin, &normals(size, &mut random), 1.0), size)));
    }
    for (direction, dimension) in rays {
        if let Some(end) = follow(surface, &shape.centre, &direction, dimension)? {
            return Ok(Some(surface.space.values(&end)));
        }
    }
    Ok(None)
}

/// The power p by which a pole grows as 1/r^p, along its narrowest axis.
fn order(surface: Surface, pole: &Mode) -> Result<f64> {
    let centre = &pole.shape.centre;
    let axis = highest(0..centre.len(), |axis| -pole.shape.width(axis));
    let points = [1e-11, 1e-9].map(|distance| {
        let mut point = centre.clone();
        point[axis] += distance * centre[axis].abs().max(1.0);
        point
    });
    let heights = surface.heights(&points)?;
    Ok(if heights[1].is_finite() { (heights[0] - heights[1]) / 100f64.ln() } else { 0.0 })
}

/// The variables' values far out on a ridge that keeps its height, as that of exp(-(x - y)^2) does. No ray is aimed
/// well enough to stay on one, so this leaps along it and climbs back after each leap.
pub(super) fn endless_ridge(surface: Surface, modes: &[Mode]) -> Result<Option<Vec<f64>>> {
    let top = &modes[0];
    let centre = &top.shape.centre;
    let size = centre.len();
    if size == 1 {
        return Ok(None);
    }
    let is_as_high = |mode: &&Mode| mode.height > top.height - 2.0;
    let distance = |point: &[f64]| point.iter().zip(centre).map(|(a, b)| (a - b).abs()).sum::<f64>();
    // A ridge shows as other peaks of the same height, or as a shape that is very long.
    let mut leads: Vec<Point> =
        modes[1..].iter().filter(is_as_high).take(2).map(|mode| mode.shape.centre.clone()).collect();
    let widest = (0..size).max_by(|&a, &b| top.shape.width(a).total_cmp(&top.shape.width(b))).unwrap_or(0);
    leads.push(
        (0..size).map(|axis| centre[axis] + top.shape.covariance(axis, widest) / top.shape.width(widest)).collect(),
    );
    'leads: for mut lead in leads {
        for _ in 0..2 {
            let leap = lead.iter().zip(centre).map(|(place, centre)| centre + LEAP * (place - centre)).collect();
            let reached = find_modes(surface, vec![leap])?;
            match reached.iter().find(is_as_high) {
                Some(mode) if distance(&mode.shape.centre) > 0.2 * LEAP * distance(&lead) => {
                    lead.clone_from(&mode.shape.centre)
                }
                _ => continue 'leads,
            }
        }
        return Ok(Some(surface.space.values(&lead)));
    }
    Ok(None)
}

/// The last point of a ray, if the integral along it does not settle.
fn follow(surface: Surface, start: &[f64], direction: &[f64], dimension: usize) -> Result<Option<Point>> {
    let longest = direction.iter().fold(0.0, |longest: f64, step| longest.max(step.abs()));
    let mut points = Vec::new();
    let mut log_volumes = Vec::new();
    let mut radius = 0.01 / longest.max(1.0);
    loop {
        let point: Point = start.iter().zip(direction).map(|(place, step)| place + radius * step).collect();
        if !surface.space.is_evaluated(&point) {
            break;
        }
        // Where a coordinate is a logarithm, its fringe is a few units wide and a few tens away.
        let growth = if (5.0..300.0).contains(&(radius * longest)) { 1.08 } else { 2.0 };
        points.push(point);
        log_volumes.push(dimension as f64 * f64::ln(radius) + f64::ln(growth).ln());
        radius *= growth;
    }
    let masses: Vec<f64> = surface.heights(&points)?.iter().zip(log_volumes).map(|(a, b)| a + b).collect();
    let total = log_sum(&masses);
    let in_fringe = points.iter().zip(&masses).filter(|(point, _)| surface.space.is_in_fringe(point));
    let fringe_share: f64 = in_fringe.map(|(_, mass)| (mass - total).exp()).sum();
    let keeps_up = matches!(masses[..], [.., before, last] if last > before - 0.01);
    if fringe_share > FRINGE_SHARE || (keeps_up && fringe_share > NOISE_SHARE) {
        return Ok(points.pop());
    }
    Ok(surface.space.is_in_fringe(start).then(|| start.to_vec()))
}
