//! Files that give a number for each state: rewards, values and initial distributions.

use foldhash::HashSet;
use kemeny::{Fraction, Number, States};

use crate::error::quoted;
use crate::surroundings::{self, is_unnamed};
use crate::table::{Numerals, Row, Rows, Table, looks_numeric, without_total};
use crate::{Error, Result, Source, TableOptions, label};

/// How many rows the columns' roles are told from.
const SAMPLE_ROWS: usize = 1000;

/// Reads two columns, state and number, exactly. A state that is not listed gets `None`.
pub fn read_values(
    source: &Source,
    states: &States,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<Vec<Option<Number>>> {
    read(source, states, options, notices).map_err(|error| error.in_file(source.name()))
}

/// The states that such files list, in the order met.
pub fn read_labels(sources: &[Source], options: &TableOptions, notices: &mut Vec<String>) -> Result<States> {
    let mut labels = kemeny::Labels::default();
    for source in sources {
        let mut add = || {
            let pieces = Table::open(source, options)?.load()?;
            let is_name = |cell: &str| !cell.is_empty() && !looks_numeric(cell);
            let list = List::find(&pieces, options, is_name, notices)?;
            list.refuse_other_header(|_| false)?;
            let (mut body, notes): (Vec<Row>, Vec<Row>) = list.body.iter().partition(|row| row.filled().count() > 1);
            notices.extend(surroundings::passed_over(&notes, "which has no number"));
            notices.extend(surroundings::titles(list.above_header(), list.first_line)?);
            without_total(&mut body, &[list.number_column], notices);
            for row in body.iter() {
                labels.index(&label::of_cell(row.get(list.state_column)));
            }
            Ok(())
        };
        add().map_err(|error: Error| error.in_file(source.name()))?;
    }
    Ok(labels.to_states()?)
}

/// A table with a state and a number in each row.
struct List<'a> {
    /// The rows above the numbers: any titles, and then any header.
    above: Vec<Row<'a>>,
    body: Vec<Row<'a>>,
    /// The line of the first number.
    first_line: usize,
    state_column: usize,
    number_column: usize,
}

impl<'a> List<'a> {
    fn find(
        pieces: &'a [Rows],
        options: &TableOptions,
        is_state: impl Fn(&str) -> bool,
        notices: &mut Vec<String>,
    ) -> Result<Self> {
        let mut above: Vec<Row> = pieces.iter().flat_map(Rows::iter).collect();
        let Some(first) = above.iter().position(has_value) else {
            return Err(Error::new("this needs two columns, state and number"));
        };
        // A table of one unnamed column is headed by the name 0.
        let first = first + usize::from(above[first].cells().eq(["", "0"]));
        let body = above.split_off(if options.no_header { 0 } else { first });
        let (state_column, number_column) = columns(above.last(), &body, is_state)?;
        let first_line = body.first().map_or(0, |row| row.line);
        let mut list = Self { above, body, first_line, state_column, number_column };
        list.join_pages(notices)?;
        Ok(list)
    }

    fn header(&self) -> Option<&Row<'a>> {
        self.above.last().filter(|row| row.len() > 1)
    }

    fn above_header(&self) -> &[Row<'a>] {
        &self.above[..self.above.len() - usize::from(self.header().is_some())]
    }

    /// Takes out the header where a page break repeats it, and refuses one that begins a second table.
    fn join_pages(&mut self, notices: &mut Vec<String>) -> Result<()> {
        let Some(header) = self.header() else { return Ok(()) };
        let mut kept: Vec<Row> = Vec::new();
        let mut repeats = Vec::new();
        let mut titles = Vec::new();
        let mut earlier_states = HashSet::default();
        let mut page_start = 0;
        for row in &self.body {
            if surroundings::repeats(row, header) {
                let title = kept.pop_if(|above| above.filled().count() == 1);
                if surroundings::is_new_title(title.as_ref(), self.above_header()) {
                    return Err(surroundings::second_table(row.line));
                }
                titles.extend(title);
                repeats.push(*row);
                earlier_states.extend(kept.iter().skip(page_start).map(|row| row.get(self.state_column)));
                page_start = kept.len();
            } else if let Some(repeat) = repeats.last().filter(|_| earlier_states.contains(row.get(self.state_column)))
            {
                return Err(surroundings::second_table(repeat.line));
            } else {
                kept.push(*row);
            }
        }
        notices.extend(surroundings::passed_over(&titles, "above the repeated header"));
        notices.extend(surroundings::page_breaks(&repeats));
        self.body = kept;
        Ok(())
    }

    /// Refuses a row of names between rows of numbers, unless it is known to be a state's.
    fn refuse_other_header(&self, is_known: impl Fn(&Row) -> bool) -> Result<()> {
        for pair in self.body.windows(2).skip(1) {
            let row = &pair[0];
            if row.filled().count() > 1 && !has_value(row) && has_value(&pair[1]) && !is_known(row) {
                let cells = crate::error::listed(row.cells());
                let message =
                    format!("the row {cells} has no number; if a second table begins here, keep one table in a file");
                return Err(Error::at(row.line, message));
            }
        }
        Ok(())
    }
}

