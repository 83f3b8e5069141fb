//! Finding a table with labels on one side or on neither, which only the numbers of rows and columns tell apart.

use super::edge_plan::{EdgePlan, neither_table};
use super::layout::{Plan, counts_up, has_number, increases, is_text, numbers_rows, whole_number};
use super::matrix::{MatrixPlan, one_table};
use super::{Layout, Reading, Totals};
use crate::error::quoted;
use crate::surroundings::{self, is_unnamed};
use crate::table::{Row, looks_numeric};
use crate::{Error, Result, label};

/// Where the numbers are among a file's rows.
struct Block {
    first: usize,
    last: usize,
    header: Option<usize>,
    /// Any labels count, and a last column of remarks does not.
    width: usize,
    has_text_labels: bool,
    /// Whether the rows are two names and a number.
    has_text_edges: bool,
}

pub(super) fn find<'a>(rows: &[Row<'a>], reading: &Reading) -> Result<Plan<'a>> {
    let Some(block) = Block::find(rows, reading) else {
        if rows.iter().all(|row| row.extent() == 2) || reading.layout == Some(Layout::Edges) {
            return EdgePlan::unnamed(rows, None, 0, reading).map(Plan::Edges);
        }
        let widest = rows.iter().rev().max_by_key(|row| row.extent()).unwrap_or(&rows[0]);
        return Err(neither_table(widest, "there are no numbers here"));
    };
    let edges = || EdgePlan::unnamed(rows, block.header, block.first, reading).map(Plan::Edges);
    if reading.layout.map_or(block.has_text_edges, |given| given == Layout::Edges) {
        return edges();
    }
    let header = block.header.map(|at| &rows[at]);
    let mut notices = Vec::new();
    let body = &rows[block.first..=block.last];
    let body = one_table(header, body, block.has_text_labels.then_some(0), &mut notices)?;
    let (body, notes): (Vec<Row>, Vec<Row>) = body.iter().partition(|row| {
        has_number(row) || row.filled().count() > 1 || !row.cells().any(is_text) || block.has_text_labels
    });
    if body.is_empty() {
        return Err(Error::new("there are no numbers below the header"));
    }
    let layout = match reading.layout {
        Some(given) => given,
        None => block.layout(header, &body, reading.table.no_header)?,
    };
    if layout == Layout::Edges {
        return edges();
    }
    let start = block.header.unwrap_or(block.first);
    notices.extend(surroundings::titles(&rows[..start], rows[start].line)?);
    notices.extend(surroundings::passed_over(&rows[(start + 1).min(block.first)..block.first], "which has no numbers"));
    notices.extend(surroundings::passed_over(&notes, "which has no numbers"));
    notices.extend(surroundings::passed_over(&rows[block.last + 1..], "below the table"));
    let plan = MatrixPlan { header: Vec::new(), label_column: None, body, notices };
    Ok(Plan::Matrix(block.with_labels(plan, layout, header, reading.table.no_header)))
}

impl Block {
    fn find(rows: &[Row], reading: &Reading) -> Option<Self> {
        let is_total = |row: &Row| reading.totals != Some(Totals::Keep) && label::is_total(row.get(0));
        let last = rows.iter().rposition(|row| has_number(row) && !is_total(row))?;
        let has_text_labels = is_text(rows[last].get(0));
        let width = rows[..=last].iter().filter(|row| has_number(row)).map(Row::extent).max().unwrap_or(0);
        let ends_in_remarks = || {
            let mut ends = rows[..=last].iter().filter(|row| has_number(row)).map(|row| row.get(width - 1));
            ends.clone().any(is_text) && !ends.any(looks_numeric)
        };
        let width = width - usize::from(width > 2 && ends_in_remarks());
        // Two rows of a label and two numbers are a matrix, though the last has a slip.
        let mut number_rows = rows.iter().filter(|row| has_number(row));
        let is_matrix = number_rows.next().is_some_and(|row| is_text(row.get(0)) && looks_numeric(row.get(1)))
            && number_rows.count() == 1;
        let has_text_edges = has_text_labels && width == 3 && is_text(rows[last].get(1)) && !is_matrix;
        let mut block = Self { first: 0, last, header: None, width, has_text_labels, has_text_edges };
        if !reading.table.no_header {
            block.first = block.first_row(rows);
            block.header = block.header_above(rows);
        }
        Some(block)
    }

    fn first_row(&self, rows: &[Row]) -> usize {
        if self.has_text_edges {
            return rows
                .iter()
                .position(|row| looks_numeric(row.get(2)) && !row.get(0).is_empty())
                .unwrap_or(self.last);
        }
        let label_columns = usize::from(self.has_text_labels);
        let is_wide =
            |row: &Row| row.len().min(self.width) + 1 >= rows[self.last].len().min(self.width) + label_columns;
        let has_text = |row: &Row| row.cells().take(self.width).skip(label_columns).any(is_text);
        let is_entries = |row: &Row| has_number(row) && is_wide(row) && !has_text(row);
        let mut first = rows.iter().position(is_entries).unwrap_or(self.last);
        // While the matrix is short of rows, one with a mistyped number belongs to it, and is no header.
        let is_mistyped = |row: &Row| has_number(row) && row.len() >= self.width && !is_unnamed(row.get(0));
        while first > 0 && self.last + 1 - first + label_columns < self.width && is_mistyped(&rows[first - 1]) {
            first -= 1;
        }
        first
    }

    fn header_above(&self, rows: &[Row]) -> Option<usize> {
        let at = rows[..self.first].iter().rposition(|row| row.cells().any(is_text))?;
        let names = rows[at].cells().filter(|cell| is_text(cell)).count();
        let is_full = names + 1 >= self.width.max(3) || rows[at].len() == self.width;
        let body_width = rows[self.first..=self.last].iter().map(Row::len).max().unwrap_or(0);
        // A spreadsheet pads a title to the table's width.
        let is_title = names == 1 && rows[at].extent() == 1 && self.width > 1;
        (is_full && rows[at].extent() <= body_width && !is_title).then_some(at)
    }

