//! Cutting a stream of text between rows, so that the pieces can be split into cells in parallel.

use std::io::Read;

use memchr::{memchr, memchr_iter, memrchr};

use super::{Dialect, Rows};
use crate::source::{as_text, line_ends};
use crate::{Error, Result};

const BLOCK_BYTES: usize = 1 << 18;
const MAX_ROW_BYTES: usize = 1 << 30;
const STRAY_QUOTE: &str = "a quotation mark opens a cell here and would take in the rows below; close it, or use \
                           `no_quotes` if such marks are data";

/// Whole rows.
pub(crate) struct Block {
    bytes: Vec<u8>,
    first_line: usize,
    dialect: Dialect,
}

impl Block {
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn split(self) -> Result<Rows> {
        Ok(Rows::split(as_text(self.bytes, self.first_line)?, self.dialect, self.first_line))
    }
}

pub(crate) struct Blocks {
    /// Gone once it has ended or failed.
    reader: Option<Box<dyn Read + Send>>,
    dialect: Dialect,
    /// The start of a row that the last block did not finish.
    rest: Vec<u8>,
    line: usize,
}

impl Blocks {
    pub fn new(reader: Box<dyn Read + Send>, dialect: Dialect) -> Self {
        Self { reader: Some(reader), dialect, rest: Vec::new(), line: 1 }
    }

    fn read(&mut self, mut reader: Box<dyn Read + Send>) -> Result<Block> {
        let mut bytes = std::mem::take(&mut self.rest);
        loop {
            let wanted = bytes.len().max(BLOCK_BYTES);
            bytes.reserve(wanted + 1);
            let has_ended = reader.by_ref().take(wanted as u64).read_to_end(&mut bytes)? < wanted;
            if has_ended {
                bytes.push(b'\n');
            }
            let lone_returns: Vec<usize> =
                memchr_iter(b'\r', &bytes).filter(|at| bytes.get(at + 1).is_some_and(|&next| next != b'\n')).collect();
            for at in lone_returns {
                bytes[at] = b'\n';
            }
            let line_of = |at: usize| self.line + line_ends(&bytes[..at]);
            let unclosed = |at| Error::at(line_of(at), STRAY_QUOTE);
            let end = whole_rows(&bytes, self.dialect).map_err(unclosed)?;
            if has_ended && end < bytes.len() {
                return Err(unclosed(end));
            }
            if end > 0 {
                self.rest = bytes.split_off(end);
                self.reader = (!has_ended).then_some(reader);
                let first_line = self.line;
                self.line += line_ends(&bytes);
                return Ok(Block { bytes, first_line, dialect: self.dialect });
            }
            if bytes.len() >= MAX_ROW_BYTES {
                return Err(Error::at(self.line, "the row is longer than the limit of 1 GB"));
            }
        }
    }
}

impl Iterator for Blocks {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Result<Block>> {
        self.reader.take().map(|reader| self.read(reader))
    }
}

/// The end of the last whole row. Fails with the place of a stray quotation mark that would swallow other rows.
fn whole_rows(bytes: &[u8], Dialect { separator, has_quotes }: Dialect) -> std::result::Result<usize, usize> {
    let mut end = 0;
    let mut outside = 0;
    let mut quotes = memchr_iter(b'"', if has_quotes { bytes } else { &[] }).peekable();
    loop {
        let opening = quotes.find(|&at| at == 0 || [separator, b'\n'].contains(&bytes[at - 1]));
        end = memrchr(b'\n', &bytes[outside..opening.unwrap_or(bytes.len())]).map_or(end, |at| outside + at + 1);
        let Some(opening) = opening else { return Ok(end) };
        let closing = loop {
            let Some(quote) = quotes.next() else { return Ok(end) };
            if quotes.next_if_eq(&(quote + 1)).is_none() {
                break quote;
            }
        };
        if memchr(b'\n', &bytes[opening..closing]).is_some() && are_stray(bytes, opening, closing, separator) {
            return Err(opening);
        }
        outside = closing + 1;
    }
}

/// Whether two quotation marks on different lines are likelier to be data than to enclose one cell.
fn are_stray(bytes: &[u8], opening: usize, closing: usize, separator: u8) -> bool {
    let text_follows = bytes.get(closing + 1).is_some_and(|&next| next != separator && next > b' ');
    let ends_cell = |byte: u8| [separator, b'\n', b'\r'].contains(&byte);
    let are_whole_cells = ends_cell(bytes[opening + 1]) && ends_cell(bytes[closing - 1]);

    let start = memrchr(b'\n', &bytes[..opening]).map_or(0, |end| end + 1);
    let end = memchr(b'\n', &bytes[closing..]).map_or(bytes.len(), |length| closing + length);
    let separators = |line: &[u8]| memchr_iter(separator, line).count();
    let widths: Vec<usize> = bytes[start..end].split(|&byte| byte == b'\n').map(separators).collect();
    let are_rows = widths.len() > 2 && widths[0] > 0 && widths.iter().all(|&width| width == widths[0]);
    text_follows || are_whole_cells || are_rows
}
