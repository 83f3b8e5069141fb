//! Fitting and simulation: known answers, and the size and power of the tests.

use kemeny::fit::{Counts, Fit, FitOptions, Plan};
use kemeny::{Chain, Settings, Simulator};

const ROWS: [[f64; 3]; 3] = [[0.5, 0.3, 0.2], [0.25, 0.5, 0.25], [0.3, 0.3, 0.4]];

fn paths(chain: &Chain, count: u64, steps: u64, seed: u64) -> Vec<Vec<usize>> {
    let simulator = Simulator::new(std::slice::from_ref(chain), &0.into(), steps, &[], seed).unwrap();
    (0..count).map(|path| simulator.path(path).collect()).collect()
}

/// Paths go to two groups in turn.
fn fitted(paths: &[Vec<usize>], seed: u64) -> Fit {
    let mut counts = Counts::new(Plan::default()).unwrap();
    for (path, group) in paths.iter().zip(["even", "odd"].into_iter().cycle()) {
        let states: Vec<_> = path.iter().map(|state| Some(counts.state(&state.to_string()))).collect();
        let group = counts.group(group);
        counts.add_sequence(&states, 1.0, Some(group)).unwrap();
    }
    counts.fit(&FitOptions { seed, ..FitOptions::default() }).unwrap()
}

/// The share of runs in which each of independence, order, stationarity and homogeneity is rejected.
fn rejections(runs: u64, data: impl Fn(u64) -> Vec<Vec<usize>>) -> [f64; 4] {
    (0..runs).fold([0.0; 4], |shares, seed| {
        let fit = fitted(&data(seed), seed);
        let tests = [fit.independence_test(), fit.order_test(), fit.stationarity_test(), fit.homogeneity_test()];
        let rejects = tests.map(|test| test.unwrap().is_some_and(|test| test.p_value < 0.05));
        std::array::from_fn(|test| shares[test] + f64::from(u8::from(rejects[test])) / runs as f64)
    })
}

#[test]
fn tests_reject_one_true_null_in_twenty() {
    let chain = Chain::from_rows(&ROWS).unwrap();
    let independent = Chain::from_rows(&[ROWS[0]; 3]).unwrap();
    let shares = rejections(2000, |seed| paths(&chain, 4, 300, seed));
    let first = rejections(2000, |seed| paths(&independent, 4, 300, seed))[0];
    assert!(
        [first, shares[1], shares[2], shares[3]].iter().all(|share| (0.03..=0.07).contains(share)),
        "{first} {shares:?}"
    );
}

#[test]
fn tests_find_gross_violations() {
    let one = Chain::from_rows(&ROWS).unwrap();
    let other = Chain::from_rows(&[ROWS[2], ROWS[0], [0.1, 0.1, 0.8]]).unwrap();
    let pair = |seed| [paths(&one, 1, 400, seed), paths(&other, 1, 400, seed + 1000)].concat();
    let doubled = |seed| vec![paths(&one, 1, 400, seed)[0].iter().flat_map(|&state| [state; 2]).collect()];
    let found = [
        rejections(100, doubled)[0],
        rejections(100, doubled)[1],
        rejections(100, |seed| vec![pair(seed).concat()])[2],
        rejections(100, pair)[3],
    ];
    assert!(found.iter().all(|&share| share >= 0.95), "{found:?}");
}

#[test]
fn the_array_of_triples_counts_as_the_general_way_does() {
    let mut sequence: Vec<i64> =
        paths(&Chain::from_rows(&ROWS).unwrap(), 1, 200_000, 1)[0].iter().map(|&state| state as i64 - 1).collect();
    sequence[777] = 40;
    let mut counts = Counts::new(Plan::default()).unwrap();
    let mut plain = counts.clone();
    counts.add_integers(&sequence, &Settings::default()).unwrap();
    plain.add_labels(sequence.iter().map(i64::to_string).collect::<Vec<_>>().iter().map(String::as_str)).unwrap();
    let [fast, plain] = [counts, plain].map(|counts| counts.fit(&FitOptions::default()).unwrap());
    assert_eq!(format!("{:?}", fast.counts()), format!("{:?}", plain.counts()));
    assert!((fast.orders()[2].aic / plain.orders()[2].aic - 1.0).abs() < 1e-12);
}

#[test]
fn a_path_does_not_depend_on_how_it_is_drawn() {
    let chains = [Chain::from_rows(&ROWS).unwrap(), Chain::from_rows(&[ROWS[2]; 3]).unwrap()];
    let simulator = Simulator::new(&chains, &0.into(), 9, &[], 5).unwrap();
    let mut rows = vec![0; 1000];
    simulator.fill(0, &mut rows).unwrap();
    assert!((0..100).flat_map(|path| simulator.path(path)).eq(rows.into_iter().map(|state| state as usize)));
}

#[test]
fn standard_errors_allow_for_correlation() {
    let sticky = [Chain::from_rows(&[[0.99, 0.01], [0.02, 0.98]]).unwrap()];
    let share = |steps, seed| {
        Simulator::new(&sticky, &0.into(), steps, &[], seed).unwrap().summary(1, None).unwrap().occupation[1]
    };
    let covered = (0..1000)
        .map(|seed| share(20_000, seed))
        .filter(|share| (share.mean - 1.0 / 3.0).abs() < 1.96 * share.standard_error);
    assert!((925..=975).contains(&covered.count()));
    assert!(share(20, 1).standard_error.is_nan());
}
