//! Loads of items within a capacity.

use kemeny::mcmc::{Knapsack, Solution};
use kemeny::{Error, Fraction, OptionFault, States};
use kemeny_io::instances::read_knapsack;
use kemeny_report::{Answer, Builder, Page, Value};

use super::answers::{COUNT_KEYS, ESTIMATES, by_name, finish, keys_with, of_count};
use super::{Run, SampleOptions};
use crate::inputs::{Contents, Input, TableOptions};
use crate::options::{conflict, needs};
use crate::{Command, Context, Key, Kind, Options, Place, Shape};

/// Items that are at hand.
#[derive(Debug, Clone)]
pub struct Items {
    /// Each item's weight.
    pub weights: Vec<Fraction>,
    /// Each item's value.
    pub values: Vec<f64>,
}

impl Contents for Items {
    const KIND: Kind = Kind::Items;
}

/// Items, and what a load of them may weigh.
#[derive(Debug, Options)]
pub struct Loads {
    /// The columns weight and value, or a line with the count and the capacity and then each value and weight
    #[option(required, positional)]
    pub items: Input<Items>,
    /// The most that a load may weigh, unless the file says
    #[option(value = "R", python = Place::Positional)]
    pub capacity: Option<Fraction>,
    /// Weigh each load by exp(beta * value)
    #[option(value = "B")]
    pub beta: Option<f64>,
    /// What a table may leave open.
    #[option(group, heading = "Reading a table")]
    pub reading: TableOptions,
}

impl Loads {
    fn build(&self, context: &Context) -> kemeny_io::Result<Knapsack> {
        let capacity = self.capacity.as_ref();
        match &self.items {
            Input::File(path) => context
                .read(path, |source, notices| read_knapsack(source, capacity, &self.reading.for_reader(), notices)),
            Input::Given(items) => {
                let capacity = capacity.ok_or(Error::Option { name: "capacity", fault: OptionFault::Missing })?;
                Ok(Knapsack::new(&items.weights, items.values.clone(), capacity)?)
            }
        }
    }
}

/// Find the best load of a knapsack, and with `beta` the mean value of a load
#[derive(Debug, Options)]
pub struct SampleKnapsack {
    /// The knapsack.
    #[option(group)]
    pub loads: Loads,
    /// How long to sample, and what to keep.
    #[option(group)]
    pub sampling: SampleOptions,
}

impl Command for SampleKnapsack {
    const NAME: &'static str = "sample knapsack";
    const EXAMPLE: &'static str = "sample knapsack examples/cargo.csv --capacity 20 --beta 0.5";
    const RESULT: &'static str = "Samples";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        keys_with(&[
            Key::new(
                "best",
                Shape::Record,
                "The best load that was found: its `value`, its weight, and its items counted from 0",
            ),
            Key::new("optimal", Shape::Flag, "Whether it is proved that no load is worth more"),
            Key::new("upper_bound", Shape::Figure, "The best value if items could be cut"),
            ESTIMATES.needs("`beta`"),
        ])
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let knapsack = self.loads.build(context)?;
        let beta = self.loads.beta;
        let scan = self.sampling.run.scan;
        let sampling =
            self.sampling.begin(context, || knapsack.kernel(beta.ok_or(needs("kernel", &["beta"]))?, scan))?;
        let solution = knapsack.solve(beta, scan, &sampling)?;

        let mut answer = Builder::new(());
        let opening = add_best_load(&solution, &mut answer);
        let Some(samples) = solution.samples else {
            answer.constant("seed", context.seed);
            return Ok(answer.finish("Sampling", move |(), _| Ok(Page::saying(&opening))));
        };
        self.sampling.save(&samples, &States::numbered(knapsack.item_count()), None, context)?;
        let names = States::labelled(["value"])?;
        answer.constant("estimates", by_name(&samples, &names));
        Ok(finish(answer, Some(opening), samples, names))
    }

    fn has_parts(&self) -> bool {
        self.sampling.has_parts() && self.loads.beta.is_some()
    }
}

/// Adds the best load to the answer, and returns a sentence on it.
fn add_best_load(solution: &Solution, answer: &mut Builder<()>) -> String {
    let value = Value::from(solution.best.value);
    let weight = Value::from(solution.best.weight);
    let items = Value::all(solution.best.items.clone());
    let bound = Value::from(solution.upper_bound);
    let found = if solution.is_optimal {
        format!("The best load has value {value} and weight {weight}")
    } else {
        format!("The best load found has value {value} and weight {weight}; none is worth more than {bound}")
    };
    let sentence = format!("{found}. Its items, counted from 0: {items}.");
    answer.constant("best", Value::record([("value", value), ("weight", weight), ("items", items)]));
    answer.constant("optimal", solution.is_optimal);
    answer.constant("upper_bound", bound);
    sentence
}

/// Count the loads of a knapsack, or with `beta` find their partition function
#[derive(Debug, Options)]
pub struct CountKnapsack {
    /// The knapsack.
    #[option(group)]
    pub loads: Loads,
    /// Take one over the frequency of one state, which suits only a tiny space
    pub by_frequency: bool,
    /// How long to sample, where the count cannot be worked out.
    #[option(group, heading = "Running a sampler")]
    pub run: Run,
}

impl Command for CountKnapsack {
    const NAME: &'static str = "count knapsack";
    const EXAMPLE: &'static str = "count knapsack examples/cargo.csv --capacity 20";
    const RESULT: &'static str = "Count";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        COUNT_KEYS.into()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let knapsack = self.loads.build(context)?;
        let sampling = self.run.sampling(context);
        let count = match self.loads.beta {
            Some(_) if self.by_frequency => return Err(conflict("by_frequency", "beta").into()),
            Some(beta) => knapsack.partition_function(beta, &sampling)?,
            None => knapsack.count(&sampling, self.by_frequency)?,
        };
        Ok(of_count(count, context.seed))
    }
}
