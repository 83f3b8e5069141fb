//! From cells to states: missing values, bins and spellings.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;
use kemeny::Labels;
use kemeny::fit::{Counts, Plan};

use super::{DataOptions, Header};
use crate::table::{LoneNumbers, Rows};
use crate::{Error, Result, label};

const MISSING: [&str; 4] = ["NA", "NaN", "nan", "<NA>"];

/// Says which state a cell stands for.
#[derive(Clone)]
pub struct Coder {
    missing: Vec<String>,
    cuts: Vec<f64>,
    bins: Vec<String>,
    pub(super) numbers: LoneNumbers,
    distinct_labels: bool,
    missed: Arc<AtomicU64>,
    plan: Plan,
    /// The times between which periods are kept apart, if not all.
    pub(super) focus: Option<RangeInclusive<i64>>,
}

impl fmt::Debug for Coder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Coder")
            .field("missing", &self.missing)
            .field("cuts", &self.cuts)
            .field("bins", &self.bins)
            .field("plan", &self.plan)
            .finish_non_exhaustive()
    }
}

impl Coder {
    /// A coder that follows the options `missing`, `cut`, `labels` and `plan`.
    pub fn new(options: &DataOptions) -> Result<Self> {
        let cuts = options.cut.clone();
        let mut bins = options.labels.clone();
        if !cuts.is_sorted_by(|a, b| a < b) || !cuts.iter().all(|cut| cut.is_finite()) {
            return Err(Error::new("the cuts must be finite and increase"));
        }
        if bins.is_empty()
            && let Some(first) = cuts.first()
            && let Some(last) = cuts.last()
        {
            let between = cuts.windows(2).map(|pair| format!("{} to <{}", pair[0], pair[1]));
            bins.extend([format!("<{first}")].into_iter().chain(between).chain([format!(">={last}")]));
        }
        if bins.len() != cuts.len() + usize::from(!cuts.is_empty()) {
            return Err(Error::new(format!(
                "`labels` needs one more name than `cut` has numbers, and has {} for {}",
                bins.len(),
                cuts.len()
            )));
        }
        let missing = options.missing.clone().unwrap_or(MISSING.map(String::from).into());
        let numbers = LoneNumbers::new(options.table.decimal);
        let distinct_labels = options.table.distinct_labels;
        let mut plan = options.plan.clone();
        for name in plan.states.iter_mut().chain(&mut plan.absorbing) {
            *name = label::of_cell(name).into_owned();
        }
        Ok(Self { missing, cuts, bins, numbers, distinct_labels, missed: Arc::default(), plan, focus: None })
    }

    /// The coder for one file, which settles its decimal mark from the columns of `numbers`, and of any binned `states`.
    pub(super) fn for_file(&self, head: &Rows, header: &Header, states: &[usize], numbers: &[usize]) -> Self {
        let columns = [if self.cuts.is_empty() { &[] } else { states }, numbers].concat();
        Self { numbers: self.numbers.learning(head, header.line, &columns), ..self.clone() }
    }

    /// Empty counts, which know the order of the bins.
    pub fn counts(&self) -> Result<Counts> {
        let mut counts = Counts::new(self.plan.clone())?;
        if let Some(times) = self.focus.clone() {
            counts.set_focus(times);
        }
        for bin in self.bins.iter() {
            counts.state(&label::of_cell(bin));
        }
        self.missed.store(0, Ordering::Relaxed);
        Ok(counts)
    }

    /// Has the states follow the order of an ordered category, unless they are bins.
    pub fn follow(&self, categories: &[String], counts: &mut Counts) {
        if self.cuts.is_empty() && !categories.is_empty() {
            counts.set_state_order(categories.iter().map(|name| label::of_cell(name).into_owned()).collect());
        }
    }

    /// Whether every whole number is its own state.
    pub fn keeps_numbers(&self) -> bool {
        self.cuts.is_empty() && self.missing.iter().all(|name| name.parse::<i64>().is_err())
    }

