//! The classic chains. Each is built in fractions if `exact`, and otherwise in floating point.

mod shuffles;

pub use shuffles::{Deck, DeckDistance, Shuffle};

use crate::error::invalid;
use crate::number::{binomial, check_chance, check_step};
use crate::{Chain, Draft, Edge, Entry, Error, Fraction, Result, Rules, Scalar, States, memory};

type Moves = Vec<(usize, Fraction)>;

fn ratio(above: usize, below: usize) -> Fraction {
    Fraction::from(above) / Fraction::from(below)
}

/// A chain from each state's weights, of which there are about `width`.
fn build(states: States, width: usize, exact: bool, row: impl Fn(usize) -> Result<Moves>) -> Result<Chain> {
    fn with<E: Entry>(states: States, row: impl Fn(usize) -> Result<Moves>) -> Result<Chain> {
        let mut edges = Vec::new();
        for from in 0..states.len() {
            for (to, weight) in row(from)?.into_iter().filter(|(_, weight)| !weight.is_zero()) {
                let weight = E::from_number(&weight.into()).filter(|weight| !weight.is_zero());
                let Some(weight) = weight else {
                    return Err(Error::Limit("a chance is below the range of floating point; use `exact`".into()));
                };
                edges.push(Edge::new(from, to, weight));
            }
        }
        normalized(Draft::from_edges(states, edges.iter().cloned())?)
    }
    let bytes_per_entry = if exact { 200.0 } else { 50.0 };
    let bytes = bytes_per_entry * states.len() as f64 * width as f64;
    memory::require(bytes, || format!("a model of {} states", states.len()))?;
    if exact { with::<Fraction>(states, row) } else { with::<f64>(states, row) }
}

fn normalized<E: Entry>(draft: Draft<E>) -> Result<Chain> {
    Ok(draft.build(&Rules { normalize: true, ..Rules::default() })?.chain)
}

fn check_size(size: usize, range: std::ops::RangeInclusive<usize>) -> Result<()> {
    if !range.contains(&size) {
        invalid!("the model's size is from {} to {}, not {size}", range.start(), range.end());
    }
    Ok(())
}

/// The chances of a step up and of a step down. What they leave is the chance of staying.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StepChances {
    /// The chance of going from k to k + 1.
    pub up: Fraction,
    /// The chance of going from k to k − 1.
    pub down: Fraction,
}

/// A walk on 0 to `size`, from each state's chances of a step up and down. A step off either end stays.
pub fn birth_death(size: usize, exact: bool, chances: impl Fn(usize) -> Result<StepChances>) -> Result<Chain> {
    check_size(size, 1..=States::MAX - 1)?;
    build(States::numbered(size + 1), 3, exact, |k| {
        let StepChances { up, down } = chances(k)?;
        let up = if k < size { up } else { Fraction::ZERO };
        let down = if k > 0 { down } else { Fraction::ZERO };
        let stay = check_step(k, &up, &down)?;
        Ok(vec![(k.saturating_sub(1), down), (k, stay), (k + 1, up)])
    })
}

/// A walk that always moves, up with the given chance, until it is at either end.
fn between_absorbing_ends(size: usize, exact: bool, up: impl Fn(usize) -> Fraction) -> Result<Chain> {
    birth_death(size, exact, |k| {
        Ok(if k % size == 0 { StepChances::default() } else { StepChances { up: up(k), down: Fraction::ONE - up(k) } })
    })
}

/// A gambler's fortune, which stops at 0 and at the goal.
pub fn gambler(goal: usize, up: &Fraction, exact: bool) -> Result<Chain> {
    check_chance("up", up)?;
    between_absorbing_ends(goal, exact, |_| up.clone())
}

/// Reid and Landau's radiation damage: from l, up with chance l/size and otherwise down.
pub fn reid_landau(size: usize, exact: bool) -> Result<Chain> {
    between_absorbing_ends(size, exact, |k| ratio(k, size))
}

