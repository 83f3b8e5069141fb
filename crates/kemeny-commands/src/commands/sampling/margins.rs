//! Tables of zeros and ones with the same row and column sums.

use std::collections::HashSet;

use kemeny::States;
use kemeny::mcmc::{Measure, Sampling, Statistic};
use kemeny_io::instances::{Responses, read_responses};
use kemeny_io::{Error, Result};
use kemeny_report::{Answer, Builder, Value};

use super::answers::{COUNT_KEYS, ESTIMATES, by_name, finish, keys_with, of_count};
use super::{Run, SampleOptions};
use crate::inputs::{Contents, Input, TableOptions, TextOr};
use crate::{Argument, Command, Context, Key, Kind, Options, Place, Shape};

impl Contents for Responses {
    const KIND: Kind = Kind::Responses;
}

/// What puts each row of a table in one of two groups.
#[derive(Debug, Clone)]
pub enum Groups {
    /// This column of its file.
    Column(String),
    /// These labels, one for each row.
    Labels(Vec<String>),
}

impl Argument for Groups {
    const KIND: Kind = Kind::Groups;

    fn parse(text: &str) -> std::result::Result<Self, String> {
        Ok(Self::Column(text.into()))
    }
}

impl Input<Responses> {
    pub(crate) fn responses(
        self,
        groups: Option<Groups>,
        reading: &TableOptions,
        context: &Context,
    ) -> Result<Responses> {
        let column = if let Some(Groups::Column(name)) = &groups { Some(name.as_str()) } else { None };
        let mut responses = match self {
            Self::File(path) => {
                context.read(&path, |source, notices| read_responses(source, column, &reading.for_reader(), notices))?
            }
            Self::Given(_) if column.is_some() => {
                return Err(Error::new("`group` names a column only of a file; give each row's group"));
            }
            Self::Given(responses) => responses,
        };
        if let Some(Groups::Labels(labels)) = groups {
            if labels.iter().collect::<HashSet<_>>().len() != 2 {
                return Err(Error::new("`group` must have two different values"));
            }
            responses.subgroup = Some(labels.iter().map(|label| *label == labels[0]).collect());
        }
        Ok(responses)
    }
}

/// A table that was observed.
#[derive(Debug, Options)]
pub struct Observed {
    /// The observed table of zeros and ones
    #[option(required, positional)]
    pub table: Input<Responses>,
    /// The column that puts each row in one of two groups, and so is no part of the table
    #[option(value = "COLUMN")]
    pub group: Option<Groups>,
    /// What a table may leave open.
    #[option(group, heading = "Reading a table")]
    pub reading: TableOptions,
}

impl Observed {
    fn responses(self, context: &Context) -> Result<Responses> {
        self.table.responses(self.group, &self.reading, context)
    }
}

/// Test a table of zeros and ones against others with the same row and column sums
#[derive(Debug, Options)]
pub struct SampleMargins {
    /// The table.
    #[option(group)]
    pub observed: Observed,
    /// s2, c-score, checkerboards, combinations, nodf, local-dependence or subgroup
    #[option(value = "NAME", default = "s2", kind = Kind::Statistic, python = Place::Positional)]
    pub statistic: TextOr<Measure>,
    /// Move by 2 by 2 switches, and not by curveball trades
    pub switches: bool,
    /// How long to sample, and what to keep.
    #[option(group)]
    pub sampling: SampleOptions,
}

impl Command for SampleMargins {
    const NAME: &'static str = "sample margins";
    const EXAMPLE: &'static str = "sample margins examples/islands.csv --statistic c-score";
    const RESULT: &'static str = "Samples";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        keys_with(&[
            Key::new("observed", Shape::Figure, "The statistic of the observed table"),
            Key::new("p_value", Shape::Record, "The chance of a statistic as extreme, as an estimate. It is never 0"),
            ESTIMATES,
        ])
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let responses = self.observed.responses(context)?;
        let statistic = match self.statistic {
            TextOr::Text(name) => Statistic::named(&name, responses.subgroup.clone())?,
            TextOr::Function(measure) => Statistic::Custom(measure),
        };
        let table = responses.complete_table()?;
        let sampling = self.sampling.begin(context, || table.kernel(self.switches))?;
        // The draws of the statistic make its histogram.
        let samples = table.test(&statistic, self.switches, &Sampling { keep_draws: true, ..sampling })?;
        self.sampling.save(&samples, &States::labelled(["statistic"])?, None, context)?;

        let observed = Value::from(statistic.of(&table)?);
        let p_value = Value::from(samples.figures[0]);
        let opening = format!(
            "The statistic is {observed}. Among tables with the same margins, the chance of one as extreme is {p_value}."
        );
        let names = States::labelled(["p_value", "statistic"])?;
        let mut answer = Builder::new(());
        answer.constant("observed", observed);
        answer.constant("p_value", p_value);
        answer.constant("estimates", by_name(&samples, &names));
        Ok(finish(answer, Some(opening), samples, names))
    }

    fn has_parts(&self) -> bool {
        self.sampling.has_parts()
    }
}

/// Count the tables of zeros and ones with the same row and column sums
#[derive(Debug, Options)]
pub struct CountMargins {
    /// The table.
    #[option(group)]
    pub observed: Observed,
    /// Take one over the frequency of one state, which suits only a tiny space
    pub by_frequency: bool,
    /// How long to sample, where the count cannot be worked out.
    #[option(group, heading = "Running a sampler")]
    pub run: Run,
}

impl Command for CountMargins {
    const NAME: &'static str = "count margins";
    const EXAMPLE: &'static str = "count margins examples/islands.csv";
    const RESULT: &'static str = "Count";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        COUNT_KEYS.into()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let table = self.observed.responses(context)?.complete_table()?;
        Ok(of_count(table.count(&self.run.sampling(context), self.by_frequency)?, context.seed))
    }
}
