//! Python's objects as the values of options.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use kemeny::mcmc::{BinaryTable, Factor, Measure};
use kemeny::{Error, OptionFault, States};
use kemeny_commands::commands::birth_death::Chance;
use kemeny_commands::commands::integrate::Integrand;
use kemeny_commands::commands::mixing::ChainOrDeck;
use kemeny_commands::commands::price::History;
use kemeny_commands::commands::sampling::factor_graph::Factors;
use kemeny_commands::commands::sampling::knapsack::Items;
use kemeny_commands::commands::sampling::margins::Groups;
use kemeny_commands::commands::simulate::Rule;
use kemeny_commands::inputs::{Assignment, Origin, TextOr, Values};
use kemeny_commands::{Given, Kind, Parameter};
use kemeny_io::Source;
use kemeny_io::instances::Responses;
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFrozenSet, PyList, PyString, PyTuple};

use crate::chain::Chain;
use crate::data::Counts;
use crate::error::{Fault, Result};
use crate::frame::{Frame, source};
use crate::job::Caught;
use crate::keywords::Keywords;
use crate::labels::{Objects, text};
use crate::numbers::{fraction, number};

/// Converts a call's arguments in turn, and remembers what the later ones and the result need of the earlier.
#[derive(Default)]
pub struct Converter {
    /// Whether chains are wanted in fractions.
    pub exact: bool,
    /// The objects that label the result.
    pub objects: Objects,
    /// For the exceptions of any function that was given.
    pub caught: Option<Caught>,
    /// The states of the first chain.
    states: Option<States>,
}

/// Calls one of the package's functions that turn frames, graphs and the like into plain arrays.
fn adapted<'py>(function: &str, value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    value.py().import("kemeny._instances")?.call_method1(function, (value,))
}

fn each<'py, T>(
    values: &Bound<'py, PyAny>,
    mut convert: impl FnMut(&Bound<'py, PyAny>) -> Result<T>,
) -> Result<Vec<T>> {
    values.try_iter()?.map(|value| convert(&value?)).collect()
}

fn pairs<'py>(mapping: &Bound<'py, PyAny>) -> Result<Vec<(Bound<'py, PyAny>, Bound<'py, PyAny>)>> {
    each(&mapping.call_method0("items")?, |pair| Ok(pair.extract()?))
}

fn printed(value: &Bound<PyAny>) -> Result<String> {
    Ok(value.str()?.to_cow()?.into_owned())
}

fn assignment(name: &Bound<PyAny>, value: &Bound<PyAny>) -> Result<Assignment> {
    Ok(Assignment { name: printed(name)?, value: printed(value)? })
}

fn refusal(parameter: &Parameter, value: &Bound<PyAny>, reason: &str) -> Fault {
    let value = format!("{:.60}", format!("{value:?}"));
    Error::Option { name: parameter.name, fault: OptionFault::Value { value, reason: reason.into() } }.into()
}

pub fn cells<'py>(py: Python<'py>, table: &BinaryTable) -> PyResult<Bound<'py, PyAny>> {
    Ok(PyArray1::from_iter(py, table.cells().map(i64::from)).reshape(<[usize; 2]>::from(table.shape()))?.into_any())
}

impl Converter {
    pub fn among(states: &States) -> Self {
        Self { states: Some(states.clone()), ..Self::default() }
    }

    /// What a value gives for an option. `None` gives nothing.
    pub fn given(&mut self, parameter: &Parameter, value: Option<Bound<PyAny>>) -> Result<Option<Given>> {
        let Some(value) = value.filter(|value| !value.is_none()) else { return Ok(None) };
        if parameter.kind == Kind::Flag {
            let is_set: bool = value.extract().map_err(|_| refusal(parameter, &value, "it is True or False"))?;
            return Ok(is_set.then(|| Given::value(true)));
        }
        if !parameter.is_list || parameter.kind == Kind::Data {
            return self.item(parameter, &value).map(Some);
        }
        let items = if let Ok(text) = value.cast::<PyString>() {
            parameter.items(&text.to_cow()?).into_iter().map(Given::Text).collect()
        } else if matches!(parameter.kind, Kind::Assignments | Kind::Region) {
            let pairs = pairs(&value).map_err(|_| refusal(parameter, &value, "it is a dict"))?;
            pairs.iter().map(|(name, value)| named(parameter, name, value)).collect::<Result<_>>()?
        } else if self.is_one_item(parameter, &value)? {
            vec![self.item(parameter, &value)?]
        } else {
            each(&value, |item| self.item(parameter, item))?
        };
        Ok(Some(Given::List(items)))
    }

