//! The chance, mean and reward of a passage, for every starting state.
//!
//! Chances and means are the least non-negative solutions of the first-step equations (Norris, 1997).

use std::sync::Arc;

use super::{Figures, Outcome, Passage, Start, per_state, variance};
use crate::chain::Matrix;
use crate::error::invalid;
use crate::lazy::Lazy;
use crate::settings::WorstBound;
use crate::solve::{Solve, Solver};
use crate::{Chain, Error, Number, Result, Scalar, Settings};

/// What the graph alone says of a state.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Target,
    /// The target will be hit.
    Certain,
    /// It may be hit or missed.
    Open,
    /// It cannot be hit.
    Lost,
    Avoided,
}

impl Fate {
    pub fn can_hit(self) -> bool {
        matches!(self, Self::Target | Self::Certain | Self::Open)
    }

    pub fn must_hit(self) -> bool {
        matches!(self, Self::Target | Self::Certain)
    }

    /// Whether the passage is under way, with a hit still possible.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Certain | Self::Open)
    }

    pub fn is_stop(self) -> bool {
        matches!(self, Self::Target | Self::Avoided)
    }
}

/// No plain figure takes more solves than this: the conditional mean is a ratio of three in a row to one, and one
/// more covers the products of their errors.
const SOLVES_IN_A_FIGURE: usize = 5;

pub(super) type Values<E> = Arc<Vec<<E as crate::Entry>::Value>>;

/// A return is a hit from a copy of the starting state, which nothing leads to. Those copies follow the chain's own
/// states in the matrix and in every vector here.
pub(super) struct PassageTime<E: Solve> {
    pub chain: Chain,
    pub passage: Passage,
    /// The chain's own matrix, without the copies.
    original: Matrix<E>,
    /// The bound of figures that are more than a few solves and a ratio.
    pub amplified: WorstBound,
    pub solver: Solver<E>,
    pub fates: Vec<Fate>,
    /// The states that have copies, in increasing order.
    pub copied: Vec<usize>,
    probability: Lazy<Values<E>>,
    mean: Lazy<Values<E>>,
    variance: Lazy<Values<E>>,
    /// The mean of the time where there is a hit, and of 0 where there is none.
    partial_mean: Lazy<Values<E>>,
}

impl<E: Solve> PassageTime<E> {
    pub fn new(chain: &Chain, matrix: &Matrix<E>, passage: &Passage) -> Result<Self> {
        let mut fates = vec![Fate::Lost; chain.size()];
        for &state in &passage.avoid {
            fates[state] = Fate::Avoided;
        }
        if let Some(&both) = passage.target.iter().find(|&&state| fates[state] == Fate::Avoided) {
            invalid!("state '{}' is both a target and to be avoided", chain.states().label(both));
        }
        for &state in &passage.target {
            fates[state] = Fate::Target;
        }
        chain.require_rows(|state| passage.returning || !fates[state].is_stop())?;

        let original = matrix.clone();
        let mut matrix = matrix.clone();
        let mut copied = Vec::new();
        if passage.returning {
            copied.extend((0..chain.size()).filter(|&state| fates[state].is_stop()));
            let rows = (0..chain.size()).chain(copied.iter().copied());
            matrix = Matrix::from_rows(rows.map(|state| matrix.row(state).map(|(to, chance)| (to, chance.clone()))));
            fates.resize(matrix.size(), Fate::Lost);
        }
        let settings = chain.settings.shared_among(SOLVES_IN_A_FIGURE);
        // The length of the mask tells a matrix with copies from the chain's own.
        let solver = Solver::kept(&matrix, |state| !fates[state].is_stop(), &settings, &chain.kept.factors);
        for (_, block) in solver.blocks() {
            let exits = block.exits().map(|state| fates[state]);
            let (can_hit, must_hit) =
                exits.fold((false, true), |(can, must), fate| (can || fate.can_hit(), must && fate.must_hit()));
            let fate = match (can_hit, must_hit) {
                (true, true) => Fate::Certain,
                (true, false) => Fate::Open,
                (false, _) => Fate::Lost,
            };
            for state in block.component.states() {
                fates[state] = fate;
            }
        }
        let [probability, mean, variance, partial_mean] = Default::default();
        let chain = chain.clone();
        let passage = passage.clone();
        let amplified = WorstBound::default();
        Ok(Self {
            chain,
            passage,
            original,
            amplified,
            solver,
            fates,
            copied,
            probability,
            mean,
            variance,
            partial_mean,
        })
    }

