//! Every command's example, in each medium. The texts are kept in `snapshots`, and so pin the random streams too.
//!
//! `UPDATE_EXPECT=1 cargo test --release --test snapshots` writes them again.

#![cfg(unix)]

use std::path::Path;
use std::process::{Command, Output};

use expect_test::expect_file;
use kemeny_commands::definitions;
use tempfile::TempDir;

/// A folder for outputs, in which the examples are at hand.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    std::os::unix::fs::symlink(examples, folder.path().join("examples")).unwrap();
    folder
}

fn run(line: &str, folder: &TempDir) -> Output {
    Command::new(env!("CARGO_BIN_EXE_kemeny")).args(line.split(' ')).current_dir(folder).output().unwrap()
}

fn printed(line: &str, folder: &TempDir) -> String {
    let output = run(line, folder);
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn each_example_prints_its_snapshot() {
    let folder = folder();
    for definition in definitions() {
        let line = format!("{} --seed 1", definition.example);
        let text = format!("$ kemeny {line}\n{}", printed(&line, &folder));
        expect_file![format!("snapshots/{}.txt", definition.name.replace(' ', "-"))].assert_eq(&text);
    }
}

#[test]
fn seeded_paths_keep_their_values() {
    let folder = folder();
    let lines = [
        "simulate examples/machine.csv --start running --steps 12 --paths 2",
        "simulate examples/queue.prism --set size=5 --steps 12",
        "walk --steps 8 --paths 2 --csv",
        "branching --offspring poisson:1.5 --generations 6 --paths 2 --csv",
        "price --spot 100 --steps 4 --up-factor 2 --down-factor 1/2 --paths 2 --csv",
        "rasch --abilities -1,0,1 --difficulties 0,1",
    ];
    let texts =
        lines.map(|line| format!("$ kemeny {line} --seed 1\n{}", printed(&format!("{line} --seed 1"), &folder)));
    expect_file!["snapshots/seeded-paths.txt"].assert_eq(&texts.join("\n"));
}

#[test]
fn each_answer_has_the_keys_that_its_command_declares() {
    let folder = folder();
    for definition in definitions() {
        let json = printed(&format!("{} --seed 1 --json", definition.example), &folder);
        let answer: serde_json::Map<_, _> = serde_json::from_str(&json).unwrap();
        let keys = (definition.keys)();
        assert!(!answer.is_empty());
        for name in answer.keys() {
            assert!(keys.iter().any(|key| key.name == name), "{} does not declare {name}", definition.name);
        }
    }
}

#[test]
fn each_answer_makes_a_report_and_each_help_shows_its_example() {
    let folder = folder();
    for definition in definitions() {
        printed(&format!("{} --seed 1 --report page.html", definition.example), &folder);
        let page = std::fs::read_to_string(folder.path().join("page.html")).unwrap();
        assert!(page.starts_with("<!doctype html>") && page.contains("How it was computed"), "{}", definition.name);
        assert_eq!(page.matches("<svg").count(), page.matches("</svg>").count());
        assert!(
            page.split("<svg").skip(1).all(|rest| !rest.split("</svg>").next().unwrap().contains("NaN")),
            "{}",
            definition.name
        );
        let help = printed(&format!("{} --help", definition.name), &folder);
        assert!(help.contains(&format!("kemeny {}", definition.name)) && help.contains("Example:"));
    }
}