    fn layout(&self, header: Option<&Row>, body: &[Row], no_header: bool) -> Result<Layout> {
        let width = self.width;
        let height = body.len();
        let column = |column: usize| body.iter().map(move |row| row.get(column));
        if self.has_text_labels {
            let has_names = header.is_some_and(|header| !ends_by_counting(header, height));
            // A row's label that is a number may be among the numbers above.
            let has_numbers_above = header.is_none() && !no_header && height == width && column(0).any(looks_numeric);
            return Ok(if has_names || (has_numbers_above && counts_up(body[0].cells().skip(1))) {
                Layout::Both
            } else {
                Layout::Left
            });
        }
        let layout = match header {
            Some(header) => self.has_labels_above(header, body).then_some(Layout::Top),
            None => self.of_numbers(body, no_header)?,
        };
        if let Some(layout) = layout {
            return Ok(layout);
        }
        if width <= 3 && column(0).chain(column(1)).all(|cell| whole_number(cell).is_some()) {
            return Ok(Layout::Edges);
        }
        let shape = format!("the table has {height} rows of {width} numbers");
        Err(match header {
            Some(header) => neither_table(header, &shape),
            None => Error::at(
                body[0].line,
                format!("{shape}; a matrix is square, and an edge list has the header from, to, probability"),
            ),
        })
    }

    fn has_labels_above(&self, header: &Row, body: &[Row]) -> bool {
        let names = header.filled().count();
        let is_square = names >= body.len() && self.width <= body.len();
        let has_totals = names == body.len() + count_totals(header) && self.width <= names;
        is_square || has_totals || self.index_columns(header, body) > 0
    }

    /// The layout of a matrix in which every cell is a number, so that one more or less would change it.
    fn of_numbers(&self, body: &[Row], no_header: bool) -> Result<Option<Layout>> {
        let width = self.width;
        let height = body.len();
        let top = &body[0];
        let layout = if width == height || (width < height && body.iter().all(|row| row.len() == height)) {
            Layout::Bare
        } else if height == width + 1 && !no_header && increases(top.cells().take(width)) {
            Layout::Top
        } else if width == height + 1 && increases(body.iter().map(|row| row.get(0))) {
            Layout::Left
        } else {
            return Ok(None);
        };
        if let Some(short) = body.iter().find(|row| row.len() < width) {
            let full_line = body.iter().find(|row| row.len() >= width).map_or(top.line, |row| row.line);
            let message = format!("the row is shorter than line {full_line}; write every cell, or give the `layout`");
            return Err(Error::at(short.line, message));
        }
        if layout == Layout::Bare && !no_header && width > 2 && top.get(0).is_empty() && counts_up(top.cells().skip(1))
        {
            let message = "this row may be labels, or the first of the matrix; use `layout=both` or `layout=bare`";
            return Err(Error::at(top.line, message));
        }
        Ok(Some(layout))
    }

    /// How many columns of row numbers stand before a square of entries.
    fn index_columns(&self, header: &Row, body: &[Row]) -> usize {
        let spare = self.width.saturating_sub(body.len() + count_totals(header));
        let is_index = |column: usize| {
            let has_no_name = is_unnamed(header.get(column)) || header.len() + 1 == self.width;
            (has_no_name && numbers_rows(body, column)) || (spare == 1 && counts_up(body.iter().map(|row| row.get(0))))
        };
        if (0..spare).all(is_index) { spare } else { 0 }
    }

    fn with_labels<'a>(
        &self,
        mut plan: MatrixPlan<'a>,
        layout: Layout,
        header: Option<&Row<'a>>,
        no_header: bool,
    ) -> MatrixPlan<'a> {
        plan.label_column = matches!(layout, Layout::Left | Layout::Both).then_some(0);
        if matches!(layout, Layout::Left | Layout::Bare) {
            let height = plan.body.len();
            let numbers = plan.body[0].cells().filter(|cell| looks_numeric(cell));
            let may_number_columns = self.has_text_labels && height == self.width && height > 1 && !no_header;
            match header {
                Some(header) if ends_by_counting(header, height) => {}
                Some(header) => plan.notices.extend(surroundings::passed_over(&[*header], "above the table")),
                None if may_number_columns && counts_up(numbers) => {
                    let numbering = plan.body.remove(0);
                    if !numbering.get(0).is_empty() {
                        plan.notices.extend(surroundings::passed_over(&[numbering], "which numbers the columns"));
                    }
                }
                None => {}
            }
            return plan;
        }
        let header = header.copied().unwrap_or_else(|| plan.body.remove(0));
        plan.header = header.cells().collect();
        let corners = if layout == Layout::Both { 1 } else { self.index_columns(&header, &plan.body) };
        if corners > 0 && plan.header.len() < self.width {
            plan.header.insert(0, "");
        }
        for corner in plan.header.iter_mut().take(corners) {
            let name = std::mem::take(corner);
            if layout == Layout::Top && !is_unnamed(name) {
                plan.notices.push(format!("passed over the column {}, which numbers the rows", quoted(name)));
            }
        }
        plan
    }
}

fn count_totals(header: &Row) -> usize {
    header.cells().filter(|name| label::is_total(name)).count()
}

/// Whether a header only numbers the last so many columns.
fn ends_by_counting(header: &Row, count: usize) -> bool {
    let cells: Vec<&str> = header.filled().map(|(_, cell)| cell).collect();
    counts_up(cells[cells.len().saturating_sub(count)..].iter().copied())
}
