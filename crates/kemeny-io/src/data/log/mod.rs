//! A row for each event.
//!
//! A log is counted in one pass on the hope that it is in order and that its first times show their spelling. Where a
//! hope fails, the pass starts again with what was learnt.

mod columns;
mod findings;
mod groups;
mod missing_ids;
mod spare;

use kemeny::fit::{Counts, Event, EventLog, Spacing, Ties, Timing};
use kemeny::{Labels, Settings};

use super::coder::{Cells, Coder, Met};
use super::{Assumptions, DataOptions, IdScope, Part, Times};
use crate::table::{Rows, Table};
use crate::{Account, Error, Omission, Result, Source};
use columns::Columns;
pub(super) use findings::{Findings, Tie};
use groups::Spans;
use missing_ids::MissingIds;

/// Stands between a sequence's group and its id, in the name that the two make.
const GROUP_SEPARATOR: char = '\0';

struct File {
    table: Table,
    columns: Columns,
    /// What follows each id, so that sequences in different files have different names.
    suffix: String,
}

pub(super) fn read(
    sources: &[Source],
    options: &DataOptions,
    assumed: &Assumptions,
    coder: &Coder,
    mut counts: Counts,
    settings: &Settings,
) -> Result<Part> {
    let mut files = Vec::new();
    for (number, source) in (1..).zip(sources) {
        let mut file = open(source, options, assumed, coder, settings).map_err(|error| error.in_file(source.name()))?;
        if sources.len() > 1 && file.columns.id.is_none() {
            file.suffix = format!("{} ({number})", source.name());
        } else if sources.len() > 1 && options.id_scope == Some(IdScope::File) {
            file.suffix = format!(" ({number})");
        }
        files.push(file);
    }
    let has_times = files.iter().any(|file| file.columns.time.is_some());
    let needs_times = has_times || options.step.is_some() || options.ties.is_some() || options.date_format.is_some();
    if let Some(File { table, columns, .. }) = files.iter().find(|file| needs_times && file.columns.time.is_none()) {
        return Err(columns.header.fault("say which column holds the times with `time`".into()).in_file(table.name()));
    }
    if let Some(File { table, columns, .. }) = files.first() {
        coder.follow(&table.ordered_categories(columns.state)?, &mut counts);
    }

    let mut times = assumed.times.clone().unwrap_or_else(|| Times::new(options.date_format.as_deref()));
    let mut must_sort = assumed.must_sort;
    loop {
        let clock = times.clock();
        // The clock may yet change, so a step that does not suit it is refused only when the whole log is judged.
        let spacing = assumed.spacing.or_else(|| Spacing::new(options.step?, clock).ok()?);
        let timing = has_times.then_some(Timing { clock, spacing, ties: options.ties.unwrap_or(Ties::File) });
        let mut pass =
            Pass::new(EventLog::new(counts.clone(), timing, must_sort), times, options, assumed, files.len());
        if pass.read(&files, settings)? {
            return pass.finish(timing);
        }
        must_sort |= pass.is_out_of_order;
        times = pass.times;
    }
}

fn open(
    source: &Source,
    options: &DataOptions,
    assumed: &Assumptions,
    coder: &Coder,
    settings: &Settings,
) -> Result<File> {
    let table = Table::open(source, &options.table)?;
    let head = table.head()?;
    let columns = Columns::find(&table, &head, options, coder)?;
    if !assumed.are_roles_checked {
        spare::check(&table, &head, &columns, options, settings)?;
    }
    Ok(File { table, columns, suffix: String::new() })
}

/// A piece's events, by their rows.
struct Parsed {
    cells: Cells,
    /// The names of the events' sequences, one after another.
    names: String,
    events: Vec<ParsedEvent>,
    times: Times,
    account: Account,
    /// The lines of a lone column that repeat its header.
    headers: Vec<usize>,
}

/// What a row says of its event, apart from the state.
struct ParsedEvent {
    line: usize,
    /// Where the name of its sequence ends in [`Parsed::names`].
    name_end: usize,
    time: i64,
    weight: f64,
}

