//! Choosing the order in which variables are summed out.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rand::Rng;
use rayon::prelude::*;

use super::Factor;
use crate::Result;
use crate::mcmc::clock::Clock;
use crate::random::stream;

/// The most entries in one table.
const LARGEST_TABLE: f64 = (1u64 << 26) as f64;
/// A variable with more neighbours than this has too large a table, whatever its fill.
const MOST_NEIGHBOURS: usize = 26;
/// Trying an order costs about as much, for each variable, as this many table entries.
const SEARCH_COST: f64 = 4000.0;
/// The most rounds of least-fill orders, and the most variables that those rounds may handle together.
const MOST_ROUNDS: usize = 16;
const SEARCHED_VARIABLES: usize = 40_000;
const ORDERS_PER_ROUND: usize = 2;

/// An order of elimination, and what it costs.
#[derive(Default)]
pub(super) struct Plan {
    pub order: Vec<usize>,
    /// The entries of all the products that are summed.
    pub work: f64,
    /// The entries of all the sums, which a backward pass needs to have kept.
    pub stored: f64,
}

/// Which variables share a table, as elimination goes on.
#[derive(Clone)]
struct Links {
    sizes: Vec<usize>,
    neighbours: Vec<BTreeSet<usize>>,
}

impl Links {
    /// The links that eliminating a variable would add.
    fn fill(&self, variable: usize) -> usize {
        let near = &self.neighbours[variable];
        if near.len() > MOST_NEIGHBOURS {
            return usize::MAX;
        }
        let missing = |&one: &usize| near.range(..one).filter(|other| !self.neighbours[one].contains(other)).count();
        near.iter().map(missing).sum()
    }

    /// Adds a variable to the plan and returns its neighbours, unless that costs too much.
    fn eliminate(&mut self, variable: usize, plan: &mut Plan, most_work: f64) -> Option<BTreeSet<usize>> {
        let near = std::mem::take(&mut self.neighbours[variable]);
        let entries: f64 = near.iter().map(|&other| self.sizes[other] as f64).product();
        plan.order.push(variable);
        plan.stored += entries;
        plan.work += entries * self.sizes[variable] as f64;
        if entries > LARGEST_TABLE || plan.work > most_work {
            return None;
        }
        for &other in &near {
            self.neighbours[other].remove(&variable);
            self.neighbours[other].extend(near.iter().filter(|&&third| third != other));
        }
        Some(near)
    }

    /// The variables that can be reached from one, nearest first. They are marked as seen.
    fn breadth_first(&self, start: usize, is_seen: &mut [bool]) -> Vec<usize> {
        let mut found = vec![start];
        is_seen[start] = true;
        let mut next = 0;
        while let Some(&variable) = found.get(next) {
            let first_new = found.len();
            for &other in &self.neighbours[variable] {
                if !std::mem::replace(&mut is_seen[other], true) {
                    found.push(other);
                }
            }
            found[first_new..].sort_by_key(|&other| self.neighbours[other].len());
            next += 1;
        }
        found
    }

    /// The links within a connected part, whose sorted variables are numbered afresh.
    fn part(&self, variables: &[usize]) -> Self {
        let renumbered = |&variable: &usize| {
            self.neighbours[variable].iter().map(|other| variables.partition_point(|own| own < other)).collect()
        };
        Self {
            sizes: variables.iter().map(|&variable| self.sizes[variable]).collect(),
            neighbours: variables.iter().map(renumbered).collect(),
        }
    }

    fn in_order(&self, order: &[usize], most_work: f64, clock: &Clock) -> Result<Option<Plan>> {
        let mut links = self.clone();
        let mut plan = Plan::default();
        for &variable in order {
            clock.check("ordering the variables", 0.0)?;
            if links.eliminate(variable, &mut plan, most_work).is_none() {
                return Ok(None);
            }
        }
        Ok(Some(plan))
    }

