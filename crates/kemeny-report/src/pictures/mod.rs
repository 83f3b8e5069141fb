//! What there is to show of each result.

mod chain;
mod runs;

pub use chain::{forecasts, of_chain};
pub use runs::{configuration, of_fit, of_paths, of_samples, of_simulator};

use kemeny_plot::{Bar, Chart, Drawing, Picture, Series, Style};

use crate::Value;

const BARS: usize = 20;
const COLUMNS: usize = 200;
/// A longer series is thinned.
const POINTS: usize = 400;

fn plain([x, y]: [&str; 2], series: Vec<Series>) -> Chart {
    Chart { x_axis: x.into(), y_axis: y.into(), series, is_square: false, shows_zero: false }
}

/// Some series, with the names of the axes across and up.
pub fn chart(title: &str, axes: [&str; 2], series: Vec<Series>) -> Picture {
    Picture::new(title, Drawing::Chart(plain(axes, series)))
}

/// Chances by step, on an axis from 0 so that a level is not taken for a limit.
pub fn over_time(title: &str, up: &str, series: Vec<Series>) -> Picture {
    Picture::new(title, Drawing::Chart(Chart { shows_zero: true, ..plain(["step", up], series) }))
}

/// A chart whose axes have the same scale.
pub fn square(title: &str, axes: [&str; 2], series: Vec<Series>) -> Picture {
    Picture::new(title, Drawing::Chart(Chart { is_square: true, ..plain(axes, series) }))
}

/// The numbers of a series or a list.
pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Series(numbers) => numbers.iter().map(kemeny::Number::to_f64).collect(),
        Value::Figures(figures) => figures.to_vec(),
        Value::List(list) | Value::ByState(_, list) => list.iter().map(|item| item.to_f64()).collect(),
        _ => Vec::new(),
    }
}

/// Values against 0, 1, …, with an odd stride so that thinning hides neither parity.
pub fn counted(values: &[f64]) -> impl Iterator<Item = (f64, f64)> + '_ {
    values.iter().enumerate().step_by((values.len() / POINTS) | 1).map(|(rank, &value)| (rank as f64, value))
}

/// A law on `first`, `first + gap`, … A long one loses the ends that would not show, and its neighbours are pooled.
pub fn law(title: &str, across: &str, value: &Value, (first, gap): (f64, f64)) -> Picture {
    let chances = numbers(value);
    let least = if chances.len() > COLUMNS { 1e-4 * chances.iter().copied().fold(0.0, f64::max) } else { 0.0 };
    let shows = |chance: &f64| *chance >= least;
    let span = chances.iter().position(shows).unwrap_or(0)..chances.iter().rposition(shows).map_or(0, |last| last + 1);
    let run = span.len().div_ceil(COLUMNS).max(1);
    let pooled = span.clone().step_by(run).zip(chances[span.clone()].chunks(run));
    let columns = pooled.map(|(rank, chances)| (first + gap * rank as f64, chances.iter().sum()));
    let cut = if span.len() < chances.len() { "Ends too small to show are left out. " } else { "" };
    let pools = if run > 1 { format!("Each column adds up {run} values.") } else { String::new() };
    chart(title, [across, "probability"], vec![Series::new("", Style::Columns, columns)])
        .noting(true, format!("{cut}{pools}"))
}

/// The law of a time, and the chance that it is still to come.
pub fn passage([title, left_title]: [&str; 2], value: &Value) -> Vec<Picture> {
    let left: Vec<f64> = numbers(value)
        .iter()
        .scan(1.0, |left, chance| {
            *left -= chance;
            Some(*left)
        })
        .collect();
    vec![
        law(title, "step", value, (0.0, 1.0)),
        over_time(left_title, "probability", vec![Series::new("", Style::Line, counted(&left))]),
    ]
}

/// The ranks of the largest finite values, in their own order if all fit.
pub(crate) fn largest(values: &[f64], count: usize) -> Vec<usize> {
    let mut ranks: Vec<usize> = (0..values.len()).filter(|&rank| values[rank].is_finite()).collect();
    if ranks.len() > count {
        let order = |a: &usize, b: &usize| values[*b].abs().total_cmp(&values[*a].abs()).then(a.cmp(b));
        ranks.select_nth_unstable_by(count, order);
        ranks.truncate(count);
        ranks.sort_by(order);
    }
    ranks
}

/// A bar for each state's figure or estimate. `ends` may hold a `lower` and an `upper` for each.
pub fn bars(title: &str, axis: &str, value: &Value, ends: &Value) -> Option<Picture> {
    let states = match value {
        Value::Figures(figures) => figures.states(),
        Value::ByState(states, _) => states,
        _ => return None,
    };
    let values = numbers(value);
    // Estimates that add up to a whole number are shares, whose intervals end at 0.
    let total: f64 = values.iter().sum();
    let floor = if (total - total.round()).abs() < 1e-9 && values.iter().all(|value| (0.0..=1.0).contains(value)) {
        0.0
    } else {
        f64::NEG_INFINITY
    };
    let bar = |state: usize| {
        let error = 1.96 * value.part(state).field("standard_error").to_f64();
        let end = |name| ends.field(name).part(state).to_f64();
        let interval = [((values[state] - error).max(floor), values[state] + error), (end("lower"), end("upper"))]
            .into_iter()
            .find(|(low, high)| low <= high);
        Bar { labels: vec![states.label(state).into()], value: values[state], interval }
    };
    let bars: Vec<Bar> = largest(&values, BARS).into_iter().map(bar).collect();
    let is_cut = bars.len() < values.len();
    let note = format!("The {} largest finite figures of {}.", bars.len(), values.len());
    (!bars.is_empty()).then(|| Picture::new(title, Drawing::Bars(bars, axis.into())).noting(is_cut, note))
}
