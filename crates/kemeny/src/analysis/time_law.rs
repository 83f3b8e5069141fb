//! The law of a passage time, and its quantiles.

use dashu_int::UBig;

use super::Start;
use super::passage_time::{Fate, PassageTime};
use super::powers::{self, Evolve, MAX_COST, PATIENCE, check_growth, product_cost, step_cost};
use crate::chain::Matrix;
use crate::error::invalid;
use crate::{Edge, Error, Fraction, Number, Result, Scalar, memory};

/// The longest law that is listed.
const MAX_LENGTH: usize = 10_000_000;
/// Beyond 2^900 steps, underflow in the powers could matter.
const MAX_DOUBLINGS: u32 = 900;
/// In floating point a chance this close to the level has reached it, so that rounding does not decide a tie.
const TIE: f64 = 4e-15;
/// A level this close to the chance of ever hitting may lie on either side of it.
const UNDECIDED: f64 = 1e-13;
/// In floating point a level must be this far from 0 and 1, or underflow could decide the quantile.
const LEAST_LEVEL: f64 = 1e-290;

/// The chain stopped at its first hit or once it can no longer hit.
struct Stopped<E> {
    /// On the live states that the start leads to, then [`Self::hit`], then one state for a miss.
    matrix: Matrix<E>,
    law: Vec<E>,
    hit: usize,
}

impl<E: Evolve> Stopped<E> {
    fn new(time: &PassageTime<E>, start: &Start) -> Result<Self> {
        let mut is_reached = vec![false; time.fates.len()];
        let mut open = Vec::new();
        open.extend(time.origins::<E>(start)?.iter().map(|(origin, _)| *origin));
        while let Some(state) = open.pop() {
            if time.fates[state].is_live() && !std::mem::replace(&mut is_reached[state], true) {
                open.extend(time.solver.matrix().row(state).map(|(to, _)| to).filter(|&to| !is_reached[to]));
            }
        }
        let live = || (0..time.fates.len()).filter(|&state| is_reached[state]);
        let hit = live().count();
        let mut index: Vec<usize> = time.fates.iter().map(|&fate| hit + usize::from(fate != Fate::Target)).collect();
        for (position, state) in live().enumerate() {
            index[state] = position;
        }
        let matrix = time.solver.matrix();
        let index = &index;
        let moves = live().flat_map(|from| {
            matrix.row(from).map(move |(to, chance)| Edge::new(index[from], index[to], chance.clone()))
        });
        let stays = [hit, hit + 1].map(|end| Edge::new(end, end, E::ONE));
        let mut law = vec![E::ZERO; hit + 2];
        for (origin, weight) in time.origins(start)? {
            law[index[origin]] += weight;
        }
        Ok(Self { matrix: Matrix::from_edges(hit + 2, moves.chain(stays)), law, hit })
    }
}

pub(super) fn check_length(length: usize, what: &str) -> Result<()> {
    if length > MAX_LENGTH {
        return Err(Error::Limit(format!("{what} is listed for at most {MAX_LENGTH} values, not {length}")));
    }
    memory::require_list(length, what)
}

/// Each time that a law of fractions has doubled in length, fails unless there is room for it to double again.
pub(super) fn require_fractions(law: &[Number], last: usize) -> Result<()> {
    if !law.len().is_power_of_two() || !matches!(law[0], Number::Exact(_)) {
        return Ok(());
    }
    let bits = |chance: &Number| if let Number::Exact(chance) = chance { Scalar::bits(&**chance) } else { 0 };
    // A fraction has two parts, and by then each may be twice as long.
    let bytes_each = 100.0 + law.iter().map(bits).max().unwrap_or(0) as f64 / 2.0;
    let coming = law.len().min(last + 1 - law.len());
    memory::require(bytes_each * coming as f64, || format!("listing a law of fractions past {} values", law.len()))
}

/// Fails if a law of fractions, listed so far, would grow too long by entry `last`.
pub(super) fn check_fractions(law: &[Number], last: usize) -> Result<()> {
    match law.last() {
        Some(Number::Exact(chance)) => check_growth(std::slice::from_ref(&**chance), law.len() as f64, last as f64),
        _ => Ok(()),
    }
}

pub(super) fn first_passage<E: Evolve>(time: &PassageTime<E>, start: &Start, horizon: usize) -> Result<Vec<Number>> {
    check_length(horizon, "the first-passage law")?;
    let Stopped { matrix, mut law, hit } = Stopped::new(time, start)?;
    if step_cost(&matrix) * horizon as f64 > MAX_COST {
        return Err(Error::Limit(format!(
            "a horizon of {horizon} on {hit} states is past the limit of 1e12 operations"
        )));
    }
    let mut chances = Vec::with_capacity(horizon + 1);
    loop {
        chances.push(std::mem::replace(&mut law[hit], E::ZERO).to_number());
        if chances.len() > horizon {
            return Ok(chances);
        }
        check_growth(&law, chances.len() as f64, horizon as f64)?;
        require_fractions(&chances, horizon)?;
        time.solver.settings().progress("stepping", chances.len() as f64 / horizon as f64)?;
        law = E::step(&matrix, &law);
    }
}

