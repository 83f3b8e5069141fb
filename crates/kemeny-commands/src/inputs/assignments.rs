//! Options that give values to names.

use kemeny::OptionFault;

use crate::{Argument, Given, Kind};

/// A name and its value.
#[derive(Debug, Clone)]
pub struct Assignment {
    /// What is given a value.
    pub name: String,
    /// That value, as text.
    pub value: String,
}

impl Argument for Assignment {
    const KIND: Kind = Kind::Assignments;

    fn parse(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
        Ok(Self { name: name.trim().into(), value: value.trim().into() })
    }
}

impl From<Assignment> for (String, String) {
    fn from(Assignment { name, value }: Assignment) -> Self {
        (name, value)
    }
}

/// The names and values of a model's parameters or constants. One text may hold several, as in `a=1,b=min(2,3)`.
#[derive(Debug, Clone, Default)]
pub struct Constants(pub Vec<(String, String)>);

impl Argument for Constants {
    const KIND: Kind = Kind::Assignments;
    const IS_LIST: bool = true;

    fn parse(text: &str) -> Result<Self, String> {
        let mut pairs: Vec<(String, String)> = Vec::new();
        for item in text.split(',') {
            match pairs.last_mut() {
                // A comma between brackets belongs to a formula.
                Some((_, value)) if value.matches('(').count() > value.matches(')').count() => {
                    value.extend([",", item])
                }
                _ => pairs.push(Assignment::parse(item)?.into()),
            }
        }
        Ok(Self(pairs))
    }

    fn read(given: Given) -> Result<Self, OptionFault> {
        match given {
            Given::Text(text) => Self::read_text(&text),
            Given::Value(_) => Ok(Self(vec![Assignment::read(given)?.into()])),
            Given::List(_) => Ok(Self(Vec::<Self>::read(given)?.into_iter().flat_map(|some| some.0).collect())),
        }
    }
}
