//! Targets that fool plain samplers, with known answers. A run may refuse, but one that answers must be within its error.
//!
//! `SEEDS=30 cargo test --release --test gallery -- --nocapture` prints the whole table.

use kemeny::mcmc::{BinaryTable, Knapsack, Metropolis, Sampling, Scan, Statistic, Target, diagnose, rasch};
use kemeny::random::{Random, stream};
use kemeny::{Estimate, Fraction, Result, Settings};
use rand::RngExt;
use rand_distr::StandardNormal;

/// A random walk on a line.
struct Line {
    log_density: fn(f64) -> f64,
    figure: fn(f64) -> f64,
    step: f64,
}

impl Target for Line {
    type State = f64;

    fn log_weight(&self, x: &f64) -> Result<f64> {
        Ok((self.log_density)(*x))
    }

    fn propose(&self, x: &f64, random: &mut Random) -> Result<(f64, f64)> {
        Ok((x + self.step * random.sample::<f64, _>(StandardNormal), 0.0))
    }

    fn observe(&self, x: &f64) -> Result<Vec<f64>> {
        Ok(vec![(self.figure)(*x)])
    }
}

impl Line {
    fn run(&self, starts: [f64; 4], betas: &[f64], sampling: &Sampling) -> Result<Estimate> {
        let samples = sampling.run(8, 1, |chain, _, _| Metropolis::new(self, vec![starts[chain % 4]], betas))?;
        Ok(samples.figures[0].estimate)
    }
}

fn normal(x: f64) -> f64 {
    -x * x / 2.0
}

/// Three quarters of the mass lie at −8, and the rest at 8.
fn two_wells(x: f64) -> f64 {
    (normal(x - 8.0).exp() + 3.0 * normal(x + 8.0).exp()).ln()
}

/// Half of the mass lies within a few hundredths of 3.
fn narrow_mode(x: f64) -> f64 {
    (normal(x).exp() + 100.0 * normal(100.0 * (x - 3.0)).exp()).ln()
}

/// Pairs of rows that share both their ones, so that nearly any other table has a smaller S².
fn paired_rows() -> BinaryTable {
    BinaryTable::new(200, 200, |row, column| row / 2 == column / 2).unwrap()
}

/// The heavy item alone is worth 300, and all the light ones 20. Weights are uneven so that no table of sums is cheap.
fn one_heavy_item() -> Knapsack {
    let light = (0..200u64).map(|item| Fraction::from(1_000_000 + item * item * item % 99_991));
    let weights: Vec<Fraction> = light.chain([230_000_000.into()]).collect();
    Knapsack::new(&weights, [vec![0.1; 200], vec![300.0]].concat(), &230_000_000.into()).unwrap()
}

/// Two items are together worth 380. Any of 60 others is worth 200, and then leaves room only for light ones.
fn a_hidden_pair() -> Knapsack {
    let light = (0..100u64).map(|item| (40_000 + item * item * item % 9_973, 0.2));
    let heavy = (0..60).map(|item| (51_000_000 + item, 200.0));
    let (weights, values): (Vec<u64>, Vec<f64>) = light.chain(heavy).chain([(50_000_000, 190.0); 2]).unzip();
    Knapsack::new(&weights.into_iter().map(Fraction::from).collect::<Vec<_>>(), values, &100_000_000.into()).unwrap()
}

type Run = Box<dyn Fn(&Sampling) -> Result<Estimate>>;

