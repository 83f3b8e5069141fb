//! A chain, with what Python needs to know of it.

use std::sync::{Arc, OnceLock};

use kemeny::{Built, Rules, Settings};
use kemeny_commands::Common;
use kemeny_commands::commands::classes::drawing;
use kemeny_commands::commands::hit::PassageOptions;
use kemeny_io::{Reading, Source};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::answer::Answer;
use crate::error::{Result, warn};
use crate::figures::Table;
use crate::job::Job;
use crate::keywords::Keywords;
use crate::labels::{Objects, find};

/// Up to this many transitions, a pickled chain of floats keeps its fractions too.
const SAVED_FRACTIONS: usize = 10_000;

type Saved = Option<Vec<u8>>;
type Recipe = Arc<dyn Fn(bool, &Settings) -> kemeny_io::Result<Built> + Send + Sync>;

#[pyclass(frozen, module = "kemeny._native")]
pub struct Chain {
    pub chain: kemeny::Chain,
    pub objects: Objects,
    /// Builds the chain from the numbers as they were given, in fractions if told to.
    recipe: Recipe,
    exact: OnceLock<kemeny::Chain>,
}

impl Chain {
    pub fn build(
        py: Python,
        job: &Job,
        objects: Objects,
        recipe: impl Fn(bool, &Settings) -> kemeny_io::Result<Built> + Send + Sync + 'static,
    ) -> Result<Self> {
        let Built { chain, notices } = job.run(py, || recipe(false, &job.settings()))?;
        warn(py, &notices)?;
        Ok(Self { chain, objects, recipe: Arc::new(recipe), exact: OnceLock::new() })
    }

    /// The chain as it was built, or else in fractions.
    pub fn in_arithmetic(&self, py: Python, exact: bool) -> Result<kemeny::Chain> {
        if !exact || self.chain.is_exact() {
            return Ok(self.chain.clone());
        }
        if let Some(chain) = self.exact.get() {
            return Ok(chain.clone());
        }
        let job = Job::on_all_threads();
        let built = job.run(py, || (self.recipe)(true, &job.settings()))?;
        Ok(self.exact.get_or_init(|| built.chain).clone())
    }

    /// Another chain on the same labels.
    fn derive(
        &self,
        options: &Keywords,
        change: impl Fn(&kemeny::Chain) -> kemeny::Result<kemeny::Chain> + Send + Sync + 'static,
    ) -> Result<Self> {
        let job = options.job()?;
        let context = options.group::<Common>()?.context(job.monitor())?;
        let chain = self.in_arithmetic(options.py(), context.exact)?.with_settings(context.settings);
        let recipe = self.recipe.clone();
        Self::build(options.py(), &job, self.objects.clone(), move |is_exact, settings| {
            let chain = if is_exact {
                change(&recipe(true, settings)?.chain.with_settings(settings.clone()))
            } else {
                change(&chain)
            }?;
            Ok(Built { chain, notices: Vec::new() })
        })
    }
}

#[pymethods]
impl Chain {
    fn counts(&self) -> (usize, usize) {
        (self.chain.size(), self.chain.transition_count())
    }

    fn is_described(&self) -> bool {
        self.chain.states().are_described()
    }

    fn is_exact(&self) -> bool {
        self.chain.is_exact()
    }

    fn states<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.objects.all(py, self.chain.states())
    }

    fn find(&self, label: Bound<PyAny>) -> Result<usize> {
        find(self.chain.states(), &label)
    }

    fn equals(&self, other: &Self) -> bool {
        self.chain.has_same_transitions(&other.chain)
    }

    fn matrix(&self) -> Table {
        Table { table: self.chain.table(), objects: self.objects.clone() }
    }

    fn reversed(&self, options: Keywords) -> Result<Self> {
        self.derive(&options, kemeny::Chain::reversed)
    }

    fn conditioned(&self, options: Keywords) -> Result<Self> {
        let passage = options.group_among::<PassageOptions>(self.chain.states())?.passage(&self.chain)?;
        self.derive(&options, move |chain| chain.conditioned(&passage))
    }

    fn canonical(&self, options: Keywords) -> Result<Self> {
        self.derive(&options, |chain| chain.reordered(&chain.classes()?.canonical_order()))
    }

    /// Only the pictures, which a chain with dead ends has too.
    fn drawing(&self) -> Answer {
        Answer::new(drawing(&self.chain), Job::on_all_threads(), self.objects.clone())
    }

    /// The chain in floats and in fractions, which cannot be had from each other. A large one has only the first.
    fn saved(&self, py: Python) -> Result<(Saved, Saved)> {
        let json = |chain: &kemeny::Chain| {
            let mut bytes = Vec::new();
            kemeny_io::write_json(chain, &mut bytes).map(|()| bytes)
        };
        if self.chain.is_exact() {
            return Ok((None, Some(json(&self.chain)?)));
        }
        let is_small = self.chain.transition_count() <= SAVED_FRACTIONS;
        let build = || Job::on_all_threads().run(py, || (self.recipe)(true, &Settings::default()));
        let exact = is_small.then(build).and_then(Result::ok);
        Ok((Some(json(&self.chain)?), exact.map(|built| json(&built.chain)).transpose()?))
    }
}

/// From [`Chain::saved`].
#[pyfunction]
pub fn restore_chain(floats: Saved, fractions: Saved, states: Bound<PyList>) -> Result<Chain> {
    let [floats, fractions] =
        [floats, fractions].map(|saved| saved.map(|bytes| Source::from_bytes("the pickled chain", bytes)));
    let (_, objects) = Objects::label(Some(&states), states.len())?;
    let job = Job::on_all_threads();
    Chain::build(states.py(), &job, objects, move |is_exact, _| {
        let exact = is_exact || floats.is_none();
        let lost =
            || kemeny::Error::Limit("pickling kept no fractions of this chain; make it with `exact` first".into());
        let source = if exact { &fractions } else { &floats }.as_ref().ok_or_else(lost)?;
        kemeny_io::read_chain(source, &Reading { rules: Rules { exact, ..Rules::default() }, ..Reading::default() })
    })
}
