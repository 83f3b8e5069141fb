//! Whether two chains are the same.

use crate::{Chain, Number};

impl Chain {
    /// Whether both chains have the same states, in any order, and the same probabilities. A fraction is compared with a
    /// float after rounding.
    pub fn has_same_transitions(&self, other: &Self) -> bool {
        if self.size() != other.size() || self.transition_count() != other.transition_count() {
            return false;
        }
        let places: Option<Vec<usize>> = self.states().labels().map(|label| other.states().position(&label)).collect();
        let Some(places) = places else { return false };
        let is_exact = self.is_exact() && other.is_exact();
        let comparable = |chance: Number| if is_exact { chance } else { chance.into_float() };
        (0..self.size()).all(|from| {
            let mut ours: Vec<_> =
                self.transitions(from).map(|(to, chance)| (places[to], comparable(chance))).collect();
            let mut theirs: Vec<_> =
                other.transitions(places[from]).map(|(to, chance)| (to, comparable(chance))).collect();
            ours.sort_by_key(|(to, _)| *to);
            theirs.sort_by_key(|(to, _)| *to);
            ours == theirs
        })
    }
}
