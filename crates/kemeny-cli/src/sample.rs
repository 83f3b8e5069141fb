//! The commands that sample and count.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, Subcommand};
use kemeny::mcmc::{self, Moves, Proposal, Sampling, Scan, Statistic};
use kemeny::{Entry, Fraction, Rules};
use kemeny_io::{Reading, Source, instances};
use kemeny_report::answers::{self, Instance};

use crate::input::{TableArguments, count, read_chain};
use crate::{Result, Session};

#[derive(Subcommand)]
enum Model {
    /// States in proportion to their weights, by Metropolis-Hastings
    Weights {
        /// Two columns: state and weight
        file: PathBuf,
        /// Propose by a step of this chain [default: any state]
        #[arg(long, value_name = "CHAIN")]
        proposal: Option<PathBuf>,
        /// Propose a neighbour in this graph
        #[arg(long, alias = "neighbors", value_name = "GRAPH", conflicts_with = "proposal")]
        neighbours: Option<PathBuf>,
    },
    /// Real variables whose density is a formula
    Density(crate::density::Density),
    /// Particles on a graph, no two of them neighbours
    HardCore {
        /// A grid of this size
        #[arg(long, value_name = "RxC", required_unless_present = "graph")]
        grid: Option<String>,
        /// An edge list or adjacency matrix
        #[arg(long, value_name = "FILE", conflicts_with = "grid")]
        graph: Option<PathBuf>,
        /// The weight of each particle
        #[arg(long, value_name = "L", default_value = "1", value_parser = Fraction::parse)]
        fugacity: Fraction,
        /// Make exact independent draws, by coupling from the past
        #[arg(long)]
        perfect: bool,
    },
    /// Discrete variables whose weight is a product of tables
    FactorGraph {
        /// A file in the UAI format, or a table with a column for each variable and one of probabilities or weights
        model: PathBuf,
        /// The observed values, in the UAI format
        #[arg(long, value_name = "FILE")]
        evidence: Option<PathBuf>,
        /// An observed value; may be repeated
        #[arg(long, value_name = "NAME=VALUE", value_parser = observation)]
        given: Vec<(String, String)>,
        /// exact, block, sites or tempering [default: exact where affordable, else sites unless they stick]
        #[arg(long)]
        moves: Option<Moves>,
    },
    /// Colours on a graph, whose neighbours tend to agree or to differ
    Potts {
        /// A grid of this size
        #[arg(long, value_name = "RxC", required_unless_present = "graph")]
        grid: Option<String>,
        /// An edge list or adjacency matrix
        #[arg(long, value_name = "FILE", conflicts_with = "grid")]
        graph: Option<PathBuf>,
        /// How many colours there are
        #[arg(long, alias = "colors", value_name = "Q", default_value_t = 2)]
        colours: usize,
        /// What each pair of equal neighbours adds to the log-weight; -inf forbids them
        #[arg(long, value_name = "J", allow_hyphen_values = true)]
        coupling: f64,
        /// What each site of colour 0 adds to the log-weight
        #[arg(long, value_name = "H", default_value_t = 0.0, allow_hyphen_values = true)]
        field: f64,
        /// exact, block, sites or tempering [default: exact where affordable, else sites unless they stick]
        #[arg(long)]
        moves: Option<Moves>,
    },
    /// Tables of zeros and ones with the same row and column sums
    Margins {
        /// The observed table
        table: PathBuf,
        /// s2, c-score, checkerboards, combinations, nodf, local-dependence or subgroup
        #[arg(long, value_name = "NAME", default_value = "s2")]
        statistic: String,
        /// For subgroup, the column that puts each row in one of two groups
        #[arg(long, value_name = "COLUMN")]
        group: Option<String>,
        /// Move by 2 by 2 switches, and not by curveball trades
        #[arg(long)]
        switches: bool,
    },
    /// Loads of items within a capacity
    Knapsack {
        /// The columns weight and value, or a line with the count and the capacity and then each value and weight
        items: PathBuf,
        /// The most that a load may weigh, unless the file says
        #[arg(long, value_name = "R", value_parser = Fraction::parse)]
        capacity: Option<Fraction>,
        /// Weigh loads by exp(B x value), for their mean value or their partition function
        #[arg(long, value_name = "B", allow_negative_numbers = true)]
        beta: Option<f64>,
    },
}

