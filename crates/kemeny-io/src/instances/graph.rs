//! Graphs and grids.

use kemeny::Chain;
use kemeny::mcmc::Graph;

use super::named;
use crate::error::quoted;
use crate::table::Table;
use crate::{Error, Reading, Result, Source, TableOptions};

/// How to read a graph, in which two columns are always its links.
fn graph_reading(source: &Source, table: &TableOptions) -> Reading {
    let is_pairs = Table::open(source, table)
        .and_then(|table| table.load())
        .is_ok_and(|pieces| pieces[0].iter().all(|row| row.extent() <= 2));
    Reading {
        rules: kemeny::Rules { normalize: true, ..Default::default() },
        layout: is_pairs.then_some(crate::Layout::Edges),
        table: table.clone(),
        ..Reading::default()
    }
}

/// The links of an edge list or an adjacency matrix.
pub fn read_graph(source: &Source, table: &TableOptions) -> Result<Graph> {
    named(source, || {
        let (draft, _) = crate::chain::read_draft(source, &graph_reading(source, table))?;
        Ok(Graph::new(draft.states().clone(), draft.counts().map(|edge| (edge.from as usize, edge.to as usize)))?)
    })
}

/// A grid from its size, as in `10x20`.
pub fn grid(size: &str) -> Result<Graph> {
    let sides = size
        .split_once(['x', 'X', '×'])
        .and_then(|(rows, columns)| rows.trim().parse().ok().zip(columns.trim().parse().ok()));
    let (rows, columns) =
        sides.ok_or_else(|| Error::new(format!("a grid's size is like 10x20, not {}", quoted(size))))?;
    Ok(Graph::grid(rows, columns)?)
}

/// The walk on a graph.
pub fn read_neighbours(source: &Source, table: &TableOptions) -> Result<Chain> {
    Ok(crate::read_chain(source, &graph_reading(source, table))?.chain)
}
