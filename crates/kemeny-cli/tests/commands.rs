//! The command as a user runs it.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

const COIN: &str = ",h,t\nh,3/4,1/4\nt,1/2,1/2\n";
const RUIN: &str = "1 0 0 0\n.5 0 .5 0\n0 .5 0 .5\n0 0 0 1\n";

fn run(line: &str, input: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kemeny"));
    command.args(line.split(' ')).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    child.wait_with_output().unwrap()
}

fn printed(line: &str, input: &str) -> String {
    let output = run(line, input);
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn answer(line: &str, input: &str) -> Value {
    serde_json::from_str(&printed(&format!("{line} --json"), input)).unwrap()
}

fn refusal(line: &str, input: &str) -> String {
    let output = run(line, input);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{line}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn each_analysis_has_its_keys() {
    let long_run = answer("stationary - --exact --kemeny --cycle t", COIN);
    assert_eq!(long_run["distributions"], json!([{"h": "2/3", "t": "1/3"}]));
    assert_eq!((&long_run["kemeny_constant"], &long_run["visits_per_cycle"]["h"]), (&json!("4/3"), &json!("2")));
    assert_eq!(long_run["accuracy"], json!({"method": "exact"}));
    assert_eq!(answer("classes -", RUIN)["classes"][1]["cyclic_classes"], json!([["1"], ["2"]]));
    assert_eq!(answer("forecast - --steps 2 --exact", COIN)["matrix"]["t"], json!({"h": "5/8", "t": "3/8"}));
    assert_eq!(answer("forecast - --path h,t,t", COIN)["probability"], json!(0.125));
    assert_eq!(
        answer("absorb - --start 1 --exact", RUIN)["from_start"]["probability"],
        json!({"0": "2/3", "3": "1/3"})
    );
    assert_eq!(answer("analyze -", RUIN)["mean"]["2"], json!(2.0));

    let hit = answer("hit - --target 3 --start 1 --horizon 2 --quantile 0.25 --quantile 0.5", RUIN);
    assert_eq!(
        (&hit["first_passage"], &hit["quantiles"]),
        (&json!([0.0, 0.0, 0.25]), &json!({"0.25": 2, "0.5": "inf"}))
    );
    assert_eq!(hit["mean"]["1"], json!("inf"));
    assert_eq!(hit["conditional_mean"].get("0"), Some(&Value::Null));
}

#[test]
fn a_number_beyond_a_double_is_a_string() {
    let mean = &answer("hit - --target 2", "1 1e-200 0\n1 0 1e-200\n0 0 1\n")["mean"]["0"];
    let (digits, exponent) = mean.as_str().unwrap().split_once('e').unwrap();
    assert!((digits.parse::<f64>().unwrap().log10() + exponent.parse::<f64>().unwrap() - 400.0).abs() < 1e-12);
}

#[test]
fn text_is_aligned_and_cut_and_csv_is_whole() {
    assert!(
        printed("stationary -", COIN)
            .contains("  state  probability  return time\n  h         0.666667          1.5\n")
    );
    let cycle: String = (0..100).map(|state| format!("{state} {} 1\n", (state + 1) % 100)).collect();
    assert!(printed("analyze -", &cycle).contains("15 of 100 rows; --all"));
    assert_eq!(printed("stationary - --csv", &cycle).lines().count(), 101);
    assert_eq!(
        printed("stationary - --csv --exact", "from,to,p\n=A1,=A1,1\n"),
        "state,probability,return time\n'=A1,1,1\n"
    );
}

#[test]
fn failures_exit_with_1_and_say_the_way_out() {
    assert!(refusal("hit - --target T", COIN).contains("did you mean 't'?"));
    assert!(refusal("hit - --target t --horizon 3", COIN).contains("--start"));
    assert!(refusal("analyze missing.csv", "").contains("missing.csv"));
    assert!(refusal("analyze -", ",a,b\na,0.5,0.5\n").contains("--dead-ends"));
    assert_eq!(run("hit -", COIN).status.code(), Some(2));
}

#[test]
fn convert_keeps_fractions_and_leaves_no_part_of_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let [saved, dot, odd] = ["c.json", "c.dot", "c.odd"].map(|name| folder.path().join(name).display().to_string());
    printed(&format!("convert - --csv --output {saved}"), "1/3 2/3\n1 0\n");
    assert_eq!(answer(&format!("stationary {saved} --exact"), "")["distributions"][0]["0"], json!("3/5"));
    printed(&format!("convert - --output {dot}"), "from,to,p\n\"a\"\"\\\",b,1\n");
    assert!(std::fs::read_to_string(dot).unwrap().contains(r#"[label="a\"\\"]"#));
    refusal(&format!("convert - --output {odd}"), COIN);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn edges_without_numbers_count_once_each() {
    let law = &answer("stationary - --exact", "from,to\na,b\na,c\nb,a\nc,a\n")["distributions"][0];
    assert_eq!(law, &json!({"a": "1/2", "b": "1/4", "c": "1/4"}));
}

#[test]
fn options_are_spelled_as_flags() {
    assert!(refusal("integrate x --height 2", "").contains("--height needs --hit-or-miss"));
    assert!(refusal("analyze -", ",a,b\na,0.5,0.5\n").contains("--dead-ends absorb (stay)"));
    assert!(refusal("analyze model:gambler", "").contains("--set goal=…"));
    assert!(refusal("simulate - --steps 1", "from,to,p\ninit,init,1\n").contains("--start or --initial"));
    assert!(refusal("hit - --target `exact`", COIN).contains("'`exact`'"));
    assert!(printed("count --by-frequency hard-core --grid 2x2", "").contains("logarithm"));
    for line in ["sample density x --sheet a", "forecast - --path h --path t", "analyze - --seed x"] {
        assert_eq!(run(line, COIN).status.code(), Some(2), "{line}");
    }
    assert_eq!(run("hit - --target t --horizon many", COIN).status.code(), Some(2));
    assert_eq!(answer("sample --seed 1 --chains 3 hard-core --grid 2x2 --sweeps 10", "")["chains"], json!(3));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    for line in
        ["simulate model:weather --start dry --steps 1000000 --seed 1", "analyze model:weather", "completions bash"]
    {
        let start = |stdout: Stdio| {
            Command::new(env!("CARGO_BIN_EXE_kemeny"))
                .args(line.split(' '))
                .stdout(stdout)
                .stderr(Stdio::piped())
                .output()
                .unwrap()
        };
        let full = start(std::fs::File::options().write(true).open("/dev/full").unwrap().into());
        assert!(full.status.code() == Some(1) && String::from_utf8_lossy(&full.stderr).contains("space"), "{line}");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let closed = start(writer.into());
        assert!(closed.status.success() && closed.stderr.is_empty(), "{line}");
    }
}

#[test]
fn only_a_sum_is_a_total() {
    let states = |weights| answer("sample weights - --seed 1", weights)["estimates"].as_object().unwrap().len();
    assert_eq!((states("none,1\nsome,1\nall,8\n"), states("none,1\nsome,7\nall,8\n")), (3, 2));
    let best = answer("sample knapsack - --capacity 1", "item,weight,value\na,1,1\nb,1,1\nAll,1,100\n");
    assert_eq!(best["best"]["value"], json!(100.0));
    assert!(refusal("sample margins -", "1,0,1\n1,,\n0,1,1\n").contains("row 2"));
    assert_eq!(answer("rasch -", ",1,0\n1,0,1\n0,1,0\n1,0,0\n0,0,1\n")["difficulty"].as_object().unwrap().len(), 3);
    assert!(refusal("sample factor-graph -", "x,y,count\nYes,a,1\nyes,b,2\n").contains("slip"));
    assert!(refusal("integrate 1+1e-6/abs(x-0.3)", "").contains("diverges"));
    assert!(refusal("integrate x<1e-7?1/x:1", "").contains("diverges"));
    assert!(refusal("rasch -", "1,0,1\n1,0\n0,1,1\n").contains("line 2"));
    assert!(refusal("sample factor-graph -", "sex,weight,n\nf,60,3\nm,80,4\n").contains("could hold the weights"));
    assert!(answer("rasch -", ",a,b\nx,1,0\ny,0,1\nz,1,1\n")["difficulty"]["a"].is_number());
    assert_eq!(answer("count margins -", "a,b,who\nyes,no,Ann\nno,yes,Bo\n")["count"], "2");
}

#[test]
fn no_option_is_ignored_and_no_input_replaced() {
    assert!(refusal("stationary model:weather --transpose", "").contains("a model takes no"));
    assert!(refusal("fit - --lines --weight w", "a b").contains("no columns"));
    assert!(refusal("sample factor-graph - --moves block --kernel k.csv", "MARKOV 1 2 1 1 0 2 1 1").contains("sites"));
    let simulation =
        "simulate examples/machine.csv --start running --steps 1 --output examples/../examples/machine.csv";
    assert!(refusal(simulation, "").contains("written over"));
    assert!(refusal("analyze - --plot picture", COIN).contains(".svg"));
}

#[test]
fn what_was_never_seen_is_not_certain() {
    let summary = answer("simulate - --start 0 --steps 9 --paths 100 --summary --seed 1", "0.999999 1e-6\n0 1\n");
    // A path is absorbed at each step with the chance 1e-6, and then spends 1 to 9 tenths of its time there.
    let error = (1e-6 * 2.85 / 100.0f64).sqrt();
    let absorbed = &summary["occupation"]["1"];
    assert!(absorbed["mean"] == 0.0 && (absorbed["standard_error"].as_f64().unwrap() / error - 1.0).abs() < 1e-4);
}

#[test]
fn the_long_run_of_a_fit_has_the_level_asked_for() {
    let upper = |level| {
        answer(&format!("fit examples/subscribers.csv --seed 1 --level {level}"), "")["stationary"]["upper"]["trial"]
            .as_f64()
            .unwrap()
    };
    assert!(upper(0.999) > upper(0.95));
}
