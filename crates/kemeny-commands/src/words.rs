//! Counts, variants and starts as the words of a sentence.

use kemeny::{Number, Start, States};
use kemeny_report::Value;

/// `1 state`, `2 states`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = if noun.ends_with('s') { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { ending })
}

/// A number of steps in all its digits, where rounding has left them all right.
pub(crate) fn whole(steps: Number) -> Value {
    match steps {
        Number::Float(steps) if steps.to_f64() < 1e12 => Value::Count(steps.to_f64() as u64),
        other => other.into(),
    }
}

/// The name of a variant, as a key's value.
pub(crate) fn word(variant: impl std::fmt::Debug) -> Value {
    format!("{variant:?}").to_lowercase().into()
}

/// A start as the object of a sentence.
pub(crate) fn described(start: &Start, states: &States) -> String {
    match start {
        Start::State(state) => states.describe(&[*state]),
        Start::Law(_) => "the initial distribution".into(),
    }
}
