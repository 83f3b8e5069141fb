//! `mixing` and `distance`

use std::sync::{Arc, OnceLock};

use kemeny::models::Deck;
use kemeny::{Chain, Mixing, MixingTime, Number, Result, Start, States, StepLength};
use kemeny_plot::{Picture, Series, Style};

use super::fitted::with_step;
use super::units::duration;
use super::{described, whole};
use crate::answer::Builder;
use crate::pictures;
use crate::{Answer, Grid, Page, Value};

/// The curve has about this many points.
const POINTS: u64 = 32;
/// Eigenvalues are listed up to this many states.
const LISTED_EIGENVALUES: usize = 100;

/// What is wanted of the way to the limit.
#[derive(Clone, Default)]
pub struct MixingQuestion {
    /// The distance that counts as mixed; 1/4 if there is none.
    pub epsilon: Option<Number>,
    /// For the distance at this step.
    pub at: Option<u64>,
    /// In place of the worst start.
    pub start: Option<Start>,
    /// For the distance at evenly spaced steps.
    pub curve: bool,
}

/// Steps up to `at`, or else to twice the mixing time.
fn curve_steps(at: Option<u64>, time: f64) -> Vec<u64> {
    let last = at.unwrap_or(if time.is_finite() { (2.0 * time).max(4.0) as u64 } else { POINTS });
    (0..=last).step_by(last.div_ceil(POINTS).next_power_of_two() as usize).collect()
}

fn curve(steps: Vec<u64>, distances: Vec<Number>, bounds: Option<Vec<Number>>) -> Value {
    Value::record([("steps", Value::all(steps)), ("distance", distances.into()), ("bound", bounds.into())])
}

fn curve_picture(answer: &Answer) -> Result<Picture> {
    let curve = answer.get("curve")?;
    let line = |key| {
        Series::new(
            key,
            Style::Line,
            pictures::numbers(&curve.field("steps")).into_iter().zip(pictures::numbers(&curve.field(key))),
        )
    };
    Ok(pictures::over_time(
        "The distance to the limit",
        "total variation distance",
        [line("distance"), line("bound")].into_iter().filter(|line| !line.points.is_empty()).collect(),
    ))
}

