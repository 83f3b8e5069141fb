//! Whether a family dies out.

use kemeny::processes::{self, Fate, Moments, Paths};
use kemeny::{Number, Result};
use kemeny_plot::{Series, Style};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use super::processes::{PATH_KEYS, add_paths, show_paths, simulated};
use crate::options::needs;
use crate::words::word;
use crate::{Command, Context, Key, Kind, Options, Place, Shape};

/// Find whether a family dies out
#[derive(Debug, Options)]
pub struct Branching {
    /// The chances of 0, 1, ... children, poisson:MEAN, geometric:P0, binomial:N,P, or family sizes as observed:2,0,1
    #[option(required, value = "LAW", kind = Kind::Joined(","), python = Place::Positional)]
    pub offspring: String,
    /// Follow so many generations, up to 1e6
    pub generations: Option<usize>,
    /// The size of generation 0
    #[option(value = "K", default = 1)]
    pub founders: u64,
    /// Give the laws of the last generation's size and of the total progeny, up to this size of at most 1,000
    #[option(value = "SIZE")]
    pub horizon: Option<usize>,
    /// Simulate so many paths
    #[option(value = "M")]
    pub paths: Option<usize>,
}

impl Command for Branching {
    const NAME: &'static str = "branching";
    const EXAMPLE: &'static str = "branching --offspring poisson:1.1 --generations 10";
    const RESULT: &'static str = "Branching";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        let own = [
            Key::new("mean", Shape::Figure, "The mean number of one individual's children"),
            Key::new("variance", Shape::Figure, "The variance of that number"),
            Key::new("criticality", Shape::Text, "Whether the process is subcritical, critical or supercritical"),
            Key::new(
                "extinction",
                Shape::Figure,
                "The chance of dying out. It is a float with `exact` too, unless it is 0 or 1",
            ),
            Key::new(
                "survival",
                Shape::Figure,
                "The chance of never dying out, which keeps its digits when it is tiny",
            ),
            Key::new(
                "two_s",
                Shape::Figure,
                "Haldane's rule for a mutant gene, which only approximates the survival. It applies to a mean of 1 + s, with s between 0 and 1/2",
            ),
            Key::new("mean_progeny", Shape::Figure, "The mean number that ever live"),
            Key::new("extinct_by", Shape::Series, "The chance of having died out by each generation from 0")
                .needs("`generations`"),
            Key::new("size", Shape::Record, "The `mean` and `variance` of the last generation's size")
                .needs("`generations`"),
            Key::new(
                "progeny_law",
                Shape::Series,
                "The chance that each number from 0 ever live. These are floats with `exact` too, and 0 below 1e-308",
            )
            .needs("`horizon`"),
            Key::new("size_law", Shape::Series, "The same for the last generation's size, for up to 1e6 founders")
                .needs("`horizon` and `generations`"),
        ];
        [&own[..], &PATH_KEYS].concat()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        if self.paths.is_some() && self.generations.is_none() {
            return Err(needs("paths", &["generations"]).into());
        }
        let offspring: processes::Offspring = self.offspring.parse()?;
        context.notify("`offspring`", offspring.notice());
        let process = processes::Branching::new(offspring, self.founders, context.exact)?;
        Ok(branching(process, &self, simulated(self.paths, context))?)
    }
}

fn series(chances: Vec<f64>) -> Vec<Number> {
    chances.into_iter().map(Number::from).collect()
}

fn branching(process: processes::Branching, options: &Branching, paths: Option<Paths>) -> Result<Answer> {
    let Branching { generations, horizon, .. } = *options;
    let Moments { mean, variance } = process.offspring().moments();
    let Fate { extinction, survival } = process.fate();
    let mut answer = Builder::new(process.clone());
    answer.constant("mean", process.figure(mean));
    answer.constant("variance", process.figure(variance));
    answer.constant("criticality", word(process.criticality()));
    answer.constant("extinction", extinction);
    answer.constant("survival", survival);
    answer.constant("two_s", process.two_s());
    answer.constant("mean_progeny", process.mean_progeny());
    if let Some(last) = generations {
        answer.add("extinct_by", move |process| process.extinct_by(last));
        answer.add("size", move |process| {
            let Moments { mean, variance } = process.size(last)?;
            Ok(Value::record([("mean", mean.into()), ("variance", variance.into())]))
        });
    }
    if let Some(most) = horizon {
        answer.add("progeny_law", move |process| process.progeny_law(most).map(series));
        if let Some(last) = generations {
            answer.add("size_law", move |process| process.size_law(last, most).map(series));
        }
    }
    let last = generations.unwrap_or(0);
    add_paths(&mut answer, paths, "size", vec![last.saturating_add(1)], move |process, paths| {
        process.simulate(last, paths)
    });
    answer.draw(|process, _| {
        let generating = |s: f64| process.offspring().generating(s.into()).to_f64();
        let steps = std::iter::successors(Some(0.0), |&s| Some(generating(s)))
            .take(40)
            .flat_map(|s| [(s, s), (s, generating(s))]);
        let curve = Series::new(
            "generating function",
            Style::Line,
            (0..=100).map(|step| f64::from(step) / 100.0).map(|s| (s, generating(s))),
        );
        let series = vec![
            curve,
            Series::new("diagonal", Style::Line, [(0.0, 0.0), (1.0, 1.0)]),
            Series::new("generations", Style::Line, steps),
        ];
        Ok([pictures::square("The way to extinction, for one founder", ["s", "f(s)"], series)])
    });
    Ok(answer.finish("Branching", move |_, answer| {
        let [criticality, mean, extinction, survival, rule, progeny] = answer.all(["criticality", "mean", "extinction", "survival", "two_s", "mean_progeny"])?;
        let mut page = Page::saying(format!("With {mean} children on average, the process is {criticality}. It dies out with probability {extinction}, and survives with {survival}."));
        if rule.to_f64() > 0.0 {
            page.say(format!("The 2s rule, which is for one founder and Poisson offspring, says {rule}."));
        }
        if progeny.to_f64().is_finite() {
            page.say(format!("On average {progeny} ever live."));
        }
        if let Some((last, size)) = generations.zip(answer.if_asked("size")?) {
            page.say(format!("Generation {last} has {} on average, with variance {}.", size.field("mean"), size.field("variance")));
            page.show(Grid::of_series("generation", "extinct by then", answer.get("extinct_by")?));
        }
        if let Some(law) = answer.if_asked("progeny_law")? {
            page.show(Grid::of_series("size", "of all that ever live", law).column_if("of the last generation", answer.if_asked("size_law")?));
        }
        show_paths(&mut page, answer, "size")?;
Ok(page)
    }))
}
