//! Keyword arguments.

use std::fmt::Display;
use std::str::FromStr;

use kemeny::{Number, Rules};
use kemeny_io::{Reading, TableOptions};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat};

use crate::error::{Result, invalid};

/// A call's arguments by name. One that is `None` counts as left out.
#[derive(FromPyObject)]
pub struct Options<'py>(Bound<'py, PyDict>);

impl<'py> Options<'py> {
    pub fn none(py: Python<'py>) -> Self {
        Self(PyDict::new(py))
    }

    pub fn py(&self) -> Python<'py> {
        self.0.py()
    }

    /// Whether every other option is left out, false or empty.
    pub fn has_only(&self, names: &[&str]) -> bool {
        let is_named = |name: Bound<PyAny>| name.extract().is_ok_and(|name: &str| names.contains(&name));
        self.0.iter().all(|(name, value)| is_named(name) || value.is_truthy().is_ok_and(|is_set| !is_set))
    }

    pub fn object(&self, name: &str) -> Result<Option<Bound<'py, PyAny>>> {
        Ok(if self.0.is_empty() { None } else { self.0.get_item(name)?.filter(|value| !value.is_none()) })
    }

    pub fn map<T>(&self, name: &str, convert: impl FnOnce(Bound<'py, PyAny>) -> Result<T>) -> Result<Option<T>> {
        self.object(name)?.map(convert).transpose()
    }

    /// A whole number may be written as a float, such as `1e6`.
    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> Result<Option<T>> {
        self.map(name, |value| {
            let is_whole = value.extract().is_ok_and(|number: f64| number.fract() == 0.0);
            let as_whole = || value.call_method0("__int__").ok().filter(|_| is_whole)?.extract().ok();
            value.extract().ok().or_else(as_whole).map_or_else(|| invalid(format!("{name} cannot be {value:?}")), Ok)
        })
    }

    pub fn need<T: FromPyObjectOwned<'py>>(&self, name: &str) -> Result<T> {
        self.get(name)?.map_or_else(|| invalid(format!("{name} is needed")), Ok)
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.get(name)?.unwrap_or(false))
    }

    pub fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        self.map(name, |value| value.str()?.to_cow()?.parse().or_else(|error: T::Err| invalid(error.to_string())))
    }

    pub fn seed(&self) -> Result<u64> {
        Ok(self.get("seed")?.unwrap_or_else(kemeny::random::draw_seed))
    }

    /// Whether to compute in fractions, and how otherwise.
    pub fn solving(&self, job: &crate::job::Job) -> Result<(bool, kemeny::Settings)> {
        let is_exact = self.get("method")?.is_some_and(|method: String| method.eq_ignore_ascii_case("exact"));
        let method = if is_exact { None } else { self.parsed("method")? };
        Ok((is_exact || self.flag("exact")?, job.settings().with(method, self.get("tolerance")?)?))
    }

    pub fn rules(&self) -> Result<Rules> {
        if self.0.is_empty() {
            return Ok(Rules::default());
        }
        Ok(Rules {
            normalize: self.flag("normalize")?,
            transpose: self.flag("transpose")?,
            undirected: self.flag("undirected")?,
            dead_ends: self.parsed("dead_ends")?,
            exact: self.flag("exact")?,
        })
    }

    pub fn constants(&self) -> Result<Vec<(String, String)>> {
        let given: Vec<(String, Bound<PyAny>)> = self
            .map("set", |set| Ok(set.cast_into::<PyDict>().map_err(PyErr::from)?.items().extract()?))?
            .unwrap_or_default();
        let text =
            |value: &Bound<PyAny>| value.extract().map_or_else(|_| value.to_string(), |flag: bool| flag.to_string());
        Ok(given.iter().map(|(name, value)| (name.clone(), text(value))).collect())
    }

    pub fn reading(&self) -> Result<Reading> {
        Ok(Reading {
            rules: self.rules()?,
            keep_fractions: false,
            layout: self.parsed("layout")?,
            set: self.constants()?,
            table: self.table()?,
        })
    }

    pub fn table(&self) -> Result<TableOptions> {
        let distinct_labels = self.flag("distinct_labels")?;
        Ok(TableOptions { sheet: self.get("sheet")?, decimal: self.parsed("decimal")?, distinct_labels })
    }
}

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

/// A figure that Python was given, as it was.
pub fn restored(value: &Bound<PyAny>) -> Result<Number> {
    let number = if value.is_none() { Number::Undefined } else { number(value)? };
    Ok(if value.hasattr("denominator")? { number } else { number.into_float() })
}
