//! The positions of a matrix's non-zero entries, which are also the edges of its graph.

use std::ops::Range;

/// Where a matrix's entries are. Each row's columns increase.
#[derive(Debug)]
pub struct Pattern {
    starts: Vec<usize>,
    /// A matrix with no zero entry keeps one row of columns, which every row shares.
    columns: Vec<u32>,
    is_full: bool,
}

impl Pattern {
    /// From compressed rows: row i has the columns from `starts[i]` up to `starts[i + 1]`.
    pub fn sparse(starts: Vec<usize>, columns: Vec<u32>) -> Self {
        Self { starts, columns, is_full: false }
    }

    /// The pattern of a square matrix with no zero entry.
    pub fn full(size: usize) -> Self {
        let starts = (0..=size).map(|row| row * size).collect();
        Self { starts, columns: (0..size as u32).collect(), is_full: true }
    }

    /// Where each row's entries begin, and where the last row's end.
    pub fn starts(&self) -> &[usize] {
        &self.starts
    }

    pub fn size(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn entry_count(&self) -> usize {
        self.starts[self.size()]
    }

    pub fn is_full(&self) -> bool {
        self.is_full
    }

    #[inline]
    pub fn span(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u32] {
        if self.is_full { &self.columns } else { &self.columns[self.span(row)] }
    }
}
