//! Discrete variables whose joint weight is a product of tables.

mod elimination;
mod pairwise;
mod tempering;

use elimination::Buckets;
use pairwise::Pairwise;
use tempering::Energies;

use super::{Count, Graph, Samples, Sampling, Scan, kernel};
use crate::error::invalid;
use crate::{Chain, Error, Estimate, Fraction, Number, Result, Scalar, Settings, Wide};

/// The most table entries that elimination makes.
const EXACT_ENTRIES: f64 = 3e6;
const FLOAT_ENTRIES: f64 = 1.2e8;

/// A weight for each combination of some variables' values, in which the last variable changes fastest.
#[derive(Debug, Clone)]
pub struct Factor<T> {
    /// Their numbers.
    pub variables: Vec<usize>,
    /// The weights.
    pub table: Vec<T>,
}

impl<T> Factor<T> {
    fn map<U>(&self, map: impl Fn(&T) -> U) -> Factor<U> {
        Factor { variables: self.variables.clone(), table: self.table.iter().map(map).collect() }
    }

    /// The entry for these values of all the model's variables.
    #[inline]
    fn at(&self, sizes: &[usize], values: &[u32]) -> &T {
        &self.table
            [self.variables.iter().fold(0, |index, &variable| index * sizes[variable] + values[variable] as usize)]
    }
}

/// How a factor graph's chains move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moves {
    /// One variable at a time.
    Sites,
    /// The same at several temperatures, which swap their states. Hot chains pass through impossible states.
    Tempering,
    /// All variables in one block, which gives independent exact draws.
    Block,
}

impl std::str::FromStr for Moves {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "sites" => Ok(Self::Sites),
            "tempering" => Ok(Self::Tempering),
            "block" => Ok(Self::Block),
            _ => invalid!("the moves are sites, tempering or block, not '{name}'"),
        }
    }
}

/// The model, with any evidence taken in.
pub struct FactorGraph {
    /// The numbers of values as given. An observed variable has one in `sizes`.
    full_sizes: Vec<usize>,
    observed: Vec<Option<usize>>,
    sizes: Vec<usize>,
    factors: Vec<Factor<f64>>,
}

/// The sum of all weights, if elimination can afford it.
pub(super) fn total_weight(
    sizes: &[usize],
    factors: &[Factor<Fraction>],
    settings: &Settings,
) -> Result<Option<Number>> {
    let Some((order, entries)) = elimination::order(sizes, factors, FLOAT_ENTRIES) else { return Ok(None) };
    if entries * (1.0 + sizes.len() as f64 / 1000.0) <= EXACT_ENTRIES
        && factors.iter().flat_map(|factor| &factor.table).all(Fraction::is_int)
    {
        return Ok(Some(Buckets::new(sizes, factors.to_vec(), order, settings)?.total.to_number()));
    }
    Ok(Some(
        Buckets::new(
            sizes,
            factors.iter().map(|factor| factor.map(|weight| Wide::from(weight))).collect(),
            order,
            settings,
        )?
        .total
        .to_number(),
    ))
}

