//! A Parquet file as a stream of rows.

use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::reader::ChunkReader;

use super::Stream;
use super::arrow::BATCH_ROWS;
use crate::{Error, Result, Source};

impl Stream {
    /// A plain file is read in place. Anything else is held in memory, since Parquet is not read from the front.
    pub(super) fn of_parquet(source: &Source) -> Result<Self> {
        match source.file()? {
            Some(file) if !source.name().ends_with(".gz") => Self::of_chunks(file),
            _ => Self::of_chunks(bytes::Bytes::from(source.bytes()?)),
        }
    }

    fn of_chunks(reader: impl ChunkReader + 'static) -> Result<Self> {
        let builder = ParquetRecordBatchReaderBuilder::try_new(reader).map_err(damaged)?;
        let batches = builder.with_batch_size(BATCH_ROWS).build().map_err(damaged)?;
        Self::of_batches(batches.map(|batch| batch.map_err(damaged)))
    }
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::new(format!("this cannot be read as Parquet: {error}"))
}