fn has_value(row: &Row) -> bool {
    row.filled().count() > 1 && row.cells().any(looks_numeric)
}

fn read(
    source: &Source,
    states: &States,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<Vec<Option<Number>>> {
    let pieces = Table::open(source, options)?.load()?;
    let find = |cell: &str| {
        let as_number = || states.position(&cell.parse::<f64>().ok().filter(|_| cell.contains('e'))?.to_string());
        states.position(cell).or_else(|| states.position(&label::of_cell(cell))).or_else(as_number)
    };
    let list = List::find(&pieces, options, |cell| find(cell).is_some(), notices)?;
    let List { first_line, state_column, number_column, .. } = list;
    let is_known = |row: &Row| find(row.get(state_column)).is_some();
    list.refuse_other_header(is_known)?;
    notices.extend(surroundings::titles(list.above_header(), first_line)?);
    let mut numerals =
        Numerals::settle(&pieces, options.decimal, |line, column| line >= first_line && column == number_column)?;
    let mut values = vec![None; states.len()];
    let mut totals = Vec::new();
    // A first row whose number is mistyped is no header.
    for row in list.above.iter().filter(|row| row.len() > 1 && is_known(row)).chain(&list.body) {
        let name = row.get(state_column);
        let cell = row.get(number_column);
        let state = match find(name) {
            Some(state) => state,
            None if label::is_total(name) => {
                totals.push(*row);
                continue;
            }
            None => states.find(name).map_err(|error| Error::from(error).on_line(row.line))?,
        };
        let fault =
            |fault| Error::at(row.line, format!("the value of state {}, {}, {fault}", quoted(name), quoted(cell)));
        if values[state].replace(numerals.read::<Fraction>(cell).map_err(fault)?.into()).is_some() {
            return Err(Error::at(row.line, format!("state {} is listed twice", quoted(name))));
        }
    }
    notices.extend(surroundings::passed_over(&totals, "which is a total"));
    Ok(values)
}

/// The column headed `state`, or else the first with the most labels; and the one other column of numbers.
fn columns(header: Option<&Row>, body: &[Row], is_state: impl Fn(&str) -> bool) -> Result<(usize, usize)> {
    let sample = &body[..body.len().min(SAMPLE_ROWS)];
    let width = sample.iter().map(Row::extent).max().unwrap_or(0);
    let count =
        |column: usize, holds: &dyn Fn(&str) -> bool| sample.iter().filter(|row| holds(row.get(column))).count();
    let is_index = |column: usize| width > 2 && header.is_some_and(|header| is_unnamed(header.get(column)));
    let named = header.and_then(|header| header.cells().position(|cell| label::name(cell) == "state"));
    let state = named.or_else(|| (0..width).rev().max_by_key(|&column| count(column, &is_state))).unwrap_or(0);
    let numeric: Vec<usize> = (0..width)
        .filter(|&column| column != state && !is_index(column) && count(column, &looks_numeric) > 0)
        .collect();
    match numeric[..] {
        [number] => Ok((state, number)),
        _ => Err(Error::new(format!("this needs one column of numbers beside the states, and has {}", numeric.len()))),
    }
}
