//! Paths of a chain, and estimates from them.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use kemeny::random::check_paths;
use kemeny::{Chain, Number, Result, Share, Simulator, Start, memory};
use kemeny_prism::{Model, Simulation};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use crate::inputs::{ChainInput, Input, Origin, StartOptions, Values, find_all};
use crate::key::SEED;
use crate::options::{conflict, missing, needs};
use crate::units::duration;
use crate::words::counted;
use crate::{Argument, Command, Context, Key, Kind, Options, Output, Place, Returns, Shape};

/// Draw paths, or estimate figures from them
#[derive(Debug, Options)]
pub struct Simulate {
    /// The chain.
    #[option(group)]
    pub chain: ChainInput,
    /// More chains on the same states, which apply in turn after the first, over and over
    #[option(value = "CHAIN", command_line = Place::Positional)]
    pub then: Vec<Input<Chain>>,
    /// The most steps of a path
    #[option(required, python = Place::Positional)]
    pub steps: u64,
    /// Where it starts. A PRISM model has a start of its own.
    #[option(group)]
    pub start: StartOptions,
    /// How many paths. In Python they are an array of state indices, with a row for each path
    #[option(value = "M", default = 1)]
    pub paths: u64,
    /// A state that ends a path. In an array, the path then stays there
    #[option(kind = Kind::State)]
    pub until: Vec<String>,
    /// End each path once this function of its states so far is true. The paths are then lists of labels
    #[option(command_line = Place::Absent)]
    pub rule: Option<Rule>,
    /// Give estimates in place of the paths
    pub summary: bool,
    /// With `summary`, estimate the mean reward per step, from a reward for each state
    pub reward: Option<Input<Values>>,
    /// Write the paths to a file, as the rows path,step,state
    #[option(short = 'o')]
    pub output: Option<PathBuf>,
}

/// Says, from the states of a path so far, whether it ends.
#[derive(Clone)]
pub struct Rule(pub Arc<Ends>);

type Ends = dyn Fn(&[usize]) -> Result<bool> + Send + Sync;

impl std::fmt::Debug for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a function")
    }
}

impl Argument for Rule {
    const KIND: Kind = Kind::Rule;

    fn parse(_: &str) -> std::result::Result<Self, String> {
        Err("it must be a function".into())
    }
}

impl Command for Simulate {
    const NAME: &'static str = "simulate";
    const EXAMPLE: &'static str =
        "simulate examples/ratings.csv --start BBB --steps 1000 --paths 10000 --until Default --summary";
    const RESULT: &'static str = "Simulation";
    type Output = Output;
    const RETURNS: Returns = Returns::Varies;

    fn keys() -> Vec<Key> {
        vec![
            Key::new(
                "occupation",
                Shape::Record,
                "The share of steps in each state, as a `mean` and a `standard_error`",
            )
            .needs("`summary`"),
            Key::new("mean_reward", Shape::Record, "The mean reward per step, as an estimate")
                .needs("`summary` and `reward`"),
            Key::new("stopped", Shape::Record, "The share of paths that reached a state of `until`, as an estimate")
                .needs("`summary`"),
            Key::new("stopping_time", Shape::Record, "The mean time until then, as an estimate, if all paths did")
                .needs("`summary`"),
            Key::new("no_errors_because", Shape::Text, "The reason, if the estimates have no standard errors")
                .needs("`summary`"),
            SEED,
        ]
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Output> {
        self.check()?;
        let simulator = match self.prepare(context)? {
            Prepared::Rules(walk) => {
                return self.deliver(Paths { walk, count: self.paths, share: Share::All }, context);
            }
            Prepared::Chains(chains, start) => {
                let until = find_all(&chains[0], &self.until)?;
                let simulator = Simulator::new(&chains, &start, self.steps, &until, context.seed)?;
                if self.summary {
                    let rewards = self.chain.values(&self.reward, &chains[0], context)?;
                    return Ok(summary(&simulator, self.paths, rewards.as_deref())?.into());
                }
                simulator
            }
        };
        if let Some(rule) = &self.rule {
            return Ok(Output::StoppedPaths(stopped_paths(&simulator, self.paths, rule)?));
        }
        self.deliver(Paths { walk: Walk::Chain(simulator), count: self.paths, share: context.share.clone() }, context)
    }

    fn has_parts(&self) -> bool {
        matches!(self.chain.chain, Input::Given(_)) && !self.summary && self.rule.is_none() && self.output.is_none()
    }
}

/// What the paths are drawn from.
enum Prepared {
    Chains(Vec<Chain>, Start),
    Rules(Walk),
}

impl Simulate {
    fn check(&self) -> Result<()> {
        if self.reward.is_some() && !self.summary {
            Err(needs("reward", &["summary"]))
        } else if self.output.is_some() && self.summary {
            Err(conflict("output", "summary"))
        } else if self.rule.is_some() && (self.summary || self.output.is_some()) {
            Err(conflict("rule", if self.summary { "summary" } else { "output" }))
        } else {
            check_paths(self.paths, self.steps, !self.until.is_empty() || self.rule.is_some())
        }
    }

