//! Finding the table within a file: whether it is a matrix or an edge list, and where its labels are.

use foldhash::HashSet;

use super::edge_list::EdgePlan;
use super::matrix::MatrixPlan;
use crate::table::{MAX_PREAMBLE, Row, Rows, edge_columns, is_blank, looks_numeric};
use crate::{Error, Result, label};

/// How many rows below any preamble an edge list's columns are judged by.
const SAMPLE_ROWS: usize = 1000;
/// A row is no header if none of this many first cells is a row's label.
const PROBED_CELLS: usize = 40;
/// A state's column must show something other than text within this many rows below the header.
const PROBED_ROWS: usize = 8;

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
    Edges(EdgePlan),
    Matrix(MatrixPlan<'a>),
}

pub(super) fn find(pieces: &[Rows], given: Option<Layout>) -> Result<Plan<'_>> {
    let all_rows = || pieces.iter().flat_map(Rows::iter);
    if matches!(given, None | Some(Layout::Edges)) {
        let head: Vec<Row> = all_rows().take(MAX_PREAMBLE + SAMPLE_ROWS).collect();
        let is_header =
            |&at: &usize| edge_columns(&head[at]).is_some_and(|columns| !heads_matrix(&head[at..], columns));
        if let Some(at) = (0..head.len().min(MAX_PREAMBLE)).find(is_header) {
            return EdgePlan::named(&head[at], &head[at + 1..]).map(Plan::Edges);
        }
    }
    let rows: Vec<Row> = all_rows().collect();
    if matches!(given, None | Some(Layout::Both))
        && let Some(plan) = by_matching_labels(&rows, given.is_some())?
    {
        return Ok(Plan::Matrix(plan));
    }
    by_shape(&rows, given)
}

/// Whether two headings that would suit an edge list, such as source and target, are states.
fn heads_matrix(rows: &[Row], (from, to): (usize, usize)) -> bool {
    let is_state = |column: usize| {
        let holds_numbers = rows[1..].iter().all(|row| is_blank(row.get(column)) || looks_numeric(row.get(column)));
        holds_numbers && rows[1..].iter().any(|row| row.get(0) == rows[0].get(column))
    };
    is_state(from) || is_state(to)
}

fn is_text(cell: &str) -> bool {
    !is_blank(cell) && !looks_numeric(cell)
}

