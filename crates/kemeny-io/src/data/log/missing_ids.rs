//! Ids such as `NA`, which may be a real one or may stand for strangers whose ids are missing.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::data::missing::Missing;
use crate::error::quoted;
use crate::{Error, Result, label};

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Suspect {
    id: String,
    sequence: u32,
    latest: Option<i64>,
    rows: u64,
    /// How often its rows are out of order.
    falls: u64,
}

/// The ids that may be missing ones, and what the others look like.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct MissingIds {
    suspects: Vec<Suspect>,
    /// The shapes of the other ids that have no digits.
    shapes: BTreeSet<String>,
    has_others: bool,
}

impl MissingIds {
    /// Looks at an id that has just been met.
    #[inline]
    pub fn meet(&mut self, id: &str, sequence: u32, missing: &Missing) {
        if missing.may_be_id(id) {
            self.suspects.push(Suspect { id: id.into(), sequence, latest: None, rows: 0, falls: 0 });
            return;
        }
        self.has_others = true;
        if id.len() < 12 && !id.bytes().any(|byte| byte.is_ascii_digit()) {
            self.shapes.insert(label::shape(id));
        }
    }

    /// Follows the suspects among some events, each a sequence and a time. Without times, events have the numbers of
    /// their rows, and rows that are apart are out of order.
    pub fn follow(&mut self, events: impl Iterator<Item = (u32, i64)>, has_times: bool) {
        if self.suspects.is_empty() {
            return;
        }
        for (sequence, time) in events {
            if let Ok(at) = self.suspects.binary_search_by_key(&sequence, |suspect| suspect.sequence) {
                let suspect = &mut self.suspects[at];
                let is_fall = |latest: i64| if has_times { time < latest } else { time > latest + 1 };
                suspect.falls += u64::from(suspect.latest.replace(time).is_some_and(is_fall));
                suspect.rows += 1;
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.suspects.extend(other.suspects.iter().cloned());
        self.shapes.extend(other.shapes.iter().cloned());
        self.has_others |= other.has_others;
    }

    /// Fails unless each suspect looks like the other ids and its rows make one sequence. `all_falls` is how often the
    /// rows of any id are out of order.
    pub fn check(&self, all_falls: u64) -> Result<()> {
        let own_falls: u64 = self.suspects.iter().map(|suspect| suspect.falls).sum();
        for suspect in &self.suspects {
            let looks_like_others = !self.has_others || self.shapes.contains(&label::shape(&suspect.id));
            if !looks_like_others || (suspect.falls > 0 && own_falls >= all_falls) {
                let same = self.suspects.iter().filter(|other| other.id == suspect.id);
                return Err(Error::new(format!(
                    "the id {} is on {} of the rows, and seems to stand for missing ids, which would join strangers; \
                     fill them in or remove those rows, or give `missing=` if it is a real id",
                    quoted(&suspect.id),
                    same.map(|other| other.rows).sum::<u64>()
                )));
            }
        }
        Ok(())
    }
}
