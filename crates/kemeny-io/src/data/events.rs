//! A row for each event.
//!
//! A log is counted in one pass on the hope that it is in order, that no gap breaks it, and that its first times show
//! their spelling. Where a hope fails, it is read again with what was learnt.

use kemeny::fit::{Event, EventLog, Spacing, Tally};
use kemeny::{Labels, Settings};

use super::coder::Cells;
use super::header::Header;
use super::spans::Spans;
use super::stream::Stream;
use super::times::Times;
use super::{Coder, Data, DataOptions};
use crate::error::quoted;
use crate::table::{LoneNumbers, Rows, looks_numeric};
use crate::{Error, Result, label};

/// Names of columns that are likely ids.
const PEOPLE: [&str; 9] =
    ["user", "userid", "customer", "customerid", "subject", "patient", "person", "case", "session"];

/// Names of columns that hold times, in order of preference.
const TIMES: [&str; 4] = ["time", "timestamp", "datetime", "date"];
/// How many rows the columns' roles are told from.
const SAMPLE_ROWS: usize = 1000;

struct Columns {
    header: Header,
    state: usize,
    id: Option<usize>,
    time: Option<usize>,
    group: Option<usize>,
    weight: Option<usize>,
    /// In a lone column, an empty line is a missing state unless all rows are this far apart.
    line_step: Option<usize>,
    /// The states in order, if their column is an ordered category.
    categories: Vec<String>,
    /// The readers of states and of times, both set to this file's decimal mark.
    coder: Coder,
    time_numbers: LoneNumbers,
}

impl Columns {
    fn find(stream: &Stream, options: &DataOptions, coder: &Coder, notices: &mut Vec<String>) -> Result<Self> {
        let head = &stream.head;
        let given = [&options.id, &options.time, &options.group, &options.weight];
        let names: Vec<&str> = given
            .into_iter()
            .flatten()
            .map(String::as_str)
            .filter(|name| !name.is_empty())
            .chain([options.state.as_deref().unwrap_or("state")])
            .collect();
        let mut header = Header::with(head, &names).unwrap_or_else(|| Header::first_full(head));
        let is_lone = head.iter().all(|row| row.line < header.line || row.extent() <= 1);
        let state = match header.choose(&options.state, Some("state"))? {
            Some(column) => column,
            None if is_lone => 0,
            None if header.names.len() == 2 && header.names[0].is_empty() => 1,
            None => {
                return Err(header.fault(
                    "say which column holds the states with `state`, or use `wide` if each row is a sequence".into(),
                ));
            }
        };
        if is_lone && !stream.is_named && header.position(names[names.len() - 1]).is_none() {
            let name = &header.names[0];
            if looks_numeric(name) || head.iter().any(|row| row.line > header.line && row.get(0) == name) {
                header = Header::default();
            } else {
                notices.push(format!("took {} on line {} as the column's name", quoted(name), header.line));
            }
        }
        let lines: Vec<usize> = head.iter().map(|row| row.line).take(SAMPLE_ROWS).collect();
        if options.id.is_none() && header.position("id").is_none() {
            let repeats = |column: usize| {
                head.iter().take(SAMPLE_ROWS).map(|row| row.get(column)).collect::<foldhash::HashSet<_>>().len()
                    < lines.len()
            };
            let is_id = |name: &str| {
                name.ends_with("ID")
                    || name.ends_with("Id")
                    || name.to_lowercase().ends_with("_id")
                    || name.to_lowercase().ends_with(" id")
                    || PEOPLE.contains(&&*label::name(name))
            };
            let is_free =
                |column: usize| column != state && !names.iter().any(|name| header.position(name) == Some(column));
            if let Some(column) = (0..header.names.len())
                .find(|&column| is_free(column) && is_id(&header.names[column]) && repeats(column))
            {
                return Err(header.fault(format!(
                    "{} seems to tell sequences apart; name it with `id`, or give `id=` for one sequence",
                    quoted(&header.names[column])
                )));
            }
        }
        if options.weight.is_none() && header.position("weight").is_some_and(|column| column != state) {
            return Err(header.fault(
                "'weight' may say how often each row counts; name it with `weight`, or give `weight=` to count each once"
                    .into(),
            ));
        }
        let usual_time = TIMES.into_iter().find(|name| header.position(name).is_some_and(|column| column != state));
        let other = |given, usual| Ok::<_, Error>(header.choose(given, usual)?.filter(|&column| column != state));
        let id = other(&options.id, Some("id"))?;
        let time = other(&options.time, usual_time)?;
        let group = other(&options.group, Some("group"))?;
        let weight = other(&options.weight, None)?;
        header.notes = stream.notes([Some(state), id, time, group].contains(&Some(0)));
        Ok(Self {
            state,
            id,
            time,
            group,
            weight,
            coder: coder.for_file(head, &header, &[state], weight.as_slice()),
            time_numbers: coder.numbers.learning(head, header.line, time.as_slice()),
            line_step: lines.windows(2).map(|pair| pair[1] - pair[0]).min().filter(|_| is_lone),
            categories: stream.ordered_categories(state)?,
            header,
        })
    }
}

