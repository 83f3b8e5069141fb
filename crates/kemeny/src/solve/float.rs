//! Solving a block in floating point.

use super::elimination::{Factors, Keep};
use super::{Block, Side, Solve};
use crate::{Result, Settings, Wide};

impl Solve for f64 {
    type Factors = Factors<Wide>;

    fn factor(block: Block<f64>, settings: &Settings) -> Result<Self::Factors> {
        Factors::new(block, Keep::Both, settings)
    }

    fn solve(factors: &Self::Factors, side: Side, x: &mut [Wide], settings: &Settings) -> Result<()> {
        factors.solve(side, x);
        settings.progress("solving", 1.0)
    }

    fn inverse_diagonal(factors: &Self::Factors, settings: &Settings) -> Result<Vec<Wide>> {
        factors.inverse_diagonal(settings)
    }

    fn balance(block: Block<f64>, settings: &Settings) -> Result<Vec<Wide>> {
        Ok(Factors::new(block, Keep::Lower, settings)?.balance())
    }
}
