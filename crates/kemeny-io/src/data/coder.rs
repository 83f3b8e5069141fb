//! From cells to states: missing values, bins and spellings.

use foldhash::HashMap;
use kemeny::Labels;
use kemeny::fit::{Counts, Plan};
use serde::{Deserialize, Serialize};

use super::missing::{self, Missing, Spread};
use super::{DataOptions, Header};
use crate::table::{LoneNumbers, Rows};
use crate::{Account, Error, Omission, Result, label};

/// Says which state a cell stands for.
#[derive(Clone)]
pub(super) struct Coder {
    pub missing: Missing,
    pub numbers: LoneNumbers,
    cuts: Vec<f64>,
    bins: Vec<String>,
    distinct_labels: bool,
    plan: Plan,
}

/// What was met in reading some data, besides its transitions.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Met {
    pub account: Account,
    /// The numbers that were binned.
    spread: Spread,
}

impl Met {
    pub fn merge(&mut self, other: &Self) {
        self.account.merge(&other.account);
        self.spread.merge(&other.spread);
    }

    /// Enters the missing states among these.
    pub fn note(&mut self, states: &[Option<u32>]) {
        self.account.leave_out(Omission::MissingState, states.iter().filter(|state| state.is_none()).count() as u64);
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
        let mut plan = options.plan.clone();
        for name in plan.states.iter_mut().chain(&mut plan.absorbing) {
            *name = label::of_cell(name).into_owned();
        }
        Ok(Self {
            // A table of counts has a row for NA only if its maker wanted one, so that is asked about.
            missing: Missing::new(&options.missing, if options.counts { &[] } else { &missing::USUAL }),
            numbers: LoneNumbers::new(options.table.decimal),
            cuts,
            bins,
            distinct_labels: options.table.distinct_labels,
            plan,
        })
    }

    /// The coder for one file, which settles its decimal mark from the columns of `numbers`, and of any binned `states`.
    pub fn for_file(&self, head: &Rows, header: &Header, states: &[usize], numbers: &[usize]) -> Self {
        let columns = [if self.has_bins() { states } else { &[] }, numbers].concat();
        Self { numbers: self.numbers.learning(head, header.line, &columns), ..self.clone() }
    }

    pub fn has_bins(&self) -> bool {
        !self.cuts.is_empty()
    }

    /// Empty counts, which know the order of the bins.
    pub fn counts(&self) -> Result<Counts> {
        let mut counts = Counts::new(self.plan.clone())?;
        for bin in self.bins.iter() {
            counts.state(&label::of_cell(bin));
        }
        Ok(counts)
    }

    /// Has the states follow the order of an ordered category, unless they are bins.
    pub fn follow(&self, categories: &[String], counts: &mut Counts) {
        if !self.has_bins() && !categories.is_empty() {
            counts.set_state_order(categories.iter().map(|name| label::of_cell(name).into_owned()).collect());
        }
    }

    /// The cell's bin, which is empty for a missing value. Without bins, it is the cell itself.
    #[inline]
    pub fn bin<'a>(&'a self, cell: &'a str, met: &mut Met) -> Result<&'a str> {
        if !self.has_bins() {
            return Ok(cell);
        }
        match self.numbers.read(cell) {
            Ok(value) => Ok(self.bin_of(value, met).map_or("", |bin| &self.bins[bin])),
            Err(_) if self.missing.has(cell) => Ok(""),
            Err(error) => Err(Error::new(format!("{error}; if it stands for no value, list it in `missing`"))),
        }
    }

    /// The index of a number's bin, unless it is missing.
    #[inline]
    fn bin_of(&self, value: f64, met: &mut Met) -> Option<usize> {
        if value.is_nan() || self.missing.has_number(value) {
            return None;
        }
        met.spread.note(value);
        Some(self.cuts.partition_point(|&cut| cut <= value))
    }

    /// The states of finite numbers in their bins. NaN is missing.
    pub fn binned(&self, values: &[f64], counts: &mut Counts, met: &mut Met) -> Vec<Option<u32>> {
        let states: Vec<_> = self.bins.iter().map(|bin| self.state(bin, counts)).collect();
        values.iter().map(|&value| states[self.bin_of(value, met)?]).collect()
    }

    /// The state of what [`Self::bin`] gave, unless it is missing.
    pub fn state(&self, bin: &str, counts: &mut Counts) -> Option<u32> {
        let is_missing = if self.has_bins() { bin.is_empty() } else { self.missing.has(bin) };
        (!is_missing).then(|| counts.state(&label::of_cell(bin)))
    }

    /// Refuses labels that are likely one state typed in two ways.
    pub fn check_spellings(&self, counts: &Counts) -> Result<()> {
        let mut known = HashMap::default();
        for name in counts.labels().iter().filter(|name| !self.distinct_labels && label::is_word(name)) {
            if let Some(other) = known.insert(label::folded(name), name) {
                return Err(label::slip(name, other));
            }
        }
        Ok(())
    }

    /// Refuses values that are likely codes for a missing one. States that were declared are none.
    pub fn check_codes(&self, counts: &Counts, met: &Met) -> Result<()> {
        if self.has_bins() {
            self.missing.check_numbers(&met.spread)
        } else if self.plan.states.is_empty() {
            let mut labels = Labels::default();
            for label in counts.labels().iter().filter(|label| !self.plan.absorbing.iter().any(|own| own == label)) {
                labels.index(label);
            }
            self.missing.check_labels(&labels)
        } else {
            Ok(())
        }
    }
}

/// The cells of one piece of a table, which are numbered on any thread and become states later.
#[derive(Default)]
pub(super) struct Cells {
    labels: Labels,
    codes: Vec<u32>,
    met: Met,
}

impl Cells {
    pub fn with_capacity(cells: usize) -> Self {
        Self { codes: Vec::with_capacity(cells), ..Self::default() }
    }

    #[inline(always)]
    pub fn push(&mut self, coder: &Coder, cell: &str) -> Result<()> {
        self.codes.push(self.labels.index(coder.bin(cell, &mut self.met)?));
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.codes.len()
    }

    pub fn states(&self, coder: &Coder, counts: &mut Counts, met: &mut Met) -> Vec<Option<u32>> {
        let by_code: Vec<Option<u32>> = self.labels.iter().map(|cell| coder.state(cell, counts)).collect();
        let states: Vec<Option<u32>> = self.codes.iter().map(|&code| by_code[code as usize]).collect();
        met.merge(&self.met);
        met.note(&states);
        states
    }
}