/// How soon the chain forgets where it began.
pub fn mixing(chain: &Chain, question: MixingQuestion) -> Result<Answer> {
    let MixingQuestion { epsilon, at, start, curve: wants_curve } = question;
    let epsilon = epsilon.unwrap_or(0.25.into());
    let kept = Arc::new(OnceLock::new());
    let level = epsilon.clone();
    let from = start.as_ref().map_or("the worst start".into(), |start| described(start, chain.states()));
    let time = move |mixing: &Mixing| {
        kept.get().cloned().map_or_else(|| mixing.time(&level).map(|time| kept.get_or_init(|| time).clone()), Ok)
    };
    let [known, worst, bounds, for_curve] = [(); 4].map(|()| time.clone());
    let mut answer = Builder::new(chain.mixing(start)?);
    answer.add("mixing_time", move |mixing| {
        Ok(if let MixingTime::Known(steps, _) = known(mixing)? { whole(steps) } else { Value::NULL })
    });
    answer.add("worst_start", move |mixing| {
        Ok(if let MixingTime::Known(_, Some(state)) = worst(mixing)? {
            Value::State(mixing.chain().states().clone(), state)
        } else {
            Value::NULL
        })
    });
    answer.add("mixing_time_bounds", move |mixing| {
        Ok(if let MixingTime::Between(lower, upper) = bounds(mixing)? {
            Value::record([("lower", whole(lower)), ("upper", whole(upper))])
        } else {
            Value::NULL
        })
    });
    answer.add("relaxation_time", |mixing| Ok(mixing.spectrum()?.relaxation_time()));
    answer.add("spectral_gap", |mixing| Ok(mixing.spectrum()?.gap.ok().map(Number::Float)));
    answer.add("no_gap_because", |mixing| Ok(mixing.spectrum()?.gap.err()));
    answer.offer("eigenvalues", chain.size() <= LISTED_EIGENVALUES, |mixing| {
        let (real, imaginary): (Vec<Number>, Vec<Number>) =
            mixing.spectrum()?.eigenvalues.iter().map(|&(real, imaginary)| (real.into(), imaginary.into())).unzip();
        Ok((!real.is_empty()).then(|| Value::record([("real", real.into()), ("imaginary", imaginary.into())])))
    });
    let level = epsilon.clone();
    answer.add("doeblin_steps", move |mixing| mixing.doeblin_steps(&level).map(whole));
    answer.add("positive_power", |mixing| mixing.positive_power().map(whole));
    if let Some(at) = at {
        answer.add("distance", move |mixing| Ok(mixing.distances(&[at])?.pop()));
        answer.add("doeblin_bound", move |mixing| Ok(mixing.doeblin()?.map(|doeblin| doeblin.bound(at))));
        answer.offer("entrywise", chain.size() <= 1000 && answer.subject().converges(), move |mixing| {
            mixing.entrywise(at).map(|(gap, bound)| Value::record([("gap", gap.into()), ("bound", bound.into())]))
        });
    }
    answer.offer("curve", wants_curve, move |mixing| {
        let (MixingTime::Known(time, _) | MixingTime::Between(time, _)) = for_curve(mixing)?;
        let steps = curve_steps(at, time.to_f64());
        let bounds = mixing.doeblin()?.map(|doeblin| steps.iter().map(|&at| doeblin.bound(at).into()).collect());
        Ok(curve(steps.clone(), mixing.distances(&steps)?, bounds))
    });
    answer.accuracy(|mixing| Ok(mixing.accuracy()));
    answer.draw(|mixing, answer| {
        let values = &mixing.spectrum()?.eigenvalues;
        let circle = (0..=200).map(|step| (f64::from(step) * std::f64::consts::TAU / 200.0).sin_cos());
        let series =
            vec![Series::new("", Style::Dots, values.iter().copied().take(500)), Series::new("", Style::Line, circle)];
        let spectrum = pictures::square("Eigenvalues in the unit circle", ["real part", "imaginary part"], series)
            .noting(values.len() > 500, "The 500 largest.");
        Ok([curve_picture(answer)?].into_iter().chain((!values.is_empty()).then_some(spectrum)))
    });
    let step = chain.step_length();
    Ok(with_step(answer.finish("Mixing", move |_, answer| page(answer, &epsilon, at, &from, step)), chain))
}

/// The same for a shuffle, by closed forms.
pub fn deck_mixing(deck: Deck, question: MixingQuestion) -> Result<Answer> {
    let MixingQuestion { epsilon, at, curve: wants_curve, .. } = question;
    let epsilon = epsilon.unwrap_or(0.25.into());
    let time = deck.time(&epsilon, false)?;
    let by_bound = deck.time(&epsilon, true)?;
    let level = epsilon.clone();
    let mut answer = Builder::new(deck);
    answer.add("mixing_time", move |_| Ok(time));
    answer.add("relaxation_time", |deck| Ok(deck.relaxation_time()));
    answer.add("spectral_gap", |deck| Ok(1.0 / deck.relaxation_time()));
    answer.add("doeblin_steps", move |deck| match deck.chain() {
        Ok(chain) if chain.size() <= 720 => chain.mixing(None)?.doeblin_steps(&level).map(whole),
        _ => Ok(Value::NULL),
    });
    answer.add("positive_power", |deck| Ok(deck.positive_power()));
    if let Some(at) = at {
        answer.add("distance", move |deck| Ok(deck.distances(&[at])?.remove(0).0));
    }
    answer.offer("strong_stationary_time", by_bound.is_some(), move |deck| {
        let beyond = at.map(|at| deck.distances(&[at])).transpose()?.and_then(|mut found| found.remove(0).1);
        Ok(Value::record([
            ("mean", deck.strong_stationary_mean().into()),
            ("steps", by_bound.into()),
            ("beyond", beyond.into()),
        ]))
    });
    answer.offer("curve", wants_curve, move |deck| {
        let steps = curve_steps(at, time.unwrap_or(0) as f64);
        let (distances, bounds): (Vec<_>, Vec<_>) = deck.distances(&steps)?.into_iter().unzip();
        Ok(curve(steps, distances, bounds.into_iter().collect()))
    });
    answer.draw(|_, answer| curve_picture(answer).map(Some));
    Ok(answer.finish("Mixing", move |_, answer| page(answer, &epsilon, at, "any order", None)))
}

