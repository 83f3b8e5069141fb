//! Testing that rows and columns are independent within each of several tables.
//!
//! The statistic is that of Pearson (1900), divided by any design effect as in Rao and Scott (1981).

use rand_distr::{ChiSquared, Distribution};
use rayon::prelude::*;

use super::FitOptions;
use super::margins::Margins;
use super::walks::Walks;
use crate::Result;
use crate::random::{Random, stream};
use crate::statistics::{Moments, chi_squared_tail};

/// As many tables are simulated as the work allows, if that is at least this many.
const LEAST_DRAWS: usize = 199;
/// The work that one simulated test may take, in the units of [`Margins::cost`].
const WORK: f64 = 3e7;
/// One move of a walk costs this much work. Walks that are too few for a p-value still show the mean of the statistic.
const MOVE_COST: f64 = 20.0;
/// Walks of more moves than this are not simulated, and their bias is allowed for by a formula.
const MOST_MOVES: f64 = 1e6;
/// The fewest walks that are simulated, whatever they cost.
const LEAST_WALKS: usize = 12;
/// The most walks that are simulated, however cheap they are.
const MOST_WALKS: usize = 999;
/// A simulated statistic this close to the observed one counts as equal to it, so that rounding does not decide.
const TIE: f64 = 1e-9;
/// A variance below this share of the mean is rounding: the margins fix the statistic.
const NEGLIGIBLE_VARIANCE: f64 = 1e-9;
/// A bias from lingering in states is ignored if it is within so many standard deviations of the statistic.
const NEGLIGIBLE_BIAS: f64 = 0.1;
/// The estimate of that bias is rough, so it is multiplied by this where it stands in for walks.
const BIAS_ALLOWANCE: f64 = 1.5;

/// A test of independence.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Test {
    /// Pearson's statistic.
    pub pearson: f64,
    /// The likelihood-ratio statistic.
    pub g: f64,
    /// Degrees of freedom, from the rows and columns observed in each table.
    pub df: u64,
    /// The p-value of Pearson's statistic.
    pub p_value: f64,
    /// Whether the p-value is only an upper bound, because no simulated table came as far out as the data.
    pub is_bound: bool,
    /// What Pearson's statistic was divided by for the p-value, since subjects differ from each other; otherwise 1.
    pub design_effect: f64,
    /// How the p-value was found.
    pub method: TestMethod,
}

/// How a p-value was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TestMethod {
    /// From the chi-squared law.
    ChiSquared,
    /// From so many random tables with the same margins, as some expected count is below 5; or from so many walks of
    /// the fitted chain, as it lingers in states that are seldom entered.
    Simulated(usize),
    /// From the statistic's exact mean and variance over such tables, as they are too large to simulate.
    Moments,
}

/// A count with its table, row and column.
pub(super) type Cell = ([u32; 3], f64);

/// The tables that have two rows and two columns, and so can be tested.
pub(super) struct Tables {
    tables: Vec<Margins>,
    are_whole: bool,
    /// The sum over the tables of Pearson's statistic, each divided by its design effect.
    statistic: f64,
}

impl Tables {
    /// The tables that these cells make, or nothing if none can be tested.
    pub fn new(mut cells: Vec<Cell>) -> Option<Self> {
        cells.retain(|(_, count)| *count > 0.0);
        cells.par_sort_by_key(|(place, _)| *place);
        cells.dedup_by(|(place, count), (kept_place, total)| {
            let is_repeat = place == kept_place;
            if is_repeat {
                *total += *count;
            }
            is_repeat
        });
        let tables = cells.chunk_by(|a, b| a.0[0] == b.0[0]).map(Margins::of);
        let tables: Vec<Margins> = tables.filter(|table| table.df() > 0.0).collect();
        let are_whole = cells.iter().all(|(_, count)| count.fract() == 0.0);
        let statistic = tables.iter().map(|table| table.pearson).sum();
        (!tables.is_empty()).then_some(Self { tables, are_whole, statistic })
    }

    /// Divides each table's statistic by its design effect, after Rao and Scott.
    pub fn with_design_effects(self, effect: impl Fn(usize) -> f64) -> Self {
        Self { statistic: self.total(|table| table.pearson / effect(table.table)), ..self }
    }

    fn total(&self, term: impl Fn(&Margins) -> f64) -> f64 {
        self.tables.iter().map(term).sum()
    }

    fn result(&self, p_value: f64, method: TestMethod) -> Test {
        let pearson = self.total(|table| table.pearson);
        // The least simulated p-value is 1 / (draws + 1), and the next is twice that.
        let is_bound = matches!(method, TestMethod::Simulated(draws) if p_value * (draws + 1) as f64 <= 1.5);
        Test {
            pearson,
            g: self.total(|table| table.g),
            df: self.total(Margins::df) as u64,
            p_value,
            is_bound,
            design_effect: if self.statistic > 0.0 { pearson / self.statistic } else { 1.0 },
            method,
        }
    }

