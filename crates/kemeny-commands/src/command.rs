//! What a command is, to Rust and to a front end.

use std::sync::Arc;

use kemeny::fit::Fit;
use kemeny::mcmc::BinaryTable;
use kemeny::{Error, OptionFault, Part, Share};
use kemeny_io::Result;
use kemeny_report::{Answer, Value};

use crate::commands::simulate::Paths;
use crate::{Arguments, Context, Given, Key, Options, Parameter};

/// A struct of options that can be run.
pub trait Command: Options + Send + 'static {
    /// The words that name it on the command line.
    const NAME: &'static str;
    /// A command line that shows its use, without the program's name.
    const EXAMPLE: &'static str;
    /// The name of its result's class in Python.
    const RESULT: &'static str;
    /// Another spelling of its name on the command line.
    const ALIAS: Option<&'static str> = None;
    /// What its function gives in Python.
    const RETURNS: Returns = Returns::Result;

    /// What it gives in Rust.
    type Output: Into<Output>;

    /// The values that its answer may hold.
    fn keys() -> Vec<Key>;

    /// Checks the options, reads the inputs and asks the core. Most figures are computed when they are first read.
    ///
    /// # Errors
    /// If the options do not fit together, an input cannot be read, or the core has no answer.
    fn run(self, context: &Context) -> Result<Self::Output>;

    /// Whether it takes microseconds in floating point, so that handing it to another thread would cost more.
    fn is_brief(&self) -> bool {
        false
    }

    /// Whether its work can be shared out among processes.
    fn has_parts(&self) -> bool {
        false
    }
}

/// What a command's function gives in Python.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    /// A result, with an attribute for each key.
    Result,
    /// Just the value of this key.
    Key(&'static str),
    /// A subclass of that result, which the package writes by hand.
    Subclass(&'static str),
    /// A result or an array, as the options decide.
    Varies,
}

/// Whatever a command may give.
#[derive(Debug)]
pub enum Output {
    /// Named values and their page.
    Answer(Answer),
    /// The same, with the fit that they describe.
    Fit(Answer, Arc<Fit>),
    /// Simulated paths, which are drawn as they are written.
    Paths(Box<Paths>),
    /// Simulated paths that a rule ended, each as a list of states.
    StoppedPaths(Value),
    /// A simulated table of zeros and ones.
    Responses(BinaryTable),
}

impl From<Answer> for Output {
    fn from(answer: Answer) -> Self {
        Self::Answer(answer)
    }
}

/// Any command with its options filled in, for a front end that picks commands by name.
pub trait Request: Send {
    /// See [`Command::is_brief`].
    fn is_brief(&self) -> bool;

    /// See [`Command::has_parts`].
    fn has_parts(&self) -> bool;

    /// See [`Command::run`].
    fn execute(self: Box<Self>, context: &Context) -> Result<Output>;
}

impl<C: Command> Request for C {
    fn is_brief(&self) -> bool {
        Command::is_brief(self)
    }

    fn has_parts(&self) -> bool {
        Command::has_parts(self)
    }

    fn execute(self: Box<Self>, context: &Context) -> Result<Output> {
        self.run(context).map(Into::into)
    }
}

impl dyn Request {
    /// Makes one part of the work, for a later run with [`Share::Made`]. There is none if the job has too few pieces.
    pub fn make_part(self: Box<Self>, part: Part, mut context: Context) -> Result<Option<Vec<u8>>> {
        context.share = Share::Part(part.clone());
        // An answer that rests on one part alone is of no use, so neither is a failure that comes after the part is made.
        match (self.execute(&context), part.made()) {
            (Err(error), None) if error.cause != Error::EmptyPart => Err(error),
            (_, made) => Ok(made.map(Vec::from)),
        }
    }
}

/// All that a front end or the manual needs to know of a command.
#[derive(Debug)]
pub struct Definition {
    /// See [`Command::NAME`].
    pub name: &'static str,
    /// See [`Command::ALIAS`].
    pub alias: Option<&'static str>,
    /// What it does, in one line.
    pub about: &'static str,
    /// See [`Command::EXAMPLE`].
    pub example: &'static str,
    /// See [`Command::RESULT`].
    pub result: &'static str,
    /// See [`Command::RETURNS`].
    pub returns: Returns,
    /// Its options, besides those of [`Common`](crate::Common).
    pub parameters: Vec<Parameter>,
    /// See [`Command::keys`].
    pub keys: fn() -> Vec<Key>,
    read: fn(&mut Arguments) -> kemeny::Result<Box<dyn Request>>,
}

impl Definition {
    pub(crate) fn of<C: Command>() -> Self {
        Self {
            name: C::NAME,
            alias: C::ALIAS,
            about: C::ABOUT,
            example: C::EXAMPLE,
            result: C::RESULT,
            returns: C::RETURNS,
            parameters: C::parameters(),
            keys: C::keys,
            read: |arguments| Ok(Box::new(C::read(arguments)?)),
        }
    }

    /// The command, from what was given for each of its parameters in turn.
    ///
    /// # Errors
    /// [`Error::Option`] if an option that is required is missing, or has a value that it cannot take.
    pub fn request(&self, given: Vec<Option<Given>>) -> kemeny::Result<Box<dyn Request>> {
        for (parameter, given) in self.parameters.iter().zip(&given) {
            if parameter.is_required && given.is_none() {
                return Err(Error::Option { name: parameter.name, fault: OptionFault::Missing });
            }
        }
        (self.read)(&mut given.into())
    }
}