    /// The relative error of every figure so far; 0 if nothing was iterated.
    pub fn bound(&self) -> f64 {
        self.amplified.get().max(SOLVES_IN_A_FIGURE as f64 * self.solver.bound())
    }

    /// Computes a figure that comes with its own bound, and again with a tighter tolerance if that is not enough.
    pub fn proved<T>(&self, what: &str, compute: impl Fn(&Self) -> Result<(T, f64)>) -> Result<T> {
        let (figure, bound) = compute(self)?;
        let settings = self.chain.settings();
        if bound <= settings.tolerance {
            self.amplified.note(bound);
            return Ok(figure);
        }
        let needed = self.solver.bound() * settings.tolerance / bound / 2.0;
        let tighter = Settings { tolerance: SOLVES_IN_A_FIGURE as f64 * needed, ..settings.clone() };
        let failure = format!("iteration could prove only a relative error of {bound:.1e} for {what}");
        match compute(&Self::new(&self.chain.with_settings(tighter), &self.original, &self.passage)?) {
            Ok((figure, bound)) if bound <= settings.tolerance => {
                self.amplified.note(bound);
                Ok(figure)
            }
            Ok(_) => Err(Error::Limit(format!("{failure}; raise `tolerance`, or give `method=elimination`"))),
            Err(error @ (Error::Limit(_) | Error::Memory { .. })) => {
                Err(Error::Limit(format!("{failure}; at a second try, {error}")))
            }
            Err(error) => Err(error),
        }
    }

    /// Where a passage from `state` begins: there, or in its copy.
    #[inline]
    pub fn origin(&self, state: usize) -> usize {
        self.copied.binary_search(&state).map_or(state, |index| self.chain.size() + index)
    }

    pub fn origins<T: Scalar>(&self, start: &Start) -> Result<Vec<(usize, T)>> {
        Ok(start
            .weights(self.chain.states())?
            .into_iter()
            .map(|(state, weight)| (self.origin(state), weight))
            .collect())
    }

    /// Ones and zeros, by fate.
    pub fn indicator(&self, holds: impl Fn(Fate) -> bool) -> Vec<E::Value> {
        self.fates.iter().map(|&fate| if holds(fate) { Scalar::ONE } else { Scalar::ZERO }).collect()
    }

    /// Solves for the states of one fate, given b there and boundary values elsewhere.
    pub fn solve_for(&self, fate: Fate, mut x: Vec<E::Value>) -> Result<Vec<E::Value>> {
        self.solver.solve(&mut x, |state| self.fates[state] == fate)?;
        Ok(x)
    }

    fn probability(&self) -> Result<&Values<E>> {
        self.probability.get_or_try(|| self.solve_for(Fate::Open, self.indicator(Fate::must_hit)).map(Arc::new))
    }

    /// Zero where the target may be missed.
    pub fn mean(&self) -> Result<&Values<E>> {
        self.mean
            .get_or_try(|| self.solve_for(Fate::Certain, self.indicator(|fate| fate == Fate::Certain)).map(Arc::new))
    }

    /// Zero where the target may be missed.
    pub fn variance(&self) -> Result<&Values<E>> {
        self.variance.get_or_try(|| self.proved("the variance", variance::of_time).map(Arc::new))
    }

    fn partial_mean(&self) -> Result<&Values<E>> {
        self.partial_mean.get_or_try(|| {
            if !self.fates.contains(&Fate::Open) {
                return self.mean().cloned();
            }
            let given = self.fates.iter().zip(self.probability()?.iter().zip(self.mean()?.iter()));
            let x =
                given.map(|(&fate, (probability, mean))| if fate == Fate::Open { probability } else { mean }.clone());
            self.solve_for(Fate::Open, x.collect()).map(Arc::new)
        })
    }

