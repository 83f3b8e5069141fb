//! `check`

use kemeny::Figures;
use kemeny_prism::{Checked, Found, Printed, Verdict};

use super::counted;
use crate::answer::Builder;
use crate::pictures;
use crate::{Answer, Grid, Page, Value};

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

/// The results of a model's properties.
pub fn check(checked: Checked) -> Answer {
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
