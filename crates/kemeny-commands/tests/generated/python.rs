//! The parts of the Python package that follow from the definitions.

use kemeny_commands::commands::sampling::SampleOptions;
use kemeny_commands::inputs::{ChainOptions, DataOptions, RuleOptions};
use kemeny_commands::spelling::for_python;
use kemeny_commands::{Common, Definition, Key, Kind, Options, Parameter, Place, Returns, Shape, definitions};

const WIDTH: usize = 112;

/// A module, which imports whichever of the names that its body uses.
fn module(about: &str, body: &str) -> String {
    let imports = [
        ("collections.abc", "Callable Hashable Iterable Mapping Sequence"),
        ("concurrent.futures", "Executor"),
        ("typing", "Any Literal TypedDict"),
        ("numpy.typing", "NDArray"),
        ("kemeny", "_fit _native _results"),
        ("kemeny._figures", "Figure Figures Record Table"),
        ("kemeny._types", "Number Path States Values"),
    ];
    let words: Vec<&str> = body.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    let mut text = format!(
        "\"\"\"{about}\"\"\"\n\n# Generated from crates/kemeny-commands. Change it there.\n\nfrom __future__ import annotations\n\n"
    );
    for (source, names) in imports {
        let used: Vec<&str> = names.split(' ').filter(|name| words.contains(name)).collect();
        if !used.is_empty() {
            text += &format!("from {source} import {}\n", used.join(", "));
        }
    }
    text + body
}

/// A paragraph in lines that begin with `indent`.
fn wrapped(text: &str, indent: &str) -> String {
    let mut lines = vec![indent.to_owned()];
    for word in text.split(' ') {
        let line = lines.last_mut().expect("there is a first line");
        if line.len() == indent.len() {
            line.push_str(word);
        } else if line.len() + word.len() < WIDTH {
            line.extend([" ", word]);
        } else {
            lines.push(format!("{indent}{word}"));
        }
    }
    lines.join("\n") + "\n"
}

fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("    {line}\n") }).collect()
}

/// The type that Python takes for a kind, and what its docstring adds to the help.
fn accepted(kind: Kind) -> (String, &'static str) {
    let (annotation, remark) = match kind {
        Kind::Flag => ("bool", ""),
        Kind::Count | Kind::Integer => ("int", ""),
        Kind::Float => ("float", ""),
        Kind::Number => ("Number", ""),
        Kind::Text => ("str", ""),
        Kind::Choice(words) => return (format!("Literal{words:?}"), ""),
        Kind::Joined(_) => ("str | Iterable[Any]", " The parts may be given as a sequence."),
        Kind::Label | Kind::State => ("Hashable", ""),
        Kind::File => ("Path", ""),
        Kind::Assignments => ("Mapping[Any, Any]", " Give a dict from names to values."),
        Kind::Region => ("Mapping[str, tuple[Any, Any]]", " Give a dict from each variable to its low and high end."),
        Kind::Chain | Kind::ChainOrDeck => ("Any", ""),
        Kind::Graph => ("Any", " Give a file, a networkx graph, a matrix, or a list of pairs."),
        Kind::Values => ("Values", " Give a mapping by label, a sequence in order, or a file."),
        Kind::Data => (
            "Any",
            " It may also be a sequence of states, a list or 2-D array of sequences, a pandas, Polars or Arrow table, or a list of tables. A fit also takes a Dask frame or `Counts`.",
        ),
        Kind::Prices => ("Any", "It is a file, a frame, a series or a list."),
        Kind::Responses => ("Any", " Give a file, an array or a frame, in which NaN or None is a missing answer."),
        Kind::Groups => ("str | Iterable[Hashable]", " For an array or a frame, give each row's group."),
        Kind::Items => ("Any", " Give a file, a frame, or a dict of columns."),
        Kind::Factors => (
            "Any",
            " It may also be a frame, a dict of columns, or pairs of some variables' numbers and an array with an axis for each.",
        ),
        Kind::Evidence => ("Path | Mapping[Any, Any]", " It may also be a dict from variables to their values."),
        Kind::Chance => ("Number | Callable[[int], Any]", " It may also be a function, which proves no recurrence."),
        Kind::Integrand => {
            ("str | Callable[..., Any]", " Give a formula, or a function that takes an array for each variable.")
        }
        Kind::Statistic => (
            "str | Callable[[NDArray[Any]], float]",
            " It may also be a function of the table, whose high values are extreme.",
        ),
        Kind::Rule => ("Callable[[list[Hashable]], bool]", ""),
    };
    (annotation.into(), remark)
}

