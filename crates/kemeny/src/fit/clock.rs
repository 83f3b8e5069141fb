//! Times, and the gap between them that makes a step.

use jiff::civil::Date;

use crate::error::invalid;
use crate::{Error, Result, StepLength, StepUnit};

const DAY_SECONDS: i64 = 86_400;
const MONTH_DAYS: f64 = 365.2425 / 12.0;
/// A double below this holds six decimal places.
const SIX_DECIMALS_BELOW: f64 = 2e9;

/// What the times of events stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Clock {
    /// Whole numbers.
    Whole,
    /// Doubles, by [`Clock::real`]. Their gaps are told apart to so many [decimals](Clock::decimals).
    Real(i32),
    /// Moments since 1970, at so many ticks a second.
    Dates(i64),
}

/// What a gap is measured in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) enum Unit {
    Months,
    /// Give or take the hour of summer time.
    Days,
    Ticks,
}

pub(super) const UNITS: [Unit; 3] = [Unit::Months, Unit::Days, Unit::Ticks];

impl Clock {
    /// A double as a time that sorts as it does.
    pub fn real(time: f64) -> i64 {
        flip((time + 0.0).to_bits() as i64)
    }

    /// Six, or as many as a double this large holds.
    #[inline]
    pub fn decimals(time: f64) -> i32 {
        if time.abs() < SIX_DECIMALS_BELOW { 6 } else { (-(2.0 * f64::EPSILON * time.abs()).log10()).floor() as i32 }
    }

    /// A time on an even scale.
    #[inline]
    pub fn position(self, time: i64) -> i64 {
        let Self::Real(decimals) = self else { return time };
        (f64::from_bits(flip(time) as u64) * 10f64.powi(decimals)).round() as i64
    }

    /// A position as a person reads it.
    pub(super) fn show(self, position: i64) -> String {
        match self {
            Self::Whole => position.to_string(),
            Self::Real(decimals) => (position as f64 / 10f64.powi(decimals)).to_string(),
            Self::Dates(ticks) => {
                jiff::Timestamp::from_nanosecond(i128::from(position) * 1_000_000_000 / i128::from(ticks))
                    .map_or(position.to_string(), |moment| moment.to_string().replace("T00:00:00Z", ""))
            }
        }
    }

    /// The gap between two positions, if it is a whole number of the unit.
    #[inline]
    pub(super) fn gap(self, unit: Unit, earlier: i64, later: i64) -> Option<u64> {
        let (ticks, Self::Dates(second)) = (later.abs_diff(earlier), self) else {
            return (unit == Unit::Ticks).then(|| later.abs_diff(earlier));
        };
        if unit == Unit::Ticks {
            return Some(ticks);
        }
        let day = (DAY_SECONDS * second) as u64;
        let hour = 3600 * second as u64;
        let days =
            Some((ticks + hour) / day).filter(|&days| days > 0 && [0, hour].contains(&ticks.abs_diff(days * day)))?;
        if unit == Unit::Days {
            return Some(days);
        }
        // The calendar is slow to ask, and no number of months is further than this from their mean length.
        let mean_months = days as f64 / MONTH_DAYS;
        if days < 28 || (mean_months - mean_months.round()).abs() * MONTH_DAYS > 6.5 {
            return None;
        }
        // Midnight elsewhere is the day before or after here, so the nearest day counts too.
        [0, day as i64 / 2].into_iter().find_map(|shift| {
            let date = |time: i64| {
                Date::constant(1970, 1, 1)
                    .checked_add(jiff::Span::new().try_days(time.checked_add(shift)?.div_euclid(day as i64)).ok()?)
                    .ok()
            };
            let from = date(earlier)?;
            let to = date(later)?;
            let is_end = |date: Date, other: Date| date.day() == date.days_in_month() && other.day() > date.day();
            let months = 12 * i64::from(to.year() - from.year()) + i64::from(to.month() - from.month());
            (months > 0 && (from.day() == to.day() || is_end(from, to) || is_end(to, from))).then_some(months as u64)
        })
    }
}

fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

/// The gap that makes one step, as the user states it: `1d`, `1month`, `5` or `any`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step {
    /// No gap breaks a sequence.
    Any,
    /// For times that are plain numbers.
    Number(f64),
    /// For dates.
    Seconds(f64),
    /// For dates, in calendar months.
    Months(u64),
}

impl Step {
    /// The step in the form that a fitted chain keeps.
    pub fn length(self) -> StepLength {
        let day = DAY_SECONDS as f64;
        match self {
            Self::Any => StepLength::EVENT,
            Self::Number(count) => StepLength { count, unit: StepUnit::Number },
            Self::Seconds(count) if count % day == 0.0 => StepLength { count: count / day, unit: StepUnit::Day },
            Self::Seconds(count) => StepLength { count, unit: StepUnit::Second },
            Self::Months(count) => StepLength { count: count as f64, unit: StepUnit::Month },
        }
    }
}

