//! Telling what separates the cells.

use super::rows::WHITE_SPACE;
use super::{Dialect, Row, Rows, edge_columns, looks_numeric};
use crate::error::quoted;
use crate::{Error, Result};

/// What stands between the cells of a row: one mark, a tab, or any run of white space.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Separator(u8);

impl Separator {
    pub(crate) fn byte(self) -> u8 {
        self.0
    }
}

impl std::str::FromStr for Separator {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_bytes() {
            b"tab" | b"\\t" | b"\t" => Ok(Self(b'\t')),
            b"space" | b" " => Ok(Self(WHITE_SPACE)),
            b"comma" => Ok(Self(b',')),
            b"semicolon" => Ok(Self(b';')),
            &[mark] if !mark.is_ascii_alphanumeric() && !b"\"\r\n".contains(&mark) => Ok(Self(mark)),
            _ => Err(Error::new(format!("a separator is one mark such as ; or |, tab or space, not {}", quoted(name)))),
        }
    }
}

/// In order of preference: a comma may also be a decimal mark, and a bar or a space part of a label.
const CANDIDATES: [u8; 5] = [b'\t', b';', b',', b'|', WHITE_SPACE];
const SAMPLE_LINES: usize = 64;
const SAMPLE_BYTES: usize = 1 << 18;

/// The separator that gives the most rows, and then the most of one length.
pub(super) fn choose(opening: &str, has_quotes: bool) -> u8 {
    let sample = &opening[..opening.floor_char_boundary(SAMPLE_BYTES)];
    let lines: Vec<&str> = sample.split(['\n', '\r']).filter(|line| !line.is_empty()).take(SAMPLE_LINES).collect();
    if let Some(&[named]) =
        lines.first().and_then(|line| line.trim_matches('"').strip_prefix("sep=")).map(str::as_bytes)
    {
        return named;
    }
    let text = lines.join("\n") + "\n";
    let rows = |separator| Rows::split(text.clone(), Dialect { separator, has_quotes }, 1);
    let scores = CANDIDATES.map(|separator| (score(&rows(separator)), separator));
    let best = scores.into_iter().rev().max_by_key(|&(score, _)| score);
    best.filter(|&((_, rows, _), _)| rows > 0).map_or(b',', |(_, separator)| separator)
}

fn score(rows: &Rows) -> (bool, usize, usize) {
    let is_spaced = rows.separator() == WHITE_SPACE;
    let is_table_row = |row: &Row| {
        let mut cells = row.cells().take(64);
        row.len() > 1
            && if is_spaced {
                // Any sentence has spaces, so only numbers are evidence.
                cells.clone().any(looks_numeric) && cells.all(|cell| looks_numeric(cell) || !cell.contains([',', ';']))
            } else {
                !cells.any(holds_several_numbers)
            }
    };
    let widths: Vec<usize> = rows.iter().filter(is_table_row).map(|row| row.len()).collect();
    let alike = widths.iter().map(|width| widths.iter().filter(|&other| other == width).count()).max().unwrap_or(0);
    let count = if is_spaced { alike } else { widths.len() };
    // The header of an edge list counts too, where it has no number to show for itself.
    let is_header = |row: Row| edge_columns(&row).is_some() && (!is_spaced || widths.contains(&row.len()));
    (rows.iter().any(is_header), count, alike)
}

/// The mark of a wrong split: `0,5 0,5` at its commas gives `5 0`.
fn holds_several_numbers(cell: &str) -> bool {
    let mut parts = cell.split([' ', '\t', ';']).filter(|part| !part.is_empty());
    parts.clone().count() > 1 && !looks_numeric(cell) && parts.all(looks_numeric)
}
