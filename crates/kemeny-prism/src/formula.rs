//! An expression on its own.

use foldhash::HashMap;
use kemeny::models::StepChances;
use kemeny::processes::Ratio;
use kemeny::{Error, Fraction, Result, Scalar};

use crate::arithmetic::{Function, Interval, Operator, Precision};
use crate::compile::Compiler;
use crate::evaluate::{Frame, UNDERFLOW, UNSETTLED};
use crate::expression;
use crate::node::{Node, Slot, Type};
use crate::program::Program;
use crate::text::Text;
use crate::tokens::Dialect;

/// A chance of staying further than this from 0 loses no digits to subtraction.
const CLEAR_STAY: f64 = 0.1;

/// A formula in the PRISM language, which also has `pi`, `e`, `abs`, `exp`, `ln`, `sqrt`, `sin`, `cos`, `tan` and `atan`.
#[derive(Debug, Clone)]
pub struct Formula(pub(crate) Node);

impl Formula {
    fn new(text: &str, variables: impl Iterator<Item = (String, (Node, Type))>) -> Result<Self> {
        let e = Interval::whole(1).call(Function::Exp, Precision::FINE);
        let constants =
            [("pi", Interval::pi()), ("e", e)].map(|(name, value)| (name.to_owned(), (Node::real(value), Type::Real)));
        let program = Program::default();
        let names: HashMap<_, _> = constants.into_iter().chain(variables).collect();
        let mut compiler = Compiler::new(&program, &names);
        let parsed = expression::parse(&Text::new("the formula", text.replace("**", "^")), Dialect::Formula)?;
        compiler.is_formula = true;
        compiler.typed(&parsed, Type::Real).map(Self)
    }

    /// Parses a formula in the whole number `k`.
    pub fn in_k(text: &str) -> Result<Self> {
        Self::new(
            text,
            [("k".into(), (Node::Variable(Slot { word: 0, shift: 0, mask: u64::MAX, low: 0 }), Type::Whole))]
                .into_iter(),
        )
    }

    /// Parses a formula in these real variables.
    pub fn in_reals(text: &str, names: &[String]) -> Result<Self> {
        Self::new(text, Self::arguments(names)?)
    }

    /// A formula in these real variables, which may also be a condition such as `x > 1`: 1 if it holds and 0 if not.
    pub fn figure(text: &str, names: &[String]) -> Result<Self> {
        Self::in_reals(text, names).or_else(|error| Self::in_reals(&format!("({text}) ? 1 : 0"), names).or(Err(error)))
    }

    fn arguments(names: &[String]) -> Result<impl Iterator<Item = (String, (Node, Type))>> {
        if let Some(index) = (0..names.len()).find(|&index| names[..index].contains(&names[index])) {
            return Err(Error::Invalid(format!("the variable {} is given twice", names[index])));
        }
        Ok(names.iter().enumerate().map(|(index, name)| (name.clone(), (Node::Argument(index), Type::Real))))
    }

    /// Its value at k. One that is not rational is an error if `exact`, and otherwise has a double's digits.
    pub fn at(&self, k: usize, exact: bool) -> Result<Fraction> {
        let state = [k as u64];
        let frame = Frame::at(&state, 0);
        let value = self.0.fraction(&frame);
        let Some(fault) = frame.fault.take() else { return Ok(value) };
        if exact {
            return Err(Error::Invalid(format!("at k = {k}, {fault}")));
        }
        let double = self.0.double(&frame);
        match (frame.fault.get(), Fraction::from_number(&double.into())) {
            (None, Some(value)) => Ok(value),
            (Some(UNDERFLOW), _) => {
                Err(Error::Limit(format!("at k = {k}, the formula is below the range of floating point")))
            }
            (Some(UNSETTLED), _) => Err(Error::Limit(format!("at k = {k}, {UNSETTLED}"))),
            _ => Err(Error::Invalid(format!("at k = {k}, the formula has no finite value"))),
        }
    }

    /// The formula as a ratio of polynomials in k, if it is written as one.
    pub fn ratio(&self) -> Option<Ratio> {
        fn of(node: &Node) -> Option<Ratio> {
            match node {
                Node::Whole(value) => Some(Ratio::constant((*value).into())),
                Node::Real(_, value) if let Interval::Exact(value) = &**value => Some(Ratio::constant(value.clone())),
                Node::Variable(_) => Some(Ratio::k()),
                Node::Widen(inner) => of(inner),
                Node::Run(first, rest) => {
                    rest.iter().try_fold(of(first)?, |left, (operator, right)| match (operator, right) {
                        (Operator::Add, _) => left.plus(&of(right)?, 1),
                        (Operator::Subtract, _) => left.plus(&of(right)?, -1),
                        (Operator::Multiply, _) => left.times(&of(right)?, 1),
                        (Operator::Divide, _) => left.times(&of(right)?, -1),
                        (Operator::Power, Node::Real(power, _)) if power.error == 0.0 && power.value.fract() == 0.0 => {
                            Ratio::constant(Fraction::ONE).times(&left, power.value as i32)
                        }
                        _ => None,
                    })
                }
                _ => None,
            }
        }
        of(&self.0)
    }

    /// Its values at many points, given each variable's. A fault gives NaN.
    pub fn on(&self, columns: &[Vec<f64>]) -> Vec<f64> {
        crate::columns::values(&self.0, columns)
    }
}

/// The chances of a step up and down at k, each 0 without a formula, such that what they leave for staying is accurate
/// too. If irrational chances leave less than the least double, they leave nothing.
pub fn step_chances(up: Option<&Formula>, down: Option<&Formula>, k: usize, exact: bool) -> Result<StepChances> {
    let at = |formula: Option<&Formula>| formula.map_or(Ok(Fraction::ZERO), |formula| formula.at(k, exact));
    let rise = at(up)?;
    let fall = at(down)?;
    let formulas = || up.into_iter().chain(down);
    let is_rational = || formulas().all(|formula| formula.at(k, true).is_ok());
    if exact || (1.0 - Scalar::to_f64(&rise) - Scalar::to_f64(&fall)).abs() > CLEAR_STAY || is_rational() {
        return Ok(StepChances { up: rise, down: fall });
    }
    let steps = formulas().map(|formula| (Operator::Subtract, formula.0.clone())).collect();
    let rest = Node::Run(Box::new(Node::exact(Fraction::ONE)), steps);
    // What is too small for a double, or cannot be told from 0, is evaluated as 0.
    let stay = Fraction::from_number(&rest.double(&Frame::at(&[k as u64], 0)).into()).unwrap_or_default();
    // The larger chance takes up the difference, which is beyond its own digits.
    let moving = Fraction::ONE - stay;
    Ok(if rise > fall {
        StepChances { up: moving - &fall, down: fall }
    } else {
        StepChances { down: moving - &rise, up: rise }
    })
}

/// A birth-and-death chain from formulas in k for its chances of a step up and down.
pub fn birth_death(up: &str, down: &str, exact: bool) -> Result<kemeny::processes::BirthDeath> {
    let up = Formula::in_k(up)?;
    let down = Formula::in_k(down)?;
    let ratios = up.ratio().zip(down.ratio());
    kemeny::processes::BirthDeath::new(move |k| up.at(k, exact), move |k| down.at(k, exact), ratios)
}
