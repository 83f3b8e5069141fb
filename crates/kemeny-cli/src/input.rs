//! The options that say what to read, and how.

use std::path::{Path, PathBuf};

use clap::Args;
use kemeny::{Chain, DeadEnds, Number, Rules, Start};
use kemeny_io::{DecimalMark, Layout, Origin, Reading, Source, TableOptions};

use crate::{Result, Session};

pub const CHAIN_HELP: &str = "A matrix or edge list (CSV, TSV, text, xlsx), a .mtx, .npy, .npz, .json or .prism file, model:NAME, or - for stdin";

#[derive(Args)]
#[command(next_help_heading = "Reading the chain")]
pub struct ChainOptions {
    #[command(flatten)]
    set: Constants,
    /// Entries are weights or counts: divide each row by its sum
    #[arg(long, alias = "normalise")]
    normalize: bool,
    /// Columns are the state left
    #[arg(long)]
    transpose: bool,
    /// Each edge goes both ways
    #[arg(long)]
    undirected: bool,
    /// What happens in a state with no way out: absorb (stay), restart (jump to any state) or drop (remove it)
    #[arg(long, value_name = "RULE")]
    dead_ends: Option<DeadEnds>,
    /// What an ambiguous table is: edges, or a matrix with labels on both sides, the top, the left, or bare
    #[arg(long)]
    layout: Option<Layout>,
    #[command(flatten)]
    table: TableArguments,
}

#[derive(Args)]
pub struct Constants {
    /// A model's parameters, or a PRISM file's constants
    #[arg(long, visible_alias = "const", value_name = "A=1,B=2", value_parser = assignments)]
    set: Vec<Vec<(String, String)>>,
}

impl Constants {
    pub fn all(&self) -> Vec<(String, String)> {
        self.set.concat()
    }
}

/// A comma with no name after it belongs to a formula.
fn assignments(list: &str) -> std::result::Result<Vec<(String, String)>, String> {
    let mut pairs: Vec<(String, String)> = Vec::new();
    for item in list.split(',') {
        let is_open = pairs.last().is_some_and(|(_, value)| value.matches('(').count() > value.matches(')').count());
        match (item.split_once('='), pairs.last_mut()) {
            (_, Some((_, value))) if is_open => value.extend([",", item]),
            (Some((name, value)), _) => pairs.push((name.trim().into(), value.trim().into())),
            _ => return Err(format!("'{item}' is not NAME=VALUE")),
        }
    }
    Ok(pairs)
}

#[derive(Args)]
pub struct TableArguments {
    /// The sheet of a workbook
    #[arg(long, global = true, value_name = "NAME")]
    sheet: Option<String>,
    /// The decimal mark, where the numbers leave it open: point or comma
    #[arg(long, global = true, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// Labels that differ only in letter case are different states
    #[arg(long, global = true)]
    distinct_labels: bool,
}

impl TableArguments {
    pub fn options(&self) -> TableOptions {
        TableOptions { sheet: self.sheet.clone(), decimal: self.decimal, distinct_labels: self.distinct_labels }
    }
}

impl ChainOptions {
    pub fn reading(&self, session: &Session) -> Reading {
        let Self { normalize, transpose, undirected, dead_ends, layout, .. } = *self;
        let rules = Rules { normalize, transpose, undirected, dead_ends, exact: session.common.exact };
        Reading { rules, keep_fractions: false, layout, set: self.set.all(), table: self.table.options() }
    }

    pub fn read(&self, path: &Path, session: &Session) -> Result<Chain> {
        read_chain(path, &self.reading(session), session)
    }

    /// A number for each state that a file lists, if one is named.
    pub fn listed(&self, path: Option<&Path>, chain: &Chain) -> Result<Option<Vec<Option<Number>>>> {
        let options = TableOptions { sheet: None, ..self.table.options() };
        Ok(path.map(|path| kemeny_io::read_values(&Source::open(path)?, chain.states(), &options)).transpose()?)
    }

    /// The same, with 0 for the states that it leaves out.
    pub fn values(&self, path: Option<&Path>, chain: &Chain) -> Result<Option<Vec<Number>>> {
        Ok(self.listed(path, chain)?.map(or_zero))
    }
}

pub fn or_zero(values: Vec<Option<Number>>) -> Vec<Number> {
    values.into_iter().map(|value| value.unwrap_or(0.0.into())).collect()
}

pub fn read_chain(path: &Path, reading: &Reading, session: &Session) -> Result<Chain> {
    session.read(&Origin::open(path)?, reading)
}

#[derive(Args)]
pub struct StartOptions {
    /// The state to start in
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    pub start: Option<String>,
    /// A distribution to start from, as two columns: state and probability
    #[arg(long, value_name = "FILE", conflicts_with = "start")]
    pub initial: Option<PathBuf>,
}

impl StartOptions {
    pub fn is_given(&self) -> bool {
        self.start.is_some() || self.initial.is_some()
    }

    pub fn resolve(&self, chain: &Chain, options: &ChainOptions, session: &Session) -> Result<Option<Start>> {
        if let Some(label) = &self.start {
            return Ok(Some(chain.states().find(label)?.into()));
        }
        let start = options.values(self.initial.as_deref(), chain)?.map(Start::Law);
        session.notify("--initial", start.as_ref().and_then(Start::notice).as_slice());
        Ok(start)
    }
}

pub fn find_all(chain: &Chain, labels: &[String]) -> Result<Vec<usize>> {
    Ok(labels.iter().map(|label| chain.states().find_set(label)).collect::<kemeny::Result<Vec<_>>>()?.concat())
}

/// The items of `a,b,"c,d"`.
pub fn split_list(list: &str) -> Result<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).trim(csv::Trim::All).from_reader(list.as_bytes());
    Ok(reader.records().next().transpose()?.iter().flatten().map(String::from).collect())
}

/// A whole number, which may be written `1e9` or `1_000`.
pub fn count<T: std::str::FromStr>(text: &str) -> std::result::Result<T, String> {
    let digits = text.replace('_', "").parse::<Number>().ok().and_then(|number| number.to_string().parse().ok());
    digits.ok_or_else(|| "this must be a whole number from 0 to 1e19".into())
}
