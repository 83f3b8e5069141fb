//! Rasch's model: a person answers an item rightly with the chance logistic(ability − difficulty).
//!
//! The model is from Rasch (1960), and its fit by conditional likelihood from Andersen (1970).

use std::collections::BTreeMap;

use super::BinaryTable;
use crate::error::invalid;
use crate::random::{stream, uniform};
use crate::{Error, Result, Scalar, Settings, States, Wide};

const MAX_ITEMS: usize = 300;
const MAX_ROUNDS: u32 = 200;
/// The fit has converged once no difficulty moves by this much in a round.
const SETTLED_STEP: f64 = 1e-10;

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

/// The items' difficulties, as [`fit`] estimates them.
#[derive(Debug)]
pub struct Difficulties {
    /// The difficulties that are likeliest given each person's score. They add up to 0.
    pub difficulty: Vec<f64>,
    /// Each difficulty's standard error, from the curvature of the conditional likelihood.
    pub standard_error: Vec<f64>,
}

/// How many people had each score on each set of items. Those who got all or none right say nothing of the items.
type People = BTreeMap<(Vec<usize>, usize), f64>;

/// Fits the items' difficulties by conditional likelihood. `answered` marks the cells that hold an answer, unless all do.
///
/// # Errors
/// If `answered` or `items` does not fit the table, there are too many items, the answers do not link all the items, or
/// the difficulties do not settle.
pub fn fit(
    table: &BinaryTable,
    answered: Option<&BinaryTable>,
    items: &States,
    settings: &Settings,
) -> Result<Difficulties> {
    let size = table.columns;
    if size > MAX_ITEMS {
        return Err(Error::Limit(format!("difficulties are fitted for at most {MAX_ITEMS} items")));
    }
    if answered.is_some_and(|answered| answered.shape() != table.shape()) {
        invalid!("the table of what was answered must have the shape of the answers");
    }
    if items.len() != size {
        invalid!("there are {size} items, but {} names", items.len());
    }
    let is_answered = |person, item| answered.is_none_or(|answered| answered.get(person, item));
    let right =
        BinaryTable::new(table.rows, size, |person, item| is_answered(person, item) && table.get(person, item))?;
    let wrong =
        BinaryTable::new(table.rows, size, |person, item| is_answered(person, item) && !table.get(person, item))?;
    check_linked(&right.transposed(), &wrong.transposed(), items)?;

    let mut people = People::new();
    let mut successes = vec![0.0; size];
    for (person, score) in right.row_sums().into_iter().enumerate() {
        let items: Vec<usize> = (0..size).filter(|&item| is_answered(person, item)).collect();
        if (1..items.len()).contains(&score) {
            for &item in &items {
                successes[item] += f64::from(right.get(person, item));
            }
            *people.entry((items, score)).or_default() += 1.0;
        }
    }

    // Newton's method. Adding 1 to every entry of the information fixes the sum of the difficulties.
    let mut difficulty = vec![0.0; size];
    for round in 0..MAX_ROUNDS {
        settings.progress("fitting", f64::from(round) / f64::from(MAX_ROUNDS))?;
        let ease: Vec<f64> = difficulty.iter().map(|&difficulty| f64::exp(-difficulty)).collect();
        let mut excess: Vec<f64> = successes.iter().map(|successes| -successes).collect();
        for ((items, score), count) in &people {
            for (&item, chance) in items.iter().zip(chances(items, *score, &ease)) {
                excess[item] += count * chance;
            }
        }
        let inverse = inverted(information(&people, &ease, 1.0));
        let steps: Vec<f64> = inverse.iter().map(|row| row.iter().zip(&excess).map(|(a, b)| a * b).sum()).collect();
        let longest = steps.iter().fold(0.0, |longest: f64, step| longest.max(step.abs()));
        for (difficulty, step) in difficulty.iter_mut().zip(steps) {
            *difficulty += step / longest.max(1.0);
        }
        if longest < SETTLED_STEP && difficulty.iter().all(|difficulty| difficulty.is_finite()) {
            let mean = f64::sum(difficulty.iter().copied()) / size as f64;
            return Ok(Difficulties {
                difficulty: difficulty.iter().map(|difficulty| difficulty - mean).collect(),
                standard_error: (0..size)
                    .map(|item| (inverse[item][item] - 1.0 / (size * size) as f64).sqrt())
                    .collect(),
            });
        }
    }
    Err(Error::Limit(format!("the difficulties did not settle in {MAX_ROUNDS} rounds")))
}

