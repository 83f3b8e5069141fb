//! A chain's communicating classes, with their periods.

use kemeny::{Chain, Class, Classes, Result};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

use crate::inputs::ChainInput;
use crate::words::counted;
use crate::{Command, Context, Key, Options, Shape};

/// List the communicating classes, closed or transient, with their periods
#[derive(Debug, Options)]
pub struct Classify {
    /// The chain.
    #[option(group)]
    pub chain: ChainInput,
}

/// The keys that an overview has too.
pub(super) const STRUCTURE_KEYS: [Key; 4] = [
    Key::new("irreducible", Shape::Flag, "Whether every state leads to every other"),
    Key::new("ergodic", Shape::Flag, "Whether the chain is irreducible and has no period"),
    Key::new(
        "classes",
        Shape::List,
        "For each class, by first state: its `states`, whether it is `recurrent`, its `period`, and its `cyclic_classes` if it is periodic",
    ),
    Key::new("absorbing", Shape::States, "The states that are never left"),
];

impl Command for Classify {
    const NAME: &'static str = "classes";
    const EXAMPLE: &'static str = "classes examples/ratings.csv";
    const RESULT: &'static str = "Classes";
    type Output = Answer;

    fn keys() -> Vec<Key> {
        let order = Key::new(
            "canonical_order",
            Shape::States,
            "The closed classes, and then each transient class after those that it leads to",
        );
        [&STRUCTURE_KEYS[..], &[order]].concat()
    }

    fn run(self, context: &Context) -> kemeny_io::Result<Answer> {
        Ok(classes(&self.chain.read(context)?)?)
    }

    fn is_brief(&self) -> bool {
        self.chain.is_small()
    }
}

fn classes(chain: &Chain) -> Result<Answer> {
    let mut answer = Builder::new(chain.classes()?);
    add_structure(&mut answer, |classes| classes);
    answer.add("canonical_order", |classes| Ok(Value::states(classes.states(), classes.canonical_order())));
    let chain = chain.clone();
    answer.draw(move |_, _| Ok(pictures::of_chain(&chain, None)));
    Ok(answer.finish("Classes", |classes, _| {
        let mut page = Page::default();
        page.say(kind(classes));
        page.show(grid(classes));
        for class in classes.iter().filter(|class| class.period() > Some(1)).take(3) {
            let groups = class.cyclic_classes();
            let mut shown: Vec<String> = groups
                .into_iter()
                .take(9)
                .map(|group| format!("{{{}}}", Value::states(classes.states(), group)))
                .collect();
            if let Some(ninth) = shown.get_mut(8) {
                *ninth = "...".into();
            }
            page.begin(format!(
                "The class of '{}' moves in turn through {}.",
                classes.states().label(class.first()),
                shown.join(", ")
            ));
        }
        Ok(page)
    }))
}

pub(super) fn add_structure<T: Send + Sync + 'static>(answer: &mut Builder<T>, of: fn(&T) -> &Classes) {
    answer.add("irreducible", move |subject| Ok(of(subject).is_irreducible()));
    answer.add("ergodic", move |subject| Ok(of(subject).is_ergodic()));
    answer.add("classes", move |subject| Ok(by_class(of(subject), record)));
    answer.add("absorbing", move |subject| Ok(Value::states(of(subject).states(), of(subject).absorbing())));
}

fn by_class<V: Into<Value> + 'static>(classes: &Classes, value: fn(&Classes, Class) -> V) -> Value {
    let classes = classes.clone();
    Value::list(classes.count(), move |index| value(&classes, classes.get(index)))
}

fn members(classes: &Classes, class: Class) -> Value {
    Value::states(classes.states(), class.states().collect())
}

fn record(classes: &Classes, class: Class) -> Value {
    let cyclic = (class.period() > Some(1)).then(|| {
        let states = classes.states().clone();
        let groups = class.cyclic_classes();
        ("cyclic_classes", Value::list(groups.len(), move |phase| Value::states(&states, groups[phase].clone())))
    });
    let fields = [
        ("states", members(classes, class)),
        ("recurrent", class.is_recurrent().into()),
        ("period", class.period().into()),
    ];
    Value::record(fields.into_iter().chain(cyclic))
}

pub(super) fn grid(classes: &Classes) -> Grid {
    let kind = |_: &Classes, class: Class| match (class.is_recurrent(), class.size()) {
        (true, 1) => "absorbing",
        (true, _) => "closed",
        (false, _) => "transient",
    };
    Grid::new(classes.count())
        .column("class", by_class(classes, kind))
        .column("size", by_class(classes, |_, class| class.size()))
        .column("period", by_class(classes, |_, class| class.period()))
        .column("states", by_class(classes, members))
}

/// What kind of chain this is, in a sentence.
pub(super) fn kind(classes: &Classes) -> String {
    let closed = classes.closed().len();
    let absorbing = classes.absorbing();
    let transient = classes.states().len() - classes.closed().map(|class| class.size()).sum::<usize>();
    match (classes.is_irreducible(), classes.get(0).period()) {
        (true, Some(period @ 2..)) => format!(
            "The chain is irreducible with period {period}: every state leads to every other, but returns come only at \
             multiples of {period} steps, so it has long-run shares of time and no limit."
        ),
        (true, _) => {
            "The chain is ergodic: every state leads to every other, and from any start it settles into the same law."
                .into()
        }
        _ if transient == 0 => {
            format!("The chain falls into {closed} closed classes, and stays for ever in the one where it starts.")
        }
        _ if absorbing.len() == closed => format!(
            "The chain is absorbing: from its {} it ends for good in {}{}.",
            counted(transient, "transient state"),
            if closed == 1 { "" } else { "one of the " },
            classes.states().describe(&absorbing)
        ),
        _ => format!(
            "The chain is reducible: from its {} it ends for good in {}.",
            counted(transient, "transient state"),
            if closed == 1 { "its one closed class".into() } else { format!("one of {closed} closed classes") }
        ),
    }
}

/// Only the pictures, which a chain with dead ends has too.
pub fn drawing(chain: &Chain) -> Answer {
    let mut answer = Builder::new(chain.clone());
    answer.draw(|chain, _| Ok(pictures::of_chain(chain, None)));
    answer.finish("Chain", |chain, _| Ok(Page::saying(format!("{}.", counted(chain.size(), "state")))))
}
