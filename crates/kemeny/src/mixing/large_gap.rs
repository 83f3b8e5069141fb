//! The spectral gap of a class that is too large for all its eigenvalues to be found.

use rand::RngExt;
use rayon::prelude::*;

use super::arnoldi::ritz_values;
use super::lanczos::{Ritz, extremes};
use super::spectrum::{
    ClassMatrix, Complex, PRECISION, SENSITIVE, SMALL_GAP, UNSETTLED, gap_of_inverse, is_nearly_periodic, modulus,
};
use crate::chain::Matrix;
use crate::random::stream;
use crate::vector::remove_part_along;
use crate::{Result, Scalar, Wide};

/// The multiplications that Lanczos's method aims to stay within, on the matrix itself.
const LANCZOS_WORK: f64 = 2e9;
/// The most steps of Lanczos's method on the inverse, each of which is a solve.
const INVERSE_STEPS: usize = 200;
/// The steps of Arnoldi's method on a power of the matrix, and the most on the inverse.
const ARNOLDI_STEPS: usize = 20;
const ARNOLDI_INVERSE_STEPS: usize = 60;
/// The powers that are tried. They are prime, so that a nearly periodic chain seldom looks like a slow one.
const POWERS: [usize; 8] = [1, 7, 29, 113, 449, 1789, 7151, 28_603];
/// The most multiplications for one power and one side.
const ARNOLDI_WORK: f64 = 1e10;
/// A gap that the powers put below this is taken from the inverse.
const LEAST_DIRECT_GAP: f64 = 1e-8;

/// Outside this range, the eigenvalues of a power may come of underflow or overflow.
const IN_RANGE: std::ops::Range<f64> = 1e-100..1e100;

/// A gap, or the reason that it is not known.
type Gap = std::result::Result<Wide, &'static str>;

trait Operator: Fn(&[f64]) -> Result<Vec<f64>> {}

impl<F: Fn(&[f64]) -> Result<Vec<f64>>> Operator for F {}

pub(super) fn multiply(matrix: &Matrix<f64>, vector: &[f64]) -> Vec<f64> {
    let entry = |from: usize| matrix.row(from).map(|(to, entry)| entry * vector[to]).sum();
    (0..matrix.size()).into_par_iter().with_min_len(1 << 12).map(entry).collect()
}

fn random_vector(size: usize, seed: u64) -> Vec<f64> {
    let mut random = stream(seed, 0);
    (0..size).map(|_| random.random::<f64>() - 0.5).collect()
}

