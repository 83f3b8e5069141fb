//! NumPy's arrays, and SciPy's sparse matrices, which are archives of arrays.

use std::io::{Cursor, Write};

use foldhash::HashMap;
use kemeny::{Chain, Digits, Draft, Edge, Precision, States};
use npyz::half::f16;
use npyz::{DType, NpyFile, Order, TypeChar, WriteOptions, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::as_double;
use crate::source::read_all;
use crate::{Error, Result, Source};

/// The most states of a chain that is written as a dense array.
const DENSE_STATES: usize = 50_000;

/// An array of any real type. Indices too are held as doubles, in which they are exact.
struct Array {
    shape: Vec<usize>,
    /// In C order, with the last index running fastest.
    values: Vec<f64>,
    precision: Precision,
}

impl Array {
    fn parse(bytes: &[u8]) -> Result<Self> {
        let file = NpyFile::new(bytes)?;
        let shape: Vec<usize> = file.shape().iter().map(|&length| length as usize).collect();
        if shape.iter().map(|&length| length as f64).product::<f64>() > bytes.len() as f64 {
            return Err(Error::new(format!("the file is too short for an array of shape {shape:?}")));
        }
        let is_by_columns = file.order() == Order::Fortran;
        let dtype = file.dtype();
        macro_rules! doubles {
            ($type:ty) => {
                file.into_vec::<$type>()?.into_iter().map(|value| value as f64).collect()
            };
        }
        let kind = if let DType::Plain(plain) = &dtype { Some((plain.type_char(), plain.size_field())) } else { None };
        let mut precision = if kind == Some((TypeChar::Float, 4)) { Precision::Single } else { Precision::Double };
        let mut values = match kind {
            Some((TypeChar::Float, 8)) => file.into_vec()?,
            Some((TypeChar::Float, 4)) => doubles!(f32),
            Some((TypeChar::Float, 2)) => {
                let (decimals, digits) = as_decimals(&file.into_vec()?);
                precision = Precision::Written(digits);
                decimals
            }
            Some((TypeChar::Int, 8)) => doubles!(i64),
            Some((TypeChar::Int, 4)) => doubles!(i32),
            Some((TypeChar::Int, 2)) => doubles!(i16),
            Some((TypeChar::Int, 1)) => doubles!(i8),
            Some((TypeChar::Uint, 8)) => doubles!(u64),
            Some((TypeChar::Uint, 4)) => doubles!(u32),
            Some((TypeChar::Uint, 2)) => doubles!(u16),
            Some((TypeChar::Uint, 1)) => doubles!(u8),
            Some((TypeChar::Bool, _)) => file.into_vec::<bool>()?.into_iter().map(f64::from).collect(),
            _ => {
                return Err(Error::new(format!(
                    "the array's type is {}; save it as float64, float32 or integers",
                    dtype.descr()
                )));
            }
        };
        if is_by_columns {
            values = by_rows(&values, &shape);
        }
        Ok(Self { shape, values, precision })
    }

    /// A negative index becomes one that is too large, and is refused with those.
    fn indices(&self) -> impl Iterator<Item = usize> + Clone {
        self.values.iter().map(|&index| if index < 0.0 { u32::MAX as usize } else { index as usize })
    }

    fn into_draft(self) -> Result<Draft<f64>> {
        let size = side(&self.shape)?;
        Ok(Draft::from_dense(States::numbered(size), self.values)?.with_precision(self.precision))
    }
}

/// The values of an array in Fortran order, in C order.
fn by_rows(values: &[f64], shape: &[usize]) -> Vec<f64> {
    let mut reordered = Vec::with_capacity(values.len());
    for mut rest in 0..values.len() {
        let mut place = 0;
        for &length in shape.iter().rev() {
            place = place * length + rest % length;
            rest /= length;
        }
        reordered.push(values[place]);
    }
    reordered
}

/// Half-precision floats as doubles, and their digits, of which no more than three can be trusted.
fn as_decimals(halves: &[f16]) -> (Vec<f64>, Digits) {
    let mut digits = Digits::default();
    let mut known: HashMap<u16, f64> = HashMap::default();
    let mut decimals = Vec::with_capacity(halves.len());
    for &half in halves {
        let decimal = known.entry(half.to_bits()).or_insert_with(|| {
            let decimal = as_typed(half);
            let trusted: f64 = format!("{decimal:.2e}").parse().unwrap_or(decimal);
            digits.note(&trusted.to_string());
            decimal
        });
        decimals.push(*decimal);
    }
    (decimals, digits)
}

/// The number of up to three decimal places that a float stands for, as 0.1 for 0.09998, or else its own value.
fn as_typed(half: f16) -> f64 {
    let value = half.to_f64();
    let mut decimals = [1.0, 10.0, 100.0, 1000.0].into_iter().map(|scale| (value * scale).round() / scale);
    decimals.find(|&decimal| f16::from_f64(decimal) == half).unwrap_or(value)
}

fn side(shape: &[usize]) -> Result<usize> {
    match *shape {
        [rows, columns] if rows == columns => Ok(rows),
        _ => Err(Error::new(format!("the array has shape {shape:?}, and a chain's matrix is square"))),
    }
}

/// The matrix, if the file is one of NumPy's.
pub(super) fn read(source: &Source, head: &[u8]) -> Result<Option<Draft<f64>>> {
    if head.starts_with(b"\x93NUMPY") {
        return Array::parse(&source.bytes()?)?.into_draft().map(Some);
    }
    if !head.starts_with(b"PK\x03\x04") {
        return Ok(None);
    }
    let mut archive = ZipArchive::new(Cursor::new(source.bytes()?))
        .map_err(|error| Error::new(format!("the archive is damaged: {error}")))?;
    let names: Vec<String> =
        archive.file_names().flatten().filter_map(|name| name.strip_suffix(".npy").map(String::from)).collect();
    let mut member = |name: &str| {
        read_all(
            archive
                .by_name(&format!("{name}.npy"))
                .map_err(|_| Error::new(format!("the archive has no array '{name}'")))?,
        )
    };
    match &names[..] {
        [] => Ok(None),
        [only] => Array::parse(&member(only)?)?.into_draft().map(Some),
        _ if names.iter().any(|name| name == "format") => read_sparse(member).map(Some),
        _ => Err(Error::new(format!("the archive has several arrays ({}); save the matrix alone", names.join(", ")))),
    }
}

fn read_sparse(mut member: impl FnMut(&str) -> Result<Vec<u8>>) -> Result<Draft<f64>> {
    let format = NpyFile::new(&member("format")?[..])?.into_vec::<String>()?.concat();
    let mut array = |name: &str| Array::parse(&member(name)?);
    let size = side(&array("shape")?.indices().collect::<Vec<_>>())?;
    let data = array("data")?;
    let misfit = || Error::new(format!("the arrays of the {format} matrix do not fit each other"));
    let places: Vec<(usize, usize)> = match format.as_str() {
        "coo" => array("row")?.indices().zip(array("col")?.indices()).collect(),
        "csr" | "csc" | "bsr" => {
            let starts: Vec<usize> = array("indptr")?.indices().collect();
            let indices: Vec<usize> = array("indices")?.indices().collect();
            let (height, width) = if let [_, height, width] = data.shape[..] { (height, width) } else { (1, 1) };
            if !starts.is_sorted()
                || starts.first() != Some(&0)
                || starts.last() != Some(&indices.len())
                || data.shape.first() != Some(&indices.len())
            {
                return Err(misfit());
            }
            let blocks = starts
                .windows(2)
                .enumerate()
                .flat_map(|(major, span)| indices[span[0]..span[1]].iter().map(move |&minor| (major, minor)));
            let cells = blocks.flat_map(|(major, minor)| {
                (0..height * width).map(move |at| {
                    (major * height + at / width, minor.saturating_mul(width).saturating_add(at % width))
                })
            });
            cells.map(|(major, minor)| if format == "csc" { (minor, major) } else { (major, minor) }).collect()
        }
        "dia" => {
            let length = *data.shape.get(1).ok_or_else(misfit)?;
            let row = |offset: f64, column: usize| {
                Some(column as f64 - offset).filter(|row| (0.0..size as f64).contains(row) && column < size)
            };
            let diagonals = array("offsets")?.values.into_iter().take(data.shape[0]);
            diagonals
                .flat_map(|offset| {
                    (0..length).map(move |column| row(offset, column).map_or(PADDING, |row| (row as usize, column)))
                })
                .collect()
        }
        _ => return Err(Error::new(format!("the sparse format '{format}' is not read; save it as csr"))),
    };
    if places.len() != data.values.len() {
        return Err(misfit());
    }
    let entries = places.iter().zip(&data.values).filter(|(place, _)| **place != PADDING);
    let edges = entries.map(|(&(from, to), &weight)| Edge::new(from, to, weight));
    Ok(Draft::from_edges(States::numbered(size), edges)?.with_precision(data.precision))
}

/// The place of a diagonal's entries that lie outside the matrix.
const PADDING: (usize, usize) = (usize::MAX, usize::MAX);

fn write_array<T: npyz::AutoSerialize>(
    out: impl Write,
    shape: &[usize],
    values: impl Iterator<Item = Result<T>>,
) -> Result<()> {
    let shape: Vec<u64> = shape.iter().map(|&length| length as u64).collect();
    let mut writer = WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    for value in values {
        writer.push(&value?)?;
    }
    Ok(writer.finish()?)
}

pub(super) fn write_dense(chain: &Chain, out: &mut dyn Write) -> Result<()> {
    let size = chain.size();
    if size > DENSE_STATES {
        return Err(Error::new(format!(
            "a dense array is written for at most {DENSE_STATES} states, not {size}; write .npz"
        )));
    }
    let row = |from: usize| {
        let mut transitions = chain.transitions(from).peekable();
        (0..size).map(move |column| {
            transitions.next_if(|(to, _)| *to == column).map_or(Ok(0.0), |(_, chance)| as_double(&chance))
        })
    };
    write_array(out, &[size, size], (0..size).flat_map(row))
}

/// As `scipy.sparse.save_npz` writes a CSR matrix, uncompressed.
pub(super) fn write_sparse(chain: &Chain, out: &mut dyn Write) -> Result<()> {
    let size = chain.size();
    let count = chain.transition_count();
    let transitions = || (0..size).flat_map(|from| chain.transitions(from));
    let starts = (0..=size).scan(0, |start, from| {
        let length = if from < size { chain.transitions(from).len() as i64 } else { 0 };
        Some(Ok(std::mem::replace(start, *start + length)))
    });
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, write: &mut dyn FnMut(&mut Vec<u8>) -> Result<()>| {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .large_file(bytes.len() >= 1 << 31);
        archive.start_file(format!("{name}.npy"), options).map_err(Error::new)?;
        Ok::<_, Error>(archive.write_all(&bytes)?)
    };
    add("indices", &mut |out| write_array(out, &[count], transitions().map(|(to, _)| Ok(to as i32))))?;
    add("indptr", &mut |out| write_array(out, &[size + 1], starts.clone()))?;
    add("shape", &mut |out| write_array(out, &[2], [size as i64; 2].into_iter().map(Ok)))?;
    add("data", &mut |out| write_array(out, &[count], transitions().map(|(_, chance)| as_double(&chance))))?;
    add("format", &mut |out| {
        let text = DType::Plain("|S3".parse().map_err(Error::new)?);
        let mut writer = WriteOptions::<[u8]>::new().dtype(text).shape(&[]).writer(out).begin_nd()?;
        writer.push(b"csr")?;
        Ok(writer.finish()?)
    })?;
    Ok(out.write_all(&archive.finish().map_err(Error::new)?.into_inner())?)
}
