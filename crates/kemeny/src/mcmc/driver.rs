//! Running chains until their diagnostics pass.
//!
//! Each chain keeps the means of a bounded number of batches, which double in length as the run goes on.

use std::ops::Range;
use std::time::Instant;

use rayon::prelude::*;

use super::verdict::Shortfall;
use super::{Diagnosed, Totals};
use crate::error::invalid;
use crate::random::{Random, check_draws, stream};
use crate::{Error, Result, Settings, Share, memory};

/// The most that all chains keep together.
const KEPT_BATCHES: usize = 1 << 14;
const KEPT_VALUES: usize = 1 << 22;
/// Each chain keeps at least this many, whatever that takes.
const LEAST_BATCHES: usize = 32;
/// The time and the monitor are looked at after this many sweeps.
const MAX_SWEEPS_AT_ONCE: u64 = 1 << 8;

/// The order in which sites are updated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Scan {
    /// Each in turn.
    #[default]
    Systematic,
    /// As many, each picked at random.
    Random,
}

impl std::str::FromStr for Scan {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "systematic" => Ok(Self::Systematic),
            "random" => Ok(Self::Random),
            _ => invalid!("the scan is systematic or random, not '{name}'"),
        }
    }
}

impl Scan {
    #[inline(always)]
    pub(super) fn site(self, turn: usize, sites: usize, random: &mut Random) -> usize {
        if self == Self::Systematic { turn } else { crate::random::below(sites, random) }
    }
}

/// One chain, or several that move side by side.
pub trait Sampler: Send {
    /// Makes so many sweeps, and adds each chain's figures after each.
    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()>;

    /// A chain's present state, as it is saved.
    fn draw(&self, _lane: usize) -> Vec<f64> {
        Vec::new()
    }

    /// Whether each sweep is an independent draw from the target, so that none is burn-in.
    fn is_exact(&self) -> bool {
        false
    }

    /// Whether every figure is known to have a finite variance, so that the draws need not show it.
    fn has_finite_variance(&self) -> bool {
        false
    }

    /// Whether each chain is a ladder of replicas that swap.
    fn is_tempered(&self) -> bool {
        false
    }

    /// About how much memory the sampler holds. It may be left out where the figures take far more.
    fn bytes(&self) -> usize {
        0
    }
}

/// How long to sample.
#[derive(Debug, Clone)]
pub struct Sampling {
    /// How many chains to run. Each sampler has its own default.
    pub chains: Option<usize>,
    /// Fixes the sweeps of each chain, of which the first half are burn-in.
    pub sweeps: Option<u64>,
    /// The effective draws that every figure needs.
    pub ess: f64,
    /// The seconds after which an unfinished run fails.
    pub max_time: f64,
    /// Whether `max_time` also holds where `sweeps` fixes the work.
    pub limits_sweeps: bool,
    /// Keep one draw from each batch.
    pub keep_draws: bool,
    /// The results depend on this, and not on the threads.
    pub seed: u64,
    /// Which chains move here. It applies only where the sweeps are fixed, since chains otherwise decide together when
    /// to stop.
    pub share: Share,
    /// The settings whose monitor receives progress, and may cancel.
    pub settings: Settings,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            chains: None,
            sweeps: None,
            ess: 2000.0,
            max_time: 60.0,
            limits_sweeps: false,
            keep_draws: false,
            seed: 0,
            share: Share::All,
            settings: Settings::default(),
        }
    }
}

/// The estimates and diagnostics that [`Sampling::run`] gives.
#[derive(Debug, Clone)]
pub struct Samples {
    /// Each figure's estimate.
    pub figures: Vec<Diagnosed>,
    /// Whether the diagnostics passed.
    pub converged: bool,
    /// The sweeps of each chain, burn-in included.
    pub sweeps: u64,
    /// How many of each chain's first sweeps were left out of the estimates.
    pub burn_in: u64,
    /// The sweeps in a batch.
    pub thinning: u64,
    /// For each chain, the first figure's mean in each batch after burn-in.
    pub trace: Vec<Vec<f64>>,
    /// For each chain, its state after each of those batches, if they were kept.
    pub draws: Vec<Vec<Vec<f64>>>,
    /// The seed that the run used.
    pub seed: u64,
}

