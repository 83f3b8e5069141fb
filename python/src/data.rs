//! Observed sequences, counted and fitted.

use std::path::PathBuf;
use std::sync::Arc;

use kemeny::fit;
use kemeny_commands::inputs::{self, DataOptions};
use kemeny_io::{Coder, Data, Source};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use pyo3_arrow::PyTable;

use crate::chain::Chain;
use crate::error::{Result, invalid, warn};
use crate::job::Job;
use crate::keywords::Keywords;
use crate::labels::{Objects, text};

#[pyclass(frozen, module = "kemeny._native")]
pub struct Counts {
    counts: fit::Counts,
    objects: Py<PyDict>,
    gaps: Option<fit::Gaps>,
}

/// The gaps of a log, from those of its parts.
fn whole_log(parts: Vec<String>) -> Result<Option<fit::Gaps>> {
    let parts = parts
        .iter()
        .map(|part| serde_json::from_str::<Option<fit::Gaps>>(part))
        .collect::<serde_json::Result<Vec<_>>>();
    Ok(parts.or_else(|error| invalid(error.to_string()))?.into_iter().flatten().reduce(fit::Gaps::merge))
}

/// Whether any gap of a log breaks a sequence.
#[pyfunction]
pub fn has_breaks(parts: Vec<String>) -> Result<bool> {
    Ok(whole_log(parts)?.map_or(Ok(None), |gaps| gaps.settle())?.is_some())
}

/// Data that is to be scored comes with its `chain`, and a part of a log with the `gaps` of all the parts.
fn for_reader(given: DataOptions, options: &Keywords) -> Result<kemeny_io::DataOptions> {
    let plan = options.get::<Bound<Chain>>("chain")?.map(|chain| chain.get().chain.plan());
    let gaps = options.get("gaps")?.map(whole_log).transpose()?.flatten();
    Ok(kemeny_io::DataOptions { gaps, ..given.for_reader(plan) })
}

/// The values of an ordered category that does not reach us as Arrow.
fn categories(options: &Keywords) -> Result<Vec<String>> {
    options.get::<Vec<Bound<PyAny>>>("categories")?.iter().flatten().map(text).collect()
}

/// Each table is a file's name, the bytes of a file, or anything that gives an Arrow stream.
#[pyfunction]
pub fn count_tables(tables: Vec<Bound<PyAny>>, options: Keywords) -> Result<Counts> {
    let open = |table: &Bound<PyAny>| {
        Ok(match (table.extract::<&[u8]>(), table.extract::<PathBuf>()) {
            (Ok(bytes), _) => Data::File(Source::from_bytes("the frame", bytes)),
            (_, Ok(path)) => Data::File(Source::open(path)?),
            _ => Data::Frame(table.extract::<PyTable>()?.into_inner().0.into()),
        })
    };
    let py = options.py();
    let job = options.job()?;
    let reading = for_reader(options.group()?, &options)?;
    let data: Vec<Data> = tables.iter().map(open).collect::<Result<_>>()?;
    let mut counted = job.run(py, || kemeny_io::count_data(&data, &reading, &job.settings()))?;
    Coder::new(&reading)?.follow(&categories(&options)?, &mut counted.counts);
    warn(py, &counted.notices)?;
    Ok(Counts { counts: counted.counts, objects: PyDict::new(py).unbind(), gaps: counted.gaps })
}

/// Adds the rows of a contiguous array, if it holds this type.
fn add_array<T: numpy::Element + Copy + Into<i64>>(
    array: &Bound<PyAny>,
    job: &Job,
    counts: &mut fit::Counts,
) -> Result<bool> {
    let flat = array.extract::<PyReadonlyArray1<T>>().ok();
    let rows = array.extract::<PyReadonlyArray2<T>>().ok().filter(|rows| rows.is_c_contiguous());
    let (values, length) = match (flat.as_ref().map(|flat| flat.as_slice()), &rows) {
        (Some(Ok(values)), _) => (values, values.len()),
        (_, Some(rows)) if let Ok(values) = rows.as_slice() => (values, rows.shape()[1]),
        _ => return Ok(false),
    };
    let settings = job.settings();
    let job = if values.len() < 1 << 14 { &Job::Inline } else { job };
    job.run(array.py(), || values.chunks(length.max(1)).try_for_each(|row| counts.add_integers(row, &settings)))?;
    Ok(true)
}

