//! A formula as a function of real variables, evaluated in doubles at many points at once.

use std::cell::Cell;

use kemeny::Result;
use kemeny::mcmc::{self, SignedLog};

use crate::Formula;
use crate::arithmetic::{Function, Operator};
use crate::evaluate::{Frame, Value};
use crate::node::Node;
use crate::terms::{branches, constant, hiding_places, operands};

/// A sum that is this much smaller than its terms has lost enough digits to be looked into.
const CANCELLED: f64 = 1e-3;
/// A value whose relative error may be above this is found again in more digits.
const MAX_NOISE: f64 = 1e-4;
/// An error below this comes from underflow, which logarithms deal with.
const UNDERFLOW_ERROR: f64 = 1e-290;

impl mcmc::Function for Formula {
    fn values(&self, columns: &[Vec<f64>]) -> Result<Vec<f64>> {
        Ok(self.on(columns))
    }

    fn logs(&self, columns: &[Vec<f64>]) -> Result<Vec<SignedLog>> {
        let has_cancelled = vec![Cell::new(false); columns[0].len()];
        let values = values_noting(&self.0, columns, &has_cancelled);
        let mut all: Vec<SignedLog> = values.iter().map(|&value| SignedLog::of(value)).collect();
        // Only the points that left the range of doubles are evaluated again, in logarithms.
        let rows: Vec<usize> = (0..values.len()).filter(|&row| !values[row].is_normal()).collect();
        if !rows.is_empty() {
            let chosen: Vec<Vec<f64>> =
                columns.iter().map(|column| rows.iter().map(|&row| column[row]).collect()).collect();
            for (row, log) in rows.into_iter().zip(logs(&self.0, &chosen)) {
                all[row] = log;
            }
        }
        // A search would take the noise of a difference such as 1/x - 1/(exp(x) - 1) for a peak.
        for row in (0..all.len()).filter(|&row| has_cancelled[row].get()) {
            let point: Vec<f64> = columns.iter().map(|column| column[row]).collect();
            if let Some(value) = in_more_digits(&self.0, &point) {
                all[row] = value;
            }
        }
        Ok(all)
    }

    fn terms(&self) -> Vec<Box<dyn mcmc::Function>> {
        hiding_places(&self.0).into_iter().map(|term| Box::new(Formula(term)) as _).collect()
    }

    fn is_event(&self) -> bool {
        let is_truth = |branch: &Node| matches!(constant(branch), Some(0.0 | 1.0));
        match &self.0 {
            Node::Choose(parts) => branches(parts).all(is_truth),
            Node::Widen(inner) => Formula(Node::clone(inner)).is_event(),
            _ => false,
        }
    }
}

/// The value at a point, if doubles cannot be trusted there and more digits settle it.
fn in_more_digits(node: &Node, point: &[f64]) -> Option<SignedLog> {
    let frame = Frame { arguments: point, ..Frame::default() };
    let rounded = node.rounded(&frame, 0.0);
    if rounded.value.is_finite() && rounded.error <= (MAX_NOISE * rounded.value.abs()).max(UNDERFLOW_ERROR) {
        return None;
    }
    match node.value(&frame) {
        Value::Finite(value) if frame.fault.get().is_none() && value.to_f64().is_normal() => {
            Some(SignedLog::of(value.to_f64()))
        }
        _ => None,
    }
}

fn has_logarithm(node: &Node) -> bool {
    match node {
        Node::Function(function, inner) => *function == Function::Ln || has_logarithm(inner),
        Node::Run(first, rest) => operands(first, rest).any(has_logarithm),
        Node::Choose(parts) => parts.iter().any(has_logarithm),
        _ => false,
    }
}

/// Applies an operator to each pair, in a loop of its own so that the compiler can vectorise it.
fn apply(values: &mut [f64], others: &[f64], operator: Operator) {
    macro_rules! loops {
        ($($own:ident),*) => {
            match operator {
                $(Operator::$own => values.iter_mut().zip(others).for_each(|(a, &b)| *a = Operator::$own.on_doubles(*a, b)),)*
            }
        };
    }
    loops!(Add, Subtract, Multiply, Divide, Power, Modulo, Min, Max, Log);
}

/// A node's values. A fault gives NaN.
pub(crate) fn values(node: &Node, columns: &[Vec<f64>]) -> Vec<f64> {
    values_noting(node, columns, &[])
}

