//! A chain in each of its file formats.

mod by_labels;
mod by_shape;
mod dot;
mod edge_list;
mod edge_plan;
mod json;
mod layout;
mod margins;
mod market;
mod matching;
mod matrix;
mod numpy;
mod odd_rows;
mod tables;

use std::path::Path;

use kemeny::{Built, Chain, Digits, Draft, Entry, Fraction, Precision, Rules};

pub use json::write_json;
pub use layout::Layout;
pub(crate) use layout::counts_up;
pub use margins::Totals;
pub use tables::Shape;

use crate::output::extension;
use crate::table::{MAX_PREAMBLE, Table};
use crate::{Error, Result, Source, TableOptions, label, write_file};

/// How to read a chain.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// What the numbers mean.
    pub rules: Rules,
    /// Read in fractions if any number is written as one.
    pub keep_fractions: bool,
    /// Whether a table is a matrix or an edge list. It is needed only where a table could be read in two ways.
    pub layout: Option<Layout>,
    /// Whether a row or column that holds the sums of the others is a state. It is needed only where its name misleads.
    pub totals: Option<Totals>,
    /// An edge list's column of the state left: its name in any letter case, or its number from 1.
    pub from_column: Option<String>,
    /// An edge list's column of the state entered, by name or number.
    pub to_column: Option<String>,
    /// An edge list's column of weights, by name or number. If it is empty, each row counts once.
    pub weight_column: Option<String>,
    /// A model's parameters or constants.
    pub set: Vec<(String, String)>,
    /// How text and workbooks are read.
    pub table: TableOptions,
}

/// What a file holds, before its rows are checked.
struct Parsed<E> {
    draft: Draft<E>,
    /// How the numbers were written, if as text.
    digits: Option<Digits>,
    /// The line on which each state's row begins, or 0.
    lines: Vec<usize>,
    notices: Vec<String>,
    /// Whether it is a list of edges with no numbers, each of which counts once.
    is_unweighted: bool,
}

impl<E: Entry> Parsed<E> {
    fn new(draft: Draft<E>, digits: Option<Digits>) -> Self {
        Self { draft, digits, lines: Vec::new(), notices: Vec::new(), is_unweighted: false }
    }

    fn build(self, rules: &Rules) -> Result<Built> {
        let Self { mut draft, digits, lines, mut notices, is_unweighted } = self;
        let rules = &Rules { normalize: rules.normalize || is_unweighted, ..*rules };
        if let Some(digits) = digits {
            draft = draft.with_precision(Precision::Written(digits));
        }
        let built = draft.build(rules).map_err(|cause| {
            let line = match cause {
                kemeny::Error::Row { state, .. } if !rules.transpose => lines.get(state).copied(),
                _ => None,
            };
            Error { file: None, line: line.filter(|&line| line > 0), cause }
        })?;
        notices.extend(built.notices);
        Ok(Built { chain: built.chain, notices })
    }
}

/// Reads a matrix or an edge list from text or a workbook, or a Matrix Market, NumPy, SciPy or JSON file. The contents
/// say which it is, and not the name.
///
/// # Errors
/// If the source cannot be read, is in no known format or one whose Cargo feature is off, could be read in two ways, or
/// holds no valid chain. The error names the file, and the line where there is one.
pub fn read_chain(source: &Source, reading: &Reading) -> Result<Built> {
    read(source, reading).map_err(|error| error.in_file(source.name()))
}

fn read(source: &Source, reading: &Reading) -> Result<Built> {
    if let Some(draft) = numpy::read(source, &source.signature()?)? {
        return Parsed::new(draft, None).build(&reading.rules);
    }
    if !reading.rules.exact {
        let parsed = parse_text::<f64>(source, reading)?;
        if !(reading.keep_fractions && parsed.digits.is_some_and(|digits| digits.has_fractions())) {
            return parsed.build(&reading.rules);
        }
    }
    parse_text::<Fraction>(source, reading)?.build(&reading.rules)
}

/// A file's numbers as they are, and any notices.
pub(crate) fn read_draft(source: &Source, reading: &Reading) -> Result<(Draft<f64>, Vec<String>)> {
    match numpy::read(source, &source.signature()?)? {
        Some(draft) => Ok((draft, Vec::new())),
        None => parse_text(source, reading).map(|parsed| (parsed.draft, parsed.notices)),
    }
}

