//! An answer's values as Python objects.

use kemeny::Number;
use kemeny_report::Value;
use kemeny_report::render::{self, Extent};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyList};

use crate::error::{Fault, Result};
use crate::figures::{Figures, Table, array};
use crate::job::Job;
use crate::labels::Objects;

#[pyclass(frozen, module = "kemeny._native")]
pub struct Answer {
    answer: kemeny_report::Answer,
    job: Job,
    objects: Objects,
}

impl Answer {
    pub fn new<E: Send + Into<Fault>>(
        py: Python,
        job: Job,
        objects: Objects,
        ask: impl FnOnce() -> std::result::Result<kemeny_report::Answer, E> + Send,
    ) -> Result<Self> {
        Ok(Self { answer: job.run(py, ask)?, job, objects })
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

    fn listed(&self) -> Vec<&'static str> {
        self.answer.listed().collect()
    }

    fn find<'py>(&self, key: &str, default: Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        if self.answer.keys().any(|known| known == key) { self.get(default.py(), key) } else { Ok(default) }
    }

    fn get<'py>(&self, py: Python<'py>, key: &str) -> Result<Bound<'py, PyAny>> {
        Ok(convert(py, self.job.run(py, || self.answer.get(key))?, &self.objects)?)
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
        path.iter().try_for_each(|path| kemeny_io::write_text(path, extensions, &text))?;
        Ok(text)
    }

    fn json(&self, py: Python) -> Result<String> {
        self.written(py, |out| Ok(render::write_json(&self.answer.record()?, out)?))
    }
}

fn convert<'py>(py: Python<'py>, value: Value, objects: &Objects) -> PyResult<Bound<'py, PyAny>> {
    static CLASSES: [PyOnceLock<Py<PyAny>>; 4] = [const { PyOnceLock::new() }; 4];
    let class = |rank: usize, name| CLASSES[rank].import(py, "kemeny._figures", name);
    match value {
        Value::Bool(holds) => holds.into_bound_py_any(py),
        Value::Count(count) => count.into_bound_py_any(py),
        Value::Number(number) => figure(py, &number),
        Value::Text(text) if text == "-inf" => f64::NEG_INFINITY.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::State(states, state) => objects.get(py, &states, state),
        Value::Figures(figures) => class(0, "Figures")?.call1((Figures { figures, objects: objects.clone() },)),
        Value::Table(table) => class(1, "Table")?.call1((Table { table, objects: objects.clone() },)),
        Value::Series(numbers) => array(py, numbers.len(), || numbers.iter().cloned().enumerate()),
        Value::List(list) => {
            Ok(PyList::new(py, list.iter().map(|item| convert(py, item, objects)).collect::<PyResult<Vec<_>>>()?)?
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
                record.set_item(objects.get(py, &states, state)?, convert(py, value, objects)?)?;
            }
            class(3, "ByLabel")?.call1((record,))
        }
        Value::Record(fields) => {
            let record = PyDict::new(py);
            fields.iter().try_for_each(|(key, value)| record.set_item(key, convert(py, value.clone(), objects)?))?;
            class(2, "Record")?.call1((record,))
        }
    }
}

/// A `float` or a `Fraction`; a `Decimal` beyond a float's range; and `None` where undefined.
pub fn figure<'py>(py: Python<'py>, number: &Number) -> PyResult<Bound<'py, PyAny>> {
    match number {
        Number::Undefined => Ok(py.None().into_bound(py)),
        Number::Exact(fraction) => {
            // Python reads only short decimal integers, and hexadecimal ones of any length.
            let whole = |digits: String| py.get_type::<pyo3::types::PyInt>().call1((digits, 16));
            let parts =
                (whole(format!("{:x}", fraction.numerator()))?, whole(format!("{:x}", fraction.denominator()))?);
            py.import("fractions")?.call_method1("Fraction", parts)
        }
        Number::Float(value) if !value.is_zero() && !value.to_f64().is_normal() => {
            py.import("decimal")?.call_method1("Decimal", (value.to_string(),))
        }
        _ => number.to_f64().into_bound_py_any(py),
    }
}