/// Looks for a row and a column that hold the same labels, whatever surrounds them.
fn by_matching_labels<'a>(rows: &[Row<'a>], is_given: bool) -> Result<Option<MatrixPlan<'a>>> {
    let width = rows.iter().map(Row::extent).max().unwrap_or(0);
    let first = rows
        .iter()
        .filter(|row| row.len() > 1)
        .filter_map(|row| row.filled().next())
        .map(|(column, _)| column)
        .min()
        .unwrap_or(0);
    // The table is no longer than it is wide, but for titles, totals and states that nothing enters.
    let sample = &rows[..rows.len().min(2 * width + MAX_PREAMBLE)];
    let mut best: Option<(usize, usize, MatrixPlan)> = None;
    for column in [first, first + 1, width.saturating_sub(1), width.saturating_sub(2)] {
        let labels: Vec<String> = sample.iter().map(|row| key(row.get(column))).collect();
        for at in 0..sample.len().saturating_sub(1).min(MAX_PREAMBLE) {
            let below: HashSet<&str> = labels[at + 1..].iter().map(String::as_str).collect();
            let is_row_label = |cell: &str| !cell.is_empty() && below.contains(key(cell).as_str());
            // R and aligned text leave the corner out.
            let lacks_corner = column == 0 && rows[at].len() + 1 == rows[at + 1].len() && is_row_label(rows[at].get(0));
            let mut header: Vec<&str> = lacks_corner.then_some("").into_iter().chain(rows[at].cells()).collect();
            let corner = header.get_mut(column).map_or("", std::mem::take);
            // R puts an X before a name that is a number.
            let bare = |cell: &'a str| cell.strip_prefix('X').filter(|rest| looks_numeric(rest) && is_row_label(rest));
            if header.iter().all(|&cell| cell.is_empty() || bare(cell).is_some()) {
                for cell in header.iter_mut() {
                    *cell = bare(cell).unwrap_or("");
                }
            }
            // Most rows are numbers, which their first few cells show.
            if header.iter().filter(|cell| !cell.is_empty()).take(PROBED_CELLS).all(|cell| !is_row_label(cell)) {
                continue;
            }
            let names: Vec<&str> = header.iter().copied().filter(|cell| !cell.is_empty()).collect();
            let matched: HashSet<&str> = names.iter().copied().filter(|name| is_row_label(name)).collect();
            let is_numeric = matched.iter().all(|name| looks_numeric(name));
            let is_convincing = if is_numeric {
                let is_labelled = |row: &Row| !row.get(column).is_empty() || row.filled().count() < 2;
                let is_distinct = names.iter().collect::<HashSet<_>>().len() == names.len();
                let is_ordered = names.len() > 1
                    && increases(names.iter().copied())
                    && increases(sample[at + 1..].iter().map(|row| row.get(column)));
                let is_first_of_numbers =
                    rows[..at].iter().all(|row| row.cells().filter(|cell| looks_numeric(cell)).count() < 2);
                let may_be_header = is_given || (!looks_numeric(corner) && is_first_of_numbers);
                let is_lone_state = names.len() == 1 && rows[at + 1].filled().count() > 1;
                let has_evidence = matched.len() > 1 || is_ordered || is_lone_state;
                may_be_header
                    && has_evidence
                    && (column == first || matched.len() == names.len())
                    && is_distinct
                    && sample[at + 1..].iter().all(is_labelled)
            } else {
                let heads_numbers = |(at_column, name): (usize, &&str)| {
                    !matched.contains(*name)
                        || sample[at + 1..].iter().take(PROBED_ROWS).any(|row| !is_text(row.get(at_column)))
                };
                header.iter().enumerate().all(heads_numbers) && !is_row_label(corner)
            };
            let matches_a_third = 3 * matched.len() >= names.len();
            let is_best = best.as_ref().is_none_or(|(most_matched, ..)| matched.len() > *most_matched);
            if is_convincing && matches_a_third && is_best {
                let plan = MatrixPlan { header, label_column: Some(column), body: rows[at + 1..].to_vec() };
                best = Some((matched.len(), at, plan));
            }
        }
    }
    let Some((_, at, plan)) = best else { return Ok(None) };
    let names = &plan.header[1..];
    let could_be_bare = !is_given
        && names.iter().all(|name| !is_text(name))
        && !counts_up(names.iter().copied())
        && (0..).zip(&rows[at..]).all(|(diagonal, row)| is_blank(row.get(diagonal)));
    if could_be_bare {
        let message = "this row may be labels, or the first of a matrix whose diagonal is empty; use `layout=both` or `layout=bare`";
        return Err(Error::at(rows[at].line, message));
    }
    Ok(Some(plan))
}

/// What a row's and a column's label must share to be looked at as the same.
fn key(cell: &str) -> String {
    label::folded(&label::of_cell(cell))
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

fn increases<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let numbers: Option<Vec<i64>> = cells.map(|cell| label::of_cell(cell).parse().ok()).collect();
    numbers.is_some_and(|numbers| numbers.is_sorted_by(|a, b| a < b))
}

