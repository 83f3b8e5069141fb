//! Factor graphs in the UAI format.

use kemeny::mcmc::{Factor, FactorGraph};

use super::named;
use crate::error::quoted;
use crate::{Error, Result, Source};

/// The words of a text, each with its line.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines())
        .flat_map(|(line, text)| text.split('#').next().unwrap_or("").split_whitespace().map(move |word| (line, word)))
}

fn next<'a, T: std::str::FromStr>(words: &mut impl Iterator<Item = (usize, &'a str)>, what: &str) -> Result<T> {
    let (line, word) = words.next().ok_or_else(|| Error::new(format!("the file ends where {what} should be")))?;
    word.parse().map_err(|_| Error::at(line, format!("{} is not {what}", quoted(word))))
}

/// A count, and so many items.
fn list<'a, T: std::str::FromStr>(words: &mut impl Iterator<Item = (usize, &'a str)>, what: &str) -> Result<Vec<T>> {
    (0..next::<usize>(words, "a count")?).map(|_| next(words, what)).collect()
}

/// A model in the UAI format, with any file of evidence.
pub fn read_factor_graph(model: &Source, evidence: Option<&Source>) -> Result<FactorGraph> {
    let observed = |source| {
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
    };
    let evidence = evidence.map_or(Ok(Vec::new()), observed)?;
    named(model, || {
        let text = model.text()?;
        let words = &mut words(&text);
        if !["MARKOV", "BAYES"].contains(&&*next::<String>(words, "MARKOV or BAYES")?.to_uppercase()) {
            return Err(Error::new("a UAI file begins with MARKOV or BAYES"));
        }
        let sizes = list(words, "a variable's number of values")?;
        let scopes: Vec<Vec<usize>> = (0..next::<usize>(words, "the number of factors")?)
            .map(|_| list(words, "a variable"))
            .collect::<Result<_>>()?;
        let factors: Vec<_> = scopes
            .into_iter()
            .map(|variables| Ok(Factor { variables, table: list(words, "a weight")? }))
            .collect::<Result<_>>()?;
        if let Some((line, word)) = words.next() {
            return Err(Error::at(line, format!("{} comes after the last table", quoted(word))));
        }
        Ok(FactorGraph::new(sizes, &factors, &evidence)?)
    })
}
