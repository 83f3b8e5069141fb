//! The commands that read observed sequences.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use kemeny::fit::{Counts, FitOptions, Plan, Step, Weighting};
use kemeny::{DeadEnds, Ends, Unseen};
use kemeny_io::{Data, DataOptions, Reading, Source};
use kemeny_report::answers;

use crate::input::{Constants, TableArguments, read_chain, split_list};
use crate::{Result, Session};

#[derive(Args)]
#[command(next_help_heading = "Reading the data")]
struct DataArguments {
    /// CSV, TSV, xlsx, Parquet or text, perhaps gzipped, or - for stdin
    #[arg(value_name = "DATA", required = true, help_heading = None)]
    files: Vec<PathBuf>,
    /// A row is an event, whose state is in this column [default: state, or a lone column]
    #[arg(long, value_name = "COLUMN")]
    state: Option<String>,
    /// The column that tells sequences apart [default: id]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// The column that orders events [default: time, timestamp, datetime or date, or else the file's order]
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// The column of groups to compare [default: group]
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// The column that says how often a row counts
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// A row is a sequence
    #[arg(long)]
    wide: bool,
    /// The columns of that sequence
    #[arg(long, value_name = "FIRST:LAST")]
    columns: Option<String>,
    /// A line is a sequence, split at commas if the file has any and otherwise at white space
    #[arg(long)]
    lines: bool,
    /// A line is a sequence of letters
    #[arg(long)]
    letters: bool,
    /// A row is a journey such as a > b > c, in this column
    #[arg(long, value_name = "COLUMN")]
    path: Option<String>,
    /// The column of how many such journeys converted
    #[arg(long, value_name = "COLUMN")]
    converted: Option<String>,
    /// The column of how many did not
    #[arg(long, value_name = "COLUMN")]
    lost: Option<String>,
    /// The file is a matrix or edge list of counts
    #[arg(long)]
    counts: bool,
    /// In those counts, columns are the state left
    #[arg(long, requires = "counts")]
    transpose: bool,
    /// Bin numbers at these values; one on a cut goes up
    #[arg(long, value_name = "X,Y", value_delimiter = ',', allow_hyphen_values = true)]
    cut: Vec<f64>,
    /// The names of the bins
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true)]
    labels: Option<String>,
    /// The cells that, like an empty one, break a sequence [default: NA,NaN,nan,<NA>]
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    missing: Option<Vec<String>>,
    /// The gap that makes a step, such as 1d, 1month or 5; other gaps break a sequence. With any, none does.
    /// For data without times, it names the step
    #[arg(long, value_name = "GAP")]
    step: Option<Step>,
    /// The spelling of the times, such as '%d/%m/%Y'
    #[arg(long, value_name = "FORMAT")]
    date_format: Option<String>,
    /// How many past states the next one depends on [default: 1, or that of the chain to be scored]
    #[arg(long, value_name = "K")]
    order: Option<usize>,
    /// How many observations make one step [default: 1, or that of the chain to be scored]
    #[arg(long, value_name = "N")]
    lag: Option<usize>,
    /// What a sequence's end means: add gives it the states (start) and (end), and ignore says only its record stops
    #[arg(long, value_name = "RULE")]
    ends: Option<Ends>,
    /// A state that is never left, after which records are left out; may be repeated
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    absorbing: Vec<String>,
    /// All the states, in order; any other is an error
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true)]
    states: Option<String>,
    #[command(flatten)]
    table: TableArguments,
}

