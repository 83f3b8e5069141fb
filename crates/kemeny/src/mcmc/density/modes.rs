//! The peaks of a surface: where they are, and their shapes.

use super::ellipsoid::{Ellipsoid, dot};
use super::space::{Point, Surface};
use crate::Result;

/// Enough rounds for a step to shrink or grow through the whole range of scales.
const CLIMBING_ROUNDS: usize = 120;
const NEWTON_STEPS: usize = 12;
/// A climb ends where no step changes the logarithm of the function by this much.
const LEVEL: f64 = 0.02;
/// A peak narrower than this, relative to its place, cannot be told from a pole.
const LEAST_WIDTH: f64 = 1e-12;

/// A local maximum.
#[derive(Clone)]
pub(super) struct Mode {
    pub shape: Ellipsoid,
    /// The logarithm of the function at the centre.
    pub height: f64,
}

impl Mode {
    /// The logarithm of its mass, by Laplace's approximation.
    pub fn log_mass(&self) -> f64 {
        self.height + self.shape.log_volume + self.shape.centre.len() as f64 / 2.0 * std::f64::consts::TAU.ln()
    }

    pub fn is_pole(&self) -> bool {
        let is_narrow = |(axis, place): (usize, &f64)| self.shape.width(axis) < LEAST_WIDTH * place.abs().max(1e-3);
        self.shape.centre.iter().enumerate().any(is_narrow)
    }

    /// Whether both have about the same place and size.
    pub fn resembles(&self, other: &Self) -> bool {
        self.shape.squared_distance(&other.shape.centre) < 1.0
            && (self.shape.log_volume - other.shape.log_volume).abs() < 1.0
    }
}

/// The distinct peaks that climbs from these points reach.
pub(super) fn find_modes(surface: Surface, starts: Vec<Point>) -> Result<Vec<Mode>> {
    let mut climbers = climb(surface, starts)?;
    climbers.sort_by(|a, b| b.height.total_cmp(&a.height));
    let mut modes: Vec<Mode> = Vec::new();
    for Climber { point, height, .. } in climbers {
        if modes.iter().any(|mode| mode.shape.squared_distance(&point) < 1.0) {
            continue;
        }
        let mode = polish(surface, point, height)?;
        if !modes.iter().any(|known| known.resembles(&mode)) {
            modes.push(mode);
        }
    }
    Ok(modes)
}

struct Climber {
    point: Point,
    height: f64,
    steps: Vec<f64>,
    is_level: bool,
}

fn shifted(point: &[f64], axis: usize, step: f64) -> Point {
    let mut point = point.to_vec();
    point[axis] += step;
    point
}

/// Compass search from all starts at once. Each axis has its own step, which doubles on success and else shrinks.
fn climb(surface: Surface, starts: Vec<Point>) -> Result<Vec<Climber>> {
    let mut active = Vec::new();
    for (height, point) in surface.heights(&starts)?.into_iter().zip(starts) {
        if height.is_finite() {
            let steps = point.iter().map(|place| 0.1 * place.abs().max(0.1)).collect();
            active.push(Climber { point, height, steps, is_level: false });
        }
    }
    let mut finished = Vec::new();
    for _ in 0..CLIMBING_ROUNDS {
        for climber in active.iter_mut() {
            climber.is_level = true;
        }
        for axis in 0..surface.space.dimension() {
            let both_ways =
                |climber: &Climber| [1.0, -1.0].map(|way| shifted(&climber.point, axis, way * climber.steps[axis]));
            let trials: Vec<Point> = active.iter().flat_map(both_ways).collect();
            let heights = surface.heights(&trials)?;
            for (index, climber) in active.iter_mut().enumerate() {
                let pair = &heights[2 * index..2 * index + 2];
                let better = usize::from(pair[1] > pair[0]);
                let is_level = pair.iter().all(|height| (height - climber.height).abs() < LEVEL);
                climber.is_level &= is_level && pair[better] <= climber.height;
                if pair[better] > climber.height {
                    climber.point[axis] = trials[2 * index + better][axis];
                    climber.height = pair[better];
                    climber.steps[axis] *= 2.0;
                } else if !is_level {
                    climber.steps[axis] *= 0.25;
                }
            }
        }
        finished.extend(active.extract_if(.., |climber| climber.is_level));
        if active.is_empty() {
            break;
        }
    }
    finished.extend(active);
    Ok(finished)
}

