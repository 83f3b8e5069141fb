//! Rasch's model: a person answers an item rightly with the chance logistic(ability − difficulty).

use super::BinaryTable;
use crate::error::invalid;
use crate::random::{stream, uniform};
use crate::{Error, Result, Scalar, Settings, Wide};

const MAX_ITEMS: usize = 300;

/// A row of answers for each ability.
pub fn simulate(abilities: &[f64], difficulties: &[f64], seed: u64) -> Result<BinaryTable> {
    if !abilities.iter().chain(difficulties).all(|value| value.is_finite()) {
        invalid!("abilities and difficulties must be finite");
    }
    let random = &mut stream(seed, 0);
    BinaryTable::new(abilities.len(), difficulties.len(), |person, item| {
        uniform(random) * (1.0 + (difficulties[item] - abilities[person]).exp()) < 1.0
    })
}

/// The sums of the products of 0, 1, … of these numbers.
fn symmetric(numbers: impl Iterator<Item = f64>) -> Vec<Wide> {
    numbers.fold(vec![Wide::ONE], |mut sums, number| {
        sums.push(Wide::ZERO);
        (1..sums.len()).rev().for_each(|count| sums[count] = sums[count] + sums[count - 1] * number.into());
        sums
    })
}

/// The difficulties that are likeliest given each person's score. They add up to 0.
pub fn difficulties(table: &BinaryTable, settings: &Settings) -> Result<Vec<f64>> {
    let (items, scores, turned) = (table.columns, table.row_sums(), table.transposed());
    if items > MAX_ITEMS {
        return Err(Error::Limit(format!("difficulties are fitted for at most {MAX_ITEMS} items")));
    }
    let beats = |a: usize, b: usize| turned.row(a).iter().zip(turned.row(b)).any(|(a, b)| a & !b != 0);
    let graph =
        crate::chain::Matrix::from_rows((0..items).map(|a| (0..items).filter(move |&b| beats(a, b)).map(|b| (b, ()))));
    if crate::structure::Components::new(graph.pattern(), |_| true, |_, _| ()).count() > 1 {
        invalid!(
            "some items are never missed by anyone who gets one of the others right, so their difficulties are infinite"
        );
    }
    let (mut people, mut ease) = (vec![0.0; items + 1], vec![1.0; items]);
    scores.iter().for_each(|&score| people[score] += 1.0);
    let right: Vec<f64> = turned.row_sums().into_iter().map(|sum| sum as f64 - people[items]).collect();
    for round in 0..10_000 {
        let mut moved: f64 = 0.0;
        for item in 0..items {
            // With the others fixed, each score's chance of this item is e / (e + ratio).
            let others = symmetric((0..items).filter(|&other| other != item).map(|other| ease[other]));
            let chances = (1..items)
                .map(|score| (people[score], ease[item] / (ease[item] + (others[score] / others[score - 1]).to_f64())));
            let (expected, slope) = (
                f64::sum(chances.clone().map(|(count, chance)| count * chance)),
                f64::sum(chances.map(|(count, chance)| count * chance * (1.0 - chance))),
            );
            let step = ((right[item] - expected) / slope).clamp(-1.0, 1.0);
            (ease[item], moved) = (ease[item] * step.exp(), moved.max(step.abs()));
        }
        if moved < 1e-12 {
            let mean = ease.iter().map(|ease| ease.ln()).sum::<f64>() / items as f64;
            return Ok(ease.iter().map(|ease| mean - ease.ln()).collect());
        }
        settings.progress("fitting", f64::from(round) / 1e4)?;
    }
    Err(Error::Limit("the difficulties did not settle in 10,000 rounds".into()))
}
