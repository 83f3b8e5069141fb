//! Intervals for the figures of a fitted chain.

use std::sync::Arc;

use kemeny::fit::Posterior;
use kemeny::{Chain, Error, Figures, Number, Result, Table, Unseen};

use super::fitted::with_step;
use super::{ForecastQuestion, forecast};
use crate::value::percent;
use crate::{Answer, Page, Value};

/// Intervals come unasked for a chain with up to this many transitions.
const UNASKED_TRANSITIONS: usize = 2000;
/// The laws of several closed classes get intervals up to this many figures in all.
const MOST_SHARES: usize = 10_000;
/// The keys that hold figures.
const KEYS: [&str; 21] = [
    "distribution",
    "distributions",
    "long_run",
    "mean",
    "probability",
    "variance",
    "conditional_mean",
    "return_time",
    "entropy_rate",
    "kemeny_constant",
    "mean_reward",
    "mean_rewards",
    "reward",
    "visits",
    "visits_per_cycle",
    "mean_visits",
    "visit_law",
    "from_start",
    "first_passage",
    "quantiles",
    "matrix",
];

/// How the intervals of a fitted chain are found.
#[derive(Clone, Default)]
pub struct Uncertainty {
    /// The default is 0.95.
    pub level: Option<f64>,
    /// 0 for no intervals.
    pub draws: Option<usize>,
    /// The seed of the draws.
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
        _ => Err(Error::Invalid("`level` and `draws` are for one fitted chain".into())),
    }
}

/// The answer of `ask`, with `intervals` for its figures if the chain was fitted.
pub fn with_intervals(
    chain: &Chain,
    uncertainty: Uncertainty,
    ask: impl Fn(&Chain) -> Result<Answer> + Send + Sync + 'static,
) -> Result<Answer> {
    let answer = with_step(ask(chain)?, chain);
    let Uncertainty { level, draws, seed, share } = uncertainty;
    let is_asked = level.is_some() || draws.is_some();
    if draws == Some(0) || (chain.fitted().is_none() && !is_asked) {
        return Ok(answer);
    }
    let Some(unseen) = chain.fitted().map(|fitted| fitted.unseen) else {
        return Err(Error::Invalid("intervals need a chain that `fit` saved as .json".into()));
    };
    let level = level.unwrap_or(0.95);
    let posterior = Posterior { level, draws: draws.unwrap_or(Posterior::usual_draws(level)), seed };
    let keys = keys_with_figures(&answer, chain)?;
    // These answers name their figures by the closed classes, so no variant may open one.
    let classes = ["Absorption", "Overview"].contains(&answer.name()).then(|| chain.classes()).transpose()?;
    let holds_classes = classes.as_ref().is_some_and(|classes| !classes.is_irreducible());
    let is_listed = is_asked || chain.transition_count() <= UNASKED_TRANSITIONS;

    let chain = chain.clone();
    let compute = move || {
        let variants = posterior.variants(&chain, classes.as_ref())?;
        let estimate = ask(&variants.get(0))?;
        let shapes: Vec<Value> = keys.iter().map(|key| estimate.get(key)).collect::<Result<_>>()?;
        let sizes: Vec<usize> = shapes.iter().map(|shape| numbers(shape).len()).collect();
        let figures = |variant: &Chain| figures_of(&ask(variant)?, &keys, &sizes);
        let [lower, upper] = match &share {
            Share::All => variants.ends(&variants.figures(0..variants.count(), figures)?)?,
            Share::Part { rank, of } => {
                let [first, end] = [*rank, rank + 1].map(|rank| variants.count() * rank / of);
                return variants.figures(first..end, figures).map(Value::all);
            }
            Share::Made(figures) => variants.ends(figures)?,
        };
        let mut lower = lower.into_iter();
        let mut upper = upper.into_iter();
        let mut intervals = vec![("level", level.into()), ("draws", posterior.draws.into()), ("seed", seed.into())];
        for (&key, shape) in keys.iter().zip(&shapes) {
            let ends = [("lower", shaped(shape, &mut lower)), ("upper", shaped(shape, &mut upper))];
            intervals.push((key, Value::record(ends)));
        }
        Ok(Value::record(intervals))
    };
    let explain = move |_: &Answer, page: &mut Page| {
        if !is_listed {
            page.say("For so large a chain, intervals come only with `draws=999`.");
            return Ok(());
        }
        page.say(format!("The intervals are at {}, from {} draws with seed {seed}.", percent(level), posterior.draws));
        page.say(match (unseen, holds_classes) {
            (Unseen::Impossible, _) => "They take transitions that were never seen to be impossible.",
            (_, true) => "They allow for transitions that were never seen, except out of a closed class.",
            (_, false) => "They allow for transitions that were never seen.",
        });
        Ok(())
    };
    Ok(answer.with("intervals", is_listed, compute, explain))
}

