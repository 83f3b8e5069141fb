//! `sample density`

use kemeny::mcmc::{Density, Function, Samples, Sampling};
use kemeny::{Error, Result, States};
use kemeny_prism::Formula;

/// A density as a formula, and the formulas whose means are wanted.
pub struct DensityQuestion {
    function: Formula,
    is_log: bool,
    sides: Vec<(f64, f64)>,
    figures: Vec<Formula>,
    pub(super) variables: States,
    pub(super) figure_names: States,
}

impl DensityQuestion {
    /// With nothing to `observe`, the variables are observed.
    pub fn new(
        formula: &str,
        is_log: bool,
        variables: &[String],
        sides: Vec<(f64, f64)>,
        observe: &[String],
    ) -> Result<Self> {
        let observe = if observe.is_empty() { variables } else { observe };
        let function =
            if is_log { Formula::in_reals(formula, variables) } else { Formula::figure(formula, variables) }?;
        if let Some(index) = (0..observe.len()).find(|&index| observe[..index].contains(&observe[index])) {
            return Err(Error::Invalid(format!("`observe` has '{}' twice", observe[index])));
        }
        Ok(Self {
            function,
            is_log,
            sides,
            figures: observe.iter().map(|text| Formula::figure(text, variables)).collect::<Result<_>>()?,
            variables: States::labelled(variables)?,
            figure_names: States::labelled(observe)?,
        })
    }

    pub(super) fn sample(&self, sampling: &Sampling) -> Result<Samples> {
        let figures: Vec<&dyn Function> = self.figures.iter().map(|figure| figure as _).collect();
        Density { function: &self.function, is_log: self.is_log, sides: &self.sides }.sample(&figures, sampling)
    }
}
