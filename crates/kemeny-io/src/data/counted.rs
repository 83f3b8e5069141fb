//! Transitions that have been counted already.

use foldhash::HashSet;
use kemeny::Settings;

use super::coder::Coder;
use super::{DataOptions, Header, Part};
use crate::chain::read_draft;
use crate::table::{MAX_PREAMBLE, Row, Rows, Table, WEIGHTS, edge_columns};
use crate::{Error, Omission, Reading, Result, Role, Source, Totals, label};

pub(super) fn read(
    source: &Source,
    options: &DataOptions,
    coder: &Coder,
    part: &mut Part,
    settings: &Settings,
) -> Result<()> {
    let opened = Table::open(source, &options.table).and_then(|table| Ok((table.head()?, table)));
    if let Ok((head, table)) = &opened
        && let Some(list) = List::find(table, head, options)?
    {
        part.met.account.merge(&table.account()?);
        return list.read(table, &coder.for_file(head, &list.header, &[], list.weight.as_slice()), part, settings);
    }
    if options.group.is_some() || options.weight.is_some() {
        let unnamed = "these counts need the columns from and to; `from_column` and `to_column` name others";
        return Err(opened.err().unwrap_or_else(|| Error::new(unnamed)));
    }

    let reading = Reading { table: options.table.clone(), totals: options.totals, ..Reading::default() };
    let (draft, notices) = read_draft(source, &reading)?;
    let account = &mut part.met.account;
    if let Ok((_, table)) = &opened {
        account.merge(&table.account()?);
    }
    let side = if options.transpose { ", each from its column's state to its row's" } else { "" };
    account.assume(format!("Read the counts between {} states{side}.", draft.states().len()));
    for notice in notices {
        account.assume(label::as_sentence(&notice));
    }
    let left_out = part.counts.add_matrix(&draft, options.transpose, |label| coder.missing.has(label))?;
    account.leave_out(Omission::MissingTransition, left_out);
    Ok(())
}

/// The columns of a table with a row for each transition.
struct List {
    header: Header,
    from: usize,
    to: usize,
    weight: Option<usize>,
    group: Option<usize>,
    totals: Option<Totals>,
}

impl List {
    /// Nothing for a table that the reader of chains serves, which knows more layouts but has no groups.
    fn find(table: &Table, head: &Rows, options: &DataOptions) -> Result<Option<Self>> {
        let (header, from, to) =
            if let Some((from, to)) = options.from_column.as_deref().zip(options.to_column.as_deref()) {
                let header = Header::locate(table, head, &[from, to], &options.table)?;
                let (from, to) = (header.find(from)?, header.find(to)?);
                (header, from, to)
            } else if let Some((row, (from, to))) =
                head.iter().take(MAX_PREAMBLE).find_map(|row| Some((row, edge_columns(&row)?)))
            {
                (Header::locate(table, head, &[row.get(from), row.get(to)], &options.table)?, from, to)
            } else {
                return Ok(None);
            };
        let group = header.choose(&options.group, Some("group"))?;
        let usual_weight = ["count"].into_iter().chain(WEIGHTS).find(|name| header.named(name).is_some());
        let weight = header.choose(&options.weight, usual_weight)?;
        let is_named = options.from_column.is_some() || options.weight.is_some();
        let is_spare_number = |column: usize| {
            let holds_numbers =
                head.iter().any(|row| row.line > header.line && crate::table::looks_numeric(row.get(column)));
            holds_numbers && !header.is_index(column) && ![Some(from), Some(to), group].contains(&Some(column))
        };
        let numbers: Vec<usize> = (0..header.names.len()).filter(|&column| is_spare_number(column)).collect();
        // Numbers before the states are more likely ids than counts.
        let is_plain = weight.is_some() || (numbers.len() < 2 && numbers.iter().all(|&column| column > from.max(to)));
        if is_plain && !(table.is_typed() || is_named || group.is_some()) {
            return Ok(None);
        }
        if weight.is_none()
            && options.weight.is_none()
            && let Some(&column) = numbers.last()
        {
            let name = header.name(column);
            return Err(header.fault(format!(
                "give `weight={name}` if that column holds the counts, or `weight=` to count each row once"
            )));
        }
        let (from, to) = if options.transpose { (to, from) } else { (from, to) };
        Ok(Some(Self { header, from, to, weight, group, totals: options.totals }))
    }

    fn read(&self, table: &Table, coder: &Coder, part: &mut Part, settings: &Settings) -> Result<()> {
        let mut roles = vec![(Role::From, self.from), (Role::To, self.to)];
        roles.extend(self.weight.map(|column| (Role::Weight, column)));
        roles.extend(self.group.map(|column| (Role::Group, column)));
        self.header.assign(&roles, &mut part.met.account);
        let counts = &mut part.counts;
        let may_be_stacked = self.header.can_recur && self.weight.is_some();
        let mut listed = HashSet::default();
        let mut is_listed_twice = false;
        let mut add = |row: Row| {
            let ends = [row.get(self.from), row.get(self.to)];
            if self.totals != Some(Totals::Keep) && ends.into_iter().any(label::is_total) {
                if self.totals.is_some() || ends.contains(&"") {
                    return Ok(Some(Omission::Note));
                }
                return Err(Error::new("this row may hold a total; give `totals=drop` if it does, or `totals=keep`"));
            }
            if ends.contains(&"") {
                return Err(Error::new("a state is empty"));
            }
            if ends.iter().any(|cell| coder.missing.has(cell)) {
                return Ok(Some(Omission::MissingTransition));
            }
            let [from, to] = ends.map(|cell| counts.state(&label::of_cell(cell)));
            let count = self.weight.map_or(Ok(1.0), |column| coder.numbers.weight(row.get(column)))?;
            let group = match self.group.map(|column| row.get(column)) {
                Some("") => return Err(Error::new(super::EMPTY_GROUP)),
                name => name.map(|name| counts.group(name)),
            };
            is_listed_twice |= may_be_stacked && !listed.insert((from, to, group));
            counts.add_transition(from, to, count, group)?;
            Ok(None)
        };
        let count =
            |rows: Rows| self.header.read_rows(&rows, self.from, &mut part.met.account, &mut add).map(|()| true);
        table.stream(&|column| roles.iter().any(|&(_, own)| own == column), settings, Ok, count)?;
        if is_listed_twice && part.met.account.left_out.contains_key(&Omission::RepeatedHeader) {
            return Err(Error::new(
                "the header and some transitions come twice, so this seems to be two tables; keep one",
            ));
        }
        Ok(())
    }
}
