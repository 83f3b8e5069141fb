//! Answering properties, from the inside out. Each operator gives a value for every state.
//!
//! The logic is PCTL (Hansson and Jonsson, 1994), with the rewards and filters of PRISM (Kwiatkowska, Norman and
//! Parker, 2011).

mod filter;
mod measure;

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use kemeny::{Accuracy, Chain, Error, Fraction, Number, Result, Scalar, Settings, States, Wide};

use self::measure::Measured;
use crate::build::Space;
use crate::compile::{Compiler, Typed};
use crate::evaluate::{ASK_FOR_RARE_EVENT, Frame, MAX_LOSS, UNSETTLED, Value};
use crate::expression::{Expression, Kind};
use crate::model::Model;
use crate::node::{Node, Type};
use crate::property::{Measure, Query};
use crate::quantity::Real;
use crate::text::Place;

/// A figure this close to a threshold is found again in fractions.
const CLOSE: f64 = 1e-11;

/// A model's chain and the results of its properties, as [`Model::check`] finds them.
#[derive(Debug)]
pub struct Checked {
    /// The chain that was built.
    pub chain: Chain,
    /// The result of each property, in order.
    pub results: Vec<Found>,
    /// What the user should know of the model.
    pub notices: Vec<String>,
}

/// One property's result.
#[derive(Debug, Clone)]
pub struct Found {
    /// The property's name, or else its text.
    pub name: String,
    /// Its value in the initial states.
    pub value: Verdict,
    /// How the value was computed.
    pub accuracy: Accuracy,
    /// What each of its `print` and `printall` filters shows, from the inside out.
    pub printed: Vec<Printed>,
}

impl Found {
    fn rounded(mut self) -> Self {
        for printed in &mut self.printed {
            printed.values = printed.values.iter().cloned().map(Number::into_float).collect();
        }
        Self { value: self.value.rounded(), ..self }
    }
}

/// The values that a filter shows.
#[derive(Debug, Clone)]
pub struct Printed {
    /// The states of the filter. `print` leaves out those whose value is 0 or false.
    pub states: States,
    /// The value in each of the filter's states.
    pub values: Vec<Number>,
    /// Whether the values are 1 for true and 0 for false.
    pub is_condition: bool,
}

/// A value in the initial states.
#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    /// Whether the property holds in every initial state.
    Holds(bool),
    /// The figure that all the initial states share.
    Figure(Number),
    /// The least and the greatest figure, where the initial states differ.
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
    ///
    /// # Errors
    /// If [`Self::build`] fails, or a property has no value. [`Error::Limit`] if rounding could change a result and
    /// fractions cannot settle it.
    pub fn check(&self, exact: bool, settings: &Settings) -> Result<Checked> {
        let (built, space) = self.explore(exact, settings)?;
        let mut in_fractions = None;
        let mut results = Vec::new();
        for (name, property) in &self.0.program.properties {
            let first = if exact {
                Checker::<Fraction>::answer(&built.chain, &space, name, property)
            } else {
                Checker::<f64>::answer(&built.chain, &space, name, property)
            }?;
            let too_close = |error| unsettled(name, error);
            let found = match first {
                Some(found) => found,
                None => {
                    let (built, space) = match in_fractions.take() {
                        Some(explored) => explored,
                        None => self.for_settling()?.explore(true, settings).map_err(too_close)?,
                    };
                    let answer =
                        Checker::<Fraction>::answer(&built.chain, &space, name, property).map_err(too_close)?;
                    in_fractions = Some((built, space));
                    answer.expect("fractions leave no doubt").rounded()
                }
            };
            results.push(found);
        }
        Ok(Checked { chain: built.chain, results, notices: built.notices })
    }
}

/// The error for a property that rounding left in doubt, given why fractions failed too.
fn unsettled(property: &str, cause: Error) -> Error {
    let reason = match cause {
        Error::Cancelled => return cause,
        Error::Fractions { reason } => format!("{reason}; {ASK_FOR_RARE_EVENT}"),
        other => other.to_string(),
    };
    Error::Limit(format!("rounding could change {property}, and fractions could not settle it: {reason}"))
}

