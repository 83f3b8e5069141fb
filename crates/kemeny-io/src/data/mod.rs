//! Observed sequences, in each of their layouts, as counts.
//!
//! Data is read on some assumptions: that its first times show their spelling, and that no gap breaks a sequence. What
//! all of it then shows is judged in one place, and where an assumption has failed it is read again. That is the same
//! whether the data is in one part or is shared among processes.

mod coder;
mod counted;
mod header;
mod letters;
mod log;
mod missing;
mod options;
mod plain;
mod rows;
mod time_columns;
mod times;
mod waves;
mod wide;

use kemeny::Settings;
use kemeny::fit::{Counts, Spacing};
use serde::{Deserialize, Serialize};

use coder::{Coder, Met};
pub(crate) use header::Header;
pub use options::{DataOptions, IdScope};
pub use plain::Counter;
pub(crate) use time_columns::TimeColumns;
pub(crate) use times::Times;

use crate::{Account, Error, Result, Source};

/// The most times that data is read again in search of the time that parts it into halves.
const MOST_REFOCUSINGS: usize = 3;
const EMPTY_GROUP: &str = "the group is empty; fill it in on every row, or leave groups out with `group=`";

/// Counts, and how they were read.
#[derive(Debug, Clone)]
pub struct Counted {
    /// The counts.
    pub counts: Counts,
    /// What was read, assumed and left out.
    pub account: Account,
}

impl Counted {
    /// Adds the counts of other sequences.
    ///
    /// # Errors
    /// If [`Counts::merge`] fails.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.account.merge(&other.account);
        Ok(self.counts.merge(&other.counts)?)
    }
}

/// What every part of some data is read with.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Assumptions {
    /// Whether the columns' roles have been checked against their contents.
    are_roles_checked: bool,
    times: Option<Times>,
    /// The step that the gaps have shown.
    spacing: Option<Spacing>,
    must_sort: bool,
    /// Two records at one time, which are refused when they are met so that the error can name their lines.
    sought: Option<log::Tie>,
    /// The times between which periods are kept apart, if not all.
    focus: Option<[i64; 2]>,
}

/// What one part of some data has shown.
#[derive(Debug, Serialize, Deserialize)]
pub struct Part {
    counts: Counts,
    met: Met,
    log: Option<log::Findings>,
}

/// How the rows of a table can be shared among parts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sharing {
    /// They must all stay together.
    Whole,
    /// Each row stands alone.
    AnyRows,
    /// The rows that have the same cell in this column must stay together and in order.
    ById(String),
}

/// Counts the transitions in some files or frames. They make one log if they have ids.
///
/// # Errors
/// If the options name several layouts or do not suit theirs, a source cannot be read or lacks a named column, a cell
/// cannot be read as its column requires, or the data allow two readings. The error names the file and line where there
/// is one.
///
/// # Examples
/// ```
/// use kemeny_io::{DataOptions, Source, count_data};
///
/// let log = Source::from_bytes("log", "weather\ndry\ndry\nwet\ndry\nwet\n");
/// let options = DataOptions { state: Some("weather".into()), ..DataOptions::default() };
/// let counted = count_data(&[log], &options, &Default::default())?;
/// assert_eq!(counted.account.sentences(), ["Read 5 rows, with states from 'weather'."]);
/// // Two of the three dry days are followed by a wet one.
/// let fit = counted.counts.fit(&Default::default())?;
/// assert!((fit.transition().row(0).at("wet")?.to_f64() - 2.0 / 3.0).abs() < 1e-15);
/// # Ok::<(), kemeny_io::Error>(())
/// ```
pub fn count_data(sources: &[Source], options: &DataOptions, settings: &Settings) -> Result<Counted> {
    let read = |assumed: &Assumptions| Ok(vec![count_part(sources, options, assumed, settings)?]);
    let counted = count_parts(options, &Sharing::Whole, read);
    counted.map_err(|error: Error| if let [only] = sources { error.in_file(only.name()) } else { error })
}

