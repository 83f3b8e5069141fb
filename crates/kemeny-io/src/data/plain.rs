//! Sequences that a program holds, and that are in no table.

use kemeny::fit::Counts;

use super::coder::{Coder, Met};
use super::{Counted, DataOptions, Part};
use crate::Result;

/// Counts sequences one by one, with the missing values and bins that a table would have.
pub struct Counter {
    options: DataOptions,
    coder: Coder,
    part: Part,
}

impl std::fmt::Debug for Counter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Counter").field("options", &self.options).finish_non_exhaustive()
    }
}

impl Counter {
    /// A counter whose states follow the order of `categories`, if there are any.
    ///
    /// # Errors
    /// If the bins or the plan are not valid.
    pub fn new(mut options: DataOptions, categories: &[String]) -> Result<Self> {
        // A program's labels are not typed by hand.
        options.table.distinct_labels = true;
        let coder = Coder::new(&options)?;
        let mut counts = coder.counts()?;
        coder.follow(categories, &mut counts);
        Ok(Self { options, coder, part: Part { counts, met: Met::default(), log: None } })
    }

    /// The counts, if every whole number is its own state and so may be added to them directly.
    pub fn for_whole_numbers(&mut self) -> Option<&mut Counts> {
        (!self.coder.has_bins() && !self.coder.missing.has_numbers()).then_some(&mut self.part.counts)
    }

    /// The state of a label, unless it is missing.
    ///
    /// # Errors
    /// If there are bins, and the label is no number.
    pub fn state(&mut self, label: &str) -> Result<Option<u32>> {
        let bin = self.coder.bin(label, &mut self.part.met)?;
        Ok(self.coder.state(bin, &mut self.part.counts))
    }

    /// The states of numbers, of which NaN is missing. Nothing unless there are bins and no number is infinite.
    pub fn binned(&mut self, values: &[f64]) -> Option<Vec<Option<u32>>> {
        let is_plain = self.coder.has_bins() && !values.iter().any(|value| value.is_infinite());
        is_plain.then(|| self.coder.binned(values, &mut self.part.counts, &mut self.part.met))
    }

    /// Counts one sequence of those states.
    ///
    /// # Errors
    /// If there is too little memory.
    pub fn add(&mut self, states: &[Option<u32>], weight: f64, group: Option<&str>) -> Result<()> {
        let group = group.map(|name| self.part.counts.group(name));
        self.part.met.note(states);
        Ok(self.part.counts.add_sequence(states, weight, group)?)
    }

    /// The counts and their account.
    ///
    /// # Errors
    /// If a value stands out as a code for a missing one.
    pub fn finish(self) -> Result<Counted> {
        self.part.finish(&self.options)
    }
}
