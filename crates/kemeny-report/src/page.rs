//! An answer laid out for a person, apart from any medium.

use kemeny::{Result, States, Table};

use crate::{Answer, Value};

/// Sentences and tables, in order.
#[derive(Debug, Default)]
pub struct Page {
    parts: Vec<Part>,
    /// The part that `--csv` prints.
    main: Option<usize>,
    /// What the tables show, for a report, in which they come later.
    pub highlights: Vec<String>,
    is_confirmation: bool,
}

/// One piece of a page.
#[derive(Debug)]
pub enum Part {
    /// Plain sentences.
    Paragraph(String),
    /// A table.
    Grid(Grid),
}

impl Page {
    /// A page that begins with this sentence.
    pub fn saying(sentence: impl AsRef<str>) -> Self {
        let mut page = Self::default();
        page.say(sentence);
        page
    }

    /// A page that only confirms work whose result is a file.
    pub fn confirming(sentence: impl AsRef<str>) -> Self {
        Self { is_confirmation: true, ..Self::saying(sentence) }
    }

    /// Whether it is such a page, which is shown as it is where a table was wanted.
    pub fn is_confirmation(&self) -> bool {
        self.is_confirmation
    }

    /// The pieces in order.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The table that matters most, for a spreadsheet: the ends of its intervals are numbers, in its last columns.
    pub fn main_grid(mut self) -> Option<Grid> {
        let Part::Grid(mut grid) = self.parts.swap_remove(self.main?) else { return None };
        grid.columns.retain(|column| !column.is_range);
        grid.columns.append(&mut grid.interval_ends);
        Some(grid)
    }

    pub(crate) fn respell(&mut self, spelling: fn(&str) -> String) {
        for part in &mut self.parts {
            if let Part::Paragraph(text) = part {
                *text = spelling(text);
            }
        }
    }

    /// Adds a sentence to the paragraph under way.
    pub fn say(&mut self, sentence: impl AsRef<str>) {
        match self.parts.last_mut() {
            Some(Part::Paragraph(text)) => text.extend([if text.is_empty() { "" } else { " " }, sentence.as_ref()]),
            _ => self.begin(sentence),
        }
    }

    /// Begins a paragraph.
    pub fn begin(&mut self, sentence: impl AsRef<str>) {
        self.parts.push(Part::Paragraph(sentence.as_ref().into()));
    }

    /// Adds a table. The first is the main one.
    pub fn show(&mut self, grid: Grid) {
        self.main.get_or_insert(self.parts.len());
        self.parts.push(Part::Grid(grid));
    }

    /// Adds a table as the main one.
    pub fn feature(&mut self, grid: Grid) {
        self.main = None;
        self.show(grid);
    }
}

/// A table whose rows are made as they are read.
#[derive(Debug)]
pub struct Grid {
    /// For each row, the index that its cells are made from.
    indices: Indices,
    columns: Vec<Column>,
    /// These take the place of the ranges in a spreadsheet.
    interval_ends: Vec<Column>,
    /// When the table is cut, the rows that are kept are those where this is largest.
    rank: Option<Value>,
}

/// One column, or one for each of a table's.
#[derive(Debug)]
struct Column {
    headings: Vec<String>,
    values: Value,
    /// Whether it shows an interval as text.
    is_range: bool,
}

#[derive(Debug)]
enum Indices {
    All(usize),
    Some(Vec<usize>),
}

impl Grid {
    /// A table with so many rows, and no columns yet.
    pub fn new(rows: usize) -> Self {
        Self { indices: Indices::All(rows), columns: Vec::new(), interval_ends: Vec::new(), rank: None }
    }

    /// A row for each state, beginning with its label.
    pub fn by_state(heading: &str, states: &States) -> Self {
        let labels = states.clone();
        Self::new(states.len())
            .column(heading, Value::list(states.len(), move |state| Value::State(labels.clone(), state)))
    }

    /// A row for each of 0, 1, …, with the series' value there.
    pub fn of_series(heading: &str, name: &str, series: Value) -> Self {
        let rows = if let Value::Series(numbers) = &series { numbers.len() } else { 0 };
        Self::new(rows).column(heading, Value::list(rows, |index| index)).column(name, series)
    }

    /// Adds a column, from a value that has a part for each row.
    pub fn column(mut self, heading: &str, values: impl Into<Value>) -> Self {
        self.columns.push(Column { headings: vec![heading.into()], values: values.into(), is_range: false });
        self
    }

