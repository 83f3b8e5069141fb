//! `models`

use kemeny_io::MODELS;

use crate::answer::Builder;
use crate::{Answer, Grid, Page, Value};

/// The named chains.
pub fn models() -> Answer {
    let mut answer = Builder::new(());
    let record = |(name, parameters, about): (&'static str, &'static str, &'static str)| {
        Value::record([("name", name.into()), ("parameters", parameters.into()), ("about", about.into())])
    };
    answer.add("models", move |()| Ok(Value::all(MODELS.map(record).into())));
    answer.finish("Models", |(), answer| {
        let mut page = Page::default();
        page.say("Give one as the chain, as in: kemeny absorb model:gambler --set goal=10,up=0.4");
        page.show(Grid::new(MODELS.len()).fields(&answer.get("models")?, &["name", "parameters", "about"]));
        Ok(page)
    })
}
