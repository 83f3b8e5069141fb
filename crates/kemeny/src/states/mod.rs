//! The labels of a chain's states.

mod labels;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

pub use labels::Labels;

use crate::error::invalid;
use crate::{Error, Result};

/// A chain's states, in order. Numbered states hold no strings. Cloning is cheap.
#[derive(Debug, Clone)]
pub struct States(Kind);

#[derive(Debug, Clone)]
enum Kind {
    Consecutive { first: u64, count: usize },
    Numbers(Arc<Listed<u64>>),
    Names(Arc<Listed<String>>),
    Described(Arc<dyn Described>),
}

/// States that make their labels when asked, and can be picked out by a description.
pub trait Described: Send + Sync {
    /// How many there are.
    fn count(&self) -> usize;
    /// One state's label.
    fn label(&self, state: usize) -> String;
    /// The state with this label.
    fn position(&self, label: &str) -> Option<usize>;
    /// The states that fit a description.
    fn matching(&self, description: &str) -> Result<Vec<usize>>;
}

impl std::fmt::Debug for dyn Described {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} described states", self.count())
    }
}

#[derive(Debug)]
struct Listed<T> {
    labels: Vec<T>,
    /// Built at the first look-up.
    index: OnceLock<HashMap<T, u32>>,
}

impl<T: Clone + Eq + std::hash::Hash> Listed<T> {
    fn new(labels: Vec<T>) -> Arc<Self> {
        Arc::new(Self { labels, index: OnceLock::new() })
    }

    fn index(&self) -> &HashMap<T, u32> {
        self.index.get_or_init(|| self.labels.iter().cloned().zip(0..).collect())
    }

    fn first_repeat(&self) -> Option<&T> {
        let mut seen = foldhash::HashSet::with_capacity_and_hasher(self.labels.len(), Default::default());
        self.labels.iter().find(|&label| !seen.insert(label))
    }

    fn select(&self, states: &[usize]) -> Arc<Self> {
        Self::new(states.iter().map(|&state| self.labels[state].clone()).collect())
    }
}

impl States {
    /// The most states that a chain can have.
    pub const MAX: usize = 2_000_000_000;

    /// States 0, 1, …
    pub fn numbered(count: usize) -> Self {
        Self::numbered_from(0, count)
    }

    /// States `first`, `first` + 1, …
    pub fn numbered_from(first: u64, count: usize) -> Self {
        Self(Kind::Consecutive { first, count })
    }

    /// States that hold no labels of their own.
    pub fn described(states: Arc<dyn Described>) -> Self {
        Self(Kind::Described(states))
    }

