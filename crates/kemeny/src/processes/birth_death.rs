//! Chains on 0, 1, 2, … that move by one step at a time.
//!
//! The tests of recurrence and the stationary law are as in Karlin and Taylor (1975).

use std::fmt;
use std::sync::Arc;

use super::gosper::tail_over_term;
use super::laws::scalar;
use super::{Ratio, Recurrence, check_limit};
use crate::error::invalid;
use crate::models::StepChances;
use crate::number::MAX_BITS;
use crate::{Error, Fraction, Number, Outcome, Passage, Result, Scalar, Wide};

/// Chances that are not rational functions are checked this far.
const CHECKED: usize = 10_000;
/// After this many terms past the point from which its tail is bounded, the normalising sum settles for [`MAX_ERROR`].
const TERMS: usize = 50_000;
/// The relative error that the normalising sum must reach, within twenty times as many terms.
const MAX_ERROR: f64 = 1e-7;
const MAX_STATES: usize = 1_000_000;
/// A list of fractions is given up once it has this many bits in all.
const MAX_LIST_BITS: usize = 30_000_000;
/// A relative error of the normalising sum that is below a double's rounding.
const NEGLIGIBLE_ERROR: f64 = 1e-16;

type Chance = Arc<dyn Fn(usize) -> Result<Fraction> + Send + Sync>;

/// A chain that starts at 0.
#[derive(Clone)]
pub struct BirthDeath {
    chances: [Chance; 2],
    /// The ratio of the stationary weights of k + 1 and k, if the chances are rational functions.
    growth: Option<Ratio>,
    /// The state above which the chain never goes, if one was found.
    last: Option<usize>,
    recurrence: Recurrence,
}

impl fmt::Debug for BirthDeath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BirthDeath")
            .field("recurrence", &self.recurrence)
            .field("last", &self.last)
            .finish_non_exhaustive()
    }
}

/// The beginning of a stationary law, with bounds on the rest, as [`BirthDeath::equilibrium`] finds it.
#[derive(Debug)]
pub struct Equilibrium {
    /// The stationary chances of the leading states.
    pub leading: Vec<Wide>,
    /// A bound on the chance of all later states.
    pub tail: Wide,
    /// A bound on the relative error that cutting off the normalising sum leaves.
    pub error: f64,
}

/// The beginning of a stationary law in fractions, as [`BirthDeath::exact_equilibrium`] finds it.
#[derive(Debug)]
pub struct ExactEquilibrium {
    /// The stationary chances of the leading states.
    pub leading: Vec<Fraction>,
    /// The chance of all later states.
    pub tail: Fraction,
}

/// Counts the bits of a list of fractions as it grows.
#[derive(Default)]
struct Length(usize);

impl Length {
    /// Whether the list is still short enough with one more value.
    fn admits(&mut self, value: &impl Scalar) -> bool {
        self.0 += value.bits();
        value.bits() <= MAX_BITS && self.0 <= MAX_LIST_BITS
    }
}

/// The h of a ratio that is 1 − h/k + O(1/k²).
fn decay(ratio: &Ratio) -> Option<Fraction> {
    Ratio::constant(Fraction::ONE).plus(ratio, -1)?.times(&Ratio::k(), 1)?.limit()
}

/// Gauss's test, for a series whose successive terms have this ratio.
fn converges(ratio: &Ratio) -> Option<bool> {
    Some(match ratio.limit() {
        Some(limit) if limit == Fraction::ONE => decay(ratio)? > Fraction::ONE,
        limit => limit.is_some_and(|limit| limit < Fraction::ONE),
    })
}

