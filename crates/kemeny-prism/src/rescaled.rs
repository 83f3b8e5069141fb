//! Commands whose probabilities were rescaled, and the notice of them.

use std::collections::BTreeMap;

use crate::model::Compiled;
use crate::text::Place;

/// A sum this near to 1 passes in silence, as a row of a table does.
const NOISE: f64 = 1e-12;

struct Sum {
    place: Place,
    state: Vec<u64>,
    total: f64,
}

impl Sum {
    fn gap(&self) -> f64 {
        (self.total - 1.0).abs()
    }
}

/// For each such command, by its offset in the model, the first of its sums that is furthest from 1.
#[derive(Default)]
pub(crate) struct Rescaled(BTreeMap<usize, Sum>);

impl Rescaled {
    pub fn note(&mut self, place: &Place, state: &[u64], total: f64) {
        let gap = (total - 1.0).abs();
        if gap >= NOISE && self.0.get(&place.offset).is_none_or(|known| gap > known.gap() + NOISE / 100.0) {
            self.0.insert(place.offset, Sum { place: place.clone(), state: state.into(), total });
        }
    }

    pub fn merge(&mut self, later: Self) {
        for sum in later.0.into_values() {
            self.note(&sum.place, &sum.state, sum.total);
        }
    }

    pub fn notice(&self, model: &Compiled) -> Option<String> {
        let worst = self.0.values().max_by(|a, b| a.gap().total_cmp(&b.gap()))?;
        let line = worst.place.line();
        let total = kemeny::Wide::from(worst.total).rounded(14);
        let state = model.describe(&worst.state);
        Some(match self.0.len() {
            1 => format!(
                "the command on line {line} sums to {total} in the state {state}, which the language allows as \
                 rounding; it was rescaled"
            ),
            count => format!(
                "{count} commands were rescaled, as the language allows their sums as rounding (the furthest: line \
                 {line}, {total}, in the state {state})"
            ),
        })
    }
}
