//! Counts as plain lists, to be sent between processes of the same version.

use serde::{Deserialize, Serialize};

use super::counts::sorted;
use super::{Clock, Counts, Plan};

#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    plan: Plan,
    clock: Clock,
    labels: Vec<String>,
    groups: Vec<String>,
    /// Each run's prefix, last state and count.
    grams: Vec<(u32, u32, f64)>,
    by_period: Vec<((u32, i64), f64)>,
    shift: u32,
    times: (i64, i64),
    by_group: Vec<((u32, u32), f64)>,
}

impl From<Counts> for Saved {
    fn from(counts: Counts) -> Self {
        let Counts { plan, clock, shift, times, .. } = counts;
        let [labels, groups] = [&counts.labels, &counts.groups].map(|names| names.iter().map(String::from).collect());
        let grams = counts.grams.all[1..].iter().map(|gram| (gram.prefix, gram.last, gram.count)).collect();
        Self {
            plan,
            clock,
            labels,
            groups,
            grams,
            by_period: sorted(&counts.by_period),
            shift,
            times,
            by_group: sorted(&counts.by_group),
        }
    }
}

impl TryFrom<Saved> for Counts {
    type Error = crate::Error;

    fn try_from(saved: Saved) -> crate::Result<Self> {
        let Saved { clock, shift, times, .. } = saved;
        let (by_period, by_group) = (saved.by_period.into_iter().collect(), saved.by_group.into_iter().collect());
        let mut counts = Self { clock, shift, times, by_period, by_group, ..Self::new(saved.plan)? };
        saved.labels.iter().for_each(|label| _ = counts.state(label));
        saved.groups.iter().for_each(|label| _ = counts.group(label));
        for (prefix, last, count) in saved.grams {
            let gram = counts.grams.extend(prefix, last);
            counts.grams.all[gram as usize].count = count;
        }
        Ok(counts)
    }
}
