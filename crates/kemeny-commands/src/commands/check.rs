//! The properties of a PRISM model.

use std::path::PathBuf;

use kemeny::Figures;
use kemeny_prism::{Checked, Found, Model, Printed, Text, Verdict};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use super::analyze::SIZE_KEYS;
use crate::inputs::{Constants, prism_text};
use crate::key::ACCURACY;
use crate::words::counted;
use crate::{Command, Context, Key, Options, Shape};

/// Build a PRISM model, and answer its properties
#[derive(Debug, Options)]
pub struct Check {
    /// The file of a dtmc in the PRISM language
    #[option(required, positional, value = "MODEL")]
    pub model: PathBuf,
    /// A file of properties
    #[option(positional, value = "PROPERTIES")]
    pub properties: Option<PathBuf>,
    /// A property, such as `P=? [ F "full" ]`
    #[option(value = "TEXT")]
    pub property: Vec<String>,
    /// The model's constants
    #[option(value = "A=1,B=2", alias = "const")]
    pub set: Constants,
}

impl Command for Check {
    const NAME: &'static str = "check";
    const EXAMPLE: &'static str = "check examples/queue.prism examples/queue.props --set size=20";
    const RESULT: &'static str = "Checked";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        let results = Key::new(
            "results",
            Shape::List,
            "For each property, its `name`, `value` and `accuracy`, and anything that it `printed`",
        );
        [&SIZE_KEYS[..], &[results, ACCURACY]].concat()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let source = context.open(&self.model)?;
        let mut properties = Vec::new();
        if let Some(path) = &self.properties {
            if !path.exists() && path.to_string_lossy().contains('[') {
                return Err(kemeny_io::Error::new(
                    "`properties` is a file's name; give a property's text with `property`",
                ));
            }
            properties.push(prism_text(&context.open(path)?)?);
        }
        properties.extend(self.property.iter().map(|text| Text::new("the property", text)));
        let model = Model::new(&prism_text(&source)?, &self.set.0, &properties)?;
        let checked = model.check(context.exact, &context.settings)?;
        context.notify(source.name(), checked.notices.clone());
        Ok(check(checked))
    }
}

fn by_state(printed: &Printed) -> Value {
    let values = printed.values.clone();
    if printed.is_condition {
        Value::by_state(&printed.states, move |state| !values[state].is_zero())
    } else {
        Figures::new(&printed.states, move |state| values[state].clone()).into()
    }
}

fn record(Found { name, value, accuracy, printed }: &Found) -> Value {
    let value = match value.clone() {
        Verdict::Holds(holds) => holds.into(),
        Verdict::Figure(figure) => figure.into(),
        Verdict::Range(least, most) => Value::record([("min", least.into()), ("max", most.into())]),
    };
    let mut fields = vec![("name", name.clone().into()), ("value", value), ("accuracy", (*accuracy).into())];
    if !printed.is_empty() {
        fields.push(("printed", Value::all(printed.iter().map(by_state).collect())));
    }
    Value::record(fields)
}

fn check(checked: Checked) -> Answer {
    let mut answer = Builder::new(checked);
    answer.add("states", |checked| Ok(checked.chain.size()));
    answer.add("transitions", |checked| Ok(checked.chain.transition_count()));
    answer.add("results", |checked| Ok(Value::all(checked.results.iter().map(record).collect())));
    answer.accuracy(|checked| {
        let worst = checked
            .results
            .iter()
            .map(|found| found.accuracy)
            .max_by(|a, b| a.bound().total_cmp(&b.bound()))
            .filter(|worst| worst.bound() > 0.0);
        Ok(worst.unwrap_or(if checked.chain.is_exact() {
            kemeny::Accuracy::Exact
        } else {
            kemeny::Accuracy::Elimination
        }))
    });
    answer.draw(|checked, _| Ok(pictures::of_chain(&checked.chain, None)));
    answer.finish("Check", |Checked { chain, results, .. }, answer| {
        let mut page = Page::saying(format!(
            "The model has {} and {}.",
            counted(chain.size(), "state"),
            counted(chain.transition_count(), "transition")
        ));
        let told = |found: Value| format!("The result of {} is {}.", found.field("name"), found.field("value"));
        page.highlights.extend(results.iter().take(10).map(record).map(told));
        if !results.is_empty() {
            page.show(Grid::new(results.len()).fields(&answer.get("results")?, &["name", "value"]));
        }
        for found in results {
            for printed in &found.printed {
                if printed.values.is_empty() {
                    page.begin(format!("{} has no state to print.", found.name));
                } else {
                    page.begin(format!("{} prints:", found.name));
                    page.show(Grid::by_state("state", &printed.states).column("value", by_state(printed)));
                }
            }
        }
        Ok(page)
    })
}
