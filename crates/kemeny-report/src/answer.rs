//! A result as named values, each computed when first read.

use std::sync::{Arc, OnceLock};

use kemeny::{Accuracy, Error, Result};
use kemeny_plot::Picture;

use crate::value::percent;
use crate::{Page, Value};

type Compute = Box<dyn Fn() -> Result<Value> + Send + Sync>;
type Layout = Box<dyn Fn(&Answer) -> Result<Page> + Send + Sync>;

type Draw = Box<dyn Fn(&Answer) -> Result<Vec<Picture>> + Send + Sync>;

/// The answer to one command.
pub struct Answer {
    name: &'static str,
    /// How the figures are found, where `accuracy` does not say.
    pub(crate) method: &'static str,
    fields: Vec<Field>,
    layout: Layout,
    drawings: Vec<Draw>,
    spelling: fn(&str) -> String,
}

struct Field {
    key: &'static str,
    kind: Kind,
    compute: Compute,
    value: OnceLock<Value>,
}

#[derive(PartialEq)]
enum Kind {
    Listed,
    /// Given only when asked for by name, since it may be dear or may not exist.
    OnRequest,
    /// Not printed, but part of a result that is stored.
    Aside,
    /// Listed, and too large to keep.
    Large,
    /// Listed, and never kept, since it changes as other values are computed.
    Changing,
}

impl Answer {
    /// What kind of result this is.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The names of all values, including those that are computed only on request.
    pub fn keys(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.fields.iter().map(|field| field.key)
    }

    /// The names of the values that the command prints.
    pub fn listed(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.fields
            .iter()
            .filter(|field| matches!(field.kind, Kind::Listed | Kind::Large | Kind::Changing))
            .map(|field| field.key)
    }

    /// The names of the values that a stored result has: those that are printed, and those that are set aside.
    pub fn stored(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.fields.iter().filter(|field| field.kind != Kind::OnRequest).map(|field| field.key)
    }

    /// Whether a value may change as others are computed, as the bound of iteration does.
    pub fn may_change(&self, key: &str) -> bool {
        self.fields.iter().any(|field| field.kind == Kind::Changing && field.key == key)
    }

    /// Whether it depends on a seed.
    pub fn is_random(&self) -> bool {
        self.listed().any(|key| key == "seed" || key == "intervals")
    }

    /// The same answer, whose page writes the options that it mentions as `spelling` does.
    pub fn spelled(self, spelling: fn(&str) -> String) -> Self {
        Self { spelling, ..self }
    }

    /// One value.
    pub fn get(&self, key: &str) -> Result<Value> {
        let field = self.fields.iter().find(|field| field.key == key);
        let field = field.ok_or_else(|| Error::Invalid(format!("{} has no '{key}'", self.name)))?;
        if let Some(value) = field.value.get() {
            return Ok(value.clone());
        }
        let value = (field.compute)()?;
        Ok(if matches!(field.kind, Kind::Large | Kind::Changing) {
            value
        } else {
            field.value.get_or_init(|| value).clone()
        })
    }

    /// Several values.
    pub fn all<const N: usize>(&self, keys: [&str; N]) -> Result<[Value; N]> {
        let values = keys.map(|key| self.get(key));
        values.iter().try_for_each(|value| value.as_ref().map(drop).map_err(Error::clone))?;
        Ok(values.map(|value| value.unwrap_or(Value::NULL)))
    }

    /// Computes the values that the command prints.
    pub fn record(&self) -> Result<Value> {
        self.listed().map(|key| Ok((key, self.get(key)?))).collect::<Result<Vec<_>>>().map(Value::record)
    }

    /// Computes what a person is shown.
    pub fn page(&self) -> Result<Page> {
        let mut page = (self.layout)(self)?;
        if let Some(Value::Record(accuracy)) = self.if_asked("accuracy")?
            && let [_, (_, Value::Number(bound))] = &accuracy[..]
        {
            page.begin(format!(
                "Found by iteration, with a proved relative error of at most {:.1e}.",
                1.05 * bound.to_f64()
            ));
        }
        page.respell(self.spelling);
        Ok(page)
    }

