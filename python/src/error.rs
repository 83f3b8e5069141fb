//! Our errors as Python's exceptions, and our notices as its warnings.

use kemeny_commands::spelling::for_python;
use pyo3::prelude::*;

/// Any error, on its way to Python.
pub struct Fault(PyErr);

pub type Result<T> = std::result::Result<T, Fault>;

fn exception(cause: &kemeny::Error, mut message: String) -> Fault {
    // The value follows in such a message, so the name stands alone.
    if let kemeny::Error::Option { name, fault: fault @ kemeny::OptionFault::Value { .. } } = cause {
        message = format!("{name} {fault}");
    }
    let class = match cause {
        kemeny::Error::UnknownState { .. } => "UnknownStateError",
        kemeny::Error::DeadEnds { .. } => "DeadEndError",
        kemeny::Error::Memory { .. } | kemeny::Error::Limit(_) | kemeny::Error::Fractions { .. } => "LimitError",
        _ => "InputError",
    };
    Python::attach(|py| {
        let made = py.import("kemeny._errors").and_then(|errors| errors.getattr(class)?.call1((for_python(&message),)));
        let with_option = made.and_then(|error| {
            if let kemeny::Error::Option { name, .. } = cause {
                error.setattr("option", name)?;
            }
            Ok(error)
        });
        Fault(with_option.map_or_else(|failure| failure, PyErr::from_value))
    })
}

pub fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(kemeny::Error::Invalid(message.into()).into())
}

pub fn warn<'a>(py: Python, notices: impl IntoIterator<Item = &'a String>) -> Result<()> {
    for notice in notices {
        py.import("kemeny._errors")?.call_method1("notify", (for_python(notice),))?;
    }
    Ok(())
}

impl From<kemeny::Error> for Fault {
    fn from(error: kemeny::Error) -> Self {
        exception(&error, error.to_string())
    }
}

impl From<kemeny_io::Error> for Fault {
    fn from(error: kemeny_io::Error) -> Self {
        exception(&error.cause, error.to_string())
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        kemeny_io::Error::from(error).into()
    }
}

impl From<PyErr> for Fault {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Fault> for PyErr {
    fn from(fault: Fault) -> Self {
        fault.0
    }
}
