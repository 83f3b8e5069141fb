//! Estimating a chain from data.

use std::path::PathBuf;
use std::sync::Arc;

use kemeny::fit::{Fit, FitOptions, OrderScore, Posterior, Test, TestMethod, USUAL_LEVEL, Weighting};
use kemeny::{Chain, DeadEnds, Figures, Number, Result, Table, Unseen};
use kemeny_io::{Account, Counted};
use kemeny_report::{Answer, Builder, Value, pictures};

use super::fit_page::{TESTS, page};
use crate::account::{self, READ};
use crate::inputs::{Data, DataOptions};
use crate::key::SEED;
use crate::{Command, Context, Key, Options, Output, Returns, Shape};

/// A chain with up to this many states comes with its long run.
const LONG_RUN_STATES: usize = 200;

/// No affordable number of draws reaches a higher level than this.
const HIGHEST_LEVEL: f64 = 0.9999;

/// Estimate a chain from data, with intervals and tests
#[derive(Debug, Options)]
pub struct Estimate {
    /// CSV, TSV, xlsx, Parquet or text, perhaps compressed, a folder of Parquet files, or - for stdin
    #[option(required, positional)]
    pub data: Data,
    /// The level of the intervals
    #[option(default = USUAL_LEVEL)]
    pub level: f64,
    /// A count to add to every cell, as a symmetric Dirichlet prior
    #[option(value = "COUNT", default = 0)]
    pub prior: f64,
    /// What happens in a state that was never left: absorb, restart or drop
    #[option(value = "RULE")]
    pub dead_ends: Option<DeadEnds>,
    /// Whether a transition that was never seen is possible, which intervals then allow for, or impossible
    #[option(value = "RULE", default = "possible")]
    pub unseen: Unseen,
    /// What a weight stands for: repeats, or survey [default: repeats if all are whole numbers]
    #[option(value = "KIND")]
    pub weighting: Option<Weighting>,
    /// Save the chain; .json keeps its counts, from which other commands give intervals
    #[option(short = 'o')]
    pub output: Option<PathBuf>,
    /// How the data is laid out.
    #[option(group, heading = "Reading data")]
    pub reading: DataOptions,
}

/// What [`Estimate`] gives.
#[derive(Debug)]
pub struct Fitted {
    /// The figures and their page.
    pub answer: Answer,
    /// The fit itself, which gives the chain.
    pub fit: Arc<Fit>,
}

impl From<Fitted> for Output {
    fn from(fitted: Fitted) -> Self {
        Self::Fit(fitted.answer, fitted.fit)
    }
}

impl Command for Estimate {
    const NAME: &'static str = "fit";
    const EXAMPLE: &'static str = "fit examples/subscribers.csv --output subscribers.json";
    const RESULT: &'static str = "Estimates";
    const RETURNS: Returns = Returns::Subclass("Fit");
    type Output = Fitted;

