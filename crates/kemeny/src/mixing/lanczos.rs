//! The extreme eigenvalues of a large symmetric operator.
//!
//! The method is that of Lanczos (1950).

use rand::RngExt;

use crate::Result;
use crate::random::stream;
use crate::solve::dot;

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
    let mut beside = Vec::new();
    let mut due = 8;
    loop {
        let along = dot(&next, known);
        next.iter_mut().zip(known).for_each(|(entry, unit)| *entry -= along * unit);
        let length = dot(&next, &next).sqrt();
        let steps = diagonal.len();
        let is_spent = steps >= most || diagonal.first().is_some_and(|first: &f64| length <= 1e-14 * first.abs());
        if steps == due || is_spent {
            let mut small = vec![0.0; steps * steps];
            (0..steps).for_each(|at| small[at * (steps + 1)] = diagonal[at]);
            (1..steps).for_each(|at| [1, steps].iter().for_each(|back| small[at * (steps + 1) - back] = beside[at]));
            let Some(found) = kemeny_spectra::symmetric(steps, &small, true) else { return Ok(None) };
            let ends = [found[0], found[steps - 1]].map(|(value, last_entry)| (value, length * last_entry.abs()));
            if is_spent || is_enough(ends) {
                return Ok(Some(ends));
            }
            due += due / 2;
        }
        let now: Vec<f64> = next.iter().map(|entry| entry / length).collect();
        next = apply(&now)?;
        let own = dot(&next, &now);
        next.iter_mut().zip(now.iter().zip(&last)).for_each(|(entry, (now, last))| *entry -= own * now + length * last);
        diagonal.push(own);
        beside.push(length);
        last = now;
    }
}
