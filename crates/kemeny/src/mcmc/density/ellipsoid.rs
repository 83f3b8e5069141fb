//! A centre and a covariance.

use super::space::Point;

/// The image of the unit ball under a linear map and a shift.
#[derive(Clone)]
pub(super) struct Ellipsoid {
    pub centre: Point,
    /// The rows of the covariance's Cholesky factor, each up to the diagonal.
    factor: Vec<Vec<f64>>,
    /// The logarithm of that factor's determinant.
    pub log_volume: f64,
}

pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

impl Ellipsoid {
    fn with_factor(centre: Point, factor: Vec<Vec<f64>>) -> Self {
        let log_volume = factor.iter().map(|row| row[row.len() - 1].ln()).sum();
        Self { centre, factor, log_volume }
    }

    /// With these standard deviations, and no correlation.
    pub fn upright(centre: Point, widths: &[f64]) -> Self {
        let row = |(axis, &width): (usize, &f64)| [vec![0.0; axis], vec![width]].concat();
        Self::with_factor(centre, widths.iter().enumerate().map(row).collect())
    }

    /// From a covariance, of which the lower triangle is read, if it is positive definite.
    pub fn new(centre: Point, covariance: &[Vec<f64>]) -> Option<Self> {
        let mut factor: Vec<Vec<f64>> = Vec::new();
        for (axis, entries) in covariance.iter().enumerate() {
            let mut row = Vec::with_capacity(axis + 1);
            for (column, earlier) in factor.iter().enumerate() {
                row.push((entries[column] - dot(&row, earlier)) / earlier[column]);
            }
            let pivot = entries[axis] - dot(&row, &row);
            if !pivot.is_finite() || pivot <= 1e-13 * entries[axis].abs() {
                return None;
            }
            row.push(pivot.sqrt());
            factor.push(row);
        }
        Some(Self::with_factor(centre, factor))
    }

    /// The same shape at another place and size.
    pub fn moved(&self, centre: Point, scale: f64) -> Self {
        Self::with_factor(centre, self.factor.iter().map(|row| row.iter().map(|x| x * scale).collect()).collect())
    }

    pub fn covariance(&self, row: usize, column: usize) -> f64 {
        dot(&self.factor[row], &self.factor[column])
    }

    pub fn width(&self, axis: usize) -> f64 {
        self.covariance(axis, axis).sqrt()
    }

    /// The point that lies a step from `origin`, where the step is in standard units and is multiplied by `scale`.
    pub fn step(&self, origin: &[f64], step: &[f64], scale: f64) -> Point {
        origin.iter().zip(&self.factor).map(|(start, row)| start + scale * dot(row, step)).collect()
    }

    /// A point's offset from the centre, in standard units.
    pub fn standardise(&self, point: &[f64]) -> Vec<f64> {
        let mut offset = Vec::with_capacity(point.len());
        for (axis, row) in self.factor.iter().enumerate() {
            offset.push((point[axis] - self.centre[axis] - dot(row, &offset)) / row[axis]);
        }
        offset
    }

    /// The square of Mahalanobis's distance from the centre.
    pub fn squared_distance(&self, point: &[f64]) -> f64 {
        let offset = self.standardise(point);
        dot(&offset, &offset)
    }
}