impl BirthDeath {
    /// A chain from its chances of a step up and down at k. Down is 0 at 0. If both are rational functions of k,
    /// `ratios` holds them in that order, so that recurrence can be proved.
    ///
    /// # Errors
    /// If, at one of the states that are checked, a chance is negative or the two sum to more than 1. An error of `up`
    /// or `down` is passed on, unless it is only a limit.
    pub fn new(
        up: impl Fn(usize) -> Result<Fraction> + Send + Sync + 'static,
        down: impl Fn(usize) -> Result<Fraction> + Send + Sync + 'static,
        ratios: Option<(Ratio, Ratio)>,
    ) -> Result<Self> {
        let mut chain = Self {
            chances: [Arc::new(up), Arc::new(down)],
            growth: None,
            last: None,
            recurrence: Recurrence::Undecided,
        };
        let signs = ratios.as_ref().and_then(|(up, down)| {
            Some([
                up.final_sign(),
                down.final_sign(),
                Ratio::constant(Fraction::ONE).plus(up, -1)?.plus(down, -1)?.final_sign(),
            ])
        });
        let steady = signs.and_then(|signs| signs.iter().try_fold(1, |from, sign| Some(sign.1?.max(from))));
        for k in 0..=steady.unwrap_or(CHECKED) {
            let (up, down) = match chain.at(k) {
                // A chance too small to compute proves nothing.
                Err(Error::Limit(_) | Error::Fractions { .. }) => return Ok(chain),
                chances => chances?,
            };
            if k > 0 && down.is_zero() {
                chain.recurrence = Recurrence::Transient;
            }
            if up.is_zero() {
                let is_finite = chain.recurrence == Recurrence::Undecided;
                return Ok(if is_finite {
                    Self { last: Some(k), recurrence: Recurrence::Positive, ..chain }
                } else {
                    chain
                });
            }
        }
        if let (Some((up, down)), Some(_), Recurrence::Undecided) = (ratios, steady, chain.recurrence) {
            chain.growth = up.times(&down.shifted(1), -1);
            let weights_converge = chain.growth.as_ref().and_then(converges);
            let resistances_converge = down.times(&up, -1).as_ref().and_then(converges);
            chain.recurrence = match (weights_converge, resistances_converge) {
                (Some(true), _) => Recurrence::Positive,
                (_, Some(true)) => Recurrence::Transient,
                (Some(false), Some(false)) => Recurrence::Null,
                _ => Recurrence::Undecided,
            };
        }
        Ok(chain)
    }

    fn at(&self, k: usize) -> Result<(Fraction, Fraction)> {
        let up = self.chances[0](k)?;
        let down = if k == 0 { Fraction::ZERO } else { self.chances[1](k)? };
        crate::number::check_step(k, &up, &down)?;
        Ok((up, down))
    }

    /// The stationary weight of k + 1 over that of k.
    fn weight_ratio(&self, k: usize) -> Result<Fraction> {
        match self.at(k + 1) {
            Ok((_, down)) if !down.is_zero() => Ok(self.at(k)?.0 / down),
            _ => invalid!("down must be above 0 at k = {}", k + 1),
        }
    }

    /// Whether the chain comes back to 0. It is proved wherever it is decided.
    pub fn recurrence(&self) -> Recurrence {
        self.recurrence
    }

    /// A state from which on a function gives bounds on the sum of the weights from k, over the weight of k.
    fn tail_bounds(&self) -> Option<(usize, impl Fn(usize, f64) -> [f64; 2] + use<>)> {
        let growth = self.growth.as_ref()?;
        let limit = growth.limit()?;
        let one = Ratio::constant(Fraction::ONE);
        let (from, heavy) = if limit < Fraction::ONE {
            // From there the ratio moves steadily to its limit.
            (growth.shifted(1).plus(growth, -1)?.final_sign().1?, None)
        } else {
            // Ratios of the form 1 − h/(k + c) have sums in closed form, and two such lie either side.
            let h = decay(growth)?;
            let offset = Ratio::constant(h.clone()).times(&one.plus(growth, -1)?, -1)?.plus(&Ratio::k(), -1)?;
            let c = offset.limit()?;
            let slack = Fraction::ONE / Fraction::from(1000);
            let side = |by: &Fraction| offset.plus(&Ratio::constant(&c + by), -1)?.final_sign().1;
            let bracketed_from = side(&slack)?.max(side(&-slack.clone())?);
            let falling_from = one.plus(growth, -1)?.final_sign().1?;
            let excess = Scalar::to_f64(&(h - Fraction::ONE));
            (bracketed_from.max(falling_from), Some((excess, Scalar::to_f64(&c))))
        };
        let least_gap = Scalar::to_f64(&(Fraction::ONE - limit));
        Some((from, move |k: usize, gap: f64| match heavy {
            Some((excess, c)) => [-1e-3, 1e-3].map(|slack| (k as f64 + c + slack - 1.0) / excess),
            None => [1.0 / gap.max(least_gap), 1.0 / gap.min(least_gap).max(0.0)],
        }))
    }

