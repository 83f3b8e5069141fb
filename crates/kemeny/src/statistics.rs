//! Estimates, and the distributions that intervals and tests need.

use crate::Result;
use crate::error::invalid;

/// A count below this, among many observations, takes its limit from Poisson's law.
const RARE_COUNT: f64 = 3.5;
/// Poisson's law stands in for the binomial only above this many observations.
const MANY_OBSERVATIONS: f64 = 20.0;

/// A figure found by chance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The figure.
    pub mean: f64,
    /// NaN where the draws are too few to tell.
    pub standard_error: f64,
}

impl Estimate {
    /// A figure that is known.
    pub fn exact(mean: f64) -> Self {
        Self { mean, standard_error: 0.0 }
    }

    /// This estimate as the share of so many independent draws that showed something. Where few did, or few did not,
    /// the usual error is too small, so it is raised until 1.96 errors reach both ends of Wilson's interval.
    pub(crate) fn as_share_of(self, draws: f64) -> Self {
        let [lower, upper] = wilson(self.mean, draws, Z_95);
        Self { standard_error: (upper - self.mean).max(self.mean - lower) / Z_95, ..self }
    }
}

/// A normal value lies within so many standard deviations of its mean 95 times in 100.
pub(crate) const Z_95: f64 = 1.959963984540054;

/// Wilson's interval for a share of so many independent observations, at `z` standard deviations.
fn wilson(share: f64, observations: f64, z: f64) -> [f64; 2] {
    if observations == 0.0 {
        return [0.0, 1.0];
    }
    let count = share * observations;
    let spread = z * (count * (1.0 - share) + z * z / 4.0).sqrt();
    let upper = if share == 1.0 { 1.0 } else { (count + z * z / 2.0 + spread) / (observations + z * z) };
    // The two ends are the roots of a quadratic, and their product gives the lower one without cancellation.
    [count * share / ((observations + z * z) * upper), upper]
}

/// Wilson's interval at a level. Its lower end is too high for one to three sightings in many observations, so there it
/// is the Poisson limit (Brown, Cai and DasGupta, 2001), and likewise at the other end.
pub(crate) fn interval_of_share(share: f64, observations: f64, level: f64) -> [f64; 2] {
    let [lower, upper] = wilson(share, observations, -normal_quantile((1.0 - level) / 2.0));
    let poisson_limit = |share: f64| {
        let count = share * observations;
        let is_rare = count > 0.0 && count < RARE_COUNT && observations > MANY_OBSERVATIONS;
        is_rare.then(|| {
            cdflib::special::try_gamma_inc_inv(count, -1.0, 1.0 - level, level)
                .map_or(0.0, |(limit, _)| limit / observations)
        })
    };
    [
        poisson_limit(share).map_or(lower, |limit| lower.min(limit)),
        poisson_limit(1.0 - share).map_or(upper, |limit| upper.max(1.0 - limit)),
    ]
}

/// The count, mean and spread of independent values.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Moments {
    pub count: f64,
    pub mean: f64,
    /// The sum of squared deviations.
    pub squares: f64,
}

impl Moments {
    pub fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let first = values.first().copied().unwrap_or(0.0);
        let mean = first + sum_of(values, |value| value - first) / count.max(1.0);
        Self { count, mean, squares: sum_of(values, |value| (value - mean) * (value - mean)) }
    }

    pub fn merge(self, other: Self) -> Self {
        let count = self.count + other.count;
        let gap = other.mean - self.mean;
        let share = if count > 0.0 { other.count / count } else { 0.0 };
        Self {
            count,
            mean: self.mean + gap * share,
            squares: self.squares + other.squares + gap * gap * self.count * share,
        }
    }

    pub fn variance(self) -> f64 {
        self.squares / (self.count - 1.0)
    }

    pub fn estimate(self) -> Estimate {
        Estimate { mean: self.mean, standard_error: (self.variance() / self.count).sqrt() }
    }
}

/// A sum in eight lanes, which the processor adds at once.
#[inline(always)]
pub(crate) fn sum_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (runs, rest) = values.as_chunks::<8>();
    let lanes = runs.iter().fold([0.0; 8], |sums, run| std::array::from_fn(|lane| sums[lane] + term(run[lane])));
    lanes.into_iter().chain(rest.iter().map(|&value| term(value))).sum()
}

/// How many correlated values are worth one independent one, by Geyer's (1992) initial monotone sequence.
pub(crate) fn correlation_time(length: usize, correlation: impl Fn(usize) -> f64) -> f64 {
    let mut total = -1.0;
    let mut last = f64::INFINITY;
    for lag in (0..length.saturating_sub(3)).step_by(2) {
        let even = if lag == 0 { 1.0 } else { correlation(lag) };
        let pair = even + correlation(lag + 1);
        if pair <= 0.0 || pair.is_nan() {
            return total + if pair.is_nan() { pair } else { even.max(0.0) };
        }
        last = last.min(pair);
        total += 2.0 * last;
    }
    total
}

pub(crate) fn check_level(level: f64) -> Result<()> {
    if !(level > 0.0 && level < 1.0) {
        invalid!("the level of an interval is between 0 and 1, such as 0.95, not {level}");
    }
    Ok(())
}

/// The standard normal value with this chance below it.
pub(crate) fn normal_quantile(chance: f64) -> f64 {
    cdflib::special::dinvnr(chance, 1.0 - chance)
}

/// The quantile of Student's law with `df` degrees of freedom, to two or three digits.
pub(crate) fn student_quantile(chance: f64, df: f64) -> f64 {
    cdflib::special::dt1(chance, 1.0 - chance, df)
}

/// The logarithm of the number of ways to choose so many of `all`.
pub(crate) fn log_choices(all: f64, chosen: f64) -> f64 {
    let log_factorial = |count: f64| cdflib::special::gamma_log(count + 1.0);
    log_factorial(all) - log_factorial(chosen) - log_factorial(all - chosen)
}

pub(crate) fn chi_squared_tail(value: f64, df: f64) -> f64 {
    cdflib::special::try_gamma_inc(df / 2.0, value.max(0.0) / 2.0).map_or(f64::NAN, |(_, tail)| tail)
}