impl DataArguments {
    fn count(self, plan: Plan, group_each: bool, session: &Session) -> Result<Counts> {
        let options = DataOptions {
            state: self.state,
            id: self.id,
            time: self.time,
            group: self.group,
            weight: self.weight,
            wide: self.wide,
            columns: self.columns,
            lines: self.lines,
            letters: self.letters,
            path: self.path,
            converted: self.converted,
            lost: self.lost,
            counts: self.counts,
            transpose: self.transpose,
            cut: self.cut,
            labels: self.labels.map_or(Ok(Vec::new()), |labels| split_list(&labels))?,
            missing: self.missing.map(|lists| split_list(&lists.join(","))).transpose()?,
            step: self.step,
            date_format: self.date_format,
            group_each,
            plan: Plan {
                order: self.order.unwrap_or(plan.order),
                lag: self.lag.unwrap_or(plan.lag),
                ends: self.ends.or(plan.ends),
                absorbing: [plan.absorbing, self.absorbing].concat(),
                states: self.states.map_or(Ok(Vec::new()), |states| split_list(&states))?,
                ..plan
            },
            table: self.table.options(),
            gaps: None,
        };
        let sources: Vec<Source> = self.files.iter().map(Source::open).collect::<kemeny_io::Result<_>>()?;
        let counted = kemeny_io::count_data(
            &sources.iter().cloned().map(Data::File).collect::<Vec<_>>(),
            &options,
            &session.settings,
        )?;
        session.notify(if let [only] = &sources[..] { only.name() } else { "the data" }, &counted.notices);
        Ok(counted.counts)
    }
}

/// Estimate a chain from data, with intervals and tests
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny fit examples/subscribers.csv --output subscribers.json")]
pub struct Fit {
    /// The level of the intervals
    #[arg(long, default_value_t = 0.95)]
    level: f64,
    /// A count to add to every cell, as a symmetric Dirichlet prior
    #[arg(long, value_name = "COUNT", default_value_t = 0.0)]
    prior: f64,
    /// The highest order that AIC and BIC compare [default: one above --order]
    #[arg(long, value_name = "K")]
    max_order: Option<usize>,
    /// Also estimate the step into each time
    #[arg(long)]
    by_time: bool,
    /// What happens in a state that was never left: absorb, restart or drop
    #[arg(long, value_name = "RULE")]
    dead_ends: Option<DeadEnds>,
    /// Whether a transition that was never seen is possible, which intervals then allow for, or impossible
    #[arg(long, value_name = "RULE", default_value = "possible")]
    unseen: Unseen,
    /// What a weight stands for: repeats, or survey [default: repeats if all are whole numbers]
    #[arg(long, value_name = "KIND")]
    weighting: Option<Weighting>,
    /// Save the chain; .json keeps its counts, from which other commands give intervals
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    data: DataArguments,
}

impl Fit {
    pub fn run(self, session: &Session) -> Result<()> {
        let Self { level, prior, dead_ends, unseen, weighting, by_time, .. } = self;
        self.output.iter().try_for_each(|output| kemeny_io::check_apart(output, &self.data.files))?;
        let counts = self.data.count(
            Plan { max_order: self.max_order.unwrap_or(0), by_time, ..Plan::default() },
            false,
            session,
        )?;
        let options = FitOptions {
            level,
            prior,
            dead_ends,
            unseen,
            weighting,
            exact: session.common.exact,
            seed: session.seed,
            settings: session.settings.clone(),
            ..FitOptions::default()
        };
        let fit = Arc::new(counts.fit(&options)?);
        if let Some(path) = &self.output {
            session.notify(&path.display().to_string(), &kemeny_io::write_fit(&fit, path)?);
        }
        session.print(&answers::fit(fit)?)
    }
}

/// Find how likely each sequence is under a chain
#[derive(Args)]
#[command(after_help = "Example:\n  kemeny score examples/subscribers.json examples/subscribers.csv")]
pub struct Score {
    /// The chain
    chain: PathBuf,
    #[command(flatten)]
    set: Constants,
    #[command(flatten)]
    data: DataArguments,
}

impl Score {
    pub fn run(self, session: &Session) -> Result<()> {
        let chain = read_chain(&self.chain, &Reading { set: self.set.all(), ..Reading::default() }, session)?;
        let plan = if self.data.counts { Plan::default() } else { chain.plan() };
        session.print(&answers::score(&chain, &self.data.count(plan, true, session)?)?)
    }
}
