//! New chains from old ones. Each keeps the arithmetic of its source, and knows nothing of any fit.

use crate::error::invalid;
use crate::{Built, Chain, Draft, Edge, Entry, Forecast, Fraction, Number, Result, Rules, States};

/// The chance of each next state.
type Row = Vec<(usize, Number)>;

impl Chain {
    /// The same probabilities under other labels.
    ///
    /// # Errors
    /// If there is not one label for each state.
    pub fn renamed(&self, states: States) -> Result<Self> {
        if states.len() != self.size() {
            invalid!("there are {} states, but {} labels", self.size(), states.len());
        }
        Ok(Self { states, fitted: None, ..self.clone() })
    }

    /// The chain with other rows for some states.
    ///
    /// # Errors
    /// If a state does not exist, or a row is not a law.
    pub fn with_rows(&self, rows: &[(usize, Vec<(usize, Number)>)]) -> Result<Built> {
        let mut replaced = vec![None; self.size()];
        for (state, row) in rows {
            self.states.check(*state)?;
            replaced[*state] = Some(row);
        }
        self.rebuilt(|from| replaced[from].cloned().unwrap_or_else(|| self.transitions(from).collect()))
    }

    /// The chain whose one step is so many of this one's.
    ///
    /// # Errors
    /// If the chain has dead ends, or the matrix of so many steps is too large.
    pub fn power(&self, steps: u64) -> Result<Built> {
        let matrix = Forecast::new(std::slice::from_ref(self))?.matrix(steps)?;
        self.rebuilt(|from| matrix.row(from).entries().collect())
    }

    /// The chain whose one step is a step of this one and then a step of the other. States are matched by label.
    ///
    /// # Errors
    /// If the chains differ in their states or their arithmetic, or as for [`Self::power`].
    pub fn then(&self, other: &Self) -> Result<Built> {
        let matrix = Forecast::new(&[self.clone(), other.clone()])?.matrix(2)?;
        self.rebuilt(|from| matrix.row(from).entries().collect())
    }

    fn rebuilt(&self, row: impl Fn(usize) -> Row) -> Result<Built> {
        if self.is_exact() { self.rebuilt_in::<Fraction>(row) } else { self.rebuilt_in::<f64>(row) }
    }

    fn rebuilt_in<E: Entry>(&self, row: impl Fn(usize) -> Row) -> Result<Built> {
        let mut edges = Vec::new();
        for from in 0..self.size() {
            for (to, chance) in row(from).into_iter().filter(|(_, chance)| !chance.is_zero()) {
                let Some(weight) = E::from_number(&chance).filter(|weight| !weight.is_zero()) else {
                    invalid!("a chance of {chance} is outside the range of floating point; use `exact`");
                };
                edges.push(Edge::new(from, to, weight));
            }
        }
        let draft = Draft::from_edges(self.states.clone(), edges.iter().cloned())?;
        draft.build(&Rules { exact: self.is_exact(), ..Rules::default() })
    }
}
