//! The progress bar, which shows only on a terminal and only once work has been slow.

use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use kemeny::Monitor;

const PATIENCE: Duration = Duration::from_secs(1);
const STEPS: u64 = 1000;

/// A monitor that draws on stderr.
#[derive(Debug)]
pub struct Progress {
    /// Absent where nobody is watching.
    due: Option<Instant>,
    bar: Mutex<Option<ProgressBar>>,
}

impl Default for Progress {
    fn default() -> Self {
        Self { due: std::io::stderr().is_terminal().then(|| Instant::now() + PATIENCE), bar: Mutex::default() }
    }
}

impl Progress {
    /// Takes the bar off the screen.
    pub fn clear(&self) {
        if let Some(bar) = self.bar.lock().ok().and_then(|mut bar| bar.take()) {
            bar.finish_and_clear();
        }
    }
}

impl Monitor for Progress {
    fn progress(&self, stage: &'static str, done: f64) -> ControlFlow<()> {
        if self.due.is_some_and(|due| Instant::now() > due)
            && let Ok(mut bar) = self.bar.try_lock()
        {
            let style =
                || ProgressStyle::with_template("{msg:>18} {bar:40} {percent:>3}%").expect("the template is valid");
            let bar = bar.get_or_insert_with(|| ProgressBar::new(STEPS).with_style(style()));
            if bar.message() != stage {
                bar.set_message(stage);
            }
            bar.set_position((done * STEPS as f64) as u64);
        }
        ControlFlow::Continue(())
    }
}
