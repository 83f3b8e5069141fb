//! Resolving names, checking types and folding constants. Constants are folded in fractions, or else in 385 digits.

use std::cell::{Cell, RefCell};

use foldhash::HashMap;
use kemeny::{Fraction, Result};

use crate::arithmetic::{Function, Interval, Operator, Precision};
use crate::evaluate::{Frame, UNSETTLED};
use crate::expression::{Expression, Kind, MAX_DEPTH};
use crate::node::{Node, Type};
use crate::program::{Definition, Program};
use crate::property::Query;
use crate::text::Place;

/// The most operations after formulas have been expanded.
const MAX_NODES: usize = 10_000_000;

pub(crate) fn is_function(name: &str) -> bool {
    ["func", "min", "max", "floor", "ceil", "round", "pow", "mod", "abs"].contains(&name)
        || Function::named(name).is_some()
}

pub(crate) type Typed = (Node, Type);
type Queries<'a> = &'a dyn Fn(&Compiler, &Query, &Place) -> Result<Typed>;

pub(crate) struct Compiler<'a> {
    program: &'a Program,
    /// Variables, and the built-in labels in their quotation marks.
    pub names: &'a HashMap<String, Typed>,
    pub renaming: Option<&'a HashMap<String, String>>,
    pub queries: Option<Queries<'a>>,
    /// In a formula, unlike in a model, `2^-1` is a half and a condition counts as 1 or 0.
    pub is_formula: bool,
    constants: RefCell<HashMap<String, Typed>>,
    is_in_constant: Cell<bool>,
    depth: Cell<usize>,
    nodes: Cell<usize>,
}

/// Evaluates a node whose operands are constants. One that fails is kept, as it may never be reached.
fn folded(node: Node, kind: Type) -> Typed {
    let frame = Frame::default();
    let operands = node.children();
    if operands.is_empty() || !operands.iter().all(|operand| operand.is_constant()) {
        return (node, kind);
    }
    let value = if kind == Type::Real {
        let attempts = [Precision::EXACT, Precision::FINE].into_iter();
        let mut values = attempts.map(|precision| node.interval(&frame, 0.0, precision));
        values.find(|value| !matches!(value, Interval::Unknown)).map(Node::real)
    } else {
        Some(Node::Whole(node.whole(&frame)))
    };
    (value.filter(|_| frame.fault.get().is_none()).unwrap_or(node), kind)
}

fn widened((node, kind): Typed) -> Node {
    if kind == Type::Real { node } else { folded(Node::Widen(Box::new(node)), Type::Real).0 }
}

fn not(node: Node) -> Node {
    folded(Node::Not(Box::new(node)), Type::Bool).0
}

/// A conjunction or a disjunction, without the parts that are known.
fn joined(mut parts: Vec<Node>, is_all: bool) -> Typed {
    parts.retain(|part| !matches!(part, Node::Whole(value) if *value == i64::from(is_all)));
    let node = match parts.len() {
        _ if parts.iter().any(Node::is_constant) => Node::Whole((!is_all).into()),
        0 => Node::Whole(is_all.into()),
        1 => parts.remove(0),
        _ if is_all => Node::All(parts),
        _ => Node::Any(parts),
    };
    (node, Type::Bool)
}

fn compared(sign: &str, left: Typed, right: Typed) -> Typed {
    let outcomes =
        [sign.contains('<') || sign == "!=", sign.ends_with('=') && sign != "!=", sign.contains('>') || sign == "!="];
    match (left, right) {
        ((Node::Variable(slot), _), (Node::Whole(value), _)) if sign == "=" => (Node::Is(slot, value), Type::Bool),
        (left, right) if left.1 == Type::Real || right.1 == Type::Real => {
            folded(Node::Compare(outcomes, true, Box::new([widened(left), widened(right)])), Type::Bool)
        }
        (left, right) => folded(Node::Compare(outcomes, false, Box::new([left.0, right.0])), Type::Bool),
    }
}

impl<'a> Compiler<'a> {
    pub fn new(program: &'a Program, names: &'a HashMap<String, Typed>) -> Self {
        let (constants, is_in_constant, depth, nodes) = Default::default();
        Self {
            program,
            names,
            renaming: None,
            queries: None,
            is_formula: false,
            constants,
            is_in_constant,
            depth,
            nodes,
        }
    }

    pub fn renamed<'b>(&'b self, name: &'b str) -> &'b str {
        self.renaming
            .filter(|_| !self.is_in_constant.get())
            .and_then(|renaming| renaming.get(name))
            .map_or(name, String::as_str)
    }

