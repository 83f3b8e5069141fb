//! The commands that analyse a given chain.

use std::path::PathBuf;

use clap::Args;
use kemeny::{Chain, Passage};
use kemeny_io::{Reading, Shape};
use kemeny_report::Answer;
use kemeny_report::answers::{self, AbsorbQuestion, ForecastQuestion, HitQuestion, StationaryQuestion, Uncertainty};

use crate::input::{CHAIN_HELP, ChainOptions, StartOptions, count, find_all, read_chain, split_list};
use crate::{Result, Session};

#[derive(Args)]
struct Intervals {
    /// For a fitted chain, the level of the intervals [default: 0.95]
    #[arg(long)]
    level: Option<f64>,
    /// For a fitted chain, the posterior draws behind them, or 0 for none [default: 999 if the chain is small]
    #[arg(long, value_name = "N", value_parser = count::<usize>)]
    draws: Option<usize>,
}

impl Intervals {
    fn print(
        &self,
        chain: &Chain,
        session: &Session,
        ask: impl Fn(&Chain) -> kemeny::Result<Answer> + Send + Sync + 'static,
    ) -> Result<()> {
        session.print(&answers::with_intervals(chain, self.uncertainty(session), ask)?)
    }

    fn uncertainty(&self, session: &Session) -> Uncertainty {
        Uncertainty { level: self.level, draws: self.draws, seed: session.seed, ..Uncertainty::default() }
    }
}

/// Say what kind of chain this is, and give the figures that matter for that kind
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny analyze examples/ratings.csv")]
pub struct Analyze {
    #[arg(help = CHAIN_HELP)]
    chain: PathBuf,
    #[command(flatten)]
    intervals: Intervals,
    #[command(flatten)]
    options: ChainOptions,
}

impl Analyze {
    pub fn run(self, session: &Session) -> Result<()> {
        self.intervals.print(&self.options.read(&self.chain, session)?, session, answers::analyze)
    }
}

/// List the communicating classes, closed or transient, with their periods
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny classes examples/ratings.csv")]
pub struct Classes {
    #[arg(help = CHAIN_HELP)]
    chain: PathBuf,
    #[command(flatten)]
    options: ChainOptions,
}

impl Classes {
    pub fn run(self, session: &Session) -> Result<()> {
        session.print(&answers::classes(&self.options.read(&self.chain, session)?)?)
    }
}

/// Find the long run: stationary laws, return times and reversibility
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny stationary examples/machine.csv --reward examples/machine-costs.csv")]
pub struct Stationary {
    #[arg(help = CHAIN_HELP)]
    chain: PathBuf,
    #[command(flatten)]
    start: StartOptions,
    /// Give the long-run reward per step, from two columns: state and reward
    #[arg(long, value_name = "FILE")]
    reward: Option<PathBuf>,
    /// Give the mean visits to each state between two visits to this one
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    cycle: Option<String>,
    /// Give Kemeny's constant
    #[arg(long)]
    kemeny: bool,
    #[command(flatten)]
    intervals: Intervals,
    #[command(flatten)]
    options: ChainOptions,
}

impl Stationary {
    pub fn run(self, session: &Session) -> Result<()> {
        let chain = self.options.read(&self.chain, session)?;
        let question = StationaryQuestion {
            start: self.start.resolve(&chain, &self.options, session)?,
            rewards: self.options.values(self.reward.as_deref(), &chain)?,
            cycle: self.cycle.map(|label| chain.states().find(&label)).transpose()?,
            kemeny: self.kemeny,
        };
        self.intervals.print(&chain, session, move |chain| answers::stationary(chain, question.clone()))
    }
}

/// Find where the chain is after some steps, or the chance of a path
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny forecast examples/ratings.csv --start BBB --steps 10")]
pub struct Forecast {
    #[arg(value_name = "CHAIN", required = true, help = format!("{CHAIN_HELP}. Several apply in turn"))]
    chains: Vec<PathBuf>,
    #[command(flatten)]
    start: StartOptions,
    /// How many steps ahead; without a start, give the whole matrix
    #[arg(long, value_name = "N", value_parser = count::<u64>)]
    steps: Option<u64>,
    /// Give the chance of following these states, given the first
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true)]
    path: Option<String>,
    #[command(flatten)]
    intervals: Intervals,
    #[command(flatten)]
    options: ChainOptions,
}

impl Forecast {
    pub fn run(self, session: &Session) -> Result<()> {
        let chains: Vec<_> = self.chains.iter().map(|path| self.options.read(path, session)).collect::<Result<_>>()?;
        let question = ForecastQuestion {
            start: self.start.resolve(&chains[0], &self.options, session)?,
            steps: self.steps,
            path: self
                .path
                .as_deref()
                .map(split_list)
                .transpose()?
                .map(|path| path.iter().map(|label| chains[0].states().find(label)).collect())
                .transpose()?,
        };
        session.print(&answers::forecast_with_intervals(&chains, question, self.intervals.uncertainty(session))?)
    }
}

