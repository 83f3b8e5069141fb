//! A share price that is multiplied by one of two factors at each step, and options on it (Cox, Ross and Rubinstein, 1979).

use rand::Rng;

use super::laws::{exp, ln, raised, scalar};
use super::{Paths, check_limit};
use crate::error::invalid;
use crate::number::{binomial, check_chance};
use crate::random::threshold;
use crate::statistics::Moments;
use crate::{Fraction, Number, Result, Scalar, Wide};

/// How far above the least sigma without arbitrage an implied sigma is looked for.
const SIGMA_RANGE: f64 = 10.0;
/// The relative width at which the search for an implied sigma stops.
const SIGMA_TOLERANCE: f64 = 1e-14;

/// Discrete geometric Brownian motion.
#[derive(Debug, Clone)]
pub struct PriceTree {
    spot: Fraction,
    /// The factors of a rise and of a fall.
    factors: [Fraction; 2],
    /// Minus the mean log-return. It is kept as it was chosen, and not as the rounded factors imply it.
    drift: f64,
    steps: usize,
    exact: bool,
}

/// A European call and put at one strike, as [`PriceTree::options`] prices them.
#[derive(Debug, Clone)]
pub struct OptionPrices {
    /// The chance of a rise under which the discounted price is a martingale.
    pub risk_neutral: Number,
    /// The right to buy at the strike.
    pub call: OptionValue,
    /// The right to sell at the strike.
    pub put: OptionValue,
}

/// An option's price, and the portfolio that replicates it.
#[derive(Debug, Clone, PartialEq)]
pub struct OptionValue {
    /// What the option is worth now.
    pub price: Number,
    /// The shares to hold now; undefined at expiry.
    pub shares: Number,
    /// The cash to hold with those shares; undefined at expiry.
    pub cash: Number,
}

/// Where the factors of a rise and a fall come from. All figures are for one step.
#[derive(Debug, Clone)]
pub enum Factors {
    /// Both factors are known.
    Given {
        /// The factor of a rise.
        up: Fraction,
        /// The factor of a fall.
        down: Fraction,
    },
    /// The factors are e^(sigma − drift) and e^(−sigma − drift).
    Volatility {
        /// The standard deviation of the log-return.
        sigma: f64,
        /// Minus the mean log-return.
        drift: f64,
    },
    /// Sigma and the drift are those of these past prices, oldest first.
    History(Vec<Fraction>),
    /// Sigma is that at which a call has its market price.
    Implied {
        /// The call whose price fixes sigma.
        call: Quote,
        /// Minus the mean log-return.
        drift: f64,
    },
}

/// A call, and what the market pays for it.
#[derive(Debug, Clone)]
pub struct Quote {
    /// The call's strike.
    pub strike: Fraction,
    /// Simple interest for each step.
    pub rate: Fraction,
    /// The call's price.
    pub price: Fraction,
}

impl PriceTree {
    /// A tree of so many steps from the price `spot`.
    ///
    /// # Errors
    /// If a price or factor is not above 0, no sigma fits a quote, or `exact` is asked of factors that are not given.
    pub fn new(spot: Fraction, factors: Factors, steps: usize, exact: bool) -> Result<Self> {
        let (sigma, drift) = match factors {
            Factors::Given { up, down } => return Self::of_factors(spot, [up, down], steps, exact),
            _ if exact => invalid!("fractions need `up_factor` and `down_factor`"),
            Factors::Volatility { sigma, drift } => (sigma, drift),
            Factors::History(prices) => Self::historical(&prices)?,
            Factors::Implied { call, drift } => (Self::implied_sigma(&spot, steps, drift, &call)?, drift),
        };
        let tree = Self::of_factors(spot, Self::factors_of(sigma, drift)?, steps, false)?;
        Ok(Self { drift, ..tree })
    }

    fn of_factors(spot: Fraction, factors: [Fraction; 2], steps: usize, exact: bool) -> Result<Self> {
        let [up, down] = &factors;
        if spot <= Fraction::ZERO || *down <= Fraction::ZERO || up <= down {
            invalid!("the spot and the down factor must be above 0, and the up factor above the down factor");
        }
        check_limit(steps, if exact { 500 } else { 10_000_000 }, "steps")?;
        Ok(Self { spot, drift: -ln(&(up * down)) / 2.0, factors, steps, exact })
    }

    /// The factors e^(sigma − drift) and e^(−sigma − drift).
    fn factors_of(sigma: f64, drift: f64) -> Result<[Fraction; 2]> {
        let factor = |log: f64| Fraction::from_number(&log.exp_m1().into()).map(|excess| excess + Fraction::ONE);
        match (factor(sigma - drift), factor(-sigma - drift)) {
            (Some(up), Some(down)) if sigma > 0.0 => Ok([up, down]),
            _ => invalid!("sigma must be above 0, and it and the drift moderate"),
        }
    }

