//! `forecast`

use kemeny::{Chain, Error, Forecast, Result, Start, StepLength};

use super::described;
use super::units::duration;
use crate::answer::Builder;
use crate::{Answer, Grid, Page, Value};

/// Either a number of steps, or a path.
#[derive(Clone, Default)]
pub struct ForecastQuestion {
    /// Without one, the answer is the whole matrix of that many steps.
    pub start: Option<Start>,
    /// How far ahead.
    pub steps: Option<u64>,
    /// For the chance of following these states, given the first.
    pub path: Option<Vec<usize>>,
}

/// Where the chain is after some steps. Several chains apply in turn.
pub fn forecast(chains: &[Chain], question: ForecastQuestion) -> Result<Answer> {
    let mut answer = Builder::new(Forecast::new(chains)?);
    let states = chains[0].states().clone();
    let all = chains.to_vec();
    let from = question.start.clone();
    let last = question.steps;
    answer.draw(move |_, _| last.map_or(Ok(Vec::new()), |_| crate::pictures::forecasts(&all, from.as_ref(), last)));
    let time = |steps: u64| duration(&steps.into(), StepLength::shared_by(chains));
    let in_turn = match chains.len() {
        1 => String::new(),
        count => format!(", with the {count} chains applied in turn, and after the last the first again"),
    };
    let (key, sentence) = match question {
        ForecastQuestion { start: None, steps: None, path: Some(path) } => {
            let sentence = format!(
                "The chance of the path {}, given its first state{in_turn}:",
                Value::states(&states, path.clone())
            );
            answer.add("probability", move |forecast| forecast.path_probability(&path));
            ("probability", sentence)
        }
        ForecastQuestion { start: Some(start), steps: Some(steps), path: None } => {
            let sentence = format!("After {} from {}{in_turn}:", time(steps), described(&start, &states));
            answer.add("distribution", move |forecast| forecast.distribution(&start, steps));
            ("distribution", sentence)
        }
        ForecastQuestion { start: None, steps: Some(steps), path: None } => {
            answer.add("matrix", move |forecast| forecast.matrix(steps));
            ("matrix", format!("After {}, from each state{in_turn}:", time(steps)))
        }
        _ => {
            return Err(Error::Invalid(
                "a forecast needs either `steps`, with or without `start`, or `path` alone".into(),
            ));
        }
    };
    let lacks_intervals = chains.len() > 1 && chains.iter().any(|chain| chain.fitted().is_some());
    answer.accuracy(|forecast| Ok(forecast.accuracy()));
    Ok(answer.finish("Forecast", move |_, answer| {
        let mut page = Page::default();
        page.say(&sentence);
        let grid = match answer.get(key)? {
            Value::Table(matrix) => Grid::by_state("from", &states).columns("", matrix),
            Value::Figures(law) => Grid::by_state("state", &states).column("probability", law.clone()).ranked_by(law),
            chance => Grid::new(1).column("probability", chance),
        };
        page.show(grid.intervals(answer.intervals(key)?));
        if lacks_intervals {
            page.say("These figures are estimates from data. Only a forecast by one chain has intervals.");
        }
        Ok(page)
    }))
}
