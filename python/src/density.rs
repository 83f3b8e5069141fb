//! The arguments of `sample.density`.

use kemeny_report::answers::DensityQuestion;

use crate::error::Result;
use crate::options::Options;

pub fn question(options: &Options) -> Result<DensityQuestion> {
    let formula: String = options.need("formula")?;
    let variables: Vec<String> = options.need("variables")?;
    let observe: Vec<String> = options.need("observe")?;
    Ok(DensityQuestion::new(&formula, options.flag("log")?, &variables, options.need("sides")?, &observe)?)
}