impl Samples {
    /// Figures that were worked out, as a run of no chains.
    pub(super) fn exact(figures: Vec<Diagnosed>, seed: u64) -> Self {
        Self {
            figures,
            converged: true,
            sweeps: 0,
            burn_in: 0,
            thinning: 1,
            trace: Vec::new(),
            draws: Vec::new(),
            seed,
        }
    }

    /// How many chains moved. None did if the figures were worked out exactly.
    pub fn chains(&self) -> usize {
        self.trace.len()
    }
}

/// One sampler's chains.
struct Group<S> {
    sampler: S,
    random: Random,
    history: History,
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct History {
    pub lanes: usize,
    /// Whether each sweep is an independent draw.
    pub is_exact: bool,
    /// Whether each chain is a ladder of replicas that swap.
    pub is_tempered: bool,
    pub has_finite_variance: bool,
    pub batches: Vec<Totals>,
    /// The states that were kept, by batch and then by chain.
    pub draws: Vec<Vec<Vec<f64>>>,
}

/// What some chains did after burn-in.
#[derive(serde::Serialize, serde::Deserialize)]
struct FixedRun {
    histories: Vec<History>,
    /// The sweeps in a batch.
    length: u64,
    burn_in: u64,
}

impl Sampling {
    /// Whether chains are asked for, even where the figures could be worked out without them.
    pub(super) fn wants_draws(&self) -> bool {
        self.chains.is_some() || self.sweeps.is_some() || self.keep_draws
    }

    pub(super) fn is_timed(&self) -> bool {
        self.sweeps.is_none() || self.limits_sweeps
    }

    pub(super) fn deadline(&self) -> Result<impl Fn() -> bool + Sync + use<>> {
        if self.max_time.is_nan() || self.max_time <= 0.0 || !(1.0..f64::INFINITY).contains(&self.ess) {
            invalid!("`max_time` must be above 0, and `ess` at least 1");
        }
        let start = Instant::now();
        let seconds = self.max_time;
        Ok(move || start.elapsed().as_secs_f64() > seconds)
    }

    /// Runs `chains` chains unless told otherwise, in samplers of up to `lanes` each. `make` is given the number of a
    /// sampler's first chain and how many it has, and should start them far apart.
    ///
    /// # Errors
    /// Unless there are 1 to 100,000 chains of at least 2 sweeps. [`Error::Limit`] if `max_time` passes before the
    /// diagnostics do. Any error of `make` or of a sampler is passed on.
    pub fn run<S: Sampler>(
        &self,
        chains: usize,
        lanes: usize,
        make: impl Fn(usize, usize, &mut Random) -> Result<S> + Sync,
    ) -> Result<Samples> {
        let chains = self.chains.unwrap_or(chains);
        let is_late = self.deadline()?;
        if !(1..=100_000).contains(&chains) || self.sweeps.is_some_and(|sweeps| sweeps < 2) {
            invalid!("a run has 1 to 100,000 chains, of at least 2 sweeps");
        }
        check_draws(chains as f64 * self.sweeps.unwrap_or(0) as f64, "sweeps of all chains together")?;
        let group = |first: usize| {
            let mut random = stream(self.seed, first as u64);
            let lanes = lanes.min(chains - first);
            let sampler = make(first, lanes, &mut random)?;
            let history = History {
                lanes,
                is_exact: sampler.is_exact(),
                is_tempered: sampler.is_tempered(),
                has_finite_variance: sampler.has_finite_variance(),
                ..History::default()
            };
            Ok(Group { sampler, random, history })
        };
        let started = |span: Range<usize>| -> Result<Vec<Group<S>>> {
            // One sampler goes ahead by a sweep, which shows how much memory all of them will need.
            let mut first = group(span.start * lanes)?;
            first.extend(1, 1, self, &|| self.is_timed() && is_late())?;
            self.most_batches(&first, chains)?;
            let bytes_each = first.sampler.bytes() + 3 * size_of::<Group<S>>();
            memory::require(bytes_each as f64 * span.len() as f64, || format!("running {chains} chains"))?;
            let others = (span.start + 1..span.end).into_par_iter().map(|index| group(index * lanes));
            let mut groups = others.collect::<Result<Vec<_>>>()?;
            groups.insert(0, first);
            Ok(groups)
        };
        let count = chains.div_ceil(lanes);
        let Some(sweeps) = self.sweeps else { return self.run_until_converged(started(0..count)?, chains, &is_late) };
        let parts = self.share.spans(count, |span| self.run_for(sweeps, started(span)?, chains, &is_late))?;
        let Some(any) = parts.first() else { invalid!("no part has any chains") };
        let histories: Vec<&History> = parts.iter().flat_map(|part| &part.histories).collect();
        Ok(self.assess(&histories, 0, any.length, any.burn_in).0)
    }

