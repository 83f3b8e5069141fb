//! Counting tables row by row.

use dashu_int::UBig;
use foldhash::HashMap;

use crate::mcmc::{Count, Sampling};
use crate::random::{Random, uniform};
use crate::{Fraction, Result};

/// The most ways of filling rows that exact counting tries.
const MAX_WORK: usize = 3_000_000;
/// Each stream draws tables until it has filled about this many rows.
const ROWS_PER_STREAM: usize = 2000;

pub(super) fn tables(mut rows: Vec<usize>, mut columns: Vec<usize>, sampling: &Sampling) -> Result<Count> {
    rows.sort_unstable_by(|a, b| b.cmp(a));
    columns.sort_unstable_by(|a, b| b.cmp(a));
    match exactly(&rows, &columns).or_else(|| exactly(&columns, &rows)) {
        Some(count) => Ok(Count::known(&Fraction::from(count).into())),
        None => {
            let (rows, columns) = if rows.len() >= columns.len() { (rows, columns) } else { (columns, rows) };
            let weighed = sampling.count(None, |_, random, _| {
                Ok((0..(ROWS_PER_STREAM / rows.len()).max(1))
                    .map(|_| log_weight(&rows, columns.clone(), random))
                    .collect())
            })?;
            Ok(weighed.count)
        }
    }
}

/// Columns with the same sum left are alike, so a state is how many columns have each (Miller and Harrison, 2013).
fn exactly(rows: &[usize], columns: &[usize]) -> Option<UBig> {
    let mut start = vec![0; columns[0] + 1];
    for &sum in columns {
        start[sum] += 1;
    }
    let mut ways: HashMap<(Vec<usize>, usize), UBig> = [((start, 0), UBig::ONE)].into_iter().collect();
    let mut work = 0;
    for (done, &row) in rows.iter().enumerate() {
        let last = columns[0].min(rows.len() - done);
        for sum in 1..=last {
            for ((mut state, used), mut count) in std::mem::take(&mut ways) {
                let alike = state[sum];
                let later = state[sum + 1..].iter().sum::<usize>();
                for taken in 0..=alike.min(row - used) {
                    work += 1 + state.len() / 16;
                    if work > MAX_WORK {
                        return None;
                    }
                    if used + taken + later >= row && (sum < rows.len() - done || taken == alike) {
                        *ways.entry((state.clone(), if sum == last { 0 } else { used + taken })).or_default() += &count;
                    }
                    count = count * (alike - taken) / (taken + 1);
                    state[sum] = state[sum].saturating_sub(1);
                    state[sum - 1] += 1;
                }
            }
        }
    }
    Some(ways.into_values().sum())
}

/// Draws one table, and returns the logarithm of one over its chance. Each row follows an approximation to its true
/// law, among those that leave the rest possible (Harrison and Miller, 2013).
fn log_weight(rows: &[usize], mut columns: Vec<usize>, random: &mut Random) -> f64 {
    let width = columns.len();
    let mut log = 0.0;
    // By j: how many of the later rows have more than j ones.
    let mut longer: Vec<usize> = (0..width).map(|j| rows.partition_point(|&row| row > j)).collect();
    let mut total = rows.iter().sum::<usize>() as f64;
    let mut squares = rows.iter().map(|row| (row * row) as f64).sum::<f64>();
    for (done, &row) in rows.iter().enumerate().filter(|(_, row)| **row > 0) {
        for count in longer[..row].iter_mut() {
            *count -= 1;
        }
        total -= row as f64;
        squares -= (row * row) as f64;
        let later = (rows.len() - done - 1) as f64;
        let eta = later * width as f64 / (total * (later * width as f64 - total));
        let bend = eta * (1.0 - eta * (squares - total * total / later));
        let bend = if bend.is_finite() { bend } else { 0.0 };
        let odds = |sum: usize| {
            let log_correction = bend * (0.5 - sum as f64 + total / width as f64);
            [later + 1.0 - sum as f64, sum as f64 * log_correction.clamp(-30.0, 30.0).exp()]
        };
        let odds: Vec<[f64; 2]> = columns.iter().map(|&sum| odds(sum)).collect();
        // By Gale and Ryser, the first j columns must get at least their excess over what later rows can give them.
        let mut excess = 0;
        let mut ways = vec![0.0; (width + 1) * (row + 2)];
        ways[width * (row + 2) + row] = 1.0;
        for j in (0..width).rev() {
            excess += longer[j] as i64 - columns[j] as i64;
            let (now, next) = ways[j * (row + 2)..].split_at_mut(row + 2);
            ((row as i64 + excess).max(0) as usize..=row)
                .for_each(|used| now[used] = odds[j][0] * next[used] + odds[j][1] * next[used + 1]);
            let top = now.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            for way in now.iter_mut() {
                *way /= top;
            }
        }
        let mut used = 0;
        for (j, sum) in columns.iter_mut().enumerate() {
            let [off, on] = [0, 1].map(|cell| odds[j][cell] * ways[(j + 1) * (row + 2) + used + cell]);
            if off + on == 0.0 {
                return f64::NEG_INFINITY;
            }
            let is_on = uniform(random) * (off + on) < on;
            log -= (if is_on { on } else { off } / (off + on)).ln();
            used += usize::from(is_on);
            *sum -= usize::from(is_on);
        }
        columns.sort_unstable_by(|a, b| b.cmp(a));
    }
    log
}

#[test]
fn importance_sampling_agrees_with_the_exact_count() {
    let rows = [5, 4, 2, 2, 1, 1];
    let columns = [4, 4, 3, 2, 1, 1];
    let random = &mut crate::random::stream(1, 0);
    let weights: Vec<f64> = (0..20_000).map(|_| log_weight(&rows, columns.into(), random).exp()).collect();
    let estimate = crate::statistics::Moments::of(&weights).estimate();
    assert!((estimate.mean - exactly(&rows, &columns).unwrap().to_f64().value()).abs() < 4.0 * estimate.standard_error);
}
