//! Detailed balance, and the chain run backwards (Kelly, 1979).

use std::sync::Arc;

use super::stationary::Laws;
use crate::chain::{Matrix, map_mode, normalize};
use crate::error::invalid;
use crate::solve::Solve;
use crate::{Chain, Edge, Error, Result, Scalar};

/// Two flows are in balance if their ratio is this close to 1.
const BALANCE: f64 = 1e-9;

impl Chain {
    /// The stationary chain seen backwards in time. Where its law is iterated, each chance is within the tolerance.
    ///
    /// # Errors
    /// If a state is transient, or has no way out. It may also fail as [any long job](crate#errors) can.
    pub fn reversed(&self) -> Result<Chain> {
        let classes = self.classes()?;
        let transient = classes.transient();
        if !transient.is_empty() {
            let transient = self.states().describe(&transient);
            invalid!(
                "only a chain whose states are all recurrent can be reversed, and this one leaves {transient} for good"
            );
        }
        let matrix =
            map_mode!(&self.matrix, matrix => reverse(&Laws::new(matrix, classes, &self.settings.shared_among(4))?)?);
        Ok(Chain::new(self.states().clone(), matrix).with_settings(self.settings.clone()))
    }
}

fn reverse<E: Solve>(laws: &Laws<E>) -> Result<Matrix<E>> {
    let backward = |edge: Edge<E>| {
        let from = edge.from as usize;
        let to = edge.to as usize;
        let chance = laws.shares[from].clone() * edge.weight.value() / laws.shares[to].clone();
        match E::from_number(&chance.to_number()).filter(|chance| !chance.is_zero()) {
            Some(chance) => Ok(Edge::new(to, from, chance)),
            None => Err(Error::Limit(format!(
                "the reversed chance from '{}' to '{}' is {}, below the range of floating point; use `exact`",
                laws.states().label(to),
                laws.states().label(from),
                chance.to_number()
            ))),
        }
    };
    let edges: Vec<Edge<E>> = laws.matrix.edges().map(backward).collect::<Result<_>>()?;
    let mut matrix = Matrix::from_edges(laws.matrix.size(), edges.iter().cloned());
    if laws.bound > 0.0 {
        normalize(&mut matrix, laws.states())?;
    }
    Ok(matrix)
}

pub(super) fn is_balanced<E: Solve>(laws: &Laws<E>) -> bool {
    let Some(shares) =
        (if laws.bound > 0.0 { balancing_shares(laws).map(Arc::new) } else { Some(laws.shares.clone()) })
    else {
        return false;
    };
    let flow = |from: usize, chance: &E| shares[from].clone() * chance.value();
    let is_matched = |from: usize, to: usize, chance: &E| match laws.matrix.get(to, from) {
        None => false,
        Some(_) if to <= from => true,
        Some(back) if E::EXACT => flow(from, chance) == flow(to, back),
        Some(back) => ((flow(from, chance) / flow(to, back)).to_f64() - 1.0).abs() <= BALANCE,
    };
    let mut recurrent = (0..laws.matrix.size()).filter(|&state| laws.is_recurrent(state));
    recurrent.all(|from| laws.matrix.row(from).all(|(to, chance)| is_matched(from, to, chance)))
}

/// The shares that detailed balance would imply along a spanning tree, for where iteration's are too rough to judge by.
fn balancing_shares<E: Solve>(laws: &Laws<E>) -> Option<Vec<E::Value>> {
    let mut shares = vec![E::Value::ZERO; laws.matrix.size()];
    let mut open: std::collections::VecDeque<usize> = laws.classes.closed().map(|class| class.first()).collect();
    for &root in open.iter() {
        shares[root] = Scalar::ONE;
    }
    while let Some(from) = open.pop_front() {
        for (to, chance) in laws.matrix.row(from) {
            if shares[to].is_zero() {
                shares[to] = shares[from].clone() * chance.value() / laws.matrix.get(to, from)?.value();
                open.push_back(to);
            }
        }
    }
    Some(shares)
}