    /// States labelled by these numbers, which must differ.
    pub fn with_numbers(numbers: Vec<u64>) -> Result<Self> {
        if numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])) {
            return Ok(Self::numbered_from(numbers.first().copied().unwrap_or(0), numbers.len()));
        }
        let listed = Listed::new(numbers);
        if let Some(number) = listed.first_repeat() {
            invalid!("two states are both called '{number}'");
        }
        Ok(Self(Kind::Numbers(listed)))
    }

    /// States with these labels, which must differ.
    pub fn labelled(labels: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let labels: Vec<String> = labels.into_iter().map(Into::into).collect();
        if let Some(numbers) = labels.iter().map(|label| Self::plain_number(label)).collect() {
            return Self::with_numbers(numbers);
        }
        let listed = Listed::new(labels);
        if let Some(label) = listed.first_repeat() {
            invalid!("two states are both called '{label}'");
        }
        Ok(Self(Kind::Names(listed)))
    }

    /// The number that a label spells, if it is spelt as a numbered state's would be.
    #[inline]
    pub fn plain_number(label: &str) -> Option<u64> {
        let is_plain = matches!(label.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
        if is_plain { label.parse().ok() } else { None }
    }

    /// How many states there are.
    pub fn len(&self) -> usize {
        match &self.0 {
            Kind::Consecutive { count, .. } => *count,
            Kind::Numbers(listed) => listed.labels.len(),
            Kind::Names(listed) => listed.labels.len(),
            Kind::Described(states) => states.count(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number that labels a state, if all labels are numbers.
    #[inline]
    pub fn number(&self, state: usize) -> Option<u64> {
        match &self.0 {
            Kind::Consecutive { first, .. } => Some(first + state as u64),
            Kind::Numbers(listed) => Some(listed.labels[state]),
            Kind::Names(_) | Kind::Described(_) => None,
        }
    }

    /// A state's label.
    pub fn label(&self, state: usize) -> Cow<'_, str> {
        match &self.0 {
            Kind::Consecutive { first, .. } => (first + state as u64).to_string().into(),
            Kind::Numbers(listed) => listed.labels[state].to_string().into(),
            Kind::Names(listed) => listed.labels[state].as_str().into(),
            Kind::Described(states) => states.label(state).into(),
        }
    }

    /// All labels, in order.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        (0..self.len()).map(|state| self.label(state))
    }

    /// The state with this label, if there is one.
    pub fn position(&self, label: &str) -> Option<usize> {
        match &self.0 {
            Kind::Consecutive { first, count } => {
                Self::plain_number(label)?.checked_sub(*first).map(|state| state as usize).filter(|state| state < count)
            }
            Kind::Numbers(listed) => listed.index().get(&Self::plain_number(label)?).map(|&state| state as usize),
            Kind::Names(listed) => listed.index().get(label).map(|&state| state as usize),
            Kind::Described(states) => states.position(label),
        }
    }

    /// The state with this label, or an error that suggests the nearest label.
    pub fn find(&self, label: &str) -> Result<usize> {
        match self.find_set(label)?[..] {
            [state] => Ok(state),
            ref several => invalid!("{} states fit '{label}', where one is needed", several.len()),
        }
    }

    /// The states that a label names, or a description where the states take those.
    pub fn find_set(&self, text: &str) -> Result<Vec<usize>> {
        match (self.position(text), &self.0) {
            (Some(state), _) => Ok(vec![state]),
            (_, Kind::Described(states)) => Some(states.matching(text)?)
                .filter(|found| !found.is_empty())
                .map_or_else(|| invalid!("no state fits '{text}'"), Ok),
            _ => {
                // The states of a chain of higher order are histories.
                let ending = format!(" > {text}");
                let found: Vec<usize> = match &self.0 {
                    Kind::Names(names) => {
                        (0..self.len()).filter(|&state| names.labels[state].ends_with(&ending)).collect()
                    }
                    _ => Vec::new(),
                };
                let unknown = || Error::UnknownState { label: text.into(), nearest: self.nearest(text) };
                Some(found).filter(|found| !found.is_empty()).ok_or_else(unknown)
            }
        }
    }

    /// Whether they are [`Described`], so that their labels do not say all.
    pub fn are_described(&self) -> bool {
        matches!(self.0, Kind::Described(_))
    }

    pub(crate) fn nearest(&self, label: &str) -> Option<String> {
        let state = match Self::plain_number(label) {
            Some(number) if !matches!(self.0, Kind::Names(_)) => {
                (0..self.len()).min_by_key(|&state| self.number(state).map(|own| own.abs_diff(number)))
            }
            _ => {
                let folded = |text: &str| text.chars().take(64).flat_map(char::to_lowercase).collect::<String>();
                let wanted = folded(label);
                (0..self.len().min(1_000_000))
                    .min_by_key(|&state| strsim::osa_distance(&wanted, &folded(&self.label(state))))
            }
        };
        state.map(|state| self.label(state).into_owned())
    }

    pub(crate) fn check(&self, state: usize) -> Result<()> {
        if state >= self.len() {
            invalid!("there is no state with index {state}: the chain has {} states", self.len());
        }
        Ok(())
    }

    /// For each state, whether it is among these.
    pub(crate) fn mask(&self, states: &[usize]) -> Result<Vec<bool>> {
        let mut mask = vec![false; self.len()];
        for &state in states {
            self.check(state)?;
            mask[state] = true;
        }
        Ok(mask)
    }

    pub(crate) fn select(&self, states: &[usize]) -> Self {
        Self(match &self.0 {
            Kind::Consecutive { first, .. } => {
                Kind::Numbers(Listed::new(states.iter().map(|&state| first + state as u64).collect()))
            }
            Kind::Numbers(listed) => Kind::Numbers(listed.select(states)),
            Kind::Names(listed) => Kind::Names(listed.select(states)),
            Kind::Described(all) => Kind::Names(Listed::new(states.iter().map(|&state| all.label(state)).collect())),
        })
    }

    /// The first few of these states, for a message: `states 'a', 'b' and 7 more`.
    pub fn describe(&self, states: &[usize]) -> String {
        const SHOWN: usize = 8;
        let mut names: Vec<String> =
            states.iter().take(SHOWN).map(|&state| format!("'{}'", self.label(state))).collect();
        if states.len() > SHOWN {
            names.push(format!("{} more", states.len() - SHOWN));
        }
        match names.as_slice() {
            [] => "no state".into(),
            [only] => format!("state {only}"),
            [others @ .., last] => format!("states {} and {last}", others.join(", ")),
        }
    }
}
