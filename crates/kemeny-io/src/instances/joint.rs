//! A joint law as a plain table: a column for each variable, and one of probabilities or weights.

use std::collections::HashMap;

use kemeny::mcmc::{Factor, Variable};
use kemeny::{Fraction, Scalar, Wide, memory};

use super::factor_graph::Model;
use crate::data::Header;
use crate::error::quoted;
use crate::table::{Numerals, Row, Table, without_total};
use crate::{Account, Error, Result, Source, TableOptions, label};

/// What the column of weights may be called. Those that are probabilities should add up to 1.
const PROBABILITIES: [&str; 4] = ["probability", "prob", "p", "proportion"];
const WEIGHTS: [&str; 5] = ["weight", "count", "frequency", "freq", "n"];
/// The most combinations of values, all of which are held whether the table lists them or not.
const MOST_COMBINATIONS: f64 = (1u64 << 26) as f64;
const SUM_TOLERANCE: f64 = 1e-9;

pub(super) fn read(source: &Source, options: &TableOptions, notices: &mut Vec<String>) -> Result<Model> {
    let pieces = Table::open(source, options)?.load()?;
    let header = Header::first_full(&pieces[0]);
    let weight_column = weight_column(&header)?;
    let mut columns: Vec<usize> = (0..header.names.len()).filter(|&column| column != weight_column).collect();
    let mut account = Account::default();
    let mut rows = header.body(&pieces, weight_column, &mut account)?;
    notices.extend(account.notices());
    without_total(&mut rows, &[weight_column], notices);
    let row_numbers = rows.iter().map(|row| row.get(0));
    if header.names[0].is_empty() && crate::chain::counts_up(row_numbers) {
        notices.push("passed over the first column, which numbers the rows".into());
        columns.remove(0);
    }
    columns.retain(|&column| !header.names[column].is_empty() || rows.iter().any(|row| !row.get(column).is_empty()));
    if columns.is_empty() || rows.is_empty() {
        return Err(Error::new("a joint law needs a column for each variable, and a row for each combination"));
    }

    let mut variables = Vec::new();
    let mut places = vec![0; rows.len()];
    let mut combinations = 1.0;
    for &column in &columns {
        let variable = variable(&header, column, &rows, options)?;
        combinations *= variable.values.len() as f64;
        if combinations > MOST_COMBINATIONS {
            return Err(Error::new("the variables have more than 67 million combinations of values"));
        }
        let numbers: HashMap<&str, usize> = variable.values.iter().map(String::as_str).zip(0..).collect();
        for (place, row) in places.iter_mut().zip(&rows) {
            *place = *place * numbers.len() + numbers[&*label::of_cell(row.get(column))];
        }
        variables.push(variable);
    }

    memory::require(48.0 * combinations, || "the table of the joint law".into())?;
    let mut table = vec![Wide::ZERO; combinations as usize];
    let mut lines = HashMap::new();
    let holds_number = |line, column| line > header.line && column == weight_column;
    let mut numerals = Numerals::settle(&pieces, options.decimal, holds_number)?;
    let name = &header.names[weight_column];
    for (row, place) in rows.iter().zip(places) {
        if let Some(line) = lines.insert(place, row.line) {
            return Err(Error::at(row.line, format!("this combination of values is on line {line} too")));
        }
        let cell = row.get(weight_column);
        let fault = |fault: String| Error::at(row.line, format!("the {name}, {}, {fault}", quoted(cell)));
        let weight: Fraction = numerals.read(cell).map_err(|error| fault(error.to_string()))?;
        if weight < Fraction::ZERO {
            return Err(fault("is negative".into()));
        }
        table[place] = Wide::from(&weight);
    }
    let total = Wide::sum(table.iter().copied());
    if !PROBABILITIES.contains(&label::name(name).as_str()) {
        notices.push(format!("took the column {} as each row's weight, and the others as variables", quoted(name)));
    } else if (total.to_f64() - 1.0).abs() > SUM_TOLERANCE {
        notices.push(format!("the probabilities add up to {}, and are taken as weights", total.rounded(10)));
    }
    Ok(Model {
        sizes: variables.iter().map(|variable| variable.values.len()).collect(),
        factors: vec![Factor { variables: (0..variables.len()).collect(), table }],
        names: Some(variables),
    })
}

fn weight_column(header: &Header) -> Result<usize> {
    let holds_weights = |&column: &usize| {
        let name = label::name(&header.names[column]);
        PROBABILITIES.iter().chain(&WEIGHTS).any(|&known| known == name)
    };
    match (0..header.names.len()).filter(holds_weights).collect::<Vec<_>>()[..] {
        [column] => Ok(column),
        [] => Err(header.fault(
            "a UAI file begins with MARKOV or BAYES, and a table needs a column called probability or weight".into(),
        )),
        [first, second, ..] => Err(Error::at(
            header.line,
            format!(
                "both {} and {} could hold the weights; rename the one that is a variable",
                quoted(&header.names[first]),
                quoted(&header.names[second])
            ),
        )),
    }
}

/// A column's values: in rising order if all are numbers, and otherwise as they first appear.
fn variable(header: &Header, column: usize, rows: &[Row], options: &TableOptions) -> Result<Variable> {
    let name = &header.names[column];
    if name.is_empty() || header.names[..column].contains(name) {
        return Err(header.fault(format!("column {} needs a name of its own", column + 1)));
    }
    let mut seen = std::collections::HashSet::new();
    let mut spellings = HashMap::new();
    let mut values = Vec::new();
    for row in rows {
        let value = label::of_cell(row.get(column));
        if value.is_empty() {
            return Err(Error::at(row.line, format!("the row has no value of {}", quoted(name))));
        }
        if seen.insert(value.clone()) {
            let twin = spellings.insert(label::folded(&value), value.clone());
            if let Some(twin) = twin.filter(|_| label::is_word(&value) && !options.distinct_labels) {
                return Err(label::slip(&value, &twin).on_line(row.line));
            }
            values.push(value.into_owned());
        }
    }
    let number = |value: &String| value.parse::<f64>().unwrap_or(f64::NAN);
    if values.iter().all(|value| number(value).is_finite()) {
        values.sort_by(|a, b| number(a).total_cmp(&number(b)));
    }
    Ok(Variable { name: name.clone(), values })
}
