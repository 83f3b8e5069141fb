//! Reading a column of times. The first spelling that fits every cell is the column's.

mod dates;
mod elapsed;
mod format;

use std::collections::BTreeSet;

use kemeny::fit::Clock;
use serde::{Deserialize, Serialize};

use crate::error::quoted;
use crate::table::{LoneNumbers, looks_numeric};
use crate::{Error, Result};
pub(super) use dates::month_named;
use dates::{Dated, Moment, Order, Written};
use format::Format;

const DAY_SECONDS: i64 = 86_400;
/// Two-digit years from this one on are in the 1900s, as POSIX has it, unless the years that occur show otherwise.
const USUAL_PIVOT: u32 = 69;
/// The days of a month, if they are taken for years, span more than so many.
const SCATTERED_YEARS: i64 = 27;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Spelling {
    Compact,
    Whole,
    DottedMonth,
    MonthAfterDot,
    Real,
    Season,
    Elapsed,
    Dates(Order),
    /// By the user's format.
    Given,
}

const SPELLINGS: [Spelling; 10] = [
    Spelling::Compact,
    Spelling::Whole,
    Spelling::DottedMonth,
    Spelling::MonthAfterDot,
    Spelling::Real,
    Spelling::Season,
    Spelling::Elapsed,
    Spelling::Dates(Order::DayMonthYear),
    Spelling::Dates(Order::MonthDayYear),
    Spelling::Dates(Order::YearMonthDay),
];

/// A cell that another spelling reads as another date.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Doubt {
    rival: Order,
    line: usize,
    cell: String,
}

/// The earliest and the latest of some seconds.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Extent([i64; 2]);

impl Extent {
    const EMPTY: Self = Self([i64::MAX, i64::MIN]);

    fn widen(&mut self, Self([first, last]): Self) {
        self.0 = [self.0[0].min(first), self.0[1].max(last)];
    }

    fn length(self) -> i64 {
        self.0[1].saturating_sub(self.0[0])
    }
}

/// What the cells so far have shown.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Times {
    /// The spellings that fit them all. The first is in use.
    fitting: Vec<Spelling>,
    format: Option<Format>,
    /// Microseconds span all years, so nanoseconds are used only if some cell has them.
    ticks: i64,
    /// How many decimal places the largest real time has room for.
    decimals: i32,
    pivot: u32,
    seen: Seen,
}

/// What holds only for the spelling in use.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Seen {
    doubts: Vec<Doubt>,
    short_years: BTreeSet<u32>,
    /// The dates whose order is open, as each order reads them.
    by_order: [Extent; 3],
    elapsed: Extent,
}

impl Default for Seen {
    fn default() -> Self {
        Self { doubts: Vec::new(), short_years: BTreeSet::new(), by_order: [Extent::EMPTY; 3], elapsed: Extent::EMPTY }
    }
}

impl Times {
    pub fn new(format: Option<&str>) -> Self {
        Self {
            fitting: if format.is_some() { vec![Spelling::Given] } else { SPELLINGS.into() },
            format: format.map(Format::new),
            ticks: 1_000_000,
            decimals: Clock::decimals(0.0),
            pivot: USUAL_PIVOT,
            seen: Seen::default(),
        }
    }

    /// The times of some cells, each with its line, in the first spelling that fits them all.
    pub fn read_all(&mut self, cells: &[(usize, &str)], numbers: LoneNumbers) -> Result<Vec<i64>> {
        loop {
            let assumed = self.clone();
            let read =
                |&(line, cell): &(usize, &str)| self.read(cell, line, numbers).map_err(|error| error.on_line(line));
            let times: Vec<i64> = cells.iter().map(read).collect::<Result<_>>()?;
            self.settle_century()?;
            if self.reads_as(&assumed) {
                return Ok(times);
            }
        }
    }

    /// Whether a cell is a date or a time of day, in any spelling but a plain number's.
    pub fn is_date(cell: &str) -> bool {
        let mut times = Self::new(None);
        times.read(cell, 0, LoneNumbers::new(None)).is_ok() && matches!(times.clock(), Clock::Dates(_))
    }

    pub fn is_time_of_day(cell: &str) -> bool {
        dates::time_of_day(cell).is_some()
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
        (self.fitting[0], self.clock(), self.pivot) == (other.fitting[0], other.clock(), other.pivot)
    }

