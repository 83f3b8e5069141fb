//! Whether and when a chain reaches a set of states.

use kemeny::{Chain, Hitting, Number, Passage, Result, Start};
use kemeny_plot::Picture;
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use crate::inputs::{ChainInput, Input, StartOptions, Values, find_all};
use crate::intervals::{ClosedClasses, FITTED_KEYS};
use crate::key::ACCURACY;
use crate::options::{check, needs};
use crate::units::duration;
use crate::words::{described, whole};
use crate::{Command, Context, Key, Kind, Options, Place, Shape, Uncertainty};

/// The states to reach, and those to avoid on the way.
#[derive(Debug, Options)]
pub struct PassageOptions {
    /// A state to reach
    #[option(required, kind = Kind::State, python = Place::Positional)]
    pub target: Vec<String>,
    /// A state that counts as a miss if it comes first
    #[option(kind = Kind::State)]
    pub avoid: Vec<String>,
}

impl PassageOptions {
    /// The passage to any of these labels or conditions.
    pub fn to(target: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { target: target.into_iter().map(Into::into).collect(), avoid: Vec::new() }
    }

    /// The same among a chain's states.
    pub fn passage(&self, chain: &Chain) -> Result<Passage> {
        Ok(Passage::to(find_all(chain, &self.target)?).avoiding(find_all(chain, &self.avoid)?))
    }
}

/// Find whether and when the chain reaches a set of states
#[derive(Debug, Options)]
pub struct Hit {
    /// The chain.
    #[option(group)]
    pub chain: ChainInput,
    /// What is to be reached.
    #[option(group)]
    pub passage: PassageOptions,
    /// Count from step 1, so that starting in the target is not yet a hit
    pub returning: bool,
    /// Give the total reward until the hit, from a reward for each state
    pub reward: Option<Input<Values>>,
    /// Where it starts.
    #[option(group)]
    pub start: StartOptions,
    /// With a start, give the chance of a first hit at each step up to this one
    pub horizon: Option<usize>,
    /// With a start, give the step by which the chance of a hit reaches this level
    #[option(value = "Q", kind = Kind::Number)]
    pub quantile: Vec<String>,
    /// Give the mean number of visits to the target and, with a start, the chance of each number up to this one
    #[option(value = "K", bare = "10")]
    pub visits: Option<usize>,
    /// How its intervals are found, if it was fitted.
    #[option(group)]
    pub uncertainty: Uncertainty,
}

impl Command for Hit {
    const NAME: &'static str = "hit";
    const EXAMPLE: &'static str = "hit examples/ratings.csv --target Default --start BBB --quantile 0.5";
    const RESULT: &'static str = "Hitting";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        let own = [
            Key::new("probability", Shape::Figures, "The chance of ever reaching the target, by start"),
            Key::new("mean", Shape::Figures, "The mean time until the hit, by start. It is infinite where the target may be missed"),
            Key::new("variance", Shape::Figures, "The variance of the time until the hit, by start"),
            Key::new("conditional_mean", Shape::Figures, "The mean time given that there is a hit, by start"),
            Key::new("reward", Shape::Figures, "The mean total over the steps before the hit, whatever the horizon. Where the target may be missed it is infinite, or undefined if any reward is negative").needs("`reward`"),
            Key::new("mean_visits", Shape::Figures, "The mean number of steps ever spent in the target, before any avoided state").needs("`visits`"),
            Key::new("from_start", Shape::NamedFigures, "The `probability`, `mean`, `variance` and `conditional_mean` from the start").needs("`start` or `initial`"),
            Key::new("first_passage", Shape::Series, "The chance of a first hit at each step from 0").needs("`horizon` and a start"),
            Key::new("quantiles", Shape::NamedFigures, "For each level, the least step by which the chance of a hit reaches it").needs("`quantile` and a start"),
            Key::new("visit_law", Shape::Series, "The chance of each number of steps in the target, from 0").needs("`visits` and a start"),
            ACCURACY,
        ];
        [&own[..], &FITTED_KEYS].concat()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let chain = self.chain.read(context)?;
        let question = Question {
            passage: Passage { returning: self.returning, ..self.passage.passage(&chain)? },
            rewards: self.chain.values(&self.reward, &chain, context)?,
            start: self.start.resolve(&chain, &self.chain, context)?,
            horizon: self.horizon,
            quantiles: self.quantile.into_iter().map(with_level).collect::<Result<_>>()?,
            visits: self.visits,
        };
        let ask = move |chain: &Chain| hit(chain, question.clone());
        Ok(self.uncertainty.around::<Self>(&chain, ClosedClasses::MayOpen, context, ask)?)
    }

    fn is_brief(&self) -> bool {
        self.chain.is_small() && self.horizon.is_none() && self.quantile.is_empty() && self.visits.is_none()
    }

    fn has_parts(&self) -> bool {
        self.chain.is_fitted()
    }
}

