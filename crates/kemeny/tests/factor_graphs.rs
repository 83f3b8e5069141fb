//! Factor graphs against enumeration and closed forms.

use std::time::Instant;

use kemeny::mcmc::{Factor, FactorGraph, Graph, Marginals, Moves, Samples, Sampling, Scan};
use kemeny::random::{Random, stream};
use kemeny::{Fraction, Result, States, Wide};
use rand::RngExt;
use rand::seq::SliceRandom;

fn seeded(seed: u64) -> Sampling {
    Sampling { seed, ..Sampling::default() }
}

fn sample(model: &FactorGraph, sampling: &Sampling, moves: Option<Moves>) -> Result<Samples> {
    Ok(model.sample(sampling, moves, Scan::Systematic)?.samples)
}

fn exact_marginals(model: &FactorGraph) -> Vec<f64> {
    let Marginals { samples, moves } = model.sample(&seeded(0), None, Scan::Systematic).unwrap();
    assert_eq!(moves, Moves::Exact);
    assert!(samples.figures.iter().all(|figure| figure.estimate.standard_error == 0.0));
    samples.figures.iter().map(|figure| figure.estimate.mean).collect()
}

fn exact_log10(model: &FactorGraph) -> f64 {
    let log10 = model.count(&seeded(0)).unwrap().log10;
    assert_eq!(log10.standard_error, 0.0);
    log10.mean
}

#[track_caller]
fn assert_close(found: f64, truth: f64) {
    assert!((found - truth).abs() <= 1e-11 * truth.abs(), "{found} is not {truth}");
}

fn factor(variables: &[usize], table: &[f64]) -> Factor<f64> {
    Factor { variables: variables.into(), table: table.into() }
}

/// The total weight of the states in which each variable has each value, by listing them all.
fn enumerate(sizes: &[usize], factors: &[Factor<f64>], evidence: &[(usize, usize)]) -> Vec<Vec<Wide>> {
    let mut weights: Vec<_> = sizes.iter().map(|&size| vec![Wide::ZERO; size]).collect();
    for mut code in 0..sizes.iter().product() {
        let mut values = Vec::new();
        for size in sizes {
            values.push(code % size);
            code /= size;
        }
        if evidence.iter().any(|&(variable, value)| values[variable] != value) {
            continue;
        }
        let mut weight = Wide::ONE;
        for Factor { variables, table } in factors {
            weight = weight * table[variables.iter().fold(0, |index, &own| index * sizes[own] + values[own])].into();
        }
        for (weights, value) in weights.iter_mut().zip(values) {
            weights[value] += weight;
        }
    }
    weights
}

fn random_factors(sizes: &[usize], count: usize, zeros: f64, decades: f64, random: &mut Random) -> Vec<Factor<f64>> {
    let mut factors = Vec::new();
    for _ in 0..count {
        let mut variables: Vec<usize> = (0..sizes.len()).collect();
        variables.shuffle(random);
        variables.truncate(random.random_range(0..=4));
        let entries = variables.iter().map(|&variable| sizes[variable]).product();
        let mut weight =
            |_| if random.random_bool(zeros) { 0.0 } else { 10f64.powf(random.random_range(-decades..decades)) };
        factors.push(Factor { table: (0..entries).map(&mut weight).collect(), variables });
    }
    factors
}

/// Returns whether the model has any state.
fn assert_agrees_with_enumeration(sizes: &[usize], factors: &[Factor<f64>], evidence: &[(usize, usize)]) -> bool {
    let model = FactorGraph::new(sizes.into(), factors, evidence).unwrap();
    let weights = enumerate(sizes, factors, evidence);
    let total = weights[0].iter().fold(Wide::ZERO, |total, &weight| total + weight);
    if total.is_zero() {
        assert_eq!(exact_log10(&model), f64::NEG_INFINITY);
        assert!(sample(&model, &seeded(0), None).unwrap_err().to_string().contains("no state is possible"));
        return false;
    }
    let (digits, exponent) = total.scientific();
    assert!((exact_log10(&model) - digits.log10() - exponent as f64).abs() < 1e-11);
    let figures = sample(&model, &seeded(0), None).unwrap().figures;
    assert_eq!(figures.len(), sizes.iter().sum());
    for (figure, &weight) in figures.iter().zip(weights.iter().flatten()) {
        let truth = (weight / total).to_f64();
        if weight.is_zero() || truth.is_normal() {
            assert_close(figure.estimate.mean, truth);
            assert_eq!(figure.estimate.standard_error, 0.0);
        } else {
            assert!(figure.estimate.standard_error > (figure.estimate.mean - truth).abs());
        }
    }
    true
}

