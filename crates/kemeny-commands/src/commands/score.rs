//! How likely some sequences are under a chain.

use kemeny::fit::Scores;
use kemeny::{Chain, Result, States};
use kemeny_io::{Counted, Reading};
use kemeny_report::{Answer, Builder, Grid, Value};

use crate::account::{self, READ};
use crate::inputs::{Constants, Data, DataOptions, Input};
use crate::{Command, Context, Key, Options, Place, Shape};

/// Find how likely each sequence is under a chain. A fitted chain reads them with its own order, lag, ends and
/// absorbing states
#[derive(Debug, Options)]
pub struct Score {
    /// A file in any of the formats of a chain, or model:NAME
    #[option(required, command_line = Place::Positional, python = Place::Receiver)]
    pub chain: Input<Chain>,
    /// CSV, TSV, xlsx, Parquet or text, perhaps compressed, a folder of Parquet files, or - for stdin
    #[option(required, positional)]
    pub data: Data,
    /// A model's parameters, or a PRISM file's constants
    #[option(value = "A=1,B=2", alias = "const", python = Place::Absent)]
    pub set: Constants,
    /// How the data is laid out.
    #[option(group, heading = "Reading data")]
    pub reading: DataOptions,
}

impl Command for Score {
    const NAME: &'static str = "score";
    const EXAMPLE: &'static str = "score examples/subscribers.json examples/subscribers.csv";
    const RESULT: &'static str = "Score";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        vec![
            READ,
            Key::new("step", Shape::Text, "What one step of the data is, as `fit` gives it"),
            Key::new("transitions", Shape::Figure, "How many transitions the data has"),
            Key::new("impossible", Shape::Figure, "How many of them the chain cannot make"),
            Key::new("left_out", Shape::Figure, "How many records came after an absorbing state"),
            Key::new("log_likelihood", Shape::Figure, "The log-likelihood, given each sequence's first state"),
            Key::new(
                "sequences",
                Shape::Record,
                "The `transitions`, `impossible` and `log_likelihood` of each sequence or group",
            ),
        ]
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        if self.reading.max_order.is_some() || self.reading.by_time {
            return Err(kemeny_io::Error::new("`max_order` and `by_time` are for a fit, and not for a score"));
        }
        let chain = self.chain.chain(|| Reading { set: self.set.0, ..Reading::default() }, context)?;
        let counted = self.data.count(&self.reading.for_reader(Some(chain.plan())), context)?;
        Ok(score(&chain, counted)?)
    }
}

/// Minus infinity has no number of its own.
fn log_likelihood(score: &kemeny::fit::Score) -> Value {
    if score.impossible > 0.0 { "-inf".into() } else { score.log_likelihood.into() }
}

fn score(chain: &Chain, Counted { counts, account }: Counted) -> Result<Answer> {
    let Scores { all: whole, by_group: parts } = chain.score(&counts)?;
    let names = States::labelled(parts.iter().map(|(name, _)| name.as_str()))?;
    let sequences = Value::by_state(&names, move |sequence| {
        let score = &parts[sequence].1;
        Value::record([
            ("transitions", Value::count(score.transitions)),
            ("impossible", Value::count(score.impossible)),
            ("log_likelihood", log_likelihood(score)),
        ])
    });
    let mut answer = Builder::new(whole);
    let step = counts.step();
    answer.constant("read", account::record(&account));
    answer.constant("step", step.map(|step| step.to_string()));
    answer.add("transitions", |score| Ok(Value::count(score.transitions)));
    answer.add("impossible", |score| Ok(Value::count(score.impossible)));
    let left_out = counts.left_out();
    answer.constant("left_out", Value::count(left_out));
    answer.add("log_likelihood", |score| Ok(log_likelihood(score)));
    answer.add("sequences", move |_| Ok(sequences.clone()));
    Ok(answer.finish("Score", move |score, answer| {
        let mut page = account::opening(&account);
        if let Some(step) = step {
            page.say(crate::units::one_step(step));
        }
        let transitions = Value::count(score.transitions);
        page.say(match score.impossible {
            0.0 => format!("The log-likelihood of the {transitions} transitions is {}.", log_likelihood(score)),
            count => format!(
                "The chain cannot make {} of the {transitions} transitions. The log-likelihood of the others is {}.",
                Value::count(count),
                Value::from(score.log_likelihood)
            ),
        });
        if left_out > 0.0 {
            page.say(format!("Records after an absorbing state, which were left out: {}.", Value::count(left_out)));
        }
        page.show(
            Grid::by_state("sequence", &names)
                .fields(&answer.get("sequences")?, &["transitions", "impossible", "log_likelihood"]),
        );
        Ok(page)
    }))
}
