//! Building a factor graph, and taking in its evidence.

use super::propagation::{propagate, restrict};
use super::scaling::exp;
use super::{Factor, FactorGraph};
use crate::error::invalid;
use crate::mcmc::Graph;
use crate::{Result, Wide, memory};

const MOST_VALUES: usize = 1 << 20;
/// Beyond this, a log-weight would rival the penalty that stands for an impossible state.
const GREATEST_STRENGTH: f64 = 1e6;

/// The names of a variable and of its values.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    /// The variable's name.
    pub name: String,
    /// The name of each value, in order.
    pub values: Vec<String>,
}

impl FactorGraph {
    /// A model from each variable's number of values, the factors, and the (variable, value) pairs that were observed.
    ///
    /// # Errors
    /// If there is no variable, a variable has no values or over 1,048,576, a factor does not fit its variables or has
    /// an entry that is negative or not finite, or the evidence gives a value that its variable lacks.
    pub fn new(full_sizes: Vec<usize>, factors: &[Factor<f64>], evidence: &[(usize, usize)]) -> Result<Self> {
        for (number, factor) in factors.iter().enumerate() {
            if let Some(entry) = factor.table.iter().find(|entry| !entry.is_finite()) {
                invalid!("factor {number} has the entry {entry}; entries must be finite and not negative");
            }
        }
        Self::from_wide(
            full_sizes,
            factors.iter().map(|factor| factor.map(|&weight| weight.into())).collect(),
            evidence,
        )
    }

    /// A factor graph as [`Self::new`] builds it, from weights that may lie beyond the range of a double.
    pub fn from_wide(full_sizes: Vec<usize>, factors: Vec<Factor<Wide>>, evidence: &[(usize, usize)]) -> Result<Self> {
        if full_sizes.is_empty() || full_sizes.iter().any(|size| !(1..=MOST_VALUES).contains(size)) {
            invalid!("a model needs variables, each of 1 to 1,048,576 values");
        }
        let values: f64 = full_sizes.iter().map(|&size| size as f64).sum();
        memory::require(64.0 * values, || format!("a model with {values} values"))?;
        for (number, factor) in factors.iter().enumerate() {
            check_factor(number, factor, &full_sizes)?;
        }
        let mut is_possible: Vec<Vec<bool>> = full_sizes.iter().map(|&size| vec![true; size]).collect();
        for &(variable, value) in evidence {
            let Some(values) = is_possible.get_mut(variable).filter(|values| values.get(value) == Some(&true)) else {
                invalid!("variable {variable} cannot be observed to have the value {value}");
            };
            values.fill(false);
            values[value] = true;
        }
        let has_states = propagate(&full_sizes, &factors, &mut is_possible);
        let remaining: Vec<Vec<u32>> = is_possible
            .iter()
            .map(|values| (0..values.len() as u32).filter(|&value| values[value as usize]).collect())
            .collect();
        let sizes: Vec<usize> = remaining.iter().map(Vec::len).collect();
        let factors = if has_states {
            factors.into_iter().map(|factor| restrict(factor, &full_sizes, &sizes, &remaining)).collect()
        } else {
            vec![Factor { variables: Vec::new(), table: vec![Wide::ZERO] }]
        };
        Ok(Self { full_sizes, remaining, sizes, factors, has_states, names: None })
    }

    /// Potts's model: neighbours of the same colour multiply the weight by e^`coupling`, and each site of colour 0 by
    /// e^`field`. With two colours it is Ising's, at half those strengths.
    pub fn potts(graph: &Graph, colours: usize, coupling: f64, field: f64) -> Result<Self> {
        if !(1..=MOST_VALUES).contains(&colours) {
            invalid!("`colours` is from 1 to 1,048,576, not {colours}");
        }
        let sites = graph.sites().len();
        let entries = graph.links().count() as f64 * (colours as f64).powi(2) + sites as f64 * colours as f64;
        memory::require(32.0 * entries, || format!("the tables of {colours} colours"))?;
        let bond = potts_weight("`coupling`", coupling)?;
        let pull = potts_weight("`field`", field)?;
        let table = |length: usize, step: usize, weight: Wide| {
            (0..length).map(|index| if index % step == 0 { weight } else { Wide::ONE }).collect()
        };
        let pairs = graph
            .links()
            .map(|(a, b)| Factor { variables: vec![a, b], table: table(colours * colours, colours + 1, bond) });
        let fields = (0..sites).map(|site| Factor { variables: vec![site], table: table(colours, colours, pull) });
        let model = Self::from_wide(vec![colours; sites], pairs.chain(fields).collect(), &[])?;
        // Sites that are not simply numbered in order keep their labels.
        if graph.sites().labels().enumerate().all(|(site, label)| label == site.to_string()) {
            return Ok(model);
        }
        let values: Vec<String> = (0..colours).map(|colour| colour.to_string()).collect();
        let named = graph.sites().labels().map(|label| Variable { name: label.to_string(), values: values.clone() });
        model.with_names(named.collect())
    }

    /// Names the variables and their values.
    pub fn with_names(self, names: Vec<Variable>) -> Result<Self> {
        if !names.iter().map(|variable| variable.values.len()).eq(self.full_sizes.iter().copied()) {
            invalid!("there must be one name for each variable, and one for each of its values");
        }
        Ok(Self { names: Some(names), ..self })
    }

    /// The names of the variables and their values, if they were given.
    pub fn names(&self) -> Option<&[Variable]> {
        self.names.as_deref()
    }

    /// Each variable's number of values.
    pub fn value_counts(&self) -> &[usize] {
        &self.full_sizes
    }
}

/// Minus infinity forbids what it applies to, which makes Potts's model one of proper colourings.
fn potts_weight(option: &str, strength: f64) -> Result<Wide> {
    if strength == f64::NEG_INFINITY {
        return Ok(Wide::ZERO);
    }
    if !(-GREATEST_STRENGTH..=GREATEST_STRENGTH).contains(&strength) {
        invalid!("{option} is -inf or a number from -1e6 to 1e6, not {strength}");
    }
    Ok(exp(strength))
}

fn check_factor(number: usize, Factor { variables, table }: &Factor<Wide>, sizes: &[usize]) -> Result<()> {
    let entries = variables.iter().try_fold(1usize, |entries, &variable| entries.checked_mul(*sizes.get(variable)?));
    let has_repeat = || (0..variables.len()).any(|position| variables[..position].contains(&variables[position]));
    if entries != Some(table.len()) || has_repeat() {
        invalid!(
            "factor {number} must have different variables of the model, and one entry for each combination of their values"
        );
    }
    if let Some(entry) = table.iter().find(|&&entry| entry < Wide::ZERO) {
        invalid!("factor {number} has the entry {entry}; entries must be finite and not negative");
    }
    Ok(())
}
