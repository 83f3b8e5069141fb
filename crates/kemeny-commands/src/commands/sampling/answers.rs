//! The keys and pages that all samplers share, and those that all counts do.

use std::sync::Arc;

use kemeny::mcmc::{Count, Samples};
use kemeny::{Number, States};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use crate::key::SEED;
use crate::{Key, Shape};

const FIELDS: [&str; 4] = ["mean", "standard_error", "ess", "r_hat"];

pub(super) const ESTIMATES: Key = Key::new(
    "estimates",
    Shape::Varies,
    "Each figure's `mean`, `standard_error`, effective sample size `ess` and `r_hat`. An error of 0 means that the figure is exact",
);

/// The keys of a model's own, and then those of every run.
pub(super) fn keys_with(own: &[Key]) -> Vec<Key> {
    let run = [
        Key::new("converged", Shape::Flag, "Whether the diagnostics passed"),
        Key::new(
            "chains",
            Shape::Count,
            "How many chains moved, which is none where the figures were worked out exactly",
        ),
        Key::new("sweeps", Shape::Count, "The sweeps of each chain, burn-in included"),
        Key::new("burn_in", Shape::Count, "How many of those sweeps were left out"),
        Key::new(
            "draws",
            Shape::Series,
            "One draw from each batch of sweeps, by chain, draw and value. JSON leaves them out",
        )
        .needs("`keep_draws`"),
        SEED,
    ];
    [own, &run].concat()
}

pub(super) const COUNT_KEYS: [Key; 4] = [
    Key::new("log10_count", Shape::Record, "The decimal logarithm of the count, as a `mean` and a `standard_error`"),
    Key::new("count", Shape::Figure, "The count itself, where it is known exactly"),
    Key::new("converged", Shape::Flag, "Whether the logarithm's error is at most 0.003"),
    SEED,
];

/// The answer for a run of the caller's own sampler.
pub fn of_own_sampler(samples: Samples) -> Answer {
    let names = States::numbered(samples.figures.len());
    let mut answer = Builder::new(());
    answer.constant("estimates", by_name(&samples, &names));
    finish(answer, None, samples, names)
}

/// Each figure's estimate under its name.
pub(super) fn by_name(samples: &Samples, names: &States) -> Value {
    let figures = samples.figures.clone();
    Value::by_state(names, move |figure| figures[figure])
}

/// The draws by chain, draw and value, if they were kept.
fn draws(samples: &Samples) -> Option<Value> {
    let first_chain = samples.draws.first()?;
    let shape = vec![samples.draws.len(), first_chain.len(), first_chain.first()?.len()];
    Some(Value::Array(Arc::new(samples.draws.iter().flatten().flatten().copied().collect()), shape))
}

/// Adds the keys of every run to a model's own. Its page begins with any `opening` sentence, and lists the figures by
/// their `names`.
pub(super) fn finish(mut answer: Builder<()>, opening: Option<String>, samples: Samples, names: States) -> Answer {
    answer.constant("converged", samples.converged);
    answer.constant("chains", samples.chains());
    answer.constant("sweeps", samples.sweeps);
    answer.constant("burn_in", samples.burn_in);
    answer.constant("seed", samples.seed);
    let estimates = by_name(&samples, &names);
    let samples = Arc::new(samples);
    let run = samples.clone();
    answer.aside("draws", move |()| Ok(draws(&run)));

    let is_exact = samples.chains() == 0;
    if samples.figures.len() > 2 || is_exact {
        let title = if is_exact { "Exact figures" } else { "Estimates, with 95% intervals" };
        let estimates = estimates.clone();
        answer.draw(move |(), _| Ok(pictures::bars(title, "mean", &estimates, &Value::NULL)));
    }
    if is_exact {
        answer.explain("The figures were summed over all states, one variable or item at a time. Nothing was subtracted, so rounding alone limits them.");
    } else {
        answer.explain("Figures are means over Markov chains after burn-in. Standard errors allow for correlation; a run passes once split R-hat is at most 1.01 and there are enough effective draws, in the tails too.");
        let run = samples.clone();
        let traced = names.label(0).into_owned();
        answer.draw(move |(), answer| {
            // A test's trace is of its statistic, and not of its p-value.
            let observed = answer.if_asked("observed")?.map(|observed| observed.to_f64());
            Ok(pictures::of_samples(&run, if observed.is_some() { "statistic" } else { &traced }, observed))
        });
    }
    answer.finish("Sampling", move |(), answer| {
        let mut page = Page::saying(opening.as_deref().unwrap_or(""));
        page.say(verdict(&samples));
        if let Some(bound @ Value::Record(_)) = answer.if_asked("distance_at_burn_in")? {
            page.say(format!("Coupled chains put the distance to the target at burn-in below {bound}."));
        }
        page.show(Grid::by_state("figure", &names).fields(&estimates, if is_exact { &FIELDS[..2] } else { &FIELDS }));
        Ok(page)
    })
}

fn verdict(samples: &Samples) -> String {
    let Samples { sweeps, burn_in, seed, .. } = samples;
    let chains = samples.chains();
    if chains == 0 {
        return "These figures are exact: they were found by summing over all states, and not by sampling.".into();
    }
    let verdict = if samples.figures.iter().all(|figure| figure.estimate.standard_error <= f64::MIN_POSITIVE) {
        "Next to nothing can vary, so the figures were worked out exactly."
    } else if samples.converged {
        "Their diagnostics passed."
    } else {
        "Their diagnostics did not pass, so do not rely on these figures."
    };
    format!("{chains} chains made {sweeps} sweeps each, {burn_in} of them burn-in, with seed {seed}. {verdict}")
}

/// How many states there are, or their total weight.
pub(super) fn of_count(count: Count, seed: u64) -> Answer {
    let log = Value::from(count.log10);
    let sentence = match &count.exact {
        Some(exact) => format!("The count is exactly {exact}."),
        None if count.log10.standard_error == 0.0 => {
            format!("The decimal logarithm of the count is {log}, by elimination.")
        }
        None if count.converged => format!("The decimal logarithm of the count is {log}, with seed {seed}."),
        None => format!(
            "The decimal logarithm of the count is {log}, with seed {seed}. The run ended before the error was down to 0.003."
        ),
    };
    let mut answer = Builder::new(());
    answer.constant("log10_count", log);
    answer.constant("count", count.exact.map(Number::from));
    answer.constant("converged", count.converged);
    answer.constant("seed", seed);
    answer.finish("Count", move |(), _| Ok(Page::saying(&sentence)))
}
