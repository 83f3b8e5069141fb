//! Past prices, in the order of their dates.

use kemeny::Fraction;

use super::columns::numbers;
use super::named;
use crate::data::{Header, TIME_NAMES, Times};
use crate::table::{LoneNumbers, Row, Table};
use crate::{Account, Error, Result, Role, Source, TableOptions};

/// Where a table has its prices and their dates. Columns are given by name or by number, from 1.
#[derive(Debug, Clone, Default)]
pub struct PriceColumns {
    /// The column of prices.
    pub price: String,
    /// The column of dates. Without one, it is the first that has dates; with an empty name, the rows are in order.
    pub time: Option<String>,
    /// A `strptime` format of the dates.
    pub date_format: Option<String>,
}

/// The prices, oldest first, and how they were read.
///
/// # Errors
/// If a price or a date cannot be read, or two prices have the same date.
pub fn read_prices(
    source: &Source,
    columns: &PriceColumns,
    options: &TableOptions,
) -> Result<(Vec<Fraction>, Account)> {
    named(source, || {
        let table = Table::open(source, options)?;
        let pieces = table.load()?;
        let mut header = Header::locate(&table, &pieces[0], &[&columns.price], options)?;
        let price = header.find(&columns.price)?;
        header.use_first_column();
        let mut account = table.account()?;
        let mut rows = header.body(&pieces, price, &mut account)?;
        super::columns::drop_total(&mut rows, &[price], &mut account);

        let has_dates = |&column: &usize| rows.first().is_some_and(|row| Times::is_date(row.get(column)));
        let usual = TIME_NAMES.into_iter().rev().find_map(|name| header.named(name));
        let time = match &columns.time {
            None => usual.or_else(|| (0..header.names.len()).filter(|&column| column != price).find(has_dates)),
            given => header.choose(given, None)?,
        };
        let mut roles = vec![(Role::Price, price)];
        roles.extend(time.map(|column| (Role::Time, column)));
        header.assign(&roles, &mut account);
        match time {
            Some(time) => {
                let clock = header.named("time").filter(|&clock| clock != time && columns.time.is_none());
                sort(&mut rows, time, clock, Times::new(columns.date_format.as_deref()), &mut account)?;
            }
            None => account.assume("The prices are taken to be oldest first.".into()),
        }
        let [prices] = numbers(&pieces, &header, &rows, [price], options)?;
        Ok((prices, account))
    })
}

/// `clock` is any column of times of day that go with the dates.
fn sort(
    rows: &mut Vec<Row>,
    column: usize,
    clock: Option<usize>,
    mut reader: Times,
    account: &mut Account,
) -> Result<()> {
    let joined = |row: &Row| format!("{} {}", row.get(column), clock.map_or("", |clock| row.get(clock)));
    let cells: Vec<String> = rows.iter().map(joined).collect();
    let cells: Vec<(usize, &str)> = rows.iter().zip(&cells).map(|(row, cell)| (row.line, cell.trim())).collect();
    let times = reader.read_all(&cells, LoneNumbers::new(None))?;
    // Dates that are in order as they stand need no more exact reading.
    if times.is_sorted_by(|a, b| a < b) {
        return Ok(());
    }
    if !times.is_sorted_by(|a, b| a > b) {
        reader.check_order()?;
    }
    let mut timed: Vec<(i64, Row)> = times.into_iter().zip(rows.iter().copied()).collect();
    timed.sort_by_key(|&(time, _)| time);
    if let Some([(_, first), (_, second)]) = timed.array_windows().find(|[a, b]| a.0 == b.0) {
        let message = format!(
            "line {} has this date too; give one price for each, or `time=` to keep the rows' order",
            first.line
        );
        return Err(Error::at(second.line, message));
    }
    account.assume("The rows were sorted by time.".into());
    *rows = timed.into_iter().map(|(_, row)| row).collect();
    Ok(())
}
