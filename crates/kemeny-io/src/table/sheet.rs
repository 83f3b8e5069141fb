//! A workbook's sheet as text, so that one reader serves both.

use std::io::Cursor;

use calamine::{Data, Range, Reader};

use crate::{Error, Result, label};

/// Row numbers become line numbers.
pub(super) fn as_csv(workbook: Vec<u8>, wanted: Option<&str>) -> Result<Vec<u8>> {
    let cells = choose_sheet(&workbook, wanted)?;
    let mut writer = csv::Writer::from_writer(vec![b'\n'; cells.start().map_or(0, |(row, _)| row as usize)]);
    for row in cells.rows() {
        let mut cells: Vec<String> = row.iter().map(text).collect();
        // A comment in a workbook is one cell.
        if label::is_comment(&cells[0]) && cells[1..].iter().any(|cell| !cell.is_empty()) {
            cells[0] = label::spreadsheet_text(&cells[0]).into();
        }
        writer.write_record(cells).map_err(Error::new)?;
    }
    writer.into_inner().map_err(Error::new)
}

fn choose_sheet(workbook: &[u8], wanted: Option<&str>) -> Result<Range<Data>> {
    let unreadable = |error| Error::new(format!("this cannot be read as a workbook: {error}"));
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(workbook)).map_err(unreadable)?;
    let names = workbook.sheet_names();
    let mut sheets = Vec::new();
    for name in names.iter().filter(|name| wanted.is_none_or(|wanted| wanted.to_lowercase() == name.to_lowercase())) {
        let cells = workbook.worksheet_range(name).map_err(unreadable)?;
        let formulas = workbook.worksheet_formula(name).map_err(unreadable)?;
        let (top, left) = formulas.start().unwrap_or_default();
        let mut places = formulas.used_cells().map(|(row, column, _)| (top + row as u32, left + column as u32));
        if let Some((row, _)) = places.find(|&place| matches!(cells.get_value(place), None | Some(Data::Empty))) {
            let message = "a formula here has no saved value; open the workbook in a spreadsheet program and save it";
            return Err(Error::at(row as usize + 1, message));
        }
        sheets.push(cells);
    }
    // A sheet of notes beside the table is no rival to it.
    if sheets.iter().any(|sheet| sheet.width() > 1) {
        sheets.retain(|sheet| sheet.width() > 1);
    } else if sheets.iter().any(|sheet| !sheet.is_empty()) {
        sheets.retain(|sheet| !sheet.is_empty());
    }
    <[_; 1]>::try_from(sheets)
        .map(|[sheet]| sheet)
        .map_err(|_| Error::new(format!("choose one of the sheets with `sheet`: {}", names.join(", "))))
}

fn text(cell: &Data) -> String {
    match cell {
        Data::DateTime(moment) if moment.is_datetime() => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}")
                .replace("T00:00:00.000", "")
        }
        _ => cell.to_string(),
    }
}
