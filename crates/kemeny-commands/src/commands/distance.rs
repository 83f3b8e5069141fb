//! The total variation distance between two laws.

use kemeny::{Number, Start};
use kemeny_report::{Answer, Builder, Page};

use crate::inputs::{Input, TableOptions, Values, states_of};
use crate::{Command, Context, Key, Options, Returns, Shape};

/// Find the total variation distance between two laws
#[derive(Debug, Options)]
pub struct Distance {
    /// One law, with a probability for each state
    #[option(required, positional, value = "LAW")]
    pub first: Input<Values>,
    /// The other law
    #[option(required, positional, value = "OTHER")]
    pub second: Input<Values>,
    /// What a table may leave open.
    #[option(group, heading = "Reading a table")]
    pub reading: TableOptions,
}

impl Command for Distance {
    const NAME: &'static str = "distance";
    const EXAMPLE: &'static str = "distance examples/portfolio.csv examples/benchmark.csv";
    const RESULT: &'static str = "Distance";
    type Output = Answer;
    const RETURNS: Returns = Returns::Key("distance");

    fn keys() -> Vec<Key> {
        vec![Key::new("distance", Shape::Figure, "The total variation distance")]
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let table = self.reading.for_reader();
        let listings = [self.first.open(context)?, self.second.open(context)?];
        let states = states_of(&listings, &table)?;
        let first = listings[0].among(&states, &table, context)?;
        let second = listings[1].among(&states, &table, context)?;
        context.notify("the first law", Start::Law(first.clone()).notice());
        context.notify("the second law", Start::Law(second.clone()).notice());

        let distance = kemeny::distance_between(&states, first, second)?;
        let mut answer = Builder::new(());
        answer.constant("distance", Number::of(distance, context.exact));
        Ok(answer.finish("Distance", |(), answer| {
            Ok(Page::saying(format!("The total variation distance is {}.", answer.get("distance")?)))
        }))
    }
}
