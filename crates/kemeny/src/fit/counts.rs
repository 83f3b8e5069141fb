//! All that a fit needs of the data, in memory that follows the states and not the rows.

use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

use super::grams::{EMPTY, Gram, Grams};
use super::longest::Longest;
use super::sequence::Sequences;
use super::subjects::{Subject, Subjects};
use super::tallies::{Place, Tallies, add_all, grown};
use super::{Clock, END, Plan, START};
use crate::error::invalid;
use crate::{Draft, Labels, Result, StepLength, memory};

/// Counting again is worth it if pooled periods leave less than this share of the transitions in the smaller half.
const UNEVEN_HALF: f64 = 0.2;
/// The memory that is left is thought about once in so many observations.
const CHECKED_EVERY: u64 = 1 << 10;

/// Counts of transitions. Files and partitions can be counted apart, and [merged](Self::merge).
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "super::saved::Saved", try_from = "super::saved::Saved")]
pub struct Counts {
    pub(super) plan: Plan,
    pub(super) labels: Labels,
    pub(super) groups: Labels,
    pub(super) grams: Grams,
    /// By state.
    pub(super) is_absorbing: Vec<bool>,
    pub(super) clock: Clock,
    /// Times before or after these are counted as one early and one late time.
    pub(super) focus: [i64; 2],
    /// Every observation, by its weight.
    pub(super) all: Tallies,
    /// The counts by run that are yet to be entered in `all`.
    pub(super) longest: Longest,
    pub(super) design: Design,
    pub(super) sequences: Sequences,
    pub(super) description: Description,
    pub(super) growth: Growth,
}

/// What says when to ask for more memory.
#[derive(Debug, Clone, Default)]
pub(super) struct Growth {
    observations: u64,
    /// The size up to which there is known to be room.
    room: usize,
}

/// What shows how far the observations are independent of each other.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Design {
    /// At a lag, the pairs that do not overlap: those of every lag-th observation.
    pub first_strand: Option<Tallies>,
    /// The counts by subject, with a weight of w read as w subjects who behaved alike.
    pub subjects: Subjects,
    /// Kept once there is a weight other than 1.
    pub survey: Option<Survey>,
}

/// The counts with each weight read as the importance of a single observation, as in a survey.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Survey {
    /// The observations of the first strand, without their weights.
    pub records: Tallies,
    /// The sum of the squared weights, for each run that ends with a transition.
    pub squares: Vec<f64>,
    pub subjects: Subjects,
    pub has_fractions: bool,
}

/// What the reader of the data knows besides the observations.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Description {
    /// The time from one observation to the next.
    pub step: Option<StepLength>,
    /// Labels in the order that they have by nature.
    pub state_order: Vec<String>,
    /// Whether some transitions came as totals, with no sequences behind them.
    pub has_totals: bool,
    /// Whether subjects are known by their ids.
    pub has_ids: bool,
    /// A label of the data that is also one that added ends use.
    pub clash: Option<String>,
}

/// Who made an observation, and how it counts.
#[derive(Debug, Clone, Copy)]
pub(super) struct Record {
    pub place: Place,
    /// The subject observed, or nothing for a total over unknown subjects.
    pub subject: Option<Subject>,
    pub is_first_strand: bool,
    /// How many such observations this subject made.
    pub times: f64,
}

impl Counts {
    /// Empty counts, to be filled as `plan` says.
    ///
    /// # Errors
    /// If the plan's order or lag is out of range, or a declared state is empty or named twice.
    pub fn new(plan: Plan) -> Result<Self> {
        let plan = plan.checked()?;
        Ok(Self {
            labels: Labels::default(),
            groups: Labels::default(),
            grams: Grams::new(plan.order),
            is_absorbing: Vec::new(),
            clock: Clock::Whole,
            focus: [i64::MIN, i64::MAX],
            all: Tallies::new(plan.by_time),
            longest: Longest::default(),
            design: Design { first_strand: (plan.lag > 1).then(|| Tallies::new(false)), ..Design::default() },
            sequences: Sequences::default(),
            description: Description::default(),
            growth: Growth::default(),
            plan,
        })
    }

    /// The index of the state with this label. States keep the order of these calls, unless all are numbers.
    #[inline]
    pub fn state(&mut self, label: &str) -> u32 {
        if self.plan.adds_ends() && [START, END].contains(&label) {
            self.description.clash = Some(label.into());
        }
        self.index(label)
    }

