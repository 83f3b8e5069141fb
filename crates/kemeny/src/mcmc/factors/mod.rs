//! Discrete variables whose joint weight is a product of tables.

mod annealing;
mod block;
mod elimination;
mod energies;
mod model;
mod modes;
mod order;
mod pairwise;
mod propagation;
mod scaling;
mod table;
mod tempering;

pub(super) use elimination::total_weight;
use std::fmt;

use elimination::{Buckets, Keep};
use energies::Energies;
pub use model::Variable;
use order::Plan;
use pairwise::Pairwise;
pub use table::Factor;

use super::clock::Clock;
use super::{Count, Diagnosed, Samples, Sampling, Scan, Totals, kernel};
use crate::error::invalid;
use crate::{Chain, Error, Fraction, Result, Scalar, Share, Wide};

/// The trial of single sites has a fixed length, so that the choice of moves does not depend on the machine.
const TRIAL_SWEEPS: u64 = 1000;
/// Above this R-hat in the trial, single sites stick.
const TRIAL_R_HAT: f64 = 1.3;
/// A whole weight from here up may have been rounded when it became a double.
const LEAST_ROUNDED: f64 = (1u64 << 53) as f64;

/// How a factor graph's marginals are found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moves {
    /// One variable at a time.
    Sites,
    /// One variable at a time, at several temperatures that swap their states. Hot chains pass through impossible
    /// states.
    Tempering,
    /// All variables in one block, which gives independent exact draws.
    Block,
    /// No chain moves: the marginals are computed by elimination.
    Exact,
}

impl std::str::FromStr for Moves {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "sites" => Ok(Self::Sites),
            "tempering" => Ok(Self::Tempering),
            "block" => Ok(Self::Block),
            "exact" => Ok(Self::Exact),
            _ => invalid!("the moves are sites, tempering, block or exact, not '{name}'"),
        }
    }
}

/// A factor graph's marginal laws, as [`FactorGraph::sample`] finds them.
#[derive(Debug, Clone)]
pub struct Marginals {
    /// The figures are the chances of each value of each variable in turn.
    pub samples: Samples,
    /// The method that was used.
    pub moves: Moves,
}

/// The model, with any evidence taken in.
pub struct FactorGraph {
    /// Each variable's number of values, as given.
    full_sizes: Vec<usize>,
    /// The values that evidence and zeros leave to each variable. The factors number them from 0.
    remaining: Vec<Vec<u32>>,
    /// How many values remain to each variable.
    sizes: Vec<usize>,
    factors: Vec<Factor<Wide>>,
    /// False if propagation has shown that no state is possible.
    has_states: bool,
    names: Option<Vec<Variable>>,
}

impl fmt::Debug for FactorGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FactorGraph")
            .field("variables", &self.full_sizes.len())
            .field("factors", &self.factors.len())
            .finish_non_exhaustive()
    }
}

fn impossible() -> Error {
    Error::Invalid("no state is possible: every one that agrees with the evidence has weight 0".into())
}

/// Counts each variable's value.
fn tally(values: &[u32], offsets: &[usize], totals: &mut Totals) {
    let counts = totals.indicators(offsets[values.len()]);
    for (&value, offset) in values.iter().zip(offsets) {
        counts[offset + value as usize] += 1.0;
    }
}

