//! Particles on a graph, no two of them neighbours.

use std::sync::Arc;

use kemeny::mcmc::{HardCore, Samples, Scan};
use kemeny::{Fraction, States};
use kemeny_report::{Answer, Builder, pictures};

use super::answers::{COUNT_KEYS, ESTIMATES, by_name, finish, keys_with, of_count};
use super::{Run, SampleOptions, Sites};
use crate::options::conflict;
use crate::{Command, Context, Key, Options, Shape};

/// A hard-core gas.
#[derive(Debug, Options)]
pub struct Gas {
    /// Where particles may be.
    #[option(group)]
    pub sites: Sites,
    /// The weight of each particle
    #[option(value = "L", default = 1)]
    pub fugacity: Fraction,
}

impl Gas {
    fn build(&self, scan: Scan, context: &Context) -> kemeny_io::Result<HardCore> {
        Ok(HardCore::new(self.sites.read(context)?, self.fugacity.clone(), scan)?)
    }
}

/// Sample particles on a graph, no two of them neighbours
#[derive(Debug, Options)]
pub struct SampleHardCore {
    /// The model.
    #[option(group)]
    pub gas: Gas,
    /// Make exact independent draws, by coupling from the past
    pub perfect: bool,
    /// How long to sample, and what to keep.
    #[option(group)]
    pub sampling: SampleOptions,
}

impl Command for SampleHardCore {
    const NAME: &'static str = "sample hard-core";
    const EXAMPLE: &'static str = "sample hard-core --grid 10x10 --perfect";
    const RESULT: &'static str = "Samples";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        let distance = Key::new(
            "distance_at_burn_in",
            Shape::Record,
            "An upper bound on the distance to the target at the end of burn-in, from lagged couplings",
        );
        keys_with(&[ESTIMATES, distance])
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let gas = Arc::new(self.gas.build(self.sampling.run.scan, context)?);
        // Perfect draws are independent, so no sweep leads from one to the next.
        let kernel = || if self.perfect { Err(conflict("kernel", "perfect")) } else { gas.kernel() };
        let sampling = self.sampling.begin(context, kernel)?;
        let samples = gas.sample(&sampling, self.perfect)?;
        self.sampling.save(&samples, gas.graph().sites(), None, context)?;

        let names = States::labelled(["particles"])?;
        let mut answer = Builder::new(());
        let drawn = gas.clone();
        let run = Samples { draws: Vec::new(), ..samples.clone() };
        answer.draw(move |(), _| Ok(pictures::configuration(&drawn, &run)));
        let burn_in = samples.burn_in;
        let is_listed = !self.perfect && sampling.sweeps.is_none();
        answer.offer("distance_at_burn_in", is_listed, move |()| {
            gas.distance_bound(burn_in, sampling.seed, &sampling.settings)
        });
        answer.constant("estimates", by_name(&samples, &names));
        Ok(finish(answer, None, samples, names))
    }

    fn has_parts(&self) -> bool {
        self.sampling.has_parts()
    }
}

/// Count the ways of placing particles with no two of them neighbours, each particle weighing the fugacity
#[derive(Debug, Options)]
pub struct CountHardCore {
    /// The model.
    #[option(group)]
    pub gas: Gas,
    /// Take one over the frequency of one state, which suits only a tiny space
    pub by_frequency: bool,
    /// How long to sample, where the count cannot be worked out.
    #[option(group, heading = "Running a sampler")]
    pub run: Run,
}

impl Command for CountHardCore {
    const NAME: &'static str = "count hard-core";
    const EXAMPLE: &'static str = "count hard-core --grid 10x10";
    const RESULT: &'static str = "Count";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        COUNT_KEYS.into()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let gas = self.gas.build(self.run.scan, context)?;
        Ok(of_count(gas.count(&self.run.sampling(context), self.by_frequency)?, context.seed))
    }
}
