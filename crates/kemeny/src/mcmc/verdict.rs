//! What a run's batches show, and whether that is enough.

use rayon::prelude::*;

use super::diagnostics::{Diagnostics, Halves, r_hat};
use super::driver::History;
use super::totals::Kind;
use super::{Diagnosed, Samples, Sampling, Totals};
use crate::Estimate;
use crate::statistics::Moments;

const MAX_R_HAT: f64 = 1.01;
/// The batches must be worth this many independent ones in the bulk and in both tails, unless `ess` asks for fewer.
const LEAST_TAIL_ESS: f64 = 400.0;
/// With more figures than this, a run keeps too few batches of each to rank them.
const RANKED_FIGURES: usize = 256;
/// An event that was seen this few times, in effect, does not show its own correlation.
const RARE: f64 = 30.0;
/// A variance that comes from fewer batches than this is likely to have missed larger ones.
const LEAST_CONTRIBUTORS: f64 = 15.0;
/// A mean has a standard error only if its tail index is below a half. The margin allows for the index's own error.
const MAX_TAIL_INDEX: f64 = 0.45;
/// A run in which nothing varies is given up after this many draws for each effective one that it wants.
const PATIENCE: f64 = 500.0;

/// Why a run cannot be trusted yet.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shortfall {
    NoPossibleState,
    NothingVaried { is_hopeless: bool },
    Disagreement { r_hat: f64 },
    FewDraws { ess: f64, needed: f64 },
    FewInTails { ess: f64, needed: f64 },
    HeavyTail,
}

impl std::fmt::Display for Shortfall {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NoPossibleState => write!(f, "some chain found no possible state"),
            Self::NothingVaried { .. } => {
                write!(f, "nothing varied enough to judge by, so they may be stuck, or the event may be too rare")
            }
            Self::Disagreement { r_hat } => {
                write!(f, "they disagree, with an R-hat of {r_hat:.3}, and may be trapped in different modes")
            }
            Self::FewDraws { ess, needed } => write!(f, "they gave {ess:.0} effective draws of the {needed} needed"),
            Self::FewInTails { ess, needed } => {
                write!(f, "their tails or their bulk gave {ess:.0} effective draws of the {needed} needed")
            }
            Self::HeavyTail => write!(f, "a few extreme draws make most of an error, so the tail may be too heavy"),
        }
    }
}

/// One figure's means in each batch after burn-in, by chain.
struct Series {
    means: Vec<Vec<f64>>,
    /// The mean of the squares of the single draws, if that was kept.
    mean_square: Option<f64>,
    kind: Kind,
    is_tempered: bool,
    has_finite_variance: bool,
}

/// What one series shows.
struct Judged {
    figure: Diagnosed,
    is_event: bool,
    /// The least effective size in the bulk and the tails, if they were ranked.
    tail_ess: f64,
    /// About how many batches make the variance.
    contributors: f64,
    tail_index: f64,
}

impl Judged {
    fn has_varied(&self) -> bool {
        self.figure.estimate.standard_error != 0.0
    }

    fn is_rare(&self) -> bool {
        let share = self.figure.estimate.mean;
        self.is_event && (!self.has_varied() || self.figure.ess * share.min(1.0 - share) < RARE)
    }
}

impl Series {
    /// Where each batch is a single draw, the diagnostics are just those of [`diagnose`](super::diagnose). Otherwise the
    /// effective size is scaled to single draws. An event needs no ranks, since they would only relabel its two values.
    fn judge(&self, is_ranked: bool) -> Judged {
        let values = self.means.concat();
        let all = Moments::of(&values);
        // A figure that was always 0 might be a rare gain of any size, unless it is known to be an event.
        let is_event = self.kind == Kind::Event || (self.kind == Kind::ZeroOrOne && all.squares > 0.0);
        let mut judged = Judged {
            figure: Diagnosed { estimate: Estimate::exact(all.mean), ess: f64::NAN, r_hat: f64::NAN },
            is_event,
            tail_ess: f64::NAN,
            contributors: f64::NAN,
            tail_index: f64::NAN,
        };
        if all.squares == 0.0 {
            return judged;
        }
        let halves = Halves::of(self.means.iter().map(Vec::as_slice));
        // The variance of single draws is at least that of their batches.
        let variance = self.mean_square.map_or(0.0, |square| square - all.mean * all.mean).max(all.variance());
        let mut squared_error = all.variance() / halves.ess();
        // Swaps hide a ladder's slow drift from the autocorrelations, but not from the spread between ladders.
        if self.is_tempered {
            let ladders: Vec<f64> = self.means.iter().map(|ladder| Moments::of(ladder).mean).collect();
            squared_error = squared_error.max(Moments::of(&ladders).variance() / ladders.len() as f64);
        }
        judged.figure.estimate.standard_error = squared_error.sqrt();
        judged.figure.ess = variance / squared_error;
        if is_ranked && !is_event {
            let Diagnostics { r_hat, ess_bulk, ess_tail, .. } = halves.diagnostics();
            judged.figure.r_hat = r_hat;
            judged.tail_ess = ess_bulk.min(ess_tail);
            if !self.has_finite_variance {
                judged.tail_index = tail_index(&values);
            }
        } else {
            let between = halves.variances().1;
            judged.figure.r_hat = r_hat((variance - between).max(0.0), between, f64::INFINITY);
        }
        if !is_event {
            let spread = all.variance().sqrt();
            let fourth_powers: f64 = values.iter().map(|value| ((value - all.mean) / spread).powi(4)).sum();
            judged.contributors = (all.count - 1.0).powi(2) / fourth_powers;
        }
        judged
    }
}

