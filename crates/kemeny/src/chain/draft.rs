//! From the numbers that a user has to a valid chain.

use std::any::Any;
use std::sync::Arc;

use super::matrix::count;
use super::row_sums::{self, Precision};
use super::{AnyMatrix, Chain, DeadEnds, Fitted, Matrix, Mode};
use crate::error::invalid;
use crate::{Entry, Error, Fraction, Result, Scalar, States, memory};

/// A count within this relative distance of a whole number is that number.
const ROUNDING: f64 = 1e-14;

/// A transition between two states, given by their indices.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Edge<E> {
    /// The state left.
    pub from: u32,
    /// The state entered.
    pub to: u32,
    /// A probability, weight or count.
    pub weight: E,
}

impl<E> Edge<E> {
    /// An index too large for any chain stays too large, and is refused when the edge is used.
    #[inline]
    pub fn new(from: usize, to: usize, weight: E) -> Self {
        Self { from: from.try_into().unwrap_or(u32::MAX), to: to.try_into().unwrap_or(u32::MAX), weight }
    }

    /// The same edge the other way.
    #[inline]
    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, weight: self.weight }
    }
}

/// What the numbers of a [`Draft`] mean.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rules {
    /// Entries are weights or counts: divide each row by its sum.
    pub normalize: bool,
    /// Columns are the state left.
    pub transpose: bool,
    /// Each edge goes both ways. A loop counts once.
    pub undirected: bool,
    /// What happens in states with no way out. Without it they stay dead ends.
    pub dead_ends: Option<DeadEnds>,
    /// Compute in fractions, taking each double by its shortest decimal form. A draft of fractions always does.
    pub exact: bool,
}

/// A chain, and what the user should know about how it was read.
#[derive(Debug, Clone)]
pub struct Built {
    /// The chain.
    pub chain: Chain,
    /// One sentence for each thing that was adjusted or passed over.
    pub notices: Vec<String>,
}

/// Non-negative numbers between labelled states, whose rows have not been checked yet.
///
/// ```
/// use kemeny::{Draft, Fraction, Rules, States};
///
/// let counts = [186, 123, 128, 643].map(Fraction::from).to_vec();
/// let draft = Draft::from_dense(States::labelled(["dry", "wet"])?, counts)?;
/// let chain = draft.build(&Rules { normalize: true, ..Rules::default() })?.chain;
/// assert_eq!(chain.stationary()?.distribution()?.get(0).to_string(), "13184/44795");
/// # Ok::<(), kemeny::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Draft<E> {
    states: States,
    matrix: Matrix<E>,
    precision: Precision,
    fitted: Option<Fitted>,
}

impl<E: Entry> Draft<E> {
    /// A draft from every entry of a square matrix, row by row.
    ///
    /// # Errors
    /// If there are not as many entries as the states squared, or an entry is negative or not finite.
    pub fn from_dense(states: States, entries: Vec<E>) -> Result<Self> {
        let size = states.len();
        check_size::<E>(size, 0)?;
        if entries.len() != size * size {
            invalid!("{size} states need a matrix of {} entries, not {}", size * size, entries.len());
        }
        let matrix = Matrix::from_dense(size, entries);
        if count(matrix.all_values(), |weight| !is_weight(weight)) > 0 {
            matrix.edges().try_for_each(|edge| check_edge(&states, &edge))?;
        }
        Ok(Self { states, matrix, precision: Precision::Double, fitted: None })
    }

    /// A draft from edges in any order, which are read more than once. Repeated edges add up.
    ///
    /// # Errors
    /// If an edge's weight is negative or not finite, or one of its ends is not a state.
    pub fn from_edges(states: States, edges: impl Iterator<Item = Edge<E>> + Clone) -> Result<Self> {
        let mut count = 0;
        edges.clone().try_for_each(|edge| {
            count += 1;
            check_edge(&states, &edge)
        })?;
        check_size::<E>(states.len(), count)?;
        Ok(Self { matrix: Matrix::from_edges(states.len(), edges), states, precision: Precision::Double, fitted: None })
    }

    /// From compressed sparse rows: row `i` has the columns and values from `starts[i]` up to `starts[i + 1]`, in any
    /// order. Repeated entries add up.
    ///
    /// # Errors
    /// If the offsets do not fit the states and entries, a column is not a state, or a value is negative or not finite.
    pub fn from_compressed_rows(states: States, starts: Vec<usize>, columns: Vec<u32>, values: Vec<E>) -> Result<Self> {
        let size = states.len();
        check_size::<E>(size, 0)?;
        let spans_all = starts.len() == size + 1 && starts[0] == 0 && starts[size] == columns.len();
        if !spans_all || !starts.is_sorted() || values.len() != columns.len() {
            invalid!("the row offsets of the sparse matrix do not fit its {size} rows and {} entries", values.len());
        }
        if count(&columns, |&to| to as usize >= size) + count(&values, |weight| !is_weight(weight)) > 0 {
            for (from, span) in starts.windows(2).enumerate() {
                (span[0]..span[1]).try_for_each(|at| {
                    check_edge(&states, &Edge::new(from, columns[at] as usize, values[at].clone()))
                })?;
            }
        }
        Ok(Self {
            states,
            matrix: Matrix::from_unsorted_parts(starts, columns, values),
            precision: Precision::Double,
            fitted: None,
        })
    }

