//! BiCGSTAB (van der Vorst, 1992) for (I − M)x = b, preconditioned by an incomplete factorisation.
//!
//! The factors (E − L) E⁻¹ (E − U) keep M's own triangles L and U and change only the diagonal, which on a lattice is
//! ILU(0). That lets one pass over the matrix apply both it and the preconditioner (Eisenstat, 1981). Nothing here
//! needs to be right: the caller checks what it gets.

use super::{Budget, larger};
use crate::Result;
use crate::chain::Matrix;
use crate::vector::vectorised;

/// Keeps the preconditioner regular where subtraction has eaten a pivot.
const LEAST_PIVOT: f64 = 1e-14;
/// The iteration is given up after this many steps, and as many as it had taken, without a better residual.
const PATIENCE: usize = 300;

pub(super) struct Preconditioned<'a> {
    matrix: &'a Matrix<f64>,
    /// How many of each row's entries lie left of the diagonal.
    splits: Vec<u32>,
    /// E⁻¹
    inverse_pivots: Vec<f64>,
}

impl<'a> Preconditioned<'a> {
    pub fn new(matrix: &'a Matrix<f64>) -> Self {
        let split = |row: usize| matrix.pattern().row(row).partition_point(|&column| (column as usize) < row) as u32;
        let splits: Vec<u32> = (0..matrix.size()).map(split).collect();
        let mut inverse_pivots: Vec<f64> = Vec::with_capacity(matrix.size());
        for (row, &split) in splits.iter().enumerate() {
            let round_trip =
                |(earlier, out): (usize, &f64)| Some(out * matrix.get(earlier, row)? * inverse_pivots[earlier]);
            let returning: f64 = matrix.row(row).take(split as usize).filter_map(round_trip).sum();
            inverse_pivots.push(1.0 / (1.0 - returning).max(LEAST_PIVOT));
        }
        Self { matrix, splits, inverse_pivots }
    }

    /// A row's sum over one side of the diagonal.
    #[inline(always)]
    fn gather<const LEFT: bool>(&self, row: usize, x: &[f64]) -> f64 {
        let split = self.splits[row] as usize;
        let columns = self.matrix.pattern().row(row).split_at(split);
        let values = self.matrix.values(row).split_at(split);
        let (columns, values) = if LEFT { (columns.0, values.0) } else { (columns.1, values.1) };
        columns.iter().zip(values).fold(0.0, |sum, (&column, value)| sum + value * x[column as usize])
    }

    /// `x ← (E − U)⁻¹ E z`
    fn backward(&self, z: &[f64], x: &mut [f64]) {
        for row in (0..z.len()).rev() {
            x[row] = z[row] + self.gather::<false>(row, x) * self.inverse_pivots[row];
        }
    }

    /// `out ← (E − L)⁻¹ (I − M) (E − U)⁻¹ E z`
    fn apply(&self, z: &[f64], out: &mut [f64], scratch: &mut [f64]) {
        self.backward(z, out);
        for row in 0..z.len() {
            scratch[row] =
                z[row] - 2.0 * out[row] + (out[row] + self.gather::<true>(row, scratch)) * self.inverse_pivots[row];
            out[row] += scratch[row];
        }
    }

    /// The best x found on the way to a residual of at most `goal` in every entry.
    pub fn solve(&self, b: Vec<f64>, goal: f64, budget: &mut Budget) -> Result<Vec<f64>> {
        let size = b.len();
        let mut residual = b;
        for row in 0..size {
            residual[row] = (residual[row] + self.gather::<true>(row, &residual)) * self.inverse_pivots[row];
        }
        // Working near 1 keeps the inner products in range.
        let scale = largest(&residual).max(f64::MIN_POSITIVE);
        for residual in residual.iter_mut() {
            *residual /= scale;
        }
        // The first residual may be all but zero outside a few states, and would make a poor shadow.
        let shadow: Vec<f64> = (0..size as u64)
            .map(|row| 0.5 + (row.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as f64 / 16_777_216.0)
            .collect();
        let [mut z, mut best, mut image, mut second_image, mut scratch] = [(); 5].map(|()| vec![0.0; size]);
        let mut direction = residual.clone();
        let mut alignment = dot(&shadow, &residual);
        let mut least = f64::INFINITY;
        let mut best_step = 0;
        for step in 0.. {
            self.apply(&direction, &mut image, &mut scratch);
            let stride = alignment / dot(&shadow, &image);
            for (residual, image) in residual.iter_mut().zip(&image) {
                *residual -= stride * image;
            }
            self.apply(&residual, &mut second_image, &mut scratch);
            let damping = damping(&residual, &second_image);
            for ((z, residual), (direction, image)) in
                z.iter_mut().zip(&mut residual).zip(direction.iter().zip(&second_image))
            {
                *z += stride * direction + damping * *residual;
                *residual -= damping * image;
            }
            let reached = largest(&residual) * scale;
            if reached < least / 2.0 || reached <= goal {
                least = reached;
                best_step = step;
                best.copy_from_slice(&z);
            }
            if reached <= goal || !reached.is_finite() || step > 2 * best_step + PATIENCE || !budget.allows(3, least)? {
                break;
            }
            let last_alignment = std::mem::replace(&mut alignment, dot(&shadow, &residual));
            let kept = alignment / last_alignment * stride / damping;
            for (direction, (residual, image)) in direction.iter_mut().zip(residual.iter().zip(&image)) {
                *direction = residual + kept * (*direction - damping * image);
            }
        }
        self.backward(&best, &mut z);
        for x in z.iter_mut() {
            *x *= scale;
        }
        Ok(z)
    }
}

/// The step that makes the residual least, lengthened where the two are nearly at right angles, as drift makes them
/// (Sleijpen and van der Vorst, 1995).
fn damping(residual: &[f64], image: &[f64]) -> f64 {
    let along = dot(residual, image);
    let image_size = dot(image, image);
    if image_size == 0.0 {
        return 1.0;
    }
    let least = 0.7 * (dot(residual, residual) / image_size).sqrt();
    (along / image_size).abs().max(least).copysign(along)
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_runs, a_rest) = a.as_chunks::<16>();
    let (b_runs, b_rest) = b.as_chunks::<16>();
    let lanes = vectorised(
        #[inline(always)]
        || {
            a_runs
                .iter()
                .zip(b_runs)
                .fold([0.0; 16], |sums, (a, b)| std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]))
        },
    );
    lanes.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// The largest size, or NaN. Sizes are ordered as their bits are, which vectorises.
fn largest(values: &[f64]) -> f64 {
    let bits = vectorised(
        #[inline(always)]
        || values.iter().fold(0, |most, value| value.abs().to_bits().max(most)),
    );
    larger(f64::from_bits(bits), 0.0)
}
