//! The quantiles of a passage time.

use dashu_int::UBig;

use super::Start;
use super::passage_time::PassageTime;
use super::powers::{self, Evolve, MAX_COST, PATIENCE, product_cost, step_cost};
use super::stepper::Stepper;
use super::time_law::Stopped;
use crate::error::invalid;
use crate::{Error, Fraction, Number, Result, Scalar};

/// Beyond 2^900 steps, underflow in the powers could matter.
const MAX_DOUBLINGS: u32 = 900;
/// In floating point a chance this close to the level has reached it, so that rounding does not decide a tie.
const TIE: f64 = 4e-15;
/// A level this close to the chance of ever hitting may lie on either side of it.
const UNDECIDED: f64 = 1e-13;
/// In floating point a level must be this far from 0 and 1, or underflow could decide the quantile.
const LEAST_LEVEL: f64 = 1e-290;
/// Laws are compared so many steps apart, which most periods divide.
const ROUND: u64 = 420;
/// The relative error that rounding is allowed in a round's decay.
const DECAY_ROUNDING: f64 = ROUND as f64 * f64::EPSILON;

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
        // A tie in floating point may hide later hits of a tiny chance, which the level does not need.
        Some(std::cmp::Ordering::Equal) if !E::EXACT && !threshold.is_zero() => {}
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

/// Steps for as long as squaring would cost, or until the tail is geometric. Then it brackets the time by squaring and bisects with the same powers.
fn first_time<E: Evolve>(
    time: &PassageTime<E>,
    stopped: &Stopped<E>,
    is_reached: impl Fn(&[E]) -> bool,
) -> Result<UBig> {
    let settings = time.solver.settings();
    let squaring = 20.0 * product_cost(stopped.matrix.size());
    let single_steps = (squaring.min(PATIENCE) / step_cost(&stopped.matrix)) as u64;
    let stepper = Stepper::new(&stopped.matrix, single_steps);
    let mut law = stopped.law.clone();
    let mut skipped = 0;
    while !E::EXACT && skipped + ROUND <= single_steps && !is_reached(&law) {
        let round = after_round(&stepper, &law, time)?;
        let mut later = round.clone();
        for end in stopped.hit..later.len() {
            later[end] += law[end].clone();
        }
        if is_reached(&later) {
            break;
        }
        if let Some(tail) = Tail::new(&law, &round)
            && let Some(steps) = tail.first_time(&stepper, &is_reached, time)?
        {
            return Ok((skipped + steps).into());
        }
        law = later;
        skipped += ROUND;
    }
    let mut spent = 0.0;
    for done in skipped..single_steps {
        if is_reached(&law) {
            return Ok(done.into());
        }
        settings.progress("stepping", done as f64 / single_steps as f64)?;
        spent += step_cost(&stopped.matrix) * (law.iter().map(E::bits).max().unwrap_or(0) as f64 / 256.0).powi(2);
        if spent > PATIENCE / 10.0 {
            let reason = format!("the quantile is above {done} steps, where fractions grow too long");
            return Err(Error::Fractions { reason });
        }
        law = stepper.step(&law);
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

/// Where the mass on the live states is a round later.
fn after_round<E: Evolve>(stepper: &Stepper<E>, law: &[E], time: &PassageTime<E>) -> Result<Vec<E>> {
    let live = law.len() - 2;
    let mut law = law.to_vec();
    law[live..].fill(E::ZERO);
    for _ in 0..ROUND {
        time.solver.settings().progress("stepping", 0.0)?;
        law = stepper.step(&law);
    }
    Ok(law)
}

/// Bounds on all later laws of a [`Stopped`] chain. If one round multiplies each live state's mass by between a and b,
/// so does every later round, since the matrix has no negative entry (Collatz, 1942).
struct Tail<'a, E> {
    law: &'a [E],
    later: &'a [E],
    decays: [f64; 2],
}

impl<'a, E: Evolve> Tail<'a, E> {
    /// From a law and what [`after_round`] makes of it. Nothing unless every live state loses mass.
    fn new(law: &'a [E], later: &'a [E]) -> Option<Self> {
        let mut decays = [f64::INFINITY, 0.0];
        for (before, after) in law[..law.len() - 2].iter().zip(later).filter(|(a, b)| !(a.is_zero() && b.is_zero())) {
            let decay = after.to_f64() / before.to_f64();
            decays = [decays[0].min(decay - DECAY_ROUNDING), decays[1].max(decay + DECAY_ROUNDING)];
        }
        (0.0 < decays[0] && decays[0] <= decays[1] && decays[1] < 1.0).then_some(Self { law, later, decays })
    }

    /// The law after so many rounds with one decay.
    fn after(&self, rounds: u64, decay: f64) -> Vec<E> {
        let exponent = rounds as f64 * decay.ln();
        let [remaining, repeats] = [exponent.exp(), -exponent.exp_m1() / (1.0 - decay)]
            .map(|factor| E::from_number(&factor.into()).unwrap_or(E::ZERO));
        let live = self.law.len() - 2;
        let mut law: Vec<E> = self.law[..live].iter().map(|mass| mass.clone() * remaining.clone()).collect();
        for (before, gain) in self.law[live..].iter().zip(&self.later[live..]) {
            law.push(before.clone() + gain.clone() * repeats.clone());
        }
        law
    }

    /// The first step that reaches the level, if both bounds give the same one.
    fn first_time(
        &self,
        stepper: &Stepper<E>,
        is_reached: impl Fn(&[E]) -> bool,
        time: &PassageTime<E>,
    ) -> Result<Option<u64>> {
        // The bounds differ by about this many steps for each round that they are carried on.
        let spread = ROUND as f64 * (self.decays[1] - self.decays[0]) / (1.0 - self.decays[1]);
        let most_rounds = (0.3 / spread) as u64;
        let may_be_reached = |rounds: u64| self.decays.iter().any(|&decay| is_reached(&self.after(rounds, decay)));
        if most_rounds < 2 || !may_be_reached(most_rounds) {
            return Ok(None);
        }
        let mut short = 0;
        for bit in (0..=most_rounds.ilog2()).rev() {
            if !may_be_reached(short + (1 << bit)) {
                short += 1 << bit;
            }
        }
        let mut laws = self.decays.map(|decay| self.after(short, decay));
        for step in 0..2 * ROUND {
            match laws.each_ref().map(|law| is_reached(law)) {
                [true, true] => return Ok(Some(short * ROUND + step)),
                [false, false] => laws = laws.map(|law| stepper.step(&law)),
                _ => break,
            }
            time.solver.settings().progress("stepping", 0.0)?;
        }
        Ok(None)
    }
}
