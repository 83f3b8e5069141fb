//! Times of day and durations, as the time since a start.

use super::dates::{Moment, digits, nanoseconds, take_digits, time_of_day};

/// `9:05 PM`, `36:00:00`, pandas' `1 days 12:00:00`, or ISO 8601's `PT129600S`.
pub(super) fn elapsed(cell: &str) -> Option<Moment> {
    if let Some(moment) = time_of_day(cell) {
        return Some(moment);
    }
    let length = if cell.trim_start_matches('-').starts_with('P') { iso_length(cell)? } else { days_and_hours(cell)? };
    Some((length.div_euclid(SECOND).try_into().ok()?, length.rem_euclid(SECOND) as u32))
}

/// A second in nanoseconds, which the lengths below are in.
const SECOND: i128 = 1_000_000_000;

fn iso_length(cell: &str) -> Option<i128> {
    let span: jiff::Span = cell.parse().ok()?;
    Some(span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?.as_nanos())
}

/// A minus before the days is theirs alone, as Python writes it: `-1 days +23:00:00` is an hour before the start.
fn days_and_hours(cell: &str) -> Option<i128> {
    let Some((days, rest)) = cell.split_once(" day") else {
        return cell.strip_prefix('-').map_or_else(|| hours(cell), |length| Some(-hours(length)?));
    };
    let rest = rest.trim_start_matches(['s', ',', ' ', '+']);
    let within_day = if rest.is_empty() { 0 } else { hours(rest)? };
    Some(i128::from(days.parse::<i32>().ok()?) * 86_400 * SECOND + within_day)
}

/// Any number of hours, and then minutes and seconds.
fn hours(mut text: &str) -> Option<i128> {
    let mut seconds = i128::from(digits(take_digits(&mut text))?);
    for _ in 0..2 {
        text = text.strip_prefix(':')?;
        seconds = 60 * seconds + i128::from(digits(take_digits(&mut text)).filter(|&part| part < 60)?);
    }
    let fraction = if text.is_empty() { 0 } else { nanoseconds(text.strip_prefix(['.', ','])?.as_bytes())? };
    Some(seconds * SECOND + i128::from(fraction))
}
