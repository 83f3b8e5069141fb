//! One value from those of many states.

use kemeny::{Figures, Number, Result, Scalar, States};

use super::{Checker, Printed, order};
use crate::compile::Typed;
use crate::node::{Node, Type};
use crate::quantity::Real;
use crate::text::Place;

/// Integers up to this size are exact as doubles.
const MAX_INTEGER: f64 = 9e15;

impl<E: Real> Checker<'_, E> {
    pub(super) fn filter(&self, operation: &str, subject: Typed, over: Vec<usize>, place: &Place) -> Result<Typed> {
        let kind = subject.1;
        let figures = self.values(&subject, &over, place)?;
        let values = || figures.iter().cloned();
        let count = || values().filter(|value| !value.is_zero()).count();
        let total = |divisor: usize| {
            let terms: Option<Vec<E::Value>> = values().map(|value| E::Value::from_number(&value)).collect();
            let Some(terms) = terms else { return Number::Infinite };
            let size = E::Value::sum(terms.iter().map(Scalar::size));
            let sum = E::Value::sum(terms);
            // Integers add up without error.
            if kind == Type::Real {
                self.note_cancellation(&sum.to_number(), &size.to_number(), self.bound.get());
            }
            (sum / Scalar::from_count(divisor as u64)).to_number()
        };
        let found = match (operation, kind == Type::Bool) {
            ("print" | "printall", _) => {
                let shown = over.iter().zip(values()).filter(|(_, value)| operation == "printall" || !value.is_zero());
                let (labels, values): (Vec<String>, Vec<Number>) =
                    shown.map(|(&state, value)| (self.chain.states().label(state).into(), value)).unzip();
                let states = States::labelled(labels)?;
                self.printed.borrow_mut().push(Printed { states, values, is_condition: kind == Type::Bool });
                return Ok(subject);
            }
            ("count", true) => return Ok((Node::Whole(count() as i64), Type::Whole)),
            ("forall" | "&", true) => return Ok((Node::Whole((count() == over.len()).into()), Type::Bool)),
            ("exists" | "|", true) => return Ok((Node::Whole((count() > 0).into()), Type::Bool)),
            ("state", _) if over.len() != 1 => {
                return Err(place.error(format!("this filter needs one state, and {} satisfy it", over.len())));
            }
            ("first" | "state", _) => {
                // States are ordered by the values of their variables.
                let variables = &self.space.model.0.variables;
                let key = |state: usize| -> Vec<i64> {
                    variables.iter().map(|variable| variable.slot.get(self.space.table.get(state))).collect()
                };
                over.iter().zip(values()).min_by_key(|&(&state, _)| key(state)).map(|(_, value)| value)
            }
            ("min" | "argmin", false) => values().min_by(order),
            ("max" | "argmax", false) => values().max_by(order),
            ("sum" | "+", false) => Some(total(1)),
            ("avg", false) => (!over.is_empty()).then(|| total(over.len())),
            _ => return Err(place.error(format!("there is no filter '{operation}' for such a property here"))),
        };
        let found = found.ok_or_else(|| place.error("no state satisfies this filter"))?;
        if operation.starts_with("arg") {
            let mut holds = vec![false; self.chain.size()];
            let is_tie = |figure: Number| match figure.to_wide().zip(found.to_wide()) {
                Some((figure, best)) if !E::EXACT => (figure - best).abs() <= best.abs() * self.error().into(),
                _ => figure == found,
            };
            for (&state, value) in over.iter().zip(values()) {
                holds[state] = is_tie(value);
            }
            self.doubt(|| holds.iter().filter(|&&holds| holds).count() > 1);
            return Ok((Node::Holds(holds.into()), Type::Bool));
        }
        let is_real = kind == Type::Real || operation == "avg";
        if !is_real && found.to_f64().abs() > MAX_INTEGER {
            return Err(place.error("a filter's integer may be at most 9e15"));
        }
        Ok(if is_real {
            (Node::Figures(Figures::new(self.chain.states(), move |_| found.clone())), Type::Real)
        } else {
            (Node::Whole(found.to_f64() as i64), kind)
        })
    }
}
