//! A line of letters for each sequence, or FASTA.

use std::io::{BufRead, BufReader};

use kemeny::Settings;

use super::coder::{Cells, Coder};
use super::{DataOptions, Part};
use crate::source::as_text;
use crate::{Error, Result, Source};

pub(super) fn read(
    source: &Source,
    options: &DataOptions,
    coder: &Coder,
    part: &mut Part,
    settings: &Settings,
) -> Result<()> {
    let source = source.encoded(options.table.encoding);
    if !source.is_text()? {
        return Err(Error::new("`letters` is for plain text"));
    }
    part.met.account.encoding = source.unusual_encoding()?.map(String::from);
    let mut count = |name: &str, letters: &mut dyn Iterator<Item = &str>| {
        settings.progress("reading", 0.0)?;
        let mut cells = Cells::default();
        for letter in letters {
            cells.push(coder, letter)?;
        }
        let states = cells.states(coder, &mut part.counts, &mut part.met);
        let group = options.group_each.then(|| part.counts.group(name));
        part.met.account.rows += 1;
        Ok::<_, Error>(part.counts.add_sequence(&states, 1.0, group)?)
    };

    // In FASTA a sequence is a line that begins with `>` and names it, and the letters of the lines below.
    if source.opening()?.trim_start().starts_with('>') {
        let text = source.text()?;
        kemeny::memory::require(16.0 * text.len() as f64, || "counting the letters".into())?;
        for record in text.trim_start()[1..].split("\n>") {
            let (name, lines) = record.split_once('\n').unwrap_or((record, ""));
            count(name.trim(), &mut lines.split_whitespace().flat_map(letters))?;
        }
        return Ok(());
    }
    for (number, line) in (1..).zip(BufReader::new(source.text_reader()?).split(b'\n')) {
        for text in as_text(line?, number)?.split('\r').map(str::trim).filter(|text| !text.is_empty()) {
            count(&format!("line {number}"), &mut letters(text)).map_err(|error| error.on_line(number))?;
        }
    }
    Ok(())
}

fn letters(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(|_| true)
}
