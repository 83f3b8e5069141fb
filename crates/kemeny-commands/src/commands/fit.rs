//! `fit`

use std::sync::Arc;

use kemeny::fit::{Fit, OrderScore, Posterior, Test, TestMethod, Weighting};
use kemeny::{Chain, Figures, Number, Result, Table};

use super::fit_page::{TESTS, page};
use crate::answer::Builder;
use crate::pictures;
use crate::{Answer, Value};

/// A chain with up to this many states comes with its long run.
const LONG_RUN_STATES: usize = 200;

/// No affordable number of draws reaches a higher level than this.
const HIGHEST_LEVEL: f64 = 0.9999;

/// The estimate, its intervals and its tests.
pub fn fit(fit: Arc<Fit>) -> Result<Answer> {
    let mut answer = Builder::new(fit.clone());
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
        Ok(Value::record([("observed", Value::count(fit.changes().0)), ("expected", fit.changes().1.into())]))
    });
    answer.add("tests", |fit| {
        let tests = [fit.independence_test()?, fit.order_test()?, fit.stationarity_test()?, fit.homogeneity_test()?];
        Ok(Value::record(TESTS.iter().zip(tests).map(|(test, found)| (test.0, found.map(test_record).into()))))
    });
    answer.add("orders", |fit| Ok(Value::all(fit.orders().into_iter().map(order_record).collect())));
    answer.add("best_order", |fit| {
        let best = |by: fn(&OrderScore) -> f64| {
            fit.orders().iter().min_by(|a, b| by(a).total_cmp(&by(b))).map(|best| best.order).into()
        };
        Ok(Value::record([("aic", best(|score| score.aic)), ("bic", best(|score| score.bic))]))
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
    Ok(answer.finish("Fit", |fit, answer| page(fit, answer)))
}

/// The stationary law, if there is only one, with its intervals.
fn long_run(fit: &Fit) -> Result<Value> {
    let options = fit.options();
    let chain = fit.chain(options.exact)?.chain;
    let stationary = chain.stationary()?;
    let law = stationary.is_unique().then(|| stationary.shares());
    let mut ends = [Value::NULL, Value::NULL];
    if law.is_some() && options.level <= HIGHEST_LEVEL {
        let posterior =
            Posterior { level: options.level, draws: Posterior::usual_draws(options.level), seed: options.seed };
        let shares = |variant: &Chain| Ok(variant.stationary()?.shares().to_numbers());
        let by_state = |ends: Vec<Number>| Figures::new(chain.states(), move |state| ends[state].clone()).into();
        ends = posterior.intervals(&chain, shares)?.map(by_state);
    }
    let [lower, upper] = ends;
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
