//! Ids that are in several groups. A sequence lies within one group, so such an id has several.

use kemeny::Labels;
use serde::{Deserialize, Serialize};

use crate::error::quoted;
use crate::{Account, Error, Omission, Result};

/// The first and last time of each sequence.
#[derive(Default)]
pub(super) struct Spans(Vec<(i64, i64)>);

/// What the ids that are in several groups do.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Moves {
    /// How many ids there are that begin or end in two groups at once, and so are two subjects.
    twins: u64,
    /// How many other ids there are, and how often they go from one group to the next.
    movers: u64,
    changes: u64,
    /// One of those, and one that comes back to a group.
    mover: Option<String>,
    returner: Option<String>,
}

impl Spans {
    #[inline]
    pub fn note(&mut self, sequence: usize, time: i64) {
        self.0.resize(self.0.len().max(sequence + 1), (i64::MAX, i64::MIN));
        self.0[sequence] = (self.0[sequence].0.min(time), self.0[sequence].1.max(time));
    }

    /// Given each sequence's id.
    pub fn moves<'a>(&self, ids: impl Iterator<Item = &'a str>) -> Moves {
        let mut distinct = Labels::default();
        let mut spans: Vec<_> = ids.map(|id| distinct.index(id)).zip(self.0.iter().copied()).collect();
        spans.sort_unstable();
        let mut moves = Moves::default();
        for own in spans.chunk_by(|a, b| a.0 == b.0).filter(|own| own.len() > 1) {
            let id = distinct.get(own[0].0 as usize);
            let pairs = || own.array_windows().map(|[earlier, later]| (earlier.1, later.1));
            if pairs().any(|(earlier, later)| earlier.0 == later.0 || earlier.1 == later.1) {
                moves.twins += 1;
                continue;
            }
            moves.movers += 1;
            moves.changes += own.len() as u64 - 1;
            moves.mover.get_or_insert_with(|| id.into());
            if pairs().any(|(earlier, later)| later.0 < earlier.1) {
                moves.returner.get_or_insert_with(|| id.into());
            }
        }
        moves
    }
}

impl Moves {
    pub fn merge(&mut self, other: &Self) {
        self.twins += other.twins;
        self.movers += other.movers;
        self.changes += other.changes;
        self.mover = self.mover.take().or(other.mover.clone());
        self.returner = self.returner.take().or(other.returner.clone());
    }

    /// Where most such ids are two subjects, the ids are numbered within their groups, and the others are two as well.
    fn are_within_groups(&self) -> bool {
        self.twins > self.movers
    }

    /// Fails if steps would be false, or would be lost for groups that the user did not ask for.
    pub fn check(&self, has_ids: bool, are_groups_asked: bool) -> Result<()> {
        const WAYS_OUT: &str = "`group=` to leave groups out, or `id_scope=group` if each group has its own subjects";
        if self.are_within_groups() {
            return Ok(());
        }
        if let Some(id) = &self.returner {
            let who = if has_ids { format!("the id {}", quoted(id)) } else { "the sequence".into() };
            return Err(Error::new(format!("{who} comes back to a group that it had left; give {WAYS_OUT}")));
        }
        match &self.mover {
            Some(id) if has_ids && !are_groups_asked => Err(Error::new(format!(
                "the id {} moves from one group to another, and no step is counted between groups; give `group=group` \
                 to accept that, {WAYS_OUT}",
                quoted(id)
            ))),
            _ => Ok(()),
        }
    }

    pub fn describe(&self, has_ids: bool, account: &mut Account) {
        if self.twins > 0 && has_ids {
            account.assume("An id that is in two groups at the same time is taken as two subjects.".into());
        }
        if !self.are_within_groups() {
            account.leave_out(Omission::ChangeOfGroup, self.changes);
        }
    }
}