fn page(answer: &Answer, epsilon: &Number, at: Option<u64>, from: &str, step: Option<StepLength>) -> Result<Page> {
    let known = |key| {
        Ok::<_, kemeny::Error>(
            answer.if_asked(key)?.filter(|value| !matches!(value, Value::Number(Number::Undefined | Number::Infinite))),
        )
    };
    let mut page = Page::default();
    let level = Value::from(epsilon.to_f64());
    page.say(match (known("mixing_time")?, known("mixing_time_bounds")?) {
        (Some(steps), _) => format!("From {from}, the chain is within {level} of its limit after {}.", duration(&steps, step)),
        (_, Some(bounds)) => format!("From {from}, coming within {level} of the limit takes from {} to {} steps. These are bounds: the exact time would cost too much.", bounds.field("lower"), bounds.field("upper")),
        _ => format!("From {from}, the chain never comes within {level} of one limit: its period keeps it further away, or it has several."),
    });
    known("worst_start")?.into_iter().for_each(|state| page.say(format!("That start is '{state}'.")));
    known("relaxation_time")?.into_iter().for_each(|time| page.say(format!("The relaxation time is {time}.")));
    known("no_gap_because")?
        .into_iter()
        .for_each(|reason| page.say(format!("The relaxation time is not known: {reason}.")));
    known("doeblin_steps")?.into_iter().for_each(|steps| page.say(format!("Doeblin's bound asks for {steps} steps.")));
    known("positive_power")?
        .into_iter()
        .for_each(|power| page.say(format!("Power {power} is the first with no zero entry.")));
    if let Some(time) = known("strong_stationary_time")? {
        page.say(format!(
            "The first bottom card is put back after {} steps on average, and its bound asks for {}.",
            time.field("mean"),
            time.field("steps")
        ));
    }
    if let Some(at) = at {
        page.begin(match known("distance")? {
            None => format!("At step {at} the distance is too small to tell."),
            Some(Value::Number(Number::Float(distance))) if distance.is_zero() => {
                format!("At step {at} the distance is 0, or below the range of floating point.")
            }
            Some(distance) => format!("At step {at} the distance is {distance}."),
        });
        known("doeblin_bound")?.into_iter().for_each(|bound| page.say(format!("Doeblin's bound on it is {bound}.")));
        known("entrywise")?.into_iter().for_each(|entry| {
            page.say(format!(
                "No entry is further than {} from its limit, where the entrywise bound says {}.",
                entry.field("gap"),
                entry.field("bound")
            ))
        });
    }
    if let Some(curve) = known("curve")?
        && let Value::Series(distances) = curve.field("distance")
    {
        let bound = Some(curve.field("bound")).filter(|bound| matches!(bound, Value::Series(_)));
        page.show(
            Grid::new(distances.len())
                .column("step", curve.field("steps"))
                .column("distance", curve.field("distance"))
                .column_if("bound", bound),
        );
    }
    Ok(page)
}

/// The total variation distance between two laws.
pub fn distance(states: &States, laws: [Vec<Number>; 2], exact: bool) -> Result<Answer> {
    let distance = kemeny::distance_between(states, laws)?;
    let mut answer = Builder::new(Number::of(distance, exact));
    answer.add("distance", |distance| Ok(distance.clone()));
    Ok(answer.finish("Distance", |_, answer| {
        let mut page = Page::default();
        page.say(format!("The total variation distance is {}.", answer.get("distance")?));
        Ok(page)
    }))
}
