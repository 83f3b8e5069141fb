//! Tables of zeros and ones.

use kemeny::States;
use kemeny::mcmc::BinaryTable;

use super::named;
use crate::data::Header;
use crate::error::quoted;
use crate::surroundings::{self, is_unnamed};
use crate::table::{Row, Rows, Table, is_sum, looks_numeric, without_total};
use crate::{Error, Result, Source, TableOptions, label};

/// A table of zeros and ones.
#[derive(Debug)]
pub struct Responses {
    /// The answers, with a row for each person or species.
    pub table: BinaryTable,
    /// Which cells hold an answer, unless all do. The others count as 0 in the table.
    pub answered: Option<BinaryTable>,
    /// The columns' names.
    pub columns: States,
    /// For each row, whether it is in the first row's group.
    pub subgroup: Option<Vec<bool>>,
}

impl Responses {
    /// The cells, for a use that needs every one.
    pub fn complete_table(self) -> Result<BinaryTable> {
        let Some(gap) = self.answered.and_then(|answered| answered.cells().position(|is_answered| !is_answered)) else {
            return Ok(self.table);
        };
        let row = gap / self.columns.len() + 1;
        let column = gap % self.columns.len() + 1;
        Err(Error::new(format!("row {row} of the table has nothing in column {column}, and each cell must be 0 or 1")))
    }
}

fn is_missing(cell: &str) -> bool {
    ["", "na", "n/a", "nan", "."].contains(&&*cell.to_lowercase())
}

fn numbered_column(name: &str, width: usize) -> Result<usize> {
    match name.parse::<usize>() {
        Ok(number) if (1..=width).contains(&number) => Ok(number - 1),
        _ => Err(Error::new(format!("with `no_header`, a column is a number from 1 to {width}, not {}", quoted(name)))),
    }
}

