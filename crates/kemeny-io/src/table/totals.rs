//! Telling a total from a state or an item that is only called so.

use super::{DecimalMark, Row};
use crate::error::quoted;
use crate::label;

/// A total may differ from the sum by this share, since the cells may be rounded.
const TOLERANCE: f64 = 0.02;

/// Whether a cell holds the sum of others, to within rounding.
pub(crate) fn is_sum<'a>(total: &str, others: impl Iterator<Item = &'a str> + Clone) -> bool {
    [DecimalMark::Point, DecimalMark::Comma].into_iter().any(|mark| {
        let sum: f64 = others.clone().filter_map(|cell| mark.read(cell)).sum();
        let total = if total.is_empty() { Some(0.0) } else { mark.read(total) };
        total.is_some_and(|total| (sum - total).abs() <= TOLERANCE * sum.abs())
    })
}

/// Drops a last row that is called a total and holds the sums of these columns, with a notice.
pub(crate) fn without_total(rows: &mut Vec<Row>, columns: &[usize], notices: &mut Vec<String>) {
    let [others @ .., last] = &rows[..] else { return };
    let Some(name) = last.cells().find(|cell| label::is_total(cell)).filter(|_| others.len() > 1) else { return };
    let sums = |&column: &usize| {
        last.get(column).is_empty() || is_sum(last.get(column), others.iter().map(|row| row.get(column)))
    };
    if columns.iter().all(sums) {
        notices.push(format!(
            "passed over {} on line {}, which holds the sum of the rows above",
            quoted(name),
            last.line
        ));
        rows.pop();
    }
}
