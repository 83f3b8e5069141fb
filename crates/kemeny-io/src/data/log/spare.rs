//! Checking, by their contents, that the columns which have no role are not the log's ids or times.

use foldhash::{HashMap, HashSet};
use kemeny::fit::Clock;
use kemeny::{Labels, Settings};

use super::columns::Columns;
use crate::data::coder::Met;
use crate::data::{DataOptions, Times};
use crate::error::quoted;
use crate::table::{Row, Rows, Table, looks_numeric};
use crate::{Account, Result, label};

/// Only so many spare columns are judged by their contents.
const MOST_COLUMNS: usize = 32;
/// Words in the names of ids. A name is a reason to ask, and its absence is no reason not to.
const ID_NAMES: [&str; 7] = ["user", "customer", "subject", "patient", "person", "case", "session"];
/// One reading explains the states clearly better than another if its log-likelihood is higher by this much.
const CLEAR_GAIN: f64 = 4.0;
/// In a regular series, runs of one value that are longer than this are months or years.
const SHORT_RUN: usize = 25;

pub(super) fn check(
    table: &Table,
    head: &Rows,
    columns: &Columns,
    options: &DataOptions,
    settings: &Settings,
) -> Result<()> {
    let header = &columns.header;
    let spare: Vec<usize> = (0..header.names.len()).filter(|&column| !columns.uses(column)).collect();
    let judged = || spare.iter().take(MOST_COLUMNS);
    if !spare.is_empty() && options.id.is_none() && columns.id.is_none() {
        let pieces = table.sample(settings)?;
        let sample = Sample::new(&pieces, columns, options)?;
        let by_contents = judged().find(|&&column| may_be_id(&header.name(column)) && sample.is_id(column));
        let by_name = spare.iter().find(|&&column| is_id_name(&header.name(column)) && sample.repeats(column));
        if let Some(&column) = by_name.or(by_contents) {
            let name = header.name(column);
            return Err(header.fault(format!(
                "{} seems to tell sequences apart; give `id={name}` if it does, or `id=` for one sequence",
                quoted(&name)
            )));
        }
    }
    if !spare.is_empty() && options.time.is_none() && columns.time.is_none() {
        let sample = Sample::new(std::slice::from_ref(head), columns, options)?;
        if let Some(&column) = judged().find(|&&column| sample.is_time_out_of_order(column, columns)) {
            let name = header.name(column);
            return Err(header.fault(format!(
                "{} seems to hold times, and the rows are not in their order; give `time={name}` to sort by it, or \
                 `time=` to keep the rows' order",
                quoted(&name)
            )));
        }
    }
    Ok(())
}

/// Years come in runs as subjects do, and Parquet files may hold a frame's index under a name with two underscores.
fn may_be_id(name: &str) -> bool {
    !name.starts_with("__") && !is_year_name(name)
}

fn is_year_name(name: &str) -> bool {
    ["year", "yr"].contains(&label::name(name).as_str())
}

fn is_id_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let ends_in_id = name.ends_with("ID") || name.ends_with("Id") || lower.ends_with("_id") || lower.ends_with(" id");
    ends_in_id || ID_NAMES.contains(&label::name(name).trim_end_matches("id"))
}

/// Some rows of a log, as the columns that have roles describe them.
struct Sample<'a> {
    rows: Vec<Row<'a>>,
    states: Vec<u32>,
    /// The sequence that each row is taken to be in.
    sequences: Vec<u32>,
    /// On an even scale, unless there are none or they cannot be read.
    times: Option<Vec<i64>>,
}

/// For each row that has one, the latest row before it with the same key.
fn steps(keys: &[u32]) -> Vec<(usize, usize)> {
    let mut latest = HashMap::default();
    keys.iter().enumerate().filter_map(|(row, key)| Some((latest.insert(key, row)?, row))).collect()
}

