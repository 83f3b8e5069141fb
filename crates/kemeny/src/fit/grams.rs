//! The runs of consecutive states that have been seen, as a tree.

use foldhash::HashMap;

/// The run of no states.
pub(super) const EMPTY: u32 = 0;

const TABLED_STATES: usize = 128;
const TABLED_RUNS: usize = 1 << 15;

#[derive(Debug, Clone, Copy)]
pub(super) struct Gram {
    /// The run without its last state, and that state.
    pub prefix: u32,
    pub last: u32,
    /// The run without its first state.
    pub suffix: u32,
    pub length: u32,
    /// The transition that the run ends with, as a run and by its index among transitions. A run that is too short to
    /// hold one has [`EMPTY`].
    pub transition: u32,
    pub cell: u32,
}

/// Runs are numbered after their prefixes and suffixes.
#[derive(Debug, Clone)]
pub(super) struct Grams {
    pub all: Vec<Gram>,
    /// The runs that are transitions, which are one state longer than the order.
    pub transitions: Vec<u32>,
    order: usize,
    /// The run that each of the first runs and states make, or [`EMPTY`] where there is none yet.
    table: Vec<[u32; TABLED_STATES]>,
    /// The same for all other runs and states.
    longer: HashMap<(u32, u32), u32>,
}

impl std::ops::Index<u32> for Grams {
    type Output = Gram;

    #[inline]
    fn index(&self, gram: u32) -> &Gram {
        &self.all[gram as usize]
    }
}

impl Grams {
    pub fn new(order: usize) -> Self {
        let empty = Gram { prefix: EMPTY, last: 0, suffix: EMPTY, length: 0, transition: EMPTY, cell: 0 };
        Self { all: vec![empty], transitions: Vec::new(), order, longer: HashMap::default(), table: Vec::new() }
    }

    /// The run that is `prefix` and then `last`.
    #[inline]
    pub fn extend(&mut self, prefix: u32, last: u32) -> u32 {
        match self.table.get(prefix as usize).and_then(|row| row.get(last as usize)) {
            Some(&gram) if gram != EMPTY => gram,
            _ => self.longer.get(&(prefix, last)).copied().unwrap_or_else(|| self.insert(prefix, last)),
        }
    }

    #[cold]
    fn insert(&mut self, prefix: u32, last: u32) -> u32 {
        let suffix = if prefix == EMPTY { EMPTY } else { self.extend(self[prefix].suffix, last) };
        let gram = self.all.len() as u32;
        let mut run = Gram { prefix, last, suffix, length: self[prefix].length + 1, ..self[suffix] };
        if run.length as usize == self.order + 1 {
            run.transition = gram;
            run.cell = self.transitions.len() as u32;
            self.transitions.push(gram);
        }
        self.all.push(run);
        if (prefix as usize) < TABLED_RUNS && (last as usize) < TABLED_STATES {
            self.table.resize(self.table.len().max(prefix as usize + 1), [EMPTY; TABLED_STATES]);
            self.table[prefix as usize][last as usize] = gram;
        } else {
            self.longer.insert((prefix, last), gram);
        }
        gram
    }

    pub fn of_length(&self, length: usize) -> impl Iterator<Item = u32> + Clone {
        (0..self.all.len() as u32).filter(move |&gram| self[gram].length as usize == length)
    }

    /// A run's states in order.
    pub fn states(&self, gram: u32) -> Vec<u32> {
        let prefixes = std::iter::successors(Some(gram), |&gram| Some(self[gram].prefix));
        let mut states: Vec<u32> = prefixes.take(self[gram].length as usize).map(|gram| self[gram].last).collect();
        states.reverse();
        states
    }

    /// How often each run ends a run of at least this length, given how often each was the longest.
    pub fn totals(&self, by_run: &[f64], least_length: usize) -> Vec<f64> {
        let mut totals = vec![0.0; self.all.len()];
        for (run, gram) in self.all.iter().enumerate().skip(1).rev() {
            if gram.length as usize >= least_length {
                totals[run] += by_run.get(run).unwrap_or(&0.0);
            }
            totals[gram.suffix as usize] += totals[run];
        }
        totals
    }
}
