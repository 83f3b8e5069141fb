//! Whether values on the states make a fair game, and their mean at a stop.

use kemeny::{Chain, Error, Fairness, Number, Passage, Result};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use crate::inputs::{ChainInput, Input, Values, find_all};
use crate::key::ACCURACY;
use crate::words::word;
use crate::{Command, Context, Key, Kind, Options, Place, Shape};

/// Find whether values on the states make a fair game, and their mean at a stop
#[derive(Debug, Options)]
pub struct Martingale {
    /// The chain.
    #[option(group)]
    pub chain: ChainInput,
    /// A value for each state. Values for only some states give their harmonic function [default: the labels]
    #[option(python = Place::Positional)]
    pub values: Option<Input<Values>>,
    /// A state to stop in
    #[option(kind = Kind::State)]
    pub stop: Vec<String>,
}

impl Command for Martingale {
    const NAME: &'static str = "martingale";
    const EXAMPLE: &'static str = "martingale model:gambler --set goal=10,up=0.5 --stop 2 --stop 8";
    const RESULT: &'static str = "Martingale";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        let stops = "`stop`, or `values` for only some states";
        vec![
            Key::new(
                "kind",
                Shape::Text,
                "Martingale, submartingale, supermartingale or neither, if every state has a value",
            ),
            Key::new(
                "drift",
                Shape::Figures,
                "The mean change of the value in one step from each state, if every state has a value",
            ),
            Key::new(
                "stopped_value",
                Shape::Figures,
                "The mean value at the stop, by start. It is undefined where the chain may never stop",
            )
            .needs(stops),
            Key::new("stop_probability", Shape::Figures, "The chance of ever stopping, by start").needs(stops),
            ACCURACY.needs(stops),
        ]
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let chain = self.chain.read(context)?;
        let values = self.values.map(|values| self.chain.listed(&values, &chain, context)).transpose()?;
        Ok(martingale(&chain, values, find_all(&chain, &self.stop)?)?)
    }
}

fn martingale(chain: &Chain, values: Option<Vec<Option<Number>>>, mut stop: Vec<usize>) -> Result<Answer> {
    let values =
        values.map_or_else(|| chain.label_values().map(|values| values.into_iter().map(Some).collect()), Ok)?;
    let whole: Option<Vec<Number>> = values.iter().cloned().collect();
    if whole.is_none() && stop.is_empty() {
        stop.extend((0..values.len()).filter(|&state| values[state].is_some()));
    }
    if let Some(&state) = stop.iter().find(|&&state| values.get(state).is_some_and(Option::is_none)) {
        return Err(Error::Invalid(format!("there is no value for {}", chain.states().describe(&[state]))));
    }
    let drift = whole.map(|values| chain.drift(&values)).transpose()?;
    let kind = drift.as_ref().map(|drift| drift.kind);
    let has_drift = drift.is_some();
    let states = chain.states().clone();
    let is_exact = chain.is_exact();
    let mut answer = Builder::new((!stop.is_empty()).then(|| chain.hit(&Passage::to(stop))).transpose()?);
    answer.add("kind", move |_| Ok(kind.map(word)));
    answer.add("drift", move |_| Ok(drift.as_ref().map(|drift| drift.drift.clone())));
    if answer.subject().is_some() {
        let values: Vec<Number> = values.into_iter().map(|value| value.unwrap_or(0.0.into())).collect();
        answer.add("stopped_value", move |hitting| {
            hitting.as_ref().map(|hitting| hitting.value_at_hit(&values)).transpose()
        });
        answer.add("stop_probability", |hitting| hitting.as_ref().map(|hitting| hitting.probability()).transpose());
        answer.accuracy(|hitting| Ok(hitting.as_ref().map_or(kemeny::Accuracy::Exact, |hitting| hitting.accuracy())));
    }
    answer.draw(|_, answer| {
        let stopped = answer
            .if_asked("stopped_value")?
            .and_then(|values| pictures::bars("The mean value at the stop", "value", &values, &Value::NULL));
        Ok(pictures::bars("Drift", "mean change in a step", &answer.get("drift")?, &Value::NULL)
            .into_iter()
            .chain(stopped))
    });
    Ok(answer.finish("Martingale", move |_, answer| {
        let mut page = Page::default();
        page.say(match kind {
            Some(Fairness::Martingale) if is_exact => "The values are a martingale: from every state their mean change is 0.",
            Some(Fairness::Martingale) => "The values are a martingale: from every state their mean change is 0, to within 1e-12 of the mean size of a change.",
            Some(Fairness::Submartingale) => "The values are a submartingale: from no state is their mean change negative.",
            Some(Fairness::Supermartingale) => "The values are a supermartingale: from no state is their mean change positive.",
            Some(Fairness::Neither) => "The values are no martingale: they tend up from some states and down from others.",
            None => "The harmonic function with these boundary values is their mean at the stop:",
        });
        let stopped = answer.if_asked("stopped_value")?;
        let may_go_on = matches!(&stopped, Some(Value::Figures(values)) if values.entries().any(|(_, value)| value == Number::Undefined));
        page.show(
            Grid::by_state("state", &states)
                .column_if("drift", has_drift.then(|| answer.get("drift")).transpose()?)
                .column_if("value at the stop", stopped)
                .column_if("chance of stopping", may_go_on.then(|| answer.get("stop_probability")).transpose()?),
        );
        if may_go_on {
            page.say("Where the chain may never stop, there is no value at the stop.");
        }
        Ok(page)
    }))
}
