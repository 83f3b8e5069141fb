//! A model whose names have been resolved.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use kemeny::{Error, Result};

use crate::compile::{Compiler, Typed};
use crate::evaluate::{ASK_FOR_RARE_EVENT, Frame, IRRATIONAL};
use crate::expression::{self, Expression};
use crate::moves::{Command, Commands, Update};
use crate::node::{Node, Slot, Type};
use crate::program::{self, BUILT_IN_LABELS, Definition, Module, Program};
use crate::quantity::Quantity;
use crate::text::{Place, Text};
use crate::tokens::Dialect;

/// The most values that are tried in the search for initial states.
const MAX_TRIES: usize = 200_000_000;
/// The longest chain of modules that copy one another, which also stops a circle of them.
const MAX_COPY_DEPTH: usize = 20;

/// A discrete-time model, with any properties of it. Cloning is cheap.
#[derive(Clone)]
pub struct Model(pub(crate) Arc<Compiled>);

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("variables", &self.0.variables.len())
            .field("properties", &self.0.program.properties.len())
            .finish_non_exhaustive()
    }
}

pub(crate) struct Compiled {
    pub program: Program,
    pub names: HashMap<String, Typed>,
    pub variables: Vec<Variable>,
    /// The words of a packed state.
    pub words: usize,
    pub commands: Commands,
    /// The actions' names. The first stands for commands that have no action.
    pub actions: Vec<Option<String>>,
    /// Whether this copy of the model is built in fractions only to settle what rounding left in doubt. The user did
    /// not ask for fractions then, so its errors do not advise leaving them out.
    settles_rounding: bool,
}

pub(crate) struct Variable {
    pub name: String,
    pub kind: Type,
    pub slot: Slot,
    pub high: i64,
    initial: i64,
    /// The module that owns the variable, or nothing for a global one.
    module: Option<usize>,
}

impl Model {
    /// Compiles a model from its text, the names and values of its open constants, and any texts of properties.
    ///
    /// # Errors
    /// [`Error::Source`], which points at the line, if a text cannot be parsed or uses a name or type wrongly.
    /// [`Error::Invalid`] if `constants` names one that the model does not leave open.
    pub fn new(text: &Text, constants: &[(String, String)], properties: &[Text]) -> Result<Self> {
        let mut program = Program::default();
        program.read_model(text)?;
        for text in properties {
            program.read_properties(text)?;
        }
        for (name, value) in constants {
            let Some(Definition::Constant(_, open @ None)) = program.definitions.get_mut(name) else {
                return Err(Error::Invalid(format!("`set` gives {name}, which is not a constant that is left open")));
            };
            *open = Some(expression::parse(&Text::new(format!("the value of {name}"), value), Dialect::Model)?);
        }
        Self::compile(program, false)
    }

    /// A copy of the model with which to settle, in fractions, what rounding left in doubt.
    pub(crate) fn for_settling(&self) -> Result<Self> {
        Self::compile(self.0.program.clone(), true)
    }

    fn compile(program: Program, settles_rounding: bool) -> Result<Self> {
        let modules: Vec<Module> =
            program.modules.iter().map(|module| copied(module, &program.modules, 0)).collect::<Result<_>>()?;
        let (variables, words) = lay_out(&program, &modules)?;
        let names = variables
            .iter()
            .map(|variable| (variable.name.clone(), (Node::Variable(variable.slot), variable.kind)))
            .collect();
        let mut actions = vec![None];
        let mut commands = Vec::new();
        for (index, module) in modules.iter().enumerate() {
            let mut compiler = Compiler::new(&program, &names);
            compiler.renaming = Some(&module.renaming);
            for command in &module.commands {
                let name = command.action.as_ref().map(|name| compiler.renamed(name).to_owned());
                let action = actions.iter().position(|known| *known == name).unwrap_or(actions.len());
                if action == actions.len() {
                    actions.push(name);
                }
                let updates = command
                    .updates
                    .iter()
                    .map(|update| compiled(update, &compiler, &variables, index, action > 0))
                    .collect::<Result<_>>()?;
                commands.push(Command {
                    place: command.guard.place.clone(),
                    action,
                    module: index,
                    guard: compiler.typed(&command.guard, Type::Bool)?.conjuncts(),
                    updates,
                });
            }
        }
        Ok(Self(Arc::new(Compiled {
            settles_rounding,
            commands: Commands::new(commands, &variables, words),
            program,
            names,
            variables,
            words,
            actions,
        })))
    }
}

