//! How soon a chain forgets where it began.

use std::sync::{Arc, OnceLock};

use kemeny::models::Deck;
use kemeny::{Chain, Mixing, MixingTime, Number, Result, Start, StepLength};
use kemeny_plot::{Picture, Series, Style};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use crate::fitted::{STEP, with_step};
use crate::inputs::{ChainInput, ChainOptions, Contents, Input, Origin, StartOptions};
use crate::key::ACCURACY;
use crate::options::check;
use crate::units::duration;
use crate::words::{described, whole};
use crate::{Command, Context, Key, Kind, Options, Place, Shape};

/// The curve has about this many points.
const POINTS: u64 = 32;
/// Eigenvalues are listed up to this many states.
const LISTED_EIGENVALUES: usize = 100;
/// The entrywise bound is listed up to this many states.
const LISTED_ENTRYWISE: usize = 1000;
/// A shuffle has Doeblin's bound up to this many orders, which are those of six cards.
const LISTED_ORDERS: usize = 720;

/// A chain, or a shuffle whose mixing has closed forms however many cards there are.
#[derive(Debug, Clone)]
pub enum ChainOrDeck {
    /// Any chain.
    Chain(Chain),
    /// A shuffle.
    Deck(Deck),
}

impl Contents for ChainOrDeck {
    const KIND: Kind = Kind::ChainOrDeck;
}

/// Find how soon the chain forgets where it began
#[derive(Debug, Options)]
pub struct Mix {
    /// A file in any of the formats of a chain, model:NAME, or - for stdin
    #[option(required, command_line = Place::Positional, python = Place::Receiver)]
    pub chain: Input<ChainOrDeck>,
    /// How a file is read.
    #[option(group, heading = "Reading a chain", python = Place::Absent)]
    pub reading: ChainOptions,
    /// The distance that counts as mixed [default: 1/4]
    #[option(value = "E", python = Place::Positional)]
    pub epsilon: Option<Number>,
    /// Give the distance at this step
    #[option(value = "T")]
    pub at: Option<u64>,
    /// Give the distance at evenly spaced steps, up to `at` or to twice the mixing time
    pub curve: bool,
    /// A start to take the place of the worst one.
    #[option(group)]
    pub start: StartOptions,
}

impl Command for Mix {
    const NAME: &'static str = "mixing";
    const EXAMPLE: &'static str = "mixing model:riffle --set cards=52 --at 7";
    const RESULT: &'static str = "Mixing";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        vec![
            Key::new("mixing_time", Shape::Figure, "The least step at which the chain is within `epsilon` of its limit, from the start or else from the worst one"),
            Key::new("worst_start", Shape::State, "The start from which that takes longest"),
            Key::new("mixing_time_bounds", Shape::Record, "A `lower` and an `upper` bound, in place of the time where it would cost too much"),
            Key::new("relaxation_time", Shape::Figure, "One over the spectral gap"),
            Key::new("spectral_gap", Shape::Figure, "The spectral gap, which is undefined where it cannot be had to six digits"),
            Key::new("no_gap_because", Shape::Text, "The reason, if the gap is undefined"),
            Key::new("eigenvalues", Shape::Record, "Their `real` and `imaginary` parts, by falling modulus. They are undefined if rounding would move them").needs("up to 100 states"),
            Key::new("doeblin_steps", Shape::Figure, "The steps that Doeblin's bound asks for"),
            Key::new("positive_power", Shape::Figure, "The least power of the matrix with no zero entry"),
            Key::new("distance", Shape::Figure, "The distance to the limit at that step").needs("`at`"),
            Key::new("doeblin_bound", Shape::Figure, "Doeblin's bound on that distance").needs("`at`"),
            Key::new("entrywise", Shape::Record, "The largest `gap` between an entry and its limit at step T, and its `bound` (1 - min p)^(T-1) * max p").needs("`at`, and up to 1,000 states"),
            Key::new("strong_stationary_time", Shape::Record, "The `mean` time until the first bottom card is put back, the `steps` that its bound asks for, and the chance that it is `beyond` the step `at`").needs("model:top-to-random"),
            Key::new("curve", Shape::Record, "The `steps`, and the `distance` and its `bound` at each").needs("`curve`"),
            ACCURACY,
            STEP,
        ]
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let epsilon = self.epsilon.unwrap_or(0.25.into());
        check(
            epsilon.to_f64() > 0.0 && epsilon.to_f64() < 1.0,
            "epsilon",
            &epsilon,
            "it is a distance of at least 1e-290 and below 1",
        )?;
        let question = Question { epsilon, at: self.at, wants_curve: self.curve || context.wants_table };
        let chain = match self.chain {
            Input::Given(ChainOrDeck::Chain(chain)) => Input::Given(chain),
            Input::Given(ChainOrDeck::Deck(deck)) if self.start.is_given() => Input::Given(deck.chain()?),
            Input::Given(ChainOrDeck::Deck(deck)) => return Ok(deck_mixing(deck, question)?),
            Input::File(path) => {
                if !self.start.is_given()
                    && let Some(deck) = Origin::deck(&path, &self.reading.reading(context.exact))?
                {
                    return Ok(deck_mixing(deck, question)?);
                }
                Input::File(path)
            }
        };
        let input = ChainInput { chain, reading: self.reading };
        let chain = input.read(context)?;
        Ok(mixing(&chain, self.start.resolve(&chain, &input, context)?, question)?)
    }
}

