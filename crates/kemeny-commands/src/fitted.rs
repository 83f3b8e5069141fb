//! What every answer about a fitted chain says of it.

use kemeny::{Chain, Ends, Fitted};
use kemeny_report::{Answer, Value};

use crate::{Key, Shape, units};

pub(crate) const STEP: Key =
    Key::new("step", Shape::Text, "What one step of the fitted chain is").needs("a fitted chain");

/// The same answer, which for a fitted chain says what a step is and what its fit assumed.
pub(crate) fn with_step(answer: Answer, chain: &Chain) -> Answer {
    let Some(fitted) = chain.fitted() else { return answer };
    let Fitted { step, ends, lag, prior, .. } = *fitted;
    let compute = move || Ok(step.map(|step| step.to_string()).into());
    answer.with("step", true, compute, move |answer, page| {
        page.begin(match ends {
            Some(Ends::Ignore) => {
                "The chain was fitted to data, so its figures are estimates that hold given that a sequence goes on."
            }
            _ => "The chain was fitted to data, so its figures are estimates.",
        });
        if let Some(step) = step {
            page.say(units::one_step(step));
        }
        if lag > Some(1) {
            page.say(
                "The chain sees only where each step ends, so it misses visits within a step, and rounds times up.",
            );
        }
        if ends == Some(Ends::Add) {
            page.say("The steps from '(start)' and to '(end)' count as steps too.");
        }
        if prior > 0.0 {
            page.say(format!("Figures and intervals rest on a prior of {} in each cell.", Value::from(prior)));
        }
        if !answer.keys().any(|key| key == "intervals") {
            page.say("These figures come without intervals.");
        }
        Ok(())
    })
}