    /// Always takes the variable that adds the fewest links. Each `attempt` breaks ties in its own way.
    fn by_least_fill(&self, attempt: usize, most_work: f64, clock: &Clock) -> Result<Option<Plan>> {
        let mut links = self.clone();
        let mut plan = Plan::default();
        let mut random = stream(0, attempt as u64);
        let ties: Vec<u64> = self.sizes.iter().map(|_| random.next_u64()).collect();
        let score = |variable: usize, links: &Self| Reverse((links.fill(variable), ties[variable], variable));
        let mut queue: BinaryHeap<_> = (0..ties.len()).map(|variable| score(variable, &links)).collect();
        let mut is_gone = vec![false; ties.len()];
        while let Some(queued @ Reverse((_, _, variable))) = queue.pop() {
            if is_gone[variable] {
                continue;
            }
            clock.check("ordering the variables", 0.0)?;
            let fresh = score(variable, &links);
            if fresh < queued {
                queue.push(fresh);
                continue;
            }
            let Some(near) = links.eliminate(variable, &mut plan, most_work) else { return Ok(None) };
            queue.extend(near.iter().map(|&other| score(other, &links)));
            is_gone[variable] = true;
        }
        Ok(Some(plan))
    }

    /// The cheapest of several orders of a connected graph.
    fn best_plan(&self, most_work: f64, clock: &Clock) -> Result<Option<Plan>> {
        let size = self.sizes.len();
        let limit = |best: &Option<Plan>| best.as_ref().map_or(most_work, |plan| plan.work);
        // Lattices are best swept from one end to the other, in the given order or outwards from a far corner.
        let mut order: Vec<usize> = (0..size).collect();
        let mut best = self.in_order(&order, most_work, clock)?;
        for _ in 0..3 {
            order = self.breadth_first(order[size - 1], &mut vec![false; size]);
            best = self.in_order(&order, limit(&best), clock)?.or(best);
        }
        for round in 0..(SEARCHED_VARIABLES / (ORDERS_PER_ROUND * size)).clamp(1, MOST_ROUNDS) {
            let most_work = limit(&best);
            let spent = SEARCH_COST * (size * round * ORDERS_PER_ROUND) as f64;
            if best.is_some() && most_work < spent {
                break;
            }
            let plans = (0..ORDERS_PER_ROUND)
                .into_par_iter()
                .map(|attempt| self.by_least_fill(round * ORDERS_PER_ROUND + attempt, most_work, clock))
                .collect::<Result<Vec<_>>>()?;
            best = plans.into_iter().flatten().chain(best).min_by(|a, b| a.work.total_cmp(&b.work));
        }
        Ok(best)
    }
}

/// A cheap order, unless all that are tried take more than `most_work` or too large a table.
pub(super) fn plan<T>(sizes: &[usize], factors: &[Factor<T>], most_work: f64, clock: &Clock) -> Result<Option<Plan>> {
    let mut links = Links { sizes: sizes.into(), neighbours: vec![BTreeSet::new(); sizes.len()] };
    for Factor { variables, .. } in factors {
        clock.check("ordering the variables", 0.0)?;
        for &variable in variables {
            links.neighbours[variable].extend(variables.iter().filter(|&&other| other != variable));
        }
    }

    // A variable that adds no link can go first at no loss. That disposes of trees and of isolated variables.
    let mut plan = Plan::default();
    let mut is_planned = vec![false; sizes.len()];
    let mut waiting: Vec<usize> = (0..sizes.len()).rev().collect();
    while let Some(variable) = waiting.pop() {
        if !is_planned[variable] && links.fill(variable) == 0 {
            clock.check("ordering the variables", 0.0)?;
            let Some(near) = links.eliminate(variable, &mut plan, most_work) else { return Ok(None) };
            is_planned[variable] = true;
            waiting.extend(near);
        }
    }

    // Each connected part of the rest gets the order that suits it.
    for start in 0..sizes.len() {
        if is_planned[start] {
            continue;
        }
        let mut variables = links.breadth_first(start, &mut is_planned);
        variables.sort_unstable();
        let Some(part) = links.part(&variables).best_plan(most_work - plan.work, clock)? else { return Ok(None) };
        plan.order.extend(part.order.iter().map(|&local| variables[local]));
        plan.work += part.work;
        plan.stored += part.stored;
    }
    Ok(Some(plan))
}
