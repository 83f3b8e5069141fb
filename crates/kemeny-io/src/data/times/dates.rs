//! Dates in their usual spellings.

use jiff::civil::{Date, ISOWeekDate, Weekday};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const DAYS_TO_1970: i64 = 865_566;
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
/// Words that say nothing of a date's value.
const FILLERS: [&str; 14] = ["t", "st", "nd", "rd", "th", "at", "of", "г", "年", "月", "日", "년", "월", "일"];
/// Words that stand before a time of day, with the hours that they add.
const HALF_DAYS: [(&str, i64); 8] =
    [("πμ", 0), ("μμ", 12), ("오전", 0), ("오후", 12), ("上午", 0), ("下午", 12), ("午前", 0), ("午後", 12)];

/// How three numbers that are not led by a full year are meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) enum Order {
    DayMonthYear,
    MonthDayYear,
    YearMonthDay,
}

/// Seconds since 1970, and nanoseconds.
pub(super) type Moment = (i64, u32);

/// Midnight on a day. Asking jiff for each would take a twentieth of the time of reading a log.
#[inline(always)]
pub(super) fn day(year: u32, month: u32, day: u32) -> Option<i64> {
    if !(year < 10_000 && (1..=12).contains(&month) && (1..=28).contains(&day)) {
        Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    }
    // Years are counted from March of −400, so that a leap day comes last.
    let years = year + 400 - u32::from(month < 3);
    let months = (month + 9) % 12;
    let days = 365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day;
    Some(86_400 * (i64::from(days) - DAYS_TO_1970))
}

#[inline]
pub(super) fn digits(bytes: &[u8]) -> Option<u32> {
    let add = |sum: u32, byte: &u8| byte.is_ascii_digit().then(|| 10 * sum + u32::from(byte - b'0'));
    (1..=9).contains(&bytes.len()).then(|| bytes.iter().try_fold(0, add))?
}

/// `2024-01-31`, with any time after it.
#[inline]
pub(super) fn iso(cell: &str) -> Option<Moment> {
    let [y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1, ref rest @ ..] = *cell.as_bytes() else { return None };
    let midnight = day(digits(&[y0, y1, y2, y3])?, digits(&[m0, m1])?, digits(&[d0, d1])?)?;
    let (seconds, nanoseconds) = match *rest {
        [] => (0, 0),
        [b'T' | b' ', h0, h1, b':', m0, m1, b':', s0, s1] | [b'T' | b' ', h0, h1, b':', m0, m1, b':', s0, s1, b'Z'] => {
            (clock(digits(&[h0, h1])?, digits(&[m0, m1])?, digits(&[s0, s1])?)?, 0)
        }
        [b'T' | b' ', ..] => time_of_day(&cell[11..])?,
        _ => return None,
    };
    Some((midnight + seconds, nanoseconds))
}

fn clock(hour: u32, minute: u32, second: u32) -> Option<i64> {
    (hour <= 24 && minute < 60 && second <= 60).then(|| i64::from(3600 * hour + 60 * minute + second))
}

/// Takes the digits off the front.
pub(super) fn take_digits<'a>(text: &mut &'a str) -> &'a [u8] {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    digits.as_bytes()
}

/// The decimals of a second.
#[inline]
pub(super) fn nanoseconds(decimals: &[u8]) -> Option<u32> {
    let decimals = &decimals[..decimals.len().min(9)];
    Some(digits(decimals)? * 10u32.pow(9 - decimals.len() as u32))
}

