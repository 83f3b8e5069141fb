//! `score`

use kemeny::fit::{Counts, Score};
use kemeny::{Chain, Result, States};

use crate::answer::Builder;
use crate::{Answer, Grid, Page, Value};

/// Minus infinity has no number of its own.
fn log_likelihood(score: &Score) -> Value {
    if score.impossible > 0.0 { "-inf".into() } else { score.log_likelihood.into() }
}

/// How likely the counted sequences are under a chain.
pub fn score(chain: &Chain, counts: &Counts) -> Result<Answer> {
    let (whole, parts) = chain.score(counts)?;
    let names = States::labelled(parts.iter().map(|(name, _)| name.as_str()))?;
    let sequences = Value::by_state(&names, move |rank| {
        let score = &parts[rank].1;
        Value::record([
            ("transitions", Value::count(score.transitions)),
            ("impossible", Value::count(score.impossible)),
            ("log_likelihood", log_likelihood(score)),
        ])
    });
    let mut answer = Builder::new(whole);
    answer.add("transitions", |score| Ok(Value::count(score.transitions)));
    answer.add("impossible", |score| Ok(Value::count(score.impossible)));
    let left_out = counts.left_out();
    answer.constant("left_out", Value::count(left_out));
    answer.add("log_likelihood", |score| Ok(log_likelihood(score)));
    answer.add("sequences", move |_| Ok(sequences.clone()));
    Ok(answer.finish("Score", move |score, answer| {
        let mut page = Page::default();
        let transitions = Value::count(score.transitions);
        page.say(match score.impossible {
            0.0 => format!("The log-likelihood of the {transitions} transitions is {}.", log_likelihood(score)),
            count => format!(
                "The chain cannot make {} of the {transitions} transitions. The log-likelihood of the others is {}.",
                Value::count(count),
                Value::from(score.log_likelihood)
            ),
        });
        if left_out > 0.0 {
            page.say(format!("Records after an absorbing state, which were left out: {}.", Value::count(left_out)));
        }
        page.show(
            Grid::by_state("sequence", &names)
                .fields(&answer.get("sequences")?, &["transitions", "impossible", "log_likelihood"]),
        );
        Ok(page)
    }))
}
