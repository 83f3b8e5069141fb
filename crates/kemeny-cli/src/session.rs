//! What every command shares: its options, and the way that it prints.

use std::io::{BufWriter, StdoutLock, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use kemeny::Settings;
use kemeny_io::Source;
use kemeny_report::Answer;
use kemeny_report::render::{self, Extent};

use crate::Result;
use crate::progress::Progress;

#[derive(Args)]
#[command(next_help_heading = "Every command")]
pub struct Common {
    /// Print one JSON object, with every number in full
    #[arg(long, global = true)]
    json: bool,
    /// Print the main table as CSV
    #[arg(long, global = true, conflicts_with = "json")]
    pub csv: bool,
    /// Do not cut long tables
    #[arg(long, global = true)]
    all: bool,
    /// Draw the result
    #[arg(long, global = true, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Write the result as one web page, with pictures and tables
    #[arg(long, global = true, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Compute in fractions
    #[arg(long, global = true)]
    pub exact: bool,
    /// Force a method: elimination, iteration or exact [default: by predicted cost]
    #[arg(long, global = true)]
    method: Option<String>,
    /// The relative error that iteration must prove for every figure [default: 1e-6]
    #[arg(long, global = true, value_name = "ERROR", allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// How many threads to use; results do not depend on it [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The seed of anything random [default: drawn, and reported]
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
}

pub struct Session {
    pub common: Common,
    pub settings: Settings,
    pub seed: u64,
    /// The command line, as a shell would take it.
    line: String,
    progress: Arc<Progress>,
}

impl Session {
    pub fn new(mut common: Common, words: &[std::ffi::OsString]) -> Result<Self> {
        if let Some(threads) = common.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
        }
        common.exact |= common.method.take_if(|method| method.eq_ignore_ascii_case("exact")).is_some();
        let progress = Arc::<Progress>::default();
        let method = common.method.as_deref().map(str::parse).transpose()?;
        let settings =
            Settings { monitor: Some(progress.clone()), ..Settings::default() }.with(method, common.tolerance)?;
        let quoted = |word: &str| {
            if !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "-_./=,:".contains(letter)) {
                word.into()
            } else {
                format!("'{}'", word.replace('\'', r"'\''"))
            }
        };
        let line = words
            .iter()
            .skip(1)
            .fold(String::from("kemeny"), |line, word| line + " " + &quoted(&word.to_string_lossy()));
        Ok(Self { line, seed: common.seed.unwrap_or_else(kemeny::random::draw_seed), common, settings, progress })
    }

    pub fn notify(&self, about: &str, notices: &[String]) {
        self.progress.clear();
        for notice in notices {
            writeln!(std::io::stderr(), "{}", render::plain(&format!("notice: {about}: {notice}"))).ok();
        }
    }

    /// Reads a file by a reader that may have notices, and gives them.
    pub fn read_file<T>(
        &self,
        path: &Path,
        read: impl FnOnce(&Source, &mut Vec<String>) -> kemeny_io::Result<T>,
    ) -> Result<T> {
        let source = Source::open(path)?;
        let mut notices = Vec::new();
        let found = read(&source, &mut notices)?;
        self.notify(source.name(), &notices);
        Ok(found)
    }

    pub fn read(&self, origin: &kemeny_io::Origin, reading: &kemeny_io::Reading) -> Result<kemeny::Chain> {
        let built = origin.read(reading, &self.settings)?;
        self.notify(origin.name(), &built.notices);
        Ok(built.chain)
    }

    pub fn wants_pictures(&self) -> bool {
        self.common.plot.is_some() || self.common.report.is_some()
    }

    /// Writes any plot and report.
    pub fn draw(&self, answer: &Answer) -> Result<()> {
        let is_random = self.common.seed.is_none() && answer.listed().any(|key| key == "seed" || key == "intervals");
        let line = if is_random { format!("{} --seed {}", self.line, self.seed) } else { self.line.clone() };
        if let Some(path) = &self.common.plot {
            kemeny_io::write_text(path, &["svg"], &render::plot(answer)?)?;
        }
        if let Some(path) = &self.common.report {
            kemeny_io::write_text(path, &["html", "htm"], &render::report(answer, &line)?)?;
        }
        Ok(())
    }

    /// All is computed before anything is printed, so that a failure prints nothing.
    pub fn print(&self, answer: &Answer) -> Result<()> {
        self.draw(answer)?;
        if self.common.json {
            let record = answer.record()?;
            return self.write(|out| render::write_json(&record, out).and_then(|()| writeln!(out)));
        }
        let page = answer.page()?;
        if self.common.csv {
            let grid = page.main_grid().ok_or("this answer has no table; use --json")?;
            return self.write(|out| render::write_csv(&grid, out));
        }
        let extent = if self.common.all { Extent::Whole } else { Extent::Cut("--all, --csv or --json gives the rest") };
        self.write(|out| render::write_text(&page, extent, out))
    }

    /// Streams random rows to a file or to stdout. The rows have no place for the seed, so a notice has it.
    pub fn stream(&self, path: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
        if self.common.json && path.is_none() {
            return Err("these rows are CSV, which has no --json".into());
        }
        if self.common.seed.is_none() {
            self.notify("the seed", &[self.seed.to_string()]);
        }
        let Some(path) = path else { return self.write(|out| write(out)) };
        kemeny_io::write_file(path, |out| Ok(write(out)?))?;
        self.confirm(&[("seed", self.seed as usize)], &format!("Wrote {}.", path.display()))
    }

    /// Confirms work whose result is a file.
    pub fn confirm(&self, counts: &[(&str, usize)], sentence: &str) -> Result<()> {
        let fields: Vec<String> = counts.iter().map(|(key, count)| format!("\"{key}\":{count}")).collect();
        let line = if self.common.json { format!("{{{}}}", fields.join(",")) } else { sentence.into() };
        self.write(|out| writeln!(out, "{line}"))
    }

    fn write(&self, write: impl FnOnce(&mut BufWriter<StdoutLock>) -> std::io::Result<()>) -> Result<()> {
        self.progress.clear();
        let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
        write(&mut out)?;
        Ok(out.flush()?)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.progress.clear();
    }
}
