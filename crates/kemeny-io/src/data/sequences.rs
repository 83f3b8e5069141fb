//! A row or a line for each sequence: panels, text and journeys.

use std::io::{BufRead, BufReader};

use foldhash::HashSet;
use kemeny::Settings;
use kemeny::fit::{CONVERTED, Counts, LOST, START};

use super::coder::Cells;
use super::header::Header;
use super::stream::Stream;
use super::{Coder, Data, DataOptions};
use crate::error::quoted;
use crate::table::{Row, Rows, Table, looks_numeric};
use crate::{Error, Result, Source, label};

/// How many rows the columns' roles are told from.
const SAMPLE_ROWS: usize = 1000;
/// This many first columns, and the last, are checked for holding the same states as the rest.
const CHECKED_COLUMNS: usize = 8;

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

impl Heading {
    fn in_group(group: Option<String>) -> Self {
        Self { weight: 1.0, group, id: None }
    }
}

impl Piece {
    fn push<'a>(&mut self, coder: &Coder, mut cells: impl Iterator<Item = &'a str>, heading: Heading) -> Result<()> {
        cells.try_for_each(|cell| self.cells.push(coder, cell))?;
        self.sequences.push((self.cells.len(), heading));
        Ok(())
    }

    fn count(self, coder: &Coder, counts: &mut Counts) -> Result<()> {
        let states = self.cells.states(coder, counts);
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

/// Counts the sequences of one file or frame, and returns any notices.
pub(super) fn read(
    data: &Data,
    options: &DataOptions,
    coder: &Coder,
    counts: &mut Counts,
    settings: &Settings,
) -> Result<Vec<String>> {
    let stream = match data {
        Data::File(source)
            if options.letters
                || (options.lines && !lines(source)?.any(|line| line.is_ok_and(|line| line.contains(',')))) =>
        {
            read_text(source, options, coder, counts, settings)?;
            return Ok(Vec::new());
        }
        Data::File(source) if options.lines => Stream::of_text(&Table::with_separator(source, b','))?,
        _ if options.lines || options.letters => {
            return Err(Error::new("`lines` and `letters` are for text; use `wide`"));
        }
        _ => Stream::open(data, &options.table)?,
    };
    let (layout, notice) = Layout::find(&stream, options)?;
    let numbers: Vec<usize> = layout.ends.into_iter().flatten().chain(layout.weight).collect();
    let coder = &coder.for_file(&stream.head, &layout.header, layout.states.as_deref().unwrap_or(&[]), &numbers);
    if let Some(&column) = layout.states.as_ref().and_then(|states| states.first()).filter(|_| layout.path.is_none()) {
        coder.follow(&stream.ordered_categories(column)?, counts);
    }
    let parse = |rows: Rows| {
        let mut piece = Piece::default();
        for row in rows.iter() {
            layout.parse(&row, options, coder, &mut piece).map_err(|error| error.on_line(row.line))?;
        }
        Ok(piece)
    };
    stream.run(&|_| true, settings, parse, |piece| piece.count(coder, counts).map(|()| true))?;
    Ok(notice.into_iter().chain(layout.header.notice()).collect())
}

fn lines(source: &Source) -> Result<std::io::Lines<impl BufRead + use<>>> {
    Ok(BufReader::new(source.text_reader()?).lines())
}

fn read_text(
    source: &Source,
    options: &DataOptions,
    coder: &Coder,
    counts: &mut Counts,
    settings: &Settings,
) -> Result<()> {
    if options.letters && source.head()?.trim_ascii_start().starts_with(b">") {
        return read_fasta(source, options, coder, counts, settings);
    }
    for (number, line) in (1..).zip(lines(source)?) {
        settings.progress("reading", 0.0)?;
        let line = line?;
        let mut piece = Piece::default();
        for text in line.split('\r').map(str::trim).filter(|text| !text.is_empty()) {
            let group = options.group_each.then(|| format!("line {number}"));
            let pushed = if options.letters {
                piece.push(coder, text.split_inclusive(|_| true), Heading::in_group(group))
            } else {
                piece.push(coder, text.split_whitespace(), Heading::in_group(group))
            };
            pushed.map_err(|error| error.on_line(number))?;
        }
        piece.count(coder, counts)?;
    }
    Ok(())
}

/// Each sequence is a line that begins with `>` and names it, and the letters of the lines below.
fn read_fasta(
    source: &Source,
    options: &DataOptions,
    coder: &Coder,
    counts: &mut Counts,
    settings: &Settings,
) -> Result<()> {
    let text = source.text()?;
    kemeny::memory::require(16.0 * text.len() as f64, || "counting the letters".into())?;
    for record in text.trim_start()[1..].split("\n>") {
        settings.progress("reading", 0.0)?;
        let (name, letters) = record.split_once('\n').unwrap_or((record, ""));
        let mut piece = Piece::default();
        let letters = letters.split_whitespace().flat_map(|run| run.split_inclusive(|_| true));
        piece.push(coder, letters, Heading::in_group(options.group_each.then(|| name.trim().into())))?;
        piece.count(coder, counts)?;
    }
    Ok(())
}

/// A column's name without the number at its end, as `wave` of `wave12`.
fn stem(name: &str) -> &str {
    name.trim_end_matches(char::is_numeric)
}

#[derive(Default)]
struct Layout {
    header: Header,
    /// The columns of the states, unless all are.
    states: Option<Vec<usize>>,
    path: Option<usize>,
    ends: Option<[usize; 2]>,
    id: Option<usize>,
    group: Option<usize>,
    weight: Option<usize>,
}

impl Layout {
    fn find(stream: &Stream, options: &DataOptions) -> Result<(Self, Option<String>)> {
        if options.lines {
            return Ok((Self::default(), None));
        }
        let range = options
            .columns
            .as_deref()
            .map(|range| range.split_once(':').ok_or_else(|| Error::new("`columns` is FIRST:LAST")))
            .transpose()?;
        let given = [&options.id, &options.group, &options.weight, &options.path, &options.converted, &options.lost];
        let names: Vec<&str> =
            given.into_iter().flatten().map(String::as_str).chain(range.into_iter().flat_map(<[_; 2]>::from)).collect();
        let named = Header::with(&stream.head, if names.is_empty() { &["id"] } else { &names });
        let is_named = named.is_some() || stream.is_named || !names.is_empty();
        let mut header = named.unwrap_or_else(|| Header::first_full(&stream.head));
        let body: Vec<Row> = stream.head.iter().filter(|row| row.line > header.line).take(SAMPLE_ROWS).collect();
        let cells_from = |first: usize| body.iter().flat_map(|row| row.cells().skip(first)).collect::<HashSet<_>>();
        if !is_named {
            let below = cells_from(0);
            let distinct = header.names.iter().collect::<HashSet<_>>().len();
            let known = header.names.iter().filter(|name| below.contains(name.as_str())).count();
            let numbers_waves =
                distinct > 2 && known < distinct && crate::chain::counts_up(header.names.iter().map(String::as_str));
            if !numbers_waves && (distinct < header.names.len() || 2 * known > distinct || body.is_empty()) {
                // Short rows of states above the first full one are no title.
                let first = stream
                    .head
                    .iter()
                    .find(|row| row.line == header.line || row.filled().any(|(_, cell)| below.contains(cell)));
                return Ok((Self { header: Header::absent(first.map_or(1, |row| row.line)), ..Self::default() }, None));
            }
        }
        let notice =
            (!is_named).then(|| format!("took line {} as the header; `lines` reads a file that has none", header.line));
        let id = header.choose(&options.id, Some("id"))?;
        let group = header.choose(&options.group, Some("group"))?;
        let weight = header.choose(&options.weight, None)?;
        let ends = match (header.choose(&options.converted, None)?, header.choose(&options.lost, None)?) {
            (Some(converted), Some(lost)) => Some([converted, lost]),
            (None, None) => None,
            _ => return Err(Error::new("`converted` and `lost` go together")),
        };
        let path = header.choose(&options.path, None)?;
        let span = match range {
            Some((first, last)) => header.find(first)?..header.find(last)? + 1,
            None => usize::from(header.names[0].is_empty())..header.names.len(),
        };
        let mut states: Vec<usize> = span.filter(|&column| ![id, group, weight].contains(&Some(column))).collect();
        if path.is_none() && range.is_none() && body.len() > 1 {
            let values = |column: usize| body.iter().map(move |row| row.get(column)).filter(|cell| !cell.is_empty());
            for &column in states.iter().take(CHECKED_COLUMNS).chain(states.last()) {
                let own: HashSet<&str> = values(column).collect();
                let others: HashSet<&str> =
                    states.iter().filter(|&&other| other != column).flat_map(|&other| values(other)).collect();
                let shared = own.intersection(&others).count();
                let is_unlike_others = !own.is_empty() && (shared == 0 || own.len() > 2 * others.len());
                // A column of one value may be a wave in which all agree, if it is named as the first wave is.
                let is_constant_wave = own.len() <= 1 && stem(&header.names[column]) == stem(&header.names[states[0]]);
                if options.cut.is_empty() && states.len() > 2 && is_unlike_others && !is_constant_wave {
                    let name = quoted(&header.names[column]);
                    return Err(header.fault(format!(
                        "the column {name} does not hold the others' states; name it with `id`, or give \
                         `columns=FIRST:LAST`"
                    )));
                }
            }
        }
        // Waves such as w1, w10, w2 go by their numbers.
        let wave =
            |column: usize| header.names[column].strip_prefix(stem(&header.names[states[0]]))?.parse::<u64>().ok();
        let waves: Option<Vec<(u64, usize)>> = states.iter().map(|&column| Some((wave(column)?, column))).collect();
        let is_named_by_word =
            states.first().is_some_and(|&first| header.names[first].starts_with(char::is_alphabetic));
        if range.is_none()
            && is_named_by_word
            && let Some(mut waves) = waves
        {
            waves.sort_unstable();
            states = waves.into_iter().map(|(_, column)| column).collect();
        }
        header.notes = stream.notes(path.or(states.first().copied()) == Some(0));
        Ok((Self { header, states: Some(states), path, ends, id, group, weight }, notice))
    }

    /// Whether a row holds numbers under the name of a total, where the first column is not of states.
    fn is_total(&self, row: &Row) -> Result<bool> {
        let Some(states) = self.states.as_ref().filter(|states| self.path.is_some() || !states.contains(&0)) else {
            return Ok(false);
        };
        let name = row.get(0);
        let is_number = |&column: &usize| row.get(column).is_empty() || looks_numeric(row.get(column));
        if !label::is_total(name) || !(self.path.is_some() || states.iter().all(is_number)) {
            return Ok(false);
        }
        if label::name(name) == "all" {
            return Err(Error::new(format!("{} may be data or a total; rename the row, or remove it", quoted(name))));
        }
        Ok(true)
    }

    fn parse(&self, row: &Row, options: &DataOptions, coder: &Coder, piece: &mut Piece) -> Result<()> {
        let key = self.path.or(self.states.as_ref().and_then(|columns| columns.first().copied())).unwrap_or(0);
        if !self.header.is_data(row, key)? || self.header.passes_over(row, self.is_total(row)?) {
            return Ok(());
        }
        let number = |column: usize| coder.numbers.weight(row.get(column));
        let weight = self.weight.map_or(Ok(1.0), number)?;
        let own_name = || self.id.map_or_else(|| format!("line {}", row.line), |column| row.get(column).into());
        let group = self.group.map(|column| row.get(column).into()).or_else(|| options.group_each.then(own_name));
        let id = self.id.map(|column| row.get(column)).filter(|id| !id.is_empty()).map(String::from);
        let heading = Heading { weight, group, id };
        match (self.path.map(|column| row.get(column).split('>').map(str::trim)), self.ends, &self.states) {
            (Some(steps), Some(columns), _) => {
                for (column, end) in columns.into_iter().zip([CONVERTED, LOST]) {
                    let count = if row.get(column).is_empty() { 0.0 } else { number(column)? };
                    let journey = [START].into_iter().chain(steps.clone().filter(|step| !step.is_empty())).chain([end]);
                    piece.push(coder, journey, Heading { weight: weight * count, ..heading.clone() })?;
                }
                Ok(())
            }
            (Some(steps), None, _) => piece.push(coder, steps, heading),
            (_, _, Some(columns)) => {
                let length = columns.iter().rposition(|&column| !row.get(column).is_empty()).map_or(0, |last| last + 1);
                piece.push(coder, columns[..length].iter().map(|&column| row.get(column)), heading)
            }
            _ => piece.push(coder, row.cells().take(row.extent()), heading),
        }
    }
}