/// For each axis, about how far the surface runs on its gentler side before it falls as a normal density does in one
/// standard deviation. It bisects the logarithm of that distance.
fn widths(surface: Surface, point: &[f64], height: f64) -> Result<Vec<f64>> {
    let mut log_widths = vec![0.0_f64; point.len()];
    let mut change = 32.0;
    while change > 0.05 {
        let both_ways = |axis: usize| [1.0, -1.0].map(|way| shifted(point, axis, way * log_widths[axis].exp()));
        let heights = surface.heights(&(0..point.len()).flat_map(both_ways).collect::<Vec<_>>())?;
        for (log_width, pair) in log_widths.iter_mut().zip(heights.chunks(2)) {
            *log_width += if pair[0].max(pair[1]) > height - 0.5 { change } else { -change };
        }
        change /= 2.0;
    }
    Ok(log_widths.into_iter().map(f64::exp).collect())
}

/// Newton's method, which finishes a climb along a ridge, and gives the correlations.
fn polish(surface: Surface, mut point: Point, mut height: f64) -> Result<Mode> {
    let mut steps_left = NEWTON_STEPS;
    loop {
        let widths = widths(surface, &point, height)?;
        let Some(normal) = fit_normal(surface, &point, height, &widths)? else {
            return Ok(Mode { shape: Ellipsoid::upright(point, &widths), height });
        };
        let towards = |share: f64| point.iter().zip(&normal.centre).map(|(a, b)| a + share * (b - a)).collect();
        let trials: [Point; 4] = [1.0, 0.5, 0.2, 0.05].map(towards);
        let heights = surface.heights(&trials)?;
        match heights.iter().position(|&trial| trial > height + LEVEL) {
            Some(better) if steps_left > 0 => {
                point.clone_from(&trials[better]);
                height = heights[better];
                steps_left -= 1;
            }
            _ => return Ok(Mode { shape: normal.moved(point, 1.0), height }),
        }
    }
}

/// The normal density whose logarithm has the surface's slope and curvature at a point, if there is one.
fn fit_normal(surface: Surface, point: &[f64], height: f64, widths: &[f64]) -> Result<Option<Ellipsoid>> {
    let size = point.len();
    let steps: Vec<f64> = widths.iter().map(|width| 0.3 * width).collect();
    let mut slope = Vec::new();
    let mut bends = Vec::new();
    let mut precision = Vec::new();
    for row in 0..size {
        let mut trials = Vec::new();
        for column in 0..=row {
            for way in [1.0, -1.0] {
                let along = shifted(point, row, way * steps[row]);
                trials.push(if column == row { along } else { shifted(&along, column, way * steps[column]) });
            }
        }
        let heights = surface.heights(&trials)?;
        let bend = |column: usize| 2.0 * height - heights[2 * column] - heights[2 * column + 1];
        // A normal density bends by 0.09 over these steps. A plateau's width comes from its edges, and not its bend.
        if bend(row) < 0.002 {
            return Ok(None);
        }
        slope.push((heights[2 * row] - heights[2 * row + 1]) / (2.0 * steps[row]));
        bends.push(bend(row));
        let entry = |column: usize| {
            let own = if column == row { bend(row) } else { (bend(column) - bends[row] - bends[column]) / 2.0 };
            own / (steps[row] * steps[column])
        };
        precision.push((0..=row).map(entry).collect());
    }
    let origin = vec![0.0; size];
    let Some(inverse) = Ellipsoid::new(origin.clone(), &precision) else { return Ok(None) };
    // With the precision as L L', the covariance holds the inner products of the columns of L's inverse.
    let columns: Vec<_> = (0..size).map(|axis| inverse.standardise(&shifted(&origin, axis, 1.0))).collect();
    let covariance: Vec<Vec<f64>> = columns.iter().map(|a| columns.iter().map(|b| dot(a, b)).collect()).collect();
    let centre = point.iter().zip(&covariance).map(|(place, row)| place + dot(row, &slope)).collect();
    Ok(Ellipsoid::new(centre, &covariance))
}
