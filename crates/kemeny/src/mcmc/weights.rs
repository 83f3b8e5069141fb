//! Metropolis–Hastings on a list of weighted states.
//!
//! The rule of acceptance is that of Hastings (1970).

use rand::Rng;

use super::{Diagnosed, Sampler, Samples, Sampling, Totals};
use crate::analysis::per_state;
use crate::chain::Matrix;
use crate::error::invalid;
use crate::random::{Random, below, uniform};
use crate::simulate::Alias;
use crate::{Chain, Draft, Edge, Error, Fraction, Number, Result, Rules, Scalar, States, Wide};

/// The most states for which the dense kernel of a uniform proposal is written.
const KERNEL_STATES: usize = 1000;
/// Chains all but never leave a state with more than this share of the weight.
const DOMINANT_SHARE: f64 = 1.0 - 1e-4;
/// How many chains run, unless the caller says.
const CHAINS: usize = 32;

/// How a next state is proposed.
#[derive(Debug, Clone)]
pub enum Proposal {
    /// Any state, each as likely.
    Uniform,
    /// By a step of this chain.
    Matrix(Chain),
    /// Each state that this chain links to, either way, with one over one more than the largest number of links.
    Neighbours(Chain),
}

/// A law on finitely many states, known up to a factor, with a way of proposing moves.
#[derive(Debug)]
pub struct Weights {
    states: States,
    weights: Vec<Fraction>,
    /// The chances of proposing each move. Without them, proposals are uniform.
    proposal: Option<Matrix<Fraction>>,
}

impl Weights {
    /// A sampler of the law that is proportional to these weights.
    ///
    /// # Errors
    /// If a weight is negative, all are 0, or the proposal cannot reach every state that has a weight.
    pub fn new(states: &States, weights: &[Number], proposal: &Proposal) -> Result<Self> {
        let size: usize = states.len();
        let weights: Vec<Fraction> = per_state(states, weights, "weight")?;
        if weights.iter().any(|weight| *weight < Fraction::ZERO) || weights.iter().all(Fraction::is_zero) {
            invalid!("weights must be 0 or more, and not all 0");
        }
        let (Proposal::Matrix(chain) | Proposal::Neighbours(chain)) = proposal else {
            return Ok(Self { states: states.clone(), weights, proposal: None });
        };
        let ours: Vec<usize> = chain.states().labels().map(|label| states.find(&label)).collect::<Result<_>>()?;
        let edge = |from: usize, (to, chance): (usize, Number)| {
            Edge::new(ours[from], ours[to], Fraction::from_number(&chance).unwrap_or_default())
        };
        let edges: Vec<Edge<Fraction>> =
            (0..chain.size()).flat_map(|from| chain.transitions(from).map(move |entry| edge(from, entry))).collect();
        let mut matrix = Matrix::from_edges(size, edges.iter().cloned());
        if let Proposal::Neighbours(_) = proposal {
            let both_ways = matrix.edges().chain(matrix.edges().map(Edge::reversed));
            let links = Matrix::from_edges(size, both_ways.filter(|edge| edge.from != edge.to));
            let ways = 1 + links.map_rows(<[_]>::len).into_iter().max().unwrap_or(0);
            let share = |count: usize| Fraction::from(count) / Fraction::from(ways);
            let stays = (0..size).map(|state| Edge::new(state, state, share(ways - links.values(state).len())));
            matrix = Matrix::from_edges(size, links.edges().map(|edge| Edge { weight: share(1), ..edge }).chain(stays));
        }
        let first = weights.iter().position(|weight| !weight.is_zero()).unwrap_or(0);
        let mut unreached: Vec<bool> = weights.iter().map(|weight| !weight.is_zero()).collect();
        let mut open = vec![first];
        while let Some(from) = open.pop() {
            if std::mem::take(&mut unreached[from]) {
                open.extend(matrix.row(from).map(|(to, _)| to).filter(|&to| matrix.get(to, from).is_some()));
            }
        }
        if let Some(lost) = unreached.iter().position(|&is_lost| is_lost) {
            invalid!(
                "the proposal cannot reach '{}' from '{}' by moves that it can also undo",
                states.label(lost),
                states.label(first)
            );
        }
        Ok(Self { states: states.clone(), weights, proposal: Some(matrix) })
    }

