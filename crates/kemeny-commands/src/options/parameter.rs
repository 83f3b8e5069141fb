//! The description of one option.

use super::Argument;

/// What an option takes. On the command line that is always text or a file's name, so most kinds matter only to Python.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Nothing: it is given or not.
    Flag,
    /// A whole number from 0.
    Count,
    /// A whole number of either sign.
    Integer,
    /// A double.
    Float,
    /// A number that keeps all its digits, and may be a fraction.
    Number,
    /// Any text.
    Text,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Several values in one text, with this between them.
    Joined(&'static str),
    /// A column's name, or another label that is not a state.
    Label,
    /// A state's label.
    State,
    /// A file's name.
    File,
    /// Values by name.
    Assignments,
    /// A range for each variable.
    Region,
    /// A chain or its file.
    Chain,
    /// The same, where a shuffle need not list its orders.
    ChainOrDeck,
    /// A graph or its file.
    Graph,
    /// A number for each state, or their file.
    Values,
    /// Observed sequences, or their files.
    Data,
    /// Past prices, or their file.
    Prices,
    /// A table of zeros and ones, or its file.
    Responses,
    /// Each row's group, or the column that holds them.
    Groups,
    /// A knapsack's items, or their file.
    Items,
    /// A factor graph, or its file.
    Factors,
    /// The observed values of variables, or their file.
    Evidence,
    /// A formula in k, or a function of k.
    Chance,
    /// A formula in real variables, or a function of them.
    Integrand,
    /// The name of a table's statistic, or a function of the table.
    Statistic,
    /// A function of a path so far, which says whether it ends.
    Rule,
}

/// How an interface takes an option.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// By its name.
    Named,
    /// By its position.
    Positional,
    /// As the object of a method.
    Receiver,
    /// Not at all.
    Absent,
}

/// One option of a command. Its methods are what `#[option(…)]` may say.
#[derive(Debug, Clone)]
pub struct Parameter {
    /// Its name, with underscores between words.
    pub name: &'static str,
    /// What it does, as a sentence without its full stop.
    pub help: &'static str,
    /// What it takes.
    pub kind: Kind,
    /// Whether it takes several of those.
    pub is_list: bool,
    /// Whether one text may hold several, with commas between them.
    pub has_commas: bool,
    /// Whether it takes a list in one text alone, since the order matters.
    pub is_given_once: bool,
    /// Whether it must be given.
    pub is_required: bool,
    /// Its value if it is left out.
    pub default: Option<String>,
    /// Its value if the command line names it and gives it none.
    pub bare: Option<&'static str>,
    /// One letter that stands for it on the command line.
    pub short: Option<char>,
    /// Another spelling on the command line.
    pub alias: Option<&'static str>,
    /// The title of a group of options that several commands share.
    pub heading: Option<&'static str>,
    /// How the command line takes it.
    pub on_command_line: Place,
    /// How Python takes it.
    pub in_python: Place,
    value: Option<&'static str>,
}

impl Parameter {
    /// Its name on the command line, without the leading hyphens.
    pub fn long_name(&self) -> String {
        self.name.replace('_', "-")
    }

    /// The word that stands for its value in help.
    pub fn value_name(&self) -> String {
        match (self.value, self.kind) {
            (Some(value), _) => value.into(),
            (None, Kind::Count) => "N".into(),
            (None, Kind::State) => "STATE".into(),
            (None, Kind::Label) => "COLUMN".into(),
            (None, Kind::File | Kind::Values | Kind::Graph | Kind::Prices | Kind::Evidence) => "FILE".into(),
            (None, _) => self.name.to_uppercase(),
        }
    }

    /// Its help, and apart from that its default, which the help may describe as `[default: …]`.
    pub fn help_and_default(&self) -> (&str, Option<&str>) {
        match self.help.split_once(" [default: ") {
            Some((help, default)) => (help, default.strip_suffix(']')),
            None => (self.help, self.default.as_deref()),
        }
    }

    /// Its help with any default, and a word on giving several.
    pub fn command_line_help(&self) -> String {
        let (help, default) = self.help_and_default();
        let repeats = self.is_list && !self.has_commas && self.on_command_line == Place::Named;
        let several = if repeats { "; may be repeated" } else { "" };
        default.map_or_else(|| format!("{help}{several}"), |default| format!("{help}{several} [default: {default}]"))
    }

    pub(crate) fn new<T: Argument>(name: &'static str, help: &'static str) -> Self {
        Self {
            name,
            help,
            kind: T::KIND,
            is_list: T::IS_LIST,
            has_commas: false,
            is_given_once: false,
            is_required: false,
            default: None,
            bare: None,
            short: None,
            alias: None,
            heading: None,
            on_command_line: Place::Named,
            in_python: Place::Named,
            value: None,
        }
    }

    /// Says more of an option than its type does, as that a text is a state.
    pub(crate) fn kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn value(self, value: &'static str) -> Self {
        Self { value: Some(value), ..self }
    }

    pub(crate) fn commas(self) -> Self {
        Self { has_commas: true, ..self }
    }

    pub(crate) fn once(self) -> Self {
        Self { is_given_once: true, ..self }
    }

    pub(crate) fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub(crate) fn default(self, default: impl ToString) -> Self {
        Self { default: Some(default.to_string()), ..self }
    }

    pub(crate) fn bare(self, value: &'static str) -> Self {
        Self { bare: Some(value), ..self }
    }

    pub(crate) fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }

    pub(crate) fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub(crate) fn heading(self, heading: &'static str) -> Self {
        Self { heading: Some(heading), ..self }
    }

    pub(crate) fn command_line(self, place: Place) -> Self {
        Self { on_command_line: place, ..self }
    }

    pub(crate) fn python(self, place: Place) -> Self {
        Self { in_python: place, ..self }
    }

    /// Both interfaces take it by its position.
    pub(crate) fn positional(self) -> Self {
        self.command_line(Place::Positional).python(Place::Positional)
    }

    /// The items of `a,b,"c,d"` if it has commas, and otherwise the one text.
    pub fn items(&self, text: &str) -> Vec<String> {
        if !self.has_commas {
            return vec![text.into()];
        }
        // No byte of text ends the one record, so a label may hold a line break.
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).trim(csv::Trim::All).terminator(csv::Terminator::Any(0xff));
        match builder.from_reader(text.as_bytes()).records().next() {
            Some(Ok(record)) => record.iter().map(String::from).collect(),
            _ => Vec::new(),
        }
    }
}