fn parse_text<E: Entry>(source: &Source, reading: &Reading) -> Result<Parsed<E>> {
    let source = &source.encoded(reading.table.encoding);
    let opening: String = source.opening()?.chars().filter(|letter| !letter.is_whitespace()).take(16).collect();
    if opening.starts_with('%') && opening.trim_start_matches('%').to_lowercase().starts_with("matrixmarket") {
        market::read(source)
    } else if opening.starts_with("{\"") {
        json::read(source)
    } else {
        let is_nested = opening.trim_start_matches("array(").starts_with("[[");
        let source = if is_nested { &unnested(source)? } else { source };
        let pieces = Table::open(source, &reading.table)?.load()?;
        if let Some(row) = pieces[0]
            .iter()
            .take(MAX_PREAMBLE)
            .find(|row| label::name(row.get(0)) == "tofrom" && !reading.rules.transpose)
        {
            return Err(Error::at(row.line, "the corner says that columns are the state left; use `transpose`"));
        }
        match layout::find(&pieces, reading)? {
            layout::Plan::Edges(plan) => edge_list::read(&pieces, &plan, reading),
            layout::Plan::Matrix(plan) => matrix::read(&pieces, plan, reading),
        }
    }
}

/// A list of lists, as JSON or Python prints it, with a line for each inner list.
fn unnested(source: &Source) -> Result<Source> {
    let text = source.text()?.replace("array", "").replace(['\r', '\n', '[', '(', ')', ','], " ").replace(']', "\n");
    Ok(Source::from_bytes(source.name(), text))
}

/// Writes a chain in the format that the name's extension gives, and returns notices of what that cannot hold.
/// Without a `shape`, a table is a matrix unless the chain is large and sparse.
///
/// # Errors
/// If the extension is unknown or needs a Cargo feature that is off, the format cannot hold the chain, or the file
/// cannot be written. Only DOT takes a chain with dead ends. A failure leaves any existing file as it was.
///
/// # Examples
/// ```
/// use kemeny_io::{Reading, Source, read_chain, write_chain};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("chain.csv");
/// write_chain(&kemeny::Chain::from_rows(&[[0.75, 0.25], [0.5, 0.5]])?, &path, None)?;
/// let chain = read_chain(&Source::open(&path)?, &Reading::default())?.chain;
/// assert_eq!(chain.table().row(0).to_vec(), [0.75, 0.25]);
/// # Ok::<(), kemeny_io::Error>(())
/// ```
pub fn write_chain(chain: &Chain, path: &Path, shape: Option<Shape>) -> Result<Vec<String>> {
    let format = extension(path);
    if format != "dot" && format != "gv" {
        chain.require_no_dead_ends()?;
    }
    let shape = shape.unwrap_or_else(|| Shape::suiting(chain));
    write_file(path, |out| match format.as_str() {
        "csv" => tables::write_text(chain, shape, b',', out),
        "tsv" | "txt" => tables::write_text(chain, shape, b'\t', out),
        "xlsx" => tables::write_workbook(chain, shape, out),
        "mtx" => market::write(chain, out),
        "npy" => numpy::write_dense(chain, out),
        "npz" => numpy::write_sparse(chain, out),
        "json" => write_json(chain, out),
        "dot" | "gv" => dot::write(chain, out),
        _ => Err(Error::new("the name must end in .csv, .tsv, .txt, .xlsx, .json, .mtx, .npy, .npz or .dot")),
    })?;
    let first = match format.as_str() {
        "mtx" => 1,
        "npy" | "npz" => 0,
        _ => return Ok(Vec::new()),
    };
    let keeps_labels = (0..chain.size()).all(|state| chain.states().number(state) == Some(first + state as u64));
    let labels =
        (!keeps_labels).then(|| format!(".{format} holds no labels: the states are numbered from {first}, in order"));
    let fractions =
        chain.is_exact().then(|| format!(".{format} holds no fractions: each is written as the nearest double"));
    Ok(labels.into_iter().chain(fractions).collect())
}

/// Writes a fitted chain, with its counts if the format holds them. Returns any notices.
///
/// # Errors
/// If the fit gives no chain, as [`kemeny::fit::Fit::chain`] describes, or [`write_chain`] fails.
pub fn write_fit(fit: &kemeny::fit::Fit, path: &Path) -> Result<Vec<String>> {
    let built = if extension(path) == "json" { fit.chain_to_save() } else { fit.chain(fit.options().exact) }?;
    Ok([built.notices, write_chain(&built.chain, path, None)?].concat())
}

/// The nearest double to a probability, for formats that hold nothing else.
fn as_double(chance: &kemeny::Number) -> Result<f64> {
    let lost =
        || Error::new("a probability is below the range of floating point; write .json or .csv, which hold fractions");
    Some(chance.to_f64()).filter(|&chance| chance > 0.0).ok_or_else(lost)
}
