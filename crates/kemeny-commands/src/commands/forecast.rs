//! Where a chain is after some steps.

use kemeny::{Chain, Error, Result, Start, StepLength};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use crate::inputs::{ChainInput, Input, StartOptions};
use crate::intervals::{ClosedClasses, FITTED_KEYS};
use crate::key::ACCURACY;
use crate::options::conflict;
use crate::units::duration;
use crate::words::described;
use crate::{Command, Context, Key, Kind, Options, Place, Shape, Uncertainty};

/// Find where the chain is after some steps, or the chance of a path
#[derive(Debug, Options)]
pub struct Forecast {
    /// The chain.
    #[option(group)]
    pub chain: ChainInput,
    /// More chains on the same states, which apply in turn after the first, over and over
    #[option(value = "CHAIN", command_line = Place::Positional)]
    pub then: Vec<Input<Chain>>,
    /// How many steps ahead; without a start, give the whole matrix
    #[option(python = Place::Positional)]
    pub steps: Option<u64>,
    /// Where it starts.
    #[option(group)]
    pub start: StartOptions,
    /// Give the chance of following these states, given the first. Quote a label that holds a comma, as in CSV
    #[option(value = "A,B,C", commas, once, kind = Kind::State)]
    pub path: Option<Vec<String>>,
    /// How its intervals are found, if it was fitted.
    #[option(group)]
    pub uncertainty: Uncertainty,
}

impl Command for Forecast {
    const NAME: &'static str = "forecast";
    const EXAMPLE: &'static str = "forecast examples/ratings.csv --start BBB --steps 10";
    const RESULT: &'static str = "Forecast";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        let own = [
            Key::new("distribution", Shape::Figures, "The law after so many steps")
                .needs("`steps` with `start` or `initial`"),
            Key::new("matrix", Shape::Table, "The matrix of so many steps").needs("`steps` without a start"),
            Key::new("probability", Shape::Figure, "The chance of the path, given its first state").needs("`path`"),
            ACCURACY,
        ];
        [&own[..], &FITTED_KEYS].concat()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let chains = self.chain.read_with(&self.then, context)?;
        let find = |label: &String| chains[0].states().find(label);
        let question = Question {
            start: self.start.resolve(&chains[0], &self.chain, context)?,
            steps: self.steps,
            path: self.path.map(|path| path.iter().map(find).collect()).transpose()?,
        };
        if let [chain] = &chains[..] {
            let ask = move |chain: &Chain| forecast(std::slice::from_ref(chain), question.clone());
            return Ok(self.uncertainty.around::<Self>(chain, ClosedClasses::MayOpen, context, ask)?);
        }
        if self.uncertainty.is_asked() {
            return Err(conflict(if self.uncertainty.level.is_some() { "level" } else { "draws" }, "then").into());
        }
        Ok(forecast(&chains, question)?)
    }

    fn is_brief(&self) -> bool {
        self.chain.is_small() && self.then.is_empty() && self.steps.is_some_and(|steps| steps <= FEW_STEPS)
    }

    fn has_parts(&self) -> bool {
        self.chain.is_fitted() && self.then.is_empty()
    }
}

/// A small chain makes this many steps in microseconds.
const FEW_STEPS: u64 = 1000;

/// The options with their states found and their files read.
#[derive(Clone)]
struct Question {
    start: Option<Start>,
    steps: Option<u64>,
    path: Option<Vec<usize>>,
}

fn forecast(chains: &[Chain], question: Question) -> Result<Answer> {
    let mut answer = Builder::new(kemeny::Forecast::new(chains)?);
    let states = chains[0].states().clone();
    let all = chains.to_vec();
    let from = question.start.clone();
    let last = question.steps;
    answer.draw(move |_, _| last.map_or(Ok(Vec::new()), |_| pictures::forecasts(&all, from.as_ref(), last)));
    let time = |steps: u64| duration(&steps.into(), StepLength::shared_by(chains));
    let in_turn = match chains.len() {
        1 => String::new(),
        count => format!(", with the {count} chains applied in turn, and after the last the first again"),
    };
    let (key, sentence) = match question {
        Question { start: None, steps: None, path: Some(path) } => {
            let sentence = format!(
                "The chance of the path {}, given its first state{in_turn}:",
                Value::states(&states, path.clone())
            );
            answer.add("probability", move |forecast| forecast.path_probability(&path));
            ("probability", sentence)
        }
        Question { start: Some(start), steps: Some(steps), path: None } => {
            let sentence = format!("After {} from {}{in_turn}:", time(steps), described(&start, &states));
            answer.add("distribution", move |forecast| forecast.distribution(&start, steps));
            ("distribution", sentence)
        }
        Question { start: None, steps: Some(steps), path: None } => {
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
