//! `sample`, `count` and `rasch`

use std::path::Path;
use std::sync::Arc;

use kemeny::mcmc::rasch::Difficulties;
use kemeny::mcmc::{
    BinaryTable, Diagnosed, FactorGraph, HardCore, Knapsack, Moves, Samples, Sampling, Scan, Solution, Statistic,
    Weights,
};
use kemeny::{Chain, Error, Figures, Result, Settings, States};
use kemeny_io::instances::Responses;

use crate::answer::Builder;
use crate::pictures;
use crate::{Answer, Grid, Page, Value};

/// What is sampled or counted, and how it moves.
pub enum Instance {
    /// A finite target.
    Weights(Weights),
    /// Real variables.
    Density(super::DensityQuestion),
    /// With whether its draws are perfect.
    HardCore(Arc<HardCore>, bool),
    /// With any moves that are asked for.
    FactorGraph(FactorGraph, Option<Moves>, Scan),
    /// With whether it moves by 2 by 2 switches.
    Margins(BinaryTable, Statistic, bool),
    /// With the inverse temperature, unless only the best load is wanted.
    Knapsack(Knapsack, Option<f64>, Scan),
}

/// An answer, and the run behind it if there was one.
pub type Sampled = (Answer, Option<Arc<Samples>>);

impl From<Diagnosed> for Value {
    fn from(Diagnosed { estimate, ess, r_hat }: Diagnosed) -> Self {
        Self::record([
            ("mean", estimate.mean.into()),
            ("standard_error", estimate.standard_error.into()),
            ("ess", ess.into()),
            ("r_hat", r_hat.into()),
        ])
    }
}

const FIELDS: [&str; 4] = ["mean", "standard_error", "ess", "r_hat"];

impl Instance {
    /// The exact transition matrix of one sweep.
    fn kernel(&self) -> Result<Chain> {
        match self {
            Self::Weights(target) => target.kernel(),
            Self::Density(_) => Err(Error::Invalid("a density has no finite kernel".into())),
            Self::HardCore(gas, false) => gas.kernel(),
            Self::HardCore(..) => Err(Error::Invalid("perfect draws are independent, and have no kernel".into())),
            Self::FactorGraph(model, Some(Moves::Sites), scan) => model.kernel(*scan),
            Self::FactorGraph(..) => Err(Error::Invalid("a kernel is written only for `moves=sites`".into())),
            Self::Margins(table, _, switches) => table.kernel(*switches),
            Self::Knapsack(knapsack, Some(beta), scan) => knapsack.kernel(*beta, *scan),
            Self::Knapsack(..) => Err(Error::Invalid("a kernel needs `beta`".into())),
        }
    }

    /// The names of a draw's values, and the states that they stand for if they do.
    fn columns(&self, width: usize) -> Result<(States, Option<&States>)> {
        Ok(match self {
            Self::Weights(target) => (States::labelled(["state"])?, Some(target.states())),
            Self::Density(density) => (density.variables.clone(), None),
            Self::HardCore(gas, _) => (gas.graph().sites().clone(), None),
            Self::FactorGraph(model, ..) if let Some(variables) = model.names() => {
                (States::labelled(variables.iter().map(|variable| &variable.name))?, None)
            }
            Self::Margins(..) => (States::labelled(["statistic"])?, None),
            _ => (States::numbered(width), None),
        })
    }

