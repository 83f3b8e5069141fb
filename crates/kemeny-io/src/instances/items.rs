//! The items of a knapsack.

use kemeny::mcmc::Knapsack;
use kemeny::{Entry, Fraction, Scalar};

use super::{named, read_columns};
use crate::error::quoted;
use crate::{Error, Result, Source, TableOptions};

/// Reads a knapsack from the columns weight and value, or from the usual text form: a line with the number of items and
/// the capacity, and then a value and a weight on each line. A `capacity` that is given takes the place of the file's.
pub fn read_knapsack(
    source: &Source,
    capacity: Option<&Fraction>,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<Knapsack> {
    let (weights, values, stated) = match named(source, || read_text_form(source, notices))? {
        Some(Listed { weights, values, capacity }) => (weights, values, Some(capacity)),
        None => {
            let [weights, values] = read_columns(source, ["weight", "value"], options, notices)?;
            (weights, values, None)
        }
    };
    if let Some((given, stated)) = capacity.zip(stated.as_ref())
        && given != stated
    {
        notices.push(format!("took {given} as the capacity, in place of the file's {stated}"));
    }
    let Some(capacity) = capacity.or(stated.as_ref()) else {
        return Err(Error::new("the file does not say how much a load may weigh; give `capacity`"));
    };
    Ok(Knapsack::new(&weights, values.iter().map(Scalar::to_f64).collect(), capacity)?)
}

struct Listed {
    weights: Vec<Fraction>,
    values: Vec<Fraction>,
    capacity: Fraction,
}

fn two_numbers(line: &str) -> Option<[Fraction; 2]> {
    let numbers: Option<Vec<Fraction>> = line.split_whitespace().map(|word| Fraction::parse(word).ok()).collect();
    numbers?.try_into().ok()
}

/// Nothing unless the file begins with a whole number and another number.
fn read_text_form(source: &Source, notices: &mut Vec<String>) -> Result<Option<Listed>> {
    let text = source.text()?;
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let Some([count, capacity]) = lines.next().and_then(|(_, line)| two_numbers(line)) else { return Ok(None) };
    let Ok(count) = count.to_string().parse::<usize>() else { return Ok(None) };
    let mut listed = Listed { weights: Vec::new(), values: Vec::new(), capacity };
    for (number, line) in lines.by_ref().take(count) {
        let [value, weight] = two_numbers(line)
            .ok_or_else(|| Error::at(number, format!("{} is not a value and a weight", quoted(line))))?;
        listed.values.push(value);
        listed.weights.push(weight);
    }
    // Some collections end each file with its solution.
    let is_solution = |line: &str| line.split_whitespace().filter(|word| ["0", "1"].contains(word)).count() == count;
    let mut rest: Vec<(usize, &str)> = lines.collect();
    if let Some((number, _)) = rest.pop_if(|(_, line)| count > 2 && is_solution(line)) {
        notices.push(format!("passed over line {number}, which looks like a solution"));
    }
    let more = rest.len();
    if listed.values.len() + more != count {
        return Err(Error::new(format!(
            "the first line promises {count} items, and {} lines follow; a table needs the header weight,value",
            listed.values.len() + more
        )));
    }
    Ok(Some(listed))
}
