//! How likely new sequences are under a chain.

use std::borrow::Cow;

use super::saved::sorted;
use super::{Counts, Plan};
use crate::error::invalid;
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

/// How well a chain explains some counts, in all and group by group.
#[derive(Debug, Clone)]
pub struct Scores {
    /// The score of all the counts.
    pub all: Score,
    /// Each group's name and score.
    pub by_group: Vec<(String, Score)>,
}

impl Chain {
    /// How to count sequences that are to be scored: as those were that the chain was fitted to.
    pub fn plan(&self) -> Plan {
        let Some(fitted) = self.fitted() else { return Plan::default() };
        Plan {
            order: fitted.order.unwrap_or(1),
            lag: fitted.lag.unwrap_or(1),
            ends: fitted.ends,
            absorbing: fitted.absorbing.clone(),
            ..Plan::default()
        }
    }

    /// Fails if the counts are of other steps than the chain's.
    fn check_scored(&self, counts: &Counts) -> Result<()> {
        let in_first_label = || 1 + self.states().label(0).matches(" > ").count();
        let order = self.fitted().and_then(|fitted| fitted.order).unwrap_or_else(in_first_label);
        if order != counts.plan.order && counts.labels.iter().all(|label| !label.contains(" > ")) {
            invalid!("the chain's states are histories of length {order}, so it needs `order={order}`");
        }
        if self.plan().adds_ends() && !counts.plan.adds_ends() && !counts.description.has_totals {
            invalid!("the chain was fitted with `ends=add`, so its data must be read that way too");
        }
        if let (Some(ours), Some(theirs)) = (self.step_length(), counts.step())
            && ours.differs_from(theirs)
        {
            invalid!("the chain's step is {ours}, and that of the data is {theirs}; `lag` must make them equal");
        }
        Ok(())
    }

    /// The score of all the counts, and that of each group. They should follow the chain's [plan](Self::plan).
    ///
    /// # Errors
    /// If the counts do not follow that plan, have a state that the chain lacks, or leave a state with no way out.
    pub fn score(&self, counts: &Counts) -> Result<Scores> {
        self.check_scored(counts)?;
        let mut counts = Cow::Borrowed(counts);
        if counts.plan.lag > 1 || !counts.longest.is_empty() {
            counts.to_mut().finish();
        }
        let grams = &counts.grams;
        let state = |gram: u32| {
            let labels: Vec<&str> =
                grams.states(gram).into_iter().map(|state| counts.labels.get(state as usize)).collect();
            self.states().find(&labels.join(" > "))
        };
        let totals = grams.totals(&counts.all.by_run, 0);
        let mut logs = vec![None; grams.all.len()];
        let mut whole = Score::default();
        let add = |score: &mut Score, count: f64, log: Option<f64>| {
            score.transitions += count;
            score.impossible += if log.is_none() { count } else { 0.0 };
            score.log_likelihood += count * log.unwrap_or(0.0);
        };
        for &gram in grams.transitions.iter().filter(|&&gram| totals[gram as usize] > 0.0) {
            let from = state(grams[gram].prefix)?;
            let to = state(grams[gram].suffix)?;
            if self.pattern().row(from).is_empty() {
                self.require_rows(|state| state == from)?;
            }
            let chance = crate::chain::either!(&self.matrix, matrix => matrix.get(from, to).map(crate::Scalar::to_f64));
            logs[gram as usize] = chance.map(f64::ln);
            add(&mut whole, totals[gram as usize], logs[gram as usize]);
        }
        let mut groups: Vec<(String, Score)> =
            counts.groups.iter().map(|name| (name.into(), Score::default())).collect();
        for ((gram, group), count) in sorted(&counts.all.by_group) {
            add(&mut groups[group as usize].1, count, logs[gram as usize]);
        }
        Ok(Scores { all: whole, by_group: groups })
    }
}
