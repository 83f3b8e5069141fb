//! Hard continuous targets with known answers: a figure is within its error, or it is refused.
//!
//! `cargo test --release --test gallery -- --include-ignored --nocapture` runs them all, and prints how many refuse.

use std::f64::consts::{E, PI, TAU};

use kemeny::mcmc::{Density, Sampling};
use kemeny::processes::integrate;
use kemeny::{Estimate, Result};
use kemeny_prism::Formula;
use rayon::prelude::*;

type Side = (f64, f64);

const SEEDS: u64 = 30;
const LINE: Side = (f64::NEG_INFINITY, f64::INFINITY);
const HALF_LINE: Side = (0.0, f64::INFINITY);
const UNIT: Side = (0.0, 1.0);
/// The chance that a standard normal value is above 4.5.
const RARE: f64 = 3.397_673_124_730_06e-6;

fn names(count: usize) -> Vec<String> {
    ["x", "y", "z", "u", "v", "w", "a", "b", "c", "d"].into_iter().take(count).map(String::from).collect()
}

fn integral(formula: &str, sides: &[Side], draws: u64, seed: u64) -> Result<Estimate> {
    integrate(Formula::in_reals(formula, &names(sides.len()))?, sides, draws, None, seed, &Default::default())
}

fn mean(density: &str, sides: &[Side], figure: &str, sampling: &Sampling) -> Result<Estimate> {
    let names = names(sides.len());
    let function = Formula::in_reals(density, &names)?;
    let samples =
        Density { function: &function, is_log: false, sides }.sample(&[&Formula::figure(figure, &names)?], sampling)?;
    Ok(samples.figures[0].estimate)
}

/// A target's errors over its standard errors, for the seeds that answer.
struct Scores {
    name: String,
    scores: Vec<f64>,
}

fn scores(name: String, truth: f64, estimate: impl Fn(u64) -> Result<Estimate> + Sync + Send) -> Scores {
    let start = std::time::Instant::now();
    let results: Vec<_> = (1..=SEEDS).into_par_iter().map(estimate).collect();
    let scores: Vec<f64> = results.iter().flatten().map(|found| (found.mean - truth) / found.standard_error).collect();
    let refusals: Vec<_> = results.iter().filter_map(|result| result.as_ref().err()).collect();
    println!(
        "{name}: root mean square {:.2}, {} of {SEEDS} refused, {:.1?}{}",
        root_mean_square(&scores),
        refusals.len(),
        start.elapsed(),
        refusals.first().map_or(String::new(), |error| format!(" ({error})"))
    );
    Scores { name, scores }
}

fn root_mean_square(scores: &[f64]) -> f64 {
    (scores.iter().map(|score| score * score).sum::<f64>() / scores.len() as f64).sqrt()
}

fn of_integral(formula: &str, sides: &[Side], truth: f64) -> Scores {
    scores(format!("integral of {formula}"), truth, |seed| integral(formula, sides, 100_000, seed))
}

fn of_mean(density: &str, sides: &[Side], figure: &str, truth: f64) -> Scores {
    let sampling = |seed| Sampling { seed, ..Sampling::default() };
    scores(format!("mean of {figure} under {density}"), truth, |seed| mean(density, sides, figure, &sampling(seed)))
}

/// The root mean square over a gallery is at most 1.25. An honest error exceeds that by chance on one target in 40, so
/// a single target is held to 1.5, which it exceeds by chance about once in 10,000.
fn assert_honest(gallery: &[Scores]) {
    for Scores { name, scores } in gallery {
        assert!(scores.len() as u64 >= SEEDS * 2 / 3, "{name} was mostly refused");
        assert!(root_mean_square(scores) <= 1.5, "{name}: {scores:?}");
    }
    let all: Vec<f64> = gallery.iter().flat_map(|target| target.scores.clone()).collect();
    println!("all together: root mean square {:.2}", root_mean_square(&all));
    assert!(root_mean_square(&all) <= 1.25);
}