    /// The stationary law of the first `count` states, if the chain is positive recurrent.
    ///
    /// # Errors
    /// If `count` is above a million, or the tail of the law cannot be bounded or falls too slowly to be summed.
    pub fn equilibrium(&self, count: usize) -> Result<Option<Equilibrium>> {
        check_states(count)?;
        if self.recurrence != Recurrence::Positive {
            return Ok(None);
        }
        let bounds = self.tail_bounds();
        let mut weights = vec![Wide::ONE];
        let mut total = Wide::ZERO;
        if self.last.is_none() && bounds.is_none() {
            return Err(Error::Limit("the tail of the stationary law could not be bounded".into()));
        }
        let rest = loop {
            let k = weights.len() - 1;
            let weight = weights[weights.len() - 1];
            if self.last == Some(k) {
                weights.push(Wide::ZERO);
                total += weight;
                break [Wide::ZERO; 2];
            }
            let ratio = self.weight_ratio(k)?;
            if let Some((from, bounds)) = bounds.as_ref().filter(|(from, _)| k >= count.max(*from)) {
                let [low, high] = bounds(k, Scalar::to_f64(&(Fraction::ONE - &ratio)));
                let term_share = (weight / total).to_f64();
                let error = term_share * (high - low) / (1.0 + term_share * low.max(0.0));
                let terms = k - count.max(*from);
                if terms == TERMS
                    && let Some((_, tail)) = self.closed_tail(k).filter(|(state, _)| *state == k)
                {
                    break [weight * (&tail).into(); 2];
                }
                if error < NEGLIGIBLE_ERROR || (terms >= TERMS && error < MAX_ERROR) {
                    break [weight * low.into(), weight * high.into()];
                }
                if terms > 20 * TERMS {
                    return Err(Error::Limit(
                        "the stationary law falls too slowly for a million terms to normalise it; \
                         model:birth-death takes the same formulas with a last state, in `set=size=…`"
                            .into(),
                    ));
                }
            }
            total += weight;
            weights.push(weight * (&ratio).into());
        };
        weights.pop();
        let whole = total + (rest[0] + rest[1]) / 2.0.into();
        let later = Wide::sum(weights.iter().skip(count).copied());
        let leading = weights.iter().take(count).map(|&weight| weight / whole).collect();
        Ok(Some(Equilibrium {
            leading,
            tail: ((later + rest[1]) / (total + rest[0])).at_most_one(),
            error: ((rest[1] - rest[0]) / whole).to_f64() / 2.0,
        }))
    }

    /// A state from `least` on, and the sum of the weights from there over its own weight, if that has a closed form.
    fn closed_tail(&self, least: usize) -> Option<(usize, Fraction)> {
        if let Some(last) = self.last {
            return Some((last, Fraction::ONE));
        }
        let growth = self.growth.as_ref()?;
        let tail = tail_over_term(growth)?;
        // From there on neither function has a pole.
        let from = least.max(growth.final_sign().1?).max(tail.final_sign().1?);
        Some((from, tail.at(from)?))
    }

    /// [`Self::equilibrium`]'s law in fractions. There is also none if the normalising sum has no rational closed form
    /// that can be found, or if the fractions would be too long.
    pub fn exact_equilibrium(&self, count: usize) -> Result<Option<ExactEquilibrium>> {
        check_states(count)?;
        if self.recurrence != Recurrence::Positive {
            return Ok(None);
        }
        let Some((from, tail)) = self.closed_tail(count) else { return Ok(None) };
        let mut weights = vec![Fraction::ONE];
        let mut total = Fraction::ZERO;
        let mut length = Length::default();
        for k in 0..from {
            total += &weights[k];
            weights.push(&weights[k] * self.weight_ratio(k)?);
            if !length.admits(&total) {
                return Ok(None);
            }
        }
        total += &weights[from] * tail;
        weights.truncate(count);
        let listed = Fraction::sum(weights.iter().cloned());
        let leading = weights.into_iter().map(|weight| weight / &total).collect();
        Ok(Some(ExactEquilibrium { leading, tail: Fraction::ONE - listed / total }))
    }

