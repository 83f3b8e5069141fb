//! `couple`

use kemeny::{Chain, Coupling, Meeting, Number, Result};

use super::fitted::with_step;
use super::units::duration;
use crate::answer::Builder;
use crate::pictures;
use crate::{Answer, Grid, Page, Value};

/// Two starts, and what is wanted besides the mean meeting time.
#[derive(Clone, Copy)]
pub struct CoupleQuestion {
    /// Where the two copies begin.
    pub starts: [usize; 2],
    /// For the chance that they have not met by this step.
    pub at: Option<u64>,
    /// For the law of the meeting time up to this step.
    pub horizon: Option<usize>,
    /// For a chain too large to solve for pairs.
    pub seed: u64,
}

impl From<Meeting> for Value {
    fn from(figure: Meeting) -> Self {
        match figure {
            Meeting::Solved(number) => number.into(),
            Meeting::Estimated(estimate) => estimate.into(),
            Meeting::Unknown => Self::NULL,
        }
    }
}

/// When two independent copies of the chain first meet.
pub fn couple(chain: &Chain, CoupleQuestion { starts, at, horizon, seed }: CoupleQuestion) -> Result<Answer> {
    let mut answer = Builder::new(chain.couple(starts[0], starts[1], seed)?);
    let from = chain.states().describe(&starts);
    answer.add("mean", Coupling::mean);
    if let Some(steps) = at {
        answer.add("apart", move |coupling| coupling.apart(steps));
    }
    if let Some(horizon) = horizon {
        answer.add("meeting_law", move |coupling| coupling.law(horizon).map(Value::all));
    }
    match answer.subject().accuracy() {
        Some(accuracy) => answer.accuracy(move |_| Ok(accuracy)),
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
