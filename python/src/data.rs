//! Observed sequences, counted and fitted.

use std::path::PathBuf;
use std::sync::Arc;

use kemeny::fit;
use kemeny_commands::inputs::{self, DataOptions};
use kemeny_io::{Account, Assumptions, Counted, Counter, Part, Role};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::chain::Chain;
use crate::error::{Result, invalid, warn};
use crate::frame::{Frame, source};
use crate::job::Job;
use crate::keywords::Keywords;
use crate::labels::{Objects, text};

#[pyclass(frozen, module = "kemeny._native")]
pub struct Counts {
    counted: Counted,
    objects: Py<PyDict>,
}

fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).or_else(|error| invalid(error.to_string()))
}

fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).or_else(|error| invalid(error.to_string()))
}

/// Data that is to be scored comes with its `chain`.
fn for_reader(given: DataOptions, options: &Keywords) -> Result<kemeny_io::DataOptions> {
    let Some(chain) = options.object("chain")? else { return Ok(given.for_reader(None)) };
    let chain = chain.getattr("_chain")?;
    Ok(given.for_reader(Some(chain.cast::<Chain>().map_err(PyErr::from)?.get().chain.plan())))
}

fn state_columns(account: &Account) -> impl Iterator<Item = &String> {
    [Role::State, Role::From, Role::To].into_iter().filter_map(|role| account.columns.get(&role)).flatten()
}

/// The counts of some tables, whose states are the objects that any frames among them hold.
fn of_tables(py: Python, counted: Counted, tables: &[Bound<PyAny>]) -> Result<Counts> {
    let objects = PyDict::new(py);
    for frame in tables.iter().filter_map(|table| table.cast::<Frame>().ok()) {
        for column in state_columns(&counted.account) {
            frame.get().add_objects(column, &objects)?;
        }
    }
    warn(py, &counted.account.notices())?;
    Ok(Counts { counted, objects: objects.unbind() })
}

/// Each table is a file's name or a frame.
#[pyfunction]
pub fn count_tables(tables: Vec<Bound<PyAny>>, options: Keywords) -> Result<Counts> {
    let job = options.job()?;
    let reading = for_reader(options.group()?, &options)?;
    let sources: Vec<_> = tables.iter().map(source).collect::<Result<_>>()?;
    let counted = job.run(options.py(), || kemeny_io::count_data(&sources, &reading, &job.settings()))?;
    of_tables(options.py(), counted, &tables)
}

/// How the rows of a frame can be shared among processes.
#[pyclass(frozen, module = "kemeny._native")]
pub struct Sharing {
    sharing: kemeny_io::Sharing,
    /// The first column of states.
    #[pyo3(get)]
    state: Option<String>,
}

#[pymethods]
impl Sharing {
    /// From the frame's first rows.
    #[new]
    fn new(head: Bound<PyAny>, options: Keywords) -> Result<Self> {
        let job = options.job()?;
        let reading = for_reader(options.group()?, &options)?;
        let head = source(&head)?;
        let (sharing, account) = job.run(options.py(), || kemeny_io::sharing(&head, &reading, &job.settings()))?;
        Ok(Self { sharing, state: state_columns(&account).next().cloned() })
    }

    #[getter]
    fn is_whole(&self) -> bool {
        self.sharing == kemeny_io::Sharing::Whole
    }

    /// The column whose equal cells must stay together, if there is one.
    #[getter]
    fn id(&self) -> Option<&str> {
        if let kemeny_io::Sharing::ById(column) = &self.sharing { Some(column) } else { None }
    }
}

/// What one part of a frame shows on these assumptions. Both travel as text.
#[pyfunction]
pub fn count_part(frame: Bound<PyAny>, options: Keywords, assumed: &str) -> Result<String> {
    let job = options.job()?;
    let reading = for_reader(options.group()?, &options)?;
    let sources = [source(&frame)?];
    let assumed: Assumptions = from_json(assumed)?;
    to_json(&job.run(options.py(), || kemeny_io::count_part(&sources, &reading, &assumed, &job.settings()))?)
}