/// Each target's name, its answer, whether it must be answered, and its run.
fn gallery() -> Vec<(&'static str, f64, bool, Run)> {
    let on_line = |log_density, figure, step, starts, betas: &'static [f64]| -> Run {
        Box::new(move |sampling| Line { log_density, figure, step }.run(starts, betas, sampling))
    };
    let wide = [-8.0, -1.0, 1.0, 8.0];
    let itself: fn(f64) -> f64 = |x| x;
    let student: fn(f64) -> f64 = |x| -2.0 * (x * x / 3.0).ln_1p();
    let cauchy: fn(f64) -> f64 = |x| -(x * x).ln_1p();
    let switches = |sampling: &Sampling| Ok(paired_rows().test(&Statistic::S2, true, sampling)?.figures[0].estimate);
    let heavy = |sampling: &Sampling| Ok(one_heavy_item().sample(1.0, Scan::Systematic, sampling)?.figures[0].estimate);
    let pair = |sampling: &Sampling| Ok(a_hidden_pair().sample(1.0, Scan::Systematic, sampling)?.figures[0].estimate);
    vec![
        ("two wells", -4.0, false, on_line(two_wells, itself, 1.0, wide, &[1.0])),
        ("two wells, tempered", -4.0, true, on_line(two_wells, itself, 3.0, wide, &[1.0, 0.3, 0.1, 0.03])),
        ("a narrow mode", 1.5, true, on_line(narrow_mode, itself, 2.0, wide, &[1.0])),
        ("P(x > 3)", 1.349898e-3, true, on_line(normal, |x| f64::from(x > 3.0), 2.4, wide, &[1.0])),
        ("P(x > 3.5)", 2.326291e-4, true, on_line(normal, |x| f64::from(x > 3.5), 2.4, wide, &[1.0])),
        ("P(x > 4.5)", 3.397673e-6, false, on_line(normal, |x| f64::from(x > 4.5), 2.4, wide, &[1.0])),
        ("a rare gain", 4.431848e-3, true, on_line(normal, |x| if x > 3.0 { x } else { 0.0 }, 2.4, wide, &[1.0])),
        ("a stuck proposal", 0.5, false, on_line(normal, |x| f64::from(x > 0.0), 1e12, [0.5, 1.0, 1.5, 2.0], &[1.0])),
        ("stuck at one start", 0.5, false, on_line(normal, |x| f64::from(x > 0.0), 1e12, [1.0; 4], &[1.0])),
        ("a heavy tail", 0.0, true, on_line(student, itself, 3.0, wide, &[1.0])),
        ("no mean", f64::INFINITY, false, on_line(cauchy, f64::abs, 3.0, wide, &[1.0])),
        ("a sparse table by switches", 0.0, false, Box::new(switches)),
        ("one heavy item", 300.0, false, Box::new(heavy)),
        ("a hidden pair of items", 380.0, false, Box::new(pair)),
    ]
}

