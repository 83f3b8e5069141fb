//! A chain, and the options that say how its file is read.

use kemeny::{Chain, DeadEnds, Number, Rules};
use kemeny_io::{DecimalMark, Encoding, Layout, Reading, Result, Separator, Totals};

use super::{Constants, Contents, Input, Origin, Values};
use crate::{Context, Kind, Options, Place};

/// A chain with this many states or fewer is solved in microseconds.
const FEW_STATES: usize = 40;

impl Contents for Chain {
    const KIND: Kind = Kind::Chain;
}

/// What a table in a file may leave open.
#[derive(Debug, Clone, Options)]
pub struct TableOptions {
    /// The sheet of a workbook
    #[option(value = "NAME")]
    pub sheet: Option<String>,
    /// The decimal mark, where the numbers leave it open: point or comma
    #[option(value = "MARK")]
    pub decimal: Option<DecimalMark>,
    /// Labels that differ only in letter case are different states
    pub distinct_labels: bool,
    /// What stands between cells: one mark such as ; or |, tab or space [default: told from the first rows]
    #[option(value = "MARK")]
    pub separator: Option<Separator>,
    /// The encoding of text, such as utf-8, utf-16, latin1 or shift_jis [default: told from the first megabyte]
    #[option(value = "NAME")]
    pub encoding: Option<Encoding>,
    /// The first row is data, and columns go by their numbers, from 1
    pub no_header: bool,
    /// Quotation marks are data, and do not enclose cells
    pub no_quotes: bool,
}

impl TableOptions {
    /// The same options as the readers take them.
    pub fn for_reader(&self) -> kemeny_io::TableOptions {
        let Self { sheet, decimal, distinct_labels, separator, encoding, no_header, no_quotes } = self.clone();
        kemeny_io::TableOptions { sheet, decimal, distinct_labels, separator, encoding, no_header, no_quotes }
    }
}

/// What a matrix's numbers mean.
#[derive(Debug, Clone, Options)]
pub struct RuleOptions {
    /// Entries are weights or counts: divide each row by its sum
    #[option(alias = "normalise")]
    pub normalize: bool,
    /// Columns are the state left
    pub transpose: bool,
    /// Each edge goes both ways
    pub undirected: bool,
    /// What happens in a state with no way out: absorb (stay), restart (jump to any state) or drop (remove it)
    #[option(value = "RULE")]
    pub dead_ends: Option<DeadEnds>,
}

impl RuleOptions {
    /// The same options as the core takes them.
    pub fn rules(&self, exact: bool) -> Rules {
        let Self { normalize, transpose, undirected, dead_ends } = *self;
        Rules { normalize, transpose, undirected, dead_ends, exact }
    }
}

/// How a chain is read.
#[derive(Debug, Clone, Options)]
pub struct ChainOptions {
    /// A model's parameters, or a PRISM file's constants
    #[option(value = "A=1,B=2", alias = "const")]
    pub set: Constants,
    /// What the numbers mean.
    #[option(group)]
    pub rules: RuleOptions,
    /// What an ambiguous table is: edges, or a matrix with labels on both sides, the top, the left, or bare
    pub layout: Option<Layout>,
    /// Whether a last row and column that hold the sums of the others are a state to keep, or totals to drop
    #[option(value = "RULE")]
    pub totals: Option<Totals>,
    /// In an edge list, the column of the state left [default: from, or source]
    #[option(kind = Kind::Label)]
    pub from_column: Option<String>,
    /// In an edge list, the column of the state entered [default: to, or target]
    #[option(kind = Kind::Label)]
    pub to_column: Option<String>,
    /// In an edge list, the column of numbers [default: probability, weight or count]
    #[option(kind = Kind::Label)]
    pub weight_column: Option<String>,
    /// What a table may leave open.
    #[option(group)]
    pub table: TableOptions,
}

impl ChainOptions {
    /// The same options as the readers take them.
    pub fn reading(&self, exact: bool) -> Reading {
        Reading {
            rules: self.rules.rules(exact),
            keep_fractions: false,
            layout: self.layout,
            totals: self.totals,
            from_column: self.from_column.clone(),
            to_column: self.to_column.clone(),
            weight_column: self.weight_column.clone(),
            set: self.set.0.clone(),
            table: self.table.for_reader(),
        }
    }
}

impl Input<Chain> {
    pub(crate) fn chain(&self, reading: impl FnOnce() -> Reading, context: &Context) -> Result<Chain> {
        match self {
            Self::Given(chain) => Ok(chain.with_settings(context.settings.clone())),
            Self::File(path) => Origin::open_in(path, context)?.read_in(&reading(), context),
        }
    }
}

/// The chain that a command works on.
#[derive(Debug, Options)]
pub struct ChainInput {
    /// A matrix or edge list (CSV, TSV, text, xlsx, Parquet), a .mtx, .npy, .npz, .json or .prism file, model:NAME, or - for stdin
    #[option(required, command_line = Place::Positional, python = Place::Receiver)]
    pub chain: Input<Chain>,
    /// How a file is read. It does not apply to a chain that is given.
    #[option(group, heading = "Reading a chain", python = Place::Absent)]
    pub reading: ChainOptions,
}

impl From<Chain> for ChainInput {
    fn from(chain: Chain) -> Self {
        Self { chain: Input::Given(chain), reading: ChainOptions::default() }
    }
}

impl ChainInput {
    pub(crate) fn read(&self, context: &Context) -> Result<Chain> {
        self.read_like(&self.chain, context)
    }

    /// Another chain, read by the same options.
    pub(crate) fn read_like(&self, other: &Input<Chain>, context: &Context) -> Result<Chain> {
        other.chain(|| self.reading.reading(context.exact), context)
    }

    /// This chain, and then some others.
    pub(crate) fn read_with(&self, others: &[Input<Chain>], context: &Context) -> Result<Vec<Chain>> {
        [&self.chain].into_iter().chain(others).map(|input| self.read_like(input, context)).collect()
    }

    /// A number for each of the chain's states that an input lists.
    pub(crate) fn listed(
        &self,
        input: &Input<Values>,
        chain: &Chain,
        context: &Context,
    ) -> Result<Vec<Option<Number>>> {
        // What was said of the layout concerns the chain's own file.
        let table = kemeny_io::TableOptions {
            sheet: None,
            separator: None,
            no_header: false,
            ..self.reading.table.for_reader()
        };
        input.open(context)?.listed(chain.states(), &table, context)
    }

    /// The same with 0 for the states that are left out, if there is an input.
    pub(crate) fn values(
        &self,
        input: &Option<Input<Values>>,
        chain: &Chain,
        context: &Context,
    ) -> Result<Option<Vec<Number>>> {
        let Some(input) = input else { return Ok(None) };
        Ok(Some(super::values::or_zero(self.listed(input, chain, context)?)))
    }

    /// Whether it is at hand, and so small that its plain analyses take microseconds.
    pub(crate) fn is_small(&self) -> bool {
        let Input::Given(chain) = &self.chain else { return false };
        chain.size() <= FEW_STATES && !chain.is_exact() && chain.fitted().is_none()
    }

    /// Whether it is at hand and was fitted to data, so that its intervals take many draws.
    pub(crate) fn is_fitted(&self) -> bool {
        matches!(&self.chain, Input::Given(chain) if chain.fitted().is_some())
    }
}
