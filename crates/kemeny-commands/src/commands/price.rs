//! `price`

use kemeny::processes::{Paths, PriceTree};
use kemeny::{Error, Fraction, Number, Result, Scalar};
use kemeny_plot::{Series, Style};

use super::processes::{add_paths, show_paths};
use crate::answer::Builder;
use crate::pictures;
use crate::{Answer, Grid, Page, Value};

/// Where the two factors come from. Exactly one way must be given; `drift` goes with `sigma` or `implied`.
#[derive(Default)]
pub struct Factors {
    /// The factor of a rise.
    pub up: Option<Fraction>,
    /// That of a fall.
    pub down: Option<Fraction>,
    /// The volatility of one step.
    pub sigma: Option<f64>,
    /// By default 0.
    pub drift: Option<f64>,
    /// Past prices, one for each step.
    pub history: Option<Vec<Fraction>>,
    /// The market's price of the call.
    pub implied: Option<Fraction>,
}

/// A tree of prices, and what is wanted of it.
#[derive(Default)]
pub struct PriceQuestion {
    /// The price now; by default the last of the history.
    pub spot: Option<Fraction>,
    /// The steps until expiry.
    pub steps: usize,
    /// How the price moves.
    pub factors: Factors,
    /// For the options at this strike.
    pub strike: Option<Fraction>,
    /// Simple interest for each step.
    pub rate: Fraction,
    /// The real-world chance of a rise, for all that follows; by default a half.
    pub up: Option<Fraction>,
    /// For the law of the final price.
    pub law: bool,
    /// For the chance of these moves, as in `UUD`.
    pub path: Option<String>,
    /// For simulated prices.
    pub paths: Option<Paths>,
}

