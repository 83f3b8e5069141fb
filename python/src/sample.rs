//! The built-in samplers.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use kemeny::mcmc::{
    self, BinaryTable, Factor, FactorGraph, Graph, Part, Proposal, Samples, Sampling, Share, Statistic,
};
use kemeny::{Fraction, Scalar};
use kemeny_io::{Source, instances};
use kemeny_report::answers::{self, Instance};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::callback::Caught;
use crate::chain::Chain;
use crate::error::{Result, invalid, warn};
use crate::job::Job;
use crate::labels::Objects;
use crate::options::{Options, number};

pub fn sampling(options: &Options, job: &Job) -> Result<Sampling> {
    let usual = Sampling::default();
    let part = |part: &String| serde_json::from_str(part).or_else(|error| invalid(error.to_string()));
    let made = options.get::<Vec<String>>("parts")?.map(|parts| parts.iter().map(part).collect()).transpose()?;
    Ok(Sampling {
        chains: options.get("chains")?,
        sweeps: options.get("sweeps")?,
        ess: options.get("ess")?.unwrap_or(usual.ess),
        max_time: options.get("max_time")?.unwrap_or(usual.max_time),
        limits_sweeps: options.object("max_time")?.is_some(),
        keep_draws: options.flag("keep_draws")?,
        seed: options.seed()?,
        share: made.map_or(Share::All, Share::Made),
        settings: job.settings(),
    })
}

/// Shaped (chain, draw, value).
pub fn draws<'py>(py: Python<'py>, samples: Option<&Samples>) -> Result<Option<Bound<'py, PyAny>>> {
    let Some((draws, first)) = samples.and_then(|samples| Some((&samples.draws, samples.draws[0].first()?))) else {
        return Ok(None);
    };
    Ok(Some(
        PyArray1::from_iter(py, draws.iter().flatten().flatten().copied())
            .reshape([draws.len(), draws[0].len(), first.len()])?
            .into_any(),
    ))
}

pub fn fraction(value: Bound<PyAny>) -> Result<Fraction> {
    Fraction::from_number(&number(&value)?).map_or_else(|| invalid(format!("{value} is not finite")), Ok)
}

fn cells<'py>(py: Python<'py>, table: &BinaryTable) -> PyResult<Bound<'py, PyAny>> {
    Ok(PyArray1::from_iter(py, table.cells().map(i64::from)).reshape(<[usize; 2]>::from(table.shape()))?.into_any())
}

/// What a reader makes of the option `file`, if that is given.
fn from_file<T>(
    options: &Options,
    read: impl FnOnce(&Source, &mut Vec<String>) -> kemeny_io::Result<T>,
) -> Result<Option<T>> {
    let (Some(path), mut notices) = (options.get::<PathBuf>("file")?, Vec::new()) else { return Ok(None) };
    let found = read(&Source::open(path)?, &mut notices)?;
    warn(options.py(), &notices).map(|()| Some(found))
}

fn weights(options: &Options) -> Result<mcmc::Weights> {
    let table = options.table()?;
    let chain = |chain: Bound<Chain>| chain.get().chain.clone();
    let proposal = match (options.get("proposal")?, options.object("neighbours")?) {
        (Some(matrix), _) => Proposal::Matrix(chain(matrix)),
        (_, Some(graph)) => Proposal::Neighbours(match graph.extract::<PathBuf>() {
            Ok(path) => instances::read_neighbours(&Source::open(path)?, &table)?,
            Err(_) => chain(options.need("neighbours")?),
        }),
        _ => Proposal::Uniform,
    };
    if let Some(read) =
        from_file(options, |source, notices| instances::read_weights(source, &proposal, &table, notices))?
    {
        return Ok(read);
    }
    let labels: Bound<PyAny> = options.need("states")?;
    let (states, _) = Objects::label(Some(&labels), labels.len()?)?;
    Ok(mcmc::Weights::new(&states, &options.values("weights", &states)?.unwrap_or_default(), &proposal)?)
}

