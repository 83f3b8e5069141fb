//! How soon a chain forgets where it began.
//!
//! Distances, mixing times and relaxation times are defined as in Levin, Peres and Wilmer (2009).

mod arnoldi;
mod bounds;
mod coupling;
mod ladder;
mod lanczos;
mod large_gap;
mod positivity;
mod rare_waits;
mod spectrum;
mod stepping;

pub use coupling::{Coupling, Meeting};
pub use positivity::Doeblin;
pub use spectrum::Spectrum;

use std::borrow::Cow;
use std::fmt;

use ladder::Ladder;

use crate::chain::{Matrix, Mode, either};
use crate::error::invalid;
use crate::lazy::Lazy;
use crate::{Accuracy, Chain, Class, Error, Forecast, Fraction, Number, Result, Scalar, Start, Stationary};

/// Up to this many states, powers of the matrix are held whole.
const DENSE_STATES: usize = 4000;
/// In floating point a distance this close to the level has reached it, so that rounding does not decide a tie.
pub(crate) const TIE: f64 = 1e-13;

/// What rounding leaves of the difference of two equal laws.
const NOISE: f64 = 1e-13;
/// Distances below this could underflow.
const LEAST_EPSILON: f64 = 1e-290;

/// Half the L1 distance between two laws.
pub fn total_variation<T: Scalar>(first: &[T], second: &[T]) -> T {
    T::sum(first.iter().zip(second).map(|(a, b)| (a.clone() - b.clone()).size())) / T::from_count(2)
}

/// The exact total variation distance between two laws on these states.
///
/// # Errors
/// Unless each law has one chance for each state, none negative, and sums to 1.
pub fn distance_between(states: &crate::States, first: Vec<Number>, second: Vec<Number>) -> Result<Fraction> {
    let first = Start::Law(first).law::<Fraction>(states)?;
    let second = Start::Law(second).law::<Fraction>(states)?;
    Ok(total_variation(&first, &second))
}

/// The least number of steps after which the distance is within a level.
#[derive(Debug, Clone, PartialEq)]
pub enum MixingTime {
    /// The steps, and a start that needs them all unless one was given.
    Known(Number, Option<usize>),
    /// Bounds that hold, where trying every start would cost too much.
    Between(Number, Number),
}

/// How far the law after n steps is from its limit, entry by entry.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EntrywiseGap {
    /// The largest gap between an entry and its limit.
    pub gap: f64,
    /// The textbook bound on that gap: (1 − min p)^(n − 1) · max p.
    pub bound: f64,
}

/// The distance to the stationary law as time goes on, from [`Chain::mixing`].
pub struct Mixing {
    chain: Chain,
    start: Option<Start>,
    stationary: Stationary,
    spectrum: Lazy<Spectrum>,
}

impl fmt::Debug for Mixing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mixing").field("chain", &self.chain).field("start", &self.start).finish_non_exhaustive()
    }
}

impl Chain {
    /// How the distance to the stationary law falls, from this start or else from the worst one.
    ///
    /// # Errors
    /// If `start` is not a state or a law on the chain's states, or a state has no way out. It may also fail as
    /// [any long job](crate#errors) can.
    ///
    /// # Examples
    /// ```
    /// use kemeny::{Chain, MixingTime};
    ///
    /// // The distance begins at a half and halves at each step, so it is first below 0.1 after three.
    /// let mixing = Chain::from_rows(&[[0.75, 0.25], [0.25, 0.75]])?.mixing(None)?;
    /// assert!(matches!(mixing.time(&0.1.into())?, MixingTime::Known(steps, _) if steps.to_f64() == 3.0));
    /// # Ok::<(), kemeny::Error>(())
    /// ```
    pub fn mixing(&self, start: Option<Start>) -> Result<Mixing> {
        start.as_ref().map(|start| start.weights::<f64>(self.states())).transpose()?;
        let chain =
            if self.size() <= DENSE_STATES { self.with_settings(self.settings.eliminating()) } else { self.clone() };
        Ok(Mixing { stationary: chain.stationary()?, chain, start, spectrum: Lazy::default() })
    }
}

