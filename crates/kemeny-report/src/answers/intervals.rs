//! Intervals for the figures of a fitted chain.

use kemeny::fit::Posterior;
use kemeny::{Chain, Error, Figures, Number, Result, Table};

use super::{ForecastQuestion, forecast};
use crate::{Answer, Grid, Page, Value};

/// Intervals come unasked for a chain with up to this many transitions.
const UNASKED_TRANSITIONS: usize = 2000;
/// The keys that get intervals. The first that an answer has is shown on its page.
const KEYS: [&str; 12] = [
    "distribution",
    "long_run",
    "mean",
    "probability",
    "variance",
    "conditional_mean",
    "return_time",
    "mean_reward",
    "reward",
    "visits",
    "first_passage",
    "matrix",
];

/// How the intervals of a fitted chain are found.
#[derive(Clone, Default)]
pub struct Uncertainty {
    /// The default is 0.95.
    pub level: Option<f64>,
    /// 0 for no intervals.
    pub draws: Option<usize>,
    /// That of the draws.
    pub seed: u64,
    /// Which draws are made here.
    pub share: Share,
}

/// Lets several processes make the draws.
#[derive(Clone, Default)]
pub enum Share {
    /// All are made here.
    #[default]
    All,
    /// Only one of several parts is, and `intervals` is its figures.
    Part {
        /// From 0.
        rank: usize,
        /// How many parts there are.
        of: usize,
    },
    /// None is, and these are their figures.
    Made(Vec<Vec<Number>>),
}

/// A forecast, with intervals if it is by one fitted chain.
pub fn forecast_with_intervals(
    chains: &[Chain],
    question: ForecastQuestion,
    uncertainty: Uncertainty,
) -> Result<Answer> {
    match chains {
        [chain] => {
            with_intervals(chain, uncertainty, move |chain| forecast(std::slice::from_ref(chain), question.clone()))
        }
        _ if uncertainty.level.is_none() && uncertainty.draws.is_none() => forecast(chains, question),
        _ => Err(Error::Invalid("--level and --draws are for one fitted chain".into())),
    }
}

/// The answer of `ask`, with `intervals` for its figures if the chain was fitted.
pub fn with_intervals(
    chain: &Chain,
    uncertainty: Uncertainty,
    ask: impl Fn(&Chain) -> Result<Answer> + Send + Sync + 'static,
) -> Result<Answer> {
    let (answer, Uncertainty { level, draws, seed, share }) = (ask(chain)?, uncertainty);
    let is_asked = level.is_some() || draws.is_some();
    if draws == Some(0) || (chain.row_totals().is_none() && !is_asked) {
        return Ok(answer);
    }
    if chain.row_totals().is_none() {
        return Err(Error::Invalid("intervals need a chain that `fit` saved as .json".into()));
    }
    let is_unique = answer.name() == "Stationary" && matches!(answer.get("unique")?, Value::Bool(true));
    let keys: Vec<&str> = KEYS
        .into_iter()
        .filter(|&key| answer.listed().any(|own| own == key) || (is_unique && key == "distribution"))
        .collect();
    let level = level.unwrap_or(0.95);
    let posterior = Posterior { level, draws: draws.unwrap_or(Posterior::usual_draws(level)), seed };
    let (chain, shown) = (chain.clone(), keys.clone());
    let is_listed = is_asked || chain.transition_count() <= UNASKED_TRANSITIONS;
    let compute = move || {
        let values = |chain: &Chain| {
            ask(chain).and_then(|answer| keys.iter().map(|key| answer.get(key)).collect::<Result<Vec<_>>>())
        };
        let figures = |drawn: &Chain| Ok(values(drawn)?.iter().flat_map(numbers).collect());
        let ends = match &share {
            Share::All => posterior.intervals(&chain, figures)?,
            Share::Part { rank, of } => {
                let [first, end] = [*rank, rank + 1].map(|rank| posterior.draws * rank / of);
                return posterior.figures(&chain, first..end, figures).map(Value::all);
            }
            Share::Made(draws) => posterior.ends(draws)?,
        };
        let [mut lower, mut upper] = ends.map(Vec::into_iter);
        let shapes = keys.iter().zip(values(&posterior.draw(&chain, 0)?)?);
        let intervals = shapes.map(|(&key, shape)| {
            (key, Value::record([("lower", shaped(&shape, &mut lower)), ("upper", shaped(&shape, &mut upper))]))
        });
        Ok(Value::record(
            [("level", posterior.level.into()), ("draws", posterior.draws.into()), ("seed", seed.into())]
                .into_iter()
                .chain(intervals),
        ))
    };
    Ok(answer.with("intervals", is_listed, compute, move |answer, page| show(answer, page, &shown, posterior)))
}

fn numbers(value: &Value) -> Vec<Number> {
    match value {
        Value::Number(number) => vec![number.clone()],
        Value::Series(numbers) => numbers.to_vec(),
        Value::Figures(figures) => (0..figures.len()).map(|state| figures.get(state)).collect(),
        Value::Table(table) => (0..table.rows().len()).flat_map(|row| numbers(&value.part(row))).collect(),
        _ => Vec::new(),
    }
}

/// The inverse of [`numbers`].
fn shaped(shape: &Value, all: &mut impl Iterator<Item = Number>) -> Value {
    let own: std::sync::Arc<[Number]> = all.take(numbers(shape).len()).collect();
    match shape {
        Value::Figures(figures) => Figures::new(figures.states(), move |state| own[state].clone()).into(),
        Value::Table(table) => {
            let columns = table.columns().clone();
            let row = move |row: usize| {
                let (own, first) = (own.clone(), row * columns.len());
                Figures::new(&columns, move |column| own[first + column].clone())
            };
            Table::new(table.rows(), table.columns(), row).into()
        }
        Value::Series(_) => Value::Series(own),
        _ => own.first().cloned().into(),
    }
}

fn show(answer: &Answer, page: &mut Page, keys: &[&str], Posterior { level, draws, seed }: Posterior) -> Result<()> {
    let (Some(intervals), Some(&key)) = (answer.if_asked("intervals")?, keys.first()) else { return Ok(()) };
    let (value, ends) = (answer.get(key)?, intervals.field(key));
    let grid = match &value {
        Value::Figures(figures) => Grid::by_state("state", figures.states()),
        Value::Number(_) => Grid::new(1),
        _ => return Ok(()),
    };
    page.begin(format!(
        "The chain was fitted to data. {}% intervals, from {draws} posterior draws with seed {seed}:",
        Value::from(100.0 * level)
    ));
    page.show(
        grid.column(&key.replace('_', " "), value)
            .column("lower", ends.field("lower"))
            .column("upper", ends.field("upper")),
    );
    Ok(())
}
