//! Properties as they are written.

use kemeny::Result;

use crate::expression::Expression;
use crate::tokens::Parser;

/// The level of `+`, at which bounds are read.
const SUMS: usize = 7;

#[derive(Debug, Clone)]
pub(crate) enum Query {
    /// With a comparison and a threshold, unless it asks `=?`.
    Measure(Box<Measure>, Option<(String, Expression)>),
    /// An operation, what it takes, and the states that it takes it over.
    Filter(String, Expression, Option<Expression>),
}

#[derive(Debug, Clone)]
pub(crate) enum Measure {
    Probability(Path),
    LongRun(Expression),
    /// The steps until a condition holds.
    Time(Expression),
    /// With a structure's name or number.
    Reward(Option<Expression>, Earning),
}

#[derive(Debug, Clone)]
pub(crate) enum Earning {
    Until(Expression),
    Total(Option<Expression>),
    At(Expression),
    LongRun,
}

/// An operator with its operands. Bounds on steps come with what is added to make them inclusive.
#[derive(Debug, Clone)]
pub(crate) struct Path {
    pub operator: char,
    pub left: Option<Expression>,
    pub right: Expression,
    pub earliest: Option<(Expression, i64)>,
    pub latest: Option<(Expression, i64)>,
}

impl Parser<'_> {
    /// Parses a query if an operator is next, and otherwise gives nothing.
    pub fn query(&mut self) -> Result<Option<Query>> {
        let place = self.place();
        let operator = match (self.peek(), self.ahead(1)) {
            ("filter", "(") => {
                self.take();
                self.take();
                let operation = if ["+", "&", "|"].contains(&self.peek()) { self.take().into() } else { self.name()? };
                self.expect(",")?;
                let subject = self.expression()?;
                let states = self.eat(",").then(|| self.expression()).transpose()?;
                self.expect(")")?;
                return Ok(Some(Query::Filter(operation, subject, states)));
            }
            ("E" | "A", "[") | ("multi", "(") => {
                return Err(place.error(format!("the operator {} is not supported", self.peek())));
            }
            // T is no keyword, and may be a constant.
            ("T", "=") if self.ahead(2) == "?" => self.take(),
            ("T", "<" | "<=" | ">" | ">=") if self.ahead(3) == "[" => self.take(),
            ("P" | "Pmin" | "Pmax" | "R" | "Rmin" | "Rmax" | "S" | "LRA", "=" | "<" | "<=" | ">" | ">=" | "{") => {
                self.take()
            }
            _ => return Ok(None),
        };
        let structure = (operator == "R" && self.eat("{")).then(|| self.before(Self::expression, "}")).transpose()?;
        let _ = self.eat("min") || self.eat("max");
        let threshold = match self.peek() {
            "<" | "<=" | ">" | ">=" => Some((self.take().into(), self.operand(SUMS)?)),
            _ => {
                self.expect("=")?;
                self.expect("?")?;
                None
            }
        };
        self.expect("[")?;
        let measure = match &operator[..1] {
            "P" => Measure::Probability(self.path()?),
            "R" => Measure::Reward(structure, self.earning()?),
            "T" => {
                self.expect("F")?;
                Measure::Time(self.expression()?)
            }
            _ => Measure::LongRun(self.expression()?),
        };
        let mut query = Query::Measure(Box::new(measure), threshold);
        if self.eat("{") {
            let states = self.before(Self::expression, "}")?;
            let operation = if self.eat("{") { self.before(Self::name, "}")? } else { "state".into() };
            query = Query::Filter(
                operation,
                Expression { place, kind: crate::expression::Kind::Query(Box::new(query)) },
                Some(states),
            );
        }
        if ["U", "W", "R"].contains(&self.peek()) {
            return Err(self.place().error("path operators within each other (LTL) are not supported"));
        }
        self.expect("]")?;
        Ok(Some(query))
    }

    fn earning(&mut self) -> Result<Earning> {
        if self.eat("F") {
            Ok(Earning::Until(self.expression()?))
        } else if self.eat("C") {
            Ok(Earning::Total(self.eat("<=").then(|| self.expression()).transpose()?))
        } else if self.eat("I") {
            self.expect("=")?;
            Ok(Earning::At(self.expression()?))
        } else if self.eat("S") || self.eat("LRA") {
            Ok(Earning::LongRun)
        } else {
            Err(self.expected("F, C, I or S"))
        }
    }

    fn state_formula(&mut self) -> Result<Expression> {
        let skipped = (0..).take_while(|&count| ["(", "!"].contains(&self.ahead(count))).count();
        if ["X", "F", "G"].contains(&self.ahead(skipped)) {
            return Err(self.place().error("path operators within each other (LTL) are not supported"));
        }
        self.expression()
    }

    fn path(&mut self) -> Result<Path> {
        let left = (!["X", "F", "G"].contains(&self.peek())).then(|| self.state_formula()).transpose()?;
        if left.is_some() && !["U", "W", "R"].contains(&self.peek()) {
            return Err(self.expected("U, W or R"));
        }
        let operator = self.take().chars().next().unwrap_or('F');
        let (earliest, latest) = match self.peek() {
            _ if operator == 'X' => (None, None),
            "[" => {
                self.take();
                let first = self.before(Self::expression, ",")?;
                let last = self.before(Self::expression, "]")?;
                (Some((first, 0)), Some((last, 0)))
            }
            sign @ ("<" | "<=" | ">" | ">=" | "=") => {
                self.take();
                let steps = self.operand(SUMS)?;
                let earliest = (!sign.starts_with('<')).then(|| (steps.clone(), i64::from(sign == ">")));
                let latest = (!sign.starts_with('>')).then(|| (steps, -i64::from(sign == "<")));
                (earliest, latest)
            }
            _ => (None, None),
        };
        Ok(Path { operator, left, right: self.state_formula()?, earliest, latest })
    }
}
