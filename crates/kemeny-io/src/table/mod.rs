//! Rows of cells, from delimited text, a workbook, Parquet or a frame.

#[cfg(feature = "arrow")]
mod arrow;
mod blocks;
mod edge_header;
mod numerals;
#[cfg(feature = "parquet")]
mod parquet;
mod rows;
mod separator;
#[cfg(feature = "workbooks")]
mod sheet;
mod stream;
mod totals;

use rayon::prelude::*;

use blocks::Blocks;
pub use edge_header::{EdgeColumns, edge_header};
pub(crate) use edge_header::{LIKELY_ENDS, WEIGHTS, edge_columns};
pub use numerals::DecimalMark;
pub(crate) use numerals::{LoneNumbers, Numerals, is_blank, looks_numeric};
pub(crate) use rows::{Dialect, Row, Rows};
pub use separator::Separator;
use stream::{Piece, Pieces};
pub(crate) use totals::{is_sum, without_total};

use crate::{Account, Encoding, Error, Result, Source};

/// Titles and notes above a table take fewer rows than this.
pub(crate) const MAX_PREAMBLE: usize = 50;

/// What a table may leave open.
#[derive(Debug, Clone, Default)]
pub struct TableOptions {
    /// The sheet of a workbook. It may be left out if only one has a table.
    pub sheet: Option<String>,
    /// Needed only where every number could be read both ways, as `1,234` can.
    pub decimal: Option<DecimalMark>,
    /// Labels that differ only in letter case or a final stop are different states, and no slip of typing.
    pub distinct_labels: bool,
    /// What stands between the cells of text. Without one, the first rows tell.
    pub separator: Option<Separator>,
    /// The encoding of text. Without one, the first bytes tell.
    pub encoding: Option<Encoding>,
    /// Quotation marks are part of the cells, and do not enclose them.
    pub no_quotes: bool,
    /// The first row is data.
    pub no_header: bool,
}

/// A table that can be read any number of times, whole or piece by piece.
pub(crate) struct Table {
    source: Source,
    format: Format,
}

enum Format {
    Text(Dialect),
    /// The source is this sheet of a workbook, as CSV.
    #[cfg_attr(not(feature = "workbooks"), expect(dead_code))]
    Sheet(String),
    /// Columns with names and types, from Parquet or a frame.
    Typed,
}

impl Table {
    pub fn open(source: &Source, options: &TableOptions) -> Result<Self> {
        if source.is_typed()? {
            return Ok(Self { source: source.clone(), format: Format::Typed });
        }
        if source.is_workbook()? {
            return Self::of_workbook(source, options);
        }
        let source = source.encoded(options.encoding);
        let opening = source.opening()?;
        if opening.trim_end_matches(|letter: char| letter <= ' ').contains('\0') {
            return Err(Error::new(
                "this is in no format that is read; if it is text, name its encoding, as in `encoding=utf-16`",
            ));
        }
        let has_quotes = !options.no_quotes;
        let separator = options.separator.map_or_else(|| separator::choose(&opening, has_quotes), Separator::byte);
        Ok(Self::of_text(&source, Dialect { separator, has_quotes }))
    }

    pub fn of_text(source: &Source, dialect: Dialect) -> Self {
        Self { source: source.clone(), format: Format::Text(dialect) }
    }

    #[cfg(feature = "workbooks")]
    fn of_workbook(source: &Source, options: &TableOptions) -> Result<Self> {
        let (name, text) = sheet::as_csv(&source.bytes()?, options.sheet.as_deref())?;
        Ok(Self { source: Source::from_bytes(source.name(), text), format: Format::Sheet(name) })
    }

    #[cfg(not(feature = "workbooks"))]
    fn of_workbook(_: &Source, _: &TableOptions) -> Result<Self> {
        Err(Error::needs_feature("reading a workbook", "workbooks"))
    }

    pub fn name(&self) -> &str {
        self.source.name()
    }

    /// Whether the first row is known to be the header, and every other to be data.
    pub fn is_typed(&self) -> bool {
        matches!(self.format, Format::Typed)
    }

    /// An account that says what kind of table this is, and as yet nothing of its cells.
    pub fn account(&self) -> Result<Account> {
        let mut account = Account::default();
        match &self.format {
            Format::Text(_) => account.encoding = self.source.unusual_encoding()?.map(String::from),
            Format::Sheet(name) => account.sheet = Some(name.clone()),
            Format::Typed => {}
        }
        Ok(account)
    }

    fn pieces(&self) -> Result<Pieces> {
        let dialect = match self.format {
            Format::Text(dialect) => dialect,
            Format::Sheet(_) => Dialect::CSV,
            Format::Typed => return self.typed_pieces(),
        };
        Ok(Box::new(Blocks::new(self.source.text_reader()?, dialect).map(|block| block.map(Piece::Text))))
    }

    #[cfg(not(feature = "arrow"))]
    fn typed_pieces(&self) -> Result<Pieces> {
        Err(Error::needs_feature("reading Parquet", "parquet"))
    }

    /// Text has no ordered categories.
    #[cfg(not(feature = "arrow"))]
    pub fn ordered_categories(&self, _column: usize) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Text does not say which columns were an index.
    #[cfg(not(feature = "arrow"))]
    pub fn index_columns(&self) -> Result<Vec<usize>> {
        Ok(Vec::new())
    }

    /// The first rows, with the header.
    pub fn head(&self) -> Result<Rows> {
        for piece in self.pieces()? {
            let rows = piece?.rows(&|_| true)?;
            if rows.count() > 0 {
                return Ok(rows);
            }
        }
        Err(Error::new("the file is empty"))
    }

    /// The whole table, in pieces that can be worked on in parallel.
    pub fn load(&self) -> Result<Vec<Rows>> {
        let mut pieces = Vec::new();
        let mut bytes = 0;
        let mut checked = 0;
        for piece in self.pieces()? {
            let piece = piece?;
            bytes += piece.bytes();
            if bytes > 2 * checked {
                kemeny::memory::require(6.0 * bytes as f64, || "reading the file".into())?;
                checked = bytes;
            }
            pieces.push(piece);
        }
        let pieces = match pieces.len() {
            ..=1 => pieces.into_iter().map(|piece| piece.rows(&|_| true)).collect(),
            _ => first_fault(pieces.into_par_iter().map(|piece| piece.rows(&|_| true)).collect()),
        }?;
        if pieces.iter().all(|rows: &Rows| rows.count() == 0) {
            return Err(Error::new("the file is empty"));
        }
        Ok(pieces)
    }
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
