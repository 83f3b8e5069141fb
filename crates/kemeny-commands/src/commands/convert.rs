//! Writing a chain in another format, or in another form.

use std::path::PathBuf;

use kemeny::Passage;
use kemeny_io::{Reading, Shape};
use kemeny_report::{Answer, Builder, Page, pictures};

use super::analyze::SIZE_KEYS;
use crate::inputs::{ChainInput, find_all};
use crate::{Command, Context, Key, Kind, Options, Place};

/// Write the chain in the format that a file's extension gives
#[derive(Debug, Options)]
pub struct Convert {
    /// The chain.
    #[option(group)]
    pub chain: ChainInput,
    /// The file to write: .csv, .tsv, .txt, .xlsx, .json, .mtx, .npy, .npz or .dot, perhaps with .gz
    #[option(required, short = 'o', python = Place::Positional)]
    pub output: PathBuf,
    /// Write a table as a matrix or as edges [default: a matrix, unless the chain is large and sparse]
    pub shape: Option<Shape>,
    /// Write the chain run backwards in time
    pub reverse: bool,
    /// Write the chain given that it reaches this state (Doob's transform)
    #[option(kind = Kind::State)]
    pub given: Vec<String>,
    /// Put the closed classes first, so that the matrix is block triangular
    pub canonical: bool,
}

impl Command for Convert {
    const NAME: &'static str = "convert";
    const EXAMPLE: &'static str = "convert examples/ratings.csv --output ratings.json";
    const RESULT: &'static str = "Converted";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        SIZE_KEYS.into()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let keep_fractions = !self.reverse && self.given.is_empty();
        let reading = || Reading { keep_fractions, ..self.chain.reading.reading(context.exact) };
        let mut chain = self.chain.chain.chain(reading, context)?;
        if !self.given.is_empty() {
            chain = chain.conditioned(&Passage::to(find_all(&chain, &self.given)?))?;
        }
        if self.reverse {
            chain = chain.reversed()?;
        }
        if self.canonical {
            chain = chain.reordered(&chain.classes()?.canonical_order())?;
        }
        let name = self.output.display().to_string();
        context.notify(&name, kemeny_io::write_chain(&chain, &self.output, self.shape)?);

        let sentence = format!("Wrote {} states and {} transitions to {name}.", chain.size(), chain.transition_count());
        let mut answer = Builder::new(chain);
        answer.add("states", |chain| Ok(chain.size()));
        answer.add("transitions", |chain| Ok(chain.transition_count()));
        answer.draw(|chain, _| Ok(pictures::of_chain(chain, None)));
        Ok(answer.finish("Chain", move |_, _| Ok(Page::confirming(&sentence))))
    }
}
