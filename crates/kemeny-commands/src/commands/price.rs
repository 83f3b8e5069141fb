//! European options on a binomial tree.

use kemeny::processes::{Factors, OptionValue, Paths, PriceTree, Quote};
use kemeny::{Fraction, Number, Result, Scalar};
use kemeny_io::instances::{PriceColumns, read_prices};
use kemeny_io::{Account, Source};
use kemeny_plot::{Series, Style};
use kemeny_report::{Answer, Builder, Grid, Value, pictures};

use super::processes::{PATH_KEYS, add_paths, show_paths, simulated};
use crate::account::{self, READ};
use crate::inputs::{Contents, Input, TableOptions};
use crate::options::{check, missing};
use crate::{Command, Context, Key, Kind, Options, Shape};

/// The most moves of a path whose chance is given.
const MAX_MOVES: usize = 10_000;

/// Past prices.
#[derive(Debug, Clone)]
pub enum History {
    /// Oldest first.
    Prices(Vec<Fraction>),
    /// In a table, which is read as a file is.
    Table(Source),
}

impl Contents for History {
    const KIND: Kind = Kind::Prices;
}

/// Price European options on a binomial tree
#[derive(Debug, Options)]
pub struct Price {
    /// The price now [default: the latest of the history]
    #[option(value = "S")]
    pub spot: Option<Fraction>,
    /// The options' strike
    #[option(value = "K")]
    pub strike: Option<Fraction>,
    /// The steps until expiry
    #[option(required)]
    pub steps: usize,
    /// The factor of a rise
    #[option(value = "U")]
    pub up_factor: Option<Fraction>,
    /// The factor of a fall
    #[option(value = "D")]
    pub down_factor: Option<Fraction>,
    /// Take exp(sigma - drift) and exp(-sigma - drift) as the factors
    pub sigma: Option<f64>,
    /// The drift for `sigma` or `implied` [default: 0]
    pub drift: Option<f64>,
    /// Take sigma and the drift from past prices, which have dates or are oldest first
    pub history: Option<Input<History>>,
    /// The column of those prices in a file
    #[option(value = "NAME", default = "close")]
    pub column: String,
    /// The column of their dates [default: the first that has dates]
    #[option(kind = Kind::Label)]
    pub time: Option<String>,
    /// The spelling of those dates, such as '%d/%m/%Y'
    #[option(value = "FORMAT")]
    pub date_format: Option<String>,
    /// Take the sigma at which the call has this price
    #[option(value = "PRICE")]
    pub implied: Option<Fraction>,
    /// Simple interest for each step
    #[option(value = "R", default = 0)]
    pub rate: Fraction,
    /// The real-world chance of a rise, for `law`, `path` and `paths` [default: 1/2]
    #[option(value = "P")]
    pub up: Option<Fraction>,
    /// Give the law of the final price
    pub law: bool,
    /// Give the chance of these moves
    #[option(value = "UUD")]
    pub path: Option<String>,
    /// Simulate so many paths
    #[option(value = "M")]
    pub paths: Option<usize>,
    /// What a table may leave open.
    #[option(group, heading = "Reading a table")]
    pub reading: TableOptions,
}

impl Command for Price {
    const NAME: &'static str = "price";
    const EXAMPLE: &'static str =
        "price --spot 100 --strike 105 --steps 12 --up-factor 1.1 --down-factor 0.9 --rate 0.01";
    const RESULT: &'static str = "Price";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        let own = [
            READ.needs("a table as `history`"),
            Key::new("spot", Shape::Figure, "The price now"),
            Key::new("sigma", Shape::Figure, "The volatility of one step"),
            Key::new("drift", Shape::Figure, "The drift of one step, which is negative for prices that rise"),
            Key::new("up_factor", Shape::Figure, "The factor of a rise"),
            Key::new("down_factor", Shape::Figure, "The factor of a fall"),
            Key::new("call", Shape::Figure, "The price of the call").needs("`strike`"),
            Key::new("put", Shape::Figure, "The price of the put").needs("`strike`"),
            Key::new(
                "risk_neutral",
                Shape::Figure,
                "The chance of a rise under which the discounted price is a martingale",
            )
            .needs("`strike`"),
            Key::new("hedge", Shape::Record, "For the `call` and the `put`, the `shares` and `cash` that hedge it")
                .needs("`strike`"),
            Key::new("path", Shape::Record, "The `probability` of the moves, and the `price` that they end at")
                .needs("`path`"),
            Key::new("law", Shape::Record, "Each final `price` and its `probability`").needs("`law`"),
        ];
        [&own[..], &PATH_KEYS].concat()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        let (history, account) = match &self.history {
            Some(Input::Given(History::Prices(prices))) => (Some(prices.clone()), None),
            Some(Input::Given(History::Table(source))) => Some(self.read_history(source, context)?).unzip(),
            Some(Input::File(path)) => Some(self.read_history(&context.open(path)?, context)?).unzip(),
            None => (None, None),
        };
        let Some(spot) = self.spot.clone().or_else(|| history.as_ref()?.last().cloned()) else {
            return Err(missing("spot", &["history"]).into());
        };
        let Some(factors) = self.factors(history) else {
            return Err(kemeny_io::Error::new(
                "give one of: `up_factor` and `down_factor`; `sigma`; `history`; or `implied` with `strike`",
            ));
        };
        let tree = PriceTree::new(spot, factors, self.steps, context.exact)?;
        let paths = simulated(self.paths, context);
        Ok(price(tree, self, account, paths)?)
    }
}