/// Reads a table of zeros and ones, which may have labels above and on the left, and a column of two groups.
pub fn read_responses(
    source: &Source,
    group: Option<&str>,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<Responses> {
    let binary = |cell: &str| match &*label::of_cell(cell).to_lowercase() {
        "0" | "false" | "no" => Some(false),
        "1" | "true" | "yes" => Some(true),
        _ => cell.parse().ok().filter(|value| [0.0, 1.0].contains(value)).map(|value: f64| value == 1.0),
    };
    named(source, || {
        let pieces = Table::open(source, options)?.load()?;
        let first = Header::first_full(&pieces[0]);
        let is_answer = |cell: &str| binary(cell).is_some() || is_missing(cell);
        let later = || pieces.iter().flat_map(Rows::iter).filter(|row| row.line > first.line);
        let has_answers_first = later().all(|row| is_answer(row.get(0))) && later().any(|row| !is_missing(row.get(0)));
        let is_header = |names: &[String]| {
            // A first answer that is missing leaves a blank corner, as a header does.
            if has_answers_first && names.iter().all(|name| is_answer(name)) {
                return false;
            }
            let numbers_items = || {
                crate::chain::counts_up(names[1..].iter().map(String::as_str))
                    && binary(&names[names.len() - 1]).is_none()
            };
            let are_words = names.iter().skip(1).all(|name| !looks_numeric(name) && binary(name).is_none());
            are_words || (names.len() > 2 && (is_unnamed(&names[0]) || numbers_items()))
        };
        let first_line = if options.no_header { 0 } else { first.line };
        let above: Vec<Row> = pieces[0].iter().take_while(|row| row.line < first_line).collect();
        notices.extend(surroundings::titles(&above, first_line)?);
        let has_header = !options.no_header && (group.is_some() || is_header(&first.names));
        let mut header = if has_header { first } else { Header::absent(first_line) };
        let is_row = |row: &Row| row.filled().count() > 1 || row.cells().any(|cell| binary(cell).is_some());
        let (mut body, notes): (Vec<Row>, Vec<Row>) =
            pieces.iter().flat_map(Rows::iter).filter(|row| row.line > header.line).partition(is_row);
        notices.extend(surroundings::passed_over(&notes, "which has no answers"));
        let width = body.iter().map(|row| row.extent()).max().unwrap_or(0);
        for name in header.names.iter().skip(width).filter(|name| !name.is_empty()) {
            notices.push(format!("passed over the column {}, which is empty", quoted(name)));
        }
        if header.names.len() + 1 == width {
            header.names.insert(0, String::new());
        }
        let name = |column: usize| header.names.get(column);
        let group =
            group.map(|name| if has_header { header.find(name) } else { numbered_column(name, width) }).transpose()?;
        let is_headed_as_labels =
            name(0).is_some_and(|name| is_unnamed(name) || ["", "id"].contains(&&*label::name(name)));
        let non_answers = body.iter().filter(|row| !is_answer(row.get(0))).count();
        let has_labels =
            is_headed_as_labels || 2 * non_answers > body.len() || body.iter().all(|row| is_missing(row.get(0)));
        let mut columns: Vec<usize> =
            (usize::from(has_labels)..width).filter(|&column| Some(column) != group).collect();
        let is_remark = |cell: &str| binary(cell).is_none() && !looks_numeric(cell) && cell.chars().count() != 1;
        if let Some(last) = columns.pop_if(|last| body.iter().all(|row| is_remark(row.get(*last)))) {
            notices.push(format!("passed over column {}, which holds text", last + 1));
        }
        without_total(&mut body, &columns, notices);
        if let [others @ .., last] = &columns[..]
            && let Some(total) = name(*last).filter(|name| label::is_total(name))
            && body.iter().all(|row| is_sum(row.get(*last), others.iter().map(|&column| row.get(column))))
        {
            notices.push(format!("passed over the column {}, which holds the sum of the others", quoted(total)));
            columns.pop();
        }
        let cell = |row: &Row, column: usize| {
            if column >= row.len() {
                return Err(Error::at(
                    row.line,
                    format!("the row ends before column {}; write NA for no answer", column + 1),
                ));
            }
            if is_missing(row.get(column)) {
                return Ok(None);
            }
            binary(row.get(column)).map(Some).ok_or_else(|| {
                Error::at(
                    row.line,
                    format!("column {} has {}, and each cell must be 0 or 1", column + 1, quoted(row.get(column))),
                )
            })
        };
        let cells: Vec<Option<bool>> =
            body.iter().flat_map(|row| columns.iter().map(|&column| cell(row, column))).collect::<Result<_>>()?;
        let distinct = |column: usize| body.iter().map(|row| row.get(column)).collect::<foldhash::HashSet<_>>().len();
        if group.is_some_and(|column| distinct(column) != 2) {
            return Err(Error::new("the column of groups must have two different values"));
        }
        let table_of = |is_set: fn(Option<bool>) -> bool| {
            BinaryTable::new(body.len(), columns.len(), |row, column| is_set(cells[row * columns.len() + column]))
        };
        Ok(Responses {
            table: table_of(|cell| cell == Some(true))?,
            answered: cells.contains(&None).then(|| table_of(|cell| cell.is_some())).transpose()?,
            columns: States::labelled(columns.iter().filter_map(|&column| name(column)))
                .ok()
                .filter(|names| names.len() == columns.len())
                .unwrap_or(States::numbered(columns.len())),
            subgroup: group.map(|column| body.iter().map(|row| row.get(column) == body[0].get(column)).collect()),
        })
    })
}

/// Writes a table as rows of zeros and ones, with commas between them.
pub fn write_responses(table: &BinaryTable, out: &mut dyn std::io::Write) -> std::io::Result<()> {
    let (_, width) = table.shape();
    for (place, cell) in (1..).zip(table.cells()) {
        write!(out, "{}{}", u8::from(cell), if place % width == 0 { "\n" } else { "," })?;
    }
    Ok(())
}
