//! The dense kernel: recursive elimination that leaves nearly all its work to matrix products.
//!
//! Work is split by size alone, never by the number of threads, so results do not depend on that number.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{MatMut, MatRef};

use super::Field;
use crate::vector::vectorised;
use crate::{Result, memory};

/// The largest triangle that is handled without recursion.
const BASE: usize = 16;
/// Fewer multiplications than this stay on one thread.
const PARALLEL_WORK: usize = 1 << 21;
/// Products and substitutions are shared out in pieces at most this wide.
const TILE: usize = 768;
/// Products are reported to the monitor from this many multiplications.
const REPORTED_WORK: usize = 1 << 24;

/// Told how many multiplications were just done. An error stops the work.
pub(crate) type Report<'a> = &'a (dyn Fn(usize) -> Result<()> + Sync);

/// Factors a matrix of n rows, whose last and extra column is each row's exit mass, into L below the diagonal, the
/// pivots' divisors on it, and U above it. The exit column is used up.
pub(super) fn factor<T: Field>(mut matrix: MatMut<T>, report: Report) -> Result<()> {
    let size = matrix.nrows();
    if size <= BASE {
        factor_base(matrix);
        return Ok(());
    }
    let half = split_point(size);
    // To the leading block everything on its right is exit mass. That borrows the first column there.
    let mut borrowed = Vec::with_capacity(half);
    for index in 0..half {
        let right = &mut row(&mut matrix, index)[half..];
        let exit = sum(right);
        borrowed.push(std::mem::replace(&mut right[0], exit));
    }
    factor(matrix.rb_mut().submatrix_mut(0, 0, half, half + 1), report)?;
    for (index, value) in borrowed.into_iter().enumerate() {
        matrix[(index, half)] = value;
    }
    let (pivots, upper, lower, mut rest) = matrix.split_at_mut(half, half);
    eliminate(pivots.rb(), upper, lower, rest.rb_mut(), report)?;
    factor(rest, report)
}

/// Given a factored leading block, completes the factors beside and below it, and reroutes the `rest` around it.
pub(super) fn eliminate<T: Field>(
    pivots: MatRef<T>,
    mut upper: MatMut<T>,
    mut lower: MatMut<T>,
    rest: MatMut<T>,
    report: Report,
) -> Result<()> {
    let work = pivots.nrows() * pivots.nrows() * upper.ncols();
    both(work, || solve_lower(pivots, upper.rb_mut(), report), || solve_upper(pivots, lower.rb_mut(), report))?;
    add_product(rest, lower.rb(), upper.rb(), report)
}

/// `x ← (D − L)⁻¹ x`
pub(super) fn solve_lower<T: Field>(pivots: MatRef<T>, x: MatMut<T>, report: Report) -> Result<()> {
    substitute::<T, true>(pivots, x, report)
}

/// `x ← x (I − U)⁻¹`
pub(super) fn solve_upper<T: Field>(pivots: MatRef<T>, x: MatMut<T>, report: Report) -> Result<()> {
    substitute::<T, false>(pivots.transpose(), x.transpose_mut(), report)
}

/// `sum += left · right`
pub(crate) fn add_product<T: Field>(sum: MatMut<T>, left: MatRef<T>, right: MatRef<T>, report: Report) -> Result<()> {
    let work = sum.nrows() * sum.ncols() * left.ncols();
    if work < 2 * PARALLEL_WORK {
        return add_tile(sum, left, right);
    }
    add_halves(sum, left, right, report)
}

fn add_halves<T: Field>(sum: MatMut<T>, left: MatRef<T>, right: MatRef<T>, report: Report) -> Result<()> {
    let add_half = |sum: MatMut<T>, left: MatRef<T>, right: MatRef<T>| {
        let work = sum.nrows() * sum.ncols() * left.ncols();
        if sum.nrows().max(sum.ncols()) > TILE && work >= 2 * PARALLEL_WORK {
            return add_halves(sum, left, right, report);
        }
        add_tile(sum, left, right)?;
        if work >= REPORTED_WORK { report(work) } else { Ok(()) }
    };
    let (first, second) = if sum.nrows() >= sum.ncols() {
        let half = split_point(sum.nrows());
        let (top, bottom) = sum.split_at_row_mut(half);
        let (left_top, left_bottom) = left.split_at_row(half);
        rayon::join(|| add_half(top, left_top, right), || add_half(bottom, left_bottom, right))
    } else {
        let half = split_point(sum.ncols());
        let (near, far) = sum.split_at_col_mut(half);
        let (right_near, right_far) = right.split_at_col(half);
        rayon::join(|| add_half(near, left, right_near), || add_half(far, left, right_far))
    };
    first.and(second)
}

fn add_tile<T: Field>(sum: MatMut<T>, left: MatRef<T>, right: MatRef<T>) -> Result<()> {
    if sum.nrows() * sum.ncols() * left.ncols() > memory::UNBUFFERED_SIZE.pow(3) {
        memory::prepare_products()?;
    }
    if sum.col_stride() == 1 {
        T::add_product(sum, left, right);
    } else {
        T::add_product(sum.transpose_mut(), right.transpose(), left.transpose());
    }
    Ok(())
}

