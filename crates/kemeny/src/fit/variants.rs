//! The chains that a fit's data could have come from, on which its intervals are built.

use std::fmt;
use std::ops::Range;

use dashu_base::Gcd;
use rand::RngExt;
use rand_distr::{ChiSquared, Distribution, Gamma, StandardNormal};

use super::Posterior;
use super::successors::Successors;
use crate::chain::{Matrix, Mode, either};
use crate::error::invalid;
use crate::random::{Random, stream};
use crate::{Chain, Classes, Edge, Fitted, Replicate, Result, Scalar};

/// Up to this many transitions are probed one by one. More are probed several at a time, each in another row.
const PROBES: usize = 997;
/// A few more sightings would change little for a transition that was seen this often.
const WELL_SEEN: f64 = 50.0;
/// An effective count below this stands for a single sighting, and one below the next for two.
const SEEN_ONCE: f64 = 1.5;
const SEEN_TWICE: f64 = 2.5;

/// Variants of a fitted chain, from [`Posterior::variants`]. They are numbered in this order:
///
/// 1. The estimate itself.
/// 2. The estimate filled out with as many unseen transitions as its single sightings suggest.
/// 3. Draws, in which each row comes from the Dirichlet law of its effective counts.
/// 4. Probes, in which a rare or unseen transition has as many more sightings as chance could have hidden.
/// 5. If subjects clearly differ, as many draws again, in which they are weighted at random.
pub struct Variants {
    chain: Chain,
    estimate: Matrix<f64>,
    fitted: Fitted,
    pub(super) posterior: Posterior,
    /// The law that each entry's weight is drawn from, unless it has no count.
    laws: Vec<Option<Gamma<f64>>>,
    /// The chances that the filled variant adds.
    filling: Vec<Edge<f64>>,
    /// The transitions that each probe adds to.
    probes: Vec<Vec<(u32, u32)>>,
    /// For each group of subjects, its part of each count that it has a part in, by the entry's index.
    parts: Vec<Vec<(usize, f64)>>,
}

impl fmt::Debug for Variants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Variants")
            .field("chain", &self.chain)
            .field("posterior", &self.posterior)
            .finish_non_exhaustive()
    }
}

pub(super) const ESTIMATE: usize = 0;
pub(super) const FILLED: usize = 1;

impl Posterior {
    /// The variants of a fitted chain. For figures that are about its closed classes, `within` holds those, and no
    /// variant leaves them.
    pub fn variants(self, chain: &Chain, within: Option<&Classes>) -> Result<Variants> {
        let Some(fitted) = chain.fitted() else { invalid!("intervals need a fitted chain, saved as .json") };
        self.tail_rank()?;
        let estimate = either!(&chain.matrix, matrix => matrix.map_values(Scalar::to_f64));
        let stays_within = |from: u32, to: u32| {
            let Some(classes) = within else { return true };
            let class = classes.of(from as usize);
            !class.is_recurrent() || class.first() == classes.of(to as usize).first()
        };
        let successors = Successors::new(chain.states(), fitted)?;
        let mut filling = successors.as_ref().map_or(Vec::new(), |successors| filling(&estimate, fitted, successors));
        filling.retain(|edge| stays_within(edge.from, edge.to));
        let mut probes = probes(&estimate, fitted, successors.as_ref());
        for probe in &mut probes {
            probe.retain(|&(from, to)| stays_within(from, to));
        }
        probes.retain(|probe| !probe.is_empty());
        let parts = fitted.replicates.iter().map(|replicate| parts(&estimate, fitted, replicate)).collect();
        let law = |edge: Edge<f64>| Gamma::new(edge.weight * fitted.effective_total(edge.from as usize), 1.0).ok();
        let laws = estimate.edges().map(law).collect();
        Ok(Variants {
            chain: chain.clone(),
            estimate,
            fitted: fitted.clone(),
            posterior: self,
            laws,
            filling,
            probes,
            parts,
        })
    }
}

/// The unseen transitions of a row have about the chance of those seen once (Good and Turing), and there are about as
/// many of them as Chao's estimate says.
fn filling(estimate: &Matrix<f64>, fitted: &Fitted, successors: &Successors) -> Vec<Edge<f64>> {
    let mut edges = Vec::new();
    for from in (0..estimate.size()).filter(|&from| fitted.effective_total(from) > 0.0) {
        let rarer_than = |count: f64| {
            estimate.values(from).iter().filter(move |&chance| chance * fitted.effective_total(from) < count)
        };
        let once = rarer_than(SEEN_ONCE).count();
        let twice = rarer_than(SEEN_TWICE).count() - once;
        let width = successors.width();
        let candidates = (0..width).filter_map(|choice| successors.next(from, (from + choice) % width));
        let unseen: Vec<usize> = candidates
            .filter(|&to| estimate.get(from, to).is_none())
            .take(once.max(once * once / (2 * twice + 2)))
            .collect();
        let chance = rarer_than(SEEN_ONCE).sum::<f64>() / unseen.len() as f64;
        edges.extend(unseen.into_iter().map(|to| Edge::new(from, to, chance)));
    }
    edges
}

