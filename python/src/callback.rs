//! Sampling a target whose functions are the user's own.

use std::sync::Arc;

use kemeny::mcmc::{self, Cooling, Gibbs, Metropolis, Sampling, Target};
use kemeny::random::{Random, stream};
use kemeny_commands::Common;
use kemeny_commands::commands::sampling::{SampleOptions, of_own_sampler};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::answer::Answer;
use crate::error::Result;
use crate::job::{Caught, Job};
use crate::keywords::Keywords;
use crate::labels::Objects;

type State = Arc<Py<PyAny>>;

/// An object of the package's, whose methods take lists of states.
struct UserTarget(Py<PyAny>, Caught);

impl UserTarget {
    fn call<T: for<'py> FromPyObjectOwned<'py>>(&self, method: &str, states: &[State]) -> kemeny::Result<T> {
        self.1.call(|py| {
            self.0
                .bind(py)
                .call_method1(method, (PyList::new(py, states.iter().map(|state| state.bind(py)))?,))?
                .extract()
                .map_err(Into::into)
        })
    }
}

impl Target for UserTarget {
    type State = State;

    fn log_weight(&self, state: &State) -> kemeny::Result<f64> {
        Ok(self.log_weights(std::slice::from_ref(state))?[0])
    }

    fn propose(&self, state: &State, random: &mut Random) -> kemeny::Result<(State, f64)> {
        Ok(self.proposals(std::slice::from_ref(state), random)?.remove(0))
    }

    fn observe(&self, state: &State) -> kemeny::Result<Vec<f64>> {
        self.call("observe", std::slice::from_ref(state))
    }

    fn log_weights(&self, states: &[State]) -> kemeny::Result<Vec<f64>> {
        self.call("log_weights", states)
    }

    fn proposals(&self, states: &[State], _: &mut Random) -> kemeny::Result<Vec<(State, f64)>> {
        Ok(self
            .call::<Vec<(Py<PyAny>, f64)>>("proposals", states)?
            .into_iter()
            .map(|(state, log)| (Arc::new(state), log))
            .collect())
    }
}

/// Runs Gibbs sampling if there are `sites`, and otherwise Metropolis-Hastings. The user's functions draw from one NumPy
/// generator, so all chains run on one thread, in a fixed order.
#[pyfunction]
pub fn sample_own(target: Py<PyAny>, starts: Vec<Py<PyAny>>, keywords: Keywords) -> Result<Answer> {
    let target = UserTarget(target, Caught::default());
    let job = Job::watched(1, target.1.clone());
    let options: SampleOptions = keywords.group()?;
    let context = keywords.group::<Common>()?.context(job.monitor())?;
    let sampling = Sampling { keep_draws: options.keep_draws, ..options.run.sampling(&context) };
    let starts: Vec<State> = starts.into_iter().map(Arc::new).collect();
    let sites: Option<usize> = keywords.get("sites")?;
    let betas: Vec<f64> = keywords.get("betas")?.unwrap_or(vec![1.0]);
    let update = |state: &mut State, site: usize, _: &mut Random| {
        target.1.call(|py| target.0.call_method1(py, "update", (state.bind(py), site)).map(drop))
    };
    let observe = |state: &State| target.observe(state);
    let samples = job.run(keywords.py(), || match sites {
        Some(sites) => sampling.run(starts.len(), 1, |chain, _, _| {
            Ok(Gibbs { state: starts[chain].clone(), sites, scan: options.run.scan, update, observe })
        }),
        None => sampling.run(starts.len(), starts.len(), |_, _, _| Metropolis::new(&target, starts.clone(), &betas)),
    })?;
    Ok(Answer::new(of_own_sampler(samples), job, Objects::default()))
}

#[pyfunction]
pub fn anneal(
    py: Python,
    target: Py<PyAny>,
    start: Py<PyAny>,
    betas: (f64, f64),
    steps: u64,
    seed: u64,
) -> Result<(Py<PyAny>, f64)> {
    let target = UserTarget(target, Caught::default());
    let job = Job::watched(1, target.1.clone());
    let random = &mut stream(seed, 0);
    let cooling = Cooling { first_beta: betas.0, last_beta: betas.1, steps };
    let best = job.run(py, || mcmc::anneal(&target, Arc::new(start), cooling, random, &job.settings()))?;
    Ok((best.state.clone_ref(py), best.log_weight))
}

/// R-hat, and the effective sample sizes of the mean, the bulk and the tails.
#[pyfunction]
pub fn diagnose(chains: Vec<Vec<f64>>) -> Result<[f64; 4]> {
    let found = mcmc::diagnose(&chains)?;
    Ok([found.r_hat, found.ess_mean, found.ess_bulk, found.ess_tail])
}
