//! Showing a command's output in the medium that was asked for.

use std::io::{BufWriter, StdoutLock, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use kemeny_commands::spelling::for_command_line;
use kemeny_commands::{Context, Output};
use kemeny_report::Answer;
use kemeny_report::render::{self, Extent};

use crate::{Progress, Result};

/// The options that choose the medium.
pub fn arguments() -> [Arg; 5] {
    let flag = |name: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue);
    let file = |name: &'static str| Arg::new(name).long(name).value_parser(value_parser!(PathBuf));
    [
        flag("json").help("Print one JSON object, with every number in full"),
        flag("csv").help("Print the main table as CSV").conflicts_with("json"),
        flag("all").help("Do not cut long tables"),
        file("plot").help("Draw the result").value_name("FILE.svg"),
        file("report").help("Write the result as one web page, with pictures and tables").value_name("FILE.html"),
    ]
}

pub struct Printer {
    json: bool,
    pub csv: bool,
    all: bool,
    plot: Option<PathBuf>,
    report: Option<PathBuf>,
    /// The command line, as a shell would take it.
    line: String,
    /// Whether the seed was drawn, so that the user must be told it.
    has_drawn_seed: bool,
    pub progress: Arc<Progress>,
}

impl Printer {
    pub fn new(matches: &ArgMatches, line: String, has_drawn_seed: bool) -> Self {
        Self {
            json: matches.get_flag("json"),
            csv: matches.get_flag("csv"),
            all: matches.get_flag("all"),
            plot: matches.get_one("plot").cloned(),
            report: matches.get_one("report").cloned(),
            line,
            has_drawn_seed,
            progress: Arc::default(),
        }
    }

    pub fn wants_pictures(&self) -> bool {
        self.plot.is_some() || self.report.is_some()
    }

    pub fn show_notices(&self, context: &Context) {
        for notice in context.take_notices() {
            self.notify(&for_command_line(&format!("{}: {}", notice.about, notice.text)));
        }
    }

    pub fn notify(&self, notice: &str) {
        self.progress.clear();
        writeln!(std::io::stderr(), "notice: {}", render::plain(notice)).ok();
    }

    pub fn show(&self, output: Output, context: &Context) -> Result<()> {
        match output {
            Output::Answer(answer) | Output::Fit(answer, _) => self.print(&answer.spelled(for_command_line), context),
            Output::Paths(paths) => {
                if self.wants_pictures() {
                    self.draw(&paths.summary()?, context)?;
                }
                self.stream(context, |out| paths.write_csv(out, context))
            }
            Output::StoppedPaths(paths) => self.stream(context, |out| writeln!(out, "{paths}")),
            Output::Responses(table) => self.stream(context, |out| kemeny_io::instances::write_responses(&table, out)),
        }
    }

    /// Writes any plot and report.
    fn draw(&self, answer: &Answer, context: &Context) -> Result<()> {
        if let Some(path) = &self.plot {
            kemeny_io::write_text(path, &["svg"], &render::plot(answer)?)?;
        }
        if let Some(path) = &self.report {
            let needs_seed = self.has_drawn_seed && answer.is_random();
            let line = if needs_seed { format!("{} --seed {}", self.line, context.seed) } else { self.line.clone() };
            kemeny_io::write_text(path, &["html", "htm"], &render::report(answer, &line)?)?;
        }
        Ok(())
    }

    /// All is computed before anything is printed, so that a failure prints nothing.
    fn print(&self, answer: &Answer, context: &Context) -> Result<()> {
        self.draw(answer, context)?;
        if self.json {
            let record = answer.record()?;
            return self.write(|out| render::write_json(&record, out).and_then(|()| writeln!(out)));
        }
        let page = answer.page()?;
        if self.csv && !page.is_confirmation() {
            let grid = page.main_grid().ok_or("this answer has no table; use --json")?;
            return self.write(|out| render::write_csv(&grid, out));
        }
        let extent = if self.all { Extent::Whole } else { Extent::Cut("--all, --csv or --json gives the rest") };
        self.write(|out| render::write_text(&page, extent, out))
    }

    /// Streams random rows. They have no place for the seed, so a notice has it.
    fn stream(&self, context: &Context, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
        if self.json {
            return Err("these rows are CSV, which has no --json".into());
        }
        if self.has_drawn_seed {
            self.notify(&format!("the seed: {}", context.seed));
        }
        self.write(|out| write(out))
    }

    fn write(&self, write: impl FnOnce(&mut BufWriter<StdoutLock>) -> std::io::Result<()>) -> Result<()> {
        self.progress.clear();
        let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
        write(&mut out)?;
        Ok(out.flush()?)
    }
}

impl Drop for Printer {
    fn drop(&mut self) {
        self.progress.clear();
    }
}
