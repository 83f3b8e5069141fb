//! An expression on its own.

use foldhash::HashMap;
use kemeny::processes::Ratio;
use kemeny::{Error, Fraction, Result, Scalar};

use crate::compile::Compiler;
use crate::expression;
use crate::node::{Frame, Node, Operator, Slot, Type};
use crate::program::Program;
use crate::text::Text;
use crate::tokens::Dialect;

/// A formula in the PRISM language, which also has `pi`, `e`, `abs`, `exp`, `ln`, `sqrt`, `sin`, `cos`, `tan` and `atan`.
#[derive(Debug, Clone)]
pub struct Formula(Node);

/// Whether some part came out as zero, or nearly, only for want of range.
fn underflows(node: &Node, frame: &Frame) -> bool {
    let is_tiny = |node: &Node| node.real::<f64>(frame).abs() < f64::MIN_POSITIVE;
    let is_lost = match node {
        Node::Real(_, None) => is_tiny(node),
        Node::Function(_, inner) => is_tiny(node) && inner.real::<f64>(frame) < -700.0,
        Node::Run(_, rest) => {
            let scales = |operator| matches!(operator, Operator::Multiply | Operator::Divide | Operator::Power);
            is_tiny(node) && rest.iter().all(|part| scales(part.0)) && !node.children().into_iter().any(is_tiny)
        }
        _ => false,
    };
    is_lost || node.children().into_iter().any(|child| underflows(child, frame))
}

impl Formula {
    fn new(text: &str, variables: impl Iterator<Item = (String, (Node, Type))>) -> Result<Self> {
        let constants = [("pi", std::f64::consts::PI), ("e", std::f64::consts::E)]
            .map(|(name, value)| (name.to_owned(), (Node::Real(value, None), Type::Real)));
        let (program, names): (_, HashMap<_, _>) =
            (Program::default(), constants.into_iter().chain(variables).collect());
        let (mut compiler, parsed) = (
            Compiler::new(&program, &names),
            expression::parse(&Text::new("the formula", text.replace("**", "^")), Dialect::Formula)?,
        );
        compiler.has_real_powers = true;
        compiler.typed(&parsed, Type::Real).map(Self)
    }

    /// In the whole number `k`.
    pub fn in_k(text: &str) -> Result<Self> {
        Self::new(
            text,
            [("k".into(), (Node::Variable(Slot { word: 0, shift: 0, mask: u64::MAX, low: 0 }), Type::Whole))]
                .into_iter(),
        )
    }

    /// In these real variables.
    pub fn in_reals(text: &str, names: &[String]) -> Result<Self> {
        if let Some(rank) = (0..names.len()).find(|&rank| names[..rank].contains(&names[rank])) {
            return Err(Error::Invalid(format!("the variable {} is given twice", names[rank])));
        }
        Self::new(text, names.iter().enumerate().map(|(rank, name)| (name.clone(), (Node::Argument(rank), Type::Real))))
    }

    /// Its value at k. One that is not rational is an error if `exact`, and otherwise the nearest double.
    pub fn at(&self, k: usize, exact: bool) -> Result<Fraction> {
        let state = [k as u64];
        let frame = Frame::at(&state, 0);
        let value = self.0.real(&frame);
        let Some(fault) = frame.fault.take() else { return Ok(value) };
        let float = self.0.real::<f64>(&frame);
        if !exact && float.abs() < f64::MIN_POSITIVE && underflows(&self.0, &frame) {
            return Err(Error::Limit(format!("at k = {k}, the formula is below the range of floating point")));
        }
        let float = Fraction::from_number(&float.into()).filter(|_| !exact && frame.fault.get().is_none());
        float.ok_or_else(|| {
            Error::Invalid(format!("at k = {k}, {}", if exact { fault } else { "the formula has no finite value" }))
        })
    }

    /// The formula as a ratio of polynomials in k, if it is written as one.
    pub fn ratio(&self) -> Option<Ratio> {
        fn of(node: &Node) -> Option<Ratio> {
            match node {
                Node::Whole(value) => Some(Ratio::constant((*value).into())),
                Node::Real(_, exact) => Some(Ratio::constant((**exact.as_ref()?).clone())),
                Node::Variable(_) => Some(Ratio::k()),
                Node::Widen(inner) => of(inner),
                Node::Run(first, rest) => {
                    rest.iter().try_fold(of(first)?, |left, (operator, right)| match (operator, right) {
                        (Operator::Add, _) => left.plus(&of(right)?, 1),
                        (Operator::Subtract, _) => left.plus(&of(right)?, -1),
                        (Operator::Multiply, _) => left.times(&of(right)?, 1),
                        (Operator::Divide, _) => left.times(&of(right)?, -1),
                        (Operator::Power, Node::Real(power, _)) if power.fract() == 0.0 => {
                            Ratio::constant(Fraction::ONE).times(&left, *power as i32)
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
        fn each(values: &mut [f64], others: &[f64], operator: Operator) {
            macro_rules! loops {
                ($($own:ident),*) => {
                    match operator {
                        $(Operator::$own => values.iter_mut().zip(others).for_each(|(a, &b)| *a = Operator::$own.on_reals(*a, b).unwrap_or(f64::NAN)),)*
                    }
                };
            }
            loops!(Add, Subtract, Multiply, Divide, Power, Modulo, Min, Max, Log);
        }
        fn of(node: &Node, columns: &[Vec<f64>]) -> Vec<f64> {
            match node {
                Node::Real(value, _) => vec![*value; columns[0].len()],
                Node::Argument(rank) => columns[*rank].clone(),
                Node::Function(function, inner) => of(inner, columns).into_iter().map(function).collect(),
                Node::Run(first, rest) => rest.iter().fold(of(first, columns), |mut values, (operator, next)| {
                    each(&mut values, &of(next, columns), *operator);
                    values
                }),
                _ => {
                    let mut point = vec![0.0; columns.len()];
                    let at = |row: usize| {
                        point.iter_mut().zip(columns).for_each(|(value, column)| *value = column[row]);
                        let frame = Frame { arguments: &point, ..Frame::default() };
                        Some(node.real::<f64>(&frame)).filter(|_| frame.fault.get().is_none()).unwrap_or(f64::NAN)
                    };
                    (0..columns[0].len()).map(at).collect()
                }
            }
        }
        of(&self.0, columns)
    }
}

/// A birth-and-death chain from formulas in k for its chances of a step up and down.
pub fn birth_death(up: &str, down: &str, exact: bool) -> Result<kemeny::processes::BirthDeath> {
    let (up, down) = (Formula::in_k(up)?, Formula::in_k(down)?);
    let ratios = up.ratio().zip(down.ratio());
    kemeny::processes::BirthDeath::new(move |k| up.at(k, exact), move |k| down.at(k, exact), ratios)
}
