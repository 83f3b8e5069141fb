//! Intervals for the figures of a fitted chain, from running a command on many chains that the data allow.

use std::sync::Arc;

use kemeny::fit::{Posterior, USUAL_LEVEL};
use kemeny::{Chain, Classes, Error, Figures, Number, Result, Share, Table, Unseen};
use kemeny_report::{Answer, Page, Value, percent};

use crate::fitted::{STEP, with_step};
use crate::options::check;
use crate::{Command, Context, Key, Options, Shape};

/// Intervals come unasked for a chain with up to this many transitions.
const UNASKED_TRANSITIONS: usize = 2000;
/// The laws of several closed classes get intervals up to this many figures in all.
const MOST_SHARES: usize = 10_000;

/// The keys that an answer gains if its chain was fitted.
pub(crate) const FITTED_KEYS: [Key; 2] = [
    STEP,
    Key::new(
        "intervals",
        Shape::Record,
        "For each key that holds figures, the `lower` and `upper` ends of their intervals, in the key's own shape",
    )
    .needs("a fitted chain, and `draws` other than 0"),
];

/// How the intervals of a fitted chain are found.
#[derive(Debug, Options)]
pub struct Uncertainty {
    /// For a fitted chain, the level of the intervals [default: as for a fit]
    pub level: Option<f64>,
    /// For a fitted chain, the posterior draws behind the intervals, or 0 for none [default: 999 if the chain is small]
    pub draws: Option<usize>,
}

/// Whether a transition that was never seen may lead out of a closed class.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ClosedClasses {
    MayOpen,
    /// For an answer that names its figures by the closed classes.
    StayClosed,
}

impl Uncertainty {
    pub(crate) fn is_asked(&self) -> bool {
        self.level.is_some() || self.draws.is_some()
    }

    /// The answer of `ask`, with `intervals` for the figures of the command `C` if the chain was fitted.
    pub(crate) fn around<C: Command>(
        &self,
        chain: &Chain,
        closed: ClosedClasses,
        context: &Context,
        ask: impl Fn(&Chain) -> Result<Answer> + Send + Sync + 'static,
    ) -> Result<Answer> {
        let level = self.level.unwrap_or(USUAL_LEVEL);
        check(level > 0.0 && level < 1.0, "level", level, "the level of an interval is between 0 and 1")?;
        let answer = with_step(ask(chain)?, chain);
        if self.draws == Some(0) || (chain.fitted().is_none() && !self.is_asked()) {
            return Ok(answer);
        }
        let Some(unseen) = chain.fitted().map(|fitted| fitted.unseen) else {
            return Err(Error::Invalid("intervals need a fitted chain, which a file keeps only as .json".into()));
        };
        let posterior =
            Posterior { level, draws: self.draws.unwrap_or(Posterior::usual_draws(level)), seed: context.seed };
        let classes = (closed == ClosedClasses::StayClosed).then(|| chain.classes()).transpose()?;
        let holds_classes = classes.as_ref().is_some_and(|classes| !classes.is_irreducible());
        let keys = keys_with_figures(C::keys(), &answer, chain)?;
        let draws = Draws { chain: chain.clone(), classes, posterior, keys, share: context.share.clone(), ask };
        if context.is_part() {
            draws.intervals()?;
            return Ok(answer);
        }

        let is_listed = self.is_asked() || chain.transition_count() <= UNASKED_TRANSITIONS;
        let explain = move |_: &Answer, page: &mut Page| {
            if !is_listed {
                page.say("For so large a chain, intervals come only with `draws=999`.");
                return Ok(());
            }
            let Posterior { draws, seed, .. } = posterior;
            page.say(format!("The intervals are at {}, from {draws} draws with seed {seed}.", percent(level)));
            page.say(match (unseen, holds_classes) {
                (Unseen::Impossible, _) => "They take transitions that were never seen to be impossible.",
                (_, true) => "They allow for transitions that were never seen, except out of a closed class.",
                (_, false) => "They allow for transitions that were never seen.",
            });
            Ok(())
        };
        Ok(answer.with("intervals", is_listed, move || draws.intervals(), explain))
    }
}

/// One question, to be asked of many variants of a fitted chain.
struct Draws<F> {
    chain: Chain,
    /// Classes that no variant may open.
    classes: Option<Classes>,
    posterior: Posterior,
    keys: Vec<&'static str>,
    share: Share,
    ask: F,
}

