//! The chain that makes the counts likeliest.

use std::sync::Arc;

use super::Counts;
use super::counts::sorted;
use crate::chain::Matrix;
use crate::error::invalid;
use crate::statistics::{check_level, normal_quantile};
use crate::{
    Built, DeadEnds, Draft, Edge, Entry, Figures, Fraction, Result, Rules, Scalar, Settings, States, Table, memory,
};

/// With more states than this, a table of upper limits lists only the transitions that were seen.
const LISTED_STATES: usize = 1000;

/// How counts become a chain.
#[derive(Clone)]
pub struct FitOptions {
    /// The level of the intervals.
    pub level: f64,
    /// A count to add to every cell: the estimate is then the mean under a symmetric Dirichlet prior.
    pub prior: f64,
    /// What happens in states that were never left.
    pub dead_ends: Option<DeadEnds>,
    /// Give probabilities as fractions.
    pub exact: bool,
    /// For p-values that are simulated.
    pub seed: u64,
    /// For progress, and for the chain's analyses.
    pub settings: Settings,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self { level: 0.95, prior: 0.0, dead_ends: None, exact: false, seed: 0, settings: Settings::default() }
    }
}

/// A fitted chain, from [`Counts::fit`]. Its tables have a row for each history and a column for each next state. At
/// order 1 a history is a state.
pub struct Fit {
    pub(super) data: Counts,
    pub(super) options: FitOptions,
    states: States,
    histories: States,
    /// The column of each of the data's states, and the row of each run that is a history.
    columns: Vec<u32>,
    rows: Vec<u32>,
    /// How often each run occurs.
    pub(super) totals: Vec<f64>,
    pub(super) counts: Matrix<f64>,
    /// With the prior.
    smoothed: Matrix<f64>,
}

impl Counts {
    /// Estimates the chain by maximum likelihood.
    pub fn fit(mut self, options: &FitOptions) -> Result<Fit> {
        check_level(options.level)?;
        if !(0.0..f64::INFINITY).contains(&options.prior) {
            invalid!("the prior is a count of 0 or more, not {}", options.prior);
        }
        let order = self.plan.order;
        let mut seen: Vec<u32> = self.grams.of_length(1).map(|gram| self.grams[gram].last).collect();
        let number = |state: &u32| self.labels.get(*state as usize).parse::<f64>().ok().map(super::Clock::real);
        let are_numbers = seen.iter().all(|state| number(state).is_some());
        seen.sort_by_cached_key(|state| (number(state).filter(|_| are_numbers), *state));
        let (columns, label) =
            (crate::groups::inverse(&seen, self.labels.len()), |&state: &u32| self.labels.get(state as usize));
        let states = States::labelled(seen.iter().map(label))?;
        if options.prior > 0.0 {
            if states.position(super::START).is_some() {
                invalid!("a prior would let journeys go on past their ends; leave out --prior");
            }
            let cells = (seen.len() as f64).powi(order as i32 + 1);
            memory::require(100.0 * cells, || format!("a prior on all {cells:e} transitions"))?;
            for length in 1..order {
                for gram in self.grams.of_length(length).collect::<Vec<_>>() {
                    seen.iter().for_each(|&state| _ = self.grams.extend(gram, state));
                }
            }
        }
        let mut runs: Vec<u32> = self.grams.of_length(order).collect();
        runs.sort_by_cached_key(|&gram| {
            self.grams.states(gram).into_iter().map(|state| columns[state as usize]).collect::<Vec<_>>()
        });
        let name = |&gram: &u32| self.grams.states(gram).iter().map(label).collect::<Vec<_>>().join(" > ");
        let histories = if order == 1 { states.clone() } else { States::labelled(runs.iter().map(name))? };
        let (rows, totals) = (crate::groups::inverse(&runs, self.grams.all.len()), self.grams.totals(0));
        let nothing = Matrix::from_parts(vec![0], Vec::new(), Vec::new());
        let (counts, smoothed, options) = (nothing.clone(), nothing, options.clone());
        let mut fit = Fit { data: self, options, states, histories, columns, rows, totals, counts, smoothed };
        fit.counts = fit.tabulate(fit.data.grams.of_length(order + 1).map(|gram| (gram, fit.totals[gram as usize])));
        fit.smoothed = fit.smooth(&fit.counts);
        if fit.transitions() == 0.0 {
            invalid!("there is no transition to count: no sequence has {} states in a row", order + 1);
        }
        Ok(fit)
    }
}

