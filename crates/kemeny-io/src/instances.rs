//! What the samplers work on: graphs, factor graphs, tables of zeros and ones, and items.

use kemeny::mcmc::{BinaryTable, Factor, FactorGraph, Graph, Samples};
use kemeny::{Fraction, States};

use crate::data::Header;
use crate::error::quoted;
use crate::table::{Numerals, Row, Rows, Table, looks_numeric};
use crate::{Error, Reading, Result, Source, TableOptions, label, spreadsheet_text};

fn named<T>(source: &Source, read: impl FnOnce() -> Result<T>) -> Result<T> {
    read().map_err(|error| error.in_file(source.name()))
}

/// How to read a graph, in which two columns are always its links.
pub fn graph_reading(source: &Source, table: &TableOptions) -> Reading {
    let is_pairs = Table::open(source, table)
        .and_then(|table| table.load())
        .is_ok_and(|pieces| pieces[0].iter().all(|row| row.extent() <= 2));
    Reading {
        rules: kemeny::Rules { normalize: true, ..Default::default() },
        layout: is_pairs.then_some(crate::Layout::Edges),
        table: table.clone(),
        ..Reading::default()
    }
}

/// The links of an edge list or an adjacency matrix.
pub fn read_graph(source: &Source, table: &TableOptions) -> Result<Graph> {
    named(source, || {
        let (draft, _) = crate::chain::read_draft(source, &graph_reading(source, table))?;
        Ok(Graph::new(draft.states().clone(), draft.counts().map(|edge| (edge.from as usize, edge.to as usize)))?)
    })
}

/// A grid from its size, as in `10x20`.
pub fn grid(size: &str) -> Result<Graph> {
    let sides = size
        .split_once(['x', 'X', '×'])
        .and_then(|(rows, columns)| rows.trim().parse().ok().zip(columns.trim().parse().ok()));
    let (rows, columns) =
        sides.ok_or_else(|| Error::new(format!("a grid's size is like 10x20, not {}", quoted(size))))?;
    Ok(Graph::grid(rows, columns)?)
}

/// The words of a text, each with its line.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines())
        .flat_map(|(line, text)| text.split('#').next().unwrap_or("").split_whitespace().map(move |word| (line, word)))
}

fn next<'a, T: std::str::FromStr>(words: &mut impl Iterator<Item = (usize, &'a str)>, what: &str) -> Result<T> {
    let (line, word) = words.next().ok_or_else(|| Error::new(format!("the file ends where {what} should be")))?;
    word.parse().map_err(|_| Error::at(line, format!("{} is not {what}", quoted(word))))
}

/// A count, and so many items.
fn list<'a, T: std::str::FromStr>(words: &mut impl Iterator<Item = (usize, &'a str)>, what: &str) -> Result<Vec<T>> {
    (0..next::<usize>(words, "a count")?).map(|_| next(words, what)).collect()
}

/// A model in the UAI format, with any file of evidence.
pub fn read_factor_graph(model: &Source, evidence: Option<&Source>) -> Result<FactorGraph> {
    let observed = |source| {
        named(source, || {
            let text = source.text()?;
            let numbers: Vec<usize> =
                words(&text).map(|word| next(&mut [word].into_iter(), "a whole number")).collect::<Result<_>>()?;
            match &numbers[..] {
                [] => Ok(Vec::new()),
                // The older form begins with the number of cases.
                [1, count, pairs @ ..] | [count, pairs @ ..] if pairs.len() % 2 == 0 && pairs.len() / 2 == *count => {
                    Ok(pairs.chunks(2).map(|pair| (pair[0], pair[1])).collect())
                }
                _ => Err(Error::new("evidence is a count, and then so many pairs of a variable and its value")),
            }
        })
    };
    let evidence = evidence.map_or(Ok(Vec::new()), observed)?;
    named(model, || {
        let text = model.text()?;
        let words = &mut words(&text);
        if !["MARKOV", "BAYES"].contains(&&*next::<String>(words, "MARKOV or BAYES")?.to_uppercase()) {
            return Err(Error::new("a UAI file begins with MARKOV or BAYES"));
        }
        let sizes = list(words, "a variable's number of values")?;
        let scopes: Vec<Vec<usize>> = (0..next::<usize>(words, "the number of factors")?)
            .map(|_| list(words, "a variable"))
            .collect::<Result<_>>()?;
        let factors: Vec<_> = scopes
            .into_iter()
            .map(|variables| Ok(Factor { variables, table: list(words, "a weight")? }))
            .collect::<Result<_>>()?;
        if let Some((line, word)) = words.next() {
            return Err(Error::at(line, format!("{} comes after the last table", quoted(word))));
        }
        Ok(FactorGraph::new(sizes, &factors, &evidence)?)
    })
}

/// A table of zeros and ones.
pub struct Responses {
    /// The cells.
    pub table: BinaryTable,
    /// The columns' names.
    pub columns: States,
    /// For each row, whether it is in the first row's group.
    pub subgroup: Option<Vec<bool>>,
}