    /// The index of a label, which may be one that the fit adds itself, such as [`START`].
    #[inline]
    pub(super) fn index(&mut self, label: &str) -> u32 {
        let state = self.labels.index(label);
        if state as usize == self.is_absorbing.len() {
            self.is_absorbing.push(self.plan.absorbs(label));
        }
        state
    }

    /// What is counted.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The weight of the records that came after an absorbing state.
    pub fn left_out(&self) -> f64 {
        self.sequences.left_out.weight
    }

    /// How many groups there are.
    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// The labels met so far.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The index of the group with this label.
    pub fn group(&mut self, label: &str) -> u32 {
        self.groups.index(label)
    }

    /// Says how far apart the observations are.
    pub fn set_step(&mut self, step: StepLength) {
        self.description.step = Some(step);
    }

    /// What one step is, lag included. Totals of transitions do not tell.
    pub fn step(&self) -> Option<StepLength> {
        let usual = (!self.description.has_totals).then_some(StepLength::ROW);
        self.description.step.or(usual).map(|step| step.times(self.plan.lag))
    }

    /// Puts the states in this order, as an ordered category has it. Those that are never seen are left out.
    pub fn set_state_order(&mut self, labels: Vec<String>) {
        self.description.state_order = labels;
    }

    /// If one period holds so much of the data that the earlier and later halves cannot be told apart, its first and
    /// last time. Counting again with that [focus](Self::set_focus) parts them.
    pub fn crowded_times(&mut self) -> Option<RangeInclusive<i64>> {
        self.pool_periods();
        let tested = self.design.first_strand.as_ref().unwrap_or(&self.all);
        let uneven = tested.by_period.halves(|_| true).filter(|halves| halves.smaller_share < UNEVEN_HALF)?;
        uneven.middle.map(|[first, last]| first..=last)
    }

    /// Keeps periods apart only between these times. It must come before any counting.
    pub fn set_focus(&mut self, times: RangeInclusive<i64>) {
        self.focus = [times.start().saturating_sub(1), times.end().saturating_add(1)];
    }

    /// Counts a transition that was seen so often, with nothing known of what came before.
    pub fn add_transition(&mut self, from: u32, to: u32, count: f64, group: Option<u32>) -> Result<()> {
        self.add_total(from, to, Place { time: 0, group, weight: count }, 1.0)
    }

    /// Counts the transitions of a matrix, which may be a saved fit. Returns how many entries were left out because
    /// one of their states `is_missing`.
    pub fn add_matrix(
        &mut self,
        matrix: &Draft<f64>,
        transpose: bool,
        is_missing: impl Fn(&str) -> bool,
    ) -> Result<u64> {
        if let Some(fitted) = matrix.fitted() {
            if fitted.effective_totals.is_some() || fitted.order > Some(1) {
                invalid!(
                    "this fit has a lag, a higher order or survey weights, which its counts do not show; fit its data again"
                );
            }
            self.plan.absorbing.extend(fitted.absorbing.iter().cloned());
        }
        let states: Vec<Option<u32>> =
            matrix.states().labels().map(|label| (!is_missing(&label)).then(|| self.state(&label))).collect();
        let ends = |from: u32, to: u32| {
            let from = states[from as usize]?;
            let to = states[to as usize]?;
            Some(if transpose { (to, from) } else { (from, to) })
        };
        let mut left_out = 0;
        for edge in matrix.counts() {
            let Some((from, to)) = ends(edge.from, edge.to) else {
                left_out += 1;
                continue;
            };
            // A saved fit's counts are observations, even where a prior left them fractional.
            let (weight, times) = if matrix.fitted().is_some() { (1.0, edge.weight) } else { (edge.weight, 1.0) };
            self.add_total(from, to, Place { time: 0, group: None, weight }, times)?;
        }
        let Some(fitted) = matrix.fitted() else { return Ok(left_out) };
        self.description.step = fitted.step;
        for (number, replicate) in (0..).zip(&fitted.replicates) {
            for &(from, to, count) in replicate {
                let Some((from, to)) = ends(from, to) else { continue };
                let context = self.grams.extend(EMPTY, from);
                let run = self.grams.extend(context, to);
                self.design.subjects.add(Subject::numbered(number), self.grams[run].cell, count);
            }
        }
        Ok(left_out)
    }

