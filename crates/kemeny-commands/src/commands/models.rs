//! The list of named chains.

use kemeny_report::{Answer, Builder, Grid, Page, Value};

use crate::inputs::MODELS;
use crate::{Command, Context, Key, Options, Shape};

/// List the named chains
#[derive(Debug, Options)]
pub struct Models {}

impl Command for Models {
    const NAME: &'static str = "models";
    const EXAMPLE: &'static str = "models";
    const RESULT: &'static str = "Models";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        vec![Key::new(
            "models",
            Shape::List,
            "For each named chain, its `name`, its `parameters` and what it is `about`",
        )]
    }

    fn run(self, _: &Context) -> kemeny_io::Result<Answer> {
        let records = MODELS.map(|(name, parameters, about)| {
            Value::record([("name", name.into()), ("parameters", parameters.into()), ("about", about.into())])
        });
        let mut answer = Builder::new(());
        answer.constant("models", Value::all(records.into()));
        Ok(answer.finish("Models", |(), answer| {
            let mut page = Page::saying("Give one as the chain, as in model:gambler with `set=goal=10`.");
            page.show(Grid::new(MODELS.len()).fields(&answer.get("models")?, &["name", "parameters", "about"]));
            Ok(page)
        }))
    }
}
