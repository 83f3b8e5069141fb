//! Simulated paths as CSV.

use std::io::{Result, Write};

use kemeny::Simulator;

use crate::spreadsheet_text;

/// Rows are written out once they fill this many bytes.
const BUFFER_BYTES: usize = 1 << 16;

/// Streams the rows `path,step,state`.
pub fn write_paths(simulator: &Simulator, paths: u64, out: &mut dyn Write) -> Result<()> {
    let ending = |label: &str| {
        let mut writer = csv::Writer::from_writer(vec![b',']);
        writer.write_record([spreadsheet_text(label).as_bytes()])?;
        writer.into_inner().map_err(|error| error.into_error())
    };
    let mut endings = vec![Vec::new(); simulator.states().len()];
    let mut rows = b"path,step,state\n".to_vec();
    for path in 0..paths {
        let opening = format!("{path},");
        for (step, state) in simulator.path(path).enumerate() {
            if endings[state].is_empty() {
                endings[state] = ending(&simulator.states().label(state))?;
            }
            for part in [opening.as_bytes(), itoa::Buffer::new().format(step).as_bytes(), &endings[state]].iter() {
                rows.extend_from_slice(part);
            }
            if rows.len() > BUFFER_BYTES {
                out.write_all(&rows)?;
                rows.clear();
                simulator.settings().progress("simulating", path as f64 / paths as f64)?;
            }
        }
    }
    out.write_all(&rows)
}
