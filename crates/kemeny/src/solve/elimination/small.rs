//! The stationary law of a few states, for which planning the elimination would cost more than doing it.

use crate::Wide;
use crate::solve::Block;
use crate::vector::vectorised;

const MOST: usize = 16;
/// No product of two numbers within this range leaves a double's.
const SAFE: std::ops::Range<f64> = 1e-140..1e140;

/// A multiple of the law of a closed block, unless that is too large or has very rare paths.
pub(crate) fn balance(block: Block<f64>) -> Option<Vec<Wide>> {
    let size = Some(block.len()).filter(|&size| size <= MOST)?;
    // `stays` has the reciprocals of the pivots.
    let mut rows = [[0.0; MOST]; MOST];
    let mut stays = [1.0; MOST];
    let mut law = [1.0; MOST];
    for (from, row) in rows[..size].iter_mut().enumerate() {
        if block.is_full() {
            row[..size].copy_from_slice(block.matrix.values(from))
        } else {
            block.inner(from).for_each(|(to, &chance)| row[to] = chance)
        }
    }
    let is_safe = vectorised(
        #[inline(always)]
        || {
            for last in (1..size).rev() {
                let (above, rest) = rows.split_at_mut(last);
                // Plain loops are compiled in place, with the vector instructions, where `from_fn` may not be.
                let mut onward = rest[0];
                for (to, chance) in onward.iter_mut().enumerate() {
                    *chance = if to < last { *chance } else { 0.0 };
                }
                stays[last] = (0..4)
                    .map(|at| (onward[at] + onward[at + 8]) + (onward[at + 4] + onward[at + 12]))
                    .sum::<f64>()
                    .recip();
                let mut shares = onward;
                for share in &mut shares {
                    *share *= stays[last];
                }
                for row in above {
                    let inward = row[last];
                    for (entry, share) in row.iter_mut().zip(&shares) {
                        *entry += inward * share;
                    }
                }
            }
            // Every factor of a product is still there, since an entry stops changing before it is used.
            rows[..size].as_flattened().iter().filter(|&&entry| (entry != 0.0) & !SAFE.contains(&entry)).count() == 0
        },
    );
    let mut inflows = rows[0];
    for state in 1..size {
        law[state] = inflows[state] * stays[state];
        for (inflow, chance) in inflows.iter_mut().zip(&rows[state]) {
            *inflow += law[state] * chance;
        }
    }
    (is_safe && law.iter().all(|share| SAFE.contains(share)))
        .then(|| law[..size].iter().map(|&share| share.into()).collect())
}
