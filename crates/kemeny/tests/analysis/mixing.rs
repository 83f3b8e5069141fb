//! Mixing against fractions, closed forms and its own bounds.

use kemeny::models::{self, Deck, Shuffle, StepChances};
use kemeny::{Chain, Entry, Fairness, Fraction, Meeting, MixingTime, Number, Passage, Start};

use crate::assert_close;
use crate::chains::{Shape, from_weights, parsed};

fn fraction(text: &str) -> Fraction {
    Fraction::parse(text).unwrap()
}

fn time(chain: &Chain, start: Option<Start>, epsilon: f64) -> f64 {
    let MixingTime::Known(steps, _) = chain.mixing(start).unwrap().time(&epsilon.into()).unwrap() else {
        panic!("only bounds")
    };
    steps.to_f64()
}

fn relaxation(chain: &Chain) -> Number {
    chain.mixing(None).unwrap().spectrum().unwrap().relaxation_time()
}

#[test]
fn floats_agree_with_fractions_and_bounds_hold() {
    for (shape, seed) in [Shape::Dense, Shape::Sparse, Shape::Grid, Shape::Hub]
        .into_iter()
        .flat_map(|shape| (0..6).map(move |seed| (shape, seed)))
    {
        let (floats, exact) = shape.twins(6, 1, seed);
        let mixing = floats.mixing(None).unwrap();
        let steps = time(&floats, None, 0.05);
        assert_eq!(
            (steps, time(&floats, Some(1.into()), 0.05)),
            (time(&exact, None, 0.05), time(&exact, Some(1.into()), 0.05))
        );
        let distances = mixing.distances(&[3, 60]).unwrap();
        for (got, want) in distances.iter().zip(exact.mixing(None).unwrap().distances(&[3, 60]).unwrap()) {
            assert_close(got, &want, 1e-9, "distance");
        }
        assert!(mixing.doeblin_steps(&0.05.into()).unwrap().to_f64() >= steps);
        assert!((relaxation(&floats).to_f64() - 1.0) * 10f64.ln() <= steps);
        assert!(mixing.entrywise(3).is_ok_and(|found| found.gap <= found.bound));
        let Meeting::Solved(apart) = floats.couple(0, 1, 0).unwrap().apart(3).unwrap() else { panic!("simulated") };
        let [first, second] = [0, 1].map(|state| floats.forecast(&state.into(), 3).unwrap().to_vec());
        assert!(kemeny::total_variation(&first, &second) <= apart.to_f64());
    }
}

#[test]
fn the_time_is_the_first_step_within_the_level() {
    for shape in [Shape::Sparse, Shape::Grid, Shape::Hub, Shape::Dense] {
        for (size, epsilon) in [(150, 0.25), (400, 0.01), (200, 1e-9)] {
            let chain = shape.twins(size, 2, 3).0;
            let steps = time(&chain, None, epsilon) as u64;
            let law = chain.stationary().unwrap().shares().to_vec();
            let worst = |steps| {
                let power = kemeny::Forecast::new(std::slice::from_ref(&chain)).unwrap().matrix(steps).unwrap();
                (0..size).map(|row| kemeny::total_variation(&power.row(row).to_vec(), &law)).fold(0.0, f64::max)
            };
            assert!(worst(steps) <= epsilon && worst(steps - 1) > epsilon, "{shape:?} {size}");
        }
    }
}

#[test]
fn closed_forms_of_shuffles_equal_the_chain() {
    for shuffle in [Shuffle::TopToRandom, Shuffle::Riffle] {
        let deck = Deck::new(shuffle, 4, true).unwrap();
        let chain = deck.chain().unwrap();
        let times = [0, 1, 2, 5, 9];
        let mixing = chain.mixing(None).unwrap();
        assert!(
            deck.distances(&times)
                .unwrap()
                .into_iter()
                .map(|found| found.distance)
                .eq(mixing.distances(&times).unwrap())
        );
        assert_eq!(deck.time(&0.01.into(), false).unwrap(), Some(time(&chain, None, 0.01) as u64));
        assert_eq!(mixing.positive_power().unwrap().to_f64(), deck.positive_power() as f64);
        assert_close(&relaxation(&chain), &deck.relaxation_time().into(), 1e-9, "relaxation");
    }
}

#[test]
fn tiny_gaps_keep_their_digits() {
    let slow = parsed::<f64>("1 1e-30; 3e-30 1");
    assert_close(&relaxation(&slow), &0.25e30.into(), 1e-12, "two wells");
    assert_close(&time(&slow, None, 0.25).into(), &(3f64.ln() / 4e-30).into(), 1e-11, "its time");
    assert_close(&relaxation(&parsed::<f64>("1e-20 1; 1 1e-20")), &0.5e20.into(), 1e-12, "nearly periodic");
    assert_close(
        &relaxation(&parsed::<f64>("1 1e-20 0; 0 1 1e-20; 1e-20 0 1")),
        &(1e20 / 1.5).into(),
        1e-9,
        "slow cycle",
    );
    for size in [300, 6000] {
        let lazy =
            models::birth_death(size - 1, false, |_| Ok(StepChances { up: fraction("1/4"), down: fraction("1/4") }))
                .unwrap();
        assert_close(
            &relaxation(&lazy),
            &(std::f64::consts::PI / (2 * size) as f64).sin().powi(-2).into(),
            1e-9,
            "lazy walk",
        );
    }
}

