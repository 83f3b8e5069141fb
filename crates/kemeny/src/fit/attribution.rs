//! What each channel of a customer's journey is worth.
//!
//! Channels are valued by their removal effects (Anderl, Becker, von Wangenheim and Schumann, 2016).

use super::{CONVERTED, Fit, START};
use crate::chain::{Matrix, either};
use crate::error::invalid;
use crate::solve::{Solve, Solver};
use crate::{Chain, Figures, Fraction, Number, Passage, Result, Scalar, Start, Wide};

/// What each channel contributes to conversions, as [`Fit::attribution`] finds it.
#[derive(Debug)]
pub struct Attribution {
    /// The chance that a journey converts.
    pub conversion: Number,
    /// For each channel, the share of conversions that would be lost if reaching it ended the journey.
    pub removal_effect: Figures,
    /// The conversions seen, shared out in proportion to those effects.
    pub attributed: Figures,
}

impl Fit {
    /// Whether the sequences all begin at [`START`], and so all come to an end.
    pub fn has_journeys(&self) -> bool {
        self.states().position(START).is_some()
    }

    /// The removal effects of the channels, for journeys fitted at order 1.
    pub fn attribution(&self) -> Result<Attribution> {
        if self.options.exact { self.attribute::<Fraction>() } else { self.attribute::<Wide>() }
    }

    /// The conversions lost are those that pass through the channel, which takes no subtraction.
    fn attribute<T: Scalar>(&self) -> Result<Attribution> {
        let states = self.states();
        let (Some(start), Some(goal), 1) = (states.position(START), states.position(CONVERTED), self.order()) else {
            invalid!("removal effects need journeys of which some convert, fitted at order 1");
        };
        let channels: Vec<usize> =
            (0..states.len()).filter(|&state| state != start && !self.is_absorbing(state)).collect();
        let chain = self.chain(T::EXACT)?.chain;
        let chain = chain.with_settings(chain.settings().eliminating());
        let converts = chain.hit(&Passage::to([goal]))?.probability()?;
        let reaches = either!(&chain.matrix, matrix => chances_of_reaching(&chain, matrix, start))?;
        let value = |number: Number| T::from_number(&number).unwrap_or(T::ZERO);
        let effect = |&channel: &usize| {
            value(reaches[channel].clone()) * value(converts.get(channel)) / value(converts.get(start))
        };
        let effects: Vec<T> = channels.iter().map(effect).collect();
        let conversions = f64::sum(self.counts.edges().filter(|edge| edge.to as usize == goal).map(|edge| edge.weight));
        let total = T::sum(effects.iter().cloned());
        let unit = if total.is_zero() { T::ZERO } else { value(conversions.into()) / total };
        let names = states.select(&channels);
        let attributed = effects.iter().map(|effect| effect.clone() * unit.clone()).collect::<Vec<T>>();
        Ok(Attribution {
            conversion: converts.get(start),
            removal_effect: Figures::of_values(&names, effects),
            attributed: Figures::of_values(&names, attributed),
        })
    }
}

/// The chance of ever reaching each transient state: its mean visits from the start, over those from itself.
fn chances_of_reaching<E: Solve>(chain: &Chain, matrix: &Matrix<E>, start: usize) -> Result<Vec<Number>> {
    let classes = chain.classes()?;
    let solver = Solver::new(matrix, |state| !classes.of(state).is_recurrent(), chain.settings());
    let mut visits = Start::State(start).law(chain.states())?;
    solver.solve_transposed(&mut visits)?;
    let chance = |(visits, own): (E::Value, E::Value)| if own.is_zero() { own } else { (visits / own).at_most_one() };
    Ok(visits.into_iter().zip(solver.inverse_diagonal()?).map(|pair| chance(pair).to_number()).collect())
}