    fn simulated(&self, as_large: usize, draws: usize) -> Test {
        self.result((as_large + 1) as f64 / (draws + 1) as f64, TestMethod::Simulated(draws))
    }

    /// The statistic's mean and variance over all tables with the same margins.
    fn moments(&self) -> (f64, f64) {
        let mut mean = 0.0;
        let mut variance = 0.0;
        for table in &self.tables {
            let (own_mean, own_variance) =
                if table.is_thin() { table.moments() } else { (table.df(), 2.0 * table.df()) };
            mean += own_mean;
            variance += own_variance;
        }
        (mean, variance)
    }

    /// How many standard deviations the statistic lies above its mean.
    fn score(&self) -> f64 {
        let (mean, variance) = self.moments();
        if variance > NEGLIGIBLE_VARIANCE * mean { (self.statistic - mean) / variance.sqrt() } else { 0.0 }
    }

    /// The chance of a higher score, by the scaled chi-squared law that has the statistic's mean and variance.
    fn tail(&self, score: f64) -> f64 {
        let (mean, variance) = self.moments();
        let df = 2.0 * mean * mean / variance;
        if variance > NEGLIGIBLE_VARIANCE * mean { chi_squared_tail(df + score * (2.0 * df).sqrt(), df) } else { 1.0 }
    }

    /// A p-value that needs no seed, and has no floor.
    pub fn p_value_by_moments(&self) -> f64 {
        self.tail(self.score())
    }

    /// The test against tables with the same margins.
    pub fn test(&self, options: &FitOptions) -> Result<Test> {
        let df = self.total(Margins::df);
        let thin: Vec<&Margins> = self.tables.iter().filter(|table| self.are_whole && table.is_thin()).collect();
        if thin.is_empty() {
            return Ok(self.result(chi_squared_tail(self.statistic, df), TestMethod::ChiSquared));
        }
        let cost_of_draw: f64 = thin.iter().map(|table| table.cost()).sum();
        let draws = ((WORK / cost_of_draw) as usize).min(options.most_draws);
        if draws < LEAST_DRAWS {
            return Ok(self.result(self.p_value_by_moments(), TestMethod::Moments));
        }
        let ample_df = df - thin.iter().map(|table| table.df()).sum::<f64>();
        let statistics = simulate(draws, options, |random| {
            let rest = ChiSquared::new(ample_df).map_or(0.0, |law| law.sample(random));
            rest + thin.iter().map(|table| table.draw(random)).sum::<f64>()
        })?;
        let is_as_large = |&&statistic: &&f64| statistic >= self.statistic * (1.0 - TIE) - TIE;
        Ok(self.simulated(statistics.iter().filter(is_as_large).count(), draws))
    }

    /// The test of tables whose rows are parts of the data, with so many transitions each. It is against walks of the
    /// chain wherever lingering could raise the statistic by a tenth of its standard deviation.
    pub fn test_parts(&self, walks: &Walks, part_sizes: &[f64], options: &FitOptions) -> Result<Test> {
        let bias = self.total(|table| {
            let lingering = walks.lingering(table.table);
            let stays_in_a_part = table.total * (1.0 - lingering) / table.rows.len() as f64;
            table.df() * lingering / stays_in_a_part.max(1.0)
        });
        if !self.are_whole || bias <= NEGLIGIBLE_BIAS * self.moments().1.sqrt() {
            return self.test(options);
        }
        if walks.cost() > MOST_MOVES {
            let (mean, variance) = self.moments();
            let score = (self.statistic - mean - BIAS_ALLOWANCE * bias) / (variance + bias * bias / 4.0).sqrt();
            return Ok(self.result(self.tail(score), TestMethod::Moments));
        }
        let draws =
            ((WORK / (MOVE_COST * walks.cost())) as usize).min(options.most_draws).clamp(LEAST_WALKS, MOST_WALKS);
        let scores = simulate(draws, options, |random| {
            Self::new(walks.draw(part_sizes, random)).map_or(0.0, |tables| tables.score())
        })?;
        let score = self.score();
        if draws >= LEAST_DRAWS {
            return Ok(self.simulated(scores.iter().filter(|&&drawn| drawn >= score - TIE).count(), draws));
        }
        let drawn = Moments::of(&scores);
        let spread = (drawn.variance().max(1.0) * (1.0 + 3.0 / drawn.count)).sqrt();
        Ok(self.result(self.tail((score - drawn.mean) / spread), TestMethod::Moments))
    }
}

fn simulate(draws: usize, options: &FitOptions, draw: impl Fn(&mut Random) -> f64 + Sync) -> Result<Vec<f64>> {
    let of_index = |index: usize| {
        options.settings.progress("testing", index as f64 / draws as f64)?;
        Ok(draw(&mut stream(options.seed, index as u64)))
    };
    (0..draws).into_par_iter().with_min_len(draws / 64).map(of_index).collect()
}
