//! A box seen through a change of variables that makes every side the whole line.
//!
//! A distance from a finite end becomes its logarithm, so a pole at an end, and a power tail on a half-line, both
//! become exponential tails.

use rand::RngExt;
use rand_distr::Open01;

use super::function::{Function, SignedLog};
use crate::Result;
use crate::error::invalid;
use crate::random::Random;

/// A place in the unbounded coordinates.
pub(crate) type Point = Vec<f64>;

const MAX_VARIABLES: usize = 100;
/// Broad draws on an infinite side spread over this many times as many orders of magnitude as on a finite one.
const SPREAD: f64 = 3.0;

/// Limits on how near a point may come to the ends of the box.
struct Reach {
    /// The least distance from a finite end, over the size of that end.
    relative_gap: f64,
    /// The least distance from an end at 0.
    gap: f64,
    /// The greatest distance towards an infinite end.
    distance: f64,
}

/// Functions are taken as 0 beyond this, where floating point fails them.
const EVALUATED: Reach = Reach { relative_gap: f64::EPSILON, gap: 1e-100, distance: 1e30 };
/// The fringe lies beyond this. It must hold almost no mass, to show that as little lies where nothing is evaluated.
const INNER: Reach = Reach { relative_gap: 1e-13, gap: 1e-50, distance: 1e20 };

#[derive(Clone, Copy)]
struct Side {
    low: f64,
    high: f64,
}

/// One variable's value, and what the change of variables does there.
struct Placed {
    value: f64,
    log_slope: f64,
    /// The nearer finite end, or 0 on the whole line.
    end: f64,
    /// The distance from it.
    distance: f64,
}

impl Side {
    fn finite_ends(self) -> usize {
        usize::from(self.low.is_finite()) + usize::from(self.high.is_finite())
    }

    fn place(self, coordinate: f64) -> Placed {
        match self.finite_ends() {
            0 => Placed { value: coordinate, log_slope: 0.0, end: 0.0, distance: coordinate.abs() },
            1 => {
                let (end, direction) = if self.low.is_finite() { (self.low, 1.0) } else { (self.high, -1.0) };
                let distance = coordinate.exp();
                Placed { value: end + direction * distance, log_slope: coordinate, end, distance }
            }
            _ => {
                let (end, direction) = if coordinate < 0.0 { (self.low, 1.0) } else { (self.high, -1.0) };
                let odds = (-coordinate.abs()).exp();
                let distance = (self.high - self.low) * odds / (1.0 + odds);
                Placed { value: end + direction * distance, log_slope: (distance / (1.0 + odds)).ln(), end, distance }
            }
        }
    }

    fn is_within(self, placed: &Placed, reach: &Reach) -> bool {
        let least = (placed.end.abs() * reach.relative_gap).max(reach.gap * (self.high - self.low).min(1.0));
        let ends = self.finite_ends();
        (ends == 0 || placed.distance >= least) && (ends == 2 || placed.distance <= reach.distance)
    }
}

/// The points that lie where functions are evaluated, as values of the variables.
pub(super) struct Columns {
    pub columns: Vec<Vec<f64>>,
    /// For each row, the index of its point.
    pub indices: Vec<usize>,
    log_slopes: Vec<f64>,
}

/// A box whose sides may be infinite.
#[derive(Clone)]
pub(crate) struct Space(Vec<Side>);

impl Space {
    pub fn new(sides: &[(f64, f64)]) -> Result<Self> {
        if !(1..=MAX_VARIABLES).contains(&sides.len()) {
            invalid!("draws can be adapted to 1 to {MAX_VARIABLES} variables, not {}", sides.len());
        }
        check_sides(sides)?;
        Ok(Self(sides.iter().map(|&(low, high)| Side { low, high }).collect()))
    }

    pub fn dimension(&self) -> usize {
        self.0.len()
    }

    /// The variables' values at a point.
    pub fn values(&self, point: &[f64]) -> Vec<f64> {
        self.0.iter().zip(point).map(|(side, &coordinate)| side.place(coordinate).value).collect()
    }

    fn is_within(&self, point: &[f64], reach: &Reach) -> bool {
        self.0.iter().zip(point).all(|(side, &coordinate)| side.is_within(&side.place(coordinate), reach))
    }

    pub fn is_evaluated(&self, point: &[f64]) -> bool {
        self.is_within(point, &EVALUATED)
    }

    pub fn is_in_fringe(&self, point: &[f64]) -> bool {
        !self.is_within(point, &INNER)
    }

