//! Refusing a job before it exhausts memory.

use std::fmt;

use sysinfo::{MemoryRefreshKind, System};

use crate::{Error, Result};

/// Below this, asking the system costs more than the job.
const ALWAYS_FITS: f64 = 32e6;

/// An amount of memory.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bytes(pub f64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            bytes if bytes >= 1e15 => write!(f, "{:.1e} TB", bytes / 1e12),
            bytes if bytes >= 1e12 => write!(f, "{:.1} TB", bytes / 1e12),
            bytes if bytes >= 1e9 => write!(f, "{:.1} GB", bytes / 1e9),
            bytes => write!(f, "{:.0} MB", bytes / 1e6),
        }
    }
}

/// Fails with [`Error::Memory`] unless `bytes` more can be had.
pub fn require(bytes: f64, job: impl FnOnce() -> String) -> Result<()> {
    if bytes < ALWAYS_FITS {
        return Ok(());
    }
    let mut available = available();
    // A limit on address space shows only when the allocator is asked.
    if available >= bytes && !can_reserve(bytes) {
        available = std::iter::successors(Some(bytes), |size| Some(size * 0.8))
            .find(|&size| size < ALWAYS_FITS || can_reserve(size))
            .map_or(0.0, |size| size.min(0.99 * bytes));
    }
    if available >= bytes {
        return Ok(());
    }
    Err(Error::Memory { job: job(), needed: Bytes(bytes), available: Bytes(available) })
}

fn can_reserve(bytes: f64) -> bool {
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(bytes as usize).is_ok();
    std::hint::black_box(&probe);
    reserved
}

fn available() -> f64 {
    let Ok(mut system) = System::new() else { return f64::INFINITY };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    // A container's page cache counts as used but can be reclaimed, so only its resident memory is taken off.
    let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(container) as f64
}
