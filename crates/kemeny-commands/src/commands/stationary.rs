//! A chain's long run.

use std::sync::Arc;

use kemeny::{Chain, Number, Result, Start, Stationary, StepLength};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use crate::inputs::{ChainInput, Input, StartOptions, Values};
use crate::intervals::{ClosedClasses, FITTED_KEYS};
use crate::key::ACCURACY;
use crate::units::duration;
use crate::words::described;
use crate::{Command, Context, Key, Kind, Options, Shape, Uncertainty};

/// Find the long run: stationary laws, return times and reversibility
#[derive(Debug, Options)]
pub struct LongRun {
    /// The chain.
    #[option(group)]
    pub chain: ChainInput,
    /// Where it starts.
    #[option(group)]
    pub start: StartOptions,
    /// Give the long-run reward per step, from a reward for each state
    pub reward: Option<Input<Values>>,
    /// Give the mean visits to each state between two visits to this one
    #[option(kind = Kind::State)]
    pub cycle: Option<String>,
    /// Give Kemeny's constant
    pub kemeny: bool,
    /// How its intervals are found, if it was fitted.
    #[option(group)]
    pub uncertainty: Uncertainty,
}

/// The keys that an overview has too.
pub(super) const LAW_KEYS: [Key; 6] = [
    Key::new(
        "distribution",
        Shape::Figures,
        "The stationary law. It is an error to read it where there are several, and JSON has it as the first of `distributions`",
    ),
    Key::new("unique", Shape::Flag, "Whether there is just one stationary law"),
    Key::new("distributions", Shape::Laws, "One stationary law for each closed class"),
    Key::new("return_time", Shape::Figures, "The mean time between visits to each state"),
    Key::new("reversible", Shape::Flag, "Whether every closed class is in detailed balance"),
    Key::new(
        "entropy_rate",
        Shape::Figure,
        "The entropy rate in bits a step, which is undefined with several closed classes",
    ),
];

pub(super) const KEMENY_CONSTANT: Key = Key::new(
    "kemeny_constant",
    Shape::Figure,
    "The mean time to reach a state drawn from the stationary law, which is undefined with several closed classes",
);

impl Command for LongRun {
    const NAME: &'static str = "stationary";
    const EXAMPLE: &'static str = "stationary examples/machine.csv --reward examples/machine-costs.csv";
    const RESULT: &'static str = "Stationary";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        let own = [
            Key::new("long_run", Shape::Figures, "The long-run share of time in each state, from the start")
                .needs("`start` or `initial`"),
            Key::new(
                "mean_reward",
                Shape::Figure,
                "The long-run reward per step. With several closed classes it needs a start",
            )
            .needs("`reward`"),
            Key::new("mean_rewards", Shape::Series, "The long-run reward per step in each closed class")
                .needs("`reward`"),
            Key::new(
                "visits_per_cycle",
                Shape::Figures,
                "The mean visits to each state between two visits to the chosen one",
            )
            .needs("`cycle`"),
            KEMENY_CONSTANT.needs("`kemeny`"),
            ACCURACY,
        ];
        [&LAW_KEYS[..], &own, &FITTED_KEYS].concat()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let chain = self.chain.read(context)?;
        let question = Question {
            start: self.start.resolve(&chain, &self.chain, context)?,
            rewards: self.chain.values(&self.reward, &chain, context)?,
            cycle: self.cycle.map(|label| chain.states().find(&label)).transpose()?,
            kemeny: self.kemeny,
        };
        let ask = move |chain: &Chain| stationary(chain, question.clone());
        Ok(self.uncertainty.around::<Self>(&chain, ClosedClasses::MayOpen, context, ask)?)
    }

    fn is_brief(&self) -> bool {
        self.chain.is_small()
    }

    fn has_parts(&self) -> bool {
        self.chain.is_fitted()
    }
}

/// The options with their states found and their files read.
#[derive(Clone)]
struct Question {
    start: Option<Start>,
    rewards: Option<Vec<Number>>,
    cycle: Option<usize>,
    kemeny: bool,
}

fn stationary(chain: &Chain, question: Question) -> Result<Answer> {
    let Question { start, rewards, cycle, kemeny } = question;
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
    if of(&shared).is_unique() {
        answer.aside("distribution", move |subject| of(subject).distribution());
    } else {
        // Reading it then gives an error that says why.
        answer.offer("distribution", false, move |subject| of(subject).distribution());
    }
    answer.add("unique", move |subject| Ok(of(subject).is_unique()));
    answer.add("distributions", move |subject| {
        let shared = shared.clone();
        Ok(Value::list(of(subject).classes().closed().len(), move |class| of(&shared).distribution_of(class)))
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
