//! Communicating classes and their periods.
//!
//! A period is the greatest common divisor of the edges' detours from a spanning tree (Denardo, 1977).

use std::sync::Arc;

use dashu_base::Gcd;

use super::{Component, Components};
use crate::States;
use crate::pattern::Pattern;

/// The period of a class that can never be returned to.
const NO_PERIOD: u32 = 0;

#[derive(Debug)]
pub(crate) struct Structure {
    pub components: Components,
    /// For each component, whether no edge leaves it.
    pub is_closed: Vec<bool>,
    periods: Vec<u32>,
    /// The length of some path to each state from its search's root. Within a class, all paths between two states
    /// agree in length modulo the period.
    depths: Vec<u32>,
    /// The components, ordered by their first states.
    listed: Vec<u32>,
    /// The closed ones among them.
    pub closed: Vec<u32>,
}

impl Structure {
    pub fn new(pattern: &Pattern) -> Self {
        let mut depths = vec![0; pattern.size()];
        let components = Components::new(pattern, |_| true, |state, depth| depths[state] = depth);
        let periods = components.iter().map(|class| period(pattern, class, &depths)).collect();
        let keeps =
            |class: Component, state| pattern.row(state).iter().all(|&next| class.local(next as usize).is_some());
        // Edges lead to earlier components, so none leaves the first.
        let is_closed: Vec<bool> = (components.iter().enumerate())
            .map(|(index, class)| index == 0 || class.states().all(|state| keeps(class, state)))
            .collect();
        let mut listed: Vec<u32> = (0..components.count() as u32).collect();
        listed.sort_by_cached_key(|&index| components.get(index as usize).members[0]);
        let closed = listed.iter().copied().filter(|&index| is_closed[index as usize]).collect();
        Self { components, is_closed, periods, depths, listed, closed }
    }
}

fn period(pattern: &Pattern, class: Component, depths: &[u32]) -> u32 {
    let mut period = NO_PERIOD;
    for state in class.states() {
        for &next in pattern.row(state).iter().filter(|&&next| class.local(next as usize).is_some()) {
            let detour = (depths[state] + 1).abs_diff(depths[next as usize]);
            if !detour.is_multiple_of(period) {
                period = period.gcd(detour);
            }
            if period == 1 {
                return 1;
            }
        }
    }
    period
}

/// A chain's communicating classes, from [`Chain::classes`](crate::Chain::classes). Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Classes {
    states: States,
    pub(crate) structure: Arc<Structure>,
}

impl Classes {
    pub(crate) fn new(states: States, structure: Arc<Structure>) -> Self {
        Self { states, structure }
    }

    /// The chain's states.
    pub fn states(&self) -> &States {
        &self.states
    }

    /// How many classes there are.
    pub fn count(&self) -> usize {
        self.structure.listed.len()
    }

    /// A class by its index, classes being ordered by their first states.
    pub fn get(&self, index: usize) -> Class<'_> {
        self.of_component(self.structure.listed[index] as usize)
    }

    /// All classes, ordered by their first states.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Class<'_>> {
        (0..self.count()).map(|index| self.get(index))
    }

    /// The closed classes, ordered by their first states.
    pub fn closed(&self) -> impl ExactSizeIterator<Item = Class<'_>> {
        (0..self.structure.closed.len()).map(|index| self.get_closed(index))
    }

    /// A closed class by its index among the closed ones.
    pub fn get_closed(&self, index: usize) -> Class<'_> {
        self.of_component(self.structure.closed[index] as usize)
    }

    /// The class of a state.
    pub fn of(&self, state: usize) -> Class<'_> {
        self.of_component(self.structure.components.containing(state))
    }

    fn of_component(&self, component: usize) -> Class<'_> {
        Class { structure: &self.structure, component }
    }

    /// Whether every state leads to every other.
    pub fn is_irreducible(&self) -> bool {
        self.count() == 1
    }

    /// Whether the chain is irreducible and aperiodic.
    pub fn is_ergodic(&self) -> bool {
        self.is_irreducible() && self.get(0).period() == Some(1)
    }

    /// The states that are never left.
    pub fn absorbing(&self) -> Vec<usize> {
        self.closed().filter(|class| class.size() == 1).map(|class| class.first()).collect()
    }

    /// The states that are in the end left for good, in order.
    pub fn transient(&self) -> Vec<usize> {
        let open = self.iter().filter(|class| !class.is_recurrent());
        let mut states: Vec<usize> = open.flat_map(|class| class.states()).collect();
        states.sort_unstable();
        states
    }

    /// The order that makes the matrix block lower triangular: the closed classes, then each transient class after
    /// those that it leads to. Within a class, states go by cyclic class.
    pub fn canonical_order(&self) -> Vec<usize> {
        let open =
            (0..self.count()).map(|component| self.of_component(component)).filter(|class| !class.is_recurrent());
        self.closed().chain(open).flat_map(|class| class.by_phase()).collect()
    }
}

/// A largest set of states that all lead to each other.
#[derive(Debug, Clone, Copy)]
pub struct Class<'a> {
    structure: &'a Structure,
    component: usize,
}

impl<'a> Class<'a> {
    pub(crate) fn index(&self) -> usize {
        self.component
    }

    pub(crate) fn component(&self) -> Component<'a> {
        self.structure.components.get(self.component)
    }

    /// Its states, in the chain's order.
    pub fn states(&self) -> impl ExactSizeIterator<Item = usize> + Clone + use<'a> {
        self.component().states()
    }

    /// Its first state, by which results name it.
    pub fn first(&self) -> usize {
        self.component().members[0] as usize
    }

    /// How many states it has.
    pub fn size(&self) -> usize {
        self.component().len()
    }

    /// Whether it is closed, so that the chain keeps returning to its states.
    pub fn is_recurrent(&self) -> bool {
        self.structure.is_closed[self.component]
    }

    /// The greatest common divisor of its return times; `None` for a state that can never return.
    pub fn period(&self) -> Option<usize> {
        Some(self.structure.periods[self.component]).filter(|&period| period != NO_PERIOD).map(|period| period as usize)
    }

    /// The cyclic class of one of its states: the number of steps from the first state, modulo the period.
    pub fn phase(&self, state: usize) -> usize {
        let period = self.period().unwrap_or(1);
        let depth = |state: usize| self.structure.depths[state] as usize % period;
        (depth(state) + period - depth(self.first())) % period
    }

    /// The groups of states that the chain passes through in turn, beginning with the first state's.
    pub fn cyclic_classes(&self) -> Vec<Vec<usize>> {
        self.by_phase().chunk_by(|&a, &b| self.phase(a) == self.phase(b)).map(<[usize]>::to_vec).collect()
    }

    fn by_phase(&self) -> Vec<usize> {
        let mut states: Vec<usize> = self.states().collect();
        states.sort_by_cached_key(|&state| self.phase(state));
        states
    }
}
