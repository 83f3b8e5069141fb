//! The textbook formulas in fractions, sharing no code with the solver.

use kemeny::{Chain, Fraction, Number, Scalar};

pub struct Oracle(pub Vec<Vec<Fraction>>);

impl Oracle {
    pub fn of(chain: &Chain) -> Self {
        let mut rows = vec![vec![Fraction::ZERO; chain.size()]; chain.size()];
        for (from, row) in rows.iter_mut().enumerate() {
            for (to, chance) in chain.transitions(from) {
                row[to] = Fraction::from_number(&chance).unwrap();
            }
        }
        Self(rows)
    }

    fn size(&self) -> usize {
        self.0.len()
    }

    /// Whether `from` leads to each state, in zero or more steps.
    pub fn reach(&self, from: usize) -> Vec<bool> {
        let mut seen = vec![false; self.size()];
        let mut open = vec![from];
        while let Some(state) = open.pop() {
            if !std::mem::replace(&mut seen[state], true) {
                open.extend((0..self.size()).filter(|&to| !self.0[state][to].is_zero()));
            }
        }
        seen
    }

    pub fn step(&self, law: &[Fraction]) -> Vec<Fraction> {
        (0..self.size()).map(|to| Scalar::sum(law.iter().zip(&self.0).map(|(mass, row)| mass * &row[to]))).collect()
    }

    /// Solves x = b + Px on the `free` states, with x = b elsewhere, by Gauss–Jordan.
    fn solve(&self, free: &[bool], b: Vec<Fraction>) -> Vec<Fraction> {
        let size = self.size();
        let mut rows: Vec<Vec<Fraction>> = Vec::new();
        for (from, b) in b.into_iter().enumerate() {
            let entry =
                |to| Fraction::from(u8::from(from == to)) - &self.0[from][to] * Fraction::from(u8::from(free[from]));
            rows.push((0..size).map(entry).chain([b]).collect());
        }
        for pivot in 0..size {
            let scaled: Vec<Fraction> = rows[pivot].iter().map(|value| value / &rows[pivot][pivot]).collect();
            for row in &mut rows {
                let factor = row[pivot].clone();
                for (value, scaled) in row.iter_mut().zip(&scaled) {
                    *value -= &factor * scaled;
                }
            }
            rows[pivot] = scaled;
        }
        rows.into_iter().map(|row| row[size].clone()).collect()
    }

    /// The probability, mean, variance and conditional mean of the time to `target`, by start.
    pub fn hit(&self, target: usize) -> Vec<[Number; 4]> {
        let free: Vec<bool> = (0..self.size()).map(|state| state != target && self.reach(state)[target]).collect();
        let on_free = |value: &dyn Fn(usize) -> Fraction| {
            self.solve(
                &free,
                (0..self.size()).map(|state| if free[state] { value(state) } else { Fraction::ZERO }).collect(),
            )
        };
        let chance = self.solve(&free, (0..self.size()).map(|state| u8::from(state == target).into()).collect());
        let first = on_free(&|state| chance[state].clone());
        let second = on_free(&|state| &first[state] + &first[state] - &chance[state]);
        let figures = |state: usize| {
            let if_certain = |value: Fraction| if chance[state].is_one() { value.into() } else { Number::Infinite };
            [
                chance[state].clone().into(),
                if_certain(first[state].clone()),
                if_certain(&second[state] - first[state].sqr()),
                if chance[state].is_zero() { Number::Undefined } else { (&first[state] / &chance[state]).into() },
            ]
        };
        (0..self.size()).map(figures).collect()
    }
}
