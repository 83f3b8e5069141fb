//! Which closed class a chain ends in, and when.

use kemeny::{Absorption, Chain, Number, Result, Start, Table};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use crate::inputs::{ChainInput, Input, StartOptions, Values};
use crate::intervals::{ClosedClasses, FITTED_KEYS};
use crate::key::ACCURACY;
use crate::units::duration;
use crate::words::described;
use crate::{Command, Context, Key, Options, Shape, Uncertainty};

/// With a start, the table for all starts is listed only up to this many entries.
const MAX_UNASKED: usize = 10_000_000;

/// Find which closed class the chain ends in, and when
#[derive(Debug, Options)]
pub struct Absorb {
    /// The chain.
    #[option(group)]
    pub chain: ChainInput,
    /// Where it starts.
    #[option(group)]
    pub start: StartOptions,
    /// Give the total reward until the end, from a reward for each state
    pub reward: Option<Input<Values>>,
    /// How its intervals are found, if it was fitted.
    #[option(group)]
    pub uncertainty: Uncertainty,
}

/// The keys that an overview has too.
pub(super) const END_KEYS: [Key; 3] = [
    Key::new(
        "probability",
        Shape::Table,
        "The chance of each end, by start and then by the first state of each closed class. With a start, it is printed only up to 1e7 entries",
    ),
    Key::new("mean", Shape::Figures, "The mean time until a closed class is entered, by start"),
    Key::new("variance", Shape::Figures, "The variance of the time until a closed class is entered, by start"),
];

impl Command for Absorb {
    const NAME: &'static str = "absorb";
    const EXAMPLE: &'static str = "absorb examples/ratings.csv --start BBB";
    const RESULT: &'static str = "Absorption";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        let own = [
            Key::new("reward", Shape::Figures, "The mean total reward until the end, by start").needs("`reward`"),
            Key::new("visits", Shape::Figures, "The mean steps in each transient state, step 0 included")
                .needs("`start` or `initial`"),
            Key::new(
                "from_start",
                Shape::NamedFigures,
                "The `probability` of each end, and the `mean` and `variance` of the time, from the start",
            )
            .needs("`start` or `initial`"),
            ACCURACY,
        ];
        [&END_KEYS[..], &own, &FITTED_KEYS].concat()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let chain = self.chain.read(context)?;
        let start = self.start.resolve(&chain, &self.chain, context)?;
        let rewards = self.chain.values(&self.reward, &chain, context)?;
        let ask = move |chain: &Chain| absorb(chain, start.clone(), rewards.clone());
        Ok(self.uncertainty.around::<Self>(&chain, ClosedClasses::StayClosed, context, ask)?)
    }

    fn is_brief(&self) -> bool {
        self.chain.is_small()
    }

    fn has_parts(&self) -> bool {
        self.chain.is_fitted()
    }
}

fn absorb(chain: &Chain, start: Option<Start>, rewards: Option<Vec<Number>>) -> Result<Answer> {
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
    if let Some(start) = start.clone() {
        let same = start.clone();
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
