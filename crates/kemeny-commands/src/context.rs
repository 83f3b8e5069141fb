//! What every command is run with.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use kemeny::{Method, Monitor, Settings, Share};
use kemeny_io::{Result, Source};

use crate::options::{Options, check};

const MAX_THREADS: usize = 1024;

/// The options of every command.
#[derive(Debug, Options)]
pub struct Common {
    /// Compute in fractions, which JSON gives as strings such as "7/8"
    pub exact: bool,
    /// Force a method: elimination, iteration or exact [default: by predicted cost]
    pub method: Option<Solver>,
    /// The relative error that iteration must prove for every figure [default: 1e-6]
    #[option(value = "ERROR")]
    pub tolerance: Option<f64>,
    /// How many threads to use; results do not depend on it [default: one a core]
    pub threads: Option<usize>,
    /// The seed of anything random [default: drawn, and reported]
    pub seed: Option<u64>,
}

/// A way of solving.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Solver {
    /// In fractions.
    Exact,
    /// In floating point.
    Float(Method),
}

impl std::str::FromStr for Solver {
    type Err = kemeny::Error;

    fn from_str(name: &str) -> kemeny::Result<Self> {
        if name.eq_ignore_ascii_case("exact") { Ok(Self::Exact) } else { name.parse().map(Self::Float) }
    }
}

impl Common {
    /// Whether either of two options asks for fractions.
    pub fn is_exact(&self) -> bool {
        self.exact || self.method == Some(Solver::Exact)
    }

    /// The number of threads, or 0 for one a core. The front end runs the command on a pool of that size.
    pub fn thread_count(&self) -> kemeny::Result<usize> {
        let Some(threads) = self.threads else { return Ok(0) };
        check((1..=MAX_THREADS).contains(&threads), "threads", threads, "it is from 1 to 1024")?;
        Ok(threads)
    }

    /// A context with these options, in which `monitor` hears of progress.
    pub fn context(&self, monitor: Option<Arc<dyn Monitor>>) -> kemeny::Result<Context> {
        let method = if let Some(Solver::Float(method)) = self.method { Some(method) } else { None };
        Ok(Context {
            exact: self.is_exact(),
            settings: Settings { monitor, ..Settings::default() }.with(method, self.tolerance)?,
            seed: self.seed.unwrap_or_else(kemeny::random::draw_seed),
            ..Context::default()
        })
    }
}

/// How a command is run, and what it has to tell besides its answer.
#[derive(Debug, Default)]
pub struct Context {
    /// Whether to compute in fractions. A chain that is given keeps its own arithmetic.
    pub exact: bool,
    /// How to solve in floating point, and where to report progress.
    pub settings: Settings,
    /// The seed of anything random.
    pub seed: u64,
    /// Which pieces of the work are made here.
    pub share: Share,
    /// Whether the result will be drawn.
    pub wants_pictures: bool,
    /// Whether only the main table will be shown, so that there had better be one.
    pub wants_table: bool,
    notices: Mutex<Vec<Notice>>,
    inputs: Mutex<Vec<PathBuf>>,
}

/// Something in the input that was adjusted or passed over.
#[derive(Debug, Clone)]
pub struct Notice {
    /// The file or the option that it concerns.
    pub about: String,
    /// What happened.
    pub text: String,
}

impl Context {
    /// The notices since the last call. There may be some even if the command failed.
    pub fn take_notices(&self) -> Vec<Notice> {
        std::mem::take(&mut self.notices.lock().expect("nothing panics under this lock"))
    }

    pub(crate) fn notify(&self, about: &str, notices: impl IntoIterator<Item = String>) {
        for text in notices {
            self.notices.lock().expect("nothing panics under this lock").push(Notice { about: about.into(), text });
        }
    }

    /// Whether this run makes only a part of the work, and so must write nothing.
    pub(crate) fn is_part(&self) -> bool {
        matches!(self.share, Share::Part(_))
    }

    pub(crate) fn note_input(&self, path: &Path) {
        self.inputs.lock().expect("nothing panics under this lock").push(path.into());
    }

    pub(crate) fn open(&self, path: &Path) -> Result<Source> {
        self.note_input(path);
        Source::open(path)
    }

    /// Reads a file by a reader that may have notices, and passes those on.
    pub(crate) fn read<T>(&self, path: &Path, read: impl FnOnce(&Source, &mut Vec<String>) -> Result<T>) -> Result<T> {
        let source = self.open(path)?;
        let mut notices = Vec::new();
        let found = read(&source, &mut notices)?;
        self.notify(source.name(), notices);
        Ok(found)
    }

    /// Fails if a file that is to be written is one of those that were read.
    pub(crate) fn check_output(&self, output: &Path) -> Result<()> {
        kemeny_io::check_apart(output, self.inputs.lock().expect("nothing panics under this lock").iter())
    }
}
