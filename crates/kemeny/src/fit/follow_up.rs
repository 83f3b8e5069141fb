//! Steps at a lag that were under way when their sequence was absorbed.
//!
//! Without them, a step of 12 months would count only the defaults of its last month. But a sequence that is not
//! absorbed shows a step only if its record lasts to the end of it. So that both kinds weigh the same, each of these
//! steps counts by the chance that a record lasts so long, which the other records show.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::Counts;
use super::grams::EMPTY;
use super::saved::{pairs, sorted};
use super::subjects::Subject;
use super::tallies::Place;

/// How the unbroken stretches of the sequences came to an end. It is kept only at a lag.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct FollowUp {
    /// The weight of the stretches of each length that a gap or the end of a record cut off.
    #[serde(with = "pairs")]
    cut_off: HashMap<u32, f64>,
    absorbed: Vec<Absorbed>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Absorbed {
    /// The contexts of the strands that were due 1, 2, … observations later.
    pub contexts: Vec<u32>,
    pub state: u32,
    /// The length of the stretch, with the absorbing record.
    pub length: u32,
    pub place: Place,
    /// The time since the observation before.
    pub gap: u64,
    pub subject: Subject,
}

impl FollowUp {
    pub fn cut_off(&mut self, length: u32, weight: f64) {
        *self.cut_off.entry(length).or_default() += weight;
    }

    pub fn absorb(&mut self, absorbed: Absorbed) {
        self.absorbed.push(absorbed);
    }

    /// The lists have our number for each of the other's states, runs and groups.
    pub fn merge(&mut self, other: &Self, states: &[u32], runs: &[u32], groups: &[u32]) {
        for (&length, &weight) in &other.cut_off {
            self.cut_off(length, weight);
        }
        self.absorbed.extend(other.absorbed.iter().map(|absorbed| Absorbed {
            contexts: absorbed.contexts.iter().map(|&run| runs[run as usize]).collect(),
            state: states[absorbed.state as usize],
            place: Place { group: absorbed.place.group.map(|group| groups[group as usize]), ..absorbed.place },
            ..*absorbed
        }));
    }

    /// For each length at which some stretch was cut off, the share that were of those that could have gone on.
    fn hazards(&self) -> HashMap<u32, f64> {
        let mut absorbed: Vec<(u32, f64)> = self.absorbed.iter().map(|own| (own.length, own.place.weight)).collect();
        absorbed.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut hazards = HashMap::default();
        let mut at_risk = 0.0;
        for (length, cut_off) in sorted(&self.cut_off).into_iter().rev().filter(|&(_, weight)| weight > 0.0) {
            while let Some((_, weight)) = absorbed.pop_if(|&mut (own, _)| own > length) {
                at_risk += weight;
            }
            at_risk += cut_off;
            hazards.insert(length, cut_off / at_risk);
        }
        hazards
    }
}

impl Counts {
    pub(super) fn finish_absorbed_steps(&mut self) {
        let follow_up = std::mem::take(&mut self.sequences.follow_up);
        let hazards = follow_up.hazards();
        for Absorbed { contexts, state, length, mut place, gap, subject } in follow_up.absorbed {
            let mut lasting = 1.0;
            for (later, context) in (0..).zip(contexts) {
                lasting *= 1.0 - hazards.get(&length.saturating_add(later)).unwrap_or(&0.0);
                place.time = place.time.saturating_add_unsigned(gap);
                if context == EMPTY || lasting == 0.0 {
                    continue;
                }
                let run = self.grams.extend(context, state);
                let gram = self.grams[run];
                self.all.add(run, gram.transition, Place { weight: place.weight * lasting, ..place });
                self.design.add_to_subjects(run, gram, Some(subject), place.weight, lasting);
            }
        }
    }
}
