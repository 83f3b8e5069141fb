//! Colours on a graph, whose neighbours tend to agree or to differ.

use kemeny::mcmc::{FactorGraph, Moves};
use kemeny_report::Answer;

use super::answers::{COUNT_KEYS, of_count};
use super::factor_graph::{SampleFactorGraph, marginals};
use super::{Run, SampleOptions, Sites};
use crate::{Command, Context, Key, Options};

/// Potts's model.
#[derive(Debug, Options)]
pub struct Potts {
    /// What is coloured.
    #[option(group)]
    pub sites: Sites,
    /// How many colours there are
    #[option(value = "Q", alias = "colors", default = 2)]
    pub colours: usize,
    /// What each pair of equal neighbours adds to the log-weight; -inf forbids them
    #[option(required, value = "J")]
    pub coupling: f64,
    /// What each site of colour 0 adds to the log-weight
    #[option(value = "H", default = 0)]
    pub field: f64,
}

impl Potts {
    fn build(&self, context: &Context) -> kemeny_io::Result<FactorGraph> {
        Ok(FactorGraph::potts(&self.sites.read(context)?, self.colours, self.coupling, self.field)?)
    }
}

/// Find the law of each site's colour in Potts's model
#[derive(Debug, Options)]
pub struct SamplePotts {
    /// The model.
    #[option(group)]
    pub model: Potts,
    /// exact, block, sites or tempering [default: exact where affordable, else sites unless they stick]
    pub moves: Option<Moves>,
    /// How long to sample, and what to keep.
    #[option(group)]
    pub sampling: SampleOptions,
}

impl Command for SamplePotts {
    const NAME: &'static str = "sample potts";
    const EXAMPLE: &'static str = "sample potts --grid 4x4 --colours 3 --coupling 0.9 --field 0.1";
    const RESULT: &'static str = "Samples";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        SampleFactorGraph::keys().into_iter().filter(|key| key.name != "variables").collect()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        marginals(&self.model.build(context)?, self.moves, &self.sampling, context)
    }

    fn has_parts(&self) -> bool {
        self.sampling.has_parts()
    }
}

/// Find the partition function of Potts's model
#[derive(Debug, Options)]
pub struct CountPotts {
    /// The model.
    #[option(group)]
    pub model: Potts,
    /// How long to sample, where the count cannot be worked out.
    #[option(group, heading = "Running a sampler")]
    pub run: Run,
}

impl Command for CountPotts {
    const NAME: &'static str = "count potts";
    const EXAMPLE: &'static str = "count potts --grid 6x6 --colours 3 --coupling -inf";
    const RESULT: &'static str = "Count";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        COUNT_KEYS.into()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        Ok(of_count(self.model.build(context)?.count(&self.run.sampling(context))?, context.seed))
    }
}
