//! Real variables whose density is a formula.

use kemeny::mcmc::{Density, Function};
use kemeny::{Error, States};
use kemeny_prism::Formula;
use kemeny_report::{Answer, Builder, Value};

use super::SampleOptions;
use super::answers::{ESTIMATES, finish, keys_with};
use crate::inputs::{Side, names_and_ranges};
use crate::options::check;
use crate::{Command, Context, Key, Options};

/// Sample real variables whose density is a formula
#[derive(Debug, Options)]
pub struct SampleDensity {
    /// The density, up to a constant factor
    #[option(required, positional, value = "EXPR")]
    pub formula: String,
    /// A variable and its range, whose ends may be -inf and inf
    #[option(value = "X=LOW:HIGH", default = "x=-inf:inf")]
    pub over: Vec<Side>,
    /// A formula whose mean is wanted, or a condition whose chance is. The estimates are a list in this order
    /// [default: the variables]
    #[option(value = "EXPR")]
    pub observe: Vec<String>,
    /// The formula is the logarithm of the density
    pub log: bool,
    /// How long to sample, and what to keep.
    #[option(group)]
    pub sampling: SampleOptions,
}

impl Command for SampleDensity {
    const NAME: &'static str = "sample density";
    const EXAMPLE: &'static str = "sample density x^2*exp(-x) --over x=0:inf --observe x --observe x>5";
    const RESULT: &'static str = "Samples";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        keys_with(&[ESTIMATES])
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let (variables, sides) = names_and_ranges(self.over);
        let observed = if self.observe.is_empty() { &variables } else { &self.observe };
        let compile = if self.log { Formula::in_reals } else { Formula::figure };
        let function = compile(&self.formula, &variables)?;
        let mut formulas = Vec::new();
        for (index, text) in observed.iter().enumerate() {
            check(!observed[..index].contains(text), "observe", format!("'{text}'"), "it is given twice")?;
            formulas.push(Formula::figure(text, &variables)?);
        }
        let figures: Vec<&dyn Function> = formulas.iter().map(|formula| formula as _).collect();

        let sampling = self.sampling.begin(context, || Err(Error::Invalid("a density has no finite kernel".into())))?;
        let samples = Density { function: &function, is_log: self.log, sides: &sides }.sample(&figures, &sampling)?;
        self.sampling.save(&samples, &States::labelled(&variables)?, None, context)?;
        let mut answer = Builder::new(());
        answer.constant("estimates", Value::all(samples.figures.clone()));
        Ok(finish(answer, None, samples, States::labelled(observed)?))
    }

    fn has_parts(&self) -> bool {
        self.sampling.has_parts()
    }
}
