//! The product of matrices of [`Wide`] numbers, as one product of doubles for each pair of bands.

use std::ops::RangeInclusive;

use faer::{MatMut, MatRef};

use super::arithmetic::{Field, add_product_plainly};
use crate::Wide;

/// How many times faster a product of doubles is than one of wide numbers, on long inner dimensions.
const SPEED_OF_DOUBLES: usize = 64;

pub(super) fn add_product(mut sum: MatMut<Wide>, left: MatRef<Wide>, right: MatRef<Wide>) {
    let rows = left.nrows();
    let inner = left.ncols();
    let columns = right.ncols();
    if rows.min(inner).min(columns) < 8 {
        return add_product_plainly(sum, left, right);
    }
    let (Some(left_bands), Some(right_bands)) = (bands(left), bands(right)) else { return };
    let count = |bands: &RangeInclusive<i64>| (bands.end() - bands.start() + 1) as usize;
    if count(&left_bands).saturating_mul(count(&right_bands)) > (inner / 2).min(SPEED_OF_DOUBLES) {
        return add_product_plainly(sum, left, right);
    }
    let layers = |matrix, bands: RangeInclusive<i64>| bands.map(|band| (band, layer(matrix, band))).collect::<Vec<_>>();
    let left_layers = layers(left, left_bands.clone());
    let right_layers = layers(right, right_bands.clone());
    let mut mantissas = vec![0.0; rows * columns];
    for band in left_bands.start() + right_bands.start()..=left_bands.end() + right_bands.end() {
        mantissas.fill(0.0);
        for (left_band, left) in &left_layers {
            for (_, right) in right_layers.iter().filter(|(right_band, _)| left_band + right_band == band) {
                f64::add_product(
                    MatMut::from_row_major_slice_mut(&mut mantissas, rows, columns),
                    MatRef::from_row_major_slice(left, rows, inner),
                    MatRef::from_row_major_slice(right, inner, columns),
                );
            }
        }
        for (row, mantissas) in sum.as_mut().row_iter_mut().zip(mantissas.chunks(columns)) {
            for (sum, &mantissa) in row.iter_mut().zip(mantissas) {
                *sum += Wide::in_band(mantissa, band);
            }
        }
    }
}

/// The bands of the non-zero entries, if there are any.
fn bands(matrix: MatRef<Wide>) -> Option<RangeInclusive<i64>> {
    let mut least = i64::MAX;
    let mut most = i64::MIN;
    for value in matrix.row_iter().flat_map(|row| row.iter()).filter(|value| !value.is_zero()) {
        least = least.min(value.band());
        most = most.max(value.band());
    }
    (least <= most).then_some(least..=most)
}

/// The mantissas of one band, row by row, with zeros elsewhere.
fn layer(matrix: MatRef<Wide>, band: i64) -> Vec<f64> {
    let mut mantissas = Vec::with_capacity(matrix.nrows() * matrix.ncols());
    for row in matrix.row_iter() {
        mantissas.extend(row.iter().map(|value| if value.band() == band { value.mantissa() } else { 0.0 }));
    }
    mantissas
}
