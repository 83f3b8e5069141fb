//! What kind of chain this is, and the figures that matter for that kind.

use kemeny::{Absorption, Chain, Overview, Result};
use kemeny_report::{Answer, Builder, Page, Value, pictures};

use super::{absorb, classes, stationary};
use crate::inputs::ChainInput;
use crate::intervals::{ClosedClasses, FITTED_KEYS};
use crate::key::ACCURACY;
use crate::words::counted;
use crate::{Command, Context, Key, Options, Shape, Uncertainty};

/// Say what kind of chain this is, and give the figures that matter for that kind
#[derive(Debug, Options)]
pub struct Analyze {
    /// The chain.
    #[option(group)]
    pub chain: ChainInput,
    /// How its intervals are found, if it was fitted.
    #[option(group)]
    pub uncertainty: Uncertainty,
}

/// The keys that say how large a chain is.
pub(super) const SIZE_KEYS: [Key; 2] = [
    Key::new("states", Shape::Count, "How many states the chain has"),
    Key::new("transitions", Shape::Count, "How many transitions the chain has"),
];

impl Command for Analyze {
    const NAME: &'static str = "analyze";
    const EXAMPLE: &'static str = "analyze examples/ratings.csv";
    const RESULT: &'static str = "Overview";
    type Output = Answer;
    const ALIAS: Option<&'static str> = Some("analyse");

    fn keys() -> Vec<Key> {
        let kemeny =
            stationary::KEMENY_CONSTANT.needs("an irreducible chain of up to 1,000 states, or 30 in fractions");
        let ends = absorb::END_KEYS.map(|key| key.needs("a transient state"));
        [&SIZE_KEYS[..], &classes::STRUCTURE_KEYS, &stationary::LAW_KEYS, &[kemeny], &ends, &[ACCURACY], &FITTED_KEYS]
            .concat()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let chain = self.chain.read(context)?;
        Ok(self.uncertainty.around::<Self>(&chain, ClosedClasses::StayClosed, context, analyze)?)
    }

    fn is_brief(&self) -> bool {
        self.chain.is_small()
    }

    fn has_parts(&self) -> bool {
        self.chain.is_fitted()
    }
}

fn analyze(chain: &Chain) -> Result<Answer> {
    let mut answer = Builder::new(chain.analyze()?);
    let overview = answer.subject();
    answer.add("states", |overview| Ok(overview.chain.size()));
    answer.add("transitions", |overview| Ok(overview.chain.transition_count()));
    classes::add_structure(&mut answer, |overview| &overview.classes);
    stationary::add_laws(&mut answer, |overview| &overview.stationary);
    answer
        .offer("kemeny_constant", overview.kemeny_constant.is_some(), |overview| overview.stationary.kemeny_constant());
    if overview.absorption_probability.is_some() {
        answer.add("probability", |overview| Ok(overview.absorption_probability.clone()));
    }
    if overview.absorption.is_some() {
        answer.add("mean", |overview| overview.absorption.as_ref().map(Absorption::mean).transpose());
        answer.add("variance", |overview| overview.absorption.as_ref().map(Absorption::variance).transpose());
    }
    answer.accuracy(|overview| {
        overview.absorption.as_ref().map(Absorption::mean).transpose().map(|_| overview.accuracy())
    });
    answer.draw(|overview, answer| {
        let chain = &overview.chain;
        let shares = overview.stationary.shares();
        let bars = match &overview.absorption {
            Some(absorption) => pictures::bars(
                "Time until a closed class",
                "mean steps",
                &absorption.mean()?.into(),
                &answer.intervals("mean")?,
            ),
            None => pictures::bars(
                "The long run",
                "share of time",
                &shares.clone().into(),
                &answer.intervals("distribution")?,
            ),
        };
        Ok([
            pictures::of_chain(chain, Some(shares.to_vec())),
            Vec::from_iter(bars),
            pictures::forecasts(std::slice::from_ref(chain), None, None)?,
        ]
        .concat())
    });
    Ok(answer.finish("Overview", page))
}

fn page(overview: &Overview, answer: &Answer) -> Result<Page> {
    let mut page = Page::default();
    let chain = &overview.chain;
    let structure = &overview.classes;
    page.say(format!("{} and {}.", counted(chain.size(), "state"), counted(chain.transition_count(), "transition")));
    page.say(classes::kind(structure));
    let is_absorbing = structure.absorbing().len() == structure.closed().len();
    if !structure.is_irreducible() && !is_absorbing {
        page.show(classes::grid(structure));
    }
    if let Some(absorption) = &overview.absorption {
        let grid = absorb::introduce(&mut page, absorption, overview.absorption_probability.clone(), answer)?;
        page.feature(grid);
        page.highlights
            .extend(highest("The mean time until a closed class is nowhere longer than from", &absorption.mean()?));
        if is_absorbing {
            return Ok(page);
        }
    }
    let within = if structure.is_irreducible() { "" } else { ", within each closed class" };
    page.begin(format!("The long-run share of time in each state{within}, and the mean steps between visits:"));
    let mut recurrent: Vec<usize> = structure.closed().flat_map(|class| class.states()).collect();
    recurrent.sort_unstable();
    page.feature(stationary::grid(&overview.stationary, answer)?.only(recurrent));
    if overview.stationary.is_unique() {
        page.highlights
            .extend(highest("No state has a larger long-run share of time than", &overview.stationary.shares()));
    }
    stationary::remarks(&mut page, answer, chain.step_length())?;
    Ok(page)
}

/// A sentence that ends in the state with the highest figure.
fn highest(opening: &str, figures: &kemeny::Figures) -> Option<String> {
    let (state, figure) = figures.entries().max_by(|a, b| a.1.to_f64().total_cmp(&b.1.to_f64()).then(b.0.cmp(&a.0)))?;
    Some(format!("{opening} '{}': {}.", figures.states().label(state), Value::from(figure)))
}
