//! What simulated pairs cannot show: long waits that are too rare to have been drawn often.

use super::coupling::Sample;
use crate::{Figures, Passage, Result};

/// A wait is long if it is this many times the mean meeting time.
const LONG: f64 = 10.0;
/// An event that is expected in twice this many pairs is almost never missed by them all.
const MISSED_PAIRS: f64 = 2.0;

impl Sample {
    /// The states that either copy can reach.
    fn reachable(&self) -> Result<Vec<bool>> {
        let mut is_reached = self.chain.states().mask(&self.starts)?;
        let mut open = self.starts.to_vec();
        while let Some(from) = open.pop() {
            for &to in self.chain.pattern().row(from) {
                if !std::mem::replace(&mut is_reached[to as usize], true) {
                    open.push(to as usize);
                }
            }
        }
        Ok(is_reached)
    }

    /// The recurrent states in which pairs met, or else the whole closed class. Nothing if the copies can end in
    /// different classes or out of phase, and so may never meet.
    fn meeting_places(&self, is_reached: &[bool]) -> Result<Option<Vec<usize>>> {
        let classes = self.chain.classes()?;
        let closed: Vec<_> = classes.closed().filter(|class| is_reached[class.first()]).collect();
        let [class] = &closed[..] else { return Ok(None) };
        let members: Vec<usize> = class.states().collect();
        let is_member = self.chain.states().mask(&members)?;
        // Copies that start in the class and have been seen to meet are in phase.
        if class.period() != Some(1) && !self.starts.iter().all(|&start| is_member[start]) {
            return Ok(None);
        }
        let mut places: Vec<usize> =
            self.meetings.iter().flatten().map(|met| met.state).filter(|&state| is_member[state]).collect();
        places.sort_unstable();
        places.dedup();
        Ok(Some(if places.is_empty() { members } else { places }))
    }

    /// How much rare long waits may add to the mean meeting time without showing in the spread of the sample. A wait is
    /// the mean time that a copy needs to get back to where pairs meet, which is solved for. Nothing if a pair may
    /// never meet.
    pub(super) fn unseen_wait(&self, mean: f64) -> Result<Option<f64>> {
        if self.starts[0] == self.starts[1] {
            return Ok(Some(0.0));
        }
        let is_reached = self.reachable()?;
        let Some(places) = self.meeting_places(&is_reached)? else { return Ok(None) };
        let waits = self.chain.hit(&Passage::to(places))?.mean()?;
        let is_trap: Vec<bool> =
            (0..waits.len()).map(|state| is_reached[state] && waits.get(state).to_f64() > LONG * mean).collect();
        let traps: Vec<usize> = (0..waits.len()).filter(|&state| is_trap[state]).collect();
        if traps.is_empty() {
            return Ok(Some(0.0));
        }
        let longest = traps.iter().map(|&state| waits.get(state).to_f64()).fold(0.0, f64::max);
        let if_missed = MISSED_PAIRS * longest / self.meetings.len() as f64;

        // A trap that is all but never entered in the time that pairs take adds far less than that.
        let costs =
            Figures::new(self.chain.states(), move |state| if is_trap[state] { waits.get(state) } else { 0.0.into() });
        let expected = self.chain.look_ahead(&costs, None, (LONG * mean).ceil() as u64, &traps)?;
        let from_starts: f64 = self.starts.iter().map(|&start| expected.get(start).to_f64()).sum();
        Ok(Some(if_missed.min(from_starts)).filter(|wait| wait.is_finite()))
    }
}
