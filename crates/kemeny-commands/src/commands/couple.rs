//! When two independent copies of a chain first meet.

use kemeny::{Chain, Coupling, Number, Result};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use crate::fitted::{STEP, with_step};
use crate::inputs::ChainInput;
use crate::key::{ACCURACY, SEED};
use crate::units::duration;
use crate::{Command, Context, Key, Kind, Options, Place, Shape};

/// Find when two independent copies of the chain first meet
#[derive(Debug, Options)]
pub struct Couple {
    /// The chain.
    #[option(group)]
    pub chain: ChainInput,
    /// Where one copy begins
    #[option(required, kind = Kind::State, python = Place::Positional)]
    pub start: String,
    /// Where the other copy begins
    #[option(required, kind = Kind::State, python = Place::Positional)]
    pub other: String,
    /// Give the chance that they have not met by this step
    #[option(value = "T")]
    pub at: Option<u64>,
    /// Give the chance of first meeting at each step up to this one
    pub horizon: Option<usize>,
}

impl Command for Couple {
    const NAME: &'static str = "couple";
    const EXAMPLE: &'static str = "couple model:weather --start dry --other wet --at 3";
    const RESULT: &'static str = "Coupling";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        vec![
            Key::new("mean", Shape::Varies, "The mean meeting time, as a figure or, for a large chain, an estimate"),
            Key::new(
                "apart",
                Shape::Varies,
                "The chance that the copies have not met, which bounds the distance between their laws",
            )
            .needs("`at`"),
            Key::new("meeting_law", Shape::List, "The chance of first meeting at each step from 0").needs("`horizon`"),
            ACCURACY.needs("a chain small enough to solve for pairs"),
            SEED.needs("a chain so large that pairs are simulated"),
            STEP,
        ]
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        Ok(couple(&self.chain.read(context)?, &self, context.seed)?)
    }
}

fn couple(chain: &Chain, options: &Couple, seed: u64) -> Result<Answer> {
    let Couple { at, horizon, .. } = *options;
    let start = chain.states().find(&options.start)?;
    let other = chain.states().find(&options.other)?;
    let from = chain.states().describe(&[start, other]);
    let mut answer = Builder::new(chain.couple(start, other, seed)?);
    answer.add("mean", Coupling::mean);
    if let Some(steps) = at {
        answer.add("apart", move |coupling| coupling.apart(steps));
    }
    if let Some(horizon) = horizon {
        answer.add("meeting_law", move |coupling| coupling.law(horizon).map(Value::all));
    }
    match answer.subject().accuracy() {
        Some(so_far) => answer.accuracy(move |coupling| Ok(coupling.accuracy().unwrap_or(so_far))),
        None => answer.add("seed", move |_| Ok(seed)),
    }
    answer.draw(|coupling, answer| {
        let law = answer.if_asked("meeting_law")?.map_or_else(|| coupling.law(30).map(Value::all), Ok)?;
        Ok(pictures::passage(["First meeting", "Not yet met"], &law))
    });
    let step = chain.step_length();
    let answer = answer.finish("Coupling", move |coupling, answer| {
        let mut page = Page::default();
        page.say(match answer.get("mean")? {
            Value::Number(Number::Infinite) => format!("Independent copies from {from} may never meet."),
            Value::Number(Number::Undefined) => format!("The mean is not known: some simulated copies from {from} had not met after 100,000 steps, or the chain's classes or period could keep a rare pair apart."),
            mean => format!("Independent copies from {from} meet after {} on average.", duration(&mean, step)),
        });
        if let Some((steps, apart)) = at.zip(answer.if_asked("apart")?) {
            page.say(format!("By step {steps} they have not met with probability {apart}, which bounds the distance between their laws."));
        }
        if coupling.accuracy().is_none() {
            page.say(format!("The chain is too large to solve for pairs, so they were simulated with seed {seed}."));
        }
        if let Some((last, law)) = horizon.zip(answer.if_asked("meeting_law")?) {
            page.show(Grid::new(last + 1).column("step", Value::list(last + 1, |step| step)).column("chance of first meeting", law));
        }
        Ok(page)
    });
    Ok(with_step(answer, chain))
}
