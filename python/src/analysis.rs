//! The questions that a chain answers.

use kemeny::Passage;
use kemeny_report::answers::{self, AbsorbQuestion, ForecastQuestion, HitQuestion, StationaryQuestion};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::chain::Chain;
use crate::error::{Result, invalid};
use crate::job::Job;
use crate::labels::find;
use crate::options::Options;

/// A chain this small is solved in microseconds, on one thread.
const FEW_STATES: usize = 40;

type Work = Box<dyn FnOnce(&kemeny::Chain) -> kemeny::Result<kemeny_report::Answer> + Send>;

#[pyfunction]
pub fn ask(chain: &Chain, command: &str, options: Options) -> Result<Answer> {
    let is_plain = ["analyze", "classes", "stationary", "absorb", "hit"].contains(&command)
        && options.has_only(&["target", "avoid", "start"]);
    let is_brief = is_plain && chain.chain.size() <= FEW_STATES && !chain.chain.is_exact();
    let job = if is_brief { Job::Inline } else { Job::new(&options)? };
    let (prepared, work) = (chain.prepared(&options, &job)?, work(chain.chain.states(), command, &options, &job)?);
    Answer::new(options.py(), job, chain.objects.clone(), || work(&prepared))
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
            Box::new(|chain| answers::stationary(chain, question))
        }
        "forecast" => {
            let path = options.map("path", |path| path.try_iter()?.map(|label| find(states, &label?)).collect())?;
            let question = ForecastQuestion { start, steps: options.get("steps")?, path };
            let others: Vec<Bound<Chain>> = options.get("then")?.unwrap_or_default();
            let others: Vec<_> =
                others.iter().map(|other| other.get().prepared(options, job)).collect::<Result<_>>()?;
            Box::new(move |chain| answers::forecast(&[vec![chain.clone()], others].concat(), question))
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
            Box::new(|chain| answers::hit(chain, question))
        }
        "absorb" => Box::new(|chain| answers::absorb(chain, AbsorbQuestion { start, rewards })),
        _ => return invalid(format!("there is no command '{command}'")),
    })
}
