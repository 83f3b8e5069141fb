//! One cycle of multilevel aggregation (Horton and Leutenegger, 1994).
//!
//! Sweeps put each state right beside its neighbours. The flows between sets of states then make a smaller chain, whose
//! stationary law says by what factor each set is off, and which is solved in the same way. Nothing is subtracted, so a
//! link between clusters counts in full however weak it is.

use super::affinity::affinities;
use super::network::{Compensated, Network, Real};
use super::partition::{Partition, partition};

/// A network of up to so many states is eliminated.
const COARSEST: usize = 40;
/// How often random errors are swept, for each sweep of a cycle.
const AFFINITY_SWEEPS: usize = 8;
/// The share of the flow that passes between patches of a lattice.
const LATTICE_CROSSING: std::ops::Range<f64> = 0.1..0.8;
/// One factor for a whole patch corrects a smooth error too little, so this share is added (Blaheta, 1988), of a change
/// no larger than the next.
const OVER_CORRECTION: f64 = 0.6;
const MOST_CHANGE: f64 = 0.2;

/// What is kept between the cycles on one network.
pub(super) struct Level<T> {
    /// The sweeps before the correction, and after it.
    sweeps: usize,
    /// Chosen in the first cycle.
    coarse: Option<Box<Coarse<T>>>,
    copy: Vec<T>,
}

struct Coarse<T> {
    partition: Partition,
    network: Network<T>,
    level: Level<T>,
    /// Whether the sets are like patches of a lattice, and neither clusters nor parts of a random graph.
    is_lattice: bool,
}

impl<T: Real> Level<T> {
    pub fn new(sweeps: usize) -> Self {
        Self { sweeps, coarse: None, copy: Vec::new() }
    }

    /// Brings `x` nearer to a stationary law that has about the same total flow.
    pub fn cycle(&mut self, network: &Network<T>, x: &mut [T]) {
        if network.len() <= COARSEST {
            return eliminate(network, x);
        }
        network.relax(x, &mut self.copy, 0..self.sweeps);
        let coarse = self.coarse.get_or_insert_with(|| {
            let affinities = affinities(network, x, AFFINITY_SWEEPS * self.sweeps);
            let (partition, coarse) = partition(network, x, &affinities, COARSEST);
            let is_lattice = LATTICE_CROSSING.contains(&crossing_share(network, x, &partition));
            Box::new(Coarse { partition, network: coarse, level: Self::new(self.sweeps), is_lattice })
        });
        if coarse.network.len() > 1 {
            let factors = coarse.factors(network, x);
            for (x, &set) in x.iter_mut().zip(&coarse.partition.sets) {
                *x = *x * factors[set as usize];
            }
        }
        network.relax(x, &mut self.copy, self.sweeps..2 * self.sweeps);
    }
}

impl<T: Real> Coarse<T> {
    /// By what each set's part of `x` should be multiplied.
    fn factors(&mut self, fine: &Network<T>, x: &[T]) -> Vec<T> {
        let [first, second] = fine.in_halves(|states| {
            let moves = fine.starts[states.start]..fine.starts[states.end];
            let mut sums = vec![Compensated::ZERO; self.network.move_count() + 1];
            for (&slot, (_, flow)) in self.partition.slots[moves.clone()].iter().zip(fine.flows(moves, x)) {
                sums[slot as usize].add(flow);
            }
            sums
        });
        for (rate, (&first, &second)) in self.network.rates.iter_mut().zip(first.iter().zip(&second).skip(1)) {
            *rate = first.value() + second.value();
        }
        self.network.update_totals();

        let mut factors = vec![T::ONE; self.network.len()];
        // With two cycles on each level, convergence depends little on the number of levels.
        let are_two_affordable = 5 * self.network.move_count() <= 2 * fine.move_count();
        for _ in 0..if self.network.len() > COARSEST && are_two_affordable { 2 } else { 1 } {
            self.level.cycle(&self.network, &mut factors);
        }
        // Over-correction can unsettle a stiff chain, so it ends once more sweeps have been called for.
        if self.is_lattice && self.level.sweeps == 1 {
            for factor in &mut factors {
                let change = (*factor - T::ONE).to_f64().clamp(-MOST_CHANGE, MOST_CHANGE);
                *factor += *factor * (OVER_CORRECTION * change).into();
            }
        }
        factors
    }
}

/// The share of all flow that passes between sets.
fn crossing_share<T: Real>(network: &Network<T>, x: &[T], partition: &Partition) -> f64 {
    let mut sums = [T::ZERO; 2];
    for (&slot, (_, flow)) in partition.slots.iter().zip(network.flows(0..network.move_count(), x)) {
        sums[usize::from(slot > 0)] += flow;
    }
    (sums[1] / (sums[0] + sums[1])).to_f64()
}

/// Replaces `x` by the stationary law with the same total flow (Grassmann, Taksar and Heyman, 1985).
fn eliminate<T: Real>(network: &Network<T>, x: &mut [T]) {
    let size = network.len();
    let total_flow = |x: &[T]| T::sum(x.iter().zip(&network.totals).map(|(&x, &total)| x * total));
    let before = total_flow(x);
    let mut rates = vec![T::ZERO; size * size];
    for to in 0..size {
        for at in network.span(to) {
            rates[network.sources[at] as usize * size + to] = network.rates[at];
        }
    }
    let mut pivots = vec![T::ONE; size];
    for last in (1..size).rev() {
        let (above, rest) = rates.split_at_mut(last * size);
        let onward = &rest[..last];
        pivots[last] = onward.iter().copied().fold(T::ZERO, T::add);
        for row in above.chunks_mut(size) {
            let through = row[last] / pivots[last];
            for (rate, &onward) in row.iter_mut().zip(onward) {
                *rate += through * onward;
            }
        }
    }
    x[0] = T::ONE;
    for to in 1..size {
        x[to] = T::sum((0..to).map(|from| x[from] * rates[from * size + to])) / pivots[to];
    }
    let scale = before / total_flow(x);
    for x in x.iter_mut() {
        *x = *x * scale;
    }
}