#[test]
fn marginals_and_counts_agree_with_enumeration() {
    let mut possible = 0;
    for seed in 0..300 {
        let random = &mut stream(seed, 0);
        let sizes: Vec<usize> = (0..7).map(|_| random.random_range(1..=4)).collect();
        let zeros = [0.0, 0.1, 0.3][seed as usize % 3];
        let decades = [1.0, 20.0, 60.0, 300.0][seed as usize % 4];
        let factors = random_factors(&sizes, 8, zeros, decades, random);
        let evidence = [(0, sizes[0] - 1), (3, 0)];
        possible += usize::from(assert_agrees_with_enumeration(&sizes, &factors, &evidence[..seed as usize % 5 / 2]));
    }
    assert!((150..290).contains(&possible), "{possible}");

    // These tables span many blocks.
    let sizes = [2, 3, 2, 2, 3, 2, 2, 2, 5, 2, 2, 2, 2, 2];
    assert!(assert_agrees_with_enumeration(&sizes, &random_factors(&sizes, 90, 0.0, 1.0, &mut stream(1, 1)), &[]));
}

#[test]
fn chains_and_draws_are_still_sampled_when_asked_for() {
    let model = FactorGraph::new(vec![3, 2], &[factor(&[0, 1], &[0.0, 0.0, 1.0, 2.0, 3.0, 4.0])], &[]).unwrap();
    let runs = [
        (Sampling { chains: Some(4), ..seeded(1) }, None),
        (Sampling { sweeps: Some(500), ..seeded(1) }, None),
        (Sampling { keep_draws: true, ..seeded(1) }, None),
        (seeded(1), Some(Moves::Block)),
    ];
    for (sampling, moves) in runs {
        let samples = sample(&model, &sampling, moves).unwrap();
        let estimate = samples.figures[2].estimate;
        assert!(estimate.standard_error > 0.0 && (estimate.mean - 0.7).abs() < 4.0 * estimate.standard_error);
        assert!(samples.draws.iter().flatten().all(|draw| draw[0] >= 1.0));
    }
}

/// Ising's model with a coupling of ±`strength` on each link, where the signs come from flipping random sites. That
/// leaves the partition function as it is. The sites are numbered at random, among `isolated` more variables.
fn disguised_lattice(side: usize, strength: f64, isolated: usize) -> FactorGraph {
    let random = &mut stream(1, 0);
    let mut numbers: Vec<usize> = (0..side * side + isolated).collect();
    numbers.shuffle(random);
    let flips: Vec<bool> = numbers.iter().map(|_| random.random_bool(0.5)).collect();
    let link = |(a, b): (usize, usize)| {
        let same = if flips[a] == flips[b] { strength.exp() } else { (-strength).exp() };
        factor(&[numbers[a], numbers[b]], &[same, 1.0 / same, 1.0 / same, same])
    };
    let factors: Vec<_> = Graph::grid(side, side).unwrap().links().map(link).collect();
    FactorGraph::new(vec![2; numbers.len()], &factors, &[]).unwrap()
}

#[test]
fn a_wide_lattice_is_counted_however_it_is_numbered() {
    // At high temperature the sum is over closed polygons: squares, and then dominoes. The rest add under 1e-12.
    let strength = 0.01f64;
    let polygons = 361.0 * strength.tanh().powi(4) + 684.0 * strength.tanh().powi(6);
    let log = 800.0 * 2f64.ln() + 760.0 * strength.cosh().ln() + polygons;
    assert!((exact_log10(&disguised_lattice(20, strength, 400)) - log / 10f64.ln()).abs() < 1e-11);
}

#[test]
fn evidence_and_zeros_untangle_a_model() {
    // All 60 variables are linked, but the evidence forces the first 57 to be 1, one after another.
    let mut factors: Vec<_> = (1..57).map(|next| factor(&[next - 1, next], &[1.0, 1.0, 0.0, 1.0])).collect();
    for first in 0..60 {
        factors.extend((0..first).map(|second| factor(&[first, second], &[1.0, 1.0, 1.0, 1.01])));
    }
    let model = FactorGraph::new(vec![2; 60], &factors, &[(0, 1)]).unwrap();
    let weight = |ones: i32| 1.01f64.powi(57 * ones + ones * (ones - 1) / 2);
    let total = weight(0) + 3.0 * weight(1) + 3.0 * weight(2) + weight(3);
    let marginals = exact_marginals(&model);
    assert_eq!(marginals[112..114], [0.0, 1.0]);
    assert_close(marginals[119], (weight(1) + 2.0 * weight(2) + weight(3)) / total);
}

#[test]
fn weights_beyond_doubles_keep_their_digits() {
    let pair = Graph::grid(1, 2).unwrap();
    assert_close(exact_log10(&FactorGraph::potts(&pair, 1, -1000.0, 0.0).unwrap()), -1000.0 / 10f64.ln());
    assert_close(exact_marginals(&FactorGraph::potts(&pair, 2, 1000.0, 0.5).unwrap())[0], 1.0 / (1.0 + (-1f64).exp()));

    // The hub's two values are each 1e-3000 times as likely as the other, by half of the leaves.
    let tables = [[1.0, 2.0, 1e-3, 2e-3], [1e-3, 2e-3, 1.0, 2.0]];
    let star: Vec<_> = (1..=2000).map(|leaf| factor(&[0, leaf], &tables[leaf % 2])).collect();
    let marginals = exact_marginals(&FactorGraph::new(vec![2; 2001], &star, &[]).unwrap());
    assert_close(marginals[0], 0.5);
    assert_close(marginals[3], 2.0 / 3.0);
}

