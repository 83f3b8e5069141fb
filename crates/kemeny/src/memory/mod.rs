//! Refusing a job before it exhausts memory.

mod cgroup;
mod products;

use std::fmt;
use std::path::Path;

use sysinfo::{MemoryRefreshKind, System};

pub(crate) use products::{UNBUFFERED_SIZE, prepare_products};

use crate::{Error, Result};

/// Below this, nothing is checked.
const ALWAYS_FITS: f64 = 4e6;
/// Below this, asking the system costs more than the job, so only the allocator is asked.
const WORTH_ASKING: f64 = 32e6;
/// The address space that a job must leave for the small allocations that are not checked.
const SPARE: f64 = 16e6;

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
    if bytes >= WORTH_ASKING {
        let available = available();
        if available < bytes {
            return Err(Error::Memory { job: job(), needed: Bytes(bytes), available: Bytes(available) });
        }
    }
    require_address_space(bytes, job)
}

/// The same for one of many pieces, which may each be too small to check. `held` is what the earlier ones take.
pub(crate) fn require_more(bytes: f64, held: f64, job: impl FnOnce() -> String) -> Result<()> {
    require(bytes.max(held.min(WORTH_ASKING)), job)
}

/// Fails unless there is room for a list of figures up to this index, and for the copies made in showing it.
pub(crate) fn require_list(last: usize, what: &str) -> Result<()> {
    require(64.0 * last as f64, || format!("listing {what} up to {last}"))
}

/// A limit on address space, as from `ulimit -v`, shows only when the allocator is asked.
fn require_address_space(bytes: f64, job: impl FnOnce() -> String) -> Result<()> {
    if bytes < ALWAYS_FITS || can_reserve(bytes) {
        return Ok(());
    }
    let mut available = 0.8 * bytes;
    while available >= 1e5 && !can_reserve(available) {
        available *= 0.8;
    }
    Err(Error::Memory { job: job(), needed: Bytes(bytes), available: Bytes(available) })
}

fn can_reserve(bytes: f64) -> bool {
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact((bytes + SPARE) as usize).is_ok();
    std::hint::black_box(&probe);
    reserved
}

fn available() -> f64 {
    let in_cgroup = cgroup::free_bytes(Path::new("/")).map_or(f64::INFINITY, |bytes| bytes as f64);
    let Ok(mut system) = System::new() else { return in_cgroup };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    in_cgroup.min(system.available_memory() as f64)
}
