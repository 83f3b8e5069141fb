//! How soon a chain forgets where it began.

mod coupling;
mod ladder;
mod lanczos;
mod positivity;
mod spectrum;
mod stepping;

pub use coupling::{Coupling, Meeting};
pub use spectrum::Spectrum;

use std::borrow::Cow;

use ladder::Ladder;

use crate::chain::{Matrix, Mode, either};
use crate::error::invalid;
use crate::lazy::Lazy;
use crate::{Accuracy, Chain, Error, Fraction, Number, Result, Scalar, Start, Stationary};

/// Up to this many states, powers of the matrix are held whole.
const DENSE_STATES: usize = 4000;
/// In floating point a distance this close to the level has reached it, so that rounding does not decide a tie.
const TIE: f64 = 1e-13;

/// Half the L1 distance between two laws.
pub fn total_variation<T: Scalar>(first: &[T], second: &[T]) -> T {
    T::sum(first.iter().zip(second).map(|(a, b)| (a.clone() - b.clone()).size())) / T::from_count(2)
}

/// The same, exactly, for two lists of numbers that must each sum to 1.
pub fn distance_between(states: &crate::States, laws: [Vec<Number>; 2]) -> Result<Fraction> {
    let [first, second] = laws.map(|law| Start::Law(law).law::<Fraction>(states));
    Ok(total_variation(&first?, &second?))
}

/// The least number of steps after which the distance is within a level.
#[derive(Debug, Clone, PartialEq)]
pub enum MixingTime {
    /// The steps, and a start that needs them all unless one was given.
    Known(Number, Option<usize>),
    /// Bounds that hold, where trying every start would cost too much.
    Between(Number, Number),
}

/// The distance to the stationary law as time goes on, from [`Chain::mixing`].
pub struct Mixing {
    chain: Chain,
    start: Option<Start>,
    stationary: Stationary,
    spectrum: Lazy<Spectrum>,
}

impl Chain {
    /// From this start, or else from the worst one.
    pub fn mixing(&self, start: Option<Start>) -> Result<Mixing> {
        start.as_ref().map(|start| start.weights::<f64>(self.states())).transpose()?;
        let chain =
            if self.size() <= DENSE_STATES { self.with_settings(self.settings.eliminating()) } else { self.clone() };
        Ok(Mixing { stationary: chain.stationary()?, chain, start, spectrum: Lazy::default() })
    }
}

pub(crate) fn check_epsilon(epsilon: &Number) -> Result<f64> {
    let level = epsilon.to_f64();
    if !(1e-290..1.0).contains(&level) {
        invalid!("epsilon is a distance above 0 and below 1, not {level}");
    }
    Ok(level)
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
            None => invalid!("the chain has several stationary laws, so a distance needs --start"),
        };
        Ok((0..law.len()).map(|state| T::from_number(&law.get(state)).unwrap_or(T::ZERO)).collect())
    }

    fn ladder(&self) -> Result<Option<Ladder>> {
        let (Mode::Float(matrix), true) = (&self.chain.matrix, self.chain.size() <= DENSE_STATES) else {
            return Ok(None);
        };
        let start = self.start.as_ref().map(|start| start.law(self.chain.states())).transpose()?;
        Ladder::new(matrix, self.law()?, start, self.converges(), self.chain.settings()).map(Some)
    }

    /// It is infinite if the chain is periodic, or if where it ends depends on the start.
    pub fn time(&self, epsilon: &Number) -> Result<MixingTime> {
        let level = check_epsilon(epsilon)? * (1.0 + TIE);
        let settles = match &self.start {
            None => self.converges(),
            Some(start) => {
                let law = self.stationary.long_run(start)?;
                self.stationary
                    .classes()
                    .closed()
                    .all(|class| class.period() == Some(1) || law.get(class.first()).is_zero())
            }
        };
        if !settles && self.start.is_some() && self.distances(&[0])?[0].to_f64() <= level {
            return Ok(MixingTime::Known(0.0.into(), None));
        }
        match self.ladder() {
            _ if !settles => Ok(MixingTime::Known(Number::Infinite, None)),
            Ok(Some(mut ladder)) => ladder
                .time(level)
                .map(|(steps, row)| MixingTime::Known(steps.into(), self.start.is_none().then_some(row))),
            Ok(None) => either!(&self.chain.matrix, matrix => self.time_by_steps(matrix, epsilon)),
            Err(error) => Err(error),
        }
    }

    /// The distance at each of these increasing times.
    pub fn distances(&self, times: &[u64]) -> Result<Vec<Number>> {
        if !times.is_sorted() {
            invalid!("the times must increase");
        }
        match self.ladder()? {
            Some(mut ladder) => Ok(ladder.distances(times)?.into_iter().map(|(distance, _)| distance.into()).collect()),
            None => either!(&self.chain.matrix, matrix => self.distances_by_steps(matrix, times)),
        }
    }

    /// The largest gap between an entry of the law after `steps` and its limit, and the textbook bound on that:
    /// (1 − min p)^(steps − 1) · max p.
    pub fn entrywise(&self, steps: u64) -> Result<(f64, f64)> {
        let matrix = floats(&self.chain);
        if self.chain.size() > DENSE_STATES {
            return Err(Error::Limit(format!("the entrywise gap is found for at most {DENSE_STATES} states")));
        }
        let start = self.start.as_ref().map(|start| start.law(self.chain.states())).transpose()?;
        let (_, gap) =
            Ladder::new(&matrix, self.law()?, start, self.converges(), self.chain.settings())?.distances(&[steps])?[0];
        let (least, most) = matrix
            .all_values()
            .iter()
            .fold((1.0, 0.0), |(least, most): (f64, f64), &entry| (least.min(entry), most.max(entry)));
        let least = if matrix.pattern().is_full() { least } else { 0.0 };
        Ok((gap, if steps == 0 { 1.0 } else { (1.0 - least).powf((steps - 1) as f64) * most }))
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
