//! Numbers as each country writes them.

use std::borrow::Cow;

use kemeny::{Digits, Entry, NumberFault};
use unicode_normalization::UnicodeNormalization;

use super::{Rows, map_pieces};
use crate::{Error, Result};

/// What stands before a number's decimals. The other mark may group its thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl std::str::FromStr for DecimalMark {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err(Error::new(format!("the decimal mark is point or comma, not '{name}'"))),
        }
    }
}

impl DecimalMark {
    pub(super) fn read(self, cell: &str) -> Option<f64> {
        f64::parse(&self.respell(cell)?).ok()
    }

    /// The cell with a decimal point and no groups, if it is a number under this mark.
    fn respell(self, cell: &str) -> Option<String> {
        let (decimal, group) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let cell: String = if cell.is_ascii() {
            cell.into()
        } else {
            cell.nfkc().collect::<String>().replace('−', "-").replace('⁄', "/")
        };
        let cell = without_currency(&cell);
        let is_group_mark = |letter: char| [group, ' ', '\'', '’'].contains(&letter);
        let digits_end = cell.find(|letter: char| !letter.is_ascii_digit() && letter != '-' && !is_group_mark(letter));
        let (whole, rest) = cell.split_at(digits_end.unwrap_or(cell.len()));
        let mut groups = whole.trim_end().trim_start_matches('-').split(is_group_mark);
        let first = groups.next()?;
        let leads_groups = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if rest.contains(group) || !groups.all(|later| leads_groups && later.len() == 3) {
            return None;
        }
        let plain = whole.replace(is_group_mark, "") + &rest.replace(decimal, ".");
        (f64::parse(&plain) != Err(NumberFault::Malformed)).then_some(plain)
    }
}

const CURRENCIES: [char; 12] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '₴', '₫', '₱'];

/// An amount without the one currency sign before or after it, as in `$5`, `-$5` and `5 €`.
fn without_currency(cell: &str) -> Cow<'_, str> {
    if let Some(amount) = cell.strip_prefix(CURRENCIES).or(cell.strip_suffix(CURRENCIES)) {
        return amount.trim().into();
    }
    match cell.strip_prefix('-').and_then(|rest| rest.strip_prefix(CURRENCIES)) {
        Some(amount) => format!("-{}", amount.trim()).into(),
        None => cell.into(),
    }
}

/// Whether a cell is a number under either mark, or what a program writes where a number failed.
pub(crate) fn looks_numeric(cell: &str) -> bool {
    const FAILURES: [&str; 9] = ["nan", "na", "n/a", "inf", "-inf", "infinity", "#n/a", "#div/0!", "#value!"];
    match cell.as_bytes().first() {
        None => false,
        Some(b'a'..=b'z' | b'A'..=b'Z' | b'#') => FAILURES.iter().any(|failure| cell.eq_ignore_ascii_case(failure)),
        _ => {
            f64::parse(cell).is_ok()
                || DecimalMark::Point.respell(cell).or_else(|| DecimalMark::Comma.respell(cell)).is_some()
        }
    }
}

/// Reads finite numbers as they stream past, with no more than the first rows to settle the decimal mark.
#[derive(Clone, Copy)]
pub(crate) struct LoneNumbers {
    mark: Option<DecimalMark>,
    /// Whether `1.234` may be a whole number.
    doubts_points: bool,
}

impl LoneNumbers {
    pub fn new(mark: Option<DecimalMark>) -> Self {
        Self { mark, doubts_points: false }
    }

    /// This reader with the decimal mark that these columns show, in a file's first rows below its header.
    pub fn learning(self, head: &Rows, header_line: usize, columns: &[usize]) -> Self {
        let mut evidence = Evidence::default();
        let separator = head.separator();
        for row in head.iter().filter(|row| row.line > header_line) {
            for &column in columns.iter() {
                evidence.weigh(row.get(column), row.line, separator);
            }
        }
        Self { mark: self.mark.or(evidence.mark()), doubts_points: separator == b';' }
    }

    #[inline]
    pub fn read(self, cell: &str) -> Result<f64> {
        let readings = match self.mark {
            Some(DecimalMark::Comma) => (DecimalMark::Comma.read(cell), None),
            None if self.doubts_points && cell.contains('.') => {
                (DecimalMark::Point.read(cell), DecimalMark::Comma.read(cell))
            }
            _ if let Ok(number) = f64::parse(cell) => return Ok(number),
            Some(DecimalMark::Point) => (DecimalMark::Point.read(cell), None),
            None => (DecimalMark::Point.read(cell), DecimalMark::Comma.read(cell)),
        };
        match readings {
            (Some(one), Some(other)) if one != other => Err(Error::new(two_readings(cell))),
            (one, other) => {
                one.or(other).ok_or_else(|| Error::new(format!("{} is not a number", crate::error::quoted(cell))))
            }
        }
    }

