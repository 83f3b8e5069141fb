//! Factoring a tree of fronts, each from its own entries and its children's updates.
//!
//! This is the multifrontal method (Duff and Reid, 1983).

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;

use super::{Arithmetic, Fast, Field, Front, Full, Keep, Mixed, Tree, View};
use crate::solve::Block;
use crate::{Result, Settings, memory};

/// A tree with fewer multiplications than this is factored on one thread.
const PARALLEL_WORK: f64 = 2e5;
/// From this many entries, the rows of a lone front are copied in parallel.
const PARALLEL_ENTRIES: usize = 1 << 16;

type MixedFront<A> = Mixed<Front<<A as Arithmetic>::Fast>, Front<A>>;
type Update<A> = Mixed<Vec<<A as Arithmetic>::Fast>, Vec<A>>;

/// The factored fronts, and their least non-zero entry: 0 if any needed the full range.
pub(super) fn factor<A: Arithmetic>(
    block: Block<A::Fast>,
    exits: &[A],
    tree: &Tree,
    keep: Keep,
    settings: &Settings,
) -> Result<(Vec<MixedFront<A>>, f64)> {
    let job = Job { block, exits, tree, keep, settings, work_done: AtomicUsize::new(0) };
    if tree.front_count() == 1 {
        let done = job.factor_front(0, &[])?;
        return Ok((vec![done.front], done.smallest));
    }
    let slots: Vec<Slot<A>> = (0..tree.front_count())
        .map(|front| Slot {
            waiting_for: AtomicU32::new(tree.children(front).len() as u32),
            update: Mutex::new(None),
            factored: OnceLock::new(),
        })
        .collect();
    // Each leaf climbs for as long as it is the last child to finish, so no thread waits and nothing recurses.
    let climb = |mut front: usize| loop {
        let take = |&child: &u32| slots[child as usize].update.lock().ok()?.take();
        let updates: Vec<Update<A>> = tree.children(front).iter().filter_map(take).collect();
        let done = job.factor_front(front, &updates)?;
        slots[front].factored.get_or_init(|| (done.front, done.smallest));
        slots[front].update.lock().expect("nothing panics under this lock").replace(done.update);
        match tree.parent(front) {
            Some(parent) if slots[parent].waiting_for.fetch_sub(1, Ordering::AcqRel) == 1 => front = parent,
            _ => return Ok(()),
        }
    };
    let leaves: Vec<usize> = (0..tree.front_count()).filter(|&front| tree.children(front).is_empty()).collect();
    if tree.work() < PARALLEL_WORK {
        leaves.into_iter().try_for_each(climb)?;
    } else {
        leaves.into_par_iter().with_max_len(64).try_for_each(climb)?;
    }
    let (fronts, smallest): (Vec<_>, Vec<f64>) =
        slots.into_iter().filter_map(|slot| slot.factored.into_inner()).unzip();
    Ok((fronts, smallest.into_iter().fold(1.0, f64::min)))
}

struct Slot<A: Arithmetic> {
    waiting_for: AtomicU32,
    update: Mutex<Option<Update<A>>>,
    factored: OnceLock<(MixedFront<A>, f64)>,
}

struct Done<A: Arithmetic> {
    front: MixedFront<A>,
    update: Update<A>,
    smallest: f64,
}

struct Job<'a, A: Arithmetic> {
    block: Block<'a, A::Fast>,
    exits: &'a [A],
    tree: &'a Tree,
    keep: Keep,
    settings: &'a Settings,
    work_done: AtomicUsize,
}

impl<A: Arithmetic> Job<'_, A> {
    fn factor_front(&self, index: usize, updates: &[Update<A>]) -> Result<Done<A>> {
        let report = |work: usize| {
            let done = self.work_done.fetch_add(work, Ordering::Relaxed) + work;
            self.settings.progress("eliminating", (done as f64 / self.tree.work()).min(1.0))
        };
        if index % 1024 == 1023 {
            report(0)?;
        }
        let states = &self.tree.order()[self.tree.pivots(index)];
        let update_fits = |update: &Update<A>| match update {
            Mixed::Fast(_) => true,
            Mixed::Full(values) => values.iter().all(|value| value.fits()),
        };
        if updates.iter().all(update_fits) && states.iter().all(|&state| self.exits[state as usize].fits()) {
            let mut front = self.assemble::<Fast>(index, updates);
            front.factor(&report)?;
            let [square, lower, upper] = [&front.square, &front.lower, &front.upper].map(|part| A::smallest(part));
            if A::products_are_safe(square.min(lower), square.min(upper)) {
                let update = Mixed::Fast(self.finish(&mut front));
                return Ok(Done { front: Mixed::Fast(front), update, smallest: square.min(lower).min(upper) });
            }
        }
        let width = states.len() + self.tree.border(index).len();
        memory::require((width * width * size_of::<A>()) as f64, || {
            format!("eliminating {width} states with very rare paths")
        })?;
        let mut front = self.assemble::<Full>(index, updates);
        front.factor(&report)?;
        let update = Mixed::Full(self.finish(&mut front));
        Ok(Done { front: Mixed::Full(front), update, smallest: 0.0 })
    }

    /// Takes the update from a factored front, and frees what no solve will read.
    fn finish<T>(&self, front: &mut Front<T>) -> Vec<T> {
        if self.keep == Keep::Lower {
            front.upper = Vec::new();
        }
        std::mem::take(&mut front.update)
    }

    fn assemble<V: View<A>>(&self, index: usize, updates: &[Update<A>]) -> Front<V::Number> {
        let block = self.block;
        let tree = self.tree;
        let states = &tree.order()[tree.pivots(index)];
        let mut front = Front::zeros(states.len(), tree.border(index).len());
        for (pivot, &state) in states.iter().enumerate() {
            front.add(pivot, front.exit(), V::of_full(self.exits[state as usize]));
        }
        if tree.front_count() == 1 {
            self.copy_rows::<V>(&mut front);
            return front;
        }
        for (pivot, &state) in states.iter().enumerate() {
            for (other, place) in tree.later_neighbours(index, pivot) {
                let entry = |from, to| V::of_fast(block.get(from, to).copied().unwrap_or(A::Fast::ZERO));
                front.add(pivot, place, entry(state as usize, other));
                front.add(place, pivot, entry(other, state as usize));
            }
        }
        let mut places = Vec::new();
        for (&child, update) in tree.children(index).iter().zip(updates) {
            tree.places_in_parent(child as usize, &mut places);
            places.push(front.exit() as u32);
            match update {
                Mixed::Fast(values) => front.add_update(values, &places, V::of_fast),
                Mixed::Full(values) => front.add_update(values, &places, V::of_full),
            }
        }
        front
    }

    /// Fills a front that holds all the states.
    fn copy_rows<V: View<A>>(&self, front: &mut Front<V::Number>) {
        let block = self.block;
        let tree = self.tree;
        let is_plain_copy = block.is_full();
        let copy = |(row, &state): (&mut [V::Number], &u32)| {
            if is_plain_copy {
                for (entry, &value) in row.iter_mut().zip(block.matrix.values(state as usize)) {
                    *entry = V::of_fast(value);
                }
                return;
            }
            for (to, &value) in block.inner(state as usize) {
                if let Some(place) = tree.place(to) {
                    row[place] = V::of_fast(value);
                }
            }
        };
        if front.square.len() < PARALLEL_ENTRIES {
            front.square.chunks_exact_mut(front.pivots + 1).zip(tree.order()).for_each(copy);
        } else {
            front.square.par_chunks_exact_mut(front.pivots + 1).zip(tree.order()).for_each(copy);
        }
    }
}