#[test]
fn runs_that_answer_are_within_their_errors() {
    let seeds: Option<u64> = std::env::var("SEEDS").ok().map(|seeds| seeds.parse().unwrap());
    let mut failed = Vec::new();
    for (name, truth, must_answer, run) in gallery() {
        // A run that cannot pass takes all its time, so it gets little, and fewer seeds.
        let max_time = if must_answer { 120.0 } else { 2.0 };
        let seeds = seeds.unwrap_or(if must_answer { 30 } else { 2 });
        let answers = (0..seeds).filter_map(|seed| run(&Sampling { seed, max_time, ..Sampling::default() }).ok());
        let errors: Vec<f64> = answers.map(|found| (found.mean - truth) / found.standard_error).collect();
        let size = (errors.iter().fold(0.0, |sum, error| sum + error * error) / errors.len().max(1) as f64).sqrt();
        let refused = seeds - errors.len() as u64;
        println!("{name}: {refused} of {seeds} refuse; root mean square of error over standard error {size:.2}");
        if !(..=1.25).contains(&size) || (must_answer && refused > 0) {
            failed.push(name);
        }
    }
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
fn the_verdict_is_that_of_diagnose() {
    let line = Line { log_density: normal, figure: |x| x, step: 2.4 };
    let sampling = Sampling { sweeps: Some(2000), ..Sampling::default() };
    let samples = sampling.run(4, 1, |chain, _, _| Metropolis::new(&line, vec![chain as f64], &[1.0])).unwrap();
    let diagnostics = diagnose(&samples.trace).unwrap();
    assert_eq!((samples.thinning, samples.figures[0].r_hat), (1, diagnostics.r_hat));
    assert!((samples.figures[0].ess / diagnostics.ess_mean - 1.0).abs() < 1e-12);
    assert!(diagnose(&[vec![0.0, 1.0, f64::NAN, 2.0]]).is_err());
}

#[test]
fn a_time_limit_ends_fixed_sweeps_only_if_asked_to() {
    let line = Line { log_density: normal, figure: |x| x, step: 2.4 };
    let sampling = Sampling { sweeps: Some(20_000), max_time: 1e-6, ..Sampling::default() };
    assert!(line.run([0.0; 4], &[1.0], &sampling).is_ok());
    assert!(line.run([0.0; 4], &[1.0], &Sampling { limits_sweeps: true, ..sampling }).is_err());
    let brief = Sampling { max_time: 1e-9, ..Sampling::default() };
    assert!(a_hidden_pair().solve(None, Scan::Systematic, &brief).is_err());
    assert_eq!(a_hidden_pair().solve(None, Scan::Systematic, &Sampling::default()).unwrap().best.value, 380.0);
}

#[test]
fn a_table_that_is_alone_with_its_margins_has_a_proved_p_value() {
    let nested = BinaryTable::new(4, 4, |row, column| column <= row).unwrap();
    let samples = nested.test(&Statistic::S2, false, &Sampling::default()).unwrap();
    assert!(samples.converged && samples.figures[0].estimate == Estimate::exact(1.0));
}

#[test]
fn knapsacks_agree_with_listing_every_load() {
    for seed in 0..50 {
        let random = &mut stream(seed, 0);
        let weights: Vec<u64> = (0..11).map(|_| 3 * random.random_range(0..40)).collect();
        let values: Vec<f64> = (0..11).map(|_| random.random_range(-2.0..9.0)).collect();
        let capacity = random.random_range(0..400);
        let items = |load: usize| (0..11).filter(move |item| load >> item & 1 == 1);
        let fitting = (0..1 << 11).filter(|&load| items(load).map(|item| weights[item]).sum::<u64>() <= capacity);
        let worths: Vec<f64> = fitting.map(|load| items(load).map(|item| values[item]).sum()).collect();
        let total: f64 = worths.iter().map(|worth| (0.4 * worth).exp()).sum();
        let mean = worths.iter().map(|worth| worth * (0.4 * worth).exp()).sum::<f64>() / total;

        let weights: Vec<Fraction> = weights.iter().map(|&weight| weight.into()).collect();
        let knapsack = Knapsack::new(&weights, values, &capacity.into()).unwrap();
        let solution = knapsack.solve(Some(0.4), Scan::Systematic, &Sampling::default()).unwrap();
        let best = solution.best;
        let log10 = knapsack.partition_function(0.4, &Sampling::default()).unwrap().log10;
        assert!(
            (best.value - worths.iter().copied().fold(0.0, f64::max)).abs() < 1e-12 && best.weight <= capacity as f64
        );
        let found = solution.samples.unwrap().figures[0].estimate;
        assert!(solution.is_optimal && (found.mean - mean).abs() < 1e-11 && found.standard_error == 0.0);
        assert!((log10.mean - total.log10()).abs() < 1e-12 && log10.standard_error == 0.0);
    }
}

#[test]
fn a_partition_function_that_is_sampled_is_within_its_error() {
    // Any 20 of these items fit, and no 21 do.
    let weights: Vec<Fraction> = (0..40u64).map(|item| Fraction::from((1u64 << 50) + (1 << item))).collect();
    let knapsack = Knapsack::new(&weights, vec![1.0; 40], &(41u64 << 49).into()).unwrap();
    let terms = (1..=20).scan(1.0, |term, count| {
        *term *= 0.5f64.exp() * f64::from(41 - count) / f64::from(count);
        Some(*term)
    });
    let found = knapsack.partition_function(0.5, &Sampling::default()).unwrap().log10;
    assert!(
        found.standard_error > 0.0
            && (found.mean - (1.0 + terms.sum::<f64>()).log10()).abs() < 4.0 * found.standard_error
    );
}

#[test]
fn errors_of_difficulties_cover_them_when_answers_are_missing() {
    let truth = [-1.0, -0.5, 0.25, 0.25, 1.0];
    let abilities: Vec<f64> = (0..300).map(|person| f64::from(person) / 75.0 - 2.0).collect();
    let mut covered = 0;
    for seed in 0..400 {
        let answers = rasch::simulate(&abilities, &truth, seed).unwrap();
        // The abler people skip the easiest item, and the others the hardest.
        let answered = BinaryTable::new(300, 5, |person, item| item != if person < 150 { 4 } else { 0 }).unwrap();
        let found = rasch::fit(&answers, Some(&answered), &kemeny::States::numbered(5), &Settings::default()).unwrap();
        covered += (0..5)
            .filter(|&item| (found.difficulty[item] - truth[item]).abs() < 1.96 * found.standard_error[item])
            .count();
    }
    assert!((0.93..0.97).contains(&(covered as f64 / 2000.0)), "{covered}");
}
