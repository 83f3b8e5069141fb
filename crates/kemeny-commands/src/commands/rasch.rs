//! Rasch's model of people who answer items.

use kemeny::mcmc::rasch::{self, Difficulties};
use kemeny::{Figures, Result, Settings};
use kemeny_io::instances::Responses;
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use crate::inputs::{Input, TableOptions};
use crate::options::{conflict, needs};
use crate::{Command, Context, Key, Options, Output, Returns, Shape};

/// Fit the difficulties of Rasch's model to a table of answers, or simulate such a table
#[derive(Debug, Options)]
pub struct Rasch {
    /// A row of zeros and ones for each person, with a blank or NA for an answer that is missing
    #[option(positional, value = "ANSWERS")]
    pub table: Option<Input<Responses>>,
    /// Simulate a row of answers for each of these abilities
    #[option(value = "A,B", commas)]
    pub abilities: Vec<f64>,
    /// Give those rows an item for each of these difficulties
    #[option(value = "X,Y", commas)]
    pub difficulties: Vec<f64>,
    /// What a table may leave open.
    #[option(group, heading = "Reading a table")]
    pub reading: TableOptions,
}

impl Command for Rasch {
    const NAME: &'static str = "rasch";
    const EXAMPLE: &'static str = "rasch examples/islands.csv";
    const RESULT: &'static str = "Rasch";
    type Output = Output;
    const RETURNS: Returns = Returns::Varies;

    fn keys() -> Vec<Key> {
        vec![
            Key::new(
                "difficulty",
                Shape::Figures,
                "Each item's difficulty, by conditional likelihood. They add up to 0",
            ),
            Key::new("standard_error", Shape::Figures, "The standard error of each difficulty"),
            Key::new("missing", Shape::Count, "How many answers are missing, and taken as not asked"),
        ]
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Output> {
        match self.table {
            Some(_) if !self.abilities.is_empty() || !self.difficulties.is_empty() => {
                Err(conflict("abilities", "table").into())
            }
            Some(table) => Ok(fit(&table.responses(None, &self.reading, context)?, &context.settings)?.into()),
            None if self.abilities.is_empty() => {
                Err(kemeny_io::Error::new("give a table of answers, or `abilities` and `difficulties`"))
            }
            None if self.difficulties.is_empty() => Err(needs("abilities", &["difficulties"]).into()),
            None => Ok(Output::Responses(rasch::simulate(&self.abilities, &self.difficulties, context.seed)?)),
        }
    }
}

fn fit(responses: &Responses, settings: &Settings) -> Result<Answer> {
    let Responses { table, answered, columns, .. } = responses;
    let Difficulties { difficulty, standard_error } = rasch::fit(table, answered.as_ref(), columns, settings)?;
    let missing = answered.as_ref().map_or(0, |answered| answered.cells().filter(|is_answered| !is_answered).count());
    let items = columns.clone();
    let mut answer = Builder::new(());
    answer.constant("difficulty", Figures::new(&items, move |item| difficulty[item].into()));
    answer.constant("standard_error", Figures::new(&items, move |item| standard_error[item].into()));
    answer.constant("missing", missing);
    answer.draw(|(), answer| Ok(pictures::bars("Difficulties", "log-odds", &answer.get("difficulty")?, &Value::NULL)));
    Ok(answer.finish("Rasch", move |(), answer| {
        let mut page = Page::default();
        if missing > 0 {
            page.say(format!("Missing answers ({missing}) are taken as not asked, and not as wrong."));
        }
        page.say("The difficulties that are likeliest given each person's score; they add up to 0:");
        let grid = Grid::by_state("item", &items).column("difficulty", answer.get("difficulty")?);
        page.show(grid.column("standard_error", answer.get("standard_error")?));
        Ok(page)
    }))
}