/// Given the people who got each item right, and those who got it wrong.
fn check_linked(right: &BinaryTable, wrong: &BinaryTable, items: &States) -> Result<()> {
    let beats = |a: usize, b: usize| right.row(a).iter().zip(wrong.row(b)).any(|(a, b)| a & b != 0);
    let beaten = |a: usize| (0..right.rows).filter(move |&b| beats(a, b)).map(|b| (b, ()));
    let graph = crate::chain::Matrix::from_rows((0..right.rows).map(beaten));
    let components = crate::structure::Components::new(graph.pattern(), |_| true, |_, _| ());
    if let Some(smallest) = components.iter().min_by_key(|component| component.len())
        && components.count() > 1
    {
        invalid!(
            "the difficulty of {} cannot be compared with the other items', since no one gets it right and another \
             wrong, or no one the reverse; leave it out",
            items.describe(&smallest.states().collect::<Vec<_>>())
        );
    }
    Ok(())
}

/// The chance that each of these items is right, given the score on them.
fn chances(items: &[usize], score: usize, ease: &[f64]) -> Vec<f64> {
    // Entry k of each list is the sum of the products of k eases, among the items before or after one.
    let with_item = |sums: &[Wide], item: usize| -> Vec<Wide> {
        let ease = Wide::from(ease[item]);
        (0..=score).map(|k| if k == 0 { Wide::ONE } else { sums[k] + sums[k - 1] * ease }).collect()
    };
    let mut none = vec![Wide::ZERO; score + 1];
    none[0] = Wide::ONE;
    let mut before = vec![none.clone()];
    for (index, &item) in items.iter().enumerate() {
        before.push(with_item(&before[index], item));
    }
    let total = before[items.len()][score];
    let mut after = none;
    let mut chances = vec![0.0; items.len()];
    for (index, &item) in items.iter().enumerate().rev() {
        let others = Wide::sum((0..score).map(|k| before[index][k] * after[score - 1 - k]));
        chances[index] = (others * ease[item].into() / total).to_f64();
        after = with_item(&after, item);
    }
    chances
}

/// The covariances of the items' successes given the scores, each plus `offset`.
fn information(people: &People, ease: &[f64], offset: f64) -> Vec<Vec<f64>> {
    // The chance that two items are both right is a divided difference, so equal eases are first moved slightly apart.
    let mut order: Vec<usize> = (0..ease.len()).collect();
    order.sort_by(|&a, &b| ease[a].total_cmp(&ease[b]));
    let mut ease = ease.to_vec();
    for &[lower, higher] in order.array_windows() {
        ease[higher] = ease[higher].max(ease[lower] * (1.0 + 1e-8));
    }
    let mut information = vec![vec![offset; ease.len()]; ease.len()];
    for ((items, score), count) in people {
        let chances = chances(items, *score, &ease);
        for (&a, p) in items.iter().zip(&chances) {
            for (&b, q) in items.iter().zip(&chances) {
                let both = if a == b { *p } else { (ease[a] * q - ease[b] * p) / (ease[a] - ease[b]) };
                information[a][b] += count * (both - p * q);
            }
        }
    }
    information
}

/// The inverse of a positive definite matrix, by Gauss and Jordan.
fn inverted(mut rows: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for at in 0..rows.len() {
        let pivot = std::mem::replace(&mut rows[at][at], 1.0);
        let pivot_row: Vec<f64> = rows[at].iter().map(|entry| entry / pivot).collect();
        for row in &mut rows {
            let factor = std::mem::take(&mut row[at]);
            for (entry, above) in row.iter_mut().zip(&pivot_row) {
                *entry -= factor * above;
            }
        }
        rows[at] = pivot_row;
    }
    rows
}