    /// Where one state or several may be given, a tuple is one if there is such a state.
    fn is_one_item(&self, parameter: &Parameter, value: &Bound<PyAny>) -> Result<bool> {
        if parameter.kind == Kind::State && !parameter.has_commas && !value.is_instance_of::<PyList>() {
            let is_state = match &self.states {
                Some(states) => states.position(&text(value)?).is_some(),
                None => value.is_instance_of::<PyTuple>() || value.is_instance_of::<PyFrozenSet>(),
            };
            if is_state {
                return Ok(true);
            }
        }
        Ok(value.try_iter().is_err())
    }

    fn item(&mut self, parameter: &Parameter, value: &Bound<PyAny>) -> Result<Given> {
        let is_text = value.is_instance_of::<PyString>();
        let is_path = || Ok::<_, PyErr>(is_text || value.get_type().hasattr(intern!(value.py(), "__fspath__"))?);
        Ok(match parameter.kind {
            Kind::Label | Kind::State => Given::Text(text(value)?),
            Kind::Flag | Kind::Count | Kind::Integer | Kind::Float | Kind::Number => Given::Text(printed(value)?),
            Kind::Text | Kind::Choice(_) | Kind::Assignments | Kind::Region if !is_text => {
                return Err(refusal(parameter, value, "it is a string"));
            }
            Kind::Joined(separator) if !is_text => Given::Text(each(value, printed)?.join(separator)),
            Kind::Groups if !is_text => Given::value(Groups::Labels(each(value, text)?)),
            Kind::Chance | Kind::Integrand | Kind::Statistic | Kind::Rule if value.is_callable() => {
                self.function(parameter.kind, value.clone().unbind())
            }
            Kind::Text | Kind::Choice(_) | Kind::Assignments | Kind::Region | Kind::Joined(_) | Kind::Groups => {
                Given::Text(printed(value)?)
            }
            Kind::Chance | Kind::Integrand | Kind::Statistic | Kind::Rule => Given::Text(printed(value)?),
            Kind::Chain if let Ok(native) = value.getattr(intern!(value.py(), "_chain")) => {
                Given::value(self.chain(&native)?)
            }
            Kind::ChainOrDeck => Given::value(self.chain_or_deck(value)?),
            _ if is_path()? => Given::value(value.extract::<PathBuf>()?),
            Kind::File => return Err(refusal(parameter, value, "it is a file's name")),
            Kind::Chain => Given::value(self.chain(&adapted("chain", value)?)?),
            Kind::Graph => {
                Given::value(adapted("walk", value)?.cast::<Chain>().map_err(PyErr::from)?.get().chain.clone())
            }
            Kind::Values => Given::value(self.values(value)?),
            Kind::Data => {
                let (counts, files): (Bound<Counts>, Vec<PathBuf>) = value.extract()?;
                if self.states.is_none() {
                    self.objects = counts.get().objects(value.py());
                }
                Given::value(counts.get().as_data(files))
            }
            Kind::Prices => match adapted("prices", value)? {
                frame if frame.is_instance_of::<Frame>() => Given::value(History::Table(source(&frame)?)),
                prices => Given::value(History::Prices(each(&prices, fraction)?)),
            },
            Kind::Responses => Given::value(responses(value)?),
            Kind::Items => Given::value(Items {
                weights: each(&value.get_item("weight")?, fraction)?,
                values: each(&value.get_item("value")?, |value| Ok(value.extract()?))?,
            }),
            Kind::Factors => Given::value(factors(value)?),
            Kind::Evidence => Given::value(
                pairs(value)?.iter().map(|(name, value)| assignment(name, value)).collect::<Result<Vec<_>>>()?,
            ),
        })
    }

    fn chain(&mut self, native: &Bound<PyAny>) -> Result<kemeny::Chain> {
        let native = native.cast::<Chain>().map_err(PyErr::from)?;
        let chain = native.get();
        if self.states.is_none() {
            self.states = Some(chain.chain.states().clone());
            self.objects = chain.objects.clone();
        }
        chain.in_arithmetic(native.py(), self.exact)
    }

    fn chain_or_deck(&mut self, chain: &Bound<PyAny>) -> Result<ChainOrDeck> {
        if let Some((name, keywords)) = chain.getattr("_deck")?.extract::<Option<(PathBuf, Keywords)>>()? {
            let mut reading = keywords.reading()?;
            reading.rules.exact |= self.exact;
            if let Some(deck) = Origin::deck(&name, &reading)? {
                return Ok(ChainOrDeck::Deck(deck));
            }
        }
        self.chain(&chain.getattr("_chain")?).map(ChainOrDeck::Chain)
    }

