//! The named values that a command's answer may hold.

/// One JSON key, which is also an attribute in Python.
#[derive(Debug, Clone)]
pub struct Key {
    /// Its name.
    pub name: &'static str,
    /// What kind of value it holds.
    pub shape: Shape,
    /// What the value is, as a sentence without its full stop.
    pub meaning: &'static str,
    /// What must be given for the answer to have it, or nothing if it always does.
    pub needs: &'static str,
}

/// The kinds of value that a key holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Yes or no.
    Flag,
    /// A whole number that is not an estimate.
    Count,
    /// A word or a sentence.
    Text,
    /// One state.
    State,
    /// A list of states.
    States,
    /// One figure.
    Figure,
    /// A figure for each state.
    Figures,
    /// A figure for each pair of states.
    Table,
    /// Figures in an array.
    Series,
    /// A list with a law for each closed class.
    Laws,
    /// Figures by name. Unlike a record, they get intervals.
    NamedFigures,
    /// Other values by name.
    Record,
    /// A list of other values.
    List,
    /// A value whose kind depends on the question.
    Varies,
}

impl Shape {
    /// Whether it holds only figures, which have intervals if the chain was fitted.
    pub(crate) fn holds_figures(self) -> bool {
        matches!(self, Self::Figure | Self::Figures | Self::Table | Self::Series | Self::Laws | Self::NamedFigures)
    }
}

impl Key {
    pub(crate) const fn new(name: &'static str, shape: Shape, meaning: &'static str) -> Self {
        Self { name, shape, meaning, needs: "" }
    }

    pub(crate) const fn needs(self, needs: &'static str) -> Self {
        Self { needs, ..self }
    }
}

pub(crate) const ACCURACY: Key =
    Key::new("accuracy", Shape::Record, "The `method` that found the figures, and the proved `bound` of any iteration");
pub(crate) const SEED: Key = Key::new("seed", Shape::Count, "The seed that gives this result again");
