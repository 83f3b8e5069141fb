//! Monte Carlo integration over a box: by uniform draws where those can be trusted, and otherwise by adapted ones.
//!
//! See Hammersley and Handscomb (1964) for plain, hit-or-miss and importance sampling.

use rayon::prelude::*;

use crate::error::invalid;
use crate::mcmc::Function;
use crate::mcmc::density::{Pilot, Space, Surface, Weighted, check_sides};
use crate::random::{Lanes, Random, check_draws, stream};
use crate::statistics::{Moments, sum_of};
use crate::vector::vectorised;
use crate::{Error, Estimate, Result, Settings};

/// The function is given this many points at a time.
const BLOCK: u64 = 4096;
const BLOCKS_A_STREAM: u64 = 32;
/// So many streams are at work at a time.
const WAVE: u64 = 1024;
/// A function is judged by at least this many draws, however few are asked for.
const JUDGED_DRAWS: u64 = 1 << 16;
/// Uniform draws are kept if their variance rests on this many of them.
const UNIFORM_SUPPORT: f64 = 100.0;
/// Adapted draws are the last resort, and are refused if their variance rests on fewer than this.
const ADAPTED_SUPPORT: f64 = 15.0;
/// Up to this kurtosis, even a few draws show their own spread.
const MILD_KURTOSIS: f64 = 10.0;
/// Squared deviations from a mean this small may underflow.
const TINY_MEAN: f64 = 1e-130;

/// The integral of a function over a box, whose sides may be infinite. With a `height`, it is the share of points under
/// the function in a box that high.
///
/// ```
/// let square = |columns: &[Vec<f64>]| Ok(columns[0].iter().map(|x| x * x).collect());
/// let third = kemeny::processes::integrate(square, &[(0.0, 1.0)], 100_000, None, 1, &Default::default())?;
/// assert!((third.mean - 1.0 / 3.0).abs() < 4.0 * third.standard_error);
/// # Ok::<(), kemeny::Error>(())
/// ```
///
/// # Errors
/// If there are fewer than 2 draws or no sides, or a `height` is not above 0 or comes with an infinite box. It also
/// fails if the integral diverges, a few draws would decide its error, or `function` fails.
pub fn integrate(
    function: impl Function,
    sides: &[(f64, f64)],
    draws: u64,
    height: Option<f64>,
    seed: u64,
    settings: &Settings,
) -> Result<Estimate> {
    if draws < 2 || sides.is_empty() {
        invalid!("an integral needs at least 2 draws, and a variable");
    }
    check_draws(draws as f64, "draws")?;
    check_sides(sides)?;
    let job = Integration { sides, seed, settings };
    let volume = sides.iter().map(|(low, high)| high - low).product::<f64>() * height.unwrap_or(1.0);
    let is_finite = (f64::MIN_POSITIVE..f64::INFINITY).contains(&volume);
    if height.is_some() {
        if !is_finite {
            invalid!("`hit_or_miss` needs a finite box, and a `height` above 0");
        }
        let hits = job.uniform(&function, draws, height)?.moments;
        return scaled(hits.estimate().as_share_of(hits.count), volume);
    }
    if is_finite && let Some(mean) = job.trusted_uniform(&function, draws)? {
        return scaled(mean, volume);
    }
    job.adapted(&function, draws.max(JUDGED_DRAWS))
}

fn scaled(estimate: Estimate, factor: f64) -> Result<Estimate> {
    let mean = estimate.mean * factor;
    let standard_error = (estimate.standard_error * factor).max(4.0 * f64::EPSILON * mean.abs());
    if !mean.is_finite() || !standard_error.is_normal() {
        invalid!("the integral is too large or too small for floating point; scale the function");
    }
    Ok(Estimate { mean, standard_error })
}

/// The moments of some values, with what shows whether a few of them make up the variance.
#[derive(Clone, Copy, Default)]
struct Tally {
    moments: Moments,
    /// The sum of the fourth powers of deviations, each from its own block's mean.
    fourths: f64,
}

impl Tally {
    fn of(values: &[f64]) -> Self {
        vectorised(
            #[inline(always)]
            || {
                let moments = Moments::of(values);
                Self { moments, fourths: sum_of(values, |value| (value - moments.mean).powi(4)) }
            },
        )
    }

    fn merge(self, other: Self) -> Self {
        Self { moments: self.moments.merge(other.moments), fourths: self.fourths + other.fourths }
    }

    /// The effective number of draws behind the variance. It stays small, however many are made, where the tail is too
    /// heavy for a variance to exist.
    fn support(self) -> f64 {
        if self.is_constant() {
            self.moments.count
        } else if self.fourths.is_normal() {
            (self.moments.squares / self.fourths.sqrt()).powi(2)
        } else {
            0.0
        }
    }

    /// Squared deviations from a tiny mean underflow, so they cannot show that it is constant.
    fn is_constant(self) -> bool {
        self.moments.squares == 0.0 && self.moments.mean.abs() > TINY_MEAN
    }

    fn estimate(self) -> Estimate {
        let Moments { count, mean, .. } = self.moments;
        // Draws that all agree prove nothing about a part of the box that is about one in their number.
        if self.is_constant() { Estimate { mean, standard_error: mean.abs() / count } } else { self.moments.estimate() }
    }
}

struct Integration<'a> {
    sides: &'a [(f64, f64)],
    seed: u64,
    settings: &'a Settings,
}

