//! The standard errors of simulated pairs, against the solved chain of pairs.

use kemeny::{Chain, Draft, Edge, Meeting, Rules, States};

use crate::chains::parsed;

const SEEDS: u64 = 150;

/// The same chain with enough idle states that its pairs are simulated.
fn padded(chain: &Chain) -> Chain {
    let mut edges: Vec<Edge<f64>> = (chain.size()..401).map(|state| Edge::new(state, state, 1.0)).collect();
    for from in 0..chain.size() {
        edges.extend(chain.table().row(from).entries().map(|(to, chance)| Edge::new(from, to, chance.to_f64())));
    }
    Draft::from_edges(States::numbered(401), edges.into_iter()).unwrap().build(&Rules::default()).unwrap().chain
}

/// For the mean, the chance of being apart at step 3, and that of meeting at step 2: the share of the seeds whose
/// interval holds the truth, and the mean standard error over the truth.
fn calibration(rows: &str) -> [(f64, f64); 3] {
    let figures = |chain: &Chain, seed| {
        let coupling = chain.couple(0, 1, seed).unwrap();
        [coupling.mean().unwrap(), coupling.apart(3).unwrap(), coupling.law(2).unwrap().remove(2)]
    };
    let chain = parsed::<f64>(rows);
    let large = padded(&chain);
    let truths = figures(&chain, 0);
    let mut results = [(0.0, 0.0); 3];
    for seed in 0..SEEDS {
        for ((found, truth), (covered, width)) in figures(&large, seed).iter().zip(&truths).zip(&mut results) {
            let (Meeting::Estimated(found), Meeting::Solved(truth)) = (found, truth) else { panic!("{found:?}") };
            *covered += f64::from((found.mean - truth.to_f64()).abs() <= 1.96 * found.standard_error) / SEEDS as f64;
            *width += found.standard_error / truth.to_f64() / SEEDS as f64;
        }
    }
    results
}

#[test]
fn intervals_cover_the_truth_and_are_narrow() {
    let plain = ".5 .3 .2; .2 .5 .3; .3 .2 .5";
    let with_a_trap_that_is_never_entered = ".6 .4 1e-30; .3 .7 0; 1e-9 0 .999999999";
    for rows in [plain, with_a_trap_that_is_never_entered] {
        let results = calibration(rows);
        assert!(results.iter().all(|&(covered, width)| covered >= 0.92 && width < 0.03), "{rows}: {results:?}");
    }
}

#[test]
fn the_interval_of_the_mean_allows_for_a_rare_long_wait() {
    // About 0.2, 1 and 4 of the 10,000 pairs are held up for 2,000 steps.
    for rows in [
        ".5 .49999 .00001; .5 .5 0; .0005 0 .9995",
        ".5 .49995 .00005; .5 .5 0; .0005 0 .9995",
        ".5 .4998 .0002; .5 .5 0; .0005 0 .9995",
    ] {
        let [(covered, _), ..] = calibration(rows);
        assert!(covered >= 0.92, "{rows}: {covered}");
    }
}

#[test]
fn no_mean_is_estimated_where_a_rare_pair_never_meets() {
    let chain = parsed::<f64>("0 0 .999999999 1e-9; 0 0 1 0; 0 0 1 0; 0 0 0 1");
    assert_eq!(chain.couple(0, 1, 1).unwrap().mean().unwrap(), Meeting::Solved(f64::INFINITY.into()));
    assert_eq!(padded(&chain).couple(0, 1, 1).unwrap().mean().unwrap(), Meeting::Unknown);
}

#[test]
fn the_interval_of_a_rare_share_covers_it() {
    // About 3 of the 10,000 pairs are still apart at step 3.
    let [_, (covered, _), _] = calibration(".9655 .0345; .9655 .0345");
    assert!(covered >= 0.92, "{covered}");
}