fn parse(rows: &Rows, file: &File, mut times: Times) -> Result<Parsed> {
    let columns = &file.columns;
    let coder = &columns.coder;
    let mut cells = Cells::with_capacity(rows.count());
    let mut names = String::with_capacity(12 * rows.count());
    let mut events = Vec::with_capacity(rows.count());
    let mut account = Account::default();
    let mut joined = String::new();
    columns.header.read_rows(rows, columns.state, &mut account, |row| {
        let state = row.get(columns.state);
        let time = columns.time.map(|time| time.read(&row, &mut joined));
        let id = columns.id.map(|column| row.get(column));
        let group = columns.group.map(|column| row.get(column));
        if [id, time, group].iter().any(|cell| cell.is_some_and(str::is_empty)) {
            let has_place = ![id, time].contains(&Some("")) && (id.is_some() || time.is_some());
            if coder.missing.has(state) && !has_place {
                return Ok(Some(Omission::EmptyRecord));
            } else if id == Some("") {
                return Err(Error::new("the id is empty, so the event has no sequence; fill it in on every row"));
            } else if group == Some("") {
                return Err(Error::new(super::EMPTY_GROUP));
            }
        }
        if let Some(group) = group {
            names.push_str(group);
            names.push(GROUP_SEPARATOR);
        }
        names.push_str(id.unwrap_or(""));
        if !file.suffix.is_empty() {
            names.push_str(&file.suffix);
        }
        let time = time.map_or(Ok(0), |cell| times.read(cell, row.line, columns.time_numbers))?;
        let weight = columns.weight.map_or(Ok(1.0), |column| coder.numbers.weight(row.get(column)))?;
        events.push(ParsedEvent { line: row.line, name_end: names.len(), time, weight });
        cells.push(coder, state)?;
        Ok(None)
    })?;
    let mut headers = Vec::new();
    if columns.line_step.is_some() && columns.header.can_recur {
        headers.extend(rows.iter().filter(|row| row.get(0) == columns.header.names[0]).map(|row| row.line));
    }
    Ok(Parsed { cells, names, events, times, account, headers })
}

/// The id in a sequence's name.
fn id_of(name: &str) -> &str {
    name.split_once(GROUP_SEPARATOR).map_or(name, |(_, id)| id)
}

/// One reading of a log's files.
struct Pass<'a> {
    options: &'a DataOptions,
    sought: Option<&'a Tie>,
    file_count: usize,
    log: EventLog,
    times: Times,
    is_out_of_order: bool,
    met: Met,
    /// The names of the sequences.
    names: Labels,
    has_ids: bool,
    spans: Spans,
    missing_ids: MissingIds,
    /// How many events there have been, and the line and sequence of the latest.
    event_count: i64,
    latest_line: usize,
    latest_sequence: Option<u32>,
    /// How many runs of rows with the same sequence there have been, in a log without times.
    runs: u64,
    /// For each sequence from an earlier file, whether a later one has it too.
    is_shared: Vec<bool>,
    /// Where the first of the records that are sought is.
    first_of_tie: Option<String>,
}

impl<'a> Pass<'a> {
    fn new(log: EventLog, times: Times, options: &'a DataOptions, assumed: &'a Assumptions, file_count: usize) -> Self {
        Self {
            options,
            sought: assumed.sought.as_ref(),
            file_count,
            log,
            times,
            is_out_of_order: false,
            met: Met::default(),
            names: Labels::default(),
            has_ids: false,
            spans: Spans::default(),
            missing_ids: MissingIds::default(),
            event_count: 0,
            latest_line: 0,
            latest_sequence: None,
            runs: 0,
            is_shared: Vec::new(),
            first_of_tie: None,
        }
    }

