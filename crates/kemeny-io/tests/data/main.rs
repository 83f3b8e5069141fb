//! Data as people save it.

mod formats;
mod ids;
mod layouts;
mod missing;
mod times;

use kemeny::Settings;
use kemeny::fit::FitOptions;
use kemeny_io::{Account, DataOptions, Source, count_data};

/// The counts in some sources as `a>b 2, b>a 1`, or else the error.
fn counted_in(sources: &[Source], options: &DataOptions) -> String {
    let counted = count_data(sources, options, &Settings::default());
    let fit = match counted.and_then(|counted| Ok(counted.counts.fit(&FitOptions::default())?)) {
        Ok(fit) => fit,
        Err(error) => return error.to_string(),
    };
    let cell = |row, (column, count): (usize, kemeny::Number)| {
        format!("{}>{} {}", fit.histories().label(row), fit.states().label(column), count.to_f64())
    };
    let row = |row| fit.counts().row(row).entries().map(|entry| cell(row, entry)).collect::<Vec<_>>();
    let mut cells: Vec<String> = (0..fit.histories().len()).flat_map(row).collect();
    cells.sort();
    cells.join(", ")
}

fn counted(text: &str, options: &DataOptions) -> String {
    counted_in(&[Source::from_bytes("f", text)], options)
}

/// The counts of a log whose rows are written with spaces between them.
fn log(rows: &str) -> String {
    counted(&rows.replace(' ', "\n"), &DataOptions::default())
}

fn account(text: &str, options: &DataOptions) -> Account {
    count_data(&[Source::from_bytes("f", text)], options, &Settings::default()).unwrap().account
}

/// The default options, with a change.
fn with(change: impl FnOnce(&mut DataOptions)) -> DataOptions {
    let mut options = DataOptions::default();
    change(&mut options);
    options
}

#[track_caller]
fn assert_says(outcome: String, piece: &str) {
    assert!(outcome.contains(piece), "{outcome:?} lacks {piece:?}");
}