impl FactorGraph {
    /// From each variable's number of values, the factors, and the values of any variables that were observed.
    pub fn new(full_sizes: Vec<usize>, factors: &[Factor<f64>], evidence: &[(usize, usize)]) -> Result<Self> {
        if full_sizes.is_empty() || full_sizes.iter().any(|size| !(1..=1 << 20).contains(size)) {
            invalid!("a model needs variables, each of 1 to 1,048,576 values");
        }
        let mut observed = vec![None; full_sizes.len()];
        for &(variable, value) in evidence {
            if full_sizes.get(variable).is_none_or(|&size| value >= size)
                || observed[variable].replace(value).is_some_and(|other| other != value)
            {
                invalid!("variable {variable} cannot be observed to have the value {value}");
            }
        }
        let sizes: Vec<usize> =
            full_sizes.iter().zip(&observed).map(|(&size, value)| if value.is_some() { 1 } else { size }).collect();
        let reduced = |(rank, Factor { variables, table }): (usize, &Factor<f64>)| {
            let entries =
                variables.iter().try_fold(1usize, |entries, &variable| entries.checked_mul(*full_sizes.get(variable)?));
            if entries != Some(table.len()) || (0..variables.len()).any(|at| variables[..at].contains(&variables[at])) {
                invalid!(
                    "factor {rank} must have different variables of the model, and one entry for each combination of their values"
                );
            }
            if let Some(entry) = table.iter().find(|entry| !(0.0..f64::INFINITY).contains(*entry)) {
                invalid!("factor {rank} has the entry {entry}; entries must be finite and not negative");
            }
            let agrees = |mut index: usize| {
                variables.iter().rev().all(|&variable| {
                    let value = index % full_sizes[variable];
                    index /= full_sizes[variable];
                    observed[variable].is_none_or(|seen| seen == value)
                })
            };
            let table = (0..table.len()).filter(|&index| agrees(index)).map(|index| table[index]).collect();
            Ok(Factor { variables: variables.iter().copied().filter(|&variable| sizes[variable] > 1).collect(), table })
        };
        let factors = factors.iter().enumerate().map(reduced).collect::<Result<_>>()?;
        Ok(Self { full_sizes, observed, sizes, factors })
    }

    /// Potts's model: neighbours of the same colour multiply the weight by e^`coupling`, and each site of colour 0 by
    /// e^`field`. With two colours it is Ising's, at half those strengths.
    pub fn potts(graph: &Graph, colours: usize, coupling: f64, field: f64) -> Result<Self> {
        let entries =
            graph.links().count() as f64 * (colours as f64).powi(2) + graph.sites().len() as f64 * colours as f64;
        crate::memory::require(16.0 * entries, || format!("the tables of {colours} colours"))?;
        let table = |length: usize, step: usize, strength: f64| {
            (0..length).map(|at| if at % step == 0 { strength.exp() } else { 1.0 }).collect::<Vec<_>>()
        };
        let pairs = graph
            .links()
            .map(|(a, b)| Factor { variables: vec![a, b], table: table(colours * colours, colours + 1, coupling) });
        let alone = (0..graph.sites().len())
            .map(|site| Factor { variables: vec![site], table: table(colours, colours, field) });
        Self::new(vec![colours; graph.sites().len()], &pairs.chain(alone).collect::<Vec<_>>(), &[])
    }

    /// Where each variable's figures begin, and where the last end.
    fn offsets(&self) -> Vec<usize> {
        let mut offsets = vec![0];
        self.sizes.iter().for_each(|size| offsets.push(offsets[offsets.len() - 1] + size));
        offsets
    }

    fn buckets(&self, settings: &Settings) -> Result<Option<Buckets<Wide>>> {
        let factors = || self.factors.iter().map(|factor| factor.map(|&weight| Wide::from(weight))).collect();
        let buckets = elimination::order(&self.sizes, &self.factors, FLOAT_ENTRIES)
            .map(|(order, _)| Buckets::new(&self.sizes, factors(), order, settings))
            .transpose()?;
        if buckets.as_ref().is_some_and(|buckets| buckets.total.is_zero()) {
            invalid!("no state is possible: every one that agrees with the evidence has weight 0");
        }
        Ok(buckets)
    }