    /// The sigma and drift of a series of prices, from the mean and standard deviation of its log-returns.
    fn historical(prices: &[Fraction]) -> Result<(f64, f64)> {
        if prices.len() < 3 || prices.iter().any(|price| *price <= Fraction::ZERO) {
            invalid!("a history needs at least three prices, all above 0");
        }
        let returns = Moments::of(&prices.windows(2).map(|pair| ln(&(&pair[1] / &pair[0]))).collect::<Vec<_>>());
        Ok((returns.variance().sqrt(), -returns.mean))
    }

    /// The sigma at which a call has this price, given the drift.
    fn implied_sigma(spot: &Fraction, steps: usize, drift: f64, call: &Quote) -> Result<f64> {
        let Quote { strike, rate, price } = call;
        if *rate <= -Fraction::ONE {
            invalid!("the rate must be above -1");
        }
        let least = (drift + ln(&(rate + Fraction::ONE))).abs() * (1.0 + 1e-9) + 1e-12;
        let is_too_high = |sigma: f64| {
            let tree = Self::of_factors(spot.clone(), Self::factors_of(sigma, drift)?, steps, false)?;
            Ok(tree.options(strike, rate)?.call.price.to_f64() > Scalar::to_f64(price))
        };
        let mut low = least;
        let mut high = least + SIGMA_RANGE;
        if is_too_high(low)? || !is_too_high(high)? {
            invalid!(
                "no sigma gives that price: a call is worth more than its discounted gain, and less than the share"
            );
        }
        while high > low * (1.0 + SIGMA_TOLERANCE) {
            let middle = (low * high).sqrt();
            if is_too_high(middle)? {
                high = middle;
            } else {
                low = middle;
            }
        }
        Ok(high)
    }

    /// The factor of a rise.
    pub fn up_factor(&self) -> &Fraction {
        &self.factors[0]
    }

    /// The factor of a fall.
    pub fn down_factor(&self) -> &Fraction {
        &self.factors[1]
    }

    /// The number of steps.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Half the logarithm of the ratio of the factors.
    pub fn sigma(&self) -> f64 {
        ln(&(self.up_factor() / self.down_factor())) / 2.0
    }

    /// Minus the mean of the factors' logarithms.
    pub fn drift(&self) -> f64 {
        // Adding 0 turns a negative zero into a plain one.
        self.drift + 0.0
    }

    /// A value times so many rises and falls, discounted over so many steps of a growth.
    fn scaled<T: Scalar>(&self, growth: &Fraction) -> impl Fn(&Fraction, [usize; 3]) -> T + use<T> {
        let bases = [self.factors[0].clone(), self.factors[1].clone(), Fraction::ONE / growth];
        let logs = bases.each_ref().map(ln);
        move |value, counts| {
            if T::EXACT {
                let powers = bases.iter().zip(counts).map(|(base, count)| raised(&scalar::<T>(base), count as u64));
                powers.fold(scalar(value), |product: T, power| product * power)
            } else {
                let log = logs.iter().zip(counts).map(|(log, count)| log * count as f64).sum();
                let factor = T::from_number(&Number::Float(exp(log))).unwrap_or(T::ZERO);
                factor * if value.is_one() { T::ONE } else { scalar(value) }
            }
        }
    }

    /// The price after so many rises and falls.
    pub fn after(&self, rises: usize, falls: usize) -> Number {
        let counts = [rises, falls, 0];
        if self.exact {
            self.scaled::<Fraction>(&Fraction::ONE)(&self.spot, counts).into()
        } else {
            Number::Float(self.scaled(&Fraction::ONE)(&self.spot, counts))
        }
    }

    /// The chance of one path with so many rises and falls.
    pub fn path_probability(&self, up: &Fraction, rises: usize, falls: usize) -> Result<Number> {
        check_chance("up", up)?;
        let chance = raised(up, rises as u64) * raised(&(Fraction::ONE - up), falls as u64);
        Ok(Number::of(chance, self.exact))
    }

    /// The chance of each final price, from the lowest.
    pub fn law(&self, up: &Fraction) -> Result<Vec<Number>> {
        super::Walk::new(1, Some(up.clone()), self.exact)?.law(self.steps)
    }