/// A piece's events, by their rows.
struct Parsed<'a> {
    cells: Cells,
    /// The names of the events' sequences, one after another.
    names: String,
    events: Vec<ParsedEvent>,
    times: Times<'a>,
}

/// What a row says of its event, apart from the state.
struct ParsedEvent {
    line: usize,
    /// Where the name of its sequence ends in [`Parsed::names`].
    name_end: usize,
    time: i64,
    weight: f64,
}

struct Reader<'a> {
    options: &'a DataOptions,
    settings: &'a Settings,
    times: Times<'a>,
    must_sort: bool,
}

/// Stands between a sequence's group and its id, in the name that the two make.
const GROUP_SEPARATOR: &str = "\0";

pub(super) fn read(
    data: &[Data],
    options: &DataOptions,
    coder: &Coder,
    settings: &Settings,
    notices: &mut Vec<String>,
) -> Result<Tally> {
    let mut reader = Reader { options, settings, times: Times::new(options), must_sort: false };
    let mut find = |data: &Data| Columns::find(&Stream::open(data, &options.table)?, options, coder, notices);
    let files = data
        .iter()
        .map(|data| Ok((data, find(data).map_err(|error| error.in_file(data.name()))?)))
        .collect::<Result<Vec<_>>>()?;
    let has_times = files.iter().any(|(_, columns)| columns.time.is_some());
    if let Some((data, columns)) =
        files.iter().find(|(_, columns)| columns.time.is_none() && (has_times || options.step.is_some()))
    {
        return Err(columns.header.fault("say which column holds the times with `time`".into()).in_file(data.name()));
    }
    let mut found = options.gaps.as_ref().map_or(Ok(None), |gaps| gaps.settle())?;
    loop {
        let clock = reader.times.clock();
        // The clock may yet change, so a step that does not suit it is refused only after the pass.
        let stated = options.step.map_or(Ok(None), |step| Spacing::new(step, clock));
        let mut log = EventLog::new(
            coder.counts()?,
            has_times.then_some(clock),
            found.or(stated.clone().unwrap_or(None)),
            reader.must_sort,
        );
        if !reader.pass(&files, &mut log)? {
            continue;
        }
        let in_files = |error: Error| if let [only] = data { error.in_file(only.name()) } else { error };
        reader.times.settle().map_err(in_files)?;
        let spacing = found.or(stated?);
        log.finish()?;
        if options.step.is_none() && options.gaps.is_none() && found.is_none() {
            found = log.tally.gaps.settle().map_err(|error| in_files(error.into()))?;
            if found.is_some() {
                continue;
            }
        }
        let breaks = log.tally.breaks;
        if breaks > 0
            && let Some(step) = spacing
        {
            notices.push(format!(
                "gaps other than the step of {step}, each of which breaks its sequence: {breaks}; with `step=any` \
                 none would"
            ));
        }
        notices.extend(files.iter().filter_map(|(_, columns)| columns.header.notice()));
        if let Some((_, columns)) = files.first() {
            coder.follow(&columns.categories, &mut log.tally.counts);
        }
        return Ok(log.tally);
    }
}

