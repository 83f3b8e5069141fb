//! The buffer behind faer's matrix products.
//!
//! A thread's first product reserves twice the machine's third-level cache, and aborts if that fails. Little of the
//! buffer is ever touched, so only a limit on address space matters.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs::read_to_string;
use std::sync::{LazyLock, Mutex};

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};

use crate::Result;

/// Products of matrices up to this size use no buffer.
pub(crate) const UNBUFFERED_SIZE: usize = 16;

/// Gives this thread its buffer, or fails if there is no room for one.
pub(crate) fn prepare_products() -> Result<()> {
    thread_local!(static IS_PREPARED: Cell<bool> = const { Cell::new(false) });
    static CACHE_BYTES: LazyLock<f64> = LazyLock::new(cache_bytes);
    // Threads take turns, so that no two count on the same room.
    static TURN: Mutex<()> = Mutex::new(());
    if IS_PREPARED.get() {
        return Ok(());
    }
    let _turn = TURN.lock();
    super::require_address_space(2.0 * *CACHE_BYTES, || "multiplying matrices on one more thread".into())?;
    let factor = Mat::<f64>::zeros(2 * UNBUFFERED_SIZE, 2 * UNBUFFERED_SIZE);
    let mut product = factor.clone();
    matmul(product.as_mut(), Accum::Add, factor.as_ref(), factor.as_ref(), 1.0, Par::Seq);
    IS_PREPARED.set(true);
    Ok(())
}

/// The size of all the third-level caches together, where Linux gives it.
fn cache_bytes() -> f64 {
    let mut by_sharers = HashMap::new();
    for processor in 0.. {
        let folder = format!("/sys/devices/system/cpu/cpu{processor}/cache/index3");
        let Ok(sharers) = read_to_string(format!("{folder}/shared_cpu_list")) else { break };
        let size = read_to_string(format!("{folder}/size")).unwrap_or_default();
        let kilobytes: f64 = size.trim().trim_end_matches('K').parse().unwrap_or(0.0);
        by_sharers.insert(sharers, 1024.0 * kilobytes);
    }
    by_sharers.values().sum()
}
