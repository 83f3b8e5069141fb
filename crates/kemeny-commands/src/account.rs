//! What was read, as an answer gives it.

use kemeny_io::Account;
use kemeny_report::{Page, Value};

use crate::{Key, Shape};

pub(crate) const READ: Key = Key::new(
    "read",
    Shape::Record,
    "What was read: the `rows`, the `columns` of each role, any `encoding` but UTF-8, the `sheet`, what the `times` were, \
     what was `assumed`, and how many things of each kind were `left_out`",
);

pub(crate) fn record(account: &Account) -> Value {
    let texts = |texts: &[String]| Value::all(texts.to_vec());
    let columns = account.columns.iter().map(|(role, names)| (role.describe().0, texts(names)));
    let left_out = account.left_out.iter().map(|(omission, &count)| (omission.describe().0, count.into()));
    Value::record([
        ("rows", account.rows.into()),
        ("columns", Value::record(columns)),
        ("encoding", account.encoding.clone().into()),
        ("sheet", account.sheet.clone().into()),
        ("times", account.times.clone().into()),
        ("assumed", texts(&account.assumed)),
        ("left_out", Value::record(left_out)),
    ])
}

/// A page whose first paragraph is the account, if that has anything to say.
pub(crate) fn opening(account: &Account) -> Page {
    let mut page = Page::default();
    let sentences = account.sentences();
    if !sentences.is_empty() {
        page.say(sentences.join(" "));
        page.begin("");
    }
    page
}
