//! Running work without the interpreter's lock, while the calling thread watches for Ctrl-C and shows progress.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kemeny::{Monitor, Settings};
use kemeny_cli::Progress;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Fault, Result};

const POLL: Duration = Duration::from_millis(50);

/// How the work of one call is run, including what its result computes later.
#[derive(Clone)]
pub enum Job {
    /// So short that handing it to another thread would cost more.
    Inline,
    Watched {
        threads: usize,
        watch: Arc<Watch>,
    },
}

#[derive(Default)]
pub struct Watch {
    is_cancelled: AtomicBool,
    bar: Progress,
    caught: Caught,
    /// Runs take turns, so that cancelling one cancels no other.
    turn: Mutex<()>,
}

/// Carries an exception of the user's function past the core, which sees only that the work was cancelled.
#[derive(Clone, Default)]
pub struct Caught(Arc<Mutex<Option<PyErr>>>);

impl Caught {
    pub fn call<T>(&self, call: impl FnOnce(Python) -> PyResult<T>) -> kemeny::Result<T> {
        Python::attach(call).map_err(|error| {
            self.0.lock().expect("nothing panics under this lock").get_or_insert(error);
            kemeny::Error::Cancelled
        })
    }

    fn raise(&self) -> PyResult<()> {
        self.0.lock().expect("nothing panics under this lock").take().map_or(Ok(()), Err)
    }
}

impl Monitor for Watch {
    fn progress(&self, stage: &'static str, done: f64) -> ControlFlow<()> {
        if self.is_cancelled.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { self.bar.progress(stage, done) }
    }
}

impl Job {
    /// A job on so many threads, or on all for 0. It raises any exception that `caught` gets.
    pub fn watched(threads: usize, caught: Caught) -> Self {
        Self::Watched { threads, watch: Arc::new(Watch { caught, ..Watch::default() }) }
    }

    pub fn on_all_threads() -> Self {
        Self::watched(0, Caught::default())
    }

    pub fn monitor(&self) -> Option<Arc<dyn Monitor>> {
        if let Self::Watched { watch, .. } = self { Some(watch.clone()) } else { None }
    }

    pub fn settings(&self) -> Settings {
        Settings { monitor: self.monitor(), ..Settings::default() }
    }

    pub fn run<T: Send, E: Send + Into<Fault>>(
        &self,
        py: Python,
        work: impl FnOnce() -> std::result::Result<T, E> + Send,
    ) -> Result<T> {
        let Self::Watched { threads, watch } = self else { return work().map_err(Into::into) };
        // A user's function that calls back in runs on a pool's thread, which must not wait for that pool.
        if rayon::current_thread_index().is_some() {
            let outcome = py.detach(work);
            watch.caught.raise()?;
            return outcome.map_err(Into::into);
        }
        let pool = pool(*threads)?;
        let mut outcome = None;
        let mut signal = Ok(());
        py.detach(|| {
            let _turn = watch.turn.lock();
            pool.in_place_scope(|scope| {
                let (running, ended) = channel::<()>();
                let outcome = &mut outcome;
                scope.spawn(move |_| {
                    *outcome = Some(work());
                    drop(running);
                });
                while signal.is_ok() && ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    signal = Python::attach(|py| py.check_signals());
                }
                watch.is_cancelled.fetch_or(signal.is_err(), Ordering::Relaxed);
            });
            watch.is_cancelled.store(false, Ordering::Relaxed);
        });
        watch.bar.clear();
        watch.caught.raise()?;
        signal?;
        outcome.expect("the scope waits for the work").map_err(Into::into)
    }
}

/// Pools are keyed by process too, since their threads do not survive a fork.
fn pool(threads: usize) -> Result<Arc<ThreadPool>> {
    type Key = (u32, usize);
    static POOLS: Mutex<Vec<(Key, Arc<ThreadPool>)>> = Mutex::new(Vec::new());
    let mut pools = POOLS.lock().expect("nothing panics under this lock");
    let key = (std::process::id(), threads);
    if let Some((_, pool)) = pools.iter().find(|(known, _)| *known == key) {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| {
        kemeny::Error::Limit(format!("the system would not start the threads: {error}; lower `threads`"))
    })?;
    pools.push((key, Arc::new(pool)));
    Ok(pools[pools.len() - 1].1.clone())
}
