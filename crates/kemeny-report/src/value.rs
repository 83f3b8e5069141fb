//! The kinds of value in an answer.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use kemeny::mcmc::Diagnosed;
use kemeny::{Accuracy, Estimate, Figures, Meeting, Number, Outcome, States, Table, Wide};

/// One value. Cloning is cheap, and large ones are views of the core's results.
#[derive(Clone)]
pub enum Value {
    /// Yes or no.
    Bool(bool),
    /// A whole number.
    Count(u64),
    /// A figure, which may be infinite or undefined.
    Number(Number),
    /// A word or a sentence.
    Text(Cow<'static, str>),
    /// One of these states.
    State(States, usize),
    /// A figure for each state.
    Figures(Figures),
    /// A figure for each pair of states.
    Table(Table),
    /// A figure for each of 0, 1, …
    Series(Arc<[Number]>),
    /// Many doubles, with the lengths of their axes.
    Array(Arc<Vec<f64>>, Vec<usize>),
    /// Values in order.
    List(List),
    /// A value of any kind for each state.
    ByState(States, List),
    /// Values by name.
    Record(Arc<[(Cow<'static, str>, Value)]>),
}

/// A list whose items are made as they are read, so that millions take no memory.
#[derive(Clone)]
pub struct List {
    len: usize,
    item: Arc<dyn Fn(usize) -> Value + Send + Sync>,
}

impl List {
    /// The items in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Value> + '_ {
        (0..self.len).map(&*self.item)
    }
}

impl Value {
    /// No value.
    pub const NULL: Self = Self::Number(Number::Undefined);

    /// A list whose items are made as they are read.
    pub fn list<T: Into<Self>>(len: usize, item: impl Fn(usize) -> T + Send + Sync + 'static) -> Self {
        Self::List(List { len, item: Arc::new(move |index| item(index).into()) })
    }

    /// A value for each state, made as it is read.
    pub fn by_state<T: Into<Self>>(states: &States, item: impl Fn(usize) -> T + Send + Sync + 'static) -> Self {
        Self::ByState(states.clone(), List { len: states.len(), item: Arc::new(move |state| item(state).into()) })
    }

    /// A list of these items.
    pub fn all<T: Into<Self> + Clone + Send + Sync + 'static>(items: Vec<T>) -> Self {
        Self::list(items.len(), move |rank| items[rank].clone())
    }

    /// A count in all its digits, if it is whole and a double has them.
    pub fn count(count: f64) -> Self {
        if count.fract() == 0.0 && (0.0..1e15).contains(&count) { Self::Count(count as u64) } else { count.into() }
    }

    /// A record's field.
    pub fn field(&self, name: &str) -> Self {
        let Self::Record(fields) = self else { return Self::NULL };
        fields.iter().find(|(key, _)| key == name).map_or(Self::NULL, |(_, value)| value.clone())
    }

    /// The nearest double to a number or an estimate, and otherwise NaN.
    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Count(count) => *count as f64,
            Self::Number(number) => number.to_f64(),
            Self::Record(_) => self.field("mean").to_f64(),
            _ => f64::NAN,
        }
    }

    /// A list of some of the states.
    pub fn states(states: &States, members: Vec<usize>) -> Self {
        let states = states.clone();
        Self::list(members.len(), move |rank| Self::State(states.clone(), members[rank]))
    }

    /// Values by name.
    pub fn record<K: Into<Cow<'static, str>>>(fields: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::Record(fields.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// Whether there is no value.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Number(Number::Undefined))
    }

    /// The `lower` and `upper` of an interval, each narrowed to one of its fields.
    pub fn within(&self, name: &str) -> Self {
        if self.is_null() {
            return Self::NULL;
        }
        Self::record(["lower", "upper"].map(|end| (end, self.field(end).field(name))))
    }

    /// An interval as a person reads it, in three digits or as many more as tell its ends apart.
    pub fn range(lower: &Self, upper: &Self) -> Self {
        if lower.is_null() || upper.is_null() {
            return Self::NULL;
        }
        let shown = |end: &Self, digits: usize| match end {
            Self::Number(Number::Float(value)) if value.to_f64().abs() < 1e6 => {
                rounded(*value, digits.max(1 + value.to_f64().abs().log10() as usize))
            }
            Self::Number(Number::Float(value)) => value.rounded(digits),
            _ => end.to_string(),
        };
        let width = (upper.to_f64() - lower.to_f64()) / upper.to_f64().abs().max(lower.to_f64().abs());
        let digits = if width > 1e-12 { 3.max(2 + -width.log10() as usize).min(6) } else { 3 };
        let lower = shown(lower, digits);
        let upper = shown(upper, digits);
        if lower == upper { lower } else { format!("{lower} to {upper}") }.into()
    }

    /// One state's figure, or one field or item by its rank.
    pub fn part(&self, index: usize) -> Self {
        match self {
            Self::Figures(figures) => figures.get(index).into(),
            Self::Table(table) => table.row(index).into(),
            Self::Series(numbers) => numbers[index].clone().into(),
            Self::List(list) | Self::ByState(_, list) => (list.item)(index),
            Self::Record(fields) => fields[index].1.clone(),
            single => single.clone(),
        }
    }
}

