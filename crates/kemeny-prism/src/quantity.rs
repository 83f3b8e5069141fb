//! Chances and rewards, which are evaluated in every state.

use std::sync::RwLock;

use foldhash::HashMap;
use kemeny::{Entry, Fraction};

use crate::evaluate::Frame;
use crate::node::{Node, Slot};

/// The most values that one quantity remembers.
const MAX_REMEMBERED: usize = 1 << 16;

/// A real that remembers the values that needed more digits, since many states share each of them.
pub(crate) struct Quantity {
    node: Node,
    /// The variables that it depends on, unless it depends on a property too.
    slots: Option<Vec<Slot>>,
    remembered: RwLock<HashMap<Vec<i64>, f64>>,
}

impl Quantity {
    pub fn new(node: Node) -> Self {
        let mut slots = Vec::new();
        node.slots(&mut slots);
        let reads_property = node.contains(&|part| matches!(part, Node::Holds(_) | Node::Figures(_)));
        Self { node, slots: (!reads_property).then_some(slots), remembered: RwLock::default() }
    }

    #[cold]
    fn with_more_digits(&self, frame: &Frame) -> f64 {
        let Some(slots) = &self.slots else { return self.node.double(frame) };
        let key: Vec<i64> = slots.iter().map(|slot| slot.get(frame.state)).collect();
        if let Some(&value) = self.remembered.read().expect("nothing panics under this lock").get(&key) {
            return value;
        }
        let value = self.node.double(frame);
        let mut remembered = self.remembered.write().expect("nothing panics under this lock");
        if frame.fault.get().is_none() && remembered.len() < MAX_REMEMBERED {
            remembered.insert(key, value);
        }
        value
    }
}

/// The numbers that a model is built in.
pub(crate) trait Real: Entry {
    fn of(quantity: &Quantity, frame: &Frame) -> Self;
    fn whole(value: i64) -> Self;
}

impl Real for f64 {
    #[inline(always)]
    fn of(quantity: &Quantity, frame: &Frame) -> Self {
        let rounded = quantity.node.rounded(frame, frame.figure_error);
        if rounded.is_accurate() { rounded.value } else { quantity.with_more_digits(frame) }
    }

    #[inline(always)]
    fn whole(value: i64) -> Self {
        value as f64
    }
}

impl Real for Fraction {
    fn of(quantity: &Quantity, frame: &Frame) -> Self {
        quantity.node.fraction(frame)
    }

    fn whole(value: i64) -> Self {
        value.into()
    }
}
