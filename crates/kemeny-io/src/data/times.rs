//! Reading a column of times. The first spelling that fits every cell is the column's.

use kemeny::fit::Clock;

use super::DataOptions;
use super::dates::{self, Moment, Order};
use crate::error::quoted;
use crate::table::LoneNumbers;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Spelling {
    /// `20240131` or `202401`.
    Compact,
    Whole,
    Real,
    Dates(Order),
    /// By `--date-format`.
    Given,
}

const SPELLINGS: [Spelling; 6] = [
    Spelling::Compact,
    Spelling::Whole,
    Spelling::Real,
    Spelling::Dates(Order::DayMonthYear),
    Spelling::Dates(Order::MonthDayYear),
    Spelling::Dates(Order::YearMonthDay),
];

/// What the cells so far have shown.
#[derive(Clone)]
pub(super) struct Times<'a> {
    /// The spellings that fit them all. The first is in use.
    fitting: Vec<Spelling>,
    /// For each spelling that reads some cell as another date than the first does, that cell and its line.
    doubts: Vec<(Spelling, usize, String)>,
    /// Microseconds span all years, so nanoseconds are used only if some cell has them.
    ticks: i64,
    /// How many decimal places the largest real time has room for.
    decimals: i32,
    format: Option<&'a str>,
    pub numbers: LoneNumbers,
}

impl<'a> Times<'a> {
    pub fn new(options: &'a DataOptions) -> Self {
        let format = options.date_format.as_deref();
        let fitting = if format.is_some() { vec![Spelling::Given] } else { SPELLINGS.into() };
        Self {
            fitting,
            doubts: Vec::new(),
            ticks: 1_000_000,
            decimals: Clock::decimals(0.0),
            format,
            numbers: LoneNumbers::new(options.table.decimal),
        }
    }

    pub fn clock(&self) -> Clock {
        match self.fitting[0] {
            Spelling::Whole => Clock::Whole,
            Spelling::Real => Clock::Real(self.decimals),
            _ => Clock::Dates(self.ticks),
        }
    }

    /// Whether both give the same time for each cell.
    pub fn reads_as(&self, other: &Self) -> bool {
        (self.fitting[0], self.clock()) == (other.fitting[0], other.clock())
    }

    /// The cell's time, after dropping the spellings that do not fit it.
    #[inline]
    pub fn read(&mut self, cell: &str, line: usize) -> Result<i64> {
        loop {
            let time = match self.fitting[0] {
                Spelling::Whole => cell.parse().ok(),
                Spelling::Real => self.numbers.read(cell).ok().map(|time| {
                    self.decimals = self.decimals.min(Clock::decimals(time));
                    Clock::real(time)
                }),
                Spelling::Compact => compact(cell).and_then(|moment| self.in_ticks(moment)),
                Spelling::Given => {
                    self.format.and_then(|format| formatted(cell, format)).and_then(|moment| self.in_ticks(moment))
                }
                Spelling::Dates(order) => {
                    dates::iso(cell).or_else(|| self.spelt(cell, order, line)).and_then(|moment| self.in_ticks(moment))
                }
            };
            match time {
                Some(time) => return Ok(time),
                None if self.fitting.len() > 1 => _ = self.fitting.remove(0),
                None if cell.starts_with(char::is_numeric)
                    && crate::table::looks_numeric(cell)
                    && cell.contains(',') =>
                {
                    return self.numbers.read(cell).and(Err(unreadable(cell)));
                }
                None => return Err(unreadable(cell)),
            }
            self.doubts.clear();
        }
    }

    #[inline]
    fn in_ticks(&mut self, (seconds, nanoseconds): Moment) -> Option<i64> {
        if nanoseconds % 1000 != 0 {
            self.ticks = 1_000_000_000;
        }
        seconds.checked_mul(self.ticks)?.checked_add(i64::from(nanoseconds) * self.ticks / 1_000_000_000)
    }

