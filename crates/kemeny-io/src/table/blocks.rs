//! Cutting a stream of text between rows, so that the pieces can be split into cells in parallel.

use std::io::Read;

use memchr::{memchr, memchr_iter, memrchr};

use super::Rows;
use crate::source::{as_text, line_ends};
use crate::{Error, Result};

const BLOCK_BYTES: usize = 1 << 18;
const MAX_ROW_BYTES: usize = 1 << 30;

/// Whole rows.
pub(crate) struct Block {
    pub bytes: Vec<u8>,
    first_line: usize,
}

impl Block {
    pub fn split(self, separator: u8) -> Result<Rows> {
        Ok(Rows::split(as_text(self.bytes, self.first_line)?, separator, self.first_line))
    }
}

pub(crate) struct Blocks {
    /// Gone once it has ended or failed.
    reader: Option<Box<dyn Read + Send>>,
    separator: u8,
    /// The start of a row that the last block did not finish.
    rest: Vec<u8>,
    line: usize,
}

impl Blocks {
    pub fn new(reader: Box<dyn Read + Send>, separator: u8) -> Self {
        Self { reader: Some(reader), separator, rest: Vec::new(), line: 1 }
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
            let unclosed = |at| Error::at(line_of(at), "a quotation mark opens a cell here and is not closed");
            let end = whole_rows(&bytes, self.separator).map_err(unclosed)?;
            if has_ended && end < bytes.len() {
                return Err(unclosed(end));
            }
            if end > 0 {
                self.rest = bytes.split_off(end);
                self.reader = (!has_ended).then_some(reader);
                let first_line = self.line;
                self.line += line_ends(&bytes);
                return Ok(Block { bytes, first_line });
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
fn whole_rows(bytes: &[u8], separator: u8) -> std::result::Result<usize, usize> {
    let mut end = 0;
    let mut outside = 0;
    let mut quotes = memchr_iter(b'"', bytes).peekable();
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
        let text_follows = bytes.get(closing + 1).is_some_and(|&next| next != separator && next > b' ');
        if text_follows && memchr(b'\n', &bytes[opening..closing]).is_some() {
            return Err(opening);
        }
        outside = closing + 1;
    }
}
