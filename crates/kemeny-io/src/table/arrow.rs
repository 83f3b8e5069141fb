//! Arrow's record batches as rows of text, so that one reader serves all formats.

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::DataType;

use super::stream::{Piece, Pieces, Wanted};
use super::{Rows, Table};
use crate::source::Origin;
use crate::{Error, Result};

/// The most rows in one piece of work.
pub(super) const BATCH_ROWS: usize = 1 << 14;
/// The rows of the first piece, from which the columns' roles are told.
const HEAD_ROWS: usize = 1000;

pub(super) type Batches = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;

impl Table {
    /// There is at least one batch, so that a table with no rows still has its header.
    fn batches(&self) -> Result<Batches> {
        match &self.source.origin {
            Origin::Frame(batches) => Ok(Box::new(Vec::from(&batches[..]).into_iter().map(Ok))),
            #[cfg(feature = "parquet")]
            _ => super::parquet::batches(&self.source),
            #[cfg(not(feature = "parquet"))]
            _ => Err(Error::needs_feature("reading Parquet", "parquet")),
        }
    }

    pub(super) fn typed_pieces(&self) -> Result<Pieces> {
        let mut line = 1;
        let cut = move |batch: Result<RecordBatch>| {
            let mut rest = match batch {
                Ok(batch) => batch,
                Err(error) => return vec![Err(error)],
            };
            let mut pieces = Vec::new();
            while rest.num_rows() > 0 {
                let is_first = line == 1;
                let length = rest.num_rows().min(if is_first { HEAD_ROWS } else { BATCH_ROWS });
                pieces.push(Ok(Piece::Batch(rest.slice(0, length), line)));
                rest = rest.slice(length, rest.num_rows() - length);
                line += length + usize::from(is_first);
            }
            pieces
        };
        let mut pieces = self.batches()?.flat_map(cut).peekable();
        if pieces.peek().is_none() {
            return Ok(Box::new(self.batches()?.take(1).map(|header| Ok(Piece::Batch(header?, 1)))));
        }
        Ok(Box::new(pieces))
    }

    /// The columns that pandas' metadata lists as the index.
    pub fn index_columns(&self) -> Result<Vec<usize>> {
        let Some(schema) = self.batches()?.next().transpose()?.map(|batch| batch.schema()) else {
            return Ok(Vec::new());
        };
        let about: serde_json::Value =
            schema.metadata().get("pandas").and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let names = about["index_columns"].as_array().into_iter().flatten();
        Ok(names.filter_map(|name| schema.index_of(name.as_str()?).ok()).collect())
    }

    /// The values that a column can take, in order, if it is an ordered category.
    pub fn ordered_categories(&self, column: usize) -> Result<Vec<String>> {
        if !self.is_typed() {
            return Ok(Vec::new());
        }
        let has_rows = |batch: &Result<RecordBatch>| !batch.as_ref().is_ok_and(|batch| batch.num_rows() == 0);
        let Some(batch) = self.batches()?.find(has_rows).transpose()? else { return Ok(Vec::new()) };
        if batch.schema().field(column).dict_is_ordered() != Some(true) {
            return Ok(Vec::new());
        }
        let values = batch.column(column).as_any_dictionary().values();
        let cells = Cells::of(values)?;
        let mut categories = vec![String::new(); values.len()];
        for (index, category) in categories.iter_mut().enumerate() {
            cells.write(index, category)?;
        }
        Ok(categories)
    }
}

/// A column's cells as text.
enum Cells<'a> {
    /// Truth values are spelt as Python and pandas' files spell them.
    Truths(&'a arrow_array::BooleanArray),
    /// Bytes are text that was saved without saying so.
    Decoded(arrow_array::StringArray),
    Formatted(ArrayFormatter<'a>),
}

impl<'a> Cells<'a> {
    fn of(column: &'a dyn Array) -> Result<Self> {
        const OPTIONS: FormatOptions = FormatOptions::new();
        match column.data_type() {
            DataType::Boolean => Ok(Self::Truths(column.as_boolean())),
            DataType::Binary | DataType::LargeBinary | DataType::BinaryView
                if let Ok(text) = arrow_cast::cast(column, &DataType::Utf8)
                    && text.null_count() == column.null_count() =>
            {
                Ok(Self::Decoded(text.as_string().clone()))
            }
            _ => ArrayFormatter::try_new(column, &OPTIONS).map(Self::Formatted).map_err(Error::new),
        }
    }

    #[inline]
    fn write(&self, row: usize, text: &mut String) -> Result<()> {
        match self {
            Self::Truths(truths) if truths.is_valid(row) => {
                text.push_str(if truths.value(row) { "True" } else { "False" });
            }
            Self::Decoded(cells) if cells.is_valid(row) => text.push_str(cells.value(row)),
            Self::Formatted(formatter) => formatter.value(row).write(text).map_err(Error::new)?,
            _ => {}
        }
        Ok(())
    }
}

/// A batch on line 1 begins with the columns' names.
pub(super) fn as_rows(batch: &RecordBatch, first_line: usize, wanted: Wanted) -> Result<Rows> {
    let schema = batch.schema();
    let header_rows = usize::from(first_line == 1);
    let mut columns = Vec::new();
    for (index, column) in batch.columns().iter().enumerate() {
        columns.push(if wanted(index) { Some(Cells::of(column)?) } else { None });
    }
    Rows::from_cells(first_line, header_rows + batch.num_rows(), columns.len(), |row, column, text| {
        match (row.checked_sub(header_rows), &columns[column]) {
            (None, _) => text.push_str(schema.field(column).name()),
            (Some(row), Some(cells)) => cells.write(row, text)?,
            (Some(_), None) => {}
        }
        Ok(())
    })
}