/// Forward substitution with the lower triangle of `triangle`, dividing by its diagonal or not.
fn substitute<T: Field, const DIVIDE: bool>(triangle: MatRef<T>, x: MatMut<T>, report: Report) -> Result<()> {
    let size = triangle.nrows();
    let work = size * size * x.ncols();
    if x.ncols() > TILE && work >= PARALLEL_WORK {
        let half = split_point(x.ncols());
        let (near, far) = x.split_at_col_mut(half);
        let part = |x| substitute::<T, DIVIDE>(triangle, x, report);
        return both(work, || part(near), || part(far));
    }
    if size <= BASE {
        if T::HAS_VECTORS {
            vectorised(
                #[inline(always)]
                || substitute_base::<T, DIVIDE, 16>(triangle, x),
            );
        } else {
            substitute_base::<T, DIVIDE, 1>(triangle, x);
        }
        return Ok(());
    }
    let half = split_point(size);
    let (first, _, coupling, second) = triangle.split_at(half, half);
    let (mut top, mut bottom) = x.split_at_row_mut(half);
    substitute::<T, DIVIDE>(first, top.rb_mut(), report)?;
    add_product(bottom.rb_mut(), coupling, top.rb(), report)?;
    substitute::<T, DIVIDE>(second, bottom, report)
}

/// Takes `LANES` columns at a time into a small array, where they are side by side however `x` is laid out.
#[inline(always)]
fn substitute_base<T: Field, const DIVIDE: bool, const LANES: usize>(triangle: MatRef<T>, mut x: MatMut<T>) {
    let size = triangle.nrows();
    let mut solved = [[T::ZERO; LANES]; BASE];
    for first in (0..x.ncols()).step_by(LANES) {
        let width = LANES.min(x.ncols() - first);
        let mut strip = x.rb_mut().subcols_mut(first, width);
        for (lanes, row) in solved.iter_mut().zip(strip.rb().row_iter()) {
            for (lane, &value) in lanes.iter_mut().zip(row.iter()) {
                *lane = value;
            }
        }
        for index in 0..size {
            let mut lanes = solved[index];
            for (earlier, &factor) in solved[..index].iter().zip(triangle.row(index).iter()) {
                for lane in 0..LANES {
                    lanes[lane] = lanes[lane] + factor * earlier[lane];
                }
            }
            let divisor = triangle[(index, index)];
            solved[index] = if DIVIDE { lanes.map(|lane| lane.over(divisor)) } else { lanes };
        }
        for (lanes, row) in solved.iter().zip(strip.rb_mut().row_iter_mut()) {
            for (value, &lane) in row.iter_mut().zip(lanes) {
                *value = lane;
            }
        }
    }
}

fn factor_base<T: Field>(mut matrix: MatMut<T>) {
    for pivot in 0..matrix.nrows() {
        let (mut above, mut below) = matrix.rb_mut().split_at_row_mut(pivot + 1);
        let (diagonal, onward) = row(&mut above, pivot)[pivot..].split_at_mut(1);
        let divisor = divisor_of(sum(onward));
        diagonal[0] = divisor;
        for value in onward.iter_mut() {
            *value = value.over(divisor);
        }
        for index in 0..below.nrows() {
            let (inward, rest) = row(&mut below, index)[pivot..].split_at_mut(1);
            let inward = inward[0];
            if inward != T::ZERO {
                for (value, &share) in rest.iter_mut().zip(&*onward) {
                    *value = *value + inward * share;
                }
            }
        }
    }
}

/// The last pivot of a closed block is empty. Counting it as 1 fixes the scale of the stationary law.
#[inline]
pub(super) fn divisor_of<T: Field>(pivot: T) -> T {
    if pivot == T::ZERO { T::ONE } else { pivot.divisor() }
}

#[inline]
pub(super) fn sum<T: Field>(values: &[T]) -> T {
    let (runs, rest) = values.as_chunks::<8>();
    let mut total = rest.iter().fold(T::ZERO, |sum, &value| sum + value);
    if !runs.is_empty() {
        let lanes = runs.iter().fold([T::ZERO; 8], |sums, run| std::array::from_fn(|lane| sums[lane] + run[lane]));
        total = lanes.into_iter().fold(total, T::add);
    }
    total
}

#[inline]
fn row<'a, T>(matrix: &'a mut MatMut<T>, index: usize) -> &'a mut [T] {
    matrix.rb_mut().row_mut(index).try_as_row_major_mut().expect("fronts are stored by rows").as_slice_mut()
}

/// About half, on a boundary that suits the kernels.
fn split_point(size: usize) -> usize {
    if size > BASE { (size / 2).next_multiple_of(BASE) } else { size.div_ceil(2) }
}

fn both(
    work: usize,
    first: impl FnOnce() -> Result<()> + Send,
    second: impl FnOnce() -> Result<()> + Send,
) -> Result<()> {
    let (first, second) = if work < PARALLEL_WORK { (first(), second()) } else { rayon::join(first, second) };
    first.and(second)
}