    /// Runs the sampler, and writes any file of its draws and of its kernel.
    pub fn sample(
        mut self,
        sampling: &Sampling,
        output: Option<&Path>,
        kernel: Option<&Path>,
        notices: &mut Vec<String>,
    ) -> kemeny_io::Result<Sampled> {
        if let Some(path) = kernel {
            // The run must make the moves that the kernel is of.
            if let Self::FactorGraph(_, moves @ None, _) = &mut self {
                *moves = Some(Moves::Sites);
            }
            notices.extend(kemeny_io::write_chain(&self.kernel()?, path, None)?);
        }
        let keep_draws = sampling.keep_draws || output.is_some();
        let (answer, samples) = self.run(&Sampling { keep_draws, ..sampling.clone() })?;
        if let Some((path, samples)) = output.zip(samples.as_ref()) {
            let (columns, states) = self.columns(samples.draws[0][0].len())?;
            kemeny_io::write_file(path, |out| kemeny_io::instances::write_draws(samples, &columns, states, out))?;
        }
        Ok((answer, samples))
    }

    fn run(&self, sampling: &Sampling) -> Result<Sampled> {
        let mut answer = Builder::new(());
        let mut opening = Vec::new();
        let (samples, names) = match self {
            Self::Weights(target) => (target.sample(sampling)?, target.states().clone()),
            Self::Density(density) => {
                let samples = density.sample(sampling)?;
                // The estimates are a list, which takes the place of those by name.
                answer.constant("estimates", Value::all(samples.figures.clone()));
                return Ok(finish(answer, opening, samples, density.figure_names.clone(), false));
            }
            Self::HardCore(gas, is_perfect) => {
                let samples = gas.sample(sampling, *is_perfect)?;
                let gas = gas.clone();
                let Sampling { seed, settings, .. } = sampling.clone();
                let burn_in = samples.burn_in;
                let is_listed = !is_perfect && sampling.sweeps.is_none();
                let drawn = gas.clone();
                let run = Samples { draws: Vec::new(), ..samples.clone() };
                answer.draw(move |(), _| Ok(pictures::configuration(&drawn, &run)));
                answer.offer("distance_at_burn_in", is_listed, move |()| gas.distance_bound(burn_in, seed, &settings));
                (samples, States::labelled(["particles"])?)
            }
            Self::FactorGraph(model, moves, scan) => {
                let (samples, moves) = model.sample(sampling, *moves, *scan)?;
                let mut figures = samples.figures.iter().copied();
                answer.constant(
                    "marginals",
                    Value::all(
                        model
                            .value_counts()
                            .iter()
                            .map(|&size| Value::all(figures.by_ref().take(size).collect()))
                            .collect(),
                    ),
                );
                answer.constant("moves", super::word(moves));
                if let Some(variables) = model.names() {
                    answer.constant("variables", Value::all(variables.iter().map(described).collect()));
                }
                (samples, value_names(model)?)
            }
            Self::Margins(table, statistic, switches) => {
                let samples = table.test(statistic, *switches, &Sampling { keep_draws: true, ..sampling.clone() })?;
                let observed = Value::from(statistic.of(table)?);
                opening.push(format!("The statistic is {observed}. Among tables with the same margins, the chance of one as extreme is {}.", Value::from(samples.figures[0])));
                answer.constant("observed", observed);
                answer.constant("p_value", samples.figures[0]);
                (samples, States::labelled(["p_value", "statistic"])?)
            }
            Self::Knapsack(knapsack, beta, scan) => {
                let solution = knapsack.solve(*beta, *scan, sampling)?;
                opening.push(best_load(&solution, &mut answer));
                let Some(samples) = solution.samples else {
                    answer.constant("seed", sampling.seed);
                    return Ok((answer.finish("Sampling", move |(), _| Ok(Page::saying(&opening[0]))), None));
                };
                (samples, States::labelled(["value"])?)
            }
        };
        Ok(finish(answer, opening, samples, names, !matches!(self, Self::FactorGraph(..))))
    }
}

