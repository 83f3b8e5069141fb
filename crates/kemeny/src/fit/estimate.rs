//! The chain that makes the counts likeliest.
//!
//! Each row's estimate is its counts over their total (Anderson and Goodman, 1957).

use std::fmt;
use std::sync::OnceLock;

use super::layout::Layout;
use super::precision::Precision;
use super::saved::sorted;
use super::{Counts, START};
use crate::chain::Matrix;
use crate::error::invalid;
use crate::statistics::check_level;
use crate::{
    Built, DeadEnds, Draft, Edge, Entry, Error, Fitted, Fraction, Result, Rules, Scalar, Settings, States, Table,
    Unseen,
};

/// So many records do not all stop at a state by chance.
const MANY_STOPS: f64 = 5.0;
/// The most transitions of a chain that is saved in fractions unasked.
const SAVED_FRACTIONS: usize = 1 << 20;

/// What a weight stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weighting {
    /// So many observations that were alike.
    Repeats,
    /// The importance of a single observation, as in a survey.
    Survey,
}

impl std::str::FromStr for Weighting {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "repeats" => Ok(Self::Repeats),
            "survey" => Ok(Self::Survey),
            _ => invalid!("the weighting is repeats or survey, not '{name}'"),
        }
    }
}

/// How counts become a chain.
#[derive(Debug, Clone)]
pub struct FitOptions {
    /// The level of the intervals.
    pub level: f64,
    /// A count to add to every cell: the estimate is then the mean under a symmetric Dirichlet prior. It leaves
    /// absorbing states and dead ends as they are.
    pub prior: f64,
    /// What happens in states that were never left.
    pub dead_ends: Option<DeadEnds>,
    /// Whether the chain's intervals allow for transitions that were never seen.
    pub unseen: Unseen,
    /// How weights are read. By default they are repeats if all are whole, and otherwise those of a survey.
    pub weighting: Option<Weighting>,
    /// Give probabilities as fractions.
    pub exact: bool,
    /// The seed of the p-values that are simulated.
    pub seed: u64,
    /// The most tables that are simulated for each.
    pub most_draws: usize,
    /// The settings that receive progress, and that the fitted chain is analysed under.
    pub settings: Settings,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self {
            level: super::USUAL_LEVEL,
            prior: 0.0,
            dead_ends: None,
            unseen: Unseen::Possible,
            weighting: None,
            exact: false,
            seed: 0,
            most_draws: 9999,
            settings: Settings::default(),
        }
    }
}

/// A fitted chain, from [`Counts::fit`]. Its tables have a row for each history and a column for each next state. At
/// order 1 a history is a state.
pub struct Fit {
    pub(super) data: Counts,
    pub(super) options: FitOptions,
    pub(super) layout: Layout,
    /// How often each run occurs.
    pub(super) totals: Vec<f64>,
    pub(super) counts: Matrix<f64>,
    /// With the prior, and with a count of 1 by which each absorbing state stays.
    pub(super) smoothed: Matrix<f64>,
    /// By column, whether some transition leaves the state.
    pub(super) is_left: Vec<bool>,
    pub(super) precision: OnceLock<Precision>,
    pub(super) orders: OnceLock<Vec<super::OrderScore>>,
}

impl fmt::Debug for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fit")
            .field("states", &self.states().len())
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}

impl Counts {
    /// Estimates the chain by maximum likelihood.
    ///
    /// # Errors
    /// If no transition was counted, the level is not between 0 and 1, or the prior is negative or is given although
    /// unseen transitions are impossible. It may also fail as [any long job](crate#errors) can.
    pub fn fit(mut self, options: &FitOptions) -> Result<Fit> {
        check_level(options.level)?;
        if !(0.0..f64::INFINITY).contains(&options.prior) {
            invalid!("the prior is a count of 0 or more, not {}", options.prior);
        }
        if options.prior > 0.0 && options.unseen == Unseen::Impossible {
            invalid!("`prior` gives a chance to every transition, which `unseen=impossible` denies; give one of them");
        }
        self.finish();
        let layout = Layout::new(&mut self, options.prior > 0.0)?;
        let totals = self.grams.totals(&self.all.by_run, 0);
        let mut is_left = vec![false; layout.states.len()];
        for pair in self.grams.of_length(2).filter(|&pair| totals[pair as usize] > 0.0) {
            let from = self.grams[self.grams[pair].prefix].last;
            is_left[layout.columns[from as usize] as usize] = true;
        }
        let nothing = Matrix::from_parts(vec![0], Vec::new(), Vec::new());
        let mut fit = Fit {
            data: self,
            options: options.clone(),
            layout,
            totals,
            counts: nothing.clone(),
            smoothed: nothing,
            is_left,
            precision: OnceLock::new(),
            orders: OnceLock::new(),
        };
        fit.counts = fit.tabulate_all(&fit.totals);
        fit.smoothed = fit.smooth(&fit.counts);
        if fit.transitions() == 0.0 {
            let length = fit.order() + 1;
            let lag = fit.data.plan.lag;
            let spacing = if lag == 1 { "in a row".into() } else { format!("that are {lag} observations apart") };
            invalid!("there is no transition to count: no sequence has {length} states {spacing}");
        }
        fit.check_are_counts()?;
        if fit.data.plan.ends.is_none() {
            fit.check_stops(MANY_STOPS)?;
        }
        Ok(fit)
    }
}

