//! How many independent observations the counts are worth, and the intervals that follow.
//!
//! Three things make them worth fewer. Pairs at a lag overlap. Survey weights are uneven. And subjects who differ from
//! each other repeat their own habits.
//!
//! The intervals are those of Wilson (1927), and the effective size under weights is that of Kish (1965).

use std::sync::Arc;

use super::counts::Survey;
use super::differences::Difference;
use super::{Fit, START, Weighting};
use crate::statistics::interval_of_share;
use crate::{Figures, Replicate, Table};

/// With more states than this, a table of upper limits lists only the transitions that were seen.
const LISTED_STATES: usize = 1000;
pub(super) struct Precision {
    /// Each row's effective observations, with the prior, and allowing for a lag and for weights.
    pub effective_totals: Vec<f64>,
    /// How subjects differ in each row, where they clearly do.
    pub differences: Arc<[Option<Difference>]>,
    /// The counts of groups of subjects, by row and column. There are none unless subjects clearly differ.
    pub replicates: Vec<Replicate>,
}

impl Fit {
    /// The data as a survey, if that is how its weights are read.
    pub(super) fn survey(&self) -> Option<&Survey> {
        self.data.design.survey.as_ref().filter(|_| self.weighting() == Some(Weighting::Survey))
    }

    /// How many strands of one sequence have steps that overlap. However they are correlated, the counts are worth at
    /// least as much as those of one strand.
    pub fn overlap(&self) -> usize {
        let plan = &self.data.plan;
        match self.data.sequences.endings.longest.mark {
            Some(length) if self.absorbing().is_empty() => {
                (length as usize).saturating_sub(plan.lag * plan.order).clamp(1, plan.lag)
            }
            _ => plan.lag,
        }
    }

    pub(super) fn precision(&self) -> &Precision {
        self.precision.get_or_init(|| {
            let squares = self.survey().map(|survey| self.tabulate_all(&self.data.grams.totals(&survey.squares, 0)));
            let overlap = self.overlap() as f64;
            // A row's count of a transition with chance p has p(1 − p) times this variance.
            let variances: Vec<f64> =
                squares.as_ref().unwrap_or(&self.counts).map_rows(|row| overlap * row.iter().sum::<f64>());
            let effective_totals = (0..variances.len()).map(|row| self.effective_total(row, variances[row])).collect();

            let (differences, replicates) = self.differences(&variances);
            Precision { effective_totals, differences: differences.into(), replicates }
        })
    }

    /// Kish's effective size over the overlap, with the prior's counts.
    fn effective_total(&self, row: usize, variance: f64) -> f64 {
        let with_prior: f64 = self.smoothed.values(row).iter().sum();
        let counted: f64 = self.counts.values(row).iter().sum();
        if self.is_absorbing(self.last_state(row)) {
            return 0.0;
        }
        if variance == counted {
            return with_prior;
        }
        let effective = (counted * counted / variance).max(1.0);
        effective + (with_prior - counted) * (effective / counted).min(1.0)
    }

    /// The rows whose intervals were widened, because subjects clearly differ in them.
    pub fn widened(&self) -> Vec<usize> {
        let differences = &self.precision().differences;
        (0..differences.len()).filter(|&row| differences[row].is_some()).collect()
    }

    /// The lower ends of Wilson's intervals, on the number of independent observations that the counts are worth.
    pub fn lower(&self) -> Table {
        self.interval_ends(0)
    }

    /// The upper ends of Wilson's intervals. With over 1,000 states, a row lists only the transitions that were seen,
    /// and the rest are looked up.
    pub fn upper(&self) -> Table {
        self.interval_ends(1)
    }

    fn interval_ends(&self, side: usize) -> Table {
        let counts = self.smoothed.clone();
        let states = self.states().clone();
        let totals = self.precision().effective_totals.clone();
        let differences = self.precision().differences.clone();
        let level = self.options.level;
        let start = states.position(START);
        let allows_unseen = self.options.unseen == crate::Unseen::Possible;
        let lists_all = side == 1 && allows_unseen && states.len() <= LISTED_STATES;
        Table::new(self.histories(), self.states(), move |row| {
            let matrix = counts.clone();
            let differences = differences.clone();
            let total = counts.values(row).iter().sum::<f64>();
            let effective = totals[row];
            let is_declared = total > 0.0 && effective == 0.0;
            let figures = Figures::new(&states, move |column| {
                let share = matrix.get(row, column).map_or(0.0, |count| count / total);
                let is_impossible = share == 0.0 && (Some(column) == start || (!allows_unseen && total > 0.0));
                if is_declared || is_impossible {
                    return share.into();
                }
                let effect = differences[row].as_ref().map_or(1.0, |difference| difference.of_column(column));
                interval_of_share(share, effective / effect, level)[side].into()
            });
            if lists_all || total == 0.0 && side == 1 && states.len() <= LISTED_STATES {
                figures
            } else {
                figures.within(counts.pattern().row(row))
            }
        })
    }
}
