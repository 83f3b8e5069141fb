//! Eigenvalues of dense matrices. They take minutes to compile, which this crate keeps out of the core's builds.
//!
//! All run on one thread, since faer's rounding depends on the number. They give nothing if they do not converge.
//!
//! ```
//! let values = kemeny_spectra::symmetric(2, &[0.75, 0.25, 0.25, 0.75], false).unwrap();
//! assert!((values[0].0 - 0.5).abs() < 1e-15);
//! ```

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::{Mat, MatRef, Par};

/// The real and imaginary parts of the eigenvalues of a matrix of `size` rows.
pub fn general(size: usize, entries: &[f64]) -> Option<Vec<(f64, f64)>> {
    let mut real = Diag::zeros(size);
    let mut imaginary = Diag::zeros(size);
    let no = ComputeEigenvectors::No;
    let mut scratch = MemBuffer::new(evd::evd_scratch::<f64>(size, no, no, Par::Seq, Default::default()));
    let matrix = MatRef::from_column_major_slice(entries, size, size);
    evd::evd_real(
        matrix,
        real.as_mut(),
        imaginary.as_mut(),
        None,
        None,
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .ok()?;
    Some((0..size).map(|index| (real[index], imaginary[index])).collect())
}

/// The increasing eigenvalues of a symmetric matrix, each with its vector's last entry if asked for, and otherwise 0.
pub fn symmetric(size: usize, entries: &[f64], with_last_entries: bool) -> Option<Vec<(f64, f64)>> {
    let mut values = Diag::zeros(size);
    let mut vectors = with_last_entries.then(|| Mat::zeros(size, size));
    let wanted = if with_last_entries { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let mut scratch = MemBuffer::new(evd::self_adjoint_evd_scratch::<f64>(size, wanted, Par::Seq, Default::default()));
    let matrix = MatRef::from_column_major_slice(entries, size, size);
    evd::self_adjoint_evd(
        matrix,
        values.as_mut(),
        vectors.as_mut().map(Mat::as_mut),
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .ok()?;
    Some(
        (0..size)
            .map(|index| (values[index], vectors.as_ref().map_or(0.0, |vectors| vectors[(size - 1, index)])))
            .collect(),
    )
}
