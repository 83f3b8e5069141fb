//! A chain from a rule that says where each state leads.

use std::fmt::Display;
use std::hash::Hash;

use foldhash::HashMap;

use super::{Chain, Draft, Edge, Rules};
use crate::{Entry, Error, Result, States, memory};

impl Chain {
    /// The chain on the states that `start` leads to, and those states in its order. `step` gives each next state
    /// with its probability.
    ///
    /// ```
    /// let step = |&money: &u32| if money % 4 == 0 { vec![(money, 1.0)] } else { vec![(money - 1, 0.5), (money + 1, 0.5)] };
    /// let (chain, found) = kemeny::Chain::explore(2, 1000, step)?;
    /// assert_eq!(found, [2, 1, 3, 0, 4]);
    /// assert_eq!(chain.absorb()?.mean()?.at("2")?.to_f64(), 4.0);
    /// # Ok::<(), kemeny::Error>(())
    /// ```
    ///
    /// # Errors
    /// If more than `limit` states are found, or the chances from some state are negative or do not sum to 1.
    pub fn explore<S, E, I>(start: S, limit: usize, mut step: impl FnMut(&S) -> I) -> Result<(Self, Vec<S>)>
    where
        S: Clone + Eq + Hash + Display,
        E: Entry,
        I: IntoIterator<Item = (S, E)>,
    {
        let step = |state: &S| Ok::<_, Error>(step(state).into_iter().map(Ok));
        let (draft, found) = Draft::explore([start], limit, step)?;
        Ok((draft.build(&Rules::default())?.chain, found))
    }
}

impl<E: Entry> Draft<E> {
    /// A draft on the states that `starts` lead to, and those states in its order. Unlike [`Chain::explore`], it takes
    /// weights that need not sum to 1, and a step that may fail.
    ///
    /// # Errors
    /// If more than `limit` states are found, a weight is negative or not finite, or `step` fails.
    pub fn explore<S, F, I>(
        starts: impl IntoIterator<Item = S>,
        limit: usize,
        mut step: impl FnMut(&S) -> std::result::Result<I, F>,
    ) -> std::result::Result<(Self, Vec<S>), F>
    where
        S: Clone + Eq + Hash + Display,
        F: From<Error>,
        I: IntoIterator<Item = std::result::Result<(S, E), F>>,
    {
        let mut found = Vec::new();
        let mut indices = HashMap::default();
        let mut edges = Vec::new();
        let mut index_of = |state: S, found: &mut Vec<S>| match indices.get(&state) {
            Some(&index) => Ok(index),
            None if found.len() >= limit => Err(Error::Limit(format!(
                "the chain has more than {limit} states, such as '{state}'; bound the rule, or raise `limit`"
            ))),
            None => {
                indices.insert(state.clone(), found.len());
                found.push(state);
                Ok(found.len() - 1)
            }
        };
        for start in starts {
            index_of(start, &mut found)?;
        }
        let mut from = 0;
        while from < found.len() {
            for next in step(&found[from].clone())? {
                let (next, weight) = next?;
                if edges.len() == edges.capacity() {
                    memory::require(64.0 * edges.len() as f64, || format!("exploring past {from} states"))?;
                }
                // A move that cannot happen finds no state.
                if !weight.is_zero() {
                    edges.push(Edge::new(from, index_of(next, &mut found)?, weight));
                }
            }
            from += 1;
        }
        let states = States::labelled(found.iter().map(S::to_string))?;
        Ok((Self::from_edges(states, edges.iter().cloned())?, found))
    }
}
