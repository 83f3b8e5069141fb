//! Transitions that have been counted already.

use kemeny::Settings;
use kemeny::fit::Counts;

use super::header::Header;
use super::stream::Stream;
use super::{Coder, Data, DataOptions};
use crate::chain::read_draft;
use crate::table::{MAX_PREAMBLE, Row, Rows};
use crate::table::{WEIGHTS, edge_columns};
use crate::{Error, Reading, Result, label};

/// Rows that all sum to within this of 1 hold probabilities, and not counts.
const SUM_TOLERANCE: f64 = 0.02;

/// Returns any notices.
pub(super) fn read(
    data: &Data,
    options: &DataOptions,
    coder: &Coder,
    counts: &mut Counts,
    settings: &Settings,
) -> Result<Vec<String>> {
    let stream = Stream::open(data, &options.table);
    let header = stream.as_ref().ok().and_then(|stream| {
        let mut rows = stream.head.iter().take(MAX_PREAMBLE);
        rows.find_map(|row| Some((Header::of(&row), edge_columns(&row)?, stream.is_named)))
    });
    match (header, data) {
        (Some((mut header, (from, to), is_named)), _)
            if is_named || options.weight.is_some() || header.choose(&options.group, Some("group"))?.is_some() =>
        {
            let stream = stream?;
            let ends = if options.transpose { (to, from) } else { (from, to) };
            header.notes = stream.notes(false);
            let add = edge_adder(&stream.head, &header, ends, options, coder)?;
            let consume = |rows: Rows| {
                rows.iter()
                    .try_for_each(|row| add(&row, counts).map_err(|error| error.on_line(row.line)))
                    .map(|()| true)
            };
            stream.run(&|_| true, settings, Ok, consume)?;
            Ok(header.notice().into_iter().collect())
        }
        (_, Data::File(source)) if options.group.is_none() && options.weight.is_none() => {
            let (draft, notices) = read_draft(source, &Reading { table: options.table.clone(), ..Reading::default() })?;
            add_matrix(&draft, options.transpose, counts)?;
            Ok(notices)
        }
        _ => Err(stream.err().unwrap_or_else(|| Error::new("these counts need the columns from, to and count"))),
    }
}

fn add_matrix(draft: &kemeny::Draft<f64>, transpose: bool, counts: &mut Counts) -> Result<()> {
    let mut totals = vec![0.0; draft.states().len()];
    let edges = draft.counts().map(|edge| if transpose { edge.reversed() } else { edge });
    edges.clone().for_each(|edge| totals[edge.from as usize] += edge.weight);
    if edges.clone().any(|edge| edge.weight.fract() != 0.0)
        && totals.iter().all(|total| *total == 0.0 || (total - 1.0).abs() < SUM_TOLERANCE)
    {
        return Err(Error::new(
            "the rows sum to 1, so these are probabilities and not counts; `kemeny analyze` takes them",
        ));
    }
    Ok(counts.add_matrix(draft, transpose)?)
}

/// What counts one row of an edge list.
fn edge_adder<'a>(
    head: &Rows,
    header: &'a Header,
    (from, to): (usize, usize),
    options: &DataOptions,
    coder: &Coder,
) -> Result<impl Fn(&Row, &mut Counts) -> Result<()> + Sync + use<'a>> {
    let group = header.choose(&options.group, Some("group"))?;
    let weight = header
        .choose(&options.weight, ["count"].into_iter().chain(WEIGHTS).find(|name| header.position(name).is_some()))?;
    let coder = coder.for_file(head, header, &[], weight.as_slice());
    Ok(move |row: &Row, counts: &mut Counts| {
        if !header.is_data(row, from)? {
            return Ok(());
        }
        if row.get(from).is_empty() || row.get(to).is_empty() {
            return Err(Error::new("a state is missing"));
        }
        let [from, to] = [from, to].map(|column| counts.state(&label::of_cell(row.get(column))));
        let count = weight.map_or(Ok(1.0), |column| coder.numbers.weight(row.get(column)))?;
        let group = group.map(|column| counts.group(row.get(column)));
        Ok(counts.add_transition(from, to, count, group)?)
    })
}
