//! Each sampler against its exact kernel, exact values and traps.

use kemeny::mcmc::{
    BinaryTable, Factor, FactorGraph, Graph, HardCore, Knapsack, Moves, Proposal, Samples, Sampling, Scan, Statistic,
    Weights,
};
use kemeny::{Chain, Estimate, Fraction, Number, Scalar, States};

fn seeded(seed: u64) -> Sampling {
    Sampling { seed, ..Sampling::default() }
}

fn recorded() -> Sampling {
    Sampling { chains: Some(8), sweeps: Some(20_000), keep_draws: true, ..seeded(1) }
}

fn is_near(estimate: Estimate, truth: f64) -> bool {
    (estimate.mean - truth).abs() <= 4.0 * estimate.standard_error
}

fn values(label: &str) -> Vec<usize> {
    label.split('_').map(|value| value.parse().unwrap()).collect()
}

#[track_caller]
fn assert_keeps(kernel: &Chain, states: usize, weight: impl Fn(&[usize]) -> Fraction) {
    let weights: Vec<Fraction> = kernel.states().labels().map(|label| weight(&values(&label))).collect();
    let law = kernel.stationary().unwrap().distribution().unwrap();
    let total = Fraction::sum(weights.iter().cloned());
    assert_eq!(kernel.size(), states);
    for (state, weight) in weights.into_iter().enumerate() {
        assert_eq!(law.get(state), Number::from(weight / &total));
    }
}

/// A false alarm has a chance of about one in ten thousand.
#[track_caller]
fn assert_follows(kernel: &Chain, samples: &Samples) {
    let state =
        |draw: &Vec<f64>| kernel.states().find(&draw.iter().map(f64::to_string).collect::<Vec<_>>().join("_")).unwrap();
    let mut counts = vec![vec![0.0; kernel.size()]; kernel.size()];
    let mut pearson = 0.0;
    for pair in samples.draws.iter().flat_map(|draws| draws.windows(2)) {
        counts[state(&pair[0])][state(&pair[1])] += 1.0;
    }
    for (from, row) in counts.iter().enumerate() {
        let expected =
            kernel.transitions(from).map(|(to, chance)| (row[to], chance.to_f64() * row.iter().sum::<f64>()));
        assert_eq!(kernel.transitions(from).map(|(to, _)| row[to]).sum::<f64>(), row.iter().sum::<f64>());
        pearson += expected.map(|(seen, expected)| (seen - expected).powi(2) / expected).sum::<f64>();
    }
    let df = (kernel.transition_count() - kernel.size()) as f64;
    assert!(samples.thinning == 1 && pearson < df + 5.0 * (2.0 * df).sqrt(), "{pearson} on {df}");
}

fn triangle_with_a_tail() -> Graph {
    Graph::new(States::numbered(4), [(0, 1), (1, 2), (2, 0), (2, 3)].into_iter()).unwrap()
}

fn loop_of_three() -> (FactorGraph, impl Fn(&[usize]) -> Fraction) {
    let tables = [[1.0, 2.0, 3.0, 4.0], [2.0, 1.0, 1.0, 3.0], [1.0, 1.0, 5.0, 2.0]];
    let factors: Vec<_> =
        (0..3).map(|at| Factor { variables: vec![at, (at + 1) % 3], table: tables[at].into() }).collect();
    (FactorGraph::new(vec![2; 3], &factors, &[]).unwrap(), move |x: &[usize]| {
        Fraction::from((0..3).map(|at| tables[at][2 * x[at] + x[(at + 1) % 3]] as u32).product::<u32>())
    })
}

#[test]
fn kernels_keep_their_targets_and_samplers_follow_them() {
    let target = Weights::new(
        &States::numbered(3),
        &[1.0, 2.0, 3.0].map(Number::from),
        &Proposal::Matrix(Chain::from_rows(&[[0.5, 0.25, 0.25]; 3]).unwrap()),
    )
    .unwrap();
    assert_keeps(&target.kernel().unwrap(), 3, |state| (state[0] + 1).into());
    assert_follows(&target.kernel().unwrap(), &target.sample(&recorded()).unwrap());

    let fugacity = Fraction::from(7) / Fraction::from(10);
    let (model, weight) = loop_of_three();
    let knapsack = Knapsack::new(&[2, 3, 4].map(Fraction::from), vec![1.0, 2.0, 3.0], &6.into()).unwrap();
    for scan in [Scan::Systematic, Scan::Random] {
        let gas = HardCore::new(triangle_with_a_tail(), fugacity.clone(), scan).unwrap();
        assert_keeps(&gas.kernel().unwrap(), 7, |sites| fugacity.pow(sites.iter().sum::<usize>() as _));
        // Chains that share a word share their random scan too.
        let alone = Sampling { chains: Some(1), sweeps: Some(100_000), ..recorded() };
        assert_follows(&gas.kernel().unwrap(), &gas.sample(&alone, false).unwrap());
        assert_keeps(&model.kernel(scan).unwrap(), 8, &weight);
        assert_follows(&model.kernel(scan).unwrap(), &model.sample(&alone, Some(Moves::Sites), scan).unwrap().samples);
        assert_keeps(&knapsack.kernel(0.0, scan).unwrap(), 6, |_| Fraction::ONE);
        assert_follows(&knapsack.kernel(0.3, scan).unwrap(), &knapsack.sample(0.3, scan, &recorded()).unwrap());
    }
    let table = BinaryTable::new(3, 4, |row, column| [3, 12, 1][row] >> column & 1 == 1).unwrap();
    for switches in [false, true] {
        let kernel = table.kernel(switches).unwrap();
        assert_keeps(&kernel, 12, |_| Fraction::ONE);
        let code = Statistic::Custom(std::sync::Arc::new(|table| {
            Ok(table.cells().zip(0..).map(|(cell, bit)| f64::from(u32::from(cell) << bit)).sum())
        }));
        let mut samples = table.test(&code, switches, &recorded()).unwrap();
        for draw in samples.draws.iter_mut().flatten() {
            *draw = (0..3).map(|row| f64::from(draw[0] as u32 >> (4 * row) & 15)).collect();
        }
        assert_follows(&kernel, &samples);
    }
    assert_eq!(table.count(&seeded(1), false).unwrap().exact, Some(12.into()));
    assert!(is_near(table.count(&seeded(1), true).unwrap().log10, 12f64.log10()));
}

