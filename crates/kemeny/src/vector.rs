//! Using the widest vector instructions that the processor has.

/// Runs `work`, which must be marked `#[inline(always)]`, compiled for those instructions.
///
/// The bound matters: handed straight to pulp, a closure may be called through a shim that is compiled without them.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
