//! The arguments of `sample density`, and the box that it shares with `integrate`.

use clap::Args;
use kemeny::Scalar;
use kemeny_prism::Formula;
use kemeny_report::answers::DensityQuestion;

use crate::Result;

/// Some variables, and the low and high end of each.
pub struct Region {
    pub names: Vec<String>,
    pub sides: Vec<(f64, f64)>,
}

impl Region {
    /// From the values of `--over`.
    pub fn parse(over: &[String]) -> Result<Self> {
        let mut region = Self { names: Vec::new(), sides: Vec::new() };
        for text in over {
            let usage = "--over is like x=0:1 or x=-inf:inf";
            let (name, range) = text.split_once('=').ok_or(usage)?;
            let (low, high) = range.split_once(':').ok_or(usage)?;
            region.names.push(name.trim().to_owned());
            region.sides.push((end(low)?, end(high)?));
        }
        Ok(region)
    }
}

fn end(text: &str) -> Result<f64> {
    Ok(match text.trim().to_lowercase().as_str() {
        "inf" | "+inf" | "infinity" => f64::INFINITY,
        "-inf" | "-infinity" => f64::NEG_INFINITY,
        _ => Scalar::to_f64(&Formula::in_reals(text, &[])?.at(0, false)?),
    })
}

#[derive(Args)]
#[command(after_help = "Example:\n  kemeny sample density x^2*exp(-x) --over x=0:inf --observe x --observe x>5")]
pub struct Density {
    /// The density, up to a constant factor
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    formula: String,
    /// A variable and its range, whose ends may be -inf and inf; may be repeated
    #[arg(long, value_name = "X=LOW:HIGH", default_value = "x=-inf:inf")]
    over: Vec<String>,
    /// A formula whose mean is wanted, or a condition whose chance is; may be repeated [default: the variables]
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    observe: Vec<String>,
    /// The formula is the logarithm of the density
    #[arg(long)]
    log: bool,
}

impl Density {
    pub fn question(self) -> Result<DensityQuestion> {
        let Region { names, sides } = Region::parse(&self.over)?;
        Ok(DensityQuestion::new(&self.formula, self.log, &names, sides, &self.observe)?)
    }
}