    fn keys() -> Vec<Key> {
        let journeys = "`converted` and `lost`";
        vec![
            READ,
            Key::new("transitions", Shape::Figure, "How many transitions were counted"),
            Key::new("sequences", Shape::Figure, "How many sequences there were"),
            Key::new(
                "step",
                Shape::Text,
                "What one step is, lag included: event, row, or a length such as 1month, 7d, 900s or 12row. It is undefined for counts",
            ),
            Key::new(
                "states",
                Shape::States,
                "The states. They follow `states` or an ordered category, and are otherwise in numeric order or in the order met",
            ),
            Key::new("counts", Shape::Table, "How often each transition was seen"),
            Key::new("transition", Shape::Table, "The maximum-likelihood estimate of each transition's probability"),
            Key::new(
                "lower",
                Shape::Table,
                "The lower end of each probability's interval. With over 1,000 states, it is listed only for transitions that were seen",
            ),
            Key::new("upper", Shape::Table, "The upper end of each probability's interval"),
            Key::new("dead_ends", Shape::States, "The states that were never left"),
            Key::new("absorbing", Shape::States, "The states that were declared to absorb"),
            Key::new("left_out", Shape::Figure, "How many records came after an absorbing state"),
            Key::new("ended", Shape::Figures, "How many sequences ended in each state"),
            Key::new(
                "needs_ends",
                Shape::Flag,
                "Whether ending depends so clearly on the state that a chain needs `ends`",
            ),
            Key::new("weighting", Shape::Text, "Whether weights were read as repeats or as those of a survey"),
            Key::new(
                "widened",
                Shape::States,
                "The states whose intervals were widened, because their counts are not independent",
            ),
            Key::new("log_likelihood", Shape::Figure, "The log-likelihood of the estimate"),
            Key::new(
                "changes",
                Shape::Record,
                "The changes of state that were `observed`, and those `expected` of independent states",
            ),
            Key::new(
                "tests",
                Shape::Record,
                "Whether a chain suits the data: the tests of `independence`, of the order, of `stationarity` and of `homogeneity`",
            ),
            Key::new("orders", Shape::List, "For each order, its `log_likelihood`, `parameters`, `aic` and `bic`"),
            Key::new("best_order", Shape::Record, "The order that suits the data best, by `aic` and by `bic`"),
            Key::new("by_group", Shape::Record, "The estimate in each group").needs("`group`"),
            Key::new("by_time", Shape::Record, "The estimate of the step into each time").needs("`by_time`"),
            Key::new(
                "stationary",
                Shape::Record,
                "The long run: its `distribution`, and the `lower` and `upper` end of each interval",
            )
            .needs("up to 200 states"),
            Key::new("conversion", Shape::Figure, "The chance that a journey converts").needs(journeys),
            Key::new("removal_effect", Shape::Figures, "The share of conversions that pass through each channel")
                .needs(journeys),
            Key::new("attribution", Shape::Figures, "The conversions, shared out in proportion to the removal effects")
                .needs(journeys),
            SEED,
        ]
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Fitted> {
        if let Some(path) = &self.output {
            kemeny_io::check_apart(path, self.data.files())?;
        }
        let Counted { counts, account } = self.data.count(&self.reading.for_reader(None), context)?;
        let options = FitOptions {
            level: self.level,
            prior: self.prior,
            dead_ends: self.dead_ends,
            unseen: self.unseen,
            weighting: self.weighting,
            exact: context.exact,
            seed: context.seed,
            settings: context.settings.clone(),
            ..FitOptions::default()
        };
        let fit = Arc::new(counts.fit(&options)?);
        if let Some(path) = &self.output {
            context.notify(&path.display().to_string(), kemeny_io::write_fit(&fit, path)?);
        }
        Ok(Fitted { answer: answer(fit.clone(), account)?, fit })
    }
}

fn answer(fit: Arc<Fit>, account: Account) -> Result<Answer> {
    let mut answer = Builder::new(fit.clone());
    answer.constant("read", account::record(&account));
    answer.add("transitions", |fit| Ok(Value::count(fit.transitions())));
    answer.add("sequences", |fit| Ok(fit.sequences().map(Value::count)));
    answer.add("step", |fit| Ok(fit.data().step().map(|step| step.to_string())));
    answer.add("states", |fit| Ok(Value::states(fit.states(), (0..fit.states().len()).collect())));
    answer.add("counts", |fit| Ok(fit.counts()));
    answer.add("transition", |fit| Ok(fit.transition()));
    answer.add("lower", |fit| Ok(fit.lower()));
    answer.add("upper", |fit| Ok(fit.upper()));
    answer.add("dead_ends", |fit| Ok(Value::states(fit.histories(), fit.dead_ends())));
    answer.add("absorbing", |fit| Ok(Value::states(fit.states(), fit.absorbing())));
    answer.add("left_out", |fit| Ok(Value::count(fit.left_out())));
    answer.add("ended", |fit| Ok(fit.ended()));
    answer.add("needs_ends", |fit| Ok(fit.needs_ends()));
    answer.add("weighting", |fit| {
        Ok(fit.weighting().map(|weighting| if weighting == Weighting::Survey { "survey" } else { "repeats" }))
    });
    answer.add("widened", |fit| Ok(Value::states(fit.histories(), fit.widened())));
    answer.add("log_likelihood", |fit| Ok(fit.log_likelihood()));
    answer.add("changes", |fit| {
        let changes = fit.changes();
        Ok(Value::record([("observed", Value::count(changes.observed)), ("expected", changes.expected.into())]))
    });
    answer.add("tests", |fit| {
        let tests = [fit.independence_test()?, fit.order_test()?, fit.stationarity_test()?, fit.homogeneity_test()?];
        Ok(Value::record(TESTS.iter().zip(tests).map(|(test, found)| (test.0, found.map(test_record).into()))))
    });
    answer.add("orders", |fit| Ok(Value::all(fit.orders().into_iter().map(order_record).collect())));
    answer.add("best_order", |fit| {
        let by_aic = fit.best_order(|score| score.aic);
        let by_bic = fit.best_order(|score| score.bic);
        Ok(Value::record([("aic", by_aic.into()), ("bic", by_bic.into())]))
    });
    let tables =
        |tables: Vec<(String, Table)>| Value::record(tables.into_iter().map(|(name, table)| (name, table.into())));
    answer.offer("by_group", fit.data().group_count() > 0, move |fit| Ok(tables(fit.by_group())));
    answer.offer("by_time", fit.data().plan().by_time, move |fit| Ok(tables(fit.by_time())));
    let is_whole = fit.dead_ends().is_empty() || fit.options().dead_ends.is_some();
    let is_small = fit.histories().len() <= LONG_RUN_STATES;
    let has_long_run = is_whole && is_small && !fit.has_journeys() && fit.check_assumptions().is_ok();
    answer.offer("stationary", has_long_run, |fit| long_run(fit));
    if fit.has_journeys() && fit.order() == 1 && fit.states().position(kemeny::fit::CONVERTED).is_some() {
        let found = Arc::new(fit.attribution()?);
        let effects = found.removal_effect.clone();
        let shares = found.attributed.clone();
        answer.add("conversion", move |_| Ok(found.conversion.clone()));
        answer.add("removal_effect", move |_| Ok(effects.clone()));
        answer.add("attribution", move |_| Ok(shares.clone()));
    }
    answer.add("seed", |fit| Ok(fit.options().seed));
    answer.draw(|fit, answer| {
        let chain = fit.chain_while_going_on(false)?.chain;
        let long_run = answer.if_asked("stationary")?.unwrap_or(Value::NULL);
        let effects = answer
            .if_asked("removal_effect")?
            .and_then(|effects| pictures::bars("Removal effects", "share of conversions", &effects, &Value::NULL));
        let bars = effects
            .into_iter()
            .chain(pictures::bars("The long run", "share of time", &long_run.field("distribution"), &long_run))
            .collect();
        let forecasts = if chain.dead_ends().next().is_none() && fit.check_assumptions().is_ok() {
            pictures::forecasts(std::slice::from_ref(&chain), None, None)?
        } else {
            Vec::new()
        };
        Ok([pictures::of_chain(&chain, chain.row_totals().map(Vec::from)), pictures::of_fit(fit), bars, forecasts]
            .concat())
    });
    answer.explain("Probabilities are shares of the counted transitions, with Wilson's intervals. Tests use Pearson's statistic, simulated where counts are small. Intervals of the long run come from chains drawn from the counts' Dirichlet law, and are widened for rare and unseen transitions.");
    Ok(answer.finish("Fit", move |fit, answer| page(fit, &account, answer)))
}

/// The stationary law, if there is only one, with its intervals.
fn long_run(fit: &Fit) -> Result<Value> {
    let options = fit.options();
    let chain = fit.chain(options.exact)?.chain;
    let stationary = chain.stationary()?;
    let law = stationary.is_unique().then(|| stationary.shares());
    let mut lower = Value::NULL;
    let mut upper = Value::NULL;
    if law.is_some() && options.level <= HIGHEST_LEVEL {
        let posterior =
            Posterior { level: options.level, draws: Posterior::usual_draws(options.level), seed: options.seed };
        let shares = |variant: &Chain| Ok(variant.stationary()?.shares().to_numbers());
        let by_state = |ends: Vec<Number>| Figures::new(chain.states(), move |state| ends[state].clone()).into();
        let intervals = posterior.intervals(&chain, shares)?;
        lower = by_state(intervals.lower);
        upper = by_state(intervals.upper);
    }
    Ok(Value::record([("distribution", law.into()), ("lower", lower), ("upper", upper)]))
}

fn test_record(test: Test) -> Value {
    let method = match test.method {
        TestMethod::ChiSquared => "chi-squared",
        TestMethod::Simulated(_) => "simulated",
        TestMethod::Moments => "moments",
    };
    Value::record([
        ("pearson", test.pearson.into()),
        ("g", test.g.into()),
        ("df", test.df.into()),
        ("p_value", test.p_value.into()),
        ("is_bound", test.is_bound.into()),
        ("design_effect", test.design_effect.into()),
        ("method", method.into()),
    ])
}

fn order_record(score: OrderScore) -> Value {
    let OrderScore { order, log_likelihood, parameters, aic, bic } = score;
    Value::record([
        ("order", order.into()),
        ("log_likelihood", log_likelihood.into()),
        ("parameters", parameters.into()),
        ("aic", aic.into()),
        ("bic", bic.into()),
    ])
}
