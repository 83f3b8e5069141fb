//! One table of counts, and the tables that have the same margins.

use rand::seq::SliceRandom;
use rand_distr::{Distribution, Hypergeometric};

use super::contingency::Cell;
use crate::random::Random;

/// Below this expected count, the chi-squared law is not trusted.
const LEAST_EXPECTED: f64 = 5.0;
/// Drawing a cell costs about as much as shuffling this many observations.
const CELL_COST: f64 = 30.0;
/// A hypergeometric law with a mean above this is drawn by `rand_distr`.
const LARGE_MEAN: f64 = 30.0;

pub(super) struct Margins {
    pub table: usize,
    pub rows: Vec<f64>,
    columns: Vec<f64>,
    pub total: f64,
    pub pearson: f64,
    pub g: f64,
}

impl Margins {
    /// From one table's cells, in order.
    pub fn of(cells: &[Cell]) -> Self {
        let mut names: Vec<u32> = cells.iter().map(|(place, _)| place[2]).collect();
        names.sort_unstable();
        names.dedup();
        let column = |cell: &Cell| names.partition_point(|&name| name < cell.0[2]);
        let by_row = || cells.chunk_by(|a, b| a.0[1] == b.0[1]);
        let rows: Vec<f64> = by_row().map(|row| row.iter().map(|(_, count)| count).sum()).collect();
        let mut columns = vec![0.0; names.len()];
        for cell in cells.iter() {
            columns[column(cell)] += cell.1;
        }
        let total = rows.iter().sum::<f64>();
        let mut pearson = 0.0;
        let mut g = 0.0;
        for (row, row_total) in by_row().zip(&rows) {
            let mut unseen = total;
            for cell in row {
                let expected = row_total * columns[column(cell)] / total;
                pearson += (cell.1 - expected).powi(2) / expected;
                g += 2.0 * cell.1 * (cell.1 / expected).ln();
                unseen -= columns[column(cell)];
            }
            pearson += row_total * unseen.max(0.0) / total;
        }
        Self { table: cells[0].0[0] as usize, rows, columns, total, pearson, g: g.max(0.0) }
    }

    pub fn df(&self) -> f64 {
        (self.rows.len() - 1) as f64 * (self.columns.len() - 1) as f64
    }

    pub fn is_thin(&self) -> bool {
        let least = |margin: &[f64]| margin.iter().copied().fold(f64::INFINITY, f64::min);
        least(&self.rows) * least(&self.columns) < LEAST_EXPECTED * self.total
    }

    pub fn cost(&self) -> f64 {
        self.total.min(self.df() * CELL_COST.max(self.total.sqrt() / 10.0)) + CELL_COST
    }

    /// Pearson's statistic of a random table with these margins.
    pub fn draw(&self, random: &mut Random) -> f64 {
        let mut sum = 0.0;
        if self.total < CELL_COST * self.df() {
            let repeated =
                (0..).zip(&self.columns).flat_map(|(column, &count)| std::iter::repeat_n(column, count as usize));
            let mut observations: Vec<usize> = repeated.collect();
            let mut counts = vec![0.0; self.columns.len()];
            observations.shuffle(random);
            let mut rest = &observations[..];
            for &row_total in &self.rows {
                let row = rest.split_off(..row_total as usize).unwrap_or_default();
                for &column in row.iter() {
                    counts[column] += 1.0;
                }
                let squares =
                    row.iter().map(|&column| f64::powi(std::mem::take(&mut counts[column]), 2) / self.columns[column]);
                sum += squares.sum::<f64>() / row_total;
            }
        } else {
            let mut left: Vec<u64> = self.columns.iter().map(|&count| count as u64).collect();
            for &row_total in &self.rows {
                let mut wanted = row_total as u64;
                let mut pool = left.iter().sum();
                for (left, column_total) in left.iter_mut().zip(&self.columns) {
                    let count = hypergeometric(pool, *left, wanted, random);
                    pool -= *left;
                    wanted -= count;
                    *left -= count;
                    sum += (count as f64).powi(2) / (row_total * column_total);
                }
            }
        }
        self.total * (sum - 1.0)
    }

    /// The mean and variance of those draws (Dawson, 1954).
    pub fn moments(&self) -> (f64, f64) {
        let n = self.total;
        let parts = |margin: &[f64]| {
            let count = margin.len() as f64;
            let unevenness = (n * margin.iter().map(|total| 1.0 / total).sum::<f64>() - count * count) / (n - 2.0);
            ((count - 1.0) * (n - count) / (n - 1.0) - unevenness, unevenness)
        };
        let rows = parts(&self.rows);
        let columns = parts(&self.columns);
        let variance = match n {
            3.0 if self.df() == 1.0 => 1.125,
            ..=3.0 => 0.0,
            _ => 2.0 * n / (n - 3.0) * rows.0 * columns.0 + n * n / (n - 1.0) * rows.1 * columns.1,
        };
        (self.df() * n / (n - 1.0), variance)
    }
}

/// How many of `wanted` picks from `pool` fall among its `marked`.
fn hypergeometric(mut pool: u64, marked: u64, wanted: u64, random: &mut Random) -> u64 {
    let few = marked.min(wanted);
    let mut many = marked.max(wanted);
    if many == pool {
        return few;
    }
    // The library's set-up takes time in proportion to the pool where the mean is small.
    if few as f64 * many as f64 / pool as f64 > LARGE_MEAN
        && let Ok(law) = Hypergeometric::new(pool, marked, wanted)
    {
        return law.sample(random);
    }
    let before = many;
    for _ in 0..few {
        many -= u64::from(rand::RngExt::random_range(random, 0..pool) < many);
        pool -= 1;
    }
    before - many
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::stream;
    use crate::statistics::Moments;

    #[test]
    fn both_ways_of_drawing_have_the_exact_moments() {
        for scale in [1.0, 200.0] {
            let counts = [[0, 0, 0, 9], [0, 0, 1, 2], [0, 1, 1, 4], [0, 1, 2, 3], [0, 2, 0, 1]];
            let table = Margins::of(
                &counts.map(|[table, row, column, count]| ([table, row, column], scale * f64::from(count))),
            );
            let draws: Vec<f64> = (0..40_000).map(|draw| table.draw(&mut stream(1, draw))).collect();
            let drawn = Moments::of(&draws);
            let (mean, variance) = table.moments();
            assert!((drawn.mean / mean - 1.0).abs() < 0.015 && (drawn.variance() / variance - 1.0).abs() < 0.06);
        }
    }
}
