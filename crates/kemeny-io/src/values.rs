//! Files that give a number for each state: rewards, values and initial distributions.

use kemeny::{Fraction, Number, States};

use crate::error::quoted;
use crate::table::{Numerals, Row, Rows, Table, looks_numeric, without_total};
use crate::{Error, Result, Source, TableOptions, label};

/// How many rows the columns' roles are told from.
const SAMPLE_ROWS: usize = 1000;

/// Reads two columns, state and number, exactly. A state that is not listed gets `None`.
pub fn read_values(source: &Source, states: &States, options: &TableOptions) -> Result<Vec<Option<Number>>> {
    read(source, states, options).map_err(|error| error.in_file(source.name()))
}

/// The states that such files list, in the order met.
pub fn read_labels(sources: &[Source], options: &TableOptions, notices: &mut Vec<String>) -> Result<States> {
    let mut labels = kemeny::Labels::default();
    for source in sources {
        let mut add = || {
            let pieces = Table::open(source, options)?.load()?;
            let rows: Vec<Row> = pieces.iter().flat_map(Rows::iter).collect();
            let (above, body) = split(&rows)?;
            let (state, number) = columns(above.last(), body, |cell| !cell.is_empty() && !looks_numeric(cell))?;
            let mut body: Vec<Row> = body.iter().filter(|row| row.filled().count() > 1).copied().collect();
            without_total(&mut body, &[number], notices);
            for row in body.iter() {
                labels.index(&label::of_cell(row.get(state)));
            }
            Ok(())
        };
        add().map_err(|error: Error| error.in_file(source.name()))?;
    }
    Ok(labels.to_states()?)
}

/// The rows above the numbers, and the rest.
fn split<'a, 'b>(rows: &'a [Row<'b>]) -> Result<(&'a [Row<'b>], &'a [Row<'b>])> {
    let Some(first) = rows.iter().position(|row| row.filled().count() > 1 && row.cells().any(looks_numeric)) else {
        return Err(Error::new("this needs two columns, state and number"));
    };
    // A table of one unnamed column is headed by the name 0.
    Ok(rows.split_at(first + usize::from(rows[first].cells().eq(["", "0"]))))
}

fn read(source: &Source, states: &States, options: &TableOptions) -> Result<Vec<Option<Number>>> {
    let pieces = Table::open(source, options)?.load()?;
    let rows: Vec<Row> = pieces.iter().flat_map(Rows::iter).collect();
    let find = |cell: &str| {
        let as_number = || states.position(&cell.parse::<f64>().ok().filter(|_| cell.contains('e'))?.to_string());
        states.position(cell).or_else(|| states.position(&label::of_cell(cell))).or_else(as_number)
    };
    let (above, body) = split(&rows)?;
    let (state_column, number_column) = columns(above.last(), body, |cell| find(cell).is_some())?;
    let first_line = body.first().map_or(0, |row| row.line);
    let mut numerals =
        Numerals::settle(&pieces, options.decimal, |line, column| line >= first_line && column == number_column)?;
    let mut values = vec![None; states.len()];
    // A first row whose number is mistyped is no header.
    for row in above.iter().filter(|row| row.len() > 1 && find(row.get(state_column)).is_some()).chain(body) {
        let name = row.get(state_column);
        let cell = row.get(number_column);
        let state = match find(name) {
            Some(state) => state,
            None if label::is_total(name) => continue,
            None => states.find(name).map_err(|error| Error::from(error).on_line(row.line))?,
        };
        let fault =
            |fault| Error::at(row.line, format!("the value of state {}, {}, {fault}", quoted(name), quoted(cell)));
        if values[state].replace(numerals.read::<Fraction>(cell).map_err(fault)?.into()).is_some() {
            return Err(Error::at(row.line, format!("state {} is listed twice", quoted(name))));
        }
    }
    Ok(values)
}

/// The column headed `state`, or else the first with the most labels; and the one other column of numbers.
fn columns(header: Option<&Row>, body: &[Row], is_state: impl Fn(&str) -> bool) -> Result<(usize, usize)> {
    let sample = &body[..body.len().min(SAMPLE_ROWS)];
    let width = sample.iter().map(Row::extent).max().unwrap_or(0);
    let count =
        |column: usize, holds: &dyn Fn(&str) -> bool| sample.iter().filter(|row| holds(row.get(column))).count();
    let is_unnamed = |column: usize| width > 2 && header.is_some_and(|header| header.get(column).is_empty());
    let named = header.and_then(|header| header.cells().position(|cell| label::name(cell) == "state"));
    let state = named.or_else(|| (0..width).rev().max_by_key(|&column| count(column, &is_state))).unwrap_or(0);
    let numeric: Vec<usize> = (0..width)
        .filter(|&column| column != state && !is_unnamed(column) && count(column, &looks_numeric) > 0)
        .collect();
    match numeric[..] {
        [number] => Ok((state, number)),
        _ => Err(Error::new(format!("this needs one column of numbers beside the states, and has {}", numeric.len()))),
    }
}
