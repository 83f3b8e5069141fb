//! Moving a distribution on by one step, and multiplying matrices to move it by many.

use dashu_int::UBig;
use faer::{MatMut, MatRef};

use super::sparse_product::{sparse_product, terms_of_row};
use crate::chain::Matrix;
use crate::number::check_digits;
use crate::solve::{Solve, add_product, common_denominator};
use crate::statistics::sum_of;
use crate::vector::vectorised;
use crate::{Fraction, Result, Scalar, Settings, memory};

/// No job takes more than this many multiply-adds, as counted by [`step_cost`] and [`product_cost`].
pub(crate) const MAX_COST: f64 = 1e12;
/// Stepping towards an end that may be out of reach is given up at this cost.
pub(crate) const PATIENCE: f64 = 1e10;
/// The growth of fractions is extrapolated only after this many steps.
const STEADY_STEPS: f64 = 64.0;
/// Up to this many states, products do not look for sparsity.
const ALWAYS_DENSE: usize = 64;
/// What a term of a sparse product costs, in those of a step.
const SPARSE_TERM_COST: f64 = 6.0;

pub(crate) trait Evolve: Solve {
    /// The distribution one step later.
    fn step(matrix: &Matrix<Self>, law: &[Self]) -> Vec<Self>;

    /// The matrix of two steps in turn. Rows that are empty in `first` stay so.
    fn product(first: &Matrix<Self>, second: &Matrix<Self>, settings: &Settings) -> Result<Matrix<Self>> {
        let terms = || (0..first.size()).map(|row| terms_of_row(first, second, row)).sum::<usize>() as f64;
        if first.size() > ALWAYS_DENSE && SPARSE_TERM_COST * terms() < product_cost(first.size()) {
            return sparse_product(first, second, settings);
        }
        Self::full_product(first, second, settings)
    }

    /// That product, by way of all its entries.
    fn full_product(first: &Matrix<Self>, second: &Matrix<Self>, settings: &Settings) -> Result<Matrix<Self>>;
}

pub(crate) fn step_cost<E>(matrix: &Matrix<E>) -> f64 {
    (matrix.pattern().entry_count() + matrix.size() + 50) as f64
}

/// Dense kernels do some forty multiply-adds in the time that a sparse step does one.
pub(crate) fn product_cost(size: usize) -> f64 {
    let size = size as f64;
    size * size * (size / 40.0 + 4.0) + 300.0
}

/// Fails if the fractions after `total` steps would be too long, going by their growth over the first `done`.
pub(crate) fn check_growth<E: Scalar>(values: &[E], done: f64, total: f64) -> Result<()> {
    let bits = if E::EXACT { values.iter().map(E::bits).max().unwrap_or(0) as f64 } else { 0.0 };
    let is_steady = done >= STEADY_STEPS && bits > 0.5 * done;
    check_digits(bits.max(if is_steady { bits * total / done / 4.0 } else { 0.0 }) as usize)
}

/// The sum of a term for each entry, in short runs that the processor adds side by side.
#[inline]
pub(crate) fn row_sum(row: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    f64::sum(row.chunks(64).map(|run| sum_of(run, &term)))
}

/// Divides a row. Entries too small to be accurate would only be slow.
pub(crate) fn divide(row: &mut [f64], by: f64) {
    vectorised(
        #[inline(always)]
        || row.iter_mut().for_each(|entry| *entry = if entry.abs() < f64::MIN_POSITIVE { 0.0 } else { *entry } / by),
    );
}

/// Rounding makes a total drift, and powers compound the drift. The row of a dead end stays empty.
pub(crate) fn rescale(law: &mut [f64]) {
    let total = row_sum(law, |chance| chance);
    if total != 0.0 {
        divide(law, total);
    }
}

/// Some rows times a square matrix of this size.
pub(crate) fn dense_product(rows: &[f64], square: &[f64], size: usize, settings: &Settings) -> Result<Vec<f64>> {
    let count = rows.len() / size;
    memory::require(8.0 * rows.len() as f64, || format!("a product of matrices of {size} states"))?;
    let mut product = vec![0.0; rows.len()];
    add_product(
        MatMut::from_row_major_slice_mut(&mut product, count, size),
        MatRef::from_row_major_slice(rows, count, size),
        MatRef::from_row_major_slice(square, size, size),
        &|_| settings.progress("squaring", 0.0),
    )?;
    Ok(product)
}

impl Evolve for f64 {
    fn step(matrix: &Matrix<f64>, law: &[f64]) -> Vec<f64> {
        let mut next = vec![0.0; law.len()];
        for (from, &mass) in law.iter().enumerate().filter(|&(_, &mass)| mass >= f64::MIN_POSITIVE) {
            if matrix.pattern().is_full() {
                for (sum, chance) in next.iter_mut().zip(matrix.values(from)) {
                    *sum += mass * chance;
                }
            } else {
                matrix.row(from).for_each(|(to, chance)| next[to] += mass * chance);
            }
        }
        next
    }

    fn full_product(first: &Matrix<f64>, second: &Matrix<f64>, settings: &Settings) -> Result<Matrix<f64>> {
        let size = first.size();
        memory::require(28.0 * (size as f64).powi(2), || format!("a power of a matrix of {size} states"))?;
        let mut product = dense_product(&first.to_dense(), &second.to_dense(), size, settings)?;
        product.chunks_mut(size).for_each(rescale);
        Ok(Matrix::from_dense(size, product))
    }
}

impl Evolve for Fraction {
    /// Works in whole numbers over one denominator, so that each entry is reduced once and not after every term.
    fn step(matrix: &Matrix<Self>, law: &[Self]) -> Vec<Self> {
        let occupied = law.iter().enumerate().filter(|(_, mass)| !mass.is_zero());
        let (rows, masses): (Vec<_>, Vec<Self>) = occupied
            .map(|(from, mass)| {
                let (weights, scale) = common_denominator(matrix.values(from).iter());
                ((from, weights), mass / scale)
            })
            .unzip();
        let (masses, denominator) = common_denominator(masses.iter());
        let mut next = vec![UBig::ZERO; law.len()];
        for ((from, weights), mass) in rows.into_iter().zip(masses) {
            matrix.row(from).zip(weights).for_each(|((to, _), weight)| next[to] += weight * &mass);
        }
        let reduce =
            |sum: UBig| if sum.is_zero() { Self::ZERO } else { Self::from_parts(sum.into(), denominator.clone()) };
        next.into_iter().map(reduce).collect()
    }

    fn full_product(first: &Matrix<Self>, second: &Matrix<Self>, settings: &Settings) -> Result<Matrix<Self>> {
        let size = first.size();
        memory::require(100.0 * (size as f64).powi(2), || format!("a power of a matrix of {size} states"))?;
        let mut product = Vec::new();
        for (index, row) in first.to_dense().chunks(size).enumerate() {
            settings.progress("squaring", index as f64 / size as f64)?;
            product.extend(Self::step(second, row));
        }
        Ok(Matrix::from_dense(size, product))
    }
}

/// The square of a matrix, of which about `left` more squarings will follow.
pub(crate) fn square<E: Evolve>(matrix: &Matrix<E>, done: u32, left: u32, settings: &Settings) -> Result<Matrix<E>> {
    let square = E::product(matrix, matrix, settings)?;
    check_growth(square.all_values(), f64::from(done + 1).exp2(), f64::from(done + 1 + left).exp2())?;
    Ok(square)
}
