//! One function for each command.

mod absorb;
mod classes;
mod fit;
mod forecast;
mod hit;
mod intervals;
mod overview;
mod score;
mod simulate;
mod stationary;

pub use absorb::{AbsorbQuestion, absorb};
pub use classes::classes;
pub use fit::fit;
pub use forecast::{ForecastQuestion, forecast};
pub use hit::{HitQuestion, hit};
pub use intervals::{Uncertainty, with_intervals};
pub use overview::analyze;
pub use score::score;
pub use simulate::simulation;
pub use stationary::{StationaryQuestion, stationary};

use kemeny::{Start, States};

/// `1 state`, `2 states`.
fn counted(count: usize, noun: &str) -> String {
    let ending = if noun.ends_with('s') { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { ending })
}

/// A start as the object of a sentence.
fn described(start: &Start, states: &States) -> String {
    match start {
        Start::State(state) => states.describe(&[*state]),
        Start::Law(_) => "the initial distribution".into(),
    }
}