#[test]
fn hard_integrals() {
    assert_honest(&[
        of_integral("exp(-(x-8)^2/2) + 3*exp(-(x+8)^2/2)", &[LINE], 4.0 * TAU.sqrt()),
        of_integral("1 + 1e9*exp(-1e18*(x-0.3)^2)", &[UNIT], 1.0 + PI.sqrt()),
        of_integral("x > 4.5 ? exp(-x^2/2)/sqrt(2*pi) : 0", &[LINE], RARE),
        of_integral("1/(1+x^2)", &[LINE], PI),
        of_integral("x > 0 ? 1 + 1e9*exp(-1e18*(x-0.3)^2) : 0", &[UNIT], 1.0 + PI.sqrt()),
        of_integral("1 + 1e9*max(0, 1 - 1e16*(x-0.3)^2)", &[UNIT], 1.0 + 40.0 / 3.0),
        of_integral("1 + 1e7*(x > 0.3 & x < 0.3000001)", &[UNIT], 2.0),
        of_integral("1/x - 1/(exp(x)-1)", &[UNIT], 1.0 - (E - 1.0).ln()),
        of_integral("abs(x-0.3) < 1e-8 ? 1e8 : 1", &[UNIT], 3.0 - 2e-8),
    ]);
}

#[test]
fn hard_densities() {
    assert_honest(&[
        of_mean("exp(-(x-8)^2/2) + 3*exp(-(x+8)^2/2)", &[LINE], "x", -4.0),
        of_mean("exp(-x^2/2) + 1e4*exp(-1e8*(x-3)^2/2)", &[LINE], "x", 1.5),
        of_mean("max(0, 1-abs(x)) + max(0, 1-abs(x-300))", &[LINE], "x", 150.0),
        of_mean("x > -50 ? exp(-x^2/2) + 1e4*exp(-1e8*(x-3)^2/2) : 0", &[LINE], "x", 1.5),
        of_mean("exp(-x^2/2)", &[LINE], "x > 4.5", RARE),
        of_mean("1/(1+x^2)", &[LINE], "x > 10", 0.1_f64.atan() / PI),
    ]);
}

#[test]
#[ignore = "takes a minute"]
fn more_integrals() {
    assert_honest(&[
        of_integral("exp(-x^2-y^2-z^2-u^2-v^2-w^2)", &[(-20.0, 20.0); 6], PI.powi(3)),
        of_integral("exp(-(x-1e6)^2)", &[LINE], PI.sqrt()),
        of_integral("x^3/(exp(x)-1)", &[HALF_LINE], PI.powi(4) / 15.0),
        of_integral("exp(-x)*cos(x)", &[HALF_LINE], 0.5),
        of_integral("exp(x)", &[(f64::NEG_INFINITY, 1.0)], E),
        of_integral("x^-0.8", &[UNIT], 5.0),
        of_integral("1/sqrt(x*(1-x))", &[UNIT], PI),
        of_integral("(1+x)^-1.5", &[HALF_LINE], 2.0),
        of_integral("1/((1+x^2)*(1+y^2)*(1+z^2))", &[LINE; 3], PI.powi(3)),
        of_integral("exp(-x^2/2 - 50*(y-x^2)^2)", &[LINE; 2], TAU / 10.0),
        of_integral("x^2+y^2 < 1e-4 ? 1 : 0", &[(-1.0, 1.0); 2], PI * 1e-4),
        of_integral("1e-200*x", &[UNIT], 0.5e-200),
    ]);
}

