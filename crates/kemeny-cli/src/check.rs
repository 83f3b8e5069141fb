//! `check`

use std::path::PathBuf;

use clap::Args;
use kemeny_io::{Source, prism_text};
use kemeny_prism::{Model, Text};

use crate::input::Constants;
use crate::{Result, Session};

/// Build a PRISM model, and answer its properties
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny check examples/queue.prism examples/queue.props --set size=20")]
pub struct Check {
    /// A dtmc in the PRISM language
    model: PathBuf,
    /// A file of properties
    properties: Option<PathBuf>,
    /// A property, such as 'P=? [ F "full" ]'; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    property: Vec<String>,
    #[command(flatten)]
    set: Constants,
}

impl Check {
    pub fn run(self, session: &Session) -> Result<()> {
        let source = Source::open(&self.model)?;
        let file = self.properties.map(|path| prism_text(&Source::open(path)?)).transpose()?;
        let properties: Vec<Text> =
            file.into_iter().chain(self.property.iter().map(|text| Text::new("the property", text))).collect();
        let checked = Model::new(&prism_text(&source)?, &self.set.all(), &properties)?
            .check(session.common.exact, &session.settings)?;
        session.notify(source.name(), &checked.notices);
        session.print(&kemeny_report::answers::check(checked))
    }
}