impl std::str::FromStr for Step {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_lowercase();
        let (count, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let count = if count.is_empty() { Ok(1.0) } else { count.trim().parse::<f64>() }.unwrap_or(0.0);
        let months = |each: f64| {
            Some(count * each).filter(|months| months.fract() == 0.0).map(|months| Self::Months(months as u64))
        };
        let step = match unit.strip_suffix('s').filter(|unit| unit.len() > 1).unwrap_or(unit) {
            "any" => Some(Self::Any),
            "" => Some(Self::Number(count)),
            "ms" => Some(Self::Seconds(count / 1000.0)),
            "s" | "sec" | "second" => Some(Self::Seconds(count)),
            "min" | "minute" => Some(Self::Seconds(count * 60.0)),
            "h" | "hour" => Some(Self::Seconds(count * 3600.0)),
            "d" | "day" => Some(Self::Seconds(count * 86_400.0)),
            "w" | "week" => Some(Self::Seconds(count * 604_800.0)),
            "mo" | "month" => months(1.0),
            "q" | "quarter" => months(3.0),
            "y" | "year" => months(12.0),
            _ => None,
        };
        step.filter(|_| count > 0.0)
            .map_or_else(|| invalid!("a step is like 1d, 15min, 1month, 5 or any, not '{text}'"), Ok)
    }
}

/// What is done with the events of a sequence that have the same time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ties {
    /// They follow each other in the order of their rows.
    File,
    /// They follow each other in the reverse of that order.
    Reverse,
    /// One that also has the state of the one before is the same record again, and is left out.
    Once,
}

impl std::str::FromStr for Ties {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "file" => Ok(Self::File),
            "reverse" => Ok(Self::Reverse),
            "once" => Ok(Self::Once),
            _ => invalid!("the rule for ties is file, reverse or once, not '{name}'"),
        }
    }
}

/// How the times of a log make its steps.
#[derive(Debug, Clone, Copy)]
pub struct Timing {
    /// What the times stand for.
    pub clock: Clock,
    /// The gap that makes a step. Without one, no gap breaks a sequence.
    pub spacing: Option<Spacing>,
    /// What is done with events at the same time.
    pub ties: Ties,
}

impl Timing {
    /// Whether a record with the time and the state of the one before is left out. It cannot be a step of a stated length.
    #[inline]
    pub(super) fn drops_repeats(&self) -> bool {
        self.ties == Ties::Once || self.spacing.is_some_and(|spacing| !spacing.allows_ties)
    }
}

/// A step on a clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Spacing {
    pub(super) clock: Clock,
    pub(super) unit: Unit,
    pub(super) size: u64,
    /// Whether events at the same time follow each other.
    pub(super) allows_ties: bool,
}

impl Spacing {
    /// The gap that makes a step on this clock, or nothing for [`Step::Any`].
    pub fn new(step: Step, clock: Clock) -> Result<Option<Self>> {
        let (unit, size) = match (step, clock) {
            (Step::Any, _) => return Ok(None),
            (Step::Number(size), Clock::Whole) if size.fract() == 0.0 => (Unit::Ticks, size),
            (Step::Number(size), Clock::Whole) => invalid!("the times are whole numbers, so no gap is {size}"),
            (Step::Number(size), Clock::Real(decimals)) => (Unit::Ticks, size * 10f64.powi(decimals)),
            (Step::Months(size), Clock::Dates(_)) => (Unit::Months, size as f64),
            (Step::Seconds(size), Clock::Dates(_)) if size % 86_400.0 == 0.0 => (Unit::Days, size / 86_400.0),
            (Step::Seconds(size), Clock::Dates(ticks)) => (Unit::Ticks, size * ticks as f64),
            (_, Clock::Dates(_)) => invalid!("the times are dates, so `step` needs a unit, as in 1d or 1month"),
            _ => invalid!("the times are plain numbers, so `step` takes no unit"),
        };
        if size < 0.5 {
            invalid!("the times have too few digits to show so small a step");
        }
        Ok(Some(Self { clock, unit, size: size.round() as u64, allows_ties: false }))
    }

    pub(super) fn length(&self) -> StepLength {
        let size = self.size as f64;
        let (count, unit) = match (self.unit, self.clock) {
            (Unit::Months, _) => (size, StepUnit::Month),
            (Unit::Days, _) => (size, StepUnit::Day),
            (Unit::Ticks, Clock::Dates(ticks)) => (size / ticks as f64, StepUnit::Second),
            (Unit::Ticks, Clock::Real(decimals)) => (size / 10f64.powi(decimals), StepUnit::Number),
            (Unit::Ticks, Clock::Whole) => (size, StepUnit::Number),
        };
        StepLength { count, unit }
    }

    #[inline]
    pub(super) fn joins(&self, earlier: i64, later: i64) -> bool {
        (self.allows_ties && earlier == later)
            || self.clock.gap(self.unit, earlier, later).is_some_and(|gap| self.is_size(gap))
    }

    /// Whether a gap of so many units is one step.
    #[inline]
    pub(super) fn is_size(&self, gap: u64) -> bool {
        // A step such as a third is rounded one way or the other.
        let slack = u64::from(matches!(self.clock, Clock::Real(_)) && self.size > 1000);
        gap.abs_diff(self.size) <= slack
    }
}

impl std::fmt::Display for Spacing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.length().fmt(f)
    }
}
