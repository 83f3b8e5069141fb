//! Dates in a spelling that the user gives, as `strptime` takes it.

use jiff::Span;
use jiff::civil::{Date, ISOWeekDate, Time, Weekday};
use jiff::fmt::strtime::BrokenDownTime;
use serde::{Deserialize, Serialize};

use super::dates::{Dated, full_year, midnight};

/// The year of dates that have none. It is a leap year, so that any day is in it.
const SOME_YEAR: i16 = 2000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Format {
    pub given: String,
    /// Python's `%z` takes `+0100`, `+01:00` and `Z`, each of which jiff spells in its own way.
    variants: Vec<String>,
}

impl Format {
    pub fn new(given: &str) -> Self {
        let mut variants = ["%z", "%:z", "Z"].map(|offset| given.replace("%z", offset)).to_vec();
        variants.dedup();
        Self { given: given.into(), variants }
    }

    fn has(&self, directives: &[&str]) -> bool {
        directives.iter().any(|directive| self.given.contains(directive))
    }

    fn has_short_year(&self) -> bool {
        self.has(&["%y", "%g", "%D"])
    }

    pub fn has_year(&self) -> bool {
        self.has_short_year() || self.has(&["%Y", "%G", "%F", "%s"])
    }

    /// Fields that the format leaves out are the earliest possible.
    pub fn read(&self, cell: &str, pivot: u32) -> Option<Dated> {
        let fields = self.variants.iter().find_map(|format| BrokenDownTime::parse(format, cell).ok())?;
        if let Some(moment) = fields.timestamp() {
            let seconds = moment.as_nanosecond().div_euclid(1_000_000_000) as i64;
            let nanoseconds = moment.subsec_nanosecond().rem_euclid(1_000_000_000) as u32;
            return Some(Dated { moment: (seconds, nanoseconds), short_year: None });
        }
        let year = fields.iso_week_year().or(fields.year()).unwrap_or(SOME_YEAR);
        let short_year = self.has_short_year().then_some(year as u32 % 100);
        let year = short_year.map_or(year, |short| full_year(short, pivot) as i16);
        let time = fields.to_time().ok()?;
        let offset = fields.offset().map_or(0, |offset| offset.seconds());
        let seconds = midnight(date(&fields, year)?)? + time.duration_since(Time::midnight()).as_secs();
        Some(Dated { moment: (seconds - i64::from(offset), time.subsec_nanosecond() as u32), short_year })
    }
}

fn date(fields: &BrokenDownTime, year: i16) -> Option<Date> {
    let new_year = Date::new(year, 1, 1).ok()?;
    // Week 1 begins on the year's first such day, and week 0 is the one before.
    let in_week = |week: i8, first_day: Weekday| {
        let day = fields.weekday().map_or(0, |weekday| weekday.since(first_day));
        let days = i64::from(first_day.since(new_year.weekday()) + day) + 7 * (i64::from(week) - 1);
        new_year.checked_add(Span::new().days(days)).ok()
    };
    if fields.day().is_some() {
        Date::new(year, fields.month().unwrap_or(1), fields.day()?).ok()
    } else if let Some(week) = fields.iso_week() {
        Some(ISOWeekDate::new(year, week, fields.weekday().unwrap_or(Weekday::Monday)).ok()?.date())
    } else if let Some(week) = fields.monday_based_week() {
        in_week(week, Weekday::Monday)
    } else if let Some(week) = fields.sunday_based_week() {
        in_week(week, Weekday::Sunday)
    } else if let Some(day) = fields.day_of_year() {
        new_year.checked_add(Span::new().days(day - 1)).ok()
    } else {
        Date::new(year, fields.month().unwrap_or(1), 1).ok()
    }
}
