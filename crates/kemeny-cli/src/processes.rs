//! The commands for chains with infinitely many states, and for integrals.

use std::path::PathBuf;

use clap::Args;
use kemeny::processes::{self, Offspring, Paths};
use kemeny::{Entry, Fraction};
use kemeny_io::instances;
use kemeny_prism::Formula;
use kemeny_report::answers::{self, Factors, PriceQuestion, WalkQuestion};

use crate::density::Region;
use crate::input::{TableArguments, count};
use crate::{Result, Session};

#[derive(Args)]
struct Simulated {
    /// Simulate so many paths
    #[arg(long, value_name = "M", value_parser = count::<usize>)]
    paths: Option<usize>,
}

impl Simulated {
    fn paths(&self, session: &Session) -> Option<Paths> {
        self.paths.map(|count| Paths { count, seed: session.seed, settings: session.settings.clone() })
    }
}

fn interval(text: &str) -> std::result::Result<[i64; 2], &'static str> {
    text.split_once(':')
        .and_then(|(low, high)| Some([low.trim().parse().ok()?, high.trim().parse().ok()?]))
        .ok_or("this is two whole numbers, as in -3:5")
}

/// Find whether a family dies out
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny branching --offspring poisson:1.1 --generations 10")]
pub struct Branching {
    /// The chances of 0, 1, ... children, poisson:MEAN, geometric:P0, binomial:N,P, or family sizes as observed:2,0,1
    #[arg(long, value_name = "LAW")]
    offspring: Offspring,
    /// Follow so many generations
    #[arg(long, value_name = "N", value_parser = count::<usize>)]
    generations: Option<usize>,
    /// The size of generation 0
    #[arg(long, value_name = "K", value_parser = count::<u64>, default_value = "1")]
    founders: u64,
    /// Give the laws of the last generation's size and of the total progeny, up to this size
    #[arg(long, value_name = "SIZE", value_parser = count::<usize>)]
    horizon: Option<usize>,
    #[command(flatten)]
    simulated: Simulated,
}

impl Branching {
    pub fn run(self, session: &Session) -> Result<()> {
        session.notify("--offspring", self.offspring.notice().as_slice());
        let process = processes::Branching::new(self.offspring, self.founders, session.common.exact)?;
        session.print(&answers::branching(process, self.generations, self.horizon, self.simulated.paths(session))?)
    }
}

/// Find whether and when a random walk comes back
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny walk --dimension 3 --steps 100")]
pub struct Walk {
    /// The number of coordinates
    #[arg(long, value_name = "D", default_value_t = 1)]
    dimension: usize,
    /// In one dimension, the chance of a step up [default: 1/2]
    #[arg(long, value_name = "U", value_parser = Fraction::parse)]
    up: Option<Fraction>,
    /// Give the chance of being at the origin after so many steps
    #[arg(long, value_name = "N", value_parser = count::<usize>)]
    steps: Option<usize>,
    /// And that of being at this point
    #[arg(long, value_name = "X,Y", value_delimiter = ',', allow_hyphen_values = true)]
    point: Option<Vec<i64>>,
    /// In one dimension, that of every point
    #[arg(long)]
    law: bool,
    /// In one dimension, give the first passage to this level
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    target: Option<i64>,
    /// In one dimension, give the exit from this interval
    #[arg(long, value_name = "LOW:HIGH", allow_hyphen_values = true, value_parser = interval)]
    between: Option<[i64; 2]>,
    #[command(flatten)]
    simulated: Simulated,
}

impl Walk {
    pub fn run(self, session: &Session) -> Result<()> {
        let Self { dimension, up, steps, point, law, target, between, simulated } = self;
        let exact = session.common.exact;
        let question = WalkQuestion { steps, point, law, target, between, paths: simulated.paths(session) };
        session.print(&answers::walk(processes::Walk::new(dimension, up, exact)?, question, exact)?)
    }
}

/// Find the long run of a chain on 0, 1, 2, ... that moves one step at a time
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny birth-death --up 0.3 --down k/(2*k+2)")]
pub struct BirthDeath {
    /// The chance of a step up, as a formula in k
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    up: String,
    /// That of a step down, which is 0 at k = 0
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    down: String,
    /// How many leading states to list
    #[arg(long, value_name = "N", value_parser = count::<usize>, default_value = "20")]
    states: usize,
    /// Give the exit from this interval
    #[arg(long, value_name = "LOW:HIGH", value_parser = interval, requires = "start")]
    between: Option<[i64; 2]>,
    /// From this state
    #[arg(long, value_name = "K", requires = "between")]
    start: Option<i64>,
}

