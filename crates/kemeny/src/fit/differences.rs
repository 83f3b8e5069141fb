//! Whether subjects differ from each other by more than chance, and how much that widens each interval.

use super::Fit;
use super::subjects::{BUCKETS, Subjects};
use crate::chain::Matrix;
use crate::statistics::{chi_squared_tail, normal_quantile, student_quantile};
use crate::{Edge, Replicate};

/// Fewer subjects than this cannot show how much subjects differ.
const LEAST_SUBJECTS: usize = 10;
/// Subjects clearly differ if some row shows it at the first level, allowing for the number of rows. Each row that shows
/// it at the second is then widened.
const CLEAR_P_VALUE: f64 = 0.01;
const ROW_P_VALUE: f64 = 0.1;

/// How much the differences between subjects multiply the variances in one row: their design effects.
pub(super) struct Difference {
    /// For each transition seen, with an allowance for the error of the estimate.
    by_column: Vec<(usize, f64)>,
    /// The design effect of the row as a whole.
    pub overall: f64,
    p_value: f64,
}

impl Difference {
    pub fn of_column(&self, column: usize) -> f64 {
        self.by_column.binary_search_by_key(&column, |&(own, _)| own).map_or(self.overall, |at| self.by_column[at].1)
    }
}

impl Fit {
    /// The rows in which subjects clearly differ, and if there are any the replicates. A row's count of a transition with
    /// chance p would otherwise have p(1 − p) times its entry in `variances`.
    pub(super) fn differences(&self, variances: &[f64]) -> (Vec<Option<Difference>>, Vec<Replicate>) {
        let subjects = self.survey().map_or(&self.data.design.subjects, |survey| &survey.subjects);
        let by_bucket = self.counts_by_bucket(subjects);
        let mut differences: Vec<Option<Difference>> =
            (0..variances.len()).map(|row| self.difference(row, &by_bucket, variances[row])).collect();
        let judged = differences.iter().flatten().count() as f64;
        let is_clear = differences.iter().flatten().any(|row| row.p_value * judged < CLEAR_P_VALUE);
        for row in &mut differences {
            row.take_if(|row| !is_clear || row.p_value >= ROW_P_VALUE);
        }
        let replicates = if is_clear { self.replicates(&by_bucket) } else { Vec::new() };
        (differences, replicates)
    }

    /// A row for each entry of the counts, and a column for each bucket of subjects.
    fn counts_by_bucket(&self, subjects: &Subjects) -> Matrix<f64> {
        let pattern = self.counts.pattern();
        let entry_of = |&run: &u32| {
            let (row, column) = self.cell(run);
            Some(pattern.span(row as usize).start + pattern.row(row as usize).binary_search(&column).ok()?)
        };
        let has_few =
            (1..LEAST_SUBJECTS as u64).contains(&self.data.sequences.seen.records) && self.weighting().is_none();
        let counts = if has_few { Vec::new() } else { subjects.entries() };
        let entries: Vec<Option<usize>> = self.data.grams.transitions.iter().map(entry_of).collect();
        let edges = counts
            .iter()
            .filter_map(|&((bucket, cell), count)| Some(Edge::new(entries[cell as usize]?, bucket as usize, count)));
        Matrix::from_edges(pattern.entry_count(), edges)
    }

    /// Nothing if the row has too few subjects, or only one next state.
    fn difference(&self, row: usize, by_bucket: &Matrix<f64>, variance: f64) -> Option<Difference> {
        let entries = self.counts.pattern().span(row);
        if entries.len() < 2
            || entries.clone().map(|entry| by_bucket.values(entry).len()).sum::<usize>() < LEAST_SUBJECTS
        {
            return None;
        }
        let mut bucket_totals = [None; BUCKETS];
        for (bucket, count) in entries.clone().flat_map(|entry| by_bucket.row(entry)) {
            *bucket_totals[bucket].get_or_insert(0.0) += count;
        }
        let buckets: Vec<(usize, f64)> =
            (0..BUCKETS).filter_map(|bucket| Some((bucket, bucket_totals[bucket]?))).collect();
        if buckets.len() < LEAST_SUBJECTS {
            return None;
        }

        let row_total: f64 = self.counts.values(row).iter().sum();
        let tail = (1.0 - self.options.level) / 2.0;
        let z = normal_quantile(tail);
        let mut difference = Difference { by_column: Vec::new(), overall: 0.0, p_value: 1.0 };
        let mut binomial_variances = 0.0;
        for (entry, (column, count)) in entries.clone().zip(self.counts.row(row)) {
            let chance = count / row_total;
            let mut own = [0.0; BUCKETS];
            for (bucket, &count) in by_bucket.row(entry) {
                own[bucket] = count;
            }
            let scatter = Scatter::of(buckets.iter().map(|&(bucket, total)| own[bucket] - chance * total));
            let df = scatter.degrees_of_freedom(buckets.len());
            let observed = scatter.squares * buckets.len() as f64 / (buckets.len() - 1) as f64;
            let expected = chance * (1.0 - chance) * variance;
            let effect = observed / expected;
            let allowance = (student_quantile(tail, df) / z).powi(2).max(1.0);
            difference.by_column.push((column, 1.0 + (effect - 1.0).max(0.0) * allowance));
            difference.p_value = difference.p_value.min(chi_squared_tail(effect * df, df) * (entries.len() - 1) as f64);
            difference.overall += observed;
            binomial_variances += expected;
        }
        difference.overall = (difference.overall / binomial_variances).max(1.0);
        Some(difference)
    }

    fn replicates(&self, by_bucket: &Matrix<f64>) -> Vec<Replicate> {
        let mut replicates = vec![Replicate::new(); BUCKETS];
        for (entry, edge) in self.counts.edges().enumerate() {
            for (bucket, &count) in by_bucket.row(entry) {
                replicates[bucket].push((edge.from, edge.to, count));
            }
        }
        replicates.retain(|replicate| !replicate.is_empty());
        replicates
    }
}

/// A sum of squared residuals as an estimate of variance, with what it is worth.
#[derive(Debug, Clone, Copy, Default)]
struct Scatter {
    squares: f64,
    fourth_powers: f64,
}

impl Scatter {
    fn of(residuals: impl Iterator<Item = f64>) -> Self {
        residuals.fold(Self::default(), |sums, residual| Self {
            squares: sums.squares + residual.powi(2),
            fourth_powers: sums.fourth_powers + residual.powi(4),
        })
    }

    /// Satterthwaite's degrees of freedom for so many residuals. They are fewer where a few residuals make the sum.
    fn degrees_of_freedom(self, count: usize) -> f64 {
        let variance = self.fourth_powers - self.squares.powi(2) / count as f64;
        (2.0 * self.squares.powi(2) / variance.max(0.0)).max(2.0).min(count as f64 - 1.0)
    }
}
