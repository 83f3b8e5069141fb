//! Arithmetic that cancels, against fractions and series.

use kemeny::{Entry, Fraction, Number, Result, Scalar, Settings};
use kemeny_prism::{Formula, Model, Text, Verdict, step_chances};
use rand::RngExt;

fn verdict(model: &str, property: &str, exact: bool) -> Result<Verdict> {
    let model = Model::new(&Text::new("m", model), &[], &[Text::new("p", property)])?;
    Ok(model.check(exact, &Settings::default())?.results.remove(0).value)
}

fn figure(model: &str, property: &str, exact: bool) -> Number {
    match verdict(model, property, exact) {
        Ok(Verdict::Figure(figure)) => figure,
        other => panic!("{property} of {model} gives {other:?}"),
    }
}

#[track_caller]
fn assert_close(got: &Number, want: &Number, what: &str) {
    let got = got.to_wide().unwrap();
    let want = want.to_wide().unwrap();
    assert!((got - want).abs() <= want.abs() * 2e-14.into(), "{what}: {got} is not {want}");
}

/// A model in which n is 3, with this chance of one step, and this reward.
fn with_chance(chance: &str) -> String {
    format!(
        "dtmc module m n : [0..3] init 3; [] n=3 -> {chance} : (n'=0) + 1-({chance}) : (n'=1); endmodule
        rewards n=3 : {chance}; endrewards"
    )
}

#[test]
fn chances_rewards_and_formulas_keep_their_digits() {
    // Each truth is the start of a series whose next term is below 1e-15 of it.
    for (chance, truth) in [
        ("1-pow(1-1e-12, k)", "2.999999999997e-12"),
        ("1-pow(1-1e-200, k)", "3e-200"),
        ("1-pow(1-1e-20, k*1000)", "3e-17"),
        ("1-pow(1-1e-20, k+0.123)", "3.123e-20"),
        ("1-exp(-k*1e-13)", "2.99999999999955e-13"),
        ("1-exp(-k*1e-300)", "3e-300"),
        ("ln(1+k*1e-20)", "3e-20"),
        ("log(1+k*1e-20, exp(2))", "1.5e-20"),
        ("sqrt(1+k*1e-20)-1", "1.5e-20"),
        ("1-cos(k*1e-10)", "4.5e-20"),
        ("k*1e-10-sin(k*1e-10)", "4.5e-30"),
        ("tan(k*1e-10)-k*1e-10", "9e-30"),
        ("k*1e-10-atan(k*1e-10)", "9e-30"),
        ("(k+1e-9)-k", "1e-9"),
        ("max(0, k*0.1-0.3+1e-25)", "1e-25"),
        ("exp(-k*400)/exp(-k*400+ln(4))", "1/4"),
        ("exp(k*400)/(exp(k*400)*8)", "1/8"),
        ("1/(2+exp(-exp(k*20)))", "1/2"),
        ("1/4+exp(-1/(k-3))", "1/4"),
        ("1-exp(-exp(-k*1e9))+1/8", "1/8"),
    ] {
        let truth: Number = truth.parse().unwrap();
        for written in [chance.replace('k', "n"), chance.replace('k', "3")] {
            let model = with_chance(&written);
            assert_close(&figure(&model, "P=? [ X n=0 ]", false), &truth, &written);
            assert_close(&figure(&model, "R=? [ C<=1 ]", false), &truth, &written);
            assert_close(&figure(&model, &written, false), &truth, &written);
        }
        assert_close(&Formula::in_k(chance).unwrap().at(3, false).unwrap().into(), &truth, chance);
    }
}

fn random_expression(depth: usize, random: &mut kemeny::random::Random) -> String {
    const LEAVES: [&str; 9] = ["n", "n", "1", "0.1", "0.3", "1e-9", "1e-17", "1e15", "(1/3)"];
    if depth == 0 {
        return LEAVES[random.random_range(0..LEAVES.len())].into();
    }
    let a = random_expression(depth - 1, random);
    let b = random_expression(random.random_range(0..depth), random);
    match random.random_range(0..8) {
        0 => format!("({a}+{b})"),
        1 => format!("({a}-{b})"),
        2 => format!("({a}*{b})"),
        3 => format!("({a}/(n+pow({b}*1.0,2)))"),
        4 => format!("min({a},{b})"),
        5 => format!("pow({a}*1.0,n)"),
        6 => format!("({a}*1.0<{b} ? {a} : 0.7)"),
        _ => format!("(({a}+{b})-{a})"),
    }
}

