//! Which columns of a table hold its times.

use super::{Header, Times};
use crate::error::listed;
use crate::table::Row;
use crate::{Result, Role};

/// Names of columns that hold times, in order of preference.
const NAMES: [&str; 4] = ["time", "timestamp", "datetime", "date"];

#[derive(Clone, Copy)]
pub(crate) struct TimeColumns {
    pub time: usize,
    /// The column of dates, where that of times has only times of day.
    pub date: Option<usize>,
}

impl TimeColumns {
    /// The column that is `given`, or else one with a usual name, or else one that `may_be_unnamed` and has a date in the
    /// `first` row of data. Those that are `taken` have other roles.
    pub fn find(
        header: &Header,
        first: Option<Row>,
        given: &Option<String>,
        taken: &[usize],
        may_be_unnamed: impl Fn(usize) -> bool,
    ) -> Result<Option<Self>> {
        let cell = |column: usize| first.map_or("", |row| row.get(column));
        let dated = || (0..header.names.len()).filter(|&at| !taken.contains(&at) && Times::is_date(cell(at)));
        let usual = NAMES.into_iter().find(|name| header.named(name).is_some_and(|at| !taken.contains(&at)));
        let unnamed = || dated().find(|&column| given.is_none() && may_be_unnamed(column));
        let Some(time) = header.choose(given, usual)?.or_else(unnamed) else { return Ok(None) };
        if !Times::is_time_of_day(cell(time)) {
            return Ok(Some(Self { time, date: None }));
        }

        let named = header.named("date").filter(|&date| date != time && !taken.contains(&date));
        let dates: Vec<usize> = dated().filter(|&column| !Times::is_time_of_day(cell(column))).collect();
        if named.is_none() && dates.len() > 1 {
            let names: Vec<String> = dates.iter().map(|&column| header.name(column)).collect();
            return Err(header.fault(format!(
                "the times of day may go with the dates in any of {}; call the right column 'date'",
                listed(&names)
            )));
        }
        Ok(Some(Self { time, date: named.or(dates.first().copied()) }))
    }

    pub fn roles(self) -> impl Iterator<Item = (Role, usize)> {
        self.date.into_iter().chain([self.time]).map(|column| (Role::Time, column))
    }

    /// A row's time, after any date from another column. `joined` has room for the two.
    #[inline(always)]
    pub fn read<'a>(self, row: &Row<'a>, joined: &'a mut String) -> &'a str {
        let time = row.get(self.time);
        let Some(date) = self.date else { return time };
        joined.clear();
        joined.extend([row.get(date), " ", time]);
        joined.trim()
    }
}
