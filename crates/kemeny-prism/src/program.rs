//! A model and its properties as they are written.

use foldhash::HashMap;
use kemeny::Result;

use crate::expression::Expression;
use crate::node::Type;
use crate::text::{Place, Text};
use crate::tokens::{Dialect, Parser};

const OTHER_TYPES: [&str; 12] =
    ["mdp", "nondeterministic", "ctmc", "stochastic", "pta", "pomdp", "popta", "smg", "ma", "lts", "idtmc", "imdp"];

pub(crate) const BUILT_IN_LABELS: [&str; 2] = ["init", "deadlock"];

#[derive(Clone, Default)]
pub(crate) struct Program {
    pub definitions: HashMap<String, Definition>,
    pub labels: HashMap<String, Expression>,
    pub globals: Vec<Variable>,
    pub modules: Vec<Module>,
    pub initial: Option<Expression>,
    pub rewards: Vec<(Option<String>, Vec<Reward>)>,
    /// Each with its name, or else its text.
    pub properties: Vec<(String, Expression)>,
}

#[derive(Clone)]
pub(crate) enum Definition {
    /// It is open if it has no value.
    Constant(Type, Option<Expression>),
    Formula(Expression),
}

#[derive(Clone)]
pub(crate) struct Variable {
    pub place: Place,
    pub name: String,
    pub kind: Type,
    pub range: Option<[Expression; 2]>,
    pub initial: Option<Expression>,
}

#[derive(Clone)]
pub(crate) struct Module {
    pub place: Place,
    pub name: String,
    /// The module that this is a copy of, under the renaming.
    pub base: Option<String>,
    pub renaming: HashMap<String, String>,
    pub variables: Vec<Variable>,
    pub commands: Vec<Command>,
}

#[derive(Clone)]
pub(crate) struct Command {
    pub action: Option<String>,
    pub guard: Expression,
    pub updates: Vec<Update>,
}

#[derive(Clone)]
pub(crate) struct Update {
    pub chance: Option<Expression>,
    pub assignments: Vec<(String, Expression)>,
}

#[derive(Clone)]
pub(crate) struct Reward {
    /// For a transition reward, its action if it has one.
    pub action: Option<Option<String>>,
    pub guard: Expression,
    pub value: Expression,
}

impl Program {
    pub fn read_model(&mut self, text: &Text) -> Result<()> {
        let parser = &mut Parser::new(text, Dialect::Model)?;
        let mut is_typed = false;
        let start = parser.place();
        while !parser.peek().is_empty() {
            let place = parser.place();
            match parser.peek() {
                _ if self.declaration(parser)? => {}
                _ if parser.eat("dtmc") || parser.eat("probabilistic") => is_typed = true,
                other if OTHER_TYPES.contains(&other) => {
                    return Err(place.error(format!("the model's type is {other}, and only a dtmc is supported")));
                }
                other @ ("system" | "observables" | "observable" | "player") => {
                    return Err(place.error(format!("'{other}' is not supported")));
                }
                _ if parser.eat("global") => self.globals.push(parser.variable()?),
                _ if parser.eat("module") => {
                    let module = parser.module()?;
                    if self.modules.iter().any(|other| other.name == module.name) {
                        return Err(module.place.error(format!("the module '{}' is defined twice", module.name)));
                    }
                    self.modules.push(module);
                }
                _ if self.initial.is_none() && parser.eat("init") => {
                    self.initial = Some(parser.before(Parser::expression, "endinit")?)
                }
                _ if parser.eat("rewards") => {
                    let name = parser.quoted();
                    if let Some(name) = name.as_ref().filter(|name| !name.is_empty())
                        && self.rewards.iter().any(|(other, _)| other.as_ref() == Some(name))
                    {
                        return Err(place.error(format!("the rewards \"{name}\" are defined twice")));
                    }
                    self.rewards.push((name, parser.until("endrewards", Parser::reward)?));
                }
                _ => return Err(parser.expected("a declaration")),
            }
        }
        if !is_typed || self.modules.is_empty() {
            return Err(start.error("a model needs a module, and the word dtmc, without which it is an mdp"));
        }
        self.check_renamings()
    }

    /// Formulas are expanded before a module's names are changed, so a renaming cannot name one.
    fn check_renamings(&self) -> Result<()> {
        let is_formula = |name: &&String| matches!(self.definitions.get(*name), Some(Definition::Formula(_)));
        for module in &self.modules {
            let old = module.renaming.keys().filter(is_formula).min();
            if let Some(name) = old.or_else(|| module.renaming.values().filter(is_formula).min()) {
                return Err(module.place.error(format!(
                    "the formula '{name}' cannot be part of a renaming, since formulas are expanded first; \
                     make it a constant, or rename the names within it"
                )));
            }
        }
        Ok(())
    }

    /// Labels and named properties are both referred to in quotation marks, so they share their names.
    fn define_label(&mut self, name: &str, value: Expression, place: &Place) -> Result<()> {
        if BUILT_IN_LABELS.contains(&name) {
            return Err(place.error(format!("\"{name}\" is a built-in label, and cannot be defined")));
        }
        if self.labels.insert(name.into(), value).is_some() {
            return Err(place.error(format!("\"{name}\" is defined twice, as a label or as the name of a property")));
        }
        Ok(())
    }

    fn define(&mut self, name: &str, definition: Definition, place: &Place) -> Result<()> {
        if self.definitions.insert(name.into(), definition).is_some() {
            return Err(place.error(format!("'{name}' is defined twice")));
        }
        Ok(())
    }

