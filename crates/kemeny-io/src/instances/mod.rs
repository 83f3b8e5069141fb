//! What the samplers work on, and the draws that they make.

mod columns;
mod draws;
mod factor_graph;
mod graph;
mod items;
mod joint;
mod prices;
mod responses;
mod uai;

pub use columns::read_columns;
pub use draws::write_draws;
pub use factor_graph::{Evidence, read_joint_law};
pub use graph::{grid, read_graph, read_neighbours};
pub use items::read_knapsack;
pub use prices::{PriceColumns, read_prices};
pub use responses::{Responses, read_responses, write_responses};

use crate::{Result, Source};

fn named<T>(source: &Source, read: impl FnOnce() -> Result<T>) -> Result<T> {
    read().map_err(|error| error.in_file(source.name()))
}
