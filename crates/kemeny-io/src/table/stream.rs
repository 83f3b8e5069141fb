//! A table as a stream of pieces, which are parsed in parallel while earlier ones are counted.

use kemeny::Settings;
use rayon::prelude::*;

use super::blocks::Block;
use super::{Rows, Table};
use crate::{Error, Result};

/// A sample has so many first pieces, and then ever fewer.
const FIRST_PIECES: usize = 8;

/// Which columns are read. The others may be left empty.
pub(super) type Wanted<'a> = &'a (dyn Fn(usize) -> bool + Sync);

pub(super) type Pieces = Box<dyn Iterator<Item = Result<Piece>> + Send>;

/// Some rows that are yet to be split into cells.
pub(super) enum Piece {
    Text(Block),
    /// With the line of its first row. A batch on line 1 stands for its header and its rows.
    #[cfg(feature = "arrow")]
    Batch(arrow_array::RecordBatch, usize),
}

impl Piece {
    pub fn rows(self, #[cfg_attr(not(feature = "arrow"), expect(unused_variables))] wanted: Wanted) -> Result<Rows> {
        match self {
            Self::Text(block) => block.split(),
            #[cfg(feature = "arrow")]
            Self::Batch(batch, line) => super::arrow::as_rows(&batch, line, wanted),
        }
    }

    /// About how long it is as text.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Text(block) => block.len(),
            #[cfg(feature = "arrow")]
            Self::Batch(batch, _) => 12 * batch.num_rows() * batch.num_columns(),
        }
    }
}

impl Table {
    /// Runs of rows from all through the table: its first pieces, those at doubling distances, and its last.
    pub fn sample(&self, settings: &Settings) -> Result<Vec<Rows>> {
        let mut kept = Vec::new();
        let mut last = None;
        for (index, piece) in self.pieces()?.enumerate() {
            settings.progress("reading", 0.0)?;
            last = Some(piece?);
            if index < FIRST_PIECES || index.is_power_of_two() {
                kept.extend(last.take());
            }
        }
        kept.into_iter().chain(last).map(|piece| piece.rows(&|_| true)).collect()
    }

    /// Hands `consume` what `parse` makes of each piece, in order, until it returns false. Returns whether it
    /// never did.
    pub fn stream<T: Send>(
        &self,
        wanted: Wanted,
        settings: &Settings,
        parse: impl Fn(Rows) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<bool> + Send,
    ) -> Result<bool> {
        let mut pieces = self.pieces()?;
        let prepare = |piece: Result<Piece>| parse(piece?.rows(wanted)?);
        let mut ready: Vec<Result<T>> = pieces.next().map(prepare).into_iter().collect();
        while !ready.is_empty() {
            settings.progress("reading", 0.0)?;
            let count = || {
                for piece in ready {
                    if !consume(piece?)? {
                        return Ok(false);
                    }
                }
                Ok::<_, Error>(true)
            };
            let read = || {
                let next: Vec<_> = pieces.by_ref().take(2 * rayon::current_num_threads()).collect();
                next.into_par_iter().with_max_len(1).map(prepare).collect()
            };
            let (goes_on, next) = rayon::join(count, read);
            if !goes_on? {
                return Ok(false);
            }
            ready = next;
        }
        Ok(true)
    }
}