impl Fit {
    /// The row and column of a run that is a transition.
    pub(super) fn cell(&self, gram: u32) -> (u32, u32) {
        let gram = self.data.grams[gram];
        (self.rows[gram.prefix as usize], self.columns[gram.last as usize])
    }

    pub(super) fn tabulate(&self, counts: impl Iterator<Item = (u32, f64)> + Clone) -> Matrix<f64> {
        let edge = |(gram, weight)| Edge { from: self.cell(gram).0, to: self.cell(gram).1, weight };
        Matrix::from_edges(self.histories.len(), counts.map(edge))
    }

    fn smooth(&self, counts: &Matrix<f64>) -> Matrix<f64> {
        let (prior, width) = (self.options.prior, self.states.len());
        let row = |row| (0..width).map(move |column| (column, prior + counts.get(row, column).unwrap_or(&0.0)));
        if prior > 0.0 { Matrix::from_rows((0..counts.size()).map(row)) } else { counts.clone() }
    }

    /// The states that were seen.
    pub fn states(&self) -> &States {
        &self.states
    }

    /// The runs of `order` states that were seen, labelled as in `a > b`.
    pub fn histories(&self) -> &States {
        &self.histories
    }

    /// What the fit was made from.
    pub fn data(&self) -> &Counts {
        &self.data
    }

    /// How it was made.
    pub fn options(&self) -> &FitOptions {
        &self.options
    }

    /// How many past states the next one depends on.
    pub fn order(&self) -> usize {
        self.data.plan.order
    }

    /// How many transitions were counted.
    pub fn transitions(&self) -> f64 {
        f64::sum(self.counts.all_values().iter().copied())
    }

    /// How often each was seen.
    pub fn counts(&self) -> Table {
        Table::of_matrix(&self.histories, &self.states, self.counts.clone())
    }

    /// The estimated probabilities. A dead end's row is empty.
    pub fn transition(&self) -> Table {
        self.shares(self.smoothed.clone())
    }

    fn shares(&self, counts: Matrix<f64>) -> Table {
        fn table<E: Entry>(fit: &Fit, counts: Matrix<f64>) -> Table {
            Table::sparse(&fit.histories, &fit.states, move |row| {
                let values = counts.values(row).iter().filter_map(|count| E::from_number(&count.to_number()));
                let total = E::sum(values.clone());
                (counts.pattern().row(row).to_vec(), values.map(|count| count / total.clone()).collect())
            })
        }
        if self.options.exact { table::<Fraction>(self, counts) } else { table::<f64>(self, counts) }
    }

    /// The lower ends of Wilson's intervals.
    pub fn lower(&self) -> Table {
        self.wilson(false)
    }

    /// Their upper ends. With over 1,000 states, a row lists those of the transitions seen; the rest are looked up.
    pub fn upper(&self) -> Table {
        self.wilson(true)
    }

    fn wilson(&self, is_upper: bool) -> Table {
        let (counts, states) = (self.smoothed.clone(), self.states.clone());
        let squared = normal_quantile((1.0 - self.options.level) / 2.0).powi(2);
        Table::new(&self.histories, &self.states, move |row| {
            let (matrix, total) = (counts.clone(), counts.values(row).iter().sum::<f64>());
            let figures = Figures::new(&states, move |column| {
                let count = matrix.get(row, column).copied().unwrap_or(0.0);
                let spread =
                    (squared * (count * (total - count) / total.max(f64::MIN_POSITIVE) + squared / 4.0)).sqrt();
                let upper = if count == total { 1.0 } else { (count + squared / 2.0 + spread) / (total + squared) };
                // The two ends are the roots of a quadratic, whose product is known.
                if is_upper || count == 0.0 {
                    f64::from(u8::from(is_upper)) * upper
                } else {
                    count * count / (total * (total + squared) * upper)
                }
                .into()
            });
            if is_upper && states.len() <= LISTED_STATES { figures } else { figures.within(counts.pattern().row(row)) }
        })
    }

