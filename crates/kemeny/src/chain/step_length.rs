//! What one step of a fitted chain stands for.

use std::fmt;

use crate::error::invalid;
use crate::{Chain, Error, Result};

/// What a step is measured in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum StepUnit {
    /// Records at uneven times.
    Event,
    /// Records without times.
    Row,
    /// Times that are plain numbers.
    Number,
    /// Seconds.
    Second,
    /// Calendar days.
    Day,
    /// Calendar months.
    Month,
}

/// How each unit is written after its count.
const SUFFIXES: [(StepUnit, &str); 6] = [
    (StepUnit::Event, "event"),
    (StepUnit::Row, "row"),
    (StepUnit::Month, "month"),
    (StepUnit::Day, "d"),
    (StepUnit::Second, "s"),
    (StepUnit::Number, ""),
];

/// The length of a step. It is written as `event`, `row`, `12row`, `1month`, `7d`, `900s` or `5`.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct StepLength {
    /// How many units make a step.
    pub count: f64,
    /// The unit.
    pub unit: StepUnit,
}

impl StepLength {
    /// From one event to the next, however long that takes.
    pub const EVENT: Self = Self { count: 1.0, unit: StepUnit::Event };
    /// From one record to the next, where there are no times.
    pub const ROW: Self = Self { count: 1.0, unit: StepUnit::Row };

    /// The step of chains that apply in turn, if all have the same.
    pub fn shared_by(chains: &[Chain]) -> Option<Self> {
        chains.first()?.step_length().filter(|&step| chains.iter().all(|chain| chain.step_length() == Some(step)))
    }

    /// The length of so many such steps.
    pub fn times(self, steps: usize) -> Self {
        // Twelve digits leave out the rounding of products such as 3 × 0.1.
        let count = format!("{:.11e}", self.count * steps as f64).parse().unwrap_or(self.count);
        Self { count, ..self }
    }

    /// Whether it is a span of time, and not a number of records.
    pub fn is_duration(self) -> bool {
        !matches!(self.unit, StepUnit::Event | StepUnit::Row)
    }

    /// Whether the two are surely different spans of time. Plain numbers may stand for dates in any unit.
    pub(crate) fn differs_from(self, other: Self) -> bool {
        let are_comparable = (self.unit == StepUnit::Number) == (other.unit == StepUnit::Number);
        self.is_duration() && other.is_duration() && are_comparable && self != other
    }

    /// The count and the unit's name, in the largest unit that keeps the count whole: 24 months are 2 years.
    pub fn in_words(self) -> (f64, &'static str) {
        let names: &[(f64, &str)] = match self.unit {
            StepUnit::Event => &[(1.0, "event")],
            StepUnit::Row => &[(1.0, "observation")],
            StepUnit::Number => &[(1.0, "time unit")],
            StepUnit::Second => &[(1.0, "second"), (60.0, "minute"), (3600.0, "hour")],
            StepUnit::Day => &[(1.0, "day"), (7.0, "week")],
            StepUnit::Month => &[(1.0, "month"), (3.0, "quarter"), (12.0, "year")],
        };
        let (size, name) = *names.iter().rfind(|(size, _)| self.count % size == 0.0).unwrap_or(&names[0]);
        (self.count / size, name)
    }
}

impl fmt::Display for StepLength {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_duration() || self.count != 1.0 {
            write!(f, "{}", self.count)?;
        }
        f.write_str(SUFFIXES.iter().find(|(unit, _)| *unit == self.unit).map_or("", |(_, suffix)| suffix))
    }
}

impl std::str::FromStr for StepLength {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        for (unit, suffix) in SUFFIXES {
            let count = match text.strip_suffix(suffix) {
                Some("") if !suffix.is_empty() => 1.0,
                Some(count) => count.parse().unwrap_or(0.0),
                None => continue,
            };
            if count > 0.0 && f64::is_finite(count) {
                return Ok(Self { count, unit });
            }
        }
        invalid!("the length of a step is like event, row, 1month, 7d or 5, not '{text}'")
    }
}
