//! Encodings, compression and workbooks.

use std::io::Write;

use kemeny_io::{DataOptions, Source};

use crate::{assert_says, counted, counted_in, with};

fn counted_bytes(bytes: impl Into<Vec<u8>>, options: &DataOptions) -> String {
    counted_in(&[Source::from_bytes("f", bytes)], options)
}

#[test]
fn the_encoding_and_the_separator_can_be_given() {
    let utf16: Vec<u8> = "state\nété\nhiver\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_says(counted_bytes(utf16.clone(), &DataOptions::default()), "`encoding=utf-16`");
    assert_eq!(counted_bytes(utf16, &with(|options| options.table.encoding = "utf-16".parse().ok())), "été>hiver 1");
    let colons = with(|options| options.table.separator = ":".parse().ok());
    assert_eq!(counted("id:state\n1:a,b\n1:c\n", &colons), "a,b>c 1");
}

#[test]
fn compression_is_undone() {
    const LOG: &[u8] = b"state\na\nb\n";
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    bzip2.write_all(LOG).unwrap();
    let zip_of = |names: &[&str]| {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for name in names {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(LOG).unwrap();
        }
        zip.finish().unwrap().into_inner()
    };
    let folder = tempfile::tempdir().unwrap();
    let open = |bytes: Vec<u8>| {
        std::fs::write(folder.path().join("log"), bytes).unwrap();
        Source::open(folder.path().join("log"))
    };
    for bytes in
        [bzip2.finish().unwrap(), zstd::encode_all(LOG, 0).unwrap(), zip_of(&["log.csv", "__MACOSX/._log.csv"])]
    {
        assert_eq!(counted_in(&[open(bytes).unwrap()], &DataOptions::default()), "a>b 1");
    }
    assert_says(open(zip_of(&["a.csv", "b.csv"])).unwrap_err().to_string(), "2 files ('a.csv', 'b.csv')");
}

#[cfg(feature = "workbooks")]
mod workbooks {
    use rust_xlsxwriter::{Format, Workbook, Worksheet};

    use super::*;

    /// A workbook whose first sheet has these columns, and whatever `add` puts in it.
    fn workbook(columns: &[&[&str]], add: impl FnOnce(&mut Worksheet)) -> Workbook {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet();
        for (column, cells) in (0..).zip(columns) {
            sheet.write_column(0, column, cells.iter().copied()).unwrap();
        }
        add(sheet);
        workbook
    }

    fn read(mut workbook: Workbook) -> String {
        counted_bytes(workbook.save_to_buffer().unwrap(), &DataOptions::default())
    }

    #[test]
    fn merged_cells_all_have_the_value() {
        let merge = |sheet: &mut Worksheet| {
            sheet.merge_range(1, 1, 2, 1, "x", &Format::new()).unwrap();
            sheet.merge_range(3, 1, 4, 1, "y", &Format::new()).unwrap();
        };
        assert_eq!(read(workbook(&[&["state", "a", "b", "a", "b"], &["group"]], merge)), "a>b 2");
    }

    #[test]
    fn a_legend_is_not_taken_for_the_data() {
        let data = || workbook(&[&["state", "a", "b", "a"]], |_| ());
        let mut with_legend = data();
        with_legend.add_worksheet().write_row_matrix(0, 0, [["state", "meaning"], ["a", "dry"], ["b", "wet"]]).unwrap();
        assert_says(read(with_legend), "`sheet`");
        let mut with_notes = data();
        with_notes.add_worksheet().write(0, 0, "Collected in May").unwrap();
        assert_eq!(read(with_notes), "a>b 1, b>a 1");
    }

    #[test]
    fn a_formula_must_have_been_calculated() {
        let formula = |sheet: &mut Worksheet| _ = sheet.write_formula(3, 0, "=1+1").unwrap();
        assert_says(read(workbook(&[&["state", "1", "2"]], formula)), "line 4: a formula here was never calculated");
    }

    #[test]
    fn durations_pass_a_day() {
        let durations = |sheet: &mut Worksheet| {
            for (row, days) in (1..).zip([1.5, 0.5, 1.0]) {
                sheet.write_with_format(row, 1, days, &Format::new().set_num_format("[h]:mm:ss")).unwrap();
            }
        };
        let bytes = workbook(&[&["state", "c", "a", "b"], &["time"]], durations).save_to_buffer().unwrap();
        assert_eq!(counted_bytes(bytes, &with(|options| options.step = "12h".parse().ok())), "a>b 1, b>c 1");
    }
}

#[test]
#[cfg(not(feature = "parquet"))]
fn parquet_names_the_feature_that_it_needs() {
    assert_says(counted("PAR1", &DataOptions::default()), "feature 'parquet'");
}
