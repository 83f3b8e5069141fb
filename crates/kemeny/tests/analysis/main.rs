//! The analyses against independent truth: plain elimination in fractions, closed forms and hand-worked examples.

mod chains;
mod closed_forms;
mod coupling;
mod iteration;
mod mixing;
mod oracle;
mod processes;
mod properties;
mod refusals;
mod variance;
mod worked;

use kemeny::{Figures, Number};

/// The relative error of a finite figure; 0 or infinite for any other.
fn error(got: &Number, want: &Number) -> f64 {
    match (got.to_wide(), want.to_wide()) {
        (Some(got), Some(want)) if !want.is_zero() => ((got - want) / want).abs().to_f64(),
        _ if got == want || (got.is_zero() && want.is_zero()) => 0.0,
        _ => f64::INFINITY,
    }
}

#[track_caller]
fn assert_close(got: &Number, want: &Number, tolerance: f64, what: &str) {
    assert!(error(got, want) <= tolerance, "{what}: {got} is not {:?}", want.to_wide());
}

#[track_caller]
fn assert_all_close(got: &Figures, want: &Figures, tolerance: f64, what: &str) {
    for state in 0..want.len() {
        assert_close(&got.get(state), &want.get(state), tolerance, &format!("{what}[{state}]"));
    }
}

fn texts(figures: &Figures) -> Vec<String> {
    (0..figures.len()).map(|state| figures.get(state).to_string()).collect()
}
