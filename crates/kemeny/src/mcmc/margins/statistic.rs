//! What is measured of a table. Rows are species and columns sites, or rows are people and columns items.
//!
//! The C-score is from Stone and Roberts (1990), and NODF from Almeida-Neto and others (2008).

use std::sync::Arc;

use super::BinaryTable;
use crate::error::invalid;
use crate::vector::vectorised;
use crate::{Error, Result};

/// A value within this relative distance of the observed one counts as equal, so that rounding does not decide.
const TIE: f64 = 1e-12;

/// A statistic of the caller's own.
pub type Measure = Arc<dyn Fn(&BinaryTable) -> Result<f64> + Send + Sync>;

/// What a test measures of a table. Large values are extreme, except for [`Statistic::Combinations`].
#[derive(Clone)]
pub enum Statistic {
    /// The mean squared co-occurrence over pairs of rows.
    S2,
    /// Stone and Roberts's mean number of checkerboard units over pairs of rows.
    CScore,
    /// The pairs of rows that never occur together.
    Checkerboards,
    /// The different columns. Few are extreme.
    Combinations,
    /// Nestedness by overlap and decreasing fill, from 0 to 100.
    Nodf,
    /// The sum of the squared correlations between columns.
    LocalDependence,
    /// Over the columns, the squared difference between the shares of ones in these rows and in the others.
    Subgroup(Vec<bool>),
    /// The caller's own function of the table.
    Custom(Measure),
}

impl std::fmt::Debug for Statistic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::S2 => f.write_str("S2"),
            Self::CScore => f.write_str("CScore"),
            Self::Checkerboards => f.write_str("Checkerboards"),
            Self::Combinations => f.write_str("Combinations"),
            Self::Nodf => f.write_str("Nodf"),
            Self::LocalDependence => f.write_str("LocalDependence"),
            Self::Subgroup(rows) => f.debug_tuple("Subgroup").field(rows).finish(),
            Self::Custom(_) => f.debug_tuple("Custom").finish_non_exhaustive(),
        }
    }
}

impl Statistic {
    /// The statistic of this name, such as `c-score`. `subgroup` needs to know which rows are in it.
    pub fn named(name: &str, subgroup: Option<Vec<bool>>) -> Result<Self> {
        Ok(match &*name.to_lowercase().replace('_', "-") {
            "s2" => Self::S2,
            "c-score" => Self::CScore,
            "checkerboards" => Self::Checkerboards,
            "combinations" => Self::Combinations,
            "nodf" => Self::Nodf,
            "local-dependence" => Self::LocalDependence,
            "subgroup" => {
                Self::Subgroup(subgroup.ok_or_else(|| Error::Invalid("that statistic needs `group`".into()))?)
            }
            _ => invalid!(
                "the statistic is s2, c-score, checkerboards, combinations, nodf, local-dependence or subgroup, not '{name}'"
            ),
        })
    }

    pub(super) fn is_as_extreme(&self, value: f64, observed: f64) -> bool {
        if matches!(self, Self::Combinations) { value <= observed } else { value >= observed - TIE * observed.abs() }
    }

    /// The statistic's value for a table.
    pub fn of(&self, table: &BinaryTable) -> Result<f64> {
        let pairs = |count: usize| (count * (count - 1) / 2) as f64;
        let nested = |a: f64, b: f64, shared: f64| if a != b && shared > 0.0 { shared / a.min(b) } else { 0.0 };
        let squares = |table: &BinaryTable| table.row_sums().into_iter().map(|sum| (sum * sum) as f64).sum::<f64>();
        Ok(match self {
            // The products of a matrix with its transpose have the same sum of squares either way round.
            Self::S2 if table.rows > table.columns => {
                let turned = table.transposed();
                let by_columns = over_pairs(&turned, |_, _, shared| shared * shared);
                let diagonals = (squares(&turned) - squares(table)) / 2.0;
                (by_columns + diagonals) / pairs(table.rows)
            }
            Self::S2 => over_pairs(table, |_, _, shared| shared * shared) / pairs(table.rows),
            Self::CScore => over_pairs(table, |a, b, shared| (a - shared) * (b - shared)) / pairs(table.rows),
            Self::Checkerboards => over_pairs(table, |a, b, shared| u8::from(shared == 0.0 && a * b > 0.0).into()),
            Self::Combinations => {
                let turned = table.transposed();
                turned.bits.chunks(turned.words()).collect::<foldhash::HashSet<_>>().len() as f64
            }
            Self::Nodf => {
                100.0 * (over_pairs(table, nested) + over_pairs(&table.transposed(), nested))
                    / (pairs(table.rows) + pairs(table.columns))
            }
            Self::LocalDependence => {
                let n = table.rows as f64;
                over_pairs(&table.transposed(), |a, b, shared| {
                    (n * shared - a * b).powi(2) / (a * (n - a) * b * (n - b)).max(1.0)
                })
            }
            Self::Subgroup(is_in) => {
                let inside = is_in.iter().filter(|&&is_in| is_in).count();
                let turned = table.transposed();
                if is_in.len() != table.rows || inside % table.rows == 0 {
                    invalid!("the subgroup must say of each row whether it is in, and have some but not all");
                }
                let share =
                    |row: usize| if is_in[row] { 1.0 / inside as f64 } else { -1.0 / (table.rows - inside) as f64 };
                let difference =
                    |column: usize| -> f64 { (0..table.rows).filter(|&row| turned.get(column, row)).map(share).sum() };
                (0..turned.rows).map(|column| difference(column).powi(2)).sum()
            }
            Self::Custom(measure) => measure(table)?,
        })
    }
}

/// The sum over pairs of rows of a function of their two sums and the columns that they share.
fn over_pairs(table: &BinaryTable, term: impl Fn(f64, f64, f64) -> f64) -> f64 {
    let sums = table.row_sums();
    counting_bits(
        #[inline(always)]
        || {
            let mut total = 0.0;
            for a in 0..table.rows {
                for b in 0..a {
                    let shared: u64 =
                        table.row(a).iter().zip(table.row(b)).map(|(a, b)| u64::from((a & b).count_ones())).sum();
                    total += term(sums[a] as f64, sums[b] as f64, shared as f64);
                }
            }
            total
        },
    )
}

/// Runs with the processor's fastest way to count bits.
fn counting_bits<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        pulp::simd_type! {
            struct WideCounts {
                popcnt: "popcnt",
                avx512vl: "avx512vl",
                avx512dq: "avx512dq",
                avx512vpopcntdq: "avx512vpopcntdq",
            }
        }
        if let Some(simd) = WideCounts::try_new() {
            return simd.vectorize(work);
        }
    }
    vectorised(work)
}
