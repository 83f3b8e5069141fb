//! How likely new sequences are under a chain.

use super::Counts;
use super::counts::sorted;
use crate::{Chain, Result};

/// The score of some transitions.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Score {
    /// How many there are.
    pub transitions: f64,
    /// How many of them the chain cannot make.
    pub impossible: f64,
    /// The natural logarithm of the probability of the others, given each sequence's beginning.
    pub log_likelihood: f64,
}

impl Chain {
    /// The score of all the counts, and that of each group. Counts of a higher order need a chain on histories.
    pub fn score(&self, counts: &Counts) -> Result<(Score, Vec<(String, Score)>)> {
        let (grams, order) = (&counts.grams, 1 + self.states().label(0).matches(" > ").count());
        if order != counts.plan.order && counts.labels.iter().all(|label| !label.contains(" > ")) {
            crate::error::invalid!("the chain's states are histories of length {order}, so it needs --order {order}");
        }
        let state = |gram: u32| {
            let labels: Vec<&str> =
                grams.states(gram).into_iter().map(|state| counts.labels.get(state as usize)).collect();
            self.states().find(&labels.join(" > "))
        };
        let (totals, mut logs, mut whole) = (grams.totals(0), vec![None; grams.all.len()], Score::default());
        let add = |score: &mut Score, count: f64, log: Option<f64>| {
            score.transitions += count;
            score.impossible += if log.is_none() { count } else { 0.0 };
            score.log_likelihood += count * log.unwrap_or(0.0);
        };
        for gram in grams.of_length(counts.plan.order + 1) {
            let (from, to) = (state(grams[gram].prefix)?, state(grams[gram].suffix)?);
            if self.pattern().row(from).is_empty() {
                self.require_rows(|state| state == from)?;
            }
            let chance = crate::chain::either!(&self.matrix, matrix => matrix.get(from, to).map(crate::Scalar::to_f64));
            logs[gram as usize] = chance.map(f64::ln);
            add(&mut whole, totals[gram as usize], logs[gram as usize]);
        }
        let mut groups: Vec<(String, Score)> =
            counts.groups.iter().map(|name| (name.into(), Score::default())).collect();
        for ((gram, group), count) in sorted(&counts.by_group) {
            add(&mut groups[group as usize].1, count, logs[gram as usize]);
        }
        Ok((whole, groups))
    }
}
