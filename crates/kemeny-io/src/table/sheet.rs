//! A workbook's sheet as text, so that one reader serves both.

use std::io::{Cursor, Read};

use calamine::{Data, Dimensions, Range, Reader, Sheets};
use foldhash::HashSet;

use crate::error::listed;
use crate::{Error, Result, label};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

/// The sheet's name, and its text. Row numbers become line numbers.
pub(super) fn as_csv(bytes: &[u8], wanted: Option<&str>) -> Result<(String, Vec<u8>)> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let (name, mut cells) = choose_sheet(&mut workbook, wanted)?;
    check_formulas(&workbook.worksheet_formula(&name).map_err(unreadable)?, &cells, bytes)?;
    fill_down(&mut cells, &merged_cells(&mut workbook, &name)?);

    let mut writer = csv::Writer::from_writer(vec![b'\n'; cells.start().map_or(0, |(row, _)| row as usize)]);
    for row in cells.rows() {
        let mut cells: Vec<String> = row.iter().map(text).collect();
        // A comment in a workbook is one cell.
        if label::is_comment(&cells[0]) && cells[1..].iter().any(|cell| !cell.is_empty()) {
            cells[0] = label::spreadsheet_text(&cells[0]).into();
        }
        writer.write_record(cells).map_err(Error::new)?;
    }
    Ok((name, writer.into_inner().map_err(Error::new)?))
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::new(format!("this cannot be read as a workbook: {error}"))
}

fn choose_sheet(workbook: &mut Workbook, wanted: Option<&str>) -> Result<(String, Range<Data>)> {
    let names = workbook.sheet_names();
    let mut sheets = Vec::new();
    for name in names.iter().filter(|name| wanted.is_none_or(|wanted| wanted.to_lowercase() == name.to_lowercase())) {
        sheets.push((name.clone(), workbook.worksheet_range(name).map_err(unreadable)?));
    }
    if sheets.iter().any(|(_, cells)| !is_prose(cells)) {
        sheets.retain(|(_, cells)| !is_prose(cells));
    } else if sheets.iter().any(|(_, cells)| !cells.is_empty()) {
        sheets.retain(|(_, cells)| !cells.is_empty());
    }
    let chosen = sheets.pop().filter(|_| sheets.is_empty());
    chosen.ok_or_else(|| Error::new(format!("choose one of the sheets with `sheet`: {}", listed(&names))))
}

/// Whether a sheet holds only notes: one column of texts, none of which occurs twice.
fn is_prose(cells: &Range<Data>) -> bool {
    let mut seen = HashSet::default();
    cells.width() <= 1 && cells.used_cells().all(|(.., cell)| matches!(cell, Data::String(text) if seen.insert(text)))
}

/// A library that writes formulas does not calculate them. It leaves their values out, or puts 0 for each.
fn check_formulas(formulas: &Range<String>, cells: &Range<Data>, workbook: &[u8]) -> Result<()> {
    let (top, left) = formulas.start().unwrap_or_default();
    let places: Vec<(u32, u32)> =
        formulas.used_cells().map(|(row, column, _)| (top + row as u32, left + column as u32)).collect();
    let value = |place: &(u32, u32)| cells.get_value(*place).map_or(String::new(), Data::to_string);
    let lacks_value = |place: &&(u32, u32)| matches!(cells.get_value(**place), None | Some(Data::Empty));
    let are_stand_ins = || places.iter().all(|place| value(place) == "0") && asks_for_calculation(workbook);
    match places.iter().find(lacks_value).or(places.first().filter(|_| are_stand_ins())) {
        Some((row, _)) => Err(Error::at(
            *row as usize + 1,
            "a formula here was never calculated; open the workbook in a spreadsheet program and save it",
        )),
        None => Ok(()),
    }
}

/// Whether an xlsx workbook tells the program that opens it to calculate every formula.
fn asks_for_calculation(workbook: &[u8]) -> bool {
    let settings = || {
        let mut text = String::new();
        let mut archive = zip::ZipArchive::new(Cursor::new(workbook)).ok()?;
        archive.by_name("xl/workbook.xml").ok()?.read_to_string(&mut text).ok()?;
        Some(text)
    };
    settings().is_some_and(|text| text.contains(r#"fullCalcOnLoad="1""#))
}

fn merged_cells(workbook: &mut Workbook, sheet: &str) -> Result<Vec<Dimensions>> {
    match workbook {
        Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(unreadable),
        Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(unreadable),
        _ => Ok(Vec::new()),
    }
}

/// Cells that are merged down one column all have the value that only the first one holds.
fn fill_down(cells: &mut Range<Data>, merged: &[Dimensions]) {
    let Some((last_row, _)) = cells.end() else { return };
    for &Dimensions { start, end } in merged.iter().filter(|area| area.start.1 == area.end.1) {
        let Some(value) = cells.get_value(start).cloned() else { continue };
        for row in start.0 + 1..=end.0.min(last_row) {
            cells.set_value((row, start.1), value.clone());
        }
    }
}

fn text(cell: &Data) -> String {
    match cell {
        // A time of day is stored as a moment of day 0.
        Data::DateTime(span) if span.is_duration() || span.as_f64() < 1.0 => {
            let milliseconds = (span.as_f64().abs() * 86_400_000.0).round() as u64;
            let seconds = milliseconds / 1000;
            let sign = if span.as_f64() < 0.0 { "-" } else { "" };
            format!("{sign}{}:{:02}:{:02}.{:03}", seconds / 3600, seconds / 60 % 60, seconds % 60, milliseconds % 1000)
                .replace(".000", "")
        }
        Data::DateTime(moment) => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}")
                .replace("T00:00:00.000", "")
        }
        _ => cell.to_string(),
    }
}
