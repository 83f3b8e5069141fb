//! How often each run of states was seen: in all, by period and by group.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::grams::EMPTY;
use super::periods::Periods;
use super::saved::pairs;

/// When an observation was made, in which group, and how much it counts.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Place {
    pub time: i64,
    pub group: Option<u32>,
    pub weight: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Tallies {
    /// How often each run was the longest known to end at an observation. Later runs have none.
    pub by_run: Vec<f64>,
    pub by_period: Periods,
    /// The counts by the transition's run and the group.
    #[serde(with = "pairs")]
    pub by_group: HashMap<(u32, u32), f64>,
}

impl Tallies {
    pub fn new(by_time: bool) -> Self {
        Self { by_run: Vec::new(), by_period: Periods::new(by_time), by_group: HashMap::default() }
    }

    /// How many counts by period and by group there are.
    pub fn size(&self) -> usize {
        self.by_period.len() + self.by_group.len()
    }

    /// `transition` is the one that the run ends with, or [`EMPTY`].
    #[inline(always)]
    pub fn add(&mut self, run: u32, transition: u32, place: Place) {
        *grown(&mut self.by_run, run) += place.weight;
        if transition != EMPTY {
            self.add_transition(transition, place);
        }
    }

    /// Counts a transition by period and by group alone.
    #[inline(always)]
    pub fn add_transition(&mut self, transition: u32, place: Place) {
        self.by_period.add(transition, place.time, place.weight);
        if let Some(group) = place.group {
            *self.by_group.entry((transition, group)).or_default() += place.weight;
        }
    }

    /// `runs` and `groups` have our number for each of the other's.
    pub fn merge(&mut self, other: &Self, runs: &[u32], groups: &[u32]) {
        add_all(&mut self.by_run, &other.by_run, runs);
        self.by_period.merge(&other.by_period, runs);
        for (&(transition, group), count) in &other.by_group {
            *self.by_group.entry((runs[transition as usize], groups[group as usize])).or_default() += count;
        }
    }
}

/// An entry of a list that grows as far as it is needed.
#[inline(always)]
pub(super) fn grown(counts: &mut Vec<f64>, index: u32) -> &mut f64 {
    let index = index as usize;
    if index >= counts.len() {
        counts.resize(index + 1, 0.0);
    }
    &mut counts[index]
}

/// Adds each of `others` at its place among `counts`.
pub(super) fn add_all(counts: &mut Vec<f64>, others: &[f64], places: &[u32]) {
    for (count, &place) in others.iter().zip(places) {
        *grown(counts, place) += count;
    }
}