    /// Draws what there is to show.
    pub fn pictures(&self) -> Result<Vec<Picture>> {
        Ok(self.drawings.iter().map(|draw| draw(self)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// The intervals of a key, if the chain was fitted.
    pub fn intervals(&self, key: &str) -> Result<Value> {
        Ok(self.if_asked("intervals")?.map_or(Value::NULL, |intervals| intervals.field(key)))
    }

    /// An interval as a remark within a sentence, or nothing if `ends` is null.
    pub fn remark_on(&self, ends: &Value) -> Result<String> {
        let range = Value::range(&ends.field("lower"), &ends.field("upper"));
        if range.is_null() {
            return Ok(String::new());
        }
        Ok(format!(" ({} interval {range})", percent(self.intervals("level")?.to_f64())))
    }

    /// The same answer with one more value, and whatever `show` then adds to its page.
    pub fn with(
        mut self,
        key: &'static str,
        is_asked: bool,
        compute: impl Fn() -> Result<Value> + Send + Sync + 'static,
        show: impl Fn(&Self, &mut Page) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let kind = if is_asked { Kind::Listed } else { Kind::OnRequest };
        self.fields.push(Field { key, kind, compute: Box::new(compute), value: OnceLock::new() });
        let layout = self.layout;
        Self {
            layout: Box::new(move |answer| layout(answer).and_then(|mut page| show(answer, &mut page).map(|()| page))),
            ..self
        }
    }

    /// One value, if the question called for it.
    pub fn if_asked(&self, key: &str) -> Result<Option<Value>> {
        self.listed().any(|listed| listed == key).then(|| self.get(key)).transpose()
    }
}

/// Gathers an answer's values from one of the core's results.
pub struct Builder<T> {
    subject: Arc<T>,
    method: &'static str,
    fields: Vec<Field>,
    drawings: Vec<Draw>,
}

impl<T: Send + Sync + 'static> Builder<T> {
    /// An answer with no values yet, about this result.
    pub fn new(subject: T) -> Self {
        let method = "A figure with a standard error is estimated from random draws. The others come from closed forms or the solver.";
        Self { subject: Arc::new(subject), method, fields: Vec::with_capacity(12), drawings: Vec::new() }
    }

    /// The result, to be shared with a value that is computed later.
    pub fn subject(&self) -> Arc<T> {
        self.subject.clone()
    }

    fn push<V: Into<Value>>(
        &mut self,
        key: &'static str,
        kind: Kind,
        compute: impl Fn(&T) -> Result<V> + Send + Sync + 'static,
    ) {
        let subject = self.subject();
        self.fields.push(Field {
            key,
            kind,
            compute: Box::new(move || compute(&subject).map(Into::into)),
            value: OnceLock::new(),
        });
    }

    /// A value that the command prints.
    pub fn add<V: Into<Value>>(
        &mut self,
        key: &'static str,
        compute: impl Fn(&T) -> Result<V> + Send + Sync + 'static,
    ) {
        self.push(key, Kind::Listed, compute);
    }

    /// A value that is known already.
    pub fn constant(&mut self, key: &'static str, value: impl Into<Value>) {
        let value = value.into();
        self.add(key, move |_| Ok(value.clone()));
    }

    /// A value that is listed only if `is_asked`.
    pub fn offer<V: Into<Value>>(
        &mut self,
        key: &'static str,
        is_asked: bool,
        compute: impl Fn(&T) -> Result<V> + Send + Sync + 'static,
    ) {
        self.push(key, if is_asked { Kind::Listed } else { Kind::OnRequest }, compute);
    }

    /// A value that is not printed, though it is cheap and certain to exist.
    pub fn aside<V: Into<Value>>(
        &mut self,
        key: &'static str,
        compute: impl Fn(&T) -> Result<V> + Send + Sync + 'static,
    ) {
        self.push(key, Kind::Aside, compute);
    }

    /// Says how the figures are found.
    pub fn explain(&mut self, method: &'static str) {
        self.method = method;
    }

    /// Adds pictures.
    pub fn draw<P: IntoIterator<Item = Picture>>(
        &mut self,
        draw: impl Fn(&T, &Answer) -> Result<P> + Send + Sync + 'static,
    ) {
        let subject = self.subject();
        self.drawings.push(Box::new(move |answer| Ok(draw(&subject, answer)?.into_iter().collect())));
    }

    /// A value that is too large to keep.
    pub fn unkept(&mut self, key: &'static str, compute: impl Fn(&T) -> Result<Value> + Send + Sync + 'static) {
        self.push(key, Kind::Large, compute);
    }

    /// Must come after the values that it speaks for.
    pub fn accuracy(&mut self, accuracy: impl Fn(&T) -> Result<Accuracy> + Send + Sync + 'static) {
        self.push("accuracy", Kind::Changing, accuracy);
    }

    /// The answer, of the kind that `name` says. `layout` makes its page.
    pub fn finish(
        self,
        name: &'static str,
        layout: impl Fn(&T, &Answer) -> Result<Page> + Send + Sync + 'static,
    ) -> Answer {
        let Self { subject, method, fields, drawings } = self;
        Answer {
            name,
            method,
            fields,
            drawings,
            spelling: str::to_owned,
            layout: Box::new(move |answer| layout(&subject, answer)),
        }
    }
}

impl std::fmt::Debug for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct(self.name).field("keys", &self.keys().collect::<Vec<_>>()).finish_non_exhaustive()
    }
}

impl<T> std::fmt::Debug for Builder<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Builder").finish_non_exhaustive()
    }
}