    /// Prices and hedges at a strike, with `rate` as simple interest for each step.
    ///
    /// # Errors
    /// If the strike is negative, or the factors allow arbitrage because 1 + `rate` is not strictly between them.
    ///
    /// # Examples
    /// ```
    /// use kemeny::Fraction;
    /// use kemeny::processes::{Factors, PriceTree};
    ///
    /// // A share at 4 goes to 8 or 2, so a call at 5 pays 3 or nothing. At 25% interest each has a risk-neutral half.
    /// let one_over = |n: u32| Fraction::from(1) / Fraction::from(n);
    /// let tree = PriceTree::new(4.into(), Factors::Given { up: 2.into(), down: one_over(2) }, 1, true)?;
    /// let call = tree.options(&5.into(), &one_over(4))?.call;
    /// assert_eq!(call.price.to_string(), "6/5");
    /// assert_eq!(call.shares.to_string(), "1/2");
    /// # Ok::<(), kemeny::Error>(())
    /// ```
    pub fn options(&self, strike: &Fraction, rate: &Fraction) -> Result<OptionPrices> {
        let [up, down] = &self.factors;
        let growth = rate + Fraction::ONE;
        if !(*down < growth && growth < *up) {
            invalid!(
                "these factors allow arbitrage: 1 + rate, {}, must lie strictly between the down and up factors",
                Scalar::to_f64(&growth)
            );
        }
        if *strike < Fraction::ZERO {
            invalid!("the strike cannot be negative");
        }
        crate::memory::require_list(self.steps, "the binomial law")?;
        Ok(if self.exact {
            self.options_in::<Fraction>(strike, &growth)
        } else {
            self.options_in::<Wide>(strike, &growth)
        })
    }

    /// A hedge is the mean change in the payoff that a first rise makes, which takes no difference of two prices.
    fn options_in<T: Scalar>(&self, strike: &Fraction, growth: &Fraction) -> OptionPrices {
        let [up, down] = &self.factors;
        let steps = self.steps;
        let scaled = self.scaled::<T>(growth);
        let chance = (growth - down) / (up - down);
        let spot = scalar::<T>(&self.spot);
        let strike = scaled(strike, [0, 0, steps]);
        let finals: Vec<T> =
            (0..=steps).map(|rises| scaled(&Fraction::ONE, [rises, steps - rises, steps]) * spot.clone()).collect();
        let payoff = |rises: usize, is_put: bool| {
            if (finals[rises] < strike) == is_put { (finals[rises].clone() - strike.clone()).size() } else { T::ZERO }
        };
        let law = |steps| binomial::<T>(steps, scalar(&chance), scalar(&(Fraction::ONE - &chance)));
        let whole = law(steps);
        let later = law(steps.saturating_sub(1));
        let price =
            |is_put| T::sum(whole.iter().enumerate().map(|(rises, chance)| chance.clone() * payoff(rises, is_put)));
        // Where both ends of a last step pay, the strike is cancelled by algebra.
        let rise = scalar::<T>(&((up - down) / down));
        let widths = [up, down].map(|factor| scalar::<T>(&(factor / (up - down))));
        let terms = |rises: usize, is_put: bool| match [rises, rises + 1].map(|rises| payoff(rises, is_put)) {
            [low, high] if low.is_zero() || high.is_zero() => {
                [high.clone() - low.clone(), low * widths[0].clone() - high * widths[1].clone()]
            }
            _ if is_put => [T::ZERO - finals[rises].clone() * rise.clone(), strike.clone()],
            _ => [finals[rises].clone() * rise.clone(), T::ZERO - strike.clone()],
        };
        let mean = |is_put, part: usize| {
            let chances = later.iter().take(steps).enumerate();
            T::sum(chances.map(|(rises, chance)| chance.clone() * terms(rises, is_put)[part].clone()))
        };
        let defined = |value: T| if steps == 0 { Number::Undefined } else { value.to_number() };
        let value = |is_put| OptionValue {
            price: price(is_put).to_number(),
            shares: defined(mean(is_put, 0) * scalar(&(growth / (up - down))) / spot.clone()),
            cash: defined(mean(is_put, 1)),
        };
        OptionPrices { risk_neutral: scalar::<T>(&chance).to_number(), call: value(false), put: value(true) }
    }

    /// The price at each step from 0, for each path in turn.
    pub fn simulate(&self, up: &Fraction, paths: &Paths) -> Result<Vec<f64>> {
        check_chance("up", up)?;
        let up = threshold(Scalar::to_f64(up));
        let factors = self.factors.each_ref().map(Scalar::to_f64);
        let spot = Scalar::to_f64(&self.spot);
        paths.fill(self.steps + 1, |prices, random| {
            let mut price = spot;
            for slot in prices {
                *slot = price;
                price *= factors[usize::from(random.next_u64() >= up)];
            }
        })
    }
}
