//! The exact transition matrix of one sweep, for an instance small enough to list.

use std::collections::BTreeMap;

use super::Scan;
use crate::{Chain, Draft, Error, Fraction, Result, Rules, Scalar};

pub(super) const MAX_STATES: usize = 2000;
/// The most moves that are followed in all.
const MAX_MOVES: usize = 5_000_000;

/// A value for each site.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Values(Vec<u32>);

impl std::fmt::Display for Values {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.iter().map(u32::to_string).collect::<Vec<_>>().join("_"))
    }
}

pub(super) fn too_large() -> Error {
    Error::Limit(format!("a kernel is written only for a small instance, of at most {MAX_STATES} states"))
}

/// The chain of sweeps on all the states that the starts lead to. A sweep is `turns` moves.
/// `moves` gives the weight of each state that a turn can lead to.
pub(super) fn of_moves(
    starts: Vec<Vec<u32>>,
    turns: usize,
    moves: impl Fn(&[u32], usize) -> Vec<(Vec<u32>, Fraction)>,
) -> Result<Chain> {
    let mut followed = 0;
    let sweep = |state: &Values| {
        let mut law = BTreeMap::from([(state.0.clone(), Fraction::ONE)]);
        for turn in 0..turns {
            for (state, chance) in std::mem::take(&mut law) {
                let next = moves(&state, turn);
                followed += next.len();
                let share = chance / Fraction::sum(next.iter().map(|(_, weight)| weight.clone()));
                for (next, weight) in next.into_iter().filter(|(_, weight)| !weight.is_zero()) {
                    *law.entry(next).or_default() += weight * &share;
                }
                if law.len() > MAX_STATES || followed > MAX_MOVES {
                    return Err(too_large());
                }
            }
        }
        Ok(law.into_iter().map(|(next, chance)| Ok((Values(next), chance))))
    };
    let (draft, _) = Draft::explore(starts.into_iter().map(Values), MAX_STATES, sweep).map_err(|_| too_large())?;
    Ok(draft.build(&Rules::default())?.chain)
}

/// A sweep of Gibbs updates, from the weight of each value of a site given the rest.
pub(super) fn of_sites(
    starts: Vec<Vec<u32>>,
    sites: &[usize],
    scan: Scan,
    weights: impl Fn(&[u32], usize) -> Vec<Fraction>,
) -> Result<Chain> {
    let update = |state: &[u32], site: usize| {
        let weights = weights(state, site);
        let total = Fraction::sum(weights.iter().cloned());
        let with = |value: u32| [&state[..site], &[value], &state[site + 1..]].concat();
        (0..).zip(weights).map(|(value, weight)| (with(value), weight / &total)).collect::<Vec<_>>()
    };
    of_moves(starts, sites.len(), |state, turn| {
        if scan == Scan::Systematic {
            update(state, sites[turn])
        } else {
            sites.iter().flat_map(|&site| update(state, site)).collect()
        }
    })
}
