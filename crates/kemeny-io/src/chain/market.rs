//! The Matrix Market format. Its states are numbered from 1.

use std::io::{BufRead, BufReader, Read, Write};

use kemeny::{Chain, Digits, Draft, Edge, Entry, Number, States};

use super::{Parsed, as_double};
use crate::error::quoted;
use crate::table::{Dialect, Numerals, Row, Rows, Table, map_pieces};
use crate::{DecimalMark, Error, Result, Source};

pub(super) fn read<E: Entry>(source: &Source) -> Result<Parsed<E>> {
    let mut banner = String::new();
    BufReader::new(source.text_reader()?.take(1024)).read_line(&mut banner)?;
    let banner = banner.trim().split('\r').next().unwrap_or_default().to_lowercase();
    let words: Vec<&str> = banner.trim_start_matches('%').split_whitespace().collect();
    let [
        _,
        "matrix",
        storage @ ("coordinate" | "array"),
        field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
        symmetry @ ("general" | "symmetric"),
    ] = words[..]
    else {
        return Err(Error::at(
            1,
            format!("a chain is a real, integer or pattern matrix, general or symmetric, not {}", quoted(&banner)),
        ));
    };
    let pieces = Table::of_text(source, Dialect::WORDS).load()?;
    let is_data = |row: &Row| !row.get(0).starts_with('%');
    let sizes = pieces.iter().flat_map(Rows::iter).find(is_data).ok_or(Error::new("the line of sizes is missing"))?;
    let count = |column: usize| {
        sizes
            .get(column)
            .parse::<usize>()
            .map_err(|_| Error::at(sizes.line, "this should be the numbers of rows, columns and entries"))
    };
    let size = count(0)?;
    if size != count(1)? || size > States::MAX {
        return Err(Error::at(
            sizes.line,
            format!("the matrix is {size} by {}; it must be square, with at most {} states", count(1)?, States::MAX),
        ));
    }

    let is_sparse = storage == "coordinate";
    let width = if is_sparse { 3 - usize::from(field == "pattern") } else { 1 };
    let parts = map_pieces(&pieces, |rows| {
        let mut numerals = Numerals::new(DecimalMark::Point);
        let edge = |row: Row| {
            if row.len() != width {
                return Err(Error::at(row.line, format!("an entry should have {width} numbers, not {}", row.len())));
            }
            let state = |column: usize| match row.get(column).parse::<u32>() {
                _ if !is_sparse => Ok(0),
                Ok(state) if (1..=size).contains(&(state as usize)) => Ok(state - 1),
                _ => Err(Error::at(row.line, format!("{} is not a state from 1 to {size}", quoted(row.get(column))))),
            };
            let cell = if field == "pattern" { "1" } else { row.get(width - 1) };
            let ends = if is_sparse { [row.get(0), row.get(1)] } else { ["a row", "a column"] };
            Ok(Edge { from: state(0)?, to: state(1)?, weight: numerals.weight::<E>(cell, row.line, ends[0], ends[1])? })
        };
        let edges: Result<Vec<_>> = rows.iter().filter(|row| row.line > sizes.line && is_data(row)).map(edge).collect();
        Ok((edges?, numerals.digits))
    })?;
    let digits = parts.iter().fold(Digits::default(), |digits, part| digits.merge(part.1));
    let mut parts: Vec<Vec<Edge<E>>> = parts.into_iter().map(|part| part.0).collect();

    let is_symmetric = symmetry == "symmetric";
    let promised = match (is_sparse, is_symmetric) {
        (true, _) => count(2)?,
        (false, true) => size * (size + 1) / 2,
        (false, false) => size * size,
    };
    let found: usize = parts.iter().map(Vec::len).sum();
    if found != promised {
        return Err(Error::at(sizes.line, format!("{promised} entries are promised here, but the file has {found}")));
    }
    if !is_sparse {
        let by_columns = (0..size as u32)
            .flat_map(|to| (if is_symmetric { to } else { 0 }..size as u32).map(move |from| (from, to)));
        parts.iter_mut().flatten().zip(by_columns).for_each(|(edge, place)| (edge.from, edge.to) = place);
    }
    let edges = parts.iter().flatten().cloned();
    let mirrored = parts
        .iter()
        .filter(|_| is_symmetric)
        .flatten()
        .filter(|edge| edge.from != edge.to)
        .cloned()
        .map(Edge::reversed);
    Ok(Parsed::new(Draft::from_edges(States::numbered_from(1, size), edges.chain(mirrored))?, Some(digits)))
}

pub(super) fn write(chain: &Chain, out: &mut dyn Write) -> Result<()> {
    writeln!(
        out,
        "%%MatrixMarket matrix coordinate real general\n{0} {0} {1}",
        chain.size(),
        chain.transition_count()
    )?;
    for from in 0..chain.size() {
        for (to, chance) in chain.transitions(from) {
            writeln!(out, "{} {} {}", from + 1, to + 1, Number::from(as_double(&chance)?))?;
        }
    }
    Ok(())
}
