//! The long run of a chain on 0, 1, 2, … that moves one step at a time.

use std::sync::Arc;

use kemeny::processes::{self, Span};
use kemeny::{Figures, Fraction, Number, Result, Scalar, States};
use kemeny_plot::{Series, Style};
use kemeny_prism::Formula;
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use super::processes::{EXIT, exit_record, say_fate};
use crate::inputs::TextOr;
use crate::options::needs;
use crate::words::word;
use crate::{Command, Context, Key, Kind, Options, Place, Shape};

/// A chance as a function of the state.
pub type Chance = Arc<dyn Fn(usize) -> Result<Fraction> + Send + Sync>;

/// Find the long run of a chain on 0, 1, 2, ... that moves one step at a time
#[derive(Debug, Options)]
pub struct BirthDeath {
    /// The chance of a step up, as a formula in k
    #[option(required, value = "EXPR", kind = Kind::Chance, python = Place::Positional)]
    pub up: TextOr<Chance>,
    /// The chance of a step down, which is 0 at k = 0
    #[option(required, value = "EXPR", kind = Kind::Chance, python = Place::Positional)]
    pub down: TextOr<Chance>,
    /// How many leading states to list
    #[option(default = 20)]
    pub states: usize,
    /// Give the exit from this interval
    #[option(value = "LOW:HIGH")]
    pub between: Option<[i64; 2]>,
    /// The state within that interval to start in
    #[option(value = "K")]
    pub start: Option<i64>,
}

impl Command for BirthDeath {
    const NAME: &'static str = "birth-death";
    const EXAMPLE: &'static str = "birth-death --up 0.3 --down k/(2*k+2)";
    const RESULT: &'static str = "BirthDeath";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        vec![
            Key::new(
                "recurrence",
                Shape::Text,
                "Positive, null or transient where that is proved, and otherwise undecided",
            ),
            Key::new(
                "stationary",
                Shape::Figures,
                "The stationary law on the leading states, if the chain is positive recurrent",
            ),
            Key::new("tail", Shape::Figure, "A bound on the share of time beyond those states"),
            Key::new("truncation_error", Shape::Figure, "A bound on the law's relative error, which is at most 1e-7"),
            Key::new("harmonic", Shape::Figures, "The harmonic function that is 0 at 0 and 1 at 1"),
            Key::new("not_exact", Shape::List, "The keys that are floats all the same").needs("`exact`"),
            EXIT,
        ]
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let exit = match (self.between, self.start) {
            (Some([low, high]), Some(start)) => Some(Span { low, start, high }),
            (Some(_), None) => return Err(needs("between", &["start"]).into()),
            (None, Some(_)) => return Err(needs("start", &["between"]).into()),
            (None, None) => None,
        };
        let exact = context.exact;
        let chain = match (self.up, self.down) {
            // Only formulas can prove that the chain comes back.
            (TextOr::Text(up), TextOr::Text(down)) => kemeny_prism::birth_death(&up, &down, exact)?,
            (up, down) => processes::BirthDeath::new(function(up, exact)?, function(down, exact)?, None)?,
        };
        Ok(birth_death(chain, self.states, exit, exact)?)
    }
}

fn function(chance: TextOr<Chance>, exact: bool) -> Result<impl Fn(usize) -> Result<Fraction>> {
    let chance: Chance = match chance {
        TextOr::Function(function) => function,
        TextOr::Text(text) => {
            let formula = Formula::in_k(&text)?;
            Arc::new(move |k| formula.at(k, exact))
        }
    };
    Ok(move |k| chance(k))
}

/// Values for the states 0, 1, …
fn numbered<T: Scalar>(values: Vec<T>) -> Figures {
    Figures::new(&States::numbered(values.len()), move |k| values[k].to_number())
}

/// The long run of a birth-and-death chain, on its first `count` states.
fn birth_death(chain: processes::BirthDeath, count: usize, exit: Option<Span>, exact: bool) -> Result<Answer> {
    let exact_law = if exact { chain.exact_equilibrium(count)? } else { None };
    let exact_harmonic = if exact { chain.exact_harmonic(count)? } else { None };
    let float_law = if exact_law.is_none() { chain.equilibrium(count)? } else { None };
    let law_is_rounded = exact && float_law.is_some();
    let harmonic_is_rounded = exact && exact_harmonic.is_none();
    let mut answer = Builder::new(chain);
    answer.add("recurrence", |chain| Ok(word(chain.recurrence())));
    if let Some(law) = exact_law {
        answer.constant("tail", Number::from(law.tail));
        answer.constant("truncation_error", Number::from(Fraction::ZERO));
        answer.constant("stationary", numbered(law.leading));
    } else {
        answer.constant("tail", float_law.as_ref().map(|law| Number::Float(law.tail)));
        answer.constant("truncation_error", float_law.as_ref().map(|law| law.error));
        answer.constant("stationary", float_law.map(|law| numbered(law.leading)));
    }
    match exact_harmonic {
        Some(values) => answer.constant("harmonic", numbered(values)),
        None => answer.add("harmonic", move |chain| chain.harmonic(count).map(numbered)),
    }
    if exact {
        let mut rounded = Vec::new();
        if law_is_rounded {
            rounded.extend(["stationary", "tail", "truncation_error"]);
        }
        if harmonic_is_rounded {
            rounded.push("harmonic");
        }
        answer.constant("not_exact", Value::all(rounded));
    }
    if let Some(ends) = exit {
        answer.add("exit", move |chain| chain.exit(ends, exact).map(exit_record));
    }
    answer.draw(|_, answer| {
        let ([law, harmonic], name) = (answer.all(["stationary", "harmonic"])?, "The harmonic function");
        Ok([if let Value::Figures(_) = law {
            pictures::law("The long run", "state", &law, (0.0, 1.0))
        } else {
            pictures::chart(
                name,
                ["state", "value"],
                vec![Series::new("", Style::Line, pictures::counted(&pictures::numbers(&harmonic)))],
            )
        }])
    });
    Ok(answer.finish("BirthDeath", move |chain, answer| {
        let mut page = Page::default();
        say_fate(&mut page, chain.recurrence(), answer)?;
        if let [Value::Figures(law), tail] = answer.all(["stationary", "tail"])? {
            page.say(format!("In the long run, the states after these have at most {tail} of the time."));
            if law_is_rounded {
                page.say("These shares are not exact: no fraction was found for the sum that normalises them, which may be irrational or too long.");
            }
            page.show(Grid::by_state("state", law.states()).column("probability", law));
        } else if let Value::Figures(harmonic) = answer.get("harmonic")? {
            if harmonic_is_rounded {
                page.say("The harmonic function is not exact: its fractions would be too long.");
            }
            page.show(Grid::by_state("state", harmonic.states()).column("harmonic function", harmonic));
        }
        Ok(page)
    }))
}
