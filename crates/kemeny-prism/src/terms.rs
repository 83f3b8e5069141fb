//! The parts of a formula that may hide a narrow peak, so that each can be searched by itself.

use kemeny::{Fraction, Scalar};

use crate::arithmetic::{Function, Operator};
use crate::node::Node;

/// The most terms, and the most regions, that are searched.
const MAX_TERMS: usize = 32;

/// The terms of sums that can have a peak, and then a guide to each region in which the formula takes another branch.
pub(crate) fn hiding_places(formula: &Node) -> Vec<Node> {
    let mut terms = Vec::new();
    collect_terms(formula, &mut terms);
    terms.truncate(MAX_TERMS);
    let mut guides = Vec::new();
    collect_guides(formula, &mut guides);
    terms.extend(guides.into_iter().take(MAX_TERMS));
    terms
}

pub(crate) fn operands<'a>(first: &'a Node, rest: &'a [(Operator, Node)]) -> impl Iterator<Item = &'a Node> {
    std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand))
}

/// The values that a choice may take, without its conditions.
pub(crate) fn branches(parts: &[Node]) -> impl Iterator<Item = &Node> {
    parts.iter().skip(1).step_by(2).chain(parts.last())
}

pub(crate) fn constant(node: &Node) -> Option<f64> {
    match node {
        Node::Whole(value) => Some(*value as f64),
        Node::Real(constant, _) => Some(constant.value),
        Node::Widen(inner) => constant(inner),
        _ => None,
    }
}

/// What is inside an exponential is not a sum of masses, and is left whole.
fn collect_terms(node: &Node, terms: &mut Vec<Node>) {
    match node {
        Node::Function(Function::Ln | Function::Sqrt, inner) => collect_terms(inner, terms),
        Node::Run(first, rest) => {
            let is_sum = |operator: &Operator| matches!(operator, Operator::Add | Operator::Subtract | Operator::Max);
            if rest.iter().any(|(operator, _)| is_sum(operator)) {
                terms.extend(operands(first, rest).filter(|operand| can_peak(operand)).cloned());
            }
            for operand in operands(first, rest) {
                collect_terms(operand, terms);
            }
        }
        Node::Choose(parts) => {
            for branch in branches(parts) {
                collect_terms(branch, terms);
            }
        }
        _ => {}
    }
}

/// Whether it has an exponential, a negative power, or a division by something that varies.
fn can_peak(node: &Node) -> bool {
    match node {
        Node::Function(function, _) => *function == Function::Exp,
        Node::Run(first, rest) => {
            let inverts = |(operator, operand): &(Operator, Node)| match operand {
                Node::Real(constant, _) => *operator == Operator::Power && constant.value < 0.0,
                _ => matches!(operator, Operator::Divide | Operator::Power),
            };
            rest.iter().any(inverts) || operands(first, rest).any(can_peak)
        }
        Node::Choose(parts) => branches(parts).any(can_peak),
        _ => false,
    }
}

/// Each condition and each clipping divides the box in two, and either part may be too small for a draw to meet.
fn collect_guides(node: &Node, guides: &mut Vec<Node>) {
    match node {
        Node::Compare(_, true, sides) => guides.extend(both_sides(&sides[0], &sides[1])),
        Node::Run(first, rest)
            if let [(Operator::Min | Operator::Max, second)] = &rest[..]
                && constant(first).or(constant(second)).is_some() =>
        {
            guides.extend(both_sides(first, second));
        }
        Node::All(parts) => guides.extend(band(parts)),
        _ => {}
    }
    for child in node.children() {
        collect_guides(child, guides);
    }
}

fn both_sides(first: &Node, second: &Node) -> [Node; 2] {
    let scale = constant(first).or(constant(second)).unwrap_or(1.0);
    [guide(first, second, scale), guide(second, first, scale)]
}

/// A guide to where two comparisons with constants both hold, as in `x > 0.3 & x < 0.3001`.
fn band(conditions: &[Node]) -> Option<Node> {
    let [Node::Compare(first_outcomes, true, first), Node::Compare(second_outcomes, true, second)] = conditions else {
        return None;
    };
    let limit = |sides: &[Node; 2]| constant(&sides[0]).or(constant(&sides[1]));
    let width = limit(first)? - limit(second)?;
    let inside = |[if_less, ..]: [bool; 3], [left, right]: &[Node; 2]| {
        if if_less { guide(right, left, width) } else { guide(left, right, width) }
    };
    Some(Node::Run(
        Box::new(inside(*first_outcomes, first)),
        vec![(Operator::Multiply, inside(*second_outcomes, second))],
    ))
}

/// A function that is 1 where `greater` exceeds `lesser`, and falls away on this scale outside, so that a climb leads there.
fn guide(greater: &Node, lesser: &Node, scale: f64) -> Node {
    let scale = Fraction::from_number(&scale.abs().into()).filter(|scale| !scale.is_zero());
    let steps = vec![
        (Operator::Subtract, lesser.clone()),
        (Operator::Divide, Node::exact(scale.unwrap_or(Fraction::ONE))),
        (Operator::Min, Node::exact(Fraction::ZERO)),
    ];
    Node::Function(Function::Exp, Box::new(Node::Run(Box::new(greater.clone()), steps)))
}