    pub(super) fn columns(&self, points: &[Point]) -> Columns {
        let mut columns: Vec<Vec<f64>> = self.0.iter().map(|_| Vec::with_capacity(points.len())).collect();
        let mut indices = Vec::with_capacity(points.len());
        let mut log_slopes = Vec::with_capacity(points.len());
        for (index, point) in points.iter().enumerate() {
            let mut log_slope = 0.0;
            let mut is_evaluated = true;
            for ((side, &coordinate), column) in self.0.iter().zip(point).zip(&mut columns) {
                let placed = side.place(coordinate);
                is_evaluated &= side.is_within(&placed, &EVALUATED);
                log_slope += placed.log_slope;
                column.push(placed.value);
            }
            if is_evaluated {
                indices.push(index);
                log_slopes.push(log_slope);
            } else {
                for column in columns.iter_mut() {
                    column.truncate(indices.len());
                }
            }
        }
        Columns { columns, indices, log_slopes }
    }

    /// A draw that is uniform on finite sides, and takes in many scales on the others.
    pub fn broad_draw(&self, random: &mut Random) -> Point {
        let coordinate = |side: &Side| {
            let share: f64 = random.sample(Open01);
            let logistic = (share / (1.0 - share)).ln();
            match side.finite_ends() {
                0 => (SPREAD * logistic).sinh(),
                1 => SPREAD * logistic,
                _ => logistic,
            }
        };
        self.0.iter().map(coordinate).collect()
    }

    /// The logarithm of the density of those draws.
    pub fn broad_log_density(&self, point: &[f64]) -> f64 {
        let mut log = 0.0;
        let mut divisor = 1.0;
        for (side, &coordinate) in self.0.iter().zip(point) {
            let (logistic, slope) = match side.finite_ends() {
                0 => {
                    let root = (1.0 + coordinate * coordinate).sqrt();
                    ((coordinate.abs() + root).ln() / SPREAD, SPREAD * root)
                }
                1 => (coordinate.abs() / SPREAD, SPREAD),
                _ => (coordinate.abs(), 1.0),
            };
            log -= logistic;
            // One logarithm serves many factors, as long as their product stays in range.
            divisor *= slope * (1.0 + (-logistic).exp()).powi(2);
            if divisor > 1e100 {
                log -= f64::ln(divisor);
                divisor = 1.0;
            }
        }
        log - f64::ln(divisor)
    }
}

pub(crate) fn check_sides(sides: &[(f64, f64)]) -> Result<()> {
    for &(low, high) in sides {
        if low.is_nan() || high.is_nan() || low >= high {
            invalid!("each side of the box must run from low to high, and {low}:{high} does not");
        }
        if low.is_finite() && high.is_finite() && (high - low).is_infinite() {
            invalid!("the side {low:e}:{high:e} is too long for floating point; use inf for an end");
        }
    }
    Ok(())
}

/// A function in the unbounded coordinates, where it has the same integral as on the box.
#[derive(Clone, Copy)]
pub(crate) struct Surface<'a> {
    pub function: &'a dyn Function,
    pub space: &'a Space,
    /// A density may not be negative.
    pub is_density: bool,
    /// Called before each evaluation. It fails if the work is cancelled or out of time.
    pub check_in: &'a (dyn Fn() -> Result<()> + Sync),
}

impl Surface<'_> {
    fn unchecked(&self, points: &[Point]) -> Result<Vec<SignedLog>> {
        (self.check_in)()?;
        let Columns { columns, indices, log_slopes } = self.space.columns(points);
        let mut all = vec![SignedLog::ZERO; points.len()];
        if !indices.is_empty() {
            for ((index, log_slope), value) in indices.into_iter().zip(log_slopes).zip(self.function.logs(&columns)?) {
                all[index] = SignedLog { log: value.log + log_slope, ..value };
            }
        }
        Ok(all)
    }

    /// The values at random points, where one that is not allowed is an error.
    pub fn at_draws(&self, points: &[Point]) -> Result<Vec<SignedLog>> {
        let values = self.unchecked(points)?;
        for (value, point) in values.iter().zip(points) {
            let is_negative = value.sign < 0.0 && value.log > f64::NEG_INFINITY;
            if value.log.is_nan() || value.log == f64::INFINITY || (self.is_density && is_negative) {
                let place = self.space.values(point);
                if self.is_density && is_negative {
                    invalid!(
                        "the density is {:?} at {place:?}, which is negative; if the formula is its logarithm, add `log`",
                        value.value()
                    );
                }
                if value.log == f64::INFINITY {
                    invalid!(
                        "the function is infinite at {place:?}, so its integral may diverge. Put any pole at an end of the box"
                    );
                }
                invalid!("the function is not a number at {place:?}");
            }
        }
        Ok(values)
    }

    /// The logarithms of the sizes at chosen points. A search may land exactly on a pole or a 0/0, which has no mass,
    /// so a value that is not finite counts as 0.
    pub fn heights(&self, points: &[Point]) -> Result<Vec<f64>> {
        let height = |value: SignedLog| if value.log.is_finite() { value.log } else { f64::NEG_INFINITY };
        Ok(self.unchecked(points)?.into_iter().map(height).collect())
    }
}
