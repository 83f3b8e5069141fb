//! `hit`

use kemeny::{Chain, Error, Hitting, Number, Passage, Result, Start};

use super::{described, whole};
use crate::answer::Builder;
use crate::pictures;
use crate::{Answer, Grid, Page, Value};

/// A passage, and what is wanted besides its chance and time.
#[derive(Clone, Default)]
pub struct HitQuestion {
    /// What is to be reached.
    pub passage: Passage,
    /// For the total reward until then.
    pub rewards: Option<Vec<Number>>,
    /// For the figures from there, and needed by `horizon` and `quantiles`.
    pub start: Option<Start>,
    /// For the first-passage law up to this step.
    pub horizon: Option<usize>,
    /// Levels as the user wrote them, which key their quantiles.
    pub quantiles: Vec<String>,
    /// For the mean number of visits to the target and, with a start, their law up to this number.
    pub visits: Option<usize>,
}

/// Whether and when the chain reaches a set of states.
pub fn hit(chain: &Chain, question: HitQuestion) -> Result<Answer> {
    let HitQuestion { passage, rewards, start, horizon, quantiles, visits } = question;
    let mut answer = Builder::new(chain.hit(&passage)?);
    answer.add("probability", Hitting::probability);
    answer.add("mean", Hitting::mean);
    answer.add("variance", Hitting::variance);
    answer.add("conditional_mean", Hitting::conditional_mean);
    if let Some(rewards) = rewards {
        answer.add("reward", move |hitting| hitting.reward(&rewards));
    }
    answer.offer("mean_visits", visits.is_some(), Hitting::mean_visits);
    let needed =
        |option: &str| start.clone().ok_or_else(|| Error::Invalid(format!("{option} needs --start or --initial")));
    if let Some(start) = start.clone() {
        answer.add("from_start", move |hitting| hitting.from_start(&start));
    }
    if let Some(horizon) = horizon {
        let start = needed("--horizon")?;
        answer.add("first_passage", move |hitting| hitting.first_passage(&start, horizon));
    }
    if !quantiles.is_empty() {
        let start = needed("--quantile")?;
        let level = |text: String| match text.parse::<Number>() {
            Ok(level) => Ok((text, level)),
            Err(fault) => Err(Error::Invalid(format!("the quantile '{text}' {fault}"))),
        };
        let levels: Vec<(String, Number)> = quantiles.into_iter().map(level).collect::<Result<_>>()?;
        answer.add("quantiles", move |hitting| {
            let quantile =
                |(text, level): &(String, Number)| Ok((text.clone(), whole(hitting.quantile(&start, level)?)));
            levels.iter().map(quantile).collect::<Result<Vec<_>>>().map(Value::record)
        });
    }
    if let Some((most, start)) = visits.zip(start.clone()) {
        answer.add("visit_law", move |hitting| hitting.visit_law(&start, most));
    }
    // Before any figure there is no method to tell of.
    answer.accuracy(|hitting| hitting.probability().and(hitting.mean()).map(|_| hitting.accuracy()));
    answer.draw(|_, answer| {
        let bars =
            |title, axis, key| Ok::<_, Error>(pictures::bars(title, axis, &answer.get(key)?, &answer.intervals(key)?));
        let is_certain = pictures::numbers(&answer.get("probability")?).iter().all(|&chance| chance == 1.0);
        let laws = answer
            .if_asked("first_passage")?
            .map(|law| pictures::passage(["First passage", "Not yet there"], &law))
            .unwrap_or_default();
        Ok(laws.into_iter().chain(if is_certain {
            bars("Time until a hit, by start", "mean steps", "mean")
        } else {
            bars("Chance of a hit, by start", "probability", "probability")
        }?))
    });
    Ok(answer.finish("Hitting", move |hitting, answer| page(hitting, start.as_ref(), answer)))
}

fn page(hitting: &Hitting, start: Option<&Start>, answer: &Answer) -> Result<Page> {
    let (mut page, states, passage) = (Page::default(), hitting.states(), hitting.passage());
    let before =
        if passage.avoid.is_empty() { String::new() } else { format!(" before {}", states.describe(&passage.avoid)) };
    let counting = if passage.returning { ", counted from step 1" } else { "" };
    page.say(format!(
        "The chance of reaching {}{before}, and the steps that it takes{counting}:",
        states.describe(&passage.target)
    ));
    let mean = hitting.mean()?;
    let may_miss = mean.entries().any(|(_, mean)| mean == Number::Infinite);
    page.show(
        Grid::by_state("start", states)
            .column("probability", answer.get("probability")?)
            .column("mean", mean)
            .column("variance", answer.get("variance")?)
            .column_if("mean given a hit", may_miss.then(|| answer.get("conditional_mean")).transpose()?)
            .column_if("reward", answer.if_asked("reward")?)
            .column_if("mean visits", answer.if_asked("mean_visits")?),
    );
    let Some(start) = start else { return Ok(page) };
    let outcome = hitting.from_start(start)?;
    let [chance, variance, given] =
        [outcome.probability, outcome.variance, outcome.conditional_mean.clone()].map(Value::from);
    let from = described(start, states);
    page.say(match (outcome.mean, outcome.conditional_mean) {
        (_, Number::Undefined) => format!("From {from} the target is never reached."),
        (Number::Infinite, _) => {
            format!("From {from} the chance is {chance}, and a hit takes {given} steps on average.")
        }
        _ => format!("From {from} a hit is certain, and takes {given} steps on average, with variance {variance}."),
    });
    if let Some(Value::Record(quantiles)) = answer.if_asked("quantiles")? {
        for (level, steps) in quantiles.iter() {
            page.say(match steps {
                Value::Number(Number::Infinite) => format!("The chance of a hit never reaches {level}."),
                _ => format!("The chance of a hit reaches {level} by step {steps}."),
            });
        }
    }
    if let Some(law) = answer.if_asked("visit_law")? {
        page.feature(Grid::of_series("visits", "probability", law));
    }
    if let Some(law) = answer.if_asked("first_passage")? {
        page.feature(Grid::of_series("step", "chance of a first hit", law));
    }
    Ok(page)
}