fn observation(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}

/// The graph of `--grid` or `--graph`.
fn sites(grid: Option<String>, graph: Option<PathBuf>, table: &kemeny_io::TableOptions) -> Result<mcmc::Graph> {
    Ok(match graph {
        Some(path) => instances::read_graph(&Source::open(path)?, table)?,
        None => instances::grid(&grid.unwrap_or_default())?,
    })
}

impl Model {
    fn files(&self) -> Vec<&PathBuf> {
        match self {
            Self::Weights { file, proposal, neighbours } => {
                [file].into_iter().chain(proposal).chain(neighbours).collect()
            }
            Self::HardCore { graph, .. } | Self::Potts { graph, .. } => graph.iter().collect(),
            Self::Density(_) => Vec::new(),
            Self::FactorGraph { model, evidence, .. } => [model].into_iter().chain(evidence).collect(),
            Self::Margins { table: file, .. } | Self::Knapsack { items: file, .. } => vec![file],
        }
    }
}

#[derive(Args)]
struct Run {
    #[command(subcommand)]
    model: Model,
    /// The effective draws that every figure needs
    #[arg(long, global = true, value_name = "N", default_value_t = Sampling::default().ess)]
    ess: f64,
    /// The seconds after which the run ends [default: 60, or no limit with --sweeps]
    #[arg(long, global = true, value_name = "S")]
    max_time: Option<f64>,
    /// How many chains
    #[arg(long, global = true, value_name = "C", value_parser = count::<usize>)]
    chains: Option<usize>,
    /// Fix the sweeps of each chain, half of them burn-in; the diagnostics then only report
    #[arg(long, global = true, value_name = "N", value_parser = count::<u64>)]
    sweeps: Option<u64>,
    /// The order of the sites: systematic or random
    #[arg(long, global = true, default_value = "systematic")]
    scan: Scan,
    #[command(flatten)]
    table: TableArguments,
}

impl Run {
    fn prepare(self, session: &Session) -> Result<(Instance, Sampling)> {
        let Self { model, ess, max_time, chains, sweeps, scan, table } = self;
        let table = table.options();
        let reading =
            Reading { rules: Rules { exact: true, ..Rules::default() }, table: table.clone(), ..Reading::default() };
        let instance = match model {
            Model::Weights { file, proposal, neighbours } => {
                let proposal = match (proposal, neighbours) {
                    (Some(path), _) => Proposal::Matrix(read_chain(&path, &reading, session)?),
                    (_, Some(path)) => Proposal::Neighbours(instances::read_neighbours(&Source::open(path)?, &table)?),
                    _ => Proposal::Uniform,
                };
                Instance::Weights(
                    session.read_file(&file, |source, notices| {
                        instances::read_weights(source, &proposal, &table, notices)
                    })?,
                )
            }
            Model::Density(density) => Instance::Density(density.question()?),
            Model::HardCore { grid, graph, fugacity, perfect } => {
                let graph = sites(grid, graph, &table)?;
                Instance::HardCore(Arc::new(mcmc::HardCore::new(graph, fugacity, scan)?), perfect)
            }
            Model::FactorGraph { model, evidence, given, moves } => {
                let evidence = instances::Evidence { file: evidence.map(Source::open).transpose()?, given };
                let read = |source: &_, notices: &mut _| instances::read_joint_law(source, &evidence, &table, notices);
                Instance::FactorGraph(session.read_file(&model, read)?, moves, scan)
            }
            Model::Potts { grid, graph, colours, coupling, field, moves } => {
                let model = mcmc::FactorGraph::potts(&sites(grid, graph, &table)?, colours, coupling, field)?;
                Instance::FactorGraph(model, moves, scan)
            }
            Model::Margins { table: path, statistic, group, switches } => {
                let responses = session.read_file(&path, |source, notices| {
                    instances::read_responses(source, group.as_deref(), &table, notices)
                })?;
                let statistic = Statistic::named(&statistic, responses.subgroup.clone())?;
                Instance::Margins(responses.complete_table()?, statistic, switches)
            }
            Model::Knapsack { items, capacity, beta } => {
                let read =
                    |source: &_, notices: &mut _| instances::read_knapsack(source, capacity.as_ref(), &table, notices);
                Instance::Knapsack(session.read_file(&items, read)?, beta, scan)
            }
        };
        Ok((
            instance,
            Sampling {
                chains,
                sweeps,
                ess,
                max_time: max_time.unwrap_or(Sampling::default().max_time),
                limits_sweeps: max_time.is_some(),
                seed: session.seed,
                settings: session.settings.clone(),
                ..Sampling::default()
            },
        ))
    }
}

