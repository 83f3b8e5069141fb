//! A square matrix that stores its non-zero entries row by row.

use std::borrow::Cow;

use std::sync::Arc;

use rayon::prelude::*;

use super::Edge;
use crate::Scalar;
use crate::groups::cut;
use crate::pattern::Pattern;
use crate::vector::vectorised;

/// Fewer entries than this are not worth waking other threads for.
const PARALLEL_ENTRIES: usize = 1 << 16;

/// How many entries pass a test. Counting has no branch, so it is vectorised where searching is not.
#[inline]
pub(super) fn count<T: Sync>(entries: &[T], test: impl Fn(&T) -> bool + Sync) -> usize {
    let among = |run: &[T]| {
        vectorised(
            #[inline(always)]
            || run.iter().filter(|entry| test(entry)).count(),
        )
    };
    if entries.len() < PARALLEL_ENTRIES { among(entries) } else { entries.par_chunks(1 << 14).map(among).sum() }
}

/// Cloning is cheap.
#[derive(Debug)]
pub struct Matrix<E> {
    pattern: Arc<Pattern>,
    values: Arc<Vec<E>>,
}

impl<E> Clone for Matrix<E> {
    fn clone(&self) -> Self {
        Self { pattern: self.pattern.clone(), values: self.values.clone() }
    }
}

impl<E> Matrix<E> {
    /// From compressed rows whose columns increase.
    pub fn from_parts(starts: Vec<usize>, columns: Vec<u32>, values: Vec<E>) -> Self {
        Self { pattern: Arc::new(Pattern::sparse(starts, columns)), values: Arc::new(values) }
    }

    /// From rows whose columns increase.
    pub fn from_rows<R: IntoIterator<Item = (usize, E)>>(rows: impl IntoIterator<Item = R>) -> Self {
        let mut starts = vec![0];
        let mut columns = Vec::new();
        let mut values = Vec::new();
        for row in rows {
            for (column, value) in row {
                columns.push(column as u32);
                values.push(value);
            }
            starts.push(columns.len());
        }
        Self::from_parts(starts, columns, values)
    }

    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    pub fn size(&self) -> usize {
        self.pattern.size()
    }

    pub fn all_values(&self) -> &[E] {
        &self.values
    }

    #[inline(always)]
    pub fn values(&self, row: usize) -> &[E] {
        &self.values[self.pattern.span(row)]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, &E)> + Clone {
        self.pattern.row(row).iter().map(|&column| column as usize).zip(self.values(row))
    }

    #[inline]
    pub fn get(&self, row: usize, column: usize) -> Option<&E> {
        let at =
            if self.pattern.is_full() { column } else { self.pattern.row(row).binary_search(&(column as u32)).ok()? };
        Some(&self.values(row)[at])
    }

    /// The same pattern with other values.
    pub fn with_values<T>(&self, values: Vec<T>) -> Matrix<T> {
        assert_eq!(values.len(), self.values.len());
        Matrix { pattern: self.pattern.clone(), values: Arc::new(values) }
    }
}

impl<E: Scalar> Matrix<E> {
    /// From all `size`² entries, row by row.
    pub fn from_dense(size: usize, mut values: Vec<E>) -> Self {
        let zero_count = count(&values, E::is_zero);
        if zero_count == 0 {
            let pattern = Pattern::full(size);
            return Self { pattern: Arc::new(pattern), values: Arc::new(values) };
        }
        let mut starts = vec![0];
        let mut columns = Vec::with_capacity(values.len() - zero_count);
        for row in values.chunks(size) {
            columns.extend((0..).zip(row).filter(|(_, value)| !value.is_zero()).map(|(column, _): (u32, _)| column));
            starts.push(columns.len());
        }
        values.retain(|value| !value.is_zero());
        values.shrink_to_fit();
        Self::from_parts(starts, columns, values)
    }

    /// From rows in any order of columns. Repeats add up and zeros are dropped.
    pub fn from_unsorted_parts(mut starts: Vec<usize>, mut columns: Vec<u32>, mut values: Vec<E>) -> Self {
        let mut row_entries = Vec::new();
        let mut begin = 0;
        let mut kept = 0;
        for end in &mut starts[1..] {
            let span = begin..*end;
            let is_clean = columns[span.clone()].is_sorted_by(|a, b| a < b) && !values[span.clone()].contains(&E::ZERO);
            if is_clean && kept == begin {
                kept = span.end;
            } else {
                row_entries.extend(span.map(|at| (columns[at], std::mem::replace(&mut values[at], E::ZERO))));
                row_entries.sort_by_key(|entry| entry.0);
                let first = kept;
                for (column, value) in row_entries.drain(..).filter(|(_, value)| !value.is_zero()) {
                    if kept > first && columns[kept - 1] == column {
                        values[kept - 1] += value;
                    } else {
                        (columns[kept], values[kept]) = (column, value);
                        kept += 1;
                    }
                }
            }
            begin = std::mem::replace(end, kept);
        }
        columns.truncate(kept);
        values.truncate(kept);
        Self::from_parts(starts, columns, values)
    }

    /// From edges in any order, which are read twice. Repeats add up and zeros are dropped.
    pub fn from_edges(size: usize, edges: impl Iterator<Item = Edge<E>> + Clone) -> Self {
        let mut starts = vec![0; size + 2];
        edges.clone().for_each(|edge| starts[edge.from as usize + 2] += 1);
        for row in 2..starts.len() {
            starts[row] += starts[row - 1];
        }
        let count = starts[size + 1];
        let mut columns = vec![0; count];
        let mut values = vec![E::ZERO; count];
        edges.for_each(|edge| {
            let next = &mut starts[edge.from as usize + 1];
            (columns[*next], values[*next]) = (edge.to, edge.weight);
            *next += 1;
        });
        starts.pop();
        Self::from_unsorted_parts(starts, columns, values)
    }

