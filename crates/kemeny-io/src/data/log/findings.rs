//! What a whole log says about how it should be read.

use kemeny::fit::{Counts, Gaps, Spacing, Ties};
use serde::{Deserialize, Serialize};

use super::groups::Moves;
use super::missing_ids::MissingIds;
use crate::data::{Assumptions, DataOptions, Times};
use crate::error::quoted;
use crate::{Account, Error, Result};

/// Two records of one sequence at one time.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(in crate::data) struct Tie {
    /// The sequence's name.
    pub(super) name: String,
    pub(super) time: i64,
    /// The step of the series that they are in, once that is known.
    pub(super) step: Option<Spacing>,
}

impl Tie {
    /// The fault of the second record, given the id and where the first is.
    pub(super) fn fault(&self, id: Option<&str>, first: &str, has_several_files: bool) -> Error {
        let step = self.step.map_or(String::new(), |step| step.to_string());
        let who = id.map_or("the sequence".into(), |id| format!("the id {}", quoted(id)));
        let other_subject = match id {
            None => "`id` if there are several sequences, ",
            Some(_) if has_several_files => "`id_scope=file` if the ids start again in each file, ",
            Some(_) => "",
        };
        Error::new(format!(
            "{who} has this time on {first} too, in a series that has steps of {step}. Give {other_subject}`step={step}` \
             to count a repeated record once, or `step=any` if every row is a step"
        ))
    }
}

/// What some part of a log has shown, besides its counts.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(in crate::data) struct Findings {
    /// Nothing if the log has no times.
    pub(super) times: Option<Times>,
    pub(super) spacing: Option<Spacing>,
    pub(super) was_sorted: bool,
    pub(super) gaps: Gaps,
    pub(super) tie: Option<Tie>,
    pub(super) has_ids: bool,
    pub(super) moves: Moves,
    pub(super) missing_ids: MissingIds,
    /// In a log without times, how often a sequence goes on after the rows of others.
    pub(super) resumptions: u64,
    /// How many ids are in more than one file.
    pub(super) shared_ids: u64,
}

impl Findings {
    /// The findings of all the parts as one. Nothing if they call for other assumptions, which are then made.
    pub fn judged(parts: &[&Self], options: &DataOptions, assumed: &mut Assumptions) -> Result<Option<Self>> {
        let mut whole = parts[0].clone();
        for part in &parts[1..] {
            whole.merge(part)?;
        }
        assumed.must_sort = whole.was_sorted;
        if let Some(times) = &mut whole.times {
            times.settle_century()?;
            assumed.times = Some(times.clone());
            if parts.iter().flat_map(|part| &part.times).any(|own| !own.reads_as(times)) {
                return Ok(None);
            }
            times.check_order()?;
        }
        whole.missing_ids.check(whole.gaps.falls + whole.resumptions)?;
        whole.moves.check(whole.has_ids, options.group.is_some())?;
        let stands = whole.times.is_none() || whole.judge_gaps(options, assumed)?;
        Ok(stands.then_some(whole))
    }

    fn merge(&mut self, other: &Self) -> Result<()> {
        if let Some((ours, theirs)) = self.times.as_mut().zip(other.times.as_ref()) {
            ours.learn(theirs)?;
        }
        self.was_sorted |= other.was_sorted;
        self.gaps.merge(&other.gaps);
        self.tie = self.tie.take().or(other.tie.clone());
        self.moves.merge(&other.moves);
        self.missing_ids.merge(&other.missing_ids);
        self.resumptions += other.resumptions;
        self.shared_ids += other.shared_ids;
        Ok(())
    }

    /// Returns false if the log must be read again.
    fn judge_gaps(&self, options: &DataOptions, assumed: &mut Assumptions) -> Result<bool> {
        let gaps = &self.gaps;
        let is_nearly_in_order = gaps.falls > 0 && 3 * gaps.falls <= gaps.count;
        if let Some(times) = self.times.as_ref().filter(|_| is_nearly_in_order) {
            times.refuse_coming_round()?;
        }
        let are_ties_open = !matches!(options.ties, Some(Ties::File | Ties::Reverse));
        if are_ties_open {
            gaps.check_order_of_ties()?;
        }
        if let Some((step, times)) = options.step.zip(self.times.as_ref()) {
            Spacing::new(step, times.clock())?;
            return Ok(true);
        }
        // Many states of one id at each time are events with coarse times, such as clicks with only their dates.
        let are_events = self.has_ids && gaps.tied_changes > 2 * gaps.count;
        if let Some((step, tie)) =
            gaps.step_despite_ties().zip(self.tie.clone()).filter(|_| are_ties_open && !are_events)
        {
            let tie = Tie { step: Some(step), ..tie };
            if assumed.sought.is_some() {
                return Err(tie.fault(None, "another row", false));
            }
            assumed.sought = Some(tie);
            return Ok(false);
        }
        if assumed.spacing.is_none() {
            assumed.spacing = gaps.settle()?;
            return Ok(assumed.spacing.is_none());
        }
        Ok(true)
    }

    /// Gives the counts their step, and completes their account.
    pub fn describe(&self, counts: &mut Counts, account: &mut Account) {
        if let Some(times) = &self.times {
            account.times = Some(times.describe());
            if let Some(step) = self.gaps.step(self.spacing) {
                counts.set_step(step);
            }
        }
        if self.gaps.falls > 0 {
            account.assume("The rows were sorted by time.".into());
        }
        if self.gaps.ties > 0 {
            account.assume(format!("Events that have the time of the one before: {}.", self.gaps.ties));
        }
        if self.shared_ids > 0 {
            account.assume(format!("Ids that were followed from one file into another: {}.", self.shared_ids));
        }
        self.moves.describe(self.has_ids, account);
    }
}