    pub fn read_properties(&mut self, text: &Text) -> Result<()> {
        let parser = &mut Parser::new(text, Dialect::Property)?;
        while !parser.peek().is_empty() {
            if parser.eat(";") || self.declaration(parser)? {
                continue;
            }
            let start = parser.place();
            let name = if parser.ahead(1) == ":" { parser.quoted().inspect(|_| _ = parser.take()) } else { None };
            let place = parser.place();
            let property = parser.expression()?;
            if let Some(name) = &name {
                self.define_label(name, property.clone(), &start)?;
            }
            self.properties.push((name.unwrap_or_else(|| parser.since(&place).into()), property));
        }
        Ok(())
    }

    /// Reads a constant, formula or label, if one is next.
    fn declaration(&mut self, parser: &mut Parser) -> Result<bool> {
        let place = parser.place();
        let word = parser.peek();
        if !["const", "rate", "prob", "formula", "label"].contains(&word) {
            return Ok(false);
        }
        parser.take();
        let kind = if word != "const" || parser.eat("double") {
            Type::Real
        } else if parser.eat("bool") {
            Type::Bool
        } else {
            // A constant is whole whether or not it says so.
            parser.eat("int");
            Type::Whole
        };
        let name = if word == "label" {
            parser.quoted().ok_or_else(|| parser.expected("a name in quotation marks"))?
        } else {
            parser.new_name()?
        };
        let value = parser.eat("=").then(|| parser.expression()).transpose()?;
        match (word, value) {
            ("label", Some(value)) => self.define_label(&name, value, &place)?,
            ("formula", Some(value)) => self.define(&name, Definition::Formula(value), &place)?,
            ("label" | "formula", None) => return Err(parser.expected("'='")),
            (_, value) => self.define(&name, Definition::Constant(kind, value), &place)?,
        }
        parser.expect(";")?;
        Ok(true)
    }
}

impl Parser<'_> {
    fn until<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        std::iter::from_fn(|| (!self.eat(end)).then(|| item(self))).collect()
    }

    /// A name that is being given a meaning.
    fn new_name(&mut self) -> Result<String> {
        if ["true", "false"].contains(&self.peek()) { Err(self.expected("a name")) } else { self.name() }
    }

    fn renaming(&mut self) -> Result<HashMap<String, String>> {
        let mut renaming = HashMap::default();
        loop {
            let place = self.place();
            let old = self.before(Self::new_name, "=")?;
            if renaming.insert(old.clone(), self.name()?).is_some() {
                return Err(place.error(format!("'{old}' is renamed twice")));
            }
            if !self.eat(",") {
                return Ok(renaming);
            }
        }
    }

    fn variable(&mut self) -> Result<Variable> {
        let place = self.place();
        let name = self.before(Self::new_name, ":")?;
        let (kind, range) = if self.eat("bool") {
            (Type::Bool, None)
        } else if self.eat("int") {
            (Type::Whole, None)
        } else if self.eat("[") {
            (Type::Whole, Some([self.before(Self::expression, "..")?, self.before(Self::expression, "]")?]))
        } else {
            return Err(self.expected("a range such as [0..5], bool or int"));
        };
        let initial = self.eat("init").then(|| self.expression()).transpose()?;
        self.expect(";")?;
        Ok(Variable { place, name, kind, range, initial })
    }

    fn module(&mut self) -> Result<Module> {
        let mut module = Module {
            place: self.place(),
            name: self.name()?,
            base: None,
            renaming: HashMap::default(),
            variables: Vec::new(),
            commands: Vec::new(),
        };
        if self.eat("=") {
            module.base = Some(self.before(Self::name, "[")?);
            module.renaming = self.before(Self::renaming, "]")?;
            self.expect("endmodule")?;
            return Ok(module);
        }
        while !self.eat("endmodule") {
            match self.action()? {
                Some(action) => {
                    let guard = self.before(Self::expression, "->")?;
                    module.commands.push(Command {
                        action,
                        guard,
                        updates: self.before(|parser| parser.list("+", Self::update), ";")?,
                    });
                }
                None if self.ahead(1) == ":" => module.variables.push(self.variable()?),
                None => return Err(self.expected("a variable, a command or 'endmodule'")),
            }
        }
        Ok(module)
    }

    /// Nothing unless square brackets are next, and then any name in them.
    fn action(&mut self) -> Result<Option<Option<String>>> {
        self.eat("[").then(|| if self.eat("]") { Ok(None) } else { self.before(Self::name, "]").map(Some) }).transpose()
    }

    fn update(&mut self) -> Result<Update> {
        let is_certain = (self.peek(), self.ahead(2)) == ("(", "'") || (self.peek(), self.ahead(1)) == ("true", ";");
        let chance = (!is_certain).then(|| self.before(Self::expression, ":")).transpose()?;
        let assignment = |parser: &mut Self| {
            let name = parser.expect("(").and_then(|()| parser.before(Self::name, "'"))?;
            Ok((name, parser.expect("=").and_then(|()| parser.before(Self::expression, ")"))?))
        };
        Ok(Update { chance, assignments: if self.eat("true") { Vec::new() } else { self.list("&", assignment)? } })
    }

    fn reward(&mut self) -> Result<Reward> {
        Ok(Reward {
            action: self.action()?,
            guard: self.before(Self::expression, ":")?,
            value: self.before(Self::expression, ";")?,
        })
    }
}