/// Hill's estimate (1975) of k, where the chance of lying further than x from the median falls as x^(-1/k).
/// It is NaN if nearly all values are the same.
fn tail_index(values: &[f64]) -> f64 {
    let mut distances = values.to_vec();
    let median = *distances.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1;
    for distance in &mut distances {
        *distance = (*distance - median).abs();
    }
    let count = ((3.0 * (values.len() as f64).sqrt()) as usize).min(values.len() / 10);
    let (tail, &mut threshold, _) = distances.select_nth_unstable_by(count, |a, b| b.total_cmp(a));
    if threshold == 0.0 {
        return f64::NAN;
    }
    tail.iter().map(|distance| (distance / threshold).ln()).sum::<f64>() / count as f64
}

/// The batches of all chains after burn-in.
struct Batches<'a> {
    groups: &'a [&'a History],
    skipped: usize,
    length: u64,
}

impl Batches<'_> {
    fn means(&self, sum: impl Fn(&Totals, usize, usize) -> f64) -> Vec<Vec<f64>> {
        let of_lane = |group: &History, lane: usize| {
            let batches = group.batches[self.skipped..].iter();
            batches.map(|batch| sum(batch, group.lanes, lane) / self.length as f64).collect()
        };
        self.groups.iter().flat_map(|group| (0..group.lanes).map(|lane| of_lane(group, lane))).collect()
    }

    fn all(&self) -> impl Iterator<Item = &Totals> {
        self.groups.iter().flat_map(|group| &group.batches[self.skipped..])
    }

    fn draws(&self) -> f64 {
        let batches: usize = self.groups.iter().map(|group| group.lanes * (group.batches.len() - self.skipped)).sum();
        batches as f64 * self.length as f64
    }

    fn figure(&self, figure: usize) -> Series {
        let means = self.means(|batch, lanes, lane| batch.sums[figure * lanes + lane]);
        let kind = self.all().filter_map(|batch| batch.kinds.get(figure).copied()).max().unwrap_or(Kind::Event);
        let total = if kind == Kind::Event {
            means.iter().flatten().sum::<f64>() * self.length as f64
        } else {
            self.all().map(|batch| batch.squares[figure]).sum()
        };
        Series {
            means,
            mean_square: (self.length > 1).then(|| total / self.draws()),
            kind,
            is_tempered: self.groups[0].is_tempered,
            has_finite_variance: self.groups[0].has_finite_variance,
        }
    }

    fn witness(&self) -> Option<Series> {
        self.all().all(|batch| !batch.witness.is_empty()).then(|| Series {
            means: self.means(|batch, _, lane| batch.witness[lane]),
            mean_square: (self.length > 1)
                .then(|| self.all().map(|batch| batch.witness_squares).sum::<f64>() / self.draws()),
            kind: Kind::Number,
            // Its mean is not reported, so it may have any tail.
            has_finite_variance: true,
            is_tempered: self.groups[0].is_tempered,
        })
    }
}

