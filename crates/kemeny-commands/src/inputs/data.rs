//! Observed sequences, and the options that say how they are laid out.

use std::path::PathBuf;

use kemeny::fit::{Plan, Step, Ties};
use kemeny::{Ends, OptionFault};
use kemeny_io::{Counted, IdScope, Result, Source, Totals};

use super::TableOptions;
use crate::{Argument, Context, Given, Kind, Options, Place};

/// Observed sequences.
#[derive(Debug, Clone)]
pub enum Data {
    /// Files, which make one log if they have ids.
    Files(Vec<PathBuf>),
    /// Transitions that were counted already, so that the options of reading no longer apply.
    Counted {
        /// The counts, and how they were read.
        counted: Box<Counted>,
        /// Any files that they came from, which must not be written over.
        files: Vec<PathBuf>,
    },
}

impl Default for Data {
    fn default() -> Self {
        Self::Files(Vec::new())
    }
}

impl Argument for Data {
    const KIND: Kind = Kind::Data;
    const IS_LIST: bool = true;

    fn parse(text: &str) -> std::result::Result<Self, String> {
        Ok(Self::Files(vec![text.into()]))
    }

    fn read(given: Given) -> std::result::Result<Self, OptionFault> {
        match given {
            Given::Value(value) if value.is::<Self>() => Ok(*value.downcast().expect("its type was just checked")),
            files => Vec::read(files).map(Self::Files),
        }
    }
}

impl Data {
    pub(crate) fn files(&self) -> &[PathBuf] {
        let (Self::Files(files) | Self::Counted { files, .. }) = self;
        files
    }

    pub(crate) fn count(self, options: &kemeny_io::DataOptions, context: &Context) -> Result<Counted> {
        match self {
            Self::Files(paths) => {
                let sources: Vec<Source> = paths.iter().map(|path| context.open(path)).collect::<Result<_>>()?;
                let counted = kemeny_io::count_data(&sources, options, &context.settings)?;
                context.notify(
                    if let [only] = &sources[..] { only.name() } else { "the data" },
                    counted.account.notices(),
                );
                Ok(counted)
            }
            Self::Counted { counted, .. } => Ok(*counted),
        }
    }
}

