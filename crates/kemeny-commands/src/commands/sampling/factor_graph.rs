//! Discrete variables whose weight is a product of tables.

use kemeny::mcmc::{Factor, FactorGraph, Marginals, Moves, Variable};
use kemeny::{Error, Result, States};
use kemeny_io::Source;
use kemeny_io::instances::{Evidence, read_joint_law};
use kemeny_report::{Answer, Builder, Value};

use super::answers::{COUNT_KEYS, by_name, finish, keys_with, of_count};
use super::{Run, SampleOptions};
use crate::inputs::{Assignment, Contents, Input, TableOptions};
use crate::words::word;
use crate::{Command, Context, Key, Kind, Options, Shape};

/// A model that is at hand.
#[derive(Debug, Clone)]
pub enum Factors {
    /// The text of a UAI file, or of a joint law as a table.
    Text(Source),
    /// Each variable's number of values, and the tables.
    Tables(Vec<usize>, Vec<Factor<f64>>),
}

impl Contents for Factors {
    const KIND: Kind = Kind::Factors;
}

impl Contents for Vec<Assignment> {
    const KIND: Kind = Kind::Evidence;
}

/// A factor graph, and what was observed of it.
#[derive(Debug, Options)]
pub struct Model {
    /// A file in the UAI format, or a table with a column for each variable and one of probabilities or weights
    #[option(required, positional)]
    pub model: Input<Factors>,
    /// The observed values, in the UAI format
    pub evidence: Option<Input<Vec<Assignment>>>,
    /// An observed value
    #[option(value = "NAME=VALUE")]
    pub given: Vec<Assignment>,
    /// What a table may leave open.
    #[option(group, heading = "Reading a table")]
    pub reading: TableOptions,
}

impl Model {
    fn build(self, context: &Context) -> kemeny_io::Result<FactorGraph> {
        let mut evidence = Evidence { file: None, given: self.given.into_iter().map(Into::into).collect() };
        match self.evidence {
            Some(Input::File(path)) => evidence.file = Some(context.open(&path)?),
            Some(Input::Given(values)) => evidence.given.extend(values.into_iter().map(Into::into)),
            None => {}
        }
        let source = match self.model {
            Input::File(path) => context.open(&path)?,
            Input::Given(Factors::Text(source)) => source,
            Input::Given(Factors::Tables(sizes, tables)) => return evidence.applied_to(sizes, &tables),
        };
        let mut notices = Vec::new();
        let model = read_joint_law(&source, &evidence, &self.reading.for_reader(), &mut notices)?;
        context.notify(source.name(), notices);
        Ok(model)
    }
}

/// Find the law of each variable of a factor graph, exactly where elimination can afford that
#[derive(Debug, Options)]
pub struct SampleFactorGraph {
    /// The model.
    #[option(group)]
    pub model: Model,
    /// exact, block, sites or tempering [default: exact where affordable, else sites unless they stick]
    pub moves: Option<Moves>,
    /// How long to sample, and what to keep.
    #[option(group)]
    pub sampling: SampleOptions,
}

impl Command for SampleFactorGraph {
    const NAME: &'static str = "sample factor-graph";
    const EXAMPLE: &'static str = "sample factor-graph examples/lawn.csv --given lawn=wet";
    const RESULT: &'static str = "Samples";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        keys_with(&[
            Key::new(
                "marginals",
                Shape::List,
                "The chance of each value, by variable and then by value, as a `mean` and a `standard_error`",
            ),
            Key::new("moves", Shape::Text, "How the marginals were found: exact, block, sites or tempering"),
            Key::new("variables", Shape::List, "Each variable's `name` and values, in the same order")
                .needs("a joint law as a table"),
            Key::new("estimates", Shape::Varies, "The marginals again, under names such as x0=1. JSON leaves them out"),
        ])
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        marginals(&self.model.build(context)?, self.moves, &self.sampling, context)
    }

    fn has_parts(&self) -> bool {
        self.sampling.has_parts()
    }
}

pub(super) fn marginals(
    model: &FactorGraph,
    moves: Option<Moves>,
    options: &SampleOptions,
    context: &Context,
) -> kemeny_io::Result<Answer> {
    // The run must make the moves that the kernel is of.
    let moves = moves.or(options.kernel.is_some().then_some(Moves::Sites));
    let scan = options.run.scan;
    let sampling = options.begin(context, || match moves {
        Some(Moves::Sites) => model.kernel(scan),
        _ => Err(Error::Invalid("a kernel is written only for `moves=sites`".into())),
    })?;
    let Marginals { samples, moves } = model.sample(&sampling, moves, scan)?;
    let columns = match model.names() {
        Some(variables) => States::labelled(variables.iter().map(|variable| &variable.name))?,
        None => States::numbered(model.value_counts().len()),
    };
    options.save(&samples, &columns, None, context)?;

    let mut figures = samples.figures.iter().copied();
    let by_variable = model.value_counts().iter().map(|&size| Value::all(figures.by_ref().take(size).collect()));
    let mut answer = Builder::new(());
    answer.constant("marginals", Value::all(by_variable.collect()));
    answer.constant("moves", word(moves));
    if let Some(variables) = model.names() {
        answer.constant("variables", Value::all(variables.iter().map(described).collect()));
    }
    let names = value_names(model)?;
    let estimates = by_name(&samples, &names);
    answer.offer("estimates", false, move |()| Ok(estimates.clone()));
    Ok(finish(answer, None, samples, names))
}

fn described(variable: &Variable) -> Value {
    let text = |text: &String| Value::Text(text.clone().into());
    Value::record([("name", text(&variable.name)), ("values", Value::all(variable.values.iter().map(text).collect()))])
}

/// A name for each value of each variable of a factor graph.
fn value_names(model: &FactorGraph) -> Result<States> {
    let mut names = Vec::new();
    for (number, &size) in model.value_counts().iter().enumerate() {
        match model.names().map(|variables| &variables[number]) {
            Some(variable) => names.extend(variable.values.iter().map(|value| format!("{}={value}", variable.name))),
            None => names.extend((0..size).map(|value| format!("x{number}={value}"))),
        }
    }
    States::labelled(names)
}

/// Find the partition function of a factor graph
#[derive(Debug, Options)]
pub struct CountFactorGraph {
    /// The model.
    #[option(group)]
    pub model: Model,
    /// How long to sample, where the count cannot be worked out.
    #[option(group, heading = "Running a sampler")]
    pub run: Run,
}

impl Command for CountFactorGraph {
    const NAME: &'static str = "count factor-graph";
    const EXAMPLE: &'static str = "count factor-graph examples/lawn.csv --given lawn=wet";
    const RESULT: &'static str = "Count";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        COUNT_KEYS.into()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        Ok(of_count(self.model.build(context)?.count(&self.run.sampling(context))?, context.seed))
    }
}
