//! Numbers by state, and the states at which a chain starts or stops.

use std::collections::HashSet;

use kemeny::{Chain, Number, Start, States};
use kemeny_io::{Error, Result, Source, TableOptions};

use super::{ChainInput, Contents, Input};
use crate::options::conflict;
use crate::{Context, Kind, Options};

/// A number for each state.
#[derive(Debug, Clone)]
pub enum Values {
    /// For the states with these labels.
    ByLabel(Vec<(String, Number)>),
    /// For all the states, in their order.
    InOrder(Vec<Number>),
}

impl Contents for Values {
    const KIND: Kind = Kind::Values;
}

/// Values that can be read more than once, even if they came from standard input.
pub(crate) enum Listing<'a> {
    File(Source),
    Given(&'a Values),
}

impl Input<Values> {
    pub(crate) fn open(&self, context: &Context) -> Result<Listing<'_>> {
        match self {
            Self::File(path) => context.open(path).map(Listing::File),
            Self::Given(values) => Ok(Listing::Given(values)),
        }
    }
}

impl Listing<'_> {
    fn length_in_order(&self) -> Option<usize> {
        if let Self::Given(Values::InOrder(numbers)) = self { Some(numbers.len()) } else { None }
    }

    /// The number of each state that is listed.
    pub fn listed(&self, states: &States, table: &TableOptions, context: &Context) -> Result<Vec<Option<Number>>> {
        match self {
            Self::File(source) => {
                let mut notices = Vec::new();
                let values = kemeny_io::read_values(source, states, table, &mut notices)?;
                context.notify(source.name(), notices);
                Ok(values)
            }
            Self::Given(Values::InOrder(numbers)) if numbers.len() != states.len() => {
                Err(Error::new(format!("there are {} states, but {} values", states.len(), numbers.len())))
            }
            Self::Given(Values::InOrder(numbers)) => Ok(numbers.iter().cloned().map(Some).collect()),
            Self::Given(Values::ByLabel(pairs)) => {
                let mut numbers = vec![None; states.len()];
                for (label, number) in pairs {
                    if numbers[states.find(label)?].replace(number.clone()).is_some() {
                        return Err(Error::new(format!("state '{label}' is listed twice")));
                    }
                }
                Ok(numbers)
            }
        }
    }

    /// The number of each of these states, which may be more than it lists. The others get 0.
    pub fn among(&self, states: &States, table: &TableOptions, context: &Context) -> Result<Vec<Number>> {
        if let Self::Given(Values::InOrder(numbers)) = self {
            let labels = (0..numbers.len()).map(|state| state.to_string());
            return Listing::Given(&Values::ByLabel(labels.zip(numbers.clone()).collect()))
                .among(states, table, context);
        }
        self.listed(states, table, context).map(or_zero)
    }
}

/// The states that any of these list, in the order met.
pub(crate) fn states_of(listings: &[Listing], table: &TableOptions) -> Result<States> {
    let mut labels: Vec<String> = Vec::new();
    for listing in listings {
        match listing {
            Listing::File(source) => {
                // The notices come when the values are read.
                let states = kemeny_io::read_labels(std::slice::from_ref(source), table, &mut Vec::new())?;
                labels.extend(states.labels().map(String::from));
            }
            Listing::Given(Values::ByLabel(pairs)) => labels.extend(pairs.iter().map(|(label, _)| label.clone())),
            Listing::Given(Values::InOrder(numbers)) => {
                labels.extend((0..numbers.len()).map(|state| state.to_string()))
            }
        }
    }
    let mut seen = HashSet::new();
    labels.retain(|label| seen.insert(label.clone()));
    let most_in_order = listings.iter().filter_map(Listing::length_in_order).max();
    if most_in_order.is_some_and(|length| labels.len() > length) {
        return Err(Error::new("values with labels cannot be paired with values that have none; give labels to both"));
    }
    let numbers: Option<Vec<u64>> = labels.iter().map(|label| States::plain_number(label)).collect();
    Ok(numbers.map_or_else(|| States::labelled(labels), States::with_numbers)?)
}

pub(super) fn or_zero(values: Vec<Option<Number>>) -> Vec<Number> {
    values.into_iter().map(|value| value.unwrap_or(0.0.into())).collect()
}

/// Where a chain starts.
#[derive(Debug, Options)]
pub struct StartOptions {
    /// The state to start in
    #[option(kind = Kind::State)]
    pub start: Option<String>,
    /// A distribution to start from, with a probability for each state
    pub initial: Option<Input<Values>>,
}

impl StartOptions {
    pub(crate) fn is_given(&self) -> bool {
        self.start.is_some() || self.initial.is_some()
    }

    pub(crate) fn resolve(&self, chain: &Chain, input: &ChainInput, context: &Context) -> Result<Option<Start>> {
        if let Some(label) = &self.start {
            if self.initial.is_some() {
                return Err(conflict("start", "initial").into());
            }
            return Ok(Some(chain.states().find(label)?.into()));
        }
        let start = input.values(&self.initial, chain, context)?.map(Start::Law);
        if let Some(start) = &start {
            start.check(chain.states())?;
            context.notify("`initial`", start.notice());
        }
        Ok(start)
    }
}

/// The states that these labels or conditions name.
pub(crate) fn find_all(chain: &Chain, labels: &[String]) -> kemeny::Result<Vec<usize>> {
    let mut states = Vec::new();
    for label in labels {
        states.extend(chain.states().find_set(label)?);
    }
    Ok(states)
}
