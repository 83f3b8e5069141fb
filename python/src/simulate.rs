//! Simulated paths, as an array, a summary or a file.

use std::path::PathBuf;

use kemeny::Simulator;
use numpy::{PyArray2, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::analysis::later_chains;
use crate::answer::Answer;
use crate::chain::Chain;
use crate::error::{Result, invalid};
use crate::job::Job;
use crate::options::Options;

#[pyfunction]
pub fn simulate<'py>(chain: &Chain, options: Options<'py>) -> Result<Bound<'py, PyAny>> {
    let py = options.py();
    let job = Job::new(&options)?;
    let states = chain.chain.states();
    let chains = [vec![chain.prepared(&options, &job)?], later_chains(&options, &job)?].concat();
    // A PRISM model has an initial state.
    let Some(start) = options.start(states)?.or_else(|| Some(states.find("init").ok()?.into())) else {
        return invalid("a simulation needs `start` or `initial`");
    };
    let steps: u64 = options.need("steps")?;
    let paths: u64 = options.need("paths")?;
    let seed: u64 = options.seed()?;
    let until = options.set("until", states)?;
    let simulator = job.run(py, || Simulator::new(&chains, &start, steps, &until, seed))?;
    if options.flag("summary")? {
        let rewards = options.values("reward", states)?;
        let ask = || kemeny_report::answers::simulation(&simulator, paths, rewards.as_deref());
        return Ok(Answer::new(py, job, chain.objects.clone(), ask)?.into_bound_py_any(py)?);
    }
    if let Some(path) = options.get::<PathBuf>("output")? {
        job.run(py, || kemeny_io::write_file(&path, |out| Ok(kemeny_io::write_paths(&simulator, paths, out)?)))?;
        return Ok(py.None().into_bound(py));
    }
    if let Some(rule) = options.object("rule")? {
        let follow = |path: u64| {
            let past = PyList::empty(py);
            for state in simulator.path(path) {
                past.append(chain.objects.get(py, states, state)?)?;
                if rule.call1((&past,))?.is_truthy()? {
                    break;
                }
            }
            Ok(past)
        };
        return Ok((0..paths).map(follow).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)?);
    }
    kemeny::memory::require(4.0 * paths as f64 * (steps as f64 + 1.0), || {
        "the paths (summary=True needs none)".into()
    })?;
    let array = PyArray2::<u32>::zeros(py, [paths as usize, steps as usize + 1], false);
    let mut writer = array.readwrite();
    let rows = writer.as_slice_mut().expect("a new array is contiguous");
    let first = options.get("first")?.unwrap_or(0);
    job.run(py, || simulator.fill(first, rows))?;
    Ok(array.call_method1("view", ("int32",))?)
}
