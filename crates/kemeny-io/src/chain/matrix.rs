//! Reading a matrix whose place in the file is known.

use foldhash::HashSet;
use kemeny::{Digits, Draft, Entry};

use super::layout::{counts_up, has_number, is_text, numbers_rows};
use super::{Parsed, Reading, margins, matching};
use crate::error::quoted;
use crate::table::{Numerals, Row, Rows, is_blank, looks_numeric, map_pieces};
use crate::{Error, Result, label, surroundings};

/// Rows are read in parallel in runs of about this many cells.
const RUN_CELLS: usize = 1 << 16;
/// In the header, marks a column of totals or remarks. No cell is padded, so none can be this.
pub(super) const PASSED_OVER: &str = " ";

pub(super) struct MatrixPlan<'a> {
    /// Each column's label, or nothing. With no header at all, columns are in the rows' order.
    pub header: Vec<&'a str>,
    /// The column of the rows' labels. Without one, rows are in the columns' order.
    pub label_column: Option<usize>,
    pub body: Vec<Row<'a>>,
    /// What has been left out so far.
    pub notices: Vec<String>,
}

impl<'a> MatrixPlan<'a> {
    pub fn row_label(&self, row: &Row<'a>) -> &'a str {
        self.label_column.map_or("", |column| row.get(column))
    }

    /// The columns that are states, with their labels.
    pub fn headings(&self) -> impl DoubleEndedIterator<Item = (usize, &'a str)> + Clone {
        self.header.iter().copied().enumerate().filter(|&(_, name)| !name.is_empty() && name != PASSED_OVER)
    }

    pub fn has_numbers(&self, column: usize) -> bool {
        self.body.iter().any(|row| looks_numeric(row.get(column)))
    }

    /// Refuses a column that is no state, unless it holds labels, remarks or the numbers of the rows.
    fn pass_over_column(&mut self, column: usize, size: usize) -> Result<()> {
        if Some(column) == self.label_column || self.header.get(column) == Some(&PASSED_OVER) {
            return Ok(());
        }
        let number = column + 1;
        let Some(row) = self.body.iter().find(|row| looks_numeric(row.get(column))) else {
            if let Some(remark) = self.body.iter().map(|row| row.get(column)).find(|cell| !is_blank(cell)) {
                self.notices.push(format!("passed over column {number}, which holds text such as {}", quoted(remark)));
            }
            return Ok(());
        };
        let is_before_states = self.headings().next().is_some_and(|(first, _)| column < first);
        if !(is_before_states && numbers_rows(&self.body, column)) {
            let message = format!("column {number} has a number but no state; the matrix has {size} states");
            return Err(Error::at(row.line, message));
        }
        if !counts_up(self.body.iter().map(|row| row.get(column))) {
            self.notices.push(format!("passed over column {number}, which numbers the rows"));
        }
        Ok(())
    }

    /// A row that stops short has zeros at its end, or has lost a cell.
    fn check_lengths(&mut self, length: usize, separator: u8) -> Result<()> {
        let Some(short) = self.body.iter().find(|row| row.len() < length && row.len() > 1) else { return Ok(()) };
        if separator == b' ' {
            let message =
                "the row is shorter than the others, and spaces do not show which cells are empty; write the zeros";
            return Err(Error::at(short.line, message));
        }
        self.notices
            .push(format!("line {} is shorter than the matrix; the cells missing at its end are 0", short.line));
        Ok(())
    }
}

/// The rows of one matrix. A header that a page break repeats is taken out, and any other is refused.
pub(super) fn one_table<'a>(
    header: Option<&Row>,
    rows: &[Row<'a>],
    label_column: Option<usize>,
    notices: &mut Vec<String>,
) -> Result<Vec<Row<'a>>> {
    let mut body: Vec<Row> = Vec::new();
    let mut repeats: Vec<Row> = Vec::new();
    let mut labels = HashSet::default();
    let mut page_labels = Vec::new();
    let mut height = 0;
    let names = header.map_or(0, |header| header.filled().filter(|(_, name)| !label::is_total(name)).count());
    for (at, row) in rows.iter().enumerate() {
        if header.is_some_and(|header| surroundings::repeats(row, header)) {
            repeats.push(*row);
            labels.extend(page_labels.drain(..));
            continue;
        }
        if height > 0 && (is_row_of_names(&rows[at..], label_column) || (height > 1 && heads_next_rows(&rows[at..]))) {
            return Err(surroundings::second_table(row.line));
        }
        body.push(*row);
        if !has_number(row) {
            continue;
        }
        height += 1;
        let label = label_column.map(|column| row.get(column));
        let starts_again = label.map_or(height > names, |label| labels.contains(label));
        if let Some(repeat) = repeats.last().filter(|_| starts_again) {
            return Err(surroundings::second_table(repeat.line));
        }
        page_labels.extend(label);
    }
    notices.extend(surroundings::page_breaks(&repeats));
    Ok(body)
}

