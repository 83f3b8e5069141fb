//! Writing a chain as a table, in text or a workbook.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::Write;

use kemeny::{Chain, Number};

use crate::{Error, Result, spreadsheet_text};

/// A chain of up to this many states is written as a matrix, however sparse it is.
const SMALL_STATES: usize = 200;
/// A larger chain is written as a matrix if that has at most this many cells for each transition.
const DENSE_CELLS: usize = 5;

/// How a table holds a chain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A row and a column for each state.
    Matrix,
    /// A row for each transition.
    Edges,
}

impl std::str::FromStr for Shape {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "matrix" => Ok(Self::Matrix),
            "edges" => Ok(Self::Edges),
            _ => Err(Error::new(format!("a table is a matrix or edges, not '{name}'"))),
        }
    }
}

/// A matrix is written with at most this many cells.
const MAX_CELLS: usize = 2_500_000_000;

enum Cell<'a> {
    Text(Cow<'a, str>),
    Chance(Number),
    Zero,
    EndOfRow,
}

impl Shape {
    pub(super) fn suiting(chain: &Chain) -> Self {
        if chain.size() <= SMALL_STATES || chain.size().pow(2) <= DENSE_CELLS * chain.transition_count() {
            Self::Matrix
        } else {
            Self::Edges
        }
    }

    fn for_each_cell(self, chain: &Chain, mut put: impl FnMut(Cell) -> Result<()>) -> Result<()> {
        let label = |state: usize| Cell::Text(chain.states().label(state));
        if self == Self::Edges {
            ["from", "to", "probability"]
                .map(|name| Cell::Text(name.into()))
                .into_iter()
                .chain([Cell::EndOfRow])
                .try_for_each(&mut put)?;
            let row = |from| {
                chain
                    .transitions(from)
                    .map(move |(to, chance)| [label(from), label(to), Cell::Chance(chance), Cell::EndOfRow])
            };
            return (0..chain.size()).flat_map(row).flatten().try_for_each(put);
        }
        if chain.size().pow(2) > MAX_CELLS {
            return Err(Error::new(format!(
                "a matrix is written for at most 50000 states, not {}; use `shape=edges`",
                chain.size()
            )));
        }
        let corner = if chain.states().position("state").is_none() { "state" } else { "" };
        [Cell::Text(corner.into())]
            .into_iter()
            .chain((0..chain.size()).map(label))
            .chain([Cell::EndOfRow])
            .try_for_each(&mut put)?;
        for from in 0..chain.size() {
            let mut transitions = chain.transitions(from).peekable();
            let entries = (0..chain.size()).map(|column| {
                transitions.next_if(|(to, _)| *to == column).map_or(Cell::Zero, |(_, chance)| Cell::Chance(chance))
            });
            [label(from)].into_iter().chain(entries).chain([Cell::EndOfRow]).try_for_each(&mut put)?;
        }
        Ok(())
    }
}

pub(super) fn write_text(chain: &Chain, shape: Shape, separator: u8, out: &mut dyn Write) -> Result<()> {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(out);
    let mut number = String::new();
    shape.for_each_cell(chain, |cell| {
        let written = match cell {
            Cell::Text(text) => writer.write_field(spreadsheet_text(&text).as_bytes()),
            Cell::Chance(chance) => {
                number.clear();
                write!(number, "{chance}").map_err(Error::new)?;
                writer.write_field(&number)
            }
            Cell::Zero => writer.write_field("0"),
            Cell::EndOfRow => writer.write_record(None::<&[u8]>),
        };
        written.map_err(Error::new)
    })?;
    Ok(writer.flush()?)
}

#[cfg(not(feature = "workbooks"))]
pub(super) fn write_workbook(_: &Chain, _: Shape, _: &mut dyn Write) -> Result<()> {
    Err(Error::needs_feature("writing a workbook", "workbooks"))
}

#[cfg(feature = "workbooks")]
pub(super) fn write_workbook(chain: &Chain, shape: Shape, out: &mut dyn Write) -> Result<()> {
    let (rows, columns) =
        if shape == Shape::Edges { (chain.transition_count(), 2) } else { (chain.size(), chain.size()) };
    if rows >= 1 << 20 || columns >= 1 << 14 {
        return Err(Error::new("a sheet holds 1,048,576 rows and 16,384 columns, which is too few; write .csv"));
    }
    kemeny::memory::require(200.0 * (rows * columns) as f64, || "the workbook".into())?;
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    let mut row = 0;
    let mut column = 0;
    shape.for_each_cell(chain, |cell| {
        let written = match cell {
            Cell::Text(text) => sheet.write_string(row, column, text),
            Cell::Chance(chance @ Number::Exact(_)) => sheet.write_string(row, column, chance.to_string()),
            Cell::Chance(chance) => sheet.write_number(row, column, chance.to_f64()),
            Cell::Zero => sheet.write_number(row, column, 0),
            Cell::EndOfRow => {
                row += 1;
                column = 0;
                return Ok(());
            }
        };
        column += 1;
        written.map(drop).map_err(Error::new)
    })?;
    Ok(out.write_all(&workbook.save_to_buffer().map_err(Error::new)?)?)
}