impl<F: Fn(&Chain) -> Result<Answer> + Sync> Draws<F> {
    /// The intervals by key. A worker that has made only its part of the draws has none.
    fn intervals(&self) -> Result<Value> {
        let variants = self.posterior.variants(&self.chain, self.classes.as_ref())?;
        let estimate = (self.ask)(&variants.get(0))?;
        let shapes: Vec<Value> = self.keys.iter().map(|key| estimate.get(key)).collect::<Result<_>>()?;
        let sizes: Vec<usize> = shapes.iter().map(|shape| numbers(shape).len()).collect();
        let figures = |variant: &Chain| figures_of(&(self.ask)(variant)?, &self.keys, &sizes);
        let spans = self.share.spans(variants.count(), |span| variants.figures(span, figures))?;
        if let Share::Part(_) = self.share {
            return Ok(Value::NULL);
        }
        let ends = variants.ends(&spans.into_iter().flatten().collect::<Vec<_>>())?;
        let mut lower = ends.lower.into_iter();
        let mut upper = ends.upper.into_iter();
        let Posterior { level, draws, seed } = self.posterior;
        let mut intervals = vec![("level", level.into()), ("draws", draws.into()), ("seed", seed.into())];
        for (&key, shape) in self.keys.iter().zip(&shapes) {
            let ends = [("lower", shaped(shape, &mut lower)), ("upper", shaped(shape, &mut upper))];
            intervals.push((key, Value::record(ends)));
        }
        Ok(Value::record(intervals))
    }
}

fn keys_with_figures(keys: Vec<Key>, answer: &Answer, chain: &Chain) -> Result<Vec<&'static str>> {
    let mut names = Vec::new();
    for key in keys {
        let is_too_large = key.shape == Shape::Laws && {
            let laws = chain.classes()?.closed().len();
            laws > 1 && laws * chain.size() > MOST_SHARES
        };
        if key.shape.holds_figures() && !is_too_large && answer.stored().any(|own| own == key.name) {
            names.push(key.name);
        }
    }
    Ok(names)
}

/// A variant's figures, as many for each key as the estimate has. They are undefined where its classes are so
/// different that the key does not apply, or has another shape.
fn figures_of(answer: &Answer, keys: &[&str], sizes: &[usize]) -> Result<Vec<Number>> {
    let mut figures = Vec::new();
    for (key, &size) in keys.iter().zip(sizes) {
        let own = match answer.get(key) {
            Err(Error::Invalid(_)) => Vec::new(),
            value => numbers(&value?),
        };
        figures.extend(if own.len() == size { own } else { vec![Number::Undefined; size] });
    }
    Ok(figures)
}

fn numbers(value: &Value) -> Vec<Number> {
    match value {
        Value::Number(number) => vec![number.clone()],
        Value::Count(count) => vec![(*count as f64).into()],
        Value::Series(numbers) => numbers.to_vec(),
        Value::Figures(figures) => figures.to_numbers(),
        Value::Table(table) => (0..table.rows().len()).flat_map(|row| table.row(row).to_numbers()).collect(),
        Value::List(list) => list.iter().flat_map(|item| numbers(&item)).collect(),
        Value::Record(fields) => fields.iter().flat_map(|(_, field)| numbers(field)).collect(),
        _ => Vec::new(),
    }
}

/// The inverse of [`numbers`].
fn shaped(shape: &Value, all: &mut impl Iterator<Item = Number>) -> Value {
    let mut take = |count: usize| -> Arc<[Number]> { all.take(count).collect() };
    match shape {
        Value::Figures(figures) => {
            let own = take(figures.len());
            Figures::new(figures.states(), move |state| own[state].clone()).into()
        }
        Value::Table(table) => {
            let columns = table.columns().clone();
            let own = take(table.rows().len() * columns.len());
            let row = move |row: usize| {
                let own = own.clone();
                let first = row * columns.len();
                Figures::new(&columns, move |column| own[first + column].clone())
            };
            Table::new(table.rows(), table.columns(), row).into()
        }
        Value::Series(series) => Value::Series(take(series.len())),
        Value::List(list) => Value::all(list.iter().map(|item| shaped(&item, all)).collect()),
        Value::Record(fields) => Value::record(fields.iter().map(|(key, field)| (key.clone(), shaped(field, all)))),
        Value::Count(_) => all.next().map(|count| Value::count(count.to_f64().round())).into(),
        Value::Number(_) => all.next().into(),
        _ => Value::NULL,
    }
}
