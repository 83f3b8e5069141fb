//! Pictures of data, and of what is drawn at random.

use kemeny::Simulator;
use kemeny::fit::Fit;
use kemeny::mcmc::{HardCore, Samples};
use kemeny_plot::{Bar, Cell, Drawing, Heat, HeatAxis, Picture, Series, Style};

use super::{BARS, chart, counted, largest};
use crate::Value;

/// The most paths in one picture.
const PATHS: usize = 6;
const STEPS: usize = 30;
const SIDE: usize = 64;

/// The commonest transitions with their intervals, and the states over time.
pub fn of_fit(fit: &Fit) -> Vec<Picture> {
    let counts = fit.counts();
    let tables = [fit.transition(), fit.lower(), fit.upper()];
    let cells: Vec<(usize, usize, f64)> = (0..fit.histories().len())
        .flat_map(|row| counts.row(row).entries().map(|(to, count)| (row, to, count.to_f64())).collect::<Vec<_>>())
        .collect();
    let bar = |rank: usize| {
        let (row, to, _) = cells[rank];
        let [value, low, high] = tables.each_ref().map(|table| table.row(row).get(to).to_f64());
        Bar {
            labels: vec![fit.histories().label(row).into(), fit.states().label(to).into()],
            value,
            interval: Some((low, high)),
        }
    };
    let bars = largest(&cells.iter().map(|cell| cell.2).collect::<Vec<_>>(), BARS).into_iter().map(bar).collect();
    let entries = Picture::new("Fitted probabilities, with their intervals", Drawing::Bars(bars, "probability".into()))
        .noting(cells.len() > BARS, format!("The {BARS} commonest of {} transitions.", cells.len()));
    let periods = fit.shares_over_time(24);
    let totals: Vec<f64> =
        (0..fit.states().len()).map(|state| periods.iter().map(|shares| shares[state]).sum()).collect();
    let line = |state: usize| {
        Series::new(
            fit.states().label(state),
            Style::Line,
            (1..).zip(&periods).map(|(period, shares)| (f64::from(period), shares[state])),
        )
    };
    let over_time = chart(
        "The sequences over time",
        ["period", "share of the states entered"],
        largest(&totals, 6).into_iter().map(line).collect(),
    );
    [entries]
        .into_iter()
        .chain(
            (periods.len() > 2)
                .then(|| over_time.noting(totals.len() > 6, format!("The 6 commonest of {} states.", totals.len()))),
        )
        .collect()
}

fn numbered(name: &str, count: usize) -> HeatAxis {
    HeatAxis { name: name.into(), labels: (0..count).map(|index| index.to_string()).collect() }
}

/// The opening steps of the first path.
pub fn of_simulator(simulator: &Simulator) -> Picture {
    let path: Vec<usize> = simulator.path(0).take(STEPS).collect();
    let seen: Vec<usize> = path.iter().copied().collect::<std::collections::BTreeSet<_>>().into_iter().collect();
    let labels = seen.iter().map(|&state| simulator.states().label(state).into()).collect();
    let cell = |(step, state): (usize, &usize)| Cell {
        row: seen.partition_point(|own| own < state),
        column: step,
        value: 1.0,
    };
    let heat = Heat {
        rows: HeatAxis { name: "state".into(), labels },
        columns: numbered("step", path.len()),
        cells: path.iter().enumerate().map(cell).collect(),
    };
    Picture::new("The first path", Drawing::Heat(heat)).noting(path.len() == STEPS, format!("Its first {STEPS} steps."))
}

/// The first few of an array of paths, by their first coordinate.
pub fn of_paths(paths: &Value, name: &str) -> Option<Picture> {
    let Value::Array(values, shape) = paths else { return None };
    let width = shape.get(2).copied().unwrap_or(1);
    let line =
        |path: &[f64]| Series::new("", Style::Line, counted(&path.iter().copied().step_by(width).collect::<Vec<_>>()));
    Some(
        chart("Simulated paths", ["step", name], values.chunks(shape[1] * width).take(PATHS).map(line).collect())
            .noting(shape[0] > PATHS, format!("The first {PATHS} of {}.", shape[0])),
    )
}

/// The first figure's trace and autocorrelation, and with an observed value its law.
pub fn of_samples(samples: &Samples, name: &str, observed: Option<f64>) -> Vec<Picture> {
    let sweep = |(batch, value): (f64, f64)| (samples.burn_in as f64 + (batch + 1.0) * samples.thinning as f64, value);
    let traces =
        samples.trace.iter().take(4).map(|trace| Series::new("", Style::Line, counted(trace).map(sweep))).collect();
    let traces = chart(&format!("Traces of {} chains", samples.trace.len().min(4)), ["sweep", name], traces);
    let mut pictures =
        vec![traces.noting(samples.thinning > 1, format!("Each point is the mean of {} sweeps.", samples.thinning))];
    let lags = Series::new(
        "",
        Style::Columns,
        (0..).map(|lag| (lag * samples.thinning) as f64).zip(samples.autocorrelation(30)),
    );
    // A trace that never moves has no correlation.
    if lags.points.iter().any(|point| point.1.is_finite()) {
        pictures.push(chart("Autocorrelation of those points", ["lag in sweeps", "correlation"], vec![lags]));
    }
    let draws: Vec<f64> = samples.draws.iter().flatten().map(|draw| draw[0]).collect();
    if let Some(observed) = observed.filter(|_| !draws.is_empty()) {
        let (low, high) =
            draws.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &draw| (low.min(draw), high.max(draw)));
        let step = (high - low) / 39.0;
        let mut shares = [0.0; 40];
        for draw in draws.iter() {
            shares[((draw - low) / step).round() as usize] += 1.0 / draws.len() as f64;
        }
        let law = Series::new(
            "same margins",
            Style::Columns,
            (0..).zip(shares).map(|(bin, share)| (low + f64::from(bin) * step, share)),
        );
        let mark =
            Series::new("observed", Style::Line, [(observed, 0.0), (observed, shares.into_iter().fold(0.0, f64::max))]);
        pictures.insert(0, chart("The statistic by chance", ["statistic", "share of draws"], vec![law, mark]));
    }
    pictures
}

/// A corner of one configuration on a grid.
pub fn configuration(gas: &HardCore, samples: &Samples) -> Option<Picture> {
    let columns = gas.graph().columns()?;
    let sites = gas.configuration(samples.burn_in.max(200), samples.seed);
    let rows = gas.graph().sites().len() / columns;
    let cells = (0..sites.len())
        .filter(|&site| sites[site] && site / columns < SIDE && site % columns < SIDE)
        .map(|site| Cell { row: site / columns, column: site % columns, value: 1.0 })
        .collect();
    let heat = Heat { rows: numbered("row", rows.min(SIDE)), columns: numbered("column", columns.min(SIDE)), cells };
    Some(
        Picture::new("One configuration", Drawing::Heat(heat))
            .noting(rows.max(columns) > SIDE, format!("Its first {SIDE} rows and columns.")),
    )
}
