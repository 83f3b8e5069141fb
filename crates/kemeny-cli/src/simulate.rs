//! `simulate`

use std::path::PathBuf;

use clap::Args;
use kemeny::Simulator;
use kemeny_io::Origin;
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
        let inputs = || self.chains.iter().chain(&self.start.initial);
        self.output.iter().try_for_each(|output| kemeny_io::check_apart(output, inputs()))?;
        let origins = self.chains.iter().map(|path| Origin::open(path)).collect::<kemeny_io::Result<Vec<_>>>()?;
        let reading = self.options.reading(session);
        let model = origins[0].prism(&reading.set)?;
        // These two labels are known only once the model is built.
        let is_built_in = |text: &String| text.split('"').any(|part| ["init", "deadlock"].contains(&part));
        let needs_chain = self.summary
            || session.wants_pictures()
            || self.start.initial.is_some()
            || self.until.iter().any(is_built_in);
        if let Some(model) = model.as_ref().filter(|_| origins.len() == 1 && !needs_chain) {
            let start = self.start.start.as_deref();
            let mut notices = Vec::new();
            session.stream(self.output.as_deref(), |out| {
                let mut header = "path,step,state\n";
                let row =
                    |path, step, state: &str| writeln!(out, "{}{path},{step},{state}", std::mem::take(&mut header));
                notices = model.simulate(start, (self.paths, self.steps), &self.until, session.seed, row)?;
                Ok(())
            })?;
            session.notify(origins[0].name(), &notices);
            return Ok(());
        }
        let chains: Vec<_> = origins.iter().map(|origin| session.read(origin, &reading)).collect::<Result<_>>()?;
        let start = match self.start.resolve(&chains[0], &self.options, session)? {
            None if model.is_some() => chains[0].states().find("init")?.into(),
            start => start.ok_or("a simulation needs --start or --initial")?,
        };
        let simulator = Simulator::new(&chains, &start, self.steps, &find_all(&chains[0], &self.until)?, session.seed)?;
        if self.summary {
            let rewards = self.options.values(self.reward.as_deref(), &chains[0])?;
            return session.print(&answers::simulation(&simulator, self.paths, rewards.as_deref())?);
        }
        if session.wants_pictures() {
            session.draw(&answers::simulation(&simulator, self.paths, None)?)?;
        }
        session.stream(self.output.as_deref(), |out| kemeny_io::write_paths(&simulator, self.paths, out))
    }
}