/// A renamed module with its base's contents.
fn copied(module: &Module, all: &[Module], depth: usize) -> Result<Module> {
    let Some(name) = &module.base else { return Ok(module.clone()) };
    let base = all
        .iter()
        .find(|base| base.name == *name)
        .filter(|_| depth < MAX_COPY_DEPTH)
        .ok_or_else(|| module.place.error(format!("there is no module '{name}' to copy")))?;
    let base = copied(base, all, depth + 1)?;
    let mut renaming = module.renaming.clone();
    renaming
        .extend(base.renaming.iter().map(|(old, new)| (old.clone(), module.renaming.get(new).unwrap_or(new).clone())));
    Ok(Module { renaming, ..base })
}

fn lay_out(program: &Program, modules: &[Module]) -> Result<(Vec<Variable>, usize)> {
    let mut variables: Vec<Variable> = Vec::new();
    let mut used: u32 = 0;
    let names = HashMap::default();
    let locals = modules
        .iter()
        .enumerate()
        .flat_map(|(index, module)| module.variables.iter().map(move |variable| (Some(index), variable)));
    for (module, declared) in program.globals.iter().map(|global| (None, global)).chain(locals) {
        let mut compiler = Compiler::new(program, &names);
        compiler.renaming = module.map(|index| &modules[index].renaming);
        let name = compiler.renamed(&declared.name).to_owned();
        let whole = |expression: &Expression| compiler.whole(expression, declared.kind);
        let [low, high] = match (&declared.range, declared.kind) {
            (Some([low, high]), _) => [whole(low)?, whole(high)?],
            (_, Type::Bool) => [0, 1],
            _ => [i32::MIN.into(), i32::MAX.into()],
        };
        let initial = match &declared.initial {
            Some(initial) => whole(initial)?,
            None if declared.range.is_some() => low,
            None => 0,
        };
        let fault = if program.definitions.contains_key(&name) || variables.iter().any(|other| other.name == name) {
            "is defined twice"
        } else if low < i32::MIN.into() || high > i32::MAX.into() {
            "has a range beyond 32 bits"
        } else if !(low..=high).contains(&initial) {
            "starts outside its range, or that is empty"
        } else if declared.initial.is_some() && program.initial.is_some() {
            "has an initial value, though there is an init block"
        } else {
            ""
        };
        if !fault.is_empty() {
            return Err(declared.place.error(format!("'{name}' {fault}")));
        }
        let bits = (64 - ((high - low) as u64).leading_zeros()).max(1);
        // No variable straddles two words.
        if used % 64 + bits > 64 {
            used = used.next_multiple_of(64);
        }
        variables.push(Variable {
            name,
            kind: declared.kind,
            slot: Slot { word: used / 64, shift: used % 64, mask: (1 << bits) - 1, low },
            high,
            initial,
            module,
        });
        used += bits;
    }
    Ok((variables, used.div_ceil(64).max(1) as usize))
}

fn compiled(
    update: &program::Update,
    compiler: &Compiler,
    variables: &[Variable],
    module: usize,
    is_synchronised: bool,
) -> Result<Update> {
    let mut assignments: Vec<(usize, Node)> = Vec::new();
    for (name, value) in &update.assignments {
        let name = compiler.renamed(name);
        let index = variables
            .iter()
            .position(|variable| variable.name == name)
            .ok_or_else(|| value.place.error(format!("there is no variable '{name}'")))?;
        let fault = match variables[index].module {
            _ if assignments.iter().any(|(other, _)| *other == index) => "is updated twice",
            Some(owner) if owner != module => "belongs to another module",
            None if is_synchronised => "is global, so a command with an action cannot update it",
            _ => "",
        };
        if !fault.is_empty() {
            return Err(value.place.error(format!("'{name}' {fault}")));
        }
        assignments.push((index, compiler.typed(value, variables[index].kind)?));
    }
    let chance = match &update.chance {
        Some(chance) => compiler.typed(chance, Type::Real)?,
        None => Node::exact(1.into()),
    };
    Ok(Update { chance: Quantity::new(chance), assignments })
}

