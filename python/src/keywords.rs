//! The keyword arguments of calls that are not commands, such as those that make a chain.

use kemeny::{Rules, States};
use kemeny_commands::inputs::{ChainOptions, RuleOptions};
use kemeny_commands::{Common, Options};
use kemeny_io::Reading;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::Converter;
use crate::error::{Result, invalid};
use crate::job::Job;

/// A call's arguments by name. One that is `None` counts as left out.
#[derive(FromPyObject)]
pub struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> Keywords<'py> {
    pub fn py(&self) -> Python<'py> {
        self.0.py()
    }

    pub fn object(&self, name: &str) -> Result<Option<Bound<'py, PyAny>>> {
        Ok(if self.0.is_empty() { None } else { self.0.get_item(name)?.filter(|value| !value.is_none()) })
    }

    /// A value that only the package's own code passes.
    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> Result<Option<T>> {
        let extract =
            |value: Bound<'py, PyAny>| value.extract().or_else(|_| invalid(format!("{name} cannot be {value:?}")));
        self.object(name)?.map(extract).transpose()
    }

    /// The options of one group, read just as a command reads them.
    pub fn group<G: Options>(&self) -> Result<G> {
        if self.0.is_empty() {
            return Ok(G::default());
        }
        self.converted(Converter::default())
    }

    /// The same for options that name some of these states.
    pub fn group_among<G: Options>(&self, states: &States) -> Result<G> {
        self.converted(Converter::among(states))
    }

    fn converted<G: Options>(&self, mut converter: Converter) -> Result<G> {
        let mut given = Vec::new();
        for parameter in G::parameters() {
            given.push(converter.given(&parameter, self.object(parameter.name)?)?);
        }
        Ok(G::read(&mut given.into())?)
    }

    pub fn is_exact(&self) -> Result<bool> {
        Ok(self.group::<Common>()?.is_exact())
    }

    pub fn job(&self) -> Result<Job> {
        Ok(Job::watched(self.group::<Common>()?.thread_count()?, Default::default()))
    }

    pub fn rules(&self) -> Result<Rules> {
        if self.0.is_empty() {
            return Ok(Rules::default());
        }
        Ok(self.group::<RuleOptions>()?.rules(self.is_exact()?))
    }

    pub fn reading(&self) -> Result<Reading> {
        Ok(self.group::<ChainOptions>()?.reading(self.is_exact()?))
    }
}