#[test]
#[ignore = "takes a minute"]
fn more_densities() {
    let ridge = "exp(-x^2/2 - 50*((y-x)^2+(z-y)^2+(u-z)^2+(v-u)^2+(w-v)^2+(a-w)^2+(b-a)^2+(c-b)^2+(d-c)^2))";
    let lognormal_scale = "exp(-x^2/2 - (y^2+z^2)/(2*exp(x)) - x)";
    assert_honest(&[
        of_mean(ridge, &[LINE; 10], "d^2", 1.09),
        of_mean(lognormal_scale, &[LINE; 3], "x", 0.0),
        of_mean("x^2*exp(-x)", &[HALF_LINE], "x^2", 12.0),
        of_mean("x^3000*(1-x)^7000", &[UNIT], "x", 3001.0 / 10002.0),
        of_mean("1/sqrt(x*(1-x))", &[UNIT], "x", 0.5),
        of_mean("(1+x^2/3)^-2", &[LINE], "x", 0.0),
        of_mean("exp(-x^2/2)", &[LINE], "exp(2*x)", E * E),
        of_mean("exp(-x^2/2)", &[LINE], "x > 3", 1.349_898_031_630_09e-3),
        of_mean("exp(-x^2/2) + 1e-4*exp(-(x-1e4)^2/2)", &[LINE], "x", 1.0 / 1.0001),
        of_mean("exp(-x^2/2 - 50*(y-x^2)^2)", &[LINE; 2], "y", 1.0),
        of_mean("exp(-20*((x^2-1)^2+(y^2-1)^2+(z^2-1)^2+(u^2-1)^2))", &[LINE; 4], "x+y*z", 0.0),
        of_mean("exp(-(x^2+y^2+z^2)/2) + 1e9*exp(-1e6*(x^2+y^2+z^2)/2)", &[LINE; 3], "x^2", 0.5 + 0.5e-6),
        of_mean("x+y < 1 ? 1 : 0", &[UNIT; 2], "x", 1.0 / 3.0),
    ]);
}

#[test]
fn divergent_integrals_are_refused() {
    let cases: [(&str, &[Side]); 10] = [
        ("1/x", &[UNIT]),
        ("1e6 + 1/(1-x)", &[UNIT]),
        ("1/abs(x-0.3)", &[UNIT]),
        ("1/x", &[(-1.0, 1.0)]),
        ("1/(x*ln(x))", &[(2.0, f64::INFINITY)]),
        ("sin(x)", &[HALF_LINE]),
        ("x/(1+x^2)", &[LINE]),
        ("1/(x^2+y^2)", &[UNIT; 2]),
        ("1/(1+x^2+y^2)", &[LINE; 2]),
        ("exp(-(x-y)^2)", &[LINE; 2]),
    ];
    for (formula, sides) in cases {
        for seed in 1..=3 {
            let found = integral(formula, sides, 100_000, seed);
            assert!(found.as_ref().is_err_and(|error| error.to_string().contains("diverge")), "{formula}: {found:?}");
        }
    }
}

#[test]
fn means_that_do_not_exist_are_refused() {
    let cases: [(&str, &[Side], &str, &str); 10] = [
        ("1", &[LINE], "x > 0", "normalised"),
        ("exp(-x)/x", &[HALF_LINE], "x", "normalised"),
        ("exp(-x^2)/abs(x-1)", &[LINE], "x", "normalised"),
        ("exp(-x^2)", &[LINE; 2], "x", "normalised"),
        ("exp(-(x-2*y)^2)", &[LINE; 2], "x-2*y", "normalised"),
        ("1/(1+x^2)", &[LINE], "x", "no mean"),
        ("exp(-x^2/2)", &[LINE], "1/x", "no mean"),
        ("exp(-x^2/2)", &[LINE], "exp(x^2)", "no mean"),
        ("(1+x^2)^-1.5", &[LINE], "x", "variance"),
        ("-x^2", &[LINE], "x", "`log`"),
    ];
    for (density, sides, figure, reason) in cases {
        for seed in 1..=3 {
            let found = mean(density, sides, figure, &Sampling { seed, max_time: 20.0, ..Sampling::default() });
            assert!(found.as_ref().is_err_and(|error| error.to_string().contains(reason)), "{density}: {found:?}");
        }
    }
}

#[test]
fn draws_that_all_agree_do_not_give_an_error_of_zero() {
    let found = integral("x < 1e-7 ? 2 : 1", &[UNIT], 100_000, 1).unwrap();
    assert!((found.mean - 1.000_000_1).abs() < found.standard_error);
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let on = |threads| {
        let peak = "exp(-x^2/2 - 5*(y-x^2)^2)";
        let both = || (integral(peak, &[LINE; 2], 300_000, 1), mean(peak, &[LINE; 2], "y", &Sampling::default()));
        let (integral, mean) = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(both);
        (integral.unwrap(), mean.unwrap())
    };
    assert_eq!(on(1), on(3));
}