    /// The cell's time, after dropping the spellings that do not fit it.
    #[inline]
    pub fn read(&mut self, cell: &str, line: usize, numbers: LoneNumbers) -> Result<i64> {
        loop {
            let spelling = self.fitting[0];
            let moment = match spelling {
                Spelling::Whole if let Ok(time) = cell.parse() => return Ok(time),
                Spelling::Real if let Some(time) = self.real(cell, numbers) => return Ok(time),
                Spelling::Whole | Spelling::Real => None,
                Spelling::Dates(order) => dates::iso(cell).or_else(|| self.written(cell, order, line)),
                Spelling::Compact => dates::compact(cell),
                Spelling::DottedMonth => dates::dotted_month(cell),
                Spelling::MonthAfterDot => dates::month_after_dot(cell),
                Spelling::Season => dates::season(cell),
                Spelling::Elapsed => self.elapsed(cell),
                Spelling::Given => self.formatted(cell),
            };
            if let Some(time) = moment.and_then(|moment| self.in_ticks(moment)) {
                return Ok(time);
            }
            if self.fitting.len() == 1 {
                return Err(self.unreadable(cell, numbers));
            }
            self.fitting.remove(0);
            self.seen = Seen::default();
        }
    }

    /// `2025/01` is no fraction.
    #[inline]
    fn real(&mut self, cell: &str, numbers: LoneNumbers) -> Option<i64> {
        let time = numbers.read(cell).ok().filter(|_| !cell.contains('/'))?;
        self.decimals = self.decimals.min(Clock::decimals(time));
        Some(Clock::real(time))
    }

    #[inline]
    fn in_ticks(&mut self, (seconds, nanoseconds): Moment) -> Option<i64> {
        if nanoseconds % 1000 != 0 {
            self.ticks = 1_000_000_000;
        }
        seconds.checked_mul(self.ticks)?.checked_add(i64::from(nanoseconds) * self.ticks / 1_000_000_000)
    }

    fn elapsed(&mut self, cell: &str) -> Option<Moment> {
        let moment = elapsed::elapsed(cell)?;
        self.seen.elapsed.widen(Extent([moment.0; 2]));
        Some(moment)
    }

    fn formatted(&mut self, cell: &str) -> Option<Moment> {
        let Dated { moment, short_year } = self.format.as_ref()?.read(cell, self.pivot)?;
        self.seen.short_years.extend(short_year);
        Some(moment)
    }

    /// Tries the rival orders too.
    fn written(&mut self, cell: &str, order: Order, line: usize) -> Option<Moment> {
        let written = Written::parse(cell)?;
        let Dated { moment, short_year } = written.dated(order, self.pivot)?;
        self.seen.short_years.extend(short_year);
        if !written.needs_order() {
            return Some(moment);
        }
        self.fitting.retain(|&spelling| {
            let Spelling::Dates(rival) = spelling else { return true };
            let Some(other) = written.dated(rival, self.pivot) else { return false };
            self.seen.by_order[rival as usize].widen(Extent([other.moment.0; 2]));
            if other.moment != moment && self.seen.doubts.iter().all(|doubt| doubt.rival != rival) {
                self.seen.doubts.push(Doubt { rival, line, cell: cell.into() });
            }
            true
        });
        Some(moment)
    }

    fn unreadable(&self, cell: &str, numbers: LoneNumbers) -> Error {
        if let Err(two_readings) = numbers.read(cell)
            && looks_numeric(cell)
            && cell.contains(',')
        {
            return two_readings;
        }
        let time = quoted(cell);
        Error::new(match &self.format {
            _ if cell.is_empty() => "the time is missing, so the event has no place in its sequence".into(),
            _ if cell.starts_with("##") => {
                format!("the time is {time}, as a spreadsheet shows in too narrow a column; widen it and save again")
            }
            Some(format) => format!("the time {time} does not fit the format {}", quoted(&format.given)),
            None => format!(
                "the time {time} is no number or date in a spelling that is known and fits the whole column; give one, as in \
                 `date_format=%d.%m.%Y %H:%M`"
            ),
        })
    }

    /// Takes in what other cells of the column have shown.
    pub fn learn(&mut self, other: &Self) -> Result<()> {
        let before = self.fitting[0];
        self.fitting.retain(|spelling| other.fitting.contains(spelling));
        self.ticks = self.ticks.max(other.ticks);
        self.decimals = self.decimals.min(other.decimals);
        let Some(&spelling) = self.fitting.first() else {
            return Err(Error::new("some dates have the day first and some the month; spell them alike"));
        };
        if spelling != before {
            self.seen = Seen::default();
        }
        if spelling == other.fitting[0] {
            self.seen.merge(&other.seen);
        }
        Ok(())
    }

