//! States as Python objects. The core knows each by its text.

use std::sync::Arc;

use kemeny::States;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyList, PyString, PyTuple};

use crate::error::{Result, invalid};

/// The objects that the user gave as labels, by their text. Any other label is an `int` or a `str`.
#[derive(Clone, Default)]
pub struct Objects(Option<Arc<Py<PyDict>>>);

impl Objects {
    /// States labelled by these objects, or else 0 to `count` − 1.
    pub fn label(labels: Option<&Bound<PyAny>>, count: usize) -> Result<(States, Self)> {
        let Some(labels) = labels else { return Ok((States::numbered(count), Self::default())) };
        let objects = PyDict::new(labels.py());
        let mut texts = Vec::with_capacity(count);
        for label in labels.try_iter()? {
            let label = label?;
            texts.push(text(&label)?);
            objects.set_item(&texts[texts.len() - 1], label)?;
        }
        if texts.len() != count {
            return invalid(format!("there are {count} states, but {} labels", texts.len()));
        }
        Ok((States::labelled(texts)?, Self::of(objects)))
    }

    /// These objects, for whichever states have their texts.
    pub fn among<'py>(py: Python<'py>, labels: &[Bound<'py, PyAny>]) -> Result<Self> {
        let objects = PyDict::new(py);
        for label in labels {
            objects.set_item(text(label)?, label)?;
        }
        Ok(Self::of(objects))
    }

    pub fn of(objects: Bound<PyDict>) -> Self {
        Self(Some(Arc::new(objects.unbind())))
    }

    pub fn get<'py>(&self, py: Python<'py>, states: &States, state: usize) -> PyResult<Bound<'py, PyAny>> {
        if let Some(objects) = &self.0
            && let Some(object) = objects.bind(py).get_item(&*states.label(state))?
        {
            return Ok(object);
        }
        match states.number(state) {
            Some(number) => number.into_bound_py_any(py),
            None => states.label(state).into_bound_py_any(py),
        }
    }

    pub fn all<'py>(&self, py: Python<'py>, states: &States) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, (0..states.len()).map(|state| self.get(py, states, state)).collect::<PyResult<Vec<_>>>()?)
    }
}

/// Equal numbers have the same text, whatever their types, within tuples too. Bytes have the text that they spell.
pub fn text(label: &Bound<PyAny>) -> Result<String> {
    if let Ok(parts) = label.cast::<PyTuple>() {
        let part =
            |part: Bound<PyAny>| Ok(if part.is_instance_of::<PyString>() { format!("'{part}'") } else { text(&part)? });
        return Ok(format!("({})", parts.iter().map(part).collect::<Result<Vec<_>>>()?.join(", ")));
    }
    if let Ok(bytes) = label.cast::<PyBytes>()
        && let Ok(text) = str::from_utf8(bytes.as_bytes())
    {
        return Ok(text.into());
    }
    if let Some(whole) = label.cast::<PyFloat>().ok().map(|float| float.value()).filter(|value| value.fract() == 0.0) {
        return Ok((whole + 0.0).to_string());
    }
    Ok(label.str()?.to_cow()?.into_owned())
}

pub fn find(states: &States, label: &Bound<PyAny>) -> Result<usize> {
    Ok(states.find(&text(label)?)?)
}
