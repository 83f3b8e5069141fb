//! A row or a line for each sequence: panels, lines of words and journeys.

use kemeny::Settings;
use kemeny::fit::{CONVERTED, LOST, START};

use super::coder::{Cells, Coder};
use super::wide::{Layout, Steps};
use super::{Assumptions, DataOptions, Part};
use crate::error::quoted;
use crate::table::{Dialect, Row, Rows, Table, looks_numeric};
use crate::{Account, Error, Omission, Result, Source, label};

/// Sequences whose cells lie one after another.
#[derive(Default)]
struct Piece {
    cells: Cells,
    /// Each sequence's end among the cells, and what else is known of it.
    sequences: Vec<(usize, Heading)>,
}

#[derive(Clone)]
struct Heading {
    weight: f64,
    group: Option<String>,
    id: Option<String>,
}

impl Piece {
    fn push<'a>(&mut self, coder: &Coder, mut cells: impl Iterator<Item = &'a str>, heading: Heading) -> Result<()> {
        cells.try_for_each(|cell| self.cells.push(coder, cell))?;
        self.sequences.push((self.cells.len(), heading));
        Ok(())
    }

    fn count(self, coder: &Coder, part: &mut Part) -> Result<()> {
        let counts = &mut part.counts;
        let states = self.cells.states(coder, counts, &mut part.met);
        let mut first = 0;
        for (end, Heading { weight, group, id }) in self.sequences {
            let group = group.map(|name| counts.group(&name));
            match id {
                Some(id) => counts.add_subject(&id, &states[first..end], weight, group)?,
                None => counts.add_sequence(&states[first..end], weight, group)?,
            }
            first = end;
        }
        Ok(())
    }
}

/// Counts the sequences of one file or frame.
pub(super) fn read(
    source: &Source,
    options: &DataOptions,
    assumed: &Assumptions,
    coder: &Coder,
    part: &mut Part,
    settings: &Settings,
) -> Result<()> {
    let table = if options.lines { lines(source, options, settings)? } else { Table::open(source, &options.table)? };
    let head = table.head()?;
    let mut account = table.account()?;
    let layout = Layout::find(&table, &head, options, &mut account)?;
    if !assumed.are_roles_checked && options.columns.is_none() {
        layout.check_columns(&head, coder)?;
    }
    if !assumed.are_roles_checked && !options.lines && !coder.has_bins() && options.plan.states.is_empty() {
        layout.check_rows(&head)?;
    }
    part.met.account.merge(&account);

    let mut numbers = Vec::from_iter(layout.weight);
    let mut states = Vec::new();
    match &layout.steps {
        Steps::Columns(columns) => states.clone_from(columns),
        Steps::Path { ends, .. } => numbers.extend(ends.iter().flatten()),
        Steps::Rest => states.extend(0..head.iter().map(|row| row.len()).max().unwrap_or(0)),
    }
    let coder = &coder.for_file(&head, &layout.header, &states, &numbers);
    if let Some(&first) = states.first() {
        coder.follow(&table.ordered_categories(first)?, &mut part.counts);
    }

    let parse = |rows: Rows| {
        let mut piece = Piece::default();
        let mut account = Account::default();
        layout
            .header
            .read_rows(&rows, layout.key(), &mut account, |row| parse(&row, &layout, options, coder, &mut piece))?;
        Ok((piece, account))
    };
    let count = |(piece, account): (Piece, Account)| {
        part.met.account.merge(&account);
        piece.count(coder, part).map(|()| true)
    };
    table.stream(&|column| layout.uses(column), settings, parse, count).map(drop)
}

/// Lines are split at commas if any but a comment has one, and otherwise at white space.
fn lines(source: &Source, options: &DataOptions, settings: &Settings) -> Result<Table> {
    if !source.is_text()? {
        return Err(Error::new("`lines` is for plain text; use `wide`"));
    }
    if options.table.separator.is_some() {
        return Table::open(source, &options.table);
    }
    let source = source.encoded(options.table.encoding);
    let words = Table::of_text(&source, Dialect::WORDS);
    let lacks_commas = |rows: Rows| {
        let has_comma = |row: Row| !is_remark(&row) && row.cells().any(|cell| cell.contains(','));
        Ok(!(rows.may_have_commas() && rows.iter().any(has_comma)))
    };
    if words.stream(&|_| true, settings, lacks_commas, Ok)? {
        return Ok(words);
    }
    Ok(Table::of_text(&source, Dialect { separator: b',', has_quotes: !options.table.no_quotes }))
}

/// Files of sequences often have comments with no space after the mark.
pub(super) fn is_remark(line: &Row) -> bool {
    line.get(0).len() > 1 && line.get(0).starts_with('%')
}

/// Whether a row holds numbers under the name of a total, where the first column is not of states.
fn is_total(row: &Row, layout: &Layout) -> Result<bool> {
    let name = row.get(0);
    let is_number = |&column: &usize| row.get(column).is_empty() || looks_numeric(row.get(column));
    let is_total = match &layout.steps {
        Steps::Path { .. } => label::is_total(name),
        Steps::Columns(states) => label::is_total(name) && !states.contains(&0) && states.iter().all(is_number),
        Steps::Rest => false,
    };
    if is_total && label::name(name) == "all" {
        return Err(Error::new(format!("{} may be data or a total; rename the row, or remove it", quoted(name))));
    }
    Ok(is_total)
}

/// Adds a row's sequences to a piece, or says why it has none.
fn parse(
    row: &Row,
    layout: &Layout,
    options: &DataOptions,
    coder: &Coder,
    piece: &mut Piece,
) -> Result<Option<Omission>> {
    if options.lines && is_remark(row) {
        return Ok(Some(Omission::Comment));
    }
    if is_total(row, layout)? {
        return Ok(Some(Omission::Note));
    }
    let number = |column: usize| coder.numbers.weight(row.get(column));
    let weight = layout.weight.map_or(Ok(1.0), number)?;
    let id = layout.id.map(|column| row.get(column));
    let group = match layout.group.map(|column| row.get(column)) {
        Some("") => return Err(Error::new(super::EMPTY_GROUP)),
        Some(group) => Some(group.into()),
        None => options.group_each.then(|| id.map_or_else(|| format!("line {}", row.line), String::from)),
    };
    let heading = Heading { weight, group, id: id.filter(|id| !id.is_empty()).map(String::from) };
    match &layout.steps {
        Steps::Path { column, ends } => {
            let steps = row.get(*column).split('>').map(str::trim);
            let Some(ends) = ends else { return piece.push(coder, steps, heading).map(|()| None) };
            for (&column, end) in ends.iter().zip([CONVERTED, LOST]) {
                let count = if row.get(column).is_empty() { 0.0 } else { number(column)? };
                let journey = [START].into_iter().chain(steps.clone().filter(|step| !step.is_empty())).chain([end]);
                piece.push(coder, journey, Heading { weight: weight * count, ..heading.clone() })?;
            }
        }
        Steps::Columns(columns) => {
            let length = columns.iter().rposition(|&column| !row.get(column).is_empty()).map_or(0, |last| last + 1);
            piece.push(coder, columns[..length].iter().map(|&column| row.get(column)), heading)?;
        }
        Steps::Rest => {
            let columns = (0..row.extent()).filter(|&column| !layout.describes_row(column));
            piece.push(coder, columns.map(|column| row.get(column)), heading)?;
        }
    }
    Ok(None)
}