/// `9:05`, `09:05:30.25 PM` or `21:05:30+01:00`, in UTC.
pub(super) fn time_of_day(mut text: &str) -> Option<Moment> {
    let mut hour = digits(take_digits(&mut text))?;
    let mut after = |marks: &[char]| {
        text.strip_prefix(marks).map(|rest| {
            text = rest;
            take_digits(&mut text)
        })
    };
    let minute = digits(after(&[':'])?)?;
    let second = after(&[':']).map_or(Some(0), digits)?;
    let nanoseconds = after(&['.', ',']).map_or(Some(0), nanoseconds)?;
    text = text.trim_start();
    for (mark, added) in [("am", 0), ("pm", 12), ("a.m.", 0), ("p.m.", 12), ("a. m.", 0), ("p. m.", 12)] {
        if text.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark)) && hour <= 12 {
            hour = hour % 12 + added;
            text = text[mark.len()..].trim_start();
        }
    }
    let zone = ["Z", "z", "UTC", "GMT"]
        .iter()
        .fold(text, |text, name| text.trim_start_matches(name).trim_end_matches(name))
        .trim_end();
    let offset = match *zone.as_bytes() {
        [] => 0,
        [sign @ (b'+' | b'-'), h0, h1, ref minutes @ ..] => {
            let minutes = if minutes.is_empty() { 0 } else { digits(minutes.strip_prefix(b":").unwrap_or(minutes))? };
            clock(digits(&[h0, h1])?, minutes, 0)? * if sign == b'-' { -1 } else { 1 }
        }
        _ => return None,
    };
    Some((clock(hour, minute, second)? - offset, nanoseconds))
}

/// Midnight on a date of the calendar.
pub(super) fn midnight(date: Date) -> Option<i64> {
    day(date.year().try_into().ok()?, date.month() as u32, date.day() as u32)
}

/// A year that is written in two digits. Those from `pivot` on are in the 1900s.
pub(super) fn full_year(short: u32, pivot: u32) -> u32 {
    short + if short < pivot { 2000 } else { 1900 }
}

/// A number in a date.
#[derive(Clone, Copy, Default)]
struct Field {
    value: u32,
    is_full_year: bool,
}

/// The parts of a date in any other spelling, such as `31/1/24 9:05`, `Jan 31, 2024`, `2024/01`, `2024Q1` or `2024-W05`.
#[derive(Default)]
pub(super) struct Written {
    fields: [Field; 3],
    field_count: usize,
    month: Option<u32>,
    period: Option<Period>,
    time: Moment,
}

#[derive(Clone, Copy)]
enum Period {
    Quarter,
    Week,
}

/// What a date is, if its numbers are in some order.
pub(super) struct Dated {
    pub moment: Moment,
    /// The year, if it is written in two digits.
    pub short_year: Option<u32>,
}

impl Written {
    /// Nothing if the cell has a word that is not known, since that may change the time.
    pub fn parse(cell: &str) -> Option<Self> {
        let hour_digits = |colon: usize| cell[..colon].bytes().rev().take(2).take_while(u8::is_ascii_digit).count();
        let (mut date, time) = cell.split_at(cell.find(':').map_or(cell.len(), |colon| colon - hour_digits(colon)));
        let mut written = Self::default();
        if !time.is_empty() {
            written.time = time_of_day(time)?;
        }
        loop {
            date = date.trim_start_matches(|letter: char| !letter.is_alphanumeric());
            if date.is_empty() {
                return Some(written);
            }
            let number = take_digits(&mut date);
            if number.is_empty() {
                let (word, rest) =
                    date.split_at(date.find(|letter: char| !letter.is_alphabetic()).unwrap_or(date.len()));
                written.take_word(word)?;
                date = rest;
            } else {
                *written.fields.get_mut(written.field_count)? =
                    Field { value: digits(number)?, is_full_year: number.len() == 4 };
                written.field_count += 1;
            }
        }
    }

    fn take_word(&mut self, word: &str) -> Option<()> {
        const HALF_DAY: i64 = 12 * 3600;
        let is = |known: &str| word.eq_ignore_ascii_case(known);
        if let Some(month) = month_named(word) {
            self.month = Some(month as u32 + 1);
        } else if let Some((_, hours)) = HALF_DAYS.iter().find(|(name, _)| is(name)) {
            self.time.0 = self.time.0 % HALF_DAY + 3600 * hours;
        } else if is("q") {
            self.period = Some(Period::Quarter);
        } else if is("w") {
            self.period = Some(Period::Week);
        } else if !FILLERS.into_iter().any(is) && !WEEKDAYS.iter().any(|name| begins(word, name)) {
            return None;
        }
        Some(())
    }

    /// Whether the order of the numbers is open, as in `01/02/03`.
    pub fn needs_order(&self) -> bool {
        self.field_count == 3 && !self.fields[0].is_full_year
    }

