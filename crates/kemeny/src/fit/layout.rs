//! The rows and columns of a fit's tables: which states and histories there are, and in what order.

use foldhash::HashMap;

use super::grams::EMPTY;
use super::{Clock, Counts, END, START};
use crate::error::invalid;
use crate::groups::inverse;
use crate::{Error, Result, States, memory};

pub(super) struct Layout {
    pub states: States,
    pub histories: States,
    /// The data's number for each column's state, and for each row's run.
    pub column_states: Vec<u32>,
    pub row_runs: Vec<u32>,
    /// The reverse: the column of each of the data's states, and the row of each run that is a history.
    pub columns: Vec<u32>,
    pub rows: Vec<u32>,
}

impl Layout {
    /// With `has_prior`, every history that could occur gets a row, and not only those that were seen.
    pub fn new(data: &mut Counts, has_prior: bool) -> Result<Self> {
        let column_states = ordered_states(data)?;
        if has_prior {
            add_unseen_histories(data, &column_states)?;
        }
        require_tables(data)?;
        let order = data.plan.order;
        let label = |&state: &u32| data.labels.get(state as usize);
        let states = States::labelled(column_states.iter().map(label))?;
        let columns = inverse(&column_states, data.labels.len());
        let mut row_runs: Vec<u32> = data.grams.of_length(order).collect();
        row_runs.sort_by_cached_key(|&run| {
            data.grams.states(run).into_iter().map(|state| columns[state as usize]).collect::<Vec<_>>()
        });
        let name = |&run: &u32| data.grams.states(run).iter().map(label).collect::<Vec<_>>().join(" > ");
        let histories = if order == 1 { states.clone() } else { States::labelled(row_runs.iter().map(name))? };
        let rows = inverse(&row_runs, data.grams.all.len());
        Ok(Self { states, histories, column_states, row_runs, columns, rows })
    }
}

/// Fails unless there is room for the histories' labels, and for the tables of counts, estimates and intervals.
fn require_tables(data: &Counts) -> Result<()> {
    let order = data.plan.order;
    let histories = data.grams.of_length(order).count();
    let transitions = data.grams.transitions.len();
    let letters: usize = data.labels.iter().map(str::len).sum();
    let label_bytes = order * (letters / data.labels.len().max(1) + " > ".len());
    let bytes = 40 * data.grams.all.len() + (150 + 3 * label_bytes) * histories + 100 * transitions;
    memory::require(bytes as f64, || format!("fitting {transitions} different transitions from {histories} histories"))
}

/// The states that were seen or declared. They go in any order that was given, and otherwise as numbers or as met.
fn ordered_states(data: &mut Counts) -> Result<Vec<u32>> {
    if let Some(label) = &data.description.clash {
        invalid!("the data has a state '{label}' of its own, so `ends=add` cannot add one; use `ends=ignore`");
    }
    let declared = data.plan.states.clone();
    for label in &declared {
        let state = data.index(label);
        data.grams.extend(EMPTY, state);
    }
    let given = if declared.is_empty() { &data.description.state_order } else { &declared };
    let places: HashMap<&str, usize> = given.iter().map(String::as_str).zip(0..).collect();
    let label = |state: u32| data.labels.get(state as usize);
    let is_added = |state: u32| super::plan::is_added(label(state));
    let mut states: Vec<u32> = data.grams.of_length(1).map(|run| data.grams[run].last).collect();
    states.sort_unstable();

    let is_undeclared = |&state: &u32| !declared.is_empty() && !is_added(state) && !places.contains_key(label(state));
    if let Some(state) = states.iter().copied().find(is_undeclared) {
        invalid!("the data has the state '{}', which is not among those of `states`", label(state));
    }
    if !data.plan.absorbing.is_empty() {
        let known = States::labelled(states.iter().map(|&state| label(state)))?;
        if let Some(name) = data.plan.absorbing.iter().find(|name| known.position(name).is_none()) {
            let fault = Error::UnknownState { label: name.clone(), nearest: known.nearest(name) };
            invalid!("`absorbing` must name a state of the data or of `states`, and {fault}");
        }
    }

    let number = |state: u32| label(state).parse::<f64>().ok().map(Clock::real);
    let are_numbers = states.iter().all(|&state| is_added(state) || number(state).is_some());
    states.sort_by_cached_key(|&state| {
        let place = places.get(label(state)).copied().unwrap_or(usize::MAX);
        let is_last = label(state) == END || (are_numbers && is_added(state));
        (label(state) != START, is_last, place, number(state).filter(|_| are_numbers))
    });
    Ok(states)
}

/// No history goes on past an absorbing state, or comes back to the start.
fn add_unseen_histories(data: &mut Counts, states: &[u32]) -> Result<()> {
    let cells = (states.len() as f64).powi(data.plan.order as i32 + 1);
    memory::require(100.0 * cells, || format!("a prior on all {cells:e} transitions"))?;
    let entered: Vec<u32> = states.iter().copied().filter(|&state| data.labels.get(state as usize) != START).collect();
    for length in 1..data.plan.order {
        for run in data.grams.of_length(length).collect::<Vec<_>>() {
            if !data.is_absorbing[data.grams[run].last as usize] {
                for &state in &entered {
                    data.grams.extend(run, state);
                }
            }
        }
    }
    Ok(())
}