pub(crate) fn check_epsilon(epsilon: &Number) -> Result<f64> {
    let level = epsilon.to_f64();
    if !(LEAST_EPSILON..1.0).contains(&level) {
        invalid!("epsilon is a distance of at least 1e-290 and below 1, not {level:e}");
    }
    Ok(level)
}

pub(crate) fn check_times(times: &[u64]) -> Result<()> {
    if times.is_sorted() { Ok(()) } else { invalid!("the times must increase") }
}

fn floats(chain: &Chain) -> Cow<'_, Matrix<f64>> {
    match &chain.matrix {
        Mode::Float(matrix) => Cow::Borrowed(matrix),
        Mode::Exact(matrix) => Cow::Owned(matrix.map_values(Scalar::to_f64)),
    }
}

impl Mixing {
    /// The chain.
    pub fn chain(&self) -> &Chain {
        &self.chain
    }

    /// Whether every start leads to the same limit: there is one closed class, and it is aperiodic.
    pub fn converges(&self) -> bool {
        self.stationary.is_unique() && self.stationary.classes().get_closed(0).period() == Some(1)
    }

    /// The law that distances are measured to.
    fn law<T: Scalar>(&self) -> Result<Vec<T>> {
        let law = match &self.start {
            Some(start) => self.stationary.long_run(start)?,
            None if self.stationary.is_unique() => self.stationary.shares(),
            None => invalid!("the chain has several stationary laws, so a distance needs `start`"),
        };
        Ok((0..law.len()).map(|state| T::from_number(&law.get(state)).unwrap_or(T::ZERO)).collect())
    }

    fn float_forecast(&self) -> Result<Forecast> {
        let chain = Chain::new(self.chain.states().clone(), Mode::Float(floats(&self.chain).into_owned()));
        Forecast::new(&[chain.with_settings(self.chain.settings().clone())])
    }

    fn ladder(&self) -> Result<Option<Ladder>> {
        match &self.chain.matrix {
            Mode::Float(matrix) if self.chain.size() <= DENSE_STATES => self.ladder_of(matrix).map(Some),
            _ => Ok(None),
        }
    }

    fn ladder_of(&self, matrix: &Matrix<f64>) -> Result<Ladder> {
        let start = self.start.as_ref().map(|start| start.law(self.chain.states())).transpose()?;
        Ladder::new(matrix, self.law()?, start, self.converges(), self.chain.settings())
    }

    /// Whether the distance from a start ever comes within a level. In a periodic class, mass keeps its phase, so what
    /// any phase holds beyond its share stays in the distance for ever.
    fn comes_within(&self, start: &Start, level: f64) -> Result<bool> {
        let limit = self.law::<f64>()?;
        let classes = self.stationary.classes();
        let is_periodic = |class: &Class| class.period() > Some(1) && class.states().any(|state| limit[state] > 0.0);
        let phases: Vec<Vec<usize>> =
            classes.closed().filter(is_periodic).flat_map(|class| class.cyclic_classes()).collect();
        if phases.is_empty() {
            return Ok(true);
        }
        let forecast = self.float_forecast()?;
        for steps in [0].into_iter().chain((0..64).step_by(3).map(|bits| 1 << bits)) {
            let law = forecast.distribution(start, steps)?.to_vec();
            let excess = |phase: &Vec<usize>| f64::sum(phase.iter().map(|&state| law[state] - limit[state])).max(0.0);
            if f64::sum(phases.iter().map(excess)) > level + NOISE {
                return Ok(false);
            }
            if total_variation(&law, &limit) <= level {
                return Ok(true);
            }
        }
        Err(Error::Limit(
            "the distance that the period leaves is within 1e-13 of `epsilon`, too near to tell which is larger".into(),
        ))
    }

    /// Whether the distance from every start comes within `epsilon` of one limit. With period d, a start in the closed
    /// class stays on one phase at a time, so its distance falls to 1 − 1/d and stops there. No other start does worse.
    fn all_come_within(&self, epsilon: &Number) -> bool {
        if !self.stationary.is_unique() {
            return false;
        }
        let Some(period) = self.stationary.classes().get_closed(0).period() else { return false };
        let least = Fraction::ONE - Fraction::ONE / Fraction::from(period);
        if self.chain.is_exact() {
            Fraction::from_number(epsilon).is_some_and(|epsilon| epsilon >= least)
        } else {
            epsilon.to_f64() >= Scalar::to_f64(&least)
        }
    }

