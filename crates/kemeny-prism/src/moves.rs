//! Where a state leads.

use std::ops::Range;

use kemeny::Result;

use crate::evaluate::{Frame, UNDERFLOW};
use crate::model::{Compiled, Variable};
use crate::node::{Node, Slot};
use crate::quantity::{Quantity, Real};
use crate::rescaled::Rescaled;
use crate::text::Place;

/// How far from 1 a command's probabilities may sum, as in PRISM.
const SUM_ERROR: f64 = 1e-5;
/// Guards are indexed by variables of up to this many values.
const INDEXED_VALUES: u64 = 1024;
/// The most moves from one state.
const MAX_MOVES: usize = 1 << 24;

pub(crate) struct Command {
    pub place: Place,
    pub action: usize,
    pub module: usize,
    /// The conditions that the index does not decide.
    pub guard: Vec<Node>,
    pub updates: Vec<Update>,
}

pub(crate) struct Update {
    pub chance: Quantity,
    /// Variables by their indices.
    pub assignments: Vec<(usize, Node)>,
}

pub(crate) struct Commands {
    /// By action, and then by module.
    all: Vec<Command>,
    /// For some variables: for each value, a bit for each command that the value allows.
    index: Vec<(Slot, Vec<u64>)>,
    /// For each action, how many modules have it.
    takers: Vec<usize>,
}

impl Commands {
    pub fn new(mut all: Vec<Command>, variables: &[Variable], words: usize) -> Self {
        all.sort_by_key(|command| (command.action, command.module));
        let takers = all
            .chunk_by(|a, b| a.action == b.action)
            .map(|own| (own[0].action, own.chunk_by(|a, b| a.module == b.module).count()));
        let mut counts = vec![0; all.last().map_or(0, |command| command.action) + 1];
        takers.for_each(|(action, count)| counts[action] = count);
        let mut index: Vec<(Slot, Vec<u64>)> = Vec::new();
        let width = all.len().div_ceil(64);
        for (position, command) in all.iter_mut().enumerate() {
            command.guard.retain(|part| {
                let mut slots = Vec::new();
                let mut state = vec![0; words];
                part.slots(&mut slots);
                let [slot @ Slot { mask: ..INDEXED_VALUES, .. }] = slots[..] else { return true };
                let high = variables.iter().find(|variable| variable.slot == slot).map_or(0, |variable| variable.high);
                // Only what is never a fault is decided here.
                let allows = |value| {
                    slot.set(&mut state, value);
                    let frame = Frame::at(&state, 0);
                    let holds = part.holds(&frame);
                    frame.fault.get().is_none().then_some(holds)
                };
                let Some(allowed) = (slot.low..=high).map(allows).collect::<Option<Vec<bool>>>() else { return true };
                let at = index.iter().position(|(own, _)| *own == slot).unwrap_or(index.len());
                index.extend((at == index.len()).then(|| (slot, vec![u64::MAX; allowed.len() * width])));
                for (value, allows) in allowed.into_iter().enumerate() {
                    index[at].1[value * width + position / 64] &= !(u64::from(!allows) << (position % 64));
                }
                false
            });
        }
        Self { all, index, takers: counts }
    }
}

/// Finds the moves of one state after another, and keeps its buffers.
pub(crate) struct Mover<'a, E> {
    model: &'a Compiled,
    allowed: Vec<u64>,
    enabled: Vec<&'a Command>,
    /// Each action that can be taken, with its commands among those enabled and its number of choices.
    actions: Vec<(usize, Range<usize>, f64)>,
    /// One module's updates: the bits that each changes, and its chance.
    changes: Vec<u64>,
    weights: Vec<E>,
    /// The next states, one after another, and their chances times the number of choices.
    pub targets: Vec<u64>,
    pub chances: Vec<E>,
    pub rescaled: Rescaled,
}

impl<'a, E: Real> Mover<'a, E> {
    pub fn new(model: &'a Compiled) -> Self {
        let (allowed, enabled, actions, changes, weights, targets, chances) = Default::default();
        Self { model, allowed, enabled, actions, changes, weights, targets, chances, rescaled: Rescaled::default() }
    }

