//! Small examples that can be worked by hand.

use kemeny::{Chain, DeadEnds, Draft, Forecast, Fraction, Number, Passage, Rules, Start, States};

use crate::chains::parsed;
use crate::{assert_close, texts};

const RUIN: &str = "1 0 0 0; 1/2 0 1/2 0; 0 1/2 0 1/2; 0 0 0 1";
const COIN: &str = "3/4 1/4; 1/2 1/2";

fn number(text: &str) -> Number {
    text.parse().unwrap()
}

fn listed(numbers: Vec<Number>) -> Vec<String> {
    numbers.iter().map(Number::to_string).collect()
}

#[test]
fn the_long_run_of_two_states() {
    let stationary = parsed::<Fraction>(COIN).stationary().unwrap();
    assert_eq!(texts(&stationary.distribution().unwrap()), ["2/3", "1/3"]);
    assert_eq!(texts(&stationary.return_time()), ["3/2", "3"]);
    assert_eq!(texts(&stationary.visits_per_cycle(1).unwrap()), ["2", "1"]);
    assert_eq!(stationary.kemeny_constant().unwrap(), number("4/3"));
    assert_eq!(stationary.mean_reward(&[number("3"), number("-9")], None).unwrap(), number("-1"));
    let bits = 2.0 / 3.0 * (2.0 - 0.75 * 3f64.log2()) + 1.0 / 3.0;
    assert_close(&stationary.entropy_rate(), &bits.into(), 1e-15, "entropy rate");
}

#[test]
fn a_turning_chain_reverses_into_its_transpose() {
    let chain = parsed::<Fraction>("0 3/4 1/4; 1/4 0 3/4; 3/4 1/4 0");
    assert!(!chain.stationary().unwrap().is_reversible().unwrap());
    let back: Vec<_> = chain.reversed().unwrap().transitions(0).collect();
    assert_eq!(back, [(1, number("1/4")), (2, number("3/4"))]);
}

#[test]
fn cyclic_classes_and_canonical_order() {
    let classes = parsed::<f64>("0 .5 0 0 .5; 0 0 .5 .5 0; 0 1 0 0 0; 0 1 0 0 0; 0 0 0 0 1").classes().unwrap();
    assert_eq!(classes.of(1).cyclic_classes(), [vec![1], vec![2, 3]]);
    assert_eq!(classes.of(0).period(), None);
    assert_eq!((classes.absorbing(), classes.canonical_order()), (vec![4], vec![1, 2, 3, 4, 0]));
}

#[test]
fn the_law_of_a_passage_and_its_quantiles() {
    let hitting = parsed::<Fraction>(RUIN).hit(&Passage::to([3])).unwrap();
    assert_eq!(listed(hitting.first_passage(&1.into(), 4).unwrap()), ["0", "0", "1/4", "0", "1/16"]);
    for chain in [parsed::<Fraction>(RUIN), parsed::<f64>(RUIN)] {
        let hitting = chain.hit(&Passage::to([3])).unwrap();
        let quantile = |level| hitting.quantile(&1.into(), &number(level)).unwrap().to_f64();
        assert_eq!(["0", "1/4", "0.26", "0.5"].map(quantile), [0.0, 2.0, 4.0, f64::INFINITY]);
    }
}

#[test]
fn the_median_of_a_rare_event() {
    let hitting = parsed::<f64>("0.999999999999 1e-12; 0 1").hit(&Passage::to([1])).unwrap();
    let want = (0.5f64.ln() / (-1e-12f64).ln_1p()).ceil();
    assert_close(&hitting.quantile(&0.into(), &number("0.5")).unwrap(), &want.into(), 1e-11, "median");
}

#[test]
fn visits_are_geometric() {
    let hitting = parsed::<Fraction>(RUIN).hit(&Passage::to([2])).unwrap();
    assert_eq!(texts(&hitting.mean_visits().unwrap()), ["0", "2/3", "4/3", "0"]);
    assert_eq!(listed(hitting.visit_law(&1.into(), 2).unwrap()), ["1/2", "3/8", "3/32"]);
    let returning = parsed::<Fraction>(RUIN).hit(&Passage::to([2]).returning()).unwrap();
    assert_eq!(returning.probability().unwrap().get(2), number("1/4"));
}

#[test]
fn a_mixed_start_adds_the_spread_between_its_states() {
    let start = Start::Law(["1/2", "1/2", "0", "0"].map(number).to_vec());
    let outcome = parsed::<Fraction>(RUIN).absorb().unwrap().from_start(&start).unwrap();
    assert_eq!((outcome.mean, outcome.variance), (number("1"), number("2")));
}

#[test]
fn powers_keep_their_digits() {
    let rare = Chain::from_rows(&[[1.0 - 1e-12, 1e-12], [0.0, 1.0]]).unwrap();
    assert_close(
        &rare.forecast(&0.into(), 1_000_000_000_000).unwrap().get(0),
        &(-1.0 - 5e-13f64).exp().into(),
        1e-13,
        "survival",
    );
    let flip = parsed::<Fraction>("0 1; 1 0");
    assert_eq!(texts(&flip.forecast(&0.into(), u64::MAX).unwrap()), ["0", "1"]);
    let forecast = Forecast::new(&[parsed::<Fraction>(COIN)]).unwrap();
    assert_eq!(texts(&forecast.matrix(2).unwrap().row(1)), ["5/8", "3/8"]);
    assert_eq!(forecast.path_probability(&[0, 1, 1]).unwrap(), number("1/8"));
}

#[test]
fn each_policy_for_dead_ends() {
    let law = |policy| {
        let entries = [0, 1, 0, 1, 0, 1, 0, 0, 0].map(Fraction::from).to_vec();
        let rules = Rules { normalize: true, dead_ends: Some(policy), ..Rules::default() };
        let chain = Draft::from_dense(States::numbered(3), entries).unwrap().build(&rules).unwrap().chain;
        texts(&chain.stationary().unwrap().distribution().unwrap())
    };
    assert_eq!(law(DeadEnds::Absorb), ["0", "0", "1"]);
    assert_eq!(law(DeadEnds::Restart), ["3/10", "2/5", "3/10"]);
    assert_eq!(law(DeadEnds::Drop), ["1/2", "1/2"]);
}
