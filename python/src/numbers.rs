//! Numbers between Python and the core, with all their digits.

use kemeny::{Fraction, Number, Scalar};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyFloat;

use crate::error::{Result, invalid};

/// A float as it is, and anything else exactly as it prints.
pub fn number(value: &Bound<PyAny>) -> Result<Number> {
    if let Ok(float) = value.cast::<PyFloat>() {
        return Ok(float.value().into());
    }
    if let Ok(flag) = value.extract::<bool>() {
        return Ok(f64::from(u8::from(flag)).into());
    }
    value.str()?.to_cow()?.parse().or_else(|fault| invalid(format!("{value:?} {fault}")))
}

pub fn fraction(value: &Bound<PyAny>) -> Result<Fraction> {
    Fraction::from_number(&number(value)?).map_or_else(|| invalid(format!("{value} is not finite")), Ok)
}

/// A figure that Python was given, as it was.
pub fn restored(value: &Bound<PyAny>) -> Result<Number> {
    let number = if value.is_none() { Number::Undefined } else { number(value)? };
    Ok(if value.hasattr("denominator")? { number } else { number.into_float() })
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