/// Sample by Markov chain Monte Carlo, until the diagnostics pass
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny sample margins examples/islands.csv --statistic c-score")]
pub struct Sample {
    /// Save draws as CSV
    #[arg(long, short, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the exact transition matrix of one sweep, for a small instance
    #[arg(long, global = true, value_name = "FILE")]
    kernel: Option<PathBuf>,
    #[command(flatten)]
    run: Run,
}

impl Sample {
    pub fn run(self, session: &Session) -> Result<()> {
        let mut outputs = self.output.iter().chain(&self.kernel);
        outputs.try_for_each(|output| kemeny_io::check_apart(output, self.run.model.files()))?;
        let (instance, sampling) = self.run.prepare(session)?;
        let mut notices = Vec::new();
        let (answer, _) = instance.sample(&sampling, self.output.as_deref(), self.kernel.as_deref(), &mut notices)?;
        session.notify("the kernel", &notices);
        session.print(&answer)
    }
}

/// Count the states of a model, or find its partition function
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny count hard-core --grid 10x10")]
pub struct Count {
    /// Take one over the frequency of one state, which suits only a tiny space
    #[arg(long, global = true)]
    by_frequency: bool,
    #[command(flatten)]
    run: Run,
}

impl Count {
    pub fn run(self, session: &Session) -> Result<()> {
        let (instance, sampling) = self.run.prepare(session)?;
        session.print(&answers::count(&instance, &sampling, self.by_frequency)?)
    }
}

/// Fit the difficulties of Rasch's model to a table of answers, or simulate such a table
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny rasch examples/islands.csv")]
pub struct Rasch {
    /// A row of zeros and ones for each person, with a blank or NA for an answer that is missing
    #[arg(required_unless_present = "abilities")]
    answers: Option<PathBuf>,
    /// Simulate a row for each of these abilities
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        allow_hyphen_values = true,
        requires = "difficulties",
        conflicts_with = "answers"
    )]
    abilities: Vec<f64>,
    /// With a column for each of these difficulties
    #[arg(long, value_name = "X,Y", value_delimiter = ',', allow_hyphen_values = true)]
    difficulties: Vec<f64>,
    #[command(flatten)]
    table: TableArguments,
}

impl Rasch {
    pub fn run(self, session: &Session) -> Result<()> {
        if let Some(path) = self.answers {
            let responses = session.read_file(&path, |source, notices| {
                instances::read_responses(source, None, &self.table.options(), notices)
            })?;
            return session.print(&answers::rasch(&responses, &session.settings)?);
        }
        let table = mcmc::rasch::simulate(&self.abilities, &self.difficulties, session.seed)?;
        let width = self.difficulties.len();
        session.stream(None, |out| {
            (1..).zip(table.cells()).try_for_each(|(rank, cell)| {
                write!(out, "{}{}", u8::from(cell), if rank % width == 0 { "\n" } else { "," })
            })
        })
    }
}
