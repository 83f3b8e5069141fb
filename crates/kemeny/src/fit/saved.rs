//! Counts as plain lists, to be sent between processes. Keys are only ever added, so that older pickles still open.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::counts::{Description, Design};
use super::periods::Periods;
use super::sequence::Sequences;
use super::tallies::{Tallies, grown};
use super::{Clock, Counts, Plan};

#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    plan: Plan,
    clock: Clock,
    labels: Vec<String>,
    groups: Vec<String>,
    /// Each run's prefix, last state and count.
    grams: Vec<(u32, u32, f64)>,
    #[serde(flatten)]
    by_period: Periods,
    #[serde(with = "pairs")]
    by_group: HashMap<(u32, u32), f64>,
    design: Option<Design>,
    #[serde(default)]
    sequences: Sequences,
    #[serde(default)]
    description: Description,
}

impl From<Counts> for Saved {
    fn from(mut counts: Counts) -> Self {
        counts.enter_longest();
        counts.pool_periods();
        let Counts { plan, clock, labels, groups, grams, all, design, sequences, description, .. } = counts;
        let count = |run: usize| all.by_run.get(run).copied().unwrap_or(0.0);
        Self {
            plan,
            clock,
            labels: labels.iter().map(String::from).collect(),
            groups: groups.iter().map(String::from).collect(),
            grams: grams
                .all
                .iter()
                .enumerate()
                .skip(1)
                .map(|(run, gram)| (gram.prefix, gram.last, count(run)))
                .collect(),
            by_period: all.by_period,
            by_group: all.by_group,
            design: Some(design),
            sequences,
            description,
        }
    }
}

impl TryFrom<Saved> for Counts {
    type Error = crate::Error;

    fn try_from(saved: Saved) -> crate::Result<Self> {
        let Saved { plan, clock, mut by_period, by_group, sequences, description, .. } = saved;
        by_period.is_unpooled = plan.by_time;
        let all = Tallies { by_run: Vec::new(), by_period, by_group };
        let mut counts = Self { clock, all, sequences, description, ..Self::new(plan)? };
        if let Some(design) = saved.design {
            counts.design = design;
        }
        for label in &saved.labels {
            counts.index(label);
        }
        for label in &saved.groups {
            counts.group(label);
        }
        for (prefix, last, count) in saved.grams {
            let run = counts.grams.extend(prefix, last);
            *grown(&mut counts.all.by_run, run) = count;
        }
        Ok(counts)
    }
}

/// A map's entries in the order of their keys.
pub(super) fn sorted<K: Copy + Ord, V: Copy>(cells: &HashMap<K, V>) -> Vec<(K, V)> {
    let mut cells: Vec<_> = cells.iter().map(|(&key, &count)| (key, count)).collect();
    cells.sort_unstable_by_key(|&(key, _)| key);
    cells
}

/// A map as a list of pairs, since the keys of JSON can only be text.
pub(super) mod pairs {
    use std::hash::Hash;

    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<K, V, S>(map: &HashMap<K, V>, serializer: S) -> Result<S::Ok, S::Error>
    where
        K: Copy + Ord + Serialize,
        V: Copy + Serialize,
        S: Serializer,
    {
        sorted(map).serialize(serializer)
    }

    pub fn deserialize<'de, K, V, D>(deserializer: D) -> Result<HashMap<K, V>, D::Error>
    where
        K: Eq + Hash + Deserialize<'de>,
        V: Deserialize<'de>,
        D: Deserializer<'de>,
    {
        Ok(Vec::deserialize(deserializer)?.into_iter().collect())
    }
}
