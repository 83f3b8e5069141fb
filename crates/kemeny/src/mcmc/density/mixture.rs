//! A law that is easy to draw from, made to resemble a surface: a heavy-tailed bump for each peak, and broad draws.

use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

use super::ellipsoid::Ellipsoid;
use super::space::{Point, Space};
use crate::random::{Random, pick, uniform};

/// The share of draws that ignore the peaks, and so may find what the search missed.
const BROAD_SHARE: f64 = 0.1;
/// The share that is split evenly, so that a light peak is still visited.
const EVEN_SHARE: f64 = 0.2;

/// One of the Student laws that make up a bump.
struct Layer {
    share: f64,
    degrees: f64,
    scale: f64,
}

/// The first is nearly normal. The last has tails heavier than Cauchy's, which keeps importance weights bounded.
const LAYERS: [Layer; 3] = [
    Layer { share: 0.75, degrees: 30.0, scale: 1.0 },
    Layer { share: 0.17, degrees: 3.0, scale: 1.3 },
    Layer { share: 0.08, degrees: 0.4, scale: 2.0 },
];

#[derive(Clone)]
pub(crate) struct Mixture {
    space: Space,
    pub(super) bumps: Vec<Ellipsoid>,
    /// The share of the draws for each bump, of those that are not broad.
    pub(super) shares: Vec<f64>,
    /// For each layer, the logarithm of its share times its density at the centre.
    log_peaks: [f64; 3],
}

pub(super) fn normals(count: usize, random: &mut Random) -> Vec<f64> {
    (0..count).map(|_| random.sample(StandardNormal)).collect()
}

pub(super) fn log_sum(logs: &[f64]) -> f64 {
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    top + logs.iter().map(|log| (log - top).exp()).sum::<f64>().ln()
}

impl Mixture {
    /// From at least one bump, and their masses in any unit.
    pub(super) fn new(space: &Space, bumps: Vec<Ellipsoid>, masses: &[f64]) -> Self {
        let total = masses.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let mut shares: Vec<f64> =
            masses.iter().map(|mass| (1.0 - EVEN_SHARE) * mass / total + EVEN_SHARE / masses.len() as f64).collect();
        let sum: f64 = shares.iter().sum();
        for share in shares.iter_mut() {
            *share /= sum;
        }
        let size = space.dimension() as f64;
        let log_gamma = cdflib::special::gamma_log;
        let log_peaks = LAYERS.map(|Layer { share, degrees, scale }| {
            share.ln() + log_gamma((degrees + size) / 2.0)
                - log_gamma(degrees / 2.0)
                - size / 2.0 * (degrees * std::f64::consts::PI * scale * scale).ln()
        });
        Self { space: space.clone(), bumps, shares, log_peaks }
    }

    pub(super) fn pick_bump(&self, random: &mut Random) -> &Ellipsoid {
        &self.bumps[pick(&self.shares, random)]
    }

    pub fn draw(&self, random: &mut Random) -> Point {
        if uniform(random) < BROAD_SHARE {
            return self.space.broad_draw(random);
        }
        let bump = self.pick_bump(random);
        let layer = &LAYERS[pick(&LAYERS.map(|layer| layer.share), random)];
        let squares = random.sample(ChiSquared::new(layer.degrees).expect("the degrees are positive"));
        let scale = layer.scale * (layer.degrees / squares.max(1e-200)).sqrt();
        bump.step(&bump.centre, &normals(bump.centre.len(), random), scale)
    }

    /// The logarithm of what each bump adds to the density at a point.
    pub(super) fn log_terms(&self, point: &[f64]) -> Vec<f64> {
        let size = point.len() as f64;
        let term = |(bump, share): (&Ellipsoid, &f64)| {
            let square = bump.squared_distance(point);
            let mut logs = self.log_peaks;
            for (log, Layer { degrees, scale, .. }) in logs.iter_mut().zip(&LAYERS) {
                *log -= (degrees + size) / 2.0 * (1.0 + square / (degrees * scale * scale)).ln();
            }
            ((1.0 - BROAD_SHARE) * share).ln() + log_sum(&logs) - bump.log_volume
        };
        self.bumps.iter().zip(&self.shares).map(term).collect()
    }

    pub fn log_density(&self, point: &[f64]) -> f64 {
        let mut logs = self.log_terms(point);
        logs.push(BROAD_SHARE.ln() + self.space.broad_log_density(point));
        log_sum(&logs)
    }
}