/// Reads a table of zeros and ones, which may have labels above and on the left, and a column of two groups.
pub fn read_responses(source: &Source, group: Option<&str>, options: &TableOptions) -> Result<Responses> {
    let binary = |cell: &str| match &*label::of_cell(cell).to_lowercase() {
        "0" | "false" => Some(false),
        "1" | "true" => Some(true),
        _ => cell.parse().ok().filter(|value| [0.0, 1.0].contains(value)).map(|value: f64| value == 1.0),
    };
    named(source, || {
        let pieces = Table::open(source, options)?.load()?;
        let rows: Vec<Row> = pieces
            .iter()
            .flat_map(Rows::iter)
            .filter(|row| row.filled().count() > 1 && !label::is_total(row.get(0)))
            .collect();
        let first = Header::first_full(&pieces[0]);
        let is_header = |names: &[String]| {
            names.len() > 2
                && (names[0].is_empty()
                    || crate::chain::counts_up(names[1..].iter().map(String::as_str))
                        && binary(&names[names.len() - 1]).is_none())
                || names.iter().skip(1).all(|name| !looks_numeric(name) && binary(name).is_none())
        };
        let mut header = if group.is_some() || is_header(&first.names) {
            first
        } else {
            Header { line: first.line.saturating_sub(1), names: Vec::new() }
        };
        let body: Vec<&Row> = rows.iter().filter(|row| row.line > header.line).collect();
        let width = body.iter().map(|row| row.extent()).max().unwrap_or(0);
        if header.names.len() + 1 == width {
            header.names.insert(0, String::new());
        }
        let (name, group) =
            (|column: usize| header.names.get(column), group.map(|name| header.find(name)).transpose()?);
        let has_labels = name(0).is_some_and(|name| ["", "id"].contains(&&*label::name(name)))
            || 2 * body.iter().filter(|row| binary(row.get(0)).is_none()).count() > body.len();
        let columns: Vec<usize> = (usize::from(has_labels)..width)
            .filter(|&column| Some(column) != group && !name(column).is_some_and(|name| label::is_total(name)))
            .collect();
        let cell = |row: &Row, column: usize| {
            binary(row.get(column)).ok_or_else(|| {
                Error::at(
                    row.line,
                    format!("column {} has {}, and each cell must be 0 or 1", column + 1, quoted(row.get(column))),
                )
            })
        };
        let cells: Vec<bool> =
            body.iter().flat_map(|row| columns.iter().map(|&column| cell(row, column))).collect::<Result<_>>()?;
        if group
            .is_some_and(|column| body.iter().map(|row| row.get(column)).collect::<foldhash::HashSet<_>>().len() != 2)
        {
            return Err(Error::new("the column of groups must have two different values"));
        }
        Ok(Responses {
            table: BinaryTable::new(body.len(), columns.len(), |row, column| cells[row * columns.len() + column])?,
            columns: States::labelled(columns.iter().filter_map(|&column| name(column)))
                .ok()
                .filter(|names| names.len() == columns.len())
                .unwrap_or(States::numbered(columns.len())),
            subgroup: group.map(|column| body.iter().map(|row| row.get(column) == body[0].get(column)).collect()),
        })
    })
}

/// The numbers in these columns, exactly.
pub fn read_columns<const N: usize>(
    source: &Source,
    names: [&str; N],
    options: &TableOptions,
) -> Result<[Vec<Fraction>; N]> {
    named(source, || {
        let pieces = Table::open(source, options)?.load()?;
        let header = Header::with(&pieces[0], &names).unwrap_or_else(|| Header::first_full(&pieces[0]));
        let columns: Vec<usize> = names.iter().map(|name| header.find(name)).collect::<Result<_>>()?;
        let (mut numerals, mut numbers) = (
            Numerals::settle(&pieces, options.decimal, |line, column| line > header.line && columns.contains(&column))?,
            names.map(|_| Vec::new()),
        );
        for row in pieces.iter().flat_map(Rows::iter).filter(|row| !label::is_total(row.get(0))) {
            for (&column, numbers) in columns
                .iter()
                .zip(&mut numbers)
                .take(if header.is_data(&row, columns[0]).map_err(|error| error.on_line(row.line))? { N } else { 0 })
            {
                numbers.push(numerals.read(row.get(column)).map_err(|fault| {
                    Error::at(row.line, format!("the {}, {}, {fault}", header.names[column], quoted(row.get(column))))
                })?);
            }
        }
        Ok(numbers)
    })
}

/// Writes the rows `chain,sweep,…`. With `states`, each value is written as its label.
pub fn write_draws(
    samples: &Samples,
    columns: &States,
    states: Option<&States>,
    out: &mut dyn std::io::Write,
) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer
        .write_record(
            ["chain".into(), "sweep".into()]
                .into_iter()
                .chain(columns.labels().map(|name| spreadsheet_text(&name).into_owned())),
        )
        .map_err(Error::new)?;
    for (chain, draws) in samples.draws.iter().enumerate() {
        for (rank, draw) in (1..).zip(draws) {
            let cell = |&value: &f64| {
                states.map_or_else(
                    || value.to_string(),
                    |states| spreadsheet_text(&states.label(value as usize)).into_owned(),
                )
            };
            let place = [chain.to_string(), (samples.burn_in + rank * samples.thinning).to_string()];
            writer.write_record(place.into_iter().chain(draw.iter().map(cell))).map_err(Error::new)?;
        }
    }
    Ok(writer.flush()?)
}
