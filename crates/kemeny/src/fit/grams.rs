//! The runs of consecutive states that have been seen, as a tree.

use foldhash::HashMap;

/// The run of no states.
pub(super) const EMPTY: u32 = 0;

const TABLED_STATES: usize = 32;
const TABLED_RUNS: usize = 1 << 15;

#[derive(Debug, Clone, Copy)]
pub(super) struct Gram {
    /// The run without its last state, and that state.
    pub prefix: u32,
    pub last: u32,
    /// The run without its first state.
    pub suffix: u32,
    pub length: u32,
    /// How often this was the longest run known to end at an observation.
    pub count: f64,
}

/// Runs are numbered after their prefixes and suffixes.
#[derive(Debug, Clone)]
pub(super) struct Grams {
    pub all: Vec<Gram>,
    longer: HashMap<(u32, u32), u32>,
    /// The same for the first few states and runs, without hashing; [`EMPTY`] where there is none yet.
    table: Vec<[u32; TABLED_STATES]>,
}

impl Default for Grams {
    fn default() -> Self {
        Self {
            all: vec![Gram { prefix: EMPTY, last: 0, suffix: EMPTY, length: 0, count: 0.0 }],
            longer: HashMap::default(),
            table: Vec::new(),
        }
    }
}

impl std::ops::Index<u32> for Grams {
    type Output = Gram;

    #[inline]
    fn index(&self, gram: u32) -> &Gram {
        &self.all[gram as usize]
    }
}

impl Grams {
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
        self.all.push(Gram { prefix, last, suffix, length: self[prefix].length + 1, count: 0.0 });
        let gram = self.all.len() as u32 - 1;
        self.longer.insert((prefix, last), gram);
        if (prefix as usize) < TABLED_RUNS && (last as usize) < TABLED_STATES {
            self.table.resize(self.table.len().max(prefix as usize + 1), [EMPTY; TABLED_STATES]);
            self.table[prefix as usize][last as usize] = gram;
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

    /// How often each run ends a run of at least this length.
    pub fn totals(&self, least_length: usize) -> Vec<f64> {
        let own = |gram: &Gram| if gram.length as usize >= least_length { gram.count } else { 0.0 };
        let mut totals: Vec<f64> = self.all.iter().map(own).collect();
        (1..totals.len()).rev().for_each(|gram| totals[self.all[gram].suffix as usize] += totals[gram]);
        totals
    }
}
