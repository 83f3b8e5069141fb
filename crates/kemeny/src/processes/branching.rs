//! Galton–Watson processes.
//!
//! The theory is in Harris (1963), and the law of the total progeny in Dwass (1969).

use std::cmp::Ordering;

use super::laws::{convolved, exp, power, raised, scalar};
use super::{Moments, Offspring, Paths, check_limit};
use crate::error::invalid;
use crate::number::check_digits;
use crate::{Error, Fraction, Number, Result, Scalar, Wide};

/// The most generations that are followed.
const MAX_GENERATIONS: usize = 1_000_000;
/// The largest population whose chance is listed.
const MAX_SIZE: usize = 1000;
/// More founders than this magnify the rounding of a chance near 1.
const MANY_FOUNDERS: u64 = 1000;
/// If having no child is this much rarer than having several, their ratio is the chance of dying out.
const RARE_CHILDLESS: f64 = 1e-100;

/// How the mean number of children compares with 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Criticality {
    /// The mean is below 1.
    Subcritical,
    /// The mean is exactly 1.
    Critical,
    /// The mean is above 1.
    Supercritical,
}

/// Generations of individuals who have children independently.
#[derive(Debug, Clone)]
pub struct Branching {
    offspring: Offspring,
    founders: u64,
    exact: bool,
}

/// How a branching process ends. Both chances are kept, since either may be too near 1 to give the other.
#[derive(Debug, Clone, PartialEq)]
pub struct Fate {
    /// The chance that every founder's line dies out.
    pub extinction: Number,
    /// The chance that some line goes on for ever.
    pub survival: Number,
}

/// The least double from 0 to 1 at which a condition holds, if it holds from there on.
fn bisect(holds: impl Fn(f64) -> bool, most: f64) -> f64 {
    let mut low = 0;
    let mut high = most.to_bits();
    while high - low > 1 {
        let middle = low.midpoint(high);
        if holds(f64::from_bits(middle)) {
            high = middle;
        } else {
            low = middle;
        }
    }
    f64::from_bits(high)
}

impl Branching {
    /// A process that begins with so many individuals. With `exact`, what is rational comes in fractions.
    ///
    /// # Errors
    /// Unless there are 1 to 1e12 founders, or at most 1,000 with `exact`.
    pub fn new(offspring: Offspring, founders: u64, exact: bool) -> Result<Self> {
        let most_founders = if exact { 1000 } else { 1_000_000_000_000 };
        if !(1..=most_founders).contains(&founders) {
            invalid!("there are 1 to 1e12 founders, and at most 1000 with `exact`");
        }
        Ok(Self { offspring, founders, exact })
    }

    /// The law of one individual's children.
    pub fn offspring(&self) -> &Offspring {
        &self.offspring
    }

    /// A fraction as this process gives its figures.
    pub fn figure(&self, value: Fraction) -> Number {
        Number::of(value, self.exact)
    }

    /// How the mean number of children compares with 1, decided in fractions.
    pub fn criticality(&self) -> Criticality {
        match self.offspring.moments().mean.cmp(&Fraction::ONE) {
            Ordering::Less => Criticality::Subcritical,
            Ordering::Equal => Criticality::Critical,
            Ordering::Greater => Criticality::Supercritical,
        }
    }

    /// Haldane's rule (1927), by which a gene with 1 + s children on average survives with a chance of about 2s.
    /// It applies where s is between 0 and a half.
    pub fn two_s(&self) -> Option<Number> {
        let twice_advantage = Fraction::from(2) * (self.offspring.moments().mean - Fraction::ONE);
        (Fraction::ZERO < twice_advantage && twice_advantage < Fraction::ONE).then(|| self.figure(twice_advantage))
    }

    /// The chances of more than 0, 1, … children.
    fn beyond(&self) -> Vec<f64> {
        let mut chances = self.offspring.chances();
        for count in (1..chances.len()).rev() {
            chances[count - 1] += chances[count];
        }
        chances.split_off(1)
    }

    /// The chance that every founder's line meets a fate of this chance. Below 1e-1e15 it is 0.
    fn for_all_founders(&self, chance: Wide) -> Wide {
        let is_in_range = chance.is_zero() || (chance.scientific().1 as f64) * (self.founders as f64) > -1e15;
        if is_in_range { raised(&chance, self.founders).at_most_one() } else { Wide::ZERO }
    }