    /// One that counts a row, and so is not negative.
    #[inline]
    pub fn weight(self, cell: &str) -> Result<f64> {
        let weight = self.read(cell)?;
        if weight < 0.0 {
            Err(Error::new(format!("the weight {} is negative", crate::error::quoted(cell))))
        } else {
            Ok(weight)
        }
    }
}

fn two_readings(cell: &str) -> String {
    format!(
        "'{cell}' may have decimals or thousands, and the other numbers do not tell; use `decimal=point` or `decimal=comma`"
    )
}

/// Whether a cell is empty, or has the dash or dot that printed tables put for nothing.
#[inline]
pub(crate) fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "-" | "--" | "–" | "—" | ".")
}

/// Reads a table's numbers, and notes how finely they are written.
#[derive(Clone, Copy)]
pub(crate) struct Numerals {
    mark: DecimalMark,
    pub digits: Digits,
}

impl Numerals {
    pub fn new(mark: DecimalMark) -> Self {
        Self { mark, digits: Digits::default() }
    }

    /// Settles the decimal mark from the cells that hold numbers, unless it is `given`.
    pub fn settle(
        pieces: &[Rows],
        given: Option<DecimalMark>,
        holds_number: impl Fn(usize, usize) -> bool + Sync,
    ) -> Result<Self> {
        // Semicolons come from countries where 1.234 may be a whole number.
        let is_in_doubt = |rows: &Rows| rows.separator() == b';' || rows.may_have_commas();
        if given.is_some() || !pieces.iter().any(is_in_doubt) {
            return Ok(Self::new(given.unwrap_or(DecimalMark::Point)));
        }
        let evidence = map_pieces(pieces, |rows| {
            let mut evidence = Evidence::default();
            for row in rows.iter() {
                let cells = row.filled().filter(|&(column, _)| holds_number(row.line, column));
                cells.for_each(|(_, cell)| evidence.weigh(cell, row.line, rows.separator()));
            }
            Ok(evidence)
        })?;
        let has_comma = evidence.iter().any(|piece| piece.has_comma);
        let has_point = evidence.iter().any(|piece| piece.has_point);
        match evidence.into_iter().find_map(|piece| piece.doubtful) {
            Some((line, cell)) if has_comma == has_point => Err(Error::at(line, two_readings(&cell))),
            _ => Ok(Self::new(if has_comma { DecimalMark::Comma } else { DecimalMark::Point })),
        }
    }

    #[inline]
    pub fn read<E: Entry>(&mut self, cell: &str) -> std::result::Result<E, NumberFault> {
        if self.mark == DecimalMark::Point
            && let Ok(number) = E::parse(cell)
        {
            self.digits.note(cell);
            return Ok(number);
        }
        let plain = self.mark.respell(cell).map_or(Cow::from(cell), Cow::from);
        let number = E::parse(&plain)?;
        self.digits.note(&plain);
        Ok(number)
    }

    /// Reads a cell as [`Self::read`] does, as the entry of the transition between these states.
    #[inline]
    pub fn weight<E: Entry>(&mut self, cell: &str, line: usize, from: &str, to: &str) -> Result<E> {
        let fault = match self.read::<E>(cell) {
            Ok(weight) if weight >= E::ZERO => return Ok(weight),
            Ok(_) => "is negative".into(),
            Err(fault) => fault.to_string(),
        };
        let [cell, from, to] = [cell, from, to].map(crate::error::quoted);
        Err(Error::at(line, format!("the entry from {from} to {to}, {cell}, {fault}")))
    }
}

#[derive(Default)]
struct Evidence {
    has_point: bool,
    has_comma: bool,
    /// The first cell that has two readings, and its line.
    doubtful: Option<(usize, String)>,
}

impl Evidence {
    fn mark(&self) -> Option<DecimalMark> {
        (self.has_point != self.has_comma).then_some(if self.has_comma {
            DecimalMark::Comma
        } else {
            DecimalMark::Point
        })
    }

    fn weigh(&mut self, cell: &str, line: usize, separator: u8) {
        // Once a mark is proved, only the other one is news.
        let is_news = (cell.contains('.') && !self.has_point) || (cell.contains(',') && !self.has_comma);
        let may_be_grouped = || {
            let amount = cell.strip_suffix(CURRENCIES).map_or(cell, str::trim_end);
            amount.rfind(['.', ',']).is_some_and(|at| at + 4 == amount.len() && !amount.starts_with('0'))
        };
        if !is_news && (self.doubtful.is_some() || !may_be_grouped()) {
            return;
        }
        match (DecimalMark::Point.respell(cell), DecimalMark::Comma.respell(cell)) {
            (Some(_), None) => self.has_point = true,
            (None, Some(_)) => self.has_comma = true,
            (Some(one), Some(other)) if one != other && (separator == b';' || cell.contains(',')) => {
                self.doubtful.get_or_insert_with(|| (line, cell.into()));
            }
            _ => {}
        }
    }
}