impl<'a> Reader<'a> {
    /// Returns false if it learnt something that calls for another pass.
    fn pass(&mut self, files: &[(&Data, Columns)], log: &mut EventLog) -> Result<bool> {
        let mut ids = Labels::default();
        let mut spans = Spans::default();
        let mut rows = 0..;
        for (index, (data, columns)) in files.iter().enumerate() {
            let own_name = if files.len() > 1 { format!("{} ({})", data.name(), index + 1) } else { String::new() };
            self.times.numbers = columns.time_numbers;
            let options = self.options;
            let coder = &columns.coder;
            let assumed = self.times.clone();
            let mut last_line = usize::MAX;
            let used = [Some(columns.state), columns.id, columns.time, columns.group, columns.weight];
            let parse = |rows: Rows| parse(&rows, columns, &own_name, assumed.clone());
            let consume = |Parsed { cells, names, events, times }: Parsed<'a>| {
                self.times.learn(times)?;
                if !self.times.reads_as(&assumed) {
                    return Ok(false);
                }
                let mut start = 0;
                let names: Vec<&str> = events
                    .iter()
                    .map(|event| &names[std::mem::replace(&mut start, event.name_end)..event.name_end])
                    .collect();
                let sequences = ids.index_all(&names);
                if columns.id.is_some() {
                    log.name_sequences(&ids);
                }
                while (columns.group.is_some() || options.group_each) && log.groups.len() < ids.len() {
                    let name = ids.get(log.groups.len()).split(GROUP_SEPARATOR).next().unwrap_or("");
                    log.groups.push(log.tally.counts.group(name));
                }
                if columns.group.is_some() && columns.id.is_some() {
                    for ((&sequence, event), row) in sequences.iter().zip(&events).zip(&mut rows) {
                        spans.note(sequence as usize, if columns.time.is_some() { event.time } else { row });
                    }
                }
                let mut batch = Vec::with_capacity(events.len());
                let states = cells.states(coder, &mut log.tally.counts);
                for ((event, state), sequence) in events.into_iter().zip(states).zip(sequences) {
                    let ParsedEvent { line, time, weight, .. } = event;
                    if columns
                        .line_step
                        .is_some_and(|step| line > std::mem::replace(&mut last_line, line).saturating_add(step))
                    {
                        coder.note(&[None]);
                        batch.push(Event { sequence, state: None, time, weight });
                    }
                    batch.push(Event { sequence, state, time, weight });
                }
                self.must_sort |= !log.add(&batch)?;
                Ok(self.must_sort == log.sorts())
            };
            let run = Stream::open(data, &options.table)
                .and_then(|stream| stream.run(&|column| used.contains(&Some(column)), self.settings, parse, consume));
            if !run.map_err(|error| error.in_file(data.name()))? {
                return Ok(false);
            }
        }
        spans.check(ids.iter().map(|name| name.split_once(GROUP_SEPARATOR).map_or(name, |(_, id)| id)))?;
        Ok(true)
    }
}

fn parse<'a>(rows: &Rows, columns: &Columns, own_name: &str, times: Times<'a>) -> Result<Parsed<'a>> {
    let coder = &columns.coder;
    let mut parsed = Parsed {
        cells: Cells::default(),
        names: String::with_capacity(8 * rows.count()),
        events: Vec::with_capacity(rows.count()),
        times,
    };
    for row in rows.iter() {
        let mut read = || {
            let state = row.get(columns.state);
            let time = columns.time.map(|column| row.get(column));
            if !columns.header.is_data(&row, columns.state)? || (time == Some("") && coder.is_missing(state)) {
                return Ok(());
            }
            if columns.id.is_some_and(|column| row.get(column).is_empty()) {
                return if state.is_empty() {
                    Ok(())
                } else {
                    Err(Error::new("the id is empty, so the event has no sequence; fill it in on every row"))
                };
            }
            if let Some(column) = columns.group {
                parsed.names.extend([row.get(column), GROUP_SEPARATOR]);
            }
            parsed.names.push_str(columns.id.map_or(own_name, |column| row.get(column)));
            let time = time.map_or(Ok(0), |cell| parsed.times.read(cell, row.line))?;
            let weight = columns.weight.map_or(Ok(1.0), |column| coder.numbers.weight(row.get(column)))?;
            parsed.events.push(ParsedEvent { line: row.line, name_end: parsed.names.len(), time, weight });
            parsed.cells.push(coder, state)
        };
        read().map_err(|error: Error| error.on_line(row.line))?;
    }
    Ok(parsed)
}