    /// A PRISM model is walked by its rules, without being built, where nothing needs its chain.
    fn prepare(&self, context: &Context) -> kemeny_io::Result<Prepared> {
        // These two labels are known only once the model is built.
        let is_built_in = |text: &String| text.split('"').any(|part| ["init", "deadlock"].contains(&part));
        let needs_chain = self.summary
            || context.wants_pictures
            || self.rule.is_some()
            || self.start.initial.is_some()
            || !self.then.is_empty()
            || self.until.iter().any(is_built_in);
        let first = match &self.chain.chain {
            Input::Given(_) => self.chain.read(context)?,
            Input::File(path) => {
                let origin = Origin::open_in(path, context)?;
                let reading = self.chain.reading.reading(context.exact);
                if !needs_chain && let Some(model) = origin.prism(&reading)? {
                    let Self { steps, .. } = *self;
                    let name = origin.name().into();
                    let start = self.start.start.clone();
                    return Ok(Prepared::Rules(Walk::Rules { model, name, start, until: self.until.clone(), steps }));
                }
                origin.read_in(&reading, context)?
            }
        };
        let start = match self.start.resolve(&first, &self.chain, context)? {
            Some(start) => start,
            None if first.states().are_described() => first.states().find("init")?.into(),
            None => return Err(missing("start", &["initial"]).into()),
        };
        let mut chains = vec![first];
        for later in &self.then {
            chains.push(self.chain.read_like(later, context)?);
        }
        Ok(Prepared::Chains(chains, start))
    }

    /// Writes the paths if there is a file for them, and otherwise leaves them to the caller.
    fn deliver(&self, paths: Paths, context: &Context) -> kemeny_io::Result<Output> {
        if context.is_part() {
            paths.shared_rows()?;
        }
        let Some(path) = &self.output else { return Ok(Output::Paths(Box::new(paths))) };
        context.check_output(path)?;
        kemeny_io::write_file(path, |out| Ok(paths.write_csv(out, context)?))?;
        let sentence = format!("Wrote {}, with seed {}.", path.display(), context.seed);
        let mut answer = Builder::new(paths);
        answer.constant("seed", context.seed);
        answer.draw(|paths, _| paths.summary()?.pictures());
        Ok(answer.finish("Simulation", move |_, _| Ok(Page::confirming(&sentence))).into())
    }
}

fn stopped_paths(simulator: &Simulator, count: u64, rule: &Rule) -> Result<Value> {
    memory::require(200.0 * count as f64, || format!("a list of {count} paths"))?;
    let mut paths = Vec::new();
    let mut held: u64 = 0;
    for path in 0..count {
        let mut past = Vec::new();
        for state in simulator.path(path) {
            held += 1;
            if held.is_power_of_two() {
                memory::require(24.0 * held as f64, || format!("keeping paths past {held} steps"))?;
            }
            past.push(state);
            if rule.0(&past)? {
                break;
            }
        }
        paths.push(Value::states(simulator.states(), past));
    }
    Ok(Value::all(paths))
}

#[derive(Debug)]
enum Walk {
    Chain(Simulator),
    Rules { model: Model, name: String, start: Option<String>, until: Vec<String>, steps: u64 },
}

/// Paths that are drawn only as they are written, so that they need no memory.
#[derive(Debug)]
pub struct Paths {
    walk: Walk,
    count: u64,
    share: Share,
}

impl Paths {
    /// Writes the rows `path,step,state`.
    pub fn write_csv(&self, out: &mut dyn Write, context: &Context) -> std::io::Result<()> {
        match &self.walk {
            Walk::Chain(simulator) => kemeny_io::write_paths(simulator, self.count, out),
            Walk::Rules { model, name, start, until, steps } => {
                // The header waits for the first row, so that a start that fails prints nothing.
                let mut header = "path,step,state\n";
                let row =
                    |path, step, state: &str| writeln!(out, "{}{path},{step},{state}", std::mem::take(&mut header));
                let simulation =
                    Simulation { start: start.as_deref(), paths: self.count, steps: *steps, until, seed: context.seed };
                context.notify(name, model.simulate(&simulation, row)?);
                Ok(())
            }
        }
    }