    /// Finds the actions that can be taken.
    pub fn enable(&mut self, frame: &Frame) -> Result<()> {
        let commands = &self.model.commands;
        let width = self.model.commands.all.len().div_ceil(64);
        self.allowed.clear();
        self.allowed.resize(width, u64::MAX);
        for (slot, table) in &commands.index {
            for (word, allowed) in self.allowed.iter_mut().zip(&table[slot.offset(frame.state) as usize * width..]) {
                *word &= allowed;
            }
        }
        self.enabled.clear();
        for (word, mut bits) in self.allowed.iter().copied().enumerate() {
            while let Some(command) = commands.all.get(64 * word + bits.trailing_zeros() as usize).filter(|_| bits != 0)
            {
                bits &= bits - 1;
                if command.guard.iter().all(|part| part.holds(frame)) {
                    self.enabled.push(command);
                }
                self.model.check(frame, &command.place)?;
            }
        }
        self.actions.clear();
        let mut first = 0;
        for own in self.enabled.chunk_by(|a, b| a.action == b.action) {
            let action = own[0].action;
            let span = first..first + own.len();
            let (modules, choices) = own
                .chunk_by(|a, b| a.module == b.module)
                .fold((0, 1.0), |(modules, choices), ways| (modules + 1, choices * ways.len() as f64));
            first = span.end;
            if action == 0 || modules == commands.takers[action] {
                self.actions.push((action, span, if action == 0 { own.len() as f64 } else { choices }));
            }
        }
        Ok(())
    }

    /// How many of the enabled choices have this action, or any.
    pub fn choices(&self, action: Option<usize>) -> i64 {
        let taken = self.actions.iter().filter(|own| action.is_none_or(|action| action == own.0));
        taken.map(|own| own.2 as i64).sum()
    }

    /// Adds the state's moves to `targets` and `chances`. Returns false for a deadlock, which gets a loop.
    pub fn expand(&mut self, state: &[u64]) -> Result<bool> {
        let frame = Frame::at(state, 0);
        let words = state.len();
        self.enable(&frame)?;
        if self.actions.is_empty() {
            self.targets.extend_from_slice(state);
            self.chances.push(E::ONE);
        }
        for position in 0..self.actions.len() {
            let (action, mut span, _) = self.actions[position].clone();
            let first = self.chances.len();
            self.targets.extend_from_slice(state);
            self.chances.push(E::ONE);
            while !span.is_empty() {
                let lead = self.enabled[span.start];
                self.changes.clear();
                self.weights.clear();
                while !span.is_empty() && (action == 0 || self.enabled[span.start].module == lead.module) {
                    self.update(self.enabled[span.start], &frame)?;
                    span.start += 1;
                }
                // Modules change different variables, so their changes combine by exclusive or.
                let known = first..self.chances.len();
                if known.len() * self.weights.len() > MAX_MOVES {
                    return Err(self.model.fault(&frame, &lead.place, "there are more than 16,777,216 moves"));
                }
                for (change, weight) in self.changes.chunks_exact(words).zip(&self.weights).skip(1) {
                    for at in known.clone() {
                        for (word, bits) in change.iter().enumerate() {
                            self.targets.push(self.targets[at * words + word] ^ bits);
                        }
                        self.chances.push(self.chances[at].clone() * weight.clone());
                    }
                }
                for (target, chance) in
                    self.targets[first * words..].chunks_exact_mut(words).zip(&mut self.chances[known])
                {
                    for (word, bits) in target.iter_mut().zip(&self.changes) {
                        *word ^= bits;
                    }
                    *chance = chance.clone() * self.weights[0].clone();
                }
            }
            if !E::EXACT && self.chances[first..].iter().any(|chance| chance.to_f64() < f64::MIN_POSITIVE) {
                return Err(self.model.fault(&frame, &self.enabled[0].place, UNDERFLOW));
            }
        }
        Ok(!self.actions.is_empty())
    }

    fn update(&mut self, command: &Command, frame: &Frame) -> Result<()> {
        let model = self.model;
        let first = self.weights.len();
        let mut total = E::ZERO;
        for update in &command.updates {
            let chance = E::of(&update.chance, frame);
            if chance.is_zero() {
                continue;
            }
            if chance.partial_cmp(&E::ZERO).is_none_or(|order| order.is_lt()) {
                return Err(model.fault(frame, &command.place, &format!("a probability is {}", chance.to_f64())));
            }
            let start = self.changes.len();
            self.changes.resize(start + frame.state.len(), 0);
            for (position, node) in &update.assignments {
                let Variable { name, slot, high, .. } = &model.variables[*position];
                let value = node.whole(frame);
                if value < slot.low || value > *high {
                    model.check(frame, &command.place)?;
                    return Err(model.fault(
                        frame,
                        &command.place,
                        &format!("{name} would become {value}, outside its range of {} to {high}", slot.low),
                    ));
                }
                self.changes[start + slot.word as usize] ^=
                    (slot.offset(frame.state) ^ (value - slot.low) as u64) << slot.shift;
            }
            total += chance.clone();
            self.weights.push(chance);
        }
        model.check(frame, &command.place)?;
        if (total.to_f64() - 1.0).abs() > SUM_ERROR {
            return Err(model.fault(
                frame,
                &command.place,
                &format!("the probabilities sum to {}, not 1", total.to_f64()),
            ));
        }
        if total != E::ONE {
            self.rescaled.note(&command.place, frame.state, total.to_f64());
            for weight in self.weights[first..].iter_mut() {
                *weight = weight.clone() / total.clone();
            }
        }
        Ok(())
    }
}
