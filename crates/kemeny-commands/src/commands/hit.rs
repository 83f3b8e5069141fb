//! `hit`

use kemeny::{Chain, Error, Hitting, Number, Passage, Result, Start};

use super::units::duration;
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
        |option: &str| start.clone().ok_or_else(|| Error::Invalid(format!("{option} needs `start` or `initial`")));
    if let Some(start) = start.clone() {
        answer.add("from_start", move |hitting| hitting.from_start(&start));
    }
    if let Some(horizon) = horizon {
        let start = needed("`horizon`")?;
        answer.add("first_passage", move |hitting| hitting.first_passage(&start, horizon));
    }
    if !quantiles.is_empty() {
        let start = needed("`quantile`")?;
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
    let chain = chain.clone();
    Ok(answer.finish("Hitting", move |hitting, answer| page(hitting, &chain, start.as_ref(), answer)))
}

fn page(hitting: &Hitting, chain: &Chain, start: Option<&Start>, answer: &Answer) -> Result<Page> {
    let mut page = Page::default();
    let states = hitting.states();
    let passage = hitting.passage();
    let before =
        if passage.avoid.is_empty() { String::new() } else { format!(" before {}", states.describe(&passage.avoid)) };
    let counting = if passage.returning { ", counted from step 1" } else { "" };
    let reward = match (answer.if_asked("reward")?, answer.if_asked("first_passage")?) {
        (Some(_), Some(_)) => ", with the mean reward until the hit, even where that comes after the horizon",
        (Some(_), None) => ", with the mean reward until the hit",
        (None, _) => "",
    };
    page.say(format!(
        "The chance of ever reaching {}{before}, and the steps that it takes{counting}{reward}:",
        states.describe(&passage.target)
    ));

    let mean = hitting.mean()?;
    let chances = hitting.probability()?;
    let may_miss = |state: usize| mean.get(state) == Number::Infinite;
    let mut grid = Grid::by_state("start", states).key("probability", answer, "probability")?;
    grid = grid.key("mean", answer, "mean")?.key("variance", answer, "variance")?;
    if (0..states.len()).any(may_miss) {
        grid = grid.key("mean given a hit", answer, "conditional_mean")?;
    }
    grid = grid.key("reward", answer, "reward")?.key("mean visits", answer, "mean_visits")?;
    if (0..states.len()).any(|state| may_miss(state) && seems_certain(&chances.get(state))) {
        grid = grid.column("chance of a miss", hitting.miss_probability()?);
    }
    page.show(grid);

    let Some(start) = start else { return Ok(page) };
    from_start(&mut page, chain, start, answer)?;
    if let Some(Value::Record(quantiles)) = answer.if_asked("quantiles")? {
        for (level, steps) in quantiles.iter() {
            let interval = answer.remark_on(&answer.intervals("quantiles")?.within(level))?;
            page.say(match (steps, chain.step_length()) {
                (Value::Number(Number::Infinite), _) => format!("The chance of a hit never reaches {level}{interval}."),
                (_, None) => format!("The chance of a hit reaches {level} by step {steps}{interval}."),
                (_, length) => {
                    format!("The chance of a hit reaches {level} within {}{interval}.", duration(steps, length))
                }
            });
        }
    }
    for (key, heading, name) in
        [("visit_law", "visits", "probability"), ("first_passage", "step", "chance of a first hit")]
    {
        if let Some(law) = answer.if_asked(key)? {
            page.feature(Grid::of_series(heading, name, law).intervals(answer.intervals(key)?));
        }
    }
    Ok(page)
}

/// Whether a chance in floating point is too near 1 for its digits to show the gap.
fn seems_certain(chance: &Number) -> bool {
    matches!(chance, Number::Float(_)) && chance.to_f64() > 1.0 - 1e-12
}

fn from_start(page: &mut Page, chain: &Chain, start: &Start, answer: &Answer) -> Result<()> {
    let outcome = answer.get("from_start")?;
    let from = described(start, chain.states());
    let interval = |name| answer.remark_on(&answer.intervals("from_start")?.within(name));
    let time = duration(&outcome.field("conditional_mean"), chain.step_length());
    let chance = outcome.field("probability");
    let is_fitted = chain.fitted().is_some();

    if outcome.field("conditional_mean").is_null() {
        page.say(if is_fitted {
            format!(
                "From {from} no way to the target was seen, so its chance is estimated as 0{}.",
                interval("probability")?
            )
        } else {
            format!("From {from} the target is never reached.")
        });
    } else if let Value::Number(Number::Infinite) = outcome.field("mean") {
        let nearly =
            if matches!(&chance, Value::Number(chance) if seems_certain(chance)) { "just short of " } else { "" };
        page.say(format!(
            "From {from} the chance is {nearly}{chance}{}, and a hit takes {time} on average{}.",
            interval("probability")?,
            interval("conditional_mean")?
        ));
    } else if answer.intervals("from_start")?.within("probability").field("lower").to_f64() < 1.0 {
        page.say(format!(
            "From {from} no way to miss was seen, so the chance is estimated as 1{}. A hit takes {time} on average{}.",
            interval("probability")?,
            interval("conditional_mean")?
        ));
    } else {
        let variance = outcome.field("variance");
        page.say(format!(
            "From {from} a hit is certain, and takes {time} on average{}, with variance {variance}.",
            interval("mean")?
        ));
    }
    Ok(())
}
