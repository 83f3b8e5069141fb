//! Finding the header, and columns by name.

use crate::error::quoted;
use crate::table::{Row, Rows};
use crate::{Error, Result, label};

/// Titles and notes above a table take fewer rows than this.
const MAX_PREAMBLE: usize = 50;

#[derive(Default)]
pub(crate) struct Header {
    /// 0 if there is no header.
    pub line: usize,
    pub names: Vec<String>,
}

impl Header {
    pub fn of(row: &Row) -> Self {
        Self { line: row.line, names: row.cells().take(row.extent()).map(String::from).collect() }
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
        head.iter().find(|row| row.filled().count() >= least).map(|row| Self::of(&row)).unwrap_or_default()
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
    #[inline]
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
        let is_note = || row.filled().count() == 1 && row.get(0).contains(' ') || label::is_total(row.get(0));
        Ok(row.line > self.line && !is_header && !(width > 1 && row.get(key.max(1)).is_empty() && is_note()))
    }
}
