//! A sampler's draws as CSV.

use kemeny::States;
use kemeny::mcmc::Samples;

use crate::{Error, Result, spreadsheet_text};

/// Writes the rows `chain,sweep,…`. With `states`, each value is written as its label.
pub fn write_draws(
    samples: &Samples,
    columns: &States,
    states: Option<&States>,
    out: &mut dyn std::io::Write,
) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer
        .write_record(
            ["chain".into(), "sweep".into()]
                .into_iter()
                .chain(columns.labels().map(|name| spreadsheet_text(&name).into_owned())),
        )
        .map_err(Error::new)?;
    for (chain, draws) in samples.draws.iter().enumerate() {
        for (number, draw) in (1..).zip(draws) {
            let cell = |&value: &f64| {
                states.map_or_else(
                    || value.to_string(),
                    |states| spreadsheet_text(&states.label(value as usize)).into_owned(),
                )
            };
            let place = [chain.to_string(), (samples.burn_in + number * samples.thinning).to_string()];
            writer.write_record(place.into_iter().chain(draw.iter().map(cell))).map_err(Error::new)?;
        }
    }
    Ok(writer.flush()?)
}
