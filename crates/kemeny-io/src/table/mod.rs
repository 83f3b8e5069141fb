//! Rows of cells, from delimited text or a workbook.

mod blocks;
mod edge_header;
mod numerals;
mod rows;
mod separator;
#[cfg(feature = "workbooks")]
mod sheet;
mod totals;

use std::io::Read;

use rayon::prelude::*;

pub(crate) use blocks::{Block, Blocks};
pub use edge_header::{EdgeColumns, edge_header};
pub(crate) use edge_header::{LIKELY_ENDS, WEIGHTS, edge_columns};
pub use numerals::DecimalMark;
pub(crate) use numerals::{LoneNumbers, Numerals, is_blank, looks_numeric};
pub(crate) use rows::{Row, Rows};
pub(crate) use totals::{is_sum, without_total};

use crate::source::read_all;
use crate::{Error, Result, Source};

/// Titles and notes above a table take fewer rows than this.
pub(crate) const MAX_PREAMBLE: usize = 50;
/// How much text the separator is told from.
const SAMPLE_BYTES: u64 = 1 << 18;

/// What a table may leave open.
#[derive(Debug, Clone, Default)]
pub struct TableOptions {
    /// The sheet of a workbook. It may be left out if only one has cells.
    pub sheet: Option<String>,
    /// Needed only where every number could be read both ways, as `1,234` can.
    pub decimal: Option<DecimalMark>,
    /// Labels that differ only in letter case or a final stop are different states, and no slip of typing.
    pub distinct_labels: bool,
    /// The first row is data.
    pub no_header: bool,
}

pub(crate) struct Table {
    source: Source,
    pub separator: u8,
}

impl Table {
    pub fn open(source: &Source, options: &TableOptions) -> Result<Self> {
        if is_workbook(&source.head()?) {
            return Self::of_workbook(source, options);
        }
        let sample = read_all(source.text_reader()?.take(SAMPLE_BYTES))?;
        let control_bytes = sample.iter().filter(|&&byte| byte < b'\t').count();
        if 4 * control_bytes > sample.len() {
            return Err(Error::new("this is not text, nor any other format that is read"));
        }
        Ok(Self::with_separator(source, separator::choose(&String::from_utf8_lossy(&sample))))
    }

    #[cfg(feature = "workbooks")]
    fn of_workbook(source: &Source, options: &TableOptions) -> Result<Self> {
        let text = sheet::as_csv(source.bytes()?, options.sheet.as_deref())?;
        Ok(Self::with_separator(&Source::from_bytes(source.name(), text), b','))
    }

    #[cfg(not(feature = "workbooks"))]
    fn of_workbook(_: &Source, _: &TableOptions) -> Result<Self> {
        Err(Error::needs_feature("reading a workbook", "workbooks"))
    }

    pub fn with_separator(source: &Source, separator: u8) -> Self {
        Self { source: source.clone(), separator }
    }

    pub fn blocks(&self) -> Result<Blocks> {
        Ok(Blocks::new(self.source.text_reader()?, self.separator))
    }

    /// The whole table, in pieces that can be worked on in parallel.
    pub fn load(&self) -> Result<Vec<Rows>> {
        let mut blocks = Vec::new();
        let mut bytes = 0;
        let mut checked = 0;
        for block in self.blocks()? {
            let block: Block = block?;
            bytes += block.bytes.len();
            if bytes > 2 * checked {
                kemeny::memory::require(6.0 * bytes as f64, || "reading the file".into())?;
                checked = bytes;
            }
            blocks.push(block);
        }
        let pieces = match blocks.len() {
            ..=1 => blocks.into_iter().map(|block| block.split(self.separator)).collect(),
            _ => first_fault(blocks.into_par_iter().map(|block| block.split(self.separator)).collect()),
        }?;
        if pieces.iter().all(|rows: &Rows| rows.iter().next().is_none()) {
            return Err(Error::new("the file is empty"));
        }
        Ok(pieces)
    }
}

/// Whether these first bytes are those of xlsx, ods or xls.
fn is_workbook(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xd0\xcf\x11\xe0")
}

/// Maps items in parallel, unless there is only one. Of several faults, the earliest is reported.
pub(crate) fn map_pieces<P: Sync, T: Send>(
    pieces: &[P],
    map: impl Fn(&P) -> Result<T> + Sync + Send,
) -> Result<Vec<T>> {
    if pieces.len() == 1 { pieces.iter().map(map).collect() } else { first_fault(pieces.par_iter().map(map).collect()) }
}

fn first_fault<T>(results: Vec<Result<T>>) -> Result<Vec<T>> {
    results.into_iter().collect()
}
