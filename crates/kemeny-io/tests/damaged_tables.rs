//! One damaged cell never silently changes a chain's states.

use kemeny::Rules;
use kemeny_io::{Reading, Source, read_chain};
use rand::{Rng, RngExt};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Form {
    Both,
    Top,
    Left,
    Bare,
    Edges,
    BareEdges,
}

const FORMS: [Form; 6] = [Form::Both, Form::Top, Form::Left, Form::Bare, Form::Edges, Form::BareEdges];
const NAMES: [&str; 6] = ["dry", "wet", "fog", "snow", "hail", "wind"];

/// A valid chain as rows of cells.
struct Sample {
    form: Form,
    labels: Vec<String>,
    rows: Vec<Vec<String>>,
    title: &'static str,
    separator: &'static str,
    has_counts: bool,
}

/// A chain's labels in alphabetical order, and its notices.
type Outcome = (Vec<String>, Vec<String>);

impl Sample {
    fn new(form: Form, random: &mut impl Rng) -> Self {
        // Three bare edges would be a matrix.
        let size = random.random_range(if form == Form::BareEdges { 4 } else { 2 }..=NAMES.len());
        let is_numbered = form == Form::Bare || random.random_bool(0.3);
        let first = if form == Form::Bare { 0 } else { random.random_range(0..2) };
        let label = |state: usize| if is_numbered { (first + state).to_string() } else { NAMES[state].into() };
        let labels: Vec<String> = (0..size).map(label).collect();
        let has_counts = random.random_bool(0.5);
        let mut matrix = vec![vec![0; size]; size];
        for (from, row) in matrix.iter_mut().enumerate() {
            // Ten shares, of which one leads round a cycle through all the states.
            for share in 0..10 {
                let to = if share == 0 { (from + 1) % size } else { random.random_range(0..size) };
                row[to] += if has_counts { random.random_range(10..100) } else { 1 };
            }
        }
        let cell = |count: u32| if has_counts { count.to_string() } else { (f64::from(count) / 10.0).to_string() };
        let separator = [",", ";", "\t", " ", "|"][random.random_range(0..5)];
        let corner = ["", "from"][random.random_range(0..2)];
        let rows = match form {
            Form::Edges | Form::BareEdges => edge_rows(form, &labels, &matrix, cell),
            _ => matrix_rows(form, corner, &labels, &matrix, form == Form::Both && random.random_bool(0.3), cell),
        };
        let title =
            ["", "Weather\n", "The weather from one day to the next at the airport\n\n"][random.random_range(0..3)];
        Self { form, labels, rows, title, separator, has_counts }
    }

    fn text(&self) -> String {
        let lines: Vec<String> = self.rows.iter().map(|row| row.join(self.separator) + "\n").collect();
        self.title.to_owned() + &lines.concat()
    }

    fn read(&self) -> kemeny_io::Result<Outcome> {
        let reading = Reading { rules: Rules { normalize: self.has_counts, ..Rules::default() }, ..Reading::default() };
        let built = read_chain(&Source::from_bytes("f", self.text()), &reading)?;
        let states = built.chain.states();
        let mut labels: Vec<String> = (0..states.len()).map(|state| states.label(state).into_owned()).collect();
        labels.sort();
        Ok((labels, built.notices))
    }

    /// Where white space hides an empty corner, one more number in the header makes a valid matrix with no labels.
    fn has_become_bare(&self) -> bool {
        let is_full =
            |row: &Vec<String>| row.iter().filter(|cell| cell.parse::<f64>().is_ok()).count() == self.rows.len();
        self.form == Form::Both && self.separator.trim().is_empty() && self.rows.iter().all(is_full)
    }

    fn is_only_label(&self, row: usize, column: usize) -> bool {
        (self.form == Form::Top && row == 0) || (self.form == Form::Left && column == 0)
    }
}

fn edge_rows(form: Form, labels: &[String], matrix: &[Vec<u32>], cell: impl Fn(u32) -> String) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    if form == Form::Edges {
        rows.push(vec!["from".into(), "to".into(), "weight".into()]);
    }
    for (from, counts) in labels.iter().zip(matrix) {
        for (to, &count) in labels.iter().zip(counts).filter(|(_, count)| **count > 0) {
            rows.push(vec![from.clone(), to.clone(), cell(count)]);
        }
    }
    rows
}

fn matrix_rows(
    form: Form,
    corner: &str,
    labels: &[String],
    matrix: &[Vec<u32>],
    has_totals: bool,
    cell: impl Fn(u32) -> String,
) -> Vec<Vec<String>> {
    let mut labels = labels.to_vec();
    let mut matrix = matrix.to_vec();
    if has_totals {
        matrix.push((0..labels.len()).map(|to| matrix.iter().map(|row| row[to]).sum()).collect());
        for row in &mut matrix {
            row.push(row.iter().sum());
        }
        labels.push("Total".into());
    }
    let mut rows: Vec<Vec<String>> = matrix.iter().map(|row| row.iter().map(|&count| cell(count)).collect()).collect();
    if matches!(form, Form::Both | Form::Left) {
        for (row, label) in rows.iter_mut().zip(&labels) {
            row.insert(0, label.clone());
        }
        labels.insert(0, corner.into());
    }
    if matches!(form, Form::Both | Form::Top) {
        rows.insert(0, labels);
    }
    rows
}

fn damage(row: &mut Vec<String>, column: usize, random: &mut impl Rng) {
    match random.random_range(0..5) {
        0 => row[column].push('x'),
        1 => row[column].clear(),
        2 => row[column] = "oops".into(),
        3 => drop(row.remove(column)),
        _ => row.insert(column, row[column].clone()),
    }
}

/// `FUZZ_ROUNDS` makes it as long as is wanted.
#[test]
fn a_damaged_cell_never_silently_changes_the_states() {
    let random = &mut kemeny::random::stream(1, 0);
    let mut faults = Vec::new();
    for round in 0..std::env::var("FUZZ_ROUNDS").map_or(1800, |rounds| rounds.parse().unwrap()) {
        let mut sample = Sample::new(FORMS[round % FORMS.len()], random);
        sample.labels.sort();
        let clean_notices = match sample.read() {
            Ok((labels, notices)) if labels == sample.labels => notices,
            other => {
                faults.push(format!("the valid table\n{}gave {other:?}", sample.text()));
                continue;
            }
        };
        let row = random.random_range(0..sample.rows.len());
        let column = random.random_range(0..sample.rows[row].len());
        damage(&mut sample.rows[row], column, random);
        if sample.has_become_bare() {
            continue;
        }
        let Ok((labels, notices)) = sample.read() else { continue };
        if labels == sample.labels || (labels.len() == sample.labels.len() && sample.is_only_label(row, column)) {
            continue;
        }
        let gained = labels.iter().filter(|label| !sample.labels.contains(label));
        let lost = sample.labels.iter().filter(|label| !labels.contains(label));
        let mut clues: Vec<String> = gained.chain(lost).map(|label| format!("'{label}'")).collect();
        clues.push(format!("line {},", sample.title.lines().count() + row + 1));
        let names_change = |notice: &String| clues.iter().any(|clue| notice.contains(clue));
        if !notices.iter().any(|notice| !clean_notices.contains(notice) && names_change(notice)) {
            faults.push(format!("{:?}\n{}gave {labels:?} with {notices:?}", sample.form, sample.text()));
        }
    }
    faults.sort_by_key(String::len);
    assert!(faults.is_empty(), "{} faults, such as\n{}", faults.len(), faults[..faults.len().min(25)].join("\n\n"));
}
