//! Strongly connected components, by the search of Tarjan (1972) without recursion.

use crate::pattern::Pattern;

const UNSEEN: u32 = 0;
/// Marks a state that is in a finished component or left out; either way it is above every search number.
const DONE: u32 = u32::MAX;
/// Fewer states than this are always sorted by comparison.
const FEW_STATES: usize = 256;

/// The components of part of a graph. Every edge leads to the same component or an earlier one.
#[derive(Debug)]
pub(crate) struct Components {
    /// The states, component by component, and increasing within each.
    members: Vec<u32>,
    starts: Vec<u32>,
    /// Each state's place in `members`, or [`DONE`] if it is left out.
    places: Vec<u32>,
}

/// A state on the search's path.
struct Frame {
    state: u32,
    next_edge: u32,
    /// The least search number that the state's subtree leads to.
    low: u32,
}

impl Components {
    /// The components among the `included` states. `on_visit` gets each state's depth in the search.
    pub fn new(pattern: &Pattern, included: impl Fn(usize) -> bool, mut on_visit: impl FnMut(usize, u32)) -> Self {
        let size = pattern.size();
        let mut numbers: Vec<u32> = (0..size).map(|state| if included(state) { UNSEEN } else { DONE }).collect();
        let mut members: Vec<u32> = Vec::with_capacity(size);
        let mut starts = vec![0];
        if pattern.is_full() {
            members.extend((0..size as u32).filter(|&state| numbers[state as usize] == UNSEEN));
            starts.extend(Some(members.len() as u32).filter(|&count| count > 0));
            return Self::with_places(members, starts, numbers);
        }
        let mut open: Vec<u32> = Vec::new();
        let mut path: Vec<Frame> = Vec::new();
        for root in 0..size as u32 {
            let mut entering = (numbers[root as usize] == UNSEEN).then_some(root);
            loop {
                if let Some(state) = entering.take() {
                    // A state's number is its height on the stack of open states.
                    open.push(state);
                    numbers[state as usize] = open.len() as u32;
                    on_visit(state as usize, path.len() as u32);
                    path.push(Frame { state, next_edge: 0, low: open.len() as u32 });
                }
                let Some(frame) = path.last_mut() else { break };
                for &next in &pattern.row(frame.state as usize)[frame.next_edge as usize..] {
                    frame.next_edge += 1;
                    match numbers[next as usize] {
                        UNSEEN => {
                            entering = Some(next);
                            break;
                        }
                        number => frame.low = frame.low.min(number),
                    }
                }
                if entering.is_some() {
                    continue;
                }
                let low = frame.low;
                let number = numbers[frame.state as usize];
                path.pop();
                if low == number {
                    let first = members.len();
                    members.extend(open.drain(number as usize - 1..));
                    for &state in members[first..].iter() {
                        numbers[state as usize] = DONE;
                    }
                    sort_states(&mut members[first..], size);
                    starts.push(members.len() as u32);
                } else if let Some(parent) = path.last_mut() {
                    parent.low = parent.low.min(low);
                }
            }
        }
        Self::with_places(members, starts, numbers)
    }

    /// `places` must be [`DONE`] for the states left out.
    fn with_places(members: Vec<u32>, starts: Vec<u32>, mut places: Vec<u32>) -> Self {
        for (place, &state) in (0..).zip(&members) {
            places[state as usize] = place;
        }
        Self { members, starts, places }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn get(&self, component: usize) -> Component<'_> {
        let first = self.starts[component];
        let end = self.starts[component + 1];
        Component { members: &self.members[first as usize..end as usize], places: &self.places, first }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Component<'_>> + ExactSizeIterator {
        (0..self.count()).map(|component| self.get(component))
    }

    /// The component of a state that is not left out.
    pub fn containing(&self, state: usize) -> usize {
        self.starts.partition_point(|&start| start <= self.places[state]) - 1
    }
}

/// Sorts distinct states, by marking them where they are a large share of all.
fn sort_states(states: &mut [u32], size: usize) {
    if states.len() < FEW_STATES || states.len() < size / 16 {
        return states.sort_unstable();
    }
    let mut is_member = vec![false; size];
    for &state in states.iter() {
        is_member[state as usize] = true;
    }
    let sorted = (0..).zip(is_member).filter(|&(_, is_member)| is_member);
    for (slot, (state, _)) in states.iter_mut().zip(sorted) {
        *slot = state;
    }
}

/// One component, which numbers its own states from 0.
#[derive(Clone, Copy)]
pub struct Component<'a> {
    pub members: &'a [u32],
    places: &'a [u32],
    first: u32,
}

impl<'a> Component<'a> {
    /// The states 0, 1, … of `identity`, as one component of a graph that may have further states.
    pub fn leading(identity: &'a [u32], count: usize) -> Self {
        Self { members: &identity[..count], places: identity, first: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.members.len()
    }

    #[inline]
    pub fn states(&self) -> impl ExactSizeIterator<Item = usize> + Clone + use<'a> {
        self.members.iter().map(|&state| state as usize)
    }

    /// The state's number within the component, if it is a member.
    #[inline]
    pub fn local(&self, state: usize) -> Option<usize> {
        let local = self.places[state].wrapping_sub(self.first) as usize;
        (local < self.members.len()).then_some(local)
    }
}