/// Counts a frame that begins with `head`. `read` takes assumptions, and gives what `count_part` does for every part.
#[pyfunction]
pub fn count_parts(head: Bound<PyAny>, options: Keywords, sharing: &Sharing, read: Bound<PyAny>) -> Result<Counts> {
    let read_parts = |assumed: &Assumptions| -> Result<Vec<Part>> {
        let parts: Vec<String> = read.call1((to_json(assumed)?,))?.extract()?;
        parts.iter().map(|part| from_json(part)).collect()
    };
    let counted = kemeny_io::count_parts(&for_reader(options.group()?, &options)?, &sharing.sharing, read_parts)?;
    of_tables(options.py(), counted, &[head])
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
    let reading = for_reader(given, &options)?;
    let has_bins = !reading.cut.is_empty();
    let categories =
        options.get::<Vec<Bound<PyAny>>>("categories")?.iter().flatten().map(text).collect::<Result<Vec<_>>>()?;
    let mut counter = Counter::new(reading, &categories)?;
    let known = PyDict::new(py);
    let objects = PyDict::new(py);
    for state in options.object("states")?.iter().filter_map(|states| states.cast::<PyList>().ok()).flatten() {
        objects.set_item(text(&state)?, state)?;
    }
    let is_plain = weights.is_none() && groups.is_none();
    for (index, sequence) in sequences.try_iter()?.enumerate() {
        let sequence = sequence?;
        py.check_signals()?;
        if is_plain
            && let Some(counts) = counter.for_whole_numbers()
            && (add_array::<i64>(&sequence, &job, counts)? || add_array::<i32>(&sequence, &job, counts)?)
        {
            continue;
        }
        let floats = sequence.extract::<PyReadonlyArray1<f64>>().ok();
        let binned = floats.and_then(|floats| counter.binned(floats.as_slice().ok()?));
        let state = |item: PyResult<Bound<PyAny>>| -> Result<Option<u32>> {
            let item = item?;
            if let Some(state) =
                known.get_item(&item).or_else(|_| invalid(format!("a state must be hashable, and {item:?} is not")))?
            {
                return Ok(state.extract()?);
            }
            let label = if item.is_none() { String::new() } else { text(&item)? };
            let state = counter.state(&label)?;
            if !has_bins && state.is_some() {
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
        counter.add(&states, weight, groups.as_ref().map(|groups| groups[index].as_str()))?;
    }
    let counted = counter.finish()?;
    warn(py, &counted.account.notices())?;
    Ok(Counts { counted, objects: objects.unbind() })
}

impl Counts {
    pub fn objects(&self, py: Python) -> Objects {
        Objects::of(self.objects.bind(py).clone())
    }

    pub fn as_data(&self, files: Vec<PathBuf>) -> inputs::Data {
        inputs::Data::Counted { counted: Box::new(self.counted.clone()), files }
    }
}

#[pymethods]
impl Counts {
    fn joined(&self, py: Python, other: &Self) -> Result<Self> {
        let mut counted = self.counted.clone();
        let objects = self.objects.bind(py).copy()?;
        counted.merge(&other.counted)?;
        objects.update(other.objects.bind(py).as_mapping())?;
        Ok(Self { counted, objects: objects.unbind() })
    }

    /// The same counts, with these states first.
    fn ordered(&self, py: Python, labels: Vec<Bound<PyAny>>) -> Result<Self> {
        let mut counts = fit::Counts::new(self.counted.counts.plan().clone())?;
        for label in &labels {
            counts.state(text(label)?.trim());
        }
        counts.merge(&self.counted.counts)?;
        let counted = Counted { counts, account: self.counted.account.clone() };
        Ok(Self { counted, objects: self.objects.clone_ref(py) })
    }

    fn saved(&self, py: Python) -> Result<(String, Py<PyDict>, String)> {
        Ok((to_json(&self.counted.counts)?, self.objects.clone_ref(py), to_json(&self.counted.account)?))
    }

    /// Pickles of version 0.1.0 have no account.
    #[staticmethod]
    #[pyo3(signature = (counts, objects, account="{}"))]
    fn restore(counts: &str, objects: Py<PyDict>, account: &str) -> Result<Self> {
        Ok(Self { counted: Counted { counts: from_json(counts)?, account: from_json(account)? }, objects })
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