impl Compiled {
    /// A state's label, which is also the condition that picks it out.
    pub fn describe(&self, state: &[u64]) -> String {
        let part = |variable: &Variable| match (variable.kind, variable.slot.get(state)) {
            (Type::Bool, value) => format!("{}={}", variable.name, value == 1),
            (_, value) => format!("{}={value}", variable.name),
        };
        self.variables.iter().map(part).collect::<Vec<_>>().join("&")
    }

    /// The inverse of [`Self::describe`].
    pub fn packed(&self, label: &str) -> Option<Vec<u64>> {
        let mut state = vec![0; self.words];
        for (variable, part) in self.variables.iter().zip(label.split('&')) {
            let value = part.split_once('=')?.1;
            let value = value.parse().unwrap_or(i64::from(value == "true"));
            variable.slot.set(&mut state, value.clamp(variable.slot.low, variable.high));
        }
        (self.describe(&state) == label).then_some(state)
    }

    /// Fails with any fault that evaluation has noted.
    #[inline]
    pub fn check(&self, frame: &Frame, place: &Place) -> Result<()> {
        frame.fault.get().map_or(Ok(()), |fault| Err(self.fault(frame, place, fault)))
    }

    #[cold]
    pub fn fault(&self, frame: &Frame, place: &Place, fault: &str) -> Error {
        let state = self.describe(frame.state);
        if self.settles_rounding && fault == IRRATIONAL {
            return place.error(format!("this has no value in fractions; {ASK_FOR_RARE_EVENT}, in the state {state}"));
        }
        place.error(format!("{fault}, in the state {state}"))
    }

    /// A label's name, or any expression, as a condition on states.
    pub fn condition(&self, text: &str, names: &HashMap<String, Typed>) -> Result<(Node, Place)> {
        let is_label = self.program.labels.contains_key(text) || BUILT_IN_LABELS.contains(&text);
        let text = if is_label { format!("\"{text}\"") } else { text.into() };
        let parsed = expression::parse(&Text::new("the condition", text), Dialect::Model)?;
        Ok((Compiler::new(&self.program, names).typed(&parsed, Type::Bool)?, parsed.place))
    }

    /// The initial states, one after another. Each part of an init block is tried as soon as its variables have values.
    pub fn initial_states(&self) -> Result<Vec<u64>> {
        let mut state = vec![0; self.words];
        let mut found = Vec::new();
        let Some(block) = &self.program.initial else {
            for variable in &self.variables {
                variable.slot.set(&mut state, variable.initial);
            }
            return Ok(state);
        };
        let mut due = vec![Vec::new(); self.variables.len().max(1)];
        for part in Compiler::new(&self.program, &self.names).typed(block, Type::Bool)?.conjuncts() {
            let mut slots = Vec::new();
            part.slots(&mut slots);
            due[self.variables.iter().rposition(|variable| slots.contains(&variable.slot)).unwrap_or(0)].push(part);
        }
        let mut depth = 0;
        for _ in 0..MAX_TRIES {
            let frame = Frame::at(&state, 0);
            let holds = due[depth].iter().all(|part| part.holds(&frame));
            self.check(&frame, &block.place)?;
            if holds && depth + 1 < self.variables.len() {
                depth += 1;
                continue;
            }
            if holds {
                let bytes = if found.len() == found.capacity() { 64.0 * found.len() as f64 } else { 0.0 };
                kemeny::memory::require(bytes, || "the initial states".into())?;
                found.extend(&state);
            }
            let Some(next) =
                self.variables.iter().take(depth + 1).rposition(|variable| variable.slot.get(&state) < variable.high)
            else {
                return if found.is_empty() { Err(block.place.error("no state satisfies this")) } else { Ok(found) };
            };
            for variable in &self.variables[next + 1..=depth] {
                variable.slot.set(&mut state, variable.slot.low);
            }
            let value = self.variables[next].slot.get(&state) + 1;
            self.variables[next].slot.set(&mut state, value);
            depth = next;
        }
        Err(block.place.error("the search for initial states is past the limit of 2e8 tries"))
    }
}