    /// Puts the change of century in the longest run of two-digit years that do not occur.
    pub fn settle_century(&mut self) -> Result<()> {
        let years: Vec<u32> = self.seen.short_years.iter().copied().collect();
        let years_before = |index: usize| (years[index] + 99 - years[(index + years.len() - 1) % years.len()]) % 100;
        let Some(widest) = (0..years.len()).max_by_key(|&index| years_before(index)) else { return Ok(()) };
        let usual = years.iter().position(|&year| year >= USUAL_PIVOT).unwrap_or(0);
        if years_before(usual) == years_before(widest) && years_before(usual) > 0 {
            self.pivot = USUAL_PIVOT;
        } else if years_before(widest) >= 50 {
            self.pivot = years[widest];
        } else {
            return Err(Error::new("the years have two digits, which leave their centuries open; write them in full"));
        }
        Ok(())
    }

    /// Fails if the whole column fits two orders of day, month and year that read it differently.
    pub fn check_order(&self) -> Result<()> {
        let Spelling::Dates(order) = self.fitting[0] else { return Ok(()) };
        let years = |order: Order| self.seen.by_order[order as usize].length() / (365 * DAY_SECONDS);
        let is_scattered = years(Order::YearMonthDay) > SCATTERED_YEARS.max(2 * years(order));
        let stands = |doubt: &&Doubt| {
            self.fitting.contains(&Spelling::Dates(doubt.rival))
                && !(doubt.rival == Order::YearMonthDay && is_scattered)
        };
        let Some(Doubt { rival, line, cell }) = self.seen.doubts.iter().find(stands) else { return Ok(()) };
        let (first, first_format) = suggestion(cell, order);
        let (second, second_format) = suggestion(cell, *rival);
        let message = format!(
            "{} may have the {first} or the {second} first, and no other date tells; use `date_format={first_format}` \
             or `date_format={second_format}`",
            quoted(cell),
        );
        Err(Error::at(*line, message))
    }

    /// What the times lack if they come round again, as times of day do.
    pub fn missing_part(&self) -> Option<&'static str> {
        match &self.format {
            Some(format) => (!format.has_year()).then_some("years"),
            None => (self.fitting[0] == Spelling::Elapsed && self.seen.elapsed.0[1] < DAY_SECONDS).then_some("dates"),
        }
    }

    /// Fails for such times, when some are out of order.
    pub fn refuse_coming_round(&self) -> Result<()> {
        let Some(part) = self.missing_part() else { return Ok(()) };
        Err(Error::new(format!(
            "the times have no {part} and now and then run backwards, so they may come round again; write them in \
             full, or give `time=` to keep the rows' order"
        )))
    }

    /// What the times were read as.
    pub fn describe(&self) -> String {
        let kind = match self.fitting[0] {
            Spelling::Whole | Spelling::Real => "numbers",
            Spelling::Season => "years that run into the next",
            Spelling::Elapsed => "times of day or durations",
            Spelling::Dates(order) if self.seen.by_order[order as usize].length() >= 0 => {
                &format!("dates with the {} first", suggestion("", order).0)
            }
            _ => "dates",
        };
        let years = self.seen.short_years.iter().map(|&short| dates::full_year(short, self.pivot));
        match years.clone().min().zip(years.max()) {
            Some((first, last)) if first < last => format!("{kind} from {first} to {last}"),
            Some((year, _)) => format!("{kind} in {year}"),
            None => kind.into(),
        }
    }
}

impl Seen {
    fn merge(&mut self, other: &Self) {
        for doubt in &other.doubts {
            if self.doubts.iter().all(|known| known.rival != doubt.rival) {
                self.doubts.push(doubt.clone());
            }
        }
        self.short_years.extend(&other.short_years);
        for (ours, &theirs) in self.by_order.iter_mut().zip(&other.by_order) {
            ours.widen(theirs);
        }
        self.elapsed.widen(other.elapsed);
    }
}

/// What comes first in an order, and the format that reads a cell in it.
fn suggestion(cell: &str, order: Order) -> (&'static str, String) {
    let mark = cell.chars().find(|letter| !letter.is_ascii_digit()).unwrap_or('/');
    let third = cell.split(|letter: char| !letter.is_ascii_digit()).nth(2).unwrap_or("");
    let year = if third.len() == 4 { "%Y" } else { "%y" };
    let has_half_days = cell.ends_with(['M', 'm']);
    let time = ["", " %H:%M", " %H:%M:%S"][cell.matches(':').count().min(2)];
    let time = if has_half_days { time.replace("%H", "%I") + " %p" } else { time.into() };
    match order {
        Order::DayMonthYear => ("day", format!("%d{mark}%m{mark}{year}{time}")),
        Order::MonthDayYear => ("month", format!("%m{mark}%d{mark}{year}{time}")),
        Order::YearMonthDay => ("year", format!("{year}{mark}%m{mark}%d{time}")),
    }
}