/// A fair walk that holds at both ends.
pub fn diffusion(size: usize, exact: bool) -> Result<Chain> {
    birth_death(size, exact, |_| Ok(StepChances { up: ratio(1, 2), down: ratio(1, 2) }))
}

/// The balls in one of two urns, when one ball at a time changes sides.
pub fn ehrenfest(size: usize, exact: bool) -> Result<Chain> {
    birth_death(size, exact, |k| Ok(StepChances { up: ratio(size - k, size), down: ratio(k, size) }))
}

/// The different coupons collected.
pub fn coupons(size: usize, exact: bool) -> Result<Chain> {
    birth_death(size, exact, |k| Ok(StepChances { up: ratio(size - k, size), down: Fraction::ZERO }))
}

/// A child's genotype from a parent's, when the other allele is A with a chance that may depend on the parent's.
fn genotypes(exact: bool, mate: impl Fn(&Fraction) -> Fraction) -> Result<Chain> {
    build(States::labelled(["AA", "Aa", "aa"])?, 3, exact, |genotype| {
        let own = ratio(2 - genotype, 2);
        let both = &own * mate(&own);
        let neither = (Fraction::ONE - &own) * (Fraction::ONE - mate(&own));
        Ok(vec![(1, Fraction::ONE - &both - &neither), (0, both), (2, neither)])
    })
}

/// A plant that fertilises itself.
pub fn selfing(exact: bool) -> Result<Chain> {
    genotypes(exact, Fraction::clone)
}

/// A line of descent whose mates come from a population with this frequency of allele A.
pub fn random_mating(frequency: &Fraction, exact: bool) -> Result<Chain> {
    check_chance("frequency", frequency)?;
    genotypes(exact, |_| frequency.clone())
}

/// The copies of an allele of fitness 1 + `selection` among `size` genes. In floating point, jumps rarer than 1e-300
/// are left out.
pub fn wright_fisher(size: usize, selection: &Fraction, exact: bool) -> Result<Chain> {
    fn with<E: Entry>(size: usize, fitness: Fraction) -> Result<Chain> {
        let fitness = E::from_number(&fitness.into()).unwrap_or(E::ONE);
        let row =
            |k: usize| binomial(size, E::from_count(k as u64) * fitness.clone(), E::from_count((size - k) as u64));
        normalized(Draft::from_dense(States::numbered(size + 1), (0..=size).flat_map(row).collect())?)
    }
    check_size(size, 1..=if exact { 200 } else { 30_000 })?;
    if *selection <= -Fraction::ONE {
        invalid!("selection must be above -1, not {}", Scalar::to_f64(selection));
    }
    memory::require(24.0 * (size * size) as f64, || format!("a model of {size} states"))?;
    if exact { with::<Fraction>(size, selection + Fraction::ONE) } else { with::<f64>(size, selection + Fraction::ONE) }
}

/// A knight that takes any of its moves, on a board of so many files and ranks.
pub fn knight(size: usize, exact: bool) -> Result<Chain> {
    check_size(size, 4..=26)?;
    let squares =
        (0..size * size).map(|square| format!("{}{}", char::from(b'a' + (square / size) as u8), square % size + 1));
    let is_move = |from: usize, to: usize| (from / size).abs_diff(to / size) * (from % size).abs_diff(to % size) == 2;
    build(States::labelled(squares)?, 8, exact, |from| {
        Ok((0..size * size).filter(|&to| is_move(from, to)).map(|to| (to, Fraction::ONE)).collect())
    })
}

/// January days at Snoqualmie Falls, from the counts of 1948 to 1983 (Guttorp, 1995).
pub fn weather(exact: bool) -> Result<Chain> {
    let counts = [[186, 123], [128, 643]];
    build(States::labelled(["dry", "wet"])?, 2, exact, |from| {
        Ok(counts[from].into_iter().map(Fraction::from).enumerate().collect())
    })
}
