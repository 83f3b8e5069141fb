//! Finding the header, columns by name or number, and the rows that hold data.

use super::times::Times;
use crate::chain::counts_up;
use crate::error::{listed, quoted};
use crate::table::{MAX_PREAMBLE, Row, Rows, Table, looks_numeric};
use crate::{Account, Error, Omission, Result, Role, TableOptions, label, surroundings};

/// How many rows a table's usual width is told from.
const SAMPLE_ROWS: usize = 1000;

/// Which rows with only a first cell are notes, and not data.
#[derive(Default, Clone, Copy, PartialEq)]
enum Notes {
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
    /// The line before the data, which is 0 if nothing is above it.
    pub line: usize,
    /// There are none if rows may have any length.
    pub names: Vec<String>,
    /// Whether a row that repeats the names is the header over again, and not data.
    pub can_recur: bool,
    notes: Notes,
    /// The columns that were the index of a pandas frame.
    index: Vec<usize>,
    /// The first cells of the rows above.
    titles: Vec<String>,
}

impl Header {
    pub fn of(row: &Row) -> Self {
        let names: Vec<String> = row.cells().take(row.extent()).map(String::from).collect();
        let can_recur = names.len() > 1 && names.iter().any(|name| !name.is_empty() && !looks_numeric(name));
        Self { line: row.line, names, can_recur, ..Self::default() }
    }

    /// The stand-in for data that has no header, and begins on this line.
    pub fn absent(first_line: usize) -> Self {
        Self { line: first_line.saturating_sub(1), ..Self::default() }
    }

    /// The header of a table that should have these columns. Without one, the columns are called by their numbers.
    pub fn locate(table: &Table, head: &Rows, names: &[&str], options: &TableOptions) -> Result<Self> {
        let mut rows = head.iter();
        Ok(if table.is_typed() {
            let first = rows.next().map(|row| row.cells().map(String::from).collect());
            let index = table.index_columns()?;
            Self { line: 1, names: first.unwrap_or_default(), notes: Notes::Never, index, ..Self::default() }
        } else if options.no_header {
            let width = rows.map(|row| row.extent()).max().unwrap_or(0);
            Self { names: (1..=width).map(|number| number.to_string()).collect(), ..Self::default() }
        } else {
            // A number may stand for a column's place, and any row of data may hold it.
            let width = rows.take(SAMPLE_ROWS).map(|row| row.extent()).max().unwrap_or(0);
            let words: Vec<&str> =
                names.iter().copied().filter(|name| place(name).is_none_or(|at| at >= width)).collect();
            let mut header = Self::with(head, &words).unwrap_or_else(|| Self::first_full(head));
            header.titles = head.iter().take_while(|row| row.line < header.line).map(|row| row.get(0).into()).collect();
            header.name_row_numbers(head);
            header
        })
    }

    /// R's `write.table` numbers the rows, in a first column that the header leaves out.
    fn name_row_numbers(&mut self, head: &Rows) {
        let body: Vec<Row> = head.iter().filter(|row| row.line > self.line).take(SAMPLE_ROWS).collect();
        let are_longer = body.len() > 1 && body.iter().all(|row| row.extent() == self.names.len() + 1);
        if are_longer && counts_up(body.iter().map(|row| row.get(0))) {
            self.names.insert(0, String::new());
        }
    }

    /// The first row that has the most of these names, if any row has one.
    pub fn with(head: &Rows, names: &[&str]) -> Option<Self> {
        let headers = head.iter().take(MAX_PREAMBLE).map(|row| Self::of(&row));
        let count = |header: &Self| names.iter().filter(|name| header.named(name).is_some()).count();
        let is_wide = head.iter().take(MAX_PREAMBLE).filter(|row| row.extent() > 1).count() > 2;
        headers
            .filter(|header| count(header) > 0 && (header.names.len() > 1 || !is_wide))
            .min_by_key(|header| std::cmp::Reverse(count(header)))
    }

    /// The first row that is about as full as those below it.
    pub fn first_full(head: &Rows) -> Self {
        let mut widths: Vec<usize> = head.iter().take(SAMPLE_ROWS).map(|row| row.filled().count()).collect();
        widths.sort_unstable();
        let least = widths.get(widths.len() / 2).map_or(0, |&width| width.min(3));
        let corner = |row: &Row| usize::from(row.get(0).is_empty() && row.filled().count() > 1);
        head.iter()
            .find(|row| row.filled().count() + corner(row) >= least)
            .map(|row| Self::of(&row))
            .unwrap_or_default()
    }

    /// Says that the first column holds data, so that a row with nothing else may be data too.
    pub fn use_first_column(&mut self) {
        if self.notes == Notes::Any {
            self.notes = Notes::Prose;
        }
    }

    /// The column of this name as it is spelt, or else in any letter case and punctuation.
    pub fn named(&self, name: &str) -> Option<usize> {
        let loosely = || self.names.iter().position(|own| !own.is_empty() && label::name(own) == label::name(name));
        self.names.iter().position(|own| own == name).or_else(loosely)
    }

    /// The column of this name, or else of this number.
    pub fn find(&self, name: &str) -> Result<usize> {
        let Some(column) = self.named(name) else {
            let numbered = place(name).filter(|&column| column < self.names.len() || self.names.is_empty());
            return numbered.ok_or_else(|| self.fault(format!("there is no column {}", quoted(name))));
        };
        if self.names[column + 1..].contains(&self.names[column]) {
            return Err(Error::at(self.line, format!("two columns are called {}; give its number", quoted(name))));
        }
        Ok(column)
    }