impl Sampling {
    /// The estimates from the batches after the first `skipped`, and what keeps them from being trusted.
    pub(super) fn assess(
        &self,
        groups: &[&History],
        skipped: usize,
        length: u64,
        burn_in: u64,
    ) -> (Samples, Option<Shortfall>) {
        let batches = Batches { groups, skipped, length };
        let kept = &groups[0].batches[skipped..];
        let count = kept[0].sums.len() / groups[0].lanes;
        let judge_all = |is_ranked: bool| -> Vec<Judged> {
            (0..count).into_par_iter().map(|figure| batches.figure(figure).judge(is_ranked)).collect()
        };
        let mut judged = judge_all(false);
        // Ranking is most of the cost of judging, and cannot save a run that must go on for want of effective draws.
        let must_go_on = self.sweeps.is_none() && judged.iter().any(|own| own.figure.ess < self.ess);
        if !must_go_on && count <= RANKED_FIGURES && judged.iter().any(|own| !own.is_event) {
            judged = judge_all(true);
        }
        judged.extend(batches.witness().map(|witness| Judged { contributors: f64::NAN, ..witness.judge(!must_go_on) }));

        // How often the chains look afresh, going by what they saw often enough to tell.
        let least_ess =
            |judged: &mut dyn Iterator<Item = &Judged>| judged.map(|own| own.figure.ess).fold(f64::NAN, f64::min);
        let mut looks = least_ess(&mut judged.iter().filter(|own| !own.is_rare()));
        if groups[0].is_exact {
            looks = batches.draws();
        } else if looks.is_nan() {
            looks = least_ess(&mut judged.iter());
        }
        let shortfall = if batches.all().any(|batch| batch.is_outside_support) {
            Some(Shortfall::NoPossibleState)
        } else if looks.is_nan() || !judged[..count].iter().any(|own| own.is_event || own.has_varied()) {
            Some(Shortfall::NothingVaried { is_hopeless: batches.draws() >= PATIENCE * self.ess })
        } else {
            self.shortfall(&judged, count, batches.draws() / length as f64)
        };

        let draws_of =
            |group: &History, lane: usize| group.draws.iter().skip(skipped).map(|draws| draws[lane].clone()).collect();
        let samples = Samples {
            converged: shortfall.is_none(),
            figures: judged[..count].iter().map(|own| with_honest_error(own, looks.min(batches.draws()))).collect(),
            sweeps: burn_in + kept.len() as u64 * length,
            burn_in,
            thinning: length,
            trace: batches.figure(0).means,
            draws: groups.iter().flat_map(|group| (0..group.lanes).map(move |lane| draws_of(group, lane))).collect(),
            seed: self.seed,
        };
        (samples, shortfall)
    }

    /// The first `figures` are those that were asked for, and any other is the witness.
    fn shortfall(&self, judged: &[Judged], figures: usize, batches: f64) -> Option<Shortfall> {
        let least = |of: fn(&Judged) -> f64| judged.iter().map(of).fold(f64::INFINITY, f64::min);
        let r_hat = judged.iter().map(|own| own.figure.r_hat).fold(1.0, f64::max);
        let ess = judged[..figures].iter().map(|own| own.figure.ess).fold(f64::INFINITY, f64::min);
        let tail_ess = least(|own| own.tail_ess);
        let needed_in_tails = LEAST_TAIL_ESS.min(self.ess).min(batches / 2.0);
        if r_hat > MAX_R_HAT {
            Some(Shortfall::Disagreement { r_hat })
        } else if ess < self.ess {
            Some(Shortfall::FewDraws { ess, needed: self.ess })
        } else if judged.iter().any(|own| own.figure.estimate.standard_error.is_nan()) {
            Some(Shortfall::NothingVaried { is_hopeless: false })
        } else if tail_ess < needed_in_tails {
            Some(Shortfall::FewInTails { ess: tail_ess, needed: needed_in_tails })
        } else if least(|own| own.contributors) < LEAST_CONTRIBUTORS
            || judged.iter().any(|own| own.tail_index > MAX_TAIL_INDEX)
        {
            Some(Shortfall::HeavyTail)
        } else {
            None
        }
    }
}

/// An error of 0 would claim a proof. So an event gets the error of its score interval, for a rare one on no more looks
/// than the rest of the run had, and any other figure that never varied gets none.
fn with_honest_error(judged: &Judged, looks: f64) -> Diagnosed {
    let mut figure = judged.figure;
    if judged.is_rare() {
        figure.ess = figure.ess.min(looks);
    }
    if judged.is_event && !figure.ess.is_nan() {
        let by_score = figure.estimate.as_share_of(figure.ess).standard_error;
        figure.estimate.standard_error = figure.estimate.standard_error.max(by_score);
    } else if !judged.has_varied() {
        figure.estimate.standard_error = f64::NAN;
    }
    figure
}

impl Samples {
    /// The correlation of the trace with itself, at each lag up to so many batches.
    pub fn autocorrelation(&self, most: usize) -> Vec<f64> {
        let mean = Moments::of(&self.trace.concat()).mean;
        let covariance = |lag: usize| {
            self.trace
                .iter()
                .flat_map(|trace| trace.iter().zip(&trace[lag..]))
                .map(|(a, b)| (a - mean) * (b - mean))
                .sum::<f64>()
        };
        (0..=most.min(self.trace[0].len() / 2)).map(|lag| covariance(lag) / covariance(0)).collect()
    }
}
