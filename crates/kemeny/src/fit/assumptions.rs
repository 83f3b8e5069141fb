//! What a fit took the sequences to be, and where the data cannot settle that.

use foldhash::HashMap;

use super::sequence::Amount;
use super::{Fit, Weighting};
use crate::error::invalid;
use crate::{DeadEnds, Figures, Result};

/// A state that was seen this often, and never changed, may well absorb.
const LONG_STAY: f64 = 20.0;
/// Rounded shares may miss their sum by this share of it.
const ROUNDING: f64 = 0.02;

impl Fit {
    /// How the weights were read, if any is not 1.
    pub fn weighting(&self) -> Option<Weighting> {
        let survey = self.data.design.survey.as_ref()?;
        let apparent = if survey.has_fractions { Weighting::Survey } else { Weighting::Repeats };
        Some(self.options.weighting.unwrap_or(apparent))
    }

    fn size(&self, amount: Amount) -> f64 {
        if self.weighting() == Some(Weighting::Survey) { amount.records as f64 } else { amount.weight }
    }

    /// How many sequences there were, repeats included. Nothing for totals of transitions.
    pub fn sequences(&self) -> Option<f64> {
        Some(self.size(self.data.sequences.seen)).filter(|&count| count > 0.0)
    }

    /// How many records came after an absorbing state.
    pub fn left_out(&self) -> f64 {
        self.size(self.data.sequences.left_out)
    }

    /// The states that were declared absorbing, or that end every sequence.
    pub fn absorbing(&self) -> Vec<usize> {
        (0..self.states().len()).filter(|&column| self.is_absorbing(column)).collect()
    }

    /// The states that were seen to stay and never to change, and were not declared absorbing.
    pub fn only_staying(&self) -> Vec<usize> {
        let mut only_stays = self.is_left.clone();
        for edge in self.counts.edges() {
            let state = self.last_state(edge.from as usize);
            only_stays[state] &= edge.to as usize == state;
        }
        (0..only_stays.len()).filter(|&state| only_stays[state]).collect()
    }

    /// How many sequences ended in each state, without being absorbed.
    pub fn ended(&self) -> Figures {
        let ended: Vec<f64> =
            self.layout.column_states.iter().map(|&state| self.data.sequences.endings.of(state)).collect();
        let support: Vec<u32> = (0..).zip(&ended).filter(|(_, count)| **count > 0.0).map(|(state, _)| state).collect();
        Figures::of_values(self.states(), ended).within(&support)
    }

    /// How often each state was seen.
    pub fn seen(&self) -> Figures {
        Figures::of_values(self.states(), self.visits())
    }

    /// Whether ending clearly depends on the state, and the plan does not say what an end means. Dead ends, absorbing
    /// states and the sequences that run to the end of the data are left out of that test.
    pub fn needs_ends(&self) -> bool {
        if self.data.plan.ends.is_some() {
            return false;
        }
        let visits = self.layout.column_states.iter().copied().zip(self.visits());
        let tested: Vec<(u32, f64)> =
            visits.zip(&self.is_left).filter(|(_, is_left)| **is_left).map(|(own, _)| own).collect();
        let unit = self.survey().map_or(1.0, |survey| survey.squares.iter().sum::<f64>() / self.transitions());
        self.data.sequences.endings.depend_on_state(&tested, unit)
    }

    /// Fails if the chain depends on something that the data cannot settle, and that was not declared.
    pub fn check_assumptions(&self) -> Result<()> {
        if self.needs_ends() {
            invalid!(
                "whether a sequence ends clearly depends on its state, so the chain depends on what an end means. Use \
                 `ends=add` if the process finishes there, or `ends=ignore` if only the record stops"
            );
        }
        // Every end is counted and hidden steps are not, which raises the chance of ending by about their share. That
        // matters once it is half of the relative standard error.
        let hidden = self.data.sequences.hidden;
        let share = hidden / (hidden + self.transitions());
        if self.data.plan.adds_ends() && 2.0 * share * self.sequences().unwrap_or(0.0).sqrt() > 1.0 {
            invalid!(
                "gaps and missing states hide {:.1}% of the steps but none of the ends, so `ends=add` would overstate the \
                 chance of ending. Use `step=any` if no step was missed, or `missing=` to make a state of what is missing",
                100.0 * share
            );
        }
        if self.options.dead_ends == Some(DeadEnds::Absorb) {
            self.check_stops(f64::MIN_POSITIVE)?;
        }
        self.check_prior()
    }

    /// Fails for fractional counts whose rows all sum to 1 or to 100, which say nothing of how much was seen.
    pub(super) fn check_are_counts(&self) -> Result<()> {
        let has_fractions = self.data.design.survey.as_ref().is_some_and(|survey| survey.has_fractions);
        if !(self.data.description.has_totals && has_fractions) {
            return Ok(());
        }
        let mut totals: HashMap<(u32, u32), f64> = HashMap::default();
        for (&(run, group), count) in &self.data.all.by_group {
            *totals.entry((self.cell(run).0, group)).or_default() += count;
        }
        if totals.is_empty() {
            for edge in self.counts.edges() {
                *totals.entry((edge.from, 0)).or_default() += edge.weight;
            }
        }
        let all_sum_to = |sum: f64| totals.values().all(|total| (total - sum).abs() < ROUNDING * sum);
        if all_sum_to(1.0) {
            invalid!("the rows sum to 1, so these are probabilities and not counts; `kemeny analyze` takes them");
        }
        if all_sum_to(100.0) && self.options.weighting.is_none() {
            invalid!(
                "the rows sum to 100, so these are percentages and not counts; `kemeny analyze` takes them. If they do \
                 count observations, give `weighting=repeats`"
            );
        }
        Ok(())
    }

    /// At a lag, the steps into a state are undercounted if records stop there. This fails for a state that is never
    /// left, if at least so many records stop there before the data does.
    pub(super) fn check_stops(&self, least: f64) -> Result<()> {
        let lag = self.data.plan.lag;
        let stops_records = |&column: &usize| {
            !self.is_left[column] && self.data.sequences.endings.early(self.layout.column_states[column]) >= least
        };
        let stops: Vec<usize> = (0..self.states().len()).filter(stops_records).collect();
        if lag > 1 && !stops.is_empty() {
            invalid!(
                "records stop at {}, so at a lag of {lag} most steps that lead there are not counted. Declare each such \
                 state with `absorbing`, or use `ends=ignore` without `dead_ends=absorb` if the process goes on",
                self.states().describe(&stops)
            );
        }
        Ok(())
    }

    fn check_prior(&self) -> Result<()> {
        if self.options.prior == 0.0 || self.options.dead_ends.is_some() {
            return Ok(());
        }
        let visits = self.visits();
        let mut states = self.only_staying();
        states.retain(|&state| visits[state] >= LONG_STAY);
        if !states.is_empty() {
            invalid!(
                "the data never leaves {}, which the prior would change. Declare each such state with `absorbing`, or \
                 use `dead_ends=restart` to let the prior open it",
                self.states().describe(&states)
            );
        }
        Ok(())
    }
}
