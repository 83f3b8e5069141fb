//! The intervals and tests of a fit, and the intervals of what follows from it.

use kemeny::fit::{Counts, FitOptions, Intervals, Plan, Posterior};
use kemeny::random::stream;
use kemeny::{Chain, Number, Passage, Result};
use rand::RngExt;

use crate::designs::{self, Design, Rows, walk};
use crate::{LEAST_COVERAGE, MOST_FALSE_ALARMS, failures, shares};

fn covers(lower: &Number, truth: &Number, upper: &Number) -> bool {
    let truth = truth.to_f64();
    lower.to_f64() <= truth * (1.0 + 1e-9) && truth * (1.0 - 1e-9) <= upper.to_f64()
}

#[test]
fn intervals_cover_the_probabilities() {
    let mut failed = Vec::new();
    for design in designs::all() {
        let truth = design.truth().table();
        let size = truth.rows().len();
        let found = shares(3000, |seed| {
            let fit = design.fit(seed);
            let lower = fit.lower();
            let upper = fit.upper();
            let cell = |from: usize, to| {
                Some(covers(&lower.row(from).get(to), &truth.row(from).get(to), &upper.row(from).get(to)))
            };
            [cell(0, 0), cell(0, 1), cell(0, size - 1), cell(seed as usize / size % (size - 1), seed as usize % size)]
        });
        failed.extend(failures(design.name, &["stay", "move", "last", "any"], &found, |share| share >= LEAST_COVERAGE));
    }
    assert!(failed.is_empty(), "{failed:#?}");
}

const FIGURES: [&str; 9] =
    ["one step", "ten steps", "mean time", "variance", "median", "visits", "long run", "entropy rate", "Kemeny"];

/// From the first state to the last.
fn figures(chain: &Chain) -> Result<Vec<Number>> {
    let start = 0.into();
    let last = chain.size() - 1;
    let hitting = chain.hit(&Passage::to([last]))?;
    let outcome = hitting.from_start(&start)?;
    let stationary = chain.stationary()?;
    Ok(vec![
        chain.forecast(&start, 1)?.get(last),
        chain.forecast(&start, 10)?.get(last),
        outcome.mean,
        outcome.variance,
        hitting.quantile(&start, &0.5.into())?,
        chain.hit(&Passage::to([1]).avoiding([last]))?.mean_visits()?.get(0),
        stationary.long_run(&start)?.get(0),
        stationary.entropy_rate(),
        stationary.kemeny_constant()?,
    ])
}