    /// The states.
    pub fn states(&self) -> &States {
        &self.states
    }

    /// Estimates each state's probability.
    ///
    /// # Errors
    /// If [`Sampling::run`] fails, as when the time runs out before the diagnostics pass.
    pub fn sample(&self, sampling: &Sampling) -> Result<Samples> {
        let weights: Vec<Wide> = self.weights.iter().map(Wide::from).collect();
        let proposal = self.proposal.as_ref().map(|matrix| matrix.map_values(|chance| Wide::from(chance)));
        let alias = proposal.as_ref().map(Alias::of_matrix);
        let mut possible: Vec<usize> = (0..weights.len()).filter(|&state| !weights[state].is_zero()).collect();
        possible.sort_by(|&a, &b| self.weights[b].cmp(&self.weights[a]));
        let law =
            Alias::new(1, |_| possible.iter().map(|&state| (state, (weights[state] / weights[possible[0]]).to_f64())));
        // Half the chains start where the weight is, so that no mode goes unseen.
        let walker = |chain: usize, _, random: &mut Random| {
            let state = if chain.is_multiple_of(2) {
                law.draw(0, random.next_u64()) as usize
            } else {
                possible[below(possible.len(), random)]
            };
            Ok(Walker { weights: &weights, proposal: proposal.as_ref(), alias: alias.as_ref(), state })
        };
        let total = Wide::sum(weights.iter().copied());
        // Chains that all but never leave one state cannot be judged.
        if (weights[possible[0]] / total).to_f64() > DOMINANT_SHARE {
            let shares = weights.iter().map(|&weight| Diagnosed::computed(weight / total)).collect();
            return sampling.with_known(shares, |brief| brief.run(CHAINS, 1, walker));
        }
        sampling.run(CHAINS, 1, walker)
    }

    /// The sampler's transition matrix.
    pub fn kernel(&self) -> Result<Chain> {
        let size = self.weights.len();
        if self.proposal.is_none() && size > KERNEL_STATES {
            return Err(Error::Limit(format!(
                "the kernel of a uniform proposal is written for at most {KERNEL_STATES} states"
            )));
        }
        let uniform = || Matrix::from_dense(size, vec![Fraction::ONE / Fraction::from(size); size * size]);
        let mut edges = Vec::new();
        for edge in self.proposal.clone().unwrap_or_else(uniform).edges() {
            let moving =
                &edge.weight * acceptance(&self.weights, self.proposal.as_ref(), edge.from as usize, edge.to as usize);
            // What is refused stays where it is.
            edges.push(Edge { from: edge.from, to: edge.from, weight: edge.weight - &moving });
            edges.push(Edge { weight: moving, ..edge });
        }
        let draft = Draft::from_edges(self.states.clone(), edges.iter().cloned())?;
        Ok(draft.build(&Rules { normalize: true, ..Rules::default() })?.chain)
    }
}

fn acceptance<T: Scalar>(weights: &[T], proposal: Option<&Matrix<T>>, from: usize, to: usize) -> T {
    let flow = |from: usize, to: usize| {
        weights[from].clone() * proposal.map_or(T::ONE, |matrix| matrix.get(from, to).cloned().unwrap_or(T::ZERO))
    };
    let out = flow(from, to);
    let back = flow(to, from);
    if back >= out { T::ONE } else { back / out }
}

struct Walker<'a> {
    weights: &'a [Wide],
    proposal: Option<&'a Matrix<Wide>>,
    alias: Option<&'a Alias>,
    state: usize,
}

impl Sampler for Walker<'_> {
    fn advance(&mut self, sweeps: u64, random: &mut Random, totals: &mut Totals) -> Result<()> {
        let visits = totals.indicators(self.weights.len());
        for _ in 0..sweeps {
            let next = match self.alias {
                Some(alias) => alias.draw(self.state as u32, random.next_u64()) as usize,
                None => below(self.weights.len(), random),
            };
            if uniform(random) < acceptance(self.weights, self.proposal, self.state, next).to_f64() {
                self.state = next;
            }
            visits[self.state] += 1.0;
        }
        Ok(())
    }

    fn draw(&self, _: usize) -> Vec<f64> {
        vec![self.state as f64]
    }
}