    /// For a target in which next to nothing varies, but whose figures are known. A brief run gives the draws.
    pub(super) fn with_known(
        &self,
        figures: Vec<Diagnosed>,
        run: impl FnOnce(&Self) -> Result<Samples>,
    ) -> Result<Samples> {
        let brief = Self { sweeps: self.sweeps.or(Some(2 * LEAST_BATCHES as u64)), ..self.clone() };
        Ok(Samples { figures, converged: true, ..run(&brief)? })
    }

    /// Runs until every chain has `count` batches. Returns false if it is late first.
    fn extend<S: Sampler>(
        &self,
        groups: &mut [Group<S>],
        count: usize,
        length: u64,
        is_late: &(dyn Fn() -> bool + Sync),
    ) -> Result<bool> {
        groups
            .par_iter_mut()
            .map(|group| group.extend(count, length, self, is_late))
            .try_reduce(|| true, |a, b| Ok(a && b))
    }

    /// The batches that each chain may keep, going by the size of a first one.
    fn most_batches<S: Sampler>(&self, Group { sampler, history, .. }: &Group<S>, chains: usize) -> Result<usize> {
        let figures = history.batches.first().map_or(0, |batch| batch.sums.len()) / history.lanes;
        let (drawn, batches) =
            if self.keep_draws { (sampler.draw(0).len(), 8 * KEPT_BATCHES) } else { (0, KEPT_BATCHES) };
        let width = chains * (figures + drawn);
        let most = (batches / chains).min(KEPT_VALUES / width.max(1)).max(LEAST_BATCHES) / 8 * 8;
        // Apart from its figures, each sampler's batch takes a place in a list that grows by doubling.
        let overhead = 2 * size_of::<Totals>() * chains.div_ceil(history.lanes);
        memory::require(most as f64 * (8 * width + overhead) as f64, || format!("the figures of {chains} chains"))?;
        Ok(most)
    }

    fn run_for<S: Sampler>(
        &self,
        sweeps: u64,
        mut groups: Vec<Group<S>>,
        chains: usize,
        is_late: &(dyn Fn() -> bool + Sync),
    ) -> Result<FixedRun> {
        let extend = |groups: &mut [Group<S>], count: usize, length: u64| {
            if self.extend(groups, count, length, &|| self.limits_sweeps && is_late())? {
                return Ok(());
            }
            Err(Error::Limit(format!("the {sweeps} sweeps were not done after {} s. Raise `max_time`", self.max_time)))
        };
        extend(&mut groups, 1, 1)?;
        let most = self.most_batches(&groups[0], chains)?;
        let kept = if groups[0].sampler.is_exact() { sweeps - 1 } else { sweeps / 2 };
        let length = kept.div_ceil(most as u64);
        let burn_in = sweeps - kept / length * length;
        extend(&mut groups, 2, burn_in - 1)?;
        for group in &mut groups {
            group.forget();
        }
        extend(&mut groups, (kept / length) as usize, length)?;
        Ok(FixedRun { histories: groups.into_iter().map(|group| group.history).collect(), length, burn_in })
    }

