//! An answer's values as Python objects.

use kemeny_report::Value;
use kemeny_report::render::{self, Extent};
use pyo3::IntoPyObjectExt;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyList, PyString};

use crate::error::Result;
use crate::figures::{Figures, Table, array};
use crate::job::Job;
use crate::labels::Objects;
use crate::numbers::figure;

#[pyclass(frozen, module = "kemeny._native")]
pub struct Answer {
    answer: kemeny_report::Answer,
    job: Job,
    objects: Objects,
}

impl Answer {
    pub fn new(answer: kemeny_report::Answer, job: Job, objects: Objects) -> Self {
        Self { answer: answer.spelled(kemeny_commands::spelling::for_python), job, objects }
    }

    pub fn has(&self, key: &str) -> bool {
        self.answer.keys().any(|known| known == key)
    }

    pub fn may_change(&self, key: &str) -> bool {
        self.answer.may_change(key)
    }

    fn written(&self, py: Python, write: impl FnOnce(&mut Vec<u8>) -> kemeny_io::Result<()> + Send) -> Result<String> {
        let mut bytes = Vec::new();
        self.job.run(py, || write(&mut bytes))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

#[pymethods]
impl Answer {
    fn keys(&self) -> Vec<&'static str> {
        self.answer.keys().collect()
    }

    fn stored(&self) -> Vec<&'static str> {
        self.answer.stored().collect()
    }

    pub fn get<'py>(&self, py: Python<'py>, key: &str) -> Result<Bound<'py, PyAny>> {
        Ok(to_python(py, self.job.run(py, || self.answer.get(key))?, &self.objects)?)
    }

    fn text(&self, py: Python) -> Result<String> {
        self.written(py, |out| {
            Ok(render::write_text(&self.answer.page()?, Extent::Cut("the attributes hold the rest"), out)?)
        })
    }

    fn html(&self, py: Python) -> Result<String> {
        self.job.run(py, || self.answer.page().map(|page| render::fragment(&page)))
    }

    /// The SVG, or with a `command` the report. It is also saved if there is a path.
    fn drawn(&self, py: Python, path: Option<std::path::PathBuf>, command: Option<&str>) -> Result<String> {
        let text = self.job.run(py, || {
            command.map_or_else(|| render::plot(&self.answer), |command| render::report(&self.answer, command))
        })?;
        let extensions: &[&str] = if command.is_some() { &["html", "htm"] } else { &["svg"] };
        if let Some(path) = path {
            kemeny_io::write_text(&path, extensions, &text)?;
        }
        Ok(text)
    }

    fn json(&self, py: Python) -> Result<String> {
        self.written(py, |out| Ok(render::write_json(&self.answer.record()?, out)?))
    }
}

/// An instance of one of the package's classes, whose one attribute is this native value. Setting that directly saves
/// the call of `__init__`, which matters to a small chain in a loop.
pub fn wrapped<'py>(
    class: &Bound<'py, PyAny>,
    attribute: &Bound<'py, PyString>,
    native: impl IntoPyObject<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    static NEW: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = class.py();
    let new = NEW.get_or_try_init(py, || py.get_type::<PyAny>().getattr("__new__").map(Bound::unbind))?;
    let instance = new.bind(py).call1((class,))?;
    instance.setattr(attribute, native)?;
    Ok(instance)
}

pub fn to_python<'py>(py: Python<'py>, value: Value, objects: &Objects) -> PyResult<Bound<'py, PyAny>> {
    static CLASSES: [PyOnceLock<Py<PyAny>>; 4] = [const { PyOnceLock::new() }; 4];
    let class = |slot: usize, name| CLASSES[slot].import(py, "kemeny._figures", name);
    match value {
        Value::Bool(holds) => holds.into_bound_py_any(py),
        Value::Count(count) => count.into_bound_py_any(py),
        Value::Number(number) => figure(py, &number),
        Value::Text(text) if text == "-inf" => f64::NEG_INFINITY.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::State(states, state) => objects.get(py, &states, state),
        Value::Figures(figures) => {
            wrapped(class(0, "Figures")?, intern!(py, "_view"), Figures { figures, objects: objects.clone() })
        }
        Value::Table(table) => class(1, "Table")?.call1((Table { table, objects: objects.clone() },)),
        Value::Series(numbers) => array(py, numbers.len(), || numbers.iter().cloned().enumerate()),
        Value::List(list) => {
            Ok(PyList::new(py, list.iter().map(|item| to_python(py, item, objects)).collect::<PyResult<Vec<_>>>()?)?
                .into_any())
        }
        Value::Array(values, shape) => Ok(numpy::PyArrayMethods::reshape(
            &numpy::PyArray1::from_vec(py, std::sync::Arc::unwrap_or_clone(values)),
            shape,
        )?
        .into_any()),
        Value::ByState(states, list) => {
            let record = PyDict::new(py);
            for (state, value) in list.iter().enumerate() {
                record.set_item(objects.get(py, &states, state)?, to_python(py, value, objects)?)?;
            }
            class(3, "ByLabel")?.call1((record,))
        }
        Value::Record(fields) => {
            let record = PyDict::new(py);
            for (key, value) in fields.iter() {
                record.set_item(key, to_python(py, value.clone(), objects)?)?;
            }
            class(2, "Record")?.call1((record,))
        }
    }
}
