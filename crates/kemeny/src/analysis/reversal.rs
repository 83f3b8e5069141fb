//! Detailed balance, and the chain run backwards.

use super::stationary::Laws;
use crate::chain::{Matrix, map_mode};
use crate::error::invalid;
use crate::solve::Solve;
use crate::{Chain, Edge, Error, Result, Scalar};

/// Two flows are in balance if their ratio is this close to 1.
const BALANCE: f64 = 1e-9;

impl Chain {
    /// The stationary chain seen backwards in time. Every state must be recurrent.
    pub fn reversed(&self) -> Result<Chain> {
        let classes = self.classes()?;
        let transient = classes.transient();
        if !transient.is_empty() {
            let transient = self.states().describe(&transient);
            invalid!(
                "only a chain whose states are all recurrent can be reversed, and this one leaves {transient} for good"
            );
        }
        let matrix = map_mode!(&self.matrix, matrix => reverse(&Laws::new(matrix, classes, &self.settings)?)?);
        Ok(Chain::new(self.states().clone(), matrix).with_settings(self.settings.clone()))
    }
}

fn reverse<E: Solve>(laws: &Laws<E>) -> Result<Matrix<E>> {
    let backward = |edge: Edge<E>| {
        let (from, to) = (edge.from as usize, edge.to as usize);
        let chance = laws.shares[from].clone() * edge.weight.value() / laws.shares[to].clone();
        match E::from_number(&chance.to_number()).filter(|chance| !chance.is_zero()) {
            Some(chance) => Ok(Edge::new(to, from, chance)),
            None => Err(Error::Limit(format!(
                "the reversed chance from '{}' to '{}' is {}, below the range of floating point; use --exact",
                laws.states().label(to),
                laws.states().label(from),
                chance.to_number()
            ))),
        }
    };
    let edges: Vec<Edge<E>> = laws.matrix.edges().map(backward).collect::<Result<_>>()?;
    Ok(Matrix::from_edges(laws.matrix.size(), edges.iter().cloned()))
}

pub(super) fn is_balanced<E: Solve>(laws: &Laws<E>) -> bool {
    let flow = |from: usize, chance: &E| laws.shares[from].clone() * chance.value();
    let is_matched = |from: usize, to: usize, chance: &E| match laws.matrix.get(to, from) {
        None => false,
        Some(_) if to <= from => true,
        Some(back) if E::EXACT => flow(from, chance) == flow(to, back),
        Some(back) => ((flow(from, chance) / flow(to, back)).to_f64() - 1.0).abs() <= BALANCE,
    };
    let mut recurrent = (0..laws.matrix.size()).filter(|&state| laws.is_recurrent(state));
    recurrent.all(|from| laws.matrix.row(from).all(|(to, chance)| is_matched(from, to, chance)))
}
