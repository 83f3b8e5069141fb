//! The simple random walk on the whole-numbered points of d dimensions.
//!
//! Recurrence is from Pólya (1921), the chance of return from Montroll (1956), and first passages from Feller (1968).

use std::f64::consts::TAU;

use rand::Rng;

use super::laws::scalar;
use super::{Paths, Recurrence, check_limit};
use crate::error::invalid;
use crate::models::StepChances;
use crate::number::{binomial, check_chance};
use crate::random::{below, threshold};
use crate::{Fraction, Number, Result, Scalar, Wide, memory};

/// From here on, the Bessel function is taken from its asymptotic series.
const LARGE_ARGUMENT: f64 = 30.0;

/// A simple random walk, in which each step changes one coordinate by 1.
#[derive(Debug, Clone)]
pub struct Walk {
    dimension: usize,
    up: Fraction,
    exact: bool,
}

/// When a walk first reaches a level.
#[derive(Debug, Clone, PartialEq)]
pub struct FirstPassage {
    /// The chance of ever reaching the level.
    pub probability: Number,
    /// The mean number of steps, which is infinite unless the walk drifts toward the level.
    pub mean: Number,
    /// The chance of first reaching the level at step 0, 1, 2, ….
    pub law: Vec<Number>,
}

/// The logarithm of the Bessel function I₀, less x if that is large.
fn log_bessel(x: f64) -> f64 {
    let series =
        |ratio: &dyn Fn(f64) -> f64, terms: u32| (1..=terms).rev().fold(0.0, |sum, k| (1.0 + sum) * ratio(k.into()));
    if x < LARGE_ARGUMENT {
        series(&|k| (x / (2.0 * k)).powi(2), 80).ln_1p()
    } else {
        series(&|k| (2.0 * k - 1.0).powi(2) / (8.0 * k * x), 30).ln_1p() - (TAU * x).ln() / 2.0
    }
}

impl Walk {
    /// A walk from the origin, which goes up with the chance `up`, or else a half.
    ///
    /// # Errors
    /// Unless the dimension is from 1 to 1,000 and `up` is a probability. Only a walk in one dimension may have an `up`
    /// other than a half.
    pub fn new(dimension: usize, up: Option<Fraction>, exact: bool) -> Result<Self> {
        let half = Fraction::ONE / Fraction::from(2);
        let up = up.unwrap_or(half.clone());
        if !(1..=1000).contains(&dimension) || (dimension > 1 && up != half) {
            invalid!("the dimension is from 1 to 1000, and `up` is for dimension 1");
        }
        check_chance("up", &up)?;
        Ok(Self { dimension, up, exact })
    }

    /// The number of coordinates.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The chances of a step up and down, which need one dimension.
    pub fn chances(&self) -> Result<StepChances> {
        if self.dimension > 1 {
            invalid!("this is for a walk in one dimension");
        }
        Ok(StepChances { up: self.up.clone(), down: Fraction::ONE - &self.up })
    }

    fn figure(&self, value: Fraction) -> Number {
        Number::of(value, self.exact)
    }

    /// Whether the walk comes back to its start, by Pólya's theorem.
    pub fn recurrence(&self) -> Recurrence {
        if self.dimension <= 2 && &self.up + &self.up == Fraction::ONE {
            Recurrence::Null
        } else {
            Recurrence::Transient
        }
    }

    /// The chance of ever coming back. From three dimensions on, the mean number of returns is the integral of
    /// e^(−t) (I₀(t/d)^d − 1), which the trapezoid rule in log t gives to a double's precision.
    pub fn return_probability(&self) -> Number {
        if self.dimension <= 2 {
            return self.figure(Fraction::from(2) * self.up.clone().min(Fraction::ONE - &self.up));
        }
        let d = self.dimension as f64;
        let step = 0.0625;
        let density = |t: f64| match d * log_bessel(t / d) {
            log if t / d >= LARGE_ARGUMENT => log.exp() - (-t).exp(),
            log => (log - t).exp() * -(-log).exp_m1(),
        };
        let times = (-320..1400).map(|node| (f64::from(node) * step).exp());
        let returns = step * f64::sum(times.map(|t| t * density(t)));
        (returns / (1.0 + returns)).into()
    }

    fn check_steps(&self, steps: usize) -> Result<()> {
        let on_line = if self.exact { 2000.0 } else { 1e7 };
        // From three dimensions on, the work grows with the square of the steps.
        let most = if self.dimension <= 2 { on_line } else { (20.0 * on_line / self.dimension as f64).sqrt() };
        check_limit(steps, most as usize, "steps here")
    }

    /// The chance of being at a point after so many steps.
    ///
    /// # Errors
    /// If the point has the wrong number of coordinates, or `steps` is past the limit for this dimension.
    pub fn at(&self, point: &[i64], steps: usize) -> Result<Number> {
        if point.len() != self.dimension {
            invalid!("a point has {} coordinates, not {}", self.dimension, point.len());
        }
        self.check_steps(steps)?;
        memory::require(size_of::<Wide>() as f64 * steps as f64, || format!("following a walk for {steps} steps"))?;
        Ok(if self.exact {
            self.at_in::<Fraction>(point, steps).to_number()
        } else {
            self.at_in::<Wide>(point, steps).to_number()
        })
    }

