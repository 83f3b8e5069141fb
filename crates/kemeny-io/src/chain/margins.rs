//! Taking out what stands in a matrix without being part of it: units, notes, remarks and totals.

use foldhash::HashSet;

use super::matrix::{MatrixPlan, PASSED_OVER};
use crate::error::quoted;
use crate::table::{Row, is_blank, is_sum, looks_numeric};
use crate::{Error, Result, label, surroundings};

/// What to do with a row or column that holds the sums of the others, or is called a total.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Totals {
    /// It is a state.
    Keep,
    /// It is left out.
    Drop,
}

impl std::str::FromStr for Totals {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "keep" => Ok(Self::Keep),
            "drop" => Ok(Self::Drop),
            _ => Err(Error::new(format!("the rule for totals is keep or drop, not '{name}'"))),
        }
    }
}

pub(super) fn trim(plan: &mut MatrixPlan, totals: Option<Totals>) -> Result<()> {
    drop_notes(plan);
    let row_labels: HashSet<String> = plan.body.iter().map(|row| label::folded(plan.row_label(row))).collect();
    let has_row = |name: &str| row_labels.contains(&label::folded(name));
    let headings: Vec<(usize, &str)> = plan.headings().collect();
    for &(column, name) in &headings {
        if !has_row(name) && !plan.has_numbers(column) && plan.body.iter().any(|row| !is_blank(row.get(column))) {
            drop_column(plan, column);
        }
    }
    if totals == Some(Totals::Keep) {
        return Ok(());
    }
    // With labels only above, a square table has a row for every column.
    let is_square = plan.label_column.is_none() && plan.headings().count() == plan.body.len();
    for &(column, name) in &headings {
        let may_be_state = totals.is_none() && (is_square || has_row(name));
        let is_total = plan.header[column] != PASSED_OVER && label::is_total(name);
        if is_total && (!may_be_state || sums_columns(plan, column)) {
            drop_column(plan, column);
        } else if is_total {
            let name = quoted(name);
            plan.notices.push(format!("took {name} as a state, since it does not hold the sums of the others"));
        }
    }
    drop_rows_called_total(plan);
    settle_other_sums(plan, totals, has_row)
}

fn drop_notes(plan: &mut MatrixPlan) {
    let headings: HashSet<String> = plan.headings().map(|(_, name)| label::folded(name)).collect();
    let (body, notes): (Vec<Row>, Vec<Row>) = plan.body.iter().partition(|row| {
        let name = plan.row_label(row);
        let has_entries = row.filled().any(|(column, cell)| Some(column) != plan.label_column && looks_numeric(cell));
        // Without labels, leaving a row out would move those below it to other states.
        let is_state = plan.label_column.is_none()
            || (!name.is_empty() && (plan.header.is_empty() || headings.contains(&label::folded(name))));
        has_entries || is_state
    });
    plan.notices.extend(surroundings::passed_over(&notes, "which has no numbers"));
    plan.body = body;
}

fn drop_column(plan: &mut MatrixPlan, column: usize) {
    plan.notices.push(format!("passed over the column {}, which is not a state", quoted(plan.header[column])));
    plan.header[column] = PASSED_OVER;
}

fn has_column(plan: &MatrixPlan, name: &str) -> bool {
    plan.headings().any(|(_, heading)| label::name(heading) == label::name(name))
}

fn drop_rows_called_total(plan: &mut MatrixPlan) {
    let (totals, body): (Vec<Row>, Vec<Row>) = plan.body.iter().partition(|row| {
        let name = plan.row_label(row);
        label::is_total(name) && !has_column(plan, name)
    });
    plan.notices.extend(totals.iter().map(|row| format!("passed over the totals on line {}", row.line)));
    plan.body = body;
}

/// A last row or column with an ordinary name may hold the sums of the others by chance, so the user must say.
fn settle_other_sums(plan: &mut MatrixPlan, totals: Option<Totals>, has_row: impl Fn(&str) -> bool) -> Result<()> {
    let Some((column, heading)) = plan.headings().next_back() else { return Ok(()) };
    let Some(&row) = plan.body.last().filter(|_| plan.label_column.is_some()) else { return Ok(()) };
    let name = plan.row_label(&row);
    let column_sums = plan.body.len() > 1 && plan.headings().count() > 2 && sums_columns(plan, column);
    let row_sums = plan.body.len() > 2 && plan.headings().count() > 1 && last_sums_rows(plan);
    // A state with both a row and a column is a margin only if both hold sums.
    let is_column_total = column_sums && (row_sums || !has_row(heading));
    let is_row_total = row_sums && (column_sums || !has_column(plan, name));
    if totals.is_none() && (is_column_total || is_row_total) {
        let name = quoted(if is_row_total { name } else { heading });
        let message = format!(
            "{name} holds the sums of the others; use `totals=drop` to leave it out, or `totals=keep` if it is a state"
        );
        return Err(if is_row_total { Error::at(row.line, message) } else { Error::new(message) });
    }
    if is_column_total {
        drop_column(plan, column);
    }
    if is_row_total {
        plan.notices.push(format!("passed over the totals on line {}", row.line));
        plan.body.pop();
    }
    Ok(())
}

/// Whether a column is the sum of the others, to within rounding. One of halves is a state that takes half.
fn sums_columns(plan: &MatrixPlan, total: usize) -> bool {
    let others = plan.headings().map(|(column, _)| column).filter(|&column| column != total);
    let holds_sum = |row: &Row| is_sum(row.get(total), others.clone().map(|column| row.get(column)));
    let is_half = |row: &Row| ["0.5", "50"].into_iter().any(|half| is_sum(row.get(total), [half].into_iter()));
    plan.body.iter().all(holds_sum) && !plan.body.iter().all(is_half)
}

fn last_sums_rows(plan: &MatrixPlan) -> bool {
    let [others @ .., last] = &plan.body[..] else { return false };
    plan.headings().all(|(column, _)| is_sum(last.get(column), others.iter().map(|row| row.get(column))))
}