/// A share as a percentage, such as `95%`.
pub fn percent(share: f64) -> String {
    format!("{}%", Wide::from(100.0 * share).rounded(12))
}

/// To so many significant digits, or to as many more as tell the figure from 1, since a chance of 1 is a certainty.
/// Beyond 13 digits the difference may be no more than rounding.
pub(crate) fn rounded(value: Wide, digits: usize) -> String {
    let text = value.rounded(digits);
    let gap = (value.to_f64() - 1.0).abs();
    if text == "1" && gap > 1e-13 { value.rounded(13.min(2 + -gap.log10() as usize)) } else { text }
}

/// As a person reads it: six significant digits, and only the first few items of a list.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        let mut several = |count: usize, item: &dyn Fn(usize) -> String| {
            f.write_str(&(0..count.min(SHOWN)).map(item).collect::<Vec<_>>().join(", "))?;
            if count > SHOWN { write!(f, " and {} more", count - SHOWN) } else { Ok(()) }
        };
        match self {
            Self::Bool(holds) => f.write_str(if *holds { "yes" } else { "no" }),
            Self::Count(count) => count.fmt(f),
            Self::Number(Number::Float(value)) => f.write_str(&rounded(*value, 6)),
            Self::Number(Number::Undefined) => f.write_str("-"),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => f.write_str(text),
            Self::State(states, state) => f.write_str(&states.label(*state)),
            Self::Figures(figures) => {
                several(figures.len(), &|at| format!("{}: {}", figures.states().label(at), self.part(at)))
            }
            Self::Table(table) => {
                several(table.rows().len(), &|at| format!("{}: ({})", table.rows().label(at), self.part(at)))
            }
            Self::Series(numbers) => several(numbers.len(), &|at| self.part(at).to_string()),
            Self::List(list) => several(list.len, &|at| self.part(at).to_string()),
            Self::Array(_, shape) => write!(f, "an array of shape {shape:?}"),
            Self::ByState(states, _) => several(states.len(), &|at| format!("{}: {}", states.label(at), self.part(at))),
            Self::Record(fields) if fields.get(1).is_some_and(|(key, _)| key == "standard_error") => {
                match fields[1].1.to_f64() {
                    0.0 => fields[0].1.fmt(f),
                    error if error.is_nan() => write!(f, "{} (with no standard error)", fields[0].1),
                    error => write!(f, "{} ± {}", fields[0].1, kemeny::Wide::from(error).rounded(2)),
                }
            }
            Self::Record(fields) => several(fields.len(), &|at| format!("{}: {}", fields[at].0, fields[at].1)),
        }
    }
}

macro_rules! values_from {
    ($($value:ident: $type:ty => $made:expr,)*) => {$(
        impl From<$type> for Value {
            fn from($value: $type) -> Self {
                $made
            }
        }
    )*};
}

values_from! {
    holds: bool => Self::Bool(holds),
    count: usize => Self::Count(count as u64),
    count: u64 => Self::Count(count),
    number: f64 => Self::Number(number.into()),
    number: Number => Self::Number(number),
    text: &'static str => Self::Text(text.into()),
    text: String => Self::Text(text.into()),
    figures: Figures => Self::Figures(figures),
    table: Table => Self::Table(table),
    numbers: Vec<Number> => Self::Series(numbers.into()),
    estimate: Estimate => Self::record([("mean", estimate.mean.into()), ("standard_error", estimate.standard_error.into())]),
    figure: Diagnosed => Self::record([
        ("mean", figure.estimate.mean.into()),
        ("standard_error", figure.estimate.standard_error.into()),
        ("ess", figure.ess.into()),
        ("r_hat", figure.r_hat.into()),
    ]),
    meeting: Meeting => match meeting {
        Meeting::Solved(number) => number.into(),
        Meeting::Estimated(estimate) => estimate.into(),
        Meeting::Unknown => Self::NULL,
    },
    outcome: Outcome => Self::record([
        ("probability", outcome.probability.into()),
        ("mean", outcome.mean.into()),
        ("variance", outcome.variance.into()),
        ("conditional_mean", outcome.conditional_mean.into()),
    ]),
    accuracy: Accuracy => match accuracy {
        Accuracy::Exact => Self::record([("method", "exact".into())]),
        Accuracy::Elimination => Self::record([("method", "elimination".into())]),
        Accuracy::Iteration { bound } => Self::record([("method", "iteration".into()), ("bound", bound.into())]),
    },
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::NULL, Into::into)
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl std::fmt::Debug for List {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a list of {}", self.len)
    }
}
