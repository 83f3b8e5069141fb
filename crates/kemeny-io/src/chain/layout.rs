//! Finding the table within a file: whether it is a matrix or an edge list, and where its labels are.

use super::edge_plan::EdgePlan;
use super::matrix::MatrixPlan;
use super::{Reading, by_labels, by_shape};
use crate::table::{MAX_PREAMBLE, Row, Rows, edge_columns, is_blank, looks_numeric};
use crate::{Error, Result, label};

/// How many rows below any preamble an edge list's columns are judged by.
const SAMPLE_ROWS: usize = 1000;

/// What a table is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// A row for each transition.
    Edges,
    /// A matrix with labels above and on the left.
    Both,
    /// A matrix with labels above.
    Top,
    /// A matrix with labels on the left.
    Left,
    /// A matrix with no labels.
    Bare,
}

impl std::str::FromStr for Layout {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "edges" => Ok(Self::Edges),
            "both" => Ok(Self::Both),
            "top" => Ok(Self::Top),
            "left" => Ok(Self::Left),
            "bare" => Ok(Self::Bare),
            _ => Err(Error::new(format!("the layout is edges, both, top, left or bare, not '{name}'"))),
        }
    }
}

pub(super) enum Plan<'a> {
    Edges(EdgePlan<'a>),
    Matrix(MatrixPlan<'a>),
}

pub(super) fn find<'a>(pieces: &'a [Rows], reading: &Reading) -> Result<Plan<'a>> {
    let given = reading.layout;
    let may_have_header = !reading.table.no_header;
    if !may_have_header && matches!(given, Some(Layout::Both | Layout::Top)) {
        return Err(Error::new("`layout` puts labels above the matrix, and `no_header` says that there are none"));
    }
    let may_be_edges = matches!(given, None | Some(Layout::Edges));
    let head: Vec<Row> = pieces.iter().flat_map(Rows::iter).take(MAX_PREAMBLE + SAMPLE_ROWS).collect();
    if reading.from_column.is_some() || reading.to_column.is_some() || reading.weight_column.is_some() {
        if !may_be_edges {
            let message =
                "`layout` says that this is a matrix, which has no `from_column`, `to_column` or `weight_column`";
            return Err(Error::new(message));
        }
        return EdgePlan::chosen(&head, reading).map(Plan::Edges);
    }
    if may_be_edges && may_have_header {
        for at in 0..head.len().min(MAX_PREAMBLE) {
            if let Some(ends) = edge_columns(&head[at])
                && !heads_matrix(&head[at..], ends)
                && !(pieces[0].separator() == b' ' && is_sentence(&head[at..]))
            {
                return EdgePlan::named(&head, at, ends).map(Plan::Edges);
            }
        }
    }
    let rows: Vec<Row> = pieces.iter().flat_map(Rows::iter).collect();
    if may_have_header
        && matches!(given, None | Some(Layout::Both))
        && let Some(plan) = by_labels::find(&rows, given.is_some())?
    {
        return Ok(Plan::Matrix(plan));
    }
    by_shape::find(&rows, reading)
}

/// Whether two headings that would suit an edge list, such as source and target, are states.
fn heads_matrix(rows: &[Row], (from, to): (usize, usize)) -> bool {
    let is_state = |column: usize| {
        let holds_numbers = rows[1..].iter().all(|row| is_blank(row.get(column)) || looks_numeric(row.get(column)));
        holds_numbers && rows[1..].iter().any(|row| row.get(0) == rows[0].get(column))
    };
    is_state(from) || is_state(to)
}

/// Whether the first of these rows, split at its spaces, has more words than any header of the rest would.
fn is_sentence(rows: &[Row]) -> bool {
    rows.len() > 1 && rows[1..].iter().all(|row| rows[0].len() > row.len() + 1)
}

pub(super) fn is_text(cell: &str) -> bool {
    !is_blank(cell) && !looks_numeric(cell)
}

pub(super) fn has_number(row: &Row) -> bool {
    row.cells().any(looks_numeric)
}

/// Whether the cells are 0, 1, … or 1, 2, …, perhaps after the letters that R and spreadsheets put there.
pub(crate) fn counts_up<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let number = |cell: &str| {
        let cell = label::of_cell(cell);
        ["V", "X", "Column", "column_", "[,", "["]
            .iter()
            .fold(&*cell, |cell, prefix| cell.trim_start_matches(prefix))
            .trim_end_matches([',', ']'])
            .parse::<usize>()
    };
    [0, 1].into_iter().any(|first| cells.clone().zip(first..).all(|(cell, expected)| number(cell) == Ok(expected)))
}

/// The whole number that a label is, even as an amount such as `$5`.
pub(super) fn whole_number(cell: &str) -> Option<i64> {
    let cell = label::of_cell(cell);
    let amount = || cell.trim_matches(|letter: char| letter == '$' || letter == ' ' || !letter.is_ascii()).parse().ok();
    cell.parse().ok().or_else(|| amount().filter(|_| looks_numeric(&cell)))
}

/// Whether the cells are whole numbers, each greater than the last.
pub(super) fn increases<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let numbers: Option<Vec<i64>> = cells.map(whole_number).collect();
    numbers.is_some_and(|numbers| numbers.is_sorted_by(|a, b| a < b))
}

/// Whether a column holds row numbers, which filtering and sorting may have left with gaps and out of order.
pub(super) fn numbers_rows(body: &[Row], column: usize) -> bool {
    let numbers: Option<foldhash::HashSet<i64>> = body.iter().map(|row| whole_number(row.get(column))).collect();
    numbers.is_some_and(|numbers| numbers.len() == body.len())
}
