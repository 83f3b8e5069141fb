//! Finding the header, and columns by name.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::dates::{self, Order};
use crate::error::quoted;
use crate::table::{MAX_PREAMBLE, Row, Rows};
use crate::{Error, Result, label};

/// Which rows with only a first cell are notes, and not data.
#[derive(Default, Clone, Copy, PartialEq)]
pub(crate) enum Notes {
    /// Any such row that has several words.
    #[default]
    Any,
    /// Only rows that stop short or read as prose, since the first column holds data.
    Prose,
    /// No row, as in a frame.
    Never,
}

#[derive(Default)]
pub(crate) struct Header {
    /// 0 if there is no header.
    pub line: usize,
    pub names: Vec<String>,
    pub notes: Notes,
    /// The line of the last note that was passed over, or 0.
    last_note: AtomicUsize,
}

impl Header {
    pub fn of(row: &Row) -> Self {
        Self { names: row.cells().take(row.extent()).map(String::from).collect(), ..Self::absent(row.line + 1) }
    }

    /// The stand-in for data that has no header, and begins on this line.
    pub fn absent(first_line: usize) -> Self {
        Self { line: first_line.saturating_sub(1), ..Self::default() }
    }

    /// The first row that has the most of these names, if any row has one.
    pub fn with(head: &Rows, names: &[&str]) -> Option<Self> {
        let headers = head.iter().take(MAX_PREAMBLE).map(|row| Self::of(&row));
        let count = |header: &Self| names.iter().filter(|name| header.position(name).is_some()).count();
        let is_wide = head.iter().take(MAX_PREAMBLE).filter(|row| row.extent() > 1).count() > 2;
        headers
            .filter(|header| count(header) > 0 && (header.names.len() > 1 || !is_wide))
            .min_by_key(|header| std::cmp::Reverse(count(header)))
    }

    /// The first row that is about as full as those below it.
    pub fn first_full(head: &Rows) -> Self {
        let mut widths: Vec<usize> = head.iter().take(1000).map(|row| row.filled().count()).collect();
        widths.sort_unstable();
        let least = widths.get(widths.len() / 2).map_or(0, |&width| width.min(3));
        let corner = |row: &Row| usize::from(row.get(0).is_empty() && row.filled().count() > 1);
        head.iter()
            .find(|row| row.filled().count() + corner(row) >= least)
            .map(|row| Self::of(&row))
            .unwrap_or_default()
    }

    /// The column of this name as it is spelt, or else in any letter case and punctuation.
    pub fn position(&self, name: &str) -> Option<usize> {
        let loosely = || self.names.iter().position(|own| !own.is_empty() && label::name(own) == label::name(name));
        self.names.iter().position(|own| own == name).or_else(loosely)
    }

    pub fn find(&self, name: &str) -> Result<usize> {
        let column = self.position(name).ok_or_else(|| self.fault(format!("there is no column {}", quoted(name))))?;
        if self.names[column + 1..].contains(&self.names[column]) {
            return Err(Error::at(self.line, format!("two columns are called {}", quoted(name))));
        }
        Ok(column)
    }

    /// The column that an option names, or else one that has the option's own name.
    pub fn choose(&self, given: &Option<String>, usual: Option<&str>) -> Result<Option<usize>> {
        given
            .as_deref()
            .or(usual.filter(|name| self.position(name).is_some()))
            .filter(|name| !name.is_empty())
            .map(|name| self.find(name))
            .transpose()
    }

    pub fn fault(&self, message: String) -> Error {
        let names: Vec<String> = self.names.iter().take(12).map(|name| quoted(name)).collect();
        Error::at(
            self.line,
            format!(
                "{message}. The columns are {}{}",
                names.join(", "),
                if self.names.len() > 12 { ", …" } else { "" }
            ),
        )
    }

    /// Whether a row holds data: not a title, the header over again, or a note or total with little else in its row.
    #[inline(always)]
    pub fn is_data(&self, row: &Row, key: usize) -> Result<bool> {
        let width = self.names.len();
        if row.len() > width && width > 0 && row.line > self.line && row.extent() > width {
            let message = format!(
                "the row has {} cells, not {width}; put quotation marks round a cell that holds the separator",
                row.extent()
            );
            return Err(Error::new(message));
        }
        let is_header = width > 1
            && row.get(key).as_bytes().last() == self.names[key].as_bytes().last()
            && row.cells().zip(&self.names).all(|(cell, name)| cell == name);
        Ok(row.line > self.line && !is_header && !(width > 1 && row.get(key.max(1)).is_empty() && self.is_note(row)))
    }

    #[cold]
    fn is_note(&self, row: &Row) -> bool {
        let text = row.get(0);
        let is_alone = row.filled().count() == 1;
        let is_prose = || text.contains(": ") || text.ends_with('.') || text.split(' ').count() > 4;
        let is_time =
            || [Order::DayMonthYear, Order::MonthDayYear].iter().any(|&order| dates::spelt(text, order).is_some());
        let is_note = match self.notes {
            Notes::Any => is_alone && text.contains(' ') || label::is_total(text),
            Notes::Prose => {
                is_alone && text.contains(' ') && !text.contains('>') && (row.len() == 1 || is_prose()) && !is_time()
            }
            Notes::Never => false,
        };
        self.passes_over(row, is_note)
    }

    /// Returns `is_note`, and remembers the row if it is one.
    pub fn passes_over(&self, row: &Row, is_note: bool) -> bool {
        if is_note {
            self.last_note.fetch_max(row.line, Relaxed);
        }
        is_note
    }

    /// A notice of any rows that were passed over.
    pub fn notice(&self) -> Option<String> {
        let line = self.last_note.load(Relaxed);
        (line > 0).then(|| format!("passed over notes or totals among the rows, the last on line {line}"))
    }
}
