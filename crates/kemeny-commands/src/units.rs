//! Steps in the units of the data that a chain was fitted to.

use kemeny::{StepLength, StepUnit};
use kemeny_report::Value;

fn amount(count: &Value, noun: &str) -> String {
    format!("{count} {noun}{}", if count.to_string() == "1" { "" } else { "s" })
}

/// `14.2 months`, `3.1 events`, `8 years or 4 steps`, or `5 steps` if nothing more is known.
pub(crate) fn duration(steps: &Value, length: Option<StepLength>) -> String {
    let Some(length) = length else { return amount(steps, "step") };
    let (count, unit) = length.in_words();
    if count != 1.0 && steps.to_f64().is_finite() {
        // The steps come last, since an interval that follows is in steps.
        return format!("{} or {}", amount(&Value::count(count * steps.to_f64()), unit), amount(steps, "step"));
    }
    let is_telling = count == 1.0 && !matches!(length.unit, StepUnit::Row | StepUnit::Number);
    amount(steps, if is_telling { unit } else { "step" })
}

/// The sentence that says what a step is.
pub(crate) fn one_step(length: StepLength) -> String {
    let (count, unit) = length.in_words();
    match length {
        StepLength::EVENT => "One step is one event, however long it takes.".into(),
        StepLength::ROW => "One step is from one observation to the next.".into(),
        _ => format!("One step is {}.", amount(&Value::count(count), unit)),
    }
}