    /// On one line, the chance of being at x after each number of steps up to `steps`.
    fn on_line<T: Scalar>(&self, x: i64, steps: usize) -> Vec<T> {
        let up = scalar::<T>(&self.up);
        let down = scalar::<T>(&(Fraction::ONE - &self.up));
        let distance = x.unsigned_abs() as usize;
        let count = |count: usize| T::from_count(count as u64);
        let mut chances = vec![T::ZERO; steps + 1];
        for n in (distance..=steps).step_by(2) {
            chances[n] = match n - distance {
                0 => super::laws::raised(if x > 0 { &up } else { &down }, n as u64),
                _ => {
                    chances[n - 2].clone() * (count(4 * n * (n - 1)) * up.clone() * down.clone())
                        / count((n + distance) * (n - distance))
                }
            };
        }
        chances
    }

    fn at_in<T: Scalar>(&self, point: &[i64], steps: usize) -> T {
        let line = |x: i64| self.on_line::<T>(x, steps);
        // Along the diagonals, a walk in the plane is two independent ones.
        if let [x, y] = *point {
            return line(x.saturating_add(y))[steps].clone() * line(x.saturating_sub(y))[steps].clone();
        }
        let with_axis = |others: Vec<T>, (&x, axes): (&i64, u64)| {
            let own = line(x);
            let at = |n: usize| {
                let shares = binomial(n, T::ONE, T::from_count(axes)).into_iter().enumerate();
                T::sum(shares.map(|(k, share)| share * own[k].clone() * others[n - k].clone()))
            };
            (0..=steps).map(|n| if n == steps || axes + 1 < point.len() as u64 { at(n) } else { T::ZERO }).collect()
        };
        point[1..].iter().zip(1..).fold(line(point[0]), with_axis)[steps].clone()
    }

    /// In one dimension, the chances of being at −n, −n + 2, …, n after n steps.
    ///
    /// # Errors
    /// If the walk has several dimensions, or the steps are above ten million, or 2,000 in fractions.
    pub fn law(&self, steps: usize) -> Result<Vec<Number>> {
        self.check_steps(steps)?;
        let StepChances { up, down } = self.chances()?;
        memory::require_list(steps, "the binomial law")?;
        Ok(if self.exact {
            binomial(steps, up, down).into_iter().map(Number::from).collect()
        } else {
            binomial::<Wide>(steps, scalar(&up), scalar(&down)).into_iter().map(Number::Float).collect()
        })
    }

    /// When a walk in one dimension first reaches `level`, with the law of that time up to `steps`.
    ///
    /// # Errors
    /// If the walk has several dimensions, or the steps are above ten million, or 2,000 in fractions.
    pub fn first_passage(&self, level: i64, steps: usize) -> Result<FirstPassage> {
        fn of<T: Scalar>(walk: &Walk, level: i64, steps: usize, odds: &Fraction) -> (Number, Vec<Number>) {
            let distance = level.unsigned_abs();
            // By the hitting time theorem, the share distance / n of the paths at the level at step n are there first.
            let first = |(n, chance): (usize, T)| {
                let chance = if n == 0 { chance } else { chance * T::from_count(distance) / T::from_count(n as u64) };
                chance.to_number()
            };
            let probability = super::laws::raised(&scalar::<T>(odds), distance).to_number();
            let law = walk.on_line::<T>(level, steps).into_iter().enumerate().map(first).collect();
            (probability, law)
        }
        self.check_steps(steps)?;
        self.check_steps(level.unsigned_abs() as usize)?;
        let StepChances { up, down } = self.chances()?;
        memory::require_list(steps, "the first-passage law")?;
        let (toward, away) = if level > 0 { (up, down) } else { (down, up) };
        let odds = if toward >= away { Fraction::ONE } else { &toward / &away };
        let (probability, law) =
            if self.exact { of::<Fraction>(self, level, steps, &odds) } else { of::<Wide>(self, level, steps, &odds) };
        let mean = if level == 0 {
            self.figure(Fraction::ZERO)
        } else if toward > away {
            self.figure(Fraction::from(level.unsigned_abs()) / (toward - away))
        } else {
            Number::Infinite
        };
        Ok(FirstPassage { probability, mean, law })
    }

    /// The coordinates at each step from 0, for each path in turn.
    pub fn simulate(&self, steps: usize, paths: &Paths) -> Result<Vec<f64>> {
        let dimension = self.dimension;
        let up = threshold(Scalar::to_f64(&self.up));
        paths.fill(steps.saturating_add(1).saturating_mul(dimension), |points, random| {
            if dimension == 1 {
                let mut at = 0i64;
                return points[1..].iter_mut().for_each(|point| {
                    at += 2 * i64::from(random.next_u64() < up) - 1;
                    *point = at as f64;
                });
            }
            for first in (dimension..points.len()).step_by(dimension) {
                let way = below(2 * dimension, random);
                points.copy_within(first - dimension..first, first);
                points[first + way / 2] += (way % 2 * 2) as f64 - 1.0;
            }
        })
    }
}