    fn add_total(&mut self, from: u32, to: u32, place: Place, times: f64) -> Result<()> {
        if self.plan.order > 1 || self.plan.lag > 1 || self.plan.adds_ends() {
            invalid!("counts of single steps allow no `order`, `lag` or `ends=add`");
        }
        self.description.has_totals = true;
        let context = self.grams.extend(EMPTY, from);
        if self.is_absorbing[from as usize] {
            self.sequences.left_out.add(place.weight * times);
        } else if place.weight * times > 0.0 {
            self.count(context, to, Record { place, subject: None, is_first_strand: true, times })?;
        }
        Ok(())
    }

    /// Counts a state that follows a run of others, and returns the next context.
    #[inline(always)]
    pub(super) fn count(&mut self, context: u32, state: u32, record: Record) -> Result<u32> {
        self.growth.observations += 1;
        if self.growth.observations.is_multiple_of(CHECKED_EVERY) {
            self.require_room(0)?;
        }
        let time = record.place.time.max(self.focus[0]).min(self.focus[1]);
        let weight = record.place.weight;
        let place = Place { time, weight: weight * record.times, ..record.place };
        let Gram { length, suffix, .. } = self.grams[context];
        let is_plain = weight == 1.0 && record.times == 1.0 && self.plan.lag == 1 && self.design.survey.is_none();
        if is_plain && length as usize == self.plan.max_order && self.longest.add(context, state, 1) {
            let next = self.grams.extend(suffix, state);
            let gram = self.grams[next];
            self.all.add_transition(gram.transition, place);
            self.design.add_to_subjects(next, gram, record.subject, 1.0, 1.0);
            return Ok(next);
        }
        let run = self.grams.extend(context, state);
        let gram = self.grams[run];
        if weight != 1.0 {
            self.begin_survey().has_fractions |= weight.fract() != 0.0;
        }
        self.all.add(run, gram.transition, place);
        self.design.add_to_subjects(run, gram, record.subject, weight, record.times);
        if record.is_first_strand && weight > 0.0 {
            if let Some(strand) = &mut self.design.first_strand {
                strand.add(run, gram.transition, place);
            }
            if let Some(survey) = &mut self.design.survey {
                survey.records.add(run, gram.transition, Place { weight: record.times, ..place });
            }
        }
        Ok(if gram.length as usize > self.plan.max_order { gram.suffix } else { run })
    }

    /// How many runs and hashed counts there are.
    fn size(&self) -> usize {
        let strand = self.design.first_strand.as_ref().map_or(0, Tallies::size);
        let survey = self.design.survey.as_ref().map_or(0, |survey| survey.records.size() + survey.subjects.size());
        self.grams.all.len() + self.all.size() + self.design.subjects.size() + strand + survey
    }

    /// Fails unless the tables can take so many more entries, and then double.
    #[cold]
    fn require_room(&mut self, more: usize) -> Result<()> {
        let size = self.size() + more;
        if size > self.growth.room {
            memory::require(100.0 * size as f64, || "counting so many different runs of states".into())?;
            self.growth.room = size + size / 8;
        }
        Ok(())
    }

    #[inline(never)]
    fn begin_survey(&mut self) -> &mut Survey {
        if self.design.survey.is_none() {
            self.enter_longest();
            self.design.survey = Some(self.unweighted_survey());
        }
        self.design.survey.as_mut().expect("it was just made")
    }

    /// While every weight is 1, the two readings of weights are the same.
    fn unweighted_survey(&self) -> Survey {
        Survey {
            records: self.design.first_strand.as_ref().unwrap_or(&self.all).clone(),
            squares: self.all.by_run.clone(),
            subjects: self.design.subjects.clone(),
            has_fractions: false,
        }
    }

    /// Makes runs of the counts that wait in the table of the longest ones.
    pub(super) fn enter_longest(&mut self) {
        let longest = std::mem::take(&mut self.longest);
        let count = longest.entries().count();
        self.grams.all.reserve(count);
        self.all.by_run.reserve(self.grams.all.len() + count - self.all.by_run.len());
        for (context, state, count) in longest.entries() {
            *grown(&mut self.all.by_run, self.grams.extend(context, state)) += f64::from(count);
        }
    }