    /// Says how finely the entries were given, which decides how far from 1 a row may sum.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Says what data the rows were estimated from.
    pub fn with_fitted(self, fitted: Fitted) -> Result<Self> {
        fitted.check(&self.states)?;
        Ok(Self { fitted: Some(fitted), ..self })
    }

    /// What is known of the data that the rows were estimated from.
    pub fn fitted(&self) -> Option<&Fitted> {
        self.fitted.as_ref()
    }

    /// The states.
    pub fn states(&self) -> &States {
        &self.states
    }

    /// The entries, times their rows' totals if there are any.
    pub fn counts(&self) -> impl Iterator<Item = Edge<f64>> + Clone {
        self.matrix.edges().map(|Edge { from, to, weight }| {
            let count = weight.to_f64() * self.fitted().map_or(1.0, |fitted| fitted.row_totals[from as usize]);
            Edge {
                from,
                to,
                weight: if (count - count.round()).abs() < ROUNDING * count { count.round() } else { count },
            }
        })
    }

    /// Applies the rules and checks each row's sum.
    ///
    /// # Errors
    /// [`Error::Row`] if a row does not sum to 1 and the rules do not normalise it. It may also fail
    /// as [any long job](crate#errors) can.
    pub fn build(self, rules: &Rules) -> Result<Built> {
        let Self { mut states, mut matrix, precision, mut fitted } = self;
        if precision == Precision::Single {
            let shortest =
                |value: &E| E::parse(zmij::Buffer::new().format(value.to_f64() as f32)).unwrap_or(value.clone());
            matrix = matrix.map_values(shortest);
        }
        if rules.exact && !E::EXACT {
            memory::require(64.0 * matrix.all_values().len() as f64, || "holding the chain in fractions".into())?;
            let matrix = matrix.map_values(|value| Fraction::from_number(&value.to_number()).unwrap_or_default());
            return Draft { states, matrix, precision, fitted }.build(rules);
        }
        let mut notices = Vec::new();
        if rules.undirected {
            let backward = matrix.edges().filter(|edge| edge.from != edge.to).map(Edge::reversed);
            matrix = Matrix::from_edges(states.len(), matrix.edges().chain(backward));
        } else if rules.transpose {
            matrix = matrix.transposed();
        }
        if rules.normalize {
            row_sums::normalize(&mut matrix, &states)?;
        } else {
            notices.extend(row_sums::settle(&mut matrix, &states, precision, rules)?);
        }
        if let Some(policy) = rules.dead_ends {
            let before = states.clone();
            let rows = matrix.clone();
            notices.extend(policy.apply(&mut matrix, &mut states)?);
            if let Some(fitted) = fitted.as_mut().filter(|_| states.len() < before.len()) {
                let is_kept = |state: usize| states.position(&before.label(state)).is_some();
                let kept_share =
                    |from| f64::sum(rows.row(from).filter(|(to, _)| is_kept(*to)).map(|(_, chance)| chance.to_f64()));
                let kept: Vec<usize> = (0..before.len()).filter(|&state| is_kept(state)).collect();
                *fitted = fitted.select(&kept, kept_share);
            }
        }
        let fitted = fitted.filter(|_| !rules.undirected && !rules.transpose).map(Arc::new);
        Ok(Built { chain: Chain { fitted, ..Chain::new(states, any_matrix(&matrix)?) }, notices })
    }
}

fn any_matrix(matrix: &dyn Any) -> Result<AnyMatrix> {
    match (matrix.downcast_ref::<Matrix<f64>>(), matrix.downcast_ref::<Matrix<Fraction>>()) {
        (Some(floats), _) => Ok(Mode::Float(floats.clone())),
        (_, Some(fractions)) => Ok(Mode::Exact(fractions.clone())),
        _ => invalid!("a chain holds doubles or fractions"),
    }
}

fn check_size<E>(size: usize, entries: usize) -> Result<()> {
    if size == 0 {
        invalid!("the chain has no states");
    }
    if size > States::MAX {
        return Err(Error::Limit(format!("the chain has {size} states, and the limit is {}", States::MAX)));
    }
    let bytes = size as f64 * (8 + size_of::<E>()) as f64 + entries as f64 * (4 + size_of::<E>()) as f64;
    memory::require(bytes, || format!("a chain of {size} states"))
}

#[inline]
fn is_weight<E: Entry>(weight: &E) -> bool {
    (*weight >= E::ZERO) & (E::EXACT || weight.to_f64() < f64::INFINITY)
}

#[inline]
fn check_edge<E: Entry>(states: &States, edge: &Edge<E>) -> Result<()> {
    let from = edge.from as usize;
    let to = edge.to as usize;
    states.check(from.max(to))?;
    if is_weight(&edge.weight) {
        return Ok(());
    }
    let message = format!(
        "the entry from '{}' to '{}' is {}; entries must be finite and not negative",
        states.label(from),
        states.label(to),
        edge.weight.to_f64()
    );
    Err(Error::Row { state: from, message })
}
