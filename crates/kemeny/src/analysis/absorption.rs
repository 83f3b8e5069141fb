//! Where a chain ends up, and how long that takes.
//!
//! The theory of absorbing chains is that of Kemeny and Snell (1960).

use std::fmt;
use std::ops::Range;

use rayon::prelude::*;

use super::passage_time::{Fate, PassageTime};
use super::{Figures, Hitting, Outcome, Passage, Start, Table};
use crate::chain::either;
use crate::lazy::Lazy;
use crate::solve::{Side, Solve};
use crate::{Accuracy, Chain, Classes, Number, Result, Scalar, States, memory};

/// Fewer entries than this are not worth waking other threads for.
const PARALLEL_ENTRIES: usize = 1 << 16;

/// The passage into the closed classes, from [`Chain::absorb`]. Each figure is computed when first asked for.
pub struct Absorption {
    hitting: Hitting,
    classes: Classes,
    /// The first state of each closed class.
    ends: States,
    probability: Lazy<Table>,
}

impl fmt::Debug for Absorption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Absorption")
            .field("hitting", &self.hitting)
            .field("ends", &self.ends.len())
            .finish_non_exhaustive()
    }
}

impl Chain {
    /// Which closed class the chain ends in, and when.
    ///
    /// # Errors
    /// [`Error::DeadEnds`](crate::Error::DeadEnds) if a state has no way out.
    ///
    /// # Examples
    /// ```
    /// let chain = kemeny::Chain::from_rows(&[[1.0, 0.0, 0.0], [0.125, 0.5, 0.375], [0.0, 0.0, 1.0]])?;
    /// let absorption = chain.absorb()?;
    /// // State 1 is left after two steps on average, and for state 2 three times in four.
    /// assert!((absorption.mean()?.get(1).to_f64() - 2.0).abs() < 1e-14);
    /// assert!((absorption.probability_from(&1.into())?.at("2")?.to_f64() - 0.75).abs() < 1e-14);
    /// # Ok::<(), kemeny::Error>(())
    /// ```
    pub fn absorb(&self) -> Result<Absorption> {
        let classes = self.classes()?;
        let hitting = self.hit(&Passage::to(classes.closed().flat_map(|class| class.states())))?;
        let ends = self.states().select(&classes.closed().map(|class| class.first()).collect::<Vec<_>>());
        Ok(Absorption { hitting, classes, ends, probability: Lazy::default() })
    }
}

impl Absorption {
    /// The chain's classes.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// The first state of each closed class, by which results name it.
    pub fn ends(&self) -> &States {
        &self.ends
    }

    /// For each starting state, the chance of ending in each closed class, which is named by its first state.
    pub fn probability(&self) -> Result<Table> {
        let compute = || either!(&self.hitting.time, time => self.probability_by_start(time));
        self.probability.get_or_try(compute).cloned()
    }

    /// The chance of ending in each closed class from one start, which takes one solve however many classes there are.
    pub fn probability_from(&self, start: &Start) -> Result<Figures> {
        either!(&self.hitting.time, time => {
            let flows = flows(time, start)?;
            let arrived = self.classes.closed().map(|class| Scalar::sum(class.states().map(|state| &flows[state]).cloned()));
            Ok(Figures::of_values(&self.ends, proportions(arrived.collect())))
        })
    }

    /// The mean time until a closed class is entered, by starting state.
    pub fn mean(&self) -> Result<Figures> {
        self.hitting.mean()
    }

    /// The variance of the time until a closed class is entered, by starting state.
    pub fn variance(&self) -> Result<Figures> {
        self.hitting.variance()
    }

    /// The mean total of `rewards` over the steps before a closed class is entered, by starting state.
    pub fn reward(&self, rewards: &[Number]) -> Result<Figures> {
        self.hitting.reward(rewards)
    }

    /// The mean and variance of the time until a closed class is entered, from one state or distribution.
    pub fn from_start(&self, start: &Start) -> Result<Outcome> {
        self.hitting.from_start(start)
    }

    /// The mean number of steps spent in each transient state, step 0 included.
    pub fn visits(&self, start: &Start) -> Result<Figures> {
        either!(&self.hitting.time, time => self.transient_visits(time, start))
    }

    /// How the figures were computed.
    pub fn accuracy(&self) -> Accuracy {
        self.hitting.accuracy()
    }

