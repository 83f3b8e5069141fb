//! Results that have a figure for each state, or for each pair.

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;

use crate::chain::Matrix;
use crate::{Number, Result, Scalar, States};

/// Fewer entries than this are not worth waking other threads for.
const PARALLEL_ENTRIES: usize = 1 << 16;

/// A figure for each state. It is a view of the result that it came from, and cloning is cheap.
#[derive(Clone)]
pub struct Figures {
    states: States,
    /// Increasing states outside which every figure is zero.
    support: Option<Arc<[u32]>>,
    figure: Arc<dyn Fn(usize) -> Number + Send + Sync>,
}

impl Figures {
    /// Figures that are computed on demand, by a function of the state.
    pub fn new(states: &States, figure: impl Fn(usize) -> Number + Send + Sync + 'static) -> Self {
        Self { states: states.clone(), support: None, figure: Arc::new(figure) }
    }

    pub(crate) fn of_values<T: Scalar>(states: &States, values: impl Into<Arc<Vec<T>>>) -> Self {
        let values = values.into();
        Self::new(states, move |state| values[state].to_number())
    }

    /// Marks every figure outside `support` as zero, which they must be already.
    pub fn within(self, support: &[u32]) -> Self {
        Self { support: (support.len() < self.len()).then(|| support.into()), ..self }
    }

    /// The states that the figures belong to.
    pub fn states(&self) -> &States {
        &self.states
    }

    /// How many states there are.
    pub fn len(&self) -> usize {
        self.states.len()
    }

    /// Whether there are no states.
    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    /// One state's figure.
    ///
    /// # Panics
    /// If there is no such state.
    #[inline]
    pub fn get(&self, state: usize) -> Number {
        assert!(state < self.len(), "there is no state {state}");
        (self.figure)(state)
    }

    /// The figure of the state with this label.
    pub fn at(&self, label: &str) -> Result<Number> {
        Ok(self.get(self.states.find(label)?))
    }

    /// States and figures in order, leaving out states that the structure alone makes zero.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (usize, Number)> + '_ {
        let count = self.support.as_ref().map_or(self.len(), |support| support.len());
        let state = |index: usize| self.support.as_ref().map_or(index, |support| support[index] as usize);
        (0..count).map(state).map(|state| (state, (self.figure)(state)))
    }

    /// Every figure.
    pub fn to_numbers(&self) -> Vec<Number> {
        (0..self.len()).map(&*self.figure).collect()
    }

    /// Every figure as a double, as by [`Number::to_f64`].
    pub fn to_vec(&self) -> Vec<f64> {
        let mut values = vec![0.0; self.len()];
        for (state, figure) in self.entries() {
            values[state] = figure.to_f64();
        }
        values
    }
}

impl fmt::Debug for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.entries().map(|(state, figure)| (self.states.label(state), figure))).finish()
    }
}

type RowWriter = Arc<dyn Fn(usize, &mut [f64]) + Send + Sync>;

/// [`Figures`] for each state. Cloning is cheap.
#[derive(Clone)]
pub struct Table {
    rows: States,
    columns: States,
    row: Arc<dyn Fn(usize) -> Figures + Send + Sync>,
    /// Where every figure is a finite double, a quicker way to write a row into zeros.
    write_row: Option<RowWriter>,
}

impl Table {
    /// A table whose rows are computed on demand, by a function of the row's index.
    pub fn new(rows: &States, columns: &States, row: impl Fn(usize) -> Figures + Send + Sync + 'static) -> Self {
        Self { rows: rows.clone(), columns: columns.clone(), row: Arc::new(row), write_row: None }
    }

    /// From each row's increasing columns and their chances. The other figures are zero.
    pub(crate) fn sparse<T: Scalar>(
        rows: &States,
        columns: &States,
        row: impl Fn(usize) -> (Vec<u32>, Vec<T>) + Send + Sync + 'static,
    ) -> Self {
        let states = columns.clone();
        let row = Arc::new(row);
        let same_row = row.clone();
        let write_row: RowWriter = Arc::new(move |state, floats| {
            let (support, values) = same_row(state);
            for (column, value) in support.into_iter().zip(values) {
                floats[column as usize] = value.to_f64();
            }
        });
        let figures = move |state| {
            let (support, values) = row(state);
            let support: Arc<[u32]> = support.into();
            let listed = support.clone();
            let figure = move |column| {
                listed.binary_search(&(column as u32)).map_or(T::ZERO, |at| values[at].clone()).to_number()
            };
            Figures { support: Some(support), ..Figures::new(&states, figure) }
        };
        Self { write_row: (!T::EXACT).then_some(write_row), ..Self::new(rows, columns, figures) }
    }

    pub(crate) fn of_matrix<T: Scalar>(rows: &States, columns: &States, matrix: Matrix<T>) -> Self {
        Self::sparse(rows, columns, move |row| (matrix.pattern().row(row).to_vec(), matrix.values(row).to_vec()))
    }

    /// The states that have a row.
    pub fn rows(&self) -> &States {
        &self.rows
    }

    /// What each row has figures for.
    pub fn columns(&self) -> &States {
        &self.columns
    }

    /// One state's row.
    ///
    /// # Panics
    /// If there is no such state.
    pub fn row(&self, state: usize) -> Figures {
        (self.row)(state)
    }

    /// All figures, row by row, if the table is one of chances in floating point.
    pub fn to_floats(&self) -> Option<Vec<f64>> {
        let write_row = self.write_row.as_ref()?;
        let width = self.columns.len();
        let mut floats = vec![0.0; self.rows.len() * width];
        if floats.len() < PARALLEL_ENTRIES {
            floats.chunks_mut(width).enumerate().for_each(|(row, floats)| write_row(row, floats));
        } else {
            floats.par_chunks_mut(width).enumerate().for_each(|(row, floats)| write_row(row, floats));
        }
        Some(floats)
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries((0..self.rows.len()).map(|state| (self.rows.label(state), self.row(state)))).finish()
    }
}