    /// Estimates the chance of each value of each variable in turn, and says which moves were made.
    ///
    /// Unless told, it moves in one block where elimination can afford that. Otherwise it tries single sites for a
    /// while, and tempers if they stick or if some state is impossible. Fixed work is done on single sites if all are possible.
    pub fn sample(&self, sampling: &Sampling, moves: Option<Moves>, scan: Scan) -> Result<(Samples, Moves)> {
        let has_zeros = self.factors.iter().any(|factor| factor.table.contains(&0.0));
        let moves = moves.or((sampling.sweeps.is_some() && !has_zeros).then_some(Moves::Sites));
        let (offsets, energies) = (self.offsets(), || Energies::new(self, scan));
        let on_sites = |sampling: &Sampling| match Pairwise::new(self, scan) {
            Some(model) => model.sample(sampling),
            None => energies().sample(sampling, false),
        };
        let (samples, moves) = match moves {
            None | Some(Moves::Block) if let Some(buckets) = self.buckets(&sampling.settings)? => {
                (buckets.sample(&offsets, sampling)?, Moves::Block)
            }
            Some(Moves::Block) => {
                return Err(Error::Limit("the model is too tangled to draw in one block; leave out --moves".into()));
            }
            Some(Moves::Sites) => (on_sites(sampling)?, Moves::Sites),
            // The trial is of fixed length, so that the choice does not depend on the machine.
            None if !has_zeros
                && on_sites(&Sampling {
                    sweeps: Some(1000),
                    chains: None,
                    ess: 1.0,
                    keep_draws: false,
                    share: super::Share::All,
                    ..sampling.clone()
                })?
                .figures
                .iter()
                .all(|figure| figure.r_hat.is_nan() || figure.r_hat < 1.3) =>
            {
                (on_sites(sampling)?, Moves::Sites)
            }
            _ => (energies().sample(sampling, true)?, Moves::Tempering),
        };
        Ok((self.with_evidence(samples, &offsets), moves))
    }

    /// Gives observed variables their values back.
    fn with_evidence(&self, mut samples: Samples, offsets: &[usize]) -> Samples {
        let certain = |holds: bool| super::Diagnosed {
            estimate: Estimate::exact(u8::from(holds).into()),
            ess: f64::NAN,
            r_hat: f64::NAN,
        };
        let of_variable = |variable: usize| match self.sizes[variable] {
            1 => (0..self.full_sizes[variable])
                .map(|value| certain(value == self.observed[variable].unwrap_or(0)))
                .collect(),
            _ => samples.figures[offsets[variable]..offsets[variable + 1]].to_vec(),
        };
        samples.figures = (0..self.sizes.len()).flat_map(of_variable).collect();
        samples.draws.iter_mut().flatten().for_each(|draw| {
            draw.iter_mut().zip(&self.observed).for_each(|(value, seen)| *value += seen.unwrap_or(0) as f64)
        });
        samples
    }

    /// Each variable's number of values.
    pub fn value_counts(&self) -> &[usize] {
        &self.full_sizes
    }

    fn in_fractions(&self) -> Vec<Factor<Fraction>> {
        self.factors
            .iter()
            .map(|factor| factor.map(|weight| Fraction::from_number(&weight.to_number()).unwrap_or_default()))
            .collect()
    }

    /// The partition function: by elimination where that is affordable, and otherwise by annealed importance sampling.
    pub fn count(&self, sampling: &Sampling) -> Result<Count> {
        total_weight(&self.sizes, &self.in_fractions(), &sampling.settings)?
            .map_or_else(|| Energies::new(self, Scan::Systematic).count(sampling), |total| Ok(Count::known(&total)))
    }

    /// The transition matrix of one sweep over single sites, on the states that it reaches from a possible one.
    pub fn kernel(&self, scan: Scan) -> Result<Chain> {
        let Some(buckets) = self.buckets(&Settings::default())? else {
            return Err(Error::Limit("the model is too large for a kernel".into()));
        };
        let (factors, sites, mut start) =
            (self.in_fractions(), (0..self.sizes.len()).collect::<Vec<_>>(), vec![0; self.sizes.len()]);
        buckets.draw(&mut start, &mut crate::random::stream(0, 0));
        kernel::of_sites(start, &sites, scan, |state, site| {
            let touching = || factors.iter().filter(|factor| factor.variables.contains(&site));
            let weight = |value| {
                touching().fold(Fraction::ONE, |weight, factor| {
                    weight * factor.at(&self.sizes, &[&state[..site], &[value], &state[site + 1..]].concat())
                })
            };
            (0..self.sizes[site] as u32).map(weight).collect()
        })
    }
}
