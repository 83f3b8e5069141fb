//! What the graph of transitions alone decides.

mod classes;
mod components;

pub(crate) use classes::Structure;
pub use classes::{Class, Classes};
pub(crate) use components::{Component, Components};
