//! Columns of numbers: weights, items and prices.

use kemeny::Fraction;

use super::named;
use crate::data::Header;
use crate::error::quoted;
use crate::table::{Numerals, Row, Rows, Table, without_total};
use crate::{Account, Error, Omission, Result, Source, TableOptions};

/// The numbers in these columns, exactly. Without a header, they are the first columns in this order.
pub fn read_columns<const N: usize>(
    source: &Source,
    names: [&str; N],
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<[Vec<Fraction>; N]> {
    named(source, || {
        let table = Table::open(source, options)?;
        let pieces = table.load()?;
        let header = Header::locate(&table, &pieces[0], &names, options)?;
        let mut columns = std::array::from_fn(|column| column);
        if !options.no_header {
            for (column, name) in columns.iter_mut().zip(names) {
                *column = header.find(name)?;
            }
        }
        let mut account = Account::default();
        let mut rows = header.body(&pieces, columns[0], &mut account)?;
        notices.extend(account.notices());
        without_total(&mut rows, &columns, notices);
        numbers(&pieces, &header, &rows, columns, options)
    })
}

/// Takes out a last row that holds the sums of these columns.
pub(super) fn drop_total(rows: &mut Vec<Row>, columns: &[usize], account: &mut Account) {
    without_total(rows, columns, &mut Vec::new());
    account.leave_out(Omission::Note, account.rows - rows.len() as u64);
    account.rows = rows.len() as u64;
}

pub(super) fn numbers<const N: usize>(
    pieces: &[Rows],
    header: &Header,
    rows: &[Row],
    columns: [usize; N],
    options: &TableOptions,
) -> Result<[Vec<Fraction>; N]> {
    let holds_number = |line, column| line > header.line && columns.contains(&column);
    let mut numerals = Numerals::settle(pieces, options.decimal, holds_number)?;
    let mut numbers = columns.map(|_| Vec::new());
    for row in rows {
        for (&column, numbers) in columns.iter().zip(&mut numbers) {
            let cell = row.get(column);
            let fault = |fault| Error::at(row.line, format!("the {}, {}, {fault}", header.name(column), quoted(cell)));
            numbers.push(numerals.read(cell).map_err(fault)?);
        }
    }
    Ok(numbers)
}
