//! The diagonal of the inverse, at a few times the cost of factoring.
//!
//! Going down the tree, each front finds the inverse's entries among its own states from those on its border
//! (Takahashi, Fagan and Chin, 1973). Here too every term is non-negative.

use super::dense::{self, Report, add_product};
use super::front::{by_rows, by_rows_mut};
use super::{Arithmetic, Factors, Front, Mixed};
use crate::{Result, Settings, memory};

impl<A: Arithmetic> Factors<A> {
    pub fn inverse_diagonal(&self, settings: &Settings) -> Result<Vec<A>> {
        let tree = &self.tree;
        let mut diagonal = vec![A::ZERO; self.leaves.len() + tree.order().len()];
        let mut on_borders: Vec<Vec<A>> = vec![Vec::new(); self.fronts.len()];
        let mut rows = Vec::new();
        for (index, front) in self.fronts.iter().enumerate().rev() {
            let done = 1.0 - tree.pivots(index).end as f64 / tree.order().len() as f64;
            let report = |_| settings.progress("inverting", done);
            report(0)?;
            let width = tree.pivots(index).len() + tree.border(index).len();
            memory::require((4 * width * width * size_of::<A>()) as f64, || format!("inverting {width} states"))?;
            let on_border = std::mem::take(&mut on_borders[index]);
            let inverse = match front {
                Mixed::Fast(front) => invert(&widened(front), &on_border, &report)?,
                Mixed::Full(front) => invert(front, &on_border, &report)?,
            };
            for (row, &state) in tree.order()[tree.pivots(index)].iter().enumerate() {
                diagonal[state as usize] = inverse[row * width + row];
            }
            for &child in tree.children(index) {
                tree.places_in_parent(child as usize, &mut rows);
                let entries =
                    rows.iter().flat_map(|&row| rows.iter().map(move |&column| row as usize * width + column as usize));
                on_borders[child as usize] = entries.map(|at| inverse[at]).collect();
            }
        }
        self.leaves.extend_inverse_diagonal(&mut diagonal);
        Ok(diagonal)
    }
}

fn widened<A: Arithmetic>(front: &Front<A::Fast>) -> Front<A> {
    let [square, upper, lower] =
        [&front.square, &front.upper, &front.lower].map(|part| part.iter().copied().map(A::widen).collect());
    Front { pivots: front.pivots, border: front.border, square, upper, lower, update: Vec::new() }
}

/// The inverse among all of a front's states, by rows, given the part among its border.
fn invert<A: Arithmetic>(front: &Front<A>, on_border: &[A], report: Report) -> Result<Vec<A>> {
    let pivots = front.pivots;
    let border = front.border;
    let square = by_rows(&front.square, pivots, pivots + 1).subcols(0, pivots);
    let identity: Vec<A> =
        (0..pivots * pivots).map(|at| if at % (pivots + 1) == 0 { A::ONE } else { A::ZERO }).collect();
    let mut lower_inverse = identity.clone();
    let mut upper_inverse = identity;
    dense::solve_lower(square, by_rows_mut(&mut lower_inverse, pivots, pivots), report)?;
    dense::solve_upper(square, by_rows_mut(&mut upper_inverse, pivots, pivots), report)?;
    let lower_inverse = by_rows(&lower_inverse, pivots, pivots);
    let upper_inverse = by_rows(&upper_inverse, pivots, pivots);

    // Where each pivot first meets the border, and the visits to the pivots on each excursion from the border.
    let mut outward = vec![A::ZERO; pivots * border];
    let mut inward = vec![A::ZERO; border * pivots];
    let upper = by_rows(&front.upper, pivots, border + 1).subcols(0, border);
    add_product(by_rows_mut(&mut outward, pivots, border), upper_inverse, upper, report)?;
    add_product(
        by_rows_mut(&mut inward, border, pivots),
        by_rows(&front.lower, border, pivots),
        lower_inverse,
        report,
    )?;
    let outward = by_rows(&outward, pivots, border);
    let inward = by_rows(&inward, border, pivots);

    let width = pivots + border;
    let mut inverse = vec![A::ZERO; width * width];
    for row in 0..border {
        inverse[(pivots + row) * width + pivots..][..border].copy_from_slice(&on_border[row * border..][..border]);
    }
    let (mut within, to_border, mut from_border, known) =
        by_rows_mut(&mut inverse, width, width).split_at_mut(pivots, pivots);
    add_product(to_border, outward, known.as_ref(), report)?;
    add_product(from_border.as_mut(), known.as_ref(), inward, report)?;
    add_product(within.as_mut(), upper_inverse, lower_inverse, report)?;
    add_product(within, outward, from_border.as_ref(), report)?;
    Ok(inverse)
}