fn parts(estimate: &Matrix<f64>, fitted: &Fitted, replicate: &Replicate) -> Vec<(usize, f64)> {
    let part = |&(from, to, count): &(u32, u32, f64)| {
        let from = from as usize;
        let entry = estimate.pattern().span(from).start + estimate.pattern().row(from).binary_search(&to).ok()?;
        let whole = estimate.all_values()[entry] * fitted.row_totals[from];
        (whole > 0.0).then(|| (entry, (count / whole).clamp(-1.0, 1.0)))
    };
    replicate.iter().filter_map(part).collect()
}

/// Deals the transitions that could happen, and were not seen often, into probes.
fn probes(estimate: &Matrix<f64>, fitted: &Fitted, successors: Option<&Successors>) -> Vec<Vec<(u32, u32)>> {
    let pattern = estimate.pattern();
    let size = estimate.size();
    let width = match successors {
        Some(successors) => successors.width(),
        None => (0..size).map(|from| pattern.row(from).len()).max().unwrap_or(0),
    };
    let candidate = |from: usize, choice: usize| match successors {
        Some(successors) => successors.next(from, choice),
        None => pattern.row(from).get(choice).map(|&to| to as usize),
    };
    // A stride that has no factor in common with the width never meets one row twice, and seldom one column.
    let stride = (PROBES.max(width)..).find(|&stride| stride.gcd(width) == 1).unwrap_or(PROBES);
    let mut probes = vec![Vec::new(); stride.min(size * width)];
    for from in (0..size).filter(|&from| fitted.effective_total(from) > 0.0) {
        for choice in 0..width {
            let Some(to) = candidate(from, choice) else { continue };
            if estimate.get(from, to).unwrap_or(&0.0) * fitted.effective_total(from) < WELL_SEEN {
                probes[(from * width + choice) % stride].push((from as u32, to as u32));
            }
        }
    }
    probes
}

impl Variants {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.subject_draws().end
    }

    pub(super) fn draws(&self) -> Range<usize> {
        FILLED + 1..FILLED + 1 + self.posterior.draws
    }

    pub(super) fn probes(&self) -> Range<usize> {
        self.draws().end..self.draws().end + self.probes.len()
    }

    pub(super) fn subject_draws(&self) -> Range<usize> {
        self.probes().end..self.probes().end + if self.parts.len() > 1 { self.posterior.draws } else { 0 }
    }

    pub(super) fn settings(&self) -> &crate::Settings {
        self.chain.settings()
    }

    /// One variant, in floating point. Rows without counts stay as they are.
    pub fn get(&self, index: usize) -> Chain {
        let random = &mut stream(self.posterior.seed, index as u64);
        let weights = match index {
            ESTIMATE => self.estimate.clone(),
            FILLED => self.with_more(self.filling.iter().copied()),
            _ if self.draws().contains(&index) => self.draw(random),
            _ if self.probes().contains(&index) => self.probe(&self.probes[index - self.probes().start]),
            _ => self.draw_subjects(random),
        };
        let totals = weights.map_rows(|row| f64::sum(row.iter().copied()));
        let matrix = weights.map_entries(|from, _, weight| weight / totals[from]);
        Chain::new(self.chain.states().clone(), Mode::Float(matrix)).with_settings(self.settings().clone())
    }

    fn draw(&self, random: &mut Random) -> Matrix<f64> {
        let weight =
            |(law, &chance): (&Option<Gamma<f64>>, &f64)| law.map_or(chance, |law| law.sample(random).max(1e-290));
        self.estimate.with_values(self.laws.iter().zip(self.estimate.all_values()).map(weight).collect())
    }

    /// The sightings that are added are the most that could be expected when none is seen: 3.69 at a level of 95%.
    fn probe(&self, transitions: &[(u32, u32)]) -> Matrix<f64> {
        let sightings = -((1.0 - self.posterior.level) / 2.0).ln();
        let added = transitions.iter().map(|&(from, to)| Edge {
            from,
            to,
            weight: sightings / self.fitted.effective_total(from as usize),
        });
        self.with_more(added)
    }

    fn with_more(&self, added: impl Iterator<Item = Edge<f64>> + Clone) -> Matrix<f64> {
        Matrix::from_edges(self.estimate.size(), self.estimate.edges().chain(added))
    }

    /// The logarithms of the counts vary as they do between subjects, in all rows together. Student's law allows for
    /// how few subjects showed that.
    fn draw_subjects(&self, random: &mut Random) -> Matrix<f64> {
        let groups = self.parts.len() as f64;
        let spread = ChiSquared::new(groups - 1.0).map_or(1.0, |law| (groups / law.sample(random)).sqrt());
        let mut changes = vec![0.0; self.estimate.all_values().len()];
        for parts in &self.parts {
            let weight = spread * random.sample::<f64, _>(StandardNormal);
            for &(entry, part) in parts {
                changes[entry] += weight * part;
            }
        }
        let changed = self.estimate.all_values().iter().zip(changes);
        self.estimate
            .with_values(changed.map(|(chance, change)| chance * f64::clamp(change, -50.0, 50.0).exp()).collect())
    }
}
