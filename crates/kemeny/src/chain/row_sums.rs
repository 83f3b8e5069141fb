//! Making every row sum to 1, or saying why it does not.

use super::{Matrix, Rules};
use crate::{Digits, Entry, Error, Result, Scalar, States};

/// Rounding never explains a larger relative gap.
const MAX_ROUNDING: f64 = 0.02;
/// The error of adding up a row. A gap this small is left alone, so that entries keep their digits.
const SUM_ERROR: f64 = 1e-15;
/// Runs of up to this many entries are summed plainly.
const SHORT_RUN: usize = 16;
/// A row whose sum is within this relative distance of 1, or of 100, votes for that total.
const NEAR_TOTAL: f64 = 0.1;

/// How finely a matrix's entries were given.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Precision {
    /// As doubles, which count by their shortest decimal form.
    Double,
    /// As single-precision floats, which count by their shortest decimal form.
    Single,
    /// As text with these digits.
    Written(Digits),
}

impl Precision {
    /// A relative gap below this passes in silence.
    fn noise(self) -> f64 {
        if self == Self::Single { 2e-6 } else { 1e-12 }
    }

    fn digits<E: Entry>(self, matrix: &Matrix<E>) -> Digits {
        if let Self::Written(digits) = self {
            return digits;
        }
        let of_row = |row: &[E]| {
            let mut digits = Digits::default();
            let mut buffer = zmij::Buffer::new();
            for value in row.iter().map(E::to_f64) {
                let text = if self == Self::Single { buffer.format(value as f32) } else { buffer.format(value) };
                digits.note(text.strip_suffix(".0").unwrap_or(text));
            }
            digits
        };
        matrix.map_rows(of_row).into_iter().fold(Digits::default(), Digits::merge)
    }
}

fn sums<E: Entry>(matrix: &Matrix<E>) -> Vec<E> {
    let short_sum = |run: &[E]| run.iter().cloned().fold(E::ZERO, |sum, value| sum + value);
    matrix.map_rows(
        |row| if row.len() <= SHORT_RUN { short_sum(row) } else { E::sum(row.chunks(SHORT_RUN).map(short_sum)) },
    )
}

/// Divides each row by its sum.
pub(crate) fn normalize<E: Entry>(matrix: &mut Matrix<E>, states: &States) -> Result<()> {
    let sums = sums(matrix);
    rescale(matrix, states, &sums)
}

fn is_off<E: Entry>(sum: &E) -> bool {
    if E::EXACT { *sum != E::ONE } else { (sum.to_f64() - 1.0).abs() > SUM_ERROR }
}

fn rescale<E: Entry>(matrix: &mut Matrix<E>, states: &States, sums: &[E]) -> Result<()> {
    if !sums.iter().any(is_off) {
        return Ok(());
    }
    matrix.divide_rows(|row| Some(&sums[row]).filter(|&sum| is_off(sum)));
    let is_lost = |value: &E| value.partial_cmp(&E::ZERO).is_none_or(|order| order.is_le());
    match matrix.map_rows(|row| row.iter().any(is_lost)).iter().position(|&lost| lost) {
        None => Ok(()),
        Some(state) => {
            let label = states.label(state);
            let message = format!("the weights of '{label}' are outside the range of floating point; use `exact`");
            Err(Error::Row { state, message })
        }
    }
}

/// Rescales rows that sum to 1, or all to 100, but for noise or rounding. Returns a notice of any rounding.
pub(super) fn settle<E: Entry>(
    matrix: &mut Matrix<E>,
    states: &States,
    precision: Precision,
    rules: &Rules,
) -> Result<Option<String>> {
    let sums = sums(matrix);
    if !sums.iter().any(is_off) {
        return Ok(None);
    }
    let notice = match judge(matrix, &sums, precision) {
        Verdict::Clean => None,
        Verdict::Rounded { rows, worst } => {
            let label = states.label(worst);
            let sum = shown_sum(&sums[worst]);
            Some(match rows {
                1 => format!("row '{label}' sums to {sum}, which rounding explains; it was rescaled"),
                _ => format!(
                    "{rows} rows were rescaled, as rounding explains their sums (the furthest: '{label}', {sum})"
                ),
            })
        }
        Verdict::Wrong { row, total } => {
            let columns = matrix.transposed();
            let columns_would_do = !matches!(judge(&columns, &self::sums(&columns), precision), Verdict::Wrong { .. });
            let way_out = match (columns_would_do, rules.transpose) {
                (true, false) => "The columns do add up: if they are the state left, use `transpose`",
                (true, true) => "The matrix does add up the other way: leave out `transpose`",
                (false, _) => "If the entries are weights or counts, use `normalize`",
            };
            let line = if rules.transpose { "column" } else { "row" };
            let message =
                format!("{line} '{}' sums to {}, not {total}. {way_out}", states.label(row), shown_sum(&sums[row]));
            return Err(Error::Row { state: row, message });
        }
    };
    rescale(matrix, states, &sums)?;
    Ok(notice)
}

/// Holds one law to the rule for rows, and returns a notice of any rounding. `name` is the subject of the sentence.
pub(crate) fn check_law(
    name: &str,
    chances: impl Iterator<Item = f64>,
    precision: Precision,
) -> Result<Option<String>> {
    let row = Matrix::from_rows([chances.filter(|&chance| chance > 0.0).enumerate()]);
    let sums = sums(&row);
    let sum = shown_sum(&sums[0]);
    match judge(&row, &sums, precision) {
        Verdict::Clean if sums[0] > 0.0 => Ok(None),
        Verdict::Rounded { .. } => Ok(Some(format!("{name} sums to {sum}, which rounding explains; it was rescaled"))),
        _ => Err(Error::Invalid(format!("{name} sums to {sum}, not 1"))),
    }
}

enum Verdict {
    Clean,
    Rounded { rows: usize, worst: usize },
    Wrong { row: usize, total: f64 },
}

fn judge<E: Entry>(matrix: &Matrix<E>, sums: &[E], precision: Precision) -> Verdict {
    let live_rows = || sums.iter().enumerate().filter(|(_, sum)| !sum.is_zero()).map(|(row, sum)| (row, sum.to_f64()));
    let near = |total: f64| live_rows().filter(|(_, sum)| (sum / total - 1.0).abs() < NEAR_TOTAL).count();
    let total = if near(100.0) > near(1.0) { 100.0 } else { 1.0 };
    let mut digits = None;
    let mut rows = 0;
    let mut worst = 0;
    let mut worst_gap = 0.0;
    for (row, sum) in live_rows() {
        let gap = (sum / total - 1.0).abs();
        if gap < precision.noise() {
            continue;
        }
        let mut rounding = || {
            let digits = digits.get_or_insert_with(|| precision.digits(matrix));
            matrix.values(row).iter().map(|value| digits.half_unit(value.to_f64())).sum::<f64>() / total
        };
        if gap > MAX_ROUNDING + SUM_ERROR || gap + SUM_ERROR >= rounding() {
            return Verdict::Wrong { row, total };
        }
        rows += 1;
        if gap > worst_gap {
            worst = row;
            worst_gap = gap;
        }
    }
    if rows == 0 { Verdict::Clean } else { Verdict::Rounded { rows, worst } }
}

/// A sum without the noise of its last digits.
fn shown_sum(sum: &impl Scalar) -> String {
    let rounded = format!("{:.13e}", sum.to_f64()).parse().unwrap_or(f64::NAN);
    zmij::Buffer::new().format::<f64>(rounded).trim_end_matches(".0").to_owned()
}
