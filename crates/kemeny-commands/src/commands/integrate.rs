//! An integral over a box, by random draws.

use std::sync::Arc;

use kemeny::{Result, processes};
use kemeny_prism::Formula;
use kemeny_report::{Answer, Builder, Page, Value};

use crate::inputs::{Side, TextOr, names_and_ranges};
use crate::key::SEED;
use crate::options::needs;
use crate::{Command, Context, Key, Kind, Options, Shape};

/// A function's values at many points, given a column for each variable.
pub type Integrand = Arc<dyn Fn(&[Vec<f64>]) -> Result<Vec<f64>> + Send + Sync>;

/// Estimate an integral over a box, whose sides may be infinite
#[derive(Debug, Options)]
pub struct Integrate {
    /// The function
    #[option(required, positional, value = "EXPR", kind = Kind::Integrand)]
    pub function: TextOr<Integrand>,
    /// A variable and its range, whose ends may be -inf and inf
    #[option(value = "X=LOW:HIGH", default = "x=0:1")]
    pub over: Vec<Side>,
    /// How many points
    #[option(default = 1_000_000)]
    pub draws: u64,
    /// Count the points under the function, which must lie from 0 to the height
    pub hit_or_miss: bool,
    /// The height of the box for `hit_or_miss` [default: 1]
    #[option(value = "H")]
    pub height: Option<f64>,
}

impl Command for Integrate {
    const NAME: &'static str = "integrate";
    const EXAMPLE: &'static str = "integrate sin(x)*y --over x=0:pi --over y=0:1 --draws 1e6";
    const RESULT: &'static str = "Integral";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        vec![Key::new("integral", Shape::Record, "The integral, as a `mean` and a `standard_error`"), SEED]
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        if self.height.is_some() && !self.hit_or_miss {
            return Err(needs("height", &["hit_or_miss"]).into());
        }
        let height = self.hit_or_miss.then_some(self.height.unwrap_or(1.0));
        let (names, sides) = names_and_ranges(self.over);
        let seed = context.seed;
        let settings = &context.settings;
        let integral = match self.function {
            TextOr::Text(text) => {
                processes::integrate(Formula::figure(&text, &names)?, &sides, self.draws, height, seed, settings)?
            }
            TextOr::Function(function) => processes::integrate(&*function, &sides, self.draws, height, seed, settings)?,
        };
        let mut answer = Builder::new(());
        answer.constant("integral", integral);
        answer.constant("seed", seed);
        let sentence = format!("The integral is {}, with seed {seed}.", Value::from(integral));
        Ok(answer.finish("Integral", move |(), _| Ok(Page::saying(&sentence))))
    }
}
