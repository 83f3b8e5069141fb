//! Counts of the longest runs of states, in a plain table.
//!
//! Most runs are of the greatest length, and none of those is ever a context. Looking each one up as it is met would
//! miss the cache several times, so they become runs only when counting is done.

const STATES: usize = 128;
const CONTEXTS: usize = 1 << 15;

#[derive(Debug, Clone, Default)]
pub(super) struct Longest(Vec<[u16; STATES]>);

impl Longest {
    /// Counts a state after a context so many times. Returns false if the table has no room for that.
    #[inline(always)]
    pub fn add(&mut self, context: u32, state: u32, times: u16) -> bool {
        let context = context as usize;
        if context >= CONTEXTS || state as usize >= STATES {
            return false;
        }
        if context >= self.0.len() {
            self.0.resize(context + 1, [0; STATES]);
        }
        let count = &mut self.0[context][state as usize];
        count.checked_add(times).map(|sum| *count = sum).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each context, state and count.
    pub fn entries(&self) -> impl Iterator<Item = (u32, u32, u16)> {
        let of_context = |(context, row)| (0..).zip(row).map(move |(state, &count)| (context, state, count));
        (0..).zip(&self.0).flat_map(of_context).filter(|&(.., count)| count > 0)
    }
}
