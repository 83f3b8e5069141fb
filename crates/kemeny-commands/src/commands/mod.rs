//! One module for each command, with its options, its keys and its call into the core.

pub mod absorb;
pub mod analyze;
pub mod birth_death;
pub mod branching;
pub mod check;
pub mod classes;
pub mod convert;
pub mod couple;
pub mod distance;
pub mod fit;
mod fit_page;
pub mod forecast;
pub mod hit;
pub mod integrate;
pub mod martingale;
pub mod mixing;
pub mod models;
pub mod price;
mod processes;
pub mod rasch;
pub mod sampling;
pub mod score;
pub mod simulate;
pub mod stationary;
pub mod walk;

use std::sync::LazyLock;

use crate::Definition;

/// Every command, in the order in which help lists them.
pub fn definitions() -> &'static [Definition] {
    static ALL: LazyLock<Vec<Definition>> = LazyLock::new(|| {
        vec![
            Definition::of::<fit::Estimate>(),
            Definition::of::<score::Score>(),
            Definition::of::<analyze::Analyze>(),
            Definition::of::<classes::Classify>(),
            Definition::of::<stationary::LongRun>(),
            Definition::of::<forecast::Forecast>(),
            Definition::of::<hit::Hit>(),
            Definition::of::<absorb::Absorb>(),
            Definition::of::<mixing::Mix>(),
            Definition::of::<couple::Couple>(),
            Definition::of::<martingale::Martingale>(),
            Definition::of::<distance::Distance>(),
            Definition::of::<models::Models>(),
            Definition::of::<simulate::Simulate>(),
            Definition::of::<check::Check>(),
            Definition::of::<sampling::weights::SampleWeights>(),
            Definition::of::<sampling::density::SampleDensity>(),
            Definition::of::<sampling::hard_core::SampleHardCore>(),
            Definition::of::<sampling::factor_graph::SampleFactorGraph>(),
            Definition::of::<sampling::potts::SamplePotts>(),
            Definition::of::<sampling::margins::SampleMargins>(),
            Definition::of::<sampling::knapsack::SampleKnapsack>(),
            Definition::of::<sampling::hard_core::CountHardCore>(),
            Definition::of::<sampling::factor_graph::CountFactorGraph>(),
            Definition::of::<sampling::potts::CountPotts>(),
            Definition::of::<sampling::margins::CountMargins>(),
            Definition::of::<sampling::knapsack::CountKnapsack>(),
            Definition::of::<rasch::Rasch>(),
            Definition::of::<branching::Branching>(),
            Definition::of::<walk::Walk>(),
            Definition::of::<birth_death::BirthDeath>(),
            Definition::of::<price::Price>(),
            Definition::of::<integrate::Integrate>(),
            Definition::of::<convert::Convert>(),
        ]
    });
    &ALL
}

/// The first word of each family of commands, and what the family does.
pub const FAMILIES: [(&str, &str); 2] = [
    ("sample", "Sample by Markov chain Monte Carlo, until the diagnostics pass"),
    ("count", "Count the states of a model, or find its partition function"),
];
