//! `fit`

use std::sync::Arc;

use kemeny::fit::{Fit, OrderScore, Test, TestMethod};
use kemeny::{Result, Table};

use super::{Uncertainty, counted, stationary, with_intervals};
use crate::answer::Builder;
use crate::pictures;
use crate::{Answer, Grid, Page, Value};

/// A chain with up to this many states comes with its long run.
const LONG_RUN_STATES: usize = 200;

type Fitted = Arc<Fit>;

/// The estimate, its intervals and its tests.
pub fn fit(fit: Fitted) -> Result<Answer> {
    let mut answer = Builder::new(fit.clone());
    answer.add("transitions", |fit| Ok(Value::count(fit.transitions())));
    answer.add("states", |fit| Ok(Value::states(fit.states(), (0..fit.states().len()).collect())));
    answer.add("counts", |fit| Ok(fit.counts()));
    answer.add("transition", |fit| Ok(fit.transition()));
    answer.add("lower", |fit| Ok(fit.lower()));
    answer.add("upper", |fit| Ok(fit.upper()));
    answer.add("dead_ends", |fit| Ok(Value::states(fit.histories(), fit.dead_ends())));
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
    answer.offer("stationary", is_whole && fit.histories().len() <= LONG_RUN_STATES && !fit.has_journeys(), |fit| {
        let chain = fit.chain(fit.options().exact)?.chain;
        // A level that no affordable number of draws reaches has no intervals.
        let level = Some(fit.options().level).filter(|level| *level != 0.95);
        let draws = level.filter(|level| *level > 0.9999).map(|_| 0);
        let answer = with_intervals(
            &chain,
            Uncertainty { level, draws, seed: fit.options().seed, ..Uncertainty::default() },
            |chain| stationary(chain, Default::default()),
        )?;
        let ends = answer.if_asked("intervals")?.map_or(Value::NULL, |intervals| intervals.field("distribution"));
        let law = if let Value::Bool(true) = answer.get("unique")? { answer.get("distribution")? } else { Value::NULL };
        Ok(Value::record([("distribution", law), ("lower", ends.field("lower")), ("upper", ends.field("upper"))]))
    });
    if fit.has_journeys() && fit.order() == 1 && fit.states().position(kemeny::fit::CONVERTED).is_some() {
        let found = Arc::new(fit.attribution()?);
        let (effects, shares) = (found.removal_effect.clone(), found.attributed.clone());
        answer.add("conversion", move |_| Ok(found.conversion.clone()));
        answer.add("removal_effect", move |_| Ok(effects.clone()));
        answer.add("attribution", move |_| Ok(shares.clone()));
    }
    answer.add("seed", |fit| Ok(fit.options().seed));
    answer.draw(|fit, answer| {
        let (chain, long_run) = (fit.chain(false)?.chain, answer.if_asked("stationary")?.unwrap_or(Value::NULL));
        let effects = answer
            .if_asked("removal_effect")?
            .and_then(|effects| pictures::bars("Removal effects", "share of conversions", &effects, &Value::NULL));
        let bars = effects
            .into_iter()
            .chain(pictures::bars("The long run", "share of time", &long_run.field("distribution"), &long_run))
            .collect();
        let forecasts = if chain.dead_ends().next().is_none() {
            pictures::forecasts(std::slice::from_ref(&chain), None, None)?
        } else {
            Vec::new()
        };
        Ok([pictures::of_chain(&chain, chain.row_totals().map(Vec::from)), pictures::of_fit(fit), bars, forecasts]
            .concat())
    });
    answer.explain("Probabilities are shares of the counted transitions, with Wilson's intervals. Tests use Pearson's statistic, simulated where counts are small. Intervals of the long run come from chains drawn from the counts' Dirichlet law.");
    Ok(answer.finish("Fit", page))
}

/// Each test's key, and what it found if it rejects and if it does not.
const TESTS: [(&str, &str, &str); 4] = [
    ("independence", "The next state depends on the past", "There is no sign that the next state depends on the past"),
    (
        "order",
        "One more past state still matters, or the chain changes over time",
        "There is no sign that one more past state matters",
    ),
    ("stationarity", "The earlier and later halves differ", "The earlier and later halves agree"),
    ("homogeneity", "The groups differ", "The groups agree"),
];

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