#[test]
fn proper_colourings_are_counted_exactly() {
    let cycle = Graph::new(States::numbered(9), (0..9).map(|site| (site, (site + 1) % 9))).unwrap();
    let count = FactorGraph::potts(&cycle, 4, f64::NEG_INFINITY, 0.0).unwrap().count(&seeded(0)).unwrap();
    assert_eq!(count.exact, Some(Fraction::from(3u32.pow(9) - 3)));
}

/// Each of 20 variables has one value of weight 0.004 among ten, and each pair that has those values gains `gain`.
/// The rare value differs from one variable to the next. Returns the model and its decimal log-count.
fn narrow_mode(gain: f64) -> (FactorGraph, f64) {
    let rare = |variable: usize| 7 * variable % 10;
    let table = |length: usize, place: usize, weight: f64| {
        (0..length).map(|index| if index == place { weight } else { 1.0 }).collect::<Vec<_>>()
    };
    let mut factors = Vec::new();
    for first in 0..20 {
        factors.push(factor(&[first], &table(10, rare(first), 0.004)));
        for second in 0..first {
            factors.push(factor(&[first, second], &table(100, 10 * rare(first) + rare(second), gain)));
        }
    }
    let mut total = 0.0;
    let mut ways = 1.0;
    for count in 0..=20 {
        total += ways * 0.004f64.powi(count) * 9f64.powi(20 - count) * gain.powi(count * (count - 1) / 2);
        ways *= f64::from(20 - count) / f64::from(count + 1);
    }
    (FactorGraph::new(vec![10; 20], &factors, &[]).unwrap(), total.log10())
}

#[test]
fn a_narrow_mode_is_not_passed_over() {
    // The mode holds nearly all the weight at the first gain, and about a third of it at the second.
    for gain in [2.5, 2.245] {
        let (model, _) = narrow_mode(gain);
        let error = model.count(&seeded(1)).unwrap_err();
        assert!(error.to_string().contains("a mode that annealing"), "{error}");
        for moves in [Moves::Sites, Moves::Tempering] {
            let samples = sample(&model, &Sampling { sweeps: Some(200), ..seeded(1) }, Some(moves)).unwrap();
            assert!(!samples.converged && samples.figures[0].r_hat > 1.3);
        }
    }
    let (model, truth) = narrow_mode(1.5);
    let log10 = model.count(&seeded(1)).unwrap().log10;
    assert!((log10.mean - truth).abs() < 4.0 * log10.standard_error);
}

#[test]
fn tempering_knows_its_own_error() {
    let model = FactorGraph::potts(&Graph::grid(4, 4).unwrap(), 2, 2.0, 0.03).unwrap();
    let truth = exact_marginals(&model)[0];
    let mut squares = 0.0;
    for seed in 0..30 {
        let estimate = sample(&model, &seeded(seed), Some(Moves::Tempering)).unwrap().figures[0].estimate;
        squares += ((estimate.mean - truth) / estimate.standard_error).powi(2);
    }
    assert!((squares / 30.0).sqrt() < 1.25, "{}", (squares / 30.0).sqrt());
}

#[test]
fn a_kernel_shows_that_its_sampler_is_reducible() {
    let factors = [factor(&[0, 1], &[1.0, 0.0, 0.0, 3.0])];
    let kernel = FactorGraph::new(vec![2, 2, 3], &factors, &[(2, 2)]).unwrap().kernel(Scan::Systematic).unwrap();
    assert_eq!(kernel.states().labels().collect::<Vec<_>>(), ["0_0_2", "1_1_2"]);
    assert!((0..2).all(|state| kernel.transitions(state).map(|(to, _)| to).eq([state])));
}

#[test]
fn the_time_limit_holds_at_every_stage() {
    for (side, max_time) in [(17, 0.001), (150, 0.05), (60, 0.5)] {
        let model = disguised_lattice(side, 1.0, 0);
        let hurried = Sampling { max_time, ..seeded(1) };
        let start = Instant::now();
        assert!(model.count(&hurried).unwrap_err().to_string().contains("`max_time`"));
        assert!(sample(&model, &hurried, None).unwrap_err().to_string().contains("`max_time`"));
        assert!(start.elapsed().as_secs_f64() < 2.0 * max_time + 3.0);
    }
}

#[test]
fn threads_do_not_change_the_figures() {
    let model = FactorGraph::potts(&Graph::grid(9, 9).unwrap(), 3, 0.7, 0.1).unwrap();
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let fixed = Sampling { sweeps: Some(50), ..seeded(1) };
        pool.install(|| (exact_marginals(&model), sample(&model, &fixed, Some(Moves::Tempering)).unwrap().trace))
    };
    assert_eq!(on_threads(1), on_threads(3));
}
