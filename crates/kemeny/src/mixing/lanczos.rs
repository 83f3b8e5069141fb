//! The extreme eigenvalues of a large symmetric operator.
//!
//! The method is that of Lanczos (1950).

use rand::RngExt;

use crate::random::stream;
use crate::vector::{dot, remove_part_along};
use crate::{Result, memory};

/// A next basis vector this short, relative to the first diagonal entry, means that the Krylov space is exhausted.
const BREAKDOWN: f64 = 1e-14;

/// A value, with a distance within which an eigenvalue lies.
pub(super) type Ritz = (f64, f64);

/// The least and the greatest eigenvalue apart from that of the unit vector `known`, once `is_enough` or after `most`
/// steps. The basis is not kept: losing its orthogonality only repeats eigenvalues.
pub(super) fn extremes(
    known: &[f64],
    most: usize,
    apply: impl Fn(&[f64]) -> Result<Vec<f64>>,
    is_enough: impl Fn([Ritz; 2]) -> bool,
) -> Result<Option<[Ritz; 2]>> {
    let random = &mut stream(0, 0);
    let mut next: Vec<f64> = known.iter().map(|_| random.random::<f64>() - 0.5).collect();
    let mut last = vec![0.0; known.len()];
    let mut diagonal = Vec::new();
    let mut off_diagonal = Vec::new();
    let mut next_check = 8;
    loop {
        remove_part_along(&mut next, known);
        let length = dot(&next, &next).sqrt();
        let steps = diagonal.len();
        let is_last = steps >= most || diagonal.first().is_some_and(|first: &f64| length <= BREAKDOWN * first.abs());
        if steps == next_check || is_last {
            memory::prepare_products()?;
            memory::require(64.0 * (steps * steps) as f64, || "the search for the second eigenvalue".into())?;
            let mut tridiagonal = vec![0.0; steps * steps];
            for at in 0..steps {
                tridiagonal[at * (steps + 1)] = diagonal[at];
            }
            for at in 1..steps {
                tridiagonal[at * steps + (at - 1)] = off_diagonal[at];
                tridiagonal[(at - 1) * steps + at] = off_diagonal[at];
            }
            let Some(found) = kemeny_spectra::symmetric(steps, &tridiagonal, true) else { return Ok(None) };
            let ends = [found[0], found[steps - 1]].map(|(value, last_entry)| (value, length * last_entry.abs()));
            if is_last || is_enough(ends) {
                return Ok(Some(ends));
            }
            next_check += next_check / 2;
        }
        let now: Vec<f64> = next.iter().map(|entry| entry / length).collect();
        next = apply(&now)?;
        let own = dot(&next, &now);
        for (entry, (now, last)) in next.iter_mut().zip(now.iter().zip(&last)) {
            *entry -= own * now + length * last;
        }
        diagonal.push(own);
        off_diagonal.push(length);
        last = now;
    }
}
