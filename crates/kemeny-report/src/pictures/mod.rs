//! What there is to show of each result.

mod chain;
mod runs;

pub(crate) use chain::{forecasts, of_chain};
pub(crate) use runs::{configuration, of_fit, of_paths, of_samples, of_simulator};

use kemeny_plot::{Bar, Chart, Drawing, Picture, Series, Style};

use crate::Value;

const BARS: usize = 20;
/// A longer series is thinned.
const POINTS: usize = 400;

pub(crate) fn chart(title: &str, [x, y]: [&str; 2], series: Vec<Series>) -> Picture {
    Picture::new(title, Drawing::Chart(Chart { axes: [x.into(), y.into()], series, is_square: false }))
}

pub(crate) fn square(title: &str, [x, y]: [&str; 2], series: Vec<Series>) -> Picture {
    Picture::new(title, Drawing::Chart(Chart { axes: [x.into(), y.into()], series, is_square: true }))
}

/// The numbers of a series or a list.
pub(crate) fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Series(numbers) => numbers.iter().map(kemeny::Number::to_f64).collect(),
        Value::Figures(figures) => figures.to_vec(),
        Value::List(list) | Value::ByState(_, list) => list.iter().map(|item| item.to_f64()).collect(),
        _ => Vec::new(),
    }
}

/// Values against 0, 1, …, with an odd stride so that thinning hides neither parity.
pub(crate) fn counted(values: &[f64]) -> impl Iterator<Item = (f64, f64)> + '_ {
    values.iter().enumerate().step_by((values.len() / POINTS) | 1).map(|(rank, &value)| (rank as f64, value))
}

/// A law on 0, 1, …
pub(crate) fn law(title: &str, across: &str, value: &Value) -> Picture {
    chart(title, [across, "probability"], vec![Series::new("", Style::Columns, counted(&numbers(value)))])
}

/// The law of a time, and the chance that it is still to come.
pub(crate) fn passage(value: &Value) -> Vec<Picture> {
    let left: Vec<f64> = numbers(value)
        .iter()
        .scan(1.0, |left, chance| {
            *left -= chance;
            Some(*left)
        })
        .collect();
    vec![
        law("First passage", "step", value),
        chart("Not yet there", ["step", "probability"], vec![Series::new("", Style::Line, counted(&left))]),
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
pub(crate) fn bars(title: &str, axis: &str, value: &Value, ends: &Value) -> Option<Picture> {
    let states = match value {
        Value::Figures(figures) => figures.states(),
        Value::ByState(states, _) => states,
        _ => return None,
    };
    let values = numbers(value);
    let bar = |state: usize| {
        let (error, end) =
            (1.96 * value.part(state).field("standard_error").to_f64(), |name| ends.field(name).part(state).to_f64());
        let interval = [(values[state] - error, values[state] + error), (end("lower"), end("upper"))]
            .into_iter()
            .find(|(low, high)| low <= high);
        Bar { label: states.label(state).into(), value: values[state], interval }
    };
    let bars: Vec<Bar> = largest(&values, BARS).into_iter().map(bar).collect();
    let (is_cut, note) =
        (bars.len() < values.len(), format!("The {} largest finite figures of {}.", bars.len(), values.len()));
    (!bars.is_empty()).then(|| Picture::new(title, Drawing::Bars(bars, axis.into())).noting(is_cut, note))
}
