//! Reading a table with a row for each transition.

use foldhash::HashMap;
use kemeny::{Digits, Draft, Edge, Entry, Labels};

use super::Parsed;

use crate::error::quoted;
use crate::table::{LIKELY_ENDS, Numerals, Row, Rows, WEIGHTS, edge_columns, is_blank, looks_numeric, map_pieces};
use crate::{Error, Result, TableOptions, label};

/// Columns of numbers that are not weights.
const ASIDES: [&str; 11] =
    ["id", "edgeid", "index", "unnamed0", "key", "year", "month", "date", "time", "timestamp", "step"];
/// A weight within this relative distance of the sum of the rest of its row is that row's total.
const TOTAL_TOLERANCE: f64 = 1e-9;

pub(super) struct EdgePlan {
    from: usize,
    to: usize,
    /// Without one, each row counts once.
    weight: Option<usize>,
    /// No row may have cells past this.
    width: usize,
    first_line: usize,
    notice: Option<String>,
}

impl EdgePlan {
    /// From a header that [`edge_columns`] accepts, and the first rows below it.
    pub fn named(header: &Row, below: &[Row]) -> Result<Self> {
        let (from, to) = edge_columns(header).unwrap_or((0, 1));
        let named = |wanted: &&str| header.cells().position(|cell| label::name(cell) == *wanted);
        let mut plan = Self {
            from,
            to,
            weight: WEIGHTS.iter().find_map(named),
            width: header.extent(),
            first_line: header.line + 1,
            notice: None,
        };
        if plan.weight.is_none() {
            let is_numeric = |column: usize| below.iter().any(|row| looks_numeric(row.get(column)));
            let others: Vec<_> = header
                .filled()
                .filter(|&(column, name)| {
                    column != from && column != to && is_numeric(column) && !ASIDES.contains(&&*label::name(name))
                })
                .collect();
            if let [(_, first), (_, second), ..] = others[..] {
                let message = format!(
                    "{} and {} could both be the weights; call one probability, weight or count",
                    quoted(first),
                    quoted(second)
                );
                return Err(Error::at(header.line, message));
            }
            plan.weight = others.first().map(|&(column, _)| column);
            plan.notice = others.first().map(|(_, name)| format!("took the column {} as the weights", quoted(name)));
        }
        Ok(plan)
    }

    /// For rows of from, to and perhaps a weight, with no header that says so.
    pub fn unnamed(body: &[Row]) -> Self {
        let names = |row: &Row| [0, 1].map(|column| label::name(row.get(column)));
        let is_header = |[first, second]: [String; 2]| {
            LIKELY_ENDS.contains(&(&first, &second))
                || ["node", "vertex", "site", "state"].iter().any(|word| {
                    first == format!("{word}1")
                        && second == format!("{word}2")
                        && body.len() > 1
                        && !body[1].get(0).to_lowercase().starts_with(word)
                })
        };
        let body = &body[usize::from(body.first().is_some_and(|row| row.extent() == 2 && is_header(names(row))))..];
        let weight = body.first().filter(|row| row.extent() > 2).map(|_| 2);
        let notice = format!("read the columns as from, to{}", if weight.is_some() { " and weight" } else { "" });
        let first_line = body.first().map_or(0, |row| row.line);
        Self { from: 0, to: 1, weight, width: 2 + usize::from(weight.is_some()), first_line, notice: Some(notice) }
    }

    /// The row's weight, or nothing for a row of units, notes or totals, or the header of a second part.
    fn weight<E: Entry>(&self, row: &Row, numerals: &mut Numerals, notices: &mut Vec<String>) -> Result<Option<E>> {
        let from = row.get(self.from);
        let to = row.get(self.to);
        let cell = self.weight.map_or("1", |column| row.get(column));
        if from.is_empty() || to.is_empty() {
            let is_note =
                self.weight.is_some() && row.filled().count() == 1 && row.cells().any(|cell| cell.contains(' '));
            let is_units = is_blank(from) && is_blank(to) && !row.cells().any(looks_numeric);
            if !(is_note || is_units || row.cells().any(label::is_total)) {
                return Err(Error::at(
                    row.line,
                    format!("the column '{}' is empty", if from.is_empty() { "from" } else { "to" }),
                ));
            }
            notices.extend((!is_units).then(|| format!("passed over line {}, which is not a transition", row.line)));
            return Ok(None);
        }
        if row.len() > self.width && row.extent() > self.width {
            let message = format!(
                "the row has {} cells, not {}; put quotation marks round a cell that holds the separator",
                row.extent(),
                self.width
            );
            return Err(Error::at(row.line, message));
        }
        match numerals.weight(cell, row.line, from, to) {
            Err(_) if edge_columns(row) == Some((self.from, self.to)) || row.cells().all(is_blank) => Ok(None),
            weight => weight.map(Some),
        }
    }
}

