//! Testing that rows and columns are independent within each of several tables.

use rand::seq::SliceRandom;
use rand_distr::{ChiSquared, Distribution, Hypergeometric};
use rayon::prelude::*;

use crate::random::{Random, stream};
use crate::statistics::chi_squared_tail;
use crate::{Result, Settings};

/// Below this expected count, the chi-squared law is not trusted.
const LEAST_EXPECTED: f64 = 5.0;
/// As many tables are simulated as the work allows, within these.
const LEAST_DRAWS: usize = 199;
const MOST_DRAWS: usize = 9999;
const WORK: f64 = 3e7;
/// Drawing a cell costs about as much as shuffling this many observations.
const CELL_COST: f64 = 30.0;

/// A test of independence.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Test {
    /// Pearson's statistic.
    pub pearson: f64,
    /// The likelihood-ratio statistic.
    pub g: f64,
    /// Degrees of freedom, from the rows and columns observed in each table.
    pub df: u64,
    /// That of Pearson's statistic.
    pub p_value: f64,
    /// How the p-value was found.
    pub method: TestMethod,
}

/// How a p-value was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TestMethod {
    /// From the chi-squared law.
    ChiSquared,
    /// From so many random tables with the same margins, as some expected count is below 5.
    Simulated(usize),
    /// From the statistic's exact mean and variance over such tables, as they are too large to simulate.
    Moments,
}

/// A count with its table, row and column.
pub(super) type Cell = ([u32; 3], f64);

struct Margins {
    rows: Vec<f64>,
    columns: Vec<f64>,
    total: f64,
    pearson: f64,
    g: f64,
}

/// Nothing if no table has two rows and two columns.
pub(super) fn test(mut cells: Vec<Cell>, seed: u64, settings: &Settings) -> Result<Option<Test>> {
    cells.retain(|(_, count)| *count > 0.0);
    cells.par_sort_by_key(|(place, _)| *place);
    cells.dedup_by(|later, earlier| (later.0 == earlier.0).then(|| earlier.1 += later.1).is_some());
    let tables: Vec<Margins> =
        cells.chunk_by(|a, b| a.0[0] == b.0[0]).map(Margins::of).filter(|table| table.df() > 0.0).collect();
    let total = |of: fn(&Margins) -> f64| tables.iter().map(of).sum::<f64>();
    let (pearson, g, df) = (total(|table| table.pearson), total(|table| table.g), total(Margins::df));
    let is_whole = cells.iter().all(|(_, count)| count.fract() == 0.0);
    let (thin, ample): (Vec<&Margins>, Vec<&Margins>) = tables.iter().partition(|table| is_whole && table.is_thin());
    let ample_df: f64 = ample.iter().map(|table| table.df()).sum();
    let draws = ((WORK / thin.iter().map(|table| table.cost()).sum::<f64>()) as usize).min(MOST_DRAWS);
    let (p_value, method) = match () {
        () if tables.is_empty() => return Ok(None),
        () if thin.is_empty() => (chi_squared_tail(pearson, df), TestMethod::ChiSquared),
        () if draws < LEAST_DRAWS => {
            let (mean, variance) = thin
                .iter()
                .map(|table| table.moments())
                .fold((ample_df, 2.0 * ample_df), |a, b| (a.0 + b.0, a.1 + b.1));
            let scale = 2.0 * mean / variance;
            (
                if variance > 1e-9 * mean { chi_squared_tail(pearson * scale, mean * scale) } else { 1.0 },
                TestMethod::Moments,
            )
        }
        () => {
            let is_as_large = |draw: usize| {
                settings.progress("testing", draw as f64 / draws as f64)?;
                let random = &mut stream(seed, draw as u64);
                let rest = ChiSquared::new(ample_df).map_or(0.0, |law| law.sample(random));
                Ok(usize::from(
                    rest + thin.iter().map(|table| table.draw(random)).sum::<f64>() >= pearson * (1.0 - 1e-9) - 1e-9,
                ))
            };
            let as_large: usize = (0..draws).into_par_iter().with_min_len(16).map(is_as_large).sum::<Result<_>>()?;
            ((as_large + 1) as f64 / (draws + 1) as f64, TestMethod::Simulated(draws))
        }
    };
    Ok(Some(Test { pearson, g, df: df as u64, p_value, method }))
}

