//! Cycling until a network's stationary law is proved.

use super::anderson::{Anderson, LINEAR};
use super::cycle::Level;
use super::network::{Network, Real};
use super::proof::perturbation;
use crate::Result;
use crate::solve::iteration::{Budget, Proved};

/// How many earlier cycles the acceleration combines.
const DEPTH: usize = 6;
/// The cycles have stalled unless their changes shrink this much in [`WINDOW`] of them.
const LEAST_GAIN: f64 = 0.2;
const WINDOW: usize = 8;
/// Each stall doubles the sweeps of a cycle, up to so many.
const MOST_SWEEPS: usize = 16;
/// Changes of this size are what rounding leaves.
const ROUNDING: f64 = 1e-15;
/// Cycles that stall with changes below this have been stopped by rounding.
const NEARLY_ROUNDING: f64 = 1e-13;
/// The passes that a cycle takes for each of its sweeps, and those that choosing the sets and a proof take.
const CYCLE_PASSES: usize = 5;
const SETUP_PASSES: usize = 40;
const PROOF_PASSES: usize = 15;

/// A first proof is tried when the changes are this many times smaller than the aim over the number of states.
const HEADROOM: f64 = 10.0;
/// While the law is far off, the sets are chosen again after so many cycles.
const ROUGH_CYCLES: usize = 4;
/// So many choices of sets count as a stall.
const SLOW_RUNS: usize = 4;

/// A stationary law, with a bound on the [`perturbation`] that makes it exact. Cycles go on until that is within `aim`,
/// or rounding or the budget stops them. Nothing if the law leaves the range of `T`.
pub(super) fn balance<T: Real>(
    network: &Network<T>,
    mut x: Vec<T>,
    aim: f64,
    budget: &mut Budget,
) -> Result<Option<Proved>> {
    let is_in_range = |values: &[T]| values.iter().fold(true, |all, value| all & value.is_in_range());
    if !is_in_range(&network.rates) {
        return Ok(None);
    }
    network.relax(&mut x, &mut Vec::new(), 0..2);
    let mut cycles = Cycles::new(1, 0, budget);
    let mut goal = ROUNDING.max(aim / (HEADROOM * network.len() as f64));
    let mut last_bound = f64::INFINITY;
    while is_in_range(&x) {
        let change = cycles.run(network, &mut x);
        let is_spent = !budget.allows(CYCLE_PASSES * cycles.sweeps, change)?;
        let is_over = is_spent || (cycles.have_stalled() && change < NEARLY_ROUNDING);
        if change <= goal || is_over {
            // Sweeps remove most of the rounding that the last correction brought.
            network.relax(&mut x, &mut Vec::new(), 0..2);
            if !is_in_range(&x) {
                break;
            }
            budget.spend(PROOF_PASSES);
            let bound = perturbation(network, &x);
            let has_stopped_gaining = change <= ROUNDING && (bound > last_bound / 2.0 || aim == 0.0);
            if bound <= aim || is_over || has_stopped_gaining {
                return Ok(Some(Proved { x: x.into_iter().map(T::into).collect(), bound }));
            }
            last_bound = bound;
            goal = ROUNDING.max(change * aim / bound / 3.0);
        }
        cycles = cycles.renewed(budget);
    }
    Ok(None)
}

/// A run of cycles with one choice of sets.
struct Cycles<T> {
    level: Level<T>,
    anderson: Anderson<T>,
    sweeps: usize,
    changes: Vec<f64>,
    earlier_runs: usize,
}

impl<T: Real> Cycles<T> {
    fn new(sweeps: usize, earlier_runs: usize, budget: &mut Budget) -> Self {
        budget.spend(SETUP_PASSES * sweeps);
        Self { level: Level::new(sweeps), anderson: Anderson::new(DEPTH), sweeps, changes: Vec::new(), earlier_runs }
    }

    /// Returns how much the cycle changed the law.
    fn run(&mut self, network: &Network<T>, x: &mut [T]) -> f64 {
        let change = self.anderson.step(x, |x| self.level.cycle(network, x));
        self.changes.push(change);
        change
    }

    fn have_stalled(&self) -> bool {
        matches!(self.changes.last_chunk::<{ WINDOW + 1 }>(), Some([first, .., last]) if *last > LEAST_GAIN * first)
    }

    /// This run, or a new one if it has stalled or its sets were chosen for a very different law.
    fn renewed(self, budget: &mut Budget) -> Self {
        let is_rough = self.changes.last().is_some_and(|&change| change > LINEAR);
        let least_cycles = if is_rough { ROUGH_CYCLES } else { 2 };
        let has_moved = self.changes.len() >= least_cycles && self.changes.iter().sum::<f64>() > 1.0;
        if !has_moved && !self.have_stalled() {
            return self;
        }
        let runs = self.earlier_runs + 1;
        let is_slow = self.have_stalled() || runs.is_multiple_of(SLOW_RUNS);
        Self::new(if is_slow { MOST_SWEEPS.min(2 * self.sweeps) } else { self.sweeps }, runs, budget)
    }
}