#[test]
fn a_large_chain_has_its_time_or_bounds() {
    let chain = Shape::Hub.twins(60_000, 1, 1).0;
    let MixingTime::Between(lower, upper) = chain.mixing(None).unwrap().time(&0.01.into()).unwrap() else {
        panic!("no bounds")
    };
    assert!(lower.to_f64() >= time(&chain, Some(0.into()), 0.01) && upper.to_f64() >= lower.to_f64());
    assert!((1..40).all(|state| time(&chain, Some(state.into()), 0.01) <= upper.to_f64()));
}

/// Two chains that move at once. Its eigenvalues are the products of theirs.
fn side_by_side(first: &Chain, second: &Chain) -> Chain {
    let size = second.size();
    let mut edges = Vec::new();
    for from in 0..first.size() * size {
        for (one, chance) in first.transitions(from / size) {
            let moves = second.transitions(from % size);
            edges.extend(moves.map(|(other, own)| (from, one * size + other, chance.to_f64() * own.to_f64())));
        }
    }
    from_weights(first.size() * size, edges)
}

/// Three states that go round with this chance, whose second eigenvalue is 1 − chance + chance · e^(2πi/3).
fn roundabout(chance: f64) -> (Chain, f64) {
    let edges = (0..3).flat_map(|state| [(state, state, 1.0 - chance), (state, (state + 1) % 3, chance)]);
    let gap = -((-3.0 * chance * (1.0 - chance)).ln_1p() / 2.0).exp_m1();
    (from_weights(3, edges), gap)
}

/// A chain that forgets its start in a few steps, and is not reversible.
fn quick(size: usize) -> Chain {
    let random = &mut crate::chains::random(3);
    let mut edges = Vec::new();
    for from in 0..size {
        edges.extend((0..8).map(|_| (from, rand::RngExt::random_range(random, 0..size), 1.0)));
        edges.push((from, (from + 1) % size, 1.0));
    }
    from_weights(size, edges)
}

#[test]
fn a_large_chain_that_is_not_reversible_has_its_gap() {
    let quick = quick(800);
    for chance in [0.1, 1e-4, 1e-7, 1e-12, 0.999] {
        let (slow, gap) = roundabout(chance);
        assert_close(&relaxation(&side_by_side(&slow, &quick)), &gap.recip().into(), 1e-6, "roundabout");
    }
    let other = Shape::Sparse.twins(3, 1, 1).0;
    let slower = relaxation(&quick).to_f64().max(relaxation(&other).to_f64());
    assert_close(&relaxation(&side_by_side(&other, &quick)), &slower.into(), 1e-6, "product");
}

#[test]
fn a_gap_that_drift_hides_is_right_or_unknown() {
    let size = 1600;
    let moves =
        (1..=size).flat_map(|state| [(state, state - 1, 0.9), (state, if state < size { state + 1 } else { 0 }, 0.1)]);
    let found = relaxation(&from_weights(size + 1, moves.chain([(0, 0, 1.0)])));
    let want = 1.0 / (1.0 - 0.6 * (std::f64::consts::PI / (size + 1) as f64).cos());
    assert!(found == Number::Undefined || (found.to_f64() / want - 1.0).abs() < 1e-6, "{found}");
}

#[test]
fn bounds_on_a_mixing_time_are_close_and_hold() {
    for chance in [0.3, 0.02] {
        let chain = side_by_side(&roundabout(chance).0, &quick(7000));
        let MixingTime::Between(lower, upper) = chain.mixing(None).unwrap().time(&0.25.into()).unwrap() else {
            panic!("no bounds")
        };
        let worst = (0..12).map(|state| time(&chain, Some((1700 * state).into()), 0.25)).fold(0.0, f64::max);
        let (lower, upper) = (lower.to_f64(), upper.to_f64());
        assert!(lower <= worst && worst <= upper && upper < 10.0 * lower, "{lower} {worst} {upper}");
    }
}

#[test]
fn a_fair_game_given_a_win() {
    let game = models::gambler(4, &fraction("1/2"), true).unwrap();
    let winning = game.conditioned(&Passage::to([4])).unwrap();
    assert_eq!(winning.table().row(1).at("3").unwrap().to_string(), "3/4");
    let values = game.hit(&Passage::to([1, 4])).unwrap().value_at_hit(&game.label_values().unwrap()).unwrap();
    assert_eq!(crate::texts(&values), ["undefined", "1", "2", "3", "4"]);
}