/// Find whether and when the chain reaches a set of states
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny hit examples/ratings.csv --target Default --start BBB --quantile 0.5")]
pub struct Hit {
    #[arg(help = CHAIN_HELP)]
    chain: PathBuf,
    /// A state to reach; repeat it for a set
    #[arg(long, value_name = "STATE", required = true, allow_hyphen_values = true)]
    target: Vec<String>,
    /// A state that counts as a miss if it comes first; may be repeated
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    avoid: Vec<String>,
    /// Count from step 1, so that starting in the target is not yet a hit
    #[arg(long)]
    returning: bool,
    /// Give the total reward until the hit, from two columns: state and reward
    #[arg(long, value_name = "FILE")]
    reward: Option<PathBuf>,
    #[command(flatten)]
    start: StartOptions,
    /// With a start, give the chance of a first hit at each step up to N
    #[arg(long, value_name = "N", value_parser = count::<usize>)]
    horizon: Option<usize>,
    /// With a start, give the step by which the chance of a hit reaches Q; may be repeated
    #[arg(long, value_name = "Q", allow_negative_numbers = true)]
    quantile: Vec<String>,
    /// Give the mean number of visits to the target and, with a start, the chance of each number up to K
    #[arg(long, value_name = "K", value_parser = count::<usize>, num_args = 0..=1, default_missing_value = "10")]
    visits: Option<usize>,
    #[command(flatten)]
    intervals: Intervals,
    #[command(flatten)]
    options: ChainOptions,
}

impl Hit {
    pub fn run(self, session: &Session) -> Result<()> {
        let chain = self.options.read(&self.chain, session)?;
        let question = HitQuestion {
            passage: Passage {
                target: find_all(&chain, &self.target)?,
                avoid: find_all(&chain, &self.avoid)?,
                returning: self.returning,
            },
            rewards: self.options.values(self.reward.as_deref(), &chain)?,
            start: self.start.resolve(&chain, &self.options, session)?,
            horizon: self.horizon,
            quantiles: self.quantile,
            visits: self.visits,
        };
        self.intervals.print(&chain, session, move |chain| answers::hit(chain, question.clone()))
    }
}

/// Find which closed class the chain ends in, and when
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny absorb examples/ratings.csv --start BBB")]
pub struct Absorb {
    #[arg(help = CHAIN_HELP)]
    chain: PathBuf,
    #[command(flatten)]
    start: StartOptions,
    /// Give the total reward until the end, from two columns: state and reward
    #[arg(long, value_name = "FILE")]
    reward: Option<PathBuf>,
    #[command(flatten)]
    intervals: Intervals,
    #[command(flatten)]
    options: ChainOptions,
}

impl Absorb {
    pub fn run(self, session: &Session) -> Result<()> {
        let chain = self.options.read(&self.chain, session)?;
        let question = AbsorbQuestion {
            start: self.start.resolve(&chain, &self.options, session)?,
            rewards: self.options.values(self.reward.as_deref(), &chain)?,
        };
        self.intervals.print(&chain, session, move |chain| answers::absorb(chain, question.clone()))
    }
}

/// Write the chain in another format
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny convert examples/ratings.csv --output ratings.json")]
pub struct Convert {
    #[arg(help = CHAIN_HELP)]
    chain: PathBuf,
    /// The file to write: .csv, .tsv, .txt, .xlsx, .json, .mtx, .npy, .npz or .dot, perhaps with .gz
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Write a table as a matrix or as edges [default: a matrix, unless the chain is large and sparse]
    #[arg(long, value_name = "SHAPE")]
    shape: Option<Shape>,
    /// Write the chain run backwards in time
    #[arg(long)]
    reverse: bool,
    /// Write the chain given that it reaches this state (Doob's transform); may be repeated
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    given: Vec<String>,
    /// Put the closed classes first, so that the matrix is block triangular
    #[arg(long)]
    canonical: bool,
    #[command(flatten)]
    options: ChainOptions,
}

impl Convert {
    pub fn run(self, session: &Session) -> Result<()> {
        let reading =
            Reading { keep_fractions: !self.reverse && self.given.is_empty(), ..self.options.reading(session) };
        let mut chain = read_chain(&self.chain, &reading, session)?;
        if !self.given.is_empty() {
            chain = chain.conditioned(&Passage::to(find_all(&chain, &self.given)?))?;
        }
        if self.reverse {
            chain = chain.reversed()?;
        }
        if self.canonical {
            chain = chain.reordered(&chain.classes()?.canonical_order())?;
        }
        if session.wants_pictures() {
            session.draw(&answers::drawing(&chain))?;
        }
        let name = self.output.display().to_string();
        let counts = [("states", chain.size()), ("transitions", chain.transition_count())];
        session.notify(&name, &kemeny_io::write_chain(&chain, &self.output, self.shape)?);
        session.confirm(&counts, &format!("Wrote {} states and {} transitions to {name}.", counts[0].1, counts[1].1))
    }
}