impl Price {
    fn read_history(&self, source: &Source, context: &Context) -> kemeny_io::Result<(Vec<Fraction>, Account)> {
        let columns =
            PriceColumns { price: self.column.clone(), time: self.time.clone(), date_format: self.date_format.clone() };
        let (prices, account) = read_prices(source, &columns, &self.reading.for_reader())?;
        context.notify(source.name(), account.notices());
        Ok((prices, account))
    }

    /// Where the factors come from, if the options give exactly one way.
    fn factors(&self, history: Option<Vec<Fraction>>) -> Option<Factors> {
        let has_factor = self.up_factor.is_some() || self.down_factor.is_some();
        let ways = [has_factor, self.sigma.is_some(), history.is_some(), self.implied.is_some()];
        if ways.iter().filter(|&&is_given| is_given).count() != 1 {
            return None;
        }
        let drift = self.drift.unwrap_or(0.0);
        if let Some(sigma) = self.sigma {
            Some(Factors::Volatility { sigma, drift })
        } else if let Some(price) = self.implied.clone() {
            Some(Factors::Implied {
                call: Quote { strike: self.strike.clone()?, rate: self.rate.clone(), price },
                drift,
            })
        } else if self.drift.is_some() {
            None
        } else if let Some(prices) = history {
            Some(Factors::History(prices))
        } else {
            Some(Factors::Given { up: self.up_factor.clone()?, down: self.down_factor.clone()? })
        }
    }
}

fn price(tree: PriceTree, options: Price, account: Option<Account>, paths: Option<Paths>) -> Result<Answer> {
    let Price { steps, strike, rate, up, law, path, .. } = options;
    let up = up.unwrap_or(Fraction::ONE / Fraction::from(2));
    let mut answer = Builder::new(tree.clone());
    if let Some(account) = &account {
        answer.constant("read", account::record(account));
    }
    answer.constant("spot", tree.after(0, 0));
    answer.constant("sigma", tree.sigma());
    answer.constant("drift", tree.drift());
    answer.constant("up_factor", Scalar::to_f64(tree.up_factor()));
    answer.constant("down_factor", Scalar::to_f64(tree.down_factor()));
    if let Some(options) = strike.map(|strike| tree.options(&strike, &rate)).transpose()? {
        let hedge = |option: &OptionValue| {
            Value::record([("shares", option.shares.clone().into()), ("cash", option.cash.clone().into())])
        };
        answer.constant("hedge", Value::record([("call", hedge(&options.call)), ("put", hedge(&options.put))]));
        answer.constant("call", options.call.price);
        answer.constant("put", options.put.price);
        answer.constant("risk_neutral", options.risk_neutral);
    }
    if let Some(moves) = path.map(|moves| moves.to_uppercase().replace([',', ' '], "")) {
        let [rises, falls] = ['U', 'D'].map(|letter| moves.matches(letter).count());
        let is_path = rises + falls == moves.len() && moves.len() <= steps.min(MAX_MOVES);
        check(is_path, "path", &moves, "a path is a U or a D for each of up to 10,000 steps, as in UUD")?;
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
        let [spot, sigma, drift, rise, fall] = answer.all(["spot", "sigma", "drift", "up_factor", "down_factor"])?;
        let mut page = account::opening(&account.clone().unwrap_or_default());
        page.say(format!(
            "The price is {spot} now. Each step multiplies it by {rise} or {fall}: sigma is {sigma} and the drift {drift}."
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
        if let Some(path) = answer.if_asked("path")? {
            page.say(format!(
                "The path has probability {}, and ends at {}.",
                path.field("probability"),
                path.field("price")
            ));
        }
        if let Some(law) = answer.if_asked("law")? {
            page.feature(
                Grid::new(steps + 1)
                    .column("final price", law.field("price"))
                    .column("probability", law.field("probability"))
                    .ranked_by(law.field("probability")),
            );
        }
        show_paths(&mut page, answer, "price")?;
        Ok(page)
    }))
}
