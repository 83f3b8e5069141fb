//! Arrow's record batches as a stream of rows.

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_cast::display::{ArrayFormatter, FormatOptions};

use super::{Piece, Stream};
use crate::table::Rows;
use crate::{Error, Result};

/// The most rows in one piece of work.
pub(super) const BATCH_ROWS: usize = 1 << 14;
/// How many rows the columns' roles are told from.
const HEAD_ROWS: usize = 1000;

impl Stream {
    pub(super) fn of_frame(batches: &[RecordBatch]) -> Result<Self> {
        let mut slices = Vec::new();
        for batch in batches {
            for first in (0..batch.num_rows()).step_by(BATCH_ROWS) {
                slices.push(batch.slice(first, BATCH_ROWS.min(batch.num_rows() - first)));
            }
        }
        Self::of_batches(slices.into_iter().map(Ok))
    }

    pub(super) fn of_batches(mut batches: impl Iterator<Item = Result<RecordBatch>> + Send + 'static) -> Result<Self> {
        let first = batches.next().ok_or_else(|| Error::new("there are no rows"))??;
        let typed_head = first.slice(0, first.num_rows().min(HEAD_ROWS));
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
        (0..values.len()).map(|index| formatter.value(index).try_to_string().map_err(Error::new)).collect()
    }
}

/// Typed columns become text, so that one reader serves all formats. Line 1 holds the columns' names.
pub(super) fn as_rows(batch: &RecordBatch, first_line: usize, wanted: &dyn Fn(usize) -> bool) -> Result<Rows> {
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
