//! The outermost eigenvalues of a large operator that need not be symmetric.
//!
//! The method is that of Arnoldi (1951).

use super::spectrum::{Complex, modulus};
use crate::vector::{dot, remove_part_along};
use crate::{Result, memory};

/// The eigenvalues of the operator's projection on a Krylov space, by falling modulus, once they are `enough` or after
/// `most` steps.
pub(super) fn ritz_values(
    start: Vec<f64>,
    most: usize,
    apply: impl Fn(&[f64]) -> Result<Vec<f64>>,
    mut are_enough: impl FnMut(&[Complex]) -> bool,
) -> Result<Option<Vec<Complex>>> {
    memory::require(8.0 * (most * start.len()) as f64, || "the search for the second eigenvalue".into())?;
    let mut basis: Vec<Vec<f64>> = Vec::new();
    let mut columns: Vec<Vec<f64>> = Vec::new();
    let mut next = start;
    let mut length = dot(&next, &next).sqrt();
    while length.is_normal() {
        basis.push(next.iter().map(|entry| entry / length).collect());
        let steps = basis.len();
        next = apply(&basis[steps - 1])?;
        let mut column = vec![0.0; steps];
        // Once is not enough where little is left.
        for _ in 0..2 {
            for (entry, unit) in column.iter_mut().zip(&basis) {
                *entry += remove_part_along(&mut next, unit);
            }
        }
        length = dot(&next, &next).sqrt();
        column.push(length);
        columns.push(column);

        let entry = |at: usize| columns[at / steps].get(at % steps).copied().unwrap_or(0.0);
        let projection: Vec<f64> = (0..steps * steps).map(entry).collect();
        if !projection.iter().all(|entry| entry.is_finite()) {
            break;
        }
        let Some(mut values) = kemeny_spectra::general(steps, &projection) else { break };
        values.sort_by(|a, b| modulus(*b).total_cmp(&modulus(*a)));
        if are_enough(&values) || steps == most || length == 0.0 {
            return Ok(Some(values));
        }
    }
    Ok(None)
}
