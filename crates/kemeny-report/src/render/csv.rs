//! A table as CSV, with every number in full.

use std::io::{Error, Result, Write};

use kemeny::Number;
use kemeny_io::spreadsheet_text;

use crate::{Grid, Value};

/// Writes all of a table. What is undefined is left empty.
pub fn write_csv(grid: &Grid, out: &mut impl Write) -> Result<()> {
    // The writer's own conversion would hide that a pipe was closed.
    let cause = |error: csv::Error| {
        if let csv::ErrorKind::Io(error) = error.kind() { error.kind().into() } else { Error::other(error) }
    };
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(grid.header().iter().map(|heading| spreadsheet_text(heading).into_owned())).map_err(cause)?;
    for row in 0..grid.height() {
        writer.write_record(grid.row(row).map(|cell| text(&cell))).map_err(cause)?;
    }
    writer.flush()
}

fn text(cell: &Value) -> String {
    match cell {
        Value::Number(Number::Undefined) => String::new(),
        Value::Number(number) => number.to_string(),
        Value::Bool(holds) => holds.to_string(),
        Value::List(list) => list.iter().map(|item| text(&item)).collect::<Vec<_>>().join(", "),
        _ => spreadsheet_text(&cell.to_string()).into_owned(),
    }
}