/// Numbers the distinct items, as they are met.
fn numbered<T: Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<u32> {
    let mut numbers = HashMap::default();
    let number = |item| {
        let next = numbers.len() as u32;
        *numbers.entry(item).or_insert(next)
    };
    items.map(number).collect()
}

fn count_distinct<T: Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> usize {
    items.collect::<HashSet<_>>().len()
}

/// How many steps go forward in time, and how many go back.
fn rises_and_falls(steps: &[(usize, usize)], times: &[i64]) -> (usize, usize) {
    let rises = steps.iter().filter(|&&(before, row)| times[row] > times[before]).count();
    let falls = steps.iter().filter(|&&(before, row)| times[row] < times[before]).count();
    (rises, falls)
}

/// How many rows have a time that their sequence has had already.
fn repeated_times(keys: &[u32], times: &[i64]) -> usize {
    keys.len() - count_distinct(keys.iter().zip(times))
}

/// The greatest log-likelihood of each pair's second, given its first.
fn log_likelihood(pairs: impl Iterator<Item = (u32, u32)>) -> f64 {
    let mut joint: HashMap<(u32, u32), f64> = HashMap::default();
    let mut given: HashMap<u32, f64> = HashMap::default();
    for pair in pairs {
        *joint.entry(pair).or_default() += 1.0;
        *given.entry(pair.0).or_default() += 1.0;
    }
    joint.iter().map(|((first, _), count)| count * (count / given[first]).ln()).sum()
}

impl<'a> Sample<'a> {
    fn new(pieces: &'a [Rows], columns: &Columns, options: &DataOptions) -> Result<Self> {
        let rows = columns.header.body(pieces, columns.state, &mut Account::default())?;
        let mut labels = Labels::default();
        let state =
            |row: &Row| labels.index(columns.coder.bin(row.get(columns.state), &mut Met::default()).unwrap_or(""));
        let states = rows.iter().map(state).collect();
        let sequences = numbered(rows.iter().map(|row| [columns.id, columns.group].map(|at| at.map(|at| row.get(at)))));
        let cells: Option<Vec<String>> =
            rows.iter().map(|row| columns.time.map(|time| time.read(row, &mut String::new()).into())).collect();
        let times = cells
            .and_then(|cells| read_times(cells.iter().map(String::as_str), columns, options.date_format.as_deref()));
        Ok(Self { rows, states, sequences, times: times.map(|(_, times)| times) })
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.rows.iter().map(move |row| row.get(column))
    }

    fn repeats(&self, column: usize) -> bool {
        (2..self.rows.len()).contains(&count_distinct(self.cells(column)))
    }

    /// Whether the rows would better be read as one sequence for each value of a column.
    fn is_id(&self, column: usize) -> bool {
        let is_measurement =
            |cell: &str| cell.contains(['.', ',']) && looks_numeric(&label::of_cell(cell)) && !cell.ends_with(".0");
        let unfit = self.cells(column).filter(|cell| cell.is_empty() || is_measurement(cell)).count();
        let keys = numbered(self.sequences.iter().zip(self.cells(column)));
        let own_steps = steps(&keys);
        let subjects = keys.len() - own_steps.len();
        if 10 * unfit > keys.len() || own_steps.is_empty() || subjects == count_distinct(self.sequences.iter()) {
            return false;
        }
        if self.times.as_ref().is_some_and(|times| self.puts_in_order(&keys, subjects, times)) {
            return true;
        }
        // A column that settles the state is another name for it.
        if own_steps.iter().all(|&(before, row)| self.states[before] == self.states[row]) {
            return false;
        }
        let is_regular = self.times.as_deref().map(is_regular);
        let is_in_runs = own_steps.iter().all(|&(before, row)| before + 1 == row);
        if is_in_runs && 2 * own_steps.len() >= keys.len() {
            return is_regular != Some(true) || keys.len() < SHORT_RUN * subjects;
        }
        // Events at uneven times usually have several subjects, and any other series usually has one.
        let (over_rows, over_value) = self.gains(&keys, &own_steps);
        if is_regular == Some(false) {
            // Where neither reading explains anything, the gain has about this standard deviation.
            let spread = count_distinct(self.states.iter()) as f64 - 1.0;
            return over_rows > -CLEAR_GAIN * spread;
        }
        over_rows.min(over_value) > CLEAR_GAIN
    }

