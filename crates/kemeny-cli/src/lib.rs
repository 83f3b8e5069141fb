//! The `kemeny` command: arguments in, text, JSON or CSV out. It is a library so that the Python package can ship it.

mod analysis;
mod check;
mod data;
mod density;
mod input;
mod mixing;
mod processes;
mod progress;
mod sample;
mod session;
mod simulate;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};

use clap::{Parser, Subcommand};

pub use progress::Progress;
use session::{Common, Session};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Markov chains: every number is right, or it says why it cannot be.
#[derive(Parser)]
#[command(name = "kemeny", bin_name = "kemeny", version, max_term_width = 100)]
#[command(after_help = "Start with:\n  kemeny analyze examples/ratings.csv")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

macro_rules! commands {
    ($($(#[$attribute:meta])* $name:ident($arguments:ty),)*) => {
        #[derive(Subcommand)]
        enum Command {
            $($(#[$attribute])* $name(Box<$arguments>),)*
        }

        impl Command {
            fn run(self, session: &Session) -> Result<()> {
                match self {
                    $(Self::$name(command) => command.run(session),)*
                }
            }
        }
    };
}

commands! {
    Fit(data::Fit),
    Score(data::Score),
    #[command(visible_alias = "analyse")]
    Analyze(analysis::Analyze),
    Classes(analysis::Classes),
    Stationary(analysis::Stationary),
    Forecast(analysis::Forecast),
    Hit(analysis::Hit),
    Absorb(analysis::Absorb),
    Mixing(mixing::Mixing),
    Couple(mixing::Couple),
    Martingale(mixing::Martingale),
    Distance(mixing::Distance),
    Models(mixing::Models),
    Simulate(simulate::Simulate),
    Check(check::Check),
    Sample(sample::Sample),
    Count(sample::Count),
    Rasch(sample::Rasch),
    Branching(processes::Branching),
    Walk(processes::Walk),
    BirthDeath(processes::BirthDeath),
    Price(processes::Price),
    Integrate(processes::Integrate),
    Convert(analysis::Convert),
    Completions(Completions),
}

/// Print the script that completes commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  kemeny completions bash")]
struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    fn run(self, _: &Session) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut <Arguments as clap::CommandFactory>::command(), "kemeny", &mut script);
        Ok(std::io::stdout().write_all(&script)?)
    }
}

/// Runs a command line, program name first. Returns 0, 1 for a failure, or 2 for a line that cannot be parsed.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let words: Vec<OsString> = words.into_iter().collect();
    let Arguments { command, common } = match Arguments::try_parse_from(&words) {
        Ok(arguments) => arguments,
        Err(error) => {
            error.print().ok();
            return error.exit_code() as u8;
        }
    };
    // This declines if a signal is being ignored, as under nohup.
    _ = ctrlc::try_set_handler(|| {
        kemeny_io::discard_drafts();
        std::process::exit(130)
    });
    match Session::new(common, &words).and_then(|session| command.run(&session)) {
        Ok(()) => 0,
        Err(error)
            if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            0
        }
        Err(error) => {
            let message = error.to_string();
            let lines: Vec<_> = message.split('\n').map(kemeny_report::render::plain).collect();
            writeln!(std::io::stderr(), "error: {}", lines.join("\n")).ok();
            1
        }
    }
}
