//! The validated, immutable chain.

mod dead_ends;
mod draft;
mod editing;
mod equality;
mod explore;
mod fitted;
mod matrix;
mod row_sums;
mod step_length;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub use dead_ends::DeadEnds;
pub use draft::{Built, Draft, Edge, Rules};
pub use fitted::{Ends, Fitted, Replicate, Unseen};
pub(crate) use matrix::Matrix;
pub use row_sums::Precision;
pub(crate) use row_sums::{check_law, normalize};
pub use step_length::{StepLength, StepUnit};

use crate::error::invalid;
use crate::pattern::Pattern;
use crate::simulate::Alias;
use crate::solve::KeptFactors;
use crate::structure::{Classes, Structure};
use crate::{Error, Fraction, Number, Result, Scalar, Settings, States};

/// One thing in either kind of arithmetic.
#[derive(Clone)]
pub enum Mode<F, X> {
    Float(F),
    Exact(X),
}

/// Evaluates one generic expression on whichever side of a [`Mode`] is there.
macro_rules! either {
    ($mode:expr, $inner:ident => $body:expr) => {
        match $mode {
            $crate::chain::Mode::Float($inner) => $body,
            $crate::chain::Mode::Exact($inner) => $body,
        }
    };
}

/// Evaluates one generic expression on whichever side of a [`Mode`] is there, and wraps the result in that side.
macro_rules! map_mode {
    ($mode:expr, $inner:ident => $body:expr) => {
        match $mode {
            $crate::chain::Mode::Float($inner) => $crate::chain::Mode::Float($body),
            $crate::chain::Mode::Exact($inner) => $crate::chain::Mode::Exact($body),
        }
    };
}
pub(crate) use {either, map_mode};

pub(crate) type AnyMatrix = Mode<Matrix<f64>, Matrix<Fraction>>;

/// A finite Markov chain. States are addressed by index, and [`Chain::states`] turns labels into indices.
///
/// A chain built from [`Fraction`]s answers in fractions. Cloning is cheap.
#[derive(Clone)]
pub struct Chain {
    states: States,
    pub(crate) matrix: AnyMatrix,
    pub(crate) kept: Arc<Kept>,
    pub(crate) settings: Settings,
    fitted: Option<Arc<Fitted>>,
}

/// What one question has worked out about a chain's matrix, and later ones can use.
#[derive(Default)]
pub(crate) struct Kept {
    structure: OnceLock<Arc<Structure>>,
    pub alias: OnceLock<Arc<Alias>>,
    pub factors: KeptFactors,
}

impl Chain {
    pub(crate) fn new(states: States, matrix: AnyMatrix) -> Self {
        Self { states, matrix, kept: Arc::default(), settings: Settings::default(), fitted: None }
    }

    /// A chain on states 0, 1, … from rows that sum to 1. [`Draft`] takes labels, edges, weights and fractions.
    ///
    /// # Errors
    /// If the matrix is not square, an entry is negative or not finite, or a row's sum is further from 1 than rounding
    /// explains. A row of zeros is accepted, as a [dead end](Self::dead_ends).
    ///
    /// # Examples
    /// ```
    /// let chain = kemeny::Chain::from_rows(&[[0.5, 0.5], [0.0, 1.0]])?;
    /// assert_eq!(chain.size(), 2);
    /// assert_eq!(chain.transition_count(), 3);
    /// assert!(kemeny::Chain::from_rows(&[[0.5, 0.1], [0.0, 1.0]]).is_err());
    /// # Ok::<(), kemeny::Error>(())
    /// ```
    pub fn from_rows(rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        if let Some(odd) = rows.iter().position(|row| row.as_ref().len() != rows.len()) {
            invalid!("the matrix has {} rows, but row {odd} has {} entries", rows.len(), rows[odd].as_ref().len());
        }
        let entries = rows.iter().flat_map(|row| row.as_ref()).copied().collect();
        Ok(Draft::from_dense(States::numbered(rows.len()), entries)?.build(&Rules::default())?.chain)
    }

    /// A copy of the chain that is analysed under other settings.
    pub fn with_settings(&self, settings: Settings) -> Self {
        Self { settings, ..self.clone() }
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The states and their labels.
    pub fn states(&self) -> &States {
        &self.states
    }

    /// How many states there are.
    pub fn size(&self) -> usize {
        self.states.len()
    }

    /// How many transitions have a probability above zero.
    pub fn transition_count(&self) -> usize {
        self.pattern().entry_count()
    }

    /// Whether answers come in fractions.
    pub fn is_exact(&self) -> bool {
        matches!(self.matrix, Mode::Exact(_))
    }

    /// The states that `from` leads to, in increasing order, with their probabilities.
    ///
    /// # Panics
    /// If there is no such state.
    pub fn transitions(&self, from: usize) -> impl ExactSizeIterator<Item = (usize, Number)> + '_ {
        let targets = self.pattern().row(from).iter().enumerate();
        targets
            .map(move |(at, &to)| (to as usize, either!(&self.matrix, matrix => matrix.values(from)[at].to_number())))
    }