    /// Tries the rival orders too.
    fn spelt(&mut self, cell: &str, order: Order, line: usize) -> Option<Moment> {
        let moment = dates::spelt(cell, order)?;
        self.fitting.retain(|&rival| {
            let reading = match rival {
                Spelling::Dates(other) if other != order => dates::spelt(cell, other),
                _ => Some(moment),
            };
            if reading.is_some_and(|reading| reading != moment) && self.doubts.iter().all(|doubt| doubt.0 != rival) {
                self.doubts.push((rival, line, cell.into()));
            }
            reading.is_some()
        });
        Some(moment)
    }

    /// Takes in what a piece has shown that began from the same spelling.
    pub fn learn(&mut self, other: Self) -> Result<()> {
        let before = self.fitting[0];
        self.fitting.retain(|spelling| other.fitting.contains(spelling));
        self.ticks = self.ticks.max(other.ticks);
        self.decimals = self.decimals.min(other.decimals);
        match self.fitting.first() {
            None => return Err(Error::new("some dates have the day first and some the month; spell them alike")),
            Some(&first) if first != before => self.doubts.clear(),
            _ if self.doubts.len() < SPELLINGS.len() * 100 => self.doubts.extend(other.doubts),
            _ => {}
        }
        Ok(())
    }

    /// Fails if the whole column fits two spellings that read it differently.
    pub fn settle(&self) -> Result<()> {
        let Some((rival, line, cell)) = self.doubts.iter().find(|doubt| self.fitting.contains(&doubt.0)) else {
            return Ok(());
        };
        let mark = cell.chars().find(|letter| !letter.is_ascii_digit()).unwrap_or('/');
        let year = if cell.split(|letter: char| !letter.is_ascii_digit()).nth(2).is_some_and(|year| year.len() == 4) {
            "%Y"
        } else {
            "%y"
        };
        let time = ["", " %H:%M", " %H:%M:%S"][cell.matches(':').count().min(2)];
        let [first, second] = [self.fitting[0], *rival].map(|spelling| match spelling {
            Spelling::Dates(Order::DayMonthYear) => ("day", format!("%d{mark}%m{mark}{year}{time}")),
            Spelling::Dates(Order::MonthDayYear) => ("month", format!("%m{mark}%d{mark}{year}{time}")),
            _ => ("year", format!("{year}{mark}%m{mark}%d{time}")),
        });
        let message = format!(
            "{} may have the {} or the {} first, and no other date tells; use `date_format={}` or '{}'",
            quoted(cell),
            first.0,
            second.0,
            first.1,
            second.1
        );
        Err(Error::at(*line, message))
    }
}

fn unreadable(cell: &str) -> Error {
    Error::new(match cell {
        "" => "the time is missing, so the event has no place in its sequence".into(),
        _ => format!(
            "the time {} is no number or date in the spelling of those above; `date_format` gives one, as in '%d.%m.%Y %H:%M'",
            quoted(cell)
        ),
    })
}

fn compact(cell: &str) -> Option<Moment> {
    let number: u32 = cell.parse().ok()?;
    let number = Some(if cell.len() == 6 { 100 * number + 1 } else { number })
        .filter(|number| (18_000_000..22_000_000).contains(number))?;
    Some((dates::day(number / 10_000, number / 100 % 100, number % 100)?, 0))
}

/// Fields that the format leaves out are the earliest possible.
fn formatted(cell: &str, format: &str) -> Option<Moment> {
    let mut fields = jiff::fmt::strtime::parse(format, cell).ok()?;
    if let Ok(moment) = fields.to_timestamp() {
        return Some((
            moment.as_nanosecond().div_euclid(1_000_000_000) as i64,
            moment.subsec_nanosecond().rem_euclid(1_000_000_000) as u32,
        ));
    }
    if fields.to_date().is_err() {
        fields
            .set_year(fields.year().or(Some(2000)))
            .and(fields.set_month(fields.month().or(Some(1))))
            .and(fields.set_day(fields.day().or(Some(1))))
            .ok()?;
    }
    let moment = fields.to_datetime().ok()?;
    let midnight = dates::day(moment.year().try_into().ok()?, moment.month() as u32, moment.day() as u32)?;
    Some((
        midnight + moment.time().duration_since(jiff::civil::Time::midnight()).as_secs(),
        moment.subsec_nanosecond() as u32,
    ))
}
