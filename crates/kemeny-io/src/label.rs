//! The spellings of a label.

use std::borrow::Cow;

use kemeny::{Entry, States};
use unicode_normalization::UnicodeNormalization;

/// A label as a CSV cell. One that a spreadsheet would run as a formula, or that reads as a comment, gets an
/// apostrophe, which reading takes off.
pub fn spreadsheet_text(label: &str) -> Cow<'_, str> {
    if needs_guard(label) { format!("'{label}").into() } else { label.into() }
}

fn needs_guard(label: &str) -> bool {
    let bare = label.trim_start_matches('\'');
    let is_formula = bare.starts_with(['=', '+', '-', '@', '\t', '\r']) && bare.len() > 1 && f64::parse(bare).is_err();
    is_formula || is_comment(bare)
}

/// Whether a row that begins with this cell is a comment or a code fence.
pub(crate) fn is_comment(cell: &str) -> bool {
    let rests = ["#", "%", "//"].map(|mark| cell.strip_prefix(mark).unwrap_or(""));
    rests.iter().any(|rest| rest.starts_with([' ', '#', '%', '-'])) || cell.starts_with("```")
}

/// The label that a cell stands for: accents composed, and `3.0` as `3`, which is how a column with gaps saves it.
pub(crate) fn of_cell(cell: &str) -> Cow<'_, str> {
    let cell = cell.strip_prefix('\'').filter(|guarded| needs_guard(guarded)).unwrap_or(cell);
    match cell.strip_suffix(".0") {
        Some(whole) if States::plain_number(whole.trim_start_matches('-')).is_some() => whole.into(),
        _ if cell.is_ascii() => cell.into(),
        _ => cell.nfc().collect::<String>().into(),
    }
}

/// What is left of a label without the slips of typing: letter case, wide letters and a final stop.
pub(crate) fn folded(label: &str) -> String {
    label.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}

/// What is left of a column's name: its letters and digits, in lower case.
pub(crate) fn name(cell: &str) -> String {
    folded(cell).replace(|letter: char| !letter.is_alphanumeric(), "")
}

/// The pattern of a label: `A` for a run of capitals, `a` for other letters and `0` for digits, with its other marks.
pub(crate) fn shape(label: &str) -> String {
    let class = |letter: char| match letter {
        _ if letter.is_uppercase() => 'A',
        _ if letter.is_alphabetic() => 'a',
        _ if letter.is_numeric() => '0',
        _ => letter,
    };
    let mut classes: Vec<char> = label.chars().map(class).collect();
    classes.dedup();
    classes.into_iter().collect()
}

pub(crate) fn is_total(cell: &str) -> bool {
    const NAMES: &str = "total totals sum all grandtotal rowtotal columntotal rowsum columnsum σ \
        gesamt insgesamt gesamtergebnis summe totaal eindtotaal totale somme suma totalgeneral totalgénéral \
        итого всего общийитог 合計 総計 合计 总计 합계";
    if cell.len() >= 20 || cell.ends_with(|letter: char| letter.is_ascii_digit()) {
        return false;
    }
    let name = name(cell);
    NAMES.split(' ').any(|total| total == name)
}

/// Short labels are no words, since those of genotypes and ratings differ in letter case alone.
pub(crate) fn is_word(label: &str) -> bool {
    label.chars().filter(|letter| letter.is_alphabetic()).count() > 2
}

/// A notice with a capital and a full stop.
pub(crate) fn as_sentence(notice: &str) -> String {
    let mut letters = notice.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

pub(crate) fn slip(slip: &str, name: &str) -> crate::Error {
    let [slip, name] = [slip, name].map(crate::error::quoted);
    crate::Error::new(format!(
        "{slip} looks like a slip for {name}; spell them alike, or use `distinct_labels` if they are two states"
    ))
}
