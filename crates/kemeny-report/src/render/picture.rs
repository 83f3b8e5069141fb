//! An answer's pictures as SVG.

use kemeny::{Error, Result};
use kemeny_plot::{Picture, svg};

use crate::Answer;

/// The answer's pictures as one SVG document. Of alternatives, it has the first.
pub fn plot(answer: &Answer) -> Result<String> {
    let pictures = answer.pictures()?;
    if pictures.is_empty() {
        return Err(Error::Invalid("this answer has nothing to plot".into()));
    }
    Ok(svg(alternatives(&pictures).map(|same| &same[0])))
}

pub(super) fn alternatives(pictures: &[Picture]) -> impl Iterator<Item = &[Picture]> {
    pictures.chunk_by(|a, b| a.choice.is_some() && a.title == b.title)
}
