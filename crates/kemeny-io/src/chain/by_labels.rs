//! Finding a matrix by a row and a column that hold the same labels, whatever surrounds them.

use foldhash::{HashSet, HashSetExt};

use super::layout::{counts_up, increases, is_text};
use super::matrix::{MatrixPlan, heads_next_rows, one_table};
use crate::surroundings::{self, is_row_of_numbers, is_unnamed};
use crate::table::{MAX_PREAMBLE, Row, is_blank, looks_numeric};
use crate::{Error, Result, label};

/// A row is no header if none of this many first cells is a row's label.
const PROBED_CELLS: usize = 40;
/// A state's column must show something other than text within this many rows below the header.
const PROBED_ROWS: usize = 8;

/// A row and a column that share labels.
struct Candidate<'a> {
    /// The header's place among the rows.
    at: usize,
    label_column: usize,
    corner: &'a str,
    /// Each column's label, or nothing.
    header: Vec<&'a str>,
    /// The columns' labels that are rows' labels too.
    matched: HashSet<&'a str>,
    is_corner_a_label: bool,
}

pub(super) fn find<'a>(rows: &[Row<'a>], is_given: bool) -> Result<Option<MatrixPlan<'a>>> {
    let Some(Candidate { at, label_column, header, .. }) = best_candidate(rows, is_given) else { return Ok(None) };
    let names = &header[1..];
    let could_be_bare = !is_given
        && names.iter().all(|name| !is_text(name))
        && !counts_up(names.iter().copied())
        && (0..).zip(&rows[at..]).all(|(diagonal, row)| is_blank(row.get(diagonal)));
    if could_be_bare {
        let message = "this row may be labels, or the first of a matrix whose diagonal is empty; use `layout=both` or `layout=bare`";
        return Err(Error::at(rows[at].line, message));
    }
    let label_column = Some(label_column);
    let mut notices = surroundings::titles(&rows[..at], rows[at].line)?;
    let body = one_table(Some(&rows[at]), &rows[at + 1..], label_column, &mut notices)?;
    Ok(Some(MatrixPlan { header, label_column, body, notices }))
}

fn best_candidate<'a>(rows: &[Row<'a>], is_given: bool) -> Option<Candidate<'a>> {
    let width = rows.iter().map(Row::extent).max().unwrap_or(0);
    let first_filled = rows.iter().filter(|row| row.len() > 1).filter_map(|row| row.filled().next());
    let first = first_filled.map(|(column, _)| column).min().unwrap_or(0);
    // The table is no longer than it is wide, but for titles, totals and states that nothing enters.
    let sample = &rows[..rows.len().min(2 * width + MAX_PREAMBLE)];
    let mut best: Option<Candidate> = None;
    let mut columns = vec![first, first + 1, width.saturating_sub(1), width.saturating_sub(2)];
    // Each time that pandas saves a table, it adds a column of row numbers.
    if sample.iter().take(MAX_PREAMBLE).any(|row| row.get(1).starts_with("Unnamed: ")) {
        columns.push(2);
    }
    for column in columns {
        let labels: Vec<String> = sample.iter().map(|row| key(row.get(column))).collect();
        for at in 0..sample.len().saturating_sub(1).min(MAX_PREAMBLE) {
            // Once a table has had a row, a better header is that of another table.
            if best.as_ref().is_some_and(|best| at > best.at + 1 && is_data(&sample[at - 1], best)) {
                break;
            }
            let Some(candidate) = Candidate::new(sample, at, column, &labels) else { continue };
            let is_convincing = if candidate.matched.iter().all(|name| looks_numeric(name)) {
                candidate.has_numbered_states(sample, column == first, is_given)
            } else {
                candidate.has_named_states(sample)
            };
            if is_convincing && best.as_ref().is_none_or(|best| candidate.matched.len() > best.matched.len()) {
                best = Some(candidate);
            }
        }
    }
    best
}

fn is_data(row: &Row, table: &Candidate) -> bool {
    table.matched.contains(row.get(table.label_column)) || is_row_of_numbers(row)
}