/// Whether the first of these rows has only names where the next has numbers.
fn is_row_of_names(rows: &[Row], label_column: Option<usize>) -> bool {
    let [row, next, ..] = rows else { return false };
    let names = row.filled().filter(|&(column, cell)| {
        // R and aligned text leave the corner out.
        (Some(column) != label_column || row.len() < next.len()) && is_text(cell)
    });
    !has_number(row) && has_number(next) && names.count() > 1
}

/// Whether the first of these rows lists the labels of the next, as the header of numbered states does.
pub(super) fn heads_next_rows(rows: &[Row]) -> bool {
    let header = &rows[0];
    let lists_labels = || (1..header.extent()).all(|at| rows.get(at).is_some_and(|row| row.get(0) == header.get(at)));
    let has_corner = || header.get(0).is_empty() || is_text(header.get(0));
    header.extent() > 2 && header.get(1) != header.get(2) && !header.get(1).is_empty() && lists_labels() && has_corner()
}

pub(super) fn read<E: Entry>(pieces: &[Rows], mut plan: MatrixPlan, reading: &Reading) -> Result<Parsed<E>> {
    margins::trim(&mut plan, reading.totals)?;
    let (labels, columns) = matching::states(&mut plan, reading.table.distinct_labels)?;
    let size = labels.len();
    let width = plan.body.iter().map(Row::extent).max().unwrap_or(0);
    let state_of = |column: usize| columns.get(column).copied().flatten();
    for column in (0..width).filter(|&column| state_of(column).is_none()) {
        plan.pass_over_column(column, size)?;
    }
    let separator = pieces[0].separator();
    let states_end = columns.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
    plan.check_lengths(if separator == b' ' { width } else { states_end }, separator)?;
    let lines: Vec<usize> = plan.body.iter().map(|row| row.line).collect();
    let first_line = lines.first().copied().unwrap_or(0);
    let numerals = Numerals::settle(pieces, reading.table.decimal, |line, column| {
        line >= first_line && state_of(column).is_some()
    })?;

    let run_rows = (RUN_CELLS / size.max(1)).max(1);
    let runs: Vec<(usize, &[Row])> = (0..).step_by(run_rows).zip(plan.body.chunks(run_rows)).collect();
    let parts = map_pieces(&runs, |&(first, rows)| {
        let mut numerals = numerals;
        let mut ends = Vec::new();
        let mut targets = Vec::new();
        let mut weights = Vec::new();
        for (from, row) in (first..).zip(rows) {
            for (to, cell) in columns.iter().zip(row.cells()).filter(|&(_, cell)| cell != "0" && !is_blank(cell)) {
                let Some(to) = *to else { continue };
                weights.push(numerals.weight::<E>(cell, row.line, labels.get(from), labels.get(to as usize))?);
                targets.push(to);
            }
            ends.push(targets.len());
        }
        Ok((numerals.digits, ends, targets, weights))
    })?;
    let mut digits = Digits::default();
    let mut starts = vec![0];
    let mut targets = Vec::new();
    let mut weights = Vec::new();
    for (part_digits, ends, part_targets, part_weights) in parts {
        digits = digits.merge(part_digits);
        starts.extend(ends.into_iter().map(|end| targets.len() + end));
        targets.extend(part_targets);
        weights.extend(part_weights);
    }
    starts.resize(size + 1, targets.len());
    let draft = Draft::from_compressed_rows(labels.to_states()?, starts, targets, weights)?;
    Ok(Parsed { draft, digits: Some(digits), lines, notices: plan.notices, is_unweighted: false })
}