    /// The least number of steps after which the distance is within `epsilon`. It is infinite if a period keeps the
    /// chain further than that from its limit, or if where it ends depends on the start.
    ///
    /// # Errors
    /// If `epsilon` is not from 1e-290 up to 1. [`Error::Limit`] if it is too small to be told from rounding. It may
    /// also fail as [any long job](crate#errors) can.
    pub fn time(&self, epsilon: &Number) -> Result<MixingTime> {
        let level = check_epsilon(epsilon)? * (1.0 + TIE);
        let comes_within = match &self.start {
            Some(start) => self.comes_within(start, level)?,
            None => self.all_come_within(epsilon),
        };
        if !comes_within {
            return Ok(MixingTime::Known(Number::Infinite, None));
        }
        let Some(mut ladder) = self.ladder()? else {
            return either!(&self.chain.matrix, matrix => self.time_by_steps(matrix, epsilon));
        };
        if !self.converges() {
            self.check_above_noise(epsilon)?;
        }
        let (steps, row) = ladder.time(level)?;
        Ok(MixingTime::Known(steps.into(), self.start.is_none().then_some(row)))
    }

    /// The distance at each of these increasing times. It is undefined where rounding would hide it.
    ///
    /// # Errors
    /// If the times do not increase, or the chain has several stationary laws and no start was given. It may also fail
    /// as [any long job](crate#errors) can.
    pub fn distances(&self, times: &[u64]) -> Result<Vec<Number>> {
        check_times(times)?;
        let Some(mut ladder) = self.ladder()? else {
            return either!(&self.chain.matrix, matrix => self.distances_by_steps(matrix, times));
        };
        let never_moves =
            matches!(self.start, Some(Start::State(state)) if self.chain.pattern().row(state) == [state as u32]);
        let told = |(distance, _): (f64, f64)| {
            if self.converges() || never_moves { distance.into() } else { self.unless_noise(&distance) }
        };
        Ok(ladder.distances(times)?.into_iter().map(told).collect())
    }

    /// The least distance that can be told by subtracting the law.
    fn resolution(&self) -> f64 {
        if self.chain.is_exact() { 0.0 } else { 100.0 * self.accuracy().bound().max(NOISE) }
    }

    fn unless_noise(&self, distance: &impl Scalar) -> Number {
        if distance.to_f64() < self.resolution() { Number::Undefined } else { distance.to_number() }
    }

    fn check_above_noise(&self, epsilon: &Number) -> Result<()> {
        let least = self.resolution();
        let way_out = if self.accuracy().bound() > 0.0 { "lower `tolerance`" } else { "use `exact`" };
        if epsilon.to_f64() < least {
            return Err(Error::Limit(format!(
                "distances of this chain are known only down to {least:.0e}; raise `epsilon` or {way_out}"
            )));
        }
        Ok(())
    }

    /// The largest gap between an entry of the law after `steps` and its limit, with a bound on it.
    pub fn entrywise(&self, steps: u64) -> Result<EntrywiseGap> {
        let matrix = floats(&self.chain);
        if self.chain.size() > DENSE_STATES {
            return Err(Error::Limit(format!("the entrywise gap is found for at most {DENSE_STATES} states")));
        }
        let (_, gap) = self.ladder_of(&matrix)?.distances(&[steps])?[0];
        let (least, most) = matrix
            .all_values()
            .iter()
            .fold((1.0, 0.0), |(least, most): (f64, f64), &entry| (least.min(entry), most.max(entry)));
        let has_zeros = matrix.all_values().len() < self.chain.size().pow(2);
        let least = if has_zeros { 0.0 } else { least };
        let bound = if steps == 0 { 1.0 } else { positivity::decay_bound(least, steps - 1) * most };
        Ok(EntrywiseGap { gap, bound })
    }

    /// The eigenvalues and the relaxation time.
    pub fn spectrum(&self) -> Result<&Spectrum> {
        self.spectrum.get_or_try(|| Spectrum::new(self))
    }

    /// How the stationary law was computed.
    pub fn accuracy(&self) -> Accuracy {
        self.stationary.accuracy()
    }
}
