//! What the commands for chains with infinitely many states have in common.

use std::sync::Arc;

use kemeny::Result;
use kemeny::processes::{Exit, Paths, Recurrence};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use crate::key::SEED;
use crate::{Context, Key, Shape};

pub(super) const PATH_KEYS: [Key; 2] =
    [Key::new("paths", Shape::Series, "The simulated paths, each from step 0").needs("`paths`"), SEED.needs("`paths`")];

pub(super) const EXIT: Key = Key::new(
    "exit",
    Shape::Record,
    "The `probability` of reaching the upper end first, and the `mean` and `variance` of the time until either end",
)
.needs("`between`");

/// So many paths, if any are asked for.
pub(super) fn simulated(count: Option<usize>, context: &Context) -> Option<Paths> {
    count.map(|count| Paths { count, seed: context.seed, settings: context.settings.clone() })
}

/// Adds `paths`, with an axis for the paths and then these, and their `seed`.
pub(super) fn add_paths<T: Send + Sync + 'static>(
    answer: &mut Builder<T>,
    paths: Option<Paths>,
    name: &'static str,
    axes: Vec<usize>,
    simulate: impl Fn(&T, &Paths) -> Result<Vec<f64>> + Send + Sync + 'static,
) {
    let Some(paths) = paths else { return };
    answer.constant("seed", paths.seed);
    answer.draw(move |_, answer| Ok(pictures::of_paths(&answer.get("paths")?, name)));
    answer.unkept("paths", move |subject| {
        Ok(Value::Array(Arc::new(simulate(subject, &paths)?), [&[paths.count], &axes[..]].concat()))
    });
}

/// Makes any paths the main table.
pub(super) fn show_paths(page: &mut Page, answer: &Answer, name: &str) -> Result<()> {
    let Some(Value::Array(values, shape)) = answer.if_asked("paths")? else { return Ok(()) };
    let length = shape[1];
    let width = shape.get(2).copied().unwrap_or(1);
    let rows = shape[0] * length;
    let mut grid = Grid::new(rows)
        .column("path", Value::list(rows, move |row| row / length))
        .column("step", Value::list(rows, move |row| row % length));
    for axis in 0..width {
        let heading = if width == 1 { name.into() } else { format!("{name}{}", axis + 1) };
        let values = values.clone();
        grid = grid.column(&heading, Value::list(rows, move |row| values[row * width + axis]));
    }
    page.begin(format!("Simulated with seed {}:", answer.get("seed")?));
    page.feature(grid);
    Ok(())
}

pub(super) fn exit_record(Exit { upper_probability, time }: Exit) -> Value {
    Value::record([
        ("probability", upper_probability.into()),
        ("mean", time.mean.into()),
        ("variance", time.variance.into()),
    ])
}

pub(super) fn say_fate(page: &mut Page, recurrence: Recurrence, answer: &Answer) -> Result<()> {
    page.say(match recurrence {
        Recurrence::Positive => "The chain is positive recurrent: it comes back to 0 in a finite mean time.",
        Recurrence::Null => "The chain is null recurrent: it comes back to 0 for certain, but the mean time is infinite.",
        Recurrence::Transient => "The chain is transient: it may never come back to 0.",
        Recurrence::Undecided => "Whether the chain comes back to 0 is undecided: that is proved only where up and down are ratios of polynomials in k.",
    });
    if let Some(exit) = answer.if_asked("exit")? {
        page.say(format!(
            "It reaches the upper end first with probability {}, and either end after {} steps on average.",
            exit.field("probability"),
            exit.field("mean")
        ));
    }
    Ok(())
}
