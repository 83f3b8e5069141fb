//! The reachable states, breadth first. Threads find the moves; one numbers the new states, so their order is fixed.

use std::sync::Arc;

use foldhash::HashMap;
use kemeny::{Built, Described, Draft, Error, Fraction, Result, Rules, Settings, States, memory};
use rayon::prelude::*;

use crate::compile::Typed;
use crate::evaluate::Frame;
use crate::model::Model;
use crate::moves::Mover;
use crate::node::{Node, Type};
use crate::quantity::Real;
use crate::rescaled::Rescaled;
use crate::table::{StateTable, hash};
use crate::text::Place;

const MAX_STATES: usize = 1_000_000_000;
/// States are expanded in runs of this many.
const RUN: usize = 256;
const RUNS_AT_ONCE: usize = 32;
/// While the table is this small, the threads look states up too.
const CACHED_STATES: usize = 1 << 17;

/// A model's states.
pub(crate) struct Space {
    pub model: Model,
    pub table: StateTable,
    /// The initial states come first.
    pub initial: usize,
    /// The model's names, with the labels "init" and "deadlock".
    pub names: HashMap<String, Typed>,
}

struct Run<E> {
    ends: Vec<usize>,
    deadlocks: Vec<usize>,
    targets: Vec<u64>,
    chances: Vec<E>,
    /// Each target's index if `are_known`, and otherwise its hash.
    keys: Vec<u32>,
    are_known: bool,
    rescaled: Rescaled,
}

impl Model {
    /// The chain on the states that the initial ones lead to. Those come first, and each is labelled as in `x=1&b=true`.
    /// Wherever states are named, a label's name or any condition will do.
    ///
    /// # Errors
    /// [`Error::Source`] if, in some reachable state, an expression has no value, a command's probabilities are not a
    /// law, or an update leaves a variable's range. [`Error::Limit`] or [`Error::Memory`] if there are too many states.
    pub fn build(&self, exact: bool, settings: &Settings) -> Result<Built> {
        self.explore(exact, settings).map(|(built, _)| built)
    }

    pub(crate) fn explore(&self, exact: bool, settings: &Settings) -> Result<(Built, Arc<Space>)> {
        if exact { self.explore_in::<Fraction>(settings) } else { self.explore_in::<f64>(settings) }
    }

    fn expand<E: Real>(&self, table: &StateTable, states: std::ops::Range<usize>) -> Result<Run<E>> {
        let mut mover = Mover::<E>::new(&self.0);
        let mut ends = Vec::with_capacity(states.len());
        let mut deadlocks = Vec::new();
        for state in states {
            if !mover.expand(table.get(state))? {
                deadlocks.push(state);
            }
            ends.push(mover.chances.len());
        }
        let targets = || mover.targets.chunks_exact(self.0.words);
        let known: Option<Vec<u32>> = (table.len() <= CACHED_STATES)
            .then(|| targets().map(|target| table.find(target, hash(target)).ok()).collect())
            .flatten();
        let are_known = known.is_some();
        let keys = known.unwrap_or_else(|| targets().map(hash).collect());
        Ok(Run {
            ends,
            deadlocks,
            targets: mover.targets,
            chances: mover.chances,
            keys,
            are_known,
            rescaled: mover.rescaled,
        })
    }

