//! Starting the threads before any work does. Left to start them on demand, rayon would panic if it could not.

use std::error::Error as _;
use std::io;

use kemeny::{Error, memory};
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use crate::Result;
use crate::printer::Printer;

/// A thread's stack, and its first allocations.
const THREAD_BYTES: f64 = 4e6;

/// Starts so many threads, or one a core for 0.
///
/// Unless several were asked for, this thread can do the work alone. It does so while the returned pool is kept.
pub fn start(count: usize, printer: &Printer) -> Result<Option<ThreadPool>> {
    let mut started = Vec::new();
    let spawn = |thread: ThreadBuilder| -> io::Result<()> {
        memory::require(THREAD_BYTES, || "a thread".into())?;
        started.push(std::thread::Builder::new().spawn(|| thread.run())?);
        Ok(())
    };
    let Err(error) = ThreadPoolBuilder::new().num_threads(count).spawn_handler(spawn).build_global() else {
        return Ok(None);
    };
    // An error without a cause says that an earlier command in this process has started them.
    let Some(cause) = error.source() else { return Ok(None) };
    // Those that did start are told to end, and then give their memory back.
    for thread in started {
        _ = thread.join();
    }
    if count > 1 {
        return Err(Error::Limit(format!("{count} threads could not be started: {cause}; lower `threads`")).into());
    }
    if count == 0 {
        printer.notify(&format!("a thread for each core could not be started, so only one is used: {cause}"));
    }
    Ok(Some(ThreadPoolBuilder::new().num_threads(1).use_current_thread().build()?))
}

/// Keeps the C library from reserving 64 MB of address space for each thread. We allocate next to nothing through it.
pub fn share_one_arena() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: the call takes no pointers, and only sets an option of the allocator.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}
