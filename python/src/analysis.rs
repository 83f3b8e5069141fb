//! The questions that a chain answers.

use kemeny::Passage;
use kemeny_report::answers::{self, AbsorbQuestion, ForecastQuestion, HitQuestion, StationaryQuestion, Uncertainty};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::chain::Chain;
use crate::error::{Result, invalid};
use crate::job::Job;
use crate::labels::find;
use crate::options::Options;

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
    let (prepared, work) = (chain.prepared(&options, &job)?, work(chain.chain.states(), command, &options, &job)?);
    if is_brief || !["stationary", "forecast", "hit", "absorb"].contains(&command) {
        return Answer::new(options.py(), job, chain.objects.clone(), || work(&prepared));
    }
    let uncertainty = Uncertainty { level: options.get("level")?, draws: options.get("draws")?, seed: options.seed()? };
    Answer::new(options.py(), job, chain.objects.clone(), || answers::with_intervals(&prepared, uncertainty, work))
}

fn work(states: &kemeny::States, command: &str, options: &Options, job: &Job) -> Result<Work> {
    let (start, rewards) = (options.start(states)?, options.values("reward", states)?);
    Ok(match command {
        "analyze" => Box::new(answers::analyze),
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
        "forecast" => {
            let path = options.map("path", |path| path.try_iter()?.map(|label| find(states, &label?)).collect())?;
            let question = ForecastQuestion { start, steps: options.get("steps")?, path };
            let others = later_chains(options, job)?;
            Box::new(move |chain| answers::forecast(&[vec![chain.clone()], others.clone()].concat(), question.clone()))
        }
        "hit" => {
            let (target, avoid) = (options.set("target", states)?, options.set("avoid", states)?);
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
        _ => return invalid(format!("there is no command '{command}'")),
    })
}

/// The chains that apply in turn after the first.
pub fn later_chains(options: &Options, job: &Job) -> Result<Vec<kemeny::Chain>> {
    let others: Vec<Bound<Chain>> = options.get("then")?.unwrap_or_default();
    others.iter().map(|other| other.get().prepared(options, job)).collect()
}
