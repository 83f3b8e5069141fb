//! Whether the fitted chain suits its data: four tests, and the choice of order.

use super::Fit;
use super::contingency::{Cell, Test, test};
use super::counts::sorted;
use crate::{Result, Scalar};

/// How well one order does, on the observations that every order compared can use.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OrderScore {
    /// 0 stands for independent states.
    pub order: usize,
    /// At its maximum.
    pub log_likelihood: f64,
    /// For each history seen, one less than the number of states.
    pub parameters: u64,
    /// Akaike's criterion; the least is best.
    pub aic: f64,
    /// Schwarz's criterion; the least is best.
    pub bic: f64,
}

/// The rounding of this sum does not depend on the order in which the data came.
fn sum_by_size(terms: impl Iterator<Item = f64>) -> f64 {
    let mut terms: Vec<f64> = terms.collect();
    terms.sort_unstable_by(f64::total_cmp);
    f64::sum(terms)
}

impl Fit {
    fn test(&self, cells: impl Iterator<Item = Cell>) -> Result<Option<Test>> {
        test(cells.collect(), self.options.seed, &self.options.settings)
    }

    /// Whether the next state depends on the history at all. Each test is `None` where the data cannot tell.
    pub fn independence_test(&self) -> Result<Option<Test>> {
        self.test(self.counts.edges().map(|edge| ([0, edge.from, edge.to], edge.weight)))
    }

    /// Whether it depends on one state more of the past.
    pub fn order_test(&self) -> Result<Option<Test>> {
        let grams = &self.data.grams;
        self.test(grams.of_length(self.order() + 2).map(|gram| {
            let (history, next) = self.cell(grams[gram].suffix);
            let first = (0..=self.order()).fold(gram, |gram, _| grams[gram].prefix);
            ([history, self.cell(first).1, next], self.totals[gram as usize])
        }))
    }

    /// Whether the probabilities differ between the earlier and the later half of the transitions.
    pub fn stationarity_test(&self) -> Result<Option<Test>> {
        let mut cells = sorted(&self.data.by_period);
        cells.sort_by_key(|&((_, period), _)| period);
        let (mut so_far, half) = (0.0, self.transitions() / 2.0);
        let cuts = cells.chunk_by(|a, b| a.0.1 == b.0.1).map(|period| {
            so_far += period.iter().map(|(_, count)| count).sum::<f64>();
            (period[0].0.1, (so_far - half).abs())
        });
        let last_early = cuts.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(period, _)| period);
        self.test(cells.iter().map(|&((gram, period), count)| self.between((period > last_early).into(), gram, count)))
    }

    /// The share of each state among those entered, in each of at most so many successive periods.
    pub fn shares_over_time(&self, most: usize) -> Vec<Vec<f64>> {
        let mut cells = sorted(&self.data.by_period);
        cells.sort_by_key(|&((_, period), _)| period);
        let periods: Vec<_> = cells.chunk_by(|a, b| a.0.1 == b.0.1).collect();
        let shares = |periods: &[&[((u32, i64), f64)]]| {
            let (mut shares, total) = (
                vec![0.0; self.states().len()],
                periods.iter().copied().flatten().map(|(_, count)| count).sum::<f64>(),
            );
            periods
                .iter()
                .copied()
                .flatten()
                .for_each(|&((gram, _), count)| shares[self.cell(gram).1 as usize] += count / total);
            shares
        };
        periods.chunks(periods.len().div_ceil(most)).map(shares).collect()
    }

    /// Whether they differ between the groups.
    pub fn homogeneity_test(&self) -> Result<Option<Test>> {
        // Groups go by name, so that a simulated p-value does not depend on the order in which they were met.
        let mut names: Vec<u32> = (0..self.data.groups.len() as u32).collect();
        names.sort_by_key(|&group| self.data.groups.get(group as usize));
        let ranks = crate::groups::inverse(&names, names.len());
        self.test(
            self.data.by_group.iter().map(|(&(gram, group), &count)| self.between(ranks[group as usize], gram, count)),
        )
    }

    fn between(&self, part: u32, gram: u32, count: f64) -> Cell {
        let (history, next) = self.cell(gram);
        ([history, part, next], count)
    }

    /// How many steps changed the state, and how many would have if states were independent.
    pub fn changes(&self) -> (f64, f64) {
        let grams = &self.data.grams;
        let pairs = || grams.of_length(2).map(|gram| (grams[gram], self.totals[gram as usize]));
        let seen = f64::sum(pairs().filter(|(pair, _)| grams[pair.prefix].last != pair.last).map(|(_, count)| count));
        let shares = grams.of_length(1).map(|gram| self.totals[gram as usize] / self.totals[0]);
        (seen, f64::sum(pairs().map(|(_, count)| count)) * sum_by_size(shares.map(|share| share * (1.0 - share))))
    }

    /// The orders from 0 to the plan's highest. There are none if no sequence is that long.
    pub fn orders(&self) -> Vec<OrderScore> {
        let (grams, highest) = (&self.data.grams, self.data.plan.max_order);
        let (totals, mut onward) = (grams.totals(highest + 1), vec![0.0; grams.all.len()]);
        grams.all.iter().zip(&totals).skip(1).for_each(|(gram, total)| onward[gram.prefix as usize] += total);
        let choices = grams.of_length(1).filter(|&gram| totals[gram as usize] > 0.0).count().saturating_sub(1);
        let score = |order: usize| {
            let seen =
                grams.of_length(order + 1).map(|gram| (totals[gram as usize], onward[grams[gram].prefix as usize]));
            let log_likelihood =
                sum_by_size(seen.filter(|(count, _)| *count > 0.0).map(|(count, total)| count * (count / total).ln()));
            let parameters =
                (grams.of_length(order).filter(|&gram| onward[gram as usize] > 0.0).count() * choices) as u64;
            let criterion = |penalty: f64| penalty * parameters as f64 - 2.0 * log_likelihood;
            OrderScore { order, log_likelihood, parameters, aic: criterion(2.0), bic: criterion(totals[0].ln()) }
        };
        (0..=highest).filter(|_| totals[0] > 0.0).map(score).collect()
    }
}
