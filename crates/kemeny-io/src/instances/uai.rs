//! Factor graphs in the UAI format.

use std::io::Read;

use kemeny::mcmc::Factor;
use kemeny::{Entry, Fraction, Wide};

use super::factor_graph::Model;
use super::named;
use crate::error::quoted;
use crate::{Error, Result, Source};

/// How much of a file is searched for its first word.
const OPENING_BYTES: u64 = 1 << 20;

/// The words of a text, each with its line.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines())
        .flat_map(|(line, text)| without_comment(text).split_whitespace().map(move |word| (line, word)))
}

/// The format has no comments, so each program that writes it has its own.
fn without_comment(line: &str) -> &str {
    let first_word = line.split_whitespace().next().unwrap_or("");
    if first_word == "c" || first_word.starts_with('%') {
        return "";
    }
    let line = line.split_once('#').map_or(line, |(before, _)| before);
    line.split_once("//").map_or(line, |(before, _)| before)
}

fn next<'a, T: std::str::FromStr>(words: &mut impl Iterator<Item = (usize, &'a str)>, what: &str) -> Result<T> {
    let (line, word) = words.next().ok_or_else(|| Error::new(format!("the file ends where {what} should be")))?;
    word.parse().map_err(|_| Error::at(line, format!("{} is not {what}", quoted(word))))
}

/// A count, and so many items.
fn list<'a, T: std::str::FromStr>(words: &mut impl Iterator<Item = (usize, &'a str)>, what: &str) -> Result<Vec<T>> {
    (0..next::<usize>(words, "a count")?).map(|_| next(words, what)).collect()
}

/// A weight, which keeps its digits even beyond the range of a double.
struct Weight(Wide);

impl std::str::FromStr for Weight {
    type Err = kemeny::NumberFault;

    fn from_str(word: &str) -> std::result::Result<Self, Self::Err> {
        match word.parse::<f64>() {
            Ok(weight) if weight.is_normal() || word == "0" => Ok(Self(weight.into())),
            _ => Ok(Self(Wide::from(&Fraction::parse(word)?))),
        }
    }
}

fn is_kind(word: &str) -> bool {
    word.eq_ignore_ascii_case("MARKOV") || word.eq_ignore_ascii_case("BAYES")
}

/// Whether a file begins as a UAI model does.
pub(super) fn is_model(source: &Source) -> Result<bool> {
    let mut opening = Vec::new();
    source.text_reader()?.take(OPENING_BYTES).read_to_end(&mut opening)?;
    Ok(words(&String::from_utf8_lossy(&opening)).next().is_some_and(|(_, word)| is_kind(word)))
}

pub(super) fn read_model(source: &Source) -> Result<Model> {
    let text = source.text()?;
    let words = &mut words(&text);
    if !is_kind(&next::<String>(words, "MARKOV or BAYES")?) {
        return Err(Error::new("a UAI file begins with MARKOV or BAYES"));
    }
    let sizes = list(words, "a variable's number of values")?;
    let scopes: Vec<Vec<usize>> = (0..next::<usize>(words, "the number of factors")?)
        .map(|_| list(words, "a variable"))
        .collect::<Result<_>>()?;
    let mut factors = Vec::new();
    for variables in scopes {
        let weights: Vec<Weight> = list(words, "a weight")?;
        factors.push(Factor { variables, table: weights.into_iter().map(|weight| weight.0).collect() });
    }
    if let Some((line, word)) = words.next() {
        return Err(Error::at(line, format!("{} comes after the last table", quoted(word))));
    }
    Ok(Model { sizes, factors, names: None })
}

/// Pairs of a variable and its observed value.
pub(super) fn read_evidence(source: &Source) -> Result<Vec<(usize, usize)>> {
    named(source, || {
        let text = source.text()?;
        let numbers: Vec<usize> =
            words(&text).map(|word| next(&mut [word].into_iter(), "a whole number")).collect::<Result<_>>()?;
        match &numbers[..] {
            [] => Ok(Vec::new()),
            // The older form begins with the number of cases.
            [1, count, pairs @ ..] | [count, pairs @ ..] if pairs.len() % 2 == 0 && pairs.len() / 2 == *count => {
                Ok(pairs.chunks(2).map(|pair| (pair[0], pair[1])).collect())
            }
            _ => Err(Error::new("evidence is a count, and then so many pairs of a variable and its value")),
        }
    })
}
