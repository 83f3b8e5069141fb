//! A table as a stream of pieces, which are parsed in parallel while earlier ones are counted.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use kemeny::Settings;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::reader::ChunkReader;
use rayon::prelude::*;

use super::header::Notes;
use crate::table::{Block, Rows, Table};
use crate::{Error, Result, Source, TableOptions};

const BATCH_ROWS: usize = 1 << 14;

/// Where a table of data is.
#[derive(Clone)]
pub enum Data {
    /// Text, a workbook or Parquet.
    File(Source),
    /// Arrow's batches.
    Frame(Arc<[RecordBatch]>),
}

impl Data {
    pub(super) fn name(&self) -> &str {
        if let Self::File(source) = self { source.name() } else { "the frame" }
    }
}

enum Piece {
    Text(Block, u8),
    /// With the line of its first row, the header being line 1.
    Batch(RecordBatch, usize),
}

type Pieces = Box<dyn Iterator<Item = Result<Piece>> + Send>;

pub(super) struct Stream {
    /// The first rows, with the header.
    pub head: Rows,
    /// Whether the first row is known to be the header.
    pub is_named: bool,
    /// The same rows with their types, if they have any.
    typed_head: Option<RecordBatch>,
    pieces: Pieces,
}

impl Stream {
    pub fn open(data: &Data, options: &TableOptions) -> Result<Self> {
        match data {
            Data::Frame(batches) => {
                let slices = |batch: &RecordBatch| {
                    let slice = |first: usize| Ok(batch.slice(first, BATCH_ROWS.min(batch.num_rows() - first)));
                    (0..batch.num_rows()).step_by(BATCH_ROWS).map(slice).collect::<Vec<_>>()
                };
                Self::of_batches(batches.iter().flat_map(slices).collect::<Vec<_>>().into_iter())
            }
            Data::File(source) if source.head()?.starts_with(b"PAR1") => match source.file()? {
                Some(file) if !source.name().ends_with(".gz") => Self::of_parquet(file),
                _ => Self::of_parquet(bytes::Bytes::from(source.bytes()?)),
            },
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
            typed_head: None,
            pieces: Box::new(table.blocks()?.map(move |block| Ok(Piece::Text(block?, separator)))),
        })
    }

    fn of_parquet(reader: impl ChunkReader + 'static) -> Result<Self> {
        let damaged = |error: &dyn std::fmt::Display| Error::new(format!("this cannot be read as Parquet: {error}"));
        let batches = ParquetRecordBatchReaderBuilder::try_new(reader)
            .and_then(|builder| builder.with_batch_size(BATCH_ROWS).build());
        Self::of_batches(
            batches.map_err(|error| damaged(&error))?.map(move |batch| batch.map_err(|error| damaged(&error))),
        )
    }

    fn of_batches(mut batches: impl Iterator<Item = Result<RecordBatch>> + Send + 'static) -> Result<Self> {
        let first = batches.next().ok_or_else(|| Error::new("there are no rows"))??;
        let typed_head = first.slice(0, first.num_rows().min(1000));
        let head = as_rows(&typed_head, 1, &|_| true)?;
        let mut line = 2;
        let pieces = [Ok(first)].into_iter().chain(batches).map(move |batch| {
            let batch = batch?;
            let next = line + batch.num_rows();
            Ok(Piece::Batch(batch, std::mem::replace(&mut line, next)))
        });
        Ok(Self { head, is_named: true, typed_head: Some(typed_head), pieces: Box::new(pieces) })
    }

    /// The values that a column can take, in order, if it is an ordered category.
    pub fn ordered_categories(&self, column: usize) -> Result<Vec<String>> {
        let is_ordered = |head: &&RecordBatch| head.schema().field(column).dict_is_ordered() == Some(true);
        let Some(head) = self.typed_head.as_ref().filter(is_ordered) else { return Ok(Vec::new()) };
        let values = head.column(column).as_any_dictionary().values();
        let options = FormatOptions::new();
        let formatter = ArrayFormatter::try_new(values, &options).map_err(Error::new)?;
        (0..values.len()).map(|rank| formatter.value(rank).try_to_string().map_err(Error::new)).collect()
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
        wanted: &(dyn Fn(usize) -> bool + Sync),
        settings: &Settings,
        parse: impl Fn(Rows) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<bool> + Send,
    ) -> Result<bool> {
        let prepare = |piece: Result<Piece>| {
            let rows = match piece? {
                Piece::Text(block, separator) => block.split(separator)?,
                Piece::Batch(batch, line) => as_rows(&batch, line, wanted)?,
            };
            parse(rows)
        };
        let mut ready: Vec<Result<T>> = self.pieces.next().map(prepare).into_iter().collect();
        while !ready.is_empty() {
            settings.progress("reading", 0.0)?;
            let count = || {
                ready.into_iter().try_fold(
                    true,
                    |goes_on, piece| {
                        if goes_on { piece.and_then(&mut consume) } else { Ok(false) }
                    },
                )
            };
            let read = || {
                self.pieces
                    .by_ref()
                    .take(2 * rayon::current_num_threads())
                    .collect::<Vec<_>>()
                    .into_par_iter()
                    .with_max_len(1)
                    .map(prepare)
                    .collect()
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

/// Typed columns become text, so that one reader serves all formats. Line 1 holds the columns' names.
fn as_rows(batch: &RecordBatch, first_line: usize, wanted: &dyn Fn(usize) -> bool) -> Result<Rows> {
    let options = FormatOptions::new();
    let schema = batch.schema();
    let named = usize::from(first_line == 1);
    let formatters = batch.columns().iter().map(|column| ArrayFormatter::try_new(column, &options));
    let formatters = formatters.collect::<std::result::Result<Vec<_>, _>>().map_err(Error::new)?;
    let mut outcome = Ok(());
    let rows = Rows::from_cells(first_line, (named + batch.num_rows(), batch.num_columns()), |row, column, text| {
        match row.checked_sub(named) {
            None => text.push_str(schema.field(column).name()),
            Some(row) if wanted(column) && outcome.is_ok() => outcome = formatters[column].value(row).write(text),
            _ => {}
        }
    });
    outcome.map(|()| rows).map_err(Error::new)
}
