//! Whether intervals, standard errors and tests keep their promises, by seeded simulation on the designs that break the
//! plain ones. `cargo test --release --test calibration -- --nocapture` prints each figure.

mod designs;
mod fits;
mod simulations;

use rayon::prelude::*;

const LEAST_COVERAGE: f64 = 0.92;
const MOST_FALSE_ALARMS: f64 = 0.08;

/// For each thing that a run can find, the share of the runs in which it held, among those that could tell.
fn shares<const N: usize>(runs: u64, run: impl Fn(u64) -> [Option<bool>; N] + Sync + Send) -> [f64; N] {
    let outcomes: Vec<[Option<bool>; N]> = (0..runs).into_par_iter().map(run).collect();
    std::array::from_fn(|at| {
        let told: Vec<bool> = outcomes.iter().filter_map(|outcome| outcome[at]).collect();
        told.iter().filter(|&&held| held).count() as f64 / told.len() as f64
    })
}

/// Prints a row of shares, and returns those that do not pass. A share that no run could tell is left out.
fn failures(design: &str, names: &[&str], shares: &[f64], passes: impl Fn(f64) -> bool) -> Vec<String> {
    let told = || names.iter().zip(shares).filter(|(_, share)| !share.is_nan());
    let shown = |(name, share): (&&str, &f64)| format!("{name} {share:.3}");
    println!("{design}: {}", told().map(shown).collect::<Vec<_>>().join(", "));
    told().filter(|(_, share)| !passes(**share)).map(|failure| format!("{design}: {}", shown(failure))).collect()
}