pub(super) fn quantile<E: Evolve>(time: &PassageTime<E>, start: &Start, level: &Number) -> Result<Number> {
    let Some(level) = Fraction::from_number(level).filter(|level| (Fraction::ZERO..=Fraction::ONE).contains(level))
    else {
        invalid!("a quantile is a level from 0 to 1, not {}", level.to_f64());
    };
    let as_steps = |steps: UBig| {
        if E::EXACT { Fraction::from(steps).into() } else { Number::Float((&Fraction::from(steps)).into()) }
    };
    let origins = time.origins(start)?;
    if level.is_zero() {
        return Ok(as_steps(UBig::ZERO));
    }
    // Near 1 the level is held against the chance of no hit yet, which keeps its digits.
    let is_high = Scalar::to_f64(&level) > 0.5;
    let threshold = if is_high { Fraction::ONE - &level } else { level }.into();
    let threshold = E::Value::from_number(&threshold).expect("a fraction is finite");
    let compare = |hit: E::Value, rest: E::Value| {
        let (ours, needed) = if is_high { (threshold.clone(), rest) } else { (hit, threshold.clone()) };
        let is_tie = !E::EXACT && !needed.is_zero() && ((ours.clone() / needed.clone()).to_f64() - 1.0).abs() <= TIE;
        if is_tie { Some(std::cmp::Ordering::Equal) } else { ours.partial_cmp(&needed) }
    };
    let miss = super::passage_time::average(&origins, &time.miss()?);
    let chance = time.probability_from(&origins)?;
    let ours = if is_high { &miss } else { &chance };
    let error = UNDECIDED.max(2.0 * time.solver.bound());
    if !E::EXACT && !threshold.is_zero() {
        if threshold.to_f64() < LEAST_LEVEL {
            return Err(Error::Limit("a level within 1e-290 of 0 or 1 needs `exact`".into()));
        }
        let is_near = ((ours.clone() / threshold.clone()).to_f64() - 1.0).abs() <= error;
        if is_near && (error > UNDECIDED || longest_time(time, &origins).is_none()) {
            invalid!(
                "the level equals the chance of ever hitting to within rounding, so only `exact` can tell whether it is reached"
            );
        }
    }
    match compare(chance, miss) {
        Some(std::cmp::Ordering::Greater) => {}
        Some(std::cmp::Ordering::Equal) => {
            return Ok(longest_time(time, &origins).map_or(Number::Infinite, |steps| as_steps(steps.into())));
        }
        _ => return Ok(Number::Infinite),
    }
    let stopped = Stopped::new(time, start)?;
    let is_reached = |law: &[E]| {
        let rest = E::sum(law[..stopped.hit].iter().cloned()) + law[stopped.hit + 1].clone();
        compare(law[stopped.hit].value(), rest.value()).is_some_and(|order| order.is_ge())
    };
    first_time(time, &stopped, is_reached).map(as_steps)
}

/// The latest that a hit can come, if there is a limit.
fn longest_time<E: Evolve>(time: &PassageTime<E>, origins: &[(usize, E::Value)]) -> Option<u32> {
    let mut longest: Vec<Option<u32>> = time.fates.iter().map(|fate| (!fate.is_live()).then_some(0)).collect();
    for (_, block) in time.solver.blocks().filter(|(_, block)| block.len() == 1 && time.fates[block.state(0)].is_live())
    {
        let mut next = time.solver.matrix().row(block.state(0));
        longest[block.state(0)] = next.try_fold(0, |most, (to, _)| Some(most.max(longest[to]? + 1)));
    }
    origins.iter().try_fold(0, |most, (origin, _)| Some(most.max(longest[*origin]?)))
}

/// Steps for as long as squaring would cost, then brackets the time by squaring and bisects with the same powers.
fn first_time<E: Evolve>(
    time: &PassageTime<E>,
    stopped: &Stopped<E>,
    is_reached: impl Fn(&[E]) -> bool,
) -> Result<UBig> {
    let settings = time.solver.settings();
    let squaring = 20.0 * product_cost(stopped.matrix.size());
    let single_steps = (squaring.min(PATIENCE) / step_cost(&stopped.matrix)) as u64;
    let mut law = stopped.law.clone();
    let mut spent = 0.0;
    for done in 0..single_steps {
        if is_reached(&law) {
            return Ok(done.into());
        }
        settings.progress("stepping", done as f64 / single_steps as f64)?;
        spent += step_cost(&stopped.matrix) * (law.iter().map(E::bits).max().unwrap_or(0) as f64 / 256.0).powi(2);
        if spent > PATIENCE / 10.0 {
            let reason = format!("the quantile is above {done} steps, where fractions grow too long");
            return Err(Error::Fractions { reason });
        }
        law = E::step(&stopped.matrix, &law);
    }
    if is_reached(&law) {
        return Ok(single_steps.into());
    }
    if squaring > MAX_COST {
        let states = stopped.hit;
        return Err(Error::Limit(format!(
            "the quantile is above {single_steps} steps, the most that are taken on {states} states"
        )));
    }
    let mut powers = vec![stopped.matrix.clone()];
    while let Some(power) = powers.last().filter(|power| !is_reached(&E::step(power, &law))) {
        if powers.len() as u32 > MAX_DOUBLINGS {
            return Err(Error::Limit("the quantile is above 1e270 steps, the most that are searched".into()));
        }
        powers.push(powers::square(power, powers.len() as u32 - 1, 0, settings)?);
    }
    let mut short_by_one = UBig::from(single_steps);
    for (bit, power) in powers.iter().enumerate().rev().skip(1) {
        let later = E::step(power, &law);
        if !is_reached(&later) {
            law = later;
            short_by_one += UBig::ONE << bit;
        }
    }
    Ok(short_by_one + 1u8)
}