    pub(super) fn is_missing(&self, cell: &str) -> bool {
        cell.is_empty() || self.missing.iter().any(|name| name == cell || *name == label::of_cell(cell))
    }

    /// The cell's bin, or the cell if there are none.
    #[inline]
    fn bin<'a>(&'a self, cell: &'a str) -> Result<&'a str> {
        if self.cuts.is_empty() {
            Ok(cell)
        } else if self.is_missing(cell) {
            Ok("")
        } else {
            self.numbers.read(cell).map(|value| &*self.bins[self.bin_of(value)])
        }
    }

    /// The state of one cell, unless it is missing.
    pub fn state(&self, cell: &str, counts: &mut Counts) -> Result<Option<u32>> {
        Ok(self.binned_state(self.bin(cell)?, counts))
    }

    /// The states of numbers, of which NaN is missing. Nothing unless there are bins and no number is called missing.
    pub fn binned(&self, values: &[f64], counts: &mut Counts) -> Option<Vec<Option<u32>>> {
        let is_plain = self.missing.iter().all(|name| !name.parse().is_ok_and(f64::is_finite));
        (is_plain && !self.cuts.is_empty() && !values.iter().any(|value| value.is_infinite())).then(|| {
            let states: Vec<_> = self.bins.iter().map(|bin| self.binned_state(bin, counts)).collect();
            values.iter().map(|&value| states[self.bin_of(value)].filter(|_| !value.is_nan())).collect()
        })
    }

    #[inline]
    fn bin_of(&self, value: f64) -> usize {
        self.cuts.partition_point(|&cut| cut <= value)
    }

    fn binned_state(&self, cell: &str, counts: &mut Counts) -> Option<u32> {
        let is_missing = if self.cuts.is_empty() { self.is_missing(cell) } else { cell.is_empty() };
        (!is_missing).then(|| counts.state(&label::of_cell(cell)))
    }

    /// Notes the missing states among these.
    pub fn note(&self, states: &[Option<u32>]) {
        self.missed.fetch_add(states.iter().filter(|state| state.is_none()).count() as u64, Ordering::Relaxed);
    }

    /// Refuses labels that are likely one state typed in two ways, and gives the notices of missing states.
    pub fn finish(&self, counts: &Counts) -> Result<Vec<String>> {
        let mut known = HashMap::default();
        for name in counts.labels().iter().filter(|name| !self.distinct_labels && label::is_word(name)) {
            if let Some(other) = known.insert(label::folded(name), name) {
                return Err(label::slip(name, other));
            }
        }
        let missed = self.missed.load(Ordering::Relaxed);
        let missed = (missed > 0).then(|| format!("missing states, each of which breaks its sequence: {missed}"));
        let doubtful = counts
            .labels()
            .iter()
            .filter(|name| ["n/a", "#n/a", "null"].iter().any(|own| own.eq_ignore_ascii_case(name)));
        Ok(doubtful
            .map(|name| format!("took '{name}' as a state; `missing` would make it a gap"))
            .chain(missed)
            .collect())
    }
}

/// The cells of one piece of a table, which are numbered on any thread and become states later.
#[derive(Default)]
pub(super) struct Cells {
    labels: Labels,
    codes: Vec<u32>,
}

impl Cells {
    #[inline(always)]
    pub fn push(&mut self, coder: &Coder, cell: &str) -> Result<()> {
        self.codes.push(self.labels.index(coder.bin(cell)?));
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.codes.len()
    }

    pub fn states(&self, coder: &Coder, counts: &mut Counts) -> Vec<Option<u32>> {
        let by_code: Vec<Option<u32>> = self.labels.iter().map(|cell| coder.binned_state(cell, counts)).collect();
        let states: Vec<Option<u32>> = self.codes.iter().map(|&code| by_code[code as usize]).collect();
        coder.note(&states);
        states
    }
}
