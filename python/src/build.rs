//! Chains from arrays, rules and files.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use kemeny::{Draft, Edge, Entry, Fraction, Precision, Rules, States};
use kemeny_commands::inputs::Origin;
use kemeny_io::{Reading, Source};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyList;
use rayon::prelude::*;

use crate::chain::Chain;
use crate::error::{Fault, Result, invalid};
use crate::job::Job;
use crate::keywords::Keywords;
use crate::labels::{Objects, text};
use crate::numbers::number;

/// Fewer entries than this are handled on the calling thread.
const FEW_ENTRIES: usize = 4096;

fn finish<E: Entry>(
    size: usize,
    entries: usize,
    options: &Keywords,
    draft: impl FnOnce(States) -> kemeny::Result<Draft<E>> + Send,
) -> Result<Chain> {
    let py = options.py();
    let rules = options.rules()?;
    let (states, objects) = Objects::label(options.object("states")?.as_ref(), size)?;
    let job = if entries.max(size) < FEW_ENTRIES { Job::Inline } else { options.job()? };
    let precision = if options.get("single")? == Some(true) { Precision::Single } else { Precision::Double };
    let draft = job.run(py, || draft(states))?.with_precision(precision);
    Chain::build(py, &job, objects, move |is_exact, _| {
        Ok(draft.clone().build(&Rules { exact: rules.exact || is_exact, ..rules })?)
    })
}

/// A copy that is shared among threads if it is long, since first touching memory is most of its cost.
pub fn copied<T: Copy + Send + Sync, U: Send>(values: &[T], convert: impl Fn(T) -> U + Sync + Send) -> Vec<U> {
    if values.len() < FEW_ENTRIES {
        values.iter().copied().map(convert).collect()
    } else {
        values.par_iter().copied().map(convert).collect()
    }
}

fn slice<'a, T: numpy::Element>(array: &'a PyReadonlyArray1<T>) -> Result<&'a [T]> {
    array.as_slice().or_else(|error| invalid(error.to_string()))
}

/// Nothing, unless this is a plain array, and a square of floats that lie row by row.
#[pyfunction]
pub fn from_dense(matrix: Bound<PyAny>, options: Keywords) -> Result<Option<Chain>> {
    let Ok(matrix) = matrix.cast_exact::<PyArray2<f64>>() else { return Ok(None) };
    let size = matrix.shape()[0];
    if size != matrix.shape()[1] || !matrix.is_c_contiguous() {
        return Ok(None);
    }
    // Copying a few entries at once costs less than borrowing the array.
    if size * size < FEW_ENTRIES {
        let Ok(entries) = matrix.to_vec() else { return Ok(None) };
        return finish(size, size * size, &options, |states| Draft::from_dense(states, entries)).map(Some);
    }
    let matrix = matrix.readonly();
    let Ok(entries) = matrix.as_slice() else { return Ok(None) };
    finish(size, entries.len(), &options, |states| Draft::from_dense(states, copied(entries, |entry| entry))).map(Some)
}

#[pyfunction]
pub fn from_compressed(
    starts: PyReadonlyArray1<usize>,
    columns: PyReadonlyArray1<u32>,
    values: PyReadonlyArray1<f64>,
    options: Keywords,
) -> Result<Chain> {
    let starts = slice(&starts)?;
    let columns = slice(&columns)?;
    let values = slice(&values)?;
    finish(starts.len().saturating_sub(1), values.len(), &options, |states| {
        Draft::from_compressed_rows(states, starts.to_vec(), copied(columns, |to| to), copied(values, |value| value))
    })
}

/// `weights` is an array of floats, or else a list of numbers of any kind.
#[pyfunction]
pub fn from_edges(
    size: usize,
    sources: PyReadonlyArray1<usize>,
    targets: PyReadonlyArray1<usize>,
    weights: Bound<PyAny>,
    options: Keywords,
) -> Result<Chain> {
    fn with<E: Entry>(size: usize, ends: [&[usize]; 2], weights: Vec<E>, options: &Keywords) -> Result<Chain> {
        let edges =
            ends[0].iter().zip(ends[1]).zip(&weights).map(|((&from, &to), weight)| Edge::new(from, to, weight.clone()));
        finish(size, weights.len(), options, |states| Draft::from_edges(states, edges))
    }
    let ends = [slice(&sources)?, slice(&targets)?];
    match weights.cast::<PyArray1<f64>>() {
        Ok(floats) => with(size, ends, floats.to_owned_array().to_vec(), &options),
        Err(_) if options.is_exact()? => with(size, ends, all::<Fraction>(&weights)?, &options),
        Err(_) => with(size, ends, all::<f64>(&weights)?, &options),
    }
}

