//! Infinite sums in closed form, by the algorithm of Gosper (1978).

use super::Ratio;
use super::polynomial::{Polynomial, divide, gcd, monomial, product, shifted, sum};
use crate::{Fraction, Scalar};

/// Factors of the numerator and the denominator are matched across shifts up to this.
const MAX_SHIFT: i64 = 100;
/// The search is not tried on a ratio whose coefficients have more bits than this in all, or on one of more terms.
const MAX_BITS: usize = 4000;
const MAX_TERMS: usize = 40;

/// A ratio written as a(k) / b(k) × c(k + 1) / c(k), where a(k) shares no factor with any b(k + shift).
struct NormalForm {
    a: Polynomial,
    b: Polynomial,
    c: Polynomial,
}

fn normal_form(ratio: &Ratio) -> Option<NormalForm> {
    let mut form = NormalForm { a: ratio.0.clone(), b: ratio.1.clone(), c: vec![Fraction::ONE] };
    for shift in 0..=MAX_SHIFT {
        let common = gcd(form.a.clone(), shifted(&form.b, shift));
        if common.len() > 1 {
            form.a = divide(&form.a, &common).0;
            form.b = divide(&form.b, &shifted(&common, -shift)).0;
            for back in 1..=shift {
                form.c = product(&form.c, &shifted(&common, -back))?;
            }
        }
    }
    Some(form)
}

/// For a convergent series whose successive terms have this ratio: the sum of the terms from k on, over term k. Nothing
/// if that is not found to be a rational function.
pub(super) fn tail_over_term(ratio: &Ratio) -> Option<Ratio> {
    let terms = || ratio.0.iter().chain(&ratio.1);
    if terms().count() > MAX_TERMS || terms().map(Scalar::bits).sum::<usize>() > MAX_BITS {
        return None;
    }
    let NormalForm { a, b, c } = normal_form(ratio)?;
    let b = shifted(&b, -1);
    let left_side = |x: &Polynomial| Some(sum(&product(&b, x)?, &product(&a, &shifted(x, 1))?, &Fraction::NEG_ONE));

    // Solves b(k − 1) x(k) − a(k) x(k + 1) = c(k) from the highest power down. Where the ratio tends to 1, the leading
    // terms cancel. A solution of higher degree would give partial sums that do not vanish, and is not wanted.
    let degree_added = b.len() as i64 - if ratio.limit()? == Fraction::ONE { 2 } else { 1 };
    let mut x = Polynomial::new();
    let mut rest = c.clone();
    while let Some(lead) = rest.last() {
        let power = usize::try_from(rest.len() as i64 - 1 - degree_added).ok()?;
        let term = monomial(Fraction::ONE, power);
        let image = left_side(&term).filter(|image| image.len() == rest.len())?;
        let coefficient = lead / image.last()?;
        x = sum(&x, &term, &coefficient);
        rest = sum(&rest, &image, &-coefficient);
    }
    Some(Ratio(product(&b, &x)?, c))
}
