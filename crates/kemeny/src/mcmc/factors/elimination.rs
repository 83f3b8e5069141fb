//! Summing variables out one at a time, which gives the total weight and, backwards, marginals and exact draws.
//!
//! This is bucket elimination (Dechter, 1999).

use super::Factor;
use super::order::{self, Plan};
use super::scaling::{Bounded, SAFE_SPAN, Weight, in_doubles};
use super::table::{entries, product, project};
use crate::mcmc::clock::Clock;
use crate::random::{Random, pick};
use crate::{Fraction, Number, Result, Scalar, Wide};

/// The most work that is done in whole numbers.
const EXACT_WORK: f64 = 3e6;
/// The work that is allowed for each second of the time limit, and however short that is. The choice between
/// eliminating and sampling rests on these, and so does not depend on the machine.
const WORK_PER_SECOND: f64 = 5e7;
const LEAST_WORK: f64 = 1.2e8;
/// The most entries that are kept for a backward pass.
const MOST_STORED: f64 = 1.25e8;
/// Factors are multiplied together ahead of a large sum while their product has no more entries than this.
const SMALL_TABLE: usize = 1 << 10;

/// An order that the time limit can afford, if one is found.
pub(super) fn plan<T>(sizes: &[usize], factors: &[Factor<T>], clock: &Clock) -> Result<Option<Plan>> {
    order::plan(sizes, factors, LEAST_WORK.max(WORK_PER_SECOND * clock.sampling.max_time), clock)
}

impl Plan {
    pub fn allows_backward_pass(&self) -> bool {
        self.stored <= MOST_STORED
    }

    pub fn allows_whole_numbers(&self) -> bool {
        self.work * (1.0 + self.order.len() as f64 / 1000.0) <= EXACT_WORK
    }
}

/// The sum of all weights, if elimination can afford it.
pub(in crate::mcmc) fn total_weight(
    sizes: &[usize],
    factors: &[Factor<Fraction>],
    clock: &Clock,
) -> Result<Option<Number>> {
    let Some(plan) = plan(sizes, factors, clock)? else { return Ok(None) };
    if plan.allows_whole_numbers() && factors.iter().flat_map(|factor| &factor.table).all(Fraction::is_int) {
        return exact_total(sizes, factors.to_vec(), &plan, clock).map(Some);
    }
    let factors: Vec<_> = factors.iter().map(|factor| factor.map(|weight| Wide::from(weight))).collect();
    rounded_total(sizes, &factors, &plan, clock).map(Some)
}

pub(super) fn exact_total(
    sizes: &[usize],
    factors: Vec<Factor<Fraction>>,
    plan: &Plan,
    clock: &Clock,
) -> Result<Number> {
    let buckets = Buckets::unbounded(sizes, factors, plan, Keep::Total, clock)?;
    Ok(buckets.constants.into_iter().fold(Fraction::ONE, |total, weight| total * weight).to_number())
}

pub(super) fn rounded_total(sizes: &[usize], factors: &[Factor<Wide>], plan: &Plan, clock: &Clock) -> Result<Number> {
    if let Some(doubles) = in_doubles(factors)
        && let Some(buckets) = Buckets::new(sizes, doubles, plan, Keep::Total, clock)?
    {
        return Ok(buckets.total().to_number());
    }
    Ok(Buckets::unbounded(sizes, factors.to_vec(), plan, Keep::Total, clock)?.total().to_number())
}

/// The chance of each value of each variable.
pub(super) fn marginals(
    sizes: &[usize],
    factors: &[Factor<Wide>],
    plan: &Plan,
    clock: &Clock,
) -> Result<Vec<Vec<Wide>>> {
    if let Some(doubles) = in_doubles(factors)
        && let Some(buckets) = Buckets::new(sizes, doubles, plan, Keep::Tables, clock)?
        && let Some(marginals) = buckets.marginals(clock)?
    {
        return Ok(marginals);
    }
    let buckets = Buckets::unbounded(sizes, factors.to_vec(), plan, Keep::Tables, clock)?;
    Ok(buckets.marginals(clock)?.expect("wide numbers stay in range"))
}

/// What the forward pass leaves behind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    /// Each table is freed once it has been used.
    Total,
    Tables,
}

