//! The order in time of a wide table's columns, from their names.

use std::collections::BTreeMap;

use kemeny::fit::Clock;

use super::times::month_named;
use super::{Header, Times};
use crate::table::LoneNumbers;
use crate::{Account, Error, Result};

/// Waves such as w1, w10 and w2 go by their numbers, dates go by the calendar, and years that run backwards are turned
/// round.
pub(super) fn in_order_of_time(columns: Vec<usize>, header: &Header, account: &mut Account) -> Result<Vec<usize>> {
    let names: Vec<&str> = columns.iter().map(|&column| header.names[column].as_str()).collect();
    let doubt = |reason: &str| {
        let range = format!("{}:{}", names[0], names[names.len() - 1]);
        header.fault(format!("{reason}; give `columns={range}` if they are one series in order of time"))
    };
    let word = names.first().map_or("", |name| stem(name));
    let waves: Option<Vec<i64>> = names.iter().map(|name| name.strip_prefix(word)?.parse().ok()).collect();
    let times = match waves.filter(|_| word.starts_with(char::is_alphabetic)) {
        // Years in two digits may pass from 99 to 00.
        Some(waves) if waves.array_windows().any(|&pair| pair == [99, 0]) => None,
        Some(waves) if !names.is_sorted() && may_count_otherwise(&waves) => {
            return Err(doubt("the numbers in the columns' names go back"));
        }
        Some(waves) => Some(waves),
        None => dates_in(&names, header.line)?,
    };
    if times.is_none() {
        match names.iter().map(|name| month_and_number(name)).collect::<Option<Vec<_>>>() {
            Some(months) if months.array_windows().any(|&[month, next]| goes_back(month, next)) => {
                return Err(doubt("the months in the columns' names go back"));
            }
            None if are_several_series(&names) => return Err(doubt("the columns' names are those of several series")),
            _ => {}
        }
    }
    let Some(times) = times.filter(|times| !times.is_sorted()) else { return Ok(columns) };
    account.assume("The columns are put in the order of the times in their names.".into());
    let mut timed: Vec<(i64, usize)> = times.into_iter().zip(columns).collect();
    timed.sort_unstable();
    Ok(timed.into_iter().map(|(_, column)| column).collect())
}

/// Whether numbers count down, as in lag3, lag2 and lag1, or come round, as in Q3, Q4, Q1 and Q2.
fn may_count_otherwise(waves: &[i64]) -> bool {
    let falls = waves.array_windows().filter(|[wave, next]| next < wave).count();
    falls > 0 && (falls + 1 == waves.len() || (falls == 1 && waves.last() < waves.first()))
}

/// The times in some columns' names, if those settle the columns' order.
fn dates_in(names: &[&str], line: usize) -> Result<Option<Vec<i64>>> {
    let cells: Vec<(usize, &str)> = names.iter().map(|&name| (line, name)).collect();
    let mut reader = Times::new(None);
    let Ok(times) = reader.read_all(&cells, LoneNumbers::new(None)) else { return Ok(None) };
    if times.is_sorted() || times.is_sorted_by(|a, b| a > b) {
        return Ok(Some(times));
    }
    if reader.check_order().is_err() {
        return Err(Error::at(
            line,
            "the columns' dates may have the day or the month first; write them as 2024-01-31, or give \
             `columns=FIRST:LAST` if the columns are in order of time",
        ));
    }
    let are_dates = matches!(reader.clock(), Clock::Dates(_)) && reader.missing_part().is_none();
    Ok(are_dates.then_some(times))
}

/// A column's name without the number at its end, as `wave` of `wave12`.
pub(super) fn stem(name: &str) -> &str {
    name.trim_end_matches(char::is_numeric)
}

/// The month of a name such as `Mar` or `Mar-24`, and any number after it, which may be a day or a year.
fn month_and_number(name: &str) -> Option<(usize, Option<u32>)> {
    let word = stem(name).trim_end_matches(['-', ' ', '_', '.', '/']);
    Some((month_named(word)?, name[stem(name).len()..].parse().ok()))
}

fn goes_back((month, number): (usize, Option<u32>), (next_month, next_number): (usize, Option<u32>)) -> bool {
    if month == next_month { next_number < number } else { (next_month + 12 - month) % 12 > 6 }
}

/// Whether names such as job1, job2, health1 and health2 number several things alike.
fn are_several_series(names: &[&str]) -> bool {
    let mut numbers: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for name in names.iter().filter(|name| !stem(name).contains(char::is_numeric)) {
        numbers.entry(stem(name)).or_default().push(&name[stem(name).len()..]);
    }
    let series: Vec<_> = numbers.values().filter(|own| own.len() > 1).collect();
    series.array_windows().any(|[first, second]| first == second)
}
