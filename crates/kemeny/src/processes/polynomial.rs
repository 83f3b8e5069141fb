//! Polynomials in k with fractions as coefficients.

use crate::Fraction;

pub(super) const MAX_DEGREE: usize = 200;

/// Coefficients from the constant up, with no zero last.
pub(super) type Polynomial = Vec<Fraction>;

pub(super) fn trimmed(mut terms: Polynomial) -> Polynomial {
    terms.truncate(terms.iter().rposition(|term| !term.is_zero()).map_or(0, |last| last + 1));
    terms
}

/// `coefficient` × k^`power`.
pub(super) fn monomial(coefficient: Fraction, power: usize) -> Polynomial {
    let mut terms = vec![Fraction::ZERO; power];
    terms.push(coefficient);
    terms
}

/// a + `factor` × b.
pub(super) fn sum(a: &Polynomial, b: &Polynomial, factor: &Fraction) -> Polynomial {
    let mut terms = a.clone();
    terms.resize(a.len().max(b.len()), Fraction::ZERO);
    for (term, more) in terms.iter_mut().zip(b) {
        *term += more * factor;
    }
    trimmed(terms)
}

/// Nothing past [`MAX_DEGREE`].
pub(super) fn product(a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
    if a.len() + b.len() > MAX_DEGREE {
        return None;
    }
    let mut terms = vec![Fraction::ZERO; a.len() + b.len()];
    for (power, a) in a.iter().enumerate() {
        for (term, b) in terms[power..].iter_mut().zip(b) {
            *term += a * b;
        }
    }
    Some(trimmed(terms))
}

/// The quotient and the remainder. The divisor must not be zero.
pub(super) fn divide(dividend: &Polynomial, divisor: &Polynomial) -> (Polynomial, Polynomial) {
    let degree = divisor.len() - 1;
    let mut remainder = dividend.clone();
    let mut quotient = vec![Fraction::ZERO; dividend.len().saturating_sub(degree)];
    for power in (0..quotient.len()).rev() {
        quotient[power] = &remainder[power + degree] / &divisor[degree];
        for (term, part) in remainder[power..].iter_mut().zip(divisor) {
            *term -= part * &quotient[power];
        }
    }
    (quotient, trimmed(remainder))
}

/// The greatest common divisor, by Euclid's algorithm.
pub(super) fn gcd(mut a: Polynomial, mut b: Polynomial) -> Polynomial {
    while let Some(lead) = b.last().cloned() {
        // A leading coefficient of 1 keeps the fractions short.
        let monic = b.iter().map(|term| term / &lead).collect();
        b = divide(&a, &monic).1;
        a = monic;
    }
    a
}

/// The polynomial of k + `by`.
pub(super) fn shifted(terms: &Polynomial, by: i64) -> Polynomial {
    let mut terms = terms.clone();
    for done in 0..terms.len() {
        for low in (done..terms.len() - 1).rev() {
            terms[low] = &terms[low] + &terms[low + 1] * Fraction::from(by);
        }
    }
    terms
}

pub(super) fn value_at(terms: &Polynomial, k: usize) -> Fraction {
    terms.iter().rfold(Fraction::ZERO, |value, term| value * Fraction::from(k) + term)
}
