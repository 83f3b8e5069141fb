//! The manual's page of every command's options and keys.

use kemeny_commands::spelling::shell_word;
use kemeny_commands::{Common, Definition, Kind, Options, Parameter, Place, definitions};

const OPENING: &str = "# Reference

This page lists every command's options and keys. It is made from their definitions, as `kemeny COMMAND --help` and
Python's `help()` are. In Python an option such as `--dead-ends` is the keyword `dead_ends`, and each key is an attribute of
the result. [Output](analysis.md#output) says how a command prints its answer.
";

/// A text as a table's cell, with its options as the command line writes them.
fn cell(text: &str) -> String {
    let code = |mention: kemeny::message::Mention| {
        let bare = format!("`{}`", mention.name);
        let spelled = kemeny_commands::spelling::for_command_line(&bare);
        (spelled != bare).then(|| format!("`{spelled}`"))
    };
    kemeny::message::spelled(text, code).replace('|', "\\|").replace(" * ", " × ")
}

fn option_table<'a>(parameters: impl Iterator<Item = &'a Parameter>) -> String {
    let mut rows = String::new();
    for parameter in parameters {
        let name = match parameter.on_command_line {
            Place::Positional => format!("`{}`", parameter.value_name()),
            Place::Absent => format!("`{}=`, in Python", parameter.name),
            _ if parameter.kind == Kind::Flag => format!("`--{}`", parameter.long_name()),
            _ => format!("`--{} {}`", parameter.long_name(), parameter.value_name()),
        };
        rows += &format!("| {name} | {} |\n", cell(&parameter.command_line_help()));
    }
    if rows.is_empty() { rows } else { format!("\n| Option | Meaning |\n|---|---|\n{rows}") }
}

/// The titles of the groups that a command shares with others.
fn headings(definition: &Definition) -> Vec<&'static str> {
    let mut headings: Vec<_> = definition.parameters.iter().filter_map(|parameter| parameter.heading).collect();
    headings.dedup();
    headings
}

fn section(definition: &Definition) -> String {
    let example: Vec<String> = definition.example.split(' ').map(shell_word).collect();
    let mut text = format!(
        "\n## {}\n\n{}.\n\n```sh\nkemeny {}\n```\n",
        definition.name,
        cell(definition.about),
        example.join(" ")
    );
    text += &option_table(definition.parameters.iter().filter(|parameter| parameter.heading.is_none()));
    let link = |heading: &str| format!("[{0}](#{1})", heading.to_lowercase(), heading.to_lowercase().replace(' ', "-"));
    let links: Vec<String> = headings(definition).into_iter().map(link).collect();
    if !links.is_empty() {
        text += &format!("\nIt also takes the options for {}.\n", links.join(" and for "));
    }
    text += "\n| Key | Needs | Value |\n|---|---|---|\n";
    for key in (definition.keys)() {
        text += &format!("| `{}` | {} | {} |\n", key.name, cell(key.needs), key.meaning.replace(" * ", " × "));
    }
    text
}

pub fn reference() -> String {
    let mut text = format!("{OPENING}\n## Every command\n{}", option_table(Common::parameters().iter()));
    text.extend(definitions().iter().map(section));
    let mut listed = Vec::new();
    for definition in definitions() {
        for heading in headings(definition) {
            if !listed.contains(&heading) {
                listed.push(heading);
                let members = definition.parameters.iter().filter(|parameter| parameter.heading == Some(heading));
                text += &format!("\n## {heading}\n{}", option_table(members));
            }
        }
    }
    text
}