    /// The column that an option names, or else one that has the usual name. An empty name chooses none.
    pub fn choose(&self, given: &Option<String>, usual: Option<&str>) -> Result<Option<usize>> {
        let name = given.as_deref().or(usual.filter(|name| self.named(name).is_some()));
        name.filter(|name| !name.is_empty()).map(|name| self.find(name)).transpose()
    }

    /// A column's name, or its number if it has none.
    pub fn name(&self, column: usize) -> String {
        self.names.get(column).filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| (column + 1).to_string())
    }

    /// Whether a column labels the rows, as those do that pandas and R add to a table.
    pub fn is_index(&self, column: usize) -> bool {
        let is_made_up = |name: &String| (name.is_empty() && column == 0) || name.starts_with("Unnamed: 0");
        self.index.contains(&column) || self.names.get(column).is_some_and(is_made_up)
    }

    pub fn fault(&self, message: String) -> Error {
        let error = Error::new(format!("{message}. The columns are {}", listed(&self.names)));
        if self.line > 0 { error.on_line(self.line) } else { error }
    }

    /// Enters these columns in an account, and all the others as unused.
    pub fn assign(&self, roles: &[(Role, usize)], account: &mut Account) {
        let mut is_used = vec![false; self.names.len()];
        for &(role, column) in roles {
            account.columns.entry(role).or_default().push(self.name(column));
            if let Some(is_used) = is_used.get_mut(column) {
                *is_used = true;
            }
        }
        for column in (0..self.names.len()).filter(|&column| !is_used[column]) {
            account.columns.entry(Role::Unused).or_default().push(self.name(column));
        }
    }

    /// Hands `read` each row that holds data, and enters all the rows in an account. `key` is a column that such a row
    /// seldom leaves empty. `read` may leave the row out after all, by returning why.
    #[inline(always)]
    pub fn read_rows<'a>(
        &self,
        rows: &'a Rows,
        key: usize,
        account: &mut Account,
        mut read: impl FnMut(Row<'a>) -> Result<Option<Omission>>,
    ) -> Result<()> {
        account.leave_out(Omission::Comment, rows.comments as u64);
        let mut above = None;
        for row in rows.iter().filter(|row| row.line != self.line || self.names.is_empty()) {
            let omission = match self.omission(&row, key) {
                Ok(None) => read(row),
                other => other,
            };
            match omission.map_err(|error| error.on_line(row.line))? {
                Some(Omission::RepeatedHeader) if above.is_some_and(|above| self.is_new_title(above)) => {
                    return Err(surroundings::second_table(row.line));
                }
                Some(omission) => account.leave_out(omission, 1),
                None => account.rows += 1,
            }
            above = Some(row);
        }
        Ok(())
    }

    /// The rows that hold data, as [`Self::read_rows`] finds them.
    pub fn body<'a>(&self, pieces: &'a [Rows], key: usize, account: &mut Account) -> Result<Vec<Row<'a>>> {
        let mut body = Vec::new();
        for rows in pieces {
            self.read_rows(rows, key, account, |row| {
                body.push(row);
                Ok(None)
            })?;
        }
        Ok(body)
    }

    /// Why a row holds no data, if it does not.
    #[inline(always)]
    fn omission(&self, row: &Row, key: usize) -> Result<Option<Omission>> {
        let width = self.names.len();
        if row.line <= self.line {
            return Ok(Some(Omission::Title));
        }
        if row.len() > width && width > 0 && row.extent() > width {
            return Err(Error::new(format!(
                "the row has {} cells, not {width}; put quotation marks round a cell that holds the separator",
                row.extent()
            )));
        }
        if self.can_recur
            && row.get(key).len() == self.names[key].len()
            && row.get(key).as_bytes().last() == self.names[key].as_bytes().last()
            && self.is_repeated_by(row)
        {
            return Ok(Some(Omission::RepeatedHeader));
        }
        Ok((width > 1 && row.get(key.max(1)).is_empty() && self.is_note(row)).then_some(Omission::Note))
    }

    /// Whether a row is a title other than the table's, as Patient 2 is for Patient 1.
    #[cold]
    fn is_new_title(&self, row: Row) -> bool {
        let text = row.get(0);
        let is_title = row.filled().count() == 1 && text.contains(' ') && !Times::is_date(text);
        let goes_on = ["page", "continued"].iter().any(|word| text.to_lowercase().contains(word));
        is_title && !goes_on && !self.titles.is_empty() && !self.titles.iter().any(|title| title == text)
    }

    fn is_repeated_by(&self, row: &Row) -> bool {
        row.cells().zip(&self.names).all(|(cell, name)| cell == name)
    }

    #[cold]
    fn is_note(&self, row: &Row) -> bool {
        let text = row.get(0);
        let is_lone_phrase = row.filled().count() == 1 && text.contains(' ') && !Times::is_date(text);
        let is_prose = || text.contains(": ") || text.ends_with('.') || text.split(' ').count() > 4;
        match self.notes {
            Notes::Any => is_lone_phrase || label::is_total(text),
            Notes::Prose => is_lone_phrase && !text.contains('>') && (row.len() == 1 || is_prose()),
            Notes::Never => false,
        }
    }
}

/// The column that a number from 1 stands for.
fn place(name: &str) -> Option<usize> {
    name.parse::<usize>().ok()?.checked_sub(1)
}