impl Fit {
    /// The row and column of a run that is a transition.
    pub(super) fn cell(&self, run: u32) -> (u32, u32) {
        let gram = self.data.grams[run];
        (self.layout.rows[gram.prefix as usize], self.layout.columns[gram.last as usize])
    }

    fn tabulate(&self, counts: impl Iterator<Item = (u32, f64)> + Clone) -> Matrix<f64> {
        let edge = |(run, weight)| Edge { from: self.cell(run).0, to: self.cell(run).1, weight };
        Matrix::from_edges(self.histories().len(), counts.map(edge))
    }

    /// The table of a total that is known for every run.
    pub(super) fn tabulate_all(&self, totals: &[f64]) -> Matrix<f64> {
        self.tabulate(self.data.grams.transitions.iter().map(|&run| (run, totals[run as usize])))
    }

    /// The column of the state that a row's history ends in.
    pub(super) fn last_state(&self, row: usize) -> usize {
        self.layout.columns[self.data.grams[self.layout.row_runs[row]].last as usize] as usize
    }

    /// Whether a column's state was declared absorbing, or is the end of every sequence.
    pub(super) fn is_absorbing(&self, column: usize) -> bool {
        self.data.is_absorbing[self.layout.column_states[column] as usize]
    }

    /// A prior says nothing of what follows a state that was entered and never left, which may well absorb.
    fn smooth(&self, counts: &Matrix<f64>) -> Matrix<f64> {
        let prior = self.options.prior;
        let start = self.states().position(START);
        let visits = if prior > 0.0 { self.visits() } else { Vec::new() };
        let mut is_left = self.is_left.clone();
        if self.options.dead_ends == Some(DeadEnds::Absorb) {
            for state in self.only_staying() {
                is_left[state] = false;
            }
        }
        let row = |row: usize| -> Vec<(usize, f64)> {
            let state = self.last_state(row);
            if self.is_absorbing(state) {
                vec![(state, 1.0)]
            } else if prior > 0.0 && (is_left[state] || visits[state] == 0.0) {
                let entered = (0..self.states().len()).filter(|&column| Some(column) != start);
                entered.map(|column| (column, prior + counts.get(row, column).unwrap_or(&0.0))).collect()
            } else {
                counts.row(row).map(|(column, &count)| (column, count)).collect()
            }
        };
        Matrix::from_rows((0..counts.size()).map(row))
    }

    /// How often each column's state was seen.
    pub(super) fn visits(&self) -> Vec<f64> {
        let mut visits = vec![0.0; self.states().len()];
        for run in self.data.grams.of_length(1) {
            visits[self.layout.columns[self.data.grams[run].last as usize] as usize] = self.totals[run as usize];
        }
        visits
    }

    /// The states that were seen or declared.
    pub fn states(&self) -> &States {
        &self.layout.states
    }