impl ClassMatrix<'_> {
    /// The unit eigenvector of the scaled matrix for 1, or zeros if the class can be left.
    fn roots(&self) -> Vec<f64> {
        let zeros = || vec![0.0; self.matrix.size()];
        self.law.as_ref().map_or_else(zeros, |law| law.iter().map(|share| share.sqrt().to_f64()).collect())
    }

    /// The inverse over a scale that brings it into the range of doubles, and that scale.
    fn scaled_inverse(&self) -> Result<(impl Operator, Wide)> {
        let inverse = self.inverse();
        let scale = Wide::sum(inverse(&random_vector(self.matrix.size(), 0))?.iter().map(|entry| entry.abs()));
        let solve =
            move |vector: &[f64]| Ok(inverse(vector)?.into_iter().map(|entry| (entry / scale).to_f64()).collect());
        Ok((solve, scale))
    }

    /// A power of the matrix spreads out the eigenvalues of the largest modulus. The matrix and its transpose must give
    /// the same, which they do not while either is unsettled or if rounding moves the eigenvalue.
    pub fn general_gap(&self) -> Result<Gap> {
        let matrix = self.scaled();
        let transposed = matrix.transposed();
        let work = |power: usize| (power * ARNOLDI_STEPS * (matrix.all_values().len() + 4 * matrix.size())) as f64;
        let mut radius = 1.0;
        let mut has_seemed_slow = false;
        for power in POWERS.into_iter().take_while(|&power| power <= POWERS[1] || work(power) <= ARNOLDI_WORK) {
            let (right, left) = rayon::join(
                || self.of_power(&matrix, power, radius, 1),
                || self.of_power(&transposed, power, radius, 2),
            );
            let Some((right, left)) = right?.zip(left?) else { break };
            if ![&right, &left].iter().all(|values| IN_RANGE.contains(&modulus(values[0]))) {
                break;
            }
            let radii = [&right, &left].map(|values| radius * modulus(values[0]).powf(1.0 / power as f64));
            let gap = 1.0 - radii[0];
            if radii.iter().all(|radius| (1.0 - radius).abs() < LEAST_DIRECT_GAP) && power > 1 {
                let rescale = |&(real, imaginary): &Complex| (real / modulus(right[0]), imaginary / modulus(right[0]));
                let values: Vec<Complex> = right.iter().map(rescale).collect();
                if is_nearly_periodic(&values) {
                    return Ok(Err(SENSITIVE));
                }
                // One power cannot show a period that divides it.
                if std::mem::replace(&mut has_seemed_slow, true) {
                    let is_as_small =
                        |gap: Wide| (gap.to_f64() < 2.0 * LEAST_DIRECT_GAP).then_some(gap).ok_or(SENSITIVE);
                    return Ok(self.general_small_gap()?.and_then(is_as_small));
                }
            }
            if gap >= LEAST_DIRECT_GAP && (radii[0] - radii[1]).abs() <= PRECISION * gap / 10.0 {
                return Ok(Ok(gap.into()));
            }
            radius = radii[0].clamp(f64::EPSILON, 1.0);
        }
        Ok(Err(UNSETTLED))
    }

    /// The outer eigenvalues of a power of a matrix over `radius`, apart from the stationary one.
    fn of_power(&self, matrix: &Matrix<f64>, power: usize, radius: f64, seed: u64) -> Result<Option<Vec<Complex>>> {
        let roots = self.roots();
        let apply = |vector: &[f64]| {
            let mut vector = vector.to_vec();
            remove_part_along(&mut vector, &roots);
            for _ in 0..power {
                self.settings.progress("finding eigenvalues", 0.0)?;
                vector = multiply(matrix, &vector);
                remove_part_along(&mut vector, &roots);
                for entry in &mut vector {
                    *entry *= radius.recip();
                }
            }
            Ok(vector)
        };
        ritz_values(random_vector(matrix.size(), seed), ARNOLDI_STEPS, apply, |_| false)
    }

    fn general_small_gap(&self) -> Result<Gap> {
        let (solve, scale) = self.scaled_inverse()?;
        let mut gaps = Vec::new();
        let have_settled = |gaps: &[f64]| {
            let is_near = |gap: f64, last: f64| (gap - last).abs() <= PRECISION * last / 10.0;
            matches!(gaps.last_chunk(), Some(&[first, second, last]) if is_near(first, last) && is_near(second, last))
        };
        ritz_values(random_vector(self.matrix.size(), 1), ARNOLDI_INVERSE_STEPS, solve, |values| {
            gaps.push(gap_of_inverse(values, scale));
            have_settled(&gaps)
        })?;
        Ok(gaps.last().filter(|_| have_settled(&gaps)).map(|&gap| Wide::from(gap) / scale).ok_or(UNSETTLED))
    }

    pub fn symmetric_gap(&self) -> Result<Gap> {
        let matrix = self.scaled();
        let size = self.matrix.size();
        let roots = self.roots();
        let step = |vector: &[f64]| {
            self.settings.progress("finding eigenvalues", 0.0)?;
            Ok(multiply(&matrix, vector))
        };
        let is_converged =
            |(value, error): Ritz| error <= PRECISION * (1.0 - value.abs()) && 1.0 - value.abs() > SMALL_GAP;
        let dominates = |ends: [Ritz; 2], end: usize| {
            is_converged(ends[end]) && ends[end].0.abs() >= ends[1 - end].0.abs() + ends[1 - end].1
        };
        let is_enough =
            |ends: [Ritz; 2]| ends.into_iter().all(is_converged) || dominates(ends, 0) || dominates(ends, 1);
        let most = (LANCZOS_WORK / matrix.all_values().len() as f64).clamp(100.0, 700.0) as usize;
        let Some(ends @ [low, high]) = extremes(&roots, most, step, is_enough)? else { return Ok(Err(UNSETTLED)) };
        if is_enough(ends) {
            return Ok(Ok((1.0 - low.0.abs().max(high.0.abs())).into()));
        }
        let (solve, scale) = self.scaled_inverse()?;
        let is_enough = |[_, (value, error)]: [Ritz; 2]| error <= PRECISION * value;
        let Some([_, (largest, _)]) =
            extremes(&roots, INVERSE_STEPS, solve, is_enough)?.filter(|&ends| is_enough(ends))
        else {
            return Ok(Err(UNSETTLED));
        };
        // No eigenvalue is below twice the least chance of staying, less one.
        let gap = Wide::ONE / (scale * largest.into());
        let staying = (0..size).map(|state| matrix.get(state, state).map_or(0.0, |stay| *stay)).fold(1.0, f64::min);
        let gap_above_minus_one = (2.0 * staying).max(1.0 + low.0 - 10.0 * low.1);
        Ok(if gap.to_f64() <= gap_above_minus_one { Ok(gap) } else { Err(UNSETTLED) })
    }
}
