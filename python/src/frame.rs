//! Python's tables, as the readers take them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{ArrayRef, DictionaryArray, Int64Array, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema};
use kemeny_io::Source;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use pyo3_arrow::{PyArray, PyTable};

use crate::error::{Result, invalid};
use crate::labels::text;

/// A table in Arrow's form.
#[pyclass(frozen, module = "kemeny._native")]
pub struct Frame {
    source: Source,
    /// By column, the values that are not strings and that Arrow knows only by their text.
    objects: HashMap<String, Vec<Py<PyAny>>>,
}

/// A column as the package hands it over.
#[derive(FromPyObject)]
enum Column<'py> {
    /// Each row's place among the values, or −1 for none; the values; and whether they have an order.
    Coded(PyReadonlyArray1<'py, i64>, Vec<Bound<'py, PyAny>>, bool),
    Arrow(PyArray),
}

/// A frame, or the file of this name.
pub fn source(table: &Bound<PyAny>) -> Result<Source> {
    match table.cast::<Frame>() {
        Ok(frame) => Ok(frame.get().source.clone()),
        Err(_) => Ok(Source::open(table.extract::<PathBuf>()?)?),
    }
}

impl Frame {
    fn new(py: Python, batches: Vec<RecordBatch>, mut objects: HashMap<String, Vec<Py<PyAny>>>) -> Self {
        for field in batches[0].schema().fields().iter().filter(|field| *field.data_type() == DataType::Boolean) {
            let truths = [false, true].map(|truth| pyo3::types::PyBool::new(py, truth).to_owned().into_any().unbind());
            objects.insert(field.name().clone(), truths.into());
        }
        Self { source: Source::from_batches("the frame", batches), objects }
    }

    /// Enters a column's objects under their texts.
    pub fn add_objects(&self, column: &str, by_text: &Bound<PyDict>) -> Result<()> {
        for object in self.objects.get(column).into_iter().flatten() {
            by_text.set_item(text(object.bind(by_text.py()))?, object)?;
        }
        Ok(())
    }
}

#[pymethods]
impl Frame {
    /// From anything that gives an Arrow stream.
    #[staticmethod]
    fn of_stream(py: Python, table: PyTable) -> Self {
        let (batches, schema) = table.into_inner();
        Self::new(py, [RecordBatch::new_empty(schema)].into_iter().chain(batches).collect(), HashMap::new())
    }

    /// From named columns, of which those named in `index` only label the rows.
    #[staticmethod]
    fn of_columns(py: Python, columns: Vec<(String, Column)>, index: Vec<String>) -> Result<Self> {
        let mut fields = Vec::new();
        let mut arrays = Vec::new();
        let mut objects = HashMap::new();
        for (name, column) in columns {
            let is_ordered = matches!(column, Column::Coded(.., true));
            let array: ArrayRef = match column {
                Column::Arrow(array) => array.into_inner().0,
                Column::Coded(codes, values, _) => {
                    let texts = StringArray::from(values.iter().map(text).collect::<Result<Vec<_>>>()?);
                    let codes: Int64Array = codes.as_array().iter().map(|&code| (code >= 0).then_some(code)).collect();
                    let others = values.into_iter().filter(|value| !value.is_instance_of::<PyString>());
                    objects.insert(name.clone(), others.map(Bound::unbind).collect());
                    Arc::new(
                        DictionaryArray::try_new(codes, Arc::new(texts)).or_else(|error| invalid(error.to_string()))?,
                    )
                }
            };
            fields.push(Field::new(name, array.data_type().clone(), true).with_dict_is_ordered(is_ordered));
            arrays.push(array);
        }
        let about = serde_json::json!({ "index_columns": index }).to_string();
        let schema = Schema::new_with_metadata(fields, [("pandas", about)]);
        let batch = RecordBatch::try_new(Arc::new(schema), arrays)
            .or_else(|_| invalid("a table needs at least one column, and all its columns must have one length"))?;
        Ok(Self::new(py, vec![batch], objects))
    }
}
