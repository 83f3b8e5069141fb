//! Eigenvalues, and the gap between the first two moduli.
//!
//! A general eigensolver is badly wrong under drift, so each closed class is scaled by the root of its stationary law,
//! which makes a reversible one symmetric. A gap too small to show beside 1 is taken from the inverse, which the solver
//! finds without subtracting.

use rand::RngExt;

use super::{Mixing, floats};
use crate::analysis::powers::Evolve;
use crate::chain::Matrix;
use crate::random::stream;
use crate::solve::Solver;
use crate::{Number, Result, Scalar, Settings, Wide, memory};

/// The most states of a reversible class whose eigenvalues are all found.
const DENSE_REVERSIBLE: usize = 2000;
/// The most states of any other class whose eigenvalues are all found.
const DENSE_GENERAL: usize = 1500;
/// The relative error that is allowed in the gap.
pub(super) const PRECISION: f64 = 1e-6;
/// A smaller gap is taken from the inverse.
pub(super) const SMALL_GAP: f64 = 1e-5;
/// How much the entries are disturbed, to see whether the eigenvalues can be trusted.
const NOISE: f64 = 1e-15;
/// Eigenvalues of the inverse below this share of the largest are not used for the gap.
const RESOLVED_SHARE: f64 = 1e-4;
/// The dense matrices that an eigensolver works in.
const SOLVER_MATRICES: f64 = 4.0;

pub(super) type Complex = (f64, f64);

/// A chain's eigenvalues and spectral gap, as [`Mixing::spectrum`] finds them.
#[derive(Debug, Clone)]
pub struct Spectrum {
    /// Real and imaginary parts, by falling modulus. There are none for a large chain, or where they cannot be trusted.
    pub eigenvalues: Vec<Complex>,
    /// One less the second modulus, or the reason that it is not known.
    pub gap: std::result::Result<Wide, &'static str>,
}

pub(super) const SENSITIVE: &str = "the second eigenvalue is too sensitive to rounding";
pub(super) const UNSETTLED: &str = "the search for the second eigenvalue did not converge";

pub(super) fn modulus((real, imaginary): Complex) -> f64 {
    real.hypot(imaginary)
}

impl Spectrum {
    /// The relaxation time, one over the gap.
    pub fn relaxation_time(&self) -> Number {
        self.gap.map_or(Number::Undefined, |gap| {
            if gap.is_zero() { Number::Infinite } else { Number::Float(Wide::ONE / gap) }
        })
    }

    /// A chain's eigenvalues are those of its classes.
    pub(super) fn new(mixing: &Mixing) -> Result<Self> {
        let matrix = floats(&mixing.chain);
        let shares = mixing.stationary.shares();
        let is_reversible = mixing.stationary.is_reversible()?;
        let eliminating = mixing.chain.settings().eliminating();
        let mut eigenvalues = Vec::new();
        let mut gap = Ok(Wide::ONE);
        for class in mixing.stationary.classes().iter() {
            let states = class.states();
            let component = class.component();
            let inside = states
                .clone()
                .map(|from| matrix.row(from).filter_map(|(to, &chance)| Some((component.local(to)?, chance))));
            let leaving = |from| {
                matrix.row(from).filter(|(to, _)| component.local(*to).is_none()).map(|(_, chance)| chance).sum()
            };
            let is_small = class.component().len() <= DENSE_REVERSIBLE;
            let part = ClassMatrix {
                matrix: Matrix::from_rows(inside),
                exits: states.clone().map(leaving).collect(),
                law: class.is_recurrent().then(|| states.filter_map(|state| shares.get(state).to_wide()).collect()),
                is_symmetric: is_reversible && class.is_recurrent(),
                settings: if is_small { &eliminating } else { mixing.chain.settings() },
            };
            let found = part.spectrum(mixing.converges())?;
            eigenvalues.extend(found.eigenvalues);
            gap = gap.and_then(|gap| found.gap.map(|own| if own < gap { own } else { gap }));
        }
        eigenvalues
            .sort_by(|a, b| modulus(*b).total_cmp(&modulus(*a)).then(b.0.total_cmp(&a.0)).then(b.1.total_cmp(&a.1)));
        if eigenvalues.len() < matrix.size() {
            eigenvalues.clear();
        }
        Ok(Self { eigenvalues, gap: if mixing.converges() { gap } else { Ok(Wide::ZERO) } })
    }
}

