//! `branching`, `walk`, `birth-death` and `integrate`

use std::sync::Arc;

use kemeny::processes::{self, BirthDeath, Branching, Criticality, Paths, Recurrence, Walk};
use kemeny::{Error, Estimate, Figures, Fraction, Number, Outcome, Result, Scalar, States};
use kemeny_plot::{Series, Style};

use super::word;
use crate::answer::Builder;
use crate::pictures;
use crate::{Answer, Grid, Page, Value};

fn series(chances: Vec<f64>) -> Vec<Number> {
    chances.into_iter().map(Number::from).collect()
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
    let column = |axis: usize, values: Arc<Vec<f64>>| Value::list(usize::MAX, move |row| values[row * width + axis]);
    let grid = Grid::new(rows)
        .column("path", Value::list(rows, move |row| row / length))
        .column("step", Value::list(rows, move |row| row % length));
    page.begin(format!("Simulated with seed {}:", answer.get("seed")?));
    page.feature((0..width).fold(grid, |grid, axis| {
        grid.column(&if width == 1 { name.into() } else { format!("{name}{}", axis + 1) }, column(axis, values.clone()))
    }));
    Ok(())
}

fn needed<T>(value: Option<T>, message: &str) -> Result<T> {
    value.ok_or_else(|| Error::Invalid(message.into()))
}

/// The fate of a family. `horizon` is the largest size whose chance is listed.
pub fn branching(
    process: Branching,
    generations: Option<usize>,
    horizon: Option<usize>,
    paths: Option<Paths>,
) -> Result<Answer> {
    let (mean, variance) = process.offspring().moments();
    let (extinction, survival) = process.fate();
    let rule = (process.criticality() == Criticality::Supercritical && mean < Fraction::from(3) / Fraction::from(2))
        .then(|| process.figure(Fraction::from(2) * (&mean - Fraction::ONE)));
    let mut answer = Builder::new(process.clone());
    answer.constant("mean", process.figure(mean));
    answer.constant("variance", process.figure(variance));
    answer.constant("criticality", word(process.criticality()));
    answer.constant("extinction", extinction);
    answer.constant("survival", survival);
    answer.constant("two_s", rule);
    answer.constant("mean_progeny", process.mean_progeny());
    if let Some(last) = generations {
        answer.add("extinct_by", move |process| process.extinct_by(last));
        answer.add("size", move |process| {
            process
                .size(last)
                .map(|(mean, variance)| Value::record([("mean", mean.into()), ("variance", variance.into())]))
        });
    }
    if let Some(most) = horizon {
        answer.add("progeny_law", move |process| process.progeny_law(most).map(series));
        generations
            .into_iter()
            .for_each(|last| answer.add("size_law", move |process| process.size_law(last, most).map(series)));
    }
    let last = if paths.is_some() { needed(generations, "`paths` needs `generations`")? } else { 0 };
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
        show_paths(&mut page, answer, "size").map(|()| page)
    }))
}

fn exit_record((upper, time): (Number, Outcome)) -> Value {
    Value::record([("probability", upper.into()), ("mean", time.mean.into()), ("variance", time.variance.into())])
}

fn say_fate(page: &mut Page, recurrence: Recurrence, answer: &Answer) -> Result<()> {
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

/// What is wanted of a walk besides its recurrence.
#[derive(Default)]
pub struct WalkQuestion {
    /// For the chance of being at the origin then.
    pub steps: Option<usize>,
    /// For the chance of being at this point then.
    pub point: Option<Vec<i64>>,
    /// For the whole law then, in one dimension.
    pub law: bool,
    /// For the first passage to this level.
    pub target: Option<i64>,
    /// For the exit from this interval.
    pub between: Option<[i64; 2]>,
    /// For simulated paths.
    pub paths: Option<Paths>,
}

/// Whether and when a walk comes back.
pub fn walk(walk: Walk, question: WalkQuestion, exact: bool) -> Result<Answer> {
    let WalkQuestion { steps, point, law, target, between, paths } = question;
    let dimension = walk.dimension();
    let mut answer = Builder::new(walk);
    let last = if point.is_some() || law || paths.is_some() {
        needed(steps, "`point`, `law` and `paths` need `steps`")?
    } else {
        steps.unwrap_or(0)
    };
    answer.add("recurrence", |walk| Ok(word(walk.recurrence())));
    answer.add("return_probability", |walk| Ok(walk.return_probability()));
    // Paths may be far longer than this can be found for.
    answer.offer("at_origin", steps.is_some_and(|steps| paths.is_none() || steps <= 1000), move |walk| {
        walk.at(&vec![0; dimension], last)
    });
    point.into_iter().for_each(|point| answer.add("at_point", move |walk| walk.at(&point, last)));
    answer.offer("law", law, move |walk| {
        let chances = walk.law(last)?;
        let places = States::labelled((0..=last).map(|rises| (2 * rises as i64 - last as i64).to_string()))?;
        Ok(Figures::new(&places, move |rises| chances[rises].clone()))
    });
    if let Some(level) = target {
        answer.add("first_passage", move |walk| {
            walk.first_passage(level, last).map(|(chance, mean, law)| {
                Value::record([("probability", chance.into()), ("mean", mean.into()), ("law", law.into())])
            })
        });
    }
    between.into_iter().for_each(|[low, high]| {
        answer.add("exit", move |walk| processes::exit([low, 0, high], exact, |_| walk.chances()).map(exit_record))
    });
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
            answer
                .if_asked(key)?
                .into_iter()
                .for_each(|chance| page.say(format!("After {last} steps it is at {place} with probability {chance}.")));
        }
        if let Some(passage) = answer.if_asked("first_passage")? {
            page.say(format!(
                "It reaches the target with probability {}, after {} steps on average.",
                passage.field("probability"),
                passage.field("mean")
            ));
            steps
                .into_iter()
                .for_each(|_| page.show(Grid::of_series("step", "chance of a first hit", passage.field("law"))));
        }
        if let Some(Value::Figures(law)) = answer.if_asked("law")? {
            page.feature(Grid::by_state("position", law.states()).column("probability", law.clone()).ranked_by(law));
        }
        show_paths(&mut page, answer, "x").map(|()| page)
    }))
}

