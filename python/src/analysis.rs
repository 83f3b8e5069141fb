//! The questions that a chain answers.

use kemeny::Passage;
use kemeny_report::answers::{
    self, AbsorbQuestion, CoupleQuestion, ForecastQuestion, HitQuestion, MixingQuestion, Share, StationaryQuestion,
    Uncertainty,
};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::chain::Chain;
use crate::error::{Result, invalid};
use crate::job::Job;
use crate::labels::{Objects, find, values};
use crate::options::{Options, number, restored};

/// A chain this small is solved in microseconds, on one thread.
const FEW_STATES: usize = 40;

type Work = Box<dyn Fn(&kemeny::Chain) -> kemeny::Result<kemeny_report::Answer> + Send + Sync>;

#[pyfunction]
pub fn ask(chain: &Chain, command: &str, options: Options) -> Result<Answer> {
    let is_plain = ["analyze", "classes", "stationary", "absorb", "hit"].contains(&command)
        && options.has_only(&["target", "avoid", "start"]);
    let is_brief =
        is_plain && chain.chain.size() <= FEW_STATES && !chain.chain.is_exact() && chain.chain.row_totals().is_none();
    let job = if is_brief { Job::Inline } else { Job::new(&options)? };
    let prepared = chain.prepared(&options, &job)?;
    let states = chain.chain.states();
    let py = options.py();
    let objects = chain.objects.clone();
    if command == "forecast" {
        let path = options.map("path", |path| path.try_iter()?.map(|label| find(states, &label?)).collect())?;
        let question = ForecastQuestion { start: options.start(states)?, steps: options.get("steps")?, path };
        let chains = [vec![prepared], later_chains(&options, &job)?].concat();
        let uncertainty = uncertainty(&options)?;
        return Answer::new(py, job, objects, || answers::forecast_with_intervals(&chains, question, uncertainty));
    }
    let work = work(states, command, &options)?;
    if is_brief || !["analyze", "stationary", "hit", "absorb"].contains(&command) {
        return Answer::new(py, job, objects, || work(&prepared));
    }
    let uncertainty = uncertainty(&options)?;
    Answer::new(py, job, objects, || answers::with_intervals(&prepared, uncertainty, work))
}

fn uncertainty(options: &Options) -> Result<Uncertainty> {
    let figures = |draw: Bound<PyAny>| draw.try_iter()?.map(|figure| restored(&figure?)).collect();
    let made = options.map("drawn", |draws| draws.try_iter()?.map(|draw| figures(draw?)).collect())?.map(Share::Made);
    let share = options.get("part")?.map(|(rank, of)| Share::Part { rank, of }).or(made).unwrap_or_default();
    Ok(Uncertainty { level: options.get("level")?, draws: options.get("draws")?, seed: options.seed()?, share })
}

fn work(states: &kemeny::States, command: &str, options: &Options) -> Result<Work> {
    let start = options.start(states)?;
    let rewards = options.values("reward", states)?;
    Ok(match command {
        "analyze" => Box::new(answers::analyze),
        "plot" => Box::new(|chain| Ok(answers::drawing(chain))),
        "classes" => Box::new(answers::classes),
        "stationary" => {
            let question = StationaryQuestion {
                start,
                rewards,
                cycle: options.state("cycle", states)?,
                kemeny: options.flag("kemeny")?,
            };
            Box::new(move |chain| answers::stationary(chain, question.clone()))
        }
        "hit" => {
            let target = options.set("target", states)?;
            let avoid = options.set("avoid", states)?;
            let question = HitQuestion {
                passage: Passage { target, avoid, returning: options.flag("returning")? },
                rewards,
                start,
                horizon: options.get("horizon")?,
                quantiles: options.need("quantile")?,
                visits: options.get("visits")?,
            };
            Box::new(move |chain| answers::hit(chain, question.clone()))
        }
        "absorb" => Box::new(move |chain| {
            answers::absorb(chain, AbsorbQuestion { start: start.clone(), rewards: rewards.clone() })
        }),
        "mixing" => {
            let question = MixingQuestion { start, ..mixing_question(options)? };
            Box::new(move |chain| answers::mixing(chain, question.clone()))
        }
        "couple" => {
            let starts = [find(states, &options.need("start")?)?, find(states, &options.need("other")?)?];
            let question = CoupleQuestion {
                starts,
                at: options.get("at")?,
                horizon: options.get("horizon")?,
                seed: options.seed()?,
            };
            Box::new(move |chain| answers::couple(chain, question))
        }
        "martingale" => {
            let given = options.map("values", |given| values(states, &given))?;
            let stop = options.set("stop", states)?;
            Box::new(move |chain| answers::martingale(chain, given.clone(), stop.clone()))
        }
        _ => return invalid(format!("there is no command '{command}'")),
    })
}

/// The chains that apply in turn after the first.
pub fn later_chains(options: &Options, job: &Job) -> Result<Vec<kemeny::Chain>> {
    let others: Vec<Bound<Chain>> = options.get("then")?.unwrap_or_default();
    others.iter().map(|other| other.get().prepared(options, job)).collect()
}

fn mixing_question(options: &Options) -> Result<MixingQuestion> {
    Ok(MixingQuestion {
        epsilon: options.map("epsilon", |level| number(&level))?,
        at: options.get("at")?,
        start: None,
        curve: options.flag("curve")?,
    })
}

/// The mixing of a named shuffle, or nothing for any other chain.
#[pyfunction]
pub fn deck_mixing(name: std::path::PathBuf, options: Options) -> Result<Option<Answer>> {
    let question = mixing_question(&options)?;
    let deck = kemeny_io::Origin::open(&name)?.deck(&options.reading()?)?;
    deck.map(|deck| {
        Answer::new(options.py(), Job::new(&options)?, Objects::default(), || answers::deck_mixing(deck, question))
    })
    .transpose()
}

/// The commands that take no chain.
#[pyfunction]
pub fn ask_alone(command: &str, options: Options) -> Result<Answer> {
    let py = options.py();
    let job = Job::new(&options)?;
    if command == "models" {
        return Answer::new(py, job, Objects::default(), || kemeny::Result::Ok(answers::models()));
    }
    let labels: Bound<PyAny> = options.need("states")?;
    let (states, objects) = Objects::label(Some(&labels), labels.len()?)?;
    let [first, second] = ["first", "second"].map(|name| options.values(name, &states).map(Option::unwrap_or_default));
    let laws = [first?, second?];
    let exact = options.flag("exact")?;
    for law in &laws {
        crate::error::warn(py, kemeny::Start::Law(law.clone()).notice().as_slice())?;
    }
    Answer::new(py, job, objects, || answers::distance(&states, laws, exact))
}

#[pyfunction]
pub fn check(model: std::path::PathBuf, options: Options) -> Result<Answer> {
    let py = options.py();
    let job = Job::new(&options)?;
    let text = |path: std::path::PathBuf| kemeny_io::prism_text(&kemeny_io::Source::open(path)?);
    let given =
        options.need::<Vec<String>>("property")?.into_iter().map(|text| kemeny_prism::Text::new("the property", text));
    let properties: Vec<_> = options.get("properties")?.map(text).transpose()?.into_iter().chain(given).collect();
    let model = text(model)?;
    let constants = options.constants()?;
    let (exact, settings) = options.solving(&job)?;
    let checked = job.run(py, || kemeny_prism::Model::new(&model, &constants, &properties)?.check(exact, &settings))?;
    crate::error::warn(py, &checked.notices)?;
    Answer::new(py, job, Objects::default(), || kemeny::Result::Ok(answers::check(checked)))
}
