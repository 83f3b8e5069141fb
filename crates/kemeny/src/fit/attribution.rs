//! What each channel of a customer's journey is worth.
//!
//! Channels are valued by their removal effects (Anderl, Becker, von Wangenheim and Schumann, 2016).

use super::{CONVERTED, Fit, START};
use crate::error::invalid;
use crate::{Error, Figures, Fraction, Number, Passage, Result, Scalar, Wide};

/// Each channel takes a solve.
const MAX_CHANNELS: usize = 5000;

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
        if channels.len() > MAX_CHANNELS {
            return Err(Error::Limit(format!(
                "removal effects are found for at most {MAX_CHANNELS} channels, not {}",
                channels.len()
            )));
        }
        let chain = self.chain(T::EXACT)?.chain;
        let chain = chain.with_settings(chain.settings().eliminating());
        let chances = |target: usize| chain.hit(&Passage::to([target]))?.probability();
        let converts = chances(goal)?;
        let value = |number: Number| T::from_number(&number).unwrap_or(T::ZERO);
        let effect = |&channel: &usize| {
            Ok(value(chances(channel)?.get(start)) * value(converts.get(channel)) / value(converts.get(start)))
        };
        let effects: Vec<T> = channels.iter().map(effect).collect::<Result<_>>()?;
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
