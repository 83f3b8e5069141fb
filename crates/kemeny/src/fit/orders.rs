//! The choice of order, by AIC and BIC.
//!
//! The criteria are those of Akaike (1974) and Schwarz (1978), as Tong (1975) and Katz (1981) apply them to chains.

use super::Fit;
use crate::Scalar;
use crate::statistics::log_choices;

/// How well one order does, on the observations that every order compared can use.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OrderScore {
    /// 0 stands for independent states.
    pub order: usize,
    /// At its maximum.
    pub log_likelihood: f64,
    /// For each history seen, one less than the number of states seen to follow it.
    pub parameters: u64,
    /// Akaike's criterion, with the cost of saying which transitions occur; the least is best.
    pub aic: f64,
    /// Schwarz's criterion, with the same; the least is best.
    pub bic: f64,
}

/// The rounding of this sum does not depend on the order in which the data came.
pub(super) fn sum_by_size(terms: impl Iterator<Item = f64>) -> f64 {
    let mut terms: Vec<f64> = terms.collect();
    terms.sort_unstable_by(f64::total_cmp);
    f64::sum(terms)
}

impl Fit {
    /// The order whose `criterion`, such as its AIC, is least.
    pub fn best_order(&self, criterion: impl Fn(&OrderScore) -> f64) -> Option<usize> {
        let best = self.orders().into_iter().min_by(|a, b| criterion(a).total_cmp(&criterion(b)))?;
        Some(best.order)
    }

    /// The orders from 0 to the plan's highest. There are none if no sequence is that long.
    ///
    /// A transition that never occurs is no parameter, or a sparse chain could never be chosen. Leaving it out is not
    /// free either, or a long history would fit any data. So a history pays the logarithm of the number of ways in which
    /// its next states could have been picked from those of the history that is one state shorter.
    pub fn orders(&self) -> Vec<OrderScore> {
        self.orders.get_or_init(|| self.score_orders()).clone()
    }

    fn score_orders(&self) -> Vec<OrderScore> {
        let Some(tallies) = self.tested() else { return Vec::new() };
        let grams = &self.data.grams;
        let highest = self.data.plan.max_order;
        let totals = grams.totals(&tallies.by_run, highest + 1);
        if totals[0] == 0.0 {
            return Vec::new();
        }
        // For each history, how often it goes on and to how many states.
        let mut onward = vec![0.0; grams.all.len()];
        let mut choices = vec![0u64; grams.all.len()];
        for (gram, &total) in grams.all.iter().zip(&totals).skip(1) {
            onward[gram.prefix as usize] += total;
            choices[gram.prefix as usize] += u64::from(total > 0.0);
        }

        let mut scores = Vec::new();
        let mut naming_cost = 0.0;
        for order in 0..=highest {
            let histories = grams.of_length(order).map(|run| run as usize).filter(|&run| choices[run] > 0);
            naming_cost += sum_by_size(histories.clone().map(|run| {
                let possible = choices[grams.all[run].suffix as usize] as f64;
                let seen = choices[run] as f64;
                if seen < possible { possible.ln() + log_choices(possible, seen) } else { 0.0 }
            }));
            let parameters: u64 = histories.map(|run| choices[run] - 1).sum();
            let seen = grams.of_length(order + 1).map(|run| (totals[run as usize], onward[grams[run].prefix as usize]));
            let log_likelihood =
                sum_by_size(seen.filter(|(count, _)| *count > 0.0).map(|(count, total)| count * (count / total).ln()));
            let criterion = |penalty: f64| penalty * parameters as f64 + 2.0 * (naming_cost - log_likelihood);
            scores.push(OrderScore {
                order,
                log_likelihood,
                parameters,
                aic: criterion(2.0),
                bic: criterion(totals[0].ln()),
            });
        }
        scores
    }
}
