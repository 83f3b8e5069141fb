//! Observed sequences, in each of their layouts, as counts.

mod coder;
mod counted;
mod dates;
mod events;
mod header;
mod sequences;
mod spans;
mod stream;
mod times;

use kemeny::fit::{Counts, Gaps, Plan, Step};
use kemeny::{Ends, Settings};

pub use coder::Coder;
pub(crate) use header::Header;
pub use stream::Data;

use crate::{Error, Result, TableOptions};

/// How data is laid out, and what is to be counted in it. Columns are given by name.
#[derive(Debug, Clone, Default)]
pub struct DataOptions {
    /// The column of states, in a log that has a row for each event.
    pub state: Option<String>,
    /// The column that tells the sequences apart.
    pub id: Option<String>,
    /// The column that orders the events.
    pub time: Option<String>,
    /// The column that sorts the sequences into groups.
    pub group: Option<String>,
    /// The column that says how often a row counts.
    pub weight: Option<String>,
    /// A row is a sequence.
    pub wide: bool,
    /// The columns that hold each row's sequence, as `FIRST:LAST`.
    pub columns: Option<String>,
    /// A line is a sequence of tokens.
    pub lines: bool,
    /// A line is a sequence of letters.
    pub letters: bool,
    /// A row is a journey, in this column.
    pub path: Option<String>,
    /// The column of how many journeys along each path converted.
    pub converted: Option<String>,
    /// The column of how many such journeys did not convert.
    pub lost: Option<String>,
    /// The file holds counts of transitions.
    pub counts: bool,
    /// In a matrix of counts, the columns are the state left.
    pub transpose: bool,
    /// The values at which numbers are cut into bins. A value on a cut goes into the upper bin.
    pub cut: Vec<f64>,
    /// The bins' names.
    pub labels: Vec<String>,
    /// The cells that stand for no state, besides the empty one.
    pub missing: Option<Vec<String>>,
    /// The gap in time that makes a step. Without one, the gaps decide. For data without times, it only names the step.
    pub step: Option<Step>,
    /// The gaps of a whole log that this is a part of, which then decide.
    pub gaps: Option<Gaps>,
    /// A `strptime` format of the times.
    pub date_format: Option<String>,
    /// Without a column of groups, make each sequence a group.
    pub group_each: bool,
    /// What is counted.
    pub plan: Plan,
    /// How text and workbooks are read.
    pub table: TableOptions,
}

/// Counts, and what the user should know about how they were read.
#[derive(Debug)]
pub struct Counted {
    /// The counts.
    pub counts: Counts,
    /// One sentence for each thing that was assumed or passed over.
    pub notices: Vec<String>,
    /// The gaps in time, for a log.
    pub gaps: Option<Gaps>,
}

impl DataOptions {
    /// Whether a row is an event. Fails for options that the layout has no use for.
    fn is_log(&self) -> Result<bool> {
        let is_wide = self.wide || self.columns.is_some();
        let is_text = self.lines || self.letters;
        let has_paths = self.path.is_some();
        let others = [is_wide, self.lines, self.letters, has_paths, self.counts]
            .into_iter()
            .filter(|&is_given| is_given)
            .count();
        if others + usize::from(self.state.is_some() || self.time.is_some()) > 1 {
            return Err(Error::new("choose one layout: `state`, `wide`, `lines`, `letters`, `path` or `counts`"));
        }
        let misfits = [
            (!has_paths && (self.converted.is_some() || self.lost.is_some()), "`converted` and `lost` need `path`"),
            (others > 0 && self.date_format.is_some(), "`date_format` is for a log with `time`"),
            (
                self.converted.is_some() && self.plan.ends == Some(Ends::Add),
                "`converted` and `lost` give each journey its end, so leave out `ends=add`",
            ),
            (
                is_text && [&self.id, &self.group, &self.weight].iter().any(|name| name.is_some()),
                "`lines` and `letters` have no columns to name",
            ),
            (self.counts && (!self.cut.is_empty() || self.id.is_some()), "`counts` allows no `cut` or `id`"),
            (self.transpose && !self.counts, "`transpose` needs `counts`"),
        ];
        misfits.into_iter().find(|misfit| misfit.0).map_or(Ok(others == 0), |(_, message)| Err(Error::new(message)))
    }
}

/// The most times that data is read in search of the time that parts it into halves.
const MOST_READINGS: usize = 4;

/// Counts the transitions in some files or frames. They make one log if they have ids and times.
///
/// # Errors
/// If the options name several layouts or do not suit theirs, a source cannot be read or lacks a named column, or a
/// cell cannot be read as its column requires. The error names the file and line where there is one.
///
/// # Examples
/// ```
/// use kemeny_io::{Data, DataOptions, Source, count_data};
///
/// let log = Data::File(Source::from_bytes("log", "weather\ndry\ndry\nwet\ndry\nwet\n"));
/// let options = DataOptions { state: Some("weather".into()), ..DataOptions::default() };
/// let counts = count_data(&[log], &options, &Default::default())?.counts;
/// // Two of the three dry days are followed by a wet one.
/// let fit = counts.fit(&Default::default())?;
/// assert!((fit.transition().row(0).at("wet")?.to_f64() - 2.0 / 3.0).abs() < 1e-15);
/// # Ok::<(), kemeny_io::Error>(())
/// ```
pub fn count_data(data: &[Data], options: &DataOptions, settings: &Settings) -> Result<Counted> {
    let mut coder = Coder::new(options)?;
    let mut counted = count_once(data, options, &coder, settings)?;
    for _ in 1..MOST_READINGS {
        let Some(times) = counted.counts.crowded_times() else { break };
        coder.focus = Some(times);
        counted = count_once(data, options, &coder, settings)?;
    }
    Ok(counted)
}

fn count_once(data: &[Data], options: &DataOptions, coder: &Coder, settings: &Settings) -> Result<Counted> {
    let mut counts = coder.counts()?;
    let mut notices = Vec::new();
    let mut gaps = None;
    if options.is_log()? {
        let log = events::read(data, options, coder, settings, &mut notices)?;
        counts = log.counts;
        gaps = Some(log.gaps);
    } else {
        let read = if options.counts { counted::read } else { sequences::read };
        for data in data {
            notices
                .extend(read(data, options, coder, &mut counts, settings).map_err(|error| error.in_file(data.name()))?);
        }
        if let Some(step) = options.step {
            counts.set_step(step.length());
        }
    }
    notices.extend(coder.finish(&counts)?);
    Ok(Counted { counts, notices, gaps })
}