impl FactorGraph {
    /// Finds the chance of each value of each variable in turn, and says how.
    ///
    /// Unless told, it computes them where elimination can afford that, or draws in one block if chains or draws are
    /// asked for. Otherwise it tries single sites for a while, and tempers if they stick or if some state is
    /// impossible. Fixed work is done on single sites if all states are possible.
    ///
    /// # Errors
    /// If no state is possible, or draws are asked of [`Moves::Exact`]. [`Error::Limit`] if `moves` needs an
    /// elimination that costs too much, or the time runs out before the diagnostics pass.
    ///
    /// # Examples
    /// ```
    /// use kemeny::mcmc::{Factor, FactorGraph, Sampling, Scan};
    ///
    /// // The first of two binary variables is 1 in states that weigh 3 + 4, out of 10.
    /// let factor = Factor { variables: vec![0, 1], table: vec![1.0, 2.0, 3.0, 4.0] };
    /// let model = FactorGraph::new(vec![2, 2], &[factor], &[])?;
    /// let marginals = model.sample(&Sampling::default(), None, Scan::Systematic)?;
    /// assert!((marginals.samples.figures[1].estimate.mean - 0.7).abs() < 1e-12);
    /// # Ok::<(), kemeny::Error>(())
    /// ```
    pub fn sample(&self, sampling: &Sampling, moves: Option<Moves>, scan: Scan) -> Result<Marginals> {
        let clock = Clock::start(sampling)?;
        if !self.has_states {
            return Err(impossible());
        }
        let wants_draws = sampling.wants_draws();
        if moves == Some(Moves::Exact) && wants_draws {
            invalid!("exact marginals have no chains, sweeps or draws; use `moves=block` for exact draws");
        }
        let moves = moves.or((sampling.sweeps.is_some() && !self.has_zeros()).then_some(Moves::Sites));
        let plan = if matches!(moves, Some(Moves::Sites | Moves::Tempering)) {
            None
        } else {
            self.plan_with_backward_pass(&clock)?
        };
        let (samples, moves) = match (plan, moves) {
            (Some(plan), None | Some(Moves::Exact)) if !wants_draws => (self.marginals(&plan, &clock)?, Moves::Exact),
            (Some(plan), _) => {
                let buckets = self.buckets(&plan, &clock)?;
                (block::sample(&buckets, &self.offsets(), &clock.remaining(1.0))?, Moves::Block)
            }
            (None, Some(Moves::Block | Moves::Exact)) => {
                return Err(Error::Limit("the model is too tangled to eliminate; leave out `moves`".into()));
            }
            (None, _) => self.run_chains(moves, scan, &clock)?,
        };
        Ok(Marginals { samples: self.with_all_values(samples), moves })
    }

    fn has_zeros(&self) -> bool {
        self.factors.iter().any(|factor| factor.table.contains(&Wide::ZERO))
    }

    /// Where each variable's figures begin, and where the last end.
    fn offsets(&self) -> Vec<usize> {
        let mut offsets = vec![0];
        for size in &self.sizes {
            offsets.push(offsets[offsets.len() - 1] + size);
        }
        offsets
    }

    fn plan_with_backward_pass(&self, clock: &Clock) -> Result<Option<Plan>> {
        Ok(elimination::plan(&self.sizes, &self.factors, clock)?.filter(Plan::allows_backward_pass))
    }

