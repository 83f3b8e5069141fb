//! A page for a terminal.

use std::borrow::Cow;
use std::io::{Result, Write};

use unicode_width::UnicodeWidthStr;

use crate::{Grid, Page, Part, Value};

const LINE_WIDTH: usize = 100;
/// A table with more rows than the first of these is cut to the second.
const ROWS: (usize, usize) = (40, 15);
const COLUMNS: (usize, usize) = (13, 10);

/// How much of a long table is shown.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Extent {
    /// All of it.
    Whole,
    /// The leading rows, and then this advice on how to get the rest.
    Cut(&'static str),
}

/// Writes sentences, and tables aligned with six significant digits.
pub fn write_text(page: &Page, extent: Extent, out: &mut impl Write) -> Result<()> {
    for (rank, part) in page.parts().iter().enumerate() {
        if rank > 0 {
            writeln!(out)?;
        }
        match part {
            Part::Paragraph(text) => paragraph(&plain(text), out)?,
            Part::Grid(grid) => table(grid, extent, out)?,
        }
    }
    Ok(())
}

/// Text with its control characters spelt out, so that a label cannot break a line or command a terminal.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.chars()
        .map(|letter| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() })
        .collect()
}

fn paragraph(text: &str, out: &mut impl Write) -> Result<()> {
    let mut used = 0;
    for word in text.split(' ') {
        let gap = match used {
            0 => "",
            _ if used + word.width() >= LINE_WIDTH => "\n",
            _ => " ",
        };
        used = word.width() + if gap == " " { used + 1 } else { 0 };
        write!(out, "{gap}{word}")?;
    }
    writeln!(out)
}

fn table(grid: &Grid, extent: Extent, out: &mut impl Write) -> Result<()> {
    let kept =
        |count: usize, (most, cut): (usize, usize)| if count > most && extent != Extent::Whole { cut } else { count };
    let rows = grid.leading(kept(grid.height(), ROWS));
    let width = kept(grid.header().len(), COLUMNS);
    let is_numeric = |cell: Value| matches!(cell, Value::Number(_) | Value::Count(_));
    let goes_right: Vec<bool> = rows.first().map_or(vec![false; width], |&row| grid.row(row).map(is_numeric).collect());
    let lines = || {
        let header: Vec<String> = grid.header()[..width].iter().map(|heading| plain(heading).into()).collect();
        let cells = |&row: &usize| grid.row(row).take(width).map(|cell| plain(&cell.to_string()).into()).collect();
        [header].into_iter().chain(rows.iter().map(cells))
    };
    let mut widths = vec![0; width];
    lines().for_each(|line| widths.iter_mut().zip(line).for_each(|(widest, cell)| *widest = cell.width().max(*widest)));
    for cells in lines() {
        let mut line = String::new();
        for ((cell, width), goes_right) in cells.iter().zip(&widths).zip(&goes_right) {
            let padding = " ".repeat(width - cell.width());
            line.extend(if *goes_right { ["  ", &padding, cell] } else { ["  ", cell, &padding] });
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    let which = if grid.is_ranked() { "largest" } else { "first" };
    let cuts = [
        (rows.len() < grid.height()).then(|| format!("the {which} {} of {} rows", rows.len(), grid.height())),
        (width < grid.header().len()).then(|| format!("the first {width} of {} columns", grid.header().len())),
    ];
    match (extent, cuts.into_iter().flatten().collect::<Vec<_>>().join(" and ")) {
        (Extent::Cut(advice), cuts) if !cuts.is_empty() => writeln!(out, "  ({cuts}; {advice})"),
        _ => Ok(()),
    }
}
