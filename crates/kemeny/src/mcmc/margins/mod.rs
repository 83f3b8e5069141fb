//! Tables of zeros and ones, all equally likely given their row and column sums.

mod count;
pub mod rasch;
mod statistic;
mod trade;

pub use statistic::{Measure, Statistic};

use super::{Count, Diagnosed, Sampler, Samples, Sampling, Totals, kernel};
use crate::error::invalid;
use crate::random::Random;
use crate::{Chain, Fraction, Result};

/// The sweeps that take a chain far from the observed table before it starts.
const SCRAMBLING_SWEEPS: usize = 32;
/// The most rows, and the most columns, of a table whose kernel is written.
const KERNEL_SIDE: usize = 12;
/// A statistic of a table with more cells than this costs more than a sweep, which changes it little.
const LARGE_CELLS: usize = 2000;
/// The sweeps between two evaluations of the statistic of such a large table.
const LARGE_SPACING: usize = 8;

/// A table of zeros and ones, with each row held as a set of bits.
#[derive(Debug, Clone, PartialEq)]
pub struct BinaryTable {
    rows: usize,
    columns: usize,
    bits: Vec<u64>,
}

impl BinaryTable {
    /// A table whose cells are given by a function of the row and the column.
    ///
    /// # Errors
    /// If there are fewer than two rows or two columns.
    pub fn new(rows: usize, columns: usize, mut cell: impl FnMut(usize, usize) -> bool) -> Result<Self> {
        if rows.min(columns) < 2 {
            invalid!("a table needs at least two rows and two columns, and has {rows} by {columns}");
        }
        let mut table = Self { rows, columns, bits: vec![0; rows * columns.div_ceil(64)] };
        for row in 0..rows {
            for column in 0..columns {
                if cell(row, column) {
                    table.flip(row, column)
                }
            }
        }
        Ok(table)
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    #[inline(always)]
    fn words(&self) -> usize {
        self.columns.div_ceil(64)
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[u64] {
        &self.bits[row * self.words()..][..self.words()]
    }

    /// One cell.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> bool {
        self.row(row)[column / 64] >> (column % 64) & 1 == 1
    }

    fn flip(&mut self, row: usize, column: usize) {
        let word = row * self.words() + column / 64;
        self.bits[word] ^= 1 << (column % 64);
    }

    /// All cells, row by row.
    pub fn cells(&self) -> impl Iterator<Item = bool> + '_ {
        (0..self.rows).flat_map(move |row| (0..self.columns).map(move |column| self.get(row, column)))
    }

    fn row_sums(&self) -> Vec<usize> {
        self.bits.chunks(self.words()).map(|row| row.iter().map(|word| word.count_ones() as usize).sum()).collect()
    }

    /// Turns 64 by 64 blocks, each by swapping ever smaller quarters.
    fn transposed(&self) -> Self {
        let mut turned =
            Self { rows: self.columns, columns: self.rows, bits: vec![0; self.columns * self.rows.div_ceil(64)] };
        for (band, word) in (0..turned.words()).flat_map(|band| (0..self.words()).map(move |word| (band, word))) {
            let mut block: [u64; 64] =
                std::array::from_fn(|row| self.bits.get((64 * band + row) * self.words() + word).copied().unwrap_or(0));
            for size in [32, 16, 8, 4, 2, 1] {
                for (first, second) in block
                    .chunks_exact_mut(2 * size)
                    .map(|pair| pair.split_at_mut(size))
                    .flat_map(|(first, second)| first.iter_mut().zip(second))
                {
                    let moved = (*first >> size ^ *second) & (u64::MAX / ((1 << size) + 1));
                    *first ^= moved << size;
                    *second ^= moved;
                }
            }
            let words = turned.words();
            for (own, bits) in turned.bits[64 * word * words + band..].iter_mut().step_by(words).zip(block) {
                *own = bits;
            }
        }
        turned
    }

    /// Estimates the chance of a statistic at least as extreme as this table's, and then its mean. A sweep is one
    /// curveball trade for every two rows, or as many tries at a 2 by 2 switch.
    ///
    /// # Errors
    /// If the statistic does not fit the table, or [`Sampling::run`] fails.
    pub fn test(&self, statistic: &Statistic, switches: bool, sampling: &Sampling) -> Result<Samples> {
        let observed = statistic.of(self)?;
        let trader = |chain: usize, _, random: &mut Random| {
            let mut table = self.clone();
            // Half the chains start far from the observed table, so that slow moves show as disagreement.
            if chain % 2 == 1 {
                trade::trade(SCRAMBLING_SWEEPS * (self.rows / 2), &mut table, false, random);
            }
            Ok(Trader { table, switches, test: Some(Test { statistic, table: self, observed }), value: observed })
        };
        if self.is_nested() {
            return sampling
                .with_known(vec![Diagnosed::exact(1.0), Diagnosed::exact(observed)], |brief| brief.run(8, 1, trader));
        }
        let mut samples = sampling.run(8, 1, trader)?;
        samples.figures.swap(0, 1);
        // The table itself counts as one draw, so a p-value is never 0.
        let p_value = &mut samples.figures[0];
        if !p_value.ess.is_nan() {
            p_value.estimate.mean += (1.0 - p_value.estimate.mean) / (p_value.ess + 1.0);
        }
        Ok(samples)
    }