/// Values for the states 0, 1, …
fn numbered<T: Scalar>(values: Vec<T>) -> Figures {
    Figures::new(&States::numbered(values.len()), move |k| values[k].to_number())
}

/// The long run of a birth-and-death chain, on its first `count` states. `exit` is the lower end, a start and the upper end.
pub fn birth_death(chain: BirthDeath, count: usize, exit: Option<[i64; 3]>, exact: bool) -> Result<Answer> {
    let exact_law = if exact { chain.exact_equilibrium(count)? } else { None };
    let exact_harmonic = if exact { chain.exact_harmonic(count)? } else { None };
    let float_law = if exact_law.is_none() { chain.equilibrium(count)? } else { None };
    let law_is_rounded = exact && float_law.is_some();
    let harmonic_is_rounded = exact && exact_harmonic.is_none();
    let mut answer = Builder::new(chain);
    answer.add("recurrence", |chain| Ok(word(chain.recurrence())));
    if let Some(law) = exact_law {
        answer.constant("tail", Number::from(law.tail));
        answer.constant("truncation_error", Number::from(Fraction::ZERO));
        answer.constant("stationary", numbered(law.leading));
    } else {
        answer.constant("tail", float_law.as_ref().map(|law| Number::Float(law.tail)));
        answer.constant("truncation_error", float_law.as_ref().map(|law| law.error));
        answer.constant("stationary", float_law.map(|law| numbered(law.leading)));
    }
    match exact_harmonic {
        Some(values) => answer.constant("harmonic", numbered(values)),
        None => answer.add("harmonic", move |chain| chain.harmonic(count).map(numbered)),
    }
    if exact {
        let mut rounded = Vec::new();
        if law_is_rounded {
            rounded.extend(["stationary", "tail", "truncation_error"]);
        }
        if harmonic_is_rounded {
            rounded.push("harmonic");
        }
        answer.constant("not_exact", Value::all(rounded));
    }
    exit.into_iter().for_each(|ends| answer.add("exit", move |chain| chain.exit(ends, exact).map(exit_record)));
    answer.draw(|_, answer| {
        let ([law, harmonic], name) = (answer.all(["stationary", "harmonic"])?, "The harmonic function");
        Ok([if let Value::Figures(_) = law {
            pictures::law("The long run", "state", &law, (0.0, 1.0))
        } else {
            pictures::chart(
                name,
                ["state", "value"],
                vec![Series::new("", Style::Line, pictures::counted(&pictures::numbers(&harmonic)))],
            )
        }])
    });
    Ok(answer.finish("BirthDeath", move |chain, answer| {
        let mut page = Page::default();
        say_fate(&mut page, chain.recurrence(), answer)?;
        if let [Value::Figures(law), tail] = answer.all(["stationary", "tail"])? {
            page.say(format!("In the long run, the states after these have at most {tail} of the time."));
            if law_is_rounded {
                page.say("These shares are not exact: no fraction was found for the sum that normalises them, which may be irrational or too long.");
            }
            page.show(Grid::by_state("state", law.states()).column("probability", law));
        } else if let Value::Figures(harmonic) = answer.get("harmonic")? {
            if harmonic_is_rounded {
                page.say("The harmonic function is not exact: its fractions would be too long.");
            }
            page.show(Grid::by_state("state", harmonic.states()).column("harmonic function", harmonic));
        }
        Ok(page)
    }))
}

/// An estimated integral.
pub fn integral(estimate: Estimate, seed: u64) -> Answer {
    let mut answer = Builder::new(());
    answer.constant("integral", estimate);
    answer.constant("seed", seed);
    answer.finish("Integral", move |(), _| {
        Ok(Page::saying(format!("The integral is {}, with seed {seed}.", Value::from(estimate))))
    })
}
