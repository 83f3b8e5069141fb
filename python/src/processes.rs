//! Chains with infinitely many states, and integrals.

use kemeny::processes::{self, BirthDeath, Branching, Offspring, Paths, Walk};
use kemeny::{Fraction, Number, Scalar};
use kemeny_prism::Formula;
use kemeny_report::answers::{self, Factors, PriceQuestion, WalkQuestion};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::answer::Answer;
use crate::callback::Caught;
use crate::error::{Result, invalid, warn};
use crate::job::Job;
use crate::labels::Objects;
use crate::options::{Options, number};
use crate::sample::fraction;

type Work = Box<dyn FnOnce() -> kemeny::Result<kemeny_report::Answer> + Send>;

#[pyfunction]
pub fn process(command: &str, options: Options) -> Result<Answer> {
    let job = Job::new(&options)?;
    let caught = Caught::default();
    let work = work(command, &options, &job, &caught)?;
    caught.raise(Answer::new(options.py(), job, Objects::default(), work))
}

fn work(command: &str, options: &Options, job: &Job, caught: &Caught) -> Result<Work> {
    let exact = options.flag("exact")?;
    let seed = options.seed()?;
    let settings = job.settings();
    let fraction_of = |name| options.map(name, fraction);
    let paths = options.get("paths")?.map(|count| Paths { count, seed, settings: settings.clone() });
    Ok(match command {
        "branching" => {
            let offspring: Offspring = options.need::<String>("offspring")?.parse()?;
            warn(options.py(), offspring.notice().as_slice())?;
            let process = Branching::new(offspring, options.need("founders")?, exact)?;
            let generations = options.get("generations")?;
            let horizon = options.get("horizon")?;
            Box::new(move || answers::branching(process, generations, horizon, paths))
        }
        "walk" => {
            let walk = Walk::new(options.need("dimension")?, fraction_of("up")?, exact)?;
            let question = WalkQuestion {
                steps: options.get("steps")?,
                point: options.get("point")?,
                law: options.flag("law")?,
                target: options.get("target")?,
                between: options.get("between")?,
                paths,
            };
            Box::new(move || answers::walk(walk, question, exact))
        }
        "birth-death" => {
            let (up, down): (Bound<PyAny>, Bound<PyAny>) = options.need("chances")?;
            let count = options.need("states")?;
            let exit = options.get("exit")?;
            let own_up = up.is_callable();
            let own_down = down.is_callable();
            let texts = (!own_up && !own_down).then(|| (up.to_string(), down.to_string()));
            let up = chance(up, exact, caught)?;
            let down = chance(down, exact, caught)?;
            Box::new(move || {
                answers::birth_death(
                    texts.map_or_else(
                        || BirthDeath::new(up, down, None),
                        |(up, down)| kemeny_prism::birth_death(&up, &down, exact),
                    )?,
                    count,
                    exit,
                    exact,
                )
            })
        }
        "price" => {
            let history =
                options.map("history", |prices| prices.try_iter()?.map(|price| fraction(price?)).collect())?;
            let factors = Factors {
                up: fraction_of("up_factor")?,
                down: fraction_of("down_factor")?,
                sigma: options.get("sigma")?,
                drift: options.get("drift")?,
                history,
                implied: fraction_of("implied")?,
            };
            let spot = fraction_of("spot")?;
            let strike = fraction_of("strike")?;
            let rate = fraction_of("rate")?.unwrap_or_default();
            let up = fraction_of("up")?;
            let question = PriceQuestion {
                spot,
                steps: options.need("steps")?,
                factors,
                strike,
                rate,
                up,
                law: options.flag("law")?,
                path: options.get("path")?,
                paths,
            };
            Box::new(move || answers::price(question, exact))
        }
        "integrate" => {
            let given: Bound<PyAny> = options.need("function")?;
            let names: Vec<String> = options.need("names")?;
            let sides: Vec<(f64, f64)> = options.need("sides")?;
            let draws = options.need("draws")?;
            let height = options.get("height")?;
            let formula = (!given.is_callable()).then(|| Formula::figure(&given.to_string(), &names)).transpose()?;
            let given = given.unbind();
            let caught = caught.clone();
            let callback = move |columns: &[Vec<f64>]| {
                caught.call(|py| {
                    let arguments = PyTuple::new(py, columns.iter().map(|column| PyArray1::from_slice(py, column)))?;
                    Ok(given.bind(py).call1(arguments)?.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec())
                })
            };
            Box::new(move || {
                let integral = match formula {
                    Some(formula) => processes::integrate(formula, &sides, draws, height, seed, &settings),
                    None => processes::integrate(callback, &sides, draws, height, seed, &settings),
                };
                Ok(answers::integral(integral?, seed))
            })
        }
        _ => return invalid(format!("there is no command '{command}'")),
    })
}

/// A chance by state, from a function or a formula.
fn chance(
    given: Bound<PyAny>,
    exact: bool,
    caught: &Caught,
) -> Result<impl Fn(usize) -> kemeny::Result<Fraction> + use<>> {
    let formula = (!given.is_callable()).then(|| Formula::in_k(&given.to_string())).transpose()?;
    let given = given.unbind();
    let caught = caught.clone();
    Ok(move |k: usize| {
        let Some(formula) = &formula else {
            let value: Number = caught.call(|py| Ok(number(&given.bind(py).call1((k,))?)?))?;
            return Fraction::from_number(&value)
                .ok_or_else(|| kemeny::Error::Invalid(format!("at k = {k}, a chance is not finite")));
        };
        formula.at(k, exact)
    })
}
