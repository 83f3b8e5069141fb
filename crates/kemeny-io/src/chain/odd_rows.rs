//! The rows of an edge list that are not transitions: notes, totals, headers and faults.

use foldhash::HashSet;
use kemeny::{Edge, Entry};

use super::edge_plan::EdgePlan;
use crate::table::{Numerals, Row, edge_columns, is_blank, looks_numeric};
use crate::{Error, Result, label, surroundings};

/// A row below the header that is no transition.
pub(super) struct OddRow<'a> {
    pub row: Row<'a>,
    /// How many transitions stand above it.
    pub edges_above: usize,
}

/// Refuses another header, and the same one if it has a new title or the edges above it occur again below.
pub(super) fn refuse_second_table<E>(plan: &EdgePlan, odd_rows: &[OddRow], edges: &[Edge<E>]) -> Result<()> {
    let mut page_breaks = Vec::new();
    for (at, odd) in odd_rows.iter().enumerate() {
        if plan.is_header(&odd.row) {
            let title = odd_rows[..at].last().filter(|above| above.edges_above == odd.edges_above);
            if surroundings::is_new_title(title.map(|title| &title.row), &plan.titles) {
                return Err(surroundings::second_table(odd.row.line));
            }
            page_breaks.push(odd);
        } else if !odd.row.cells().any(looks_numeric) && edge_columns(&odd.row).is_some() {
            return Err(surroundings::second_table(odd.row.line));
        }
    }
    let mut earlier = HashSet::default();
    let mut start = 0;
    for (at, header) in page_breaks.iter().enumerate() {
        earlier.extend(edges[start..header.edges_above].iter().map(|edge| (edge.from, edge.to)));
        start = header.edges_above;
        let end = page_breaks.get(at + 1).map_or(edges.len(), |next| next.edges_above);
        if edges[start..end].iter().any(|edge| earlier.contains(&(edge.from, edge.to))) {
            return Err(surroundings::second_table(header.row.line));
        }
    }
    Ok(())
}

/// Notices of the rows that hold units, notes, totals or the header again. Any other is a fault.
pub(super) fn pass_over<E: Entry>(
    plan: &EdgePlan,
    odd_rows: &[OddRow],
    drops_totals: bool,
    mut numerals: Numerals,
) -> Result<Vec<String>> {
    let mut repeats = Vec::new();
    let mut notes = Vec::new();
    for (at, &OddRow { row, edges_above }) in odd_rows.iter().enumerate() {
        let from = row.get(plan.from);
        let to = row.get(plan.to);
        let lacks_state = from.is_empty() || to.is_empty();
        let is_title =
            odd_rows.get(at + 1).is_some_and(|next| next.edges_above == edges_above && plan.is_header(&next.row));
        let is_prose = plan.weight.is_some() && row.cells().any(|cell| cell.contains(' '));
        let is_note = row.filled().count() == 1 && (is_title || is_prose);
        let is_units = is_blank(from) && is_blank(to) && !row.cells().any(looks_numeric);
        let is_total = (lacks_state || drops_totals) && row.cells().any(label::is_total);
        if plan.is_header(&row) {
            repeats.push(row);
        } else if is_note || is_units || is_total {
            notes.push(row);
        } else if lacks_state {
            let column = if from.is_empty() { "from" } else { "to" };
            return Err(Error::at(row.line, format!("the column '{column}' is empty")));
        } else if plan.is_too_wide(&row) {
            let message = format!(
                "the row has {} cells, not {}; put quotation marks round a cell that holds the separator",
                row.extent(),
                plan.width
            );
            return Err(Error::at(row.line, message));
        } else if let Some(column) = plan.weight {
            // Only the weight is left to be at fault, and reading it says how.
            numerals.weight::<E>(row.get(column), row.line, from, to)?;
        }
    }
    let mut notices = surroundings::passed_over(&notes, "which is not a transition");
    notices.extend(surroundings::page_breaks(&repeats));
    Ok(notices)
}