impl<'a> Candidate<'a> {
    /// Nothing, unless a third of this row's cells are among the `labels` of the rows below.
    fn new(rows: &[Row<'a>], at: usize, label_column: usize, labels: &[String]) -> Option<Self> {
        let mut below = HashSet::with_capacity(rows.len());
        let own_corner = Some(rows[at].get(label_column)).filter(|corner| !looks_numeric(corner));
        for (row, label) in rows.iter().zip(labels).skip(at + 1) {
            // Another table's corner is no state.
            if Some(row.get(label_column)) != own_corner || !is_later_header(row, &rows[at]) {
                below.insert(label.as_str());
            }
        }
        let is_row_label = |cell: &str| !cell.is_empty() && below.contains(key(cell).as_str());
        let mut header: Vec<&str> = rows[at].cells().map(|cell| if is_unnamed(cell) { "" } else { cell }).collect();
        // R and aligned text leave the corner out.
        if label_column == 0 && rows[at].len() + 1 == rows[at + 1].len() && is_row_label(rows[at].get(0)) {
            header.insert(0, "");
        }
        let corner = header.get_mut(label_column).map_or("", std::mem::take);
        // R puts an X before a name that is a number.
        let bare = |cell: &'a str| cell.strip_prefix('X').filter(|rest| looks_numeric(rest) && is_row_label(rest));
        if header.iter().all(|&cell| cell.is_empty() || bare(cell).is_some()) {
            for cell in header.iter_mut() {
                *cell = bare(cell).unwrap_or("");
            }
        }
        let names = header.iter().copied().filter(|name| !name.is_empty());
        // Most rows are numbers, which their first few cells show.
        if !names.clone().take(PROBED_CELLS).any(is_row_label) {
            return None;
        }
        let matched: HashSet<&str> = names.clone().filter(|name| is_row_label(name)).collect();
        if 3 * matched.len() < names.count() {
            return None;
        }
        Some(Self { at, label_column, corner, header, matched, is_corner_a_label: is_row_label(corner) })
    }

    fn has_named_states(&self, rows: &[Row]) -> bool {
        let below = &rows[self.at + 1..];
        let heads_numbers = |column: usize| below.iter().take(PROBED_ROWS).any(|row| !is_text(row.get(column)));
        let mut columns = self.header.iter().enumerate().filter(|(_, name)| self.matched.contains(*name));
        !self.is_corner_a_label && columns.all(|(column, _)| heads_numbers(column))
    }

    /// Numbers match by chance, so more is asked of them than of names.
    fn has_numbered_states(&self, rows: &[Row], is_first_column: bool, is_given: bool) -> bool {
        let above = &rows[..self.at];
        let below = &rows[self.at + 1..];
        let is_first_of_numbers = above.iter().all(|row| row.cells().filter(|cell| looks_numeric(cell)).count() < 2);
        if !is_given && (looks_numeric(self.corner) || !is_first_of_numbers) {
            return false;
        }
        let names: Vec<&str> = self.header.iter().copied().filter(|name| !name.is_empty()).collect();
        let is_distinct = names.iter().collect::<HashSet<_>>().len() == names.len();
        let is_ordered = names.len() > 1
            && increases(names.iter().copied())
            && increases(below.iter().map(|row| row.get(self.label_column)));
        let is_lone_state = names.len() == 1 && is_first_column && below[0].filled().count() > 1;
        let is_square_pair = names.len() == 2 && below.len() == 2 && names.iter().any(|name| is_text(name));
        let is_labelled = |(at, row): (usize, &Row)| {
            let is_header = surroundings::repeats(row, &rows[self.at]) || heads_next_rows(&below[at..]);
            !row.get(self.label_column).is_empty() || row.filled().count() < 2 || is_header
        };
        (self.matched.len() > 1 || is_ordered || is_square_pair || is_lone_state)
            && (is_first_column || self.matched.len() == names.len())
            && is_distinct
            && below.iter().enumerate().all(is_labelled)
    }
}

fn is_later_header(row: &Row, header: &Row) -> bool {
    surroundings::repeats(row, header) || !row.cells().any(looks_numeric)
}

/// What a row's and a column's label must share to be looked at as the same.
fn key(cell: &str) -> String {
    label::folded(&label::of_cell(cell))
}
