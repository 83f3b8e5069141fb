//! Reading a table with a row for each transition.

use foldhash::HashMap;
use kemeny::{Digits, Draft, Edge, Entry, Labels};

use super::edge_plan::EdgePlan;
use super::odd_rows::{OddRow, pass_over, refuse_second_table};
use super::{Parsed, Reading, Totals};
use crate::error::quoted;
use crate::table::{Numerals, Row, Rows, edge_header, map_pieces};
use crate::{Error, Result, label, surroundings};

/// A weight within this relative distance of the sum of the rest of its row is that row's total.
const TOTAL_TOLERANCE: f64 = 1e-9;
/// Where more states than this occur only once, that is the nature of the data and no sign of a slip.
const MOST_LONE_STATES: usize = 3;

pub(super) fn read<E: Entry>(pieces: &[Rows], plan: &EdgePlan, reading: &Reading) -> Result<Parsed<E>> {
    let numerals = Numerals::settle(pieces, reading.table.decimal, |line, column| {
        line >= plan.first_line && Some(column) == plan.weight
    })?;
    let drops_totals = reading.totals == Some(Totals::Drop);
    let parts = map_pieces(pieces, |rows| {
        let mut numerals = numerals;
        let weights: Vec<Option<E>> = rows.iter().map(|row| weight(plan, &row, drops_totals, &mut numerals)).collect();
        Ok((weights, numerals.digits))
    })?;

    let mut cells = Labels::default();
    let mut edges = Vec::with_capacity(parts.iter().map(|part| part.0.len()).sum());
    let mut digits = Digits::default();
    let mut lines = Vec::new();
    let mut odd_rows = Vec::new();
    for (rows, (weights, part_digits)) in pieces.iter().zip(parts) {
        digits = digits.merge(part_digits);
        let kept = rows.iter().zip(&weights).filter(|(_, weight)| weight.is_some());
        let ends =
            cells.index_all(&kept.flat_map(|(row, _)| [row.get(plan.from), row.get(plan.to)]).collect::<Vec<_>>());
        let mut ends = ends.as_chunks().0.iter();
        lines.resize(cells.len(), 0);
        for (row, weight) in rows.iter().zip(weights) {
            if let Some(weight) = weight
                && let Some(&[from, to]) = ends.next()
            {
                if lines[from as usize] == 0 {
                    lines[from as usize] = row.line;
                }
                edges.push(Edge { from, to, weight });
            } else if row.line >= plan.first_line {
                odd_rows.push(OddRow { row, edges_above: edges.len() });
            }
        }
    }
    let labels = respell(cells, &mut edges, &mut lines);
    let entries = count_entries(&edges, labels.len());
    let lone = lone_states(&edges, &entries, &lines);
    refuse_second_table(plan, &odd_rows, &edges)?;
    if plan.weight.is_none() {
        refuse_other_header(&labels, &lone, &lines)?;
    }
    let mut notices = plan.notices.clone();
    notices.extend(pass_over::<E>(plan, &odd_rows, drops_totals, numerals)?);
    if edges.is_empty() {
        return Err(Error::new("there are no transitions below the header"));
    }
    if !reading.table.distinct_labels {
        refuse_slips(&labels, &entries, &lines)?;
    }
    if reading.totals.is_none() {
        refuse_totals(&labels, &edges)?;
    }
    if (1..=MOST_LONE_STATES).contains(&lone.len()) && !reading.table.distinct_labels {
        let names = crate::error::listed(lone.iter().map(|&state| labels.get(state)));
        notices.push(format!("only one row mentions {names}"));
    }
    let draft = Draft::from_edges(labels.to_states()?, edges.iter().cloned())?;
    Ok(Parsed { draft, digits: Some(digits), lines, notices, is_unweighted: plan.weight.is_none() })
}

/// The row's weight, if it is a transition.
#[inline]
fn weight<E: Entry>(plan: &EdgePlan, row: &Row, drops_totals: bool, numerals: &mut Numerals) -> Option<E> {
    let from = row.get(plan.from);
    let to = row.get(plan.to);
    if row.line < plan.first_line || from.is_empty() || to.is_empty() || plan.is_too_wide(row) {
        return None;
    }
    if drops_totals && (label::is_total(from) || label::is_total(to)) {
        return None;
    }
    match plan.weight {
        Some(column) => numerals.read::<E>(row.get(column)).ok().filter(|weight| *weight >= E::ZERO),
        None if plan.is_header(row) => None,
        None => numerals.read("1").ok(),
    }
}

/// How many edges enter each state, up to 255.
fn count_entries<E>(edges: &[Edge<E>], size: usize) -> Vec<u8> {
    let mut entries = vec![0u8; size];
    for edge in edges {
        entries[edge.to as usize] = entries[edge.to as usize].saturating_add(1);
    }
    entries
}

/// The states whose labels occur once, as a mistyped one does.
fn lone_states<E>(edges: &[Edge<E>], entries: &[u8], lines: &[usize]) -> Vec<usize> {
    let mut mentions = entries.to_vec();
    if entries.contains(&0) {
        for edge in edges {
            mentions[edge.from as usize] = mentions[edge.from as usize].saturating_add(1);
        }
    }
    (0..entries.len()).filter(|&state| mentions[state] == 1 && (entries[state] == 0 || lines[state] == 0)).collect()
}

/// With no weights to give it away, a second table's header reads as an edge between two states that occur once.
fn refuse_other_header(labels: &Labels, lone: &[usize], lines: &[usize]) -> Result<()> {
    for pair in lone.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        let is_edge = from > 0 && to == from + 1 && lines[from] > 0 && lines[to] == 0;
        if is_edge && edge_header([labels.get(from), labels.get(to)].into_iter()).is_some() {
            return Err(surroundings::second_table(lines[from]));
        }
    }
    Ok(())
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
fn refuse_slips(labels: &Labels, entries: &[u8], lines: &[usize]) -> Result<()> {
    let is_suspect = |&state: &usize| (lines[state] == 0 || entries[state] == 0) && label::is_word(labels.get(state));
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
            "the rows with {} hold totals and not transitions; use `totals=drop`, or `totals=keep` if it is a state",
            quoted(labels.get(total))
        )));
    }
    Ok(())
}
