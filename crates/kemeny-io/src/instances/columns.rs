//! Columns of numbers: weights, items and prices.

use kemeny::Fraction;
use kemeny::mcmc::{Proposal, Weights};

use super::named;
use crate::data::Header;
use crate::error::quoted;
use crate::table::{Numerals, Rows, Table, without_total};
use crate::{Error, Result, Source, TableOptions, read_labels, read_values};

/// The numbers in these columns, exactly.
pub fn read_columns<const N: usize>(
    source: &Source,
    names: [&str; N],
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<[Vec<Fraction>; N]> {
    named(source, || {
        let pieces = Table::open(source, options)?.load()?;
        let header = Header::with(&pieces[0], &names).unwrap_or_else(|| Header::first_full(&pieces[0]));
        let columns: Vec<usize> = names.iter().map(|name| header.find(name)).collect::<Result<_>>()?;
        let mut rows = Vec::new();
        for row in pieces.iter().flat_map(Rows::iter) {
            rows.extend(header.is_data(&row, columns[0]).map_err(|error| error.on_line(row.line))?.then_some(row));
        }
        notices.extend(header.notice());
        without_total(&mut rows, &columns, notices);
        let holds_number = |line, column| line > header.line && columns.contains(&column);
        let mut numerals = Numerals::settle(&pieces, options.decimal, holds_number)?;
        let mut numbers = names.map(|_| Vec::new());
        for row in rows {
            for (&column, numbers) in columns.iter().zip(&mut numbers) {
                let name = &header.names[column];
                let cell = row.get(column);
                let fault = |fault| Error::at(row.line, format!("the {name}, {}, {fault}", quoted(cell)));
                numbers.push(numerals.read(cell).map_err(fault)?);
            }
        }
        Ok(numbers)
    })
}

/// Reads weighted states from two columns, state and weight.
pub fn read_weights(
    source: &Source,
    proposal: &Proposal,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<Weights> {
    let states = read_labels(std::slice::from_ref(source), options, notices)?;
    let weights: Vec<_> = read_values(source, &states, options)?.into_iter().flatten().collect();
    Ok(Weights::new(&states, &weights, proposal)?)
}