    /// The matrix of transition probabilities.
    pub fn table(&self) -> crate::Table {
        either!(&self.matrix, matrix => crate::Table::of_matrix(&self.states, &self.states, matrix.clone()))
    }

    /// The states with no way out. Analyses that need their rows fail; [`Rules::dead_ends`] gives them rows.
    pub fn dead_ends(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.size()).filter(|&state| self.pattern().row(state).is_empty())
    }

    /// Fails with [`Error::DeadEnds`] unless every state has a way out.
    pub fn require_no_dead_ends(&self) -> Result<()> {
        self.require_rows(|_| true)
    }

    pub(crate) fn require_rows(&self, needed: impl Fn(usize) -> bool) -> Result<()> {
        let missing: Vec<usize> = self.dead_ends().filter(|&state| needed(state)).collect();
        if missing.is_empty() { Ok(()) } else { Err(Error::DeadEnds { states: self.states.describe(&missing) }) }
    }

    /// The communicating classes, with their periods.
    ///
    /// # Errors
    /// [`Error::DeadEnds`] if a state has no way out.
    ///
    /// # Examples
    /// ```
    /// let classes = kemeny::Chain::from_rows(&[[0.0, 1.0], [1.0, 0.0]])?.classes()?;
    /// assert!(classes.is_irreducible());
    /// assert_eq!(classes.get(0).period(), Some(2));
    /// # Ok::<(), kemeny::Error>(())
    /// ```
    pub fn classes(&self) -> Result<Classes> {
        if self.kept.structure.get().is_none() {
            self.require_no_dead_ends()?;
        }
        let structure = self.kept.structure.get_or_init(|| Arc::new(Structure::new(self.pattern())));
        Ok(Classes::new(self.states.clone(), structure.clone()))
    }

    /// A copy of the chain with its states in the given order, such as [`Classes::canonical_order`].
    ///
    /// # Errors
    /// Unless `order` names each state exactly once.
    pub fn reordered(&self, order: &[usize]) -> Result<Self> {
        let mut seen = vec![false; self.size()];
        let mut first_sight = |state: usize| state < seen.len() && !std::mem::replace(&mut seen[state], true);
        if order.len() != self.size() || !order.iter().all(|&state| first_sight(state)) {
            invalid!("an order must name each of the {} states once", self.size());
        }
        let matrix = map_mode!(&self.matrix, matrix => matrix.select(order));
        let fitted = self.fitted().map(|fitted| Arc::new(fitted.select(order, |_| 1.0)));
        Ok(Self { fitted, settings: self.settings.clone(), ..Self::new(self.states.select(order), matrix) })
    }

    /// A copy of the chain in which these states are absorbing.
    ///
    /// # Errors
    /// If a stop is not a state of the chain.
    pub fn stopped_at(&self, stops: &[usize]) -> Result<Self> {
        fn stopped<E: Scalar>(matrix: &Matrix<E>, is_stop: &[bool]) -> Matrix<E> {
            let moves =
                |from: usize| matrix.row(from).filter(move |_| !is_stop[from]).map(|(to, chance)| (to, chance.clone()));
            Matrix::from_rows((0..matrix.size()).map(|from| moves(from).chain(is_stop[from].then_some((from, E::ONE)))))
        }
        let is_stop = self.states.mask(stops)?;
        if stops.is_empty() {
            return Ok(Self { fitted: None, ..self.clone() });
        }
        let matrix = map_mode!(&self.matrix, matrix => stopped(matrix, &is_stop));
        Ok(Self::new(self.states.clone(), matrix).with_settings(self.settings.clone()))
    }

    /// For a fitted chain, what it remembers of its data.
    pub fn fitted(&self) -> Option<&Fitted> {
        self.fitted.as_deref()
    }

    /// What one step stands for, if the chain was fitted to data that told.
    pub fn step_length(&self) -> Option<StepLength> {
        self.fitted()?.step
    }

    /// For a fitted chain, how many observed transitions each row was estimated from.
    pub fn row_totals(&self) -> Option<&[f64]> {
        self.fitted().map(|fitted| &fitted.row_totals[..])
    }

    pub(crate) fn pattern(&self) -> &Pattern {
        either!(&self.matrix, matrix => matrix.pattern())
    }
}

impl fmt::Debug for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chain")
            .field("states", &self.size())
            .field("transitions", &self.transition_count())
            .field("exact", &self.is_exact())
            .finish()
    }
}