    fn run_until_converged<S: Sampler>(
        &self,
        mut groups: Vec<Group<S>>,
        chains: usize,
        is_late: &(dyn Fn() -> bool + Sync),
    ) -> Result<Samples> {
        self.extend(&mut groups, 1, 1, is_late)?;
        let most = self.most_batches(&groups[0], chains)?;
        let is_exact = groups[0].sampler.is_exact();
        let mut done = 1;
        for group in &mut groups {
            group.forget();
        }
        let mut count = LEAST_BATCHES;
        let mut length = 1;
        let mut reason = "there were too few sweeps to judge".to_string();
        while self.extend(&mut groups, count, length, is_late)? {
            let skipped = if is_exact { 0 } else { count / 4 };
            let (samples, shortfall) = self.assess(&histories(&groups), skipped, length, 1 + skipped as u64 * length);
            let Some(shortfall) = shortfall else { return Ok(samples) };
            done = samples.sweeps;
            reason = shortfall.to_string();
            if shortfall == (Shortfall::NothingVaried { is_hopeless: true }) {
                return Err(Error::Limit(format!(
                    "the chains were given up after {done} sweeps each: {reason}. Raise `ess` to wait longer"
                )));
            }
            if count == most {
                for group in &mut groups {
                    group.halve();
                }
                count /= 2;
                length *= 2;
            }
            count = most.min(count + count / 2);
        }
        Err(Error::Limit(format!(
            "the chains had not converged after {} s and {done} sweeps each: {reason}. Raise `max_time`",
            self.max_time
        )))
    }
}

fn histories<S>(groups: &[Group<S>]) -> Vec<&History> {
    groups.iter().map(|group| &group.history).collect()
}

impl<S: Sampler> Group<S> {
    fn extend(&mut self, count: usize, length: u64, sampling: &Sampling, is_late: &dyn Fn() -> bool) -> Result<bool> {
        while self.history.batches.len() < count {
            let mut totals = Totals::new(self.history.lanes);
            for done in (0..length).step_by(MAX_SWEEPS_AT_ONCE as usize) {
                sampling.settings.progress("sampling", self.history.batches.len() as f64 / count as f64)?;
                if is_late() {
                    return Ok(false);
                }
                self.sampler.advance(MAX_SWEEPS_AT_ONCE.min(length - done), &mut self.random, &mut totals)?;
            }
            if length > 0
                && (totals.sums.is_empty()
                    || self.history.batches.first().is_some_and(|first| first.sums.len() != totals.sums.len())
                    || !totals.sums.iter().all(|sum| sum.is_finite()))
            {
                invalid!("every draw must have the same number of figures, and all must be finite");
            }
            self.history.batches.push(totals);
            self.history.draws.extend(
                sampling.keep_draws.then(|| (0..self.history.lanes).map(|lane| self.sampler.draw(lane)).collect()),
            );
        }
        Ok(true)
    }

    fn forget(&mut self) {
        self.history.batches = Vec::new();
        self.history.draws = Vec::new();
    }

    fn halve(&mut self) {
        let merged = |pair: &mut [Totals; 2]| {
            let mut first = std::mem::take(&mut pair[0]);
            first.merge(&pair[1]);
            first
        };
        self.history.batches = self.history.batches.as_chunks_mut::<2>().0.iter_mut().map(merged).collect();
        self.history.draws = self.history.draws.drain(..).skip(1).step_by(2).collect();
    }
}