impl Integration<'_> {
    /// Tallies so many values. For each stream, `start` gives what makes that stream's blocks of values.
    fn tally<Block: FnMut(usize) -> Result<Vec<f64>>>(
        &self,
        draws: u64,
        start: impl Fn(Random) -> Block + Sync,
    ) -> Result<Tally> {
        let per_stream = BLOCK * BLOCKS_A_STREAM;
        let of_stream = |number: u64| {
            let first = number * per_stream;
            self.settings.progress("integrating", first as f64 / draws as f64)?;
            let mut block = start(stream(self.seed, number));
            let mut tally = Tally::default();
            for done in (first..draws.min(first.saturating_add(per_stream))).step_by(BLOCK as usize) {
                tally = tally.merge(Tally::of(&block(BLOCK.min(draws - done) as usize)?));
            }
            Ok(tally)
        };
        let streams = draws.div_ceil(per_stream);
        let mut tally = Tally::default();
        for first in (0..streams).step_by(WAVE as usize) {
            let wave: Vec<Result<Tally>> = (first..streams.min(first + WAVE)).into_par_iter().map(of_stream).collect();
            for more in wave {
                tally = tally.merge(more?);
            }
        }
        Ok(tally)
    }

    /// The function's values at uniform draws, or with a height whether they are hits.
    fn uniform(&self, function: &dyn Function, draws: u64, height: Option<f64>) -> Result<Tally> {
        self.tally(draws, |mut random| {
            let mut random = Lanes::new(&mut random);
            let mut columns = vec![Vec::new(); self.sides.len()];
            move |count| {
                for (column, &side) in columns.iter_mut().zip(self.sides) {
                    fill(column, count, side, &mut random);
                }
                let mut values = function.values(&columns)?;
                check_values(&values, &columns, height)?;
                if let Some(height) = height {
                    fill(&mut columns[0], count, (0.0, height), &mut random);
                    for (value, level) in values.iter_mut().zip(&columns[0]) {
                        *value = f64::from(*level < *value);
                    }
                }
                Ok(values)
            }
        })
    }

    /// The function's mean by uniform draws, unless its variance, or that of one of its terms, rests on too few.
    fn trusted_uniform(&self, function: &dyn Function, draws: u64) -> Result<Option<Estimate>> {
        let suffices = |tally: Tally| {
            let kurtosis = tally.moments.count / tally.support();
            kurtosis <= MILD_KURTOSIS.max(draws as f64 / UNIFORM_SUPPORT) && tally.support() >= UNIFORM_SUPPORT
        };
        let judged = self.uniform(function, draws.max(JUDGED_DRAWS), None)?;
        if !suffices(judged) {
            return Ok(None);
        }
        for term in function.terms() {
            match self.uniform(&*term, JUDGED_DRAWS, None) {
                Ok(tally) if !suffices(tally) => return Ok(None),
                // A term need not be finite where the whole is.
                Ok(_) | Err(Error::Invalid(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let asked = if draws < JUDGED_DRAWS { self.uniform(function, draws, None)? } else { judged };
        let mut estimate = asked.estimate();
        // A few draws may happen to agree, so they are given the spread of the many.
        estimate.standard_error = estimate.standard_error.max((judged.moments.variance() / draws as f64).sqrt());
        Ok(Some(estimate))
    }

    /// Importance sampling, by fresh draws from a mixture that a pilot has fitted.
    fn adapted(&self, function: &dyn Function, draws: u64) -> Result<Estimate> {
        let space = Space::new(self.sides)?;
        let check_in = || self.settings.progress("adapting", 0.0);
        let surface = Surface { function, space: &space, is_density: false, check_in: &check_in };
        let pilot = Pilot::run(surface, self.seed)?;
        let mixture = &pilot.mixture;
        let log_unit = pilot.draws.log_mass();
        let surface = Surface { check_in: &|| Ok(()), ..surface };
        let tally = self.tally(draws, |mut random| {
            move |count| {
                let weights = Weighted::draw(surface, mixture, count, &mut random)?.weights;
                Ok(weights.iter().map(|weight| weight.sign * (weight.log - log_unit).exp()).collect())
            }
        })?;
        if tally.support() < ADAPTED_SUPPORT {
            return Err(Error::Limit(format!(
                "about {:.0} of the {draws} draws would decide the error, even after adapting them, so the integral may \
                 diverge. Put any pole at an end of the box, or raise `draws`",
                tally.support().max(1.0)
            )));
        }
        scaled(tally.estimate(), log_unit.exp())
    }
}

fn check_values(values: &[f64], columns: &[Vec<f64>], height: Option<f64>) -> Result<()> {
    let allowed = height.map_or(f64::MIN..=f64::MAX, |height| 0.0..=height);
    // Counting is vectorised, and searching is not.
    if values.iter().filter(|value| !allowed.contains(value)).count() > 0
        && let Some(row) = values.iter().position(|value| !allowed.contains(value))
    {
        let needed = height.map_or("finite".into(), |height| format!("from 0 to the `height` of {height}"));
        let place: Vec<f64> = columns.iter().map(|column| column[row]).collect();
        invalid!("the function is {} at {place:?}, and must be {needed}", values[row]);
    }
    Ok(())
}

fn fill(column: &mut Vec<f64>, count: usize, (low, high): (f64, f64), random: &mut Lanes) {
    column.resize(count.next_multiple_of(8), 0.0);
    vectorised(
        #[inline(always)]
        || {
            column
                .as_chunks_mut::<8>()
                .0
                .iter_mut()
                .for_each(|run| *run = random.uniform().map(|share| low + (high - low) * share))
        },
    );
    column.truncate(count);
}
