//! Recognising the header of an edge list by its columns' names.

use super::Row;
use crate::label;

/// Only this many of a header's first columns are looked at.
const MAX_COLUMNS: usize = 64;

/// Names of the columns for the state left and the state entered.
const ENDS: [(&str, &str); 9] = [
    ("from", "to"),
    ("fromstate", "tostate"),
    ("statefrom", "stateto"),
    ("source", "target"),
    ("source", "destination"),
    ("src", "dst"),
    ("origin", "destination"),
    ("state", "nextstate"),
    ("currentstate", "nextstate"),
];
/// Names that could also be the states of a small matrix, and so count only beside a column of weights.
pub(crate) const LIKELY_ENDS: [(&str, &str); 15] = [
    ("u", "v"),
    ("i", "j"),
    ("row", "col"),
    ("row", "column"),
    ("var1", "var2"),
    ("level0", "level1"),
    ("start", "end"),
    ("fromnode", "tonode"),
    ("prevstate", "state"),
    ("previousstate", "state"),
    ("state", "next"),
    ("current", "next"),
    ("prev", "next"),
    ("previous", "next"),
    ("previous", "current"),
];
/// Names of a column of weights, in order of preference.
pub(crate) const WEIGHTS: [&str; 11] =
    ["probability", "prob", "p", "weight", "count", "counts", "n", "frequency", "freq", "value", "percent"];

/// The columns of an edge list, counted from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EdgeColumns {
    /// The column of the state left.
    pub from: usize,
    /// The column of the state entered.
    pub to: usize,
    /// The column of probabilities or counts, if there is one.
    pub weight: Option<usize>,
}

/// The columns of an edge list, if these names head one.
pub fn edge_header<'a>(names: impl Iterator<Item = &'a str>) -> Option<EdgeColumns> {
    let names: Vec<String> = names.take(MAX_COLUMNS).map(label::name).collect();
    let column = |wanted: &str| names.iter().position(|name| name == wanted);
    let weight = WEIGHTS.into_iter().find_map(column);
    let likely = LIKELY_ENDS.iter().filter(|_| weight.or(column("x")).or(column("data")).is_some());
    ENDS.iter().chain(likely).find_map(|(from, to)| Some(EdgeColumns { from: column(from)?, to: column(to)?, weight }))
}

/// The columns of the state left and the state entered, if this row heads an edge list.
pub(crate) fn edge_columns(row: &Row) -> Option<(usize, usize)> {
    edge_header(row.cells()).map(|columns| (columns.from, columns.to))
}
