//! Anderson's acceleration (1965) of a map of positive vectors, in their relative changes.
//!
//! Of the last few images it takes the combination whose change under the map would be least. Nothing here needs to be
//! right, so differences are kept in single precision.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::network::Real;
use crate::vector::vectorised;

/// The entries that a thread takes at a time, whose history fits its cache.
const STRIP: usize = 1 << 12;
/// While entries change by more than this, the map is too far from linear.
pub(super) const LINEAR: f64 = 0.3;
/// Keeps nearly dependent differences from cancelling.
const RIDGE: f64 = 1e-6;

pub(super) struct Anderson<T> {
    /// How many differences are kept.
    depth: usize,
    strips: Vec<Strip<T>>,
    /// The lower triangle of the inner products of the differences of changes.
    products: VecDeque<VecDeque<f64>>,
}

struct Strip<T> {
    start: Vec<T>,
    /// The last image, and its change from its start.
    image: Vec<T>,
    change: Vec<f32>,
    differences: VecDeque<Difference>,
}

/// From one step to the next.
#[derive(Default)]
struct Difference {
    of_image: Vec<f32>,
    of_change: Vec<f32>,
}

/// Nearly the logarithm of the ratio, and never beyond ±2.
#[inline(always)]
fn relative_change<T: Real>(before: T, after: T) -> f32 {
    2.0 * ((after - before) / (after + before)).to_f64() as f32
}

impl<T: Real> Anderson<T> {
    pub fn new(depth: usize) -> Self {
        Self { depth, strips: Vec::new(), products: VecDeque::new() }
    }

    /// Applies the map and accelerates. Returns the root mean square of the map's relative changes.
    pub fn step(&mut self, x: &mut [T], map: impl FnOnce(&mut [T])) -> f64 {
        let depth = self.depth;
        self.strips.resize_with(x.len().div_ceil(STRIP), Strip::new);
        self.for_strips(x, |strip, x| (*x).clone_into(&mut strip.start));
        map(x);
        let parts = self.for_strips(x, |strip, x| strip.record(x, depth));
        let total = |index: usize| parts.iter().map(|part| part[index]).sum::<f64>();
        let size = (total(0) / x.len() as f64).sqrt();
        if size > LINEAR {
            self.strips.iter_mut().for_each(Strip::forget);
            self.products.clear();
            return size;
        }
        let count = self.strips[0].differences.len();
        if count == 0 {
            return size;
        }
        if self.products.len() == count {
            self.products.pop_front();
            for row in &mut self.products {
                row.pop_front();
            }
        }
        self.products.push_back((0..count).map(|index| total(1 + 2 * index)).collect());
        let weights = self.least_squares((0..count).map(|index| total(2 + 2 * index)).collect());
        self.for_strips(x, |strip, x| strip.extrapolate(x, &weights));
        size
    }

    fn for_strips<R: Send>(&mut self, x: &mut [T], work: impl Fn(&mut Strip<T>, &mut [T]) -> R + Sync) -> Vec<R> {
        self.strips.par_iter_mut().zip(x.par_chunks_mut(STRIP)).map(|(strip, x)| work(strip, x)).collect()
    }

    /// Solves the normal equations, given each difference's product with the last change.
    fn least_squares(&self, mut weights: Vec<f64>) -> Vec<f64> {
        let count = weights.len();
        let product = |row: usize, column: usize| self.products[row.max(column)][row.min(column)];
        let mut rows: Vec<Vec<f64>> = (0..count).map(|row| (0..count).map(|at| product(row, at)).collect()).collect();
        for pivot in 0..count {
            rows[pivot][pivot] += RIDGE * product(pivot, pivot) + f64::MIN_POSITIVE;
            let pivot_row = rows[pivot].clone();
            for row in (0..count).filter(|&row| row != pivot) {
                let multiple = rows[row][pivot] / pivot_row[pivot];
                for (entry, above) in rows[row].iter_mut().zip(&pivot_row) {
                    *entry -= multiple * above;
                }
                weights[row] -= multiple * weights[pivot];
            }
        }
        (0..count).map(|row| weights[row] / rows[row][row]).collect()
    }
}

impl<T: Real> Strip<T> {
    fn new() -> Self {
        Self { start: Vec::new(), image: Vec::new(), change: Vec::new(), differences: VecDeque::new() }
    }

    fn forget(&mut self) {
        self.image.clear();
        self.differences.clear();
    }

    /// Returns the change's product with itself, and then each difference's with the newest and with the change.
    fn record(&mut self, image: &[T], depth: usize) -> Vec<f64> {
        vectorised(
            #[inline(always)]
            || {
                let mut change = vec![0.0; image.len()];
                for (change, (&before, &after)) in change.iter_mut().zip(self.start.iter().zip(image)) {
                    *change = relative_change(before, after);
                }
                let mut products = vec![dot(&change, &change)];
                if !self.image.is_empty() {
                    let is_full = self.differences.len() == depth;
                    let mut newest = self.differences.pop_front_if(|_| is_full).unwrap_or_default();
                    newest.of_image.resize(image.len(), 0.0);
                    for (entry, (&before, &after)) in newest.of_image.iter_mut().zip(self.image.iter().zip(image)) {
                        *entry = relative_change(before, after);
                    }
                    newest.of_change.clone_from(&change);
                    for (entry, before) in newest.of_change.iter_mut().zip(&self.change) {
                        *entry -= before;
                    }
                    for difference in self.differences.iter().chain([&newest]) {
                        products.push(dot(&difference.of_change, &newest.of_change));
                        products.push(dot(&difference.of_change, &change));
                    }
                    self.differences.push_back(newest);
                }
                image.clone_into(&mut self.image);
                self.change = change;
                products
            },
        )
    }

    fn extrapolate(&self, x: &mut [T], weights: &[f64]) {
        vectorised(
            #[inline(always)]
            || {
                let mut changes = vec![0.0; x.len()];
                for (difference, &weight) in self.differences.iter().zip(weights) {
                    for (change, entry) in changes.iter_mut().zip(&difference.of_image) {
                        *change -= weight as f32 * entry;
                    }
                }
                for (x, change) in x.iter_mut().zip(changes) {
                    let change = change.clamp(-1.0, 1.0);
                    *x += *x * f64::from(2.0 * change / (2.0 - change)).into();
                }
            },
        )
    }
}

#[inline(always)]
fn dot(a: &[f32], b: &[f32]) -> f64 {
    let (a_runs, a_rest) = a.as_chunks::<16>();
    let (b_runs, b_rest) = b.as_chunks::<16>();
    let mut lanes = [0.0; 16];
    for (a, b) in a_runs.iter().zip(b_runs) {
        for lane in 0..16 {
            lanes[lane] += f64::from(a[lane]) * f64::from(b[lane]);
        }
    }
    lanes.into_iter().chain(a_rest.iter().zip(b_rest).map(|(&a, &b)| f64::from(a) * f64::from(b))).sum()
}