impl BirthDeath {
    pub fn run(self, session: &Session) -> Result<()> {
        let exit = self.between.zip(self.start).map(|([low, high], start)| [low, start, high]);
        let exact = session.common.exact;
        session.print(&answers::birth_death(
            kemeny_prism::birth_death(&self.up, &self.down, exact)?,
            self.states,
            exit,
            exact,
        )?)
    }
}

/// Price European options on a binomial tree
#[derive(Args)]
#[command(
    after_help = "Example:\n  kemeny price --spot 100 --strike 105 --steps 12 --up-factor 1.1 --down-factor 0.9 --rate 0.01"
)]
pub struct Price {
    /// The price now [default: the last of the history]
    #[arg(long, value_name = "S", value_parser = Fraction::parse)]
    spot: Option<Fraction>,
    /// The options' strike
    #[arg(long, value_name = "K", value_parser = Fraction::parse)]
    strike: Option<Fraction>,
    /// The steps until expiry
    #[arg(long, value_name = "N", value_parser = count::<usize>)]
    steps: usize,
    /// The factor of a rise
    #[arg(long, value_name = "U", value_parser = Fraction::parse)]
    up_factor: Option<Fraction>,
    /// That of a fall
    #[arg(long, value_name = "D", value_parser = Fraction::parse)]
    down_factor: Option<Fraction>,
    /// In place of the factors: U = exp(sigma - drift) and D = exp(-sigma - drift)
    #[arg(long)]
    sigma: Option<f64>,
    /// With --sigma or --implied [default: 0]
    #[arg(long, allow_hyphen_values = true)]
    drift: Option<f64>,
    /// Take sigma and the drift from past prices, oldest first
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
    /// The column of those prices
    #[arg(long, value_name = "NAME", default_value = "close")]
    column: String,
    /// Take the sigma at which the call has this price
    #[arg(long, value_name = "PRICE", value_parser = Fraction::parse)]
    implied: Option<Fraction>,
    /// Simple interest for each step
    #[arg(long, value_name = "R", value_parser = Fraction::parse, default_value = "0", allow_hyphen_values = true)]
    rate: Fraction,
    /// The real-world chance of a rise, for --law, --path and --paths [default: 1/2]
    #[arg(long, value_name = "P", value_parser = Fraction::parse)]
    up: Option<Fraction>,
    /// Give the law of the final price
    #[arg(long)]
    law: bool,
    /// Give the chance of these moves
    #[arg(long, value_name = "UUD")]
    path: Option<String>,
    #[command(flatten)]
    simulated: Simulated,
    #[command(flatten)]
    table: TableArguments,
}

impl Price {
    pub fn run(self, session: &Session) -> Result<()> {
        let Self {
            spot,
            strike,
            steps,
            up_factor,
            down_factor,
            sigma,
            drift,
            history,
            column,
            implied,
            rate,
            up,
            law,
            path,
            simulated,
            table,
        } = self;
        let history = history
            .map(|path| {
                session.read_file(&path, |source, notices| {
                    instances::read_columns(source, [&column], &table.options(), notices)
                })
            })
            .transpose()?;
        let factors = Factors {
            up: up_factor,
            down: down_factor,
            sigma,
            drift,
            history: history.map(|[prices]| prices),
            implied,
        };
        session.print(&answers::price(
            PriceQuestion { spot, steps, factors, strike, rate, up, law, path, paths: simulated.paths(session) },
            session.common.exact,
        )?)
    }
}

/// Estimate an integral over a box
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny integrate sin(x)*y --over x=0:pi --over y=0:1 --draws 1e6")]
pub struct Integrate {
    /// The function
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    formula: String,
    /// A variable and its range, whose ends may be -inf and inf; may be repeated
    #[arg(long, value_name = "X=LOW:HIGH", default_value = "x=0:1")]
    over: Vec<String>,
    /// How many points
    #[arg(long, value_name = "N", value_parser = count::<u64>, default_value = "1000000")]
    draws: u64,
    /// Count the points under the function, which must lie from 0 to the height
    #[arg(long)]
    hit_or_miss: bool,
    /// That height
    #[arg(long, value_name = "H", default_value_t = 1.0, requires = "hit_or_miss")]
    height: f64,
}

impl Integrate {
    pub fn run(self, session: &Session) -> Result<()> {
        let Region { names, sides } = Region::parse(&self.over)?;
        let formula = Formula::figure(&self.formula, &names)?;
        let height = self.hit_or_miss.then_some(self.height);
        let integral = processes::integrate(formula, &sides, self.draws, height, session.seed, &session.settings)?;
        session.print(&answers::integral(integral, session.seed))
    }
}