/// A node's values, with `has_cancelled` set at each point where some sum cancels.
fn values_noting(node: &Node, columns: &[Vec<f64>], has_cancelled: &[Cell<bool>]) -> Vec<f64> {
    let values = |node: &Node, columns: &[Vec<f64>]| values_noting(node, columns, has_cancelled);
    match node {
        Node::Real(constant, _) => vec![constant.value; columns[0].len()],
        Node::Argument(index) => columns[*index].clone(),
        // The inside may be evaluated twice, which nested logarithms would make exponentially slow.
        Node::Function(Function::Ln, inner) if !has_logarithm(inner) => {
            let direct = values(inner, columns);
            if direct.iter().all(|value| value.is_normal()) {
                return direct.into_iter().map(f64::ln).collect();
            }
            // The logarithm of a sum of exponentials is finite long after they have overflowed or underflowed.
            let log = |(value, wide): (f64, SignedLog)| {
                if value.is_normal() || wide.sign < 0.0 { value.ln() } else { wide.log }
            };
            direct.into_iter().zip(logs(inner, columns)).map(log).collect()
        }
        Node::Function(function, inner) => values(inner, columns).into_iter().map(|x| function.on_double(x)).collect(),
        // As in 0*ln(p), a term that is switched off stays 0 where the rest of it is infinite.
        Node::Run(first, rest)
            if constant(first) == Some(0.0) && rest.iter().all(|step| step.0 == Operator::Multiply) =>
        {
            vec![0.0; columns[0].len()]
        }
        Node::Run(first, rest) => {
            let mut result = values(first, columns);
            for (operator, next) in rest {
                let operand = values(next, columns);
                apply(&mut result, &operand, *operator);
                if matches!(operator, Operator::Add | Operator::Subtract) {
                    for ((flag, sum), term) in has_cancelled.iter().zip(&result).zip(&operand) {
                        flag.set(flag.get() | (sum.abs() < CANCELLED * term.abs()));
                    }
                }
            }
            result
        }
        Node::Choose(parts) => choose(parts, columns, values),
        _ => by_point(columns, |frame| node.rounded(frame, 0.0).value),
    }
}

fn by_point(columns: &[Vec<f64>], evaluate: impl Fn(&Frame) -> f64) -> Vec<f64> {
    let mut point = vec![0.0; columns.len()];
    let at = |row: usize| {
        for (value, column) in point.iter_mut().zip(columns) {
            *value = column[row];
        }
        let frame = Frame { arguments: &point, ..Frame::default() };
        let value = evaluate(&frame);
        if frame.fault.get().is_none() { value } else { f64::NAN }
    };
    (0..columns[0].len()).map(at).collect()
}

/// What a branch is evaluated as.
trait Outcome: Copy {
    const FAULT: Self;
}

impl Outcome for f64 {
    const FAULT: Self = f64::NAN;
}

impl Outcome for SignedLog {
    const FAULT: Self = SignedLog::exp(f64::NAN);
}

/// At each point, the value of the first branch whose condition holds.
fn choose<T: Outcome>(parts: &[Node], columns: &[Vec<f64>], evaluate: impl Fn(&Node, &[Vec<f64>]) -> Vec<T>) -> Vec<T> {
    let mut result = evaluate(&parts[parts.len() - 1], columns);
    for [condition, branch] in parts.as_chunks::<2>().0.iter().rev() {
        let truths = by_point(columns, |frame| condition.whole(frame) as f64);
        for ((slot, truth), value) in result.iter_mut().zip(truths).zip(evaluate(branch, columns)) {
            if truth != 0.0 {
                *slot = if truth.is_nan() { T::FAULT } else { value };
            }
        }
    }
    result
}

/// A node's values as logarithms, through which products, sums and powers keep any size.
fn logs(node: &Node, columns: &[Vec<f64>]) -> Vec<SignedLog> {
    match node {
        Node::Function(Function::Exp, inner) => values(inner, columns).into_iter().map(SignedLog::exp).collect(),
        Node::Function(Function::Sqrt, inner) => logs(inner, columns).into_iter().map(|x| power(x, 0.5)).collect(),
        Node::Run(first, rest) => {
            let mut result = logs(first, columns);
            for (operator, next) in rest {
                if *operator == Operator::Power {
                    for (a, b) in result.iter_mut().zip(values(next, columns)) {
                        *a = power(*a, b);
                    }
                } else {
                    for (a, b) in result.iter_mut().zip(logs(next, columns)) {
                        *a = combine(*a, *operator, b);
                    }
                }
            }
            result
        }
        Node::Choose(parts) => choose(parts, columns, logs),
        _ => values(node, columns).into_iter().map(SignedLog::of).collect(),
    }
}

fn power(base: SignedLog, exponent: f64) -> SignedLog {
    let sign = base.sign.powf(exponent);
    if exponent == 0.0 {
        SignedLog::exp(0.0)
    } else if base.log == f64::NEG_INFINITY {
        SignedLog::exp(base.log * exponent)
    } else if sign.is_nan() {
        SignedLog::FAULT
    } else {
        SignedLog { sign, log: base.log * exponent }
    }
}

fn combine(a: SignedLog, operator: Operator, b: SignedLog) -> SignedLog {
    if a.log.is_nan() || b.log.is_nan() {
        return SignedLog::FAULT;
    }
    let difference = || a.plus(SignedLog { sign: -b.sign, ..b });
    match operator {
        Operator::Add => a.plus(b),
        Operator::Subtract => difference(),
        Operator::Multiply => SignedLog { sign: a.sign * b.sign, log: a.log + b.log },
        Operator::Divide => SignedLog { sign: a.sign * b.sign, log: a.log - b.log },
        Operator::Min | Operator::Max => {
            if (difference().sign > 0.0) == (operator == Operator::Max) {
                a
            } else {
                b
            }
        }
        _ => SignedLog::of(operator.on_doubles(a.value(), b.value())),
    }
}