/// A share's price over time, and European options on it.
pub fn price(question: PriceQuestion, exact: bool) -> Result<Answer> {
    let PriceQuestion { spot, steps, factors, strike, rate, up, law, path, paths } = question;
    let invalid = |message: &str| Error::Invalid(message.into());
    let spot =
        spot.or_else(|| factors.history.as_ref()?.last().cloned()).ok_or_else(|| invalid("a price needs `spot`"))?;
    // A drift that was chosen is reported as such, and not as the rounded factors imply it.
    let chosen = (factors.sigma.is_some() || factors.implied.is_some()).then(|| factors.drift.unwrap_or(0.0));
    let of = |(sigma, drift): (f64, Option<f64>)| {
        if exact {
            Err(invalid("fractions need `up_factor` and `down_factor`"))
        } else {
            PriceTree::factors_of(sigma, drift.unwrap_or(0.0))
        }
    };
    let factors = match (factors, &strike) {
        (Factors { up: Some(up), down: Some(down), sigma: None, drift: None, history: None, implied: None }, _) => {
            [up, down]
        }
        (Factors { up: None, down: None, sigma: Some(sigma), drift, history: None, implied: None }, _) => {
            of((sigma, drift))?
        }
        (Factors { up: None, down: None, sigma: None, drift: None, history: Some(prices), implied: None }, _) => {
            PriceTree::historical(&prices).and_then(|(sigma, drift)| of((sigma, Some(drift))))?
        }
        (Factors { up: None, down: None, sigma: None, drift, history: None, implied: Some(call) }, Some(strike)) => {
            of((PriceTree::implied_sigma(&spot, steps, drift.unwrap_or(0.0), [strike, &rate, &call])?, drift))?
        }
        _ => {
            return Err(invalid(
                "give one of: `up_factor` and `down_factor`; `sigma`; `history`; or `implied` with `strike`",
            ));
        }
    };
    let tree = PriceTree::new(spot, factors, steps, exact)?;
    let up = up.unwrap_or(Fraction::ONE / Fraction::from(2));
    let mut answer = Builder::new(tree.clone());
    let (sigma, drift) = tree.parameters();
    let [rise, fall] = tree.factors().each_ref().map(Scalar::to_f64);
    [("sigma", sigma), ("drift", chosen.unwrap_or(drift) + 0.0), ("up_factor", rise), ("down_factor", fall)]
        .into_iter()
        .for_each(|(key, value)| answer.constant(key, value));
    if let Some(options) = strike.map(|strike| tree.options(&strike, &rate)).transpose()? {
        let hedge = |rank: usize| {
            Value::record([
                ("shares", options.shares[rank].clone().into()),
                ("cash", options.cash[rank].clone().into()),
            ])
        };
        answer.constant("hedge", Value::record([("call", hedge(0)), ("put", hedge(1))]));
        ["call", "put"]
            .into_iter()
            .zip(options.prices)
            .chain([("risk_neutral", options.risk_neutral)])
            .for_each(|(key, value)| answer.constant(key, value));
    }
    if let Some(moves) = path.map(|moves| moves.to_uppercase().replace([',', ' '], "")) {
        let [rises, falls] = ['U', 'D'].map(|letter| moves.matches(letter).count());
        if rises + falls != moves.len() || moves.len() > steps.min(10_000) {
            return Err(invalid("a path is a U or a D for each of up to 10,000 steps, as in UUD"));
        }
        answer.constant(
            "path",
            Value::record([
                ("probability", tree.path_probability(&up, rises, falls)?.into()),
                ("price", tree.after(rises, falls).into()),
            ]),
        );
    }
    let chance = up.clone();
    answer.offer("law", law, move |tree| {
        Ok(Value::record([
            ("price", (0..=steps).map(|rises| tree.after(rises, steps - rises)).collect::<Vec<Number>>().into()),
            ("probability", tree.law(&chance)?.into()),
        ]))
    });
    add_paths(&mut answer, paths, "price", vec![steps + 1], move |tree, paths| tree.simulate(&up, paths));
    answer.draw(move |tree, _| {
        let shown = steps.min(12);
        let point = |rises: usize, falls: usize| ((rises + falls) as f64, tree.after(rises, falls).to_f64());
        let nodes = |last: usize| (0..last).flat_map(|step| (0..=step).map(move |rises| (rises, step - rises)));
        let forks = nodes(shown).flat_map(|(rises, falls)| {
            [point(rises + 1, falls), point(rises, falls), point(rises, falls + 1), (f64::NAN, f64::NAN)]
        });
        let series = vec![
            Series::new("", Style::Line, forks),
            Series::new("", Style::Dots, nodes(shown + 1).map(|(rises, falls)| point(rises, falls))),
        ];
        Ok([pictures::chart("The price tree", ["step", "price"], series)
            .noting(shown < steps, format!("The first {shown} of {steps} steps."))])
    });
    Ok(answer.finish("Price", move |_, answer| {
        let [sigma, drift, rise, fall] = answer.all(["sigma", "drift", "up_factor", "down_factor"])?;
        let mut page = Page::saying(format!(
            "Each step multiplies the price by {rise} or {fall}: sigma is {sigma} and the drift {drift}."
        ));
        if let Some(hedge) = answer.if_asked("hedge")? {
            page.say("The European options, and the shares and cash that hedge them:");
            let prices = Value::all(answer.all(["call", "put"])?.into());
            page.show(
                Grid::new(2)
                    .column("option", Value::all(vec!["call", "put"]))
                    .column("price", prices)
                    .fields(&hedge, &["shares", "cash"]),
            );
        }
        answer.if_asked("path")?.into_iter().for_each(|path| {
            page.say(format!(
                "The path has probability {}, and ends at {}.",
                path.field("probability"),
                path.field("price")
            ))
        });
        if let Some(law) = answer.if_asked("law")? {
            page.feature(
                Grid::new(steps + 1)
                    .column("final price", law.field("price"))
                    .column("probability", law.field("probability"))
                    .ranked_by(law.field("probability")),
            );
        }
        show_paths(&mut page, answer, "price").map(|()| page)
    }))
}
