//! The roles of a log's columns.

use foldhash::HashSet;

use crate::data::coder::Coder;
use crate::data::{DataOptions, Header, TimeColumns};
use crate::error::quoted;
use crate::table::{LoneNumbers, Row, Rows, Table, looks_numeric};
use crate::{Account, Result, Role, surroundings};

/// A page has at least so many rows.
const LEAST_PAGE: usize = 10;

pub(super) struct Columns {
    pub header: Header,
    pub state: usize,
    pub id: Option<usize>,
    pub time: Option<TimeColumns>,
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
        let is_place = |name: &str| name.parse().is_ok_and(|number| (1..=header.names.len()).contains(&number));
        if names.iter().any(|name| !is_place(name) && header.named(name).is_some()) && !options.table.no_header {
            header.can_recur |= is_lone && !table.is_typed() && heads_pages(&header, head);
        } else if !table.is_typed() && !options.table.no_header {
            header = guess_header(header, head, state, is_lone, &mut account)?;
        }
        refuse_legend(&header, head, state)?;
        if options.weight.is_none() && header.named("weight").is_some_and(|column| column != state) {
            return Err(header.fault(
                "'weight' may say how often each row counts; name it with `weight`, or give `weight=` to count each once"
                    .into(),
            ));
        }

        let other = |given, usual| header.choose(given, usual).map(|found| found.filter(|&column| column != state));
        let id = other(&options.id, Some("id"))?;
        let group = other(&options.group, Some("group"))?;
        let weight = other(&options.weight, None)?;
        let first = head.iter().find(|row| row.line > header.line);
        let taken: Vec<usize> = [Some(state), id, group, weight].into_iter().flatten().collect();
        let time = TimeColumns::find(&header, first, &options.time, &taken, |column| header.is_index(column))?
            .filter(|found| found.time != state);

        let mut roles = vec![(Role::State, state)];
        roles.extend(id.map(|column| (Role::Id, column)));
        roles.extend(time.into_iter().flat_map(TimeColumns::roles));
        roles.extend(group.map(|column| (Role::Group, column)));
        roles.extend(weight.map(|column| (Role::Weight, column)));
        header.assign(&roles, &mut account);
        if roles.iter().any(|&(_, column)| column == 0) {
            header.use_first_column();
        }
        let lines: Vec<usize> = head.iter().map(|row| row.line).collect();
        Ok(Self {
            state,
            id,
            time,
            group,
            weight,
            line_step: lines.array_windows().map(|[line, next]| next - line).min().filter(|_| is_lone),
            coder: coder.for_file(head, &header, &[state], weight.as_slice()),
            time_numbers: coder.numbers.learning(head, header.line, time.map(|found| found.time).as_slice()),
            header,
            account,
        })
    }

    pub fn uses(&self, column: usize) -> bool {
        [Some(self.state), self.id, self.group, self.weight].contains(&Some(column))
            || self.time.is_some_and(|time| time.roles().any(|(_, own)| own == column))
    }
}

/// Whether a lone column's name comes again only as a header does, after pages of one length. Otherwise it is a state,
/// as in a column called rain.
fn heads_pages(header: &Header, head: &Rows) -> bool {
    let name = &header.names[0];
    let lines: Vec<usize> = head.iter().filter(|row| row.get(0) == name).map(|row| row.line).collect();
    let pages: Vec<usize> = lines.array_windows().map(|[line, next]| next - line).collect();
    let are_even = pages.first().is_some_and(|&first| first > LEAST_PAGE && pages.iter().all(|&page| page == first));
    name.eq_ignore_ascii_case("state") || (are_even && !looks_numeric(name))
}

/// Refuses a list of the states below an empty line, with a header of its own.
fn refuse_legend(header: &Header, head: &Rows, state: usize) -> Result<()> {
    let rows: Vec<Row> = head.iter().filter(|row| row.line > header.line).collect();
    let Some(gap) = rows.array_windows().rposition(|[row, next]| next.line > row.line + 1) else { return Ok(()) };
    let (data, [heading, entries @ ..]) = rows.split_at(gap + 1) else { return Ok(()) };
    let states: HashSet<&str> = data.iter().map(|row| row.get(state)).collect();
    let listed: HashSet<&str> = entries.iter().map(|row| row.get(state)).collect();
    let is_new = heading.filled().count() > 1 && heading.cells().all(|cell| !cell.contains(char::is_numeric));
    let is_heading = is_new && !states.contains(heading.get(state)) && heading.get(state) != header.name(state);
    if is_heading && listed.len() > 1 && listed.len() == entries.len() && states.is_subset(&listed) {
        return Err(surroundings::second_table(heading.line));
    }
    Ok(())
}

/// No name has shown that the first row is a header, so its state must not be like the others.
fn guess_header(header: Header, head: &Rows, state: usize, is_lone: bool, account: &mut Account) -> Result<Header> {
    let name = header.names.get(state).map_or("", String::as_str);
    let recurs = head.iter().any(|row| row.line > header.line && row.get(state) == name);
    // pandas calls a column 0 if it has no other name.
    let is_unnamed = name == "0" && !head.iter().any(|row| row.line > header.line && looks_numeric(row.get(state)));
    if header.is_index(0) || is_unnamed || !(recurs || looks_numeric(name)) {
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
