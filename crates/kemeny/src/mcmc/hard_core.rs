//! The hard-core gas: particles on a graph, no two of them neighbours. A word holds one site of 64 chains.

use rand::Rng;

use super::clock::Clock;
use super::factors::total_weight;
use super::{Count, Factor, Graph, Sampler, Samples, Sampling, Scan, Totals, kernel};
use crate::error::invalid;
use crate::random::{Random, stream, threshold};
use crate::statistics::Moments;
use crate::vector::vectorised;
use crate::{Chain, Error, Estimate, Fraction, Result, Scalar, Settings};

const LANES: usize = 64;
/// How far back coupling from the past goes at most.
const MAX_PAST_UPDATES: u64 = 1 << 31;
const MAX_PAST_SWEEPS: u64 = 1 << 18;
/// The most sites for which an exact count by elimination is tried.
const ELIMINATED_SITES: usize = 100_000;

impl Graph {
    /// The chains in which a site has an occupied neighbour.
    #[inline(always)]
    fn blocked(&self, site: usize, words: &[u64]) -> u64 {
        match *self.neighbours.get(site) {
            [a, b, c, d] => words[a as usize] | words[d as usize] | words[c as usize] | words[b as usize],
            ref all => all.iter().fold(0, |blocked, &other| blocked | words[other as usize]),
        }
    }

    /// Starts that are far apart: empty, and packed from each colour of a breadth-first search and from random sites.
    fn starts(&self, random: &mut Random) -> Vec<u64> {
        const QUARTER: u64 = 0x1111_1111_1111_1111;
        let size = self.sites.len();
        let mut order = Vec::new();
        let mut is_odd = vec![None; size];
        let mut words = vec![0; size];
        for root in 0..size {
            let mut done = order.len();
            if is_odd[root].is_none() {
                is_odd[root] = Some(false);
                order.push(root);
            }
            while let Some(&site) = order.get(done) {
                for other in self.neighbours.get(site).iter().map(|&other| other as usize) {
                    if is_odd[other].is_none() {
                        is_odd[other] = is_odd[site].map(|is_odd| !is_odd);
                        order.push(other);
                    }
                }
                done += 1;
            }
        }
        for site in order {
            words[site] = (QUARTER << usize::from(is_odd[site] == Some(true)) | QUARTER << 2 & random.next_u64())
                & !self.blocked(site, &words);
        }
        words
    }
}

/// Bits of `wanted` that are each set with the chance of a [`threshold`]. All compare their digits with its at once.
#[inline(always)]
fn coins(mut threshold: u64, mut wanted: u64, random: &mut Random) -> u64 {
    if threshold == 1 << 63 {
        return wanted & random.next_u64();
    }
    let mut heads = 0;
    while wanted != 0 && threshold != 0 {
        // Four digits a round make the end of the loop easier to predict.
        for _ in 0..4 {
            let digit = (threshold as i64 >> 63) as u64;
            let below = random.next_u64();
            heads |= wanted & below & digit;
            (wanted, threshold) = (wanted & (below ^ digit), threshold << 1);
        }
    }
    heads
}

/// How many words have each bit set. Each byte of eight sums counts one bit.
fn particles(words: &[u64]) -> [f64; LANES] {
    let mut counts = [0.0; LANES];
    for run in words.chunks(255) {
        let sums: [u64; 8] = vectorised(
            #[inline(always)]
            || {
                run.iter().fold([0; 8], |sums, word| {
                    std::array::from_fn(|bit| sums[bit] + (word >> bit & 0x0101_0101_0101_0101))
                })
            },
        );
        for lane in 0..LANES {
            counts[lane] += f64::from((sums[lane % 8] >> (lane / 8 * 8)) as u8);
        }
    }
    counts
}

/// The gas, in which a configuration of k particles has the weight `fugacity`^k.
#[derive(Debug)]
pub struct HardCore {
    graph: Graph,
    fugacity: Fraction,
    scan: Scan,
}