    /// The runs of `order` states that were seen, labelled as in `a > b`.
    pub fn histories(&self) -> &States {
        &self.layout.histories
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

    /// The share of the estimate's counts that the prior added.
    pub fn share_of_prior(&self) -> f64 {
        let rows = (0..self.smoothed.size()).filter(|&row| !self.is_absorbing(self.last_state(row)));
        1.0 - self.transitions() / f64::sum(rows.flat_map(|row| self.smoothed.values(row)).copied())
    }

    /// How often each was seen.
    pub fn counts(&self) -> Table {
        Table::of_matrix(self.histories(), self.states(), self.counts.clone())
    }

    /// The estimated probabilities. A dead end's row is empty.
    pub fn transition(&self) -> Table {
        self.shares(self.smoothed.clone())
    }

    fn shares(&self, counts: Matrix<f64>) -> Table {
        fn table<E: Entry>(fit: &Fit, counts: Matrix<f64>) -> Table {
            Table::sparse(fit.histories(), fit.states(), move |row| {
                let values = counts.values(row).iter().filter_map(|count| E::from_number(&count.to_number()));
                let total = E::sum(values.clone());
                (counts.pattern().row(row).to_vec(), values.map(|count| count / total.clone()).collect())
            })
        }
        if self.options.exact { table::<Fraction>(self, counts) } else { table::<f64>(self, counts) }
    }

    /// The histories that were never left, other than those that absorb.
    pub fn dead_ends(&self) -> Vec<usize> {
        (0..self.smoothed.size()).filter(|&row| self.smoothed.values(row).is_empty()).collect()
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
        self.split(sorted(&self.data.all.by_group), |group| self.data.groups.get(group as usize).into())
    }

    /// The estimate of the step into each time, if the plan asked for them.
    pub fn by_time(&self) -> Vec<(String, Table)> {
        if self.data.plan.by_time {
            self.split(self.data.all.by_period.in_order(), |time| self.data.clock.show(time))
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
            self.shares(self.smooth(&self.tabulate(part.iter().map(|&((run, _), count)| (run, count)))))
        };
        cells.chunk_by(|a, b| a.0.1 == b.0.1).map(|part| (name(part[0].0.1), table(part))).collect()
    }

    /// The chain to save: in fractions where the counts are whole and not too many, since a file can keep those.
    pub fn chain_to_save(&self) -> Result<Built> {
        let counts = self.smoothed.all_values();
        self.chain(
            self.options.exact || (counts.len() <= SAVED_FRACTIONS && counts.iter().all(|count| count.fract() == 0.0)),
        )
    }

    /// The estimate as a chain on the histories, which remembers how much was seen of each.
    ///
    /// # Errors
    /// If the chain depends on something that the data cannot settle and the plan does not declare, such as what the
    /// ends of the sequences mean. See [`Self::check_assumptions`].
    pub fn chain(&self, exact: bool) -> Result<Built> {
        self.check_assumptions()?;
        self.chain_while_going_on(exact)
    }

    /// The estimated chain given that a sequence goes on. Unlike [`Self::chain`], it does not check what the ends mean.
    pub fn chain_while_going_on(&self, exact: bool) -> Result<Built> {
        let rules = Rules { normalize: true, dead_ends: self.options.dead_ends, exact, ..Rules::default() };
        let next_history = self.next_history();
        let moves = self.smoothed.edges().map(|edge| Edge { to: next_history(edge.from, edge.to), ..edge });
        let draft = Draft::from_edges(self.histories().clone(), moves)?;
        let built = draft.with_fitted(self.fitted(&next_history))?.build(&rules)?;
        Ok(Built { chain: built.chain.with_settings(self.options.settings.clone()), ..built })
    }

    /// What gives the row that follows a row and a column. An absorbing history stays as it is.
    fn next_history(&self) -> impl Fn(u32, u32) -> u32 {
        let grams = &self.data.grams;
        let runs = &self.layout.row_runs;
        let parts = |run: u32| (grams[run].prefix, self.layout.columns[grams[run].last as usize]);
        let rows: foldhash::HashMap<(u32, u32), u32> = (0..).zip(runs).map(|(row, &run)| (parts(run), row)).collect();
        move |row, column| {
            let is_absorbed = self.is_absorbing(self.last_state(row as usize));
            if is_absorbed { row } else { rows[&(grams[runs[row as usize]].suffix, column)] }
        }
    }

    fn fitted(&self, next_history: impl Fn(u32, u32) -> u32) -> Fitted {
        let plan = &self.data.plan;
        let total = |row: usize| {
            if self.is_absorbing(self.last_state(row)) {
                0.0
            } else {
                f64::sum(self.smoothed.values(row).iter().copied())
            }
        };
        let row_totals: Vec<f64> = (0..self.smoothed.size()).map(total).collect();
        let precision = self.precision();
        let mut replicates = precision.replicates.clone();
        for (from, to, _) in replicates.iter_mut().flatten() {
            *to = next_history(*from, *to);
        }
        Fitted {
            effective_totals: (precision.effective_totals != row_totals).then(|| precision.effective_totals.clone()),
            row_totals,
            replicates,
            unseen: self.options.unseen,
            step: self.data.step(),
            order: Some(plan.order),
            lag: Some(plan.lag),
            ends: plan.ends,
            prior: self.options.prior,
            absorbing: plan.absorbing.clone(),
        }
    }
}
