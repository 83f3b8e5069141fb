//! The attribute by which a result gives one of its values. It is native because every figure is read through it.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::answer::Answer;
use crate::error::Result;

/// The package's subclass has the docstring, and a method `slowly` for a value that is absent or was pickled.
#[pyclass(frozen, subclass, module = "kemeny._native")]
pub struct Key {
    name: String,
    attribute: Py<PyString>,
}

#[pymethods]
impl Key {
    #[new]
    #[pyo3(signature = (name, *_rest))]
    fn new(name: Bound<PyString>, _rest: Bound<PyAny>) -> Self {
        Self { name: name.to_string(), attribute: PyString::intern(name.py(), &name.to_string()).unbind() }
    }

    fn __get__<'py>(
        key: Bound<'py, Self>,
        result: Option<Bound<'py, PyAny>>,
        _owner: Option<Bound<'py, PyAny>>,
    ) -> Result<Bound<'py, PyAny>> {
        let py = key.py();
        let Some(result) = result else { return Ok(key.into_any()) };
        let Self { name, attribute } = key.get();
        let answer = result.getattr(intern!(py, "_answer"))?;
        let Some(answer) = answer.cast::<Answer>().ok().map(Bound::get).filter(|answer| answer.has(name)) else {
            return Ok(key.call_method1("slowly", (result,))?);
        };
        let value = answer.get(py, name)?;
        if !answer.may_change(name) {
            result.setattr(attribute, &value)?;
        }
        Ok(value)
    }
}
