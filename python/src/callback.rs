//! Calling the user's functions from the core.

use std::sync::{Arc, Mutex};

use kemeny::States;
use kemeny::mcmc::{Gibbs, Metropolis, Target};
use kemeny::random::{Random, stream};
use kemeny_report::answers;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::answer::Answer;
use crate::error::Result;
use crate::job::Job;
use crate::labels::Objects;
use crate::options::Options;
use crate::sample::{draws, sampling};

/// Carries an exception past the core, which sees only that the work was cancelled.
#[derive(Clone, Default)]
pub struct Caught(Arc<Mutex<Option<PyErr>>>);

impl Caught {
    pub fn call<T>(&self, call: impl FnOnce(Python) -> PyResult<T>) -> kemeny::Result<T> {
        Python::attach(call).map_err(|error| {
            self.0.lock().expect("nothing panics under this lock").get_or_insert(error);
            kemeny::Error::Cancelled
        })
    }

    pub fn raise<T>(&self, outcome: Result<T>) -> Result<T> {
        self.0.lock().expect("nothing panics under this lock").take().map_or(outcome, |error| Err(error.into()))
    }
}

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

/// The user's functions draw from one NumPy generator, so all chains run on one thread, in a fixed order.
#[pyfunction]
pub fn sample_own<'py>(
    target: Py<PyAny>,
    starts: Vec<Py<PyAny>>,
    options: Options<'py>,
) -> Result<(Answer, Option<Bound<'py, PyAny>>)> {
    let py = options.py();
    let job = Job::new(&options)?;
    let target = UserTarget(target, Caught::default());
    let sampling = sampling(&options, &job)?;
    let starts: Vec<State> = starts.into_iter().map(Arc::new).collect();
    let sites: Option<usize> = options.get("sites")?;
    let scan = options.parsed("scan")?.unwrap_or_default();
    let betas: Vec<f64> = options.get("betas")?.unwrap_or(vec![1.0]);
    let mut samples = None;
    let ask = || {
        let run = match sites {
            None => {
                sampling.run(starts.len(), starts.len(), |_, _, _| Metropolis::new(&target, starts.clone(), &betas))
            }
            Some(sites) => sampling.run(starts.len(), 1, |chain, _, _| {
                let update = |state: &mut State, site: usize, _: &mut Random| {
                    target.1.call(|py| target.0.call_method1(py, "update", (state.bind(py), site)).map(drop))
                };
                Ok(Gibbs {
                    state: starts[chain].clone(),
                    sites,
                    scan,
                    update,
                    observe: |state: &State| target.observe(state),
                })
            }),
        }?;
        let names = States::numbered(run.figures.len());
        let (answer, run) = answers::samples(run, names);
        samples = run;
        kemeny::Result::Ok(answer)
    };
    let answer = target.1.raise(Answer::new(py, job, Objects::default(), ask))?;
    Ok((answer, draws(py, samples.as_deref())?))
}

#[pyfunction]
pub fn anneal(target: Py<PyAny>, start: Py<PyAny>, options: Options) -> Result<(Py<PyAny>, f64)> {
    let job = Job::new(&options)?;
    let target = UserTarget(target, Caught::default());
    let random = &mut stream(options.seed()?, 0);
    let betas = options.need("betas")?;
    let steps = options.need("steps")?;
    let settings = job.settings();
    let (best, weight) = target.1.raise(
        job.run(options.py(), || kemeny::mcmc::anneal(&target, Arc::new(start), betas, steps, random, &settings)),
    )?;
    Ok((best.clone_ref(options.py()), weight))
}