fn annotation(parameter: &Parameter) -> String {
    let (one, _) = accepted(parameter.kind);
    match parameter.kind {
        _ if !parameter.is_list => one,
        Kind::Assignments | Kind::Region | Kind::Data => one,
        Kind::State => "States".into(),
        Kind::Chain => "Sequence[Any]".into(),
        _ => format!("{one} | Iterable[{one}]"),
    }
}

/// A parameter as a signature has it.
fn declaration(parameter: &Parameter) -> String {
    let start = format!("{}: {}", parameter.name, annotation(parameter));
    match parameter.default.as_ref().filter(|_| !parameter.is_list) {
        _ if parameter.is_required => start,
        _ if parameter.kind == Kind::Flag => format!("{start} = False"),
        Some(number) if number.parse::<f64>().is_ok() => format!("{start} = {number}"),
        Some(text) => format!("{start} = {text:?}"),
        None => format!("{start} | None = None"),
    }
}

/// The entry of a parameter in a docstring.
fn entry(parameter: &Parameter) -> String {
    let (help, default) = parameter.help_and_default();
    let several = if parameter.is_list && parameter.kind == Kind::State && !parameter.has_commas {
        " Give one or several."
    } else {
        ""
    };
    let default = default.map_or(String::new(), |default| format!(" Default: {default}."));
    let text = format!("{help}.{several}{}{default}", accepted(parameter.kind).1);
    format!("{}\n{}", parameter.name, wrapped(&for_python(&text), "    "))
}

fn function(definition: &Definition) -> String {
    let common = Common::parameters();
    let own = || definition.parameters.iter().filter(|parameter| parameter.in_python != Place::Absent);
    let placed = |place| own().filter(move |parameter| parameter.in_python == place);
    let is_method = placed(Place::Receiver).next().is_some();

    let mut signature: Vec<String> = placed(Place::Receiver).map(|_| "self".into()).collect();
    signature.extend(placed(Place::Positional).map(declaration));
    signature.push("*".into());
    signature.extend(placed(Place::Named).chain(&common).map(declaration));
    signature.push("executor: Executor | None = None".into());

    let class = format!("_results.{}", definition.result);
    let (returned, suffix) = match definition.returns {
        Returns::Result => (class.clone(), String::new()),
        Returns::Subclass(name) => (format!("_fit.{name}"), String::new()),
        Returns::Key(key) => ("Any".into(), format!(".{key}")),
        Returns::Varies => ("Any".into(), String::new()),
    };
    // The native module takes the arguments in this order.
    let names = common.iter().chain(own()).map(|own| if own.in_python == Place::Receiver { "self" } else { own.name });
    let name = python_name(definition);
    let body = if own().any(|parameter| parameter.kind == Kind::Data) {
        format!("return _fit.{name}(locals())\n")
    } else {
        let arguments = wrapped(&(names.collect::<Vec<_>>().join(", ") + ","), "    ");
        format!("return _native.run({:?}, {class}, (\n{arguments}), executor){suffix}\n", definition.name)
    };

    let entries: String = placed(Place::Positional).chain(placed(Place::Named)).chain(&common).map(entry).collect();
    let about = wrapped(&format!("\"\"\"{}.", for_python(definition.about)), "");
    let docstring = format!(
        "{about}\nParameters\n----------\n{entries}executor\n    Shares the work out, and gives the result that this process would.\n\"\"\"\n"
    );
    let signature: String = signature.iter().map(|parameter| format!("    {parameter},\n")).collect();
    let text = format!("def {name}(\n{signature}) -> {returned}:\n{}", indented(&(docstring + &body)));
    if is_method { indented(&text) } else { text }
}

fn python_name(definition: &Definition) -> String {
    definition.name.rsplit(' ').next().unwrap_or_default().replace('-', "_")
}

fn exported(mut names: Vec<String>) -> String {
    names.sort();
    format!("\n__all__ = [\n{}]\n", names.iter().map(|name| format!("    {name:?},\n")).collect::<String>())
}

