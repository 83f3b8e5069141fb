//! Reading a matrix whose place in the file is known.

use std::borrow::Cow;

use foldhash::HashMap;
use kemeny::{Digits, Draft, Entry, Labels};

use super::Parsed;
use super::layout::counts_up;
use crate::error::quoted;
use crate::table::{Numerals, Row, Rows, is_blank, is_sum, looks_numeric, map_pieces};
use crate::{Error, Result, TableOptions, label};

/// Rows are read in parallel in runs of about this many cells.
const RUN_CELLS: usize = 1 << 16;
/// The most rows without numbers that get a notice each.
const MOST_NOTES: usize = 5;

pub(super) struct MatrixPlan<'a> {
    /// Each column's label, or nothing. With no header at all, columns are in the rows' order.
    pub header: Vec<&'a str>,
    /// The column of the rows' labels. Without one, rows are in the columns' order.
    pub label_column: Option<usize>,
    pub body: Vec<Row<'a>>,
}

impl<'a> MatrixPlan<'a> {
    pub fn numbered(label_column: Option<usize>, body: &[Row<'a>]) -> Self {
        Self { header: Vec::new(), label_column, body: body.to_vec() }
    }

    fn row_label(&self, row: &Row<'a>) -> &'a str {
        self.label_column.map_or("", |column| row.get(column))
    }

    fn has_numbers(&self, column: usize) -> bool {
        self.body.iter().any(|row| looks_numeric(row.get(column)))
    }

    /// Takes out what stands in and around a table without being part of it: units, notes, totals and remarks.
    fn tidy(&mut self, notices: &mut Vec<String>) {
        let is_heading = |cell: &str| self.header.iter().any(|name| label::folded(name) == label::folded(cell));
        let is_row = |row: &Row| {
            let has_entries =
                row.filled().any(|(column, cell)| Some(column) != self.label_column && looks_numeric(cell));
            has_entries
                || (!self.row_label(row).is_empty() && (self.header.is_empty() || is_heading(self.row_label(row))))
        };
        let (body, notes): (Vec<Row>, Vec<Row>) = self.body.iter().partition(|row| is_row(row));
        let notes = notes
            .iter()
            .filter_map(|row| Some((row.line, row.cells().find(|cell| cell.chars().any(char::is_alphanumeric))?)));
        for (line, text) in notes.take(MOST_NOTES) {
            notices.push(format!("passed over line {line}, {}, which has no numbers", quoted(text)));
        }
        self.body = body;

        let is_row_label =
            |name: &str| self.body.iter().any(|row| label::folded(self.row_label(row)) == label::folded(name));
        let is_remark =
            |column: usize| !self.has_numbers(column) && self.body.iter().any(|row| !is_blank(row.get(column)));
        let is_extra = |column: usize, name: &str| {
            if label::is_total(name) {
                !is_row_label(name) || self.sums_others(column)
            } else if is_row_label(name) {
                self.is_margin(column)
            } else {
                !name.is_empty() && is_remark(column)
            }
        };
        let margin = (0..self.header.len()).rfind(|&column| self.is_margin(column)).map(|column| self.header[column]);
        let extras: Vec<usize> =
            (0..self.header.len()).filter(|&column| is_extra(column, self.header[column])).collect();
        for column in extras {
            notices.push(format!("passed over the column {}, which is not a state", quoted(self.header[column])));
            self.header[column] = PASSED_OVER;
        }
        let is_total = |row: &Row<'a>| {
            (label::is_total(self.row_label(row)) || margin == Some(self.row_label(row)))
                && !self.header.iter().any(|name| label::name(name) == label::name(self.row_label(row)))
        };
        let (totals, body): (Vec<Row>, Vec<Row>) = self.body.iter().partition(|row| is_total(row));
        notices.extend(totals.iter().map(|row| format!("passed over the totals on line {}", row.line)));
        self.body = body;
    }

    /// Whether a column is the sum of the others, to within rounding. One of halves is a state that takes half.
    fn sums_others(&self, total: usize) -> bool {
        self.body.iter().all(|row| {
            let others = row.filled().filter(|&(column, _)| column != total && Some(column) != self.label_column);
            is_sum(row.get(total), others.map(|(_, cell)| cell))
        }) && !self.body.iter().all(|row| [0.5, 50.0].contains(&roughly(row.get(total))))
    }

    /// Whether this last column and the last row share a name and hold the sums of the others.
    fn is_margin(&self, total: usize) -> bool {
        let [others @ .., last] = &self.body[..] else { return false };
        let is_exact_sum =
            |column: usize| others.iter().map(|row| roughly(row.get(column))).sum::<f64>() == roughly(last.get(column));
        others.len() > 1
            && total + 1 == last.extent()
            && self.header[total] == self.row_label(last)
            && self.sums_others(total)
            && (0..total).filter(|&column| Some(column) != self.label_column).all(is_exact_sum)
    }

    /// The states, which begin with those of the rows in order, and each column's state.
    fn states(&self, notices: &mut Vec<String>) -> Result<(Labels, Vec<Option<u32>>)> {
        let named = || self.header.iter().enumerate().filter(|(_, name)| !name.is_empty() && **name != PASSED_OVER);
        let mut labels = Labels::default();
        if self.label_column.is_none() && !self.header.is_empty() && named().count() != self.body.len() {
            let message =
                format!("the header names {} states, but there are {} rows", named().count(), self.body.len());
            return Err(Error::new(message));
        }
        let mut headings = named().map(|(_, name)| label::of_cell(name));
        for (state, row) in self.body.iter().enumerate() {
            let name = match self.label_column {
                Some(column) => label::of_cell(row.get(column)),
                None => headings.next().unwrap_or_else(|| state.to_string().into()),
            };
            if name.is_empty() {
                return Err(Error::at(row.line, "the row has no label"));
            }
            if labels.index(&name) as usize != state {
                return Err(Error::at(row.line, format!("this is the second row for state {}", quoted(&name))));
            }
        }
        let row_states = (0..labels.len() as u32).map(Some);
        if self.header.is_empty() {
            return Ok((labels, self.label_column.map(|_| None).into_iter().chain(row_states).collect()));
        }

        let headings: Vec<(usize, Cow<str>)> = named().map(|(column, name)| (column, label::of_cell(name))).collect();
        let mut columns = vec![None; self.header.len()];
        let mut is_matched = vec![false; labels.len()];
        let spellings: [fn(&str) -> String; 3] = [str::to_owned, label::folded, without_role];
        for spelling in spellings {
            let mut free: HashMap<String, Option<usize>> = HashMap::default();
            for state in (0..labels.len()).filter(|&state| !is_matched[state]) {
                free.entry(spelling(labels.get(state))).and_modify(|several| *several = None).or_insert(Some(state));
            }
            for (column, name) in &headings {
                if columns[*column].is_none()
                    && let Some(Some(state)) = free.remove(&spelling(name))
                {
                    columns[*column] = Some(state as u32);
                    is_matched[state] = true;
                }
            }
        }
        if !is_matched.contains(&true) {
            let row = labels.iter().next().unwrap_or("");
            let column = headings.first().map_or("", |(_, name)| name);
            let message = format!(
                "no row has a column's label (they begin {} and {}); if they are in the same order, `layout=left` uses the rows' labels",
                quoted(row),
                quoted(column)
            );
            return Err(Error::new(message));
        }
        for (column, name) in &headings {
            if columns[*column].is_some() {
                continue;
            }
            let known = labels.len();
            let state = labels.index(name);
            if (state as usize) < known {
                return Err(Error::new(format!("there are two columns for state {}", quoted(name))));
            }
            columns[*column] = Some(state);
        }
        if let Some(state) = is_matched.iter().position(|&is_matched| !is_matched) {
            notices.push(format!("row {} has no column, so nothing leads to it", quoted(labels.get(state))));
        }
        Ok((labels, columns))
    }

    /// Whether a column that is no state may be passed over: labels, remarks, or the numbers of the rows.
    fn is_aside(&self, column: usize) -> bool {
        Some(column) == self.label_column
            || self.header.get(column) == Some(&PASSED_OVER)
            || !self.has_numbers(column)
            || (column == 0 && counts_up(self.body.iter().map(|row| row.get(0))))
    }
}

fn roughly(cell: &str) -> f64 {
    f64::parse(&cell.replace(',', ".")).unwrap_or(0.0)
}

/// In the header, marks a column of totals or remarks. No cell is padded, so none can be this.
const PASSED_OVER: &str = " ";

/// A label without the `to` or `from` that says which side it is on, or the letter and stops that R puts in a name.
fn without_role(name: &str) -> String {
    let name = label::folded(name).replace([' ', '.', '_', ':'], "");
    let bare = ["from", "to"].iter().find_map(|role| name.strip_prefix(role));
    bare.or(name.strip_prefix('x').filter(|rest| rest.starts_with(char::is_numeric))).unwrap_or(&name).to_owned()
}

pub(super) fn read<E: Entry>(pieces: &[Rows], mut plan: MatrixPlan, options: &TableOptions) -> Result<Parsed<E>> {
    let mut notices = Vec::new();
    plan.tidy(&mut notices);
    let (labels, columns) = plan.states(&mut notices)?;
    let size = labels.len();
    let width = plan.body.iter().map(Row::extent).max().unwrap_or(0);
    let state_of = |column: usize| columns.get(column).copied().flatten();
    if let Some(column) = (0..width).find(|&column| state_of(column).is_none() && !plan.is_aside(column)) {
        let line = plan.body.iter().find(|row| looks_numeric(row.get(column))).map_or(0, |row| row.line);
        let message = format!("column {} has a number but no state; the matrix has {size} states", column + 1);
        return Err(Error::at(line, message));
    }
    if let Some(short) =
        plan.body.iter().find(|row| row.len() < width && pieces[0].separator() == b' ' && row.len() > 1)
    {
        let message =
            "the row is shorter than the others, and spaces do not show which cells are empty; write the zeros";
        return Err(Error::at(short.line, message));
    }
    let first_line = plan.body.first().map_or(0, |row| row.line);
    let numerals =
        Numerals::settle(pieces, options.decimal, |line, column| line >= first_line && state_of(column).is_some())?;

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
    Ok(Parsed {
        draft,
        digits: Some(digits),
        lines: plan.body.iter().map(|row| row.line).collect(),
        notices,
        is_unweighted: false,
    })
}
