//! `simulate`

use std::path::PathBuf;

use clap::Args;
use kemeny::Simulator;
use kemeny_report::answers;

use crate::input::{CHAIN_HELP, ChainOptions, StartOptions, count, find_all};
use crate::{Result, Session};

/// Draw paths as CSV rows, or estimate figures from them
#[derive(Args)]
#[command(
    after_help = "Example:\n  kemeny simulate examples/ratings.csv --start BBB --steps 1000 --paths 10000 --until Default --summary"
)]
pub struct Simulate {
    #[arg(value_name = "CHAIN", required = true, help = format!("{CHAIN_HELP}. Several apply in turn"))]
    chains: Vec<PathBuf>,
    #[command(flatten)]
    start: StartOptions,
    /// The most steps of a path
    #[arg(long, value_name = "N", value_parser = count::<u64>)]
    steps: u64,
    /// How many paths
    #[arg(long, value_name = "M", value_parser = count::<u64>, default_value = "1")]
    paths: u64,
    /// A state that ends a path; may be repeated
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    until: Vec<String>,
    /// Give estimates in place of the paths
    #[arg(long)]
    summary: bool,
    /// Estimate the mean reward per step, from two columns: state and reward
    #[arg(long, value_name = "FILE", requires = "summary")]
    reward: Option<PathBuf>,
    /// Write the paths to a file
    #[arg(long, short, value_name = "FILE", conflicts_with = "summary")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: ChainOptions,
}

impl Simulate {
    pub fn run(self, session: &Session) -> Result<()> {
        let chains: Vec<_> = self.chains.iter().map(|path| self.options.read(path, session)).collect::<Result<_>>()?;
        let start = self.start.resolve(&chains[0], &self.options)?.ok_or("a simulation needs --start or --initial")?;
        let simulator = Simulator::new(&chains, &start, self.steps, &find_all(&chains[0], &self.until)?, session.seed)?;
        if self.summary {
            let rewards = self.options.values(self.reward.as_deref(), &chains[0])?;
            return session.print(&answers::simulation(&simulator, self.paths, rewards.as_deref())?);
        }
        session.stream(self.output.as_deref(), |out| kemeny_io::write_paths(&simulator, self.paths, out))
    }
}