    /// An integer passes as a real.
    pub fn typed(&self, expression: &Expression, wanted: Type) -> Result<Node> {
        let name = |kind| ["true or false", "an integer", "a number with decimals"][kind as usize];
        match self.any(expression)? {
            found @ (_, Type::Whole) if wanted == Type::Real => Ok(widened(found)),
            (node, kind) if kind == wanted => Ok(node),
            (_, kind) => Err(expression.place.error(format!(
                "this is {}, where {} is needed",
                name(kind),
                if wanted == Type::Real { "a number" } else { name(wanted) }
            ))),
        }
    }

    pub fn constant(&self, expression: &Expression, kind: Type) -> Result<Node> {
        let node = self.typed(expression, kind)?;
        if node.is_constant() {
            return Ok(node);
        }
        let varies = node.contains(&|part| part.children().is_empty() && !part.is_constant());
        if !varies {
            let frame = Frame::default();
            if kind == Type::Real {
                node.value(&frame);
            } else {
                node.whole(&frame);
            }
            if frame.fault.get() == Some(UNSETTLED) {
                return Err(expression.place.error(UNSETTLED));
            }
        }
        Err(expression.place.error("this must be a constant that has a value"))
    }

    pub fn whole(&self, expression: &Expression, kind: Type) -> Result<i64> {
        Ok(self.constant(expression, kind)?.whole(&Frame::default()))
    }

    fn number(&self, expression: &Expression) -> Result<Typed> {
        match self.any(expression)? {
            (condition, Type::Bool) if self.is_formula => {
                Ok(folded(Node::Choose(vec![condition, Node::Whole(1), Node::Whole(0)]), Type::Whole))
            }
            (_, Type::Bool) => Err(expression.place.error("this is true or false, where a number is needed")),
            number => Ok(number),
        }
    }

    pub fn any(&self, expression: &Expression) -> Result<Typed> {
        let place = &expression.place;
        if self.depth.get() > 2 * MAX_DEPTH || self.nodes.replace(self.nodes.get() + 1) > MAX_NODES {
            return Err(
                place.error("this is defined by itself, or expands past the limit of 400 levels or 1e7 operations")
            );
        }
        self.depth.update(|depth| depth + 1);
        let compiled = match &expression.kind {
            Kind::Whole(value) => Ok((Node::Whole(*value), Type::Whole)),
            Kind::Real(value) => Ok((Node::exact(value.clone()), Type::Real)),
            Kind::Name(name) => self.name(name, place),
            Kind::Label(name) => match self.program.labels.get(name) {
                Some(definition) => self.any(definition),
                None => self
                    .names
                    .get(&format!("\"{name}\""))
                    .cloned()
                    .ok_or_else(|| place.error(format!("there is no label \"{name}\""))),
            },
            Kind::Call(name, arguments) => self.call(self.renamed(name), arguments, place),
            Kind::Run(first, rest) => self.run(first, rest),
            Kind::Query(query) => self
                .queries
                .map_or(Err(place.error("only `check` takes this operator")), |queries| queries(self, query, place)),
        };
        self.depth.update(|depth| depth - 1);
        compiled
    }

    /// A module's renaming applies within the formulas that it uses.
    fn name(&self, written: &str, place: &Place) -> Result<Typed> {
        let name = self.renamed(written);
        match (self.program.definitions.get(name), self.names.get(name)) {
            _ if name == "true" || name == "false" => Ok((Node::Whole((name == "true").into()), Type::Bool)),
            _ if let Some(known) = self.constants.borrow().get(name) => Ok(known.clone()),
            (Some(Definition::Formula(definition)), _) => self.any(definition),
            (Some(Definition::Constant(kind, Some(definition))), _) => {
                let was_in_constant = self.is_in_constant.replace(true);
                let value = self.constant(definition, *kind).map(|node| (node, *kind));
                self.is_in_constant.set(was_in_constant);
                value.inspect(|value| _ = self.constants.borrow_mut().insert(name.into(), value.clone()))
            }
            (Some(_), _) => Err(place.error(format!("the constant {name} has no value; give one with `set={name}=…`"))),
            (_, Some(variable)) => Ok(variable.clone()),
            _ => Err(place.error(format!("'{name}' is not defined here"))),
        }
    }

