//! Jobs that are too large, and systems that give too little.

#![cfg(target_os = "linux")]

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

const HUGE: u64 = u64::MAX;
/// No thread with so large a stack can start.
const NO_THREADS: &str = "export RUST_MIN_STACK=1000000000000000";
const LONG_RUN: &str = "simulate model:weather --start dry --steps 1e9 --output paths.csv";

/// The command, in a shell that has first run `setup`.
fn after(setup: &str, line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{setup} && exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_kemeny")]);
    command.args(line.split(' ')).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    command
}

fn assert_refused(setup: &str, line: &str, words: &str) {
    let output = after(setup, line).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{line}: {message}");
    assert!(message.contains(words), "{line}: {message}");
}

fn assert_too_large(megabytes: u64, line: &str, words: &str) {
    assert_refused(&format!("ulimit -v {}", 1024 * megabytes), &format!("{line} --threads 2"), words);
}

#[test]
fn a_long_law_is_refused_under_a_memory_cap() {
    for line in [
        "hit model:weather --target wet --start dry --horizon 1e7",
        "hit model:weather --target wet --start dry --visits 1e7",
        "walk --steps 1e7 --law",
        "walk --steps 1e7 --target 1",
        "price --spot 100 --strike 105 --steps 1e7 --up-factor 1.001 --down-factor 0.999 --rate 0",
    ] {
        assert_too_large(300, line, "of memory");
    }
}

#[test]
fn a_law_that_fits_is_given_under_a_memory_cap() {
    let line = "hit model:weather --target wet --start dry --horizon 1e5 --csv --threads 2";
    let output = after("ulimit -v 307200", line).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn mixing_is_refused_under_a_memory_cap() {
    assert_too_large(150, "mixing model:ehrenfest --set size=1900", "of memory");
    assert_too_large(150, "mixing model:diffusion --set size=1000", "of memory");
}

#[test]
fn many_chains_are_refused_under_a_memory_cap() {
    assert_too_large(500, "sample weights examples/portfolio.csv --chains 1e5 --sweeps 64", "100000 chains");
    assert_too_large(200, "sample margins examples/islands.csv --chains 1e5 --sweeps 64", "100000 chains");
}

#[test]
fn long_histories_are_refused_under_a_memory_cap() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.csv");
    let random = &mut kemeny::random::stream(1, 0);
    let mut log = String::from("state\n");
    for _ in 0..5000 {
        log += &["a", "b"][kemeny::random::pick(&[0.5, 0.5], random)].repeat(1000);
        log += "\n";
    }
    std::fs::write(&path, log).unwrap();
    assert_too_large(400, &format!("fit {} --order 50", path.display()), "histories needs about");
}

#[test]
fn endless_draws_are_refused() {
    for line in [
        format!("simulate model:weather --start dry --steps 5 --paths {HUGE}"),
        format!("simulate model:weather --start dry --steps 5 --paths {HUGE} --until wet --summary"),
        format!("simulate model:weather --start dry --steps {HUGE} --summary"),
        "simulate model:weather --start dry --steps 1e9 --paths 1e9 --summary".into(),
        format!("simulate examples/queue.prism --set size=5 --steps 5 --paths {HUGE}"),
        format!("integrate x --draws {HUGE}"),
        format!("stationary examples/subscribers.json --draws {HUGE}"),
        format!("sample weights examples/portfolio.csv --sweeps {HUGE}"),
    ] {
        // The limits end a job that is wrongly attempted.
        assert_refused("ulimit -t 10 && ulimit -v 4000000", &format!("{line} --threads 2"), "the limit is 1e13");
    }
}

#[test]
fn paths_that_stop_may_have_any_number_of_steps() {
    let line = format!("simulate model:weather --start dry --steps {HUGE} --until wet --seed 1");
    let output = after("true", &line).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).ends_with(",wet\n"));
}

#[test]
fn one_thread_does_the_work_if_no_more_can_start() {
    let line = "simulate model:weather --start dry --steps 100 --paths 100 --summary --seed 1 --json";
    let usual = after("true", line).output().unwrap();
    let alone = after(NO_THREADS, line).output().unwrap();
    assert!(alone.status.success());
    assert_eq!(alone.stdout, usual.stdout);
    assert!(String::from_utf8_lossy(&alone.stderr).contains("only one is used"));
}

#[test]
fn threads_that_were_asked_for_and_cannot_start_are_refused() {
    assert_refused(NO_THREADS, "stationary model:weather --threads 4", "4 threads could not be started");
    assert_refused("ulimit -v 307200", "stationary model:weather --threads 1000", "lower --threads");
}

/// A long simulation, once it has begun its draft in `folder`.
fn writing(setup: &str, folder: &Path) -> Child {
    let mut child = after(setup, LONG_RUN).current_dir(folder).stderr(Stdio::null()).spawn().unwrap();
    while folder.read_dir().unwrap().next().is_none() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::yield_now();
    }
    child
}

fn send(signal: &str, child: &Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
}

#[test]
fn sigterm_leaves_no_draft_while_other_signals_stay_ignored() {
    for ignored in ["HUP", "INT"] {
        let folder = tempfile::tempdir().unwrap();
        let mut child = writing(&format!("trap '' {ignored}"), folder.path());
        send(ignored, &child);
        send("TERM", &child);
        assert_eq!(child.wait().unwrap().code(), Some(128 + libc::SIGTERM));
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}

#[test]
fn sigterm_ends_a_process_that_has_no_thread_to_watch_for_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = writing(NO_THREADS, folder.path());
    send("TERM", &child);
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
}