impl Margins {
    /// From one table's cells, in order.
    fn of(cells: &[Cell]) -> Self {
        let mut names: Vec<u32> = cells.iter().map(|(place, _)| place[2]).collect();
        names.sort_unstable();
        names.dedup();
        let column = |cell: &Cell| names.partition_point(|&name| name < cell.0[2]);
        let by_row = || cells.chunk_by(|a, b| a.0[1] == b.0[1]);
        let rows: Vec<f64> = by_row().map(|row| row.iter().map(|(_, count)| count).sum()).collect();
        let mut columns = vec![0.0; names.len()];
        cells.iter().for_each(|cell| columns[column(cell)] += cell.1);
        let (total, mut pearson, mut g) = (rows.iter().sum::<f64>(), 0.0, 0.0);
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
        Self { rows, columns, total, pearson, g: g.max(0.0) }
    }

    fn df(&self) -> f64 {
        (self.rows.len() - 1) as f64 * (self.columns.len() - 1) as f64
    }

    fn is_thin(&self) -> bool {
        let least = |margin: &[f64]| margin.iter().copied().fold(f64::INFINITY, f64::min);
        least(&self.rows) * least(&self.columns) < LEAST_EXPECTED * self.total
    }

    fn cost(&self) -> f64 {
        self.total.min(self.df() * CELL_COST.max(self.total.sqrt() / 10.0)) + CELL_COST
    }

    /// Pearson's statistic of a random table with these margins.
    fn draw(&self, random: &mut Random) -> f64 {
        let mut sum = 0.0;
        if self.total < CELL_COST * self.df() {
            let repeated =
                (0..).zip(&self.columns).flat_map(|(column, &count)| std::iter::repeat_n(column, count as usize));
            let (mut observations, mut counts): (Vec<usize>, _) = (repeated.collect(), vec![0.0; self.columns.len()]);
            observations.shuffle(random);
            let mut rest = &observations[..];
            for &row_total in &self.rows {
                let row = rest.split_off(..row_total as usize).unwrap_or_default();
                row.iter().for_each(|&column| counts[column] += 1.0);
                let squares =
                    row.iter().map(|&column| f64::powi(std::mem::take(&mut counts[column]), 2) / self.columns[column]);
                sum += squares.sum::<f64>() / row_total;
            }
        } else {
            let mut left: Vec<u64> = self.columns.iter().map(|&count| count as u64).collect();
            for &row_total in &self.rows {
                let (mut wanted, mut pool) = (row_total as u64, left.iter().sum());
                for (left, column_total) in left.iter_mut().zip(&self.columns) {
                    let count = hypergeometric(pool, *left, wanted, random);
                    (pool, wanted, *left) = (pool - *left, wanted - count, *left - count);
                    sum += (count as f64).powi(2) / (row_total * column_total);
                }
            }
        }
        self.total * (sum - 1.0)
    }

    /// The mean and variance of those draws (Dawson, 1954).
    fn moments(&self) -> (f64, f64) {
        let n = self.total;
        let parts = |margin: &[f64]| {
            let count = margin.len() as f64;
            let unevenness = (n * margin.iter().map(|total| 1.0 / total).sum::<f64>() - count * count) / (n - 2.0);
            ((count - 1.0) * (n - count) / (n - 1.0) - unevenness, unevenness)
        };
        let (rows, columns) = (parts(&self.rows), parts(&self.columns));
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
    let (few, mut many) = (marked.min(wanted), marked.max(wanted));
    if many == pool {
        return few;
    }
    // The library's set-up takes time in proportion to the pool where the mean is small.
    if few as f64 * many as f64 / pool as f64 > 30.0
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
    use crate::statistics::Moments;

    #[test]
    fn both_ways_of_drawing_have_the_exact_moments() {
        for scale in [1.0, 200.0] {
            let counts = [[0, 0, 0, 9], [0, 0, 1, 2], [0, 1, 1, 4], [0, 1, 2, 3], [0, 2, 0, 1]];
            let table = Margins::of(
                &counts.map(|[table, row, column, count]| ([table, row, column], scale * f64::from(count))),
            );
            let draws: Vec<f64> = (0..40_000).map(|draw| table.draw(&mut stream(1, draw))).collect();
            let (drawn, (mean, variance)) = (Moments::of(&draws), table.moments());
            assert!((drawn.mean / mean - 1.0).abs() < 0.015 && (drawn.variance() / variance - 1.0).abs() < 0.06);
        }
    }
}
