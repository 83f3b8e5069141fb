//! Checking that no id comes back to a group, since the transitions around its absence would be false.

use kemeny::Labels;

use crate::error::quoted;
use crate::{Error, Result};

/// The first and last time of each sequence, which is one id within one group.
#[derive(Default)]
pub(super) struct Spans(Vec<(i64, i64)>);

impl Spans {
    #[inline]
    pub fn note(&mut self, sequence: usize, time: i64) {
        self.0.resize(self.0.len().max(sequence + 1), (i64::MAX, i64::MIN));
        self.0[sequence] = (self.0[sequence].0.min(time), self.0[sequence].1.max(time));
    }

    /// Given each sequence's id.
    pub fn check<'a>(&self, ids: impl Iterator<Item = &'a str>) -> Result<()> {
        let mut distinct = Labels::default();
        let mut spans: Vec<_> = ids.map(|id| (distinct.index(id), id)).zip(&self.0).collect();
        spans.sort_unstable();
        let pairs = || spans.array_windows().filter(|[a, b]| a.0 == b.0).map(|[a, b]| (a.0.1, a.1, b.1));
        // One who begins in two groups at once is two, numbered within their groups.
        if pairs().any(|(_, a, b)| a.0 == b.0) {
            return Ok(());
        }
        pairs().find(|(_, a, b)| b.0 < a.1).map_or(Ok(()), |(id, ..)| {
            Err(Error::new(format!(
                "the id {} comes back to a group that it had left; give each id one group, or leave groups out with `group=`",
                quoted(id)
            )))
        })
    }
}