/// Adds the best load to the answer, and returns a sentence on it.
fn best_load(solution: &Solution, answer: &mut Builder<()>) -> String {
    let Solution { best, is_optimal, .. } = solution;
    let is_optimal = *is_optimal;
    let bound = Value::from(solution.upper_bound);
    let [value, weight, items] = [best.value.into(), best.weight.into(), Value::all(best.items.clone())];
    let found = if is_optimal {
        format!("The best load has value {value} and weight {weight}")
    } else {
        format!("The best load found has value {value} and weight {weight}; none is worth more than {bound}")
    };
    let sentence = format!("{found}. Its items, counted from 0: {items}.");
    answer.constant("best", Value::record([("value", value), ("weight", weight), ("items", items)]));
    answer.constant("optimal", is_optimal);
    answer.constant("upper_bound", bound);
    sentence
}

/// The answer for a run of the caller's own sampler.
pub fn samples(samples: Samples, names: States) -> Sampled {
    finish(Builder::new(()), Vec::new(), samples, names, true)
}

fn finish(
    mut answer: Builder<()>,
    opening: Vec<String>,
    samples: Samples,
    names: States,
    lists_estimates: bool,
) -> Sampled {
    let samples = Arc::new(samples);
    let run = samples.clone();
    let kept = samples.clone();
    let estimates = Value::by_state(&names, move |figure| kept.figures[figure]);
    answer.offer("estimates", lists_estimates, move |()| Ok(estimates.clone()));
    answer.constant("converged", run.converged);
    [("chains", run.trace.len() as u64), ("sweeps", run.sweeps), ("burn_in", run.burn_in), ("seed", run.seed)]
        .into_iter()
        .for_each(|(key, count)| answer.constant(key, count));
    if run.chains() == 0 {
        answer.draw(|(), answer| Ok(pictures::bars("Exact figures", "mean", &answer.get("estimates")?, &Value::NULL)));
        answer.explain("The figures were summed over all states, one variable or item at a time. Nothing was subtracted, so rounding alone limits them.");
        let page = move |(): &(), answer: &Answer| {
            let mut page = Page::saying(opening.concat());
            page.say("These figures are exact: they were found by summing over all states, and not by sampling.");
            page.show(Grid::by_state("figure", &names).fields(&answer.get("estimates")?, &FIELDS[..2]));
            Ok(page)
        };
        return (answer.finish("Sampling", page), None);
    }
    let drawn = samples.clone();
    let first = names.label(0).replace("p_value", "statistic");
    answer.draw(move |(), answer| {
        let bars = (drawn.figures.len() > 2)
            .then(|| answer.get("estimates"))
            .transpose()?
            .and_then(|all| pictures::bars("Estimates, with 95% intervals", "mean", &all, &Value::NULL));
        Ok(bars.into_iter().chain(pictures::of_samples(
            &drawn,
            &first,
            answer.if_asked("observed")?.map(|observed| observed.to_f64()),
        )))
    });
    let page = move |(): &(), answer: &Answer| {
        let mut page = Page::default();
        opening.iter().for_each(|sentence| page.say(sentence));
        let verdict = if run.figures.iter().all(|figure| figure.estimate.standard_error == 0.0) {
            "Next to nothing can vary, so the figures were worked out exactly."
        } else if run.converged {
            "Their diagnostics passed."
        } else {
            "Their diagnostics did not pass, so do not rely on these figures."
        };
        page.say(format!(
            "{} chains made {} sweeps each, {} of them burn-in, with seed {}. {verdict}",
            run.trace.len(),
            run.sweeps,
            run.burn_in,
            run.seed
        ));
        if let Some(bound @ Value::Record(_)) = answer.if_asked("distance_at_burn_in")? {
            page.say(format!("Coupled chains put the distance to the target at burn-in below {bound}."));
        }
        page.show(Grid::by_state("figure", &names).fields(&answer.get("estimates")?, &FIELDS));
        Ok(page)
    };
    answer.explain("Figures are means over Markov chains after burn-in. Standard errors allow for correlation; a run passes once split R-hat is at most 1.01 and there are enough effective draws, in the tails too.");
    (answer.finish("Sampling", page), Some(samples))
}

