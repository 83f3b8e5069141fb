//! Birth-and-death chains in fractions, against the sums of known series.

use kemeny::processes::{BirthDeath, Branching, Factors, PriceTree, Quote, Ratio, Span, Walk, exit};
use kemeny::{Fraction, Number};

/// The product of the factors k + a, over that of the factors k + b and a constant.
#[derive(Clone, Copy)]
struct Chance {
    above: &'static [i64],
    below: &'static [i64],
    divisor: i64,
}

impl Chance {
    fn at(self, k: usize) -> Fraction {
        let product = |shifts: &[i64]| Fraction::from(shifts.iter().map(|shift| k as i64 + shift).product::<i64>());
        product(self.above) / product(self.below) / Fraction::from(self.divisor)
    }

    fn ratio(self) -> Ratio {
        let mut ratio = Ratio::constant(Fraction::ONE / Fraction::from(self.divisor));
        for (shifts, power) in [(self.above, 1), (self.below, -1)] {
            for &shift in shifts {
                let factor = Ratio::k().plus(&Ratio::constant(shift.into()), 1).unwrap();
                ratio = ratio.times(&factor, power).unwrap();
            }
        }
        ratio
    }
}

/// A chain whose chance of a step down is 1/2.
fn chain(up: Chance) -> BirthDeath {
    let down = Chance { above: &[], below: &[], divisor: 2 };
    BirthDeath::new(move |k| Ok(up.at(k)), move |k| Ok(down.at(k)), Some((up.ratio(), down.ratio()))).unwrap()
}

#[test]
fn rational_stationary_laws_come_in_fractions() {
    for (name, up, law, tail) in [
        ("geometric", Chance { above: &[], below: &[], divisor: 6 }, ["2/3", "2/9"], "1/9"),
        ("negative binomial", Chance { above: &[3], below: &[1], divisor: 12 }, ["125/216", "125/432"], "19/144"),
        ("telescoping", Chance { above: &[1], below: &[3], divisor: 2 }, ["1/2", "1/6"], "1/3"),
        ("weights (k + 1)/(k + 2)!", Chance { above: &[2], below: &[1, 3], divisor: 2 }, ["1/2", "1/3"], "1/6"),
        ("finite", Chance { above: &[-2], below: &[], divisor: -4 }, ["2/5", "2/5"], "1/5"),
    ] {
        let found = chain(up).exact_equilibrium(2).unwrap().expect(name);
        assert_eq!(found.leading.iter().map(Fraction::to_string).collect::<Vec<_>>(), law, "{name}");
        assert_eq!(found.tail.to_string(), tail, "{name}");
    }
}

#[test]
fn irrational_stationary_laws_are_not_passed_off_as_fractions() {
    let sums_to_e = Chance { above: &[], below: &[1], divisor: 2 };
    let sums_to_pi_squared_over_six = Chance { above: &[1, 1], below: &[2, 2], divisor: 2 };
    let sums_to_a_logarithm = Chance { above: &[1], below: &[2], divisor: 4 };
    for up in [sums_to_e, sums_to_pi_squared_over_six, sums_to_a_logarithm] {
        assert!(chain(up).exact_equilibrium(2).unwrap().is_none());
    }
}

#[test]
fn the_harmonic_function_comes_in_fractions_while_they_are_short() {
    let chain = chain(Chance { above: &[], below: &[], divisor: 3 });
    let values = chain.exact_harmonic(4).unwrap().unwrap();
    assert_eq!(values.iter().map(Fraction::to_string).collect::<Vec<_>>(), ["0", "1", "5/2", "19/4"]);
    assert!(chain.exact_harmonic(1_000_000).unwrap().is_none());
}

fn fraction(numerator: i64, denominator: i64) -> Fraction {
    Fraction::from(numerator) / Fraction::from(denominator)
}

#[test]
fn a_family_with_none_or_two_children_dies_out_by_the_smaller_root() {
    // s = 1/4 + 3/4 s² has the roots 1/3 and 1.
    let process = Branching::new("1/4,0,3/4".parse().unwrap(), 2, true).unwrap();
    assert!((process.fate().extinction.to_f64() - 1.0 / 9.0).abs() < 1e-15);
    assert_eq!(process.extinct_by(2).unwrap()[2], Number::from(fraction(19 * 19, 64 * 64)));
    assert_eq!(process.size(2).unwrap().mean, Number::from(fraction(9, 2)));
    assert_eq!(process.two_s(), None);
    let mutant = Branching::new("poisson:1.1".parse().unwrap(), 1, true).unwrap();
    assert_eq!(mutant.two_s(), Some(fraction(1, 5).into()));
}

#[test]
fn walks_come_back_as_polya_and_the_gamblers_ruin_say() {
    // Watson's integral gives the chance in three dimensions.
    assert!((Walk::new(3, None, false).unwrap().return_probability().to_f64() - 0.340_537_329_550_999).abs() < 1e-12);
    assert_eq!(Walk::new(2, None, true).unwrap().at(&[0, 0], 4).unwrap(), Number::from(fraction(9, 64)));
    let walk = Walk::new(1, Some(fraction(2, 3)), true).unwrap();
    assert_eq!(walk.first_passage(-2, 0).unwrap().probability, Number::from(fraction(1, 4)));
    let ruin = exit(Span { low: -1, start: 0, high: 2 }, true, |_| walk.chances()).unwrap();
    assert_eq!(ruin.upper_probability, Number::from(fraction(4, 7)));
}

#[test]
fn options_are_priced_by_their_hedges() {
    // The price of 4 goes to 16, 4 or 1, and a rise has the risk-neutral chance 1/2.
    let factors = Factors::Given { up: 2.into(), down: fraction(1, 2) };
    let prices = PriceTree::new(4.into(), factors, 2, true).unwrap().options(&5.into(), &fraction(1, 4)).unwrap();
    assert_eq!(prices.call.price, Number::from(fraction(44, 25)));
    assert_eq!(prices.put.price, Number::from(fraction(24, 25)));
    assert_eq!(prices.call.shares, Number::from(fraction(11, 15)));

    let call = Quote { strike: 100.into(), rate: 0.into(), price: 8.into() };
    let tree = PriceTree::new(100.into(), Factors::Implied { call, drift: 0.0 }, 50, false).unwrap();
    assert!((tree.options(&100.into(), &0.into()).unwrap().call.price.to_f64() - 8.0).abs() < 1e-10);
}
