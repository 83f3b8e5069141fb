//! Answering properties, from the inside out. Each operator gives a value for every state.

use std::cell::Cell;

use kemeny::{Accuracy, Chain, Error, Figures, Fraction, Hitting, Number, Passage, Result, Scalar, Settings, Wide};
use rayon::prelude::*;

use crate::build::Space;
use crate::compile::{Compiler, Typed};
use crate::expression::{Expression, Kind};
use crate::model::Model;
use crate::moves::Mover;
use crate::node::{Frame, Node, Real, Type};
use crate::property::{Earning, Measure, Path, Query};
use crate::text::Place;

/// A figure this close to a threshold is found again in fractions.
const CLOSE: f64 = 1e-11;

/// From [`Model::check`].
pub struct Checked {
    /// The chain that was built.
    pub chain: Chain,
    /// One for each property.
    pub results: Vec<Found>,
    /// What the user should know of the model.
    pub notices: Vec<String>,
}

/// One property's result.
#[derive(Debug, Clone)]
pub struct Found {
    /// Its name, or else its text.
    pub name: String,
    /// Its value in the initial states.
    pub value: Verdict,
    /// How that was computed.
    pub accuracy: Accuracy,
}

/// A value in the initial states.
#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    /// Whether it holds in them all.
    Holds(bool),
    /// The figure that they share.
    Figure(Number),
    /// The least and the greatest.
    Range(Number, Number),
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Holds(holds) => holds.fmt(f),
            Self::Figure(figure) => figure.fmt(f),
            Self::Range(least, most) => write!(f, "{least} to {most}"),
        }
    }
}

impl Model {
    /// Builds the model and answers its properties. A threshold that rounding could decide is settled in fractions.
    pub fn check(&self, exact: bool, settings: &Settings) -> Result<Checked> {
        let ((built, space), mut in_fractions, mut results) = (self.explore(exact, settings)?, None, Vec::new());
        for (name, property) in &self.0.program.properties {
            let first = if exact {
                Checker::<Fraction>::answer(&built.chain, &space, property)
            } else {
                Checker::<f64>::answer(&built.chain, &space, property)
            }?;
            let too_close = |error| {
                if error == Error::Cancelled {
                    error
                } else {
                    Error::Limit(format!(
                        "{name} is within rounding of its threshold, and fractions could not settle it: {error}"
                    ))
                }
            };
            let (value, accuracy) = match first {
                Some(answer) => answer,
                None => {
                    let (built, space) =
                        in_fractions.take().map_or_else(|| self.explore(true, settings), Ok).map_err(too_close)?;
                    let answer = Checker::<Fraction>::answer(&built.chain, &space, property).map_err(too_close)?;
                    in_fractions = Some((built, space));
                    answer.expect("fractions leave no doubt")
                }
            };
            results.push(Found { name: name.clone(), value, accuracy });
        }
        Ok(Checked { chain: built.chain, results, notices: built.notices })
    }
}

struct Checker<'a, E> {
    chain: &'a Chain,
    space: &'a Space,
    /// The error of iteration so far.
    bound: Cell<f64>,
    is_in_doubt: Cell<bool>,
    /// The place of an operator whose value matters only in the initial states.
    outermost: usize,
    arithmetic: std::marker::PhantomData<E>,
}

fn states(holds: impl Iterator<Item = bool>) -> Vec<usize> {
    holds.enumerate().filter(|(_, holds)| *holds).map(|(state, _)| state).collect()
}

fn order(a: &Number, b: &Number) -> std::cmp::Ordering {
    let key = |number: &Number| (number.to_wide().is_none(), number.to_wide());
    match (a, b) {
        (Number::Exact(a), Number::Exact(b)) => a.cmp(b),
        _ => key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal),
    }
}

