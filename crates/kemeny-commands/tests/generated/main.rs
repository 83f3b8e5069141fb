//! Python's functions and result classes, and the manual's reference, are those that the definitions give.
//!
//! After changing a command, `UPDATE_EXPECT=1 cargo test --release --test generated` writes them again.

mod manual;
mod python;

use expect_test::expect_file;
use kemeny_commands::{Definition, Place, definitions};

fn assert_current(path: &str, text: &str) {
    expect_file![format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))].assert_eq(text);
}

fn is_method(definition: &Definition) -> bool {
    definition.parameters.iter().any(|parameter| parameter.in_python == Place::Receiver)
}

/// The commands whose names begin with this word, or else those that have one word.
fn family(word: Option<&str>) -> impl Iterator<Item = &'static Definition> {
    definitions().iter().filter(move |definition| definition.name.split_once(' ').map(|(first, _)| first) == word)
}

#[test]
fn the_python_package_is_current() {
    let (methods, functions): (Vec<_>, Vec<_>) = family(None).partition(|definition| is_method(definition));
    let sample: Vec<_> = family(Some("sample")).collect();
    let count: Vec<_> = family(Some("count")).collect();
    let files = [
        ("_generated/methods.py", python::methods(&methods)),
        ("_generated/functions.py", python::functions("The commands that take no chain.", &functions)),
        ("_generated/sample.py", python::functions("The built-in samplers.", &sample)),
        ("_generated/options.py", python::option_groups()),
        (
            "count.py",
            python::functions(
                "The size of a state space: exact where that is cheap, and otherwise an estimate.",
                &count,
            ),
        ),
        ("_results.py", python::results()),
    ];
    for (name, text) in files {
        assert_current(&format!("python/kemeny/{name}"), &text);
    }
}

#[test]
fn the_reference_is_current() {
    assert_current("docs/reference.md", &manual::reference());
}
