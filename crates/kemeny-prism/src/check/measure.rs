//! Probabilities, long-run shares and rewards, each as a question to the core.

use kemeny::{Computed, Error, Figures, Hitting, Number, Passage, Result};
use rayon::prelude::*;

use super::{Checker, states};
use crate::compile::Compiler;
use crate::evaluate::Frame;
use crate::expression::{Expression, Kind};
use crate::moves::Mover;
use crate::node::Type;
use crate::property::{Earning, Measure, Path};
use crate::quantity::{Quantity, Real};

/// A figure for each state.
pub(super) struct Measured {
    pub figures: Figures,
    /// Where rewards of both signs may cancel in floating point: the figures for their sizes, to which errors are relative.
    pub sizes: Option<Figures>,
}

impl From<Figures> for Measured {
    fn from(figures: Figures) -> Self {
        Self { figures, sizes: None }
    }
}

impl<E: Real> Checker<'_, E> {
    fn indicator(&self, holds: Vec<bool>) -> Figures {
        Figures::new(self.chain.states(), move |state| E::whole(holds[state].into()).to_number())
    }

    fn noted(&self, Computed { figures, accuracy }: Computed) -> Figures {
        self.bound.update(|bound| bound + accuracy.bound());
        figures
    }

    fn hit(
        &self,
        target: Vec<usize>,
        avoid: Vec<usize>,
        figure: impl FnOnce(&Hitting) -> Result<Figures>,
        if_none: Number,
    ) -> Result<Figures> {
        if target.is_empty() {
            return Ok(Figures::new(self.chain.states(), move |_| if_none.clone()));
        }
        let hitting = self.chain.hit(&Passage::to(target).avoiding(avoid))?;
        Ok(self.noted(Computed { figures: figure(&hitting)?, accuracy: hitting.accuracy() }))
    }

    fn steps(compiler: &Compiler, bound: &Expression, added: i64) -> Result<u64> {
        compiler
            .whole(bound, Type::Whole)?
            .saturating_add(added)
            .try_into()
            .map_err(|_| bound.place.error("this bound allows no number of steps"))
    }

    /// With `is_opposite`, the chance of the opposite event.
    pub(super) fn measure(&self, compiler: &Compiler, measure: &Measure, is_opposite: bool) -> Result<Measured> {
        let figures = match measure {
            Measure::Probability(path) => self.probability(compiler, path, is_opposite)?,
            Measure::LongRun(condition) => {
                let inside = self.indicator(
                    self.holds(compiler, condition)?.into_iter().map(|holds| holds != is_opposite).collect(),
                );
                self.noted(self.chain.long_run_average(&inside)?)
            }
            Measure::Time(condition) => {
                let target = states(self.holds(compiler, condition)?.into_iter());
                self.hit(target, Vec::new(), Hitting::mean, Number::Infinite)?
            }
            Measure::Reward(structure, earning) => return self.earned(compiler, structure.as_ref(), earning),
        };
        Ok(figures.into())
    }

    fn earned(&self, compiler: &Compiler, structure: Option<&Expression>, earning: &Earning) -> Result<Measured> {
        let rewards = self.rewards(compiler, structure, !matches!(earning, Earning::At(_)))?;
        let target = match earning {
            Earning::Until(condition) => states(self.holds(compiler, condition)?.into_iter()),
            _ => Vec::new(),
        };
        let zero = self.indicator(vec![false; self.chain.size()]);
        let total = |rewards: &Figures| match earning {
            Earning::Until(_) => {
                self.hit(target.clone(), Vec::new(), |hitting| hitting.reward(&rewards.to_numbers()), Number::Infinite)
            }
            Earning::Total(Some(steps)) => {
                self.chain.look_ahead(&zero, Some(rewards), Self::steps(compiler, steps, 0)?, &[])
            }
            Earning::Total(None) => Ok(self.noted(self.chain.total_reward(rewards)?)),
            Earning::At(steps) => self.chain.look_ahead(rewards, None, Self::steps(compiler, steps, 0)?, &[]),
            Earning::LongRun => Ok(self.noted(self.chain.long_run_average(rewards)?)),
        };
        let figures = total(&rewards.figures)?;
        let sizes = rewards.sizes.as_ref().map(total).transpose()?;
        if let Some(sizes) = &sizes {
            // Items that cancel in a closed class decide whether a total over all time is finite.
            let is_endless = |state| sizes.get(state) == Number::Infinite;
            self.doubt(|| {
                matches!(earning, Earning::Total(None))
                    && self.has_cancelled(&rewards)
                    && (0..sizes.len()).any(is_endless)
            });
        }
        Ok(Measured { figures, sizes })
    }

    /// Whether the items of some state's reward cancel to within their error.
    fn has_cancelled(&self, rewards: &Measured) -> bool {
        let Some(sizes) = &rewards.sizes else { return false };
        (0..sizes.len())
            .any(|state| rewards.figures.get(state).to_f64().abs() < self.error() * sizes.get(state).to_f64())
    }

    /// Every operator but X is an until, or the opposite of one.
    fn probability(&self, compiler: &Compiler, path: &Path, is_opposite: bool) -> Result<Figures> {
        let right = self.holds(compiler, &path.right)?;
        let size = self.chain.size();
        if path.operator == 'X' {
            return self.chain.look_ahead(
                &self.indicator(right.into_iter().map(|holds| holds != is_opposite).collect()),
                None,
                1,
                &[],
            );
        }
        let left =
            path.left.as_ref().map_or(Ok(vec![path.operator == 'F'; size]), |left| self.holds(compiler, left))?;
        let (goes_on, is_goal): (Vec<bool>, Vec<bool>) = left
            .into_iter()
            .zip(right)
            .map(|(left, right)| match path.operator {
                'F' | 'U' => (left, right),
                'W' => (!right, !left && !right),
                _ => (!left, !right),
            })
            .unzip();
        let misses = is_opposite != matches!(path.operator, 'G' | 'W' | 'R');
        let steps = |bound: &Option<(Expression, i64)>| {
            bound.as_ref().map(|(bound, added)| Self::steps(compiler, bound, *added)).transpose()
        };
        let earliest = steps(&path.earliest)?.unwrap_or(0);
        let goal = states(is_goal.iter().copied());
        let lost = states((0..size).map(|state| !goes_on[state] && !is_goal[state]));
        let missed = E::whole(misses.into()).to_number();
        let later = match steps(&path.latest)? {
            None => self.hit(
                goal,
                lost,
                if misses { Hitting::miss_probability } else { Hitting::probability },
                missed.clone(),
            )?,
            Some(latest) => {
                let steps = latest
                    .checked_sub(earliest)
                    .ok_or_else(|| path.right.place.error("the interval of steps before this is empty"))?;
                self.chain.look_ahead(
                    &self.indicator(is_goal.iter().map(|&is_goal| is_goal != misses).collect()),
                    None,
                    steps,
                    &[goal, lost].concat(),
                )?
            }
        };
        if earliest == 0 {
            return Ok(later);
        }
        // Before the earliest step, a state where the left side fails is a miss even if it is a goal.
        let failing = states(goes_on.iter().map(|goes_on| !goes_on));
        let next = self.chain.look_ahead(&later, None, 1, &[])?;
        self.chain.look_ahead(
            &Figures::new(
                self.chain.states(),
                move |state| if goes_on[state] { next.get(state) } else { missed.clone() },
            ),
            None,
            earliest - 1,
            &failing,
        )
    }

    /// What each state earns in a step, with the mean of its transitions' rewards if `with_moves`.
    fn rewards(&self, compiler: &Compiler, name: Option<&Expression>, with_moves: bool) -> Result<Measured> {
        let space = self.space;
        let model = &space.model.0;
        let structure = match name {
            Some(Expression { kind: Kind::Label(name), .. }) => {
                model.program.rewards.iter().find(|(own, _)| own.as_ref() == Some(name))
            }
            Some(number) => usize::try_from(compiler.whole(number, Type::Whole)?)
                .ok()
                .and_then(|number| model.program.rewards.get(number.checked_sub(1)?)),
            None => model.program.rewards.first(),
        };
        let missing = || {
            name.map_or(Error::Invalid("the model has no rewards".into()), |name| {
                name.place.error("the model has no such rewards")
            })
        };
        let item = |item: &crate::program::Reward| {
            let action = item
                .action
                .as_ref()
                .map(|name| {
                    model
                        .actions
                        .iter()
                        .position(|own| own == name)
                        .ok_or_else(|| item.guard.place.error("no command has this reward's action"))
                })
                .transpose()?;
            Ok((
                action,
                compiler.typed(&item.guard, Type::Bool)?,
                Quantity::new(compiler.typed(&item.value, Type::Real)?),
                item.value.place.clone(),
            ))
        };
        let items: Vec<_> = structure
            .ok_or_else(missing)?
            .1
            .iter()
            .filter(|item| with_moves || item.action.is_none())
            .map(item)
            .collect::<Result<_>>()?;
        let has_moves = items.iter().any(|item| item.0.is_some());
        let earned = |mover: &mut Mover<E>, state: usize| {
            let frame = Frame::at(space.table.get(state), state);
            let mut gains = E::ZERO;
            let mut losses = E::ZERO;
            if has_moves {
                mover.enable(&frame)?;
            }
            for (action, guard, value, place) in &items {
                if (action.is_none() || mover.choices(*action) > 0) && guard.holds(&frame) {
                    let mut value = E::of(value, &frame);
                    if action.is_some() {
                        value = value * E::whole(mover.choices(*action)) / E::whole(mover.choices(None));
                    }
                    if value < E::ZERO {
                        losses += value.size();
                    } else {
                        gains += value;
                    }
                }
                model.check(&frame, place)?;
            }
            Ok((gains, losses))
        };
        let (gains, losses): (Vec<E>, Vec<E>) = (0..space.table.len())
            .into_par_iter()
            .with_min_len(1 << 12)
            .map_init(|| Mover::new(model), earned)
            .collect::<Result<_>>()?;
        let combined = |combine: fn(E, E) -> E| {
            let values: Vec<E> = gains.iter().zip(&losses).map(|(a, b)| combine(a.clone(), b.clone())).collect();
            Figures::new(self.chain.states(), move |state| values[state].to_number())
        };
        let may_cancel = !E::EXACT && !losses.iter().all(E::is_zero) && !gains.iter().all(E::is_zero);
        Ok(Measured { figures: combined(E::sub), sizes: may_cancel.then(|| combined(E::add)) })
    }
}