pub fn functions(about: &str, commands: &[&Definition]) -> String {
    let bodies: String = commands.iter().map(|definition| format!("\n\n{}", function(definition))).collect();
    module(about, &(exported(commands.iter().map(|definition| python_name(definition)).collect()) + &bodies))
}

pub fn methods(commands: &[&Definition]) -> String {
    let about = "The commands that take a chain.";
    let bodies: String = commands.iter().map(|definition| format!("\n{}", function(definition))).collect();
    module(about, &format!("\n\nclass Commands:\n    \"\"\"{about}\"\"\"\n\n    __slots__ = ()\n{bodies}"))
}

/// The keywords of the calls that are not commands, as typed dicts.
pub fn option_groups() -> String {
    let with_common = |own: Vec<Parameter>, names: &[&str]| {
        own.into_iter().chain(Common::parameters().into_iter().filter(|common| names.contains(&common.name))).collect()
    };
    let groups: [(&str, &str, Vec<Parameter>); 5] = [
        ("Settings", Common::ABOUT, Common::parameters()),
        ("Rules", RuleOptions::ABOUT, with_common(RuleOptions::parameters(), &["exact"])),
        ("Reading", ChainOptions::ABOUT, with_common(ChainOptions::parameters(), &["exact"])),
        ("DataOptions", DataOptions::ABOUT, with_common(DataOptions::parameters(), &["threads"])),
        ("Sampling", SampleOptions::ABOUT, with_common(SampleOptions::parameters(), &["seed", "threads"])),
    ];
    let mut body = String::new();
    for (name, about, parameters) in groups {
        let entries: String = parameters.iter().map(entry).collect();
        let fields: String =
            parameters.iter().map(|own| format!("{}: {} | None\n", own.name, annotation(own))).collect();
        body += &format!(
            "\n\nclass {name}(TypedDict, total=False):\n{}",
            indented(&format!("\"\"\"{about}\n\n{entries}\"\"\"\n\n{fields}"))
        );
    }
    module("The keyword arguments of the calls that are not commands.", &body)
}

fn attribute(key: &Key) -> String {
    let annotation = match key.shape {
        Shape::Flag => "bool",
        Shape::Count => "int",
        Shape::Text => "str | None",
        Shape::State => "Hashable",
        Shape::States => "list[Hashable]",
        Shape::Figure => "Figure",
        Shape::Figures => "Figures",
        Shape::Table => "Table",
        Shape::Series => "NDArray[Any]",
        Shape::Laws => "list[Figures]",
        Shape::NamedFigures | Shape::Record => "Record",
        Shape::List => "list[Any]",
        Shape::Varies => "Any",
    };
    let needs = if key.needs.is_empty() { String::new() } else { format!(", {:?}", for_python(key.needs)) };
    format!("    {}: {annotation} = key({:?}, {:?}{needs})\n", key.name, key.name, format!("{}.", key.meaning))
}

/// A class for each kind of result. One that several commands share has the keys of them all.
pub fn results() -> String {
    let mut names: Vec<String> = Vec::new();
    let mut body = String::new();
    for first in definitions() {
        if names.iter().any(|name| name == first.result) {
            continue;
        }
        names.push(first.result.into());
        let commands: Vec<_> = definitions().iter().filter(|definition| definition.result == first.result).collect();
        let listed: Vec<String> = commands.iter().map(|definition| format!("`{}`", python_name(definition))).collect();
        body +=
            &format!("\n\nclass {}(Result):\n    \"\"\"The result of {}.\"\"\"\n\n", first.result, listed.join(", "));
        let mut seen = Vec::new();
        for key in commands.iter().flat_map(|definition| (definition.keys)()) {
            if !seen.contains(&key.name) {
                seen.push(key.name);
                body += &attribute(&key);
            }
        }
    }
    let base = "from kemeny._result import Result, key\n\n# Pickled results and pictures look for these names here.\nfrom kemeny._result import Picture as Picture\nfrom kemeny._result import _StoredAnswer as _StoredAnswer\n";
    module(
        "The results of the commands. Their attributes are the JSON keys.",
        &format!("{base}{}{body}", exported(names)),
    )
}