fn knapsack(options: &Options) -> Result<mcmc::Knapsack> {
    let table = options.table()?;
    let capacity = options.object("capacity")?.map(fraction).transpose()?;
    if let Some(read) =
        from_file(options, |source, notices| instances::read_knapsack(source, capacity.as_ref(), &table, notices))?
    {
        return Ok(read);
    }
    let weights = options.need::<Vec<_>>("weight")?.into_iter().map(fraction).collect::<Result<Vec<_>>>()?;
    let Some(capacity) = capacity else { return invalid("give `capacity`") };
    Ok(mcmc::Knapsack::new(&weights, options.need("value")?, &capacity)?)
}

fn factor_graph(options: &Options) -> Result<FactorGraph> {
    let source = match (options.get::<PathBuf>("file")?, options.get::<String>("joint")?) {
        (Some(path), _) => Some(Source::open(path)?),
        (_, text) => text.map(|text| Source::from_bytes("the table", text)),
    };
    if let Some(source) = source {
        let evidence = instances::Evidence {
            file: options.get::<PathBuf>("evidence")?.map(Source::open).transpose()?,
            given: options.get("given")?.unwrap_or_default(),
        };
        let mut notices = Vec::new();
        let model = instances::read_joint_law(&source, &evidence, &options.table()?, &mut notices)?;
        warn(options.py(), &notices)?;
        return Ok(model);
    }
    let factors: Vec<(Vec<usize>, Vec<f64>)> = options.need("factors")?;
    let factors: Vec<_> = factors.into_iter().map(|(variables, table)| Factor { variables, table }).collect();
    Ok(FactorGraph::new(options.need("sizes")?, &factors, &options.need::<Vec<_>>("evidence")?)?)
}

fn responses(options: &Options) -> Result<instances::Responses> {
    let group = options.get::<String>("group")?;
    let table = options.table()?;
    if let Some(read) =
        from_file(options, |source, notices| instances::read_responses(source, group.as_deref(), &table, notices))?
    {
        return Ok(read);
    }
    let array: PyReadonlyArray2<f64> = options.need("table")?;
    let cells = array.as_array();
    let (columns, _) = Objects::label(options.object("states")?.as_ref(), cells.ncols())?;
    let table_of = |is_set: fn(f64) -> bool| {
        BinaryTable::new(cells.nrows(), cells.ncols(), |row, column| is_set(cells[(row, column)]))
    };
    let has_gaps = cells.iter().any(|cell| cell.is_nan());
    Ok(instances::Responses {
        table: table_of(|cell| cell == 1.0)?,
        answered: has_gaps.then(|| table_of(|cell| !cell.is_nan())).transpose()?,
        columns,
        subgroup: options.get("subgroup")?,
    })
}

fn graph(options: &Options) -> Result<Graph> {
    Ok(match (options.get::<String>("grid")?, options.get::<PathBuf>("file")?, options.get::<Bound<Chain>>("graph")?) {
        (Some(size), None, None) => instances::grid(&size)?,
        (None, Some(path), _) => instances::read_graph(&Source::open(path)?, &options.table()?)?,
        (None, _, Some(graph)) => {
            let chain = &graph.get().chain;
            let links: Vec<_> =
                (0..chain.size()).flat_map(|from| chain.transitions(from).map(move |(to, _)| (from, to))).collect();
            Graph::new(chain.states().clone(), links.into_iter())?
        }
        _ => return invalid("give one of `grid` and `graph`"),
    })
}

fn instance(model: &str, options: &Options, caught: &Caught) -> Result<Instance> {
    let scan = options.parsed("scan")?.unwrap_or_default();
    Ok(match model {
        "weights" => Instance::Weights(weights(options)?),
        "density" => Instance::Density(crate::density::question(options)?),
        "hard-core" => Instance::HardCore(
            Arc::new(mcmc::HardCore::new(graph(options)?, fraction(options.need("fugacity")?)?, scan)?),
            options.flag("perfect")?,
        ),
        "potts" => Instance::FactorGraph(
            FactorGraph::potts(
                &graph(options)?,
                options.need("colours")?,
                options.need("coupling")?,
                options.need("field")?,
            )?,
            options.parsed("moves")?,
            scan,
        ),
        "factor-graph" => Instance::FactorGraph(factor_graph(options)?, options.parsed("moves")?, scan),
        "margins" => {
            let responses = responses(options)?;
            let given: Bound<PyAny> = options.need("statistic")?;
            let statistic = if given.is_callable() {
                let measure = given.unbind();
                let caught = caught.clone();
                Statistic::Custom(Arc::new(move |table| {
                    caught.call(|py| measure.bind(py).call1((cells(py, table)?,))?.extract())
                }))
            } else {
                Statistic::named(&given.to_string(), responses.subgroup.clone())?
            };
            Instance::Margins(responses.complete_table()?, statistic, options.flag("switches")?)
        }
        _ => Instance::Knapsack(knapsack(options)?, options.get("beta")?, scan),
    })
}