impl HardCore {
    /// The gas on a graph, whose sites are updated in the order of `scan`.
    ///
    /// # Errors
    /// Unless the fugacity is from 1e-9 to 1e9.
    pub fn new(graph: Graph, fugacity: Fraction, scan: Scan) -> Result<Self> {
        if !(1e-9..=1e9).contains(&Scalar::to_f64(&fugacity)) {
            invalid!("the fugacity is from 1e-9 to 1e9, not {}", Scalar::to_f64(&fugacity));
        }
        Ok(Self { graph, fugacity, scan })
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    fn threshold(&self) -> u64 {
        threshold(Scalar::to_f64(&(&self.fugacity / (&self.fugacity + Fraction::ONE))))
    }

    fn sweep(&self, words: &mut [u64], threshold: u64, random: &mut Random) {
        let mut local = random.clone();
        for turn in 0..words.len() {
            let site = self.scan.site(turn, words.len(), &mut local);
            // Coins that do not wait for the neighbours can be tossed ahead.
            words[site] = coins(threshold, u64::MAX, &mut local) & !self.graph.blocked(site, words);
        }
        *random = local;
    }

    /// Coupling from the past, with a lower and an upper set of occupied sites (Häggström and Nelander, 1998).
    fn perfect(&self, random: &mut Random, settings: &Settings, is_late: &dyn Fn() -> bool) -> Result<Vec<u64>> {
        let size = self.graph.sites.len();
        let seed = random.next_u64();
        let threshold = self.threshold();
        let most = (MAX_PAST_UPDATES / size as u64).clamp(64, MAX_PAST_SWEEPS);
        for past in (3..).map(|power| 1 << power).take_while(|&past| past <= most && !is_late()) {
            let mut lower = vec![0; size];
            let mut upper = vec![u64::MAX; size];
            for sweep in (0..past).rev() {
                let random = &mut stream(seed, sweep);
                settings.progress("coupling from the past", 0.0)?;
                for turn in 0..size {
                    let site = self.scan.site(turn, size, random);
                    let heads = coins(threshold, u64::MAX, random);
                    (lower[site], upper[site]) =
                        (heads & !self.graph.blocked(site, &upper), heads & !self.graph.blocked(site, &lower));
                }
            }
            if lower == upper {
                return Ok(lower);
            }
        }
        Err(Error::Limit(format!(
            "coupling from the past did not finish within `max_time` and {most} sweeps, as happens on dense graphs and at high fugacity; leave out `perfect`"
        )))
    }

    fn gas<'a>(&'a self, lanes: usize, perfect: Option<&'a Perfect>, random: &mut Random) -> Gas<'a> {
        Gas { model: self, words: self.graph.starts(random), lanes, threshold: self.threshold(), perfect }
    }

    /// Estimates the mean number of particles, from independent exact draws if `perfect`.
    ///
    /// # Errors
    /// If [`Sampling::run`] fails, as when the time runs out before the diagnostics pass.
    pub fn sample(&self, sampling: &Sampling, perfect: bool) -> Result<Samples> {
        let perfect = perfect
            .then(|| sampling.deadline())
            .transpose()?
            .map(|is_late| Perfect { settings: sampling.settings.clone(), is_late: Box::new(is_late) });
        sampling.run(2 * LANES, LANES, |_, lanes, random| Ok(self.gas(lanes, perfect.as_ref(), random)))
    }

    /// One configuration after so many sweeps.
    pub fn configuration(&self, sweeps: u64, seed: u64) -> Vec<bool> {
        let random = &mut stream(seed, u64::MAX);
        let mut gas = self.gas(1, None, random);
        for _ in 0..sweeps {
            self.sweep(&mut gas.words, gas.threshold, random);
        }
        gas.words.iter().map(|word| word & 1 == 1).collect()
    }

    /// An upper bound on the distance to the target after so many sweeps, from chains that are coupled with a lag of as
    /// many (Biswas, Jacob and Vanetti, 2019). There is none if some pair has not met after eight times as long.
    pub fn distance_bound(&self, sweeps: u64, seed: u64, settings: &Settings) -> Result<Option<Estimate>> {
        let random = &mut stream(seed, u64::MAX);
        let threshold = self.threshold();
        let mut rounds = [0.0; LANES];
        let run = |words: &mut [u64], random: &mut Random| {
            (0..sweeps)
                .try_for_each(|_| settings.progress("coupling", 0.0).map(|()| self.sweep(words, threshold, random)))
        };
        let mut ahead = self.graph.starts(random);
        let mut behind = self.graph.starts(random);
        run(&mut ahead, random)?;
        for _ in 0..8 {
            run(&mut ahead, &mut random.clone())?;
            run(&mut behind, random)?;
            let apart = ahead.iter().zip(&behind).fold(0, |apart, (a, b)| apart | (a ^ b));
            for (lane, round) in rounds.iter_mut().enumerate() {
                *round += (apart >> lane & 1) as f64;
            }
            if apart == 0 {
                let bound = Moments::of(&rounds).estimate();
                return Ok(Some(Estimate { standard_error: bound.standard_error.max(1.0 / LANES as f64), ..bound }));
            }
        }
        Ok(None)
    }

    /// The transition matrix of one sweep.
    pub fn kernel(&self) -> Result<Chain> {
        let sites: Vec<usize> = (0..self.graph.sites.len()).collect();
        let is_free =
            |state: &[u32], site| self.graph.neighbours.get(site).iter().all(|&other| state[other as usize] == 0);
        kernel::of_sites(vec![vec![0; sites.len()]], &sites, self.scan, |state, site| {
            vec![Fraction::ONE, if is_free(state, site) { self.fugacity.clone() } else { Fraction::ZERO }]
        })
    }

    /// The total weight: exactly where the graph is narrow, and otherwise by annealed importance sampling.
    ///
    /// # Errors
    /// [`Error::Limit`] if the time runs out while the weights are too uneven for an honest error,
    /// or if `by_frequency` never sees the state that it counts.
    ///
    /// # Examples
    /// ```
    /// use kemeny::mcmc::{Graph, HardCore, Sampling, Scan};
    ///
    /// // A square can be empty, hold one particle in four ways, or hold two in two ways.
    /// let gas = HardCore::new(Graph::grid(2, 2)?, 1.into(), Scan::Systematic)?;
    /// let count = gas.count(&Sampling::default(), false)?;
    /// assert!((count.log10.mean - 7f64.log10()).abs() < 1e-12);
    /// # Ok::<(), kemeny::Error>(())
    /// ```
    pub fn count(&self, sampling: &Sampling, by_frequency: bool) -> Result<Count> {
        let size = self.graph.sites.len();
        if by_frequency {
            return sampling.count_by_frequency(&vec![0.0; size], |_, random| Ok(self.gas(1, None, random)));
        }
        let clock = Clock::start(sampling)?;
        let alone =
            (0..size).map(|site| Factor { variables: vec![site], table: vec![Fraction::ONE, self.fugacity.clone()] });
        let pairs = self
            .graph
            .links()
            .map(|(a, b)| Factor { variables: vec![a, b], table: [1, 1, 1, 0].map(Fraction::from).into() });
        if size <= ELIMINATED_SITES
            && let Some(total) = total_weight(&vec![2; size], &alone.chain(pairs).collect::<Vec<_>>(), &clock)?
        {
            return Ok(Count::known(&total));
        }
        // At the first fugacity, particles put down at random rarely touch.
        let last = Scalar::to_f64(&self.fugacity);
        let first = (0.02 / self.graph.links().count() as f64).sqrt().min(last);
        let angle = |fugacity: f64| fugacity.sqrt().atan();
        let weighed = clock.remaining(1.0).count(Some(64), |steps, random, is_late| {
            let mut words: Vec<u64> =
                (0..size).map(|_| coins(threshold(first / (1.0 + first)), u64::MAX, random)).collect();
            let clashes = (0..size).fold(0, |clashes, site| clashes | words[site] & self.graph.blocked(site, &words));
            let mut logs: Vec<f64> = (0..LANES)
                .map(|lane| if clashes >> lane & 1 == 1 { f64::NEG_INFINITY } else { size as f64 * first.ln_1p() })
                .collect();
            let mut before = first;
            for step in 1..=steps {
                sampling.settings.progress("counting", 0.0)?;
                if is_late() {
                    return Ok(Vec::new());
                }
                let fugacity = (angle(first) + (angle(last) - angle(first)) * step as f64 / steps as f64).tan().powi(2);
                let gain = (fugacity / std::mem::replace(&mut before, fugacity)).ln();
                for (log, count) in logs.iter_mut().zip(particles(&words)) {
                    *log += count * gain;
                }
                self.sweep(&mut words, threshold(fugacity / (1.0 + fugacity)), random);
            }
            Ok(logs)
        })?;
        Ok(weighed.count)
    }
}

struct Perfect {
    settings: Settings,
    is_late: Box<dyn Fn() -> bool + Sync>,
}

struct Gas<'a> {
    model: &'a HardCore,
    words: Vec<u64>,
    lanes: usize,
    threshold: u64,
    perfect: Option<&'a Perfect>,
}

impl Sampler for Gas<'_> {
    fn has_finite_variance(&self) -> bool {
        true
    }

    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()> {
        for _ in 0..sweeps {
            match self.perfect {
                Some(perfect) => self.words = self.model.perfect(random, &perfect.settings, &perfect.is_late)?,
                None => self.model.sweep(&mut self.words, self.threshold, random),
            }
            for (lane, count) in particles(&self.words).into_iter().take(self.lanes).enumerate() {
                totals.add(0, lane, count, 1.0);
            }
        }
        Ok(())
    }

    fn draw(&self, lane: usize) -> Vec<f64> {
        self.words.iter().map(|word| (word >> lane & 1) as f64).collect()
    }

    fn is_exact(&self) -> bool {
        self.perfect.is_some()
    }
}
