//! What `fit` tells a person.

use std::sync::Arc;

use kemeny::fit::{Fit, Weighting};
use kemeny::{DeadEnds, Ends, Result, Table, Wide};
use kemeny_io::Account;
use kemeny_report::{Answer, Grid, Page, Value, percent};

use crate::units;
use crate::words::counted;

/// Each test's key, and what it found if it rejects and if it does not.
pub(super) const TESTS: [(&str, &str, &str); 4] = [
    ("independence", "The next state depends on the past", "There is no sign that the next state depends on the past"),
    (
        "order",
        "One more past state still matters, or the chain changes over time",
        "There is no sign that one more past state matters",
    ),
    (
        "stationarity",
        "The earlier and later halves differ",
        "There is no sign that the earlier and later halves differ",
    ),
    ("homogeneity", "The groups differ", "There is no sign that the groups differ"),
];

pub(super) fn page(fit: &Fit, account: &Account, answer: &Answer) -> Result<Page> {
    let mut page = crate::account::opening(account);
    what_was_counted(&mut page, fit);
    ends(&mut page, fit);
    attribution(&mut page, answer)?;
    let condition = if fit.needs_ends() || fit.data().plan().ends == Some(Ends::Ignore) {
        " given that the sequence goes on"
    } else {
        ""
    };
    page.begin(format!(
        "Each transition's probability{condition}, with its {} interval:",
        percent(fit.options().level)
    ));
    if answer.if_asked("removal_effect")?.is_some() {
        page.show(transitions(fit))
    } else {
        page.feature(transitions(fit))
    }
    dependence(&mut page, fit);
    if !fit.dead_ends().is_empty() && fit.options().dead_ends.is_none() {
        let ends = fit.histories().describe(&fit.dead_ends());
        page.begin(format!(
            "Nothing was seen to leave {ends}, so the long run needs `dead_ends=absorb`, restart or drop."
        ));
    }
    if fit.options().prior > 0.0 && fit.options().dead_ends != Some(DeadEnds::Absorb) && !fit.only_staying().is_empty()
    {
        let states = fit.states().describe(&fit.only_staying());
        page.begin(format!("Only the prior lets the chain leave {states}, which `absorbing` would forbid."));
    }
    tests(&mut page, fit, answer)?;
    if let Some(long_run) = answer.if_asked("stationary")?
        && let Value::Figures(law) = long_run.field("distribution")
    {
        page.begin("The long-run share of time in each state:");
        let end = |name| Some(long_run.field(name)).filter(|end| !end.is_null());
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

fn what_was_counted(page: &mut Page, fit: &Fit) {
    let source = match fit.sequences() {
        Some(1.0) => ", in one sequence".into(),
        Some(count) => format!(", in {} sequences", Value::count(count)),
        None => String::new(),
    };
    let states = counted(fit.states().len(), "state");
    page.say(format!("{} transitions among {states}{source}.", Value::count(fit.transitions())));
    match fit.data().step() {
        Some(step) => page.say(units::one_step(step)),
        None => page.say("One step is whatever the counts were taken over, which `step` can name."),
    }
    if fit.options().prior > 0.0 {
        let prior = Value::from(fit.options().prior);
        page.say(format!(
            "A prior of {prior} in each cell makes up {:.1}% of the counts.",
            100.0 * fit.share_of_prior()
        ));
    }
    if !fit.data().plan().absorbing.is_empty() || fit.left_out() > 0.0 {
        let absorbing = fit.states().describe(&fit.absorbing());
        page.say(match fit.left_out() {
            0.0 => format!("The chain never leaves {absorbing}."),
            1.0 => format!("The chain never leaves {absorbing}, and one later record was left out."),
            count => {
                format!("The chain never leaves {absorbing}, and {} later records were left out.", Value::count(count))
            }
        });
    }
}

fn ends(page: &mut Page, fit: &Fit) {
    if fit.data().plan().ends == Some(Ends::Add) {
        page.say("Each sequence was given a step from '(start)' and a step to '(end)'.");
    }
    if fit.needs_ends() {
        page.begin(
            "Whether a sequence ends clearly depends on its state. So the long run and a saved chain need `ends=add` if \
             the process finishes there, or `ends=ignore` if only the record stops. The sequences ended like this:",
        );
        let ended = fit.ended();
        let seen = fit.seen();
        let rate = Value::list(ended.len(), {
            let ended = ended.clone();
            let seen = seen.clone();
            move |state| ended.get(state).to_f64() / seen.get(state).to_f64()
        });
        let counts = |figures: kemeny::Figures| {
            Value::list(figures.len(), move |state| Value::count(figures.get(state).to_f64()))
        };
        page.show(
            Grid::by_state("state", fit.states())
                .column("seen", counts(seen))
                .column("ended", counts(ended.clone()))
                .column("share ended", rate)
                .ranked_by(ended),
        );
    } else if let Err(error) = fit.check_assumptions() {
        page.say(format!("There is no chain to save or analyse, since {error}."));
    } else if fit.sequences() > Some(1.0) && !fit.has_journeys() {
        page.say("Where a sequence stops, only its record is taken to end.");
    }
}

fn attribution(page: &mut Page, answer: &Answer) -> Result<()> {
    let Some(Value::Figures(effects)) = answer.if_asked("removal_effect")? else { return Ok(()) };
    page.say(format!(
        "A journey converts with probability {}. Without each channel, this share of conversions would be lost:",
        answer.get("conversion")?
    ));
    page.show(
        Grid::by_state("channel", effects.states())
            .column("removal effect", effects.clone())
            .column("attribution", answer.get("attribution")?)
            .ranked_by(effects),
    );
    Ok(())
}

/// Says what makes the counts worth fewer independent observations.
fn dependence(page: &mut Page, fit: &Fit) {
    match (fit.weighting(), fit.sequences()) {
        (Some(Weighting::Survey), None) => page.say(
            "These counts are not numbers of observations, so each is taken as one weighted observation, and there are \
             no tests. If they do count observations, use `weighting=repeats`.",
        ),
        (Some(Weighting::Survey), _) => page.say(
            "The weights are read as those of a survey: intervals use the effective number of observations, and tests \
             count each record once.",
        ),
        (Some(Weighting::Repeats), Some(_)) => page.say(
            "Each weight is read as so many repeats of an observation. For a survey's weights, use `weighting=survey`.",
        ),
        _ => {}
    }
    if fit.overlap() > 1 {
        page.say(format!("Steps overlap at this lag, so intervals and tests count only one in {}.", fit.overlap()));
    }
    if !fit.widened().is_empty() {
        let rows = fit.histories().describe(&fit.widened());
        page.say(format!("The sequences clearly differ from each other, so the intervals are widened for {rows}."));
    }
}

/// A row for each transition that is possible.
fn transitions(fit: &Fit) -> Grid {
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
    let histories = fit.histories().clone();
    let states = fit.states().clone();
    let count = column(Box::new(|_, _, count| Value::count(count)));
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
        let test = tests.field(key);
        if test.is_null() {
            continue;
        }
        let p_value = test.field("p_value").to_f64();
        let is_bound = matches!(test.field("is_bound"), Value::Bool(true));
        let shown = if p_value < 1e-300 {
            "< 1e-300".into()
        } else if is_bound {
            let digit = 10f64.powf(p_value.log10().floor());
            format!("< {}", Wide::from((p_value / digit - 1e-9).ceil() * digit).rounded(1))
        } else {
            format!("= {}", Wide::from(p_value).rounded(2))
        };
        let finding = if is_bound || p_value < 1.0 - fit.options().level { rejected } else { kept };
        page.say(format!("{finding} ({key} test: p {shown}, df {}).", test.field("df")));
    }
    let changes = answer.get("changes")?;
    let best = answer.get("best_order")?;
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
