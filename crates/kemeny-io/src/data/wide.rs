//! The roles of the columns, in a table that has a row for each sequence.

use foldhash::{HashMap, HashSet};

use super::coder::Coder;
use super::waves::{in_order_of_time, stem};
use super::{DataOptions, Header};
use crate::chain::counts_up;
use crate::error::quoted;
use crate::table::{Row, Rows, Table, looks_numeric};
use crate::{Account, Error, Result, Role, label};

/// How many rows the columns' roles are told from.
const SAMPLE_ROWS: usize = 1000;
/// This many first columns, and the last, are checked for holding the same states as the rest.
const CHECKED_COLUMNS: usize = 8;

/// Where a row's states are.
pub(super) enum Steps {
    /// In these columns, in this order.
    Columns(Vec<usize>),
    /// In every column that has no other role, however long the row is.
    Rest,
    /// In one cell, with any columns of how many such journeys converted and how many did not.
    Path { column: usize, ends: Option<[usize; 2]> },
}

pub(super) struct Layout {
    pub header: Header,
    pub steps: Steps,
    pub id: Option<usize>,
    pub group: Option<usize>,
    pub weight: Option<usize>,
}

fn sample<'a>(head: &'a Rows, header: &Header) -> Vec<Row<'a>> {
    head.iter().filter(|row| row.line > header.line).take(SAMPLE_ROWS).collect()
}

impl Layout {
    /// Enters the roles, and what had to be assumed, in the account.
    pub fn find(table: &Table, head: &Rows, options: &DataOptions, account: &mut Account) -> Result<Self> {
        let range = options.columns.as_deref().map(|range| range.split_once(':').map(<[&str; 2]>::from));
        let range = range.map(|ends| ends.ok_or_else(|| Error::new("`columns` is FIRST:LAST"))).transpose()?;
        let header = find_header(table, head, options, range, account)?;
        let mut layout = Self {
            id: header.choose(&options.id, Some("id"))?,
            group: header.choose(&options.group, Some("group"))?,
            weight: header.choose(&options.weight, None)?,
            steps: Steps::Rest,
            header,
        };
        let header = &layout.header;
        let ends = match (header.choose(&options.converted, None)?, header.choose(&options.lost, None)?) {
            (Some(converted), Some(lost)) => Some([converted, lost]),
            (None, None) => None,
            _ => return Err(Error::new("`converted` and `lost` go together")),
        };
        if let Some(column) = header.choose(&options.path, None)? {
            layout.steps = Steps::Path { column, ends };
        } else if let Some([first, last]) = range {
            let width = header.names.len().max(head.iter().map(|row| row.len()).max().unwrap_or(0));
            let (first, last) = (header.find(first)?, header.find(last)?);
            if first >= last || first >= width || last > width.max(1 << 20) {
                return Err(header.fault("`columns` needs a first column, and a last one that comes after it".into()));
            }
            layout.steps = Steps::Columns((first..=last).filter(|&column| !layout.describes_row(column)).collect());
        } else if !header.names.is_empty() {
            let own =
                (0..header.names.len()).filter(|&column| !layout.describes_row(column) && !header.is_index(column));
            layout.steps = Steps::Columns(in_order_of_time(own.collect(), header, account)?);
        } else if options.id.is_none() && begins_with_names(&sample(head, header), options)? {
            account.assume("Each row's first cell occurs nowhere else, and is taken as the row's name.".into());
            layout.id = Some(0);
        }
        layout.header.assign(&layout.roles(), account);
        if layout.key() == 0 {
            layout.header.use_first_column();
        }
        Ok(layout)
    }

    fn roles(&self) -> Vec<(Role, usize)> {
        let mut roles = Vec::new();
        match &self.steps {
            Steps::Columns(columns) => roles.extend(columns.iter().map(|&column| (Role::State, column))),
            Steps::Path { column, ends } => {
                roles.push((Role::Path, *column));
                roles.extend([Role::Converted, Role::Lost].into_iter().zip(ends.iter().flatten().copied()));
            }
            Steps::Rest => {}
        }
        for (role, column) in [(Role::Id, self.id), (Role::Group, self.group), (Role::Weight, self.weight)] {
            roles.extend(column.map(|column| (role, column)));
        }
        roles
    }

    /// Whether a column says something of a row's sequence as a whole.
    #[inline]
    pub fn describes_row(&self, column: usize) -> bool {
        [self.id, self.group, self.weight].contains(&Some(column))
    }