    /// Does what had to wait for the last observation.
    pub(super) fn finish(&mut self) {
        self.enter_longest();
        self.finish_absorbed_steps();
        self.pool_periods();
    }

    pub(super) fn pool_periods(&mut self) {
        let records = self.design.survey.as_mut().map(|survey| &mut survey.records);
        for tallies in [Some(&mut self.all), self.design.first_strand.as_mut(), records].into_iter().flatten() {
            tallies.by_period.pool();
        }
    }

    /// Adds the counts of other sequences. States and groups are matched by label.
    ///
    /// # Errors
    /// If the two differ in their order, lag, ends, declared states or kind of times.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if self.plan != other.plan {
            invalid!("only counts of the same order, lag, ends and declared states can be joined");
        }
        if self.design.survey.is_some() && !other.longest.is_empty() {
            let mut other = other.clone();
            other.enter_longest();
            return self.merge(&other);
        }
        if self.all.by_period.is_empty() {
            self.clock = other.clock;
        } else if self.clock != other.clock && !other.all.by_period.is_empty() {
            invalid!("only counts whose times are of one kind can be joined");
        }
        self.require_room(other.size())?;
        let states: Vec<u32> = other.labels.iter().map(|label| self.index(label)).collect();
        let groups: Vec<u32> = other.groups.iter().map(|label| self.group(label)).collect();
        let mut runs = vec![EMPTY];
        for gram in &other.grams.all[1..] {
            runs.push(self.grams.extend(runs[gram.prefix as usize], states[gram.last as usize]));
        }
        let cells: Vec<u32> = other.grams.transitions.iter().map(|&run| self.grams[runs[run as usize]].cell).collect();
        let number = if other.description.has_ids { 0 } else { self.sequences.seen.records };
        let offset = Subject::numbered(number);

        if self.design.survey.is_some() || other.design.survey.is_some() {
            let theirs = other.design.survey.clone().unwrap_or_else(|| other.unweighted_survey());
            let ours = self.begin_survey();
            ours.records.merge(&theirs.records, &runs, &groups);
            add_all(&mut ours.squares, &theirs.squares, &runs);
            ours.subjects.merge(&theirs.subjects, &cells, offset);
            ours.has_fractions |= theirs.has_fractions;
        }
        if let (Some(ours), Some(theirs)) = (&mut self.design.first_strand, &other.design.first_strand) {
            ours.merge(theirs, &runs, &groups);
        }
        self.all.merge(&other.all, &runs, &groups);
        for (context, state, count) in other.longest.entries() {
            let (context, state) = (runs[context as usize], states[state as usize]);
            if !self.longest.add(context, state, count) {
                *grown(&mut self.all.by_run, self.grams.extend(context, state)) += f64::from(count);
            }
        }
        self.design.subjects.merge(&other.design.subjects, &cells, offset);
        self.sequences.merge(&other.sequences, &states, &runs, &groups);
        self.description.merge(&other.description);
        Ok(())
    }
}

impl Design {
    /// Notes that a subject ended a run so many times, each with this weight.
    #[inline(always)]
    pub fn add_to_subjects(&mut self, run: u32, gram: Gram, subject: Option<Subject>, weight: f64, times: f64) {
        if gram.transition == EMPTY {
            return;
        }
        if let Some(survey) = &mut self.survey {
            *grown(&mut survey.squares, run) += weight * weight * times;
        }
        let Some(subject) = subject else { return };
        let Some(survey) = &mut self.survey else { return self.subjects.add(subject, gram.cell, times) };
        // Independent subjects add their squares, so w of them count as one whose counts are √w times as large.
        self.subjects.add(subject, gram.cell, weight.sqrt() * times);
        survey.subjects.add(subject, gram.cell, weight * times);
    }
}

impl Description {
    fn merge(&mut self, other: &Self) {
        self.step = match (self.step, other.step) {
            (Some(ours), Some(theirs)) if ours != theirs => Some(StepLength::EVENT),
            (ours, theirs) => ours.or(theirs),
        };
        if self.state_order.is_empty() {
            self.state_order.clone_from(&other.state_order);
        }
        self.has_totals |= other.has_totals;
        self.has_ids |= other.has_ids;
        self.clash = self.clash.take().or(other.clash.clone());
    }
}
