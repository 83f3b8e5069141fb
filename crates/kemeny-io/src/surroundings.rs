//! What stands round a table and within it without being data: titles, notes, repeated headers and other tables.

use crate::error::{listed, quoted};
use crate::table::{Row, looks_numeric};
use crate::{Error, Result, label};

/// The most rows of one kind that get a notice each.
const MOST_NOTICES: usize = 5;

/// Whether a column has no name, or the one that pandas gives to such a column.
pub(crate) fn is_unnamed(heading: &str) -> bool {
    heading.is_empty() || heading.starts_with("Unnamed: ")
}

/// Notices that name these rows, or the first few and the number of the rest.
pub(crate) fn passed_over(rows: &[Row], reason: &str) -> Vec<String> {
    let mut notices = Vec::new();
    for row in rows.iter().take(MOST_NOTICES) {
        let text = row.filled().next().map_or("", |(_, cell)| cell);
        notices.push(format!("passed over line {}, {}, {reason}", row.line, quoted(text)));
    }
    if let Some(rest @ [.., last]) = rows.get(MOST_NOTICES..) {
        notices.push(format!("passed over {} more like those, the last on line {}", rest.len(), last.line));
    }
    notices
}

/// Notices of the rows above a table that begins on this line. A row of numbers is no title, and is refused.
pub(crate) fn titles(above: &[Row], table_line: usize) -> Result<Vec<String>> {
    if let Some(row) = above.iter().find(|row| is_row_of_numbers(row)) {
        return Err(data_above(row, table_line));
    }
    // A spreadsheet's line that names the separator has been used.
    let titles: Vec<Row> = above.iter().filter(|row| !row.get(0).starts_with("sep=")).copied().collect();
    Ok(passed_over(&titles, "above the table"))
}

/// A title may hold numbers, as `Year,2020,Month,5` does, but mostly words and never two numbers side by side.
pub(crate) fn is_row_of_numbers(row: &Row) -> bool {
    let are_numbers: Vec<bool> = row.filled().map(|(_, cell)| looks_numeric(cell)).collect();
    let count = are_numbers.iter().filter(|&&is_number| is_number).count();
    2 * count >= are_numbers.len() && are_numbers.windows(2).any(|pair| pair[0] && pair[1])
}

pub(crate) fn data_above(row: &Row, table_line: usize) -> Error {
    let message = format!(
        "a table begins here, but line {} above it has numbers too ({}); keep one table in a file",
        row.line,
        listed(row.filled().map(|(_, cell)| cell))
    );
    Error::at(table_line, message)
}

pub(crate) fn second_table(line: usize) -> Error {
    Error::at(line, "a second table begins here; keep one table in a file")
}

/// Whether a row is the header over again.
pub(crate) fn repeats(row: &Row, header: &Row) -> bool {
    (0..row.len().max(header.len())).all(|column| row.get(column) == header.get(column))
}

/// Whether the row above a repeated header gives what follows another title than the table has, as Summer for Winter.
pub(crate) fn is_new_title(row: Option<&Row>, titles: &[Row]) -> bool {
    let Some(row) = row.filter(|_| !titles.is_empty()) else { return false };
    let letters = |row: &Row| label::name(&row.cells().collect::<String>()).replace(char::is_numeric, "");
    let text = letters(row);
    let goes_on = text.starts_with("page") || text.contains("continued");
    !goes_on && !titles.iter().any(|title| text.starts_with(&letters(title)))
}

/// A notice of the headers that page breaks repeat, if there are any.
pub(crate) fn page_breaks(repeats: &[Row]) -> Option<String> {
    let more = if repeats.len() > 1 { format!(" and on {} more", repeats.len() - 1) } else { String::new() };
    repeats.first().map(|first| format!("passed over the header where it is repeated, on line {}{more}", first.line))
}
