//! Our own format, which keeps labels and fractions.

use std::borrow::Cow;
use std::io::Write;

use kemeny::{Chain, Draft, Edge, Ends, Entry, Fitted, Number, Replicate, States, Unseen};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::Parsed;
use crate::table::Numerals;
use crate::{DecimalMark, Error, Result, Source};

const FORMAT: &str = "kemeny-chain";
/// Version 2 adds keys to a fitted chain, without which its intervals would be too narrow. Others are still version 1.
const VERSION: u32 = 2;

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
    effective_totals: Option<Vec<f64>>,
    #[serde(default)]
    replicates: Vec<Replicate>,
    #[serde(default)]
    unseen: Unseen,
    step: Option<String>,
    order: Option<usize>,
    lag: Option<usize>,
    ends: Option<Ends>,
    #[serde(default)]
    absorbing: Vec<String>,
    #[serde(default)]
    prior: f64,
}

pub(super) fn read<E: Entry>(source: &Source) -> Result<Parsed<E>> {
    let text = source.text()?;
    let damaged = |error| Error::new(format!("this is not a saved chain: {error}"));
    let stamp: Stamp = serde_json::from_str(&text).map_err(damaged)?;
    match (stamp.format.as_deref(), stamp.version) {
        (Some(FORMAT), Some(1..=VERSION)) => {}
        (Some(FORMAT), Some(version)) => {
            return Err(Error::new(format!(
                "the chain was saved in format {version}, and this Kemeny reads formats up to {VERSION}; upgrade it"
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
    let mut draft = Draft::from_edges(States::labelled(saved.states)?, edges.iter().cloned())?;
    if let Some(row_totals) = saved.row_totals {
        let Saved { effective_totals, replicates, unseen, order, lag, ends, absorbing, prior, .. } = saved;
        let step = saved.step.map(|step| step.parse()).transpose()?;
        draft = draft.with_fitted(Fitted {
            row_totals,
            effective_totals,
            replicates,
            unseen,
            step,
            order,
            lag,
            ends,
            absorbing,
            prior,
        })?;
    }
    Ok(Parsed::new(draft, Some(numerals.digits)))
}

/// Writes a chain in our own format, which [`read_chain`](crate::read_chain) reads back as it was.
pub fn write_json(chain: &Chain, out: &mut dyn Write) -> Result<()> {
    let version = if chain.fitted().is_some() { VERSION } else { 1 };
    write!(out, "{{\n  \"format\": \"{FORMAT}\",\n  \"version\": {version},\n  \"states\": ")?;
    serde_json::to_writer(&mut *out, &chain.states().labels().collect::<Vec<_>>()).map_err(std::io::Error::from)?;
    if let Some(fitted) = chain.fitted() {
        let keys = [
            ("step", json!(fitted.step.map(|step| step.to_string()))),
            ("order", json!(fitted.order)),
            ("lag", json!(fitted.lag)),
            ("ends", json!(fitted.ends)),
            ("absorbing", json!(Some(&fitted.absorbing).filter(|states| !states.is_empty()))),
            ("prior", json!(Some(fitted.prior).filter(|&prior| prior > 0.0))),
            ("unseen", json!(fitted.unseen)),
            ("row_totals", json!(fitted.row_totals)),
            ("effective_totals", json!(fitted.effective_totals)),
            ("replicates", json!(Some(&fitted.replicates).filter(|replicates| !replicates.is_empty()))),
        ];
        for (key, value) in keys.iter().filter(|(_, value)| !value.is_null()) {
            write!(out, ",\n  \"{key}\": {value}")?;
        }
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
