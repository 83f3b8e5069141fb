//! One function for each command.

mod absorb;
mod check;
mod classes;
mod couple;
mod density;
mod fit;
mod fit_page;
mod fitted;
mod forecast;
mod hit;
mod intervals;
mod martingale;
mod mixing;
mod models;
mod overview;
mod price;
mod processes;
mod sampling;
mod score;
mod simulate;
mod stationary;
mod units;

pub use absorb::{AbsorbQuestion, absorb};
pub use check::check;
pub use classes::{classes, drawing};
pub use couple::{CoupleQuestion, couple};
pub use density::DensityQuestion;
pub use fit::fit;
pub use forecast::{ForecastQuestion, forecast};
pub use hit::{HitQuestion, hit};
pub use intervals::{Share, Uncertainty, forecast_with_intervals, with_intervals};
pub use martingale::martingale;
pub use mixing::{MixingQuestion, deck_mixing, distance, mixing};
pub use models::models;
pub use overview::analyze;
pub use price::{Factors, PriceQuestion, price};
pub use processes::{WalkQuestion, birth_death, branching, integral, walk};
pub use sampling::{Instance, Sampled, count, rasch, samples};
pub use score::score;
pub use simulate::simulation;
pub use stationary::{StationaryQuestion, stationary};

use kemeny::{Number, Start, States};

use crate::Value;

/// `1 state`, `2 states`.
fn counted(count: usize, noun: &str) -> String {
    let ending = if noun.ends_with('s') { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { ending })
}

/// A number of steps in all its digits, where rounding has left them all right.
fn whole(steps: Number) -> Value {
    match steps {
        Number::Float(steps) if steps.to_f64() < 1e12 => Value::Count(steps.to_f64() as u64),
        other => other.into(),
    }
}

/// The name of a variant, as a key's value.
fn word(variant: impl std::fmt::Debug) -> Value {
    format!("{variant:?}").to_lowercase().into()
}

/// A start as the object of a sentence.
fn described(start: &Start, states: &States) -> String {
    match start {
        Start::State(state) => states.describe(&[*state]),
        Start::Law(_) => "the initial distribution".into(),
    }
}