#[test]
fn a_period_counts_only_for_the_mass_that_is_out_of_phase() {
    let square = parsed::<f64>("0 .5 0 .5; .5 0 .5 0; 0 .5 0 .5; .5 0 .5 0");
    let neighbours = Start::Law([0.5, 0.5, 0.0, 0.0].map(Number::from).into());
    assert_eq!((time(&square, Some(neighbours), 0.25), time(&square, Some(0.into()), 0.25)), (1.0, f64::INFINITY));
    assert_eq!(time(&models::ehrenfest(1100, false).unwrap(), Some(550.into()), 0.25), f64::INFINITY);
    let rarely_cycles = parsed::<f64>("0 .999 .001 0; 0 1 0 0; 0 0 0 1; 0 0 1 0");
    assert_eq!([0.25, 1e-4].map(|level| time(&rarely_cycles, Some(0.into()), level)), [1.0, f64::INFINITY]);
}

#[test]
fn rounding_is_not_taken_for_a_distance() {
    let two_ends = parsed::<f64>(".3 .3 .1 .3; .6 0 .4 0; 0 0 1 0; 0 0 0 1").mixing(Some(0.into())).unwrap();
    let distances = two_ends.distances(&[2, 200]).unwrap();
    assert!((distances[0].to_f64() - 0.36).abs() < 1e-14 && distances[1] == Number::Undefined);
    assert!(two_ends.time(&1e-20.into()).unwrap_err().to_string().contains("`exact`"));
}

#[test]
fn bounds_decay_and_stay_above_the_truth() {
    let quarters = |k: usize| Ok(StepChances { up: fraction("1/4"), down: fraction(if k == 1 { "1/2" } else { "0" }) });
    let from_edges = models::birth_death(1, false, quarters).unwrap().mixing(None).unwrap();
    assert_close(&from_edges.entrywise(5).unwrap().bound.into(), &0.75f64.powi(5).into(), 1e-14, "entrywise");
    // The distance is a multiple of 4^−t, which is never 0.
    assert!(from_edges.entrywise(10_000).unwrap().bound > 0.0);
    assert!(from_edges.doeblin().unwrap().unwrap().bound(10_000) > 0.0);

    let nearly_equal_rows = "1 1e-40; 1 3e-40";
    for chain in [parsed::<f64>(nearly_equal_rows), parsed::<Fraction>(nearly_equal_rows)] {
        let mixing = chain.mixing(None).unwrap();
        let doeblin = mixing.doeblin().unwrap().unwrap();
        // The distance at t is (2e-40)^t, to 39 digits.
        assert!((1..5).all(|step| doeblin.bound(step) >= 2e-40f64.powi(step as i32)));
        assert!(mixing.doeblin_steps(&1e-100.into()).unwrap().to_f64() >= 3.0);
    }
}

#[test]
fn a_periodic_chain_comes_within_any_level_above_its_limiting_distance() {
    let two_cycle = "0 1; 1 0";
    let square = "0 .9 0 .1; .9 0 .1 0; 0 .1 0 .9; .1 0 .9 0";
    let three_cycle_with_lead_in = ".9 .1 0 0; 0 0 1 0; 0 0 0 1; 0 1 0 0";
    for rows in [two_cycle, square, three_cycle_with_lead_in] {
        for chain in [parsed::<f64>(rows), parsed::<Fraction>(rows)] {
            for level in [0.4, 0.5, 0.6, 0.7, 0.8] {
                let each = (0..chain.size()).map(|state| time(&chain, Some(state.into()), level));
                assert_eq!(time(&chain, None, level), each.fold(0.0, f64::max), "{rows} at {level}");
            }
        }
    }
    assert_eq!([0.49, 0.5, 0.6].map(|level| time(&parsed::<f64>(two_cycle), None, level)), [f64::INFINITY, 0.0, 0.0]);
    // The mass left in the first state is 0.9^t, and at first the distance is just that.
    assert_eq!(time(&parsed::<f64>(three_cycle_with_lead_in), None, 0.7), 4.0);
}

#[test]
fn a_constant_added_to_the_values_changes_no_drift() {
    for (up, kind, drift) in [
        ("0.9", Fairness::Submartingale, 0.08),
        ("0.5", Fairness::Martingale, 0.0),
        ("0.4999999999", Fairness::Supermartingale, -2e-11),
    ] {
        let game = models::gambler(4, &fraction(up), false).unwrap();
        for constant in ["0", "1.7e12", "-1e40"] {
            let value = |k: u8| Number::from(fraction(constant) + Fraction::from(k) / Fraction::from(10));
            let found = game.drift(&[0, 1, 2, 3, 4].map(value)).unwrap();
            assert_eq!(found.kind, kind, "{up} {constant}");
            assert_close(&found.drift.get(2), &drift.into(), 1e-14, "drift");
        }
    }
}

#[test]
fn a_rounded_law_has_a_notice() {
    let notice = |chance: f64| Start::Law(vec![chance.into(); 3]).notice();
    assert_eq!(notice(0.33).unwrap(), "the distribution sums to 0.99, which rounding explains; it was rescaled");
    assert_eq!(notice(1.0 / 3.0), None);
}
