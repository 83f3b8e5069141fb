//! How each interface writes the options that messages and help mention.

use kemeny::message::{Mention, spelled};

use crate::{Common, Kind, Options, Parameter, Place, definitions};

/// An option of this name. Commands that share a name give it the same spelling.
fn parameter(name: &str) -> Option<Parameter> {
    let own = definitions().iter().flat_map(|definition| &definition.parameters).find(|own| own.name == name);
    own.cloned().or_else(|| Common::parameters().into_iter().find(|common| common.name == name))
}

/// A word as a shell would take it.
pub fn shell_word(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "-_./=,:…".contains(letter)) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// The text with its options as in `--dead-ends absorb`.
pub fn for_command_line(text: &str) -> String {
    spelled(text, |Mention { name, value }| {
        let parameter = parameter(name)?;
        if parameter.on_command_line == Place::Positional {
            return Some(parameter.value_name());
        }
        let flag = format!("--{}", parameter.long_name());
        Some(value.map_or(flag.clone(), |value| format!("{flag} {}", shell_word(value))))
    })
}

/// The text with its options as in `dead_ends='absorb'`.
pub fn for_python(text: &str) -> String {
    spelled(text, |Mention { name, value }| {
        Some(match (parameter(name)?.kind, value) {
            (Kind::Flag, _) => format!("{name}=True"),
            (_, None) => format!("{name}="),
            (Kind::Count, Some(value)) => format!("{name}={value}"),
            (Kind::Assignments, Some(pair)) if let Some((key, value)) = pair.split_once('=') => {
                format!("{name}={{'{key}': {value}}}")
            }
            (_, Some(value)) => format!("{name}='{value}'"),
        })
    })
}
