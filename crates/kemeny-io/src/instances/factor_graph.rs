//! A factor graph from a file of either kind, with its evidence.

use kemeny::Wide;
use kemeny::mcmc::{Factor, FactorGraph, Variable};

use super::{joint, named, uai};
use crate::error::{listed, quoted};
use crate::{Error, Result, Source, TableOptions};

/// A model as its file has it.
pub(super) struct Model {
    pub sizes: Vec<usize>,
    pub factors: Vec<Factor<Wide>>,
    pub names: Option<Vec<Variable>>,
}

/// What was observed.
#[derive(Debug, Default)]
pub struct Evidence {
    /// A file of variables' and values' numbers, in the UAI format.
    pub file: Option<Source>,
    /// Variables and their values: by name for a table, and by number for a UAI file.
    pub given: Vec<(String, String)>,
}

impl Evidence {
    /// The graph of these tables, on variables with so many values each, given this evidence.
    pub fn applied_to(&self, sizes: Vec<usize>, tables: &[Factor<f64>]) -> Result<FactorGraph> {
        let mut observed = self.file.as_ref().map_or(Ok(Vec::new()), uai::read_evidence)?;
        let numbered = Model { sizes: Vec::new(), factors: Vec::new(), names: None };
        for (name, value) in &self.given {
            observed.push(numbered.find(name, value)?);
        }
        Ok(FactorGraph::new(sizes, tables, &observed)?)
    }
}

impl Model {
    /// The numbers of a variable and its value.
    fn find(&self, name: &str, value: &str) -> Result<(usize, usize)> {
        let Some(variables) = &self.names else {
            let numbers = name.parse().ok().zip(value.parse().ok());
            let name = quoted(name);
            let value = quoted(value);
            return numbers.ok_or_else(|| {
                Error::new(format!("a UAI model's variables and values are numbered from 0, unlike {name} = {value}"))
            });
        };
        let Some(variable) = variables.iter().position(|variable| variable.name == name) else {
            let names = variables.iter().map(|variable| &variable.name);
            return Err(Error::new(format!("there is no variable {}; there are {}", quoted(name), listed(names))));
        };
        let values = &variables[variable].values;
        match values.iter().position(|own| own == value) {
            Some(value) => Ok((variable, value)),
            None => {
                let known = listed(values.iter());
                Err(Error::new(format!("{} has no value {}; it has {known}", quoted(name), quoted(value))))
            }
        }
    }

    fn build(self, mut observed: Vec<(usize, usize)>, given: &[(String, String)]) -> Result<FactorGraph> {
        for (name, value) in given {
            let found = self.find(name, value)?;
            if observed.iter().any(|earlier| earlier.0 == found.0 && earlier.1 != found.1) {
                return Err(Error::new(format!("the variable {} is given two different values", quoted(name))));
            }
            observed.push(found);
        }
        let graph = FactorGraph::from_wide(self.sizes, self.factors, &observed)?;
        Ok(match self.names {
            Some(names) => graph.with_names(names)?,
            None => graph,
        })
    }
}

/// A model in the UAI format, or a joint law as a table with a column for each variable and one of weights.
pub fn read_joint_law(
    source: &Source,
    evidence: &Evidence,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<FactorGraph> {
    let observed = evidence.file.as_ref().map_or(Ok(Vec::new()), uai::read_evidence)?;
    named(source, || {
        let source = &source.encoded(options.encoding);
        let model =
            if uai::is_model(source)? { uai::read_model(source)? } else { joint::read(source, options, notices)? };
        if model.names.is_some() && evidence.file.is_some() {
            return Err(Error::new("a file of evidence is for a UAI model; give a table's as `given=NAME=VALUE`"));
        }
        model.build(observed, &evidence.given)
    })
}
