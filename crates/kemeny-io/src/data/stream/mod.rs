//! A table as a stream of pieces, which are parsed in parallel while earlier ones are counted.

#[cfg(feature = "arrow")]
mod arrow;
#[cfg(feature = "parquet")]
mod parquet;

use kemeny::Settings;
use rayon::prelude::*;

use super::header::Notes;
use crate::table::{Block, Rows, Table};
use crate::{Error, Result, Source, TableOptions};

/// Where a table of data is.
#[derive(Debug, Clone)]
pub enum Data {
    /// Text, a workbook or Parquet.
    File(Source),
    /// Arrow's batches.
    #[cfg(feature = "arrow")]
    Frame(std::sync::Arc<[arrow_array::RecordBatch]>),
}

impl Data {
    pub(super) fn name(&self) -> &str {
        match self {
            Self::File(source) => source.name(),
            #[cfg(feature = "arrow")]
            Self::Frame(_) => "the frame",
        }
    }
}

enum Piece {
    Text(Block, u8),
    /// With the line of its first row, the header being line 1.
    #[cfg(feature = "arrow")]
    Batch(arrow_array::RecordBatch, usize),
}

type Pieces = Box<dyn Iterator<Item = Result<Piece>> + Send>;

pub(super) struct Stream {
    /// The first rows, with the header.
    pub head: Rows,
    /// Whether the first row is known to be the header.
    pub is_named: bool,
    /// The first rows with their types, if the source has types.
    #[cfg(feature = "arrow")]
    typed_head: Option<arrow_array::RecordBatch>,
    pieces: Pieces,
}

impl Stream {
    pub fn open(data: &Data, options: &TableOptions) -> Result<Self> {
        match data {
            #[cfg(feature = "arrow")]
            Data::Frame(batches) => Self::of_frame(batches),
            Data::File(source) if source.head()?.starts_with(b"PAR1") => Self::of_parquet(source),
            Data::File(source) => Self::of_text(&Table::open(source, options)?),
        }
    }

    pub fn of_text(table: &Table) -> Result<Self> {
        let separator = table.separator;
        let head = table.blocks()?.next().map_or(Ok(Rows::default()), |block| block?.split(separator))?;
        if head.iter().next().is_none() {
            return Err(Error::new("the file is empty"));
        }
        Ok(Self {
            head,
            is_named: false,
            #[cfg(feature = "arrow")]
            typed_head: None,
            pieces: Box::new(table.blocks()?.map(move |block| Ok(Piece::Text(block?, separator)))),
        })
    }

    #[cfg(not(feature = "parquet"))]
    fn of_parquet(_: &Source) -> Result<Self> {
        Err(Error::needs_feature("reading Parquet", "parquet"))
    }

    /// Text has no ordered categories.
    #[cfg(not(feature = "arrow"))]
    pub fn ordered_categories(&self, _column: usize) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Which rows are notes, given whether the first column is read.
    pub fn notes(&self, is_first_read: bool) -> Notes {
        match (self.is_named, is_first_read) {
            (true, _) => Notes::Never,
            (_, true) => Notes::Prose,
            _ => Notes::Any,
        }
    }

    /// Hands `consume` what `parse` makes of each piece, in order, until it returns false. Returns whether it
    /// never did. Columns that are not `wanted` may be left empty.
    pub fn run<T: Send>(
        mut self,
        #[cfg_attr(not(feature = "arrow"), expect(unused_variables))] wanted: &(dyn Fn(usize) -> bool + Sync),
        settings: &Settings,
        parse: impl Fn(Rows) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<bool> + Send,
    ) -> Result<bool> {
        let prepare = |piece: Result<Piece>| {
            let rows = match piece? {
                Piece::Text(block, separator) => block.split(separator)?,
                #[cfg(feature = "arrow")]
                Piece::Batch(batch, line) => arrow::as_rows(&batch, line, wanted)?,
            };
            parse(rows)
        };
        let mut ready: Vec<Result<T>> = self.pieces.next().map(prepare).into_iter().collect();
        while !ready.is_empty() {
            settings.progress("reading", 0.0)?;
            let count = || {
                for piece in ready {
                    if !consume(piece?)? {
                        return Ok(false);
                    }
                }
                Ok::<_, Error>(true)
            };
            let read = || {
                let next: Vec<_> = self.pieces.by_ref().take(2 * rayon::current_num_threads()).collect();
                next.into_par_iter().with_max_len(1).map(prepare).collect()
            };
            let (goes_on, next) = rayon::join(count, read);
            if !goes_on? {
                return Ok(false);
            }
            ready = next;
        }
        Ok(true)
    }
}