    /// The harmonic function that is 0 at 0 and 1 at 1, on as many of the first `count` states as can be reached.
    pub fn harmonic(&self, count: usize) -> Result<Vec<Wide>> {
        Ok(self.harmonic_in(count)?.expect("only fractions grow too long"))
    }

    /// The harmonic function of [`Self::harmonic`] in fractions, unless they would be too long.
    pub fn exact_harmonic(&self, count: usize) -> Result<Option<Vec<Fraction>>> {
        self.harmonic_in(count)
    }

    fn harmonic_in<T: Scalar>(&self, count: usize) -> Result<Option<Vec<T>>> {
        check_states(count)?;
        let mut values = vec![T::ZERO];
        let mut rise = T::ONE;
        let mut length = Length::default();
        for k in 0..count.saturating_sub(1) {
            let (up, down) = self.at(k)?;
            if up.is_zero() {
                break;
            }
            if k > 0 {
                rise = rise * scalar(&(down / up));
            }
            values.push(values[k].clone() + rise.clone());
            if !length.admits(&values[k + 1]) {
                return Ok(None);
            }
        }
        Ok(Some(values))
    }

    /// How this chain leaves a span of its states.
    ///
    /// # Errors
    /// If the lower end is negative, or [`exit`] refuses the span.
    pub fn exit(&self, span: Span, exact: bool) -> Result<Exit> {
        if span.low < 0 {
            invalid!("the states are 0, 1, 2, …");
        }
        exit(span, exact, |k| {
            let (up, down) = self.at(k as usize)?;
            Ok(StepChances { up, down })
        })
    }
}

/// Two ends at which a walk stops, and its start between them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    /// The lower end.
    pub low: i64,
    /// Where the walk begins.
    pub start: i64,
    /// The upper end.
    pub high: i64,
}

/// How a walk leaves a [`Span`].
#[derive(Debug, Clone)]
pub struct Exit {
    /// The chance of reaching the upper end before the lower one.
    pub upper_probability: Number,
    /// The time to reach either end.
    pub time: Outcome,
}

/// How a walk with these chances at each state leaves a span: by which end, and when.
///
/// # Errors
/// Unless the lower end is below the upper, with the start between them and at most ten million steps from end to end.
/// It also fails if `chances` does, or gives chances that are negative or sum to more than 1.
///
/// # Examples
/// ```
/// use kemeny::Fraction;
/// use kemeny::models::StepChances;
/// use kemeny::processes::{Span, exit};
///
/// // A fair gambler with 3 reaches 10 three times in ten, and plays 3 · 7 games on average.
/// let half = Fraction::from(1) / Fraction::from(2);
/// let fair = |_| Ok(StepChances { up: half.clone(), down: half.clone() });
/// let ruin = exit(Span { low: 0, start: 3, high: 10 }, true, fair)?;
/// assert_eq!(ruin.upper_probability.to_string(), "3/10");
/// assert_eq!(ruin.time.mean.to_string(), "21");
/// # Ok::<(), kemeny::Error>(())
/// ```
pub fn exit(span: Span, exact: bool, chances: impl Fn(i64) -> Result<StepChances>) -> Result<Exit> {
    let Span { low, start, high } = span;
    if !(low < high && (low..=high).contains(&start)) {
        invalid!("the start, {start}, must lie between a lower and a higher end, not {low} and {high}");
    }
    let size = high.abs_diff(low) as usize;
    let start = start.abs_diff(low) as usize;
    check_limit(size, 10 * MAX_STATES, "states between the ends")?;
    let chain = crate::models::birth_death(size, exact, |k| {
        if k % size == 0 { Ok(StepChances::default()) } else { chances(low + k as i64) }
    })?;
    let upper_probability = chain.hit(&Passage::to([size]))?.probability()?.get(start);
    let time = chain.hit(&Passage::to([0, size]))?.from_start(&start.into())?;
    Ok(Exit { upper_probability, time })
}

fn check_states(count: usize) -> Result<()> {
    check_limit(count, MAX_STATES, "states")?;
    crate::memory::require_list(count, "the states")
}