    /// Whether times repeat or run both ways about once for each subject, and no longer do within subjects.
    fn puts_in_order(&self, keys: &[u32], subjects: usize, times: &[i64]) -> bool {
        let turns = |keys: &[u32]| {
            let (rises, falls) = rises_and_falls(&steps(keys), times);
            rises.min(falls)
        };
        let is_cured = |before: usize, after: usize| 2 * before >= subjects && 10 * after < before;
        4 * subjects <= 3 * keys.len()
            && (is_cured(turns(&self.sequences), turns(keys))
                || is_cured(repeated_times(&self.sequences, times), repeated_times(keys, times)))
    }

    /// How much better each state is explained by the one before with the same key than by the one in the row before,
    /// and than by the key alone. The second tells an id from a measurement that goes with the state.
    fn gains(&self, keys: &[u32], own_steps: &[(usize, usize)]) -> (f64, f64) {
        let explained_by = |cause: &dyn Fn(usize, usize) -> u32| {
            log_likelihood(own_steps.iter().map(|&(before, row)| (cause(before, row), self.states[row])))
        };
        let by_own = explained_by(&|before, _| self.states[before]);
        let by_row = explained_by(&|_, row| self.states[row - 1]);
        let by_key = explained_by(&|_, row| keys[row]);

        // Schwarz's penalty for the further parameters of a law for each key.
        let states = count_distinct(self.states.iter()) as f64;
        let more_laws = count_distinct(own_steps.iter().map(|&(_, row)| keys[row])) as f64 - states;
        let penalty = more_laws * (states - 1.0) * (own_steps.len() as f64).ln() / 2.0;
        (by_own - by_row, by_own - by_key + penalty)
    }

    /// Whether a column holds dates or the numbers of waves, which go back within sequences.
    fn is_time_out_of_order(&self, column: usize, columns: &Columns) -> bool {
        let Some((clock, times)) = read_times(self.cells(column), columns, None) else { return false };
        let (rises, falls) = rises_and_falls(&steps(&self.sequences), &times);
        let are_distinct = || repeated_times(&self.sequences, &times) == 0;
        let are_shared = || 3 * count_distinct(times.iter()) <= times.len();
        match clock {
            Clock::Dates(_) => 10 * falls > rises,
            Clock::Whole if is_year_name(&columns.header.name(column)) => falls > rises,
            Clock::Whole if !columns.header.is_index(column) => {
                falls > 2 && are_distinct() && (rises == 0 || are_shared())
            }
            _ => false,
        }
    }
}

/// The times on an even scale, if all the cells are times.
fn read_times<'a>(
    cells: impl Iterator<Item = &'a str>,
    columns: &Columns,
    format: Option<&str>,
) -> Option<(Clock, Vec<i64>)> {
    let cells: Vec<(usize, &str)> = cells.map(|cell| (0, cell)).collect();
    let mut reader = Times::new(format);
    let times = reader.read_all(&cells, columns.time_numbers).ok()?;
    let clock = reader.clock();
    Some((clock, times.into_iter().map(|time| clock.position(time)).collect()))
}

/// Whether most gaps are about the same, as those of days, working days and months are.
fn is_regular(times: &[i64]) -> bool {
    let mut times = times.to_vec();
    times.sort_unstable();
    let mut gaps: Vec<u64> = times.array_windows().map(|&[time, next]| next.abs_diff(time)).collect();
    gaps.sort_unstable();
    let median = gaps.get(gaps.len() / 2).copied().unwrap_or(0);
    median > 0 && 3 * gaps.iter().filter(|gap| gap.abs_diff(median) <= median / 8).count() >= 2 * gaps.len()
}