    /// Figures by starting state, from a function of the origin and its fate.
    pub fn figures(self: &Arc<Self>, figure: impl Fn(usize, Fate) -> Number + Send + Sync + 'static) -> Figures {
        let this = self.clone();
        Figures::new(self.chain.states(), move |state| {
            let origin = this.origin(state);
            figure(origin, this.fates[origin])
        })
    }

    pub fn where_certain(self: &Arc<Self>, values: Values<E>, elsewhere: Number) -> Figures {
        self.figures(move |origin, fate| if fate.must_hit() { values[origin].to_number() } else { elsewhere.clone() })
    }

    pub fn probability_figures(self: &Arc<Self>) -> Result<Figures> {
        let probability = self.probability()?.clone();
        Ok(self.figures(move |origin, _| probability[origin].clone().at_most_one().to_number()))
    }

    /// The chance of no hit.
    pub fn miss(&self) -> Result<Vec<E::Value>> {
        self.solve_for(Fate::Open, self.indicator(|fate| !fate.can_hit()))
    }

    pub fn miss_figures(self: &Arc<Self>) -> Result<Figures> {
        let chances = self.miss()?;
        Ok(self.figures(move |origin, _| chances[origin].clone().at_most_one().to_number()))
    }

    pub fn conditional_mean_figures(self: &Arc<Self>) -> Result<Figures> {
        let partial = self.partial_mean()?.clone();
        let probability = self.probability()?.clone();
        Ok(self.figures(move |origin, _| ratio(&partial[origin], &probability[origin])))
    }

    pub fn reward(self: &Arc<Self>, rewards: &[Number]) -> Result<Figures> {
        let rewards: Vec<E::Value> = per_state(self.chain.states(), rewards, "reward")?;
        let earned = rewards.iter().chain(self.copied.iter().map(|&state| &rewards[state]));
        let b = earned
            .zip(&self.fates)
            .map(|(reward, &fate)| if fate == Fate::Certain { reward.clone() } else { Scalar::ZERO });
        let total = self.solver.solve_signed(b.collect(), |state| self.fates[state] == Fate::Certain)?;
        let has_losses = rewards.iter().any(|reward| *reward < Scalar::ZERO);
        Ok(self.where_certain(Arc::new(total), if has_losses { Number::Undefined } else { Number::Infinite }))
    }

    /// The chance of a hit from these origins: exactly 1 where the graph says so.
    pub fn probability_from(&self, origins: &[(usize, E::Value)]) -> Result<E::Value> {
        let is_certain = origins.iter().all(|(origin, _)| self.fates[*origin].must_hit());
        Ok(if is_certain { Scalar::ONE } else { average(origins, self.probability()?).at_most_one() })
    }

    pub fn outcome(&self, start: &Start) -> Result<Outcome> {
        let origins = self.origins(start)?;
        let probability = self.probability_from(&origins)?;
        let conditional_mean = ratio(&average(&origins, self.partial_mean()?), &probability);
        let mut mean = Number::Infinite;
        let mut variance = Number::Infinite;
        if origins.iter().all(|(origin, _)| self.fates[*origin].must_hit()) {
            mean = conditional_mean.clone();
            variance = self.proved("the variance", |time| variance::from_origins(time, &origins))?.to_number();
        }
        Ok(Outcome { probability: probability.to_number(), mean, variance, conditional_mean })
    }
}

pub(super) fn average<T: Scalar>(weights: &[(usize, T)], values: &[T]) -> T {
    T::sum(weights.iter().map(|(state, weight)| weight.clone() * values[*state].clone()))
}

fn ratio<T: Scalar>(above: &T, below: &T) -> Number {
    if below.is_zero() { Number::Undefined } else { (above.clone() / below.clone()).to_number() }
}