/// One of several parts of a run of fixed length, as text.
#[pyfunction]
pub fn sample_part(model: &str, rank: usize, of: usize, options: Options) -> Result<String> {
    let job = Job::new(&options)?;
    let caught = Caught::default();
    let made = Arc::<OnceLock<_>>::default();
    let sampling = Sampling { share: Share::Part { rank, of, made: made.clone() }, ..sampling(&options, &job)? };
    let instance = instance(model, &options, &caught)?;
    let ended = caught.raise(job.run(options.py(), || instance.sample(&sampling, None, None, &mut Vec::new())));
    // A search for the best load has no chains to share.
    made.get().map_or_else(
        || ended.map(|_| serde_json::json!(Part::default()).to_string()),
        |part| Ok(serde_json::json!(part).to_string()),
    )
}

/// The answer, and any draws.
#[pyfunction]
pub fn sample_model<'py>(model: &str, options: Options<'py>) -> Result<(Answer, Option<Bound<'py, PyAny>>)> {
    let py = options.py();
    let job = Job::new(&options)?;
    let caught = Caught::default();
    let instance = instance(model, &options, &caught)?;
    let sampling = sampling(&options, &job)?;
    let by_frequency = options.flag("by_frequency")?;
    if options.flag("count")? {
        return Ok((
            Answer::new(py, job, Objects::default(), || answers::count(&instance, &sampling, by_frequency))?,
            None,
        ));
    }
    let output = options.get::<PathBuf>("output")?;
    let kernel = options.get::<PathBuf>("kernel")?;
    let inputs: Vec<PathBuf> =
        ["file", "evidence", "neighbours"].iter().filter_map(|name| options.get(name).ok()?).collect();
    output.iter().chain(&kernel).try_for_each(|output| kemeny_io::check_apart(output, &inputs))?;
    let mut samples = None;
    let mut notices = Vec::new();
    let ask = || {
        let (answer, run) = instance.sample(&sampling, output.as_deref(), kernel.as_deref(), &mut notices)?;
        samples = run;
        kemeny_io::Result::Ok(answer)
    };
    let labels = options.object("states")?.filter(|_| model == "weights");
    let (_, objects) = Objects::label(labels.as_ref(), labels.as_ref().map_or(Ok(0), |labels| labels.len())?)?;
    let answer = caught.raise(Answer::new(py, job, objects, ask))?;
    warn(py, &notices)?;
    Ok((answer, draws(py, samples.as_deref())?))
}

#[pyfunction]
pub fn rasch(options: Options) -> Result<Answer> {
    let job = Job::new(&options)?;
    let responses = responses(&options)?;
    let settings = job.settings();
    Answer::new(options.py(), job, Objects::default(), || answers::rasch(&responses, &settings))
}

#[pyfunction]
pub fn rasch_responses<'py>(options: Options<'py>) -> Result<Bound<'py, PyAny>> {
    Ok(cells(
        options.py(),
        &mcmc::rasch::simulate(
            &options.need::<Vec<f64>>("abilities")?,
            &options.need::<Vec<f64>>("difficulties")?,
            options.seed()?,
        )?,
    )?)
}

/// R-hat, and the effective sample sizes of the mean, the bulk and the tails.
#[pyfunction]
pub fn diagnose(chains: Vec<Vec<f64>>) -> Result<[f64; 4]> {
    let found = mcmc::diagnose(&chains)?;
    Ok([found.r_hat, found.ess_mean, found.ess_bulk, found.ess_tail])
}