    /// Returns false if it learnt something that calls for another pass.
    fn read(&mut self, files: &[File], settings: &Settings) -> Result<bool> {
        for file in files {
            self.met.account.merge(&file.columns.account);
            self.has_ids |= file.columns.id.is_some();
            self.is_shared.resize(self.names.len(), false);
            self.latest_line = usize::MAX;
            let assumed = self.times.clone();
            let parse = |rows: Rows| parse(&rows, file, assumed.clone());
            let count = |parsed: Parsed| {
                self.times.learn(&parsed.times)?;
                Ok(self.times.reads_as(&assumed) && self.count(parsed, file)?)
            };
            let stream = file.table.stream(&|column| file.columns.uses(column), settings, parse, count);
            if !stream.map_err(|error| error.in_file(file.table.name()))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns false if the events must be sorted.
    fn count(&mut self, parsed: Parsed, file: &File) -> Result<bool> {
        let columns = &file.columns;
        let mut start = 0;
        let name = |event: &ParsedEvent| &parsed.names[std::mem::replace(&mut start, event.name_end)..event.name_end];
        let names: Vec<&str> = parsed.events.iter().map(name).collect();
        let sequences = self.number(&names, file);
        self.watch(&sequences, &parsed.events, columns);
        self.seek(&names, &parsed.events, file)?;

        self.met.account.merge(&parsed.account);
        let states = parsed.cells.states(&columns.coder, &mut self.log.tally.counts, &mut self.met);
        let mut events = Vec::with_capacity(states.len());
        let mut headers = parsed.headers.into_iter().peekable();
        for ((event, state), sequence) in parsed.events.iter().zip(states).zip(sequences) {
            let ParsedEvent { line, time, weight, .. } = *event;
            if let Some(step) = columns.line_step {
                while headers.next_if(|&header| header < line).is_some() {
                    self.latest_line = self.latest_line.saturating_add(step);
                }
                if line > self.latest_line.saturating_add(step) {
                    self.met.note(&[None]);
                    events.push(Event { sequence, state: None, time, weight });
                }
                self.latest_line = line;
            }
            events.push(Event { sequence, state, time, weight });
        }
        self.latest_line = self.latest_line.saturating_add(headers.count() * columns.line_step.unwrap_or(0));
        self.is_out_of_order = !self.log.add(&events)?;
        Ok(!self.is_out_of_order)
    }

    /// The sequence of each name. Those that are new get their subjects and groups.
    fn number(&mut self, names: &[&str], file: &File) -> Vec<u32> {
        let columns = &file.columns;
        let known = self.names.len();
        let sequences = self.names.index_all(names);
        if columns.id.is_some() {
            self.log.name_sequences(&self.names);
        }
        for sequence in known..self.names.len() {
            let name = self.names.get(sequence);
            if columns.id.is_some() {
                let id = if columns.group.is_some() { id_of(name) } else { name };
                let id = if file.suffix.is_empty() { id } else { id.strip_suffix(&file.suffix).unwrap_or(id) };
                self.missing_ids.meet(id, sequence as u32, &columns.coder.missing);
            }
            if columns.group.is_some() || self.options.group_each {
                let group = name.split(GROUP_SEPARATOR).next().unwrap_or("");
                self.log.groups.push(self.log.tally.counts.group(group));
            }
        }
        sequences
    }

    /// Gathers what shows whether each id is one subject.
    fn watch(&mut self, sequences: &[u32], events: &[ParsedEvent], columns: &Columns) {
        let has_times = columns.time.is_some();
        let times = (self.event_count..).zip(events).map(|(row, event)| if has_times { event.time } else { row });
        let timed = sequences.iter().copied().zip(times);
        self.event_count += events.len() as i64;
        self.missing_ids.follow(timed.clone(), has_times);
        // Groups that the user names in a log with times and no ids are series side by side, such as those of cities.
        let are_series = has_times && columns.id.is_none() && self.options.group.is_some();
        if columns.group.is_some() && !are_series && self.options.id_scope != Some(IdScope::Group) {
            for (sequence, time) in timed {
                self.spans.note(sequence as usize, time);
            }
        }
        if !has_times {
            for &sequence in sequences {
                self.runs += u64::from(self.latest_sequence.replace(sequence) != Some(sequence));
            }
        }
        if !self.is_shared.is_empty() {
            for &sequence in sequences {
                if let Some(is_shared) = self.is_shared.get_mut(sequence as usize) {
                    *is_shared = true;
                }
            }
        }
    }

    /// Fails at the second of two records that are sought.
    fn seek(&mut self, names: &[&str], events: &[ParsedEvent], file: &File) -> Result<()> {
        let Some(tie) = self.sought else { return Ok(()) };
        for (name, event) in
            names.iter().zip(events).filter(|(name, event)| event.time == tie.time && **name == tie.name)
        {
            if let Some(first) = &self.first_of_tie {
                let id = file.columns.id.map(|_| id_of(name));
                return Err(tie.fault(id, first, self.file_count > 1).on_line(event.line));
            }
            let place = if self.file_count > 1 { format!(" of {}", file.table.name()) } else { String::new() };
            self.first_of_tie = Some(format!("line {}{place}", event.line));
        }
        Ok(())
    }

    fn finish(mut self, timing: Option<Timing>) -> Result<Part> {
        let was_sorted = self.log.sorts();
        self.log.finish()?;
        let tally = self.log.tally;
        self.met.account.leave_out(Omission::Gap, tally.breaks);
        self.met.account.leave_out(Omission::RepeatedRecord, tally.repeats);
        let tie =
            |(sequence, time): (u32, i64)| Tie { name: self.names.get(sequence as usize).into(), time, step: None };
        let findings = Findings {
            times: timing.map(|_| self.times),
            spacing: timing.and_then(|timing| timing.spacing),
            was_sorted,
            gaps: tally.gaps,
            tie: tally.tie.map(tie),
            has_ids: self.has_ids,
            moves: self.spans.moves(self.names.iter().map(id_of)),
            missing_ids: self.missing_ids,
            resumptions: self.runs.saturating_sub(self.names.len() as u64),
            shared_ids: self.is_shared.iter().filter(|&&is_shared| is_shared).count() as u64,
        };
        Ok(Part { counts: tally.counts, met: self.met, log: Some(findings) })
    }
}
