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

/// How three numbers that are not led by a full year are meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
fn digits(bytes: &[u8]) -> Option<u32> {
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
fn take_digits<'a>(text: &mut &'a str) -> &'a [u8] {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    digits.as_bytes()
}

/// `9:05`, `09:05:30.25 PM` or `21:05:30+01:00`, in UTC.
fn time_of_day(mut text: &str) -> Option<Moment> {
    let mut hour = digits(take_digits(&mut text))?;
    let mut after = |marks: &[char]| {
        text.strip_prefix(marks).map(|rest| {
            text = rest;
            take_digits(&mut text)
        })
    };
    let minute = digits(after(&[':'])?)?;
    let second = after(&[':']).map_or(Some(0), digits)?;
    let fraction = after(&['.', ',']).map_or(&b"0"[..], |all| &all[..all.len().min(9)]);
    let nanoseconds = digits(fraction)? * 10u32.pow(9 - fraction.len() as u32);
    text = text.trim_start();
    for (mark, added) in [("am", 0), ("pm", 12), ("a.m.", 0), ("p.m.", 12)] {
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

/// Any other spelling: `31/1/24 9:05`, `Jan 31, 2024`, `2024-01`, `2024Q1`, `2024-W05` or a time alone.
pub(super) fn spelt(cell: &str, order: Order) -> Option<Moment> {
    let clock_at =
        cell.find(':').map(|colon| colon - cell[..colon].bytes().rev().take(2).take_while(u8::is_ascii_digit).count());
    let (date, time) = cell.split_at(clock_at.unwrap_or(cell.len()));
    let (seconds, nanoseconds) = if time.is_empty() { (0, 0) } else { time_of_day(time)? };
    let mut numbers = Vec::with_capacity(3);
    let mut month = None;
    let mut period = None;
    for token in date
        .as_bytes()
        .chunk_by(|a, b| (a.is_ascii_digit(), a.is_ascii_alphabetic()) == (b.is_ascii_digit(), b.is_ascii_alphabetic()))
    {
        if token[0].is_ascii_digit() {
            numbers.push((digits(token)?, token.len() == 4));
        } else if token[0].is_ascii_alphabetic() {
            match &*String::from_utf8_lossy(token).to_lowercase() {
                "t" | "st" | "nd" | "rd" | "th" | "at" | "of" => {}
                word @ ("q" | "w") => period = word.chars().next(),
                word if WEEKDAYS.iter().any(|name| word.starts_with(name)) => {}
                word => {
                    month = Some(1 + MONTHS.iter().position(|name| word.len() > 2 && name.starts_with(word))? as u32)
                }
            }
        }
    }
    let full = |(year, is_full): (u32, bool)| if is_full { year } else { year + if year < 69 { 2000 } else { 1900 } };
    let midnight = match (&numbers[..], month, period) {
        ([], None, None) if !time.is_empty() => 0,
        (&[(year, true), (part, false)] | &[(part, false), (year, true)], None, _) => match period {
            Some('w') => {
                let monday = ISOWeekDate::new(year as i16, part.try_into().ok()?, Weekday::Monday).ok()?.date();
                day(monday.year() as u32, monday.month() as u32, monday.day() as u32)?
            }
            Some(_) => day(year, part.checked_sub(1)?.checked_mul(3)? + 1, 1)?,
            None => day(year, part, 1)?,
        },
        (_, _, Some(_)) => return None,
        // `5-Jan` may be a day or a year.
        (&[year], Some(month), _) if year.0 > 31 => day(full(year), month, 1)?,
        (&[(year, true), (date, false)], Some(month), _) => day(year, month, date)?,
        (&[(date, false), year], Some(month), _) => day(full(year), month, date)?,
        (&[(year, true), (month, _), (date, _)], None, _) => day(year, month, date)?,
        (&[first, second, third], None, _) => match order {
            Order::DayMonthYear => day(full(third), second.0, first.0)?,
            Order::MonthDayYear => day(full(third), first.0, second.0)?,
            Order::YearMonthDay if third.1 || !date.contains('-') => return None,
            Order::YearMonthDay => day(full(first), second.0, third.0)?,
        },
        _ => return None,
    };
    Some((midnight + seconds, nanoseconds))
}

#[test]
fn days_are_counted_as_the_calendar_does() {
    for date in Date::constant(0, 1, 1).series(jiff::Span::new().days(13)) {
        let expected = date.duration_since(Date::constant(1970, 1, 1)).as_secs();
        assert_eq!(day(date.year() as u32, date.month() as u32, date.day() as u32), Some(expected));
    }
}