    /// Whether the rows lie one within another, so that no other table has these margins.
    fn is_nested(&self) -> bool {
        let sums = self.row_sums();
        let mut rows: Vec<usize> = (0..self.rows).collect();
        rows.sort_by_key(|&row| sums[row]);
        rows.windows(2)
            .all(|pair| self.row(pair[0]).iter().zip(self.row(pair[1])).all(|(less, more)| less & !more == 0))
    }

    /// The number of tables with these margins: exactly where that is cheap, and otherwise by importance sampling.
    ///
    /// # Errors
    /// [`Error::Limit`](crate::Error::Limit) if the time runs out while the weights are too uneven for an honest error,
    /// or if `by_frequency` never sees the state that it counts.
    pub fn count(&self, sampling: &Sampling, by_frequency: bool) -> Result<Count> {
        if by_frequency {
            let trader = || Trader { table: self.clone(), switches: false, test: None, value: 0.0 };
            return sampling.count_by_frequency(&trader().draw(0), |_, _| Ok(trader()));
        }
        count::tables(self.row_sums(), self.transposed().row_sums(), sampling)
    }

    /// The transition matrix of one sweep. A state is labelled by its rows, each read as a binary number from the right.
    pub fn kernel(&self, switches: bool) -> Result<Chain> {
        if self.rows.max(self.columns) > KERNEL_SIDE {
            return Err(crate::Error::Limit("a kernel is written for at most 12 rows and 12 columns".into()));
        }
        let rows = self.rows;
        let masks = || 0..1u32 << self.columns;
        kernel::of_moves(vec![self.bits.iter().map(|&row| row as u32).collect()], rows / 2, |state, _| {
            let of_pair = |(a, b): (usize, usize)| {
                let differ = state[a] ^ state[b];
                let keeps_sums =
                    |flips: &u32| flips & !differ == 0 && 2 * (flips & state[a]).count_ones() == flips.count_ones();
                let flips: Vec<u32> = if switches {
                    masks()
                        .filter(|flips| flips.count_ones() == 2)
                        .map(|flips| if keeps_sums(&flips) { flips } else { 0 })
                        .collect()
                } else {
                    masks().filter(keeps_sums).collect()
                };
                let share = Fraction::ONE / Fraction::from(flips.len());
                flips.into_iter().map(move |flips| {
                    let next = (0..rows).map(|row| state[row] ^ if row == a || row == b { flips } else { 0 });
                    (next.collect(), share.clone())
                })
            };
            (0..rows).flat_map(|a| (0..a).map(move |b| (a, b))).flat_map(of_pair).collect()
        })
    }
}

/// What each draw is compared with.
#[derive(Clone, Copy)]
struct Test<'a> {
    statistic: &'a Statistic,
    table: &'a BinaryTable,
    observed: f64,
}

struct Trader<'a> {
    table: BinaryTable,
    switches: bool,
    test: Option<Test<'a>>,
    value: f64,
}

impl Sampler for Trader<'_> {
    fn bytes(&self) -> usize {
        8 * self.table.rows * self.table.columns.div_ceil(64)
    }

    fn has_finite_variance(&self) -> bool {
        true
    }

    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()> {
        let spacing = if self.table.rows * self.table.columns > LARGE_CELLS { LARGE_SPACING } else { 1 };
        for done in (0..sweeps).step_by(spacing) {
            let run = (spacing as u64).min(sweeps - done);
            trade::trade(run as usize * (self.table.rows / 2), &mut self.table, self.switches, random);
            if let Some(Test { statistic, table, observed }) = self.test {
                self.value = statistic.of(&self.table)?;
                totals.add(0, 0, self.value, run as f64);
                totals.add_event(1, 0, statistic.is_as_extreme(self.value, observed), run as f64);
                let in_place = table.bits.iter().zip(&self.table.bits).map(|(a, b)| u64::from((a & b).count_ones()));
                totals.add_witness(0, in_place.sum::<u64>() as f64, run as f64);
            }
        }
        Ok(())
    }

    fn draw(&self, _: usize) -> Vec<f64> {
        if self.test.is_some() {
            vec![self.value]
        } else {
            self.table.cells().map(|cell| u8::from(cell).into()).collect()
        }
    }
}
