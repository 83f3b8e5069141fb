//! Factors, and the products and sums of their tables.

use rayon::prelude::*;

use crate::groups::Groups;
use crate::{Result, Scalar, memory};

/// A table is walked in blocks of about this many entries, whose offsets are worked out once.
const BLOCK: usize = 1 << 10;
/// The fewest blocks that are worth handing to another thread.
const BLOCKS_PER_TASK: usize = 16;

/// A weight for each combination of some variables' values, in which the last variable changes fastest.
#[derive(Debug, Clone)]
pub struct Factor<T> {
    /// The indices of the variables that the factor depends on.
    pub variables: Vec<usize>,
    /// The weights.
    pub table: Vec<T>,
}

impl<T> Factor<T> {
    pub(super) fn map<U>(&self, map: impl Fn(&T) -> U) -> Factor<U> {
        Factor { variables: self.variables.clone(), table: self.table.iter().map(map).collect() }
    }

    /// The place in the table for these values of all the model's variables.
    #[inline]
    pub(super) fn index(&self, sizes: &[usize], values: &[u32]) -> usize {
        self.variables.iter().fold(0, |index, &variable| index * sizes[variable] + values[variable] as usize)
    }

    /// The entry for these values of all the model's variables.
    #[inline]
    pub(super) fn at(&self, sizes: &[usize], values: &[u32]) -> &T {
        &self.table[self.index(sizes, values)]
    }

    /// How far apart the entries for successive values of a variable are, or 0 if it is not in this factor.
    pub(super) fn stride(&self, sizes: &[usize], variable: usize) -> usize {
        match self.variables.iter().position(|&own| own == variable) {
            Some(position) => entries(sizes, &self.variables[position + 1..]),
            None => 0,
        }
    }

    /// The place in the table of each combination of some variables' values, with all others at 0.
    pub(super) fn offsets(&self, sizes: &[usize], variables: &[usize]) -> Vec<usize> {
        let mut offsets = vec![0];
        for &variable in variables {
            let stride = self.stride(sizes, variable);
            let steps = |&offset: &usize| (0..sizes[variable]).map(move |value| offset + value * stride);
            offsets = offsets.iter().flat_map(steps).collect();
        }
        offsets
    }
}

/// The number of combinations of some variables' values.
pub(super) fn entries(sizes: &[usize], variables: &[usize]) -> usize {
    variables.iter().map(|&variable| sizes[variable]).product()
}

/// For each variable, the numbers of the factors that it is in.
pub(super) fn touching<T>(variables: usize, factors: &[Factor<T>]) -> Groups<u32> {
    let pairs = (0..).zip(factors).flat_map(|(number, factor)| factor.variables.iter().map(move |&own| (own, number)));
    Groups::by_key(variables, pairs)
}

/// Where a factor's entries lie as a larger table is walked: at a block's start plus an offset within the block.
struct Walk {
    starts: Vec<usize>,
    within: Vec<usize>,
}

impl Walk {
    fn new<T>(sizes: &[usize], factor: &Factor<T>, variables: &[usize]) -> Self {
        let (outer, inner) = variables.split_at(block_start(sizes, variables));
        Self { starts: factor.offsets(sizes, outer), within: factor.offsets(sizes, inner) }
    }
}

/// The position of the first variable that changes within a block.
fn block_start(sizes: &[usize], variables: &[usize]) -> usize {
    let mut start = variables.len();
    while start > 0 && entries(sizes, &variables[start..]) < BLOCK {
        start -= 1;
    }
    start
}

fn zeros<T: Scalar>(sizes: &[usize], variables: &[usize]) -> Result<Factor<T>> {
    let length = entries(sizes, variables);
    memory::require(length as f64 * size_of::<T>() as f64, || "a table of the elimination".into())?;
    Ok(Factor { variables: variables.into(), table: vec![T::ZERO; length] })
}

/// The product of some factors as a table over `variables`, summed over the values of `summed` if that is given.
pub(super) fn product<T: Scalar>(
    sizes: &[usize],
    factors: &[&Factor<T>],
    variables: &[usize],
    summed: Option<usize>,
) -> Result<Factor<T>> {
    let mut result = zeros(sizes, variables)?;
    let block_length = entries(sizes, &variables[block_start(sizes, variables)..]);
    let walks: Vec<Walk> = factors.iter().map(|factor| Walk::new(sizes, factor, variables)).collect();
    let strides: Vec<usize> =
        factors.iter().map(|factor| summed.map_or(0, |variable| factor.stride(sizes, variable))).collect();
    let fill = |(block, sums): (usize, &mut [T])| {
        let mut terms = Vec::new();
        for value in 0..summed.map_or(1, |variable| sizes[variable]) {
            let column = |number: usize| {
                let table = &factors[number].table[walks[number].starts[block] + value * strides[number]..];
                walks[number].within.iter().map(move |&offset| table[offset].clone())
            };
            // Nearly all the work is in products of two tables, which need no buffer.
            if factors.len() == 2 {
                for (sum, (first, second)) in sums.iter_mut().zip(column(0).zip(column(1))) {
                    *sum += first * second;
                }
                continue;
            }
            terms.resize(block_length, T::ONE);
            for number in 0..factors.len() {
                for (term, weight) in terms.iter_mut().zip(column(number)) {
                    *term = weight * std::mem::replace(term, T::ZERO);
                }
            }
            for (sum, term) in sums.iter_mut().zip(terms.drain(..)) {
                *sum += term;
            }
        }
    };
    result.table.par_chunks_mut(block_length).enumerate().with_min_len(BLOCKS_PER_TASK).for_each(fill);
    Ok(result)
}

/// Sums a factor over all its variables but these.
pub(super) fn project<T: Scalar>(sizes: &[usize], factor: &Factor<T>, variables: &[usize]) -> Result<Factor<T>> {
    let mut result = zeros(sizes, variables)?;
    let walk = Walk::new(sizes, &result, &factor.variables);
    for (block, start) in factor.table.chunks(walk.within.len()).zip(&walk.starts) {
        for (weight, offset) in block.iter().zip(&walk.within) {
            result.table[start + offset] += weight.clone();
        }
    }
    Ok(result)
}
