//! An order of elimination that keeps fill low.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;

use super::Graph;
use crate::{Error, Result, memory};

/// Approximate minimum degree. States with far more neighbours than the rest go last, unexamined, so that a hub does
/// not make the search quadratic.
pub(super) fn minimum_degree(graph: &Graph) -> Result<Vec<u32>> {
    let size = graph.len();
    let neighbours = graph.lists().items();
    let too_large = || Error::Limit(format!("{size} states with {} links are too many to order", neighbours.len() / 2));
    if neighbours.len() + size > i32::MAX as usize / 2 {
        return Err(too_large());
    }
    let starts: Vec<u32> = graph.lists().starts().iter().map(|&start| start as u32).collect();
    let pattern = SymbolicSparseColMatRef::new_checked(size, size, &starts, None, neighbours);
    let scratch = amd::order_scratch::<u32>(size, neighbours.len());
    memory::require(scratch.size_bytes() as f64, || format!("ordering {size} states"))?;
    let mut order = vec![0; size];
    let mut places = vec![0; size];
    let control = amd::Control { dense: 2.0, ..amd::Control::default() };
    amd::order(&mut order, &mut places, pattern, control, MemStack::new(&mut MemBuffer::new(scratch)))
        .map_err(|_| too_large())?;
    Ok(order)
}

/// Nested dissection, which is slower to find and fills in far less on three-dimensional shapes.
pub(super) fn nested_dissection(graph: &Graph) -> Option<Vec<u32>> {
    let starts: Vec<i32> = graph.lists().starts().iter().map(|&start| start as i32).collect();
    let neighbours: Vec<i32> = graph.lists().items().iter().map(|&state| state as i32).collect();
    let order = feral_metis::metis_order(&feral_metis::CscPattern::new(graph.len(), &starts, &neighbours)?).ok()?;
    Some(order.into_iter().map(|state| state as u32).collect())
}