/// A variable, with the tables of which it is the first to go.
struct Bucket<T> {
    variable: usize,
    tables: Vec<Bounded<T>>,
    /// For each table, the earlier bucket whose sum it is, unless it is a factor of the model.
    senders: Vec<Option<usize>>,
}

/// A model after the forward pass.
pub(super) struct Buckets<'a, T> {
    sizes: &'a [usize],
    /// Where each variable stands in the order.
    places: Vec<usize>,
    buckets: Vec<Bucket<T>>,
    /// The total weight is the product of these, times 2 to the `exponent`.
    constants: Vec<T>,
    exponent: i64,
}

impl<'a, T: Weight> Buckets<'a, T> {
    /// Makes the forward pass, unless a product might leave the range of `T`.
    fn new(
        sizes: &'a [usize],
        factors: Vec<Factor<T>>,
        plan: &Plan,
        keep: Keep,
        clock: &Clock,
    ) -> Result<Option<Self>> {
        let mut places = vec![0; sizes.len()];
        let mut buckets = Vec::new();
        for (place, &variable) in plan.order.iter().enumerate() {
            places[variable] = place;
            buckets.push(Bucket { variable, tables: Vec::new(), senders: Vec::new() });
        }
        let mut this = Self { sizes, places, buckets, constants: Vec::new(), exponent: 0 };
        for factor in factors {
            this.file(Bounded { factor, span: f64::INFINITY }, None);
        }
        for place in 0..sizes.len() {
            clock.check("eliminating", place as f64 / sizes.len() as f64)?;
            let bucket = &this.buckets[place];
            let tables: Vec<_> = bucket.tables.iter().collect();
            let Some(sum) = this.multiply(&tables, Some(bucket.variable))? else { return Ok(None) };
            if keep == Keep::Total {
                this.buckets[place].tables.clear();
            }
            this.file(sum, Some(place));
        }
        Ok(Some(this))
    }

    /// Makes the forward pass in a type that no product can overflow.
    pub fn unbounded(
        sizes: &'a [usize],
        factors: Vec<Factor<T>>,
        plan: &Plan,
        keep: Keep,
        clock: &Clock,
    ) -> Result<Self> {
        Ok(Self::new(sizes, factors, plan, keep, clock)?.expect("only doubles leave their range"))
    }

    /// Puts a table in the bucket of its first variable to go.
    fn file(&mut self, mut table: Bounded<T>, sender: Option<usize>) {
        self.exponent += table.tighten();
        match table.factor.variables.iter().map(|&variable| self.places[variable]).min() {
            Some(place) => {
                self.buckets[place].tables.push(table);
                self.buckets[place].senders.push(sender);
            }
            None => self.constants.extend(table.factor.table),
        }
    }

    /// The variables of some factors, in the order of elimination.
    fn scope(&self, factors: &[&Factor<T>]) -> Vec<usize> {
        let mut variables: Vec<usize> = factors.iter().flat_map(|factor| &factor.variables).copied().collect();
        variables.sort_unstable_by_key(|&variable| self.places[variable]);
        variables.dedup();
        variables
    }

    /// The product of some tables, summed over a variable if one is given, unless it might leave the range of `T`.
    fn multiply(&self, tables: &[&Bounded<T>], summed: Option<usize>) -> Result<Option<Bounded<T>>> {
        let span: f64 = tables.iter().map(|table| table.span).sum();
        if T::IS_BOUNDED && span > SAFE_SPAN {
            return Ok(None);
        }
        let mut factors: Vec<&Factor<T>> = tables.iter().map(|table| &table.factor).collect();
        let mut variables = self.scope(&factors);
        variables.retain(|&variable| Some(variable) != summed);

        // The small factors are merged first, so that the large product has few terms.
        let merged;
        if factors.len() > 2 && entries(self.sizes, &variables) > SMALL_TABLE {
            factors.sort_by_key(|factor| factor.table.len());
            let counts: Vec<usize> = (1..factors.len()).collect();
            let small =
                counts.partition_point(|&count| entries(self.sizes, &self.scope(&factors[..count])) <= SMALL_TABLE);
            if small > 1 {
                merged = product(self.sizes, &factors[..small], &self.scope(&factors[..small]), None)?;
                factors.splice(..small, [&merged]);
            }
        }
        let terms = summed.map_or(1, |variable| self.sizes[variable]);
        let factor = product(self.sizes, &factors, &variables, summed)?;
        Ok(Some(Bounded { factor, span: span + (terms as f64).log2() }))
    }
}

