//! A Parquet file, or a folder of its parts, as Arrow's record batches.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::reader::ChunkReader;

use super::arrow::{BATCH_ROWS, Batches};
use crate::error::quoted;
use crate::source::Origin;
use crate::{Error, Result, Source};

/// The most levels of folders within a folder of parts.
const MAX_DEPTH: usize = 16;
/// What Spark and pyarrow call the folder of the rows that have no value.
const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

pub(super) fn batches(source: &Source) -> Result<Batches> {
    match &source.origin {
        Origin::Folder(folder) => of_folder(folder),
        Origin::File(path, _) if is_plain(path)? => of_chunks(File::open(path)?),
        // Parquet is not read from the front, so what is compressed is held in memory.
        _ => of_chunks(bytes::Bytes::from(source.bytes()?)),
    }
}

fn is_plain(path: &Path) -> Result<bool> {
    let mut signature = Vec::new();
    File::open(path)?.take(4).read_to_end(&mut signature)?;
    Ok(signature == b"PAR1")
}

fn of_chunks(reader: impl ChunkReader + 'static) -> Result<Batches> {
    let builder = ParquetRecordBatchReaderBuilder::try_new(reader).map_err(damaged)?;
    let header = RecordBatch::new_empty(builder.schema().clone());
    let batches = builder.with_batch_size(BATCH_ROWS).build().map_err(damaged)?;
    Ok(Box::new([Ok(header)].into_iter().chain(batches.map(|batch| batch.map_err(damaged)))))
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::new(format!("this cannot be read as Parquet: {error}"))
}

fn of_folder(folder: &Path) -> Result<Batches> {
    let mut parts = Vec::new();
    find_parts(folder, 0, &mut parts)?;
    if parts.is_empty() {
        return Err(Error::new("the folder has no Parquet files"));
    }
    let folder = folder.to_owned();
    let mut first_names: Option<Vec<String>> = None;
    let batches = parts.into_iter().flat_map(move |part| {
        let batches = of_part(&folder, &part).unwrap_or_else(|error| Box::new([Err(error)].into_iter()));
        batches.map(move |batch| (part.clone(), batch))
    });
    Ok(Box::new(batches.map(move |(part, batch)| {
        let batch = batch.map_err(|error| error.in_file(part.display()))?;
        let names: Vec<String> = batch.schema().fields().iter().map(|field| field.name().clone()).collect();
        if batch.num_rows() > 0 && *first_names.get_or_insert_with(|| names.clone()) != names {
            return Err(Error::new("this part has other columns than the first").in_file(part.display()));
        }
        Ok(batch)
    })))
}

/// Lists the files in the order of their names, in which `part.2` comes before `part.10`.
fn find_parts(folder: &Path, depth: usize, parts: &mut Vec<PathBuf>) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(Error::new(format!("the folders are more than {MAX_DEPTH} deep")));
    }
    let mut entries = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // Writers leave checksums and marks of success beside the parts.
        if !name.starts_with(['.', '_']) {
            entries.push((with_even_numbers(&name), entry.path()));
        }
    }
    entries.sort();
    for (_, path) in entries {
        if path.is_dir() {
            find_parts(&path, depth + 1, parts)?;
        } else if path.is_file() && is_plain(&path)? {
            parts.push(path);
        } else if path.metadata()?.len() > 0 {
            let name = quoted(&path.file_name().unwrap_or_default().to_string_lossy());
            return Err(Error::new(format!("a folder is read as the parts of a Parquet table, and {name} is not one")));
        }
    }
    Ok(())
}

/// A name whose numbers all have one length, so that it sorts by their values.
fn with_even_numbers(name: &str) -> Vec<u8> {
    let mut key = Vec::new();
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend(std::iter::repeat_n(b'0', 20usize.saturating_sub(run.len())));
        }
        key.extend(run);
    }
    key
}

/// The folders above a part may be called `name=value`, and then stand for columns that it leaves out.
fn of_part(folder: &Path, part: &Path) -> Result<Batches> {
    let above = part.strip_prefix(folder).ok().and_then(Path::parent).unwrap_or(Path::new(""));
    let mut constants = Vec::new();
    for name in above {
        if let Some((name, value)) = name.to_string_lossy().split_once('=') {
            let value = if value == NO_VALUE { "" } else { value };
            constants.push((name.to_owned(), percent_encoding::percent_decode_str(value).decode_utf8_lossy().into()));
        }
    }
    Ok(Box::new(of_chunks(File::open(part)?)?.map(move |batch| with_constants(&batch?, &constants))))
}

fn with_constants(batch: &RecordBatch, constants: &[(String, String)]) -> Result<RecordBatch> {
    let mut fields = batch.schema().fields().to_vec();
    let mut columns = batch.columns().to_vec();
    for (name, value) in constants.iter().filter(|(name, _)| batch.column_by_name(name).is_none()) {
        fields.push(Arc::new(Field::new(name, DataType::Utf8, false)));
        let cells = StringArray::from_iter_values(std::iter::repeat_n(value, batch.num_rows()));
        columns.push(Arc::new(cells) as ArrayRef);
    }
    RecordBatch::try_new(Arc::new(Schema::new(fields)), columns).map_err(damaged)
}
