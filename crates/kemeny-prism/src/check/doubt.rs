//! Whether arithmetic on computed figures has magnified their errors.

use kemeny::Number;

use crate::node::{Frame, Node, Operator};

/// A result may lose this factor of its figures' accuracy.
const MAX_LOSS: f64 = 1e3;

/// Whether a node reads any computed figure.
pub(super) fn has_figures(node: &Node) -> bool {
    matches!(node, Node::Figures(_)) || node.children().into_iter().any(has_figures)
}

/// How far a real moves, to first order, for each unit of relative error in the figures.
fn sensitivity(node: &Node, frame: &Frame) -> f64 {
    match node {
        Node::Figures(figures) => match figures.get(frame.index) {
            figure if figure.is_zero() || figure == Number::Infinite => 0.0,
            figure if figure.to_f64().is_normal() => figure.to_f64().abs(),
            _ => f64::INFINITY,
        },
        Node::Choose(parts) => sensitivity(Node::chosen::<f64>(parts, frame), frame),
        Node::Run(first, rest) => {
            let step = |(a, by_a): (f64, f64), (operator, next): &(Operator, Node)| {
                let (b, by_b) = (next.real::<f64>(frame), sensitivity(next, frame));
                let of = |a, b| operator.on_reals::<f64>(a, b).unwrap_or(f64::NAN);
                let slope = |moved: f64| if moved == of(a, b) { 0.0 } else { (moved - of(a, b)).abs() * 1e9 };
                let by = match operator {
                    Operator::Add | Operator::Subtract => by_a + by_b,
                    _ => slope(of(a + by_a * 1e-9, b)) + slope(of(a, b + by_b * 1e-9)),
                };
                (of(a, b), by)
            };
            rest.iter().fold((first.real(frame), sensitivity(first, frame)), step).1
        }
        Node::Function(function, inner) => {
            let value = inner.real::<f64>(frame);
            (function(value + sensitivity(inner, frame) * 1e-9) - function(value)).abs() * 1e9
        }
        _ => 0.0,
    }
}

/// Whether a real has lost too many digits.
pub(super) fn is_blurred(node: &Node, frame: &Frame) -> bool {
    sensitivity(node, frame) > MAX_LOSS * node.real::<f64>(frame).abs()
}

/// Whether figures with this relative error could turn a comparison or a rounding within the node.
pub(super) fn could_turn(node: &Node, frame: &Frame, error: f64) -> bool {
    let value = |node: &Node| node.real::<f64>(frame);
    let is_close = match node {
        Node::Compare(_, true, pair) => {
            (value(&pair[0]) - value(&pair[1])).abs()
                < error * (sensitivity(&pair[0], frame) + sensitivity(&pair[1], frame))
        }
        Node::Floor(inner) => (value(inner) - value(inner).round()).abs() < error * sensitivity(inner, frame),
        _ => false,
    };
    is_close || node.children().into_iter().any(|child| could_turn(child, frame, error))
}