fn described(variable: &kemeny::mcmc::Variable) -> Value {
    let text = |text: &String| Value::Text(text.clone().into());
    Value::record([("name", text(&variable.name)), ("values", Value::all(variable.values.iter().map(text).collect()))])
}

/// A name for each value of each variable of a factor graph.
fn value_names(model: &FactorGraph) -> Result<States> {
    let mut names = Vec::new();
    for (number, &size) in model.value_counts().iter().enumerate() {
        match model.names().map(|variables| &variables[number]) {
            Some(variable) => names.extend(variable.values.iter().map(|value| format!("{}={value}", variable.name))),
            None => names.extend((0..size).map(|value| format!("x{number}={value}"))),
        }
    }
    States::labelled(names)
}

/// How many states there are, or their total weight.
pub fn count(instance: &Instance, sampling: &Sampling, by_frequency: bool) -> Result<Answer> {
    let count = match instance {
        Instance::HardCore(_, true) | Instance::FactorGraph(_, Some(_), _) => {
            Err(Error::Invalid("`perfect` and `moves` are for sampling, and not for counting".into()))
        }
        Instance::Density(_) => Err(Error::Invalid("the total mass of a density is found by integrate".into())),
        Instance::HardCore(gas, _) => gas.count(sampling, by_frequency),
        Instance::FactorGraph(model, ..) if !by_frequency => model.count(sampling),
        Instance::Margins(table, ..) => table.count(sampling, by_frequency),
        Instance::Knapsack(knapsack, None, _) => knapsack.count(sampling, by_frequency),
        Instance::Knapsack(knapsack, Some(beta), _) if !by_frequency => knapsack.partition_function(*beta, sampling),
        _ => Err(Error::Invalid("weights are not counted, nor a partition function by frequency".into())),
    }?;
    let mut answer = Builder::new(());
    let log = Value::from(count.log10);
    let sentence = match &count.exact {
        Some(exact) => format!("The count is exactly {exact}."),
        None if count.log10.standard_error == 0.0 => {
            format!("The decimal logarithm of the count is {log}, by elimination.")
        }
        None => format!(
            "The decimal logarithm of the count is {log}, with seed {}.{}",
            sampling.seed,
            if count.converged { "" } else { " The run ended before the error was down to 0.003." }
        ),
    };
    answer.constant("log10_count", log);
    answer.constant("count", count.exact.map(kemeny::Number::from));
    answer.constant("converged", count.converged);
    answer.constant("seed", sampling.seed);
    Ok(answer.finish("Count", move |(), _| Ok(Page::saying(&sentence))))
}

/// The items' difficulties in Rasch's model, by conditional likelihood.
pub fn rasch(responses: &Responses, settings: &Settings) -> Result<Answer> {
    let Responses { table, answered, columns, .. } = responses;
    let Difficulties { difficulty, standard_error } = kemeny::mcmc::rasch::fit(table, answered.as_ref(), settings)?;
    let missing = answered.as_ref().map_or(0, |answered| answered.cells().filter(|is_answered| !is_answered).count());
    let items = columns.clone();
    let mut answer = Builder::new(());
    answer.constant("difficulty", Figures::new(&items, move |item| difficulty[item].into()));
    answer.constant("standard_error", Figures::new(&items, move |item| standard_error[item].into()));
    answer.constant("missing", missing);
    answer.draw(|(), answer| Ok(pictures::bars("Difficulties", "log-odds", &answer.get("difficulty")?, &Value::NULL)));
    Ok(answer.finish("Rasch", move |(), answer| {
        let mut page = Page::default();
        if missing > 0 {
            page.say(format!("Missing answers ({missing}) are taken as not asked, and not as wrong."));
        }
        page.say("The difficulties that are likeliest given each person's score; they add up to 0:");
        let grid = Grid::by_state("item", &items).column("difficulty", answer.get("difficulty")?);
        page.show(grid.column("standard_error", answer.get("standard_error")?));
        Ok(page)
    }))
}
