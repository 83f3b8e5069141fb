//! The graphs that particles and colours live on.

use std::fmt;

use crate::chain::Matrix;
use crate::error::invalid;
use crate::groups::Groups;
use crate::{Edge, Result, States, memory};

/// An undirected graph without loops.
pub struct Graph {
    pub(super) sites: States,
    pub(super) neighbours: Groups<u32>,
    /// For a grid.
    columns: Option<usize>,
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph")
            .field("sites", &self.sites.len())
            .field("links", &self.links().count())
            .finish_non_exhaustive()
    }
}

impl Graph {
    /// A graph on these sites, with each link given in either direction.
    pub fn new(sites: States, links: impl Iterator<Item = (usize, usize)> + Clone) -> Result<Self> {
        if let Some((site, _)) = links.clone().find(|(a, b)| a == b || *a.max(b) >= sites.len()) {
            sites.check(site)?;
            invalid!("site '{}' is linked to itself, or to a site that is not there", sites.label(site));
        }
        let matrix =
            Matrix::from_edges(sites.len(), links.flat_map(|(a, b)| [Edge::new(a, b, 1.0), Edge::new(b, a, 1.0)]));
        let mut neighbours = Groups::default();
        for site in 0..sites.len() {
            neighbours.push(matrix.pattern().row(site).iter().copied());
        }
        Ok(Self { sites, neighbours, columns: None })
    }

    /// A grid whose sites are numbered row by row.
    pub fn grid(rows: usize, columns: usize) -> Result<Self> {
        let Some(size @ 1..=States::MAX) = rows.checked_mul(columns) else { invalid!("a grid has 1 to 2e9 sites") };
        memory::require(120.0 * size as f64, || format!("a grid of {size} sites"))?;
        let links = (1..size)
            .filter(|site| site % columns > 0)
            .map(|site| (site - 1, site))
            .chain((columns..size).map(|site| (site - columns, site)));
        Ok(Self { columns: Some(columns), ..Self::new(States::numbered(size), links)? })
    }

    /// The sites.
    pub fn sites(&self) -> &States {
        &self.sites
    }

    /// The number of columns, for a grid.
    pub fn columns(&self) -> Option<usize> {
        self.columns
    }

    /// Each link once.
    pub fn links(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        (0..self.sites.len())
            .flat_map(|site| self.neighbours.get(site).iter().map(move |&other| (site, other as usize)))
            .filter(|(a, b)| a < b)
    }
}
