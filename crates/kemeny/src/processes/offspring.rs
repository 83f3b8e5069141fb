//! How many children one individual has.

use rand_distr::{Binomial, Distribution, Gamma, Poisson, StandardNormal};

use super::Moments;
use super::laws::{convolved, exp, power, raised, scalar};
use crate::chain::check_law;
use crate::error::invalid;
use crate::number::{MAX_BITS, check_chance};
use crate::random::Random;
use crate::{Digits, Entry, Error, Fraction, Precision, Result, Scalar, Wide};

/// Above this many parents, the next generation is drawn from the normal law, which a double cannot tell from the true one.
const NORMAL: f64 = 1e15;
const MAX_CHILDREN: usize = 1_000_000;

/// A law on 0, 1, 2, …, read from `0.25,0,0.75`, `poisson:MEAN`, `geometric:P0`, `binomial:N,P` or `observed:2,0,1`.
#[derive(Debug, Clone)]
pub struct Offspring {
    law: Law,
    notice: Option<String>,
}

#[derive(Debug, Clone)]
enum Law {
    Listed(Vec<Fraction>),
    Poisson(Fraction),
    /// By the chance of no child.
    Geometric(Fraction),
    Binomial(u64, Fraction),
}

impl std::str::FromStr for Offspring {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, list) = text.split_once(':').unwrap_or(("", text));
        let number = |text: &str| {
            Fraction::parse(text.trim())
                .ok()
                .filter(|number| (0.0..=1e12).contains(&Scalar::to_f64(number)) && *number >= Fraction::ZERO)
                .map_or_else(|| invalid!("'{text}' is not a number from 0 to 1e12"), Ok)
        };
        let numbers: Vec<Fraction> = list.split(',').map(number).collect::<Result<_>>()?;
        let whole = |number: &Fraction| {
            number.to_string().parse::<usize>().or_else(|_| invalid!("{number} is not a whole number"))
        };
        let law = match (&*name.trim().to_lowercase(), &numbers[..]) {
            ("", _) => {
                let mut digits = Digits::default();
                for chance in list.split(',') {
                    digits.note(chance.trim());
                }
                let chances = numbers.iter().map(Scalar::to_f64);
                let notice = check_law("the law of offspring", chances, Precision::Written(digits))?;
                return Ok(Self { law: Law::in_proportion(numbers), notice });
            }
            ("observed", _) => {
                let sizes: Vec<usize> = numbers.iter().map(whole).collect::<Result<_>>()?;
                let largest = sizes.iter().copied().max().unwrap_or(0);
                super::check_limit(largest, MAX_CHILDREN, "children")?;
                let mut counts = vec![Fraction::ZERO; largest + 1];
                for size in sizes {
                    counts[size] += Fraction::ONE;
                }
                Law::in_proportion(counts)
            }
            ("poisson", [mean]) => Law::Poisson(mean.clone()),
            ("geometric", [none]) if Scalar::to_f64(none) >= 1e-12 => {
                check_chance("P0", none)?;
                Law::Geometric(none.clone())
            }
            ("geometric", [none]) => invalid!("P0 is a probability from 1e-12 to 1, not {}", Scalar::to_f64(none)),
            ("binomial", [trials, chance]) => {
                check_chance("P", chance)?;
                Law::Binomial(whole(trials)? as u64, chance.clone())
            }
            _ => invalid!(
                "offspring are like 0.25,0,0.75, poisson:1.1, geometric:0.4, binomial:3,0.5 or observed:2,0,1, not '{text}'"
            ),
        };
        Ok(Self { law, notice: None })
    }
}

impl Law {
    fn in_proportion(weights: Vec<Fraction>) -> Self {
        let total = Fraction::sum(weights.iter().cloned());
        Self::Listed(weights.into_iter().map(|weight| weight / &total).collect())
    }
}

impl Offspring {
    /// What to tell the user if the chances were rescaled because rounding had moved their sum.
    pub fn notice(&self) -> Option<String> {
        self.notice.clone()
    }

    /// The mean and variance of the number of children.
    pub fn moments(&self) -> Moments<Fraction> {
        match &self.law {
            Law::Listed(chances) => {
                let moment = |power: u32| {
                    Fraction::sum(
                        chances.iter().zip(0u64..).map(|(chance, count)| chance * Fraction::from(count.pow(power))),
                    )
                };
                let mean = moment(1);
                Moments { variance: moment(2) - &mean * &mean, mean }
            }
            Law::Poisson(mean) => Moments { mean: mean.clone(), variance: mean.clone() },
            Law::Geometric(none) => {
                let mean = (Fraction::ONE - none) / none;
                Moments { variance: &mean / none, mean }
            }
            Law::Binomial(trials, chance) => {
                let mean = chance * Fraction::from(*trials);
                Moments { variance: &mean * (Fraction::ONE - chance), mean }
            }
        }
    }

    /// The generating function at a point from 0 to 1.
    pub fn generating(&self, s: Wide) -> Wide {
        match &self.law {
            Law::Poisson(mean) => exp(Scalar::to_f64(mean) * (s.to_f64() - 1.0)),
            Law::Binomial(trials, chance) if Scalar::to_f64(chance) < 0.5 => {
                exp(*trials as f64 * (Scalar::to_f64(chance) * (s.to_f64() - 1.0)).ln_1p())
            }
            _ => self.rational(s).unwrap_or(Wide::ZERO),
        }
    }

