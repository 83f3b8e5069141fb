//! `stationary`

use std::sync::Arc;

use kemeny::{Chain, Number, Result, Start, Stationary, StepLength};

use super::described;
use super::units::duration;
use crate::answer::Builder;
use crate::pictures;
use crate::{Answer, Grid, Page, Value};

/// What is wanted besides the stationary laws.
#[derive(Clone, Default)]
pub struct StationaryQuestion {
    /// For the long-run shares from there.
    pub start: Option<Start>,
    /// For the long-run reward per step.
    pub rewards: Option<Vec<Number>>,
    /// For the visits between two visits to this state.
    pub cycle: Option<usize>,
    /// For Kemeny's constant.
    pub kemeny: bool,
}

/// The long run.
pub fn stationary(chain: &Chain, question: StationaryQuestion) -> Result<Answer> {
    let StationaryQuestion { start, rewards, cycle, kemeny } = question;
    let mut answer = Builder::new(chain.stationary()?);
    add_laws(&mut answer, |stationary| stationary);
    if let Some(start) = start.clone() {
        answer.add("long_run", move |stationary| stationary.long_run(&start));
    }
    if let Some(rewards) = rewards.map(Arc::new) {
        let start = start.clone();
        let by_class = rewards.clone();
        answer.add("mean_reward", move |stationary| stationary.mean_reward(&rewards, start.as_ref()));
        answer.add("mean_rewards", move |stationary| stationary.mean_rewards(&by_class));
    }
    if let Some(state) = cycle {
        answer.add("visits_per_cycle", move |stationary| stationary.visits_per_cycle(state));
    }
    answer.offer("kemeny_constant", kemeny, Stationary::kemeny_constant);
    answer.accuracy(|stationary| Ok(stationary.accuracy()));
    answer.draw(|stationary, answer| {
        Ok(pictures::bars(
            "The long run",
            "share of time",
            &stationary.shares().into(),
            &answer.intervals("distribution")?,
        ))
    });
    let step = chain.step_length();
    Ok(answer.finish("Stationary", move |stationary, answer| {
        let mut page = Page::default();
        let classes = stationary.classes();
        page.say(match classes.closed().len() {
            1 => "The chain has one stationary law.".into(),
            count => format!("The chain has {count} closed classes, each with its own stationary law."),
        });
        if let Some(start) = &start {
            page.say(format!("The long run is the share of time from {}.", described(start, classes.states())));
        }
        let grid = grid(stationary, answer)?.key("long run", answer, "long_run")?;
        page.show(grid.key("visits per cycle", answer, "visits_per_cycle")?);
        match answer.if_asked("mean_reward")? {
            Some(Value::Number(Number::Undefined)) => {
                page.say(format!("The long-run reward per step, by closed class, is {}.", answer.get("mean_rewards")?))
            }
            Some(reward) => {
                let interval = answer.remark_on(&answer.intervals("mean_reward")?)?;
                page.say(format!("The long-run reward is {reward} a step{interval}."))
            }
            None => {}
        }
        remarks(&mut page, answer, step)?;
        Ok(page)
    }))
}

pub(super) fn add_laws<T: Send + Sync + 'static>(answer: &mut Builder<T>, of: fn(&T) -> &Stationary) {
    let shared = answer.subject();
    answer.offer("distribution", false, move |subject| of(subject).distribution());
    answer.add("unique", move |subject| Ok(of(subject).is_unique()));
    answer.add("distributions", move |subject| {
        let shared = shared.clone();
        Ok(Value::list(of(subject).classes().closed().len(), move |rank| of(&shared).distribution_of(rank)))
    });
    answer.add("return_time", move |subject| Ok(of(subject).return_time()));
    answer.add("reversible", move |subject| of(subject).is_reversible());
    answer.add("entropy_rate", move |subject| Ok(of(subject).entropy_rate()));
}

pub(super) fn grid(stationary: &Stationary, answer: &Answer) -> Result<Grid> {
    let classes = stationary.classes().clone();
    let grid = Grid::by_state("state", classes.states());
    let class = Value::list(classes.states().len(), move |state| match classes.of(state) {
        class if class.is_recurrent() => Value::State(classes.states().clone(), class.first()),
        _ => Value::NULL,
    });
    let grid = grid
        .column_if("class of", (!stationary.is_unique()).then_some(class))
        .column("probability", stationary.shares())
        .intervals(answer.intervals("distribution")?);
    Ok(grid.key("return time", answer, "return_time")?.ranked_by(stationary.shares()))
}

pub(super) fn remarks(page: &mut Page, answer: &Answer, step: Option<StepLength>) -> Result<()> {
    page.say(match answer.get("reversible")? {
        Value::Bool(true) => "It is reversible: in the long run each move is as frequent as its opposite.",
        _ => "It is not reversible.",
    });
    if let rate @ Value::Number(Number::Float(_)) = answer.get("entropy_rate")? {
        let interval = answer.remark_on(&answer.intervals("entropy_rate")?)?;
        page.say(format!("Its entropy rate is {rate} bits a step{interval}."));
    }
    match answer.if_asked("kemeny_constant")? {
        Some(Value::Number(Number::Undefined)) => page.say("With several closed classes it has no Kemeny constant."),
        Some(constant) => page.say(format!(
            "Kemeny's constant, the mean time to reach a state drawn from the stationary law, is {}{}.",
            duration(&constant, step),
            answer.remark_on(&answer.intervals("kemeny_constant")?)?
        )),
        None => {}
    }
    Ok(())
}
