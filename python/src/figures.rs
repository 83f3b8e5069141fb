//! Figures by state, and by pair of states.

use std::sync::Arc;

use kemeny::{Fraction, Number};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::error::Result;
use crate::labels::{Objects, find, text};
use crate::numbers::{figure, restored};

const FEW_NUMBERS: usize = 256;

#[pyclass(frozen, module = "kemeny._native")]
pub struct Figures {
    pub figures: kemeny::Figures,
    pub objects: Objects,
}

#[pymethods]
impl Figures {
    fn size(&self) -> usize {
        self.figures.len()
    }

    fn states<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.objects.all(py, self.figures.states())
    }

    fn has(&self, label: Bound<PyAny>) -> Result<bool> {
        Ok(self.figures.states().position(&text(&label)?).is_some())
    }

    fn find(&self, label: Bound<PyAny>) -> Result<usize> {
        find(self.figures.states(), &label)
    }

    fn at<'py>(&self, label: Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        Ok(figure(label.py(), &self.figures.get(find(self.figures.states(), &label)?))?)
    }

    fn array<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        array(py, self.figures.len(), || self.figures.entries())
    }

    /// The states that may not be zero, by index, with their figures.
    fn entries<'py>(&self, py: Python<'py>) -> PyResult<Vec<(usize, Bound<'py, PyAny>)>> {
        self.figures.entries().map(|(state, number)| Ok((state, figure(py, &number)?))).collect()
    }

    fn text(&self) -> String {
        kemeny_report::Value::from(self.figures.clone()).to_string()
    }
}

#[pyclass(frozen, module = "kemeny._native")]
pub struct Table {
    pub table: kemeny::Table,
    pub objects: Objects,
}

type Indices<'py> = Bound<'py, PyArray1<i64>>;

#[pymethods]
impl Table {
    fn shape(&self) -> (usize, usize) {
        (self.table.rows().len(), self.table.columns().len())
    }

    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.objects.all(py, self.table.rows())
    }

    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.objects.all(py, self.table.columns())
    }

    fn row(&self, label: Bound<PyAny>) -> Result<Figures> {
        Ok(Figures { figures: self.table.row(find(self.table.rows(), &label)?), objects: self.objects.clone() })
    }

    fn array<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        let (rows, columns) = self.shape();
        let job = || format!("a dense table of {rows} by {columns} (to_scipy keeps it sparse)");
        kemeny::memory::require(8.0 * rows as f64 * columns as f64, job)?;
        if let Some(floats) = self.table.to_floats() {
            return Ok(PyArray1::from_vec(py, floats).reshape([rows, columns])?.into_any());
        }
        let entries =
            || (0..rows).flat_map(|row| self.entries(row).map(move |(column, value)| (row * columns + column, value)));
        Ok(array(py, rows * columns, entries)?.call_method1("reshape", (rows, columns))?)
    }

    /// Values, columns and the starts of rows.
    fn compressed<'py>(&self, py: Python<'py>) -> (Bound<'py, PyArray1<f64>>, Indices<'py>, Indices<'py>) {
        let mut values = Vec::new();
        let mut columns = Vec::new();
        let mut starts = vec![0];
        for row in 0..self.shape().0 {
            for (column, value) in self.table.row(row).entries().filter(|(_, value)| !value.is_zero()) {
                values.push(value.to_f64());
                columns.push(column as i64);
            }
            starts.push(values.len() as i64);
        }
        (PyArray1::from_vec(py, values), PyArray1::from_vec(py, columns), PyArray1::from_vec(py, starts))
    }

    fn text(&self) -> String {
        kemeny_report::Value::from(self.table.clone()).to_string()
    }
}

/// A table from the entries of its rows, as they were pickled.
#[pyfunction]
pub fn restore(rows: Bound<PyList>, columns: Bound<PyList>, entries: Vec<Vec<(usize, Bound<PyAny>)>>) -> Result<Table> {
    let restored = |(column, value): &(usize, Bound<PyAny>)| Ok((*column, restored(value)?));
    let entries: Vec<Arc<[(usize, Number)]>> =
        entries.iter().map(|row| row.iter().map(restored).collect()).collect::<Result<_>>()?;
    let is_exact = entries.iter().flat_map(|row| row.iter()).any(|(_, number)| matches!(number, Number::Exact(_)));
    let objects = PyDict::new(rows.py());
    let states = |labels: &Bound<PyList>| Objects::label(Some(labels), labels.len()).map(|(states, _)| states);
    for label in rows.iter().chain(&columns) {
        objects.set_item(text(&label)?, label)?;
    }
    let rows = states(&rows)?;
    let columns = states(&columns)?;
    let table = kemeny::Table::new(&rows, &columns.clone(), move |row| {
        let row = entries[row].clone();
        let zero = if is_exact { Number::from(Fraction::ZERO) } else { 0.0.into() };
        let support: Vec<u32> = row.iter().map(|entry| entry.0 as u32).collect();
        kemeny::Figures::new(&columns, move |column| {
            row.binary_search_by_key(&column, |entry| entry.0).map_or(zero.clone(), |at| row[at].1.clone())
        })
        .within(&support)
    });
    Ok(Table { table, objects: Objects::of(objects) })
}

impl Table {
    fn entries(&self, row: usize) -> impl Iterator<Item = (usize, Number)> + use<> {
        self.table.row(row).entries().collect::<Vec<_>>().into_iter()
    }
}

/// An array that is zero but for these entries. It holds floats, unless a figure is a fraction or too large for one.
pub fn array<'py, I: Iterator<Item = (usize, Number)>>(
    py: Python<'py>,
    len: usize,
    entries: impl Fn() -> I,
) -> PyResult<Bound<'py, PyAny>> {
    let mut floats = vec![0.0; len];
    let misfit = entries().find(|(at, number)| {
        floats[*at] = number.to_f64();
        matches!(number, Number::Exact(_)) || (floats[*at].is_infinite() && *number != Number::Infinite)
    });
    let Some((_, misfit)) = misfit else {
        // Copying a few numbers costs less than giving NumPy an owner for them.
        let array = if len <= FEW_NUMBERS { PyArray1::from_slice(py, &floats) } else { PyArray1::from_vec(py, floats) };
        return Ok(array.into_any());
    };
    let zero = figure(py, &if matches!(misfit, Number::Exact(_)) { Fraction::ZERO.into() } else { 0.0.into() })?;
    let mut objects: Vec<Py<PyAny>> = (0..len).map(|_| zero.clone().unbind()).collect();
    for (at, number) in entries() {
        objects[at] = figure(py, &number)?.unbind();
    }
    Ok(PyArray1::from_vec(py, objects).into_any())
}