/// For labels on one side or on neither, which only the numbers of rows and columns tell apart.
fn by_shape<'a>(rows: &[Row<'a>], given: Option<Layout>) -> Result<Plan<'a>> {
    let has_number = |row: &Row| row.cells().any(looks_numeric);
    let Some(last) = rows.iter().rposition(|row| has_number(row) && !label::is_total(row.get(0))) else {
        return if rows.iter().all(|row| row.extent() == 2) || given == Some(Layout::Edges) {
            Ok(Plan::Edges(EdgePlan::unnamed(rows)))
        } else {
            Err(Error::new(
                "there are no numbers here; a chain is a matrix, or has the columns from, to and probability",
            ))
        };
    };
    let has_text_labels = is_text(rows[last].get(0));
    let width = rows[..=last].iter().filter(|row| has_number(row)).map(Row::extent).max().unwrap_or(0);
    let width = width - usize::from(width > 2 && is_text(rows[last].get(width - 1)));
    let is_entry = |row: &Row| {
        let entries = row.cells().take(width).skip(usize::from(has_text_labels));
        has_number(row) && !entries.clone().any(is_text) && entries.len() + 1 >= rows[last].len().min(width)
    };
    let is_text_edge = has_text_labels && width == 3 && is_text(rows[last].get(1));
    let first = rows
        .iter()
        .position(|row| if is_text_edge { looks_numeric(row.get(2)) && !row.get(0).is_empty() } else { is_entry(row) })
        .unwrap_or(last);
    let is_heading =
        |row: &&Row| row.filled().filter(|(_, cell)| is_text(cell)).count() + 1 >= width.max(3) || row.len() == width;
    let body_width = rows[first..=last].iter().map(Row::len).max().unwrap_or(0);
    let fits = |row: &&Row| row.extent() <= body_width;
    let header = rows[..first].iter().rfind(|row| row.cells().any(is_text)).filter(is_heading).filter(fits);
    let body = &rows[first..=last];
    let height = body.len();
    let column = |column: usize| body.iter().map(move |row| row.get(column));
    let is_index = |first_column: usize| width == height + 1 && counts_up(column(first_column));

    let ends_by_counting = |header: &Row| {
        let cells: Vec<&str> = header.filled().map(|(_, cell)| cell).collect();
        counts_up(cells[cells.len().saturating_sub(height)..].iter().copied())
    };

    let layout = match (given, header) {
        (Some(given), _) => given,
        _ if is_text_edge => Layout::Edges,
        (_, Some(header)) if has_text_labels && ends_by_counting(header) => Layout::Left,
        (_, Some(_)) if has_text_labels => Layout::Both,
        (_, None)
            if has_text_labels
                && height == width
                && counts_up(body[0].filled().filter(|(_, cell)| !is_text(cell)).map(|(_, cell)| cell)) =>
        {
            return Ok(Plan::Matrix(MatrixPlan::numbered(Some(0), &body[1..])));
        }
        (_, None) if has_text_labels => Layout::Left,
        (_, Some(header))
            if height == header.filled().count().min(width.max(height)) && width <= height || is_index(0) =>
        {
            Layout::Top
        }
        (_, None) if width == height || (width < height && body.iter().all(|row| row.len() == height)) => Layout::Bare,
        (_, None) if height == width + 1 && increases(body[0].cells().take(width)) => Layout::Top,
        (_, None) if width == height + 1 && increases(column(0)) => Layout::Left,
        _ if width <= 3 && column(0).chain(column(1)).all(|cell| label::of_cell(cell).parse::<i64>().is_ok()) => {
            Layout::Edges
        }
        _ => {
            let message = format!(
                "the table has {height} rows of {width} numbers; a matrix is square, and an edge list has the header from, to, probability"
            );
            return Err(Error::at(body[0].line, message));
        }
    };
    let (header, body) = match (layout, header) {
        (Layout::Edges, _) => return Ok(Plan::Edges(EdgePlan::unnamed(&rows[first..]))),
        (Layout::Left, _) => return Ok(Plan::Matrix(MatrixPlan::numbered(Some(0), body))),
        (Layout::Bare, _) => return Ok(Plan::Matrix(MatrixPlan::numbered(None, body))),
        (_, Some(header)) => (header, body),
        (_, None) => (&body[0], &body[1..]),
    };
    let mut header: Vec<&str> = header.cells().collect();
    let has_first_column = layout == Layout::Both || is_index(0);
    if has_first_column && header.len() < width {
        header.insert(0, "");
    }
    if has_first_column {
        header[0] = "";
    }
    let label_column = (layout == Layout::Both).then_some(0);
    Ok(Plan::Matrix(MatrixPlan { header, label_column, body: body.to_vec() }))
}
