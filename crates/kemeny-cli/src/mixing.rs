//! The commands about forgetting the start and about fair games, and the list of named chains.

use std::path::PathBuf;

use clap::Args;
use kemeny::{Number, Start};
use kemeny_io::{Origin, Source};
use kemeny_report::answers::{self, CoupleQuestion, MixingQuestion};

use crate::input::{CHAIN_HELP, ChainOptions, StartOptions, TableArguments, count, find_all, or_zero};
use crate::{Result, Session};

/// Find how soon the chain forgets where it began
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny mixing model:riffle --set cards=52 --at 7")]
pub struct Mixing {
    #[arg(help = CHAIN_HELP)]
    chain: PathBuf,
    /// The distance that counts as mixed [default: 1/4]
    #[arg(long, value_name = "E")]
    epsilon: Option<Number>,
    /// Give the distance at this step
    #[arg(long, value_name = "T", value_parser = count::<u64>)]
    at: Option<u64>,
    /// Give the distance at evenly spaced steps, up to T or to twice the mixing time
    #[arg(long)]
    curve: bool,
    #[command(flatten)]
    start: StartOptions,
    #[command(flatten)]
    options: ChainOptions,
}

impl Mixing {
    pub fn run(self, session: &Session) -> Result<()> {
        let question =
            MixingQuestion { epsilon: self.epsilon, at: self.at, start: None, curve: self.curve || session.common.csv };
        let named = self.chain.to_string_lossy().starts_with("model:") && !self.start.is_given();
        if named && let Some(deck) = Origin::open(&self.chain)?.deck(&self.options.reading(session))? {
            return session.print(&answers::deck_mixing(deck, question)?);
        }
        let chain = self.options.read(&self.chain, session)?;
        let start = self.start.resolve(&chain, &self.options, session)?;
        session.print(&answers::mixing(&chain, MixingQuestion { start, ..question })?)
    }
}

/// Find when two independent copies of the chain first meet
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny couple model:weather --start dry --other wet --at 3")]
pub struct Couple {
    #[arg(help = CHAIN_HELP)]
    chain: PathBuf,
    /// Where one copy begins
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    start: String,
    /// Where the other does
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    other: String,
    /// Give the chance that they have not met by this step
    #[arg(long, value_name = "T", value_parser = count::<u64>)]
    at: Option<u64>,
    /// Give the chance of first meeting at each step up to N
    #[arg(long, value_name = "N", value_parser = count::<usize>)]
    horizon: Option<usize>,
    #[command(flatten)]
    options: ChainOptions,
}

impl Couple {
    pub fn run(self, session: &Session) -> Result<()> {
        let chain = self.options.read(&self.chain, session)?;
        let starts = [chain.states().find(&self.start)?, chain.states().find(&self.other)?];
        session.print(&answers::couple(
            &chain,
            CoupleQuestion { starts, at: self.at, horizon: self.horizon, seed: session.seed },
        )?)
    }
}

/// Find whether values on the states make a fair game, and their mean at a stop
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny martingale model:gambler --set goal=10,up=0.5 --stop 2 --stop 8")]
pub struct Martingale {
    #[arg(help = CHAIN_HELP)]
    chain: PathBuf,
    /// Two columns, state and value. Values for only some states give their harmonic function [default: the labels]
    #[arg(long, value_name = "FILE")]
    values: Option<PathBuf>,
    /// A state to stop in; may be repeated
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    stop: Vec<String>,
    #[command(flatten)]
    options: ChainOptions,
}

impl Martingale {
    pub fn run(self, session: &Session) -> Result<()> {
        let chain = self.options.read(&self.chain, session)?;
        session.print(&answers::martingale(
            &chain,
            self.options.listed(self.values.as_deref(), &chain)?,
            find_all(&chain, &self.stop)?,
        )?)
    }
}

/// Find the total variation distance between two laws
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny distance examples/portfolio.csv examples/benchmark.csv")]
pub struct Distance {
    /// Each has two columns: state and probability
    #[arg(value_name = "LAW", num_args = 2, required = true)]
    laws: Vec<PathBuf>,
    #[command(flatten)]
    table: TableArguments,
}

impl Distance {
    pub fn run(self, session: &Session) -> Result<()> {
        let sources = [Source::open(&self.laws[0])?, Source::open(&self.laws[1])?];
        let options = self.table.options();
        let mut notices = Vec::new();
        let states = kemeny_io::read_labels(&sources, &options, &mut notices)?;
        session.notify("the laws", &notices);
        let read = |source: &Source| -> Result<Vec<Number>> {
            let law = or_zero(kemeny_io::read_values(source, &states, &options)?);
            session.notify(source.name(), Start::Law(law.clone()).notice().as_slice());
            Ok(law)
        };
        session.print(&answers::distance(&states, [read(&sources[0])?, read(&sources[1])?], session.common.exact)?)
    }
}

/// List the named chains
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny models")]
pub struct Models {}

impl Models {
    pub fn run(self, session: &Session) -> Result<()> {
        session.print(&answers::models())
    }
}