    fn buckets(&self, plan: &Plan, clock: &Clock) -> Result<Buckets<'_, Wide>> {
        let buckets = Buckets::unbounded(&self.sizes, self.factors.clone(), plan, Keep::Tables, clock)?;
        if buckets.total().is_zero() { Err(impossible()) } else { Ok(buckets) }
    }

    /// The exact marginals, as a run of no chains.
    fn marginals(&self, plan: &Plan, clock: &Clock) -> Result<Samples> {
        let marginals = elimination::marginals(&self.sizes, &self.factors, plan, clock)?;
        Ok(Samples::exact(marginals.into_iter().flatten().map(Diagnosed::computed).collect(), clock.sampling.seed))
    }

    /// Samples by single sites or by tempering. Some chains start at the modes, so that the diagnostics see those.
    fn run_chains(&self, moves: Option<Moves>, scan: Scan, clock: &Clock) -> Result<(Samples, Moves)> {
        let energies = Energies::new(self, scan);
        let modes = modes::find(&energies, clock)?;
        let offsets = self.offsets();
        let pairwise = Pairwise::new(self, scan);
        let on_sites = |sampling: &Sampling| match &pairwise {
            Some(model) => model.sample(&modes, sampling),
            None => tempering::sample(&energies, &[1.0], &modes, &offsets, sampling),
        };
        let uses_sites = match moves {
            Some(moves) => moves == Moves::Sites,
            None if self.has_zeros() => false,
            None => {
                let trial = Sampling {
                    sweeps: Some(TRIAL_SWEEPS),
                    chains: None,
                    ess: 1.0,
                    keep_draws: false,
                    share: Share::All,
                    limits_sweeps: clock.sampling.is_timed(),
                    ..clock.remaining(1.0)
                };
                let tried = on_sites(&trial);
                clock.check("trying single sites", 1.0)?;
                tried?.figures.iter().all(|figure| figure.r_hat.is_nan() || figure.r_hat < TRIAL_R_HAT)
            }
        };
        if uses_sites {
            return Ok((on_sites(&clock.remaining(1.0))?, Moves::Sites));
        }
        let betas = tempering::temperatures(&energies, clock)?;
        Ok((tempering::sample(&energies, &betas, &modes, &offsets, &clock.remaining(1.0))?, Moves::Tempering))
    }

    /// Puts back the values that evidence and zeros ruled out.
    fn with_all_values(&self, mut samples: Samples) -> Samples {
        let mut found = std::mem::take(&mut samples.figures).into_iter();
        for (remaining, &size) in self.remaining.iter().zip(&self.full_sizes) {
            let first = samples.figures.len();
            samples.figures.resize(first + size, Diagnosed::computed(Wide::ZERO));
            for (&value, figure) in remaining.iter().zip(&mut found) {
                let is_certain = remaining.len() == 1;
                samples.figures[first + value as usize] =
                    if is_certain { Diagnosed::computed(Wide::ONE) } else { figure };
            }
        }
        for draw in samples.draws.iter_mut().flatten() {
            for (value, remaining) in draw.iter_mut().zip(&self.remaining) {
                *value = remaining[*value as usize].into();
            }
        }
        samples
    }

    fn in_fractions(&self) -> Result<Vec<Factor<Fraction>>> {
        let mut factors = Vec::new();
        for Factor { variables, table } in &self.factors {
            let Some(table) = table.iter().map(|weight| Fraction::from_number(&weight.to_number())).collect() else {
                return Err(Error::Limit("a weight is too large or too small to be written as a fraction".into()));
            };
            factors.push(Factor { variables: variables.clone(), table });
        }
        Ok(factors)
    }

    /// The partition function: by elimination where that is affordable, and otherwise by annealed importance sampling.
    ///
    /// # Errors
    /// [`Error::Limit`] if the time runs out while the weights are too uneven for an honest error.
    pub fn count(&self, sampling: &Sampling) -> Result<Count> {
        let clock = Clock::start(sampling)?;
        let Some(plan) = elimination::plan(&self.sizes, &self.factors, &clock)? else {
            return annealing::count(&Energies::new(self, Scan::Systematic), &clock);
        };
        let is_whole = |weight: &Wide| {
            let double = weight.to_f64();
            weight.is_zero() || ((1.0..LEAST_ROUNDED).contains(&double) && double.fract() == 0.0)
        };
        let are_whole = self.factors.iter().flat_map(|factor| &factor.table).all(is_whole);
        let total = if are_whole && plan.allows_whole_numbers() {
            elimination::exact_total(&self.sizes, self.in_fractions()?, &plan, &clock)?
        } else {
            elimination::rounded_total(&self.sizes, &self.factors, &plan, &clock)?
        };
        Ok(Count::known(&total))
    }

    /// The transition matrix of one sweep over single sites, on all possible states. It is reducible if the sweeps
    /// cannot reach some of them from others.
    pub fn kernel(&self, scan: Scan) -> Result<Chain> {
        let sampling = Sampling::default();
        let clock = Clock::start(&sampling)?;
        let plan = self.plan_with_backward_pass(&clock)?.ok_or_else(kernel::too_large)?;
        let mut starts =
            self.buckets(&plan, &clock)?.possible_states(kernel::MAX_STATES).ok_or_else(kernel::too_large)?;
        // The kernel's states are named by the values as they were given.
        for start in &mut starts {
            for (value, remaining) in start.iter_mut().zip(&self.remaining) {
                *value = remaining[*value as usize];
            }
        }
        let factors = self.in_fractions()?;
        let touching = table::touching(self.sizes.len(), &factors);
        let sites: Vec<usize> = (0..self.sizes.len()).collect();
        kernel::of_sites(starts, &sites, scan, |state, site| {
            let position = |(value, remaining): (&u32, &Vec<u32>)| remaining.partition_point(|own| own < value) as u32;
            let mut positions: Vec<u32> = state.iter().zip(&self.remaining).map(position).collect();
            let mut weights = vec![Fraction::ZERO; self.full_sizes[site]];
            for (position, &value) in (0..).zip(&self.remaining[site]) {
                positions[site] = position;
                let terms = touching.get(site).iter().map(|&own| factors[own as usize].at(&self.sizes, &positions));
                weights[value as usize] = terms.fold(Fraction::ONE, |weight, term| weight * term);
            }
            weights
        })
    }
}
