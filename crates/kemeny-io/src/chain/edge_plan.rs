//! Giving the columns of an edge list their roles.

use super::layout::{counts_up, has_number, is_text};
use super::{Layout, Reading};
use crate::error::{listed, quoted};
use crate::surroundings::{self, is_unnamed};
use crate::table::{LIKELY_ENDS, MAX_PREAMBLE, Row, WEIGHTS, edge_columns, looks_numeric};
use crate::{Error, Result, label};

/// Columns of numbers that are not weights.
const ASIDES: [&str; 10] = ["id", "edgeid", "index", "key", "year", "month", "date", "time", "timestamp", "step"];

pub(super) struct EdgePlan<'a> {
    pub from: usize,
    pub to: usize,
    /// Without one, each row counts once.
    pub weight: Option<usize>,
    /// No row may have cells past this.
    pub width: usize,
    pub first_line: usize,
    pub titles: Vec<Row<'a>>,
    header: Option<Row<'a>>,
    pub notices: Vec<String>,
}

impl<'a> EdgePlan<'a> {
    /// For the header at this place among the first rows, which names the two ends.
    pub fn named(rows: &[Row<'a>], at: usize, ends: (usize, usize)) -> Result<Self> {
        let mut plan = Self::new(rows, Some(at), at + 1, ends);
        plan.find_weight(&rows[at + 1..])?;
        plan.finish()
    }

    /// For columns that the options choose.
    pub fn chosen(rows: &[Row<'a>], reading: &Reading) -> Result<Self> {
        let choices = [&reading.from_column, &reading.to_column, &reading.weight_column];
        let names: Vec<&str> = choices.into_iter().flatten().map(String::as_str).filter(|name| is_name(name)).collect();
        let start = if reading.table.no_header { 0 } else { first_row(rows, &names) };
        let top = &rows[start];
        let usual = edge_columns(top).filter(|_| !reading.table.no_header);
        let column = |choice: &Option<String>| choice.as_deref().map(|name| find_column(top, name)).transpose();
        if let Some(name) = names.first().filter(|_| reading.table.no_header) {
            return Err(Error::new(format!("with `no_header`, a column is a number from 1, not {}", quoted(name))));
        }
        let ends = match (column(&reading.from_column)?, column(&reading.to_column)?, usual) {
            (Some(from), Some(to), _) => (from, to),
            (from, to, Some(usual)) => (from.unwrap_or(usual.0), to.unwrap_or(usual.1)),
            (None, None, None) => (0, 1),
            _ => return Err(column_fault(top, "give both `from_column` and `to_column`")),
        };
        let weight = column(&reading.weight_column.clone().filter(|name| !name.is_empty()))?;
        if ends.0 == ends.1 || weight == Some(ends.0) || weight == Some(ends.1) {
            return Err(column_fault(top, "`from_column`, `to_column` and `weight_column` must be different columns"));
        }
        let is_known_header = usual.is_some() || !names.is_empty();
        let has_header = is_known_header || (!reading.table.no_header && may_be_header(&rows[start..], ends));
        let first = start + usize::from(has_header);
        let mut plan = Self::new(rows, has_header.then_some(start), first, ends);
        if has_header && !is_known_header {
            plan.notices.push(format!("took line {} as the header; if it is a transition, use `no_header`", top.line));
        }
        plan.weight = weight;
        if reading.weight_column.is_none() {
            plan.find_weight(&rows[first..])?;
        }
        if usual.is_none() && reading.from_column.is_none() {
            plan.notices.push("read the first two columns as from and to".into());
        }
        plan.finish()
    }

    /// For rows of from, to and perhaps a weight, which begin at `first`, with no header that says so.
    pub fn unnamed(rows: &[Row<'a>], mut header: Option<usize>, mut first: usize, reading: &Reading) -> Result<Self> {
        let is_given = reading.layout == Some(Layout::Edges);
        let top = &rows[first];
        if header.is_none() && !reading.table.no_header && top.extent() == 2 && rows.len() > first + 1 {
            if names_two_ends(top, &rows[first + 1]) {
                header = Some(first);
                first += 1;
            } else if !is_given && may_be_header(&rows[first..], (0, 1)) {
                let message =
                    "this row may be a header or a transition; give `from_column` and `to_column`, or `no_header`";
                return Err(column_fault(top, message));
            }
        }
        let mut plan = Self::new(rows, header, first, (0, 1));
        let top = &rows[first];
        plan.weight = (top.extent() > 2 || plan.header.is_some_and(|header| header.extent() > 2)).then_some(2);
        plan.width = 2 + usize::from(plan.weight.is_some());
        let roles = if plan.weight.is_some() { "from, to and weight" } else { "from, to" };
        match plan.header {
            Some(header) if !is_given && !suits_edges(&header, top) => {
                return Err(neither_table(&header, "this is neither a matrix nor an edge list"));
            }
            Some(header) => {
                plan.notices.push(format!("read the columns {} as {roles}", listed(header.cells().take(plan.width))))
            }
            None => plan.notices.push(format!("read the columns as {roles}")),
        }
        plan.finish()
    }

    /// With the header and the first transition at these places among the rows.
    fn new(rows: &[Row<'a>], header: Option<usize>, first: usize, (from, to): (usize, usize)) -> Self {
        let start = header.unwrap_or(first);
        Self {
            from,
            to,
            weight: None,
            width: rows[start].extent(),
            first_line: rows[start].line + usize::from(header.is_some()),
            titles: rows[..start].to_vec(),
            header: header.map(|at| rows[at]),
            notices: Vec::new(),
        }
    }

    fn other_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.width).filter(|&column| column != self.from && column != self.to && Some(column) != self.weight)
    }

    fn heading(&self, column: usize) -> String {
        self.header.map_or_else(|| (column + 1).to_string(), |header| header.get(column).into())
    }

    /// The weights are the column that is called so, or else the only other one with numbers.
    fn find_weight(&mut self, body: &[Row]) -> Result<()> {
        let called = |wanted: &&str| self.other_columns().find(|&column| label::name(&self.heading(column)) == *wanted);
        self.weight = WEIGHTS.iter().find_map(called);
        if self.weight.is_some() {
            return Ok(());
        }
        let mut numeric = Vec::new();
        for column in self.other_columns() {
            let heading = self.heading(column);
            if !is_unnamed(&heading) && !is_aside(&heading) && body.iter().any(|row| looks_numeric(row.get(column))) {
                numeric.push((column, quoted(&heading)));
            }
        }
        match &numeric[..] {
            [] => {}
            [(column, heading)] => {
                self.weight = Some(*column);
                self.notices.push(format!("took the column {heading} as the weights"));
            }
            [(_, first), (_, second), ..] => {
                let message = format!("{first} and {second} could both be the weights; choose with `weight_column`");
                return Err(Error::at(self.start_line(), message));
            }
        }
        Ok(())
    }

    fn start_line(&self) -> usize {
        self.header.map_or(self.first_line, |header| header.line)
    }

    /// Accounts for the rows above and the columns that have no role.
    fn finish(mut self) -> Result<Self> {
        let is_edge = |row: &&Row| {
            let has_ends = !row.get(self.from).is_empty() && !row.get(self.to).is_empty();
            has_ends && row.extent() <= self.width && self.weight.is_some_and(|column| looks_numeric(row.get(column)))
        };
        if let Some(row) = self.titles.iter().find(is_edge) {
            return Err(surroundings::data_above(row, self.start_line()));
        }
        self.notices.extend(surroundings::titles(&self.titles, self.start_line())?);
        let mut unused: Vec<String> = self.other_columns().map(|column| self.heading(column)).collect();
        // A first column with no name numbers the rows.
        if self.other_columns().next() == Some(0) && is_unnamed(&unused[0]) {
            unused.remove(0);
        }
        if !unused.is_empty() {
            let noun = if unused.len() == 1 { "column" } else { "columns" };
            self.notices.push(format!("passed over the {noun} {}", listed(unused.iter().map(String::as_str))));
        }
        Ok(self)
    }

    /// Whether a row is the header over again.
    #[inline]
    pub fn is_header(&self, row: &Row) -> bool {
        let Some(header) = &self.header else { return false };
        let is_same = |column: usize| row.get(column).eq_ignore_ascii_case(header.get(column));
        is_same(self.from) && (0..row.len().max(header.len())).all(is_same)
    }

    #[inline]
    pub fn is_too_wide(&self, row: &Row) -> bool {
        row.len() > self.width && row.extent() > self.width
    }
}

/// The refusal of a table under this header, with the reason why it is no matrix.
pub(super) fn neither_table(header: &Row, reason: &str) -> Error {
    let message = format!(
        "{reason}; a matrix is square, and an edge list has the columns from, to and probability, or those that \
         `from_column`, `to_column` and `weight_column` name"
    );
    column_fault(header, &message)
}

fn column_fault(header: &Row, message: &str) -> Error {
    Error::at(header.line, format!("{message}. The columns are {}", listed(header.cells().take(header.extent()))))
}

fn is_aside(heading: &str) -> bool {
    ASIDES.contains(&label::name(heading).as_str())
}

fn is_name(choice: &str) -> bool {
    !choice.is_empty() && choice.parse::<usize>().is_err()
}

/// The columns that have this name as it is spelt, or else in any letter case.
fn columns_called(header: &Row, name: &str) -> Vec<usize> {
    let mut columns: Vec<usize> =
        (0..header.len()).filter(|&column| label::folded(header.get(column)) == label::folded(name)).collect();
    if columns.iter().any(|&column| header.get(column) == name) {
        columns.retain(|&column| header.get(column) == name);
    }
    columns
}

fn find_column(header: &Row, choice: &str) -> Result<usize> {
    let columns = match choice.parse::<usize>() {
        Ok(number) if (1..=header.extent()).contains(&number) => vec![number - 1],
        Ok(_) => Vec::new(),
        Err(_) => columns_called(header, choice),
    };
    match columns[..] {
        [column] => Ok(column),
        [] => Err(column_fault(header, &format!("there is no column {}", quoted(choice)))),
        _ => Err(column_fault(header, &format!("two columns are called {}; give its number", quoted(choice)))),
    }
}

/// The first row below any titles: the one with these names or the usual ones, or else the first full one.
fn first_row(rows: &[Row], names: &[&str]) -> usize {
    let preamble = &rows[..rows.len().min(MAX_PREAMBLE)];
    let has_names = |row: &Row| !names.is_empty() && names.iter().all(|name| !columns_called(row, name).is_empty());
    let full = preamble.iter().map(|row| row.filled().count()).max().unwrap_or(0).min(3);
    preamble
        .iter()
        .position(has_names)
        .or_else(|| preamble.iter().position(|row| edge_columns(row).is_some()))
        .or_else(|| preamble.iter().position(|row| row.extent() >= full))
        .unwrap_or(0)
}

/// Whether the first row has no number, and no state that occurs below it.
fn may_be_header(rows: &[Row], (from, to): (usize, usize)) -> bool {
    let ends = [rows[0].get(from), rows[0].get(to)];
    let shares_state = |row: &Row| ends.contains(&row.get(from)) || ends.contains(&row.get(to));
    !has_number(&rows[0]) && !rows[1..].iter().any(|row| shares_state(row) && !surroundings::repeats(row, &rows[0]))
}

/// Whether two cells are names for an edge's ends that could also be states, as `u` and `v` or `node1` and `node2`.
fn names_two_ends(row: &Row, next: &Row) -> bool {
    let first = label::name(row.get(0));
    let second = label::name(row.get(1));
    let is_numbered = |word: &&str| {
        first == format!("{word}1") && second == format!("{word}2") && !next.get(0).to_lowercase().starts_with(word)
    };
    LIKELY_ENDS.contains(&(&first, &second)) || ["node", "vertex", "site", "state"].iter().any(is_numbered)
}

/// Whether a header with other names than the usual leaves no doubt that its columns are from, to and weight.
fn suits_edges(header: &Row, first: &Row) -> bool {
    let third = header.get(2);
    if header.extent() > 3 || is_aside(third) {
        return false;
    }
    let has_named_states = is_text(first.get(0)) && is_text(first.get(1)) && looks_numeric(first.get(2));
    has_named_states
        || WEIGHTS.contains(&label::name(third).as_str())
        || names_two_ends(header, first)
        || (label::name(header.get(0)).starts_with("from") && label::name(header.get(1)).starts_with("to"))
        || counts_up(header.cells())
}