    /// The histories that were never left.
    pub fn dead_ends(&self) -> Vec<usize> {
        (0..self.smoothed.size())
            .filter(|&row| self.smoothed.values(row).is_empty() && !self.is_journey_end(row))
            .collect()
    }

    /// The natural logarithm of the transitions' probability under the estimate.
    pub fn log_likelihood(&self) -> f64 {
        f64::sum((0..self.counts.size()).flat_map(|row| {
            let total: f64 = self.smoothed.values(row).iter().sum();
            self.counts
                .row(row)
                .map(move |(column, count)| count * (self.smoothed.get(row, column).unwrap_or(count) / total).ln())
        }))
    }

    /// The estimate within each group.
    pub fn by_group(&self) -> Vec<(String, Table)> {
        self.split(sorted(&self.data.by_group), |group| self.data.groups.get(group as usize).into())
    }

    /// The estimate of the step into each time, if the plan asked for them.
    pub fn by_time(&self) -> Vec<(String, Table)> {
        if self.data.plan.by_time {
            self.split(sorted(&self.data.by_period), |time| self.data.clock.show(time))
        } else {
            Vec::new()
        }
    }

    fn split<K: Copy + Ord>(
        &self,
        mut cells: Vec<((u32, K), f64)>,
        name: impl Fn(K) -> String,
    ) -> Vec<(String, Table)> {
        cells.sort_by_key(|&((_, key), _)| key);
        let table = |part: &[((u32, K), f64)]| {
            self.shares(self.smooth(&self.tabulate(part.iter().map(|&((gram, _), count)| (gram, count)))))
        };
        cells.chunk_by(|a, b| a.0.1 == b.0.1).map(|part| (name(part[0].0.1), table(part))).collect()
    }

    /// The chain to save: in fractions where the counts are whole and not too many, since a file can keep those.
    pub fn chain_to_save(&self) -> Result<Built> {
        let counts = self.smoothed.all_values();
        self.chain(self.options.exact || (counts.len() <= 1 << 20 && counts.iter().all(|count| count.fract() == 0.0)))
    }

    /// The estimate as a chain on the histories, which remembers how much was seen of each.
    pub fn chain(&self, exact: bool) -> Result<Built> {
        let grams = &self.data.grams;
        let mut runs = vec![0; self.histories.len()];
        grams.of_length(self.order()).for_each(|gram| runs[self.rows[gram as usize] as usize] = gram);
        let row_of = |gram: u32| (grams[gram].prefix, self.columns[grams[gram].last as usize]);
        let next: foldhash::HashMap<(u32, u32), u32> =
            (0..).zip(&runs).map(|(row, &gram)| (row_of(gram), row)).collect();
        let moves = self
            .smoothed
            .edges()
            .map(|edge| Edge { to: next[&(grams[runs[edge.from as usize]].suffix, edge.to)], ..edge });
        let ends = (0..runs.len()).filter(|&row| self.is_journey_end(row)).map(|row| Edge::new(row, row, 1.0));
        let rules = Rules { normalize: true, dead_ends: self.options.dead_ends, exact, ..Rules::default() };
        let totals = self.smoothed.map_rows(|row| row.iter().sum());
        let built = Draft::from_edges(self.histories.clone(), moves.chain(ends))?
            .with_row_totals(Arc::from(totals))?
            .build(&rules)?;
        Ok(Built { chain: built.chain.with_settings(self.options.settings.clone()), ..built })
    }
}
