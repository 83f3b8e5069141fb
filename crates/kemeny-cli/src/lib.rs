//! The `kemeny` command: arguments in, text, JSON or CSV out. It is a library so that the Python package can ship it.

mod grammar;
mod printer;
mod progress;
mod signals;
mod threads;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};

use clap::ArgMatches;
use kemeny_commands::spelling::{for_command_line, shell_word};
use kemeny_commands::{Common, Definition, Options, Request, definitions};

use printer::Printer;
pub use progress::Progress;

type Failure = Box<dyn std::error::Error + Send + Sync>;
type Result<T> = std::result::Result<T, Failure>;

const FAILED: u8 = 1;
const MISREAD: u8 = 2;

/// Runs a command line, program name first. Returns 0, 1 for a failure, or 2 for a line that cannot be parsed.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let words: Vec<OsString> = words.into_iter().collect();
    let matches = match grammar::grammar().try_get_matches_from(&words) {
        Ok(matches) => matches,
        Err(error) => {
            error.print().ok();
            return error.exit_code() as u8;
        }
    };
    threads::share_one_arena();
    // If this fails, signals still end the process, but may leave a draft behind.
    _ = signals::watch();
    let (name, matches) = grammar::chosen(&matches);
    let Some(definition) = definitions().iter().find(|definition| definition.name == name) else {
        return exit_code(print_completions(matches), FAILED);
    };
    match read(definition, matches) {
        Ok((request, common)) => exit_code(execute(request, &common, matches, &words), FAILED),
        Err(error) => exit_code(Err(error), MISREAD),
    }
}

fn read(definition: &Definition, matches: &ArgMatches) -> Result<(Box<dyn Request>, Common)> {
    grammar::check_shared(definition, matches)?;
    let common = Common::read(&mut grammar::given(&Common::parameters(), matches).into())?;
    common.thread_count()?;
    Ok((definition.request(grammar::given(&definition.parameters, matches))?, common))
}

fn execute(request: Box<dyn Request>, common: &Common, matches: &ArgMatches, words: &[OsString]) -> Result<()> {
    let mut line = vec!["kemeny".to_owned()];
    line.extend(words.iter().skip(1).map(|word| shell_word(&word.to_string_lossy())));
    let printer = Printer::new(matches, line.join(" "), common.seed.is_none());
    let _pool = threads::start(common.thread_count()?, &printer)?;
    let mut context = common.context(Some(printer.progress.clone()))?;
    context.wants_pictures = printer.wants_pictures();
    context.wants_table = printer.csv;

    let output = request.execute(&context);
    printer.show_notices(&context);
    printer.show(output?, &context)?;
    // Paths that are drawn as they are written may bring more notices.
    printer.show_notices(&context);
    Ok(())
}

fn print_completions(matches: &ArgMatches) -> Result<()> {
    let shell: clap_complete::Shell = *matches.get_one("shell").ok_or("a shell is needed")?;
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut grammar::grammar(), "kemeny", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

/// Prints any error. A reader that has closed its pipe is none.
fn exit_code(outcome: Result<()>, on_failure: u8) -> u8 {
    let Err(error) = outcome else { return 0 };
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return 0;
    }
    let message = for_command_line(&error.to_string());
    let lines: Vec<_> = message.split('\n').map(kemeny_report::render::plain).collect();
    writeln!(std::io::stderr(), "error: {}", lines.join("\n")).ok();
    on_failure
}
