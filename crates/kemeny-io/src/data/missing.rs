//! The cells that stand for no state, and the codes that may.

use std::collections::BTreeSet;

use kemeny::Labels;
use serde::{Deserialize, Serialize};

use crate::error::quoted;
use crate::{Error, Result, label};

/// What R and pandas write for a missing value.
pub(super) const USUAL: [&str; 5] = ["NA", "NaN", "nan", "<NA>", "NaT"];
/// What a spreadsheet shows where a formula has no value.
const FAILURES: [&str; 7] = ["#N/A", "#VALUE!", "#DIV/0!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];
/// Words that are more often a missing value than a state.
const LIKELY: [&str; 4] = ["N/A", "NULL", "\\N", "(blank)"];
/// Marks that may be a missing value, but only among labels that are no marks.
const MARKS: [&str; 4] = ["?", ".", "-", "--"];
/// Among more labels than this, as among the words of a text, a mark does not stand out.
const FEW_LABELS: usize = 30;

/// Which cells stand for no state.
#[derive(Debug, Clone)]
pub(super) struct Missing {
    names: Vec<String>,
    /// The names that are numbers, which any spelling of them matches.
    numbers: Vec<f64>,
    /// Whether the user has said which cells are missing, so that no other is in doubt.
    is_given: bool,
}

impl Missing {
    /// Without a list that is given, the `usual` names are missing. With one that is not empty, all of them but `NA` still
    /// are, since they stand for a float's NaN and its kin.
    pub fn new(given: &Option<Vec<String>>, usual: &[&str]) -> Self {
        let mut names = given.clone().unwrap_or_default();
        if given.is_none() || names.iter().any(|name| !name.is_empty()) {
            names.extend(usual.iter().filter(|&&name| given.is_none() || name != "NA").map(|&name| name.into()));
        }
        let numbers = names.iter().filter_map(|name| number(name)).collect();
        Self { names, numbers, is_given: given.is_some() }
    }

    pub fn has_numbers(&self) -> bool {
        !self.numbers.is_empty()
    }

    #[inline]
    pub fn has_number(&self, value: f64) -> bool {
        self.numbers.contains(&value)
    }

    #[inline]
    pub fn has(&self, cell: &str) -> bool {
        cell.is_empty()
            || self.names.iter().any(|name| name == cell)
            || (cell.starts_with('#') && FAILURES.contains(&cell))
            || (self.has_numbers() && number(cell).is_some_and(|value| self.has_number(value)))
            || (!cell.is_ascii() && self.names.iter().any(|name| *name == label::of_cell(cell)))
    }

    /// Whether an id is what programs write for a missing one. It never is if the user says that nothing is missing.
    pub fn may_be_id(&self, id: &str) -> bool {
        let is_mark = || USUAL.contains(&id) || id == "None" || id == FAILURES[0] || is_likely(id);
        id.len() < 8 && self.names.iter().any(|name| !name.is_empty()) && is_mark()
    }

    /// Fails if a label stands out as a code for a missing value.
    pub fn check_labels(&self, labels: &Labels) -> Result<()> {
        if self.is_given {
            return Ok(());
        }
        let mut spread = Spread::default();
        let mut words = Vec::new();
        for label in labels.iter().filter(|label| !label.starts_with('(') || is_likely(label)) {
            match number(label) {
                Some(value) => spread.note(value),
                None => words.push(label),
            }
        }
        let stands_out = |&word: &&str| {
            let mut others = words.iter().filter(|&&other| other != word);
            if word == "None" {
                labels.len() > 2 && !others.any(|other| other.starts_with(char::is_uppercase) && other.len() > 3)
            } else if MARKS.contains(&word) {
                (3..=FEW_LABELS).contains(&labels.len()) && others.all(|other| other.contains(char::is_alphanumeric))
            } else {
                is_likely(word) || USUAL.contains(&word)
            }
        };
        if let Some(word) = words.iter().copied().find(stands_out) {
            return Err(self.doubt(word));
        }
        self.check_numbers(&spread)
    }

    /// Fails if a number stands out as such a code.
    pub fn check_numbers(&self, spread: &Spread) -> Result<()> {
        match spread.code().filter(|_| !self.is_given) {
            Some(code) => Err(self.doubt(&code.to_string())),
            None => Ok(()),
        }
    }

    fn doubt(&self, code: &str) -> Error {
        let kept = self.names.first().map_or("", String::as_str);
        let both = if kept.is_empty() { code.into() } else { format!("{kept},{code}") };
        Error::new(format!(
            "{} may be a code for a missing value; give `missing={both}` if it is, or `missing={kept}` if it is a real one",
            quoted(code)
        ))
    }
}

fn is_likely(word: &str) -> bool {
    LIKELY.iter().any(|likely| likely.eq_ignore_ascii_case(word)) || is_foreign_failure(word)
}

/// Whether a word is like a spreadsheet's error in another language, such as `#NV`, `#N/D` or `#WERT!`.
fn is_foreign_failure(word: &str) -> bool {
    let has_marks = word == "#NV" || word.contains('/') || word.ends_with(['!', '?']);
    word.starts_with('#') && has_marks && !word.contains(char::is_lowercase)
}

fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().filter(|value: &f64| value.is_finite())
}

/// How far some numbers range, apart from those that are all nines, as codes for a missing value are.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Spread {
    ordinary: Option<[f64; 2]>,
    /// In hundredths.
    nines: BTreeSet<i64>,
}

impl Spread {
    #[inline]
    pub fn note(&mut self, value: f64) {
        if value == -9.0 || (!(-99.0 < value && value < 999.0) && is_nines(value)) {
            self.nines.insert((100.0 * value).round() as i64);
        } else {
            self.widen([value; 2]);
        }
    }

    #[inline]
    fn widen(&mut self, [least, most]: [f64; 2]) {
        let range = self.ordinary.get_or_insert([least, most]);
        *range = [range[0].min(least), range[1].max(most)];
    }

    pub fn merge(&mut self, other: &Self) {
        if let Some(range) = other.ordinary {
            self.widen(range);
        }
        self.nines.extend(&other.nines);
    }

    /// One of the nines that is the only kind of negative number, or is further from the others than they range.
    fn code(&self) -> Option<f64> {
        let stands_out = |&code: &f64| {
            self.ordinary.is_none_or(|[least, most]| {
                (code < 0.0 && least >= 0.0) || (least - code).max(code - most) > (most - least).max(code.abs() / 2.0)
            })
        };
        self.nines.iter().map(|&hundredths| hundredths as f64 / 100.0).find(stands_out)
    }
}

/// Whether a number is like 999, -9999 or -99.99.
#[inline]
fn is_nines(value: f64) -> bool {
    let next = value.abs().trunc() + 1.0;
    [1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9].contains(&next)
        && [1.0, 0.1, 0.01].iter().any(|last| (next - last - value.abs()).abs() < 1e-4)
}