fn all<E: Entry>(weights: &Bound<PyAny>) -> Result<Vec<E>> {
    weights.try_iter()?.map(|item| weight(&item?)).collect()
}

fn weight<E: Entry>(value: &Bound<PyAny>) -> Result<E> {
    let number = number(value)?;
    match E::from_number(&number).filter(|weight| weight.is_zero() == number.is_zero()) {
        Some(weight) => Ok(weight),
        None if number.to_wide().is_some() => invalid("an entry is outside the range of floating point; use `exact`"),
        None => invalid(format!("an entry cannot be {value:?}")),
    }
}

/// A state of the user's, with its hash.
#[derive(Clone)]
struct Key<'py>(Bound<'py, PyAny>, isize);

impl<'py> Key<'py> {
    fn new(state: Bound<'py, PyAny>) -> Result<Self> {
        let hash = state.hash().or_else(|_| invalid(format!("a state must be hashable, and {state:?} is not")))?;
        Ok(Self(state, hash))
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.1 == other.1 && self.0.eq(&other.0).unwrap_or(false)
    }
}

impl Eq for Key<'_> {}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.1.hash(hasher);
    }
}

impl std::fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&text(&self.0).unwrap_or_default())
    }
}

#[pyfunction]
pub fn explore<'py>(
    start: Bound<'py, PyAny>,
    step: Bound<'py, PyAny>,
    limit: usize,
    options: Keywords<'py>,
) -> Result<Chain> {
    fn with<'py, E: Entry>(
        start: Key<'py>,
        step: Bound<'py, PyAny>,
        limit: usize,
        options: &Keywords<'py>,
    ) -> Result<Chain> {
        let py = options.py();
        let rules = options.rules()?;
        let step = |state: &Key<'py>| {
            let moves = step.call1((&state.0,))?;
            let moves = if moves.hasattr("items")? { moves.call_method0("items")? } else { moves };
            Ok::<_, Fault>(moves.try_iter()?.map(|item| {
                let item = item?;
                let Ok([next, chance]) = item.extract::<[Bound<PyAny>; 2]>() else {
                    return invalid(format!("step must give pairs of a state and a probability, not {item:?}"));
                };
                Ok((Key::new(next)?, weight::<E>(&chance)?))
            }))
        };
        let (draft, found) = Draft::explore([start], limit, step)?;
        let labels = PyList::new(py, found.into_iter().map(|key| key.0))?;
        let (_, objects) = Objects::label(Some(&labels), labels.len())?;
        Chain::build(py, &options.job()?, objects, move |is_exact, _| {
            Ok(draft.clone().build(&Rules { exact: is_exact, ..rules })?)
        })
    }
    if options.is_exact()? {
        with::<Fraction>(Key::new(start)?, step, limit, &options)
    } else {
        with::<f64>(Key::new(start)?, step, limit, &options)
    }
}

/// The columns from, to and any weight, if these names head an edge list.
#[pyfunction]
pub fn edge_header(names: Vec<String>) -> Option<(usize, usize, Option<usize>)> {
    kemeny_io::edge_header(names.iter().map(String::as_str)).map(|columns| (columns.from, columns.to, columns.weight))
}

/// From a file's name, or from the text of a model.
#[pyfunction]
pub fn read(source: Bound<PyAny>, options: Keywords) -> Result<Chain> {
    let origin = match source.extract::<&[u8]>() {
        Ok(bytes) => Origin::File(Source::from_bytes("the model", bytes)),
        Err(_) => Origin::open(&source.extract::<PathBuf>()?)?,
    };
    read_origin(origin, options.reading()?, Objects::default(), &options)
}

/// From a frame, which is read as a file is. Its states are these objects where they have their texts.
#[pyfunction]
pub fn read_frame(frame: Bound<PyAny>, labels: Vec<Bound<PyAny>>, options: Keywords) -> Result<Chain> {
    let reading = Reading { keep_fractions: true, ..options.reading()? };
    read_origin(Origin::File(crate::frame::source(&frame)?), reading, Objects::among(frame.py(), &labels)?, &options)
}

fn read_origin(origin: Origin, reading: Reading, objects: Objects, options: &Keywords) -> Result<Chain> {
    Chain::build(options.py(), &options.job()?, objects, move |is_exact, settings| {
        let rules = Rules { exact: reading.rules.exact || is_exact, ..reading.rules };
        origin.read(&Reading { rules, ..reading.clone() }, settings)
    })
}

/// Whether this names a shuffle, whose orders may be too many to list.
#[pyfunction]
pub fn is_deck(name: PathBuf, options: Keywords) -> Result<bool> {
    Ok(Origin::deck(&name, &options.reading()?)?.is_some())
}