/// How data is laid out, and what is counted in it.
#[derive(Debug, Options)]
pub struct DataOptions {
    /// A row is an event, whose state is in this column [default: state, or a lone column]
    #[option(kind = Kind::Label)]
    pub state: Option<String>,
    /// The column that tells sequences apart [default: id]
    #[option(kind = Kind::Label)]
    pub id: Option<String>,
    /// Ids start again in each file or in each group, so that the same id there is another subject
    #[option(value = "SCOPE")]
    pub id_scope: Option<IdScope>,
    /// The column that orders events [default: time, timestamp, datetime or date, or else the file's order]
    #[option(kind = Kind::Label)]
    pub time: Option<String>,
    /// The column of groups to compare [default: group]
    #[option(kind = Kind::Label)]
    pub group: Option<String>,
    /// The column that says how often a row counts
    #[option(kind = Kind::Label)]
    pub weight: Option<String>,
    /// A row is a sequence
    pub wide: bool,
    /// The columns of that sequence
    #[option(value = "FIRST:LAST")]
    pub columns: Option<String>,
    /// A line is a sequence, split at commas if the file has any and otherwise at white space
    pub lines: bool,
    /// A line is a sequence of letters
    pub letters: bool,
    /// A row is a journey such as a > b > c, in this column
    #[option(kind = Kind::Label)]
    pub path: Option<String>,
    /// The column of how many such journeys converted
    #[option(kind = Kind::Label)]
    pub converted: Option<String>,
    /// The column of how many did not
    #[option(kind = Kind::Label)]
    pub lost: Option<String>,
    /// The file is a matrix or edge list of counts
    pub counts: bool,
    /// In those counts, columns are the state left
    pub transpose: bool,
    /// In a list of counts, the column of the state left [default: from, or source]
    #[option(kind = Kind::Label)]
    pub from_column: Option<String>,
    /// In a list of counts, the column of the state entered [default: to, or target]
    #[option(kind = Kind::Label)]
    pub to_column: Option<String>,
    /// In a matrix of counts, whether a last row and column of sums are a state to keep, or totals to drop
    #[option(value = "RULE")]
    pub totals: Option<Totals>,
    /// Bin numbers at these values; one on a cut goes up
    #[option(value = "X,Y", commas)]
    pub cut: Vec<f64>,
    /// The names of the bins
    #[option(value = "A,B,C", commas, once, kind = Kind::State)]
    pub labels: Vec<String>,
    /// The cells that, like an empty one, break a sequence [default: `NA,NaN,nan,<NA>,NaT`]
    #[option(value = "A,B", commas, kind = Kind::State)]
    pub missing: Option<Vec<String>>,
    /// The gap that makes a step, such as 1d, 1month or 5; other gaps break a sequence. With any, none does.
    /// For data without times, it names the step
    #[option(value = "GAP")]
    pub step: Option<Step>,
    /// Events at one time follow the order of the file, or its reverse; with once, a repeated record counts once
    #[option(value = "RULE")]
    pub ties: Option<Ties>,
    /// The spelling of the times, such as '%d/%m/%Y'
    #[option(value = "FORMAT")]
    pub date_format: Option<String>,
    /// How many past states the next one depends on [default: 1, or that of the chain to be scored]
    #[option(value = "K")]
    pub order: Option<usize>,
    /// The highest order that a fit's AIC and BIC compare [default: one above `order`]
    #[option(value = "K")]
    pub max_order: Option<usize>,
    /// How many observations make one step [default: 1, or that of the chain to be scored]
    pub lag: Option<usize>,
    /// Let a fit also estimate the step into each time
    pub by_time: bool,
    /// What a sequence's end means: add gives it the states (start) and (end), and ignore says only its record stops
    #[option(value = "RULE")]
    pub ends: Option<Ends>,
    /// A state that is never left, after which records are left out
    #[option(kind = Kind::State)]
    pub absorbing: Vec<String>,
    /// All the states, in order; any other is an error
    #[option(value = "A,B,C", commas, once, kind = Kind::State)]
    pub states: Vec<String>,
    /// How often each plain sequence counts
    #[option(command_line = Place::Absent)]
    pub weights: Option<Vec<f64>>,
    /// The group of each plain sequence
    #[option(command_line = Place::Absent, kind = Kind::State)]
    pub groups: Option<Vec<String>>,
    /// What a table may leave open.
    #[option(group)]
    pub table: TableOptions,
}

impl DataOptions {
    /// The same options as the readers take them. Data that is to be scored has the `plan` of its chain, unless these say
    /// otherwise, and each of its sequences is a group.
    pub fn for_reader(self, plan: Option<Plan>) -> kemeny_io::DataOptions {
        let group_each = plan.is_some();
        let plan = plan.filter(|_| !self.counts).unwrap_or_default();
        kemeny_io::DataOptions {
            state: self.state,
            id: self.id,
            id_scope: self.id_scope,
            time: self.time,
            group: self.group,
            weight: self.weight,
            wide: self.wide,
            columns: self.columns,
            lines: self.lines,
            letters: self.letters,
            path: self.path,
            converted: self.converted,
            lost: self.lost,
            counts: self.counts,
            transpose: self.transpose,
            from_column: self.from_column,
            to_column: self.to_column,
            totals: self.totals,
            cut: self.cut,
            labels: self.labels,
            missing: self.missing,
            step: self.step,
            ties: self.ties,
            date_format: self.date_format,
            group_each,
            plan: Plan {
                order: self.order.unwrap_or(plan.order),
                max_order: self.max_order.unwrap_or(plan.max_order),
                lag: self.lag.unwrap_or(plan.lag),
                by_time: self.by_time,
                ends: self.ends.or(plan.ends),
                absorbing: [plan.absorbing, self.absorbing].concat(),
                states: self.states,
            },
            table: self.table.for_reader(),
        }
    }
}
