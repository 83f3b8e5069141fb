//! Simulating a model without building it.

use kemeny::random::{pick, stream};
use kemeny::{Error, Result};

use crate::evaluate::Frame;
use crate::model::Model;
use crate::moves::Mover;

/// The paths that [`Model::simulate`] is to draw.
#[derive(Debug, Clone, Copy, Default)]
pub struct Simulation<'a> {
    /// A state's label, or a condition that exactly one initial state satisfies. A model with one initial state
    /// needs none.
    pub start: Option<&'a str>,
    /// How many paths are drawn.
    pub paths: u64,
    /// The most steps in a path.
    pub steps: u64,
    /// A path ends where any of these conditions holds.
    pub until: &'a [String],
    /// Each path depends only on this seed and its own number.
    pub seed: u64,
}

impl Model {
    /// Simulates paths, and hands `visit` the path, step and label of each state on them. Returns what the user should
    /// know of the states that they passed.
    ///
    /// # Errors
    /// If the start does not pick exactly one state, a condition cannot be parsed, or the model has a fault in a state
    /// on a path. Any error of `visit` is passed on.
    pub fn simulate<F: From<Error>>(
        &self,
        simulation: &Simulation,
        mut visit: impl FnMut(u64, u64, &str) -> std::result::Result<(), F>,
    ) -> std::result::Result<Vec<String>, F> {
        let &Simulation { start, paths, steps, until, seed } = simulation;
        let model = &self.0;
        let first = self.start(start)?;
        let stops = until.iter().map(|text| model.condition(text, &model.names)).collect::<Result<Vec<_>>>()?;
        let mut mover = Mover::<f64>::new(model);
        let mut deadlock = None;
        for path in 0..paths {
            let mut state = first.clone();
            let random = &mut stream(seed, path);
            for step in 0..=steps {
                visit(path, step, &model.describe(&state))?;
                let frame = Frame::at(&state, 0);
                let stop = stops.iter().find(|(condition, _)| condition.holds(&frame) || frame.fault.get().is_some());
                if step == steps || stop.map(|(_, place)| model.check(&frame, place)).transpose()?.is_some() {
                    break;
                }
                mover.targets.clear();
                mover.chances.clear();
                if !mover.expand(&state)? && deadlock.is_none() {
                    deadlock = Some(format!("a path met a deadlock, which got a loop: {}", model.describe(&state)));
                }
                let taken = pick(&mover.chances, random);
                state.copy_from_slice(&mover.targets[taken * model.words..][..model.words]);
            }
        }
        Ok(mover.rescaled.notice(model).into_iter().chain(deadlock).collect())
    }

    fn start(&self, start: Option<&str>) -> Result<Vec<u64>> {
        if let Some(state) = start.and_then(|label| self.0.packed(label)) {
            return Ok(state);
        }
        let (condition, place) =
            self.0.condition(start.filter(|&text| text != "init").unwrap_or("true"), &self.0.names)?;
        let initial = self.0.initial_states()?;
        let mut fitting = Vec::new();
        for state in initial.chunks(self.0.words) {
            let frame = Frame::at(state, 0);
            if condition.holds(&frame) {
                fitting.push(state);
            }
            self.0.check(&frame, &place)?;
        }
        match fitting[..] {
            [only] => Ok(only.into()),
            ref others => Err(Error::Invalid(format!(
                "{} initial states fit; `start` must pick one, or give every variable's value as in x=1&y=2",
                others.len()
            ))),
        }
    }
}
