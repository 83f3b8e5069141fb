//! How data is laid out, and what is to be counted in it.

use kemeny::Ends;
use kemeny::fit::{Plan, Step, Ties};

use crate::{Error, Result, TableOptions};

/// Where an id stands for one subject.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IdScope {
    /// Within one file. The same id in another file is another subject.
    File,
    /// Within one group.
    Group,
}

impl std::str::FromStr for IdScope {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "file" => Ok(Self::File),
            "group" => Ok(Self::Group),
            _ => Err(Error::new(format!("ids are numbered within each file or group, not '{name}'"))),
        }
    }
}

/// How data is laid out, and what is to be counted in it. Columns are given by name or by number, from 1.
#[derive(Debug, Clone, Default)]
pub struct DataOptions {
    /// The column of states, in a log that has a row for each event.
    pub state: Option<String>,
    /// The column that tells the sequences apart.
    pub id: Option<String>,
    /// Where ids start again, if they do.
    pub id_scope: Option<IdScope>,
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
    /// In a list of counts, the column of the states left.
    pub from_column: Option<String>,
    /// In a list of counts, the column of the states entered.
    pub to_column: Option<String>,
    /// In a matrix of counts, whether a last row and column that hold the sums of the others are totals.
    pub totals: Option<crate::Totals>,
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
    /// What is done with events at the same time. Without a rule they keep their order, unless that is in doubt.
    pub ties: Option<Ties>,
    /// A `strptime` format of the times.
    pub date_format: Option<String>,
    /// Without a column of groups, make each sequence a group.
    pub group_each: bool,
    /// What is counted.
    pub plan: Plan,
    /// How text and workbooks are read.
    pub table: TableOptions,
}

impl DataOptions {
    /// Whether a row is an event. Fails for options that the layout has no use for.
    pub(super) fn is_log(&self) -> Result<bool> {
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
            (others > 0 && (self.ties.is_some() || self.id_scope.is_some()), "`ties` and `id_scope` are for a log"),
            (
                self.converted.is_some() && self.plan.ends == Some(Ends::Add),
                "`converted` and `lost` give each journey its end, so leave out `ends=add`",
            ),
            (
                is_text && [&self.id, &self.group, &self.weight].into_iter().flatten().any(|name| !name.is_empty()),
                "`lines` and `letters` have no columns to name",
            ),
            (self.counts && (!self.cut.is_empty() || self.id.is_some()), "`counts` allows no `cut` or `id`"),
            (self.transpose && !self.counts, "`transpose` needs `counts`"),
            (self.totals.is_some() && !self.counts, "`totals` needs `counts`"),
            (self.from_column.is_some() && !self.counts, "`from_column` and `to_column` need `counts`"),
            (self.from_column.is_some() != self.to_column.is_some(), "`from_column` and `to_column` go together"),
        ];
        misfits.into_iter().find(|misfit| misfit.0).map_or(Ok(others == 0), |(_, message)| Err(Error::new(message)))
    }
}