impl<E: Real> Checker<'_, E> {
    /// Nothing if a threshold is in doubt.
    fn answer(chain: &Chain, space: &Space, property: &Expression) -> Result<Option<(Verdict, Accuracy)>> {
        let outermost = if matches!(property.kind, Kind::Query(_)) { property.place.offset } else { usize::MAX };
        let checker = Checker::<E> {
            chain,
            space,
            bound: Cell::new(0.0),
            is_in_doubt: Cell::new(false),
            outermost,
            arithmetic: Default::default(),
        };
        let (queries, mut compiler) = (
            |compiler: &Compiler, query: &Query, place: &Place| checker.query(compiler, query, place),
            Compiler::new(&space.model.0.program, &space.names),
        );
        compiler.queries = Some(&queries);
        let (subject, over) = match &property.kind {
            Kind::Query(query)
                if let Query::Filter(operation, subject, over) = &**query
                    && operation == "range" =>
            {
                (subject, checker.over(&compiler, over)?)
            }
            _ => (property, (0..space.initial).collect()),
        };
        let typed = compiler.any(subject)?;
        let (is_condition, values) = (typed.1 == Type::Bool, checker.figures(typed, &subject.place)?);
        let values = || over.iter().map(|&state| values.get(state));
        let verdict = match (values().min_by(order), values().max_by(order)) {
            (Some(least), _) if is_condition => Verdict::Holds(!least.is_zero()),
            (Some(least), Some(most)) if least != most => Verdict::Range(least, most),
            (least, _) => Verdict::Figure(least.unwrap_or(Number::Undefined)),
        };
        let accuracy = match checker.bound.get() {
            _ if E::EXACT => Accuracy::Exact,
            0.0 => Accuracy::Elimination,
            bound => Accuracy::Iteration { bound },
        };
        Ok((!checker.is_in_doubt.get()).then_some((verdict, accuracy)))
    }

    fn figures(&self, (node, kind): Typed, place: &Place) -> Result<Figures> {
        let values: Vec<E> = match (&node, kind) {
            (Node::Figures(figures), _) => return Ok(figures.clone()),
            (_, Type::Real) => self.space.map(place, |frame| node.real(frame))?,
            _ => self.space.map(place, |frame| E::whole(node.whole::<E>(frame)))?,
        };
        Ok(Figures::new(self.chain.states(), move |state| values[state].to_number()))
    }

    fn holds(&self, compiler: &Compiler, condition: &Expression) -> Result<Vec<bool>> {
        let node = compiler.typed(condition, Type::Bool)?;
        self.space.map(&condition.place, |frame| node.holds::<E>(frame))
    }

    fn over(&self, compiler: &Compiler, condition: &Option<Expression>) -> Result<Vec<usize>> {
        condition.as_ref().map_or(Ok((0..self.chain.size()).collect()), |condition| {
            Ok(states(self.holds(compiler, condition)?.into_iter()))
        })
    }

    fn indicator(&self, holds: Vec<bool>) -> Figures {
        Figures::new(self.chain.states(), move |state| E::whole(holds[state].into()).to_number())
    }

    fn noted(&self, (figures, accuracy): (Figures, Accuracy)) -> Figures {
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
        Ok(self.noted((figure(&hitting)?, hitting.accuracy())))
    }

    fn query(&self, compiler: &Compiler, query: &Query, place: &Place) -> Result<Typed> {
        let (measure, threshold) = match query {
            Query::Filter(operation, subject, over) => {
                return self.filter(operation, compiler.any(subject)?, self.over(compiler, over)?, place);
            }
            Query::Measure(measure, None) => {
                return Ok((Node::Figures(self.measure(compiler, measure, false)?), Type::Real));
            }
            Query::Measure(measure, Some(threshold)) => (&**measure, threshold),
        };
        let (mut is_above, is_strict) = (threshold.0.starts_with('>'), threshold.0.len() == 1);
        let level = match compiler.constant(&threshold.1, Type::Real)? {
            Node::Real(float, exact) => {
                exact.map(|exact| (*exact).clone()).or_else(|| Fraction::from_number(&float.into()))
            }
            _ => None,
        };
        let is_chance = matches!(measure, Measure::Probability(_) | Measure::LongRun(_));
        let mut level = level
            .filter(|level| !is_chance || (Fraction::ZERO..=Fraction::ONE).contains(level))
            .ok_or_else(|| threshold.1.place.error("a threshold is finite, and for a probability from 0 to 1"))?;
        // Near 1 the opposite event is measured, which keeps its digits and is exactly 0 where the graph says so.
        let is_opposite = is_chance && Scalar::to_f64(&level) > 0.5;
        if is_opposite {
            (level, is_above) = (Fraction::ONE - level, !is_above);
        }
        let (figures, level) = (self.measure(compiler, measure, is_opposite)?, Number::from(level));
        let (wide, error) = (level.to_wide().unwrap_or(Wide::ZERO), Wide::from(CLOSE.max(2.0 * self.bound.get())));
        let is_close =
            |state| figures.get(state).to_wide().is_some_and(|figure| (figure - wide).abs() < error * wide.abs());
        let mattering = if place.offset == self.outermost { self.space.initial } else { figures.len() };
        self.is_in_doubt.update(|is_in_doubt| is_in_doubt || (!E::EXACT && (0..mattering).any(is_close)));
        let holds = |state| match order(&figures.get(state), &level) {
            std::cmp::Ordering::Equal => !is_strict,
            other => other.is_gt() == is_above,
        };
        Ok((Node::Holds((0..figures.len()).map(holds).collect()), Type::Bool))
    }

    fn steps(compiler: &Compiler, bound: &Expression, added: i64) -> Result<u64> {
        compiler
            .whole(bound, Type::Whole)?
            .saturating_add(added)
            .try_into()
            .map_err(|_| bound.place.error("this bound allows no number of steps"))
    }

    /// With `is_opposite`, the chance of the opposite event.
    fn measure(&self, compiler: &Compiler, measure: &Measure, is_opposite: bool) -> Result<Figures> {
        let target = |condition| Ok::<_, Error>(states(self.holds(compiler, condition)?.into_iter()));
        let (structure, earning) = match measure {
            Measure::Probability(path) => return self.probability(compiler, path, is_opposite),
            Measure::LongRun(condition) => {
                let inside = self.indicator(
                    self.holds(compiler, condition)?.into_iter().map(|holds| holds != is_opposite).collect(),
                );
                return Ok(self.noted(self.chain.long_run_average(&inside)?));
            }
            Measure::Time(condition) => {
                return self.hit(target(condition)?, Vec::new(), Hitting::mean, Number::Infinite);
            }
            Measure::Reward(structure, earning) => (structure, earning),
        };
        let rewards = self.rewards(compiler, structure.as_ref(), !matches!(earning, Earning::At(_)))?;
        let zero = self.indicator(vec![false; self.chain.size()]);
        match earning {
            Earning::Until(condition) => self.hit(
                target(condition)?,
                Vec::new(),
                |hitting| hitting.reward(&rewards.to_numbers()),
                Number::Infinite,
            ),
            Earning::Total(Some(steps)) => {
                self.chain.look_ahead(&zero, Some(&rewards), Self::steps(compiler, steps, 0)?, &[])
            }
            Earning::Total(None) => Ok(self.noted(self.chain.total_reward(&rewards)?)),
            Earning::At(steps) => self.chain.look_ahead(&rewards, None, Self::steps(compiler, steps, 0)?, &[]),
            Earning::LongRun => Ok(self.noted(self.chain.long_run_average(&rewards)?)),
        }
    }

    /// Every operator but X is an until, or the opposite of one.
    fn probability(&self, compiler: &Compiler, path: &Path, is_opposite: bool) -> Result<Figures> {
        let (right, size) = (self.holds(compiler, &path.right)?, self.chain.size());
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
        let (earliest, goal) = (steps(&path.earliest)?.unwrap_or(0), states(is_goal.iter().copied()));
        let (lost, missed) =
            (states((0..size).map(|state| !goes_on[state] && !is_goal[state])), E::whole(misses.into()).to_number());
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
    fn rewards(&self, compiler: &Compiler, name: Option<&Expression>, with_moves: bool) -> Result<Figures> {
        let (space, model) = (self.space, &self.space.model.0);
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
                compiler.typed(&item.value, Type::Real)?,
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
            let (frame, mut total) = (Frame::at(space.table.get(state), state), E::ZERO);
            if has_moves {
                mover.enable(&frame)?;
            }
            let choices = |action: Option<usize>| {
                mover
                    .actions
                    .iter()
                    .filter(|own| action.is_none_or(|action| action == own.0))
                    .map(|own| own.2 as i64)
                    .sum::<i64>()
            };
            for (action, guard, value, place) in &items {
                if (action.is_none() || choices(*action) > 0) && guard.holds::<E>(&frame) {
                    let value: E = value.real(&frame);
                    total += if action.is_some() {
                        value * E::whole(choices(*action)) / E::whole(choices(None))
                    } else {
                        value
                    };
                }
                model.check(&frame, place)?;
            }
            Ok(total)
        };
        let values: Vec<E> = (0..space.table.len())
            .into_par_iter()
            .with_min_len(1 << 12)
            .map_init(|| Mover::new(model), earned)
            .collect::<Result<_>>()?;
        Ok(Figures::new(self.chain.states(), move |state| values[state].to_number()))
    }

    fn filter(&self, operation: &str, subject: Typed, over: Vec<usize>, place: &Place) -> Result<Typed> {
        let (kind, figures) = (subject.1, self.figures(subject.clone(), place)?);
        let values = || over.iter().map(|&state| figures.get(state));
        let count = || values().filter(|value| !value.is_zero()).count();
        let total = |divisor: usize| {
            values()
                .map(|value| E::Value::from_number(&value))
                .collect::<Option<Vec<_>>>()
                .map_or(Number::Infinite, |all| (E::Value::sum(all) / Scalar::from_count(divisor as u64)).to_number())
        };
        let found = match (operation, kind == Type::Bool) {
            ("print" | "printall", _) => return Ok(subject),
            ("count", true) => return Ok((Node::Whole(count() as i64), Type::Whole)),
            ("forall" | "&", true) => return Ok((Node::Whole((count() == over.len()).into()), Type::Bool)),
            ("exists" | "|", true) => return Ok((Node::Whole((count() > 0).into()), Type::Bool)),
            ("state", _) if over.len() != 1 => {
                return Err(place.error(format!("this filter needs one state, and {} satisfy it", over.len())));
            }
            ("first" | "state", _) => over
                .iter()
                .min_by_key(|&&state| {
                    self.space
                        .model
                        .0
                        .variables
                        .iter()
                        .map(|variable| variable.slot.get(self.space.table.get(state)))
                        .collect::<Vec<_>>()
                })
                .map(|&state| figures.get(state)),
            ("min" | "argmin", false) => values().min_by(order),
            ("max" | "argmax", false) => values().max_by(order),
            ("sum" | "+", false) => Some(total(1)),
            ("avg", false) => (!over.is_empty()).then(|| total(over.len())),
            _ => return Err(place.error(format!("there is no filter '{operation}' for such a property here"))),
        };
        let found = found.ok_or_else(|| place.error("no state satisfies this filter"))?;
        if operation.starts_with("arg") {
            let mut holds = vec![false; figures.len()];
            let is_tie = |figure: Number| {
                figure == found
                    || (!E::EXACT && (figure.to_f64() / found.to_f64() - 1.0).abs() < CLOSE.max(2.0 * self.bound.get()))
            };
            over.iter().for_each(|&state| holds[state] = is_tie(figures.get(state)));
            self.is_in_doubt
                .update(|is_in_doubt| is_in_doubt || (!E::EXACT && holds.iter().filter(|&&holds| holds).count() > 1));
            return Ok((Node::Holds(holds.into()), Type::Bool));
        }
        Ok(if kind == Type::Real || operation == "avg" {
            (Node::Figures(Figures::new(self.chain.states(), move |_| found.clone())), Type::Real)
        } else {
            (Node::Whole(found.to_f64() as i64), kind)
        })
    }
}
