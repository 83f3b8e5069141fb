//! Solving a block in floating point: by iteration where that is cheaper and proves its bound, else by elimination.

use super::costs::{Costs, LEAST_ITERATED};
use super::elimination::{Factors, Keep, small};
use super::iteration::{self, Budget, System};
use super::{Block, Side, Solve};
use crate::lazy::Lazy;
use crate::{Method, Result, Settings, Wide};

/// Where elimination would take less than this, stepping goes on to the last digit, as elimination would.
const AFFORDABLE_SECONDS: f64 = 2.0;

/// What is kept of a block between right-hand sides.
pub(crate) struct Prepared {
    factors: Lazy<Factors<Wide>>,
    iteration: Option<Iteration>,
}

struct Iteration {
    costs: Costs,
    passes: usize,
    /// By side.
    systems: [Lazy<System>; 2],
}

/// Whether iteration is at all in question for a block of this size.
pub(super) fn may_iterate(size: usize, settings: &Settings) -> bool {
    match settings.method {
        Some(method) => method == Method::Iteration && size > 1,
        None => size >= LEAST_ITERATED,
    }
}

impl Iteration {
    fn new(block: Block<f64>, settings: &Settings) -> Option<Self> {
        let costs = may_iterate(block.len(), settings).then(|| Costs::of(block))?;
        let passes = if settings.method.is_some() { costs.most_passes() } else { costs.passes() };
        Some(Self { costs, passes, systems: Default::default() })
    }

    /// Replaces `x` by the solution for it, or by the law if `is_closed`. Returns the bound, or the reason for none.
    fn solve(
        &self,
        block: Block<f64>,
        side: Side,
        x: &mut [Wide],
        is_closed: bool,
        settings: &Settings,
    ) -> Result<Attempt> {
        if self.passes == 0 {
            return Ok(Attempt::NotMade);
        }
        let system = self.systems[side as usize].get_or_try(|| System::new(block, side, self.costs.order.clone()))?;
        let proved = iteration::solve(system, (!is_closed).then_some(x), &mut Budget::new(self.passes, settings))?;
        if proved.bound > settings.tolerance {
            return Ok(Attempt::Short(proved.bound));
        }
        x.copy_from_slice(&proved.x);
        Ok(Attempt::Proved(proved.bound))
    }
}

enum Attempt {
    NotMade,
    Proved(f64),
    /// The best bound that was reached.
    Short(f64),
}

impl Attempt {
    /// The bound of the iteration, or 0 after eliminating in its place.
    fn or_eliminate(self, size: usize, settings: &Settings, eliminate: impl FnOnce() -> Result<()>) -> Result<f64> {
        let reached = match self {
            Self::Proved(bound) => return Ok(bound),
            Self::NotMade => return eliminate().map(|()| 0.0),
            Self::Short(bound) if bound.is_finite() => {
                format!("only a relative error of {bound:.1e}, where {:.1e} is needed", settings.tolerance)
            }
            Self::Short(_) => "no bound on its error, as it did not converge or the chain mixes too slowly".into(),
        };
        settings
            .in_place_of_iteration(&format!("iteration on {size} states could prove {reached}"), eliminate)
            .map(|()| 0.0)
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
        let iteration = Iteration::new(block, settings).filter(|iteration| iteration.passes > 0);
        let prepared = Prepared { factors: Lazy::default(), iteration };
        if prepared.iteration.is_none() {
            prepared.factors(block, settings)?;
        }
        Ok(prepared)
    }

    fn solve(prepared: &Prepared, block: Block<f64>, side: Side, x: &mut [Wide], settings: &Settings) -> Result<f64> {
        let attempt = prepared
            .iteration
            .as_ref()
            .filter(|_| prepared.factors.get().is_none())
            .map_or(Ok(Attempt::NotMade), |iteration| iteration.solve(block, side, x, false, settings))?;
        attempt.or_eliminate(block.len(), settings, || {
            prepared.factors(block, settings)?.solve(side, x);
            settings.progress("solving", 1.0)
        })
    }

    fn inverse_diagonal(prepared: &Prepared, block: Block<f64>, settings: &Settings) -> Result<Vec<Wide>> {
        prepared.factors(block, settings)?.inverse_diagonal(settings)
    }

    fn balance(block: Block<f64>, settings: &Settings) -> Result<(Vec<Wide>, f64)> {
        if !may_iterate(block.len(), settings)
            && let Some(law) = small::balance(block)
        {
            return Ok((law, 0.0));
        }
        let mut law = Vec::new();
        let mut attempt = Attempt::NotMade;
        if let Some(iteration) = Iteration::new(block, settings) {
            let sweeps = iteration.costs.sweeps(block.is_full()).max(if settings.method.is_some() { 100 } else { 0 });
            let aim = if iteration.costs.elimination < AFFORDABLE_SECONDS || block.is_full() {
                0.0
            } else {
                settings.tolerance
            };
            if sweeps > 0
                && let Some(proved) =
                    iteration::balance(block, aim, settings.tolerance, &mut Budget::new(sweeps, settings))?
            {
                return Ok((proved.x, proved.bound));
            }
            law.resize(if iteration.passes > 0 { block.len() } else { 0 }, Wide::ZERO);
            attempt = iteration.solve(block, Side::Left, &mut law, true, settings)?;
        }
        let bound = attempt.or_eliminate(block.len(), settings, || {
            Factors::new(block, Keep::Lower, settings).map(|factors| law = factors.balance())
        })?;
        Ok((law, bound))
    }
}