    pub fn uses(&self, column: usize) -> bool {
        match &self.steps {
            Steps::Path { column: own, ends } if column != 0 && !self.describes_row(column) => {
                column == *own || ends.is_some_and(|ends| ends.contains(&column))
            }
            _ => true,
        }
    }

    /// The column where a row's states begin.
    pub fn key(&self) -> usize {
        match &self.steps {
            Steps::Columns(columns) => columns.first().copied().unwrap_or(0),
            Steps::Path { column, .. } => *column,
            Steps::Rest => 0,
        }
    }

    /// Fails if a first or last row has none of the states that the other rows repeat, as a second header or a row of
    /// means has not.
    pub fn check_rows(&self, head: &Rows) -> Result<()> {
        let body = sample(head, &self.header);
        let states = |index: usize| -> Vec<&str> {
            match &self.steps {
                Steps::Columns(columns) => columns.iter().map(|&column| body[index].get(column)).collect(),
                _ => body[index].filled().filter(|&(at, _)| !self.describes_row(at)).map(|(_, cell)| cell).collect(),
            }
        };
        if matches!(self.steps, Steps::Path { .. }) || body.len() < 3 {
            return Ok(());
        }
        for index in [0, body.len() - 1] {
            let own: HashSet<&str> = states(index).into_iter().filter(|cell| !cell.is_empty()).collect();
            let others: Vec<&str> = (0..body.len()).filter(|&other| other != index).flat_map(states).collect();
            let known: HashSet<&str> = others.iter().copied().collect();
            if own.len() > 1 && own.is_disjoint(&known) && 3 * known.len() <= others.len() {
                return Err(Error::at(
                    body[index].line,
                    "this row has none of the other rows' states, so it may be a second header or a summary; remove \
                     it, or list all the states with `states`",
                ));
            }
        }
        Ok(())
    }

    /// Fails if a column of states is unlike the others.
    pub fn check_columns(&self, head: &Rows, coder: &Coder) -> Result<()> {
        let Steps::Columns(states) = &self.steps else { return Ok(()) };
        let names = &self.header.names;
        let body = sample(head, &self.header);
        let values = |column: usize| body.iter().map(move |row| row.get(column)).filter(|cell| !cell.is_empty());
        let waves = shape_of_waves(states.iter().map(|&column| names[column].as_str()));
        let has_odd_name = |column: usize| waves.as_ref().is_some_and(|shape| *shape != lower_shape(&names[column]));
        // Any numbers look like any others, so only its name can show that a column of them is no wave.
        let is_code = |&&column: &&usize| {
            has_odd_name(column) && values(column).all(looks_numeric) && values(column).next().is_some()
        };
        let has_odd_values = |&&column: &&usize| {
            let own: HashSet<&str> = values(column).collect();
            let others: HashSet<&str> =
                states.iter().filter(|&&other| other != column).flat_map(|&other| values(other)).collect();
            let is_unlike_others = !own.is_empty() && (own.is_disjoint(&others) || own.len() > 2 * others.len());
            // A column of one value may be a wave in which all agree, if it is named as the first wave is.
            let is_constant_wave = own.len() <= 1 && stem(&names[column]) == stem(&names[states[0]]);
            is_unlike_others && !is_constant_wave
        };
        let compares_values = !coder.has_bins() && states.len() > 2 && body.len() > 1;
        let mut compared = states.iter().take(CHECKED_COLUMNS).chain(states.last()).filter(|_| compares_values);
        match compared.find(has_odd_values).or_else(|| states.iter().find(is_code)) {
            Some(&column) => Err(self.header.fault(format!(
                "the column {} is unlike the other columns of states; name it with `id`, or give `columns=FIRST:LAST`",
                quoted(&self.header.name(column))
            ))),
            None => Ok(()),
        }
    }
}