#[test]
fn intervals_cover_the_derived_figures() {
    let mut failed = Vec::new();
    for design in designs::all() {
        let truth = design.truth();
        let runs = if truth.size() > 10 { 150 } else { 500 };
        let truth = figures(&truth).unwrap();
        let found: [f64; 9] = shares(runs, |seed| {
            let chain = design.fit(seed).chain(false).unwrap().chain;
            if chain.dead_ends().next().is_some() {
                return [None; 9];
            }
            let Intervals { lower, upper } =
                Posterior { level: 0.95, draws: 199, seed }.intervals(&chain, figures).unwrap();
            std::array::from_fn(|at| {
                (lower[at] != Number::Undefined).then(|| covers(&lower[at], &truth[at], &upper[at]))
            })
        });
        failed.extend(failures(design.name, &FIGURES, &found, |share| share >= LEAST_COVERAGE));
    }
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn intervals_are_no_wider_than_they_need_be_on_ample_data() {
    let design = Design::new("ample data", designs::mixed(), 20, 50);
    let truth = figures(&design.truth()).unwrap();
    let found = shares(1500, |seed| {
        let fit = design.fit(seed);
        let posterior = Posterior { level: 0.95, draws: 199, seed };
        let Intervals { lower, upper } = posterior.intervals(&fit.chain(false).unwrap().chain, figures).unwrap();
        let entry = covers(&fit.lower().row(0).get(1), &0.3.into(), &fit.upper().row(0).get(1));
        let figure = |at: usize| covers(&lower[at], &truth[at], &upper[at]);
        [entry, figure(2), figure(6)].map(Some)
    });
    let names = ["move", "mean time", "long run"];
    assert_eq!(failures(design.name, &names, &found, |share| (0.93..=0.97).contains(&share)), [""; 0]);
}

#[test]
fn tests_raise_few_false_alarms() {
    let mut failed = Vec::new();
    for design in designs::all().into_iter().chain(designs::for_tests()) {
        let found = shares(1000, |seed| {
            let fit = design.fit(seed);
            let independence = design.name.starts_with("no memory").then(|| fit.independence_test());
            let order = design.is_markov().then(|| fit.order_test());
            let tests = [independence, order, Some(fit.stationarity_test()), Some(fit.homogeneity_test())];
            let [a, b, c, d] = tests.map(|test| Some(test?.unwrap()?.p_value <= 0.05));
            [a, b, c, d, design.is_markov().then(|| !fit.widened().is_empty())]
        });
        let names = ["independence", "order", "stationarity", "homogeneity", "subjects differ"];
        failed.extend(failures(design.name, &names, &found, |share| share <= MOST_FALSE_ALARMS));
    }
    assert!(failed.is_empty(), "{failed:#?}");
}

fn counted(plan: Plan, paths: impl Iterator<Item = Vec<usize>>) -> kemeny::fit::Fit {
    let mut counts = Counts::new(plan).unwrap();
    for path in paths {
        let labels: Vec<String> = path.iter().map(usize::to_string).collect();
        counts.add_labels(labels.iter().map(String::as_str)).unwrap();
    }
    counts.fit(&FitOptions::default()).unwrap()
}

#[test]
fn bic_finds_the_order_of_sparse_and_of_thin_data() {
    let chosen = |rows: &Rows, steps: usize, is_doubled: bool, seed: u64| {
        let path = walk(rows, 0, steps, &mut stream(seed, 0));
        let path = path.into_iter().flat_map(|state| vec![state; 1 + usize::from(is_doubled)]).collect();
        let scores = counted(Plan { max_order: 3, ..Plan::default() }, [path].into_iter()).orders();
        scores.iter().min_by(|a, b| a.bic.total_cmp(&b.bic)).unwrap().order
    };
    let uniform = |size: usize| vec![vec![1.0; size]; size];
    let found = shares(100, |seed| {
        [
            chosen(&designs::ring(50, 0.5, 0.5), 2000, false, seed) == 1,
            chosen(&designs::ring(50, 0.5, 0.5), 300, false, seed) == 1,
            chosen(&designs::sticky(3, 0.02), 1000, false, seed) == 1,
            chosen(&uniform(50), 200, false, seed) == 0,
            chosen(&uniform(50), 3000, false, seed) == 0,
            chosen(&uniform(2), 100, false, seed) == 0,
            chosen(&designs::sticky(5, 1.0), 1000, true, seed) == 2,
        ]
        .map(Some)
    });
    let names = ["ring", "short ring", "sticky", "50 thin", "50 independent", "coin", "second order"];
    assert_eq!(failures("BIC's order", &names, &found, |share| share >= LEAST_COVERAGE), [""; 0]);
}

#[test]
fn ends_are_asked_for_just_where_they_depend_on_the_state() {
    let asks = |rows: Rows, ending: [f64; 3], longest: usize, seed: u64| {
        let random = &mut stream(seed, 0);
        let paths = (0..500).map(|_| {
            let mut path = walk(&rows, 0, longest, random);
            let last = path.iter().position(|&state| random.random_bool(ending[state])).unwrap_or(longest);
            path.truncate(last + 1);
            path
        });
        Some(counted(Plan::default(), paths).needs_ends())
    };
    let fleeting_start = || vec![vec![0.0, 0.5, 0.5], vec![0.0, 0.9, 0.1], vec![0.0, 0.1, 0.9]];
    let found = shares(200, |seed| {
        [
            asks(fleeting_start(), [0.0; 3], 4, seed),
            asks(fleeting_start(), [0.1; 3], 6, seed),
            asks(designs::mixed(), [0.1, 0.15, 0.1], 200, seed),
            asks(designs::mixed(), [0.05, 0.3, 0.05], 200, seed).map(|asks| !asks),
            asks(designs::mixed(), [0.0, 0.0, 0.3], 6, seed).map(|asks| !asks),
        ]
    });
    let names = ["panel", "dropouts", "mild dependence", "missed sixfold", "missed in a panel"];
    assert_eq!(failures("ends", &names, &found, |share| share <= 0.01), [""; 0]);
}
