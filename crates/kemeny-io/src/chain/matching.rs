//! Matching a matrix's columns to its rows by their labels.

use std::borrow::Cow;

use foldhash::HashMap;
use kemeny::Labels;

use super::matrix::MatrixPlan;
use crate::error::listed;
use crate::error::quoted;
use crate::table::Row;
use crate::{Error, Result, label};

/// Only this many rows without a column are compared with as many columns without a row.
const MOST_COMPARED: usize = 100;
/// Longer labels are compared by their beginnings.
const MOST_LETTERS: usize = 64;

/// The states, which begin with those of the rows in order, and each column's state.
pub(super) fn states(plan: &mut MatrixPlan, distinct_labels: bool) -> Result<(Labels, Vec<Option<u32>>)> {
    let mut labels = row_states(plan)?;
    if plan.header.is_empty() {
        let label_columns = usize::from(plan.label_column.is_some());
        let width = plan.body.iter().map(Row::len).max().unwrap_or(0).saturating_sub(label_columns);
        if width < labels.len() {
            let message = format!("the table has {} rows of {width} numbers, and a matrix is square", labels.len());
            return Err(Error::at(plan.body[0].line, message));
        }
        let mut columns = vec![None; label_columns];
        columns.extend((0..labels.len() as u32).map(Some));
        return Ok((labels, columns));
    }
    let headings: Vec<(usize, Cow<str>)> =
        plan.headings().map(|(column, name)| (column, label::of_cell(name))).collect();
    let mut columns = vec![None; plan.header.len()];
    let is_matched = match_columns(&labels, &headings, &mut columns);
    if !is_matched.contains(&true) {
        let row = labels.iter().next().unwrap_or("");
        let column = headings.first().map_or("", |(_, name)| name);
        let message = format!(
            "no row has a column's label (they begin {} and {}); if they are in the same order, `layout=left` uses the \
             rows' labels. For an edge list, give `from_column` and `to_column`",
            quoted(row),
            quoted(column)
        );
        return Err(Error::new(message));
    }
    let mut lone_columns = Vec::new();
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
        lone_columns.push(name.as_ref());
    }
    let lone_rows: Vec<usize> = (0..is_matched.len()).filter(|&state| !is_matched[state]).collect();
    if !distinct_labels {
        for &state in lone_rows.iter().take(MOST_COMPARED) {
            refuse_likeness(labels.get(state), &lone_columns).map_err(|error| error.on_line(plan.body[state].line))?;
        }
    }
    let lone_rows: Vec<&str> = lone_rows.iter().map(|&state| labels.get(state)).collect();
    plan.notices.extend(unmatched_notice(&lone_rows, &lone_columns));
    Ok((labels, columns))
}

fn row_states(plan: &MatrixPlan) -> Result<Labels> {
    let names = plan.headings().count();
    if plan.label_column.is_none() && !plan.header.is_empty() && names != plan.body.len() {
        return Err(Error::new(format!("the header names {names} states, but there are {} rows", plan.body.len())));
    }
    let mut labels = Labels::default();
    let mut headings = plan.headings().map(|(_, name)| label::of_cell(name));
    for (state, row) in plan.body.iter().enumerate() {
        let name = match plan.label_column {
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
    Ok(labels)
}

/// Gives each column the row that has its label, by ever looser spellings. Returns which rows have a column.
fn match_columns(rows: &Labels, headings: &[(usize, Cow<str>)], columns: &mut [Option<u32>]) -> Vec<bool> {
    let mut is_matched = vec![false; rows.len()];
    let spellings: [fn(&str) -> String; 3] = [str::to_owned, label::folded, without_role];
    for spelling in spellings {
        let mut free: HashMap<String, Option<usize>> = HashMap::default();
        for state in (0..rows.len()).filter(|&state| !is_matched[state]) {
            free.entry(spelling(rows.get(state))).and_modify(|several| *several = None).or_insert(Some(state));
        }
        for (column, name) in headings {
            if columns[*column].is_none()
                && let Some(Some(state)) = free.remove(&spelling(name))
            {
                columns[*column] = Some(state as u32);
                is_matched[state] = true;
            }
        }
    }
    is_matched
}

/// A label without the `to` or `from` that says which side it is on, or the letter and stops that R puts in a name.
fn without_role(name: &str) -> String {
    let name = label::folded(name).replace([' ', '.', '_', ':'], "");
    let bare = ["from", "to"].iter().find_map(|role| name.strip_prefix(role));
    bare.or(name.strip_prefix('x').filter(|rest| rest.starts_with(char::is_numeric))).unwrap_or(&name).to_owned()
}

fn refuse_likeness(row: &str, columns: &[&str]) -> Result<()> {
    let Some(column) = columns.iter().take(MOST_COMPARED).find(|column| look_alike(row, column)) else { return Ok(()) };
    Err(Error::new(format!(
        "the row {} has no column and the column {} has no row, so they look like one state; spell them alike, or use \
         `distinct_labels` if they are two",
        quoted(row),
        quoted(column)
    )))
}

/// Whether one label begins with the other, or they differ in at most a third of their letters.
fn look_alike(one: &str, other: &str) -> bool {
    let [one, other]: [String; 2] = [one, other].map(|name| label::folded(name).chars().take(MOST_LETTERS).collect());
    // Stage 1 and Stage 12 are the two ends of a series.
    let [number, other_number] = [&one, &other].map(|name| name.replace(|letter: char| !letter.is_numeric(), ""));
    if number != other_number && !number.is_empty() && !other_number.is_empty() {
        return false;
    }
    let length = one.chars().count().max(other.chars().count());
    one.starts_with(&other) || other.starts_with(&one) || strsim::osa_distance(&one, &other) <= length / 3
}

fn unmatched_notice(rows: &[&str], columns: &[&str]) -> Option<String> {
    let mut clauses = Vec::new();
    match rows {
        [] => {}
        [row] => clauses.push(format!("row {} has no column, so nothing leads to it", quoted(row))),
        _ => clauses.push(format!("rows {} have no columns, so nothing leads to them", listed(rows.iter().copied()))),
    }
    match columns {
        [] => {}
        [column] => clauses.push(format!("column {} has no row", quoted(column))),
        _ => clauses.push(format!("columns {} have no rows", listed(columns.iter().copied()))),
    }
    (!clauses.is_empty()).then(|| clauses.join("; "))
}
