//! Expressions as they are written.

use kemeny::{Entry, Fraction, Result};

use crate::property::Query;
use crate::text::{Place, Text};
use crate::tokens::{Dialect, Parser, is_name};

/// The deepest nesting of brackets and operators, formulas included.
pub(crate) const MAX_DEPTH: usize = 200;

/// From the loosest to the tightest. `!` and `-` are prefixes.
const LEVELS: [&[&str]; 10] =
    [&["=>"], &["<=>"], &["|"], &["&"], &[], &["=", "!="], &["<", "<=", ">=", ">"], &["+", "-"], &["*", "/"], &["^"]];
const NEGATION: usize = 4;
const POWER: usize = 9;

#[derive(Debug, Clone)]
pub(crate) struct Expression {
    pub place: Place,
    pub kind: Kind,
}

#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Whole(i64),
    Real(Fraction),
    Name(String),
    Label(String),
    /// A function, a prefix, or `?` with pairs of a condition and its value and then the last value.
    Call(String, Vec<Expression>),
    /// Operators of one level, from the left. It is flat, so that a long sum is not deep.
    Run(Box<Expression>, Vec<(&'static str, Expression)>),
    Query(Box<Query>),
}

pub(crate) fn parse(text: &Text, dialect: Dialect) -> Result<Expression> {
    Parser::new(text, dialect)?.before(Parser::expression, "")
}

impl Parser<'_> {
    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Expression>) -> Result<Expression> {
        self.depth += 1;
        let parsed = if self.depth > MAX_DEPTH {
            Err(self.place().error(format!("this is nested deeper than the limit of {MAX_DEPTH}")))
        } else {
            parse(self)
        };
        self.depth -= 1;
        parsed
    }

    pub fn expression(&mut self) -> Result<Expression> {
        let place = self.place();
        let mut parts = vec![self.operand(0)?];
        while self.peek() == "?" {
            self.take();
            parts.push(self.before(|parser| parser.nested(Self::expression), ":")?);
            parts.push(self.operand(0)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Expression { place, kind: Kind::Call("?".into(), parts) } })
    }

    fn operator(&self) -> Option<(usize, &'static str)> {
        LEVELS
            .iter()
            .enumerate()
            .find_map(|(level, signs)| Some((level, *signs.iter().find(|sign| **sign == self.peek())?)))
    }

    /// An expression whose operators are of this level or tighter.
    pub fn operand(&mut self, least: usize) -> Result<Expression> {
        let mut left = self.nested(Self::primary)?;
        while let Some((level, _)) = self.operator().filter(|(level, _)| *level >= least) {
            let mut rest = Vec::new();
            while let Some((_, sign)) = self.operator().filter(|(own, _)| *own == level) {
                self.take();
                let binds_right = sign == "=>" || (sign == "^" && self.dialect == Dialect::Formula);
                rest.push((sign, self.nested(|parser| parser.operand(level + usize::from(!binds_right)))?));
            }
            left = Expression { place: left.place.clone(), kind: Kind::Run(Box::new(left), rest) };
        }
        Ok(left)
    }

    fn primary(&mut self) -> Result<Expression> {
        let place = self.place();
        let token = self.peek();
        let kind = match token {
            _ if self.dialect == Dialect::Property
                && let Some(query) = self.query()? =>
            {
                Kind::Query(Box::new(query))
            }
            "(" => {
                self.take();
                return self.before(Self::expression, ")");
            }
            "!" => Kind::Call(self.take().into(), vec![self.operand(NEGATION)?]),
            "-" | "+" => Kind::Call(
                self.take().into(),
                vec![self.operand(POWER + usize::from(self.dialect != Dialect::Formula))?],
            ),
            _ if let Some(name) = self.quoted() => Kind::Label(name),
            _ if is_name(token) && self.ahead(1) == "(" && crate::compile::is_function(token) => {
                let mut name = self.before(Self::name, "(")?;
                if name == "func" {
                    name = self.before(Self::name, ",")?;
                }
                Kind::Call(name, self.before(|parser| parser.list(",", Self::expression), ")")?)
            }
            _ if is_name(token) && self.ahead(1) == "(" && self.dialect == Dialect::Formula => {
                return Err(place.error(format!(
                    "there is no function {token}; there are abs, exp, ln, log, sqrt, sin, cos, tan, atan, min, max, \
                     floor, ceil, round, pow and mod"
                )));
            }
            _ if is_name(token) => Kind::Name(self.take().into()),
            _ if token.starts_with(|letter: char| letter.is_ascii_digit())
                || (token.starts_with('.') && token != "..") =>
            {
                match self.take().parse() {
                    Ok(whole) => Kind::Whole(whole),
                    Err(_) => Kind::Real(Fraction::parse(token).map_err(|fault| place.error(format!("this {fault}")))?),
                }
            }
            _ => return Err(self.expected("an expression")),
        };
        Ok(Expression { place, kind })
    }
}