/// What is wanted of a chain or of a shuffle.
struct Question {
    epsilon: Number,
    at: Option<u64>,
    wants_curve: bool,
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

/// The mixing time, which several keys read, found once.
#[derive(Clone)]
struct KeptTime {
    epsilon: Number,
    time: Arc<OnceLock<MixingTime>>,
}

impl KeptTime {
    fn of(&self, mixing: &Mixing) -> Result<MixingTime> {
        if let Some(time) = self.time.get() {
            return Ok(time.clone());
        }
        let time = mixing.time(&self.epsilon)?;
        Ok(self.time.get_or_init(|| time).clone())
    }
}

fn mixing(chain: &Chain, start: Option<Start>, question: Question) -> Result<Answer> {
    let Question { epsilon, at, wants_curve } = question;
    let from = start.as_ref().map_or("the worst start".into(), |start| described(start, chain.states()));
    let kept = KeptTime { epsilon: epsilon.clone(), time: Arc::default() };
    let mut answer = Builder::new(chain.mixing(start)?);
    let time = kept.clone();
    answer.add("mixing_time", move |mixing| match time.of(mixing)? {
        MixingTime::Known(steps, _) => Ok(whole(steps)),
        _ => Ok(Value::NULL),
    });
    let time = kept.clone();
    answer.add("worst_start", move |mixing| match time.of(mixing)? {
        MixingTime::Known(_, Some(state)) => Ok(Value::State(mixing.chain().states().clone(), state)),
        _ => Ok(Value::NULL),
    });
    let time = kept.clone();
    answer.add("mixing_time_bounds", move |mixing| match time.of(mixing)? {
        MixingTime::Between(lower, upper) => Ok(Value::record([("lower", whole(lower)), ("upper", whole(upper))])),
        _ => Ok(Value::NULL),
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
        answer.offer("entrywise", chain.size() <= LISTED_ENTRYWISE && answer.subject().converges(), move |mixing| {
            let found = mixing.entrywise(at)?;
            Ok(Value::record([("gap", found.gap.into()), ("bound", found.bound.into())]))
        });
    }
    answer.offer("curve", wants_curve, move |mixing| {
        let (MixingTime::Known(time, _) | MixingTime::Between(time, _)) = kept.of(mixing)?;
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

/// The answer for a shuffle, by closed forms.
fn deck_mixing(deck: Deck, question: Question) -> Result<Answer> {
    let Question { epsilon, at, wants_curve } = question;
    let time = deck.time(&epsilon, false)?;
    let by_bound = deck.time(&epsilon, true)?;
    let level = epsilon.clone();
    let mut answer = Builder::new(deck);
    answer.add("mixing_time", move |_| Ok(time));
    answer.add("relaxation_time", |deck| Ok(deck.relaxation_time()));
    answer.add("spectral_gap", |deck| Ok(1.0 / deck.relaxation_time()));
    answer.add("doeblin_steps", move |deck| match deck.chain() {
        Ok(chain) if chain.size() <= LISTED_ORDERS => chain.mixing(None)?.doeblin_steps(&level).map(whole),
        _ => Ok(Value::NULL),
    });
    answer.add("positive_power", |deck| Ok(deck.positive_power()));
    if let Some(at) = at {
        answer.add("distance", move |deck| Ok(deck.distances(&[at])?.remove(0).distance));
    }
    answer.offer("strong_stationary_time", by_bound.is_some(), move |deck| {
        let beyond = at.map(|at| deck.distances(&[at])).transpose()?.and_then(|mut found| found.remove(0).bound);
        Ok(Value::record([
            ("mean", deck.strong_stationary_mean().into()),
            ("steps", by_bound.into()),
            ("beyond", beyond.into()),
        ]))
    });
    answer.offer("curve", wants_curve, move |deck| {
        let steps = curve_steps(at, time.unwrap_or(0) as f64);
        let (distances, bounds): (Vec<_>, Vec<_>) =
            deck.distances(&steps)?.into_iter().map(|at| (at.distance, at.bound)).unzip();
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
    if let Some(state) = known("worst_start")? {
        page.say(format!("That start is '{state}'."));
    }
    if let Some(time) = known("relaxation_time")? {
        page.say(format!("The relaxation time is {time}."));
    }
    if let Some(reason) = known("no_gap_because")? {
        page.say(format!("The relaxation time is not known: {reason}."));
    }
    if let Some(steps) = known("doeblin_steps")? {
        page.say(format!("Doeblin's bound asks for {steps} steps."));
    }
    if let Some(power) = known("positive_power")? {
        page.say(format!("Power {power} is the first with no zero entry."));
    }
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
        if let Some(bound) = known("doeblin_bound")? {
            page.say(format!("Doeblin's bound on it is {bound}."));
        }
        if let Some(entry) = known("entrywise")? {
            page.say(format!(
                "No entry is further than {} from its limit, where the entrywise bound says {}.",
                entry.field("gap"),
                entry.field("bound")
            ));
        }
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