/// The transitions within one communicating class.
pub(super) struct ClassMatrix<'a> {
    pub matrix: Matrix<f64>,
    /// Each state's chance of leaving the class.
    exits: Vec<f64>,
    /// The stationary law, if the class is closed.
    pub law: Option<Vec<Wide>>,
    is_symmetric: bool,
    pub settings: &'a Settings,
}

impl ClassMatrix<'_> {
    pub fn scaled(&self) -> Matrix<f64> {
        self.matrix.map_entries(|from, to, &chance| match &self.law {
            _ if self.is_symmetric => chance.sqrt() * self.matrix.get(to, from).map_or(0.0, |back| back.sqrt()),
            Some(law) => ((law[from] / law[to]).sqrt() * chance.into()).to_f64(),
            None => chance,
        })
    }

    fn spectrum(&self, needs_gap: bool) -> Result<Spectrum> {
        let size = self.matrix.size();
        if size == 1 {
            let gap = if self.law.is_some() { 1.0 } else { self.exits[0] };
            return Ok(Spectrum {
                eigenvalues: vec![(self.matrix.get(0, 0).map_or(0.0, |stay| *stay), 0.0)],
                gap: Ok(gap.into()),
            });
        }
        let most_states = if self.is_symmetric { DENSE_REVERSIBLE } else { DENSE_GENERAL };
        if size > most_states {
            return Ok(Spectrum {
                eigenvalues: Vec::new(),
                gap: if !needs_gap {
                    Ok(Wide::ZERO)
                } else if self.is_symmetric {
                    self.symmetric_gap()?
                } else {
                    self.general_gap()?
                },
            });
        }
        self.settings.progress("finding eigenvalues", 0.0)?;
        self.require_matrices(1.0)?;
        let Some([values, disturbed]) = self.eigenvalues(&self.scaled().to_dense())? else {
            return Ok(Spectrum { eigenvalues: Vec::new(), gap: Err(UNSETTLED) });
        };
        let second = |values: &[Complex]| 1.0 - modulus(values[usize::from(self.law.is_some())]);
        let gap = second(&values);
        let sensitivity = (second(&values) - second(&disturbed)).abs();
        let is_nearly_periodic = is_nearly_periodic(&values);
        let gap = if gap >= SMALL_GAP || !needs_gap || (is_nearly_periodic && gap * PRECISION > 10.0 * NOISE) {
            if sensitivity <= PRECISION * gap { Ok(gap.into()) } else { Err(SENSITIVE) }
        } else if !is_nearly_periodic {
            self.small_gap()?
        } else if self.is_symmetric {
            // The square of a reversible chain has no negative eigenvalue.
            let square = ClassMatrix {
                matrix: f64::product(&self.matrix, &self.matrix, self.settings)?,
                exits: self.exits.clone(),
                law: self.law.clone(),
                ..*self
            };
            square.small_gap()?.map(|gap| gap / (1.0 + (1.0 - gap.to_f64()).sqrt()).into())
        } else {
            Err(SENSITIVE)
        };
        let is_steady = values.iter().zip(&disturbed).all(|(a, b)| (modulus(*a) - modulus(*b)).abs() < PRECISION);
        Ok(Spectrum { eigenvalues: if is_steady { values } else { Vec::new() }, gap })
    }

    /// Fails unless there is room for so many dense matrices of doubles.
    fn require_matrices(&self, count: f64) -> Result<()> {
        let size = self.matrix.size();
        memory::require(8.0 * count * (size * size) as f64, || format!("finding the eigenvalues of {size} states"))
    }

    /// The eigenvalues by falling modulus, first of the entries as they are and then of disturbed ones.
    fn eigenvalues(&self, entries: &[f64]) -> Result<Option<[Vec<Complex>; 2]>> {
        let size = self.matrix.size();
        let solve = |entries: &[f64]| -> Result<Option<Vec<Complex>>> {
            if size > memory::UNBUFFERED_SIZE {
                memory::prepare_products()?;
            }
            self.require_matrices(SOLVER_MATRICES)?;
            let mut found = if self.is_symmetric {
                kemeny_spectra::symmetric(size, entries, false)
            } else {
                kemeny_spectra::general(size, entries)
            };
            if let Some(values) = &mut found {
                values.sort_by(|a, b| modulus(*b).total_cmp(&modulus(*a)));
            }
            Ok(found)
        };
        if self.is_symmetric {
            return Ok(solve(entries)?.map(|values| [values.clone(), values]));
        }
        self.require_matrices(1.0 + 2.0 * SOLVER_MATRICES)?;
        let random = &mut stream(0, 0);
        let disturbed: Vec<f64> = entries.iter().map(|entry| entry + NOISE * random.random_range(-1.0..1.0)).collect();
        let (plain, disturbed) = rayon::join(|| solve(entries), || solve(&disturbed));
        Ok(plain?.zip(disturbed?).map(|(plain, disturbed)| [plain, disturbed]))
    }

    /// The inverse of I − P apart from the stationary direction, in the scaled coordinates.
    pub fn inverse(&self) -> impl Fn(&[f64]) -> Result<Vec<Wide>> + '_ {
        let size = self.matrix.size();
        let roots: Vec<Wide> =
            self.law.as_ref().map_or(vec![Wide::ONE; size], |law| law.iter().map(|share| share.sqrt()).collect());
        let pin = self.law.as_ref().map(|law| crate::groups::highest(0..size, |state| law[state]));
        let rows = (0..size).map(|from| {
            self.matrix
                .row(from)
                .map(|(to, &chance)| (to, chance))
                .chain(Some((size, self.exits[from])).filter(|exit| exit.1 > 0.0))
                .collect()
        });
        let solver = Solver::new(
            &Matrix::from_rows(rows.chain([Vec::new()])),
            |state| state < size && Some(state) != pin,
            self.settings,
        );
        move |vector| {
            let centred = |mut values: Vec<Wide>| {
                let mean = Wide::sum(self.law.iter().flatten().zip(&values).map(|(&share, &value)| share * value));
                for value in values.iter_mut() {
                    *value = *value - mean;
                }
                values
            };
            let mut b = centred(vector.iter().zip(&roots).map(|(&entry, &root)| Wide::from(entry) / root).collect());
            b.push(Wide::ZERO);
            if let Some(pin) = pin {
                b[pin] = Wide::ZERO;
            }
            let solution = centred(solver.solve_signed(b, |_| true)?);
            Ok(solution.into_iter().zip(&roots).map(|(value, &root)| value * root).collect())
        }
    }

    fn small_gap(&self) -> Result<std::result::Result<Wide, &'static str>> {
        let size = self.matrix.size();
        // The inverse is held twice in wide numbers, and once in doubles.
        self.require_matrices(5.0)?;
        let inverse = self.inverse();
        let column =
            |state: usize| inverse(&(0..size).map(|other| f64::from(u8::from(other == state))).collect::<Vec<_>>());
        let entries = (0..size).map(column).collect::<Result<Vec<_>>>()?.concat();
        let scale = entries.iter().fold(Wide::ZERO, |most, entry| if entry.abs() > most { entry.abs() } else { most });
        let scaled: Vec<f64> = entries.iter().map(|&entry| (entry / scale).to_f64()).collect();
        let Some(found) = self.eigenvalues(&scaled)? else {
            return Ok(Err(UNSETTLED));
        };
        let [gap, disturbed] = found.map(|values| gap_of_inverse(&values, scale));
        Ok(if (gap - disturbed).abs() <= PRECISION * gap { Ok(Wide::from(gap) / scale) } else { Err(SENSITIVE) })
    }
}

/// Whether an eigenvalue is near the unit circle but far from 1.
pub(super) fn is_nearly_periodic(values: &[Complex]) -> bool {
    let is_oscillating = |&(real, imaginary): &Complex| {
        modulus((real, imaginary)) > 1.0 - SMALL_GAP && modulus((real - 1.0, imaginary)) > 10.0 * SMALL_GAP
    };
    values.iter().any(is_oscillating)
}

/// The gap times `scale`, from the eigenvalues by falling modulus of the inverse over `scale`.
pub(super) fn gap_of_inverse(values: &[Complex], scale: Wide) -> f64 {
    // With 1 − λ = 1/z, the gap is 1 − |λ| = (2 Re z − 1) / (|z|² (1 + |λ|)).
    let unit = (Wide::ONE / scale).to_f64();
    let largest = modulus(values[0]);
    let gap = |&z: &Complex| (2.0 * z.0 - unit) / (modulus(z) * (modulus(z) + modulus((z.0 - unit, z.1))));
    values.iter().filter(|&&z| modulus(z) > RESOLVED_SHARE * largest).map(gap).fold(f64::INFINITY, f64::min)
}
