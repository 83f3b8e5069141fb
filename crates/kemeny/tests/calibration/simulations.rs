//! The standard errors of a simulation's summary.

use kemeny::{Chain, Estimate, Number, Passage, Simulator, Summary};

use crate::designs::{Rows, ring, sticky};
use crate::{LEAST_COVERAGE, failures, shares};

const RUNS: u64 = 600;

fn covers(estimate: Estimate, truth: f64) -> Option<bool> {
    (!estimate.standard_error.is_nan()).then(|| (estimate.mean - truth).abs() <= 1.96 * estimate.standard_error + 1e-12)
}

/// Each state's reward is its number.
fn summary(chains: &[Chain], (paths, steps): (u64, u64), until: &[usize], seed: u64) -> Summary {
    let rewards: Vec<Number> = (0..chains[0].size()).map(|state| (state as f64).into()).collect();
    Simulator::new(chains, &0.into(), steps, until, seed).unwrap().summary(paths, Some(&rewards)).unwrap()
}

/// The coverage of the first and the last state's share, and of the reward.
fn coverage(name: &str, chains: &[Chain], run: (u64, u64), truth: &[f64]) -> Vec<String> {
    let last = truth.len() - 1;
    let reward = (0..).zip(truth).map(|(state, share)| f64::from(state) * share).sum();
    let found = shares(RUNS, |seed| {
        let Summary { occupation, mean_reward, .. } = summary(chains, run, &[], seed);
        [covers(occupation[0], truth[0]), covers(occupation[last], truth[last]), covers(mean_reward.unwrap(), reward)]
    });
    assert!(!found[0].is_nan(), "{name} gives no errors");
    failures(name, &["first", "last", "reward"], &found, |share| share >= LEAST_COVERAGE)
}

fn chain(rows: &Rows) -> Chain {
    Chain::from_rows(rows).unwrap()
}

/// Two states that mix at once, and a third that is seldom entered and slowly left.
fn trap(entering: f64, leaving: f64) -> Rows {
    vec![vec![0.5, 0.5 - entering, entering], vec![0.5, 0.5, 0.0], vec![leaving, 0.0, 1.0 - leaving]]
}

fn two_ends(last: f64) -> Rows {
    vec![vec![0.0, 1.0 - last, last], vec![0.0, 1.0, 0.0], vec![0.0, 0.0, 1.0]]
}

#[test]
fn errors_of_few_paths_cover_the_long_run() {
    let mut failed = Vec::new();
    for (name, rows, run) in [
        ("sticky", sticky(3, 0.02), (1, 20_000)),
        ("barely long enough", sticky(2, 0.01), (1, 600)),
        ("three paths", sticky(3, 0.02), (3, 2000)),
        ("a trap, often missed", trap(1e-4, 2e-3), (1, 10_000)),
        ("periodic", ring(6, 0.5, 0.5), (1, 1000)),
        ("absorbed", vec![vec![0.9, 0.1], vec![0.0, 1.0]], (1, 1000)),
        ("400 states", sticky(400, 0.5), (1, 20_000)),
    ] {
        let truth = chain(&rows).stationary().unwrap().distribution().unwrap().to_vec();
        failed.extend(coverage(name, &[chain(&rows)], run, &truth));
    }
    failed.extend(coverage(
        "two chains in turn",
        &[chain(&sticky(3, 0.01)), chain(&sticky(3, 0.1))],
        (1, 5000),
        &[1.0 / 3.0; 3],
    ));
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn a_path_that_cannot_be_typical_has_no_errors() {
    let mut wells = vec![vec![0.0; 4]; 4];
    for (from, row) in wells.iter_mut().enumerate() {
        row[from] = 0.5 - 1e-7;
        row[from ^ 1] = 0.5;
        row[from ^ 2] = 1e-7;
    }
    for (rows, reason) in
        [(two_ends(0.5), "several closed classes"), (wells, "too short"), (ring(400, 0.5, 0.5), "too short")]
    {
        let summary = summary(&[chain(&rows)], (1, 10_000), &[], 1);
        assert!(summary.no_errors_because.unwrap().contains(reason));
        assert!(summary.occupation.iter().chain(&summary.mean_reward).all(|share| share.standard_error.is_nan()));
    }
}

#[test]
fn errors_of_many_paths_cover_the_mean_over_their_steps() {
    let mut failed = Vec::new();
    for (name, rows, (paths, steps)) in [
        ("32 paths", sticky(3, 0.05), (32, 50)),
        ("1,000 paths", sticky(3, 0.05), (1000, 10)),
        ("two ends", two_ends(0.5), (40, 20)),
        ("an end that 1 path reaches", two_ends(0.01), (100, 20)),
        ("an end that 4 paths reach", two_ends(0.04), (100, 20)),
        ("a trap that 2 paths enter", trap(4e-4, 0.02), (50, 200)),
    ] {
        let chain = chain(&rows);
        let mut truth = vec![0.0; rows.len()];
        for step in 0..=steps {
            let law = chain.forecast(&0.into(), step).unwrap().to_vec();
            for (share, chance) in truth.iter_mut().zip(law) {
                *share += chance / (steps + 1) as f64;
            }
        }
        failed.extend(coverage(name, &[chain], (paths, steps), &truth));
    }
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn errors_cover_the_figures_of_paths_that_stop() {
    let detour = vec![vec![0.48, 0.02, 0.5], vec![0.0, 0.99, 0.01], vec![0.0, 0.0, 1.0]];
    let gradual = vec![vec![0.7, 0.2, 0.1], vec![0.2, 0.7, 0.1], vec![0.0, 0.0, 1.0]];
    let mut failed = Vec::new();
    for (name, rows, paths) in
        [("10 paths that stop", &gradual, 10), ("300 that stop", &gradual, 300), ("a rare detour", &detour, 50)]
    {
        let chains = [chain(rows)];
        let mean = chains[0].hit(&Passage::to([2])).unwrap().mean().unwrap().get(0).to_f64();
        let by_step_20 = chains[0].forecast(&0.into(), 20).unwrap().get(2).to_f64();
        let visits = chains[0].absorb().unwrap().visits(&0.into()).unwrap().get(1).to_f64();
        let found = shares(RUNS, |seed| {
            let whole = summary(&chains, (paths, 100_000), &[2], seed);
            let cut = summary(&chains, (paths, 20), &[2], seed);
            [
                covers(whole.stopping_time.unwrap(), mean),
                covers(whole.occupation[1], visits / (mean + 1.0)),
                covers(cut.stopped.unwrap(), by_step_20),
            ]
        });
        failed.extend(failures(name, &["time", "share", "stopped"], &found, |share| share >= LEAST_COVERAGE));
    }
    assert!(failed.is_empty(), "{failed:#?}");
}
