//! `simulate --summary`

use kemeny::{Number, Result, Simulator};

use super::counted;
use super::units::duration;
use crate::answer::Builder;
use crate::pictures;
use crate::{Answer, Grid, Page, Value};

/// Estimates from simulated paths.
pub fn simulation(simulator: &Simulator, paths: u64, rewards: Option<&[Number]>) -> Result<Answer> {
    let summary = simulator.summary(paths, rewards)?;
    let states = simulator.states().clone();
    let seed = simulator.seed();
    let shares = summary.occupation.clone();
    let occupation = Value::by_state(&states, move |state| shares[state]);
    let mut answer = Builder::new(summary);
    answer.add("occupation", move |_| Ok(occupation.clone()));
    answer.offer("mean_reward", rewards.is_some(), |summary| Ok(summary.mean_reward));
    answer.add("stopped", |summary| Ok(summary.stopped));
    answer.add("stopping_time", |summary| Ok(summary.stopping_time));
    answer.add("no_errors_because", |summary| Ok(summary.no_errors_because));
    answer.add("seed", move |_| Ok(seed));
    let steps = simulator.steps();
    let step = simulator.step_length();
    let path = pictures::of_simulator(simulator);
    answer.draw(move |_, answer| {
        Ok([path.clone()].into_iter().chain(pictures::bars(
            "Occupation, with 95% intervals",
            "share of steps",
            &answer.get("occupation")?,
            &Value::NULL,
        )))
    });
    Ok(answer.finish("Simulation", move |summary, answer| {
        let mut page = Page::default();
        let occupation = answer.get("occupation")?;
        page.say(format!(
            "The share of steps in each state, over {} of {}{} with seed {seed}:",
            counted(paths as usize, "path"),
            if summary.stopped.is_some() { "at most " } else { "" },
            duration(&steps.into(), step)
        ));
        page.show(
            Grid::by_state("state", &states).fields(&occupation, &["mean", "standard_error"]).ranked_by(occupation),
        );
        page.say(match summary.no_errors_because {
            Some(reason) => format!("These shares describe only the paths drawn, and have no errors: {reason}."),
            None if summary.is_long_run => "The errors say how far the shares may be from the long run.".into(),
            None => {
                "The shares and their errors are for paths of this length from this start, and not for the long run."
                    .into()
            }
        });
        if let Some(reward) = summary.mean_reward {
            page.say(format!("The mean reward is {} a step.", Value::from(reward)));
        }
        match (summary.stopping_time, summary.stopped) {
            (Some(time), _) => {
                page.say(format!("All paths stopped, after {} on average.", duration(&time.into(), step)))
            }
            (_, Some(share)) => page.say(format!("The share of paths that stopped is {}.", Value::from(share))),
            _ => {}
        }
        Ok(page)
    }))
}
