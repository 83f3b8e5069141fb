//! The commands that sample a model or count its states, and the options that they share.

mod answers;
pub mod density;
pub mod factor_graph;
pub mod hard_core;
pub mod knapsack;
pub mod margins;
pub mod potts;
pub mod weights;

use std::path::PathBuf;

pub use answers::of_own_sampler;
use kemeny::mcmc::{Graph, Samples, Sampling, Scan};
use kemeny::{Chain, States};
use kemeny_io::{Result, instances};

use crate::inputs::{Input, TableOptions};
use crate::options::{conflict, missing};
use crate::{Context, Kind, Options, Place};

/// How long a run goes on.
#[derive(Debug, Options)]
pub struct Run {
    /// The effective draws that every figure needs
    #[option(value = "N", default = Sampling::default().ess)]
    pub ess: f64,
    /// The seconds after which the run ends [default: 60, or no limit with `sweeps`]
    #[option(value = "S")]
    pub max_time: Option<f64>,
    /// How many chains
    #[option(value = "C")]
    pub chains: Option<usize>,
    /// Fix the sweeps of each chain, half of them burn-in; the diagnostics then only report
    pub sweeps: Option<u64>,
    /// The order in which sites are updated: systematic or random
    #[option(default = "systematic")]
    pub scan: Scan,
}

impl Run {
    /// The same options as the core takes them.
    pub fn sampling(&self, context: &Context) -> Sampling {
        Sampling {
            chains: self.chains,
            sweeps: self.sweeps,
            ess: self.ess,
            max_time: self.max_time.unwrap_or(Sampling::default().max_time),
            limits_sweeps: self.max_time.is_some(),
            keep_draws: false,
            seed: context.seed,
            share: context.share.clone(),
            settings: context.settings.clone(),
        }
    }
}

/// How long to sample, and what to keep.
#[derive(Debug, Options)]
pub struct SampleOptions {
    /// How long to sample.
    #[option(group, heading = "Running a sampler")]
    pub run: Run,
    /// Save one draw from each batch of sweeps, as the rows chain,sweep,...
    #[option(short = 'o', heading = "Keeping draws")]
    pub output: Option<PathBuf>,
    /// Keep those draws in the result
    #[option(command_line = Place::Absent, heading = "Keeping draws")]
    pub keep_draws: bool,
    /// Write the exact transition matrix of one sweep, for up to 2,000 states
    #[option(heading = "Keeping draws")]
    pub kernel: Option<PathBuf>,
}

impl SampleOptions {
    /// Checks the files that are to be written, and writes any kernel. The model must have been read by now.
    fn begin(&self, context: &Context, kernel: impl FnOnce() -> kemeny::Result<Chain>) -> Result<Sampling> {
        for path in self.output.iter().chain(&self.kernel) {
            context.check_output(path)?;
        }
        if let Some(path) = &self.kernel {
            context.notify("the kernel", kemeny_io::write_chain(&kernel()?, path, None)?);
        }
        Ok(Sampling { keep_draws: self.keep_draws || self.output.is_some(), ..self.run.sampling(context) })
    }

    /// Writes the draws if they are wanted, under these `columns`. With `states`, each value is written as its label.
    fn save(&self, samples: &Samples, columns: &States, states: Option<&States>, context: &Context) -> Result<()> {
        match &self.output {
            Some(path) if !context.is_part() => {
                kemeny_io::write_file(path, |out| instances::write_draws(samples, columns, states, out))
            }
            _ => Ok(()),
        }
    }

    /// Only chains of a fixed length are independent, since others decide together when to stop.
    fn has_parts(&self) -> bool {
        self.run.sweeps.is_some() && self.kernel.is_none()
    }
}

/// The sites of a model, and their links.
#[derive(Debug, Options)]
pub struct Sites {
    /// A grid with so many rows and columns
    #[option(value = "RxC", kind = Kind::Joined("x"), python = Place::Positional)]
    pub grid: Option<String>,
    /// Any graph, as an edge list or an adjacency matrix
    #[option(kind = Kind::Graph)]
    pub graph: Option<Input<Chain>>,
    /// What a table may leave open.
    #[option(group, heading = "Reading a table")]
    pub reading: TableOptions,
}

impl Sites {
    fn read(&self, context: &Context) -> Result<Graph> {
        match (&self.grid, &self.graph) {
            (Some(size), None) => instances::grid(size),
            (None, Some(Input::File(path))) => instances::read_graph(&context.open(path)?, &self.reading.for_reader()),
            (None, Some(Input::Given(walk))) => {
                let mut links = Vec::new();
                for from in 0..walk.size() {
                    links.extend(walk.transitions(from).map(|(to, _)| (from, to)));
                }
                Ok(Graph::new(walk.states().clone(), links.into_iter())?)
            }
            (Some(_), Some(_)) => Err(conflict("grid", "graph").into()),
            (None, None) => Err(missing("grid", &["graph"]).into()),
        }
    }
}
