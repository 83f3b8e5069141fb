//! The roles of a log's columns.

use crate::data::coder::Coder;
use crate::data::{DataOptions, Header, Times};
use crate::error::quoted;
use crate::table::{LoneNumbers, Row, Rows, Table, looks_numeric};
use crate::{Account, Result, Role};

/// Names of columns that hold times, in order of preference.
pub(crate) const TIME_NAMES: [&str; 4] = ["time", "timestamp", "datetime", "date"];

pub(super) struct Columns {
    pub header: Header,
    pub state: usize,
    pub id: Option<usize>,
    pub time: Option<usize>,
    /// The column of dates, where that of times has only times of day.
    pub date: Option<usize>,
    pub group: Option<usize>,
    pub weight: Option<usize>,
    /// In a lone column, an empty line is a missing state unless all rows are this far apart.
    pub line_step: Option<usize>,
    /// The readers of states and of times, both set to this file's decimal mark.
    pub coder: Coder,
    pub time_numbers: LoneNumbers,
    /// All that can be said before the rows are read.
    pub account: Account,
}

impl Columns {
    pub fn find(table: &Table, head: &Rows, options: &DataOptions, coder: &Coder) -> Result<Self> {
        let given = [&options.id, &options.time, &options.group, &options.weight];
        let mut names: Vec<&str> = given.into_iter().flatten().map(String::as_str).collect();
        names.retain(|name| !name.is_empty());
        names.push(options.state.as_deref().unwrap_or("state"));
        let mut header = Header::locate(table, head, &names, &options.table)?;
        let mut account = table.account()?;

        let own: Vec<usize> = (0..header.names.len()).filter(|&column| !header.is_index(column)).collect();
        let is_lone = head.iter().all(|row| row.line < header.line || row.extent() <= 1) && header.names.len() <= 1;
        let state = match header.choose(&options.state, Some("state"))? {
            Some(column) => column,
            None if is_lone => 0,
            None if let [only] = own[..] => only,
            None => {
                return Err(header.fault(
                    "say which column holds the states with `state`, or use `wide` if each row is a sequence".into(),
                ));
            }
        };
        if names.iter().any(|name| header.named(name).is_some()) && !options.table.no_header {
            header.can_recur |= is_lone && !table.is_typed() && !looks_numeric(&header.names[0]);
        } else if !table.is_typed() && !options.table.no_header {
            header = guess_header(header, head, state, is_lone, &mut account)?;
        }
        if options.weight.is_none() && header.named("weight").is_some_and(|column| column != state) {
            return Err(header.fault(
                "'weight' may say how often each row counts; name it with `weight`, or give `weight=` to count each once"
                    .into(),
            ));
        }

        let usual_time = TIME_NAMES.into_iter().find(|name| header.named(name).is_some_and(|column| column != state));
        let other = |given, usual| header.choose(given, usual).map(|found| found.filter(|&column| column != state));
        let id = other(&options.id, Some("id"))?;
        let time = other(&options.time, usual_time)?;
        let group = other(&options.group, Some("group"))?;
        let weight = other(&options.weight, None)?;
        let first = head.iter().find(|row| row.line > header.line);
        let has_times_of_day = first.zip(time).is_some_and(|(row, time)| Times::is_time_of_day(row.get(time)));
        let date =
            header.named("date").filter(|&date| has_times_of_day && ![Some(state), id, time].contains(&Some(date)));

        let roles = [
            (Role::State, Some(state)),
            (Role::Id, id),
            (Role::Time, date),
            (Role::Time, time),
            (Role::Group, group),
            (Role::Weight, weight),
        ];
        let roles: Vec<(Role, usize)> = roles.into_iter().filter_map(|(role, column)| Some((role, column?))).collect();
        header.assign(&roles, &mut account);
        if roles.iter().any(|&(_, column)| column == 0) {
            header.use_first_column();
        }
        let lines: Vec<usize> = head.iter().map(|row| row.line).collect();
        Ok(Self {
            state,
            id,
            time,
            date,
            group,
            weight,
            line_step: lines.array_windows().map(|[line, next]| next - line).min().filter(|_| is_lone),
            coder: coder.for_file(head, &header, &[state], weight.as_slice()),
            time_numbers: coder.numbers.learning(head, header.line, time.as_slice()),
            header,
            account,
        })
    }

    pub fn uses(&self, column: usize) -> bool {
        [Some(self.state), self.id, self.time, self.date, self.group, self.weight].contains(&Some(column))
    }

    /// A row's time, after any date from another column. `joined` has room for the two.
    #[inline(always)]
    pub fn time_of<'a>(&self, row: &Row<'a>, joined: &'a mut String) -> Option<&'a str> {
        let time = row.get(self.time?);
        let Some(date) = self.date else { return Some(time) };
        joined.clear();
        joined.extend([row.get(date), " ", time]);
        Some(joined.trim())
    }
}

/// No name has shown that the first row is a header, so its state must not be like the others.
fn guess_header(header: Header, head: &Rows, state: usize, is_lone: bool, account: &mut Account) -> Result<Header> {
    let name = header.names.get(state).map_or("", String::as_str);
    let recurs = head.iter().any(|row| row.line > header.line && row.get(state) == name);
    if header.is_index(0) || !(recurs || looks_numeric(name)) {
        if is_lone {
            account.assume(format!("The first row, {}, is taken as the column's name.", quoted(name)));
        }
        Ok(header)
    } else if is_lone {
        Ok(Header::default())
    } else {
        Err(header.fault("this row looks like data, and not a header; if it is, give `no_header`".into()))
    }
}