    fn explore_in<E: Real>(&self, settings: &Settings) -> Result<(Built, Arc<Space>)> {
        let words = self.0.words;
        let mut table = StateTable::new(self.0.words);
        for state in self.0.initial_states()?.chunks(words) {
            table.index(state, hash(state));
        }
        let initial = table.len();
        let mut checked = 1 << 16;
        let mut starts = vec![0];
        let mut columns = Vec::new();
        let mut chances = Vec::<E>::new();
        let mut deadlocks = Vec::new();
        let mut rescaled = Rescaled::default();
        while starts.len() - 1 < table.len() {
            let first = starts.len() - 1;
            let end = table.len().min(starts.len() - 1 + RUN * RUNS_AT_ONCE);
            if columns.len() > checked {
                checked = columns.len() / 4 * 5;
                memory::require(
                    (columns.len() * if E::EXACT { 100 } else { 16 } + table.len() * (32 + 8 * words)) as f64,
                    || format!("building past {end} states"),
                )?;
            }
            if table.len() > MAX_STATES {
                return Err(Error::Limit(format!("the model has more than the limit of {MAX_STATES} states")));
            }
            settings.progress("building", first as f64 / table.len() as f64)?;
            let runs: Vec<Result<Run<E>>> = if end - first <= RUN {
                vec![self.expand(&table, first..end)]
            } else {
                (first..end)
                    .into_par_iter()
                    .step_by(RUN)
                    .map(|first| self.expand(&table, first..end.min(first + RUN)))
                    .collect()
            };
            for run in runs {
                let run = run?;
                starts.extend(run.ends.iter().map(|end| columns.len() + end));
                deadlocks.extend(run.deadlocks);
                rescaled.merge(run.rescaled);
                chances.extend(run.chances);
                for (targets, keys) in run.targets.chunks(64 * words).zip(run.keys.chunks(64)) {
                    if run.are_known {
                        columns.extend_from_slice(keys);
                    } else {
                        table.warm(keys);
                        columns.extend(
                            targets.chunks_exact(words).zip(keys).map(|(target, &hash)| table.index(target, hash)),
                        );
                    }
                }
            }
        }
        let mut names = self.0.names.clone();
        let mut is_deadlock = vec![false; table.len()];
        for &state in deadlocks.iter() {
            is_deadlock[state] = true;
        }
        names.insert("\"deadlock\"".into(), (Node::Holds(is_deadlock.into()), Type::Bool));
        names.insert(
            "\"init\"".into(),
            (Node::Holds((0..table.len()).map(|state| state < initial).collect()), Type::Bool),
        );
        let mut notices = Vec::from_iter(rescaled.notice(&self.0));
        if let Some(&state) = deadlocks.first() {
            let example = self.0.describe(table.get(state));
            notices.push(format!("deadlocks, each of which got a loop: {}, such as {example}", deadlocks.len()));
        }
        let space = Arc::new(Space { model: self.clone(), table, initial, names });
        // Dividing each row by its sum shares it equally among the enabled commands.
        let chain = Draft::from_compressed_rows(States::described(space.clone()), starts, columns, chances)?
            .build(&Rules { normalize: true, ..Rules::default() })?
            .chain;
        Ok((Built { chain: chain.with_settings(settings.clone()), notices }, space))
    }
}

impl Space {
    /// A value for each state.
    pub fn map<T: Send>(&self, place: &Place, value: impl Fn(&Frame) -> T + Sync) -> Result<Vec<T>> {
        let first_fault = std::sync::atomic::AtomicUsize::new(usize::MAX);
        let at = |state: usize| {
            let frame = Frame::at(self.table.get(state), state);
            let value = value(&frame);
            if frame.fault.get().is_some() {
                first_fault.fetch_min(state, std::sync::atomic::Ordering::Relaxed);
            }
            value
        };
        let values = (0..self.table.len()).into_par_iter().with_min_len(1 << 12).map(at).collect();
        if let state @ ..usize::MAX = first_fault.into_inner() {
            let frame = Frame::at(self.table.get(state), state);
            value(&frame);
            self.model.0.check(&frame, place)?;
        }
        Ok(values)
    }
}

impl Described for Space {
    fn count(&self) -> usize {
        self.table.len()
    }

    fn label(&self, state: usize) -> String {
        self.model.0.describe(self.table.get(state))
    }

    fn position(&self, label: &str) -> Option<usize> {
        let state = self.model.0.packed(label)?;
        self.table.find(&state, hash(&state)).ok().map(|index| index as usize)
    }

    fn matching(&self, description: &str) -> Result<Vec<usize>> {
        let (condition, place) = self.model.0.condition(description, &self.names)?;
        let holds = self.map(&place, |frame| condition.holds(frame))?;
        Ok((0..holds.len()).filter(|&state| holds[state]).collect())
    }
}
