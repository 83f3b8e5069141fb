//! Giving rows to states that have none.

use super::{Edge, Matrix, row_sums};
use crate::error::invalid;
use crate::{Entry, Error, Result, States, memory};

/// What happens in a state with no way out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DeadEnds {
    /// The chain stays there.
    Absorb,
    /// The chain jumps to any state, each as likely.
    Restart,
    /// The state is removed, as is any that this leaves without a way out. Rows that led there are rescaled.
    Drop,
}

impl std::str::FromStr for DeadEnds {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "absorb" => Ok(Self::Absorb),
            "restart" => Ok(Self::Restart),
            "drop" => Ok(Self::Drop),
            _ => invalid!("dead ends can absorb, restart or drop, not '{name}'"),
        }
    }
}

impl DeadEnds {
    /// Returns a notice of any states removed.
    pub(super) fn apply<E: Entry>(self, matrix: &mut Matrix<E>, states: &mut States) -> Result<Option<String>> {
        let size = matrix.size();
        let dead: Vec<usize> = (0..size).filter(|&state| matrix.values(state).is_empty()).collect();
        match self {
            _ if dead.is_empty() => {}
            Self::Absorb => {
                let loops = dead.iter().map(|&state| Edge::new(state, state, E::ONE));
                *matrix = Matrix::from_edges(size, matrix.edges().chain(loops));
            }
            Self::Restart => {
                let bytes = dead.len() as f64 * size as f64 * (4 + size_of::<E>()) as f64;
                memory::require(bytes, || format!("restarting from {} dead ends to {size} states", dead.len()))?;
                let share = &(E::ONE / E::from_count(size as u64));
                let jumps = dead.iter().flat_map(|&from| (0..size).map(move |to| Edge::new(from, to, share.clone())));
                *matrix = Matrix::from_edges(size, matrix.edges().chain(jumps));
            }
            Self::Drop => {
                let (kept, dropped) = prune(matrix, dead);
                if kept.is_empty() {
                    invalid!(
                        "every state leads only to dead ends, so dropping them leaves nothing; try `dead_ends=absorb`"
                    );
                }
                let notice = format!("dropped {}, with no way out", states.describe(&dropped));
                *matrix = matrix.select(&kept);
                *states = states.select(&kept);
                row_sums::normalize(matrix, states)?;
                return Ok(Some(notice));
            }
        }
        Ok(None)
    }
}

/// The states that can go on for ever, and the others.
fn prune<E: Entry>(matrix: &Matrix<E>, mut dead: Vec<usize>) -> (Vec<usize>, Vec<usize>) {
    let sources = matrix.transposed();
    let mut ways_out = matrix.map_rows(<[E]>::len);
    while let Some(state) = dead.pop() {
        for (source, _) in sources.row(state) {
            ways_out[source] -= 1;
            if ways_out[source] == 0 {
                dead.push(source);
            }
        }
    }
    (0..matrix.size()).partition(|&state| ways_out[state] > 0)
}