#[test]
fn random_rational_expressions_agree_with_fractions() {
    let random = &mut kemeny::random::stream(2, 0);
    let model = with_chance("0.5");
    for _ in 0..3000 {
        let expression = random_expression(4, random);
        assert_close(&figure(&model, &expression, false), &figure(&model, &expression, true), &expression);
    }
}

#[test]
fn ties_of_irrational_numbers_are_settled_or_refused() {
    let model = with_chance("0.5");
    for condition in [
        "exp(-n*1e-20) < 1",
        "floor(exp(-n*1e-20)) = 0",
        "ceil(sqrt(9+n*1e-30)) = 4",
        "sqrt(n*0.03) = 0.3",
        "floor(pow(n*n*n, 1/3)) = 3",
        "log(n+5, 4) = 1.5",
        "floor(log(pow(10.0, n*100), 10)) = 300",
        "exp(n-3) >= 1",
        "exp(-n*1000) > 0",
        "1/(n*0.1-0.3) > 1e300",
        "P<0.5+exp(-100) [ X n=0 ]",
        "P>0.5-exp(-100) [ X n=0 ]",
    ] {
        assert_eq!(verdict(&model, condition, false), Ok(Verdict::Holds(true)), "{condition}");
    }
    for open in ["sqrt(n)*sqrt(n) <= n", "floor(exp(ln(n)))", "P>=sqrt(2)*sqrt(2)/4 [ X n=0 ]"] {
        assert!(verdict(&model, open, false).unwrap_err().to_string().contains("cannot settle"), "{open}");
    }
    for (chance, fault) in [("exp(ln(n))-n", "cannot settle"), ("exp(-n*300)", "below the range")] {
        assert!(verdict(&with_chance(chance), "true", false).unwrap_err().to_string().contains(fault), "{chance}");
    }
}

#[test]
fn nested_ties_take_no_exponential_time() {
    let nested = (0..40).fold("n".to_owned(), |inner, _| format!("floor({inner}*0.1*10)"));
    assert_eq!(figure(&with_chance("0.5"), &nested, false).to_f64(), 3.0);
}

#[test]
fn figures_below_the_range_of_doubles_have_ratios() {
    let model = "dtmc module m x : [0..2]; [] x=0 -> 0.001:true + 0.999:(x'=1); [] x=1 -> true; endmodule";
    for (property, truth) in [
        ("P=? [ G<=201 x=0 ] / P=? [ G<=200 x=0 ]", "0.001"),
        ("2 * P=? [ G<=150 x=0 ]", "2e-450"),
        ("log(P=? [ G<=150 x=0 ], 10)", "-450"),
        ("filter(count, filter(argmax, P=? [ G<=150 x=0 ]))", "1"),
    ] {
        assert_close(&figure(model, property, false), &truth.parse().unwrap(), property);
    }
}

#[test]
fn rewards_and_sums_of_both_signs_keep_their_digits() {
    let model = "dtmc module m x : [0..3]; [] x=0 -> 0.3:(x'=1) + 0.7:(x'=2); [] x>0 -> (x'=3); endmodule
        rewards x=1 : 0.7; x=2 : -0.3; x=0 : 1e-20; endrewards
        rewards x=3 : 0.1; x=3 : 0.2; x=3 : -0.3; x=0 : 1; endrewards";
    for (property, truth) in [
        ("R{1}=? [ F x=3 ]", "1e-20"),
        ("R{1}=? [ C<=5 ]", "1e-20"),
        ("R{2}=? [ C ]", "1"),
        ("R{2}=? [ S ]", "0"),
        ("filter(sum, x*0.1-0.15+1e-20)", "4e-20"),
    ] {
        assert_close(&figure(model, property, false), &truth.parse().unwrap(), property);
    }
}

#[test]
fn the_chance_of_staying_keeps_its_digits() {
    let stay = |up: &str, down: &str| {
        let up = Formula::in_k(up).unwrap();
        let down = Formula::in_k(down).unwrap();
        let chances = step_chances(Some(&up), Some(&down), 2, false).unwrap();
        Fraction::ONE - chances.up - chances.down
    };
    assert!(stay("1/(1+exp(k))", "1/(1+exp(-k))").is_zero());
    let tiny = stay("exp(-k*1e-30)/2", "1/2") / Fraction::parse("1e-30").unwrap();
    assert!((Scalar::to_f64(&tiny) - 1.0).abs() < 1e-14);
}
