//! A chain, with what Python needs to know of it.

use std::sync::{Arc, OnceLock};

use kemeny::{Built, Rules, Settings};
use kemeny_commands::Common;
use kemeny_commands::commands::classes::drawing;
use kemeny_commands::commands::hit::PassageOptions;
use kemeny_io::{Reading, Source};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::answer::Answer;
use crate::error::{Result, warn};
use crate::figures::Table;
use crate::job::Job;
use crate::keywords::Keywords;
use crate::labels::{Objects, find};
use crate::numbers::number;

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

    /// The chain that `change` makes of this one. Its fractions come from this one's, and not from rounded numbers.
    fn derive(
        &self,
        py: Python,
        common: &Common,
        change: impl Fn(&kemeny::Chain) -> kemeny::Result<Built> + Send + Sync + 'static,
    ) -> Result<Self> {
        let job = Job::watched(common.thread_count()?, Default::default());
        let context = common.context(job.monitor())?;
        let chain = self.in_arithmetic(py, context.exact)?.with_settings(context.settings);
        let recipe = self.recipe.clone();
        Self::build(py, &job, self.objects.clone(), move |is_exact, settings| {
            if is_exact && !chain.is_exact() {
                return Ok(change(&recipe(true, settings)?.chain.with_settings(settings.clone()))?);
            }
            Ok(change(&chain)?)
        })
    }
}

fn without_notices(chain: kemeny::Chain) -> Built {
    Built { chain, notices: Vec::new() }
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
        self.derive(options.py(), &options.group()?, |chain| chain.reversed().map(without_notices))
    }

    fn conditioned(&self, options: Keywords) -> Result<Self> {
        let passage = options.group_among::<PassageOptions>(self.chain.states())?.passage(&self.chain)?;
        self.derive(options.py(), &options.group()?, move |chain| chain.conditioned(&passage).map(without_notices))
    }

    fn canonical(&self, options: Keywords) -> Result<Self> {
        self.derive(options.py(), &options.group()?, |chain| {
            chain.reordered(&chain.classes()?.canonical_order()).map(without_notices)
        })
    }

    fn reordered(&self, labels: Vec<Bound<PyAny>>, options: Keywords) -> Result<Self> {
        let order: Vec<usize> = labels.into_iter().map(|label| self.find(label)).collect::<Result<_>>()?;
        self.derive(options.py(), &options.group()?, move |chain| chain.reordered(&order).map(without_notices))
    }

    fn renamed(&self, labels: Bound<PyList>) -> Result<Self> {
        let (states, objects) = Objects::label(Some(&labels), self.chain.size())?;
        let rename = move |chain: &kemeny::Chain| chain.renamed(states.clone()).map(without_notices);
        Ok(Self { objects, ..self.derive(labels.py(), &Common::default(), rename)? })
    }

    /// Each row is a state, and pairs of a next state and its chance.
    fn with_rows(&self, rows: Bound<PyList>) -> Result<Self> {
        let mut numbered = Vec::new();
        for row in &rows {
            let state = row.get_item(0)?;
            let moves: Vec<(Bound<PyAny>, Bound<PyAny>)> = row.get_item(1)?.extract()?;
            let chances = moves.into_iter().map(|(to, chance)| Ok((self.find(to)?, number(&chance)?)));
            numbered.push((self.find(state)?, chances.collect::<Result<_>>()?));
        }
        self.derive(rows.py(), &Common::default(), move |chain| chain.with_rows(&numbered))
    }

    fn power(&self, py: Python, steps: u64) -> Result<Self> {
        self.derive(py, &Common::default(), move |chain| chain.power(steps))
    }

    /// It is in fractions if either chain is.
    fn then(&self, py: Python, other: &Self) -> Result<Self> {
        let common = Common { exact: self.chain.is_exact() || other.chain.is_exact(), ..Common::default() };
        let second = other.in_arithmetic(py, common.exact)?;
        let recipe = other.recipe.clone();
        self.derive(py, &common, move |first| {
            if first.is_exact() && !second.is_exact() {
                return first.then(&recipe(true, first.settings()).map_err(|error| error.cause)?.chain);
            }
            first.then(&second)
        })
    }

    /// Only the pictures, which a chain with dead ends has too.
    fn drawing(&self) -> Answer {
        Answer::new(drawing(&self.chain), Job::on_all_threads(), self.objects.clone())
    }

    /// Whether the matrix and the labels are all that pickling would keep.
    fn is_large_and_plain(&self) -> bool {
        let chain = &self.chain;
        chain.transition_count() > SAVED_FRACTIONS
            && !chain.is_exact()
            && chain.fitted().is_none()
            && !self.is_described()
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

/// The chain that `Chain::saved` gave, under these labels.
#[pyfunction]
pub fn restore_chain(floats: Saved, fractions: Saved, states: Bound<PyList>) -> Result<Chain> {
    let [floats, fractions] =
        [floats, fractions].map(|saved| saved.map(|bytes| Source::from_bytes("the pickled chain", bytes)));
    let (_, objects) = Objects::label(Some(&states), states.len())?;
    let job = Job::on_all_threads();
    Chain::build(states.py(), &job, objects, move |is_exact, _| {
        let exact = is_exact || floats.is_none();
        let source = if exact { &fractions } else { &floats }.as_ref().ok_or_else(lost_fractions)?;
        kemeny_io::read_chain(source, &Reading { rules: Rules { exact, ..Rules::default() }, ..Reading::default() })
    })
}

/// The chain whose matrix `Table::compressed` gave, under these labels.
#[pyfunction]
pub fn restore_rows(
    values: PyReadonlyArray1<f64>,
    columns: PyReadonlyArray1<u32>,
    starts: PyReadonlyArray1<usize>,
    labels: Bound<PyList>,
) -> Result<Chain> {
    let (states, objects) = Objects::label(Some(&labels), labels.len())?;
    let (starts, columns, values) =
        (starts.as_array().to_vec(), columns.as_array().to_vec(), values.as_array().to_vec());
    let built = kemeny::Draft::from_compressed_rows(states, starts, columns, values)?.build(&Rules::default())?;
    Chain::build(labels.py(), &Job::on_all_threads(), objects, move |is_exact, _| {
        if is_exact {
            return Err(lost_fractions().into());
        }
        Ok(built.clone())
    })
}

fn lost_fractions() -> kemeny::Error {
    kemeny::Error::Limit("pickling kept no fractions of this chain; make it with `exact` first".into())
}
