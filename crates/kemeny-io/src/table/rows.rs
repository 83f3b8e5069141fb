//! A run of rows, split into cells.

use memchr::memchr;

use crate::label;
use crate::source::line_ends;

/// Stands for any run of spaces and tabs.
pub(crate) const WHITE_SPACE: u8 = b' ';

/// How text is cut into cells.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Dialect {
    pub separator: u8,
    /// Whether quotation marks may enclose a cell.
    pub has_quotes: bool,
}

impl Dialect {
    pub const CSV: Self = Self { separator: b',', has_quotes: true };
    /// Words with white space between them.
    pub const WORDS: Self = Self { separator: WHITE_SPACE, has_quotes: false };
}

/// The rows that say something: not the blank ones, comments, rules or code fences.
#[derive(Default)]
pub(crate) struct Rows {
    text: String,
    cells: Vec<(u32, u32)>,
    /// Each row's line, and the end of its cells.
    rows: Vec<(usize, usize)>,
    separator: u8,
    /// How many lines were comments.
    pub comments: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub line: usize,
    text: &'a str,
    cells: &'a [(u32, u32)],
}

/// A bit for each byte that ends a cell. Cells are too short for a search of each to pay.
fn marks(bytes: &[u8], separator: u8) -> Vec<u64> {
    let (runs, rest) = bytes.as_chunks::<64>();
    let mut last = [b'0'; 64];
    last[..rest.len()].copy_from_slice(rest);
    let of_run = |run: &[u8; 64]| {
        let flags = run.map(|byte| u8::from((byte == separator) | (byte == b'\n')));
        // The product gathers the low bits of eight bytes into its top byte.
        let gathered = |word: &[u8; 8]| (u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        u64::from_le_bytes(std::array::from_fn(|at| gathered(&flags.as_chunks().0[at])))
    };
    runs.iter().chain([&last]).map(of_run).collect()
}

impl Rows {
    /// The text must end with a line end.
    pub fn split(mut text: String, Dialect { separator, has_quotes }: Dialect, first_line: usize) -> Self {
        if separator == WHITE_SPACE && text.contains('\t') {
            text = text.replace('\t', " ");
        }
        let mut rows = Self {
            separator,
            cells: Vec::with_capacity(text.len() / 6),
            rows: Vec::with_capacity(text.len() / 24),
            ..Self::default()
        };
        if has_quotes && memchr(b'"', text.as_bytes()).is_some() {
            rows.unquote(&text, first_line);
            return rows;
        }
        let mut start = 0;
        let mut line = first_line;
        for (offset, mut marks) in (0..).step_by(64).zip(marks(text.as_bytes(), separator)) {
            while marks != 0 {
                let end = offset + marks.trailing_zeros() as usize;
                rows.push_cell(&text, start, end);
                start = end + 1;
                marks &= marks - 1;
                if text.as_bytes()[end] == b'\n' {
                    rows.end_row(&text, line, false);
                    line += 1;
                }
            }
        }
        Self { text, ..rows }
    }

    /// From a function that appends the cell at a row and column.
    #[cfg(feature = "arrow")]
    pub fn from_cells(
        first_line: usize,
        height: usize,
        width: usize,
        mut cell: impl FnMut(usize, usize, &mut String) -> crate::Result<()>,
    ) -> crate::Result<Self> {
        let mut rows = Self { separator: b',', ..Self::default() };
        let mut text = String::new();
        for row in 0..height {
            for column in 0..width {
                let start = text.len();
                cell(row, column, &mut text)?;
                rows.push_cell(&text, start, text.len());
            }
            rows.rows.push((first_line + row, rows.cells.len()));
        }
        Ok(Self { text, ..rows })
    }

    fn unquote(&mut self, quoted: &str, first_line: usize) {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.separator).terminator(csv::Terminator::Any(b'\n'));
        let mut reader = builder.from_reader(quoted.as_bytes());
        let mut record = csv::StringRecord::new();
        let mut text = String::with_capacity(quoted.len());
        while reader.read_record(&mut record).unwrap_or(false) {
            let row_start = text.len();
            for cell in &record {
                // After a separator and a space, the quotation marks are still there.
                let bare = cell.strip_prefix(" \"").and_then(|rest| rest.trim_end().strip_suffix('"')).unwrap_or(cell);
                text.push_str(bare);
                self.push_cell(&text, text.len() - bare.len(), text.len());
            }
            let last_line = first_line + reader.position().line() as usize - 2;
            // A spreadsheet quotes a comment that holds the separator, but then fills no other cell.
            let is_quoted =
                record.position().is_some_and(|start| quoted[start.byte() as usize..].trim_start().starts_with('"'));
            let is_data = is_quoted && record.iter().skip(1).any(|cell| !cell.trim().is_empty());
            self.end_row(&text, last_line.saturating_sub(line_ends(&text.as_bytes()[row_start..])), is_data);
        }
        self.text = text;
    }

    #[inline(always)]
    fn push_cell(&mut self, text: &str, mut start: usize, mut end: usize) {
        let is_plain = |at: usize| text.as_bytes()[at].is_ascii_graphic();
        if start < end && !(is_plain(start) && is_plain(end - 1)) {
            let is_padding =
                |letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\x1a' | '\u{200b}' | '\u{feff}');
            end = start + text[start..end].trim_end_matches(is_padding).len();
            start = end - text[start..end].trim_start_matches(is_padding).len();
        }
        if start < end || self.separator != WHITE_SPACE {
            self.cells.push((start as u32, end as u32));
        }
    }

    #[inline(always)]
    fn end_row(&mut self, text: &str, line: usize, is_data: bool) {
        let first = self.rows.last().map_or(0, |row| row.1);
        let row = Row { line, text, cells: &self.cells[first..] };
        let is_plain = is_data || row.get(0).as_bytes().first().is_some_and(u8::is_ascii_alphanumeric);
        if !is_plain && row.is_comment() {
            self.comments += 1;
            self.cells.truncate(first);
        } else if !is_plain && row.is_blank_or_rule() {
            self.cells.truncate(first);
        } else {
            self.rows.push((line, self.cells.len()));
        }
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn separator(&self) -> u8 {
        self.separator
    }

    /// Whether any cell can hold a comma.
    pub fn may_have_commas(&self) -> bool {
        // Unquoted text is kept with its separators and its final line end.
        let is_as_read = self.text.ends_with('\n');
        !(is_as_read && self.separator == b',') && self.text.contains(',')
    }

    pub fn iter(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        let mut first = 0;
        self.rows.iter().map(move |&(line, end)| Row {
            line,
            text: &self.text,
            cells: &self.cells[std::mem::replace(&mut first, end)..end],
        })
    }
}

impl<'a> Row<'a> {
    /// A cell without its padding; empty past the row's end.
    #[inline(always)]
    pub fn get(&self, column: usize) -> &'a str {
        self.cells.get(column).map_or("", |&(start, end)| &self.text[start as usize..end as usize])
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &'a str> + ExactSizeIterator + Clone + use<'a> {
        let row = *self;
        (0..self.len()).map(move |column| row.get(column))
    }

    /// The cells that are not empty, with their columns.
    pub fn filled(&self) -> impl DoubleEndedIterator<Item = (usize, &'a str)> + Clone + use<'a> {
        self.cells().enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    /// One more than the column of the last cell that is not empty.
    pub fn extent(&self) -> usize {
        self.filled().next_back().map_or(0, |(column, _)| column + 1)
    }

    fn is_comment(&self) -> bool {
        let first = self.get(0);
        // A spreadsheet fills a cell that is too narrow for its value with the same marks.
        let is_only_marks = !first.is_empty() && first.trim_start_matches(['#', '%', '/']).is_empty();
        if is_only_marks {
            first != "/" && (self.is_spaced() || (first.len() > 1 && self.filled().count() == 1))
        } else {
            label::is_comment(first)
        }
    }

    fn is_blank_or_rule(&self) -> bool {
        self.filled().all(|(_, cell)| cell.len() > 2 && cell.bytes().all(|byte| b"-=:+".contains(&byte)))
    }

    /// Whether the first cell stands alone or before a space, and not before a separator.
    fn is_spaced(&self) -> bool {
        self.len() == 1 || self.text.as_bytes().get(self.cells[0].1 as usize) == Some(&b' ')
    }
}