fn page(fit: &Fitted, answer: &Answer) -> Result<Page> {
    let mut page = Page::default();
    page.say(format!("{} transitions among {}.", answer.get("transitions")?, counted(fit.states().len(), "state")));
    if let Some(effects @ Value::Figures(_)) = answer.if_asked("removal_effect")?
        && let Value::Figures(channels) = &effects
    {
        page.say(format!(
            "A journey converts with probability {}. Without each channel, this share of conversions would be lost:",
            answer.get("conversion")?
        ));
        page.show(
            Grid::by_state("channel", channels.states())
                .column("removal effect", effects.clone())
                .column("attribution", answer.get("attribution")?)
                .ranked_by(effects),
        );
    }
    page.say(format!(
        "Each transition's probability, with its {}% interval:",
        Value::from(100.0 * fit.options().level)
    ));
    if answer.if_asked("removal_effect")?.is_some() {
        page.show(transitions(fit))
    } else {
        page.feature(transitions(fit))
    }
    if !fit.dead_ends().is_empty() && fit.options().dead_ends.is_none() {
        let ends = fit.histories().describe(&fit.dead_ends());
        page.begin(format!(
            "Nothing was seen to leave {ends}, so the long run needs --dead-ends absorb, restart or drop."
        ));
    }
    tests(&mut page, fit, answer)?;
    if let Some(long_run) = answer.if_asked("stationary")?
        && let Value::Figures(law) = long_run.field("distribution")
    {
        page.begin("The long-run share of time in each state:");
        let end = |name| Some(long_run.field(name)).filter(|end| matches!(end, Value::Figures(_)));
        page.show(
            Grid::by_state("state", law.states())
                .column("share", law.clone())
                .column_if("lower", end("lower"))
                .column_if("upper", end("upper"))
                .ranked_by(law),
        );
    }
    page.say(format!("Anything simulated has the seed {}.", fit.options().seed));
    Ok(page)
}

/// A row for each transition that is possible.
fn transitions(fit: &Fitted) -> Grid {
    let counts = fit.counts();
    let transition = fit.transition();
    let seen = |row: usize| {
        let counts = counts.row(row);
        transition.row(row).entries().map(|(column, _)| (row, column, counts.get(column).to_f64())).collect::<Vec<_>>()
    };
    let cells: Arc<[(usize, usize, f64)]> = (0..fit.histories().len()).flat_map(seen).collect();
    let column = |cell: Box<dyn Fn(usize, usize, f64) -> Value + Send + Sync>| {
        let cells = cells.clone();
        Value::list(cells.len(), move |at| cell(cells[at].0, cells[at].1, cells[at].2))
    };
    let of_table = |table: Table| {
        // Rows are read in order, and making one costs as much as reading all of it.
        let last = std::sync::Mutex::new((0, table.row(0)));
        column(Box::new(move |row, to, _| {
            let mut last = last.lock().expect("nothing panics under this lock");
            if last.0 != row {
                *last = (row, table.row(row));
            }
            last.1.get(to).into()
        }))
    };
    let (histories, states, count) =
        (fit.histories().clone(), fit.states().clone(), column(Box::new(|_, _, count| Value::count(count))));
    Grid::new(cells.len())
        .column("from", column(Box::new(move |row, _, _| Value::State(histories.clone(), row))))
        .column("to", column(Box::new(move |_, to, _| Value::State(states.clone(), to))))
        .column("count", count.clone())
        .column("probability", of_table(fit.transition()))
        .column("lower", of_table(fit.lower()))
        .column("upper", of_table(fit.upper()))
        .ranked_by(count)
}

fn tests(page: &mut Page, fit: &Fit, answer: &Answer) -> Result<()> {
    let tests = answer.get("tests")?;
    page.begin("");
    for (key, rejected, kept) in TESTS {
        let (test, p_value) = (tests.field(key), tests.field(key).field("p_value").to_f64());
        if !p_value.is_nan() {
            let shown = if p_value < 1e-300 {
                "< 1e-300".into()
            } else {
                format!("= {}", kemeny::Wide::from(p_value).rounded(2))
            };
            page.say(format!(
                "{} ({key} test: p {shown}, df {}).",
                if p_value < 1.0 - fit.options().level { rejected } else { kept },
                test.field("df")
            ));
        }
    }
    let (changes, best) = (answer.get("changes")?, answer.get("best_order")?);
    page.say(format!(
        "Independent states would change {:.0} times, where {} changes were seen.",
        changes.field("expected").to_f64(),
        changes.field("observed")
    ));
    if let (Value::Count(aic), Value::Count(bic)) = (best.field("aic"), best.field("bic")) {
        page.say(format!("Of orders 0 to {}, AIC prefers {aic} and BIC {bic}.", fit.data().plan().max_order));
    }
    Ok(())
}
