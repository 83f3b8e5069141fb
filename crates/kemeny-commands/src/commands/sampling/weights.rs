//! States in proportion to their weights.

use kemeny::mcmc::{Proposal, Weights};
use kemeny::{Chain, Rules, States};
use kemeny_io::Reading;
use kemeny_io::instances::read_neighbours;
use kemeny_report::{Answer, Builder};

use super::SampleOptions;
use super::answers::{ESTIMATES, by_name, finish, keys_with};
use crate::inputs::{Input, TableOptions, Values, states_of};
use crate::options::conflict;
use crate::{Command, Context, Key, Kind, Options};

/// Sample states in proportion to their weights, by Metropolis-Hastings
#[derive(Debug, Options)]
pub struct SampleWeights {
    /// A weight for each state
    #[option(required, positional)]
    pub weights: Input<Values>,
    /// Propose by a step of this chain [default: any state]
    #[option(value = "CHAIN")]
    pub proposal: Option<Input<Chain>>,
    /// Propose a neighbour in this graph
    #[option(value = "GRAPH", alias = "neighbors", kind = Kind::Graph)]
    pub neighbours: Option<Input<Chain>>,
    /// What a table may leave open.
    #[option(group, heading = "Reading a table")]
    pub reading: TableOptions,
    /// How long to sample, and what to keep.
    #[option(group)]
    pub sampling: SampleOptions,
}

impl Command for SampleWeights {
    const NAME: &'static str = "sample weights";
    const EXAMPLE: &'static str = "sample weights examples/portfolio.csv";
    const RESULT: &'static str = "Samples";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        keys_with(&[ESTIMATES])
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let table = self.reading.for_reader();
        let exactly =
            || Reading { rules: Rules { exact: true, ..Rules::default() }, table: table.clone(), ..Reading::default() };
        let proposal = match (&self.proposal, &self.neighbours) {
            (Some(_), Some(_)) => return Err(conflict("proposal", "neighbours").into()),
            (Some(chain), None) => Proposal::Matrix(chain.chain(exactly, context)?),
            (None, Some(Input::File(path))) => Proposal::Neighbours(read_neighbours(&context.open(path)?, &table)?),
            (None, Some(Input::Given(walk))) => Proposal::Neighbours(walk.clone()),
            (None, None) => Proposal::Uniform,
        };
        let listing = self.weights.open(context)?;
        let states = states_of(std::slice::from_ref(&listing), &table)?;
        let target = Weights::new(&states, &listing.among(&states, &table, context)?, &proposal)?;

        let samples = target.sample(&self.sampling.begin(context, || target.kernel())?)?;
        self.sampling.save(&samples, &States::labelled(["state"])?, Some(target.states()), context)?;
        let mut answer = Builder::new(());
        answer.constant("estimates", by_name(&samples, target.states()));
        Ok(finish(answer, None, samples, target.states().clone()))
    }

    fn has_parts(&self) -> bool {
        self.sampling.has_parts()
    }
}