impl<T: Weight + Copy + Into<Wide>> Buckets<'_, T> {
    pub fn total(&self) -> Wide {
        self.constants.iter().fold(Wide::ONE, |total, &weight| total * weight.into()).times_power_of_two(self.exponent)
    }

    /// The backward pass, unless a product might leave the range of `T`. Each bucket is sent the weight of all that
    /// lies outside it, and its tables times that are in proportion to the joint law of their variables.
    fn marginals(mut self, clock: &Clock) -> Result<Option<Vec<Vec<Wide>>>> {
        if self.total().is_zero() {
            return Err(super::impossible());
        }
        let count = self.sizes.len();
        let mut marginals = vec![Vec::new(); count];
        let mut outside: Vec<Option<Bounded<T>>> = (0..count).map(|_| None).collect();
        while let Some(Bucket { variable, tables, senders }) = self.buckets.pop() {
            let done = 1.0 - self.buckets.len() as f64 / count as f64;
            clock.check("finding marginals", done)?;
            let received = outside.pop().flatten();
            let all: Vec<_> = tables.iter().chain(&received).collect();
            let Some(joint) = self.multiply(&all, None)? else { return Ok(None) };
            marginals[variable] = first_marginal(&joint.factor, self.sizes[variable]);
            for (table, sender) in tables.iter().zip(senders) {
                let Some(sender) = sender else { continue };
                clock.check("finding marginals", done)?;
                let mut factor = project(self.sizes, &joint.factor, &table.factor.variables)?;
                for (weight, &own) in factor.table.iter_mut().zip(&table.factor.table) {
                    if !own.is_zero() {
                        *weight = *weight / own;
                    }
                }
                // The quotient is a sum of products of the other tables, so the joint's bound holds for each term.
                let terms = joint.factor.table.len() / factor.table.len();
                let mut message = Bounded { factor, span: joint.span + (terms as f64).log2() };
                message.tighten();
                outside[sender] = Some(message);
            }
        }
        Ok(Some(marginals))
    }
}

/// The law of a table's first variable, which is uniform if the variable is in no factor.
fn first_marginal<T: Scalar + Copy + Into<Wide>>(joint: &Factor<T>, size: usize) -> Vec<Wide> {
    let weights: Vec<Wide> = if joint.variables.is_empty() {
        vec![Wide::ONE; size]
    } else {
        joint.table.chunks(joint.table.len() / size).map(|chunk| T::sum(chunk.iter().copied()).into()).collect()
    };
    let total = Wide::sum(weights.iter().copied());
    weights.into_iter().map(|weight| weight / total).collect()
}

impl Buckets<'_, Wide> {
    /// Draws all the variables from their joint law.
    pub fn draw(&self, values: &mut [u32], random: &mut Random) {
        let mut weights = Vec::new();
        let mut shares = Vec::new();
        for Bucket { variable, tables, .. } in self.buckets.iter().rev() {
            for value in 0..self.sizes[*variable] as u32 {
                values[*variable] = value;
                let terms = tables.iter().map(|table| *table.factor.at(self.sizes, values));
                weights.push(terms.fold(Wide::ONE, |weight, term| weight * term));
            }
            let total = Wide::sum(weights.iter().copied());
            shares.clear();
            shares.extend(weights.drain(..).map(|weight| (weight / total).to_f64()));
            values[*variable] = pick(&shares, random) as u32;
        }
    }

    /// Every state of positive weight, unless there are more than `most`. The total must be positive.
    pub fn possible_states(&self, most: usize) -> Option<Vec<Vec<u32>>> {
        // The tables have summed over all that is still to be set, so no partial state is a dead end.
        let mut states = vec![vec![0; self.sizes.len()]];
        for Bucket { variable, tables, .. } in self.buckets.iter().rev() {
            for mut state in std::mem::take(&mut states) {
                for value in 0..self.sizes[*variable] as u32 {
                    state[*variable] = value;
                    if tables.iter().all(|table| !table.factor.at(self.sizes, &state).is_zero()) {
                        states.push(state.clone());
                    }
                    if states.len() > most {
                        return None;
                    }
                }
            }
        }
        states.sort_unstable();
        Some(states)
    }
}
