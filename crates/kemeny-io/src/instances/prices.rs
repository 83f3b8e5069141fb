//! Past prices, in the order of their dates.

use kemeny::Fraction;

use super::columns::numbers;
use super::named;
use crate::data::{Header, TimeColumns, Times};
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

        let time = TimeColumns::find(&header, rows.first().copied(), &columns.time, &[price], |_| true)?;
        let mut roles = vec![(Role::Price, price)];
        roles.extend(time.into_iter().flat_map(TimeColumns::roles));
        header.assign(&roles, &mut account);
        match time {
            Some(time) => sort(&mut rows, time, Times::new(columns.date_format.as_deref()), &mut account)?,
            None => account.assume("The prices are taken to be oldest first.".into()),
        }
        let [prices] = numbers(&pieces, &header, &rows, [price], options)?;
        Ok((prices, account))
    })
}

fn sort(rows: &mut Vec<Row>, columns: TimeColumns, mut reader: Times, account: &mut Account) -> Result<()> {
    let cells: Vec<String> = rows.iter().map(|row| columns.read(row, &mut String::new()).into()).collect();
    let cells: Vec<(usize, &str)> = rows.iter().zip(&cells).map(|(row, cell)| (row.line, cell.as_str())).collect();
    let times = reader.read_all(&cells, LoneNumbers::new(None))?;
    account.times = Some(reader.describe());
    // Dates that are in order as they stand need no more exact reading.
    if times.is_sorted_by(|a, b| a < b) {
        return Ok(());
    }
    if !times.is_sorted_by(|a, b| a > b) {
        reader.check_order()?;
        reader.refuse_coming_round()?;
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