    /// Adds the intervals of the column or table that was added last, unless `ends` is null.
    pub fn intervals(mut self, ends: Value) -> Self {
        let lower = ends.field("lower");
        let upper = ends.field("upper");
        let Some(last) = self.columns.pop_if(|_| !lower.is_null()) else { return self };
        for (name, values) in [("lower", &lower), ("upper", &upper)] {
            let headings = last.headings.iter().map(|heading| format!("{heading} {name}")).collect();
            self.interval_ends.push(Column { headings, values: values.clone(), is_range: false });
        }
        let is_table = matches!(last.values, Value::Table(_));
        for (at, heading) in last.headings.into_iter().enumerate() {
            let cell =
                move |values: &Value, row: usize| if is_table { values.part(row).part(at) } else { values.part(row) };
            let values = last.values.clone();
            let lower = lower.clone();
            let upper = upper.clone();
            self = self.column(&heading, Value::list(usize::MAX, move |row| cell(&values, row)));
            let ranges = Value::list(usize::MAX, move |row| Value::range(&cell(&lower, row), &cell(&upper, row)));
            self.columns.push(Column { headings: vec!["interval".into()], values: ranges, is_range: true });
        }
        self
    }

    /// Adds a column for one of an answer's values and its intervals, if the question called for it.
    pub fn key(self, heading: &str, answer: &Answer, key: &str) -> Result<Self> {
        Ok(match answer.if_asked(key)? {
            Some(values) => self.column(heading, values).intervals(answer.intervals(key)?),
            None => self,
        })
    }

    /// Adds a column for each of these fields, from a value that has a record for each row.
    pub fn fields(self, records: &Value, names: &[&'static str]) -> Self {
        names.iter().fold(self, |grid, &name| {
            let records = records.clone();
            grid.column(&name.replace('_', " "), Value::list(usize::MAX, move |row| records.part(row).field(name)))
        })
    }

    /// Adds a column if there are values for it.
    pub fn column_if(self, heading: &str, values: Option<impl Into<Value>>) -> Self {
        values.into_iter().fold(self, |grid, values| grid.column(heading, values))
    }

    /// Adds a column for each of a table's, headed by its label after `prefix`.
    pub fn columns(mut self, prefix: &str, table: Table) -> Self {
        let headings = table.columns().labels().map(|label| format!("{prefix}{label}")).collect();
        self.columns.push(Column { headings, values: table.into(), is_range: false });
        self
    }

    /// Keeps the rows of these indices.
    pub fn only(self, indices: Vec<usize>) -> Self {
        Self { indices: Indices::Some(indices), ..self }
    }

    /// Says which rows to keep if the table is cut: those where these values are largest.
    pub fn ranked_by(self, values: impl Into<Value>) -> Self {
        Self { rank: Some(values.into()), ..self }
    }

    /// The columns' headings.
    pub fn header(&self) -> Vec<&str> {
        self.columns.iter().flat_map(|column| &column.headings).map(String::as_str).collect()
    }

    /// How many rows there are.
    pub fn height(&self) -> usize {
        match &self.indices {
            Indices::All(count) => *count,
            Indices::Some(indices) => indices.len(),
        }
    }

    fn index(&self, row: usize) -> usize {
        if let Indices::Some(indices) = &self.indices { indices[row] } else { row }
    }

    /// One row's cells.
    pub fn row(&self, row: usize) -> impl Iterator<Item = Value> + '_ {
        self.columns.iter().flat_map(move |Column { values: column, .. }| {
            let cells = column.part(self.index(row));
            let width = if let Value::Table(table) = column { Some(table.columns().len()) } else { None };
            (0..width.unwrap_or(1)).map(move |at| if width.is_some() { cells.part(at) } else { cells.clone() })
        })
    }

    /// Whether [`Self::leading`] chooses rows by size.
    pub fn is_ranked(&self) -> bool {
        self.rank.is_some()
    }

    /// The rows to keep if there is room for only so many: the largest, or else the first.
    pub fn leading(&self, count: usize) -> Vec<usize> {
        let Some(rank) = self.rank.as_ref().filter(|_| count < self.height()) else {
            return (0..count.min(self.height())).collect();
        };
        // Rows that are equal but for rounding keep their order.
        let size = |row: usize| rank.part(self.index(row)).to_f64().max(0.0).to_bits().saturating_add(1 << 19) >> 20;
        let mut rows: Vec<_> = (0..self.height()).map(|row| (std::cmp::Reverse(size(row)), row)).collect();
        let kept = rows.select_nth_unstable(count).0;
        kept.sort_unstable();
        kept.iter().map(|&(_, row)| row).collect()
    }
}
