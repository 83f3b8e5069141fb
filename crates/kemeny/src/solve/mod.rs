//! The one linear problem behind every analysis: x = b + Qx, or its transpose, for a substochastic Q and b ≥ 0.
//!
//! [`Solver`] splits it into strongly connected blocks. Each block is eliminated without subtraction, in floating
//! point or, for fractions, modulo a prime; or it is iterated to a proved bound.

mod block;
mod costs;
mod elimination;
mod exact;
mod float;
mod iteration;
mod solver;

pub(crate) use block::Block;
pub(crate) use elimination::add_product;
pub(crate) use exact::common_denominator;
pub(crate) use solver::{KeptFactors, Solver};

use crate::{Entry, Result, Settings};

/// Which side of Q the unknown stands on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    /// x = b + Qx: what is to come, by starting state.
    Right,
    /// x = b + xQ: where the chain has been, from a starting law.
    Left,
}

/// Solving one strongly connected block of two or more states.
pub(crate) trait Solve: Entry {
    /// What is kept between right-hand sides.
    type Factors: Send + Sync + 'static;

    /// Prepares a block that can be left.
    fn factor(block: Block<Self>, settings: &Settings) -> Result<Self::Factors>;

    /// Replaces each b by its x, for right-hand sides that lie one after another and of which none is all zero.
    /// Returns the bound on the relative error if it iterated, and otherwise 0.
    fn solve(
        factors: &Self::Factors,
        block: Block<Self>,
        side: Side,
        columns: &mut [Self::Value],
        settings: &Settings,
    ) -> Result<f64>;

    /// The diagonal of (I − Q)⁻¹: the mean number of visits to each state, from itself.
    fn inverse_diagonal(factors: &Self::Factors, block: Block<Self>, settings: &Settings) -> Result<Vec<Self::Value>>;

    /// A multiple of the stationary law of a block that cannot be left, and the bound as for [`Self::solve`].
    fn balance(block: Block<Self>, settings: &Settings) -> Result<(Vec<Self::Value>, f64)>;
}
