//! `absorb`

use kemeny::{Absorption, Chain, Number, Result, Start, Table};

use super::described;
use super::units::duration;
use crate::answer::Builder;
use crate::pictures;
use crate::{Answer, Grid, Page, Value};

/// With a start, the table for all starts is listed only up to this many entries.
const MAX_UNASKED: usize = 10_000_000;

/// What is wanted besides the end and its time.
#[derive(Clone, Default)]
pub struct AbsorbQuestion {
    /// For the visits and the figures from there.
    pub start: Option<Start>,
    /// For the total reward until the end.
    pub rewards: Option<Vec<Number>>,
}

/// Which closed class the chain ends in, and when.
pub fn absorb(chain: &Chain, question: AbsorbQuestion) -> Result<Answer> {
    let AbsorbQuestion { start, rewards } = question;
    let absorption = chain.absorb()?;
    let lists_table =
        start.is_none() || chain.size().saturating_mul(absorption.ends().len()) <= MAX_UNASKED.max(2 * chain.size());
    let mut answer = Builder::new(absorption);
    answer.offer("probability", lists_table, Absorption::probability);
    answer.add("mean", Absorption::mean);
    answer.add("variance", Absorption::variance);
    if let Some(rewards) = rewards {
        answer.add("reward", move |absorption| absorption.reward(&rewards));
    }
    if let Some((start, same)) = start.clone().zip(start.clone()) {
        answer.add("visits", move |absorption| absorption.visits(&same));
        answer.add("from_start", move |absorption| {
            let chances = absorption.probability_from(&start)?;
            let time = absorption.from_start(&start)?;
            Ok(Value::record([
                ("probability", chances.into()),
                ("mean", time.mean.into()),
                ("variance", time.variance.into()),
            ]))
        });
    }
    answer.accuracy(|absorption| absorption.mean().map(|_| absorption.accuracy()));
    answer.draw(|_, answer| {
        let intervals = answer.intervals("from_start")?.within("probability");
        let ends = answer.if_asked("from_start")?.and_then(|outcome| {
            pictures::bars("Where it ends", "probability", &outcome.field("probability"), &intervals)
        });
        Ok(ends.into_iter().chain(pictures::bars(
            "Time until the end, by start",
            "mean steps",
            &answer.get("mean")?,
            &answer.intervals("mean")?,
        )))
    });
    let step = chain.step_length();
    Ok(answer.finish("Absorption", move |absorption, answer| {
        let mut page = Page::default();
        let table = lists_table.then(|| absorption.probability()).transpose()?;
        let grid = introduce(&mut page, absorption, table, answer)?;
        page.show(grid.key("reward", answer, "reward")?.key("visits", answer, "visits")?);
        if let Some(start) = &start {
            let from = described(start, absorption.classes().states());
            let outcome = answer.get("from_start")?;
            let intervals = answer.intervals("from_start")?;
            page.say(format!(
                "Visits are counted from {from}, step 0 included. From there the end takes {} on average{}.",
                duration(&outcome.field("mean"), step),
                answer.remark_on(&intervals.within("mean"))?
            ));
            if absorption.ends().len() > 1 {
                page.show(
                    Grid::by_state("end", absorption.ends())
                        .column("probability", outcome.part(0))
                        .intervals(intervals.within("probability"))
                        .ranked_by(outcome.part(0)),
                );
            }
        }
        Ok(page)
    }))
}

/// Says what the table of absorption holds, and returns it.
pub(super) fn introduce(
    page: &mut Page,
    absorption: &Absorption,
    probability: Option<Table>,
    answer: &Answer,
) -> Result<Grid> {
    let classes = absorption.classes();
    let probability = probability.filter(|table| table.columns().len() > 1);
    let transient = classes.transient();
    let end =
        if classes.absorbing().len() == classes.closed().len() { "absorption" } else { "a closed class is entered" };
    page.begin(match (transient.is_empty(), &probability) {
        (true, _) => "No state is transient: the chain starts in the closed class where it ends.".into(),
        (_, Some(_)) => format!("From each transient state, the steps until {end}, and the chance of each end:"),
        (_, None) => format!("From each transient state, the steps until {end}:"),
    });
    let mut grid =
        Grid::by_state("start", classes.states()).key("mean", answer, "mean")?.key("variance", answer, "variance")?;
    if let Some(table) = probability {
        grid = grid.columns("to ", table).intervals(answer.intervals("probability")?);
    }
    Ok(if transient.is_empty() { grid } else { grid.only(transient) })
}
