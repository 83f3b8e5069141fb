//! Whatever a user may give as a chain.

use std::path::Path;

use kemeny::models::Deck;
use kemeny::{Built, Chain, DeadEnds, Rules, Settings};
use kemeny_io::{Error, Reading, Result, Source, read_chain};

use super::models::Model;
use crate::Context;

/// A file, or a named model.
#[derive(Debug, Clone)]
pub enum Origin {
    /// In any format.
    File(Source),
    /// As in `model:gambler`.
    Model(String),
}

impl Origin {
    /// From a file's name, `-` or `model:NAME`.
    pub fn open(path: &Path) -> Result<Self> {
        Self::named(path).map_or_else(|| Source::open(path).map(Self::File), Ok)
    }

    fn named(path: &Path) -> Option<Self> {
        path.to_str().filter(|name| name.starts_with("model:")).map(|name| Self::Model(name.into()))
    }

    pub(crate) fn open_in(path: &Path, context: &Context) -> Result<Self> {
        context.note_input(path);
        Self::open(path)
    }

    /// The chain, with its notices passed on.
    pub(crate) fn read_in(&self, reading: &Reading, context: &Context) -> Result<Chain> {
        let built = self.read(reading, &context.settings)?;
        context.notify(self.name(), built.notices);
        Ok(built.chain)
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        match self {
            Self::File(source) => source.name(),
            Self::Model(name) => name,
        }
    }

    fn model<'a>(&self, reading: &'a Reading) -> Result<Model<'a>> {
        Model::new(self.name().trim_start_matches("model:"), &reading.set)
    }

    /// The chain, under these settings.
    pub fn read(&self, reading: &Reading, settings: &Settings) -> Result<Built> {
        let prism = self.prism(reading)?;
        if (prism.is_some() || matches!(self, Self::Model(_))) && changes_numbers(reading) {
            let error = Error::new("a model takes no `transpose`, `undirected`, `dead_ends` or `layout`");
            return Err(error.in_file(self.name()));
        }
        if let Some(model) = prism {
            return Ok(model.build(reading.rules.exact, settings)?);
        }
        let built = self.read_matrix(reading).map_err(|error| error.in_file(self.name()))?;
        Ok(Built { chain: built.chain.with_settings(settings.clone()), ..built })
    }

    fn read_matrix(&self, reading: &Reading) -> Result<Built> {
        match self {
            Self::Model(_) => {
                Ok(Built { chain: self.model(reading)?.chain(reading.rules.exact)?, notices: Vec::new() })
            }
            Self::File(_) if !reading.set.is_empty() => Err(Error::new("`set` is for a model, and this is a matrix")),
            Self::File(source) => read_chain(source, reading),
        }
    }

    /// The model, if this is a file in the PRISM language.
    pub fn prism(&self, reading: &Reading) -> Result<Option<kemeny_prism::Model>> {
        let Self::File(source) = self else { return Ok(None) };
        let source = &source.encoded(reading.table.encoding);
        let is_named = ["prism", "pm", "nm", "sm"].contains(&&*kemeny_io::extension(Path::new(source.name())));
        let is_model =
            is_named || source.opening().map_err(|error| error.in_file(source.name()))?.contains("endmodule");
        is_model.then(|| Ok(kemeny_prism::Model::new(&prism_text(source)?, &reading.set, &[])?)).transpose()
    }

    /// The deck, if the name is that of a shuffle. Its mixing has closed forms, however many cards there are.
    pub fn deck(path: &Path, reading: &Reading) -> Result<Option<Deck>> {
        let Some(origin) = Self::named(path) else { return Ok(None) };
        origin
            .model(reading)
            .and_then(|model| model.deck(reading.rules.exact))
            .map_err(|error| error.in_file(origin.name()))
    }
}

/// Whether the options would read a table in another way. A model's dead ends absorb in any case.
fn changes_numbers(reading: &Reading) -> bool {
    let Rules { transpose, undirected, dead_ends, .. } = reading.rules;
    transpose || undirected || dead_ends.is_some_and(|rule| rule != DeadEnds::Absorb) || reading.layout.is_some()
}

/// A model or a file of properties, to be parsed.
pub fn prism_text(source: &Source) -> Result<kemeny_prism::Text> {
    Ok(kemeny_prism::Text::new(source.name(), source.text().map_err(|error| error.in_file(source.name()))?))
}
