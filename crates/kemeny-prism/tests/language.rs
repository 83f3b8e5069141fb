//! The language against values worked by hand.

use kemeny::Settings;
use kemeny_prism::{Formula, Model, Simulation, Text};
use rand::RngExt;

const WALK: &str = r#"dtmc const int n; global stuck : bool; formula inside = x > 0 & x < n;
    module walk x : [0..n] init 1; [go] inside -> 1/2 : (x'=x-1) + 0.5 : (x'=x+1); endmodule
    label "won" = x = n; rewards "moves" [go] true : 2; endrewards rewards true : x; endrewards"#;

fn result(model: &str, property: &str, exact: bool) -> String {
    let constants = if model.contains("const int n;") { vec![("n".into(), "3".into())] } else { Vec::new() };
    let checked = Model::new(&Text::new("m", model), &constants, &[Text::new("p", property)])
        .and_then(|model| model.check(exact, &Settings::default()));
    checked.map_or_else(
        |error| error.to_string(),
        |checked| checked.results.iter().map(|found| found.value.to_string()).collect(),
    )
}

#[test]
fn every_operator_of_properties() {
    for (property, value) in [
        (r#"P=? [ F "won" ]"#, "1/3"),
        ("P=? [ X x=2 ]", "1/2"),
        ("P=? [ G x>0 ]", "1/3"),
        ("P=? [ G<=2 x>0 ]", "1/2"),
        ("P=? [ x>0 W false ]", "1/3"),
        ("P=? [ x=2 R x>0 ]", "1/2"),
        ("P=? [ F<3 x=3 ]", "1/4"),
        ("P=? [ F=2 x=1 ]", "1/4"),
        ("P=? [ x=1 U>=1 x=1 ]", "0"),
        ("P=? [ x>0 U[2,4] x=1 ]", "1/4"),
        (r#"S=? [ "deadlock" & x=0 ]"#, "2/3"),
        ("T=? [ F !inside ]", "2"),
        (r#"R{"moves"}=? [ C ]"#, "4"),
        ("R{2}=? [ C ]", "inf"),
        ("R{2}=? [ C<=3 ] + R{2}=? [ I=5 ] + R{2}=? [ S ]", "5"),
        (r#"P=? [ F P>0.5 [ F "won" ] ]"#, "1/2"),
        (r#"filter(avg, P=? [ F "won" ])"#, "1/2"),
        (r#"filter(range, P=? [ F "won" ], inside)"#, "1/3 to 2/3"),
        (r#"filter(count, P>=1 [ F "won" ])"#, "1"),
        (r#"P=? [ F "won" {x=2} ]"#, "2/3"),
        (
            "mod(-1, 3) + floor(7/2) + ceil(-0.5) + round(2.5) + pow(2, 3) + max(1, 2, 0) + (false => false ? 1 : 0)",
            "19",
        ),
    ] {
        assert_eq!(result(WALK, property, true), value, "{property}");
    }
}

#[test]
fn a_threshold_is_never_left_to_rounding() {
    assert_eq!(
        ["P>=1/3", "P>1/3", "P<1/3", "P<=1/3"].map(|bound| result(WALK, &format!("{bound} [ F x=3 ]"), false)),
        ["true", "false", "false", "true"]
    );
    let leak = "dtmc module m x : [0..2]; [] x=0 -> 1e-30 : (x'=2) + 1-1e-30 : (x'=1); endmodule";
    assert_eq!(result(leak, "P>=1 [ F x=1 ]", false), "false");
}

#[test]
fn modules_synchronise_and_share_their_choices() {
    let model =
        "dtmc formula low = a=0; module one a : [0..2]; [s] low -> (a'=1); [s] low -> (a'=2); [] low -> true; endmodule
        module two = one [a=b] endmodule init a<2 & b=0 endinit";
    assert_eq!(result(model, "P=? [ X a=1 & b=2 ]", true), "0 to 1/6");
}

#[test]
fn faults_show_their_line_and_state() {
    let broken = |command: &str| result(&format!("dtmc module m x : [0..1];\n{command} endmodule"), "true", false);
    assert_eq!(
        broken("[] x=0 -> 0.4 : true;"),
        "m, line 2: the probabilities sum to 0.4, not 1, in the state x=0\n  [] x=0 -> 0.4 : true; endmodule\n     ^"
    );
    assert!(broken("[] y=0 -> true;").contains("'y' is not defined"));
    assert!(broken("[] true -> (x'=1/1);").contains("an integer is needed"));
    assert!(broken(&format!("[] {}true -> true;", "(".repeat(100_000))).contains("nested deeper"));
    assert!(result("dtmc formula f = f; module m [] f -> true; endmodule", "true", false).contains("by itself"));
    assert!(result(WALK, "P=? [ F G x=0 ]", false).contains("LTL"));
}

#[test]
fn formulas_follow_mathematics() {
    assert_eq!(Formula::in_k("-k^2 + 2^-1 + 2^3^2").unwrap().at(3, true).unwrap().to_string(), "1007/2");
    assert_eq!(Formula::in_reals("x < 1 ? sqrt(x) : x * x", &["x".into()]).unwrap().on(&[vec![0.25, 3.0]]), [0.5, 9.0]);
}

/// `FUZZ_ROUNDS` makes it as long as is wanted.
#[test]
fn mangled_text_never_panics() {
    let random = &mut kemeny::random::stream(1, 0);
    let property =
        r#""p": filter(max, R{"moves"}=? [ F P>=0.5 [ x>0 U<=3 "won" ] ], "init"); S<1 [ mod(x,2)=pow(1,2) ]"#;
    let pieces: Vec<&str> = [WALK, property, "é 1e999 - ^ ? / \" /* 9223372036854775807 init endinit ="]
        .iter()
        .flat_map(|text| text.split_inclusive([' ', '(', '=', '[']))
        .collect();
    for _ in 0..std::env::var("FUZZ_ROUNDS").map_or(20_000, |rounds| rounds.parse().unwrap()) {
        let mut mangled =
            |text: &str| {
                text.split_inclusive([' ', '(', '=', '['])
                    .map(|piece| {
                        if random.random_range(0..60) == 0 {
                            pieces[random.random_range(0..pieces.len())]
                        } else {
                            piece
                        }
                    })
                    .collect::<String>()
            };
        let said = result(&mangled(WALK), &mangled(property), false);
        assert!(!said.contains(", line ") || said.ends_with('^'), "{said}");
    }
}

#[test]
fn rounding_decides_nothing() {
    let counter = "dtmc module m s : [0..9]; [] s*0.1<=0.3 -> (s'=s+1); endmodule";
    let split = "dtmc module m s : [0..4]; [] s=0 -> 0.5:(s'=1) + 0.5:(s'=4);
        [] s=1 -> 0.1:(s'=2) + 0.2:(s'=3) + 0.7:(s'=4); endmodule rewards s=0 : 0.1; s=0 : 0.2; s=0 : -0.3; endrewards";
    let rare = "dtmc module m s : [0..2]; [] s=0 -> 1e-20:(s'=1) + 1-1e-20:(s'=2); endmodule";
    for (model, property, value) in [
        (counter, "P>0 [ F s=4 ]", "true"),
        (counter, "filter(max, floor((s+25)*0.01*100), s=4)", "29.0"),
        (counter, "floor(log(1000, 10))", "3.0"),
        (split, "(P=? [ F s=2|s=3 ]) > 0.15", "false"),
        (split, "P>0.3 [ F s=2|s=3 {s=1} ]", "false"),
        (split, "R>0 [ C<=1 ]", "false"),
        (rare, "1 - P=? [ F s=2 ]", "1e-20"),
    ] {
        assert_eq!(result(model, property, false), value, "{property}");
    }
    assert!(result(&rare.replace("1e-20", "1e-400"), "P>0 [ F s=1 ]", false).contains("below the range"));
    assert!(result(counter, "filter(sum, s/s)", false).contains("NaN"));
}

#[test]
fn a_tie_within_a_named_property_is_settled_whatever_the_names() {
    let model = "dtmc module m x : [0..4]; [] x=0 -> (x'=1);
        [] x=1 -> 0.1:(x'=2) + 0.2:(x'=3) + 0.7:(x'=4); [] x>1 -> true; endmodule";
    for name in ["b", "bb"] {
        let properties = [r#""a": P>0.3 [ X x=2|x=3 ]"#.to_owned(), format!(r#""{name}": P=? [ F "a" ]"#)];
        let model = Model::new(&Text::new("m", model), &[], &properties.map(|text| Text::new("p", text))).unwrap();
        assert_eq!(model.check(false, &Settings::default()).unwrap().results[1].value.to_string(), "0.3");
    }
}

#[test]
fn functions_are_renamed_within_formulas_and_copies_of_copies() {
    let model = "dtmc formula next = min(x, 2); module a x : [0..9] init 5; [go] true -> (x'=next); endmodule
        module b = a [x=y, min=max] endmodule module c = b [y=z, max=pow] endmodule";
    assert_eq!(
        result(&model.replace("[0..9]", "[0..25]").replace("true", "x=5"), "P=? [ X x=2 & y=5 & z=25 ]", true),
        "1"
    );
}

#[test]
fn a_name_has_one_meaning() {
    for (more, property, fault) in [
        ("module b = a [x=y, x=z] endmodule", "true", "'x' is renamed twice"),
        ("module b = a [x=y, f=c] endmodule", "true", "the formula 'f'"),
        ("module b = a [x=y, c=f] endmodule", "true", "the formula 'f'"),
        ("module a y : bool; endmodule", "true", "the module 'a' is defined twice"),
        (r#"rewards "r" endrewards rewards "r" endrewards"#, "true", r#""r" are defined twice"#),
        (r#"label "init" = x=1;"#, "true", "built-in"),
        ("", r#"label "deadlock" = x=1; true"#, "built-in"),
        ("", r#""init": x=1"#, "built-in"),
        ("", r#""p": x=1; "p": x=0"#, r#""p" is defined twice"#),
        (r#"label "p" = x=1;"#, r#""p": x=0"#, r#""p" is defined twice"#),
        ("const bool true = false;", "true", "expected a name"),
    ] {
        let model = format!("dtmc const int c = 1; formula f = 0; module a x : [0..1]; endmodule {more}");
        let said = result(&model, property, false);
        assert!(said.contains(fault), "{more} {property}: {said}");
    }
}

#[test]
fn print_shows_what_is_not_zero_and_printall_everything() {
    let properties = Text::new("p", r#"filter(print, P=? [ F "won" ], x<3); filter(printall, x=1, x<2)"#);
    let model = Model::new(&Text::new("m", WALK), &[("n".into(), "3".into())], &[properties]).unwrap();
    let shown = |found: &kemeny_prism::Found| -> Vec<String> {
        let printed = &found.printed[0];
        printed.states.labels().zip(&printed.values).map(|(state, value)| format!("{state}: {value}")).collect()
    };
    let results = model.check(true, &Settings::default()).unwrap().results;
    assert_eq!(shown(&results[0]), ["stuck=false&x=1: 1/3", "stuck=false&x=2: 2/3"]);
    assert_eq!(shown(&results[1]), ["stuck=false&x=1: 1", "stuck=false&x=0: 0"]);
}

#[test]
fn rescaled_probabilities_get_a_notice_whether_built_or_streamed() {
    let notices = |third: &str| {
        let text = format!(
            "dtmc module m x : [0..2];\n[] true -> {third}:(x'=0) + {third}:(x'=1) + {third}:(x'=2); endmodule"
        );
        let model = Model::new(&Text::new("m", text), &[], &[]).unwrap();
        let built = model.build(false, &Settings::default()).unwrap().notices;
        assert_eq!(model.build(true, &Settings::default()).unwrap().notices, built);
        let simulation = Simulation { paths: 1, steps: 5, seed: 1, ..Simulation::default() };
        assert_eq!(model.simulate::<kemeny::Error>(&simulation, |_, _, _| Ok(())).unwrap(), built);
        built
    };
    assert!(notices("0.333331")[0].starts_with("the command on line 2 sums to 0.999993 in the state x=0"));
    assert!(notices("1/3").is_empty());
}