/// Each sequence is any iterable of states, or a two-dimensional array of whole numbers with a sequence in each row.
#[pyfunction]
pub fn count_sequences(sequences: Bound<PyAny>, options: Keywords) -> Result<Counts> {
    let py = options.py();
    let job = options.job()?;
    let mut given: DataOptions = options.group()?;
    let weights = given.weights.take();
    let groups = given.groups.take();
    let mut reading = for_reader(given, &options)?;
    reading.table.distinct_labels = true;
    let coder = Coder::new(&reading)?;
    let known = PyDict::new(py);
    let objects = PyDict::new(py);
    let mut counts = coder.counts()?;
    coder.follow(&categories(&options)?, &mut counts);
    for state in options.object("states")?.iter().filter_map(|states| states.cast::<PyList>().ok()).flatten() {
        objects.set_item(text(&state)?, state)?;
    }
    let is_plain = coder.keeps_numbers() && weights.is_none() && groups.is_none();
    for (index, sequence) in sequences.try_iter()?.enumerate() {
        let sequence = sequence?;
        py.check_signals()?;
        if is_plain
            && (add_array::<i64>(&sequence, &job, &mut counts)? || add_array::<i32>(&sequence, &job, &mut counts)?)
        {
            continue;
        }
        let floats = sequence.extract::<PyReadonlyArray1<f64>>().ok();
        let binned = floats.and_then(|floats| coder.binned(floats.as_slice().ok()?, &mut counts));
        let state = |item: PyResult<Bound<PyAny>>| -> Result<Option<u32>> {
            let item = item?;
            if let Some(state) =
                known.get_item(&item).or_else(|_| invalid(format!("a state must be hashable, and {item:?} is not")))?
            {
                return Ok(state.extract()?);
            }
            let label = if item.is_none() { String::new() } else { text(&item)? };
            let state = coder.state(&label, &mut counts)?;
            if reading.cut.is_empty() && state.is_some() {
                known.set_item(&item, state)?;
                objects.set_item(label, item)?;
            }
            Ok(state)
        };
        let states: Vec<Option<u32>> = match binned {
            Some(states) => states,
            None if sequence.hasattr("tolist")? => {
                sequence.call_method0("tolist")?.try_iter()?.map(state).collect::<Result<_>>()?
            }
            None => sequence.try_iter()?.map(state).collect::<Result<_>>()?,
        };
        let weight = weights.as_ref().map_or(1.0, |weights| weights[index]);
        if !(0.0..f64::INFINITY).contains(&weight) {
            return invalid(format!("the weight of sequence {index} is {weight}"));
        }
        let group = groups.as_ref().map(|groups| counts.group(&groups[index]));
        coder.note(&states);
        counts.add_sequence(&states, weight, group)?;
    }
    if let Some(step) = reading.step {
        counts.set_step(step.length());
    }
    warn(py, &coder.finish(&counts)?)?;
    Ok(Counts { counts, objects: objects.unbind(), gaps: None })
}

impl Counts {
    pub fn objects(&self, py: Python) -> Objects {
        Objects::of(self.objects.bind(py).clone())
    }

    pub fn as_data(&self, files: Vec<PathBuf>) -> inputs::Data {
        inputs::Data::Counted { counts: Box::new(self.counts.clone()), files }
    }
}

#[pymethods]
impl Counts {
    fn joined(&self, py: Python, other: &Self) -> Result<Self> {
        let mut counts = self.counts.clone();
        let objects = self.objects.bind(py).copy()?;
        counts.merge(&other.counts)?;
        objects.update(other.objects.bind(py).as_mapping())?;
        Ok(Self { counts, objects: objects.unbind(), gaps: None })
    }

    fn gaps(&self) -> String {
        serde_json::json!(self.gaps).to_string()
    }

    /// The same counts, with these states first.
    fn ordered(&self, py: Python, labels: Vec<Bound<PyAny>>) -> Result<Self> {
        let mut counts = fit::Counts::new(self.counts.plan().clone())?;
        for label in &labels {
            counts.state(&text(label)?);
        }
        counts.merge(&self.counts)?;
        Ok(Self { counts, objects: self.objects.clone_ref(py), gaps: None })
    }

    fn saved(&self, py: Python) -> (String, Py<PyDict>) {
        (serde_json::json!(self.counts).to_string(), self.objects.clone_ref(py))
    }

    #[staticmethod]
    fn restore(saved: &str, objects: Py<PyDict>) -> Result<Self> {
        Ok(Self {
            counts: serde_json::from_str(saved).or_else(|error| invalid(error.to_string()))?,
            objects,
            gaps: None,
        })
    }
}

#[pyclass(frozen, module = "kemeny._native")]
pub struct Fitted {
    pub fit: Arc<fit::Fit>,
    pub objects: Objects,
}

#[pymethods]
impl Fitted {
    fn chain(&self, options: Keywords) -> Result<Chain> {
        let fit = self.fit.clone();
        let recipe = move |is_exact, _: &_| Ok(fit.chain(is_exact || fit.options().exact)?);
        Chain::build(options.py(), &options.job()?, self.objects.clone(), recipe)
    }
}
