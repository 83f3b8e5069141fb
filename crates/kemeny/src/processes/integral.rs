//! Plain and hit-or-miss Monte Carlo integration over a box.

use rayon::prelude::*;

use crate::error::invalid;
use crate::random::{Lanes, stream};
use crate::statistics::Moments;
use crate::vector::vectorised;
use crate::{Estimate, Result, Settings};

/// The function is given this many points at a time.
const BLOCK: u64 = 4096;
const BLOCKS_A_STREAM: u64 = 32;
/// So many streams are at work at a time.
const WAVE: u64 = 1024;

/// The integral of a function, which takes each variable's values at many points. With a `height`, it is the share of
/// points under the function in a box that high.
///
/// ```
/// let square = |columns: &[Vec<f64>]| Ok(columns[0].iter().map(|x| x * x).collect());
/// let third = kemeny::processes::integrate(square, &[(0.0, 1.0)], 100_000, None, 1, &Default::default())?;
/// assert!((third.mean - 1.0 / 3.0).abs() < 4.0 * third.standard_error);
/// # Ok::<(), kemeny::Error>(())
/// ```
pub fn integrate(
    function: impl Fn(&[Vec<f64>]) -> Result<Vec<f64>> + Sync,
    sides: &[(f64, f64)],
    draws: u64,
    height: Option<f64>,
    seed: u64,
    settings: &Settings,
) -> Result<Estimate> {
    let volume = sides.iter().map(|(low, high)| high - low).product::<f64>() * height.unwrap_or(1.0);
    if draws < 2
        || sides.is_empty()
        || !sides.iter().all(|(low, high)| low < high)
        || !(f64::MIN_POSITIVE..f64::INFINITY).contains(&volume)
    {
        invalid!("an integral needs at least 2 draws, and a finite box whose sides and height run from low to high");
    }
    let of_stream = |number: u64| {
        let (mut random, mut columns, mut moments) =
            (Lanes::new(&mut stream(seed, number)), vec![Vec::new(); sides.len()], Moments::default());
        settings.progress("integrating", (number * BLOCK * BLOCKS_A_STREAM) as f64 / draws as f64)?;
        for first in (number * BLOCKS_A_STREAM..(number + 1) * BLOCKS_A_STREAM)
            .map(|block| block * BLOCK)
            .take_while(|&first| first < draws)
        {
            let count = BLOCK.min(draws - first) as usize;
            columns.iter_mut().zip(sides).for_each(|(column, &side)| fill(column, count, side, &mut random));
            let mut values = function(&columns)?;
            if values.len() != count {
                invalid!("the function gave {} values for {count} points", values.len());
            }
            let allowed = height.map_or(f64::MIN..=f64::MAX, |height| 0.0..=height);
            if values.iter().filter(|value| !allowed.contains(value)).count() > 0
                && let Some(at) = values.iter().position(|value| !allowed.contains(value))
            {
                let needed = height.map_or("finite".into(), |height| format!("from 0 to the --height of {height}"));
                invalid!(
                    "the function is {} at {:?}, and must be {needed}",
                    values[at],
                    columns.iter().map(|column| column[at]).collect::<Vec<_>>()
                );
            }
            if let Some(height) = height {
                fill(&mut columns[0], count, (0.0, height), &mut random);
                values.iter_mut().zip(&columns[0]).for_each(|(value, level)| *value = f64::from(*level < *value));
            }
            moments = moments.merge(Moments::of(&values));
        }
        Ok(moments)
    };
    let (streams, mut moments) = (draws.div_ceil(BLOCK * BLOCKS_A_STREAM), Moments::default());
    for first in (0..streams).step_by(WAVE as usize) {
        let wave: Vec<Result<Moments>> = (first..streams.min(first + WAVE)).into_par_iter().map(of_stream).collect();
        moments = wave.into_iter().try_fold(moments, |all, more| more.map(|more| all.merge(more)))?;
    }
    let Estimate { mean, standard_error } = moments.estimate();
    if !(mean * volume).is_finite() || !(standard_error * volume).is_finite() {
        invalid!("the function is too large for floating point");
    }
    if height.is_none() && mean.abs().max(standard_error) < 1e-130 {
        invalid!("the function was 0, or below 1e-130, at every draw; narrow the box to where it is not, or scale it");
    }
    // With no hit, or no miss, the share may still be about one in the draws.
    Ok(Estimate {
        mean: mean * volume,
        standard_error: volume * if height.is_some() { standard_error.max(1.0 / draws as f64) } else { standard_error },
    })
}

fn fill(column: &mut Vec<f64>, count: usize, (low, high): (f64, f64), random: &mut Lanes) {
    column.resize(count.next_multiple_of(8), 0.0);
    vectorised(
        #[inline(always)]
        || {
            column
                .as_chunks_mut::<8>()
                .0
                .iter_mut()
                .for_each(|run| *run = random.uniform().map(|share| low + (high - low) * share))
        },
    );
    column.truncate(count);
}
