//! Answering properties, from the inside out. Each operator gives a value for every state.

mod doubt;
mod filter;
mod measure;

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use kemeny::{Accuracy, Chain, Error, Fraction, Number, Result, Scalar, Settings, Wide};

use crate::build::Space;
use crate::compile::{Compiler, Typed};
use crate::expression::{Expression, Kind};
use crate::model::Model;
use crate::node::{Frame, Node, Real, Type};
use crate::property::{Measure, Query};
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

impl Verdict {
    fn rounded(self) -> Self {
        match self {
            Self::Holds(_) => self,
            Self::Figure(figure) => Self::Figure(figure.into_float()),
            Self::Range(least, most) => Self::Range(least.into_float(), most.into_float()),
        }
    }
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
            let too_close = |error: Error| {
                if error == Error::Cancelled {
                    error
                } else {
                    let reason = error
                        .to_string()
                        .replace("leave out --exact", "ask for a rare event itself, not for 1 less its opposite");
                    Error::Limit(format!("rounding could change {name}, and fractions could not settle it: {reason}"))
                }
            };
            let (value, accuracy) = match first {
                Some(answer) => answer,
                None => {
                    let (built, space) =
                        in_fractions.take().map_or_else(|| self.explore(true, settings), Ok).map_err(too_close)?;
                    let answer = Checker::<Fraction>::answer(&built.chain, &space, property).map_err(too_close)?;
                    in_fractions = Some((built, space));
                    let (value, accuracy) = answer.expect("fractions leave no doubt");
                    (value.rounded(), accuracy)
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
    /// Rewards of both signs may cancel, which leaves no relative error to judge a threshold by.
    has_losses: AtomicBool,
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
        let outermost = if matches!(&property.kind, Kind::Query(query) if matches!(**query, Query::Measure(..))) {
            property.place.offset
        } else {
            usize::MAX
        };
        let checker = Checker::<E> {
            chain,
            space,
            bound: Cell::new(0.0),
            is_in_doubt: Cell::new(false),
            has_losses: false.into(),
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
        let (is_condition, values) = (typed.1 == Type::Bool, checker.values(&typed, &over, &subject.place)?);
        let values = || values.iter().cloned();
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

    /// The relative error of the figures so far.
    fn error(&self) -> f64 {
        CLOSE.max(2.0 * self.bound.get())
    }

    /// Asks for fractions if the test holds.
    fn doubt(&self, test: impl FnOnce() -> bool) {
        self.is_in_doubt.update(|is_in_doubt| is_in_doubt || (!E::EXACT && test()));
    }

    fn frame(&self, state: usize) -> Frame<'_> {
        Frame::at(self.space.table.get(state), state)
    }

    fn values(&self, (node, kind): &Typed, over: &[usize], place: &Place) -> Result<Vec<Number>> {
        if let Node::Figures(figures) = node {
            return Ok(over.iter().map(|&state| figures.get(state)).collect());
        }
        let (model, has_figures) = (&self.space.model.0, doubt::has_figures(node));
        let value = |&state: &usize| {
            let frame = self.frame(state);
            let value: E = if *kind == Type::Real { node.real(&frame) } else { E::whole(node.whole::<E>(&frame)) };
            model.check(&frame, place)?;
            if !E::EXACT && (value.to_f64().is_nan() || value.to_f64() == f64::NEG_INFINITY) {
                return Err(model.fault(&frame, place, &format!("this is {}", value.to_f64())));
            }
            let is_blurred = || *kind == Type::Real && doubt::is_blurred(node, &frame);
            self.doubt(|| has_figures && (is_blurred() || doubt::could_turn(node, &frame, self.error())));
            Ok(value.to_number())
        };
        over.iter().map(value).collect()
    }

    fn holds(&self, compiler: &Compiler, condition: &Expression) -> Result<Vec<bool>> {
        let node = compiler.typed(condition, Type::Bool)?;
        let could_turn = |state| doubt::could_turn(&node, &self.frame(state), self.error());
        self.doubt(|| doubt::has_figures(&node) && (0..self.chain.size()).any(could_turn));
        self.space.map(&condition.place, |frame| node.holds::<E>(frame))
    }

    fn over(&self, compiler: &Compiler, condition: &Option<Expression>) -> Result<Vec<usize>> {
        condition.as_ref().map_or(Ok((0..self.chain.size()).collect()), |condition| {
            Ok(states(self.holds(compiler, condition)?.into_iter()))
        })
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
        let (wide, error) = (level.to_wide().unwrap_or(Wide::ZERO), Wide::from(self.error()));
        let is_close =
            |state| figures.get(state).to_wide().is_some_and(|figure| (figure - wide).abs() < error * wide.abs());
        let mattering = if place.offset == self.outermost { self.space.initial } else { figures.len() };
        self.doubt(|| self.has_losses.load(Relaxed) || (0..mattering).any(is_close));
        let holds = |state| match order(&figures.get(state), &level) {
            std::cmp::Ordering::Equal => !is_strict,
            other => other.is_gt() == is_above,
        };
        Ok((Node::Holds((0..figures.len()).map(holds).collect()), Type::Bool))
    }
}
