//! The command line's words, made from the definitions of the commands.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use kemeny_commands::commands::FAMILIES;
use kemeny_commands::spelling::for_command_line;
use kemeny_commands::{Common, Definition, Given, Kind, Options, Parameter, Place, definitions};

use crate::printer;

pub fn grammar() -> Command {
    let solving = Common::parameters();
    let common = printer::arguments().into_iter().chain(solving.iter().map(argument));
    let mut root = Command::new("kemeny")
        .bin_name("kemeny")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Markov chains: every number is right, or it says why it cannot be")
        .after_help("Start with:\n  kemeny analyze examples/ratings.csv")
        .max_term_width(100)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args(common.map(|option| option.global(true).help_heading("Every command")));
    for definition in definitions() {
        root = match FAMILIES.iter().find(|(word, _)| is_in_family(definition, word)) {
            None => root.subcommand(command(definition, &[])),
            Some((word, about)) if root.find_subcommand(word).is_none() => root.subcommand(family(word, about)),
            Some(_) => root,
        };
    }
    root.subcommand(
        Command::new("completions")
            .about("Print the script that completes commands in a shell")
            .after_help("Example:\n  kemeny completions bash")
            .arg(Arg::new("shell").help("The shell").required(true).value_parser(value_parser!(clap_complete::Shell))),
    )
}

fn is_in_family(definition: &Definition, word: &str) -> bool {
    definition.name.split_once(' ').is_some_and(|(first, _)| first == word)
}

fn members(word: &str) -> Vec<&'static Definition> {
    definitions().iter().filter(|member| is_in_family(member, word)).collect()
}

fn takes(definition: &Definition, parameter: &Parameter) -> bool {
    definition.parameters.iter().any(|own| own.name == parameter.name)
}

/// The options that most of a family's commands have, which may also come before the command's own word.
fn shared(members: &[&'static Definition]) -> Vec<&'static Parameter> {
    let mut shared: Vec<&Parameter> = Vec::new();
    for parameter in members.iter().flat_map(|member| &member.parameters) {
        let is_usual = 2 * members.iter().filter(|member| takes(member, parameter)).count() > members.len();
        if is_usual && parameter.on_command_line == Place::Named && shared.iter().all(|own| own.name != parameter.name)
        {
            shared.push(parameter);
        }
    }
    shared
}

/// Fails if one of its family's options was given to a command that does not take it.
pub fn check_shared(definition: &Definition, matches: &ArgMatches) -> Result<(), String> {
    let Some((word, _)) = definition.name.split_once(' ') else { return Ok(()) };
    for parameter in shared(&members(word)) {
        if !takes(definition, parameter) && given_for(parameter, matches).is_some() {
            return Err(format!("{} takes no --{}", definition.name, parameter.long_name()));
        }
    }
    Ok(())
}

fn family(word: &'static str, about: &'static str) -> Command {
    let members = members(word);
    let shared = shared(&members);
    Command::new(word)
        .about(about)
        .after_help(format!("Example:\n  kemeny {}", members[0].example))
        .subcommand_required(true)
        .args(shared.iter().map(|parameter| argument(parameter).global(true)))
        .subcommands(members.iter().map(|member| command(member, &shared)))
}

fn command(definition: &Definition, inherited: &[&Parameter]) -> Command {
    let is_own = |parameter: &&Parameter| {
        parameter.on_command_line != Place::Absent && inherited.iter().all(|shared| shared.name != parameter.name)
    };
    Command::new(definition.name.rsplit(' ').next().unwrap_or_default())
        .visible_aliases(definition.alias)
        .about(for_command_line(definition.about))
        .after_help(format!("Example:\n  kemeny {}", definition.example))
        .args(definition.parameters.iter().filter(is_own).map(argument))
}

fn argument(parameter: &Parameter) -> Arg {
    let mut argument = Arg::new(parameter.name)
        .help(for_command_line(&parameter.command_line_help()))
        .help_heading(parameter.heading)
        .required(parameter.is_required);
    if parameter.on_command_line == Place::Named {
        argument = argument.long(parameter.long_name()).short(parameter.short).visible_aliases(parameter.alias);
    }
    if parameter.kind == Kind::Flag {
        return argument.action(ArgAction::SetTrue);
    }
    if let Some(value) = parameter.bare {
        argument = argument.num_args(0..=1).default_missing_value(value);
    }
    argument
        .value_name(parameter.value_name())
        .value_parser(value_parser!(OsString))
        .allow_hyphen_values(may_begin_with_a_hyphen(parameter.kind))
        .action(if parameter.is_list && !parameter.is_given_once { ArgAction::Append } else { ArgAction::Set })
}

/// Numbers, states and formulas may. For other values, a hyphen more likely begins the next option.
fn may_begin_with_a_hyphen(kind: Kind) -> bool {
    use Kind::{Chance, Float, Integer, Integrand, Joined, Number, State, Text};
    matches!(kind, Integer | Float | Number | Joined(_) | State | Text | Chance | Integrand)
}

/// The name of the command that was chosen, and its own matches.
pub fn chosen(mut matches: &ArgMatches) -> (String, &ArgMatches) {
    let mut words = Vec::new();
    while let Some((word, inner)) = matches.subcommand() {
        words.push(word);
        matches = inner;
    }
    (words.join(" "), matches)
}

/// What was given for each of these parameters.
pub fn given(parameters: &[Parameter], matches: &ArgMatches) -> Vec<Option<Given>> {
    parameters.iter().map(|parameter| given_for(parameter, matches)).collect()
}

fn given_for(parameter: &Parameter, matches: &ArgMatches) -> Option<Given> {
    if parameter.on_command_line == Place::Absent {
        return None;
    }
    if parameter.kind == Kind::Flag {
        return matches.get_flag(parameter.name).then(|| Given::value(true));
    }
    let mut items = Vec::new();
    for word in matches.get_many::<OsString>(parameter.name)? {
        match word.to_str() {
            Some(text) => items.extend(parameter.items(text).into_iter().map(Given::Text)),
            // Only a file's name may be other than text.
            None => items.push(Given::value(PathBuf::from(word))),
        }
    }
    if parameter.is_list { Some(Given::List(items)) } else { items.pop() }
}