#[test]
fn intervals_cover_the_exact_value() {
    let gas = HardCore::new(triangle_with_a_tail(), 2.into(), Scan::Random).unwrap();
    let model = loop_of_three().0;
    let knapsack = Knapsack::new(&[2, 3, 4].map(Fraction::from), vec![1.0, 2.0, 3.0], &6.into()).unwrap();
    let first = |samples: kemeny::Result<Samples>| samples.unwrap().figures[0].estimate;
    type Run<'a> = &'a dyn Fn(&Sampling) -> Estimate;
    let runs: [(f64, Run); 5] = [
        (24.0 / 17.0, &|run| first(gas.sample(run, false))),
        (24.0 / 17.0, &|run| first(gas.sample(run, true))),
        (39.0 / 79.0, &|run| first(model.sample(run, Some(Moves::Sites), Scan::Systematic).map(|found| found.samples))),
        (39.0 / 79.0, &|run| {
            first(model.sample(run, Some(Moves::Tempering), Scan::Systematic).map(|found| found.samples))
        }),
        (13.0 / 6.0, &|run| {
            first(knapsack.sample(0.0, Scan::Systematic, &Sampling { chains: Some(16), ..run.clone() }))
        }),
    ];
    for (truth, run) in runs {
        let covered = (0..1000)
            .map(|seed| run(&seeded(seed)))
            .filter(|found| (found.mean - truth).abs() <= 1.96 * found.standard_error)
            .count();
        assert!((920..=980).contains(&covered), "{truth}: {covered}");
    }
}

#[test]
fn traps_give_the_right_answer_or_a_failure() {
    let hurried = Sampling { max_time: 0.5, ..seeded(1) };
    // One side has 10 sites and the other 12, so the larger holds nearly all the weight.
    let sides = Graph::new(States::numbered(22), (0..10).flat_map(|a| (10..22).map(move |b| (a, b)))).unwrap();
    let gas = HardCore::new(sides, 100.into(), Scan::Systematic).unwrap();
    assert!(gas.sample(&hurried, false).unwrap_err().to_string().contains("R-hat"));
    assert!(gas.sample(&hurried, true).is_err());

    let cold = FactorGraph::potts(&Graph::grid(5, 5).unwrap(), 2, 3.0, 0.04).unwrap();
    assert!(cold.sample(&hurried, Some(Moves::Sites), Scan::Systematic).is_err());
    let middle = |moves| cold.sample(&seeded(1), moves, Scan::Systematic).unwrap().samples.figures[24].estimate;
    // So cold a grid is nearly always all of one colour, and the field favours the first by 25 times 0.04.
    let exact = middle(None);
    assert!(exact.standard_error == 0.0 && (exact.mean - 1.0 / (1.0 + (-1f64).exp())).abs() < 1e-3);
    assert!(is_near(middle(Some(Moves::Tempering)), exact.mean));
    let split = FactorGraph::new(vec![2; 2], &[Factor { variables: vec![0, 1], table: vec![1.0, 0.0, 0.0, 3.0] }], &[])
        .unwrap();
    assert!(is_near(
        split.sample(&seeded(1), Some(Moves::Tempering), Scan::Systematic).unwrap().samples.figures[0].estimate,
        0.25
    ));
}

#[test]
fn estimated_counts_agree_with_closed_forms() {
    let clique = || Graph::new(States::numbered(30), (0..30).flat_map(|a| (0..a).map(move |b| (a, b)))).unwrap();
    assert!(is_near(
        HardCore::new(clique(), Fraction::ONE, Scan::Systematic).unwrap().count(&seeded(1), false).unwrap().log10,
        31f64.log10()
    ));
    let ways = |k: u32| (0..k).map(|j| f64::from(30 - j) / f64::from(j + 1)).product::<f64>();
    let total: f64 = (0..=30).map(|k| ways(k) * (0.05 * f64::from(435 - k * (30 - k))).exp()).sum();
    assert!(is_near(
        FactorGraph::potts(&clique(), 2, 0.05, 0.0).unwrap().count(&seeded(1)).unwrap().log10,
        total.log10()
    ));
    let powers: Vec<Fraction> = (0..40).map(|bit| (1u64 << bit).into()).collect();
    let knapsack = Knapsack::new(&powers, vec![1.0; 40], &99_999_999_999u64.into()).unwrap();
    assert!(is_near(knapsack.count(&seeded(1), false).unwrap().log10, 11.0));
}
