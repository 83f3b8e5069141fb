//! Whether and when a random walk comes back.

use kemeny::processes::{self, FirstPassage, Paths, Span};
use kemeny::{Figures, Fraction, Result, States, memory};
use kemeny_plot::{Series, Style};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use super::processes::{EXIT, PATH_KEYS, add_paths, exit_record, say_fate, show_paths, simulated};
use crate::options::{check, needs};
use crate::words::word;
use crate::{Command, Context, Key, Options, Place, Shape};

/// Find whether and when a random walk comes back
#[derive(Debug, Options)]
pub struct Walk {
    /// The number of coordinates
    #[option(value = "D", default = 1, python = Place::Positional)]
    pub dimension: usize,
    /// In one dimension, the chance of a step up [default: 1/2]
    #[option(value = "U")]
    pub up: Option<Fraction>,
    /// Give the chance of being at the origin after so many steps
    pub steps: Option<usize>,
    /// Give the chance of being at this point then
    #[option(value = "X,Y", commas)]
    pub point: Option<Vec<i64>>,
    /// In one dimension, give the chance of every point then
    pub law: bool,
    /// In one dimension, give the first passage to this level
    #[option(value = "X")]
    pub target: Option<i64>,
    /// In one dimension, give the exit from this interval
    #[option(value = "LOW:HIGH")]
    pub between: Option<[i64; 2]>,
    /// Simulate so many paths
    #[option(value = "M")]
    pub paths: Option<usize>,
}

impl Command for Walk {
    const NAME: &'static str = "walk";
    const EXAMPLE: &'static str = "walk --dimension 3 --steps 100";
    const RESULT: &'static str = "Walk";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        let own = [
            Key::new("recurrence", Shape::Text, "Whether the walk is null recurrent or transient"),
            Key::new("return_probability", Shape::Figure, "The chance of ever coming back to the origin"),
            Key::new("at_origin", Shape::Figure, "The chance of being at the origin after so many steps")
                .needs("`steps`"),
            Key::new("at_point", Shape::Figure, "The chance of being at the point then").needs("`point`"),
            Key::new("law", Shape::Figures, "The chance of each position then").needs("`law`"),
            Key::new(
                "first_passage",
                Shape::Record,
                "The `probability` of reaching the level, the `mean` time, and the time's law up to the last step",
            )
            .needs("`target`"),
            EXIT,
        ];
        [&own[..], &PATH_KEYS].concat()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        for (name, is_given) in [("point", self.point.is_some()), ("law", self.law), ("paths", self.paths.is_some())] {
            if is_given && self.steps.is_none() {
                return Err(needs(name, &["steps"]).into());
            }
        }
        let needs_line = self.law || self.target.is_some() || self.between.is_some();
        check(
            !needs_line || self.dimension == 1,
            "dimension",
            self.dimension,
            "`law`, `target` and `between` are for dimension 1",
        )?;
        if let Some(point) = &self.point {
            check(
                point.len() == self.dimension,
                "point",
                format!("{point:?}"),
                "it has a coordinate for each dimension",
            )?;
        }
        let paths = simulated(self.paths, context);
        Ok(walk(self, paths, context.exact)?)
    }
}

fn walk(options: Walk, paths: Option<Paths>, exact: bool) -> Result<Answer> {
    let Walk { dimension, up, steps, point, law, target, between, .. } = options;
    let last = steps.unwrap_or(0);
    let mut answer = Builder::new(processes::Walk::new(dimension, up, exact)?);
    answer.add("recurrence", |walk| Ok(word(walk.recurrence())));
    answer.add("return_probability", |walk| Ok(walk.return_probability()));
    // Paths may be far longer than this can be found for.
    answer.offer("at_origin", steps.is_some_and(|steps| paths.is_none() || steps <= 1000), move |walk| {
        walk.at(&vec![0; dimension], last)
    });
    if let Some(point) = point {
        answer.add("at_point", move |walk| walk.at(&point, last));
    }
    answer.offer("law", law, move |walk| {
        let chances = walk.law(last)?;
        memory::require(100.0 * last as f64, || format!("naming the positions after {last} steps"))?;
        let places = States::labelled((0..=last).map(|rises| (2 * rises as i64 - last as i64).to_string()))?;
        Ok(Figures::new(&places, move |rises| chances[rises].clone()))
    });
    if let Some(level) = target {
        answer.add("first_passage", move |walk| {
            let FirstPassage { probability, mean, law } = walk.first_passage(level, last)?;
            Ok(Value::record([("probability", probability.into()), ("mean", mean.into()), ("law", law.into())]))
        });
    }
    if let Some([low, high]) = between {
        answer.add("exit", move |walk| {
            processes::exit(Span { low, start: 0, high }, exact, |_| walk.chances()).map(exit_record)
        });
    }
    add_paths(
        &mut answer,
        paths,
        "x",
        [last.saturating_add(1)].into_iter().chain((dimension > 1).then_some(dimension)).collect(),
        move |walk, paths| walk.simulate(last, paths),
    );
    answer.draw(move |_, answer| {
        let title = format!("After {last} steps");
        Ok(answer.if_asked("law")?.map(|law| pictures::law(&title, "position", &law, (-(last as f64), 2.0))))
    });
    answer.draw(move |walk, _| {
        let chances = (0..=30)
            .map(|half| Ok((f64::from(2 * half), walk.at(&vec![0; dimension], 2 * half as usize)?.to_f64())))
            .collect::<Result<Vec<_>>>()?;
        Ok([pictures::chart("At the origin", ["step", "probability"], vec![Series::new("", Style::Columns, chances)])])
    });
    Ok(answer.finish("Walk", move |walk, answer| {
        let mut page = Page::saying(format!(
            "The walk returns to the origin with probability {}.",
            answer.get("return_probability")?
        ));
        say_fate(&mut page, walk.recurrence(), answer)?;
        for (key, place) in [("at_origin", "the origin"), ("at_point", "the point")] {
            if let Some(chance) = answer.if_asked(key)? {
                page.say(format!("After {last} steps it is at {place} with probability {chance}."));
            }
        }
        if let Some(passage) = answer.if_asked("first_passage")? {
            page.say(format!(
                "It reaches the target with probability {}, after {} steps on average.",
                passage.field("probability"),
                passage.field("mean")
            ));
            if steps.is_some() {
                page.show(Grid::of_series("step", "chance of a first hit", passage.field("law")));
            }
        }
        if let Some(Value::Figures(law)) = answer.if_asked("law")? {
            page.feature(Grid::by_state("position", law.states()).column("probability", law.clone()).ranked_by(law));
        }
        show_paths(&mut page, answer, "x")?;
        Ok(page)
    }))
}
