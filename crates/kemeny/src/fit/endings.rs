//! Where sequences end, and whether that depends on the state.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::contingency::Tables;
use super::saved::pairs;
use super::tallies::{add_all, grown};

/// Ending clearly depends on the state if the p-value is below this, and some states' rates are this far apart.
const CLEAR_P_VALUE: f64 = 1e-4;
const CLEAR_RATIO: f64 = 3.0;
/// Each state's rate is drawn towards the common one by so many endings, so that a rare state cannot make the ratio.
const PRIOR_ENDINGS: f64 = 4.0;

/// The last states of the sequences that did not reach an absorbing one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Endings {
    pub by_state: Vec<f64>,
    /// The sequences that run to the data's last time, and the longest ones. A panel or a fixed follow-up cuts these
    /// off whatever their state.
    pub latest: Furthest,
    pub longest: Furthest,
}

/// The endings that reach the highest mark so far, by state.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Furthest {
    pub mark: Option<i64>,
    #[serde(with = "pairs")]
    by_state: HashMap<u32, f64>,
}

impl Furthest {
    #[inline]
    fn add(&mut self, state: u32, mark: i64, weight: f64) {
        if Some(mark) > self.mark {
            *self = Self { mark: Some(mark), by_state: HashMap::default() };
        }
        if Some(mark) == self.mark {
            *self.by_state.entry(state).or_default() += weight;
        }
    }

    fn merge(&mut self, other: &Self, states: &[u32]) {
        let Some(mark) = other.mark else { return };
        for (&state, &weight) in &other.by_state {
            self.add(states[state as usize], mark, weight);
        }
    }

    fn of(&self, state: u32) -> f64 {
        self.by_state.get(&state).copied().unwrap_or(0.0)
    }
}

impl Endings {
    #[inline]
    pub fn add(&mut self, state: u32, time: i64, length: u32, weight: f64) {
        *grown(&mut self.by_state, state) += weight;
        self.latest.add(state, time, weight);
        self.longest.add(state, length.into(), weight);
    }

    /// `states` has our number for each of the other's states.
    pub fn merge(&mut self, other: &Self, states: &[u32]) {
        add_all(&mut self.by_state, &other.by_state, states);
        self.latest.merge(&other.latest, states);
        self.longest.merge(&other.longest, states);
    }

    /// How many sequences end in a state.
    pub fn of(&self, state: u32) -> f64 {
        self.by_state.get(state as usize).copied().unwrap_or(0.0)
    }

    /// How many of those stop before the data's last time.
    pub fn early(&self, state: u32) -> f64 {
        self.of(state) - self.latest.of(state)
    }

    /// Given some states with how often each was seen, and the weight that one observation is worth.
    pub fn depend_on_state(&self, visits: &[(u32, f64)], unit: f64) -> bool {
        [&self.latest, &self.longest].into_iter().all(|cut_off| {
            let outcomes = |&(state, visits): &(u32, f64)| {
                let ended = (self.of(state) - cut_off.of(state)).max(0.0);
                let went_on = (visits - self.of(state)).max(0.0);
                [ended / unit, went_on / unit]
            };
            rates_clearly_differ(&visits.iter().map(outcomes).collect::<Vec<_>>())
        })
    }
}

/// Given how often a sequence ended and how often it went on, in each state.
fn rates_clearly_differ(outcomes: &[[f64; 2]]) -> bool {
    let all_ended: f64 = outcomes.iter().map(|[ended, _]| ended).sum();
    let common_rate = all_ended / outcomes.iter().flatten().sum::<f64>();
    let relative_rates = || {
        outcomes
            .iter()
            .map(|[ended, went_on]| (ended + PRIOR_ENDINGS) / (common_rate * (ended + went_on) + PRIOR_ENDINGS))
    };
    if relative_rates().fold(0.0, f64::max) < CLEAR_RATIO * relative_rates().fold(f64::INFINITY, f64::min) {
        return false;
    }
    let cells =
        (0..).zip(outcomes).flat_map(|(state, &[ended, went_on])| [([0, state, 0], ended), ([0, state, 1], went_on)]);
    Tables::new(cells.collect()).is_some_and(|table| table.p_value_by_moments() < CLEAR_P_VALUE)
}