    /// The chances of dying out and of never doing so. The smaller is solved for, so each keeps its digits.
    ///
    /// # Examples
    /// ```
    /// use kemeny::processes::Branching;
    ///
    /// // The chance q of dying out is the least root of q = 1/4 + 3/4 · q².
    /// let fate = Branching::new("0.25,0,0.75".parse()?, 1, false)?.fate();
    /// assert!((fate.extinction.to_f64() - 1.0 / 3.0).abs() < 1e-12);
    /// # Ok::<(), kemeny::Error>(())
    /// ```
    pub fn fate(&self) -> Fate {
        let generating = |s: f64| self.offspring.generating(s.into());
        let founders = self.founders as f64;
        let excess = Scalar::to_f64(&(self.offspring.moments().mean - Fraction::ONE));
        if generating(0.0).is_zero() || excess <= 0.0 {
            let dies = Fraction::from(u8::from(!generating(0.0).is_zero()));
            return Fate { extinction: self.figure(dies.clone()), survival: self.figure(Fraction::ONE - dies) };
        }
        // Where nearly all have one child, the generating function is too near the diagonal to be compared with it.
        let childless = generating(0.0);
        let beyond = if excess < 2.0 { self.beyond() } else { Vec::new() };
        let is_past_root = |s: f64| match beyond.get(1..) {
            Some(later) => later.iter().rfold(0.0, |sum, chance| (sum + chance) * s) >= childless.to_f64(),
            None => generating(s).to_f64() <= s,
        };
        let several = beyond.get(1).copied().unwrap_or_else(|| 1.0 - self.offspring.compound(&[0.0, 1.0])[1]);
        if childless.to_f64() < RARE_CHILDLESS * several {
            let extinction = Number::Float(self.for_all_founders(childless / several.into()));
            return Fate { extinction, survival: 1.0.into() };
        }
        let log = if is_past_root(0.5) {
            bisect(is_past_root, 0.5).ln()
        } else {
            // The survival s makes the sum over k of P(more than k children) · (1 − (1 − s)^k) the mean's excess over 1.
            let beyond = self.beyond();
            let sum = |s: f64| {
                f64::sum(beyond.iter().zip(0..).map(|(chance, k)| -chance * (f64::from(k) * (-s).ln_1p()).exp_m1()))
            };
            (-bisect(|s| sum(s) >= excess, 0.6)).ln_1p()
        };
        Fate { extinction: Number::Float(exp(founders * log)), survival: (-(founders * log).exp_m1()).into() }
    }

    fn dead_by(&self) -> impl Iterator<Item = Wide> {
        std::iter::successors(Some(Wide::ZERO), |&chance| Some(self.offspring.generating(chance)))
    }

    /// The chance of having died out by each generation from 0 on.
    ///
    /// # Errors
    /// [`Error::Limit`] past a million generations, or fewer for a long list of chances. [`Error::Fractions`] if exact
    /// chances are irrational or too long.
    pub fn extinct_by(&self, generations: usize) -> Result<Vec<Number>> {
        check_limit(
            generations.saturating_mul(1 + self.offspring.cost() / 20),
            MAX_GENERATIONS,
            "generations, and fewer for a long list of chances",
        )?;
        crate::memory::require_list(generations, "the chance of extinction")?;
        // Many founders magnify the rounding of a chance near 1, so its opposite is carried.
        if self.founders > MANY_FOUNDERS && self.offspring.moments().mean < 2.into() {
            let beyond = self.beyond();
            check_limit(generations.saturating_mul(beyond.len() / 200), MAX_GENERATIONS, "generations")?;
            let next =
                |&alive: &f64| Some(alive * beyond.iter().rfold(0.0, |sum, chance| sum * (1.0 - alive) + chance));
            let chance = |(alive, dead): (f64, Wide)| {
                Number::Float(if alive < 0.5 {
                    exp(self.founders as f64 * (-alive).ln_1p())
                } else {
                    self.for_all_founders(dead)
                })
            };
            let alive = std::iter::successors(Some(1.0), next);
            return Ok(alive.zip(self.dead_by()).take(generations + 1).map(chance).collect());
        }
        if !self.exact {
            let dead = self.dead_by().take(generations + 1);
            return Ok(dead.map(|dead| Number::Float(self.for_all_founders(dead))).collect());
        }
        let mut chance = Some(Fraction::ZERO);
        let too_long = || Error::Fractions { reason: "these chances are not fractions of up to 100,000 digits".into() };
        let next = |generation: usize| {
            let now = chance.take().ok_or_else(too_long)?;
            check_digits(now.bits() * self.founders as usize)?;
            chance = (generation < generations).then(|| self.offspring.rational(now.clone())).flatten();
            Ok(raised(&now, self.founders).into())
        };
        (0..=generations).map(next).collect()
    }