    /// From a mapping by label, or from a sequence in order.
    fn values(&mut self, values: &Bound<PyAny>) -> Result<Values> {
        if !values.hasattr("items")? {
            return Ok(Values::InOrder(each(values, number)?));
        }
        let objects = PyDict::new(values.py());
        let mut numbers = Vec::new();
        for (label, value) in pairs(values)? {
            let name = text(&label)?;
            objects.set_item(&name, label)?;
            numbers.push((name, number(&value)?));
        }
        if self.states.is_none() {
            // These labels are the states, whatever chain may follow.
            self.states = Some(States::numbered(0));
            self.objects = Objects::of(objects);
        }
        Ok(Values::ByLabel(numbers))
    }

    /// The user's function, as the core calls it.
    fn function(&mut self, kind: Kind, function: Py<PyAny>) -> Given {
        let caught = self.caught.get_or_insert_default().clone();
        match kind {
            Kind::Chance => {
                let chance = move |k: usize| caught.call(|py| Ok(fraction(&function.bind(py).call1((k,))?)?));
                Given::value(TextOr::<Chance>::Function(Arc::new(chance)))
            }
            Kind::Integrand => {
                let evaluate = move |columns: &[Vec<f64>]| {
                    caught.call(|py| {
                        let columns = PyTuple::new(py, columns.iter().map(|column| PyArray1::from_slice(py, column)))?;
                        let values = py.import("kemeny._instances")?.call_method1("evaluate", (&function, columns))?;
                        Ok(values.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec())
                    })
                };
                Given::value(TextOr::<Integrand>::Function(Arc::new(evaluate)))
            }
            Kind::Statistic => {
                let measure = move |table: &BinaryTable| {
                    caught.call(|py| function.bind(py).call1((cells(py, table)?,))?.extract())
                };
                Given::value(TextOr::<Measure>::Function(Arc::new(measure)))
            }
            _ => Given::value(self.rule(function, caught)),
        }
    }

    /// The list of labels grows with the path, so that a step costs the same however long the path is.
    fn rule(&self, function: Py<PyAny>, caught: Caught) -> Rule {
        let objects = self.objects.clone();
        let states = self.states.clone().unwrap_or_else(|| States::numbered(0));
        let labels: Mutex<Option<Py<PyList>>> = Mutex::default();
        Rule(Arc::new(move |past: &[usize]| {
            let mut labels = labels.lock().expect("nothing panics under this lock");
            caught.call(|py| {
                let kept = labels.take().filter(|_| past.len() > 1);
                let labels = labels.insert(kept.unwrap_or_else(|| PyList::empty(py).unbind())).bind(py);
                labels.append(objects.get(py, &states, past[past.len() - 1])?)?;
                function.bind(py).call1((labels,))?.is_truthy()
            })
        }))
    }
}

/// One entry of a dict: a variable and its range, or a name and its value.
fn named(parameter: &Parameter, name: &Bound<PyAny>, value: &Bound<PyAny>) -> Result<Given> {
    if parameter.kind == Kind::Region {
        let ends = each(value, printed).map_err(|_| refusal(parameter, value, "a range is a pair of ends"))?;
        return Ok(Given::Text(format!("{name}={}", ends.join(":"))));
    }
    let mut assignment = assignment(name, value)?;
    // PRISM writes its truth values in lower case.
    if parameter.name == "set" && value.extract::<bool>().is_ok() {
        assignment.value.make_ascii_lowercase();
    }
    Ok(Given::value(assignment))
}

fn responses(table: &Bound<PyAny>) -> Result<Responses> {
    let (array, names): (PyReadonlyArray2<f64>, Option<Bound<PyAny>>) = adapted("responses", table)?.extract()?;
    let cells = array.as_array();
    let table_of = |is_set: fn(f64) -> bool| {
        BinaryTable::new(cells.nrows(), cells.ncols(), |row, column| is_set(cells[(row, column)]))
    };
    let has_gaps = cells.iter().any(|cell| cell.is_nan());
    Ok(Responses {
        table: table_of(|cell| cell == 1.0)?,
        answered: has_gaps.then(|| table_of(|cell| !cell.is_nan())).transpose()?,
        columns: Objects::label(names.as_ref(), cells.ncols())?.0,
        subgroup: None,
    })
}

fn factors(model: &Bound<PyAny>) -> Result<Factors> {
    let model = adapted("factors", model)?;
    if let Ok(text) = model.extract::<String>() {
        return Ok(Factors::Text(Source::from_bytes("the table", text)));
    }
    let sizes = model.get_item(0)?.extract()?;
    let tables = each(&model.get_item(1)?, |factor| {
        let (variables, table) = factor.extract()?;
        Ok(Factor { variables, table })
    })?;
    Ok(Factors::Tables(sizes, tables))
}
