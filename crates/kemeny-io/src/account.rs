//! What was read from some data, what was assumed, and what was left out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{listed, quoted};

/// What a column was taken to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs, reason = "`describe` says what each is")]
pub enum Role {
    State,
    Path,
    From,
    To,
    Price,
    Id,
    Time,
    Group,
    Weight,
    Converted,
    Lost,
    Unused,
}

impl Role {
    /// Its name as a key, and in a sentence.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::State => ("state", "states"),
            Self::Path => ("path", "journeys"),
            Self::From => ("from", "the states left"),
            Self::To => ("to", "the states entered"),
            Self::Price => ("price", "prices"),
            Self::Id => ("id", "ids"),
            Self::Time => ("time", "times"),
            Self::Group => ("group", "groups"),
            Self::Weight => ("weight", "weights"),
            Self::Converted => ("converted", "conversions"),
            Self::Lost => ("lost", "losses"),
            Self::Unused => ("unused", "nothing"),
        }
    }
}

/// A kind of thing that was not counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs, reason = "`describe` says what each is")]
pub enum Omission {
    Title,
    Comment,
    RepeatedHeader,
    Note,
    EmptyRecord,
    RepeatedRecord,
    MissingState,
    MissingTransition,
    Gap,
    ChangeOfGroup,
}

impl Omission {
    /// Its name as a key, and in a sentence for one and for several.
    pub fn describe(self) -> (&'static str, [&'static str; 2]) {
        match self {
            Self::Title => ("titles", ["line above the table", "lines above the table"]),
            Self::Comment => ("comments", ["comment", "comments"]),
            Self::RepeatedHeader => ("repeated_headers", ["repeat of the header", "repeats of the header"]),
            Self::Note => ("notes", ["row of notes or totals", "rows of notes or totals"]),
            Self::EmptyRecord => ("empty_records", ["row with no record", "rows with no record"]),
            Self::RepeatedRecord => ("repeated_records", ["repeat of a record", "repeats of a record"]),
            Self::MissingState => ("missing_states", ["missing state", "missing states"]),
            Self::MissingTransition => {
                ("missing_transitions", ["count from or to a missing state", "counts from or to a missing state"])
            }
            Self::Gap => ("gaps", ["gap that is not one step", "gaps that are not one step"]),
            Self::ChangeOfGroup => {
                ("changes_of_group", ["step from one group to another", "steps from one group to another"])
            }
        }
    }

    fn counted(self, count: u64) -> String {
        format!("{count} {}", self.describe().1[usize::from(count != 1)])
    }
}

/// What was read from some data, what was assumed, and what was left out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    /// How many rows or lines were read as data.
    pub rows: u64,
    /// The names of the columns that had each role. A column without a name has its number, from 1.
    pub columns: BTreeMap<Role, Vec<String>>,
    /// The encoding of the text, unless it was UTF-8.
    pub encoding: Option<String>,
    /// The sheet, if the data was in a workbook.
    pub sheet: Option<String>,
    /// What the times were read as, such as `dates with the day first`.
    pub times: Option<String>,
    /// How many things of each kind were left out.
    pub left_out: BTreeMap<Omission, u64>,
    /// Whatever else was assumed, as sentences.
    pub assumed: Vec<String>,
}

impl Account {
    pub(crate) fn leave_out(&mut self, omission: Omission, count: u64) {
        if count > 0 {
            *self.left_out.entry(omission).or_default() += count;
        }
    }

    pub(crate) fn assume(&mut self, sentence: String) {
        if !self.assumed.contains(&sentence) {
            self.assumed.push(sentence);
        }
    }

    /// Adds the account of other data.
    pub fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        for (&role, names) in &other.columns {
            let known = self.columns.entry(role).or_default();
            let is_known: foldhash::HashSet<String> = known.iter().cloned().collect();
            known.extend(names.iter().filter(|&name| !is_known.contains(name)).cloned());
        }
        for (ours, theirs) in
            [(&mut self.encoding, &other.encoding), (&mut self.sheet, &other.sheet), (&mut self.times, &other.times)]
        {
            match (ours.as_mut(), theirs) {
                (Some(ours), Some(theirs)) if !ours.split(", ").any(|known| known == theirs) => {
                    ours.extend([", ", theirs]);
                }
                (None, _) => ours.clone_from(theirs),
                _ => {}
            }
        }
        for (&omission, &count) in &other.left_out {
            self.leave_out(omission, count);
        }
        for sentence in &other.assumed {
            self.assume(sentence.clone());
        }
    }

    /// The whole account in plain sentences. There are none for plain sequences that were read whole.
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if self.rows > 0 {
            sentences.push(self.what_was_read());
        }
        if let Some(times) = &self.times {
            sentences.push(format!("The times are {times}."));
        }
        if let Some(unused) = self.columns.get(&Role::Unused) {
            sentences.push(format!("Not used: {}.", listed(unused)));
        }
        sentences.extend(self.assumed.iter().cloned());
        if !self.left_out.is_empty() {
            let each: Vec<String> = self.left_out.iter().map(|(omission, &count)| omission.counted(count)).collect();
            sentences.push(format!("Left out: {}.", each.join(", ")));
        }
        sentences
    }

    fn what_was_read(&self) -> String {
        let mut sentence = format!("Read {} row{}", self.rows, if self.rows == 1 { "" } else { "s" });
        if let Some(sheet) = &self.sheet {
            sentence += &format!(" of the sheet {}", quoted(sheet));
        }
        if let Some(encoding) = &self.encoding {
            sentence += &format!(" in the encoding {encoding}");
        }
        let used = self.columns.iter().filter(|&(&role, _)| role != Role::Unused);
        let mut roles: Vec<String> =
            used.map(|(role, names)| format!("{} from {}", role.describe().1, columns(names))).collect();
        if let Some(last) = roles.pop() {
            let joint = if roles.is_empty() { "" } else { " and " };
            sentence += &format!(", with {}{joint}{last}", roles.join(", "));
        }
        sentence + "."
    }

    /// A notice of each thing that was left out although it may have been meant as data.
    pub fn notices(&self) -> Vec<String> {
        let notice = |(&omission, &count): (&Omission, &u64)| {
            let remark = match omission {
                Omission::Title | Omission::Comment | Omission::RepeatedHeader | Omission::EmptyRecord => return None,
                Omission::MissingState => "; no step crosses a missing state",
                Omission::Gap => "; no step crosses such a gap, unless `step=any` is given",
                _ => "",
            };
            Some(format!("left out {}{remark}", omission.counted(count)))
        };
        self.left_out.iter().filter_map(notice).collect()
    }
}

fn columns(names: &[String]) -> String {
    match names {
        [first, _, _, _, _, _, .., last] => {
            format!("the {} columns {} to {}", names.len(), quoted(first), quoted(last))
        }
        _ => listed(names),
    }
}
