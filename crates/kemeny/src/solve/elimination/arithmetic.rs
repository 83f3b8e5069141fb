//! The number types of elimination, and the guard against underflow.
//!
//! Work is tried in doubles. Every product in it is of two numbers that end up stored, so the least stored numbers
//! show afterwards whether any product can have underflowed. If so, that piece is done again in [`Wide`].

use std::ops::{Add, Mul};

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::banded;
use crate::Wide;
use crate::vector::vectorised;

/// Comfortably above where doubles begin to lose digits.
const TINY: f64 = 1e-300;

/// What the kernels need of a number.
pub(crate) trait Field:
    Copy + PartialEq + Send + Sync + Add<Output = Self> + Mul<Output = Self> + 'static
{
    const ZERO: Self;
    const ONE: Self;
    /// Whether the processor works on several at once.
    const HAS_VECTORS: bool = false;

    /// The form of a non-zero number that [`Self::over`] divides by.
    fn divisor(self) -> Self {
        self
    }

    fn over(self, divisor: Self) -> Self;

    /// `sum += left · right`, on one thread.
    fn add_product(sum: MatMut<Self>, left: MatRef<Self>, right: MatRef<Self>) {
        add_product_plainly(sum, left, right);
    }
}

pub(super) fn add_product_plainly<T: Field>(mut sum: MatMut<T>, left: MatRef<T>, right: MatRef<T>) {
    for row in 0..left.nrows() {
        for (inner, &factor) in left.row(row).iter().enumerate().filter(|&(_, &factor)| factor != T::ZERO) {
            let terms = sum.as_mut().row_mut(row).iter_mut().zip(right.row(inner).iter());
            terms.for_each(|(sum, &value)| *sum = *sum + factor * value);
        }
    }
}

/// A number type that never underflows, with a faster one that may.
pub(crate) trait Arithmetic: Field {
    type Fast: Field;

    fn widen(fast: Self::Fast) -> Self;

    /// Whether [`Self::narrow`] loses nothing.
    fn fits(self) -> bool;

    fn narrow(self) -> Self::Fast;

    /// The least non-zero value, at most 1; or 0 if any value is not finite.
    fn smallest(values: &[Self::Fast]) -> f64;

    /// Whether no product of numbers at least this large underflows.
    fn products_are_safe(first: f64, second: f64) -> bool {
        first * second >= TINY
    }
}

/// Something held in either type of an [`Arithmetic`].
pub(super) enum Mixed<F, W> {
    Fast(F),
    Full(W),
}

/// The choice of one type of an [`Arithmetic`] to compute in.
pub(super) trait View<A: Arithmetic> {
    type Number: Field;

    fn of_fast(value: A::Fast) -> Self::Number;
    fn of_full(value: A) -> Self::Number;
}

pub(super) struct Fast;
pub(super) struct Full;

impl<A: Arithmetic> View<A> for Fast {
    type Number = A::Fast;

    #[inline(always)]
    fn of_fast(value: A::Fast) -> A::Fast {
        value
    }

    #[inline(always)]
    fn of_full(value: A) -> A::Fast {
        value.narrow()
    }
}

impl<A: Arithmetic> View<A> for Full {
    type Number = A;

    #[inline(always)]
    fn of_fast(value: A::Fast) -> A {
        A::widen(value)
    }

    #[inline(always)]
    fn of_full(value: A) -> A {
        value
    }
}

impl Field for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    const HAS_VECTORS: bool = true;

    #[inline(always)]
    fn over(self, divisor: Self) -> Self {
        self / divisor
    }

    fn add_product(sum: MatMut<f64>, left: MatRef<f64>, right: MatRef<f64>) {
        // Our matrices lie by rows and faer's kernels run along columns.
        matmul(sum.transpose_mut(), Accum::Add, right.transpose(), left.transpose(), 1.0, Par::Seq);
    }
}

impl Field for Wide {
    const ZERO: Self = Wide::ZERO;
    const ONE: Self = Wide::ONE;

    #[inline(always)]
    fn over(self, divisor: Self) -> Self {
        self / divisor
    }

    fn add_product(sum: MatMut<Wide>, left: MatRef<Wide>, right: MatRef<Wide>) {
        banded::add_product(sum, left, right);
    }
}

impl Arithmetic for Wide {
    type Fast = f64;

    #[inline(always)]
    fn widen(fast: f64) -> Self {
        fast.into()
    }

    #[inline]
    fn fits(self) -> bool {
        self.band() == 0 || self.is_zero() || (TINY..1.0 / TINY).contains(&self.to_f64())
    }

    #[inline]
    fn narrow(self) -> f64 {
        self.to_f64()
    }

    fn smallest(values: &[f64]) -> f64 {
        // Non-negative doubles are ordered as their bits are, and integer comparisons are vectorised. Taking one off
        // sends zero to the top.
        let (least, most) = vectorised(
            #[inline(always)]
            || {
                let bits = values.iter().map(|value| value.to_bits());
                bits.fold((u64::MAX, 0), |(least, most), bits| (least.min(bits.wrapping_sub(1)), most.max(bits)))
            },
        );
        if most >= f64::INFINITY.to_bits() { 0.0 } else { f64::from_bits(least.saturating_add(1).min(1f64.to_bits())) }
    }
}
