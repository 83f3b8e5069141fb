//! The product of two sparse matrices, row by row (Gustavson, 1978).

use rayon::prelude::*;

use super::powers::MAX_COST;
use crate::chain::Matrix;
use crate::{Entry, Error, Result, Settings, memory};

/// How many rows the size of the product is told from.
const SAMPLE_ROWS: usize = 64;
/// How many runs of rows the threads share out.
const RUNS: usize = 32;

/// The multiplications that one row of the product takes.
pub(super) fn terms_of_row<E>(first: &Matrix<E>, second: &Matrix<E>, row: usize) -> usize {
    first.pattern().row(row).iter().map(|&middle| second.pattern().span(middle as usize).len()).sum()
}

/// The matrix of two steps in turn, with each row divided by its sum.
pub(super) fn sparse_product<E: Entry>(
    first: &Matrix<E>,
    second: &Matrix<E>,
    settings: &Settings,
) -> Result<Matrix<E>> {
    let size = first.size();
    let stride = size.div_ceil(SAMPLE_ROWS);
    let sampled = || (0..size).step_by(stride);
    if (stride * sampled().map(|row| terms_of_row(first, second, row)).sum::<usize>()) as f64 > MAX_COST {
        return Err(Error::Limit(format!("a power of a matrix of {size} states is past the limit of 1e12 operations")));
    }
    let entries = stride * Rows::of(first, second, sampled(), settings)?.values.len();
    let bytes = 3.0 * entries as f64 * if E::EXACT { 100.0 } else { 12.0 };
    memory::require(bytes, || format!("a power of a matrix of {size} states"))?;

    let length = size.div_ceil(RUNS);
    let run = |start: usize| Rows::of(first, second, start..size.min(start + length), settings);
    let runs: Vec<Rows<E>> = (0..size).into_par_iter().step_by(length).map(run).collect::<Result<_>>()?;
    let entries = runs.iter().map(|run| run.values.len()).sum();
    let mut starts = vec![0];
    let mut columns = Vec::with_capacity(entries);
    let mut values = Vec::with_capacity(entries);
    for run in runs {
        starts.extend(run.ends.iter().map(|end| columns.len() + end));
        columns.extend(run.columns);
        values.extend(run.values);
    }
    Ok(Matrix::from_parts(starts, columns, values))
}

/// Some rows of a product.
struct Rows<E> {
    ends: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<E>,
}

impl<E: Entry> Rows<E> {
    fn of(
        first: &Matrix<E>,
        second: &Matrix<E>,
        rows: impl Iterator<Item = usize>,
        settings: &Settings,
    ) -> Result<Self> {
        let mut product = Self { ends: Vec::new(), columns: Vec::new(), values: Vec::new() };
        let mut sums = vec![E::ZERO; first.size()];
        let mut touched: Vec<u32> = Vec::new();
        for (index, row) in rows.enumerate() {
            if index.is_multiple_of(64) {
                settings.progress("squaring", 0.0)?;
            }
            for (middle, chance) in first.row(row) {
                for (to, onward) in second.row(middle) {
                    if sums[to].is_zero() {
                        touched.push(to as u32);
                    }
                    sums[to] += chance.clone() * onward.clone();
                }
            }
            touched.sort_unstable();
            touched.dedup();
            // Rounding makes a total drift, and powers compound the drift.
            let total = E::sum(touched.iter().map(|&to| sums[to as usize].clone()));
            for to in touched.drain(..) {
                let sum = std::mem::replace(&mut sums[to as usize], E::ZERO);
                if E::EXACT || sum.to_f64() >= f64::MIN_POSITIVE {
                    product.columns.push(to);
                    product.values.push(sum / total.clone());
                }
            }
            product.ends.push(product.values.len());
        }
        Ok(product)
    }
}
