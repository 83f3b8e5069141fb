//! Solving a block in floating point: by iteration where that is cheaper and proves its bound, else by elimination.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::costs::{Costs, LEAST_ITERATED};
use super::elimination::{Factors, Keep, small};
use super::iteration::{self, Budget, Multilevel};
use super::{Block, Side, Solve};
use crate::lazy::Lazy;
use crate::{Error, Method, Result, Settings, Wide};

/// Where elimination would take less than this, iteration for a law goes on to the last digit, as elimination would.
const AFFORDABLE_SECONDS: f64 = 2.0;
/// Where elimination would take more than this, it is not begun unasked when iteration falls short.
const HOPELESS_SECONDS: f64 = 1000.0;

/// What is kept of a block between right-hand sides.
pub(crate) struct Prepared {
    factors: Lazy<Factors<Wide>>,
    iteration: Option<Iteration>,
}

struct Iteration {
    costs: Costs,
    multilevel: Multilevel,
    /// How many right-hand sides there have been.
    solves: AtomicUsize,
}

/// Whether iteration is at all in question for a block of this size.
pub(super) fn may_iterate(size: usize, settings: &Settings) -> bool {
    match settings.method {
        Some(method) => method == Method::Iteration && size > 1,
        None => size >= LEAST_ITERATED,
    }
}

impl Iteration {
    fn new(size: usize, mut costs: Costs) -> Self {
        Self { multilevel: Multilevel::new(size, costs.order.take()), costs, solves: AtomicUsize::new(0) }
    }

    fn budget<'a>(&self, settings: &'a Settings) -> Budget<'a> {
        Budget::new(self.costs.passes(settings.method.is_none()), settings)
    }

    /// Whether these right-hand sides and all earlier ones are still cheaper to iterate than to eliminate for.
    fn takes_on(&self, columns: usize, side: Side, settings: &Settings) -> bool {
        let solves = self.solves.fetch_add(columns, Ordering::Relaxed) + columns + usize::from(side == Side::Right);
        settings.method.is_some() || self.costs.favour_iteration(solves)
    }

    /// The bound for each right-hand side. Those within the tolerance are replaced by their solutions.
    fn solve(&self, block: Block<f64>, side: Side, columns: &mut [Wide], settings: &Settings) -> Result<Vec<f64>> {
        self.multilevel.prepare(block, side, self.budget(settings))?;
        let solve = |x: &mut [Wide]| {
            let proved = self.multilevel.solve(block, side, x, self.budget(settings))?;
            if proved.bound <= settings.tolerance {
                x.copy_from_slice(&proved.x);
            }
            Ok(proved.bound)
        };
        columns.par_chunks_mut(block.len()).map(solve).collect()
    }

    /// What `eliminate` gives, in place of an iteration that could prove only `bound`.
    fn fall_back<T>(
        &self,
        size: usize,
        bound: f64,
        settings: &Settings,
        eliminate: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let reached = if bound.is_finite() {
            format!("only a relative error of {bound:.1e}, where {:.1e} is needed", settings.tolerance)
        } else {
            "no bound on its error, as it did not converge".into()
        };
        settings.in_place_of_iteration(&format!("iteration on {size} states could prove {reached}"), || {
            if self.costs.elimination > HOPELESS_SECONDS {
                let ways_out = "raise `tolerance`, or give `method=elimination` to try it all the same";
                return Err(Error::Limit(format!("elimination would likely take hours; {ways_out}")));
            }
            eliminate()
        })
    }
}

impl Prepared {
    fn factors(&self, block: Block<f64>, settings: &Settings) -> Result<&Factors<Wide>> {
        self.factors.get_or_try(|| Factors::new(block, Keep::Both, settings))
    }
}

impl Solve for f64 {
    type Factors = Prepared;

    fn factor(block: Block<f64>, settings: &Settings) -> Result<Prepared> {
        let costs = may_iterate(block.len(), settings).then(|| Costs::of(block));
        let costs = costs.filter(|costs| settings.method.is_some() || costs.favour_iteration(1));
        let iteration = costs.map(|costs| Iteration::new(block.len(), costs));
        let prepared = Prepared { factors: Lazy::default(), iteration };
        if prepared.iteration.is_none() {
            prepared.factors(block, settings)?;
        }
        Ok(prepared)
    }

    fn solve(
        prepared: &Prepared,
        block: Block<f64>,
        side: Side,
        columns: &mut [Wide],
        settings: &Settings,
    ) -> Result<f64> {
        let size = block.len();
        let eliminate = |columns: &mut [Wide]| prepared.factors(block, settings)?.solve_each(side, columns, settings);
        let iteration = prepared.iteration.as_ref().filter(|_| prepared.factors.get().is_none());
        let Some(iteration) = iteration.filter(|iteration| iteration.takes_on(columns.len() / size, side, settings))
        else {
            return eliminate(columns).map(|()| 0.0);
        };
        let mut worst: f64 = 0.0;
        for (bound, x) in iteration.solve(block, side, columns, settings)?.into_iter().zip(columns.chunks_mut(size)) {
            if bound <= settings.tolerance {
                worst = worst.max(bound);
            } else {
                iteration.fall_back(size, bound, settings, || eliminate(x))?;
            }
        }
        Ok(worst)
    }

    fn inverse_diagonal(prepared: &Prepared, block: Block<f64>, settings: &Settings) -> Result<Vec<Wide>> {
        prepared.factors(block, settings)?.inverse_diagonal(settings)
    }

    fn balance(block: Block<f64>, settings: &Settings) -> Result<(Vec<Wide>, f64)> {
        let eliminate = || Ok((Factors::new(block, Keep::Lower, settings)?.balance(), 0.0));
        if !may_iterate(block.len(), settings) {
            return small::balance(block).map_or_else(eliminate, |law| Ok((law, 0.0)));
        }
        let costs = Costs::of(block);
        let is_asked = settings.method.is_some();
        let sweeps = costs.sweeps(block.is_full()).max(if is_asked { 100 } else { 0 });
        let is_cheap = costs.elimination < AFFORDABLE_SECONDS || block.is_full();
        let aim = if is_cheap { 0.0 } else { settings.tolerance };
        let mut start = None;
        if sweeps > 0 {
            let stepped = iteration::balance(block, aim, &mut Budget::new(sweeps, settings))?;
            if stepped.bound <= settings.tolerance {
                return Ok((stepped.x, stepped.bound));
            }
            start = Some(stepped.x).filter(|x| !x.is_empty());
        }
        if !is_asked && !costs.favour_iteration(1) {
            return eliminate();
        }
        let iteration = Iteration::new(block.len(), costs);
        let law = iteration.multilevel.balance(block, start.as_deref(), aim, iteration.budget(settings))?;
        if law.bound <= settings.tolerance {
            return Ok((law.x, law.bound));
        }
        iteration.fall_back(block.len(), law.bound, settings, eliminate)
    }
}