fn keys_with_figures(answer: &Answer, chain: &Chain) -> Result<Vec<&'static str>> {
    let mut keys: Vec<&str> = KEYS.into_iter().filter(|&key| answer.listed().any(|own| own == key)).collect();
    if keys.contains(&"distributions") {
        match chain.classes()?.closed().len() {
            1 => keys.insert(0, "distribution"),
            count if count * chain.size() > MOST_SHARES => keys.retain(|&key| key != "distributions"),
            _ => {}
        }
    }
    Ok(keys)
}

/// A variant's figures, as many for each key as the estimate has. They are undefined where its classes are so
/// different that the key does not apply, or has another shape.
fn figures_of(answer: &Answer, keys: &[&str], sizes: &[usize]) -> Result<Vec<Number>> {
    let mut figures = Vec::new();
    for (key, &size) in keys.iter().zip(sizes) {
        let own = match answer.get(key) {
            Err(Error::Invalid(_)) => Vec::new(),
            value => numbers(&value?),
        };
        figures.extend(if own.len() == size { own } else { vec![Number::Undefined; size] });
    }
    Ok(figures)
}

fn numbers(value: &Value) -> Vec<Number> {
    match value {
        Value::Number(number) => vec![number.clone()],
        Value::Count(count) => vec![(*count as f64).into()],
        Value::Series(numbers) => numbers.to_vec(),
        Value::Figures(figures) => figures.to_numbers(),
        Value::Table(table) => (0..table.rows().len()).flat_map(|row| table.row(row).to_numbers()).collect(),
        Value::List(list) => list.iter().flat_map(|item| numbers(&item)).collect(),
        Value::Record(fields) => fields.iter().flat_map(|(_, field)| numbers(field)).collect(),
        _ => Vec::new(),
    }
}

/// The inverse of [`numbers`].
fn shaped(shape: &Value, all: &mut impl Iterator<Item = Number>) -> Value {
    let mut take = |count: usize| -> Arc<[Number]> { all.take(count).collect() };
    match shape {
        Value::Figures(figures) => {
            let own = take(figures.len());
            Figures::new(figures.states(), move |state| own[state].clone()).into()
        }
        Value::Table(table) => {
            let columns = table.columns().clone();
            let own = take(table.rows().len() * columns.len());
            let row = move |row: usize| {
                let own = own.clone();
                let first = row * columns.len();
                Figures::new(&columns, move |column| own[first + column].clone())
            };
            Table::new(table.rows(), table.columns(), row).into()
        }
        Value::Series(series) => Value::Series(take(series.len())),
        Value::List(list) => Value::all(list.iter().map(|item| shaped(&item, all)).collect()),
        Value::Record(fields) => Value::record(fields.iter().map(|(key, field)| (key.clone(), shaped(field, all)))),
        Value::Count(_) => all.next().map(|count| Value::count(count.to_f64().round())).into(),
        Value::Number(_) => all.next().into(),
        _ => Value::NULL,
    }
}