struct Checker<'a, E> {
    chain: &'a Chain,
    space: &'a Space,
    /// The error of iteration so far.
    bound: Cell<f64>,
    is_in_doubt: Cell<bool>,
    /// The operator whose value matters only in the initial states, if there is one.
    outermost: Option<&'a Query>,
    printed: RefCell<Vec<Printed>>,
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
    /// Nothing if rounding leaves the result in doubt.
    fn answer(chain: &Chain, space: &Space, name: &str, property: &Expression) -> Result<Option<Found>> {
        let outermost = if let Kind::Query(query) = &property.kind { Some(&**query) } else { None };
        let checker = Checker::<E> {
            chain,
            space,
            bound: Cell::new(0.0),
            is_in_doubt: Cell::new(false),
            outermost,
            printed: RefCell::default(),
            arithmetic: Default::default(),
        };
        let verdict = checker.verdict(property);
        // What is in doubt may also have led to an error that fractions do not meet.
        if checker.is_in_doubt.get() && verdict != Err(Error::Cancelled) {
            return Ok(None);
        }
        let accuracy = match checker.bound.get() {
            _ if E::EXACT => Accuracy::Exact,
            0.0 => Accuracy::Elimination,
            bound => Accuracy::Iteration { bound },
        };
        Ok(Some(Found { name: name.into(), value: verdict?, accuracy, printed: checker.printed.take() }))
    }

    fn verdict(&self, property: &Expression) -> Result<Verdict> {
        let space = self.space;
        let queries = |compiler: &Compiler, query: &Query, place: &Place| self.query(compiler, query, place);
        let mut compiler = Compiler::new(&space.model.0.program, &space.names);
        compiler.queries = Some(&queries);
        let (subject, over) = match &property.kind {
            Kind::Query(query)
                if let Query::Filter(operation, subject, over) = &**query
                    && operation == "range" =>
            {
                (subject, self.over(&compiler, over)?)
            }
            _ => (property, (0..space.initial).collect()),
        };
        let typed = compiler.any(subject)?;
        let is_condition = typed.1 == Type::Bool;
        let values = self.values(&typed, &over, &subject.place)?;
        let values = || values.iter().cloned();
        Ok(match (values().min_by(order), values().max_by(order)) {
            (Some(least), _) if is_condition => Verdict::Holds(!least.is_zero()),
            (Some(least), Some(most)) if least != most => Verdict::Range(least, most),
            (least, _) => Verdict::Figure(least.unwrap_or(Number::Undefined)),
        })
    }

    /// The relative error of the figures so far.
    fn error(&self) -> f64 {
        CLOSE.max(2.0 * self.bound.get())
    }

    /// Asks for fractions if the test holds.
    fn doubt(&self, test: impl FnOnce() -> bool) {
        self.is_in_doubt.update(|is_in_doubt| is_in_doubt || (!E::EXACT && test()));
    }

    /// Evaluates in a state. What the error of computed figures leaves open sets `is_open`, and is no fault.
    fn evaluate<T>(frame: &Frame, figure_error: f64, is_open: &AtomicBool, value: impl FnOnce(&Frame) -> T) -> T {
        let own = Frame { figure_error, ..Frame::at(frame.state, frame.index) };
        let value = value(&own);
        match own.fault.get() {
            Some(UNSETTLED) if figure_error > 0.0 => is_open.store(true, Relaxed),
            fault => frame.fault.set(fault),
        }
        value
    }

    /// The relative error of the computed figures that a node reads, or 0.
    fn figure_error(&self, node: &Node) -> f64 {
        if !E::EXACT && node.contains(&|part| matches!(part, Node::Figures(_))) { self.error() } else { 0.0 }
    }

    fn number((node, kind): &Typed, frame: &Frame) -> Number {
        if *kind != Type::Real {
            return E::whole(node.whole(frame)).to_number();
        }
        if E::EXACT {
            return node.fraction(frame).into();
        }
        match node.value(frame) {
            Value::Finite(value) => Number::Float(value),
            Value::NotFinite(f64::INFINITY) => Number::Infinite,
            Value::NotFinite(f64::NEG_INFINITY) => frame.fail("this is -inf", Number::Undefined),
            Value::NotFinite(_) => frame.fail("this is NaN", Number::Undefined),
        }
    }

    fn values(&self, typed: &Typed, over: &[usize], place: &Place) -> Result<Vec<Number>> {
        let (node, kind) = typed;
        if let Node::Figures(figures) = node {
            return Ok(over.iter().map(|&state| figures.get(state)).collect());
        }
        let figure_error = self.figure_error(node);
        let bound = self.bound.get();
        let is_open = AtomicBool::new(false);
        let mut values = Vec::with_capacity(over.len());
        for &state in over {
            let frame = Frame::at(self.space.table.get(state), state);
            let value = Self::evaluate(&frame, figure_error, &is_open, |frame| Self::number(typed, frame));
            self.doubt(|| is_open.load(Relaxed));
            self.space.model.0.check(&frame, place)?;
            if bound > 0.0 && *kind == Type::Real && value.to_wide().is_some_and(|value| !value.is_zero()) {
                // Arithmetic magnifies the error of iteration too.
                let rounded = node.rounded(&frame, bound);
                self.raise_bound((rounded.error / rounded.value.abs()).min(MAX_LOSS * bound));
            }
            values.push(value);
        }
        Ok(values)
    }

    fn raise_bound(&self, least: f64) {
        self.bound.update(|bound| bound.max(least));
    }

    /// Takes account of a figure that is a sum of terms of both signs, whose sizes add up to `size`.
    fn note_cancellation(&self, figure: &Number, size: &Number, bound: f64) {
        let (Some(figure), Some(size)) = (figure.to_wide(), size.to_wide()) else { return };
        if size > figure.abs() * MAX_LOSS.into() {
            self.doubt(|| true);
        } else if !figure.is_zero() {
            self.raise_bound(bound * (size / figure.abs()).to_f64());
        }
    }

    fn holds(&self, compiler: &Compiler, condition: &Expression) -> Result<Vec<bool>> {
        let node = compiler.typed(condition, Type::Bool)?;
        let figure_error = self.figure_error(&node);
        if figure_error == 0.0 {
            return self.space.map(&condition.place, |frame| node.holds(frame));
        }
        let is_open = AtomicBool::new(false);
        let holds = |frame: &Frame| Self::evaluate(frame, figure_error, &is_open, |frame| node.holds(frame));
        let holds = self.space.map(&condition.place, holds);
        self.doubt(|| is_open.load(Relaxed));
        holds
    }

    fn over(&self, compiler: &Compiler, condition: &Option<Expression>) -> Result<Vec<usize>> {
        condition.as_ref().map_or(Ok((0..self.chain.size()).collect()), |condition| {
            Ok(states(self.holds(compiler, condition)?.into_iter()))
        })
    }

    fn query(&self, compiler: &Compiler, query: &Query, place: &Place) -> Result<Typed> {
        let is_outermost = self.outermost.is_some_and(|outermost| std::ptr::eq(outermost, query));
        let relevant = if is_outermost { self.space.initial } else { self.chain.size() };
        match query {
            Query::Filter(operation, subject, over) => {
                self.filter(operation, compiler.any(subject)?, self.over(compiler, over)?, place)
            }
            Query::Measure(measure, None) => {
                let Measured { figures, sizes } = self.measure(compiler, measure, false)?;
                if let Some(sizes) = sizes {
                    let bound = self.bound.get();
                    for state in 0..relevant {
                        self.note_cancellation(&figures.get(state), &sizes.get(state), bound);
                    }
                }
                Ok((Node::Figures(figures), Type::Real))
            }
            Query::Measure(measure, Some((sign, level))) => self.threshold(compiler, measure, sign, level, relevant),
        }
    }

    /// Whether a measure passes a threshold, which must be certain in the first `relevant` states.
    fn threshold(
        &self,
        compiler: &Compiler,
        measure: &Measure,
        sign: &str,
        threshold: &Expression,
        relevant: usize,
    ) -> Result<Typed> {
        let is_chance = matches!(measure, Measure::Probability(_) | Measure::LongRun(_));
        let ends = match compiler.constant(threshold, Type::Real)? {
            Node::Real(_, level) => level.to_fractions(),
            _ => None,
        };
        // An irrational threshold is known only to lie between two fractions.
        let [mut low, mut high] = ends
            .filter(|[low, high]| !is_chance || (*high >= Fraction::ZERO && *low <= Fraction::ONE))
            .ok_or_else(|| threshold.place.error("a threshold is finite, and for a probability from 0 to 1"))?;
        // Near 1 the opposite event is measured, which keeps its digits and is exactly 0 where the graph says so.
        let is_opposite = is_chance && Scalar::to_f64(&low) > 0.5;
        if is_opposite {
            (low, high) = (Fraction::ONE - high, Fraction::ONE - low);
        }
        let is_above = sign.starts_with('>') != is_opposite;
        let is_strict = sign.len() == 1;
        let Measured { figures, sizes } = self.measure(compiler, measure, is_opposite)?;

        let middle = Wide::from(&low);
        let width = Wide::from(&(&high - &low));
        let error = Wide::from(self.error());
        let is_close = |state| {
            let size = sizes.as_ref().and_then(|sizes| sizes.get(state).to_wide()).unwrap_or(Wide::ZERO);
            let margin = error * (middle.abs() + size) + width + width;
            figures.get(state).to_wide().is_some_and(|figure| (figure - middle).abs() < margin)
        };
        self.doubt(|| (0..relevant).any(is_close));
        let is_between =
            |state| matches!(figures.get(state), Number::Exact(figure) if low <= *figure && *figure <= high);
        if low != high && (0..relevant).any(is_between) {
            return Err(threshold.place.error(UNSETTLED));
        }
        let level = Number::from(low);
        let holds = |state| match order(&figures.get(state), &level) {
            std::cmp::Ordering::Equal => !is_strict,
            other => other.is_gt() == is_above,
        };
        Ok((Node::Holds((0..figures.len()).map(holds).collect()), Type::Bool))
    }
}
