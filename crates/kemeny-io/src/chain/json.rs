//! Our own format, which keeps labels and fractions.

use std::borrow::Cow;
use std::io::Write;

use kemeny::{Chain, Draft, Edge, Entry, Number, States};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Parsed;
use crate::table::Numerals;
use crate::{DecimalMark, Error, Result, Source};

const FORMAT: &str = "kemeny-chain";
const VERSION: u32 = 1;

/// What every version has.
#[derive(Deserialize)]
struct Stamp {
    format: Option<String>,
    version: Option<u32>,
}

#[derive(Deserialize)]
struct Saved<'a> {
    #[serde(borrow)]
    states: Vec<Cow<'a, str>>,
    /// Indices of states, and a number or a fraction in a string.
    #[serde(borrow)]
    transitions: Vec<(usize, usize, &'a RawValue)>,
    row_totals: Option<Vec<f64>>,
}

pub(super) fn read<E: Entry>(source: &Source) -> Result<Parsed<E>> {
    let text = source.text()?;
    let damaged = |error| Error::new(format!("this is not a saved chain: {error}"));
    let stamp: Stamp = serde_json::from_str(&text).map_err(damaged)?;
    match (stamp.format.as_deref(), stamp.version) {
        (Some(FORMAT), Some(VERSION)) => {}
        (Some(FORMAT), Some(version)) => {
            return Err(Error::new(format!(
                "the chain was saved in format {version}, and this Kemeny reads format {VERSION}; upgrade it"
            )));
        }
        _ => {
            return Err(Error::new(format!(
                "a saved chain has \"format\": \"{FORMAT}\" and a \"version\"; `kemeny convert` writes one"
            )));
        }
    }
    let saved: Saved = serde_json::from_str(&text).map_err(damaged)?;
    let mut numerals = Numerals::new(DecimalMark::Point);
    let edge = |&(from, to, chance): &(usize, usize, &RawValue)| match numerals.read(chance.get().trim_matches('"')) {
        Ok(chance) => Ok(Edge::<E>::new(from, to, chance)),
        Err(fault) => Err(Error::new(format!(
            "the entry of transition [{from}, {to}], {}, {fault}",
            crate::error::quoted(chance.get())
        ))),
    };
    let edges: Vec<Edge<E>> = saved.transitions.iter().map(edge).collect::<Result<_>>()?;
    let draft = Draft::from_edges(States::labelled(saved.states)?, edges.iter().cloned())?;
    let draft = if let Some(totals) = saved.row_totals { draft.with_row_totals(totals.into())? } else { draft };
    Ok(Parsed::new(draft, Some(numerals.digits)))
}

/// Writes a chain in our own format, which [`read_chain`](crate::read_chain) reads back as it was.
pub fn write_json(chain: &Chain, out: &mut dyn Write) -> Result<()> {
    write!(out, "{{\n  \"format\": \"{FORMAT}\",\n  \"version\": {VERSION},\n  \"states\": ")?;
    serde_json::to_writer(&mut *out, &chain.states().labels().collect::<Vec<_>>()).map_err(std::io::Error::from)?;
    if let Some(totals) = chain.row_totals() {
        write!(out, ",\n  \"row_totals\": {}", serde_json::json!(totals))?;
    }
    write!(out, ",\n  \"transitions\": [")?;
    let mut comma = "";
    for from in 0..chain.size() {
        for (to, chance) in chain.transitions(from) {
            let quote = if matches!(chance, Number::Exact(_)) { "\"" } else { "" };
            write!(out, "{}\n    [{from}, {to}, {quote}{chance}{quote}]", std::mem::replace(&mut comma, ","))?;
        }
    }
    Ok(writeln!(out, "\n  ]\n}}")?)
}