    pub fn dated(&self, order: Order, pivot: u32) -> Option<Dated> {
        let (year, month, date) = match (&self.fields[..self.field_count], self.month, self.period) {
            (&[first, second], None, period) if first.is_full_year != second.is_full_year => {
                let (year, part) = if first.is_full_year { (first, second.value) } else { (second, first.value) };
                match period {
                    Some(Period::Week) => return self.in_week(year.value, part),
                    Some(Period::Quarter) => (year, part.checked_sub(1)?.checked_mul(3)? + 1, 1),
                    None => (year, part, 1),
                }
            }
            (_, _, Some(_)) => return None,
            // `5-Jan` may be a day or a year.
            (&[year], Some(month), _) if year.value > 31 => (year, month, 1),
            (&[year, date], Some(month), _) if year.is_full_year => (year, month, date.value),
            (&[date, year], Some(month), _) => (year, month, date.value),
            (&[first, second, third], None, _) => match order {
                _ if first.is_full_year => (first, second.value, third.value),
                Order::DayMonthYear => (third, second.value, first.value),
                Order::MonthDayYear => (third, first.value, second.value),
                Order::YearMonthDay => (first, second.value, third.value),
            },
            _ => return None,
        };
        if !year.is_full_year && year.value > 99 {
            return None;
        }
        let short_year = (!year.is_full_year).then_some(year.value);
        let midnight = day(short_year.map_or(year.value, |short| full_year(short, pivot)), month, date)?;
        Some(Dated { moment: (midnight + self.time.0, self.time.1), short_year })
    }

    fn in_week(&self, year: u32, week: u32) -> Option<Dated> {
        let monday = ISOWeekDate::new(year as i16, week.try_into().ok()?, Weekday::Monday).ok()?.date();
        Some(Dated { moment: (midnight(monday)? + self.time.0, self.time.1), short_year: None })
    }
}

/// `20240131` or `202401`.
#[inline]
pub(super) fn compact(cell: &str) -> Option<Moment> {
    let number = digits(cell.as_bytes())?;
    let number = if cell.len() == 6 { 100 * number + 1 } else { number };
    if !(18_000_000..22_000_000).contains(&number) {
        return None;
    }
    Some((day(number / 10_000, number / 100 % 100, number % 100)?, 0))
}

/// `01.2024`, which is not meant as a number.
pub(super) fn dotted_month(cell: &str) -> Option<Moment> {
    let (month, year) = cell.split_once('.')?;
    let year = digits(year.as_bytes()).filter(|year| (1900..2100).contains(year))?;
    Some((day(year, digits(month.as_bytes())?, 1)?, 0))
}

/// `2024.9` or `2024.10`, which is not meant as a number either.
pub(super) fn month_after_dot(cell: &str) -> Option<Moment> {
    let (year, month) = cell.split_once('.').filter(|(_, month)| !month.starts_with('0'))?;
    let year = digits(year.as_bytes()).filter(|year| (1900..2100).contains(year))?;
    Some((day(year, digits(month.as_bytes())?, 1)?, 0))
}

fn begins(whole: &str, start: &str) -> bool {
    whole.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
}

/// The month, from 0, whose name a word begins.
pub(crate) fn month_named(word: &str) -> Option<usize> {
    MONTHS.iter().position(|name| word.len() > 2 && begins(name, word))
}

/// A year that runs into the next, as in `2010/11` or `2010-2011`.
pub(super) fn season(cell: &str) -> Option<Moment> {
    let (first, second) = cell.split_once(['/', '-', '–'])?;
    let year = digits(first.as_bytes()).filter(|_| first.len() == 4)?;
    let next = if second.len() == 2 { (year + 1) % 100 } else { year + 1 };
    (digits(second.as_bytes())? == next).then_some((day(year, 1, 1)?, 0))
}

#[test]
fn days_are_counted_as_the_calendar_does() {
    for date in Date::constant(0, 1, 1).series(jiff::Span::new().days(13)) {
        let expected = date.duration_since(Date::constant(1970, 1, 1)).as_secs();
        assert_eq!(day(date.year() as u32, date.month() as u32, date.day() as u32), Some(expected));
    }
}