pub(super) fn read<E: Entry>(pieces: &[Rows], plan: &EdgePlan, options: &TableOptions) -> Result<Parsed<E>> {
    let numerals = Numerals::settle(pieces, options.decimal, |line, column| {
        line >= plan.first_line && Some(column) == plan.weight
    })?;
    let parts = map_pieces(pieces, |rows| {
        let mut numerals = numerals;
        let mut notices = Vec::new();
        let weight = |row: Row| {
            if row.line < plan.first_line { Ok(None) } else { plan.weight::<E>(&row, &mut numerals, &mut notices) }
        };
        Ok((rows.iter().map(weight).collect::<Result<Vec<_>>>()?, numerals.digits, notices))
    })?;

    let mut cells = Labels::default();
    let mut edges = Vec::with_capacity(parts.iter().map(|part| part.0.len()).sum());
    let mut digits = Digits::default();
    let mut notices = Vec::from_iter(plan.notice.clone());
    let mut lines = Vec::new();
    for (rows, (weights, part_digits, part_notices)) in pieces.iter().zip(parts) {
        digits = digits.merge(part_digits);
        notices.extend(part_notices.into_iter().take(5usize.saturating_sub(notices.len())));
        let kept = rows.iter().zip(&weights).filter(|(_, weight)| weight.is_some());
        let ends =
            cells.index_all(&kept.flat_map(|(row, _)| [row.get(plan.from), row.get(plan.to)]).collect::<Vec<_>>());
        lines.resize(cells.len(), 0);
        for ((row, weight), &[from, to]) in
            rows.iter().zip(weights).filter_map(|(row, weight)| Some((row, weight?))).zip(ends.as_chunks().0)
        {
            if lines[from as usize] == 0 {
                lines[from as usize] = row.line;
            }
            edges.push(Edge { from, to, weight });
        }
    }
    if edges.is_empty() {
        return Err(Error::new("there are no transitions below the header"));
    }
    let labels = respell(cells, &mut edges, &mut lines);
    if !options.distinct_labels {
        refuse_slips(&labels, &edges, &lines)?;
    }
    refuse_totals(&labels, &edges)?;
    let draft = Draft::from_edges(labels.to_states()?, edges.iter().cloned())?;
    Ok(Parsed { draft, digits: Some(digits), lines, notices, is_unweighted: plan.weight.is_none() })
}

/// Turns cells into labels, and merges those that are the same label.
fn respell<E>(cells: Labels, edges: &mut [Edge<E>], lines: &mut Vec<usize>) -> Labels {
    if cells.iter().all(|cell| label::of_cell(cell) == cell) {
        return cells;
    }
    let mut labels = Labels::default();
    let states: Vec<u32> = cells.iter().map(|cell| labels.index(&label::of_cell(cell))).collect();
    for edge in edges.iter_mut() {
        (edge.from, edge.to) = (states[edge.from as usize], states[edge.to as usize]);
    }
    let of_cells = std::mem::replace(lines, vec![0; labels.len()]);
    for (&state, line) in states.iter().zip(of_cells).rev().filter(|&(_, line)| line > 0) {
        lines[state as usize] = line;
    }
    labels
}

/// A label that is only ever left or only ever entered, and is another but for its letter case, is likely mistyped.
fn refuse_slips<E>(labels: &Labels, edges: &[Edge<E>], lines: &[usize]) -> Result<()> {
    let mut is_entered = vec![false; labels.len()];
    for edge in edges.iter() {
        is_entered[edge.to as usize] = true;
    }
    let is_suspect = |&state: &usize| (lines[state] == 0 || !is_entered[state]) && label::is_word(labels.get(state));
    let suspects: HashMap<String, usize> =
        (0..labels.len()).filter(is_suspect).map(|state| (label::folded(labels.get(state)), state)).collect();
    if suspects.is_empty() {
        return Ok(());
    }
    for (state, name) in labels.iter().enumerate() {
        if let Some(&suspect) = suspects.get(&label::folded(name)).filter(|&&suspect| suspect != state) {
            return Err(label::slip(labels.get(suspect), name));
        }
    }
    Ok(())
}

/// A table with margins that is turned into a list has a state of totals, which takes half of every row.
fn refuse_totals<E: Entry>(labels: &Labels, edges: &[Edge<E>]) -> Result<()> {
    let Some(total) = labels.iter().position(|name| name.starts_with(char::is_alphabetic) && label::is_total(name))
    else {
        return Ok(());
    };
    let mut rows = vec![[0.0; 2]; labels.len()];
    for edge in edges.iter() {
        rows[edge.from as usize][usize::from(edge.to as usize == total)] += edge.weight.to_f64();
    }
    rows.retain(|[_, sum]| *sum > 0.0);
    if rows.len() > 1 && rows.iter().all(|[rest, sum]| (rest - sum).abs() <= TOTAL_TOLERANCE * sum && *sum != 0.5) {
        return Err(Error::new(format!(
            "the rows with {} hold totals and not transitions; remove them",
            quoted(labels.get(total))
        )));
    }
    Ok(())
}
