//! Birth-and-death chains in fractions, against the sums of known series.

use kemeny::Fraction;
use kemeny::processes::{BirthDeath, Ratio};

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
