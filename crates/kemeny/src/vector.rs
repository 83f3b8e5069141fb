//! Sums over vectors, with the widest vector instructions that the processor has.

/// Runs `work`, which must be marked `#[inline(always)]`, compiled for those instructions.
///
/// The bound matters: handed straight to pulp, a closure may be called through a shim that is compiled without them.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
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

/// Makes a vector orthogonal to a unit one, and returns how far it lay along that.
pub(crate) fn remove_part_along(vector: &mut [f64], unit: &[f64]) -> f64 {
    let along = dot(vector, unit);
    for (entry, unit) in vector.iter_mut().zip(unit) {
        *entry -= along * unit;
    }
    along
}