    /// The generating function at `s`, if it is a rational function that fractions can afford.
    pub(super) fn rational<T: Scalar>(&self, s: T) -> Option<T> {
        match &self.law {
            Law::Listed(chances) => chances.iter().rev().try_fold(T::ZERO, |sum, chance| {
                Some(sum * s.clone() + scalar(chance)).filter(|sum| sum.bits() <= MAX_BITS)
            }),
            Law::Poisson(_) => None,
            Law::Geometric(none) => Some(scalar::<T>(none) / (T::ONE - s.clone() + s * scalar(none))),
            Law::Binomial(trials, chance) => Some(scalar::<T>(&(Fraction::ONE - chance)) + s * scalar(chance))
                .filter(|base| (base.bits() as u64).saturating_mul(*trials) <= MAX_BITS as u64)
                .map(|base| raised(&base, *trials)),
        }
    }

    /// About how many convolutions [`Self::compound`] takes.
    pub(super) fn cost(&self) -> usize {
        if let Law::Listed(chances) = &self.law { chances.len() } else { 8 }
    }

    /// The chances of 0, 1, … children, for a law that does not make many likely.
    pub(super) fn chances(&self) -> Vec<f64> {
        let Law::Listed(chances) = &self.law else {
            return self.compound(&(0..400).map(|count| f64::from(count == 1)).collect::<Vec<_>>());
        };
        chances.iter().map(Scalar::to_f64).collect()
    }

    /// The law of the total of one draw from `each` for every child, as far as `each` goes. Nothing is subtracted.
    pub(super) fn compound(&self, each: &[f64]) -> Vec<f64> {
        let none: Vec<f64> = (0..each.len()).map(|count| f64::from(count == 0)).collect();
        // Panjer's recursion.
        let recursion = |a: f64, b: f64| {
            let mut law = vec![self.generating(each[0].into())];
            for k in 1..each.len() {
                law.push(
                    Wide::sum((1..=k).map(|j| law[k - j] * ((a + b * j as f64 / k as f64) * each[j]).into()))
                        / (1.0 - a * each[0]).into(),
                );
            }
            law.into_iter().map(Wide::to_f64).collect()
        };
        match &self.law {
            Law::Listed(chances) => chances.iter().rev().fold(vec![0.0; each.len()], |sum, chance| {
                convolved(&sum, each)
                    .into_iter()
                    .zip(&none)
                    .map(|(sum, none)| sum + none * Scalar::to_f64(chance))
                    .collect()
            }),
            Law::Poisson(mean) => recursion(0.0, Scalar::to_f64(mean)),
            Law::Geometric(chance) => recursion(Scalar::to_f64(&(Fraction::ONE - chance)), 0.0),
            Law::Binomial(trials, chance) => {
                let trial: Vec<f64> = each
                    .iter()
                    .zip(&none)
                    .map(|(each, none)| {
                        each * Scalar::to_f64(chance) + none * Scalar::to_f64(&(Fraction::ONE - chance))
                    })
                    .collect();
                let law = power(&trial, *trials, none, |a, b| convolved(a, b));
                // The chance of none is known better than a high power gives it, and the others share its error.
                let scale = Some(self.generating(each[0].into()).to_f64() / law[0])
                    .filter(|scale| (0.5..2.0).contains(scale))
                    .unwrap_or(1.0);
                law.into_iter().map(|chance| chance * scale).collect()
            }
        }
    }

    /// Draws all the children of some parents at once, in a time that does not grow with their number.
    pub(super) fn breeder(&self) -> impl Fn(f64, &mut Random) -> f64 + Sync + '_ {
        let mean = Scalar::to_f64(&self.moments().mean);
        let variance = Scalar::to_f64(&self.moments().variance);
        let chances = self.chances();
        let beyond = |count: usize| f64::sum(chances[count..].iter().copied());
        let shares: Vec<(f64, f64)> = (0..chances.len())
            .filter(|&count| chances[count] > 0.0)
            .map(|count| (count as f64, (chances[count] / beyond(count)).min(1.0)))
            .collect();
        let parameter = if let Law::Binomial(_, chance) = &self.law { Scalar::to_f64(chance) } else { mean };
        move |parents, random| {
            let poisson = |mean: f64, random: &mut Random| Poisson::new(mean).map_or(mean, |law| law.sample(random));
            let binomial = |trials: f64, chance: f64, random: &mut Random| {
                Binomial::new(trials as u64, chance).map_or(0.0, |law| law.sample(random) as f64)
            };
            match &self.law {
                _ if parents == 0.0 || parents.is_infinite() => parents,
                _ if parents * mean.max(1.0) > NORMAL => (parents * mean
                    + parents.sqrt() * variance.sqrt() * Distribution::<f64>::sample(&StandardNormal, random))
                .round()
                .max(0.0),
                Law::Poisson(_) => poisson(parents * mean, random),
                Law::Geometric(_) => Gamma::new(parents, mean).map_or(0.0, |law| poisson(law.sample(random), random)),
                Law::Binomial(trials, _) => binomial(parents * *trials as f64, parameter, random),
                Law::Listed(_) => {
                    shares
                        .iter()
                        .fold((parents, 0.0), |(left, children), &(count, share)| {
                            let such = binomial(left, share, random);
                            (left - such, children + such * count)
                        })
                        .1
                }
            }
        }
    }
}