fn find_header(
    table: &Table,
    head: &Rows,
    options: &DataOptions,
    range: Option<[&str; 2]>,
    account: &mut Account,
) -> Result<Header> {
    if options.lines {
        return Ok(above_lines(head));
    }
    if options.table.no_header && !table.is_typed() {
        return Ok(Header::absent(1));
    }
    let given = [&options.id, &options.group, &options.weight, &options.path, &options.converted, &options.lost];
    let mut names: Vec<&str> =
        given.into_iter().flatten().map(String::as_str).chain(range.into_iter().flatten()).collect();
    names.retain(|name| !name.is_empty());
    let header = Header::locate(table, head, if names.is_empty() { &["id"] } else { &names }, &options.table)?;
    let is_word = |name: &&str| name.parse::<usize>().is_err();
    let has_range = range.is_some_and(|ends| ends.iter().all(|name| header.named(name).is_some()));
    if table.is_typed() || names.iter().any(is_word) || has_range || header.named("id").is_some() {
        return Ok(header);
    }

    let body = sample(head, &header);
    let below: HashSet<&str> = body.iter().flat_map(Row::cells).collect();
    let distinct = header.names.iter().collect::<HashSet<_>>().len();
    if header.is_index(0) && distinct == 2 && header.names.len() > 2 && !below.contains(header.names[1].as_str()) {
        return Err(Error::at(header.line, "the header has several rows; keep only the one that names the columns"));
    }
    let known = header.names.iter().filter(|name| below.contains(name.as_str())).count();
    let has_index = header.is_index(0) && distinct == header.names.len() && are_distinct_and_filled(&body);
    let numbers_waves = distinct > 2 && counts_up(header.names.iter().map(String::as_str));
    if numbers_waves && known == distinct && !body.is_empty() {
        let range = format!("{}:{}", header.names[0], header.names[distinct - 1]);
        return Err(Error::at(
            header.line,
            format!("this row may number the columns or be a sequence; give `columns={range}` or `no_header`"),
        ));
    }
    let looks_like_states = distinct < header.names.len() || 2 * known > distinct;
    if !body.is_empty() && (has_index || numbers_waves || !looks_like_states) {
        account.assume(format!("Line {} is taken as the header.", header.line));
        return Ok(header);
    }
    account.assume("There is no header, since the first row looks like the others.".into());
    // Short rows of states above the first full one are no title.
    let first = head.iter().find(|row| row.line == header.line || row.filled().any(|(_, cell)| below.contains(cell)));
    Ok(Header::absent(first.map_or(1, |row| row.line)))
}

/// A line of words above lines of numbers says what the numbers stand for.
fn above_lines(head: &Rows) -> Header {
    let lines: Vec<Row> = head.iter().filter(|line| !super::rows::is_remark(line)).take(SAMPLE_ROWS).collect();
    match &lines[..] {
        [first, rest @ ..]
            if rest.len() > 1
                && !first.cells().any(looks_numeric)
                && rest.iter().all(|line| line.filled().all(|(_, cell)| looks_numeric(cell))) =>
        {
            Header::absent(first.line + 1)
        }
        _ => Header::absent(1),
    }
}

fn are_distinct_and_filled(rows: &[Row]) -> bool {
    let first_cells: HashSet<&str> = rows.iter().map(|row| row.get(0)).collect();
    first_cells.len() == rows.len() && !first_cells.contains("")
}

/// Whether each row's first cell occurs nowhere else, though the other cells repeat.
fn begins_with_names(rows: &[Row], options: &DataOptions) -> Result<bool> {
    let first_cells = || rows.iter().map(|row| row.get(0));
    let later_cells = || rows.iter().flat_map(|row| row.filled().skip(1).map(|(_, cell)| cell));
    let states: HashSet<&str> = later_cells().collect();
    let are_apart = rows.len() > 1 && are_distinct_and_filled(rows) && first_cells().all(|cell| !states.contains(cell));
    let are_names = if !options.cut.is_empty() {
        !first_cells().any(looks_numeric) || (rows.len() > 2 && counts_up(first_cells()))
    } else if options.lines {
        // Sentences may begin with any words.
        let is_numbered_word = |cell: &str| cell.contains(char::is_numeric) && !looks_numeric(cell);
        first_cells().all(is_numbered_word) && !states.iter().any(|cell| is_numbered_word(cell))
    } else {
        3 * states.len() <= 2 * later_cells().count()
    };
    if are_apart && are_names && rows.len() == 2 && !options.lines {
        return Err(Error::new(format!(
            "{} and {} may be names or first states; give `id=1` if they are names, or `id=` if not",
            quoted(rows[0].get(0)),
            quoted(rows[1].get(0))
        )));
    }
    Ok(are_apart && are_names)
}

fn lower_shape(name: &str) -> String {
    label::shape(&name.to_lowercase())
}

/// The shape that most of the names have, if it has a number, as those of waves and years do.
fn shape_of_waves<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> Option<String> {
    let count = names.len();
    let mut by_shape: HashMap<String, usize> = HashMap::default();
    for name in names {
        *by_shape.entry(lower_shape(name)).or_default() += 1;
    }
    by_shape.into_iter().find(|(shape, own)| 2 * own > count && shape.contains('0')).map(|(shape, _)| shape)
}