    /// The mean and variance of a generation's size.
    ///
    /// # Errors
    /// [`Error::Limit`] past a million generations, or 1,000 in fractions.
    pub fn size(&self, generation: usize) -> Result<Moments<Number>> {
        fn of<T: Scalar>(process: &Branching, generation: usize) -> Moments<Number> {
            let mean: T = scalar(&process.offspring.moments().mean);
            let variance: T = scalar(&process.offspring.moments().variance);
            let mut size = T::from_count(process.founders);
            let mut spread = T::ZERO;
            for _ in 0..generation {
                spread = spread * mean.clone() * mean.clone() + size.clone() * variance.clone();
                size = size * mean.clone();
            }
            Moments { mean: size.to_number(), variance: spread.to_number() }
        }
        check_limit(generation, if self.exact { 1000 } else { MAX_GENERATIONS }, "generations")?;
        Ok(if self.exact { of::<Fraction>(self, generation) } else { of::<Wide>(self, generation) })
    }

    /// The law of one individual, up to `most`.
    fn one(most: usize) -> Result<Vec<f64>> {
        check_limit(most, MAX_SIZE, "for a listed size")?;
        Ok((0..=most).map(|count| f64::from(count == 1)).collect())
    }

    /// The chances that a generation has 0 to `most` individuals.
    pub fn size_law(&self, generation: usize, most: usize) -> Result<Vec<f64>> {
        let one = Self::one(most)?;
        check_limit(self.founders as usize, 1_000_000, "founders for such a law")?;
        check_limit(
            generation,
            10_000_000_000 / ((most + 10).pow(2) * self.offspring.cost()),
            "generations for such a law",
        )?;
        let law = (0..generation).fold(one, |law, _| self.offspring.compound(&law));
        let nobody = (0..=most).map(|count| f64::from(count == 0)).collect();
        Ok(power(&law, self.founders, nobody, |a, b| convolved(a, b)))
    }

    /// The mean number that ever live, founders included.
    pub fn mean_progeny(&self) -> Number {
        if self.criticality() == Criticality::Subcritical {
            self.figure(Fraction::from(self.founders) / (Fraction::ONE - self.offspring.moments().mean))
        } else {
            Number::Infinite
        }
    }

    /// The chances that 0 to `most` ever live, by Dwass's formula.
    pub fn progeny_law(&self, most: usize) -> Result<Vec<f64>> {
        let children = self.offspring.compound(&Self::one(most)?);
        let totals = std::iter::successors(Some(children.clone()), |total| Some(convolved(total, &children)));
        let chance = |(count, total): (usize, Vec<f64>)| {
            count
                .checked_sub(self.founders as usize)
                .map_or(0.0, |born| self.founders as f64 / count as f64 * total[born])
        };
        Ok([0.0].into_iter().chain((1..=most).zip(totals).map(chance)).collect())
    }

    /// The sizes of generations 0 on, for each path in turn.
    pub fn simulate(&self, generations: usize, paths: &Paths) -> Result<Vec<f64>> {
        let breed = self.offspring.breeder();
        check_limit(generations, MAX_GENERATIONS, "generations")?;
        paths.fill(generations + 1, |sizes, random| {
            sizes[0] = self.founders as f64;
            for generation in 0..generations {
                sizes[generation + 1] = breed(sizes[generation], random);
            }
        })
    }
}
