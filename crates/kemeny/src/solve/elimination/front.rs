//! A dense piece of the factors: some pivots, and the later states that they touch.

use faer::{MatMut, MatRef};

use super::Field;
use super::dense::{self, Report};
use crate::Result;
use crate::solve::Side;

/// One pass of a triangular solve.
#[derive(Clone, Copy)]
pub(super) enum Sweep {
    Forward(Side),
    Backward(Side),
}

/// All parts are stored by rows. Those that have an extra last column hold the exit mass in it.
pub(super) struct Front<T> {
    pub pivots: usize,
    pub border: usize,
    /// Pivots × (pivots + 1).
    pub square: Vec<T>,
    /// Pivots × (border + 1).
    pub upper: Vec<T>,
    /// Border × pivots.
    pub lower: Vec<T>,
    /// Border × (border + 1): what the front hands to its parent.
    pub update: Vec<T>,
}

impl<T: Field> Front<T> {
    pub fn zeros(pivots: usize, border: usize) -> Self {
        Self {
            pivots,
            border,
            square: vec![T::ZERO; pivots * (pivots + 1)],
            upper: vec![T::ZERO; pivots * (border + 1)],
            lower: vec![T::ZERO; border * pivots],
            update: vec![T::ZERO; border * (border + 1)],
        }
    }

    /// The number of the exit column, which follows the pivots and the border.
    pub fn exit(&self) -> usize {
        self.pivots + self.border
    }

    /// A row's entries for the pivots, and those for the border and the exit.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> (&mut [T], &mut [T]) {
        let pivots = self.pivots;
        let width = self.border + 1;
        match row.checked_sub(pivots) {
            None => (&mut self.square[row * (pivots + 1)..][..pivots], &mut self.upper[row * width..][..width]),
            Some(row) => (&mut self.lower[row * pivots..][..pivots], &mut self.update[row * width..][..width]),
        }
    }

    #[inline]
    pub fn add(&mut self, row: usize, column: usize, value: T) {
        let (near, far) = self.row_mut(row);
        let entry = if column < near.len() { &mut near[column] } else { &mut far[column - near.len()] };
        *entry = *entry + value;
    }

    /// Adds a child's update, whose rows and columns go to `places`. The last place is the exit's.
    pub fn add_update<S: Copy>(&mut self, update: &[S], places: &[u32], convert: impl Fn(S) -> T) {
        let pivots = self.pivots;
        let (near_places, far_places) = places.split_at(places.partition_point(|&place| (place as usize) < pivots));
        let scatter = |target: &mut [T], first: usize, places: &[u32], values: &[S]| {
            for (&place, &value) in places.iter().zip(values) {
                let entry = &mut target[place as usize - first];
                *entry = *entry + convert(value);
            }
        };
        for (&row, values) in places.iter().zip(update.chunks_exact(places.len())) {
            let (near, far) = self.row_mut(row as usize);
            let (near_values, far_values) = values.split_at(near_places.len());
            scatter(near, 0, near_places, near_values);
            scatter(far, pivots, far_places, far_values);
        }
    }

    pub fn factor(&mut self, report: Report) -> Result<()> {
        let pivots = self.pivots;
        let border = self.border;
        for (near, far) in self.square.chunks_exact_mut(pivots + 1).zip(self.upper.chunks_exact(border + 1)) {
            near[pivots] = dense::sum(far);
        }
        dense::factor(by_rows_mut(&mut self.square, pivots, pivots + 1), report)?;
        if border == 0 {
            return Ok(());
        }
        dense::eliminate(
            by_rows(&self.square, pivots, pivots + 1).subcols(0, pivots),
            by_rows_mut(&mut self.upper, pivots, border + 1),
            by_rows_mut(&mut self.lower, border, pivots),
            by_rows_mut(&mut self.update, border, border + 1),
            report,
        )
    }

    /// Carries a solve through this front. Forward sweeps add to the border's values, and backward ones read them.
    #[inline(always)]
    pub fn sweep<V: Field>(&self, sweep: Sweep, x: &mut [V], at_border: &mut [V], convert: impl Fn(T) -> V + Copy) {
        let pivots = self.pivots;
        let square = |row: usize| &self.square[row * (pivots + 1)..][..pivots];
        let upper = |row: usize| &self.upper[row * (self.border + 1)..][..self.border];
        let lower = self.lower.chunks_exact(pivots);
        match sweep {
            Sweep::Forward(Side::Right) => {
                for row in 0..pivots {
                    x[row] = (x[row] + dot(&square(row)[..row], x, convert)).over(convert(square(row)[row]));
                }
                for (value, row) in at_border.iter_mut().zip(lower) {
                    *value = *value + dot(row, x, convert);
                }
            }
            Sweep::Backward(Side::Right) => {
                for row in (0..pivots).rev() {
                    x[row] = x[row]
                        + dot(&square(row)[row + 1..], &x[row + 1..], convert)
                        + dot(upper(row), at_border, convert);
                }
            }
            Sweep::Forward(Side::Left) => {
                for row in 0..pivots {
                    let value = x[row];
                    add_multiple(&mut x[row + 1..], value, &square(row)[row + 1..], convert);
                    add_multiple(at_border, value, upper(row), convert);
                }
            }
            Sweep::Backward(Side::Left) => {
                for (&value, row) in at_border.iter().zip(lower) {
                    add_multiple(x, value, row, convert);
                }
                for row in (0..pivots).rev() {
                    let value = x[row].over(convert(square(row)[row]));
                    x[row] = value;
                    add_multiple(x, value, &square(row)[..row], convert);
                }
            }
        }
    }
}

pub(super) fn by_rows<T>(values: &[T], rows: usize, columns: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(values, rows, columns)
}

pub(super) fn by_rows_mut<T>(values: &mut [T], rows: usize, columns: usize) -> MatMut<'_, T> {
    MatMut::from_row_major_slice_mut(values, rows, columns)
}

#[inline(always)]
fn dot<T: Copy, V: Field>(entries: &[T], x: &[V], convert: impl Fn(T) -> V) -> V {
    let (runs, rest) = entries.as_chunks::<4>();
    let (x_runs, x_rest) = x[..entries.len()].as_chunks::<4>();
    let mut sums = [V::ZERO; 4];
    for (run, x) in runs.iter().zip(x_runs) {
        for lane in 0..4 {
            sums[lane] = sums[lane] + convert(run[lane]) * x[lane];
        }
    }
    let mut sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (&entry, &value) in rest.iter().zip(x_rest) {
        sum = sum + convert(entry) * value;
    }
    sum
}

#[inline(always)]
fn add_multiple<T: Copy, V: Field>(x: &mut [V], factor: V, entries: &[T], convert: impl Fn(T) -> V) {
    for (value, &entry) in x.iter_mut().zip(entries) {
        *value = *value + factor * convert(entry);
    }
}