    fn run(&self, first: &Expression, rest: &[(&'static str, Expression)]) -> Result<Typed> {
        let conditions = || {
            [first]
                .into_iter()
                .chain(rest.iter().map(|(_, next)| next))
                .map(|part| self.typed(part, Type::Bool))
                .collect::<Result<Vec<_>>>()
        };
        match rest[0].0 {
            sign @ ("&" | "|") => Ok(joined(conditions()?, sign == "&")),
            "=>" => Ok(joined(vec![not(self.typed(first, Type::Bool)?), self.typed(&rest[0].1, Type::Bool)?], false)),
            "<=>" | "=" | "!=" | "<" | "<=" | ">=" | ">" if rest.len() > MAX_DEPTH => {
                Err(first.place.error("too many comparisons follow each other"))
            }
            "<=>" => Ok(conditions()?
                .into_iter()
                .map(|node| (node, Type::Bool))
                .reduce(|left, right| compared("=", left, right))
                .expect("there are two")),
            "=" | "!=" | "<" | "<=" | ">=" | ">" => rest.iter().try_fold(self.any(first)?, |left, (sign, next)| {
                let right = if left.1 == Type::Bool && ["=", "!="].contains(sign) {
                    (self.typed(next, Type::Bool)?, Type::Bool)
                } else {
                    self.number(next)?
                };
                if (left.1 == Type::Bool) != (right.1 == Type::Bool) {
                    return Err(first.place.error("this is true or false, where a number is needed"));
                }
                Ok(compared(sign, left, right))
            }),
            _ => rest.iter().try_fold(self.number(first)?, |left, (sign, next)| {
                let operator = match *sign {
                    "+" => Operator::Add,
                    "-" => Operator::Subtract,
                    "*" => Operator::Multiply,
                    "/" => Operator::Divide,
                    _ => Operator::Power,
                };
                Ok(self.applied(operator, left, self.number(next)?))
            }),
        }
    }

    fn applied(&self, operator: Operator, left: Typed, right: Typed) -> Typed {
        let is_real = left.1 == Type::Real
            || right.1 == Type::Real
            || matches!(operator, Operator::Divide | Operator::Log)
            || (operator == Operator::Power && self.is_formula);
        let (kind, left, right) =
            if is_real { (Type::Real, widened(left), widened(right)) } else { (Type::Whole, left.0, right.0) };
        match left {
            Node::Run(first, mut rest) => {
                rest.push((operator, right));
                (Node::Run(first, rest), kind)
            }
            _ => folded(Node::Run(Box::new(left), vec![(operator, right)]), kind),
        }
    }

    fn call(&self, name: &str, arguments: &[Expression], place: &Place) -> Result<Typed> {
        let negated = |value: Typed| self.applied(Operator::Subtract, (Node::Whole(0), Type::Whole), value);
        let floor = |value: Typed| folded(Node::Floor(Box::new(widened(value))), Type::Whole);
        let each = |operator| {
            arguments[1..].iter().try_fold(self.number(&arguments[0])?, |left, next| {
                Ok(self.applied(operator, left, self.number(next)?))
            })
        };
        match (name, arguments) {
            ("!", [only]) => Ok((not(self.typed(only, Type::Bool)?), Type::Bool)),
            ("+", [only]) => self.number(only),
            ("-", [only]) => self.number(only).map(negated),
            ("abs", [only]) => Ok(self.applied(Operator::Max, self.number(only)?, negated(self.number(only)?))),
            ("floor", [only]) => self.number(only).map(floor),
            ("ceil", [only]) => self.number(only).map(negated).map(floor).map(negated),
            ("round", [only]) => Ok(floor(self.applied(
                Operator::Add,
                self.number(only)?,
                (Node::exact(Fraction::ONE / Fraction::from(2)), Type::Real),
            ))),
            ("min", [_, _, ..]) => each(Operator::Min),
            ("max", [_, _, ..]) => each(Operator::Max),
            ("pow", [_, _]) => each(Operator::Power),
            ("log", [_, _]) => each(Operator::Log),
            ("mod", [value, modulus]) => Ok(self.applied(
                Operator::Modulo,
                (self.typed(value, Type::Whole)?, Type::Whole),
                (self.typed(modulus, Type::Whole)?, Type::Whole),
            )),
            (_, [only]) if let Some(function) = Function::named(name) => {
                Ok(folded(Node::Function(function, Box::new(self.typed(only, Type::Real)?)), Type::Real))
            }
            ("?", _) => {
                let is_value = |index: usize| index % 2 == 1 || index + 1 == arguments.len();
                let parts =
                    arguments
                        .iter()
                        .enumerate()
                        .map(|(index, part)| {
                            if is_value(index) {
                                self.any(part)
                            } else {
                                Ok((self.typed(part, Type::Bool)?, Type::Bool))
                            }
                        })
                        .collect::<Result<Vec<_>>>()?;
                let has = |kind| parts.iter().enumerate().any(|(index, part)| is_value(index) && part.1 == kind);
                let kind = match (has(Type::Bool), has(Type::Whole), has(Type::Real)) {
                    (true, false, false) => Type::Bool,
                    (true, ..) => {
                        return Err(place.error("some of these values are numbers and some are true or false"));
                    }
                    (_, _, is_real) => {
                        if is_real {
                            Type::Real
                        } else {
                            Type::Whole
                        }
                    }
                };
                let parts = parts
                    .into_iter()
                    .enumerate()
                    .map(|(index, part)| if is_value(index) && kind == Type::Real { widened(part) } else { part.0 });
                Ok(folded(Node::Choose(parts.collect()), kind))
            }
            _ => Err(place.error(format!("there is no function {name} of {} arguments", arguments.len()))),
        }
    }
}