    fn simulator(&self) -> Result<&Simulator> {
        match &self.walk {
            Walk::Chain(simulator) => Ok(simulator),
            Walk::Rules { .. } => {
                Err(kemeny::Error::Invalid("the paths of a model that was not built can only be written".into()))
            }
        }
    }

    /// Estimates from the same paths, which can be drawn.
    pub fn summary(&self) -> Result<Answer> {
        summary(self.simulator()?, self.count, None)
    }

    /// The rows and columns of an array of the paths.
    ///
    /// # Errors
    /// If such an array would not fit in memory.
    pub fn shape(&self) -> Result<[usize; 2]> {
        let steps = self.simulator()?.steps();
        memory::require(4.0 * self.count as f64 * (steps as f64 + 1.0), || "the paths (`summary` needs none)".into())?;
        Ok([self.count as usize, steps as usize + 1])
    }

    /// Fills an array of that shape, row by row, with the states' indices.
    pub fn fill(&self, rows: &mut [u32]) -> Result<()> {
        if let Share::All = self.share {
            return self.simulator()?.fill(0, rows);
        }
        rows.copy_from_slice(&self.shared_rows()?.concat());
        Ok(())
    }

    fn shared_rows(&self) -> Result<Vec<Vec<u32>>> {
        let [count, length] = self.shape()?;
        self.share.spans(count, |span| {
            let mut rows = vec![0; span.len() * length];
            self.simulator()?.fill(span.start as u64, &mut rows)?;
            Ok(rows)
        })
    }
}

fn summary(simulator: &Simulator, paths: u64, rewards: Option<&[Number]>) -> Result<Answer> {
    let summary = simulator.summary(paths, rewards)?;
    let states = simulator.states().clone();
    let seed = simulator.seed();
    let shares = summary.occupation.clone();
    let occupation = Value::by_state(&states, move |state| shares[state]);
    let mut answer = Builder::new(summary);
    answer.add("occupation", move |_| Ok(occupation.clone()));
    answer.offer("mean_reward", rewards.is_some(), |summary| Ok(summary.mean_reward));
    answer.add("stopped", |summary| Ok(summary.stopped));
    answer.add("stopping_time", |summary| Ok(summary.stopping_time));
    answer.add("no_errors_because", |summary| Ok(summary.no_errors_because));
    answer.add("seed", move |_| Ok(seed));
    let steps = simulator.steps();
    let step = simulator.step_length();
    let path = pictures::of_simulator(simulator);
    answer.draw(move |_, answer| {
        Ok([path.clone()].into_iter().chain(pictures::bars(
            "Occupation, with 95% intervals",
            "share of steps",
            &answer.get("occupation")?,
            &Value::NULL,
        )))
    });
    Ok(answer.finish("Simulation", move |summary, answer| {
        let mut page = Page::default();
        let occupation = answer.get("occupation")?;
        page.say(format!(
            "The share of steps in each state, over {} of {}{} with seed {seed}:",
            counted(paths as usize, "path"),
            if summary.stopped.is_some() { "at most " } else { "" },
            duration(&steps.into(), step)
        ));
        page.show(
            Grid::by_state("state", &states).fields(&occupation, &["mean", "standard_error"]).ranked_by(occupation),
        );
        page.say(match summary.no_errors_because {
            Some(reason) => format!("These shares describe only the paths drawn, and have no errors: {reason}."),
            None if summary.is_long_run => "The errors say how far the shares may be from the long run.".into(),
            None => {
                "The shares and their errors are for paths of this length from this start, and not for the long run."
                    .into()
            }
        });
        if let Some(reward) = summary.mean_reward {
            page.say(format!("The mean reward is {} a step.", Value::from(reward)));
        }
        match (summary.stopping_time, summary.stopped) {
            (Some(time), _) => {
                page.say(format!("All paths stopped, after {} on average.", duration(&time.into(), step)))
            }
            (_, Some(share)) => page.say(format!("The share of paths that stopped is {}.", Value::from(share))),
            _ => {}
        }
        Ok(page)
    }))
}