    fn transient_visits<E: Solve>(&self, time: &PassageTime<E>, start: &Start) -> Result<Figures> {
        let mut visits = flows(time, start)?;
        for &state in &self.hitting.passage().target {
            visits[state] = Scalar::ZERO;
        }
        let transient: Vec<u32> =
            (0..).zip(&time.fates).filter(|(_, fate)| fate.is_live()).map(|(state, _)| state).collect();
        Ok(Figures::of_values(self.classes.states(), visits).within(&transient))
    }

    /// Each block is solved only for the classes that it can reach, so the work follows the size of the answer.
    fn probability_by_start<E: Solve>(&self, time: &PassageTime<E>) -> Result<Table> {
        let size = time.fates.len();
        let mut rows = vec![Row::default(); size];
        let mut ends: Vec<u32> = (0..self.ends.len() as u32).collect();
        let mut chances = vec![E::Value::ONE];
        for (end, class) in self.classes.closed().enumerate() {
            for state in class.states() {
                rows[state] = Row::certain(end);
            }
        }
        let mut column_of = vec![usize::MAX; ends.len()];
        let mut reached = Vec::new();
        for (index, block) in time.solver.blocks() {
            reached.clear();
            let beyond = block.exits().flat_map(|state| &ends[rows[state].ends.clone()]);
            reached.extend(beyond.filter(|&&end| std::mem::replace(&mut column_of[end as usize], 0) == usize::MAX));
            if let [end] = reached[..] {
                let end = end as usize;
                column_of[end] = usize::MAX;
                for state in block.component.states() {
                    rows[state] = Row::certain(end);
                }
                continue;
            }
            reached.sort_unstable();
            for (column, &end) in reached.iter().enumerate() {
                column_of[end as usize] = column;
            }
            let count = reached.len() * block.len();
            let first = chances.len();
            if first + count > chances.capacity() {
                let bytes = 2.0 * (first + count) as f64 * size_of::<E::Value>() as f64;
                memory::require(bytes, || format!("a table of {size} starts by {} closed classes", self.ends.len()))?;
            }
            if count < PARALLEL_ENTRIES {
                chances.resize(first + count, E::Value::ZERO);
            } else {
                chances.par_extend(rayon::iter::repeat_n(E::Value::ZERO, count));
            }
            let (known, columns) = chances.split_at_mut(first);
            for from in 0..block.len() {
                for (to, chance) in block.outer(from) {
                    for (&end, at) in ends[rows[to].ends.clone()].iter().zip(rows[to].places()) {
                        columns[column_of[end as usize] * block.len() + from] += chance.value() * known[at].clone();
                    }
                }
            }
            time.solver.solve_block_for_each(index, Side::Right, columns)?;
            for (from, state) in block.component.states().enumerate() {
                rows[state] =
                    Row { ends: ends.len()..ends.len() + reached.len(), first: first + from, stride: block.len() };
            }
            ends.extend(&reached);
            for &end in reached.iter() {
                column_of[end as usize] = usize::MAX;
            }
        }
        let row = move |state: usize| {
            let row = &rows[state];
            (ends[row.ends.clone()].to_vec(), row.places().map(|at| chances[at].clone().at_most_one()).collect())
        };
        Ok(Table::sparse(self.classes.states(), &self.ends, row))
    }
}

/// Where a state's closed classes are listed, and its chances of them, which lie column by column with its block's.
#[derive(Clone, Default)]
struct Row {
    ends: Range<usize>,
    first: usize,
    stride: usize,
}

impl Row {
    /// The lists begin with every closed class, and with a chance of 1.
    fn certain(end: usize) -> Self {
        Self { ends: end..end + 1, first: 0, stride: 0 }
    }

    fn places(&self) -> impl Iterator<Item = usize> {
        (0..self.ends.len()).map(|column| self.first + column * self.stride)
    }
}

/// The mean visits to each transient state, and the chance of entering the closed classes at each other state.
fn flows<E: Solve>(time: &PassageTime<E>, start: &Start) -> Result<Vec<E::Value>> {
    debug_assert!(time.fates.iter().copied().all(Fate::must_hit));
    let mut flows = start.law(time.chain.states())?;
    time.solver.solve_transposed(&mut flows)?;
    Ok(flows)
}

/// Dividing by the total makes the chance of the only class in reach exactly 1.
fn proportions<T: Scalar>(parts: Vec<T>) -> Vec<T> {
    let total = T::sum(parts.iter().cloned());
    parts.into_iter().map(|part| part / total.clone()).collect()
}
