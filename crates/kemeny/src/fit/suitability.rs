//! Whether the fitted chain suits its data: four tests.
//!
//! The statistics are those of Anderson and Goodman (1957).

use super::Fit;
use super::contingency::{Tables, Test};
use super::orders::sum_by_size;
use super::periods::Halves;
use super::tallies::{Tallies, grown};
use super::walks::Walks;
use crate::{Result, Scalar};

/// If the times allow no cut with this share of the transitions on each side, there are no halves to compare.
const LEAST_HALF: f64 = 0.05;

/// How often the data changes state from one step to the next.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Changes {
    /// How many steps changed the state.
    pub observed: f64,
    /// How many steps would have changed it, on average, if successive states were independent.
    pub expected: f64,
}

impl Fit {
    /// The observations that tests use: one strand at a lag, and each record of a survey once. Nothing if those are
    /// not known.
    pub(super) fn tested(&self) -> Option<&Tallies> {
        match self.survey() {
            Some(_) if self.data.description.has_totals => None,
            Some(survey) => Some(&survey.records),
            None => Some(self.data.design.first_strand.as_ref().unwrap_or(&self.data.all)),
        }
    }

    /// Fails unless there is room to test tables with so many cells.
    fn require_test(&self, cells: usize) -> Result<()> {
        let bytes = 8 * self.data.grams.all.len() + 200 * cells;
        crate::memory::require(bytes as f64, || format!("testing the fit on {cells} counts"))
    }

    /// Tests tables of the runs of this length.
    fn test_runs(&self, length: usize, place: impl Fn(u32) -> [u32; 3]) -> Result<Option<Test>> {
        let Some(tallies) = self.tested() else { return Ok(None) };
        self.require_test(self.data.grams.of_length(length).count())?;
        let totals = self.data.grams.totals(&tallies.by_run, 0);
        let cells = self.data.grams.of_length(length).map(|run| (place(run), totals[run as usize]));
        Tables::new(cells.collect()).map(|tables| tables.test(&self.options)).transpose()
    }

    /// Tests whether parts of the data differ, given each count with its transition's run and its part. Where subjects
    /// differ anyway, the parts must differ by more than that explains.
    fn test_parts(&self, tallies: &Tallies, counts: impl Iterator<Item = (u32, u32, f64)>) -> Result<Option<Test>> {
        self.require_test(counts.size_hint().0)?;
        let mut cells = Vec::new();
        let mut part_sizes = Vec::new();
        for (run, part, count) in counts {
            let (history, next) = self.cell(run);
            cells.push(([history, part, next], count));
            *grown(&mut part_sizes, part) += count;
        }
        let Some(tables) = Tables::new(cells) else { return Ok(None) };
        let differences = &self.precision().differences;
        let tables = tables.with_design_effects(|row| differences[row].as_ref().map_or(1.0, |row| row.overall));
        tables.test_parts(&Walks::new(self, tallies), &part_sizes, &self.options).map(Some)
    }

    /// Whether the next state depends on the history at all. Each test is `None` where the data cannot tell.
    pub fn independence_test(&self) -> Result<Option<Test>> {
        // A start cannot lead to the end, whatever the memory, so its row is a table of its own and is not tested.
        let start = self.states().position(super::START);
        self.test_runs(self.order() + 1, |run| {
            let (history, next) = self.cell(run);
            [u32::from(Some(self.last_state(history as usize)) == start), history, next]
        })
    }

    /// Tests whether the next state depends on one more state of the past than the fit uses.
    pub fn order_test(&self) -> Result<Option<Test>> {
        let grams = &self.data.grams;
        self.test_runs(self.order() + 2, |run| {
            let (history, next) = self.cell(grams[run].suffix);
            let first = (0..=self.order()).fold(run, |run, _| grams[run].prefix);
            [history, self.layout.columns[grams[first].last as usize], next]
        })
    }

    /// Whether the probabilities differ between the earlier and the later half of the transitions.
    pub fn stationarity_test(&self) -> Result<Option<Test>> {
        let Some(tallies) = self.tested() else { return Ok(None) };
        // Added starts may all come at one time, and could then fill the earlier half.
        let start = self.states().position(super::START);
        let is_compared = |run: u32| Some(self.last_state(self.cell(run).0 as usize)) != start;
        let halves = tallies.by_period.halves(is_compared).filter(|halves| halves.smaller_share >= LEAST_HALF);
        let Some(Halves { last_early, .. }) = halves else { return Ok(None) };
        let counts = tallies.by_period.in_order().into_iter();
        self.test_parts(tallies, counts.map(|((run, period), count)| (run, (period > last_early).into(), count)))
    }

    /// Tests whether the transition probabilities differ between the groups.
    pub fn homogeneity_test(&self) -> Result<Option<Test>> {
        let Some(tallies) = self.tested().filter(|tallies| !tallies.by_group.is_empty()) else { return Ok(None) };
        // Groups go by name, so that a simulated p-value does not depend on the order in which they were met.
        let mut names: Vec<u32> = (0..self.data.groups.len() as u32).collect();
        names.sort_by_key(|&group| self.data.groups.get(group as usize));
        let ranks = crate::groups::inverse(&names, names.len());
        self.test_parts(
            tallies,
            tallies.by_group.iter().map(|(&(run, group), &count)| (run, ranks[group as usize], count)),
        )
    }

    /// The share of each state among those entered, in each of at most so many successive periods.
    pub fn shares_over_time(&self, most: usize) -> Vec<Vec<f64>> {
        let cells = self.data.all.by_period.in_order();
        let periods: Vec<_> = cells.chunk_by(|a, b| a.0.1 == b.0.1).collect();
        let shares = |periods: &[&[((u32, i64), f64)]]| {
            let cells = periods.concat();
            let total: f64 = cells.iter().map(|(_, count)| count).sum();
            let mut shares = vec![0.0; self.states().len()];
            for ((run, _), count) in cells {
                shares[self.cell(run).1 as usize] += count / total;
            }
            shares
        };
        periods.chunks(periods.len().div_ceil(most)).map(shares).collect()
    }

    /// How many steps changed the state, and how many would have if states were independent.
    pub fn changes(&self) -> Changes {
        let grams = &self.data.grams;
        let pairs = || grams.of_length(2).map(|gram| (grams[gram], self.totals[gram as usize]));
        let observed =
            f64::sum(pairs().filter(|(pair, _)| grams[pair.prefix].last != pair.last).map(|(_, count)| count));
        let shares = grams.of_length(1).map(|gram| self.totals[gram as usize] / self.totals[0]);
        let steps = f64::sum(pairs().map(|(_, count)| count));
        let chance_of_change = sum_by_size(shares.map(|share| share * (1.0 - share)));
        Changes { observed, expected: steps * chance_of_change }
    }
}