/// A quantile's level as it was written, which is its key, and as a number.
fn with_level(text: String) -> Result<(String, Number)> {
    let level = text.parse().unwrap_or(Number::Undefined);
    check((0.0..=1.0).contains(&level.to_f64()), "quantile", &text, "a quantile is a level from 0 to 1")?;
    Ok((text, level))
}

/// The options with their states found and their files read.
#[derive(Clone)]
struct Question {
    passage: Passage,
    rewards: Option<Vec<Number>>,
    start: Option<Start>,
    horizon: Option<usize>,
    quantiles: Vec<(String, Number)>,
    visits: Option<usize>,
}

fn hit(chain: &Chain, question: Question) -> Result<Answer> {
    let Question { passage, rewards, start, horizon, quantiles, visits } = question;
    let mut answer = Builder::new(chain.hit(&passage)?);
    answer.add("probability", Hitting::probability);
    answer.add("mean", Hitting::mean);
    answer.add("variance", Hitting::variance);
    answer.add("conditional_mean", Hitting::conditional_mean);
    if let Some(rewards) = rewards {
        answer.add("reward", move |hitting| hitting.reward(&rewards));
    }
    answer.offer("mean_visits", visits.is_some(), Hitting::mean_visits);
    let needed = |option| start.clone().ok_or_else(|| needs(option, &["start", "initial"]));
    if let Some(start) = start.clone() {
        answer.add("from_start", move |hitting| hitting.from_start(&start));
    }
    if let Some(horizon) = horizon {
        let start = needed("horizon")?;
        answer.add("first_passage", move |hitting| hitting.first_passage(&start, horizon));
    }
    if !quantiles.is_empty() {
        let start = needed("quantile")?;
        answer.add("quantiles", move |hitting| {
            let quantile =
                |(text, level): &(String, Number)| Ok((text.clone(), whole(hitting.quantile(&start, level)?)));
            quantiles.iter().map(quantile).collect::<Result<Vec<_>>>().map(Value::record)
        });
    }
    if let Some((most, start)) = visits.zip(start.clone()) {
        answer.add("visit_law", move |hitting| hitting.visit_law(&start, most));
    }
    // Before any figure there is no method to tell of.
    answer.accuracy(|hitting| hitting.probability().and(hitting.mean()).map(|_| hitting.accuracy()));
    answer.draw(|_, answer| draw(answer));
    let chain = chain.clone();
    Ok(answer.finish("Hitting", move |hitting, answer| page(hitting, &chain, start.as_ref(), answer)))
}

fn draw(answer: &Answer) -> Result<Vec<Picture>> {
    let mut drawn = Vec::new();
    if let Some(law) = answer.if_asked("first_passage")? {
        drawn.extend(pictures::passage(["First passage", "Not yet there"], &law));
    }
    let chances = answer.get("probability")?;
    if pictures::numbers(&chances).iter().all(|&chance| chance == 1.0) {
        let times = answer.get("mean")?;
        drawn.extend(pictures::bars("Time until a hit, by start", "mean steps", &times, &answer.intervals("mean")?));
    } else {
        drawn.extend(pictures::bars(
            "Chance of a hit, by start",
            "probability",
            &chances,
            &answer.intervals("probability")?,
        ));
    }
    Ok(drawn)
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