/// How a table that begins with the rows of `head` can be shared among parts, and the account of those rows.
///
/// # Errors
/// If the options do not suit those rows.
pub fn sharing(head: &Source, options: &DataOptions, settings: &Settings) -> Result<(Sharing, Account)> {
    let part = count_part(std::slice::from_ref(head), options, &Assumptions::default(), settings)?;
    let account = part.met.account;
    let sharing = match account.columns.get(&crate::Role::Id) {
        Some(names) if options.is_log()? => Sharing::ById(names[0].clone()),
        // Without ids, sequences that are scored one by one are known by their lines.
        None if options.is_log()? || options.group_each => Sharing::Whole,
        None if options.counts && !account.columns.contains_key(&crate::Role::From) => Sharing::Whole,
        _ => Sharing::AnyRows,
    };
    Ok((sharing, account))
}

/// Counts a table whose rows have been shared out as [`sharing`] allows. `read` calls [`count_part`] on every part,
/// wherever that is, and is called again until what the parts show agrees with what was assumed. The result is that of [`count_data`] on the whole table.
///
/// # Errors
/// If `read` fails, or [`count_data`] would.
pub fn count_parts<E: From<Error>>(
    options: &DataOptions,
    sharing: &Sharing,
    mut read: impl FnMut(&Assumptions) -> std::result::Result<Vec<Part>, E>,
) -> std::result::Result<Counted, E> {
    let mut assumed = Assumptions { are_roles_checked: *sharing != Sharing::Whole, ..Assumptions::default() };
    let mut refocusings = 0;
    loop {
        let parts = read(&assumed)?;
        assumed.are_roles_checked = true;
        let Some(mut whole) = join(parts, options, &mut assumed)? else { continue };
        match whole.counts.crowded_times() {
            Some(times) if refocusings < MOST_REFOCUSINGS => assumed.focus = Some([*times.start(), *times.end()]),
            _ => return Ok(whole.finish(options)?),
        }
        refocusings += 1;
    }
}

/// Reads one part for [`count_parts`].
///
/// # Errors
/// If a source cannot be read, or a cell cannot be read as its column requires.
pub fn count_part(
    sources: &[Source],
    options: &DataOptions,
    assumed: &Assumptions,
    settings: &Settings,
) -> Result<Part> {
    let coder = Coder::new(options)?;
    let mut counts = coder.counts()?;
    if let Some([first, last]) = assumed.focus {
        counts.set_focus(first..=last);
    }
    if options.is_log()? {
        return log::read(sources, options, assumed, &coder, counts, settings);
    }
    let mut part = Part { counts, met: Met::default(), log: None };
    for source in sources {
        let read = if options.counts {
            counted::read(source, options, &coder, &mut part, settings)
        } else if options.letters {
            letters::read(source, options, &coder, &mut part, settings)
        } else {
            rows::read(source, options, assumed, &coder, &mut part, settings)
        };
        read.map_err(|error| error.in_file(source.name()))?;
    }
    Ok(part)
}

/// The parts as one. Nothing if they have shown an assumption to be wrong, which is then put right.
fn join(parts: Vec<Part>, options: &DataOptions, assumed: &mut Assumptions) -> Result<Option<Part>> {
    let logs: Vec<&log::Findings> = parts.iter().filter_map(|part| part.log.as_ref()).collect();
    let mut log = None;
    if !logs.is_empty() {
        log = log::Findings::judged(&logs, options, assumed)?;
        if log.is_none() {
            return Ok(None);
        }
    }
    let mut parts = parts.into_iter();
    let mut whole = parts.next().ok_or_else(|| Error::new("there are no rows"))?;
    for part in parts {
        whole.counts.merge(&part.counts)?;
        whole.met.merge(&part.met);
    }
    Ok(Some(Part { log, ..whole }))
}

impl Part {
    fn finish(mut self, options: &DataOptions) -> Result<Counted> {
        let coder = Coder::new(options)?;
        coder.check_spellings(&self.counts)?;
        if !options.letters {
            coder.check_codes(&self.counts, &self.met)?;
        }
        match (&self.log, options.step) {
            (Some(log), _) => log.describe(&mut self.counts, &mut self.met.account),
            (None, Some(step)) => self.counts.set_step(step.length()),
            (None, None) => {}
        }
        Ok(Counted { counts: self.counts, account: self.met.account })
    }
}