    pub fn edges(&self) -> impl Iterator<Item = Edge<E>> + Clone {
        (0..self.size()).flat_map(|from| self.row(from).map(move |(to, weight)| Edge::new(from, to, weight.clone())))
    }

    /// All entries, row by row.
    pub fn to_dense(&self) -> Cow<'_, [E]> {
        if self.pattern.is_full() {
            return self.all_values().into();
        }
        let mut dense = vec![E::ZERO; self.size() * self.size()];
        self.edges().for_each(|edge| dense[edge.from as usize * self.size() + edge.to as usize] = edge.weight);
        dense.into()
    }

    pub fn transposed(&self) -> Self {
        Self::from_columns(self.size(), |row| self.row(row))
    }

    /// From each column's rows, in any order and without repeats.
    pub fn from_columns<'a, C: Iterator<Item = (usize, &'a E)>>(
        size: usize,
        column: impl Fn(usize) -> C + Sync,
    ) -> Self {
        let mut starts = vec![0; size + 1];
        let mut counts = vec![0u32; size];
        for index in 0..size {
            column(index).for_each(|(row, _)| counts[row] += 1);
        }
        for row in 0..size {
            starts[row + 1] = starts[row] + std::mem::take(&mut counts[row]) as usize;
        }
        let mut columns = vec![0; starts[size]];
        let mut values = vec![E::ZERO; starts[size]];
        // Each thread reads every column, and keeps the entries of its own band of rows.
        let band =
            size.div_ceil(if starts[size] < PARALLEL_ENTRIES { 1 } else { rayon::current_num_threads().min(8) }).max(1);
        let lengths = || (0..size).step_by(band).map(|first| starts[size.min(first + band)] - starts[first]);
        let fill = |(part, (columns, values)): (usize, (&mut [u32], &mut [E]))| {
            let first = part * band;
            let mut next: Vec<usize> =
                starts[first..size.min(first + band)].iter().map(|start| start - starts[first]).collect();
            for index in 0..size {
                column(index).for_each(|(row, value)| {
                    if let Some(next) = next.get_mut(row.wrapping_sub(first)) {
                        (columns[*next], values[*next]) = (index as u32, value.clone());
                        *next += 1;
                    }
                });
            }
        };
        let bands: Vec<_> =
            cut(&mut columns, lengths()).into_iter().zip(cut(&mut values, lengths())).enumerate().collect();
        if bands.len() == 1 {
            bands.into_iter().for_each(fill)
        } else {
            bands.into_par_iter().for_each(fill)
        }
        Self::from_parts(starts, columns, values)
    }

    /// The same pattern with each entry mapped from its row, column and value, in parallel.
    pub fn map_entries(&self, map: impl Fn(usize, usize, &E) -> E + Sync) -> Self {
        const ROWS: usize = 1 << 12;
        let size = self.size();
        let starts = self.pattern.starts();
        let mut values = vec![E::ZERO; self.values.len()];
        let lengths = (0..size).step_by(ROWS).map(|first| starts[size.min(first + ROWS)] - starts[first]);
        cut(&mut values, lengths).into_par_iter().enumerate().for_each(|(run, values)| {
            let mut slots = values.iter_mut();
            for row in run * ROWS..size.min((run + 1) * ROWS) {
                self.row(row).zip(&mut slots).for_each(|((column, value), slot)| *slot = map(row, column, value));
            }
        });
        self.with_values(values)
    }

    /// The rows and columns of `states`, in that order.
    pub fn select(&self, states: &[usize]) -> Self {
        let mut index = vec![None; self.size()];
        for (new, &old) in (0..).zip(states) {
            index[old] = Some(new);
        }
        let kept = |edge: Edge<E>| {
            Some(Edge { from: index[edge.from as usize]?, to: index[edge.to as usize]?, weight: edge.weight })
        };
        Self::from_edges(states.len(), self.edges().filter_map(kept))
    }

    /// One result for each row's values, computed in parallel where that pays.
    pub fn map_rows<T: Send>(&self, map: impl Fn(&[E]) -> T + Sync) -> Vec<T> {
        let of_row = |row| map(self.values(row));
        if self.values.len() < PARALLEL_ENTRIES {
            (0..self.size()).map(of_row).collect()
        } else {
            (0..self.size()).into_par_iter().map(of_row).collect()
        }
    }

    /// The same pattern with each value mapped, in parallel where that pays.
    pub fn map_values<T: Send>(&self, map: impl Fn(&E) -> T + Sync + Send) -> Matrix<T> {
        self.with_values(if self.values.len() < PARALLEL_ENTRIES {
            self.values.iter().map(map).collect()
        } else {
            self.values.par_iter().map(map).collect()
        })
    }

    /// Divides each row for which there is a divisor.
    pub fn divide_rows<'a>(&mut self, divisor: impl Fn(usize) -> Option<&'a E>) {
        let values = Arc::make_mut(&mut self.values);
        for row in 0..self.pattern.size() {
            if let Some(divisor) = divisor(row) {
                for value in values[self.pattern.span(row)].iter_mut() {
                    *value = value.clone() / divisor.clone();
                }
            }
        }
    }
}
